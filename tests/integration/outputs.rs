//! Films, tables, plots and meshes, read back from their files.

use crate::common::{Outcome, Running, SIMRUN, Scratch, eventually, files_with_extension, in_repository};
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Frame};
use std::fs;
use std::process::Command;

const FALL: &str = "ground(); ball(0.5, #{ mass: 1, position: [0, 2, 0] }); gravity(9.81); yes dynamic;";

fn gif_frames(scratch: &Scratch, name: &str) -> Vec<Frame> {
    GifDecoder::new(std::io::Cursor::new(fs::read(scratch.path(name)).unwrap()))
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap()
}

fn milliseconds(frame: &Frame) -> u32 {
    let (numerator, denominator) = frame.delay().numer_denom_ms();
    numerator / denominator
}

fn text_of(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

#[test]
fn a_gif_lasts_as_long_as_its_frames() {
    let scratch = Scratch::default();
    for (fps, every, want) in [(60, "1", 2000), (24, "1", 5000), (240, "1", 500), (30, "4", 4000)] {
        scratch
            .eval(
                &format!("{FALL} fps({fps}); run(50); run(70);"),
                &["--out", "a.gif", "--size", "48x27", "--every", every],
            )
            .succeeds();
        let delays: Vec<u32> = gif_frames(&scratch, "a.gif").iter().map(milliseconds).collect();
        assert!(delays.iter().sum::<u32>() == want && delays.iter().all(|&delay| delay >= 20), "{fps}: {delays:?}");
    }
    assert_eq!(scratch.names_in(""), ["a.gif"]);
}

#[test]
fn a_gif_is_close_to_the_frames_and_keeps_their_holes() {
    let scratch = Scratch::default();
    let scene = format!("{FALL} fps(25); record(\"frames\"); run(8); background(\"transparent\"); run(4);");
    scratch.eval(&scene, &["--out", "a.gif", "--size", "240x135"]).succeeds();
    let frames = gif_frames(&scratch, "a.gif");
    assert_eq!(frames.len(), 12);
    for (number, frame) in frames.iter().enumerate() {
        let exact = scratch.picture(&format!("frames/frame_{number:05}.png"));
        assert!(frame.buffer().pixels().zip(exact.pixels()).all(|(got, want)| (got[3] > 0) == (want[3] >= 128)));
        let shown = frame.buffer().pixels().zip(exact.pixels()).filter(|(got, _)| got[3] > 0);
        let error: u32 = shown.map(|(got, want)| u32::from(got[1].abs_diff(want[1]))).sum();
        assert!(error < 3 * 240 * 135, "frame {number} is off by {error} in all");
    }
}

#[test]
fn a_film_is_closed_after_an_error_and_video_says_when_ffmpeg_is_missing() {
    let scratch = Scratch::default();
    scratch.eval(&format!("{FALL} fps(10); run(3); oops"), &["--out", "a.gif", "--size", "8x8"]).ends_with(1, "oops");
    assert_eq!(gif_frames(&scratch, "a.gif").len(), 3);
    let outcome = Outcome::of(scratch.simrun().args(["-e", "print(1)", "--out", "a.mp4"]).env("PATH", ""));
    outcome.ends_with(1, "video needs the program ffmpeg");
    assert_eq!(outcome.stdout, "");
}

fn tool(scratch: &Scratch, program: &str, arguments: &str, file: &str) -> Vec<u8> {
    let arguments = arguments.split(' ').map(|word| word.replace("FILE", &format!("file:{file}")));
    let output = Command::new(program).args(arguments).current_dir(scratch.root()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_of_an_odd_size_has_its_frames_its_rate_and_its_colours() {
    let (scratch, name) = (Scratch::default(), "-a; b$(c):%d.mp4");
    scratch
        .eval(
            &format!("{FALL} fps(24); ground().visible = 0; vol(1).visible = 0; background(\"#c04020\"); run(48);"),
            &[&format!("--out={name}"), "--size", "101x75"],
        )
        .succeeds();
    let facts = tool(
        &scratch,
        "ffprobe",
        "-v error -show_entries stream=codec_name,width,height,pix_fmt,r_frame_rate,duration,nb_frames -of csv=p=0 FILE",
        name,
    );
    assert_eq!(String::from_utf8(facts).unwrap().trim(), "h264,102,76,yuv420p,24/1,2.000000,48");
    let pixels = tool(&scratch, "ffmpeg", "-v error -i FILE -frames:v 1 -f rawvideo -pix_fmt rgb24 -", name);
    assert!(pixels.iter().zip([0xc0, 0x40, 0x20]).all(|(got, want)| got.abs_diff(want) < 6), "{:?}", &pixels[..3]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_of_an_odd_size_is_padded_and_stays_sharp() {
    for (width, height) in [(63, 47), (64, 47), (63, 48)] {
        let scratch = Scratch::default();
        let scene = format!("image({width}, {height}, |x, y| (floor(x) + floor(y)) % 2); run(2)");
        scratch.eval(&scene, &["--out", "a.mp4", "--quiet"]).succeeds();
        let levels = tool(&scratch, "ffmpeg", "-v error -i FILE -frames:v 1 -f rawvideo -pix_fmt gray -", "a.mp4");
        assert_eq!(levels.len(), 64 * 48);
        for (index, level) in levels.into_iter().enumerate() {
            let (x, y) = ((index % 64).min(width - 1), (index / 64).min(height - 1));
            assert!(usize::from(level).abs_diff((x + y) % 2 * 255) < 40, "{level} at {x}, {y}");
        }
    }
}

#[test]
fn a_tiff_declares_its_alpha_and_a_jpeg_lies_on_black() {
    let scratch = Scratch::default();
    let save = r#"let veil = picture(32, 16, |x, y| rgba(1, 0.4, 0, if x < 16 { 0 } else { 0.4 }));
        for name in ["a.tif", "a.jpg", "a.png"] { save(veil, name); }"#;
    scratch.eval(save, &[]).succeeds();
    let mut tiff = tiff::decoder::Decoder::new(fs::File::open(scratch.path("a.tif")).unwrap()).unwrap();
    let straight_alpha = tiff::tags::ExtraSamples::UnassociatedAlpha.to_u16();
    assert_eq!(tiff.get_tag_u16_vec(tiff::tags::Tag::ExtraSamples).unwrap(), [straight_alpha]);
    assert!(scratch.picture("a.tif") == scratch.picture("a.png"));
    for (x, want) in [(4, [0, 0, 0]), (28, [102, 41, 0])] {
        let got = scratch.picture("a.jpg").get_pixel(x, 8).0;
        assert!(got.iter().zip(want).all(|(got, want)| got.abs_diff(want) < 4), "{got:?}");
    }
}

#[test]
fn a_name_of_another_format_is_refused_and_any_other_is_a_folder() {
    let scratch = Scratch::default();
    let formats = "one file in .png, .jpg or .exr, or a .gif, .mp4, .webm or .mov film";
    for name in ["a.usd", "a.abc", "a.FBX", "a.gltf", "a.obj", "a.m4v", "a.wmv", "a.xhtml", "a.pdf", "a.svg", "a.avif"]
    {
        scratch.eval("image(2, 2); run(1)", &["--out", name]).ends_with(2, formats);
        scratch.eval(&format!("record({name:?})"), &[]).ends_with(1, formats);
    }
    assert!(scratch.names_in(".").is_empty());
    for name in ["take.2", "v1.5b", "scene.final", "a.usd/", "a.usd"] {
        scratch.eval("image(2, 2); run(1)", &["--out", name, "--quiet"]).succeeds();
        assert_eq!(scratch.names_in(name), ["frame_00000.png"]);
    }
}

#[test]
fn two_outputs_cannot_have_one_path() {
    for (code, options, message) in [
        (r#"row("x.csv", #{ a: 1 })"#, "--csv x.csv", "goes there, that of --csv"),
        (r#"row("new/../x.csv", #{ a: 1 })"#, "--csv ./x.csv", "goes there, that of --csv"),
        (r#"save(image(2, 2), "x.png")"#, "--plot x.png", "goes there, that of --plot"),
        (r#"save(image(2, 2), "x.png")"#, "--out x.png", "goes there, that of --out"),
        (r#"record("x.gif"); save(image(2, 2), "x.gif")"#, "--quiet", "goes there, that of `record`"),
        (r#"record("x.gif")"#, "--out x.gif", "goes there, that of --out"),
        (r#"record("frame_#####.png")"#, "--out .", "goes there, that of --out"),
        (r#"record("x_#.png")"#, "--plot x_7.png", "goes there, that of --plot"),
        ("1", "--out x_#.png --plot x_7.png", "x_7.png: another output goes there"),
        ("1", "--csv x.png --plot new/../x.png", "x.png: another output goes there"),
    ] {
        let scratch = Scratch::default();
        scratch.eval(code, &options.split(' ').collect::<Vec<_>>()).ends_with(1, message);
        assert!(scratch.names_in(".").is_empty(), "{code}");
    }
}

#[test]
fn a_path_may_be_written_again_once_its_output_is_done() {
    let scratch = Scratch::default();
    let scene = r#"let im = image(2, 2);
        record("a.gif"); run(1); record("a.gif"); run(1); record(()); save(im, "a.gif");
        run(1); save(image(5, 5), "frames/frame_00000.png");
        row("t/a.csv", #{ n: 1 }); row("t/../t/a.csv", #{ n: 2 });"#;
    scratch.eval(scene, &["--out", "frames", "--quiet"]).succeeds();
    assert_eq!(scratch.picture("frames/frame_00000.png").width(), 5);
    assert_eq!(text_of(&scratch, "t/a.csv"), "n\n1\n2\n");
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_webm_has_the_same_bytes_in_every_run() {
    let scratch = Scratch::default();
    let films = ["a.webm", "b.webm"].map(|name| {
        scratch.eval("ball(1); run(3);", &["--out", name, "--size", "32x32", "--quiet"]).succeeds();
        std::fs::read(scratch.path(name)).unwrap()
    });
    assert!(films[0] == films[1]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_webm_keeps_alpha_and_its_odd_size() {
    let scratch = Scratch::default();
    scratch
        .eval("ball(1); background(\"transparent\"); run(5);", &["--out", "a.webm", "--size", "65x49", "--quiet"])
        .succeeds();
    let pixels = tool(&scratch, "ffmpeg", "-v error -c:v libvpx-vp9 -i FILE -f rawvideo -pix_fmt rgba -", "a.webm");
    assert_eq!(pixels.len(), 5 * 65 * 49 * 4);
    assert!(pixels[3] < 5 && pixels[(24 * 65 + 32) * 4 + 3] > 250);
}

#[test]
fn traces_make_a_row_for_each_frame_and_late_columns_widen_the_table() {
    let scratch = Scratch::default();
    let scene = r#"ball(1, #{ mass: 1, speed: [1, 0, 0] }); dt(0.5); yes dynamic;
        fn F3() { trace("note, odd", ["=1+1", "say \"hi\"\nthere", "-3"][frame]); if frame > 1 { trace("p", vol(1).position); } }
        run(2); let s = snapshot(); simulate(5); restore(s); run(1); trace("after", -2.5);"#;
    scratch.eval(scene, &["--csv", "t/a.csv"]).succeeds();
    let want = "frame,time,\"note, odd\",p.x,p.y,p.z,after\n0,0.5,\"'=1+1\",,,,\n1,1,\"say \"\"hi\"\"\nthere\",,,,\n2,1.5,\"'-3\",1.5,0,0,-2.5\n";
    assert_eq!(text_of(&scratch, "t/a.csv"), want);
}

#[test]
fn rows_go_to_their_own_table_within_the_working_folder() {
    let scratch = Scratch::default();
    scratch.write("sweep.csv", "from before");
    scratch.eval(r#"row("sweep.csv", #{ b: 1e-9 }); row("./sweep.csv", #{ a: "@x", b: true });"#, &[]).succeeds();
    assert_eq!(text_of(&scratch, "sweep.csv"), "b,a\n1e-9,\n1,\"'@x\"\n");
    scratch.eval(r#"row("../out.csv", #{ a: 1 })"#, &[]).ends_with(1, "outside the working folder");
    scratch.eval(r#"row("run.sh", #{ a: 1 })"#, &[]).ends_with(1, "must end in .csv");
}

#[test]
fn a_plot_shows_each_trace_in_its_panel_and_on_its_scale() {
    let scratch = Scratch::default();
    let scene =
        "fn F3() { trace(\"up\", exp(time * 9), #{ log: true }); trace(\"down\", -time, #{ panel: 2 }); } run(120);";
    scratch.eval(scene, &["--plot", "p.png", "--size", "800x600"]).succeeds();
    let plot = scratch.picture("p.png");
    let height = |x: u32, color: [u8; 3]| {
        (0..600).rfind(|&y| (0..3).all(|c| plot.get_pixel(x, y)[c].abs_diff(color[c]) < 40)).unwrap() as i32
    };
    let [up, down] = [[0xe8, 0x60, 0x4c], [0x2f, 0x8f, 0xd8]].map(|color| [300, 500, 700].map(|x| height(x, color)));
    assert!(up[0] < 300 && up[0] > up[1] + 30 && (up[0] - 2 * up[1] + up[2]).abs() <= 2, "a straight rise: {up:?}");
    assert!(down[0] > 300 && down[2] > down[0] + 60, "{down:?}");

    let last = |switch: &str| {
        scratch.eval(&format!("{switch} plot; {scene}"), &["--out", "a.png", "--size", "320x180"]).succeeds();
        scratch.picture("a.png")
    };
    assert!(last("yes") != last("no"));
}

#[test]
fn saved_meshes_read_back_with_their_size_their_place_and_their_texture() {
    let scratch = Scratch::default();
    let save = r#"let im = image(16, 16, |x, y| if y < 8 { rgb(1, 0, 0) } else { rgb(0, 0, 1) });
        let parts = [box(1, 2, 3, #{ position: [4, 0, 0], angle: 0.4, texture: im }), cone(1, 3, #{ position: [4, 9, 0] })];
        for name in ["my model.obj", "my model.glb"] {
            save(parts, name);
            let whole = mesh(name, #{ density: 1 });
            assert_near(whole.mass, 6 + PI, 0.02);
            assert_near(whole.position, [4, 9 * PI / (6 + PI), 0], 0.02);
            save(parts[0], name);
        }"#;
    scratch.eval(save, &[]).succeeds();
    assert_eq!(scratch.names_in(""), ["my model.glb", "my model.obj", "my_model.mtl", "my_model_texture_0.png"]);
    for name in ["my model.obj", "my model.glb"] {
        let show = format!(
            "mesh({name:?}, #{{ texture: image(\"my_model_texture_0.png\") }}); view(#{{ eye: [4, 0, 6] }}); run(1);"
        );
        scratch.eval(&show, &["--out", "a.png", "--size", "60x60", "--quiet"]).succeeds();
        let [top, bottom] = [20, 40].map(|y| scratch.picture("a.png").get_pixel(30, y).0);
        assert!(top[0] > top[2] && bottom[2] > bottom[0], "{name}");
    }
    scratch.eval("save(ball(1), \"a.png\")", &[]).ends_with(1, ".obj or .glb");
}

#[test]
fn every_example_is_listed_and_one_runs_anywhere() {
    let scratch = Scratch::default();
    let list = scratch.run(&["--example"]).succeeds();
    for script in files_with_extension(&in_repository("scripts"), "rhai") {
        assert!(list.contains(&format!("{} ", script.file_stem().unwrap().display())), "{script:?}");
    }
    assert!(scratch.run(&["--example", "cradle"]).succeeds().contains("energy after"));
    scratch.run(&["--example", "cradel"]).ends_with(1, "did you mean `cradle`");
    scratch.run(&["--example", "cradle", "--window"]).ends_with(1, "needs a screen");
}

#[test]
fn without_a_screen_watching_runs_the_scene_again_for_each_file_that_it_read() {
    let scratch = Scratch::default();
    scratch.write("scene.rhai", "import \"part\" as part; row(\"seen.csv\", #{ n: part::N });");
    let errors = fs::File::create(scratch.path("errors")).unwrap();
    let mut command = Command::new(SIMRUN);
    let _simrun = Running(
        command
            .args(["scene.rhai", "--watch"])
            .env("SIMRUN_NO_WINDOW", "1")
            .current_dir(scratch.root())
            .stderr(errors)
            .spawn()
            .unwrap(),
    );
    eventually("the missing module is reported", || text_of(&scratch, "errors").contains("no module"));
    for number in [1, 22] {
        scratch.write("part.tmp", format!("export const N = {number};"));
        fs::rename(scratch.path("part.tmp"), scratch.path("part.rhai")).unwrap();
        eventually("the scene runs again", || {
            fs::read_to_string(scratch.path("seen.csv")).is_ok_and(|text| text == format!("n\n{number}\n"))
        });
    }
}
