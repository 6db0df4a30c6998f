//! `read_named_file` reads a file that a mesh file names.

use crate::base::files::{FileKind, Files};
use crate::base::memory::Budget;
use std::io;
use std::path::Path;

pub fn read_named_file(files: &dyn Files, path: &Path, memory: &Budget) -> io::Result<Vec<u8>> {
    // A pipe or a device might never end.
    if files.kind(path) != Some(FileKind::File) {
        return Err(io::Error::other("there is no such file"));
    }
    memory.check(files.metadata(path)?.len as usize, 2).map_err(io::Error::other)?;
    files.read(path)
}
