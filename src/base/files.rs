//! The file system as the library sees it. Every file is read and written through the trait `Files`, which the host
//! implements: the command line with real files, a web page with whatever it holds in memory.

use std::ffi::OsString;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Returns the extension in lower case, or an empty string.
pub fn extension_of(path: &Path) -> String {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).unwrap_or_default()
}

pub trait ReadSeek: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> ReadSeek for T {}

/// An open file. The buffer is outside the box, so that a decoder's many small reads need no dynamic calls.
pub type FileReader = BufReader<Box<dyn ReadSeek>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    File,
    Folder,
    /// A pipe, a device or a socket.
    Other,
}

/// What is known about a path without opening it. It changes whenever the file is saved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Metadata {
    pub kind: FileKind,
    /// The size in bytes.
    pub len: u64,
    pub modified: Option<SystemTime>,
    pub created: Option<SystemTime>,
}

/// The files that a host offers. Relative paths start from the working folder, and symbolic links are followed.
///
/// The provided methods suit a host whose paths are plain keys, with no working folder, links or permissions.
pub trait Files: Send + Sync {
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    fn open(&self, path: &Path) -> io::Result<FileReader>;

    /// Returns the names of a folder's entries, in no particular order. A folder that cannot be read has none.
    fn list(&self, folder: &Path) -> Vec<OsString>;

    /// Returns the files that match a pattern with `*` and `?`. The paths are relative to `folder`, unless the pattern
    /// is absolute. An error's text is a complete message.
    fn glob(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>>;

    /// Creates or replaces a file, and any missing folder above it. No reader ever sees a part of the new content.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// As `write`, for a file that is too large to be joined in memory first.
    fn write_pieces(&self, path: &Path, pieces: &[&[u8]]) -> io::Result<()> {
        self.write(path, &pieces.concat())
    }

    /// Writes files that belong together. A host whose disk can fill up replaces none of them unless all fit.
    fn write_together(&self, files: &[(&Path, &[u8])]) -> io::Result<()> {
        files.iter().try_for_each(|(path, bytes)| self.write(path, bytes))
    }

    /// Adds to the end of an existing file. After an error the file is as it was.
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// Fails if `write` would, but leaves the file alone. A bad path is thus found before any time is spent.
    fn probe_write(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Fails if scripts are not allowed to write to this path. Paths that the user gave need no such check.
    fn check_script_may_write(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Returns the path from the root. The file need not exist.
    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }

    /// Returns the one name that all paths to an existing file share.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.absolute(path)
    }

    /// Explains why the host has no files at all, if that is so.
    fn why_unavailable(&self) -> Option<&'static str> {
        None
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.metadata(path).ok().map(|metadata| metadata.kind)
    }
}

/// The files of a host that has none. Every attempt to read or write says so.
pub struct NoFiles;

impl NoFiles {
    const REASON: &str = "there are no files here, since simrun was built without the feature `cli`";

    fn error() -> io::Error {
        io::Error::new(io::ErrorKind::Unsupported, Self::REASON)
    }
}

impl Files for NoFiles {
    fn metadata(&self, _: &Path) -> io::Result<Metadata> {
        Err(Self::error())
    }

    fn open(&self, _: &Path) -> io::Result<FileReader> {
        Err(Self::error())
    }

    fn list(&self, _: &Path) -> Vec<OsString> {
        Vec::new()
    }

    fn glob(&self, _: &Path, _: &str) -> io::Result<Vec<PathBuf>> {
        Err(Self::error())
    }

    fn write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(Self::error())
    }

    fn append(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(Self::error())
    }

    fn probe_write(&self, _: &Path) -> io::Result<()> {
        Err(Self::error())
    }

    fn why_unavailable(&self) -> Option<&'static str> {
        Some(Self::REASON)
    }
}
