//! Keeps what a script writes under the working folder, and the folders that the user allowed.

use super::OutputError;
use std::io;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct WriteGuard {
    pub allowed: Vec<PathBuf>,
}

impl WriteGuard {
    pub fn check(&self, path: &Path) -> Result<(), OutputError> {
        let real = resolve(path).map_err(OutputError::io(path))?;
        let mut roots =
            self.allowed.iter().map(PathBuf::as_path).chain([Path::new(".")]).filter_map(|root| resolve(root).ok());
        if roots.any(|root| real.starts_with(root)) {
            return Ok(());
        }
        Err(OutputError::refused(
            path,
            "it is outside the working folder; --allow-write FOLDER lets a script write there",
        ))
    }
}

/// The absolute path with all symbolic links followed, also where its end does not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if real.is_symlink() {
            real = real.canonicalize()?;
        }
    }
    Ok(real)
}
