//! `Watchdog` starts a thread that acts on `--max-seconds`, `--max-memory` and the signals. It first asks the script to
//! stop. If the script does not, it closes the outputs and ends the process.

use super::native::{self, NativeSystem};
use super::report::FINAL_REPORT;
use super::signals::{self, interrupted_status, is_terminated};
use super::terminal::print_to_stderr;
use crate::base::interrupt::Interrupt;
use crate::base::locked::Locked;
use crate::base::memory::Budget;
use crate::base::system::System;
use crate::script::Outputs;
use anyhow::Context;
use bytesize::ByteSize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// No work allocates more bytes a second than this. Memory therefore need not be checked again before the limit could
/// be reached at this rate.
const MAX_ALLOCATION_RATE: f64 = 8e9;
/// The shortest and the longest time between two checks.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_millis(4), Duration::from_millis(50)];
/// How long the script may ignore a request to stop before the process is ended.
const STOP_TIMEOUT: Duration = Duration::from_secs(1);
/// How long a file that is being written can delay that end.
const WRITE_TIMEOUT: Duration = Duration::from_secs(20);
/// Within this time a further Ctrl-C is the same one. Programs such as `timeout` send it both to the process and to its
/// group.
const DUPLICATE_SIGNAL_TIME: Duration = Duration::from_millis(100);
/// How long the rows of a table may wait in memory, where a kill would lose them.
const FLUSH_INTERVAL: Duration = Duration::from_millis(100);

pub struct RunLimits {
    pub seconds: Option<Duration>,
    pub memory: Budget,
    /// A REPL is not ended just for being slow to stop, because the user would lose the session.
    pub is_repl: bool,
}

#[derive(Default)]
struct WatchedRun {
    /// When the present run or input began.
    started: Locked<Option<Instant>>,
    is_busy: AtomicBool,
    outputs: Locked<Arc<Outputs>>,
    /// Whether Ctrl-C has come a second time.
    is_forced: AtomicBool,
}

impl WatchedRun {
    fn outputs(&self) -> Arc<Outputs> {
        self.outputs.lock().clone()
    }
}

pub struct Watchdog(Arc<WatchedRun>);

impl Watchdog {
    /// Starts the threads, and installs the handlers for Ctrl-C and the other signals.
    pub fn start(limits: RunLimits, interrupt: Interrupt) -> anyhow::Result<Self> {
        let run = Arc::<WatchedRun>::default();
        let (request, shared, is_repl) = (interrupt.clone(), run.clone(), limits.is_repl);
        let mut last_interrupt = None::<Instant>;
        let on_interrupt = move || {
            let is_duplicate = last_interrupt.is_some_and(|last| last.elapsed() < DUPLICATE_SIGNAL_TIME);
            if !is_duplicate {
                last_interrupt = Some(Instant::now());
            }
            // A repeated Ctrl-C exits at once, in case even closing the outputs hangs. In the REPL that takes a third
            // one.
            if request.raise() && !is_duplicate && (!is_repl || shared.is_forced.swap(true, Ordering::Relaxed)) {
                native::exit(interrupted_status());
            }
        };
        ctrlc::set_handler(on_interrupt).context("cannot listen for Ctrl-C")?;
        signals::listen().context("cannot listen for signals")?;
        let mut monitor = Monitor {
            limits,
            interrupt,
            run: run.clone(),
            reported_at: 0,
            pending_since: None,
            terminated_since: None,
            has_hinted: false,
        };
        let watch = move || {
            let mut interval = POLL_INTERVALS[0];
            loop {
                std::thread::sleep(interval);
                monitor.check_time();
                interval = monitor.check_memory();
                monitor.check_termination();
                monitor.check_interrupt();
            }
        };
        std::thread::Builder::new().name("watchdog".into()).spawn(watch).context("cannot start a thread")?;
        // The tables have a thread of their own, so that a slow disk does not hold up the limits.
        let shared = run.clone();
        let flush = move || {
            loop {
                std::thread::sleep(FLUSH_INTERVAL);
                shared.outputs().flush_rows();
            }
        };
        std::thread::Builder::new().name("tables".into()).spawn(flush).context("cannot start a thread")?;
        Ok(Self(run))
    }

    /// Restarts the timer of `--max-seconds`, or stops it.
    pub fn set_timer(&self, is_running: bool) {
        *self.0.started.lock() = is_running.then(Instant::now);
        self.0.is_busy.store(is_running, Ordering::Relaxed);
    }

    /// Sets the outputs that the watchdog flushes, and closes before it ends the process.
    pub fn set_outputs(&self, outputs: Arc<Outputs>) {
        *self.0.outputs.lock() = outputs;
    }
}

