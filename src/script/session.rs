//! `Session`: the state that all built-in words share, from the simulation to the open outputs. `Config` holds its
//! options.

use super::by_reference::ByReference;
use super::file_cache::FileCache;
use super::globals::Globals;
use super::host::Host;
use super::live::Live;
use super::mesh_file::MeshFile;
use super::module_cache::Modules;
use super::outputs::Outputs;
use super::params::Params;
use super::playback::Playback;
use super::random::RandomSource;
use super::registers::Registers;
use super::retained::RetainedValues;
use super::source::{Location, Sources};
use super::trace_cache::TraceCache;
use super::watch::FileWatcher;
use super::working_copy::WorkingCopies;
use crate::base::files::FileKind;

use crate::base::interrupt::Interrupt;
use crate::base::math::Vec3;
use crate::base::memory::Budget;
use crate::canvas::{FontFile, Size};
use crate::frame::{Sim, Timings};
use crate::output::{Depth, FrameSelection, FrameTarget, OutputError, Recorder};
use crate::render::Chart;
use crate::symbolic::Program;
use crate::world::{Handle, World};
use rhai::{Module, Position};
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// The options of a session, most of which come from the command line.
#[derive(Default)]
pub struct Config {
    pub frame_limit: Option<u64>,
    pub selection: FrameSelection,
    pub size: Option<Size>,
    /// That of the PNG frames of a `record` that names none.
    pub depth: Depth,
    /// Whether frames are path traced whatever the script says, and with how many paths for each pixel.
    pub forces_rays: bool,
    pub samples: Option<u32>,
    /// The name and the unparsed value of each `--set`.
    pub overrides: Vec<(String, String)>,
    pub seed: i64,
    /// The limit on memory in bytes, if the user chose one.
    pub max_memory: Option<u64>,
    /// Whether frames that are on the disk already stay as they are.
    pub resumes: bool,
    /// Whether the stages of each frame are timed. That reads the clock some forty times, which is slow in a browser.
    pub times_stages: bool,
    /// The window, if the host has a screen.
    pub live: Option<Rc<Live>>,
    pub watch: Option<Rc<FileWatcher>>,
}

/// Returns the help on a topic, or the message of an error.
type HelpLookup = fn(&str) -> Result<String, String>;

