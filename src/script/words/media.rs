//! The words that open films and sounds and measure a sound, and the Rhai types of both (`register`).
//!
//! Neither is an object of the world. They never change, so a copy shares its file and its caches, and a snapshot need
//! not hold them.

use super::super::convert::{SharedFilm, SharedSound};
use super::super::error::Halt;
use super::super::{Outcome, fail, kernel};
use super::{Call, Word, word};
use crate::base::suggest::did_you_mean;
use crate::media::{Analysis, Cause, Film, MediaError, Sound};
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::{Dynamic, Engine, EvalAltResult, FnPtr, INT, ImmutableString};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

const SECONDS: BasicType<f64> = BasicType::new(
    "a number of seconds above 0, up to 3600",
    |value, _| finite(value).filter(|&seconds| seconds > 0.0 && seconds <= 3600.0),
    Value::Number,
);
const BANDS: BasicType<usize> = BasicType::new(
    "a whole number from 1 to 4096",
    |value, _| value.integer()?.try_into().ok().filter(|count| (1..=4096).contains(count)),
    |count| Value::Int(count as i64),
);

pub const WORDS: &[Word] = &[
    word(
        &["film(\"file\")"],
        1..=1,
        film,
        "Opens a film, which has .width, .height, .duration and .fps. picture(film, seconds) gives the frame that \
         shows at that time, and repeats past the end. GIF, animated PNG and WebP need nothing else; other films need \
         ffmpeg.",
        "save(image(8, 8, \"gold\"), \"clip.gif\"); let clip = film(\"clip.gif\"); print(picture(clip, 0.5).mean);",
    ),
    word(
        &["sound(\"file\", #{ track })", "sound(seconds, |t| sample, #{ track })"],
        1..=3,
        sound,
        "Opens a WAV, FLAC, MP3, Ogg Vorbis or M4A file, or computes a sound from a closure that gives a number from \
         −1 to 1 for each time. It has .duration. With `track: true` it becomes the sound track of the MP4, WebM and \
         MOV films that are written.",
        "let note = sound(0.5, |t| sin(TAU * 440 * t) * exp(-6 * t)); print(note.duration);",
    ),
    word(
        &[
            "level(sound)",
            "level(sound, time)",
            "level(sound, low, high)",
            "level(sound, low, high, time)",
            "level(liquid, x, z)",
        ],
        1..=4,
        level,
        "Returns how loud a sound is, now or at the given time: the root mean square of about 1/30 s, with the \
         channels averaged. With `low` and `high`, only that band of frequencies counts, in hertz. For a liquid or sand, \
         returns the height of its surface over x and z, or () if there is none; a flat scene needs no z.",
        "let hum = sound(0.5, |t| sin(TAU * 100 * t)); assert_near(level(hum, 20, 200), 0.707, 0.01);",
    ),
    word(
        &["spectrum(sound, n)", "spectrum(sound, n, time)"],
        2..=3,
        spectrum,
        "Returns the levels of n bands, now or at the given time. They run from 40 Hz to 16 kHz, in equal steps of \
         pitch.",
        "let bars = spectrum(sound(0.5, |t| sin(TAU * 440 * t)), 8);",
    ),
    word(
        &["beat(sound)", "beat(sound, time)"],
        1..=2,
        beat,
        "Tells whether a note or a drum stroke begins within `dt` from now, or from the given time. So it is true in \
         one frame for each of them.",
        "let drum = sound(0.5, |t| sin(TAU * 90 * t) * exp(-20 * t)); fn F2() { if beat(drum) { print(time); } }",
    ),
];

fn to_failure(error: MediaError) -> Box<EvalAltResult> {
    if matches!(error.cause, Cause::Interrupted(_)) { Halt::Interrupted.into() } else { fail(error) }
}

fn film(call: &Call) -> Outcome {
    let (session, path) = (call.session, call.find_file(&call.get(0, "file", TEXT)?)?);
    let film = Film::open(session.host.files.clone(), &*session.host.video, &path, &session.memory, &session.interrupt);
    Ok(Dynamic::from(SharedFilm::new(film.map_err(to_failure)?.into())))
}

/// Computes `picture(film, seconds)`. Returns `None` if the first argument is not a film.
pub fn picture_of_film(call: &Call) -> Option<Outcome> {
    let film = call.arguments[0].read_lock::<SharedFilm>()?;
    let frame = || {
        if call.arguments.len() > 2 {
            return Err(call.usage_error());
        }
        let time = time_at(call, 1)?;
        film.borrow_mut().picture_at(time, &call.session.interrupt).map(Dynamic::from).map_err(to_failure)
    };
    Some(frame())
}

