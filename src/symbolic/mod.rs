//! The language of constraints: from its text to routines that give the rows, their bounds and their Jacobian.

mod describe;
mod elaborate;
mod lexer;
mod parser;
mod program;
#[cfg(test)]
mod tests;
mod value;

pub use program::{Input, Program, ROW_HEAD, TERM, Variable};

use std::ops::Range;

/// Something wrong with the text, or doubtful, at these bytes of it.
#[derive(Clone, Debug)]
pub struct Remark {
    pub message: String,
    pub span: Range<usize>,
}

type Checked<T> = Result<T, Remark>;

fn refuse<T>(span: &Range<usize>, message: impl Into<String>) -> Checked<T> {
    Err(Remark { message: message.into(), span: span.clone() })
}
