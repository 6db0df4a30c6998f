//! `Engine` plays one scene for a web page. The page calls `handle` for each request, and `advance` when it is due.

use super::exports::Exports;
use super::host::{Browser, PageScreen, PageSystem};
use super::protocol::{Event, Request, Slider, Start, Status};
use super::scene::Scene;
use crate::base::files::Files;
use crate::base::memory_files::MemoryFiles;
use crate::canvas::{PixelPoint, Size};
use crate::output::OutputError;
use crate::script::live::{Button, InputEvent, Live, Step, WindowMode};
use crate::script::{Config, Diagnostic, Failure, Host, Origin, Runtime, Source};
use crate::world::Switch;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// A script can make any number of sliders and files, with names of any length, and the page must stay quick.
const MAX_LISTED: usize = 100;
const MAX_LISTED_KEYS: usize = 12;
const MAX_NAME_BYTES: usize = 300;
/// While a scene plays, the page's clock is set no more often than this.
const CLOCK_INTERVAL: Duration = Duration::from_millis(10);

/// A scene that is playing.
pub struct Engine {
    browser: Browser,
    runtime: Runtime,
    live: Rc<Live>,
    input: Rc<RefCell<VecDeque<InputEvent>>>,
    files: Arc<MemoryFiles>,
    /// The count of writes that had put the scene's own files there.
    initial_writes: u64,
    exports: Exports,
    /// The script's name without its extension, with which the names of saved files begin.
    stem: String,
    /// What the page was told last.
    status: Status,
    status_time: Duration,
    has_ended: bool,
}

fn error(message: impl ToString) -> Failure {
    Diagnostic::new(message).into()
}

fn window_size(width: u32, height: u32) -> Size {
    Size { width: width.max(1) as usize, height: height.max(1) as usize }
}

fn config_of(scene: &Scene) -> Result<Config, String> {
    if scene.version > Scene::VERSION {
        return Err("this scene was saved by a newer simrun".into());
    }
    let seed = scene.seed.as_deref().map_or(Ok(0), str::parse).map_err(|_| "the scene's seed is no whole number")?;
    let size = scene.size.map(|[width, height]| Size::new(width.into(), height.into())).transpose();
    Ok(Config {
        seed,
        size: size.map_err(|error| error.to_string())?,
        overrides: scene.set.clone(),
        ..Config::default()
    })
}

impl Engine {
    /// Runs a scene's script until it waits for frames. An error in the script is sent as an event; the error that is
    /// returned is one in `start`, which is the JSON of a `Start`.
    pub fn start(browser: Browser, start: &str) -> Result<Self, String> {
        let Start { scene, sliders, width, height } =
            serde_json::from_str(start).map_err(|error| format!("the scene is damaged: {error}"))?;
        let files = Arc::new(MemoryFiles::default());
        for file in &scene.files {
            files.write(Path::new(&file.path), &file.bytes()?).map_err(|error| error.to_string())?;
        }
        let input = Rc::<RefCell<VecDeque<InputEvent>>>::default();
        let live = Rc::new(Live::new(Box::new(PageScreen { browser, input: input.clone() }), WindowMode::Page));
        let host = Host {
            system: Arc::new(PageSystem { browser, bare: Default::default() }),
            console: Rc::new(browser),
            ..Host::with_files(files.clone())
        };
        let runtime = Runtime::new(Config { live: Some(live.clone()), ..config_of(&scene)? }, host, Default::default());
        live.open_at(&runtime.session, window_size(width, height))?;
        sliders.into_iter().for_each(|(name, value)| live.set_slider(&runtime.session, name, value));
        let mut engine = Self {
            exports: Exports::new(&runtime.session),
            initial_writes: files.writes(),
            stem: scene.name.trim_end_matches(".rhai").into(),
            status: Status { is_paused: true, ..Status::default() },
            status_time: Duration::ZERO,
            has_ended: false,
            browser,
            runtime,
            live,
            input,
            files,
        };
        let outcome = engine.runtime.start(Source::new(Origin::File(scene.name.into()), &scene.script));
        engine.conclude(outcome);
        Ok(engine)
    }

    /// Carries out the JSON of a `Request`.
    pub fn handle(&mut self, request: &str) {
        let outcome = serde_json::from_str(request).map_err(error).and_then(|request| self.carry_out(request));
        self.report(outcome);
        self.send_status();
    }

    /// Runs a frame if one is due, and the statements that were waiting for it. Returns the milliseconds after which to
    /// call again, or `None` if nothing will happen without a request.
    pub fn advance(&mut self) -> Option<f64> {
        let outcome = self.runtime.advance().and_then(|step| match step {
            Step::Frame => self.export_frame(),
            Step::Idle | Step::Closed => Ok(()),
        });
        self.conclude(outcome);
        self.live.idle_time(&self.runtime.session).map(|time| time.as_secs_f64() * 1e3)
    }

    fn export_frame(&mut self) -> Result<(), Failure> {
        self.exports.note_frame(&self.runtime.session, &self.live).map_err(error)?;
        if self.exports.is_film_full() { self.carry_out(Request::RecordFilm { is_recording: false }) } else { Ok(()) }
    }

