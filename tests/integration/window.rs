//! The window, on a virtual screen of its own, worked by xdotool.

use crate::common::pty::{CTRL_D, PROMPT, Repl};
use crate::common::{Running, SIMRUN, Scratch, eventually};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// 50 pixels to the metre, with the origin at pixel (320, 180).
const STAGE: &str =
    "view(#{ eye: [0, 0, 10], aim: [0, 0, 0], ortho: 7.2 }); yes dynamic; let b = ball(0.5, #{ mass: 1 });";

struct Desk {
    simrun: Option<Running>,
    _server: Running,
    display: String,
    scratch: Scratch,
}

impl Desk {
    fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-noreset", "-nolisten", "tcp"]);
        let mut server =
            Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("cannot start Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { simrun: None, _server: server, display: format!(":{number}"), scratch: Scratch::default() }
    }

    /// Both streams go to one log.
    fn playing(scene: &str, options: &[&str]) -> Self {
        let mut desk = Self::new();
        desk.scratch.write("scene.rhai", scene);
        let (log, mut command) = (File::create(desk.scratch.path("log")).unwrap(), Command::new(SIMRUN));
        command.args(["scene.rhai", "--size", "640x360"]).args(options).current_dir(desk.scratch.root());
        command.env("DISPLAY", &desk.display).env_remove("WAYLAND_DISPLAY").env_remove("SIMRUN_NO_WINDOW");
        desk.simrun = Some(Running(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()));
        desk.focus();
        desk
    }

    fn try_to(&self, actions: &str) -> bool {
        Command::new("xdotool")
            .args(actions.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap()
            .status
            .success()
    }

    fn focus(&self) {
        eventually("a window opens", || {
            self.try_to("search --onlyvisible --name simrun windowmove 0 0 windowfocus --sync")
        });
    }

    #[track_caller]
    fn act(&self, actions: &str) {
        assert!(self.try_to(actions), "{actions}");
    }

    fn log(&self) -> String {
        fs::read_to_string(self.scratch.path("log")).unwrap()
    }

    /// Waits for a text after all that has been printed so far.
    #[track_caller]
    fn expect(&self, text: &str, cause: impl FnOnce()) {
        let before = self.log().len();
        cause();
        eventually(text, || self.log()[before..].contains(text));
    }

    #[track_caller]
    fn expect_after(&self, actions: &str, text: &str) {
        self.expect(text, || self.act(actions));
    }

    fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let arguments = format!(
            "-v error -f x11grab -draw_mouse 0 -video_size 2x2 -i {}+{x},{y} -frames:v 1 -f rawvideo -pix_fmt rgb24 -",
            self.display
        );
        let bytes = Command::new("ffmpeg").args(arguments.split(' ')).stdin(Stdio::null()).output().unwrap().stdout;
        [bytes[0], bytes[1], bytes[2]]
    }

