//! `effects::seamless`, and the options of `run` under it.

use crate::common::Scratch;

/// Frame n has a grey of 4n, so a picture tells which frames it was made of.
const RAMP: &str = r#"import "effects" as effects; fps(10); let im = image(2, 2);
    fn F3() { color image(im) = 4 * frame / 255.0; trace("n", frame); }"#;

fn greys(scratch: &Scratch, folder: &str) -> Vec<u8> {
    scratch.names_in(folder).iter().map(|name| scratch.picture(&format!("{folder}/{name}"))[(0, 0)][0]).collect()
}

#[test]
fn the_end_of_a_loop_dissolves_into_the_frames_before_its_start() {
    let (scratch, scene) = (Scratch::default(), format!("{RAMP} effects::seamless(0.8, #{{ fade: 0.3, skip: 1 }});"));
    scratch.eval(&scene, &["--out", "whole", "--csv", "a.csv", "--quiet"]).succeeds();
    // Frames 18 to 20 dissolve into frames 10 to 12, by 5/32, 1/2 and 27/32.
    assert_eq!(greys(&scratch, "whole"), [52, 56, 60, 64, 68, 67, 60, 53]);
    let table = std::fs::read_to_string(scratch.path("a.csv")).unwrap();
    assert_eq!(table.lines().filter(|row| row.starts_with("0,")).count(), 1, "{table}");

    scratch.eval(&scene, &["--out", "part", "--from", "1", "--every", "3", "--quiet"]).succeeds();
    assert_eq!(scratch.names_in("part"), ["frame_00001.png", "frame_00004.png", "frame_00007.png"]);
    assert_eq!(greys(&scratch, "part"), [56, 68, 53]);
}

#[test]
fn a_transparent_colour_does_not_tint_the_dissolve() {
    let scratch = Scratch::default();
    let scene = "let im = image(2, 2); fn F3() { color image(im) = if frame == 0 { rgba(0, 1, 0, 0) } else { rgba(1, 0, 0, 1) }; }
        run(2, #{ crossfade: 1 });";
    scratch.eval(scene, &["--out", "last.png", "--quiet"]).succeeds();
    assert_eq!(scratch.picture("last.png")[(0, 0)].0, [255, 0, 0, 128]);
}

#[test]
fn a_loop_that_fails_or_stops_leaves_later_runs_alone() {
    let scratch = Scratch::default();
    let scene = format!(
        "{RAMP} fn F2() {{ if frame == 1 {{ stop(); }} if frame == 3 {{ interaction func(2) = || (); throw 1; }} }}
        effects::seamless(2); try {{ effects::seamless(2); }} catch {{}} run(2);"
    );
    scratch.eval(&scene, &["--out", "frames", "--quiet"]).succeeds();
    assert_eq!(greys(&scratch, "frames"), [12, 16]);
}

#[test]
fn a_fade_cannot_be_longer_than_its_loop() {
    let scratch = Scratch::default();
    scratch.eval(&format!("{RAMP} effects::seamless(1, #{{ fade: 2 }})"), &[]).ends_with(1, "from 0 to the loop's 1 s");
    scratch.eval("run(3, #{ crossfade: 4 })", &[]).ends_with(1, "since the run has only 3");
}
