//! Starts a scene, as often as is needed: its sources, its outputs and its window.

use super::arguments::Arguments;
use super::terminal::Terminal;
use super::watchdog::{Rules, Watchdog};
use super::{examples, window};
use crate::canvas::Size;
use crate::interrupt::Interrupt;
use crate::memory::Budget;
use crate::output::{self, Recorder, Table};
use crate::script::live::{Live, Showing};
use crate::script::{Config, Origin, Runtime, Source, Watch};
use anyhow::Context;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::rc::Rc;

pub struct Launcher<'a> {
    pub arguments: &'a Arguments,
    pub live: Option<Rc<Live>>,
    pub watch: Option<Rc<Watch>>,
    pub interrupt: Interrupt,
    pub watchdog: Watchdog,
    pub terminal: Rc<Terminal>,
    pub opens_repl: bool,
    /// A scene that is no file, and is read only once.
    fixed_scene: Option<Source>,
}

impl<'a> Launcher<'a> {
    pub fn new(arguments: &'a Arguments, screen: window::Remote) -> anyhow::Result<Self> {
        let is_piped =
            arguments.code.is_empty() && !arguments.interactive && (arguments.check || !io::stdin().is_terminal());
        let piped = || {
            let mut bytes = Vec::new();
            io::stdin()
                .read_to_end(&mut bytes)
                .and_then(|_| crate::text::decode(&bytes))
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
        let showing = match arguments.window || (arguments.watch && !arguments.records()) {
            _ if opens_repl => Showing::BesidePrompt,
            true => Showing::Always,
            false => Showing::OnRequest,
        };
        let rules = Rules { seconds: arguments.max_seconds, memory: Budget(arguments.max_memory), is_repl: opens_repl };
        let interrupt = Interrupt::default();
        Ok(Self {
            watchdog: Watchdog::start(rules, interrupt.clone())?,
            arguments,
            live: window::has_screen().then(|| Rc::new(Live::new(Box::new(screen), showing))),
            watch: arguments.watch.then(Rc::default),
            interrupt,
            terminal: Rc::new(Terminal::new(arguments.quiet)),
            opens_repl,
            fixed_scene,
        })
    }

    pub fn sources(&self) -> anyhow::Result<Vec<Source>> {
        let read = |path: &Path| {
            self.watch.iter().for_each(|watch| watch.note_read(path));
            Source::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let file = self.arguments.scene.as_deref().filter(|_| self.fixed_scene.is_none()).map(read).transpose()?;
        let code = self.arguments.code.iter().map(|code| Source::new(Origin::Typed("<-e>"), code));
        Ok(file.into_iter().chain(self.fixed_scene.clone()).chain(code).collect())
    }

    /// One that writes nothing yet.
    pub fn runtime(&self) -> Runtime {
        let config = Config { live: self.live.clone(), watch: self.watch.clone(), ..self.arguments.config() };
        let runtime = Runtime::new(config, self.terminal.clone(), self.interrupt.clone());
        self.watchdog.guard(runtime.session.outputs.clone());
        runtime
    }

    /// Finds a bad place before any time is spent.
    pub fn open_outputs(&self, runtime: &Runtime) -> anyhow::Result<()> {
        let Arguments { out, csv, plot, scene, size, .. } = self.arguments;
        let first_frame = out.as_ref().map(|target| target.path_of(0));
        let mut files = BTreeSet::new();
        for file in [scene, csv, plot, &first_frame].into_iter().flatten() {
            let is_new = files.insert(file.canonicalize().or_else(|_| std::path::absolute(file))?);
            anyhow::ensure!(is_new, "cannot write {}: it is also the scene, or another output", file.display());
        }
        let frame = size.filter(|_| self.arguments.records()).map_or(0, Size::pixels);
        runtime.session.config.memory.admit(frame, size_of::<[u8; 4]>()).context("cannot draw at this --size")?;
        csv.iter().chain(plot).try_for_each(|file| output::try_place(file))?;
        *runtime.session.outputs.main_recorder.lock() = out.clone().map(Recorder::open).transpose()?;
        let traces = &mut *runtime.session.outputs.traces.lock();
        (traces.table, traces.plot) =
            (csv.as_deref().map(Table::new), plot.clone().zip(size.or(Some(crate::render::DEFAULT_SIZE))));
        Ok(())
    }
}
