//! The words that run and record frames, and those that read and change the world's settings.

use super::super::caller::Caller;
use super::super::frames;
use super::super::playback::CallbackSlot;
use super::super::random::RandomSource;
use super::super::session::Session;
use super::super::{Outcome, convert, fail, play};
use super::bare::bare_word;
use super::internal::internal;
use super::{Call, Word, word};
use crate::base::files::extension_of;
use crate::base::math::Vec3;
use crate::canvas::MAX_SUBSTEPS;
use crate::frame::{Callback, Sim};
use crate::output::FrameTarget;
use crate::world::Settings;
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::{Array, Dynamic, Engine, FnPtr, NativeCallContext};
use std::path::Path;
use std::rc::Rc;

/// The number of frames that `interaction` runs when there is no window and no count is given.
pub const DEFAULT_INTERACTION: u64 = 300;

const SUBSTEPS: BasicType<u32> = BasicType::new(
    "a whole number from 1 to 10000",
    |value, _| value.integer()?.try_into().ok().filter(|count| (1..=MAX_SUBSTEPS).contains(count)),
    |count| Value::Int(count.into()),
);
const POSITIVE_SPAN: BasicType<f64> = BasicType::new(
    "a number above 0, from 1e-12 to 1e12",
    |value, _| finite(value).filter(|x| (1e-12..=1e12).contains(x)),
    Value::Number,
);
const GRAVITY: BasicType<Vec3> = BasicType::new(
    "a finite vector, or one number for a pull downward",
    |value, _| match value {
        Value::None => Some(Vec3::zeros()),
        _ => finite(value).map(|pull| Vec3::new(0.0, -pull.abs(), 0.0)).or_else(|| vector(value)),
    },
    Value::Vector,
);

pub const WORDS: &[Word] = &[
    word(
        &["run(n)", "run(n, #{ skip, crossfade })"],
        1..=2,
        run_frames,
        "Runs n frames now. With `skip`, so many more run first, which are neither shown nor written. With \
         `crossfade`, so many more run unseen, and the last frames that are written dissolve into them, which closes a \
         loop; `effects::seamless` takes the same in seconds.",
        "run(60);",
    ),
    word(
        &["interaction", "interaction(n)", "interaction func(slot) = function"],
        0..=1,
        |call| {
            run(call, play::interact, call.get_optional(0, "number of frames", COUNT)?.unwrap_or(DEFAULT_INTERACTION))
        },
        "Plays the scene in a window until Esc is pressed. In the REPL, the prompt stays usable while it plays. With \
         no screen, or while recording, it runs n frames instead, or 300 if n is left out. The phrase `interaction \
         func(slot) = function` makes any function or closure serve as one of the callbacks F1 to F5, and assigning () \
         empties that slot.",
        "interaction func(2) = || print(frame); interaction(3);",
    ),
    word(
        &["stop()"],
        0..=0,
        stop,
        "Ends the run once the current frame is complete.",
        "fn F3() { if time > 1 { stop(); } } run(1000);",
    ),
    word(
        &["dynamic", "dynamic(n)"],
        0..=1,
        |call| setting(call, "number of substeps", SUBSTEPS, |settings, count| settings.substeps = count),
        "Reads or sets the minimum number of substeps into which each frame is divided, which is 2 at first. More \
         substeps make the motion more accurate.",
        "dynamic(5);",
    ),
    word(
        &["fps", "fps(n)"],
        0..=1,
        |call| setting(call, "rate", POSITIVE_SPAN, |settings, fps| settings.fps = fps),
        "Reads or sets the number of frames shown per second, which is 60 at first.",
        "fps(24);",
    ),
    word(
        &["dt", "dt(seconds)"],
        0..=1,
        |call| setting(call, "duration", Optional(POSITIVE_SPAN), |settings, dt| settings.fixed_dt = dt),
        "Reads or sets the simulated time that passes in each frame, in seconds. Until it is set, and again after \
         dt(()), it is 1 / fps.",
        "dt(0.001);",
    ),
    word(
        &["gravity", "gravity(x, y, z)", "gravity(g)"],
        0..=3,
        |call| setting(call, "acceleration", GRAVITY, |settings, gravity| settings.gravity = gravity),
        "Reads or sets gravity: the acceleration, in m/s², that every dynamic volume gets. There is none at first. A \
         single number is the strength of a pull straight down, whatever its sign.",
        "gravity(9.81);",
    ),
    word(
        &["time"],
        0..=0,
        read_setting,
        "The simulated time so far, in seconds. If the script has its own variable named `time`, time() still reads \
         the clock.",
        "print(time);",
    ),
    word(
        &["frame"],
        0..=0,
        read_setting,
        "The number of frames completed so far.",
        "fn F2() { if frame % 20 == 0 { print(frame); } }",
    ),
    word(
        &["record(path, #{ depth })", "record(())"],
        1..=2,
        record,
        "Writes all following frames to the path, until record(()) is called. The path may be a folder, a pattern such \
         as shot_####.png or one file in .png, .jpg or .exr, or a .gif, .mp4, .webm or .mov film. A `depth` of 16 gives \
         a PNG 16 bits in each channel. A .glb file gets the whole animation, for a program such as Blender.",
        "image(32, 32, \"teal\"); record(\"frames\"); run(2); record(());",
    ),
    word(
        &["reset()"],
        0..=0,
        reset,
        "Removes all objects, and puts the ids, the settings, the time and the random seed back as they were at the \
         start. Variables, functions and outputs are kept.",
        "ball(1); reset(); assert(volumes() == []);",
    ),
    word(
        &["help", "help words"],
        0..=1,
        show_help,
        "Explains a word, a phrase, or a keyword or a function of Rhai. If nothing has that name, it lists the entries \
         whose descriptions mention it.",
        "help limit speed;",
    ),
];

