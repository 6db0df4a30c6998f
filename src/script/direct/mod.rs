//! Evaluates arithmetic, variables and properties directly, in the place of Rhai. The entry points are
//! `translate_statement` and `translate_functions`.
//!
//! Rhai looks up a function for every operator and getter, and puts every vector on the heap. So each expression without
//! side effects is translated to a `Term`, which computes with plain numbers, and each assignment of one to an
//! `Assignment`. They know only the usual cases. On any other, which includes every error, they give up before they have
//! changed anything, and Rhai evaluates the code as it was written. The common statements around them become `Code`.
//! Calls and all else stay with Rhai, and the translated parts stand in its syntax tree as markers.

mod assignment;
mod builtin;
mod code;
mod functions;
mod loops;
mod marker;
mod operand;
mod properties;
mod term;
mod terms;
mod translate;

pub use functions::translate_functions;
pub use marker::{as_written, register};
pub use translate::translate_statement;
