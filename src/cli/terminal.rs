//! Messages and the progress bar.

use crate::script::{Console, Display, StandardStreams};
use indicatif::{ProgressBar, ProgressStyle};
use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// A run that is over sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(200);

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub fn tell(line: impl std::fmt::Display) {
    writeln!(io::stderr(), "{line}").ok();
}

pub struct Terminal {
    is_quiet: bool,
    shows_progress: bool,
    started: Cell<Option<Instant>>,
    bar: RefCell<Option<ProgressBar>>,
    /// Set while frames run beside a prompt, which lines must not break.
    pub above_prompt: RefCell<Option<Sender<String>>>,
}

impl Terminal {
    pub fn new(is_quiet: bool) -> Self {
        Self {
            is_quiet,
            shows_progress: !is_quiet && io::stderr().is_terminal(),
            started: Cell::new(None),
            bar: RefCell::new(None),
            above_prompt: RefCell::new(None),
        }
    }

    /// Returns whether the line went above a prompt.
    fn divert(&self, line: &str) -> bool {
        self.above_prompt.borrow().as_ref().is_some_and(|lines| lines.send(line.into()).is_ok())
    }

    /// A line for standard error.
    pub fn complain(&self, line: &str) {
        if !(io::stderr().is_terminal() && self.divert(line)) {
            self.above_bar(|| tell(line));
        }
    }

    /// The same, unless `--quiet` was given.
    pub fn note(&self, line: &str) {
        if !self.is_quiet {
            self.complain(line);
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
        if self.divert(line) { Ok(()) } else { self.above_bar(|| StandardStreams.print(line)) }
    }

    fn warn(&self, message: &str) {
        self.note(&format!("warning: {message}"));
    }

    fn display(&self) -> Display {
        let says = |name: &str, words: &[&str]| {
            std::env::var(name).is_ok_and(|value| words.iter().any(|word| value.contains(word)))
        };
        // A multiplexer in between would swallow the picture.
        let has_graphics = (says("TERM", &["kitty", "ghostty"])
            || says("TERM_PROGRAM", &["WezTerm", "ghostty"])
            || says("KITTY_WINDOW_ID", &[""]))
            && !says("TERM", &["screen", "tmux"])
            && io::stdout().is_terminal();
        let size = terminal_size::terminal_size().map(|(width, height)| (width.0.into(), height.0.into()));
        let (columns, rows) = size.unwrap_or((Display::PLAIN.columns, Display::PLAIN.rows));
        Display { columns, rows, has_graphics }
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
