//! Keeps what a script writes under the working folder and the folders that the user allowed. The entry is `check`.

use std::io;
use std::path::{Component, Path, PathBuf};

/// Fails unless everything that writing to `path` touches is under the working folder or one of the `allowed` ones.
pub fn check(path: &Path, allowed: &[PathBuf]) -> io::Result<()> {
    let roots = allowed.iter().map(PathBuf::as_path).chain([Path::new(".")]);
    let roots: Vec<PathBuf> = roots.filter_map(|root| resolve(root).ok()).collect();
    // Writing touches the file's folder, which may be reached through a link, and makes each missing folder above it.
    let missing = path.ancestors().skip(2).filter(|folder| !folder.as_os_str().is_empty() && !folder.exists());
    let mut is_inside = true;
    for (touched, is_on_the_way) in path.ancestors().take(2).map(|it| (it, false)).chain(missing.map(|it| (it, true))) {
        let real = resolve(&Path::new(".").join(touched))?;
        is_inside &= roots.iter().any(|root| real.starts_with(root) || (is_on_the_way && root.starts_with(&real)));
    }
    if is_inside {
        return Ok(());
    }
    Err(io::Error::other("it is outside the working folder; --allow-write FOLDER lets a script write there"))
}

/// Returns the absolute path with all symbolic links followed, even if its end does not exist yet.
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
