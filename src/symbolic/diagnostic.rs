//! [`ConstraintDiagnostic`], an error or a warning about the text of a constraint.

use std::ops::Range;

/// A message, with the range of bytes in the text that it is about.
#[derive(Clone, Debug)]
pub struct ConstraintDiagnostic {
    pub message: String,
    pub span: Range<usize>,
}

pub type CompileResult<T> = Result<T, ConstraintDiagnostic>;

pub fn error_at<T>(span: &Range<usize>, message: impl Into<String>) -> CompileResult<T> {
    Err(ConstraintDiagnostic { message: message.into(), span: span.clone() })
}
