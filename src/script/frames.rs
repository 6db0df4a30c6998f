//! Runs frames for a script: its callbacks, its outputs, and the ways in which a run ends.

use super::caller::Caller;
use super::convert::from_handle;
use super::session::Session;
use super::words::contact_map;
use super::{Outcome, fail};
use crate::canvas::{Channels, MAX_SUBSTEPS};
use crate::frame::{self, Callback, Event, Fault, Host, Sim, Timings};
use crate::interrupt::Interrupt;
use crate::output::Recorder;
use crate::render;
use crate::world::{Switch, World};
use rhai::{Dynamic, EvalAltResult, FnPtr, Position, ScriptFuncDef};
use std::cell::{Cell, RefCell};
use std::sync::Arc;

/// The source named in the error that wraps whatever goes wrong in a frame.
pub const FRAME_MARK: &str = "<frame>";

/// Why a script is ended in a way that it cannot catch.
#[derive(Clone, Copy, Debug)]
pub enum Halt {
    Interrupted,
    /// `--frames` have been run.
    FrameLimit,
    TooDeep,
    CannotPrint(std::io::ErrorKind),
}

impl From<Halt> for Box<EvalAltResult> {
    fn from(halt: Halt) -> Self {
        EvalAltResult::ErrorTerminated(Dynamic::from(halt), Position::NONE).into()
    }
}

#[derive(Clone, Default)]
pub enum Slot {
    /// The function of the callback's own name, if there is one.
    #[default]
    ByName,
    Installed(FnPtr),
    Empty,
}

#[derive(Default)]
pub struct Playback {
    /// The frames shown so far, which number the files. Unlike `frame`, it never goes back.
    pub shown: Cell<u64>,
    /// For `--out`.
    pub main_recorder: RefCell<Option<Recorder>>,
    /// For `record`.
    pub script_recorder: RefCell<Option<Recorder>>,
    pub(super) slots: RefCell<[Slot; 5]>,
    /// The name of the callback that is running.
    pub(super) callback: Cell<Option<&'static str>>,
    pub(super) is_simulating: Cell<bool>,
    pub(super) is_stopping: Cell<bool>,
    /// Whether any volume has been dynamic, though it may be gone by now.
    has_had_movers: Cell<bool>,
    /// Whether a closure over pixels is running.
    pub(super) is_painting: Cell<bool>,
}

impl Playback {
    fn recorders(&self) -> [&RefCell<Option<Recorder>>; 2] {
        [&self.main_recorder, &self.script_recorder]
    }

    /// Leaves whatever frame a panic broke off.
    pub(super) fn recover(&self, session: &Session) {
        self.callback.set(None);
        self.is_painting.set(false);
        self.is_simulating.set(false);
        session.world_mut().in_frame = false;
    }
}

/// A newly defined `F2` takes its slot back from whatever was installed there.
pub fn note_definition(session: &Session, function: &ScriptFuncDef) {
    if ["on_contact", "on_separate", "on_break"].contains(&function.name.as_str()) && function.params.len() != 1 {
        session.warn_once("callback", function.body.start_position(), || {
            format!("{} needs one parameter, or frames will not call it", function.name)
        });
    }
    let Some(callback) = Callback::ALL.into_iter().find(|callback| callback.name() == function.name) else { return };
    if function.params.is_empty() {
        session.playback.slots.borrow_mut()[callback as usize] = Slot::ByName;
    } else {
        session.warn_once("callback", function.body.start_position(), || {
            format!("{} has parameters, so frames will not call it", function.name)
        });
    }
}

pub fn callback_in(session: &Session, callback: Callback) -> Option<FnPtr> {
    match &session.playback.slots.borrow()[callback as usize] {
        Slot::ByName => {
            session.functions.borrow().get_script_fn(callback.name(), 0).and_then(|_| FnPtr::new(callback.name()).ok())
        }
        Slot::Installed(function) => Some(function.clone()),
        Slot::Empty => None,
    }
}

pub fn refuse_in_frame(session: &Session, word: &str) -> Outcome<()> {
    if session.world().in_frame || session.playback.is_painting.get() {
        Err(fail(format!("`{word}` cannot be used inside a callback")))
    } else {
        Ok(())
    }
}

pub fn allow_in_f1_only(session: &Session, word: &str) -> Outcome<()> {
    match session.playback.callback.get() {
        Some(name) if name != Callback::F1.name() => {
            Err(fail(format!("`{word}` cannot be used in {name}; of the callbacks, only F1 may")))
        }
        _ if session.playback.is_painting.get() => {
            Err(fail(format!("`{word}` cannot be used in a closure over pixels")))
        }
        _ => Ok(()),
    }
}

