//! Writes frames, films, tables and meshes to files.

mod encoder;
mod film;
mod gif;
mod guard;
mod model;
mod partial;
mod recorder;
mod still;
mod table;
mod target;
pub mod terminal;
mod video;

pub use guard::WriteGuard;
pub use model::save_volumes;
pub use partial::{is_writing, write_whole};
pub use recorder::{Recorder, Selection};
pub use still::{check_picture_name, save};
pub use table::{Cell, Table};
pub use target::{Target, try_place};

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error("cannot write {}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("cannot write {}: {reason}", path.display())]
    Refused { path: PathBuf, reason: String },
}

impl OutputError {
    fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    fn refused(path: &Path, reason: impl Into<String>) -> Self {
        Self::Refused { path: path.into(), reason: reason.into() }
    }
}

fn extension_of(path: &Path) -> String {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).unwrap_or_default()
}