struct Monitor {
    limits: RunLimits,
    interrupt: Interrupt,
    run: Arc<WatchedRun>,
    /// The bytes that were in use when the limit was last reported. The REPL may go on as long as they do not grow.
    reported_at: u64,
    pending_since: Option<Instant>,
    terminated_since: Option<Instant>,
    has_hinted: bool,
}

/// Closes the outputs with a thread pool of its own. Drawing the plot needs one, and the script may occupy all threads
/// of the global pool.
fn close(outputs: &Outputs) -> anyhow::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()?;
    Ok(pool.install(|| outputs.finish())?)
}

impl Monitor {
    /// Closes the outputs, unless the machine runs out of memory first, and ends the process.
    fn force_exit(&self, message: Option<&str>) -> ! {
        let (outputs, started) = (self.run.outputs(), Instant::now());
        let closing = std::thread::Builder::new().spawn(move || close(&outputs));
        let is_closing = || closing.as_ref().is_ok_and(|closing| !closing.is_finished());
        let has_memory = || {
            NativeSystem.memory_in_use() < self.limits.memory.limit().max(NativeSystem.installed_memory() / 100 * 97)
        };
        while (is_closing() || (native::is_writing() && started.elapsed() < WRITE_TIMEOUT)) && has_memory() {
            std::thread::sleep(POLL_INTERVALS[0]);
        }
        let failure = match closing {
            Ok(closing) if closing.is_finished() => {
                closing.join().ok().and_then(Result::err).map(|error| error.to_string())
            }
            _ => Some("there was no memory left to close the films and tables".into()),
        };
        // The script's thread may have ended meanwhile, and only one of the two should report it.
        FINAL_REPORT.call_once(|| {
            print_to_stderr(message.map_or("interrupted".into(), |message| format!("error: {message}")));
            failure.iter().for_each(|failure| print_to_stderr(format_args!("error: {failure}")));
        });
        if self.limits.is_repl && self.run.is_busy.load(Ordering::Relaxed) {
            print_to_stderr("note: the work under way could not be stopped, so simrun ends here");
        }
        native::exit(if message.is_some() || failure.is_some() { 1 } else { interrupted_status() })
    }

    fn check_time(&self) {
        let Some(limit) = self.limits.seconds else { return };
        if self.run.started.lock().take_if(|started| started.elapsed() >= limit).is_some() {
            let seconds = limit.as_secs_f64();
            self.interrupt.raise_error(format!("the time limit of {seconds} s is over; --max-seconds sets that"));
        }
    }

    /// Enforces the memory limit, and returns how long the next check can wait.
    fn check_memory(&mut self) -> Duration {
        let (used, limit) = (NativeSystem.memory_in_use(), self.limits.memory.limit());
        let message = || format!("the script has used up its {} of memory; --max-memory sets that", ByteSize(limit));
        let hard_limit =
            limit.saturating_add(limit / 4 + (64 << 20)).min(limit.max(NativeSystem.installed_memory() / 10 * 9));
        if used <= limit {
            self.reported_at = 0;
        } else if used > hard_limit.max(self.reported_at.saturating_add(64 << 20)) && self.interrupt.pending().is_some()
        {
            self.force_exit(Some(&message()));
        } else if used > self.reported_at + self.reported_at / 16 && self.interrupt.check().is_ok() {
            self.reported_at = used;
            self.interrupt.raise_error(message());
        }
        Duration::from_secs_f64(limit.saturating_sub(used) as f64 / MAX_ALLOCATION_RATE)
            .clamp(POLL_INTERVALS[0], POLL_INTERVALS[1])
    }

    /// A running script is given time to stop, because only it can draw the frame for an output such as `last.png`.
    fn check_termination(&mut self) {
        if !is_terminated() {
            return;
        }
        self.interrupt.raise();
        let is_overdue = self.terminated_since.get_or_insert_with(Instant::now).elapsed() > STOP_TIMEOUT;
        if is_overdue || !self.run.is_busy.load(Ordering::Relaxed) {
            self.force_exit(None);
        }
    }

    fn check_interrupt(&mut self) {
        let Some(message) = self.interrupt.pending() else {
            self.run.is_forced.store(false, Ordering::Relaxed);
            return (self.pending_since, self.has_hinted) = (None, false);
        };
        let is_overdue = self.pending_since.get_or_insert_with(Instant::now).elapsed() > STOP_TIMEOUT;
        if (is_overdue && !self.limits.is_repl) || self.run.is_forced.load(Ordering::Relaxed) {
            self.force_exit(message.as_deref());
        } else if is_overdue
            && self.run.is_busy.load(Ordering::Relaxed)
            && !std::mem::replace(&mut self.has_hinted, true)
        {
            print_to_stderr("note: waiting for an operation that cannot be stopped midway; Ctrl-C now leaves simrun");
        }
    }
}
