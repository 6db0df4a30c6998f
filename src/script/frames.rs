//! What a frame asks of a script: its callbacks and its display.

use super::caller::Caller;
use super::convert::{from_handle, from_value, number_of, to_value};
use super::live::Live;
use super::session::Session;
use super::words::contact_map;
use super::{Outcome, fail, kernel};
use crate::frame::{Callback, Event, Fault, Host, Sim, Timings};
use crate::interrupt::Interrupt;
use crate::math::{Pose, Vec3};
use crate::output::{Recorder, Target};
use crate::render::{self, Frame, Viewing};
use crate::world::props::Value;
use crate::world::{Handle, ScriptValue};
use rhai::{Dynamic, EvalAltResult, FnPtr, Position, ScriptFuncDef};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The source named in the error that wraps whatever goes wrong in a frame.
pub const FRAME_MARK: &str = "<frame>";
const ON_KEY: &str = "on_key";

/// Why a script is ended in a way that it cannot catch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    Interrupted,
    /// `--frames` have been run, or the window was left.
    Finished,
    /// A file was saved, or the user asked for it.
    Restart,
    TooDeep,
    CannotPrint(std::io::ErrorKind),
}

impl Halt {
    pub fn of(error: &EvalAltResult) -> Option<Self> {
        if let EvalAltResult::ErrorTerminated(token, _) = error { token.clone().try_cast() } else { None }
    }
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
    /// The sequences that `record` has closed, each with the number of frames shown by then.
    pub(super) closed_sequences: RefCell<BTreeMap<Target, u64>>,
    pub(super) slots: RefCell<[Slot; 5]>,
    /// The name of the callback that is running.
    pub(super) callback: Cell<Option<&'static str>>,
    pub(super) is_simulating: Cell<bool>,
    pub(super) is_stopping: Cell<bool>,
    /// Whether any volume has been dynamic, though it may be gone by now.
    pub(super) has_had_movers: Cell<bool>,
    /// Whether `interaction` has played in a window.
    pub has_interacted: Cell<bool>,
    /// What the window beside the prompt restarts from.
    pub(super) beginning: RefCell<Option<Sim>>,
    /// Whether a closure over pixels is running.
    pub(super) is_painting: Cell<bool>,
}

impl Playback {
    pub(super) fn note_closed(&self, recorder: &Recorder) {
        self.closed_sequences.borrow_mut().extend(recorder.sequence().map(|target| (target.clone(), self.shown.get())));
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
    if ["on_contact", "on_separate", "on_break", ON_KEY].contains(&function.name.as_str()) && function.params.len() != 1
    {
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
        Some(name) if name != Callback::F1.name() && name != ON_KEY => {
            Err(fail(format!("`{word}` cannot be used in {name}; of the callbacks, only F1 and on_key may")))
        }
        _ if session.playback.is_painting.get() => {
            Err(fail(format!("`{word}` cannot be used in a closure over pixels")))
        }
        _ => Ok(()),
    }
}

pub struct Player<'a> {
    pub session: &'a Session,
    pub caller: &'a Caller<'a>,
    pub window: Option<&'a Live>,
    /// The number of the frame after the last one that this run means to show.
    pub end: u64,
}

