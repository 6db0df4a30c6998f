//! `MemoryFiles`, a file system in a map. A web page keeps a scene's files in one.

use super::files::{FileKind, FileReader, Files, Metadata};
use super::locked::Locked;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Folders are not stored: one exists as long as a file's path leads through it.
#[derive(Default)]
pub struct MemoryFiles(Locked<Contents>);

#[derive(Default)]
struct Contents {
    files: BTreeMap<PathBuf, File>,
    writes: u64,
}

struct File {
    bytes: Vec<u8>,
    /// The number of the write that last changed it, counted from 1. It stands in for the time of that write.
    last_write: u64,
}

/// Resolves `.` and `..` by the text of a path alone. A path that leads out of the working folder keeps its `..`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

impl Contents {
    fn paths_under<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.files.range(folder.to_path_buf()..).map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

impl MemoryFiles {
    /// Counts all writes so far.
    pub fn writes(&self) -> u64 {
        self.0.lock().writes
    }

    /// Lists the files that have changed since `writes` returned this count.
    pub fn written_since(&self, writes: u64) -> Vec<PathBuf> {
        self.0.lock().files.iter().filter(|(_, file)| file.last_write > writes).map(|(path, _)| path.clone()).collect()
    }
}

impl Files for MemoryFiles {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let (contents, path) = (self.0.lock(), normalize(path));
        match contents.files.get(&path) {
            Some(file) => Ok(Metadata {
                kind: FileKind::File,
                len: file.bytes.len() as u64,
                modified: Some(SystemTime::UNIX_EPOCH + Duration::from_secs(file.last_write)),
                created: None,
            }),
            None if contents.paths_under(&path).next().is_some() => {
                Ok(Metadata { kind: FileKind::Folder, len: 0, modified: None, created: None })
            }
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn open(&self, path: &Path) -> io::Result<FileReader> {
        Ok(FileReader::new(Box::new(Cursor::new(self.read(path)?))))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.lock().files.get(&normalize(path)).map(|file| file.bytes.clone()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let (contents, folder) = (self.0.lock(), normalize(folder));
        let mut names: Vec<OsString> =
            contents.paths_under(&folder).filter_map(|path| Some(path.iter().next()?.into())).collect();
        names.dedup();
        names
    }

    fn glob(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        let (folder, given) = (normalize(folder), Path::new(pattern));
        // The folders before the first wildcard are spelt in the results as they are in the pattern.
        let is_plain = |part: &Component| !part.as_os_str().to_string_lossy().contains(['*', '?', '[']);
        let count = given.parent().map_or(0, |parent| parent.components().take_while(is_plain).count());
        let [fixed, wild]: [PathBuf; 2] =
            [given.components().take(count).collect(), given.components().skip(count).collect()];
        let matcher = glob::Pattern::new(&wild.to_string_lossy())
            .map_err(|error| io::Error::other(format!("{pattern:?} is no pattern of files: {}", error.msg)))?;
        let options = glob::MatchOptions {
            require_literal_separator: true,
            require_literal_leading_dot: true,
            ..glob::MatchOptions::new()
        };
        let (contents, base) = (self.0.lock(), normalize(&folder.join(&fixed)));
        let found = contents.paths_under(&base).filter(|path| matcher.matches_path_with(path, options));
        Ok(found.map(|path| fixed.join(path)).collect())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let contents = &mut *self.0.lock();
        contents.writes += 1;
        contents.files.insert(normalize(path), File { bytes: bytes.into(), last_write: contents.writes });
        Ok(())
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let contents = &mut *self.0.lock();
        let file = contents.files.get_mut(&normalize(path)).ok_or(io::ErrorKind::NotFound)?;
        contents.writes += 1;
        file.bytes.extend(bytes);
        file.last_write = contents.writes;
        Ok(())
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(normalize(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> MemoryFiles {
        let files = MemoryFiles::default();
        for path in ["a.png", "b.jpg", "walk/1.png", "walk/2.png", "walk/.hidden.png", "../common/c.png"] {
            files.write(Path::new(path), path.as_bytes()).unwrap();
        }
        files
    }

    #[test]
    fn every_spelling_of_a_path_leads_to_its_file() {
        let files = sample();
        assert_eq!(files.read(Path::new("./walk/../a.png")).unwrap(), b"a.png");
        assert_eq!(files.read(Path::new("walk/../../common/c.png")).unwrap(), b"../common/c.png");
        assert_eq!(files.kind(Path::new("walk")), Some(FileKind::Folder));
        assert_eq!(files.kind(Path::new("wal")), None);
    }

    #[test]
    fn patterns_match_as_on_a_disk() {
        let found = |folder: &str, pattern: &str| -> Vec<String> {
            let paths = sample().glob(Path::new(folder), pattern).unwrap();
            paths.iter().map(|path| path.to_string_lossy().replace('\\', "/")).collect()
        };
        assert_eq!(found("", "*.png"), ["a.png"]);
        assert_eq!(found("", "./walk/*.png"), ["./walk/1.png", "./walk/2.png"]);
        assert_eq!(found("walk", "../?.jpg"), ["../b.jpg"]);
        assert_eq!(found("", "../common/*"), ["../common/c.png"]);
    }
}
