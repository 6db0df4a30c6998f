//! Path tracing from the command line. Its physics is tested by the scenes in `tests/scenes/render`.

use crate::common::{Outcome, Scratch};

/// Something of each kind that can be seen, in motion.
const EVERYTHING: &str = r#"
    gravity(9.81); ground(); yes dynamic;
    let b = ball(0.3, #{ mass: 1, glass: 1.5, position: [0, 1, 0], speed: [3, 0, 0], trail: 5 });
    spring(b, [0, 2, 0], #{ stiffness: 5 });
    torus(0.3, 0.1, #{ mass: 1, metal: 1, position: [1, 1, 0], speed_rota: [9, 0, 0] });
    cube(0.2, #{ glow: 9, position: [-1, 0.5, 0], texture: image(4, 4, |x, y| x % 2) });
    attach(vertex(grid(5, 5, 1, 1, #{ mass: 0.2, spring: [50, 0], position: [0, 1.5, -1] }), 0));
    rope([-1, 1, 0], [-1, 1, 1], 6, #{ mass: 1 });
    emitter(#{ rate: 600, spread: 1, blend: "add", trail_each: 3, position: [0, 0.2, 1] });
    fluid(#{ plane: [[0, 1, 0], -0.1] });
    sky(picture(16, 8, |x, y| 3 * noise(x, y) ** 2));
    view(#{ shutter: 0.5, aperture: 0.05, bloom: 0.2, tone: "film" });
    fn F3() { text("t", 2, 2); }
    run(4);"#;
const SMALL: [&str; 5] = ["--size", "64x36", "--samples", "6", "--quiet"];

#[test]
fn frames_are_the_same_on_any_threads_and_however_the_work_is_split() {
    let scratch = Scratch::default();
    let render = |folder: &str, options: &[&str], simd: &str| {
        let mut command = scratch.simrun();
        command.args(["-e", EVERYTHING, "--out", &format!("{folder}/#.png")]).args(SMALL).args(options);
        Outcome::of(command.env("SIMRUN_SIMD", simd)).succeeds();
    };
    render("whole", &["--rays", "--threads", "1"], "on");
    render("parts", &["--rays", "--threads", "3", "--from", "1", "--every", "2"], "off");
    render("parts", &["--rays", "--resume"], "on");
    render("quick", &[], "on");
    for frame in 0..4 {
        let picture = |folder: &str| scratch.picture(&format!("{folder}/{frame}.png"));
        assert!(picture("whole") == picture("parts") && picture("whole") != picture("quick"), "frame {frame}");
    }
}

#[test]
fn a_plain_scene_is_about_as_bright_as_in_the_quick_renderer_and_a_figure_stays_a_figure() {
    let solids = "ball(0.5, #{ mass: 1 }); cube(0.8, #{ position: [1.2, 0, 0] });";
    let flat = "disc(1); yes planar;";
    for scene in
        [solids, &format!("{solids} ground(#{{ position: [0, -0.5, 0] }});"), &format!("{solids} light();"), flat]
    {
        let scratch = Scratch::default();
        let code = format!("{scene} print(shot(64, 36).mean.g); yes rays; samples(8); print(shot(64, 36).mean.g);");
        let levels: Vec<f64> = scratch.eval(&code, &[]).succeeds().lines().map(|line| line.parse().unwrap()).collect();
        assert!((levels[1] - levels[0]).abs() < if scene == flat { 1e-9 } else { 0.03 }, "{scene}: {levels:?}");
    }
}

#[test]
fn a_limit_stops_a_frame_in_its_middle_and_writes_none_of_it() {
    let scratch = Scratch::default();
    let options = ["--rays", "--samples", "65536", "--out", "frames", "--max-seconds", "0.5"];
    scratch.eval("ball(1); ground(); run(2);", &options).ends_with(1, "0.5");
    assert!(!scratch.path("frames/frame_00000.png").exists());
    scratch.eval("ball(1); yes rays; shot(8000, 8000);", &["--max-memory", "4G"]).ends_with(1, "memory");
    scratch.eval("samples(0);", &[]).ends_with(1, "a whole number from 1 to 65536");
}

#[cfg(unix)]
#[test]
fn a_terminal_shows_the_time_left_and_ctrl_c_returns_to_the_prompt() {
    use crate::common::pty::{CTRL_C, PROMPT, Repl};
    let scratch = Scratch::default();
    let mut repl = Repl::open(&scratch);
    repl.press("ball(1); yes rays; samples(65536); shot();\r");
    repl.await_text("tracing frame 1 of 1");
    repl.await_text(" left");
    repl.press(CTRL_C);
    repl.await_text(PROMPT);
}
