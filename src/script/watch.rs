//! `FileWatcher` notices when a file that the scene has read is saved, for `--watch`.
//!
//! It polls the files by name, ten times a second. So it does not matter whether an editor writes in place or renames a
//! new file over the old one, nor what file system they are on.

use super::host::Host;
use crate::base::files::Metadata;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(100);

struct WatchedFile {
    when_read: Option<Metadata>,
    last_seen: Option<Metadata>,
    /// Whether the scene writes this file, in which case a change must not restart it.
    is_output: bool,
}

pub struct FileWatcher {
    host: Host,
    files: RefCell<BTreeMap<PathBuf, WatchedFile>>,
    last_poll: Cell<Option<Duration>>,
    has_changed: Cell<bool>,
}

impl FileWatcher {
    pub fn new(host: Host) -> Self {
        Self { host, files: RefCell::default(), last_poll: Cell::default(), has_changed: Cell::default() }
    }

    fn metadata(&self, path: &Path) -> Option<Metadata> {
        self.host.files.metadata(path).ok()
    }

    fn note(&self, path: &Path, is_output: bool) {
        let (stamp, path) = (self.metadata(path), self.host.files.absolute(path).unwrap_or(path.into()));
        let fresh = WatchedFile { when_read: stamp, last_seen: stamp, is_output };
        self.files.borrow_mut().entry(path).or_insert(fresh).is_output |= is_output;
    }

    /// Starts to watch a file, which need not exist. Call this before reading it, so that no change is missed.
    pub fn note_read(&self, path: &Path) {
        self.note(path, false);
    }

    pub fn note_written(&self, path: &Path) {
        self.note(path, true);
    }

    /// Takes the present state of all files as unchanged, for a new run of the scene.
    pub fn reset(&self) {
        self.has_changed.set(false);
        self.files.borrow_mut().iter_mut().for_each(|(path, file)| file.when_read = self.metadata(path));
    }

    /// A change counts only once the file exists and has stayed the same between two polls, so never halfway through a
    /// save.
    pub fn has_changed(&self) -> bool {
        let time = self.host.system.now();
        if self.last_poll.get().is_none_or(|last| time - last >= INTERVAL) {
            self.last_poll.set(Some(time));
            for (path, file) in self.files.borrow_mut().iter_mut().filter(|(_, file)| !file.is_output) {
                let now = self.metadata(path);
                if std::mem::replace(&mut file.last_seen, now) == now && now.is_some() && now != file.when_read {
                    self.has_changed.set(true);
                }
            }
        }
        self.has_changed.get()
    }
}
