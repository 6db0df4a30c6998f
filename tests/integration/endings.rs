//! What becomes of each kind of output when a run is ended by a signal or by a full disk.

use crate::animations::file::GlbFile;
use crate::common::{Outcome, Running, SIMRUN, Scratch, eventually};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

const SIGNALS: [(&str, i32); 3] = [("INT", 130), ("TERM", 143), ("HUP", 129)];
const NOISE: &str = "image(96, 96, |x, y| rgb(noise(x, y), noise(y, x), noise(x, y, 9)))";
/// One call into Rhai that takes hours, and cannot be interrupted.
const UNSTOPPABLE: &str = "let s = \"\"; s.pad(1 << 24, 'x'); let a = []; a.pad(1 << 20, s); READY; a.sort();";
const READY: &str = "row(\"ready.csv\", #{ a: 1 })";

/// A scene that shows nine frames, and runs `stall` in the tenth.
fn stalling_scene(stall: &str) -> String {
    let step = "trace(\"n\", frame); color image(1) = frame / 9.0;";
    let stall = stall.replace("READY", READY);
    format!("image(8, 8); fps(25); fn F3() {{ {step} if frame == 9 {{ {stall} }} }} run(99);")
}

/// A run in the background, which keeps its messages in a folder of their own.
struct Job {
    process: Running,
    logs: Scratch,
}

impl Job {
    /// Runs `scene.rhai` from a shell line in which `$0` is simrun, and waits until the scene writes `ready.csv`.
    fn start(scratch: &Scratch, scene: &str, line: &str) -> Self {
        scratch.write("scene.rhai", scene);
        let (logs, mut command) = (Scratch::default(), Command::new("sh"));
        command.args(["-c", line, SIMRUN]).current_dir(scratch.root()).env("SIMRUN_NO_WINDOW", "1");
        command.stdout(File::create(logs.path("stdout")).unwrap()).stderr(File::create(logs.path("stderr")).unwrap());
        let process = Running(command.spawn().unwrap());
        eventually("the scene is ready", || scratch.path("ready.csv").exists());
        Self { process, logs }
    }

    fn signal(&self, name: &str) {
        send(name, &self.process.0.id().to_string());
    }

    fn outcome(mut self) -> Outcome {
        eventually("simrun ends", || self.process.0.try_wait().unwrap().is_some());
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| text_of(&self.logs, name));
        Outcome { status: self.process.0.wait().unwrap().code(), stdout, stderr }
    }
}

fn send(signal: &str, process_id: &str) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{signal} {process_id}")).status().unwrap().success());
}