    fn leave(mut self) -> String {
        self.act("key Escape");
        let simrun = &mut self.simrun.as_mut().unwrap().0;
        eventually("simrun ends", || simrun.try_wait().unwrap().is_some());
        assert!(simrun.wait().unwrap().success());
        self.log()
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn a_ball_is_dragged_and_the_camera_orbits_and_zooms() {
    let report = "fn F3() { let w = mouse.world; print(`ball ${fixed(b.position.x, 1)} ${fixed(b.position.y, 1)}, mouse ${mouse.x} ${mouse.down} ${mouse.vol} at ${fixed(w.x, 1)} ${w.z < -1}`); }";
    let desk = Desk::playing(&format!("{STAGE} b.color = \"red\"; {report} interaction; print(\"after\");"), &[]);
    desk.expect_after("mousemove 320 180 mousedown 1", "mouse 320.0 true vol(1)");
    desk.expect_after("mousemove 420 130", "ball 2.0 1.0");
    eventually("the ball is seen there", || matches!(desk.pixel(420, 130), [150..=255, 0..90, 0..90]));
    desk.expect_after("mouseup 1 mousemove 520 180", "mouse 520.0 false  at 4.0 false");
    desk.expect_after("click 4", "at 3.");
    desk.expect_after("mousemove 600 180 mousedown 1 mousemove 520 180 mouseup 1", "true\n");
    assert!(desk.leave().ends_with("after\n"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn keys_reach_the_script_and_work_the_controls() {
    let callbacks = "fn on_key(name) { simulate(1); print(`heard ${name}`); } fn F5() { print(`frame ${frame} ${key(\"left\")}`); }";
    let desk = Desk::playing(&format!("{STAGE} print(\"begin\"); {callbacks} interaction;"), &[]);
    desk.expect_after("keydown Left", "true");
    desk.expect_after("keyup Left", "false");
    desk.expect_after("key space", "heard space");
    desk.expect_after("key ctrl+space a", "heard a");
    let frames = || desk.log().matches("frame").count();
    let paused_at = frames();
    desk.expect_after("key ctrl+period", "frame");
    desk.expect_after("key b", "heard b");
    assert_eq!(frames(), paused_at + 1);
    desk.expect_after("key ctrl+space ctrl+r", "begin\nframe 0");
    desk.leave();
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn sliders_act_at_once_or_by_a_restart_and_the_mouse_paints() {
    let scene = r#"param("live", 1, #{ min: 0, max: 4 }); print(`fixed ${param("fixed", 0.5, #{ min: 0, max: 2 })}`);
        let im = image(64, 36); brush(im, #{ radius: 2, color: "lime" });
        fn F3() { print(`live ${param("live")} green ${(color pixel(40, 20) image(im)).g}`); } run(1);"#;
    let desk = Desk::playing(scene, &["--window"]);
    desk.expect_after("mousemove 305 205 mousedown 1 mousemove 505 205 mouseup 1", "live 1 green 1");
    desk.expect_after("mousemove 129 42 click 1", "live 3 green 1");
    desk.expect_after("mousemove 100 75 mousedown 1 mousemove 300 75 mouseup 1", "fixed 2.0\nlive 3 green 0");
    desk.leave();
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn the_mouse_stirs_without_painting() {
    let scene = r#"let im = image(64, 36, #{ dynamic_flow: 1, dynamic_shift: 1 }); yes dynamic; yes image;
        fn F3() {
            let moves = [im.flow, im.shift].map(|it| it.max.r > 0.1 && it.max.r > -it.min.r);
            print(`moves right ${moves}, white ${im.color.max.r}`);
        }
        run(1);"#;
    let desk = Desk::playing(scene, &["--window"]);
    desk.expect_after(
        "mousemove 205 205 mousedown 1 mousemove 405 205 sleep 0.3 mouseup 1",
        "moves right [true, true], white 0",
    );
    desk.leave();
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn the_prompt_stays_live_while_the_window_plays() {
    let desk = Desk::new();
    let mut repl = Repl::spawn_with(&desk.scratch, &["--size", "640x360"], &[("DISPLAY", &desk.display)]);
    repl.await_prompt(PROMPT);
    repl.ask(STAGE);
    repl.ask("interaction");
    desk.focus();
    repl.ask("b.color = \"blue\"");
    eventually("the ball turns blue", || matches!(desk.pixel(320, 180), [0..90, 0..90, 150..=255]));
    for (input, message) in [
        ("let mark = frame + 20; fn F3() { if frame == mark { print(`still ${\"playing\"}`); } }", "still playing"),
        ("fn F3() { b.mass = -1; }", "cannot be -1"),
    ] {
        // The frame may run before or after the next prompt appears.
        if !repl.ask(input).contains(message) {
            repl.await_text(message);
        }
    }
    assert_eq!(repl.ask("b.mass"), "1.0");
    repl.press(CTRL_D);
    repl.0.exp_eof().unwrap();
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn saving_reloads_and_after_an_error_the_last_good_scene_plays_on() {
    let scene = |word: &str| format!("{STAGE} fn F3() {{ print(\"{word}\"); }} interaction;");
    let desk = Desk::playing(&scene("first"), &["--watch"]);
    let save = |text: &str| {
        desk.scratch.write("scene.tmp", text);
        fs::rename(desk.scratch.path("scene.tmp"), desk.scratch.path("scene.rhai")).unwrap();
    };
    desk.expect("first", || ());
    desk.expect("second", || save(&scene("second")));
    for (broken, message) in [
        ("ball(", "error: scene.rhai:1:5: expected ')'"),
        ("fn F3() { if frame == 3 { oops } } interaction;", "in frame 3"),
    ] {
        desk.expect(message, || save(broken));
        desk.expect("second", || ());
    }
    desk.expect("third", || desk.scratch.write("scene.rhai", scene("third")));
    desk.leave();
}

#[test]
fn a_screen_that_does_not_answer_leaves_a_run_without_a_window() {
    let scratch = Scratch::default();
    let mut command = scratch.simrun();
    command
        .env_remove("SIMRUN_NO_WINDOW")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .env("WAYLAND_DISPLAY", scratch.path("no-socket"));
    let outcome = crate::common::Outcome::of(command.args(["-e", "interaction(7); interaction(2); print(frame);"]));
    outcome.ends_with(0, "cannot open a window");
    assert_eq!(outcome.stdout, "9\n");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn the_platformer_is_played_with_the_keys() {
    // The scene is told that a player is there, or it would begin to play by itself.
    let report = "has_player = true; fn F5() { print(`x ${fixed(hero.position.x, 0)} high ${hero.position.y > 2}`); } interaction(";
    let desk = Desk::playing(&include_str!("../../scripts/platformer.rhai").replace("interaction(", report), &[]);
    desk.expect_after("keydown Left", "x -3 high false");
    desk.expect_after("keyup Left key space", "x -3 high true");
    // The second coin lies at the top of the stairs.
    desk.expect_after("keydown Right", "coin 2 of 7");
    desk.act("keyup Right");
    desk.leave();
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn the_slingshot_is_played_with_the_mouse() {
    let report = "has_player = true; fn F5() { print(`pull ${fixed(pull.length(), 1)}`); } interaction(";
    let desk = Desk::playing(&include_str!("../../scripts/slingshot.rhai").replace("interaction(", report), &[]);
    // The fork is at pixel (85, 252), so this pulls back and down as far as it goes.
    desk.expect_after("mousemove 85 252 mousedown 1 mousemove 10 282", "pull 1.8");
    desk.expect_after("mouseup 1", "a plank breaks");
    let log = desk.leave();
    assert!(log.contains("shot 1") && !log.contains("shot 2"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ffmpeg"]
fn a_paused_frame_is_path_traced() {
    // Only rays can show the red wall behind the camera in the mirror.
    let mirror = "sky(\"white\"); b.metal = 1; b.roughness = 0; b.color = \"white\"; yes rays; samples(4);
                  box(9, 9, 1, #{ color: \"red\", position: [0, 0, 20], shine: 0 });
                  view(#{ ortho: false });";
    let desk = Desk::playing(&format!("{STAGE} {mirror} fn F3() {{ print(\"frame\"); }} interaction;"), &[]);
    desk.expect("frame", || {});
    eventually("the sky is seen in the mirror", || matches!(desk.pixel(320, 180), [200..=255, 200..=255, 200..=255]));
    desk.act("key space");
    eventually("the wall is seen in the mirror", || matches!(desk.pixel(320, 180), [200..=255, 0..60, 0..60]));
    desk.leave();
}
