//! simrun inside a web page. The crate in `web/` exports this module to JavaScript, and it is not part of the
//! library's public API.
//!
//! An `Engine` plays one scene. It takes requests and sends events, both as JSON; `protocol.rs` defines them.
//! `editing.rs` answers the editor's questions about a text.

mod editing;
mod engine;
mod exports;
mod host;
mod protocol;
mod scene;
#[cfg(test)]
mod tests;

pub use editing::{complete, help, highlight, is_incomplete};
pub use engine::Engine;
pub use host::Browser;
pub(crate) use scene::{Scene, SceneFile};
