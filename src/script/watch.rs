//! Notices when a file that the scene has read is saved.
//!
//! It looks at the files by name, ten times a second. So it does not matter whether an editor writes in place or renames
//! a new file over the old one, nor what file system they are on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    length: u64,
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    path.metadata().ok().map(|file| Stamp {
        modified: file.modified().ok(),
        created: file.created().ok(),
        length: file.len(),
    })
}

struct Watched {
    when_read: Option<Stamp>,
    last_seen: Option<Stamp>,
    /// The scene's own writes must not start it again.
    is_output: bool,
}

#[derive(Default)]
pub struct Watch {
    files: RefCell<BTreeMap<PathBuf, Watched>>,
    last_look: Cell<Option<Instant>>,
    has_changed: Cell<bool>,
}

impl Watch {
    fn note(&self, path: &Path, is_output: bool) {
        let (stamp, path) = (stamp_of(path), std::path::absolute(path).unwrap_or(path.into()));
        let fresh = Watched { when_read: stamp, last_seen: stamp, is_output };
        self.files.borrow_mut().entry(path).or_insert(fresh).is_output |= is_output;
    }

    /// To be called before the file is read. It need not exist.
    pub fn note_read(&self, path: &Path) {
        self.note(path, false);
    }

    pub fn note_written(&self, path: &Path) {
        self.note(path, true);
    }

    /// Takes all files as they are now, for a new start.
    pub fn rewind(&self) {
        self.has_changed.set(false);
        self.files.borrow_mut().iter_mut().for_each(|(path, file)| file.when_read = stamp_of(path));
    }

    /// A change counts once the file is there and has stayed the same between two looks, so not halfway through a save.
    pub fn has_changed(&self) -> bool {
        if self.last_look.get().is_none_or(|last| last.elapsed() >= INTERVAL) {
            self.last_look.set(Some(Instant::now()));
            for (path, file) in self.files.borrow_mut().iter_mut().filter(|(_, file)| !file.is_output) {
                let now = stamp_of(path);
                if std::mem::replace(&mut file.last_seen, now) == now && now.is_some() && now != file.when_read {
                    self.has_changed.set(true);
                }
            }
        }
        self.has_changed.get()
    }
}
