//! `real_path` and `is_same_file` tell whether two spellings of a path lead to one file, which need not exist yet.

use crate::base::files::Files;
use std::path::{Path, PathBuf};

/// Returns the absolute path of a file, with the links and `..` among its folders resolved. A link in the place of the
/// file itself is not followed, because writing replaces it.
pub fn real_path(files: &dyn Files, file: &Path) -> PathBuf {
    let absolute = files.absolute(file).unwrap_or_else(|_| file.into());
    let Some(folder) = absolute.parent() else { return absolute };
    let mut real = files.canonical(folder).unwrap_or_else(|_| real_path(files, folder));
    match absolute.file_name() {
        Some(name) => real.push(name),
        None => _ = real.pop(),
    }
    real
}

pub(super) fn is_same_file(files: &dyn Files, first: &Path, second: &Path) -> bool {
    first.file_name() == second.file_name() && real_path(files, first) == real_path(files, second)
}
