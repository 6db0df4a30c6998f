//! Lowering: rewrites the language into plain Rhai, and keeps a map back to the user's text.
//!
//! `Tokens::new` splits a text, and `lower` rewrites it. For example, the phrase `mass vol(b) = 2` becomes a call of
//! the internal function `simrun__write`, which `words/access.rs` registers.
//!
//! Rhai's custom syntax would turn every word, such as `mass` or `speed`, into a keyword and break ordinary programs.
//! So lowering works on tokens, and copies unchanged whatever it does not recognise.

mod assignment;
mod calls;
mod error;
mod help_topic;
mod names;
mod phrase;
mod rewriter;
mod source_map;
mod tokens;

pub use names::{COMPARISONS, DIVIDE, IN_PLACE, INTERNAL, ON_PROPERTY, SHARE, ScriptNames, written_operator};
pub use phrase::vocabulary;
pub use rewriter::lower;
pub use source_map::Lowered;
pub use tokens::{Tokens, is_opening_bracket};
