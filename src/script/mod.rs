//! The only module that knows Rhai. It compiles and runs scripts, and gives them the words of the language.
//!
//! A program makes a `Runtime` from a `Config` and a `Host`, and hands it each `Source` to evaluate.

mod advice;
mod by_reference;
mod caller;
mod checkpoint;
mod compile;
mod convert;
mod diagnostic;
mod direct;
mod drawing;
mod error;
mod explain;
mod file_cache;
mod frames;
mod globals;
pub mod help;
mod host;
mod kernel;
pub mod live;
mod lower;
mod merge;
mod mesh_file;
mod module_cache;
mod modules;
mod number;
mod outputs;
mod params;
mod play;
mod playback;
mod random;
pub mod reference;
mod registers;
mod retained;
mod runtime;
mod session;
mod slips;
mod source;
mod suspension;
pub mod syntax;
mod syntax_errors;
#[cfg(all(test, not(feature = "cli")))]
mod tests;
mod trace_cache;
mod traces;
mod trial;
mod watch;
mod words;
mod working_copy;

pub use diagnostic::{Diagnostic, Failure};
pub use host::{Console, Host, StandardStreams, TerminalInfo};
pub use mesh_file::MeshFile;
pub use outputs::Outputs;
pub use runtime::Runtime;
pub use session::{Config, Session};
pub use source::{Origin, Source};
pub use traces::PlotFile;
pub use watch::FileWatcher;

use error::{MAX_CALL_DEPTH, Outcome, fail};
