//! A thread that holds a run to `--max-seconds` and `--max-memory`, and ends work that does not heed a request to stop.

use super::terminal::tell;
use crate::interrupt::Interrupt;
use crate::memory::{self, Budget};
use crate::output;
use crate::script::{Outputs, Shared};
use anyhow::Context;
use bytesize::ByteSize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// Bytes a second: no work takes memory faster, so a look is due only when the limit could have been reached.
const GREED: f64 = 8e9;
const NAPS: [Duration; 2] = [Duration::from_millis(4), Duration::from_millis(50)];
/// How long a request may go unheeded before the process is ended, and how long a picture that is being saved can delay that.
const PATIENCE: Duration = Duration::from_secs(1);
const GRACE: Duration = Duration::from_secs(20);

static IS_TERMINATED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The exit status after Ctrl-C or SIGTERM: 128 and the number of the signal.
pub fn interrupted_status() -> u8 {
    if is_terminated() { 143 } else { 130 }
}

pub fn is_terminated() -> bool {
    IS_TERMINATED.load(Ordering::Relaxed)
}

pub struct Rules {
    pub seconds: Option<Duration>,
    pub memory: Budget,
    /// The world of a REPL is worth waiting for.
    pub is_repl: bool,
}

#[derive(Default)]
struct Charge {
    /// When the present run or input began.
    started: Shared<Option<Instant>>,
    is_busy: AtomicBool,
    outputs: Shared<Arc<Outputs>>,
    /// Whether Ctrl-C has come a second time.
    is_urged: AtomicBool,
}

pub struct Watchdog(Arc<Charge>);

impl Watchdog {
    /// Listens for Ctrl-C and SIGTERM too.
    pub fn start(rules: Rules, interrupt: Interrupt) -> anyhow::Result<Self> {
        let charge = Arc::<Charge>::default();
        let (request, shared, is_repl) = (interrupt.clone(), charge.clone(), rules.is_repl);
        let on_interrupt = move || {
            // The last Ctrl-C is for when even closing the outputs does not end.
            if request.raise() && (!is_repl || shared.is_urged.swap(true, Ordering::Relaxed)) {
                std::process::exit(interrupted_status().into());
            }
        };
        ctrlc::set_handler(on_interrupt).context("cannot listen for Ctrl-C")?;
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGTERM, IS_TERMINATED.clone())
            .context("cannot listen for SIGTERM")?;
        let mut post =
            Post { rules, interrupt, charge: charge.clone(), told_at: 0, unheeded_since: None, has_hinted: false };
        let watch = move || {
            let mut nap = NAPS[0];
            loop {
                std::thread::sleep(nap);
                post.mind_time();
                nap = post.mind_memory();
                post.mind_request();
            }
        };
        std::thread::Builder::new().name("watchdog".into()).spawn(watch).context("cannot start a thread")?;
        Ok(Self(charge))
    }

    /// Counts `--max-seconds` from now, or not at all.
    pub fn set_clock(&self, is_running: bool) {
        *self.0.started.lock() = is_running.then(Instant::now);
        self.0.is_busy.store(is_running, Ordering::Relaxed);
    }

    /// These are what it closes before it ends the process.
    pub fn guard(&self, outputs: Arc<Outputs>) {
        *self.0.outputs.lock() = outputs;
    }
}

struct Post {
    rules: Rules,
    interrupt: Interrupt,
    charge: Arc<Charge>,
    /// The bytes that were in use when the limit was last reported. The REPL may go on as long as they do not grow.
    told_at: u64,
    unheeded_since: Option<Instant>,
    has_hinted: bool,
}

impl Post {
    /// Closes the outputs, unless the machine runs out of memory first, and ends the process.
    fn give_up(&self, message: Option<&str>) -> ! {
        let (outputs, started) = (self.charge.outputs.lock().clone(), Instant::now());
        let closing = std::thread::Builder::new().spawn(move || outputs.finish());
        let is_closing = || closing.as_ref().is_ok_and(|closing| !closing.is_finished());
        let has_room = || memory::in_use() < self.rules.memory.limit().max(memory::installed() / 100 * 97);
        while (is_closing() || (output::is_writing() && started.elapsed() < GRACE)) && has_room() {
            std::thread::sleep(NAPS[0]);
        }
        let failure = match closing {
            Ok(closing) if closing.is_finished() => {
                closing.join().ok().and_then(Result::err).map(|error| error.to_string())
            }
            _ => Some("there was no memory left to close the films and tables".into()),
        };
        // The script's thread may have ended meanwhile, and must not say the same.
        super::LAST_WORD
            .call_once(|| tell(message.map_or("interrupted".into(), |message| format!("error: {message}"))));
        failure.iter().for_each(|failure| tell(format_args!("error: {failure}")));
        if self.rules.is_repl && self.charge.is_busy.load(Ordering::Relaxed) {
            tell("note: the work under way could not be stopped, so simrun ends here");
        }
        std::process::exit(if message.is_some() || failure.is_some() { 1 } else { interrupted_status().into() })
    }

    fn mind_time(&self) {
        let Some(limit) = self.rules.seconds else { return };
        if self.charge.started.lock().take_if(|started| started.elapsed() >= limit).is_some() {
            let seconds = limit.as_secs_f64();
            self.interrupt.raise_error(format!("the time limit of {seconds} s is over; --max-seconds sets that"));
        }
    }

    /// Returns how long the next look can wait.
    fn mind_memory(&mut self) -> Duration {
        let (used, limit) = (memory::in_use(), self.rules.memory.limit());
        let message = || format!("the script has used up its {} of memory; --max-memory sets that", ByteSize(limit));
        let brink = limit.saturating_add(limit / 4 + (64 << 20)).min(limit.max(memory::installed() / 10 * 9));
        if used <= limit {
            self.told_at = 0;
        } else if used > brink.max(self.told_at.saturating_add(64 << 20)) && self.interrupt.unheeded().is_some() {
            self.give_up(Some(&message()));
        } else if used > self.told_at + self.told_at / 16 && self.interrupt.check().is_ok() {
            self.told_at = used;
            self.interrupt.raise_error(message());
        }
        Duration::from_secs_f64(limit.saturating_sub(used) as f64 / GREED).clamp(NAPS[0], NAPS[1])
    }

    fn mind_request(&mut self) {
        if is_terminated() {
            self.give_up(None);
        }
        let Some(message) = self.interrupt.unheeded() else {
            self.charge.is_urged.store(false, Ordering::Relaxed);
            return (self.unheeded_since, self.has_hinted) = (None, false);
        };
        let is_overdue = self.unheeded_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
        if (is_overdue && !self.rules.is_repl) || self.charge.is_urged.load(Ordering::Relaxed) {
            self.give_up(message.as_deref());
        } else if is_overdue
            && self.charge.is_busy.load(Ordering::Relaxed)
            && !std::mem::replace(&mut self.has_hinted, true)
        {
            tell("note: waiting for an operation that cannot be stopped midway; Ctrl-C now leaves simrun");
        }
    }
}
