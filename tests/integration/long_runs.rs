//! What an overnight render must be able to count on.

use crate::common::{Outcome, Running, SIMRUN, Scratch, entries, eventually, name_of};
use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};

const SCENE: &str = "gravity(9.81); ground(); yes dynamic;
    fn F2() { if frame % 5 == 0 { cube(0.5, #{ mass: 1, position: [random(), 2, 0], trail: 9 }); } trace(\"e\", energy()); }";

fn frames_in(scratch: &Scratch, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let frames = entries(&scratch.path(folder)).into_iter().filter(|path| !name_of(path).starts_with('.'));
    frames.map(|path| (name_of(&path), fs::read(path).unwrap())).collect()
}

#[test]
fn a_kill_leaves_whole_frames_and_resume_completes_them_to_the_same_bytes() {
    let scratch = Scratch::default();
    let options = ["-e", SCENE, "--size", "96x64", "--frames"];
    let endless = Running(
        Command::new(SIMRUN)
            .args(options)
            .args(["9999999", "--out", "broken"])
            .current_dir(scratch.root())
            .spawn()
            .unwrap(),
    );
    eventually("some frames", || scratch.path("broken/frame_00009.png").exists());
    drop(endless);
    let written = frames_in(&scratch, "broken");
    written.keys().for_each(|name| drop(scratch.picture(&format!("broken/{name}"))));

    // One frame is lost, one cut short as by a power cut, and one marked to show that it is kept.
    let count = (written.len() + 20).to_string();
    fs::remove_file(scratch.path("broken/frame_00002.png")).unwrap();
    scratch.write("broken/frame_00003.png", &written["frame_00003.png"][..100]);
    scratch.write("broken/frame_00004.png", &written["frame_00000.png"]);
    scratch.run(&[&options[..], &[&count, "--out", "broken", "--resume"]].concat()).succeeds();
    scratch.run(&[&options[..], &[&count, "--out", "whole"]].concat()).succeeds();
    let mut expected = frames_in(&scratch, "whole");
    expected.insert("frame_00004.png".into(), written["frame_00000.png"].clone());
    assert!(frames_in(&scratch, "broken") == expected);
}

#[test]
fn resume_redraws_frames_of_another_size_and_says_when_it_cannot_help() {
    let scratch = Scratch::default();
    scratch.eval("image(4, 4, #{ dynamic: 1 }); yes dynamic; yes image; run(2)", &["--out", "frames"]).succeeds();
    scratch
        .eval("image(6, 4, #{ dynamic: 1 }); yes dynamic; yes image; run(2)", &["--out", "frames", "--resume"])
        .succeeds();
    assert_eq!(scratch.picture("frames/frame_00001.png").width(), 6);
    scratch
        .eval("image(6, 4, #{ dynamic: 1 }); yes dynamic; yes image; run(2)", &["--out", "film.gif", "--resume"])
        .ends_with(0, "--resume had no effect");
}

#[test]
fn frames_of_a_longer_run_are_kept_and_warned_of() {
    let scratch = Scratch::default();
    scratch.eval("image(4, 4, #{ dynamic: 1 }); yes dynamic; yes image; run(5)", &["--out", "frames"]).succeeds();
    let warning = "2 frames are left over from a longer run, from frames/frame_00003.png on";
    scratch
        .eval("image(4, 4, #{ dynamic: 1 }); yes dynamic; yes image; run(3)", &["--out", "frames"])
        .ends_with(0, warning);
    scratch
        .eval(
            "image(4, 4, #{ dynamic: 1 }); yes dynamic; yes image; record(\"frames\"); run(3); record(()); run(9)",
            &[],
        )
        .ends_with(0, warning);
    assert_eq!(scratch.names_in("frames").len(), 5);
}

#[test]
fn resume_redraws_frames_whose_checksums_fail() {
    let scratch = Scratch::default();
    let scene = "image(64, 64, |x, y| noise(x, y)); run(5)";
    scratch.eval(scene, &["--out", "frames", "--quiet"]).succeeds();
    let whole = frames_in(&scratch, "frames");
    let length = whole["frame_00000.png"].len();
    // The damage is in the header, in the pixels, in each of their two checksums, and in the last chunk.
    for ((name, bytes), position) in whole.iter().zip([30, length / 2, length - 18, length - 14, length - 1]) {
        let mut damaged = bytes.clone();
        damaged[position] ^= 1;
        scratch.write(&format!("frames/{name}"), damaged);
    }
    scratch.eval(scene, &["--out", "frames", "--quiet", "--resume"]).succeeds();
    assert!(frames_in(&scratch, "frames") == whole);
}

#[cfg(unix)]
#[test]
fn sigterm_ends_a_busy_repl() {
    let scratch = Scratch::default();
    scratch.write("input", "row(\"ready.csv\", #{ a: 1 }); loop {}\nprint(1)\n");
    let mut command = Command::new(SIMRUN);
    command.arg("-i").current_dir(scratch.root()).stdin(fs::File::open(scratch.path("input")).unwrap());
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the loop", || scratch.path("ready.csv").exists());
    assert!(Command::new("sh").arg("-c").arg(format!("kill -TERM {}", child.id())).status().unwrap().success());
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    outcome.ends_with(143, "interrupted");
    assert_eq!(outcome.stdout, "");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_over_100_000_frames_while_objects_come_and_go() {
    use std::io::{BufRead, BufReader};
    let code = r#"
        gravity(9.81); ground(); cube(1, #{ sensor: 1 }); yes dynamic; yes image;
        let living = [];
        fn on_contact(c) { c.b.data = #{ hit: frame }; }
        fn F1() { if frame % 50 == 0 { snapshot(); } }
        fn F2() {
            trace("count", living.len());
            if frame % 10000 == 0 { print(frame); }
            if frame % 10 != 0 { return; }
            let b = ball(random(0.1, 0.2), #{ mass: 1, position: [random(), 0.4, 0], trail: 5, name: `ball ${frame}` });
            spring([0, 1], b); traj(b, "color", ["red", "blue"], #{ law: |t| t * t });
            if frame % 50 == 0 { constraint(`body b constraint b.position.x - ${b.position.x}`, #{ b: b }); }
            let im = image(8, 8, #{ dynamic: 1 }); dab(brush(im), 4, 4);
            living.push([b, im, field(#{ force: [0.1, 0], on: [b] })]);
            if living.len() > 2 { remove(living.shift()); }
        }
        run(100001); sleep(999);"#;
    let mut child =
        Running(Command::new(SIMRUN).args(["-e", code, "--threads", "1"]).stdout(Stdio::piped()).spawn().unwrap());
    let status = format!("/proc/{}/status", child.0.id());
    let resident = |_| {
        let status = fs::read_to_string(&status).unwrap();
        status.split("RssAnon:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse::<u64>().ok()).unwrap()
    };
    let kilobytes: Vec<u64> = BufReader::new(child.0.stdout.take().unwrap()).lines().take(11).map(resident).collect();
    println!("{kilobytes:?}");
    assert!(kilobytes.len() == 11 && kilobytes[10] <= kilobytes[2] + 2500, "{kilobytes:?}");
}

#[cfg(unix)]
#[test]
fn an_output_replaces_neither_a_pipe_nor_the_scene_nor_another_output() {
    let scratch = Scratch::default();
    scratch.write("scene.rhai", SCENE);
    assert!(Command::new("mkfifo").arg(scratch.path("pipe")).status().unwrap().success());
    scratch.run(&["scene.rhai", "--frames", "2", "--csv", "pipe"]).ends_with(1, "not a plain file");
    scratch.run(&["scene.rhai", "--frames", "2", "--csv", "./scene.rhai"]).ends_with(1, "also the scene");
    scratch.run(&["scene.rhai", "--frames", "2", "--plot", "a.png", "--out", "a.png"]).ends_with(1, "another output");
    assert!(!scratch.path("pipe").is_file() && fs::read_to_string(scratch.path("scene.rhai")).unwrap() == SCENE);
}