fn text_of(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

fn gif_length(scratch: &Scratch, name: &str) -> usize {
    let mut film = gif::DecodeOptions::new().read_info(File::open(scratch.path(name)).unwrap()).unwrap();
    std::iter::from_fn(|| film.read_next_frame().unwrap().map(drop)).count()
}

fn video_length(scratch: &Scratch, name: &str) -> usize {
    let options = "-v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0";
    let output = Command::new("ffprobe").args(options.split(' ')).arg(scratch.path(name)).output().unwrap();
    assert!(output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

/// Runs `scene.rhai` from a shell line in which `$0` is simrun.
fn run_line(scratch: &Scratch, scene: &str, line: &str) -> Outcome {
    scratch.write("scene.rhai", scene);
    Command::new("sh").args(["-c", line, SIMRUN]).current_dir(scratch.root()).output().unwrap().into()
}

#[test]
fn a_signal_closes_every_output_even_with_one_thread() {
    for (signal, status) in SIGNALS {
        let scratch = Scratch::default();
        let scene = format!("record(\"last.png\"); {}", stalling_scene("READY; loop {}"));
        let line = "exec \"$0\" scene.rhai --threads 1 --out a.gif --csv a.csv --plot plot.png";
        let job = Job::start(&scratch, &scene, line);
        job.signal(signal);
        job.outcome().ends_with(status, "interrupted");
        assert_eq!(scratch.names_in("."), ["a.csv", "a.gif", "last.png", "plot.png", "ready.csv", "scene.rhai"]);
        assert_eq!((gif_length(&scratch, "a.gif"), text_of(&scratch, "a.csv").lines().count()), (9, 11));
        assert_eq!((scratch.picture("last.png").width(), scratch.picture("plot.png").width()), (8, 1280));
    }
}

#[test]
fn closing_does_not_need_the_thread_of_the_script() {
    for (signal, status) in SIGNALS {
        let scratch = Scratch::default();
        let scene = format!("record(\"frames\"); {}", stalling_scene(UNSTOPPABLE));
        let line = "exec \"$0\" scene.rhai --threads 1 --out a.gif --csv a.csv --plot plot.png";
        let job = Job::start(&scratch, &scene, line);
        // The wait for these rows gives the script time to begin its sort.
        eventually("the earlier rows", || text_of(&scratch, "a.csv").lines().count() == 10);
        job.signal(signal);
        job.outcome().ends_with(status, "interrupted");
        assert_eq!(scratch.names_in("."), ["a.csv", "a.gif", "frames", "plot.png", "ready.csv", "scene.rhai"]);
        assert_eq!((gif_length(&scratch, "a.gif"), scratch.names_in("frames").len()), (9, 9));
        assert_eq!((text_of(&scratch, "a.csv").lines().count(), scratch.picture("plot.png").width()), (11, 1280));
    }
}

#[test]
fn a_signal_leaves_an_animation_of_the_frames_so_far() {
    for stall in ["READY; loop {}", UNSTOPPABLE] {
        let (scratch, scene) = (Scratch::default(), format!("ball(1); {}", stalling_scene(stall)));
        let job = Job::start(&scratch, &scene, "exec \"$0\" scene.rhai --out a.glb");
        job.signal("INT");
        job.outcome().ends_with(130, "interrupted");
        assert_eq!(GlbFile::read(&scratch, "a.glb").frame_count(), 9);
    }
}

#[test]
fn a_signal_closes_the_outputs_of_a_repl_that_waits_for_input() {
    for (signal, status) in [("TERM", 143), ("HUP", 129)] {
        let scratch = Scratch::default();
        let scene = format!("image(8, 8); fps(25); fn F3() {{ trace(\"n\", frame); }} run(9); {READY};");
        // A pipe that is also open for writing never ends.
        let line = "mkfifo input; exec \"$0\" scene.rhai -i --threads 1 --out a.gif --plot plot.png <> input";
        let job = Job::start(&scratch, &scene, line);
        job.signal(signal);
        assert_eq!(job.outcome().status, Some(status));
        assert_eq!(scratch.names_in("."), ["a.gif", "input", "plot.png", "ready.csv", "scene.rhai"]);
    }
}

#[test]
fn under_nohup_a_run_outlives_its_terminal() {
    let scratch = Scratch::default();
    let scene = stalling_scene("READY; while files(\"go\").is_empty() { sleep(0.01); } sleep(0.2);");
    let job = Job::start(&scratch, &scene, "trap '' HUP; exec \"$0\" scene.rhai --quiet --out a.gif");
    job.signal("HUP");
    scratch.write("go", "");
    job.outcome().succeeds();
    assert_eq!(gif_length(&scratch, "a.gif"), 99);
}

#[test]
fn rows_reach_the_disk_while_the_script_is_busy_and_survive_a_kill() {
    let scratch = Scratch::default();
    scratch.write("a.csv", "from before");
    let job = Job::start(&scratch, &stalling_scene("READY; loop {}"), "exec \"$0\" scene.rhai --threads 1 --csv a.csv");
    eventually("nine rows", || text_of(&scratch, "a.csv").lines().count() == 10);
    job.signal("KILL");
    assert_eq!(job.outcome().status, None);
    assert!(text_of(&scratch, "a.csv").ends_with(",8\n"));
}

/// A limit on the size of files makes writes fail as a full disk does. Each case names the files that it would replace.
fn assert_full_disk_keeps(old_files: &[&str], scene: &str, options: &str, message: &str) {
    for trap in ["trap '' XFSZ;", ""] {
        let scratch = Scratch::default();
        old_files.iter().for_each(|name| scratch.write(name, "from before"));
        let outcome = run_line(&scratch, scene, &format!("{trap} ulimit -f 4; exec \"$0\" scene.rhai {options}"));
        outcome.ends_with(1, message);
        outcome.ends_with(1, "File too large");
        assert_eq!(outcome.stderr.matches("error: ").count(), 1, "{outcome:?}");
        assert_eq!(scratch.names_in("."), [old_files, &["scene.rhai"]].concat());
        assert!(old_files.iter().all(|name| text_of(&scratch, name) == "from before"), "{scene}");
    }
}

#[test]
fn a_full_disk_is_an_error_that_keeps_the_old_file() {
    let (film, traces) = (format!("{NOISE}; run(9)"), "fn F3() { trace(\"a\", frame); } run(9)");
    for (name, scene, options) in [
        ("frame_0.png", film.as_str(), "--out frame_#.png --frames 1"),
        ("a.png", &film, "--out a.png"),
        ("a.gif", &film, "--out a.gif --threads 1"),
        ("a.png", traces, "--plot a.png"),
        ("a.tiff", &format!("save({NOISE}, \"a.tiff\")"), ""),
        ("a.glb", "save(ball(1), \"a.glb\")", ""),
        ("a.glb", "ball(1); run(2)", "--out a.glb"),
    ] {
        assert_full_disk_keeps(&[name], scene, options, &format!("cannot write {name}"));
    }
    assert_full_disk_keeps(&["a.mtl", "a.obj"], "save(ball(1), \"a.obj\")", "", "cannot write a.obj");
}

#[test]
fn a_full_disk_leaves_a_table_with_the_whole_rows_that_fit() {
    for (scene, options) in [
        ("fn F3() { trace(\"n\", frame); } run(20000)", "--csv a.csv"),
        ("for n in 0..20000 { row(\"a.csv\", #{ a: \"text\", b: 1, n: n }); }", ""),
    ] {
        let scratch = Scratch::default();
        let outcome = run_line(&scratch, scene, &format!("ulimit -f 4; exec \"$0\" scene.rhai {options}"));
        outcome.ends_with(1, "cannot write a.csv: File too large");
        assert_eq!(outcome.stderr.matches("error: ").count(), 1, "{outcome:?}");
        let table = text_of(&scratch, "a.csv");
        assert!(table.len() > 2000 && table.ends_with('\n'), "{table}");
        assert!(table.lines().skip(1).enumerate().all(|(n, row)| row.ends_with(&format!(",{n}"))), "{table}");
    }
}

#[test]
fn a_last_print_that_does_not_fit_is_an_error() {
    let scene = "let text = \"\"; text.pad(9999, 'x'); print(text)";
    run_line(&Scratch::default(), scene, "ulimit -f 4; exec \"$0\" scene.rhai > log").ends_with(1, "cannot print");
}

#[test]
fn a_film_that_has_failed_does_not_start_again_without_its_beginning() {
    let scene = format!("{NOISE}; fps(25); try {{ run(99); }} catch {{}} color image(1) = \"red\"; run(2);");
    assert_full_disk_keeps(&["a.gif"], &scene, "--out a.gif", "cannot write a.gif");
}

/// Writes `bin/ffmpeg`, a shell script that the line finds first if it starts with `PATH=bin:$PATH`.
fn mock_ffmpeg(scratch: &Scratch, body: &str) {
    scratch.write("bin/ffmpeg", format!("#!/bin/bash\n[ \"$1\" = -version ] && exit\n{body}\n"));
    fs::set_permissions(scratch.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_torn_video_is_an_error_though_ffmpeg_reports_success() {
    for (name, start) in
        [("a.mp4", r"\0\0\0\10ftyp\0\0\0\0mdat"), ("a.webm", r"\32\105\337\243\200\30\123\200\147\377")]
    {
        let scratch = Scratch::default();
        scratch.write(name, "from before");
        mock_ffmpeg(&scratch, &format!("wc -c; output=${{@: -1}}; printf '{start}' > \"${{output#file:}}\""));
        let outcome =
            run_line(&scratch, "image(8, 8); run(2)", &format!("PATH=bin:$PATH \"$0\" scene.rhai --out {name}"));
        outcome.ends_with(1, &format!("cannot write {name}: ffmpeg left it incomplete"));
        assert_eq!(scratch.names_in("."), [name, "bin", "scene.rhai"]);
        assert_eq!(text_of(&scratch, name), "from before");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_full_disk_keeps_the_old_video() {
    for name in ["a.mp4", "a.webm"] {
        let (scene, message) = (format!("{NOISE}; run(9)"), format!("cannot write {name}"));
        assert_full_disk_keeps(&[name], &scene, &format!("--out {name}"), &message);
    }
}

/// A job scheduler signals every process of the job.
#[test]
#[ignore = "needs ffmpeg"]
fn a_video_is_closed_when_ffmpeg_gets_the_signal_too() {
    for ((signal, status), name) in SIGNALS.into_iter().zip(["a.mp4", "a.mp4", "a.webm"]) {
        let scratch = Scratch::default();
        mock_ffmpeg(&scratch, "echo $$ > bin/id; PATH=${PATH#bin:} exec ffmpeg \"$@\"");
        let line = format!("PATH=bin:$PATH exec \"$0\" scene.rhai --threads 1 --out {name}");
        let job = Job::start(&scratch, &stalling_scene("READY; loop {}"), &line);
        eventually("ffmpeg starts", || fs::read_to_string(scratch.path("bin/id")).is_ok_and(|id| id.ends_with('\n')));
        send(signal, text_of(&scratch, "bin/id").trim());
        job.signal(signal);
        job.outcome().ends_with(status, "interrupted");
        assert_eq!(scratch.names_in("."), [name, "bin", "ready.csv", "scene.rhai"]);
        assert_eq!(video_length(&scratch, name), 9);
    }
}
