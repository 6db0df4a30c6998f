//! `Host`: everything that the interpreter needs from the program that it runs in.
//!
//! Outside `cli/`, no code touches the disk, the clock, threads, processes or the environment. It asks the host, and so
//! runs unchanged where there is no operating system, such as in a browser.

use crate::base::files::{Files, NoFiles};
use crate::base::system::{BareSystem, System};
use crate::media::{NoVideoDecoder, VideoDecoder};
use crate::output::{Encoders, InlineEncoders};
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub struct Host {
    pub files: Arc<dyn Files>,
    pub system: Arc<dyn System>,
    pub encoders: Arc<dyn Encoders>,
    pub video: Arc<dyn VideoDecoder>,
    pub console: Rc<dyn Console>,
}

impl Host {
    /// A host with no files, no threads and no real clock.
    #[cfg_attr(feature = "cli", expect(dead_code, reason = "the native host takes its place"))]
    pub fn bare() -> Self {
        Self::with_files(Arc::new(NoFiles))
    }

    /// A host that has these files, and is otherwise bare.
    pub fn with_files(files: Arc<dyn Files>) -> Self {
        Self {
            encoders: Arc::new(InlineEncoders(files.clone())),
            files,
            system: Arc::new(BareSystem::default()),
            video: Arc::new(NoVideoDecoder),
            console: Rc::new(StandardStreams),
        }
    }
}

/// Receives what a script prints, the warnings, and the progress of a run.
pub trait Console {
    fn print(&self, line: &str) -> io::Result<()> {
        writeln!(io::stdout(), "{line}")
    }

    fn warn(&self, message: &str) {
        // If standard error is closed, there is nobody left to tell.
        writeln!(io::stderr(), "warning: {message}").ok();
    }

    /// Reports that `done` of `total` frames have been run.
    fn progress(&self, _done: u64, _total: u64) {}

    /// Reports that a part of a frame, from 0 to 1, has been path traced, and how many frames are to be traced after it.
    fn tracing_progress(&self, _part: f64, _later: u64) {}

    fn end_progress(&self) {}

    fn terminal_info(&self) -> TerminalInfo {
        TerminalInfo::PLAIN
    }
}

/// Describes the terminal that `show` draws in.
pub struct TerminalInfo {
    pub columns: usize,
    pub rows: usize,
    /// Whether it understands kitty's protocol for pictures.
    pub has_graphics: bool,
}

impl TerminalInfo {
    pub const PLAIN: Self = Self { columns: 80, rows: 25, has_graphics: false };
}

/// The console that writes to standard output and standard error. On WebAssembly, Rust discards both.
pub struct StandardStreams;

impl Console for StandardStreams {}
