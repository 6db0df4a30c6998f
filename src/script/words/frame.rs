//! Settings, and the words that run frames.

use super::super::caller::Caller;
use super::super::frames::{self, Slot};
use super::super::session::Session;
use super::super::{Outcome, convert, fail, help, play};
use super::{BareWord, Call, Chance, Word, internal, word};
use crate::canvas::MAX_SUBSTEPS;
use crate::frame::{Callback, Sim};
use crate::math::Vec3;
use crate::output::{Recorder, Target};
use crate::world::Settings;
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::{Array, Dynamic, Engine, FnPtr};
use std::path::Path;
use std::rc::Rc;

pub const DEFAULT_INTERACTION: u64 = 300;

const SUBSTEPS: Plain<u32> = Plain::new(
    "a whole number from 1 to 10000",
    |value, _| value.whole()?.try_into().ok().filter(|count| (1..=MAX_SUBSTEPS).contains(count)),
    |count| Value::Int(count.into()),
);
const SPAN: Plain<f64> = Plain::new(
    "a number above 0, from 1e-12 to 1e12",
    |value, _| finite(value).filter(|x| (1e-12..=1e12).contains(x)),
    Value::Number,
);
const GRAVITY: Plain<Vec3> = Plain::new(
    "a finite vector, or one number for a pull downward",
    |value, _| match value {
        Value::None => Some(Vec3::zeros()),
        _ => finite(value).map(|pull| Vec3::new(0.0, -pull.abs(), 0.0)).or_else(|| vector(value)),
    },
    Value::Vector,
);

pub const BARE_WORDS: &[BareWord] = &[
    ("time", |session| session.world().settings.time().into()),
    ("frame", |session| (session.world().settings.frame as i64).into()),
    ("dt", |session| session.world().settings.dt().into()),
    ("fps", |session| session.world().settings.fps.into()),
    ("dynamic", |session| i64::from(session.world().settings.substeps).into()),
    ("simulating", |session| session.playback.is_simulating.get().into()),
    ("mouse", super::input::mouse),
    ("gravity", |session| Dynamic::from(session.world().settings.gravity)),
];

pub const WORDS: &[Word] = &[
    word(
        &["run(n)"],
        1..=1,
        |call| run(call, play::run, call.get(0, "number of frames", COUNT)?),
        "Runs n frames now.",
        "run(60);",
    ),
    word(
        &["interaction", "interaction(n)", "interaction func(slot) = function"],
        0..=1,
        |call| {
            run(call, play::interact, call.get_optional(0, "number of frames", COUNT)?.unwrap_or(DEFAULT_INTERACTION))
        },
        "Plays in a window until Esc; in the REPL, beside the prompt. With no screen, or while recording, runs n frames, or 300. The phrase puts any function or closure in the place of F1 to F5, and () empties the slot.",
        "interaction func(2) = || print(frame); interaction(3);",
    ),
    word(&["stop()"], 0..=0, stop, "Ends the run after this frame.", "fn F3() { if time > 1 { stop(); } } run(1000);"),
    word(
        &["dynamic", "dynamic(n)"],
        0..=1,
        |call| setting(call, "number of substeps", SUBSTEPS, |settings, count| settings.substeps = count),
        "The least number of substeps in a frame, 2 at first. More is more exact.",
        "dynamic(5);",
    ),
    word(
        &["fps", "fps(n)"],
        0..=1,
        |call| setting(call, "rate", SPAN, |settings, fps| settings.fps = fps),
        "Frames shown per second, 60 at first.",
        "fps(24);",
    ),
    word(
        &["dt", "dt(seconds)"],
        0..=1,
        |call| setting(call, "duration", Optional(SPAN), |settings, dt| settings.fixed_dt = dt),
        "Simulated seconds per frame. Until it is set, and again after dt(()), it is 1 / fps.",
        "dt(0.001);",
    ),
    word(
        &["gravity", "gravity(x, y, z)", "gravity(g)"],
        0..=3,
        |call| setting(call, "acceleration", GRAVITY, |settings, gravity| settings.gravity = gravity),
        "The acceleration of every dynamic volume, in m/s², none at first. One number pulls downward.",
        "gravity(9.81);",
    ),
    word(
        &["time"],
        0..=0,
        read_setting,
        "The seconds simulated. time() reads it even where a variable has that name.",
        "print(time);",
    ),
    word(
        &["frame"],
        0..=0,
        read_setting,
        "The number of frames completed.",
        "fn F2() { if frame % 20 == 0 { print(frame); } }",
    ),
    word(
        &["record(path)", "record(())"],
        1..=1,
        record,
        "Writes the following frames to a folder, a pattern such as shot_####.png, one .png file, or a .gif, .mp4 or .webm film, until record(()).",
        "image(32, 32, \"teal\"); record(\"frames\"); run(2); record(());",
    ),
    word(
        &["reset()"],
        0..=0,
        reset,
        "Returns objects, ids, settings, time and seed to the start. Variables, functions and outputs stay.",
        "ball(1); reset(); assert(volumes() == []);",
    ),
    word(
        &["help", "help words"],
        0..=1,
        show_help,
        "Explains a word or a phrase, with an example.",
        "help limit speed;",
    ),
];

