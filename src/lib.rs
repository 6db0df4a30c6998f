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

#![warn(missing_docs)]

mod canvas;
mod cli;
mod collision;
mod dynamics;
mod expr;
mod frame;
mod geometry;
mod interrupt;
mod math;
mod memory;
mod output;
mod parallel;
mod render;
mod script;
mod simd;
mod suggest;
mod symbolic;
mod text;
mod wide;
mod world;

#[doc(hidden)]
pub use cli::main as command_line;
pub use render::Frame;

use script::{Config, Failure, Origin, Runtime, Source, StandardStreams};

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

fn settle<T: Default>(outcome: Result<T, Failure>) -> Result<T, Error> {
    outcome.or_else(|failure| match failure {
        Failure::Error(diagnostic) => Err(Error(diagnostic.to_string())),
        Failure::Interrupted | Failure::Finished | Failure::Restart => Ok(T::default()),
    })
}

impl Interpreter {
    /// An empty world.
    pub fn new() -> Self {
        Self { runtime: Runtime::new(Config::default(), std::rc::Rc::new(StandardStreams), Default::default()) }
    }

    /// Runs code, and returns its last value as the REPL would show it, if there is one.
    pub fn eval(&mut self, code: &str) -> Result<Option<String>, Error> {
        settle(self.runtime.eval(Source::new(Origin::Typed("<eval>"), code)))
    }

    /// Runs frames, as `run(frames)` does in a script.
    pub fn run(&mut self, frames: u64) -> Result<(), Error> {
        settle(self.runtime.run_frames(frames))
    }

    /// Draws the world as it is now.
    pub fn frame(&self) -> Frame {
        let session = &self.runtime.session;
        render::draw(&session.sim.borrow(), &render::Viewing { chart: Some(&session.chart()), ..Default::default() })
    }
}

/// Closes a film that is still being recorded. To hear of an error in that, evaluate `record(())` first.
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
