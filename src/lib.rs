//! An interpreter for physical animation, scripted in [Rhai](https://rhai.rs).
//!
//! ```
//! let mut simrun = simrun::Interpreter::new();
//! simrun.eval("let pond = image(64, 48, #{ dynamic: 1 }); yes dynamic; yes image;")?;
//! simrun.eval("dab(brush(pond), 32, 24)")?;
//! simrun.run(10)?;
//! assert_eq!(simrun.eval("frame")?.as_deref(), Some("10"));
//!
//! let frame = simrun.frame();
//! assert_eq!(frame.rgba().len(), 64 * 48 * 4);
//! # Ok::<(), simrun::Error>(())
//! ```
//!
//! # Features
//!
//! The default feature `cli` builds the `simrun` command, and gives an [`Interpreter`] the files, the clock and the
//! encoder threads of the operating system. Without it the library also builds for `wasm32-unknown-unknown`. Scripts
//! can then import only the standard library, reading or writing a file is an error, and `sleep` returns at once.

#![warn(missing_docs)]
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the core has entries for front ends, and some serve only `cli`")
)]

mod base;
mod canvas;
#[cfg(feature = "cli")]
mod cli;
mod collision;
mod dynamics;
mod expr;
mod frame;
mod geometry;
mod media;
mod nbody;
mod output;
#[doc(hidden)]
pub mod page;
mod pic;
mod render;
mod script;
mod symbolic;
mod world;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as command_line;
pub use render::Frame;

use script::{Config, Failure, Host, Origin, Runtime, Source};

/// A world, with the variables and functions of all the code that it has run.
///
/// `print` writes to standard output, and warnings go to standard error.
pub struct Interpreter {
    runtime: Runtime,
}

/// An error in a script. Its text gives the place and the cause. The interpreter stays usable after it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// A script that ends early without an error, such as by `exit`, has no value.
fn to_result<T: Default>(outcome: Result<T, Failure>) -> Result<T, Error> {
    outcome.or_else(|failure| match failure {
        Failure::Error(diagnostic) => Err(Error(diagnostic.to_string())),
        Failure::Interrupted | Failure::Finished | Failure::Restart => Ok(T::default()),
    })
}

#[cfg(feature = "cli")]
fn default_host() -> Host {
    cli::native::host(std::rc::Rc::new(script::StandardStreams), Vec::new())
}

#[cfg(not(feature = "cli"))]
fn default_host() -> Host {
    Host::bare()
}

impl Interpreter {
    /// Makes an interpreter with an empty world.
    pub fn new() -> Self {
        Self { runtime: Runtime::new(Config::default(), default_host(), Default::default()) }
    }

    /// Runs code, and returns its last value as the REPL would show it, if there is one.
    pub fn eval(&mut self, code: &str) -> Result<Option<String>, Error> {
        to_result(self.runtime.eval(Source::new(Origin::Typed("<eval>"), code)))
    }

    /// Runs frames, as `run(frames)` does in a script.
    pub fn run(&mut self, frames: u64) -> Result<(), Error> {
        to_result(self.runtime.run_frames(frames))
    }

    /// Draws the world as it is now. Under `yes rays` that is by path tracing, if there is the memory for it.
    pub fn frame(&self) -> Frame {
        let session = &self.runtime.session;
        let chart = session.chart();
        let options = render::RenderOptions { chart: Some(&chart), ..Default::default() };
        session.draw(&options, 0).unwrap_or_else(|_| render::draw(&session.sim.borrow(), &options))
    }
}

/// Closes a film that is still being recorded. To learn of an error in doing so, evaluate `record(())` first.
impl Drop for Interpreter {
    fn drop(&mut self) {
        self.runtime.session.outputs.finish().ok();
    }
}

impl Default for Interpreter {
    fn default() -> Self {
        Self::new()
    }
}
