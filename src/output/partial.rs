//! A file that is written under a temporary name and then renamed, so that no reader or crash ever meets half of it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// Unless it is committed, it is removed when dropped.
pub(super) struct Partial {
    pub path: PathBuf,
    destination: PathBuf,
}

impl Partial {
    /// Makes the folder, and not yet the file.
    pub fn new(destination: &Path) -> io::Result<Self> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        if let Some(folder) = destination.parent() {
            std::fs::create_dir_all(folder)?;
        }
        let name = format!(".simrun-{}-{}.part", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
        Ok(Self { path: destination.with_file_name(name), destination: destination.into() })
    }

    pub fn commit(mut self) -> io::Result<()> {
        std::fs::rename(&self.path, &self.destination).map(|()| self.path.clear())
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        if !self.path.as_os_str().is_empty() {
            // The error that led here is the one worth reporting.
            std::fs::remove_file(&self.path).ok();
        }
    }
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = Partial::new(path)?;
    std::fs::write(&partial.path, bytes)?;
    partial.commit()
}
