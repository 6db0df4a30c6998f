//! `FileCache`: what a session has made of the files that it read most recently.

use super::error::Outcome;
use crate::base::files::{Files, Metadata};
use std::path::{Path, PathBuf};

/// `Setting` is whatever else the result depends on. An entry is no longer found once its file has been saved again.
pub struct FileCache<T, Setting = ()>(Vec<(Key<Setting>, T)>);

#[derive(PartialEq)]
struct Key<Setting> {
    path: PathBuf,
    metadata: Option<Metadata>,
    setting: Setting,
}

impl<T, Setting> Default for FileCache<T, Setting> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone, Setting: PartialEq> FileCache<T, Setting> {
    const CAPACITY: usize = 16;

    /// Forgets the entries that depend on some other file which has changed.
    pub fn retain(&mut self, is_current: impl Fn(&T) -> bool) {
        self.0.retain(|(_, loaded)| is_current(loaded));
    }

    pub fn get_or_load(
        &mut self,
        files: &dyn Files,
        path: &Path,
        setting: Setting,
        load: impl FnOnce() -> Outcome<T>,
    ) -> Outcome<T> {
        let key = Key { path: path.into(), metadata: files.metadata(path).ok(), setting };
        if let Some((_, loaded)) = self.0.iter().find(|(known, _)| *known == key) {
            return Ok(loaded.clone());
        }
        let loaded = load()?;
        self.0.truncate(Self::CAPACITY - 1);
        self.0.insert(0, (key, loaded.clone()));
        Ok(loaded)
    }
}
