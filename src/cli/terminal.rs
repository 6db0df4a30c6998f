//! `Terminal`: the command line's `Console`. It prints messages without breaking the progress bar or the REPL's prompt.

use crate::script::{Console, StandardStreams, TerminalInfo};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// A run that is over sooner than this shows no bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub fn print_to_stderr(line: impl std::fmt::Display) {
    writeln!(io::stderr(), "{line}").ok();
}

pub struct Terminal {
    is_quiet: bool,
    shows_progress: bool,
    started: Cell<Option<Instant>>,
    bar: RefCell<Option<ProgressBar>>,
    /// When path tracing began in this run, and the frames that it has finished. The bar is then its own.
    tracing: Cell<Option<(Instant, u64)>>,
    /// While frames run during a prompt, lines are sent here to be printed above it.
    pub above_prompt: RefCell<Option<Sender<String>>>,
}

impl Terminal {
    pub fn new(is_quiet: bool) -> Self {
        Self {
            is_quiet,
            shows_progress: !is_quiet && io::stderr().is_terminal(),
            started: Cell::new(None),
            bar: RefCell::new(None),
            tracing: Cell::new(None),
            above_prompt: RefCell::new(None),
        }
    }

    /// Sends the line to be printed above the prompt, and returns false if there is no prompt.
    fn divert(&self, line: &str) -> bool {
        self.above_prompt.borrow().as_ref().is_some_and(|lines| lines.send(line.into()).is_ok())
    }

    /// Prints a line to standard error.
    pub fn print_error(&self, line: &str) {
        if !(io::stderr().is_terminal() && self.divert(line)) {
            self.above_bar(|| print_to_stderr(line));
        }
    }

    /// Prints a line to standard error, unless `--quiet` was given.
    pub fn note(&self, line: &str) {
        if !self.is_quiet {
            self.print_error(line);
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

    fn terminal_info(&self) -> TerminalInfo {
        let env_contains = |name: &str, words: &[&str]| {
            std::env::var(name).is_ok_and(|value| words.iter().any(|word| value.contains(word)))
        };
        // A terminal multiplexer does not pass pictures through.
        let has_graphics = (env_contains("TERM", &["kitty", "ghostty"])
            || env_contains("TERM_PROGRAM", &["WezTerm", "ghostty"])
            || env_contains("KITTY_WINDOW_ID", &[""]))
            && !env_contains("TERM", &["screen", "tmux"])
            && io::stdout().is_terminal();
        let size = terminal_size::terminal_size().map(|(width, height)| (width.0.into(), height.0.into()));
        let (columns, rows) = size.unwrap_or((TerminalInfo::PLAIN.columns, TerminalInfo::PLAIN.rows));
        TerminalInfo { columns, rows, has_graphics }
    }

    fn progress(&self, done: u64, total: u64) {
        if !self.shows_progress || self.tracing.get().is_some() {
            return;
        }
        let started = self.started.get().unwrap_or_else(Instant::now);
        self.started.set(Some(started));
        if started.elapsed() > PROGRESS_DELAY {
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

    fn tracing_progress(&self, part: f64, later: u64) {
        const STEPS: f64 = 1000.0;
        if !self.shows_progress {
            return;
        }
        let (started, frames) = self.tracing.get().unwrap_or_else(|| {
            self.end_progress();
            (Instant::now(), 0)
        });
        self.tracing.set(Some((started, frames + part as u64)));
        let (done, total) = (frames as f64 + part, frames + 1 + later);
        if done == total as f64 {
            self.end_progress();
        } else if started.elapsed() > PROGRESS_DELAY && done > 0.0 {
            let style =
                || ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
            let mut bar = self.bar.borrow_mut();
            let bar = bar.get_or_insert_with(|| ProgressBar::new(STEPS as u64).with_style(style()));
            let left = Duration::try_from_secs_f64(started.elapsed().as_secs_f64() * (total as f64 / done - 1.0));
            let left = HumanDuration(left.unwrap_or_default());
            bar.set_message(format!("tracing frame {} of {total}, {left} left", frames + 1));
            bar.set_position((STEPS * done / total as f64) as u64);
        }
    }

    fn end_progress(&self) {
        self.tracing.set(None);
        self.started.set(None);
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}
