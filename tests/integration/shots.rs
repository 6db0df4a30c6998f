//! `shot`, compared with the frames that the same scene writes.

use crate::common::Scratch;

const SOLID: &str = "ground(); ball(0.5, #{ mass: 1, position: [0, 2, 0], speed: [3, 0, 0], trail: 9, label: \"b\" });";
const FLAT: &str = "yes planar; disc(0.5, #{ mass: 1, speed: [3, 0, 0] }); ground(#{ position: [0, -2, 0] });";
const FALL: &str = "gravity(9.81); yes dynamic;";
const OPTIONS: [&str; 5] = ["--size", "96x64", "--quiet", "--out", "frames/#.png"];

#[test]
fn a_shot_is_the_frame_that_shows_the_same_moment() {
    for scene in [SOLID, FLAT, &format!("{FLAT} background(\"transparent\");")] {
        let scratch = Scratch::default();
        let marks = "fn F3() { text(frame, 5, 5); line([0, 0, 0], [1, 1, 0]); }";
        scratch.eval(&format!("{scene} {FALL} {marks} run(4); save(shot(), \"shot.png\");"), &OPTIONS).succeeds();
        assert!(scratch.picture("shot.png") == scratch.picture("frames/3.png"), "{scene}");
    }
}

#[test]
fn shots_in_any_callback_change_no_frame() {
    let edits = "let c = cube(1, #{ mass: 1, position: [-2, 1, 0] }); rod(c, [-2, 3, 0]);
                 fn F5() { position vertex(0) vol(c) += vec(0.1, 0, 0); peek(); position vertex(1) vol(c) += vec(0, 0.1, 0); }";
    for scene in [format!("{SOLID} {edits}"), format!("{FLAT} fn F5() {{ peek(); }}")] {
        let frames = |peek: &str| {
            let scratch = Scratch::default();
            let code = format!(
                "fn peek() {{ {peek} }} {scene} {FALL} peek(); fn F1() {{ peek(); }} fn F2() {{ text(random(), 5, 5); peek(); }}
                 fn F3() {{ peek(); }} run(3); peek(); run(3); print(energy());"
            );
            let printed = scratch.eval(&code, &OPTIONS).succeeds();
            (printed, (0..6).map(|frame| scratch.picture(&format!("frames/{frame}.png"))).collect::<Vec<_>>())
        };
        assert!(frames("") == frames("shot(20, 50);"), "{scene}");
    }
}

#[test]
fn a_shot_shows_the_volumes_with_alpha_while_the_frames_show_an_image() {
    let code = r#"
        background("transparent"); view(#{ eye: [0, 0, 9], aim: [0, 0, 0], ortho: 4 });
        let b = ball(1, #{ color: "red", mass: 1 }); yes dynamic;
        display(image(40, 30, "blue"));
        assert(shot().dim == [40, 30] && shot(64, 64).dim == [64, 64]);
        fn F2() { assert_near(shot(64, 64).mean.a, PI / 16, 0.002, "the ball alone, without the last frame's text"); }
        fn F3() { text("caption", 0, 0, #{ size: 20 }); }
        run(2); F2();
        b.position = [100, 0, 0];
        assert(shot(8, 8).max.a == 0);
        text("I", 20, 0, #{ size: 50, color: "lime", halo: false });
        assert(shot(64, 64).max == rgba(0, 1, 0, 1));"#;
    Scratch::default().eval(code, &[]).succeeds();
}

#[test]
fn impossible_shots_are_refused() {
    let scratch = Scratch::default();
    scratch.eval("shot(0, 5)", &[]).ends_with(1, "the width of `shot`");
    scratch.eval("shot(5)", &[]).ends_with(1, "write `shot()` or `shot(width, height)`");
    scratch.eval("shot(100000, 100000)", &[]).ends_with(1, "at most 64 megapixels");
    scratch.eval("shot(8000, 8000)", &["--max-memory", "300M"]).ends_with(1, "would pass the limit");
}