pub fn read_setting(call: &Call) -> Outcome {
    super::bare_word(call.word.name()).map(|(_, read)| read(call.session)).ok_or_else(|| call.misuse())
}

fn setting<T: Type>(call: &Call, what: &str, value_type: T, set: fn(&mut Settings, T::Of)) -> Outcome {
    if call.arguments.is_empty() {
        return read_setting(call);
    }
    let value = call.accept(&call.rest(0), what, value_type)?;
    let mut world = call.session.world_mut();
    let gravity = world.settings.gravity;
    set(&mut world.settings, value);
    if world.settings.gravity != gravity {
        world.disturb_all();
    }
    Ok(Dynamic::UNIT)
}

fn run(call: &Call, how: fn(&Session, &Caller, u64, rhai::Position) -> Outcome<()>, count: u64) -> Outcome {
    how(call.session, &Caller::within(call.context), count, call.context.call_position()).map(Dynamic::from)
}

fn stop(call: &Call) -> Outcome {
    call.session.playback.is_stopping.set(true);
    Ok(Dynamic::UNIT)
}

fn record(call: &Call) -> Outcome {
    let open = |path: String| {
        let target = Target::parse(Path::new(&path))?;
        call.session.config.guard.check(&target.path_of(0))?;
        Recorder::open(target)
    };
    let new = call.get(0, "path", Optional(TEXT))?.map(open).transpose().map_err(fail)?;
    let mut held = call.session.outputs.script_recorder.lock();
    let old = std::mem::replace(&mut *held, new);
    old.iter().for_each(|old| call.session.playback.note_closed(old));
    old.map_or(Ok(()), |mut old| old.finish()).map(Dynamic::from).map_err(fail)
}

fn reset(call: &Call) -> Outcome {
    frames::refuse_in_frame(call.session, "reset")?;
    let world = call.session.world().successor();
    call.session.sim.replace(Sim::new(world));
    call.session.chance.replace(Chance::new(call.session.config.seed));
    Ok(Dynamic::UNIT)
}

fn show_help(call: &Call) -> Outcome {
    let topic = call.get_optional(0, "topic", TEXT)?.unwrap_or_default();
    call.session.print(&help::about(&topic).map_err(fail)?);
    Ok(Dynamic::UNIT)
}

fn slot_in(arguments: &[Dynamic]) -> Outcome<Callback> {
    let given = Value::List(arguments.iter().map(convert::to_value).collect());
    let number = given.items().first().filter(|_| arguments.len() == 1).and_then(Value::whole);
    let callback = number.and_then(|number| Callback::ALL.get(usize::try_from(number).ok()?.checked_sub(1)?));
    callback.copied().ok_or_else(|| fail(format!("`interaction func(…)` needs one number from 1 to 5, not {given}")))
}

/// The functions that `interaction func(n)` is lowered to.
pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let s = session.clone();
    internal("installed").register_into_engine(engine, move |slot: Array| -> Outcome {
        Ok(frames::callback_in(&s, slot_in(&slot)?).map_or(Dynamic::UNIT, Dynamic::from))
    });
    let s = session.clone();
    let install = move |slot: Array, function: Dynamic| install(&s, slot_in(&slot)?, function);
    internal("install").register_into_engine(engine, install);
}

fn install(session: &Session, callback: Callback, function: Dynamic) -> Outcome<()> {
    let place = format!("interaction func({})", callback as usize + 1);
    let content = match function.read_lock::<FnPtr>() {
        Some(pointer)
            if super::super::kernel::definition(session, pointer.fn_name(), pointer.curry().len()).is_some() =>
        {
            Slot::Installed(pointer.clone())
        }
        Some(_) => return Err(fail(format!("{place} needs a function of the script that takes no arguments"))),
        None if function.is_unit() => Slot::Empty,
        None => {
            return Err(fail(format!(
                "{place} cannot be {}: expected a function, a closure, or () for none",
                convert::to_value(&function)
            )));
        }
    };
    session.playback.slots.borrow_mut()[callback as usize] = content;
    Ok(())
}