struct Player<'a> {
    session: &'a Session,
    caller: &'a Caller<'a>,
    /// The number of the frame after the last one that this run means to show.
    end: u64,
}

impl Player<'_> {
    fn as_callback(&self, name: &'static str, call: impl FnOnce() -> Outcome) -> Outcome<()> {
        let outer = self.session.playback.callback.replace(Some(name));
        let result = call();
        self.session.playback.callback.set(outer);
        result.map(drop)
    }

    fn record(&self, number: u64, is_wanted: impl Fn(&Recorder) -> bool) -> Outcome<()> {
        let (Session { playback, config, .. }, mut frame) = (self.session, None);
        for recorder in playback.recorders().into_iter().filter(|_| config.selection.contains(number)) {
            if let Some(recorder) = recorder.borrow_mut().as_mut().filter(|recorder| is_wanted(recorder)) {
                let world = self.session.world();
                if !render::has_something_to_show(&world) {
                    self.session.warn_once("empty", Position::NONE, || {
                        "the frames are black: only images are drawn, and the scene has none".into()
                    });
                }
                let frame = frame.get_or_insert_with(|| Arc::new(render::draw(&world, config.size)));
                recorder.take(number, frame.clone()).map_err(fail)?;
            }
        }
        Ok(())
    }
}

impl Host for Player<'_> {
    type Error = Box<EvalAltResult>;

    fn sim(&self) -> &RefCell<Sim> {
        &self.session.sim
    }

    fn interrupt(&self) -> &Interrupt {
        &self.session.interrupt
    }

    fn timings(&self) -> &RefCell<Timings> {
        &self.session.timings
    }

    fn call(&self, callback: Callback) -> Outcome<()> {
        let Some(function) = callback_in(self.session, callback) else { return Ok(()) };
        self.as_callback(callback.name(), || self.caller.call(&function, []))
    }

    fn tell(&self, event: Event) -> Outcome<()> {
        if self.session.functions.borrow().get_script_fn(event.name(), 1).is_none() {
            return Ok(());
        }
        let subject = match event {
            Event::Contact(contact) | Event::Separate(contact) => contact_map(&contact),
            Event::Break(link) => from_handle(link),
        };
        self.as_callback(event.name(), || self.caller.call_named(event.name(), [subject]))
    }

    fn display(&self) -> Outcome<()> {
        let Session { playback, config, .. } = self.session;
        let number = playback.shown.get();
        let may_be_last = playback.is_stopping.get() || config.selection.every.get() > 1 || number + 1 == self.end;
        self.record(number, |recorder| may_be_last || !recorder.keeps_last_only())
    }

    fn fail(&self, fault: Fault) -> Self::Error {
        if matches!(fault, Fault::Interrupted(_)) { Halt::Interrupted.into() } else { fail(fault) }
    }
}

/// Runs `count` frames, or fewer after `stop()`. Returns once the frames are on disk.
pub fn run(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    refuse_in_frame(session, "run")?;
    caller.see_only(session.functions.borrow().clone());
    let first = session.playback.shown.get();
    let end = first.saturating_add(count).min(session.config.frame_limit.unwrap_or(u64::MAX));
    let player = Player { session, caller, end };
    let played = play(&player, count, position);
    // A run that ends before its time still leaves its last state in a file that holds one frame.
    if let Some(last) = session.playback.shown.get().checked_sub(1).filter(|&last| last >= first) {
        player.record(last, |recorder| recorder.keeps_last_only() && !recorder.has_pending_frame())?;
    }
    let drained =
        session.playback.recorders().map(|recorder| recorder.borrow_mut().as_mut().map_or(Ok(()), Recorder::drain));
    session.console.end_progress();
    // A frame that could not be written matters more than the planned end of a run.
    let is_planned = matches!(
        played.as_ref().map_err(|error| &**error),
        Ok(()) | Err(EvalAltResult::ErrorTerminated(..) | EvalAltResult::Exit(..))
    );
    if is_planned {
        drained.into_iter().try_for_each(|outcome| outcome.map_err(fail))?;
    }
    played
}

