//! A file that is written under a temporary name and then renamed, so that no reader or crash ever meets half of it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

static UNFINISHED: AtomicUsize = AtomicUsize::new(0);

/// Whether ending the process now would lose a file.
pub fn is_writing() -> bool {
    UNFINISHED.load(Ordering::Relaxed) > 0
}

/// Unless it is committed, it is removed when dropped.
pub(super) struct Partial {
    pub path: PathBuf,
    destination: PathBuf,
}

impl Partial {
    /// Makes the folder and an empty file, under a name that nothing else has: not a link, nor another machine's file.
    pub fn new(destination: &Path) -> io::Result<Self> {
        static WRITES: AtomicUsize = AtomicUsize::new(0);
        // Renaming would put a plain file in the place of a pipe or a device, or of a link to one such as /dev/stdout.
        let is_device = destination
            .parent()
            .and_then(|folder| folder.canonicalize().ok())
            .is_some_and(|folder| folder == Path::new("/dev"));
        if is_device || destination.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is a folder, a pipe or a device, and not a plain file"));
        }
        if let Some(folder) = destination.parent() {
            std::fs::create_dir_all(folder)?;
        }
        loop {
            let name = format!(".simrun-{}-{}.part", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
            let path = destination.with_file_name(name);
            match std::fs::File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                created => created?,
            };
            UNFINISHED.fetch_add(1, Ordering::Relaxed);
            return Ok(Self { path, destination: destination.into() });
        }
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
        UNFINISHED.fetch_sub(1, Ordering::Relaxed);
    }
}

pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let partial = Partial::new(path)?;
    std::fs::write(&partial.path, bytes)?;
    partial.commit()
}
