//! Sound files. `tests/scenes/media` checks the measurements themselves, on computed sounds.

use super::{cut, ffmpeg, spoil, wav};
use crate::common::Scratch;
use std::f64::consts::TAU;

/// A drum stroke in every half second, each of another pitch, over a soft hiss.
fn drums(time: f64, _: u16) -> f64 {
    let (since, hiss) = (time % 0.5, ((time * 12_345.678).sin() * 43_758.545).fract());
    0.7 * (TAU * (200.0 + 50.0 * (2.0 * time).floor()) * since).sin() * (-25.0 * since).exp() + 0.003 * hiss
}

const ENCODINGS: [(&str, &str); 7] = [
    ("a.flac", ""),
    ("a.mp3", "-q:a 4"),
    ("low.mp3", "-b:a 48k -ar 22050"),
    ("a.ogg", "-c:a libvorbis"),
    ("a.m4a", "-c:a aac -b:a 96k -movflags +faststart"),
    ("lossless.m4a", "-c:a alac"),
    ("float.wav", "-c:a pcm_f32le"),
];

fn encoded(seconds: f64) -> Scratch {
    let scratch = Scratch::default();
    scratch.write("a.wav", wav(44_100, 1, seconds, drums));
    ENCODINGS.iter().for_each(|(name, options)| _ = ffmpeg(&scratch, &format!("-i a.wav {options} {name}")));
    scratch
}

#[test]
fn the_channels_of_a_wav_are_averaged() {
    let scratch = Scratch::default();
    for (rate, channels) in [(8_000, 1), (44_100, 2), (96_000, 6)] {
        let tone = |time: f64, channel| if channel == channels - 1 { 0.6 * (TAU * 440.0 * time).sin() } else { 0.0 };
        scratch.write("a.wav", wav(rate, channels, 0.25, tone));
        let code = format!(
            r#"let s = sound("a.wav"); assert(s.duration == 0.25);
            for found in [level(s), level(s, 400, 480, 0.1)] {{ assert_near(found, 0.6 * sqrt(0.5) / {channels}, 1e-3); }}"#
        );
        scratch.eval(&code, &[]).succeeds();
    }
}

#[test]
fn a_file_that_is_no_whole_sound_is_an_error_that_names_it() {
    let scratch = Scratch::default();
    scratch.write("a.wav", wav(8_000, 1, 3.0, drums));
    scratch.write("empty.wav", "");
    scratch.write("text.mp3", "no sound at all");
    for (name, cause) in [(&*cut(&scratch, "a.wav"), "cut short"), ("empty.wav", "empty"), ("text.mp3", "not a WAV")] {
        let outcome = scratch.eval(&format!("sound({name:?})"), &[]);
        outcome.ends_with(1, &format!("cannot read {name}: it is "));
        outcome.ends_with(1, cause);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_format_has_the_length_and_the_beats_of_its_source_and_the_levels_that_ffmpeg_decodes() {
    let scratch = encoded(4.0);
    for (name, _) in ENCODINGS {
        ffmpeg(&scratch, &format!("-i {name} -c:a pcm_f32le decoded.wav"));
        let code = format!(
            r#"let s = sound({name:?}); let decoded = sound("decoded.wav");
            assert_near(s.duration, 4, 1e-4);
            for n in 0..240 {{
                let t = n / 60.0;
                assert_near(level(s, t), level(decoded, t), 1e-4);
                assert(beat(s, t) == (n % 30 == 0), `{name} in frame ${{n}}`);
            }}"#
        );
        scratch.eval(&code, &[]).succeeds();
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_order_of_asking_changes_no_number() {
    let scratch = encoded(16.0);
    for name in ENCODINGS.map(|(name, _)| name).into_iter().chain(["a.wav"]) {
        let code = format!(
            r#"let measure = |s, n| [level(s, n / 2.0), level(s, 5000, 20000, n / 2.0 + 0.4)];
            let s = sound({name:?}); let in_order = [];
            for n in 0..32 {{ in_order.push(measure.call(s, n)); }}
            for order in [|n| 31 - n, |n| (n * 13 + 20) % 32] {{
                let s = sound({name:?});
                for n in 0..32 {{ assert(measure.call(s, order.call(n)) == in_order[order.call(n)], {name:?}); }}
            }}"#
        );
        scratch.eval(&code, &[]).succeeds();
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_cut_or_damaged_sound_of_any_format_is_an_error_that_names_it() {
    let scratch = encoded(6.0);
    let cut_names = ENCODINGS.map(|(name, _)| cut(&scratch, name));
    for name in cut_names.into_iter().chain(["a.flac", "a.mp3", "a.ogg", "a.m4a"].map(|name| spoil(&scratch, name))) {
        let outcome = scratch.eval(&format!("sound({name:?})"), &[]);
        outcome.ends_with(1, &format!("cannot read {name}: it is "));
        outcome.ends_with(1, "cut short");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_sound_that_states_no_length_is_read_to_its_end() {
    let scratch = Scratch::default();
    scratch.write("a.wav", wav(44_100, 1, 2.0, drums));
    for (format, tolerance) in [("wav", 1e-9), ("flac", 1e-9), ("mp3 -q:a 4", 0.06)] {
        scratch.write("piped", ffmpeg(&scratch, &format!("-i a.wav -f {format} -")));
        scratch.eval(&format!("assert_near(sound(\"piped\").duration, 2, {tolerance:?})"), &[]).succeeds();
    }
}
