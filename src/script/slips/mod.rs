//! Recognises the slips of users who come from Python, VPython or JavaScript, and spells their line as Rhai wants it.
//!
//! A `Rule` looks at one token and its neighbours, and returns a `Slip` with the text to put in its place. The rules in
//! `characters.rs`, `statements.rs`, `expressions.rs`, `calls.rs` and `names.rs` run only once a script has failed, so
//! they cannot refuse a valid one; `errors.rs` chooses among them. `warnings.rs` has the rules for valid code that
//! seldom means what it says. `correction.rs` mends the rest of the line too, so that the advice can be copied.

mod calls;
mod characters;
mod code;
mod correction;
mod errors;
mod expressions;
mod foreign_words;
mod names;
mod statements;
mod warnings;

pub use code::KnownNames;
pub use errors::{Fault, explain_fault, explain_syntax};
pub use foreign_words::own_word_for;
pub use warnings::{warn_of_scene, warn_of_slips};
