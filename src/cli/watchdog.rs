//! A thread that holds a run to `--max-seconds` and `--max-memory`, and ends work that does not heed a request to stop.

use super::terminal::tell;
use crate::interrupt::Interrupt;
use crate::memory::{self, Budget};
use crate::output;
use bytesize::ByteSize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Bytes a second: no work takes memory faster, so a look is due only when the limit could have been reached.
const GREED: f64 = 8e9;
const NAPS: [Duration; 2] = [Duration::from_millis(4), Duration::from_millis(50)];
/// How long a request may go unheeded: where ending the process loses nothing, and past a limit in any case.
const PATIENCE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(20)];

pub struct Rules {
    pub seconds: Option<Duration>,
    pub memory: Budget,
    /// Only an orderly end would save the world of a REPL, or the traces.
    pub is_repl: bool,
    pub keeps_traces: bool,
}

pub struct Watchdog {
    /// When the present run or input began.
    started: Arc<Mutex<Option<Instant>>>,
}

impl Watchdog {
    pub fn start(rules: Rules, interrupt: Interrupt) -> std::io::Result<Self> {
        let started = Arc::<Mutex<Option<Instant>>>::default();
        let mut post = Post { rules, interrupt, started: started.clone(), told_at: 0, unheeded_since: None };
        std::thread::Builder::new().name("watchdog".into()).spawn(move || {
            let mut nap = NAPS[0];
            loop {
                std::thread::sleep(nap);
                post.mind_time();
                nap = post.mind_memory();
                post.mind_request();
            }
        })?;
        Ok(Self { started })
    }

    /// Counts `--max-seconds` from now, or not at all.
    pub fn set_clock(&self, is_running: bool) {
        *self.started.lock().unwrap_or_else(PoisonError::into_inner) = is_running.then(Instant::now);
    }
}

struct Post {
    rules: Rules,
    interrupt: Interrupt,
    started: Arc<Mutex<Option<Instant>>>,
    /// The bytes that were in use when the limit was last reported. The REPL may go on as long as they do not grow.
    told_at: u64,
    unheeded_since: Option<Instant>,
}

fn give_up(message: Option<&str>) -> ! {
    tell(message.map_or("interrupted".into(), |message| format!("error: {message}")));
    tell("note: the work under way could not be stopped, so simrun ends here; a film or a REPL that was open is lost");
    std::process::exit(if message.is_some() { 1 } else { super::INTERRUPTED.into() })
}

impl Post {
    fn mind_time(&self) {
        let (Some(limit), Ok(mut started)) = (self.rules.seconds, self.started.lock()) else { return };
        if started.take_if(|started| started.elapsed() >= limit).is_some() {
            let seconds = limit.as_secs_f64();
            self.interrupt.raise_error(format!("the time limit of {seconds} s is over; --max-seconds sets that"));
        }
    }

    /// Returns how long the next look can wait.
    fn mind_memory(&mut self) -> Duration {
        let (used, limit) = (memory::in_use(), self.rules.memory.limit());
        let message = || format!("the script has used up its {} of memory; --max-memory sets that", ByteSize(limit));
        let brink = limit.saturating_add(limit / 4 + (64 << 20)).min(limit.max(memory::installed() / 20 * 19));
        if used <= limit {
            self.told_at = 0;
        } else if used > brink.max(self.told_at.saturating_add(64 << 20)) && self.interrupt.unheeded().is_some() {
            give_up(Some(&message()));
        } else if used > self.told_at + self.told_at / 16 && self.interrupt.check().is_ok() {
            self.told_at = used;
            self.interrupt.raise_error(message());
        }
        Duration::from_secs_f64(limit.saturating_sub(used) as f64 / GREED).clamp(NAPS[0], NAPS[1])
    }

    fn mind_request(&mut self) {
        let Some(message) = self.interrupt.unheeded() else { return self.unheeded_since = None };
        let waited = self.unheeded_since.get_or_insert_with(Instant::now).elapsed();
        let is_harmless = !self.rules.is_repl && !self.rules.keeps_traces && !output::is_writing();
        if (is_harmless && waited > PATIENCE[0]) || (message.is_some() && !self.rules.is_repl && waited > PATIENCE[1]) {
            give_up(message.as_deref());
        }
    }
}
