//! The command line: its options, streams and exit statuses.

use crate::common::{Outcome, SIMRUN, Scratch};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// A moving picture whose red level is the number of frames simulated.
const COUNTER: &str = "let im = image(4, 2); speed image(im) = 1 / 255.0, 0, 0; dt(1); yes dynamic; yes image;";

fn counter_and(code: &str) -> String {
    format!("{COUNTER} {code}")
}

fn frame_names(numbers: impl IntoIterator<Item = u32>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("frame_{number:05}.png")).collect()
}

fn count_in(scratch: &Scratch, name: &str) -> u8 {
    scratch.picture(name).get_pixel(0, 0)[0]
}

/// Returns once the script has printed a line, and so is known to be running.
fn start(scratch: &Scratch, arguments: &[&str]) -> Child {
    let mut command = Command::new(SIMRUN);
    command.args(arguments).current_dir(scratch.root()).stdin(Stdio::null());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn help_and_version_go_to_standard_output() {
    let scratch = Scratch::default();
    assert!(scratch.run(&["--help"]).succeeds().contains("--out"));
    assert_eq!(scratch.run(&["--version"]).succeeds(), concat!("simrun ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn code_runs_after_the_scene_and_sees_its_names() {
    let scratch = Scratch::default();
    scratch.write("scene.rhai", "let a = 2; fn triple() { 3 * a } print(1);");
    assert_eq!(scratch.run(&["-e", "print(triple())", "scene.rhai", "-e", "print(a)"]).succeeds(), "1\n6\n2\n");
}

#[test]
fn a_scene_may_have_a_shebang_a_byte_order_mark_or_windows_line_ends() {
    let scratch = Scratch::default();
    for text in ["#!/usr/bin/env simrun\nprint(1);\n", "\u{feff}print(1);", "yes dynamic;\r\nprint(1);\r\n"] {
        scratch.write("scene.rhai", text);
        assert_eq!(scratch.run(&["scene.rhai"]).succeeds(), "1\n");
    }
}

#[test]
fn a_piped_script_runs_as_a_whole() {
    let scratch = Scratch::default();
    let script = "print(later());\nfn later() { 7 }\n";
    assert_eq!(Outcome::of(scratch.simrun().write_stdin(script)).succeeds(), "7\n");
    assert_eq!(Outcome::of(scratch.simrun().arg("-").write_stdin(script)).succeeds(), "7\n");

    let failed = Outcome::of(scratch.simrun().write_stdin("print(1);\nnope;\nprint(2);"));
    failed.ends_with(1, "error: <stdin>:2:1: unknown name `nope`");
    assert_eq!(failed.stdout, "1\n");
}

#[test]
fn interactive_stays_in_the_repl_and_outlives_errors() {
    let scratch = Scratch::default();
    let outcome = Outcome::of(scratch.simrun().args(["-i", "-e", "let a = 2; oops"]).write_stdin("nope\na * 3\n"));
    outcome.ends_with(0, "`nope`");
    assert_eq!(outcome.stdout, "6\n");
}

#[test]
fn check_parses_and_runs_nothing() {
    let scratch = Scratch::default();
    assert_eq!(scratch.eval("print(1); run(1);", &["--check", "--out", "frames"]).succeeds(), "");
    assert!(scratch.names_in(".").is_empty());
    scratch.eval("let = 1;", &["--check"]).ends_with(1, "error: <-e>:1:5: expected name of a variable");
    scratch.eval("mas vol(1) = 1;", &["--check"]).ends_with(1, "`mass`");
}

#[test]
fn wrong_usage_gives_status_2() {
    let scratch = Scratch::default();
    for (options, named) in [
        (["--bogus", "1"], "--bogus"),
        (["--frames", "many"], "--frames"),
        (["--every", "0"], "--every"),
        (["--size", "640"], "--size"),
        (["--size", "0x10"], "--size"),
        (["--threads", "0"], "--threads"),
        (["--set", "photo"], "--set"),
        (["--out", "shot_###.bmp"], "--out"),
    ] {
        scratch.eval("print(1)", &options).ends_with(2, named);
    }
}

#[test]
fn a_missing_scene_gives_status_1() {
    Scratch::default().run(&["nowhere.rhai"]).ends_with(1, "error: cannot read nowhere.rhai");
}

#[test]
fn out_takes_a_folder_a_pattern_or_one_file() {
    let scratch = Scratch::default();
    for target in ["deep/folder", "pattern/shot_###.png", "single/last.png"] {
        scratch.eval(&counter_and("run(3);"), &["--out", target]).succeeds();
    }
    assert_eq!(scratch.names_in("deep/folder"), frame_names(0..3));
    assert_eq!(scratch.names_in("pattern"), ["shot_000.png", "shot_001.png", "shot_002.png"]);
    assert_eq!(scratch.names_in("single"), ["last.png"]);
    assert_eq!(count_in(&scratch, "deep/folder/frame_00000.png"), 1);
    assert_eq!(count_in(&scratch, "single/last.png"), 3);
}

#[test]
fn a_bad_place_for_frames_is_found_before_the_script_runs() {
    let scratch = Scratch::default();
    scratch.write("taken", "");
    let outcome = scratch.eval("print(1)", &["--out", "taken"]);
    outcome.ends_with(1, "cannot write taken: a file is in the way");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn frames_cuts_a_script_short_or_goes_on_after_it() {
    let scratch = Scratch::default();
    let script = counter_and("try { run(3); } catch { print(0); } print(frame);");
    assert_eq!(scratch.eval(&script, &["--frames", "2", "--out", "short"]).succeeds(), "");
    assert_eq!(scratch.eval(&script, &["--frames", "5", "--out", "long"]).succeeds(), "3\n");
    assert_eq!(scratch.names_in("short"), frame_names(0..2));
    assert_eq!(scratch.names_in("long"), frame_names(0..5));
    assert_eq!(count_in(&scratch, "long/frame_00004.png"), 5);
}

#[test]
fn from_and_every_keep_the_numbers_of_the_frames() {
    let scratch = Scratch::default();
    scratch.eval(&counter_and("run(9);"), &["--out", "frames", "--from", "2", "--every", "3"]).succeeds();
    assert_eq!(scratch.names_in("frames"), frame_names([2, 5, 8]));
    assert_eq!(count_in(&scratch, "frames/frame_00005.png"), 6);
}

#[test]
fn an_output_that_gets_no_frames_warns() {
    let scratch = Scratch::default();
    scratch.eval(COUNTER, &["--out", "frames"]).ends_with(0, "warning: no frames were written");
    scratch.eval(COUNTER, &["--out", "frames", "--frames", "2", "--from", "7"]).ends_with(0, "--from 7");
}

#[test]
fn record_writes_until_it_is_ended() {
    let scratch = Scratch::default();
    let script = counter_and(r#"run(1); record("take"); run(2); record(()); print(files("take/*").len()); run(1);"#);
    assert_eq!(scratch.eval(&script, &[]).succeeds(), "2\n");
    assert_eq!(scratch.names_in("take"), frame_names([1, 2]));
}

#[test]
fn frames_before_an_error_or_a_reset_are_kept() {
    let scratch = Scratch::default();
    let script = counter_and(&format!("run(2); reset(); {COUNTER} run(1); nope;"));
    scratch.eval(&script, &["--out", "frames"]).ends_with(1, "`nope`");
    let counts: Vec<_> = frame_names(0..3).iter().map(|name| count_in(&scratch, &format!("frames/{name}"))).collect();
    assert_eq!(counts, [1, 2, 1]);
}

#[test]
fn set_reads_a_value_like_the_default() {
    let scratch = Scratch::default();
    for (default, given, printed) in [
        ("1", "2", "2"),
        ("0.5", "3", "3.0"),
        (r#""name""#, "007", "007"),
        (r#""name""#, "a=b", "a=b"),
        ("false", "true", "true"),
        ("vec(0, 0)", "1,2,3", "vec(1, 2, 3)"),
    ] {
        let outcome = scratch.eval(&format!(r#"print(param("p", {default}))"#), &["--set", &format!("p={given}")]);
        assert_eq!(outcome.succeeds().trim_end(), printed);
    }
}

#[test]
fn set_objects_to_bad_values_and_unknown_names() {
    let scratch = Scratch::default();
    let script = r#"param("gain", 1, #{ min: 0, max: 2 });"#;
    scratch.eval(script, &["--set", "gain=loud"]).ends_with(1, "expected a number");
    scratch.eval(script, &["--set", "gain=3"]).ends_with(1, "from 0 to 2");
    scratch.eval(script, &["--set", "gian=2"]).ends_with(0, "did you mean `gain`");
}

#[test]
fn seed_chooses_the_random_numbers() {
    let scratch = Scratch::default();
    let draw = |before: &str, options: &[&str]| {
        scratch.eval(&format!("{before} print([random(), noise(0.3, 0.4, 0.5)])"), options).succeeds()
    };
    let seeded = draw("", &["--seed", "5"]);
    assert_eq!(draw("", &[]), draw("", &["--seed", "0"]));
    assert_ne!(draw("", &[]), seeded);
    assert_eq!(draw("seed(5);", &[]), seeded);
    assert_eq!(draw("seed(9); reset();", &["--seed", "5"]), seeded);
}

#[test]
fn stats_go_to_standard_error() {
    let outcome = Scratch::default().eval(&counter_and("run(2);"), &["--stats"]);
    outcome.ends_with(0, "2 frames");
    outcome.ends_with(0, "image dynamics");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn quiet_hides_warnings_and_nothing_else() {
    let scratch = Scratch::default();
    scratch.eval("print(1 / 2)", &[]).ends_with(0, "warning: <-e>:1:9: integer division drops the remainder");
    assert_eq!(scratch.eval("print(1 / 2)", &["--quiet"]).succeeds(), "0\n");
    scratch.eval("nope", &["--quiet"]).ends_with(1, "error: <-e>:1:1: unknown name `nope`");
}

#[test]
fn a_script_reads_beside_itself_first_and_writes_to_the_working_folder() {
    let scratch = Scratch::default();
    let setup = r#"for name in ["a", "b"] { save(image(1, 1), name + ".png"); } save(image(2, 1), "scene/a.png");"#;
    scratch.eval(setup, &[]).succeeds();
    scratch.write("scene/easing.rhai", "export const OWN = true;");
    scratch.write(
        "scene/main.rhai",
        r#"import "easing" as easing;
           print([easing::OWN, image("a.png").width, image("b.png").width]);
           save(image(1), "copy.png");"#,
    );
    assert_eq!(scratch.run(&["scene/main.rhai"]).succeeds(), "[true, 2, 1]\n");
    assert!(scratch.path("copy.png").exists());
}

#[test]
fn a_script_writes_outside_the_working_folder_only_where_allowed() {
    let scratch = Scratch::default();
    std::fs::create_dir(scratch.path("inside")).unwrap();
    let run = |code: &str, options: &[&str]| {
        Outcome::of(crate::common::simrun_in(&scratch.path("inside")).args(["-e", &counter_and(code)]).args(options))
    };
    let save = r#"save(im, "../other/a.png");"#;
    run(save, &[]).ends_with(1, "--allow-write");
    run(r#"record("sub/../../other"); run(1);"#, &[]).ends_with(1, "--allow-write");
    run(save, &["--allow-write", "../oth"]).ends_with(1, "--allow-write");
    assert_eq!(scratch.names_in("."), ["inside"]);

    run(save, &["--allow-write", "../other"]).succeeds();
    run("run(1);", &["--out", "../other"]).succeeds();
    assert_eq!(scratch.names_in("other"), ["a.png", "frame_00000.png"]);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_no_way_out_of_the_working_folder() {
    let (scratch, outside) = (Scratch::default(), Scratch::default());
    std::os::unix::fs::symlink(outside.root(), scratch.path("door")).unwrap();
    scratch.eval(r#"save(image(1, 1), "door/a.png")"#, &[]).ends_with(1, "--allow-write");
    assert!(outside.names_in(".").is_empty());
}

#[test]
fn a_closed_pipe_ends_the_script_quietly() {
    let scratch = Scratch::default();
    let mut child = start(&scratch, &["-e", "loop { print(1); }"]);
    drop(child.stdout.take());
    Outcome::from(child.wait_with_output().unwrap()).succeeds();
}

#[cfg(unix)]
fn interrupt(child: Child) -> Outcome {
    // The shell's own `kill`, because small systems have no program of that name.
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success());
    child.wait_with_output().unwrap().into()
}

#[cfg(unix)]
#[test]
fn ctrl_c_gives_status_130_and_cannot_be_caught() {
    let scratch = Scratch::default();
    interrupt(start(&scratch, &["-e", "print(1); loop { try { loop {} } catch {} }"])).ends_with(130, "interrupted");
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_only_whole_frames() {
    let scratch = Scratch::default();
    let script = counter_and("fn F1() { if frame == 3 { print(frame); } } run(1000000000);");
    interrupt(start(&scratch, &["-e", &script, "--out", "frames"])).ends_with(130, "interrupted");
    let names = scratch.names_in("frames");
    assert!(names.len() >= 3);
    assert_eq!(names, frame_names(0..names.len() as u32));
    for name in names {
        assert_eq!(scratch.picture(&format!("frames/{name}")).dimensions(), (4, 2));
    }
}

#[test]
fn completions_name_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Scratch::default().run(&["--completions", shell]).succeeds().contains("max-seconds"), "{shell}");
    }
}
