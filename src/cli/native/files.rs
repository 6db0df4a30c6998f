//! `NativeFiles`, the implementation of `Files` for the real file system.

use super::guard;
use super::partial::{PartialFile, delaying_exit};
use crate::base::files::{FileKind, FileReader, Files, Metadata};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct NativeFiles {
    /// The folders under which scripts may write, besides the working folder.
    pub writable_folders: Vec<PathBuf>,
}

impl Files for NativeFiles {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let found = path.metadata()?;
        let kind = match found.file_type() {
            kind if kind.is_file() => FileKind::File,
            kind if kind.is_dir() => FileKind::Folder,
            _ => FileKind::Other,
        };
        Ok(Metadata { kind, len: found.len(), modified: found.modified().ok(), created: found.created().ok() })
    }

    fn open(&self, path: &Path) -> io::Result<FileReader> {
        Ok(FileReader::new(Box::new(File::open(path)?)))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        // The dot makes an empty path mean the working folder.
        folder.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
    }

    fn glob(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        let folder = std::path::absolute(folder.join("."))?;
        let full = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let found = glob::glob_with(&full.to_string_lossy(), options)
            .map_err(|error| io::Error::other(format!("{pattern:?} is no pattern of files: {}", error.msg)))?;
        let base = if Path::new(pattern).is_absolute() { Path::new("") } else { &folder };
        let files = found.flatten().filter(|path| path.is_file());
        Ok(files.map(|path| path.strip_prefix(base).unwrap_or(&path).into()).collect())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.write_together(&[(path, bytes)])
    }

    fn write_pieces(&self, path: &Path, pieces: &[&[u8]]) -> io::Result<()> {
        let partial = PartialFile::new(path)?;
        let mut file = io::BufWriter::new(File::create(&partial.path)?);
        pieces.iter().try_for_each(|piece| file.write_all(piece))?;
        drop(file.into_inner()?);
        partial.commit()
    }

    fn write_together(&self, files: &[(&Path, &[u8])]) -> io::Result<()> {
        let stage = |&(path, bytes): &(&Path, &[u8])| {
            let partial = PartialFile::new(path)?;
            fs::write(&partial.path, bytes).map(|()| partial)
        };
        files.iter().map(stage).collect::<io::Result<Vec<_>>>()?.into_iter().try_for_each(PartialFile::commit)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().append(true).open(path)?;
        let length = file.metadata()?.len();
        // A full disk must not leave half a row of a table.
        delaying_exit(|| file.write_all(bytes).inspect_err(|_| _ = file.set_len(length)))
    }

    fn probe_write(&self, path: &Path) -> io::Result<()> {
        fs::write(&PartialFile::new(path)?.path, [0])
    }

    fn check_script_may_write(&self, path: &Path) -> io::Result<()> {
        guard::check(path, &self.writable_folders)
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        std::path::absolute(path)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}
