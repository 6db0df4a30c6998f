//! What the built-in words share while scripts run.

use super::compile::Globals;
use super::convert::Kept;
use super::frames::Playback;
use super::modules::Modules;
use super::source::{Location, Sources};
use super::words::{Chance, MeshCache, Params};
use crate::canvas::Size;
use crate::frame::{Sim, Timings};
use crate::interrupt::Interrupt;
use crate::output::{Selection, WriteGuard};
use crate::world::World;
use rhai::{Module, Position};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Where a session's words go.
pub trait Console {
    fn print(&self, line: &str) -> io::Result<()> {
        writeln!(io::stdout(), "{line}")
    }

    fn warn(&self, message: &str) {
        // With standard error closed there is nobody left to tell.
        writeln!(io::stderr(), "warning: {message}").ok();
    }

    /// `done` of `total` frames have been run.
    fn progress(&self, _done: u64, _total: u64) {}

    fn end_progress(&self) {}
}

pub struct StandardStreams;

impl Console for StandardStreams {}

/// What the command line decides.
#[derive(Default)]
pub struct Config {
    pub frame_limit: Option<u64>,
    pub selection: Selection,
    pub size: Option<Size>,
    /// The names and texts of `--set`.
    pub overrides: Vec<(String, String)>,
    pub seed: i64,
    pub guard: WriteGuard,
}

pub struct Session {
    pub config: Config,
    pub console: Box<dyn Console>,
    pub interrupt: Interrupt,
    pub sim: RefCell<Sim>,
    pub timings: RefCell<Timings>,
    pub playback: Playback,
    pub chance: RefCell<Chance>,
    pub params: RefCell<Params>,
    pub(super) sources: RefCell<Sources>,
    pub(super) globals: RefCell<Globals>,
    pub(super) modules: RefCell<Modules>,
    /// All the functions that the user has defined.
    pub(super) functions: RefCell<Rc<Module>>,
    pub(super) meshes: RefCell<MeshCache>,
    pub(super) kept: RefCell<Kept>,
    /// Why closures ran in the slow interpreter, for `--stats`.
    pub slow_closures: RefCell<BTreeSet<String>>,
    /// Set when standard output can take no more.
    pub(super) print_error: Cell<Option<io::ErrorKind>>,
    warned: RefCell<BTreeSet<(&'static str, Position)>>,
}

impl Session {
    pub(super) fn new(config: Config, console: Box<dyn Console>, interrupt: Interrupt) -> Self {
        Self {
            chance: RefCell::new(Chance::new(config.seed)),
            config,
            console,
            interrupt,
            sim: RefCell::default(),
            timings: RefCell::default(),
            playback: Playback::default(),
            params: RefCell::default(),
            sources: RefCell::default(),
            globals: RefCell::default(),
            modules: RefCell::default(),
            functions: RefCell::default(),
            meshes: RefCell::default(),
            kept: RefCell::default(),
            slow_closures: RefCell::default(),
            print_error: Cell::default(),
            warned: RefCell::default(),
        }
    }

    pub fn world(&self) -> Ref<'_, World> {
        Ref::map(self.sim.borrow(), |sim| &sim.world)
    }

    pub fn world_mut(&self) -> RefMut<'_, World> {
        RefMut::map(self.sim.borrow_mut(), |sim| &mut sim.world)
    }

    pub fn print(&self, line: &str) {
        if let Err(error) = self.console.print(line) {
            self.print_error.set(Some(error.kind()));
        }
    }

    pub(super) fn locate(&self, position: Position) -> Option<Location> {
        self.sources.borrow().locate(position)
    }

    /// Warns once for each `topic` at each place.
    pub(super) fn warn_once(&self, topic: &'static str, position: Position, message: impl FnOnce() -> String) {
        if self.warned.borrow_mut().insert((topic, position)) {
            let place = self.locate(position).map(|location| format!("{location}: ")).unwrap_or_default();
            self.console.warn(&format!("{place}{}", message()));
        }
    }

    /// Forgets the warnings at places whose text is gone, since new text will take over those lines.
    pub(super) fn forget_released_warnings(&self) {
        self.warned.borrow_mut().retain(|(_, position)| position.is_none() || self.locate(*position).is_some());
    }

    /// Where a path that is read at `position` may be: beside that file, beside the main script, or in the working folder.
    pub(super) fn search_folders(&self, position: Position) -> Vec<PathBuf> {
        let own = self.locate(position).and_then(|location| location.source.folder().map(PathBuf::from));
        let mut folders: Vec<PathBuf> =
            own.into_iter().chain(self.sources.borrow().main_folder().map(PathBuf::from)).collect();
        folders.push(PathBuf::new());
        folders.dedup();
        folders
    }

    pub(super) fn find_file(&self, path: &Path, position: Position) -> Option<PathBuf> {
        self.search_folders(position).iter().map(|folder| folder.join(path)).find(|path| path.is_file())
    }
}