/// Looks ahead by `count` frames, or fewer after `stop()`.
pub fn simulate(session: &Session, caller: &Caller, count: u64, position: Position) -> Outcome<()> {
    allow_in_f1_only(session, "simulate")?;
    caller.see_only(session.functions.borrow().clone());
    let (player, Playback { is_stopping, is_simulating, .. }) = (Player { session, caller, end: 0 }, &session.playback);
    let was_stopping = is_stopping.take();
    is_simulating.set(true);
    let simulated = (0..count).take_while(|_| !is_stopping.get()).try_for_each(|_| {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        frame::look_ahead(&player).map_err(|error| name_frame(session, error, position))
    });
    is_simulating.set(false);
    is_stopping.set(was_stopping);
    advise(session, position, true);
    simulated
}

fn name_frame(session: &Session, error: Box<EvalAltResult>, position: Position) -> Box<EvalAltResult> {
    if error.is_system_exception() || matches!(*error, EvalAltResult::Exit(..)) {
        return error;
    }
    EvalAltResult::ErrorInFunctionCall(session.world().settings.frame.to_string(), FRAME_MARK.into(), error, position)
        .into()
}

fn play(player: &Player, count: u64, position: Position) -> Outcome<()> {
    let session = player.session;
    let Playback { shown, is_stopping, .. } = &session.playback;
    let total = session.config.frame_limit.unwrap_or(shown.get().saturating_add(count));
    is_stopping.set(false);
    note_movers(session);
    for done in 1..=count {
        if session.config.frame_limit.is_some_and(|limit| shown.get() >= limit) {
            return Err(Halt::FrameLimit.into());
        }
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        frame::run_frame(player).map_err(|error| name_frame(session, error, position))?;
        shown.set(shown.get() + 1);
        session.console.progress(shown.get(), total);
        if done == 1 || done == count {
            advise(session, position, done == count);
        }
        if is_stopping.take() {
            break;
        }
    }
    Ok(())
}

fn note_movers(session: &Session) {
    let has_had_movers = &session.playback.has_had_movers;
    has_had_movers.set(has_had_movers.get() || session.world().volumes.iter().any(|(_, volume)| volume.is_dynamic()));
}

fn advise(session: &Session, position: Position, is_last_frame: bool) {
    note_movers(session);
    let world = session.world();
    let has_callbacks = Callback::ALL.into_iter().any(|callback| callback_in(session, callback).is_some());
    // Callbacks may yet make something dynamic.
    let is_final = (is_last_frame || !has_callbacks) && !session.playback.has_had_movers.get();
    if let Some(reason) = why_still(&world, has_callbacks, is_final) {
        let place = session.locate(position).map(|location| format!("{location}: ")).unwrap_or_default();
        session.warn_once("still", Position::NONE, || format!("{place}{reason}"));
    }
    let dt = world.settings.dt();
    for (handle, _) in world
        .images
        .iter()
        .filter(|(_, image)| image.dynamic() != Channels::None && image.substeps_needed(dt) > MAX_SUBSTEPS.into())
    {
        session.warn_once("stiff", position, || {
            format!(
                "{handle} is too stiff for {MAX_SUBSTEPS} substeps a frame, so it swings more slowly than it should"
            )
        });
    }
}

/// Why the frames show no motion, if a likely slip is the cause.
fn why_still(world: &World, has_callbacks: bool, is_final: bool) -> Option<&'static str> {
    let volumes_could = world.volumes.iter().any(|(_, volume)| volume.is_dynamic());
    let images_could = world.images.iter().any(|(_, image)| image.can_move());
    let brushes_could = world.brushes.iter().any(|(_, painter)| painter.brush.dynamic);
    Some(match (world.settings.is_on(Switch::Dynamic), world.settings.is_on(Switch::Image)) {
        (false, false) if images_could => "nothing moves: images need `yes dynamic` and `yes image`",
        (false, _) if volumes_could || images_could || brushes_could => "nothing moves without `yes dynamic`",
        (true, false) if images_could => "images do not move without `yes image`",
        _ if volumes_could || images_could || !is_final || !world.brushes.is_empty() => return None,
        (true, _) if !world.volumes.is_empty() => {
            "nothing moves: no volume is dynamic; give one a mass, or write `dynamic vol(id) = 1`"
        }
        _ if !world.volumes.is_empty() => {
            "nothing moves: no volume is dynamic, and `yes dynamic` is missing; give one a mass"
        }
        _ if !world.images.is_empty() && !has_callbacks => {
            "nothing moves: no image is dynamic; write `dynamic image(id) = 1`"
        }
        _ => return None,
    })
}
