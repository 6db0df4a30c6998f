//! Connects a frame to the script. `Player` implements `FrameCallbacks`: it calls F1 to F5, the event handlers and the
//! closures that the world holds, and sends each frame to the window and the recorders.

use super::caller::Caller;
use super::convert::{from_handle, from_value, number_of, to_value};
use super::error::Halt;
use super::live::Live;
use super::playback::{CallbackSlot, LeadIn};
use super::session::Session;
use super::words::contact_map;
use super::{Outcome, fail, kernel};
use crate::base::interrupt::Interrupt;
use crate::base::locked::Locked;
use crate::base::math::{Pose, Vec3};
use crate::canvas::{Picture, Size};
use crate::dynamics::FieldQuery;
use crate::frame::{Callback, Event, FrameCallbacks, FrameError, Sim, Timings};
use crate::media::Cue;
use crate::output::{Recorder, TimedFrame};
use crate::render::{self, Frame, RenderOptions};
use crate::world::props::Value;
use crate::world::{Handle, ScriptValue};
use rhai::{Dynamic, EvalAltResult, FnPtr, ScriptFuncDef};
use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

const ON_KEY: &str = "on_key";

/// Is called for each function that a script defines. A new definition of F1 to F5 replaces whatever was installed in
/// its slot, and a callback with the wrong number of parameters gets a warning.
pub fn note_definition(session: &Session, function: &ScriptFuncDef) {
    if ["on_contact", "on_separate", "on_break", ON_KEY].contains(&function.name.as_str()) && function.params.len() != 1
    {
        session.warn_once("callback", function.body.start_position(), || {
            format!("{} needs one parameter, or frames will not call it", function.name)
        });
    }
    let Some(callback) = Callback::ALL.into_iter().find(|callback| callback.name() == function.name) else { return };
    if function.params.is_empty() {
        session.playback.slots.borrow_mut()[callback as usize] = CallbackSlot::ByName;
    } else {
        session.warn_once("callback", function.body.start_position(), || {
            format!("{} has parameters, so frames will not call it", function.name)
        });
    }
}

/// Returns the function that a frame would call for this callback, if there is one.
pub fn callback_in(session: &Session, callback: Callback) -> Option<FnPtr> {
    match &session.playback.slots.borrow()[callback as usize] {
        CallbackSlot::ByName => {
            session.functions.borrow().get_script_fn(callback.name(), 0).and_then(|_| FnPtr::new(callback.name()).ok())
        }
        CallbackSlot::Installed(function) => Some(function.clone()),
        CallbackSlot::Empty => None,
    }
}

