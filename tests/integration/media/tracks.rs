//! The sound track of the films that are written.

use super::{ffmpeg, wav};
use crate::common::Scratch;
use std::f64::consts::TAU;

const RATE: f64 = 48_000.0;

/// A tone whose pitch rises, so that each moment can be told from every other. The right channel is softer.
fn sweep(time: f64, channel: u16) -> f64 {
    if (0.0..1.0).contains(&time) {
        0.5 * (TAU * time * (200.0 + 150.0 * time)).sin() / f64::from(1 + channel)
    } else {
        0.0
    }
}

fn with_sweep() -> Scratch {
    let scratch = Scratch::default();
    scratch.write("a.wav", wav(44_100, 2, 1.0, sweep));
    scratch
}

/// Checks that a film has so many frames and seconds, and that `heard(t)` is the time in the sweep at its time t.
#[track_caller]
fn assert_track(scratch: &Scratch, name: &str, frames: usize, seconds: f64, heard: impl Fn(f64) -> f64) {
    assert_eq!(
        ffmpeg(scratch, &format!("-i {name} -fps_mode passthrough -s 1x1 -pix_fmt gray -f rawvideo -")).len(),
        frames
    );
    let bytes = ffmpeg(scratch, &format!("-i {name} -ar {RATE} -f f32le -"));
    let samples: Vec<f64> = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect();
    // ffmpeg decodes the last packet of AAC in full.
    let (expected, padding) = ((seconds * RATE).round() as usize, if name.ends_with("mp4") { 1024 } else { 2 });
    assert!((expected - 2..=expected + padding).contains(&(samples.len() / 2)), "{name}: {}", samples.len() / 2);
    let error = |(index, sample): (usize, &f64)| sample - sweep(heard((index / 2) as f64 / RATE), index as u16 % 2);
    let squares: f64 = samples.iter().take(2 * expected).enumerate().map(|it| error(it).powi(2)).sum();
    let deviation = (squares / samples.len() as f64).sqrt();
    assert!(deviation < 0.02, "{name} is off by {deviation}");
}

fn render(scratch: &Scratch, code: &str, options: &str) {
    let options: Vec<&str> = options.split(' ').chain(["--quiet"]).collect();
    scratch.eval(&format!("image(16, 16); fps(20); {code}"), &options).succeeds();
}

const TRACK: &str = r#"sound("a.wav", #{ track: true });"#;

#[test]
#[ignore = "needs ffmpeg"]
fn the_track_is_cut_to_the_frames_that_are_written() {
    let scratch = with_sweep();
    for name in ["a.mp4", "a.webm", "a.mov"] {
        render(&scratch, &format!("{TRACK} run(10);"), &format!("--out {name}"));
        assert_track(&scratch, name, 10, 0.5, |time| time);
        render(&scratch, &format!("{TRACK} run(31);"), &format!("--out {name} --from 7 --every 3"));
        assert_track(&scratch, name, 8, 1.2, |time| time + 0.35);
    }
    assert_eq!(scratch.names_in(""), ["a.mov", "a.mp4", "a.wav", "a.webm"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_track_follows_the_time_of_the_scene() {
    let scratch = with_sweep();
    let check = |code: &str, frames, heard: fn(f64) -> f64| {
        render(&scratch, &code.replace("TRACK", TRACK), "--out a.mov");
        assert_track(&scratch, "a.mov", frames, frames as f64 / 20.0, heard);
    };
    check("run(4); TRACK run(6);", 10, |time| if time < 0.2 { -1.0 } else { time });
    check("TRACK let start = snapshot(); run(5); restore(start); run(5);", 10, |time| time % 0.25);
    check("TRACK run(4); fps(10); run(3);", 10, |time| time);
    check("TRACK dt(0.02); run(10);", 10, |time| 0.4 * time);
    check("TRACK dt(0.15); run(10);", 10, |time| 3.0 * time);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_run_that_is_ended_early_keeps_its_track() {
    let scratch = with_sweep();
    let scene = format!("image(16, 16); fps(20); {TRACK} fn F2() {{ if frame == 9 {{ throw \"stop\"; }} }} run(99);");
    scratch.eval(&scene, &["--out", "a.mp4"]).ends_with(1, "stop");
    assert_track(&scratch, "a.mp4", 9, 0.45, |time| time);
}

#[cfg(unix)]
#[test]
#[ignore = "needs ffmpeg"]
fn ctrl_c_leaves_a_film_with_its_track() {
    use crate::common::{Running, SIMRUN, eventually};
    use std::process::{Command, Stdio};
    let scratch = with_sweep();
    let stall = "if frame == 9 { row(\"ready.csv\", #{ a: 1 }); loop {} }";
    let scene = format!("image(16, 16); fps(20); {TRACK} fn F2() {{ {stall} }} run(99);");
    let mut command = Command::new(SIMRUN);
    command.args(["-e", &scene, "--out", "a.webm"]).current_dir(scratch.root()).stderr(Stdio::null());
    let mut process = Running(command.spawn().unwrap());
    eventually("the scene is ready", || scratch.path("ready.csv").exists());
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", process.0.id())).status().unwrap().success());
    assert_eq!(process.0.wait().unwrap().code(), Some(130));
    assert_track(&scratch, "a.webm", 9, 0.45, |time| time);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_film_with_a_track_keeps_its_colours_and_alpha_and_its_bytes() {
    let scratch = with_sweep();
    for name in ["a.mov", "a.webm"] {
        let code = format!("{TRACK} display(image(33, 17, rgba(0.8, 0.2, 0.4, 0.6))); run(3);");
        let films = [0, 1].map(|_| {
            render(&scratch, &code, &format!("--out {name}"));
            std::fs::read(scratch.path(name)).unwrap()
        });
        assert!(films[0] == films[1], "{name}");
        let check = format!(
            "let clip = film({name:?}); assert([clip.width, clip.fps, clip.duration] == [33, 20.0, 0.15]);
            let c = picture(clip, 0).mean;
            for off in [c.r - 0.8, c.g - 0.2, c.b - 0.4, c.a - 0.6] {{ assert(abs(off) < 0.01, `${{c}}`); }}"
        );
        scratch.eval(&check, &[]).succeeds();
    }
}