/// The body of a word that only reads the bare word of the same name, such as `time()`.
pub fn read_setting(call: &Call) -> Outcome {
    bare_word(call.word.name()).map(|(_, read)| read(call.session)).ok_or_else(|| call.usage_error())
}

/// Reads a setting if the call has no arguments, and otherwise changes it.
fn setting<T: ValueType>(call: &Call, what: &str, value_type: T, set: fn(&mut Settings, T::Of)) -> Outcome {
    if call.arguments.is_empty() {
        return read_setting(call);
    }
    let value = call.accept(&call.rest(0), what, value_type)?;
    let mut world = call.session.world_mut();
    let gravity = world.settings.gravity;
    set(&mut world.settings, value);
    if world.settings.gravity != gravity {
        world.mark_all_changed();
    }
    Ok(Dynamic::UNIT)
}

fn run(call: &Call, how: fn(&Session, &Caller, u64, rhai::Position) -> Outcome<()>, count: u64) -> Outcome {
    how(call.session, &Caller::within(call.context), count, call.context.call_position()).map(Dynamic::from)
}

fn run_frames(call: &Call) -> Outcome {
    let (count, mut options) = (call.get(0, "number of frames", COUNT)?, call.options(1)?);
    let (skipped, fade) = (options.take("skip", COUNT)?.unwrap_or(0), options.take("crossfade", COUNT)?.unwrap_or(0));
    options.finish()?;
    if fade > count {
        return Err(fail(format!("the `crossfade` of `run` cannot be {fade} frames, since the run has only {count}")));
    }
    if (skipped, fade) == (0, 0) {
        return run(call, play::run, count);
    }
    let (caller, position) = (Caller::within(call.context), call.context.call_position());
    play::run_loop(call.session, &caller, [skipped, fade, count], position).map(Dynamic::from)
}

fn stop(call: &Call) -> Outcome {
    call.session.playback.is_stopping.set(true);
    Ok(Dynamic::UNIT)
}

fn record(call: &Call) -> Outcome {
    let depth = call.depth_option(1)?;
    let open = |path: String| {
        let target = FrameTarget::parse(&*call.session.host.files, Path::new(&path))?;
        call.session.check_may_write(&target.path_of(0))?;
        call.session.outputs.check_may_record(&*call.session.host.files, &target)?;
        let default = Some(call.session.config.depth).filter(|_| extension_of(&target.path_of(0)) == "png");
        call.session.open_recorder(target, depth.or(default).unwrap_or_default())
    };
    let new = call.get(0, "path", Optional(TEXT))?.map(open).transpose().map_err(fail)?;
    let mut recorder = call.session.outputs.script_recorder.lock();
    let old = std::mem::replace(&mut *recorder, new);
    old.iter().for_each(|old| call.session.playback.note_closed(old));
    old.map_or(Ok(()), |mut old| old.finish()).map(Dynamic::from).map_err(fail)
}

fn reset(call: &Call) -> Outcome {
    frames::forbid_in_frame(call.session, "reset")?;
    let world = call.session.world().successor();
    call.session.sim.replace(Sim::new(world));
    call.session.random.replace(RandomSource::new(call.session.config.seed));
    Ok(Dynamic::UNIT)
}

fn show_help(call: &Call) -> Outcome {
    let topic = call.get_optional(0, "topic", TEXT)?.unwrap_or_default();
    call.session.print(&(call.session.help)(&topic).map_err(fail)?);
    Ok(Dynamic::UNIT)
}

fn parse_slot(arguments: &[Dynamic]) -> Outcome<Callback> {
    let given = Value::List(arguments.iter().map(convert::to_value).collect());
    let number = given.items().first().filter(|_| arguments.len() == 1).and_then(Value::integer);
    let callback = number.and_then(|number| Callback::ALL.get(usize::try_from(number).ok()?.checked_sub(1)?));
    callback.copied().ok_or_else(|| fail(format!("`interaction func(…)` needs one number from 1 to 5, not {given}")))
}

/// Registers the internal functions that `interaction func(n)` is lowered to.
pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let s = session.clone();
    internal("installed").register_into_engine(engine, move |slot: Array| -> Outcome {
        Ok(frames::callback_in(&s, parse_slot(&slot)?).map_or(Dynamic::UNIT, Dynamic::from))
    });
    let s = session.clone();
    let install = move |context: NativeCallContext, slot: Array, function: Dynamic| {
        install(&s, &context, parse_slot(&slot)?, function)
    };
    internal("install").register_into_engine(engine, install);
}

fn install(session: &Session, context: &NativeCallContext, callback: Callback, function: Dynamic) -> Outcome<()> {
    let phrase = format!("interaction func({})", callback as usize + 1);
    let content = match function
        .read_lock::<FnPtr>()
        .map(|pointer| session.modules.borrow().lasting_pointer(context, &pointer))
    {
        Some(pointer)
            if super::super::kernel::find_script_fn(session, pointer.fn_name(), pointer.curry().len()).is_some() =>
        {
            CallbackSlot::Installed(pointer)
        }
        Some(_) => return Err(fail(format!("{phrase} needs a function of the script that takes no arguments"))),
        None if function.is_unit() => CallbackSlot::Empty,
        None => {
            return Err(fail(format!(
                "{phrase} cannot be {}: expected a function, a closure, or () for none",
                convert::to_value(&function)
            )));
        }
    };
    session.playback.slots.borrow_mut()[callback as usize] = content;
    Ok(())
}
