//! `OutputError`, the error of everything that writes a file.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("cannot write {}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("cannot write {}: {reason}", path.display())]
    Rejected { path: PathBuf, reason: String },
}

impl OutputError {
    /// Returns a function for `map_err` that adds the path to an I/O error.
    pub fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    pub fn rejected(path: &Path, reason: impl Into<String>) -> Self {
        Self::Rejected { path: path.into(), reason: reason.into() }
    }
}
