//! What the built-in words share while scripts run.

use super::compile::Globals;
use super::convert::Kept;
use super::frames::Playback;
use super::live::Live;
use super::modules::Modules;
use super::outputs::Outputs;
use super::source::{Location, Sources};
use super::watch::Watch;
use super::words::{Chance, MeshCache, Params};
use crate::canvas::Size;
use crate::frame::{Sim, Timings};
use crate::interrupt::Interrupt;
use crate::memory::Budget;
use crate::output::{Selection, Target, WriteGuard};
use crate::render::Chart;
use crate::symbolic::Program;
use crate::world::World;
use rhai::{Module, Position};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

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

    fn display(&self) -> Display {
        Display::PLAIN
    }
}

/// What `show` can draw on.
pub struct Display {
    pub columns: usize,
    pub rows: usize,
    /// Whether it speaks kitty's protocol for pictures.
    pub has_graphics: bool,
}

impl Display {
    pub const PLAIN: Self = Self { columns: 80, rows: 25, has_graphics: false };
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
    pub memory: Budget,
    /// Whether frames that are on the disk already stay as they are.
    pub resumes: bool,
    /// If there is a screen.
    pub live: Option<Rc<Live>>,
    pub watch: Option<Rc<Watch>>,
}

pub struct Session {
    pub config: Config,
    pub console: Rc<dyn Console>,
    pub interrupt: Interrupt,
    pub sim: RefCell<Sim>,
    pub timings: RefCell<Timings>,
    pub playback: Playback,
    pub chance: RefCell<Chance>,
    pub params: RefCell<Params>,
    pub outputs: Arc<Outputs>,
    pub(super) sources: RefCell<Sources>,
    pub(super) globals: RefCell<Globals>,
    pub(super) modules: RefCell<Modules>,
    /// All the functions that the user has defined.
    pub(super) functions: RefCell<Rc<Module>>,
    pub(super) meshes: RefCell<MeshCache>,
    /// The constraints that were compiled, by their text.
    pub(super) programs: RefCell<BTreeMap<String, Arc<Program>>>,
    /// The message of the last error that lies inside a string, and its place there.
    pub(super) pinpoint: RefCell<Option<(String, Location)>>,
    pub(super) kept: RefCell<Kept>,
    /// Why closures ran in the slow interpreter, for `--stats`.
    pub slow_closures: RefCell<BTreeSet<String>>,
    /// Set when standard output can take no more.
    pub(super) print_error: Cell<Option<io::ErrorKind>>,
    /// Set by each change that a script makes to the world.
    pub(super) is_world_written: Cell<bool>,
    warned: RefCell<BTreeSet<(&'static str, Position)>>,
}

impl Session {
    pub(super) fn new(config: Config, console: Rc<dyn Console>, interrupt: Interrupt) -> Self {
        Self {
            chance: RefCell::new(Chance::new(config.seed)),
            config,
            console,
            interrupt,
            sim: RefCell::default(),
            timings: RefCell::default(),
            playback: Playback::default(),
            params: RefCell::default(),
            outputs: Arc::default(),
            sources: RefCell::default(),
            globals: RefCell::default(),
            modules: RefCell::default(),
            functions: RefCell::default(),
            meshes: RefCell::default(),
            programs: RefCell::default(),
            pinpoint: RefCell::default(),
            kept: RefCell::default(),
            slow_closures: RefCell::default(),
            print_error: Cell::default(),
            is_world_written: Cell::default(),
            warned: RefCell::default(),
        }
    }

    pub fn world(&self) -> Ref<'_, World> {
        Ref::map(self.sim.borrow(), |sim| &sim.world)
    }

    pub fn world_mut(&self) -> RefMut<'_, World> {
        self.is_world_written.set(true);
        RefMut::map(self.sim.borrow_mut(), |sim| &mut sim.world)
    }

    pub fn print(&self, line: &str) {
        if let Err(error) = self.console.print(line) {
            self.print_error.set(Some(error.kind()));
        }
    }

    pub(super) fn has_function(&self, name: &str, arity: usize) -> bool {
        self.functions.borrow().get_script_fn(name, arity).is_some()
    }

    /// Goes on with the outputs that the command line gave to an earlier session.
    pub fn take_outputs_of(&self, earlier: &Self) {
        self.outputs.take_over(&earlier.outputs);
        self.playback.shown.set(earlier.playback.shown.get());
    }

    /// All sequences of frames, each with the number at which it ends.
    pub fn sequences(&self) -> BTreeMap<Target, u64> {
        let shown = self.playback.shown.get();
        let open =
            self.outputs.recorders().map(|recorder| Some((recorder.lock().as_ref()?.sequence()?.clone(), shown)));
        self.playback.closed_sequences.borrow().clone().into_iter().chain(open.into_iter().flatten()).collect()
    }

    /// The traces as they are now, for drawing.
    pub fn chart(&self) -> Arc<Chart> {
        self.outputs.traces.lock().chart.clone()
    }

    /// Lets go of all that can hold a value of the script.
    pub(super) fn drop_values(&self) {
        drop((
            self.globals.take(),
            self.modules.take(),
            self.kept.take(),
            self.playback.slots.take(),
            self.params.take(),
        ));
    }

    pub(super) fn has_stale_files(&self) -> bool {
        self.config.watch.as_ref().is_some_and(|watch| watch.has_changed())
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
        let note = |path: &PathBuf| self.config.watch.iter().for_each(|watch| watch.note_read(path));
        self.search_folders(position).iter().map(|folder| folder.join(path)).inspect(note).find(|path| path.is_file())
    }
}