impl Player<'_> {
    fn as_callback(&self, name: &'static str, call: impl FnOnce() -> Outcome) -> Outcome<()> {
        let outer = self.session.playback.callback.replace(Some(name));
        let result = call();
        self.session.playback.callback.set(outer);
        result.map(drop)
    }

    fn call_kept<T>(
        &self,
        closure: &ScriptValue,
        name: &'static str,
        call: impl FnOnce(&FnPtr) -> Outcome<T>,
    ) -> Outcome<T> {
        let closure = from_value(self.session, Value::Script(closure.clone()))
            .try_cast::<FnPtr>()
            .ok_or_else(|| fail("expected a closure"))?;
        let outer = self.session.playback.callback.replace(Some(name));
        let result = call(&closure);
        self.session.playback.callback.set(outer);
        result
    }

    /// A key is heard between frames, but under the rules of a callback.
    pub fn hear_key(&self, name: &str) -> Outcome<()> {
        if !self.session.has_function(ON_KEY, 1) {
            return Ok(());
        }
        self.session.world_mut().in_frame = true;
        let heard = self.as_callback(ON_KEY, || self.caller.call_named(ON_KEY, [name.into()]));
        self.session.world_mut().in_frame = false;
        heard
    }

    pub fn record(&self, number: u64, is_wanted: impl Fn(&Recorder) -> bool) -> Outcome<()> {
        let (Session { config, sim, outputs, .. }, mut drawn) = (self.session, None::<Arc<Frame>>);
        for shared in outputs.recorders().into_iter().filter(|_| config.selection.contains(number)) {
            let (sim, mut held) = (sim.borrow(), shared.lock());
            let Some(recorder) = held.as_mut().filter(|recorder| is_wanted(recorder)) else { continue };
            let size = recorder.fixed_size().unwrap_or_else(|| render::frame_size(&sim.world, config.size));
            if config.resumes && recorder.keep_if_there(number, size) {
                continue;
            }
            drop(held);
            let chart = self.session.chart();
            let viewing = Viewing { size: config.size, surface: Some(size), chart: Some(&chart), ..Viewing::default() };
            let known = drawn.take().filter(|frame| frame.size() == size);
            let frame = drawn.insert(known.unwrap_or_else(|| Arc::new(render::draw(&sim, &viewing)))).clone();
            let seconds = config.selection.every.get() as f64 / sim.world.settings.fps;
            shared.lock().as_mut().map_or(Ok(()), |recorder| recorder.take(number, frame, seconds)).map_err(fail)?;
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
        if !self.session.has_function(event.name(), 1) {
            return Ok(());
        }
        let subject = match event {
            Event::Contact(contact) | Event::Separate(contact) => contact_map(&contact),
            Event::Break(link) => from_handle(link),
        };
        self.as_callback(event.name(), || self.caller.call_named(event.name(), [subject]))
    }

    fn pace(&self, closure: &ScriptValue, part: f64) -> Outcome<f64> {
        let paced =
            self.call_kept(closure, "a trajectory's law", |closure| self.caller.call(closure, [part.into()]))?;
        let refusal =
            || fail(format!("the law of a trajectory gave {} for {part}: expected a finite number", to_value(&paced)));
        number_of(&paced).filter(|paced| paced.is_finite()).ok_or_else(refusal)
    }

    fn sample(&self, closure: &ScriptValue, states: &[[Vec3; 2]], time: f64) -> Outcome<Vec<Vec3>> {
        self.session.is_world_written.set(false);
        let forces = self.call_kept(closure, "a field's closure", |closure| {
            kernel::sample(self.session, self.caller, closure, states, time)
        })?;
        if self.session.is_world_written.get() {
            Err(fail("the closure of a field cannot change the world; do that in F2"))
        } else {
            Ok(forces)
        }
    }

    fn waterline(
        &self,
        closure: &ScriptValue,
        part: usize,
        (volume, pose): (Handle, Pose),
        context: Option<&ScriptValue>,
    ) -> Outcome<Value> {
        let context = from_value(self.session, context.cloned().map_or(Value::None, Value::Script));
        let arguments = [(part as i64).into(), Dynamic::from(super::words::Matrix(volume, pose)), context];
        let call =
            |closure: &FnPtr| match kernel::definition(self.session, closure.fn_name(), closure.curry().len() + 3) {
                Some(_) => self.caller.call(closure, arguments),
                None => Err(fail(format!(
                    "the plane callback of the fluid of {volume} must take three parameters: |part, matrix, context|"
                ))),
            };
        self.call_kept(closure, "a fluid's plane", call).map(|answer| to_value(&answer))
    }

    fn display(&self) -> Outcome<()> {
        let Session { playback, config, .. } = self.session;
        let number = playback.shown.get();
        let may_be_last = playback.is_stopping.get() || config.selection.every.get() > 1 || number + 1 == self.end;
        self.window.into_iter().for_each(|live| live.display(self.session));
        self.record(number, |recorder| may_be_last || !recorder.keeps_last_only())
    }

    fn fail(&self, fault: Fault) -> Self::Error {
        if matches!(fault, Fault::Interrupted(_)) { Halt::Interrupted.into() } else { fail(fault) }
    }
}
