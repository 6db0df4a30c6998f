//! `--out page.html`, with a stand-in for the player. The tests in `web/tests` play the real one in a browser.

use crate::common::{Outcome, Scratch};
use serde_json::{Value, json};
use std::fs;

const BEFORE: &str = r#"<p>before</p><script type="application/json" id="scene">"#;
const AFTER: &str = "</script><p>after</p>";

fn export(scratch: &Scratch, arguments: &[&str]) -> Outcome {
    scratch.write("player", format!("{BEFORE}null{AFTER}"));
    Outcome::of(scratch.simrun().env("SIMRUN_PLAYER", "player").args(arguments).args(["--out", "page.html"]))
}

fn scene_in_page(scratch: &Scratch) -> Value {
    let page = fs::read_to_string(scratch.path("page.html")).unwrap();
    let json = page.strip_prefix(BEFORE).and_then(|rest| rest.strip_suffix(AFTER)).unwrap();
    assert!(!json.contains('<'), "{json}");
    serde_json::from_str(json).unwrap()
}

#[test]
fn a_page_holds_the_script_as_text_and_its_options() {
    let scratch = Scratch::default();
    let script = r#"print("</script><!--"); param("n", 1);"#;
    scratch.write("private/lesson.rhai", script);
    let outcome = export(&scratch, &["private/lesson.rhai", "--set", "n=2", "--seed", "-3", "--size", "64x48"]);
    outcome.ends_with(0, "");
    assert_eq!(outcome.stdout, "");
    let expected = json!({
        "version": 1, "name": "lesson.rhai", "script": script, "files": [], "set": [["n", "2"]], "seed": "-3", "size": [64, 48]
    });
    assert_eq!(scene_in_page(&scratch), expected);
}