    fn carry_out(&mut self, request: Request) -> Result<(), Failure> {
        let (session, live) = (self.runtime.session.clone(), self.live.clone());
        let queue = |event: InputEvent| self.input.borrow_mut().push_back(event);
        match request {
            Request::Key { name, is_down, is_repeat, with_control } => {
                queue(InputEvent::Key { name, is_down, is_repeat, with_control });
            }
            Request::Pointer { x, y } => queue(InputEvent::Pointer(PixelPoint::new(x, y))),
            Request::Button { is_left, is_down } => {
                queue(InputEvent::Button { button: if is_left { Button::Left } else { Button::Other }, is_down });
            }
            Request::Wheel { notches } => queue(InputEvent::Wheel(notches)),
            Request::Resize { width, height } => queue(InputEvent::Resized(window_size(width, height))),
            Request::Pause { is_paused } => live.set_paused(is_paused),
            Request::Step => live.request_step(),
            Request::Continue if self.runtime.has_statements_after_interaction() => {
                self.runtime.end_pending_run();
                live.set_paused(false);
            }
            Request::Continue => {}
            Request::Slide { name, value } => live.set_slider(&session, name, value),
            Request::Evaluate { code } => {
                live.refresh();
                let value = self.runtime.eval_or_undo(Source::new(Origin::Typed("<prompt>"), &code))?;
                value.filter(|_| !code.trim_end().ends_with(';')).into_iter().for_each(|value| session.print(&value));
            }
            Request::SavePicture => self.hand_over("png", self.exports.picture(&session, &live))?,
            Request::SaveTraces => self.hand_over("csv", self.exports.traces(&session))?,
            Request::RecordFilm { is_recording } if is_recording == self.exports.is_recording() => {}
            Request::RecordFilm { is_recording: true } => self.exports.start_film(&session, &live).map_err(error)?,
            Request::RecordFilm { is_recording: false } => {
                let film = self.exports.finish_film();
                self.hand_over("gif", film)?;
            }
            Request::SaveFile { path } => {
                let bytes = self.files.read(Path::new(&path)).map_err(|cause| error(format!("{path}: {cause}")))?;
                self.browser.emit(&Event::File { name: path.rsplit('/').next().unwrap_or(&path) }, &bytes);
            }
        }
        Ok(())
    }

    fn hand_over(&self, extension: &str, bytes: Result<Vec<u8>, OutputError>) -> Result<(), Failure> {
        self.browser.emit(&Event::File { name: &format!("{}.{extension}", self.stem) }, &bytes.map_err(error)?);
        Ok(())
    }

    fn report(&self, outcome: Result<(), Failure>) {
        match outcome {
            Err(Failure::Error(diagnostic)) => self.browser.emit(&Event::Error { text: &diagnostic.to_string() }, &[]),
            Err(Failure::Restart) => self.browser.emit(&Event::Restart, &[]),
            Ok(()) | Err(Failure::Finished | Failure::Interrupted) => {}
        }
    }

    /// Tells the page what the script or a frame has come to. The scene pauses after an error, and at the script's end.
    fn conclude(&mut self, outcome: Result<(), Failure>) {
        if outcome.is_err() {
            self.live.set_paused(true);
        }
        self.report(outcome);
        if !self.has_ended && !self.runtime.is_suspended() {
            self.has_ended = true;
            let session = &self.runtime.session;
            // A script that sets things in motion but runs no frames plays on, as it does under `--window`.
            let plays_on = session.playback.shown.get() == 0 && session.world().settings.is_on(Switch::Dynamic);
            self.live.set_paused(self.live.is_paused() || !plays_on);
            let recorder = session.outputs.script_recorder.lock().take();
            self.report(recorder.map_or(Ok(()), |mut recorder| recorder.finish()).map_err(error));
        }
        self.send_status();
    }

    fn send_status(&mut self) {
        let session = &self.runtime.session;
        let params = session.params.borrow();
        let sliders = params.0.values().filter(|param| param.name.len() <= MAX_NAME_BYTES).filter_map(|param| {
            let ([min, max], value) = param.range.zip(param.number())?;
            let (name, is_whole, is_live) = (param.name.clone(), param.is_whole, param.is_read_live);
            Some(Slider { name, value, min, max, is_whole, is_live })
        });
        let written = self
            .files
            .written_since(self.initial_writes)
            .into_iter()
            .filter(|path| path.as_os_str().len() <= MAX_NAME_BYTES)
            .take(MAX_LISTED);
        let status = Status {
            frames: session.playback.shown.get(),
            time: session.world().settings.time(),
            is_paused: self.live.is_paused(),
            has_ended: self.has_ended,
            can_continue: self.runtime.has_statements_after_interaction(),
            has_traces: session.outputs.traces.lock().is_used,
            is_recording: self.exports.is_recording(),
            sliders: sliders.take(MAX_LISTED).collect(),
            keys: self.live.queried_keys(MAX_LISTED_KEYS),
            written: written.map(|path| path.to_string_lossy().into()).collect(),
        };
        let now = session.host.system.now();
        let is_urgent = status.is_paused || self.status.is_paused;
        if status != self.status && (is_urgent || now - self.status_time >= CLOCK_INTERVAL) {
            self.browser.emit(&Event::Status(&status), &[]);
            (self.status, self.status_time) = (status, now);
        }
    }
}