fn sound(call: &Call) -> Outcome {
    let closure = call.arguments.get(1).and_then(|argument| argument.read_lock::<FnPtr>());
    let mut options = call.options(if closure.is_some() { 2 } else { 1 })?;
    let is_track = options.take("track", BOOL)? == Some(true);
    options.finish()?;
    let session = call.session;
    let sound = Arc::new(match closure {
        Some(closure) => {
            let count = (call.get(0, "duration", SECONDS)? * f64::from(Sound::COMPUTED_RATE)).round().max(1.0) as usize;
            session.memory.check(count, size_of::<f32>()).map_err(fail)?;
            Sound::computed(kernel::compute_samples(session, call.context, &closure, count, Sound::COMPUTED_RATE)?)
        }
        None => {
            let path = call.find_file(&call.get(0, "file", TEXT)?)?;
            Sound::open(session.host.files.clone(), &path, &session.interrupt).map_err(to_failure)?
        }
    });
    if is_track {
        session.playback.sound_track.replace(Some(sound.clone()));
    }
    Ok(Dynamic::from(SharedSound::new(Analysis::new(sound).into())))
}

fn sound_of(call: &Call) -> Outcome<SharedSound> {
    call.arguments[0].read_lock::<SharedSound>().map(|sound| sound.clone()).ok_or_else(|| {
        let (word, given) = (call.word.name(), call.value(0));
        fail(format!("the sound of `{word}` cannot be {given}: expected what `sound(\"file\")` returns"))
    })
}

/// Returns the time that is given at this place, or else the present one.
fn time_at(call: &Call, index: usize) -> Outcome<f64> {
    Ok(call.get_optional(index, "time", NUMBER)?.unwrap_or_else(|| call.session.world().settings.time()))
}

fn level(call: &Call) -> Outcome {
    if super::super::convert::handle_of(call.arguments[0]).is_some() {
        return super::liquids::level(call);
    }
    let sound = sound_of(call)?;
    let level = if call.arguments.len() <= 2 {
        sound.borrow().level(time_at(call, 1)?)
    } else {
        let (low, high) =
            (call.get(1, "lowest frequency", NOT_NEGATIVE)?, call.get(2, "highest frequency", UPPER_LIMIT)?);
        if low > high {
            return Err(fail(format!("the band of `level` is the wrong way round: {low} is above {high}")));
        }
        sound.borrow_mut().band_level(time_at(call, 3)?, low, high)
    };
    level.map(Dynamic::from).map_err(to_failure)
}

fn spectrum(call: &Call) -> Outcome {
    let (sound, count, time) = (sound_of(call)?, call.get(1, "number of bands", BANDS)?, time_at(call, 2)?);
    sound.borrow_mut().spectrum(time, count).map(Into::into).map_err(to_failure)
}

fn beat(call: &Call) -> Outcome {
    let (sound, time, dt) = (sound_of(call)?, time_at(call, 1)?, call.session.world().settings.dt());
    sound.borrow_mut().has_onset(time, time + dt, &call.session.interrupt).map(Dynamic::from).map_err(to_failure)
}

/// Makes `T` a type whose values can be printed, and have these properties to read.
fn register_type<T: 'static, const N: usize>(
    engine: &mut Engine,
    kind: &'static str,
    describe: fn(&T) -> String,
    properties: fn(&T) -> [(&'static str, Dynamic); N],
) {
    engine.register_type_with_name::<Rc<RefCell<T>>>(kind);
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, move |value: Rc<RefCell<T>>| describe(&value.borrow()));
    }
    engine.register_indexer_get(move |value: &mut Rc<RefCell<T>>, name: ImmutableString| -> Outcome {
        let known = properties(&value.borrow());
        let guess = || did_you_mean(&name, known.iter().map(|(known, _)| *known));
        let found = known.iter().find(|(known, _)| name == *known).map(|(_, value)| value.clone());
        found.ok_or_else(|| fail(format!("a {kind} has no property `{name}`{}", guess())))
    });
}

pub fn register(engine: &mut Engine) {
    register_type(
        engine,
        "film",
        |film: &Film| format!("film({}x{}, {:.2} s)", film.size().width, film.size().height, film.timeline().duration),
        |film| {
            [
                ("width", (film.size().width as INT).into()),
                ("height", (film.size().height as INT).into()),
                ("duration", film.timeline().duration.into()),
                ("fps", film.timeline().fps.into()),
            ]
        },
    );
    register_type(
        engine,
        "sound",
        |analysis: &Analysis| format!("sound({:.2} s)", analysis.sound.duration()),
        |analysis| [("duration", analysis.sound.duration().into())],
    );
}
