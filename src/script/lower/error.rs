//! `LowerError`, a syntax error that lowering finds before Rhai sees the text.

use super::tokens::Tokens;
use std::ops::Range;

/// An error in a phrase or an assignment, with the bytes of the user's text that it is about.
#[derive(Debug)]
pub struct LowerError {
    pub span: Range<usize>,
    pub message: String,
}

/// Returns an error about the range of tokens `at`.
pub fn error_at(tokens: &Tokens, at: Range<usize>, message: String) -> LowerError {
    LowerError { span: tokens.list[at.start].span.start..tokens.list[at.end - 1].span.end, message }
}
