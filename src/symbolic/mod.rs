//! A compiler for the language of constraints. [`Program::compile`] turns a text into routines that compute the
//! constraint's rows, their bounds and their Jacobian.
//!
//! `lexer` and `parser` make a syntax tree, `elaborate` checks its types while it records an expression graph, and
//! `program` differentiates that graph. `describe` prints the result for the user.

mod describe;
mod diagnostic;
mod elaborate;
mod inputs;
mod lexer;
mod parser;
mod program;
mod signs;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use diagnostic::ConstraintDiagnostic;
pub use inputs::ProgramInput;
pub use program::{JACOBIAN_BLOCK, Program, ROW_HEAD, Variable};
pub use syntax::VariableKind;
