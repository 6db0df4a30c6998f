//! Messages and the progress bar.

use crate::script::{Console, StandardStreams};
use indicatif::{ProgressBar, ProgressStyle};
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// A run that is over sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(200);

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub fn tell(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

pub struct Terminal {
    is_quiet: bool,
    shows_progress: bool,
    started: Cell<Option<Instant>>,
    bar: RefCell<Option<ProgressBar>>,
}

impl Terminal {
    pub fn new(is_quiet: bool) -> Self {
        Self {
            is_quiet,
            shows_progress: !is_quiet && io::stderr().is_terminal(),
            started: Cell::new(None),
            bar: RefCell::new(None),
        }
    }

    fn above_bar<R>(&self, write: impl FnOnce() -> R) -> R {
        match &*self.bar.borrow() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Console for Terminal {
    fn print(&self, line: &str) -> io::Result<()> {
        self.above_bar(|| StandardStreams.print(line))
    }

    fn warn(&self, message: &str) {
        if !self.is_quiet {
            self.above_bar(|| StandardStreams.warn(message));
        }
    }

    fn progress(&self, done: u64, total: u64) {
        if !self.shows_progress {
            return;
        }
        let started = self.started.get().unwrap_or_else(Instant::now);
        self.started.set(Some(started));
        if started.elapsed() > PATIENCE {
            let new_bar = || {
                let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left")
                    .unwrap_or_else(|_| ProgressStyle::default_bar());
                let bar = ProgressBar::new(total).with_style(style).with_position(done);
                bar.reset_eta();
                bar
            };
            self.bar.borrow_mut().get_or_insert_with(new_bar).set_position(done);
        }
    }

    fn end_progress(&self) {
        self.started.set(None);
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}
