//! Helpers shared by the tests that run the `simrun` binary.

#[cfg(unix)]
pub mod pty;

use image::RgbaImage;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;
use tempfile::TempDir;

pub const SIMRUN: &str = env!("CARGO_BIN_EXE_simrun");

/// Turns a hang into a failure. No test comes near it.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The entries of a folder, sorted.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
    let mut paths: Vec<_> = listing.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn files_with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap().to_string_lossy().into_owned()
}

pub fn simrun_in(folder: &Path) -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(SIMRUN);
    command.current_dir(folder).timeout(PATIENCE).env("SIMRUN_NO_WINDOW", "1");
    command
}

/// What a finished run left on its streams.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Outcome {
    pub fn of(command: &mut assert_cmd::Command) -> Self {
        command.output().expect("cannot start simrun").into()
    }

    /// Expects success without a warning, and returns standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert!(self.status == Some(0) && self.stderr.is_empty(), "expected a clean run: {self:#?}");
        self.stdout
    }

    /// Expects this exit status, and this text somewhere in standard error.
    #[track_caller]
    pub fn ends_with(&self, status: i32, message: &str) {
        assert!(
            self.status == Some(status) && self.stderr.contains(message),
            "expected status {status} and {message:?}: {self:#?}"
        );
    }
}

/// An empty working folder, deleted when it is dropped.
pub struct Scratch(TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl Scratch {
    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn simrun(&self) -> assert_cmd::Command {
        simrun_in(self.root())
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.simrun().args(arguments))
    }

    /// Runs code with `-e`.
    pub fn eval(&self, code: &str, options: &[&str]) -> Outcome {
        Outcome::of(self.simrun().args(["-e", code]).args(options))
    }

    pub fn names_in(&self, folder: &str) -> Vec<String> {
        entries(&self.path(folder)).iter().map(|path| name_of(path)).collect()
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}")).into_rgba8()
    }
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "it never came about: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A process that is ended when this is dropped.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
