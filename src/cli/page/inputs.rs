//! `collect` finds the files that a page must hold. It runs the scene, unseen and without writing to the disk, and notes
//! what it reads. A file that only a key or a late frame would read is found by its name in the script.

use super::super::launch::Launcher;
use super::super::report::to_failure;
use super::super::summary;
use crate::base::files::{FileKind, FileReader, Files, Metadata, extension_of};
use crate::base::locked::Locked;
use crate::base::math::Vec3;
use crate::base::memory::Budget;
use crate::base::memory_files::{MemoryFiles, normalize};
use crate::canvas::{self, ProfileUse};
use crate::page::SceneFile;
use crate::script::syntax::{StringConstant, string_constants};
use crate::script::{Config, Console, Failure, Host, MeshFile, Runtime, Source};
use anyhow::Context;
use bytesize::ByteSize;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// The frames for which the scene is run, unless `--frames` says otherwise.
const DEFAULT_FRAMES: u64 = 300;
/// A browser holds several copies of a page's files, within a memory that is small on a phone.
const MAX_BYTES: u64 = 100_000_000;

const PICTURE_EXTENSIONS: [&str; 11] = ["png", "jpg", "jpeg", "gif", "bmp", "tga", "tif", "tiff", "webp", "hdr", "exr"];
const SVG_EXTENSIONS: [&str; 2] = ["svg", "svgz"];
const FONT_EXTENSIONS: [&str; 4] = ["ttf", "otf", "ttc", "otc"];
/// A page cannot read video, and GIF and WebP are among the pictures.
const MEDIA_EXTENSIONS: [&str; 8] = ["apng", "wav", "flac", "mp3", "ogg", "oga", "m4a", "aac"];
const MESH_EXTENSIONS: [&str; 4] = ["obj", "stl", "gltf", "glb"];

/// Whether a file is of a kind that scenes read, other than a mesh.
fn is_plain_input(path: &Path) -> bool {
    [&PICTURE_EXTENSIONS[..], &SVG_EXTENSIONS, &FONT_EXTENSIONS, &MEDIA_EXTENSIONS]
        .iter()
        .any(|kind| has_extension(path, kind))
}

/// Returns the files that a scene in `folder` reads, by the paths under which it will ask the page for them.
pub fn collect(launcher: &Launcher, scene: &Source, folder: &Path) -> Result<Vec<SceneFile>, Failure> {
    let files = Arc::new(TrackedFiles {
        disk: launcher.host.files.clone(),
        folder: folder.into(),
        written: MemoryFiles::default(),
        read: Locked::default(),
    });
    let host = Host {
        system: launcher.host.system.clone(),
        console: Rc::new(WarningsOnly(launcher.host.console.clone())),
        ..Host::with_files(files.clone())
    };
    let frame_limit = Some(launcher.arguments.frames.unwrap_or(DEFAULT_FRAMES));
    let config = Config { frame_limit, ..launcher.arguments.config() };
    let mut runtime = Runtime::new(config, host, launcher.interrupt.clone());
    launcher.watchdog.set_timer(true);
    let outcome = runtime.eval(scene.clone());
    launcher.watchdog.set_timer(false);
    match outcome {
        Ok(_) | Err(Failure::Finished) => summary::warn_of_unused_options(launcher.arguments, &runtime.session),
        Err(failure) => return Err(failure),
    }
    files.read_named(scene, &runtime.session.memory);
    files.pack(&runtime.session.memory).map_err(to_failure)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.contains(&extension_of(path).as_str())
}

struct WarningsOnly(Rc<dyn Console>);

impl Console for WarningsOnly {
    fn print(&self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn warn(&self, message: &str) {
        self.0.warn(message);
    }
}

/// The disk as a page will show it to the scene: the scene's folder and the working folder are one. What is written
/// stays in memory.
struct TrackedFiles {
    disk: Arc<dyn Files>,
    folder: PathBuf,
    written: MemoryFiles,
    read: Locked<BTreeSet<PathBuf>>,
}

impl TrackedFiles {
    fn on_disk(&self, path: &Path) -> PathBuf {
        Some(self.folder.join(path)).filter(|beside| self.disk.kind(beside).is_some()).unwrap_or(path.into())
    }

    fn is_written(&self, path: &Path) -> bool {
        self.written.kind(path) == Some(FileKind::File)
    }