pub fn forbid_in_frame(session: &Session, word: &str) -> Outcome<()> {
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

    fn call_retained<T>(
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

    /// Calls `on_key`. That happens between frames, but with the same restrictions as any other callback.
    pub fn call_on_key(&self, name: &str) -> Outcome<()> {
        if !self.session.has_function(ON_KEY, 1) {
            return Ok(());
        }
        self.session.world_mut().in_frame = true;
        let result = self.as_callback(ON_KEY, || self.caller.call_named(ON_KEY, [name.into()]));
        self.session.world_mut().in_frame = false;
        result
    }

    fn size_for(&self, recorder: &Recorder) -> Size {
        recorder.fixed_size().unwrap_or_else(|| render::frame_size(&self.session.world(), self.session.config.size))
    }

    /// `later` is the number of frames that are still to be drawn in this run.
    fn draw(&self, size: Size, is_deep: bool, later: u64) -> Outcome<Frame> {
        let chart = self.session.chart();
        let viewing = RenderOptions {
            size: self.session.config.size,
            surface_size: Some(size),
            chart: Some(&chart),
            is_deep,
            ..RenderOptions::default()
        };
        self.session.draw(&viewing, later)
    }

    /// Gives frame `number` to each recorder that `is_wanted`. Recorders of the same size and depth share one drawing.
    pub fn record(&self, number: u64, is_wanted: impl Fn(&Recorder) -> bool) -> Outcome<()> {
        let (Session { config, outputs, playback, .. }, mut drawn) = (self.session, None::<Arc<Frame>>);
        for shared in outputs.recorders().into_iter().filter(|_| config.selection.contains(number)) {
            let mut held = shared.lock();
            let Some(recorder) = held.as_mut().filter(|recorder| is_wanted(recorder)) else { continue };
            let (size, is_deep) = (self.size_for(recorder), recorder.is_deep);
            if recorder.is_animation() {
                let (world, every) = (self.session.world(), config.selection.every.get());
                // A run that has no end goes on until it is stopped.
                let to_come = if self.end == u64::MAX { 0 } else { self.end.saturating_sub(number + 1) / every };
                recorder.write_world(&world, size, every as f64 / world.settings.fps, to_come).map_err(fail)?;
                continue;
            }
            if config.resumes && recorder.keep_existing(number, size) {
                continue;
            }
            let to_come = self.end.saturating_sub(number + 1) / config.selection.every.get();
            let later = if recorder.keeps_last_only() { 0 } else { to_come };
            drop(held);
            let known = drawn.take().filter(|frame| frame.size() == size && frame.has_levels() == is_deep);
            let frame = match (known, &*playback.crossfade.borrow()) {
                (Some(known), _) => known,
                (None, Some(crossfade)) => Arc::new(crossfade.apply(number, self.draw(size, is_deep, later)?)),
                (None, None) => Arc::new(self.draw(size, is_deep, later)?),
            };
            let timed = self.timed(drawn.insert(frame).clone());
            shared.lock().as_mut().map_or(Ok(()), |recorder| recorder.write_frame(number, timed)).map_err(fail)?;
        }
        Ok(())
    }

    /// Adds to the present frame how long it shows in a film, and what is heard meanwhile.
    fn timed(&self, frame: Arc<Frame>) -> TimedFrame {
        let (settings, sound) = (&self.session.world().settings, self.session.playback.sound_track.borrow().clone());
        // The time has moved on since the frame began.
        let (start, speed) = (settings.time() - settings.dt(), settings.dt() * settings.fps);
        let seconds = self.session.config.selection.every.get() as f64 / settings.fps;
        TimedFrame { frame, seconds, cue: sound.map(|sound| Cue { sound, start, speed }) }
    }

    /// Draws the present frame for each output, as the one into which frame `number` will dissolve.
    fn hold_for(&self, number: u64) -> Outcome<()> {
        let Session { config, outputs, playback, memory, .. } = self.session;
        let size_of = |recorder: &Locked<Option<Recorder>>| {
            recorder.lock().as_ref().filter(|it| !it.is_animation()).map(|it| (self.size_for(it), it.is_deep))
        };
        let mut sizes: Vec<(Size, bool)> = outputs.recorders().into_iter().filter_map(size_of).collect();
        sizes.dedup();
        let mut crossfade = playback.crossfade.borrow_mut();
        let Some(crossfade) = crossfade.as_mut().filter(|_| config.selection.contains(number)) else { return Ok(()) };
        for (size, is_deep) in sizes {
            let to_come = (crossfade.numbers.end - number).div_ceil(config.selection.every.get());
            let per_pixel = 4 + if is_deep { Picture::BYTES_PER_PIXEL } else { 0 };
            memory.check(to_come.try_into().unwrap_or(usize::MAX), per_pixel * size.pixels()).map_err(fail)?;
            crossfade.hold(number, Arc::new(self.draw(size, is_deep, to_come - 1)?));
        }
        Ok(())
    }
}

impl FrameCallbacks for Player<'_> {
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

    fn now(&self) -> Duration {
        if self.session.config.times_stages { self.session.host.system.now() } else { Duration::ZERO }
    }

    fn call(&self, callback: Callback) -> Outcome<()> {
        let Some(function) = callback_in(self.session, callback) else { return Ok(()) };
        self.as_callback(callback.name(), || self.caller.call(&function, []))
    }

    /// It counts as part of F2, since it may do all that F2 may.
    fn call_local(&self, function: &ScriptValue, volume: Handle) -> Outcome<()> {
        self.call_retained(function, Callback::F2.name(), |closure| {
            match kernel::find_script_fn(self.session, closure.fn_name(), closure.curry().len() + 1) {
                Some(_) => self.caller.call(closure, [from_handle(volume)]).map(drop),
                None => Err(fail(format!("the local function of {volume} must take one parameter, the volume: |me|"))),
            }
        })
    }

    fn notify(&self, event: Event) -> Outcome<()> {
        if !self.session.has_function(event.name(), 1) {
            return Ok(());
        }
        let subject = match event {
            Event::Contact(contact) | Event::Separate(contact) => contact_map(&contact),
            Event::Break(link) => from_handle(link),
        };
        self.as_callback(event.name(), || self.caller.call_named(event.name(), [subject]))
    }

    fn ease(&self, closure: &ScriptValue, part: f64) -> Outcome<f64> {
        let eased =
            self.call_retained(closure, "a trajectory's law", |closure| self.caller.call(closure, [part.into()]))?;
        let error =
            || fail(format!("the law of a trajectory gave {} for {part}: expected a finite number", to_value(&eased)));
        number_of(&eased).filter(|eased| eased.is_finite()).ok_or_else(error)
    }

    fn sample_field(&self, closure: &ScriptValue, query: FieldQuery) -> Outcome<Vec<Vec3>> {
        self.session.is_world_written.set(false);
        let forces = self.call_retained(closure, "a field's closure", |closure| match query {
            FieldQuery::Points { states, time } => {
                kernel::sample_field(self.session, self.caller, closure, states, time)
            }
            FieldQuery::Pairs { bodies, range } => kernel::sum_pairs(self.session, self.caller, closure, bodies, range),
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
        let arguments = [(part as i64).into(), Dynamic::from(super::words::PartTransform(volume, pose)), context];
        let call = |closure: &FnPtr| match kernel::find_script_fn(
            self.session,
            closure.fn_name(),
            closure.curry().len() + 3,
        ) {
            Some(_) => self.caller.call(closure, arguments),
            None => Err(fail(format!(
                "the plane callback of the fluid of {volume} must take three parameters: |part, matrix, context|"
            ))),
        };
        self.call_retained(closure, "a fluid's plane", call).map(|answer| to_value(&answer))
    }

    fn display(&self) -> Outcome<()> {
        let Session { playback, config, .. } = self.session;
        match playback.lead_in.get() {
            _ if playback.is_in_trial.get() => return Ok(()),
            Some(LeadIn::Dropped) => return Ok(()),
            Some(LeadIn::HeldFor(number)) => return self.hold_for(number),
            None => {}
        }
        let number = playback.shown.get();
        let may_be_last = playback.is_stopping.get() || config.selection.every.get() > 1 || number + 1 == self.end;
        self.window.into_iter().for_each(|live| live.display(self.session));
        self.record(number, |recorder| may_be_last || !recorder.keeps_last_only())
    }

    fn fail(&self, fault: FrameError) -> Self::Error {
        if matches!(fault, FrameError::Interrupted(_)) { Halt::Interrupted.into() } else { fail(fault) }
    }
}