pub struct Session {
    pub config: Config,
    pub host: Host,
    pub memory: Budget,
    pub interrupt: Interrupt,
    pub sim: RefCell<Sim>,
    pub timings: RefCell<Timings>,
    pub playback: Playback,
    pub random: RefCell<RandomSource>,
    pub params: RefCell<Params>,
    pub outputs: Arc<Outputs>,
    /// The word `help` is an entry of the tables that it describes, so it cannot import the code that reads them.
    pub(super) help: HelpLookup,
    pub(super) sources: RefCell<Sources>,
    pub(super) globals: RefCell<Globals>,
    pub(super) by_reference: ByReference,
    pub(super) working_copies: RefCell<WorkingCopies>,
    pub(super) modules: RefCell<Modules>,
    /// All the functions that the user has defined.
    pub(super) functions: RefCell<Rc<Module>>,
    /// One bit for each function of `direct/builtin.rs` whose name a script has given to a function of its own.
    pub(super) hidden_builtins: Cell<u64>,
    pub(super) registers: Registers,
    pub(super) trace_cache: RefCell<TraceCache>,
    /// The shapes of mesh files, by their scale. Volumes that share one also share the cost of its convex decomposition.
    pub(super) meshes: RefCell<FileCache<MeshFile, (Vec3, bool)>>,
    pub(super) fonts: RefCell<FileCache<FontFile>>,
    /// The compiled symbolic constraints, by their source text.
    pub(super) programs: RefCell<BTreeMap<String, Arc<Program>>>,
    /// The message and location of the last error inside a string, such as a constraint's text. Rhai itself would point
    /// only at the call.
    pub(super) error_in_string: RefCell<Option<(String, Location)>>,
    pub(super) retained: RefCell<RetainedValues>,
    /// Why closures ran in the slow interpreter, for `--stats`.
    pub slow_closures: RefCell<BTreeSet<String>>,
    /// Set when printing has failed, which stops the script.
    pub print_error: Cell<Option<io::ErrorKind>>,
    /// Set by each change that a script makes to the world.
    pub(super) is_world_written: Cell<bool>,
    /// The fluids that `advice.rs` has yet to judge, each with the call that gave it a size; `None` once it is judged.
    pub(super) sized_fluids: RefCell<BTreeMap<Handle, Option<Position>>>,
    /// The warnings that wait for `give_held_warnings`.
    pub(super) held_warnings: RefCell<Vec<String>>,
    warned: RefCell<BTreeSet<(&'static str, Position)>>,
}

impl Session {
    pub(super) fn new(config: Config, host: Host, interrupt: Interrupt, help: HelpLookup) -> Self {
        Self {
            random: RefCell::new(RandomSource::new(config.seed)),
            memory: Budget::new(config.max_memory, host.system.clone()),
            config,
            host,
            interrupt,
            help,
            sim: RefCell::default(),
            timings: RefCell::default(),
            playback: Playback::default(),
            params: RefCell::default(),
            outputs: Arc::default(),
            sources: RefCell::default(),
            globals: RefCell::default(),
            by_reference: ByReference::default(),
            working_copies: RefCell::default(),
            modules: RefCell::default(),
            functions: RefCell::default(),
            hidden_builtins: Cell::default(),
            registers: Registers::default(),
            trace_cache: RefCell::default(),
            meshes: RefCell::default(),
            fonts: RefCell::default(),
            programs: RefCell::default(),
            error_in_string: RefCell::default(),
            retained: RefCell::default(),
            slow_closures: RefCell::default(),
            print_error: Cell::default(),
            is_world_written: Cell::default(),
            sized_fluids: RefCell::default(),
            held_warnings: RefCell::default(),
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
        if let Err(error) = self.host.console.print(line) {
            self.print_error.set(Some(error.kind()));
        }
    }

    pub(super) fn has_function(&self, name: &str, arity: usize) -> bool {
        self.functions.borrow().get_script_fn(name, arity).is_some()
    }

    /// Takes over the outputs that the command line gave to a previous session, and continues its numbering of frames.
    pub fn take_outputs_of(&self, previous: &Self) {
        self.outputs.take_over(&previous.outputs);
        self.playback.shown.set(previous.playback.shown.get());
    }

    /// Returns every sequence of frames, open or closed, with the number after its last frame.
    pub fn sequences(&self) -> BTreeMap<FrameTarget, u64> {
        let shown = self.playback.shown.get();
        let open =
            self.outputs.recorders().map(|recorder| Some((recorder.lock().as_ref()?.sequence()?.clone(), shown)));
        self.playback.closed_sequences.borrow().clone().into_iter().chain(open.into_iter().flatten()).collect()
    }

    /// Returns the current traces, for drawing.
    pub fn chart(&self) -> Arc<Chart> {
        self.outputs.traces.lock().chart.clone()
    }

    /// Drops everything that can hold a value of the script.
    pub(super) fn drop_values(&self) {
        drop((
            self.globals.take(),
            self.working_copies.take(),
            self.modules.take(),
            self.retained.take(),
            self.trace_cache.take(),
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

    /// Warns only once for each `topic` at each position.
    pub(super) fn warn_once(&self, topic: &'static str, position: Position, message: impl FnOnce() -> String) {
        if self.warned.borrow_mut().insert((topic, position)) {
            let place = self.locate(position).map(|location| format!("{location}: ")).unwrap_or_default();
            self.host.console.warn(&format!("{place}{}", message()));
        }
    }

    pub(super) fn give_held_warnings(&self) {
        self.held_warnings.take().iter().for_each(|warning| self.host.console.warn(warning));
    }

    /// Forgets the warnings whose source has been released, since new input will reuse its line numbers.
    pub(super) fn forget_released_warnings(&self) {
        self.warned.borrow_mut().retain(|(_, position)| position.is_none() || self.locate(*position).is_some());
    }

    /// Returns the folders in which to look for a file that is named at `position`: that of the code at `position`,
    /// that of the main script, and the working folder.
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
        let is_file = |path: &PathBuf| self.host.files.kind(path) == Some(FileKind::File);
        self.search_folders(position).iter().map(|folder| folder.join(path)).inspect(note).find(is_file)
    }

    /// Checks a path that a script wants to write.
    pub(super) fn check_may_write(&self, path: &Path) -> Result<(), OutputError> {
        self.host.files.check_script_may_write(path).map_err(OutputError::io(path))
    }

    pub fn open_recorder(&self, target: FrameTarget, depth: Depth) -> Result<Recorder, OutputError> {
        Recorder::open(self.host.files.clone(), self.host.encoders.clone(), target, depth)
    }

    /// Runs `work` on the stack that the host keeps for scripts.
    pub(super) fn on_script_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        self.host.system.run_on_script_stack(self.memory.limit(), &mut || result = work.take().map(|work| work()));
        result.expect("the host runs the work once")
    }
}
