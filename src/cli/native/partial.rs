//! A file that is written under a temporary name and then renamed, so that no reader or crash ever meets half of it.

use crate::base::locked::Locked;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The temporary files that exist. `exit` never releases the lock, so nothing that needs it is cut off halfway.
static UNFINISHED: LazyLock<Locked<BTreeSet<PathBuf>>> = LazyLock::new(Locked::default);

/// Whether ending the process now would lose a file.
pub fn is_writing() -> bool {
    !UNFINISHED.lock().is_empty()
}

/// Ends the process while other threads may still be writing, removes their temporary files, and ends the
/// programs that read films.
pub fn exit(status: u8) -> ! {
    let unfinished = UNFINISHED.lock();
    unfinished.iter().for_each(|path| _ = std::fs::remove_file(path));
    super::children::end_helpers();
    std::process::exit(status.into())
}

/// Runs a short write that has no temporary file, and makes `exit` wait for it.
pub(super) fn delaying_exit<T>(write: impl FnOnce() -> T) -> T {
    let _unfinished = UNFINISHED.lock();
    write()
}

/// Unless it is committed, it is removed when dropped.
pub(super) struct PartialFile {
    pub path: PathBuf,
    pub destination: PathBuf,
    is_committed: bool,
}

impl PartialFile {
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
        let mut unfinished = UNFINISHED.lock();
        loop {
            let name = format!(".simrun-{}-{}.part", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
            let path = destination.with_file_name(name);
            match std::fs::File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                created => created?,
            };
            unfinished.insert(path.clone());
            return Ok(Self { path, destination: destination.into(), is_committed: false });
        }
    }

    pub fn commit(mut self) -> io::Result<()> {
        std::fs::rename(&self.path, &self.destination).map(|()| self.is_committed = true)
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        if !self.is_committed {
            // The error that led here is the one worth reporting.
            std::fs::remove_file(&self.path).ok();
        }
        UNFINISHED.lock().remove(&self.path);
    }
}