    /// Reads the files that the scene or one of its modules names. An error is left for the page to report, as the scene
    /// may never ask for that file.
    fn read_named(&self, scene: &Source, memory: &Budget) {
        let (mut searched, mut next) = (BTreeSet::new(), Some(scene.clone()));
        while let Some(source) = next {
            for StringConstant { text, is_imported, is_table } in string_constants(&source.text) {
                let name = if is_imported && !text.ends_with(".rhai") { text + ".rhai" } else { text };
                let is_pattern = name.contains(['*', '?']) && !name.contains("**");
                if is_pattern && (is_plain_input(name.as_ref()) || has_extension(name.as_ref(), &MESH_EXTENSIONS)) {
                    self.glob(source.folder().unwrap_or(Path::new("")), &name).ok();
                }
                let places = [source.folder().unwrap_or(Path::new("")).join(&name), name.into()];
                let Some(path) = places.iter().find(|path| self.kind(path) == Some(FileKind::File)) else { continue };
                if has_extension(path, &MESH_EXTENSIONS) && !self.read.lock().contains(&normalize(path)) {
                    MeshFile::load(self, path, Vec3::repeat(1.0), source.text.contains("materials"), memory).ok();
                } else if is_imported || is_table || is_plain_input(path) {
                    self.open(path).ok();
                }
            }
            let read = self.read.lock().clone();
            let modules = read.into_iter().filter(|path| path.extension().is_some_and(|it| it == "rhai"));
            next = modules.filter(|path| searched.insert(path.clone())).find_map(|path| Source::read(self, &path).ok());
        }
        // Drawing an SVG, however small, reads the pictures that it names.
        let read = self.read.lock().clone();
        for path in read.iter().filter(|path| has_extension(path, &SVG_EXTENSIONS)) {
            canvas::load(self, path, Some(1), ProfileUse::Ignore, memory).ok();
        }
    }

    fn pack(&self, memory: &Budget) -> anyhow::Result<Vec<SceneFile>> {
        let paths = self.read.lock().clone();
        let total: u64 =
            paths.iter().filter_map(|path| self.disk.metadata(&self.on_disk(path)).ok()).map(|it| it.len).sum();
        anyhow::ensure!(
            total <= MAX_BYTES,
            "the scene reads {} of files, and a page holds at most {}",
            ByteSize(total).display().si(),
            ByteSize(MAX_BYTES).display().si()
        );
        let pack = |path: &PathBuf| {
            let bytes =
                self.disk.read(&self.on_disk(path)).with_context(|| format!("cannot read {}", path.display()))?;
            let bytes = if has_extension(path, &["exr"]) { self.as_hdr(path, memory)? } else { bytes };
            Ok(SceneFile::new(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), &bytes))
        };
        paths.iter().map(pack).collect()
    }

    /// A page's engine has no room for an EXR decoder, but it knows a file's format by its content.
    fn as_hdr(&self, path: &Path, memory: &Budget) -> anyhow::Result<Vec<u8>> {
        let loaded = canvas::load(&*self.disk, &self.on_disk(path), None, ProfileUse::Ignore, memory);
        let picture = loaded.with_context(|| format!("cannot read {}", path.display()))?.picture;
        anyhow::ensure!(
            picture.statistic(canvas::Statistic::Min).opacity() == 1.0,
            "a page cannot hold {}, an EXR file with alpha; save it as a PNG with `depth: 16`",
            path.display()
        );
        Ok(crate::output::encode_hdr(&picture)?)
    }
}

impl Files for TrackedFiles {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.written.metadata(path).or_else(|_| self.disk.metadata(&self.on_disk(path)))
    }

    fn open(&self, path: &Path) -> io::Result<FileReader> {
        if self.is_written(path) {
            return self.written.open(path);
        }
        self.disk.open(&self.on_disk(path)).inspect(|_| _ = self.read.lock().insert(normalize(path)))
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.disk.list(&self.on_disk(folder))
    }

    /// Every match counts as read, so that the pattern finds the same files in the page.
    fn glob(&self, folder: &Path, pattern: &str) -> io::Result<Vec<PathBuf>> {
        let mut found = self.disk.glob(&self.folder.join(folder), pattern)?;
        if found.is_empty() {
            found = self.disk.glob(folder, pattern)?;
        }
        self.read.lock().extend(found.iter().map(|path| normalize(&folder.join(path))));
        found.extend(self.written.glob(folder, pattern)?);
        found.sort();
        found.dedup();
        Ok(found)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.written.write(path, bytes)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.written.append(path, bytes)
    }

    fn absolute(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(normalize(path))
    }
}
