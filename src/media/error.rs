//! `MediaError` names a film or a sound that cannot be read, and `Cause` says why.

use crate::base::interrupt::Interrupted;
use crate::base::memory::OverBudget;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
pub struct MediaError {
    pub path: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Io(io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is cut short")]
    CutShort,
    #[error("it is damaged or cut short ({0})")]
    Damaged(String),
    /// The file may well be sound. The text is a whole clause.
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Memory(#[from] OverBudget),
    #[error("{0}")]
    Interrupted(#[from] Interrupted),
}

impl Cause {
    pub fn damaged(detail: impl ToString) -> Self {
        Self::Damaged(detail.to_string().trim().into())
    }

    pub fn unsupported(reason: impl ToString) -> Self {
        Self::Unsupported(reason.to_string())
    }

    pub fn in_file(self, path: &Path) -> MediaError {
        MediaError { path: path.into(), cause: self }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CutShort } else { Self::Io(error) }
    }
}
