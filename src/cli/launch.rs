//! `Launcher` holds what outlives a restart of the scene, such as the window and the watchdog. For each run it supplies
//! the sources, a new runtime and the outputs.

use super::arguments::Arguments;
use super::terminal::Terminal;
use super::watchdog::{RunLimits, Watchdog};
use super::{examples, native, window};
use crate::base::interrupt::Interrupt;
use crate::base::memory::Budget;
use crate::canvas::Size;
use crate::output::{self, CsvTable, FrameTarget};
use crate::script::live::{Live, WindowMode};
use crate::script::{Config, FileWatcher, Host, Origin, PlotFile, Runtime, Source};
use anyhow::Context;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::rc::Rc;

pub struct Launcher<'a> {
    pub arguments: &'a Arguments,
    pub live: Option<Rc<Live>>,
    pub watch: Option<Rc<FileWatcher>>,
    pub interrupt: Interrupt,
    pub watchdog: Watchdog,
    pub terminal: Rc<Terminal>,
    pub host: Host,
    pub opens_repl: bool,
    /// A scene from standard input or a built-in example. Unlike a file, it is read only once.
    fixed_scene: Option<Source>,
}

impl<'a> Launcher<'a> {
    pub fn new(arguments: &'a Arguments, screen: window::WindowClient) -> anyhow::Result<Self> {
        let is_piped =
            arguments.code.is_empty() && !arguments.interactive && (arguments.check || !io::stdin().is_terminal());
        let piped = || {
            let mut bytes = Vec::new();
            io::stdin()
                .read_to_end(&mut bytes)
                .and_then(|_| crate::base::text::decode(&bytes))
                .context("cannot read standard input")
                .map(|text| Source::new(Origin::Typed("<stdin>"), &text))
        };
        let fixed_scene = match (arguments.scene.as_deref(), arguments.example.as_ref().and_then(Option::as_deref)) {
            (_, Some(name)) => Some(examples::find(name)?),
            (Some(path), _) if path != Path::new("-") => None,
            (None, _) if !is_piped => None,
            _ => Some(piped()?),
        };
        let opens_repl =
            arguments.interactive || (arguments.scene.is_none() && fixed_scene.is_none() && arguments.code.is_empty());
        if arguments.window && !arguments.check && !window::has_screen() {
            anyhow::bail!("--window needs a screen, and there is none; --out writes the frames to files instead");
        }
        let mode = match arguments.window || (arguments.watch && !arguments.records()) {
            _ if opens_repl => WindowMode::HostDriven,
            true => WindowMode::Always,
            false => WindowMode::OnRequest,
        };
        let terminal = Rc::new(Terminal::new(arguments.quiet));
        let host = native::host(terminal.clone(), arguments.allow_write.clone());
        let memory = Budget::new(arguments.max_memory, host.system.clone());
        let limits = RunLimits { seconds: arguments.max_seconds, memory, is_repl: opens_repl };
        let interrupt = Interrupt::default();
        Ok(Self {
            watchdog: Watchdog::start(limits, interrupt.clone())?,
            arguments,
            live: window::has_screen().then(|| Rc::new(Live::new(Box::new(screen), mode))),
            watch: arguments.watch.then(|| Rc::new(FileWatcher::new(host.clone()))),
            interrupt,
            terminal,
            host,
            opens_repl,
            fixed_scene,
        })
    }

    pub fn sources(&self) -> anyhow::Result<Vec<Source>> {
        let read = |path: &Path| {
            self.watch.iter().for_each(|watch| watch.note_read(path));
            Source::read(&*self.host.files, path).with_context(|| format!("cannot read {}", path.display()))
        };
        let file = self.arguments.scene.as_deref().filter(|_| self.fixed_scene.is_none()).map(read).transpose()?;
        let code = self.arguments.code.iter().map(|code| Source::new(Origin::Typed("<-e>"), code));
        Ok(file.into_iter().chain(self.fixed_scene.clone()).chain(code).collect())
    }

    /// Makes a fresh runtime. It writes no files until `open_outputs` is called.
    pub fn runtime(&self) -> Runtime {
        let config = Config { live: self.live.clone(), watch: self.watch.clone(), ..self.arguments.config() };
        let runtime = Runtime::new(config, self.host.clone(), self.interrupt.clone());
        self.watchdog.set_outputs(runtime.session.outputs.clone());
        runtime
    }

    /// Opens the outputs that the command line names, so that a bad path is reported before any time is spent.
    pub fn open_outputs(&self, runtime: &Runtime) -> anyhow::Result<()> {
        let Arguments { csv, plot, scene, size, .. } = self.arguments;
        let out = self.arguments.frame_target();
        let files = &self.host.files;
        let written: Vec<FrameTarget> =
            out.iter().cloned().chain(csv.iter().chain(plot).cloned().map(FrameTarget::Last)).collect();
        let real_scene = scene.as_ref().and_then(|scene| scene.canonicalize().ok());
        for (index, target) in written.iter().enumerate() {
            let file = target.path_of(0);
            let is_scene = real_scene.is_some() && file.canonicalize().ok() == real_scene;
            anyhow::ensure!(!is_scene, "cannot write {}: it is also the scene", file.display());
            let is_taken = written[..index].iter().any(|earlier| earlier.overlaps(&**files, target));
            anyhow::ensure!(!is_taken, "cannot write {}: another output goes there", file.display());
        }
        let frame = size.filter(|_| self.arguments.records()).map_or(0, Size::pixels);
        runtime.session.memory.check(frame, size_of::<[u8; 4]>()).context("cannot draw at this --size")?;
        csv.iter().chain(plot).try_for_each(|file| output::check_writable(&**files, file))?;
        *runtime.session.outputs.main_recorder.lock() =
            out.map(|target| runtime.session.open_recorder(target, self.arguments.depth)).transpose()?;
        let traces = &mut *runtime.session.outputs.traces.lock();
        traces.table = csv.as_deref().map(|path| CsvTable::new(files.clone(), path));
        let size = size.unwrap_or(crate::render::DEFAULT_SIZE);
        traces.plot = plot.clone().map(|path| PlotFile { files: files.clone(), path, size });
        Ok(())
    }
}
