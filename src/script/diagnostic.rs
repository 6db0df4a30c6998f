//! `Failure` tells why a script ended early, and `Diagnostic` is an error as the user sees it.

use super::source::Location;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt;

/// Why a script did not run to its end.
#[derive(Debug)]
pub enum Failure {
    Error(Diagnostic),
    Interrupted,
    /// The script ended early without an error: it called `exit`, the frames of `--frames` were run, its window was
    /// closed, or the pipe that it prints to was closed.
    Finished,
    /// The script is to run again from its start.
    Restart,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic)
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    pub(super) location: Option<Location>,
    pub(super) notes: Vec<String>,
}

impl Diagnostic {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), location: None, notes: Vec::new() }
    }

    pub(super) fn at(location: Location, message: String) -> Self {
        Self { location: Some(location), ..Self::new(message) }
    }
}

/// Prints `file:line:column: cause`, then the line with a caret, then the calls that led there.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(location) = &self.location else { return f.write_str(&self.message) };
        let snippet =
            Snippet::source(&location.source.text).annotation(AnnotationKind::Primary.span(location.span.clone()));
        let group = Group::with_level(Level::ERROR)
            .element(snippet)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        write!(f, "{location}: {}\n{}", self.message, Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}