#[test]
fn a_page_holds_an_exr_file_as_radiance_hdr() {
    let scratch = Scratch::default();
    let code = r#"save(picture(2, 1, 3), "sky.exr"); save(picture(2, 1, rgba(1, 1, 1, 0.5)), "veil.exr");"#;
    scratch.eval(code, &[]).succeeds();
    scratch.write("a.rhai", r#"sky(picture("sky.exr"));"#);
    export(&scratch, &["a.rhai"]).ends_with(0, "sky.exr");
    // This is #?RADIANC in Base64.
    assert!(scene_in_page(&scratch)["files"].to_string().contains("Iz9SQURJQU5D"));
    scratch.write("b.rhai", r#"picture("veil.exr");"#);
    export(&scratch, &["b.rhai"]).ends_with(1, "veil.exr, an EXR file with alpha");
}

#[test]
fn a_page_holds_what_the_scene_reads_or_names_and_nothing_else() {
    let scratch = Scratch::default();
    let pictures = ["in/7.png", "in/on_key.png", "in/parts/skin.png", "in/unused.png", "in/made.png", "common.png"];
    scratch.eval(&format!("for name in {pictures:?} {{ save(image(2, 2), name); }}"), &[]).succeeds();
    scratch.write("in/notes.txt", "private");
    scratch.write("in/parts/late.rhai", r#"fn skin() { picture("skin.png") }"#);
    let script = r#"
        save(picture("../common.png"), "made.png"); picture("made.png"); print("notes.txt");
        fn F2() { if frame == 7 { picture(`${frame}.png`); } row("log.csv", #{ a: 1 }); }
        fn on_key(name) { import "parts/late" as late; picture(files("on_*.png")[0]); }
        interaction(1000000000);"#;
    scratch.write("in/scene.rhai", script);
    export(&scratch, &["in/scene.rhai"]).ends_with(0, "7.png, on_key.png");
    let scene = scene_in_page(&scratch);
    let paths: Vec<&Value> = scene["files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, ["../common.png", "7.png", "on_key.png", "parts/late.rhai", "parts/skin.png"]);
    assert_eq!(scratch.names_in(""), ["common.png", "in", "page.html", "player"]);
}

#[test]
fn a_page_holds_fonts_and_svgs_with_the_pictures_that_those_name() {
    let scratch = Scratch::default();
    scratch.eval(r#"for name in ["art/now.png", "art/late.png"] { save(image(2, 2), name); }"#, &[]).succeeds();
    for name in ["now", "late"] {
        scratch.write(
            &format!("art/{name}.svg"),
            format!(r#"<svg width="4" height="4"><image href="{name}.png"/></svg>"#),
        );
        scratch.write(&format!("{name}.ttf"), dejavu::sans_mono::oblique());
    }
    let script = r#"
        picture("art/now." + "svg"); text("a", 0, 0, #{ font: "now." + "ttf" });
        fn on_key(name) { picture("art/late.svg"); text(name, 0, 0, #{ font: "late.ttf" }); }"#;
    export(&scratch, &["-e", script]).ends_with(0, "");
    let scene = scene_in_page(&scratch);
    let paths: Vec<&Value> = scene["files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, ["art/late.png", "art/late.svg", "art/now.png", "art/now.svg", "late.ttf", "now.ttf"]);
}

#[test]
fn a_scene_that_would_fail_leaves_the_old_page() {
    let scratch = Scratch::default();
    scratch.write("page.html", "old");
    export(&scratch, &["-e", "bal(1)"]).ends_with(1, "did you mean `ball`");
    export(&scratch, &["-e", r#"record("a.mp4")"#]).ends_with(1, "needs the program ffmpeg");
    export(&scratch, &["-e", "1", "--csv", "a.csv"]).ends_with(1, "--csv cannot be used while writing a page");
    export(&scratch, &["-e", "loop {}", "--max-seconds", "0.1"]).ends_with(1, "--max-seconds");
    assert_eq!(fs::read_to_string(scratch.path("page.html")).unwrap(), "old");
}

#[test]
fn without_the_player_it_says_which_command_to_run() {
    let scratch = Scratch::default();
    scratch.write("other", "<p>another page</p>");
    for player in ["missing", "other"] {
        Outcome::of(scratch.simrun().env("SIMRUN_PLAYER", player).args(["-e", "1", "--out", "page.HTML"]))
            .ends_with(1, "run `web/build`");
    }
    assert_eq!(scratch.names_in(""), ["other"]);
}

#[cfg(unix)]
#[test]
fn powers_are_those_of_a_page_and_not_the_systems() {
    let printed = Scratch::default().eval("for i in 1..300 { print((i / 7.0) ** 1.7); }", &[]).succeeds();
    let powers: Vec<f64> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(powers, (1..300).map(|i| libm::pow(f64::from(i) / 7.0, 1.7)).collect::<Vec<_>>());
}

#[test]
fn a_page_holds_sounds_and_animations_and_refuses_video() {
    let scratch = Scratch::default();
    scratch.eval(r#"save(image(2, 2), "clip.gif")"#, &[]).succeeds();
    scratch.write(
        "1.wav",
        b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\x02\0\0\0\0\0",
    );
    for name in ["late.mp3", "late.apng", "unused.mp3", "clip.mp4"] {
        scratch.write(name, "never read");
    }
    let script =
        r#"film("clip." + "gif"); sound(`${1}.wav`); fn on_key(name) { sound("late.mp3"); film("late.apng"); }"#;
    export(&scratch, &["-e", script]).ends_with(0, "1.wav, clip.gif, late.apng, late.mp3\n");
    export(&scratch, &["-e", r#"film("clip.mp4")"#])
        .ends_with(1, "cannot read clip.mp4: video needs the program ffmpeg");
}

#[test]
fn a_page_holds_the_tables_that_the_scene_reads_but_not_those_that_it_writes() {
    let scratch = Scratch::default();
    ["now.csv", "late.txt", "log.csv"].into_iter().for_each(|name| scratch.write(name, "a\n1\n"));
    let script = r#"table("now." + "csv"); fn on_key(name) { table("late.txt"); row("log.csv", #{ a: 1 }); }"#;
    export(&scratch, &["-e", script]).ends_with(0, "");
    let scene = scene_in_page(&scratch);
    let paths: Vec<&Value> = scene["files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, ["late.txt", "now.csv"]);
}
