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
        let roots = self.allowed.iter().map(PathBuf::as_path).chain([Path::new(".")]);
        let roots: Vec<PathBuf> = roots.filter_map(|root| resolve(root).ok()).collect();
        // Writing touches the folder, which may be reached through a link, and makes each folder that is missing on the way.
        let missing = path.ancestors().skip(2).filter(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        let mut is_inside = true;
        for (touched, is_on_the_way) in
            path.ancestors().take(2).map(|it| (it, false)).chain(missing.map(|it| (it, true)))
        {
            let real = resolve(&Path::new(".").join(touched)).map_err(OutputError::io(path))?;
            is_inside &= roots.iter().any(|root| real.starts_with(root) || (is_on_the_way && root.starts_with(&real)));
        }
        if is_inside {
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
