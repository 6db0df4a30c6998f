//! The pixels and bytes of the frames that are written.

use crate::common::{Outcome, Scratch, entries, name_of};
use image::{ColorType, DynamicImage, Rgb, RgbImage, Rgba, RgbaImage};
use std::collections::BTreeMap;
use std::fs;

/// Uses every path of the image kernel, on a picture that is large enough to be split between threads.
const BUSY_SCENE: &str = r#"
    let pond = image("noise.png");
    dynamic image(pond) = 1;
    refract image(pond) = 20;

    let veil = image("noise.png");
    dynamic image(veil) = 3;
    border image(veil) = "wrap";
    opacity image(veil) = 0.5;
    limit speed image(veil) = 8;
    limit color image(veil) = -0.1, 1.1;
    mass image(veil) = |x, y| 1 + x / 100;
    pin image(veil) = |x, y| smoothstep(0.3, 0.6, noise(x / 40, y / 40, 0));
    rest image(veil) = |x, y| rgba(sin(x / 9), cos(y / 7), 0.5, 0.8);

    let drop = brush(pond, #{ radius: 30, ink: 0.2 });
    let finger = brush(veil, #{ dynamic: 1, smudge: 0.5, down: true, target: [300, 200] });
    fn F2() { dab(drop, random(0, pond.width), random(0, pond.height)); }

    display([pond, veil]);
    yes dynamic; yes image;
    run(6);
"#;

fn noise(width: u32, height: u32) -> RgbaImage {
    let mut state = 0x9e37_79b9_u32;
    RgbaImage::from_fn(width, height, |_, _| {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        Rgba(state.to_le_bytes())
    })
}

/// The sides are odd, so that rows do not divide evenly into SIMD lanes or between threads.
fn scratch_with_noise() -> Scratch {
    let scratch = Scratch::default();
    noise(331, 257).save(scratch.path("noise.png")).unwrap();
    scratch
}

/// Runs the code and then a frame, and returns the last frame shown.
#[track_caller]
fn render(scratch: &Scratch, code: &str, options: &[&str]) -> RgbaImage {
    let code = format!("{code}; yes dynamic; yes image; run(1);");
    scratch.eval(&code, &[["--out", "last.png", "--quiet"].as_slice(), options].concat()).succeeds();
    scratch.picture("last.png")
}

#[track_caller]
fn assert_alike(got: &RgbaImage, want: &RgbaImage, tolerance: u8, what: &str) {
    assert_eq!(got.dimensions(), want.dimensions(), "{what}");
    for ((x, y, got), want) in got.enumerate_pixels().zip(want.pixels()) {
        let is_near = got.0.into_iter().zip(want.0).all(|(got, want)| got.abs_diff(want) <= tolerance);
        assert!(is_near, "{what}: pixel ({x}, {y}) is {got:?}, not {want:?}");
    }
}

fn files_in(scratch: &Scratch, folder: &str) -> BTreeMap<String, Vec<u8>> {
    entries(&scratch.path(folder)).iter().map(|path| (name_of(path), fs::read(path).unwrap())).collect()
}

/// A working folder in which the busy scene has been written to `reference`, on one thread.
fn scratch_with_reference() -> Scratch {
    let scratch = scratch_with_noise();
    scratch.eval(BUSY_SCENE, &["--out", "reference", "--threads", "1"]).succeeds();
    let frames: Vec<_> = files_in(&scratch, "reference").into_values().collect();
    assert!(frames.len() == 6 && frames[4] != frames[5], "the scene must move");
    scratch
}

#[track_caller]
fn assert_same_as_reference(scratch: &Scratch, folder: &str) {
    assert_eq!(scratch.names_in(folder), scratch.names_in("reference"));
    let reference = files_in(scratch, "reference");
    for (name, bytes) in files_in(scratch, folder) {
        assert!(bytes == reference[&name], "{folder}/{name} differs");
    }
}

#[test]
fn a_picture_at_rest_is_written_back_bit_for_bit() {
    let scratch = scratch_with_noise();
    let original = scratch.picture("noise.png");
    for options in
        ["", "dynamic: 1", "dynamic: 3", r#"dynamic: 3, border: "fixed", tension: 1e5"#, "dynamic: 1, refract: 30"]
    {
        let code = format!(r#"image("noise.png", #{{ {options} }})"#);
        assert_alike(&render(&scratch, &code, &["--frames", "10"]), &original, 0, options);
    }
    scratch.eval(r#"save(image("noise.png"), "saved.png")"#, &[]).succeeds();
    assert_alike(&scratch.picture("saved.png"), &original, 0, "save");
}

#[test]
fn a_disturbed_picture_settles_back_bit_for_bit() {
    let scratch = scratch_with_noise();
    let code = r#"let im = image("noise.png", #{ dynamic: 3, spring: [400, 40] }); dab(brush(im), 50, 50)"#;
    let original = scratch.picture("noise.png");
    assert!(render(&scratch, code, &[]) != original);
    assert_alike(&render(&scratch, code, &["--frames", "90", "--from", "89"]), &original, 0, "settled");
}

#[test]
fn frames_are_8_bit_rgba_with_levels_rounded_and_clamped() {
    let scratch = Scratch::default();
    let frame = render(&scratch, "image(1, 1, [1.5, -0.5, 10.4 / 255, 10.6 / 255])", &[]);
    assert_eq!(frame.get_pixel(0, 0).0, [255, 0, 10, 11]);
    render(&scratch, "image(1, 1)", &[]);
    assert_eq!(image::open(scratch.path("last.png")).unwrap().color(), ColorType::Rgba8);
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let scratch = scratch_with_reference();
    for threads in ["2", "5"] {
        scratch.eval(BUSY_SCENE, &["--out", threads, "--threads", threads]).succeeds();
        assert_same_as_reference(&scratch, threads);
    }
}

#[test]
fn simd_changes_no_byte() {
    let scratch = scratch_with_reference();
    Outcome::of(scratch.simrun().env("SIMRUN_SIMD", "off").args(["-e", BUSY_SCENE, "--out", "scalar"])).succeeds();
    assert_same_as_reference(&scratch, "scalar");
}

#[test]
fn writing_in_parts_changes_no_byte() {
    let scratch = scratch_with_reference();
    for part in [["--frames", "2", "--every", "1"], ["--from", "2", "--every", "2"], ["--from", "3", "--every", "2"]] {
        Outcome::of(scratch.simrun().args(["-e", BUSY_SCENE, "--out", "parts"]).args(part)).succeeds();
    }
    assert_same_as_reference(&scratch, "parts");
}

#[test]
fn every_format_is_read() {
    let scratch = Scratch::default();
    let source = DynamicImage::from(RgbImage::from_fn(16, 12, |x, y| Rgb([x as u8 * 16, y as u8 * 20, 77])));
    for extension in ["png", "jpg", "gif", "webp", "bmp", "tiff", "tga"] {
        let name = format!("source.{extension}");
        source.save(scratch.path(&name)).unwrap();
        let frame = render(&scratch, &format!(r#"image("{name}")"#), &[]);
        assert_alike(&frame, &scratch.picture(&name), 0, &name);
    }
}

#[test]
fn grey_and_16_bit_pictures_are_read() {
    let scratch = Scratch::default();
    let source = DynamicImage::from(noise(9, 7));
    let variants: [DynamicImage; 3] =
        [source.to_luma8().into(), source.to_luma_alpha8().into(), source.to_rgba16().into()];
    for variant in variants {
        variant.save(scratch.path("source.png")).unwrap();
        let frame = render(&scratch, r#"image("source.png")"#, &[]);
        assert_alike(&frame, &variant.to_rgba8(), 0, &format!("{:?}", variant.color()));
    }
}

#[test]
fn a_damaged_picture_is_an_error_that_names_it() {
    let scratch = scratch_with_noise();
    scratch.write("cut.png", &fs::read(scratch.path("noise.png")).unwrap()[..1000]);
    scratch.write("empty.png", "");
    for name in ["cut.png", "empty.png"] {
        scratch.eval(&format!(r#"image("{name}")"#), &[]).ends_with(1, &format!("cannot read {name}"));
    }
}

#[test]
fn size_stretches_the_picture() {
    let scratch = Scratch::default();
    let halves = r#"color image(image(32, 16)) = |x, y| if x < 16 { "red" } else { "blue" }"#;
    for (width, height) in [(100, 30), (8, 5)] {
        let frame = render(&scratch, halves, &["--size", &format!("{width}x{height}")]);
        assert_eq!(frame.dimensions(), (width, height));
        assert_eq!(frame.get_pixel(0, 0).0, [255, 0, 0, 255]);
        assert_eq!(frame.get_pixel(width - 1, height - 1).0, [0, 0, 255, 255]);
    }
}

#[test]
fn shrinking_averages_fine_detail() {
    let frame = render(&Scratch::default(), "color image(image(64, 64)) = |x, y| (x + y) % 2", &["--size", "5x5"]);
    assert_alike(&frame, &RgbaImage::from_pixel(5, 5, Rgba([128, 128, 128, 255])), 3, "a chequerboard");
}

#[test]
fn display_chooses_and_layers_images() {
    let scratch = Scratch::default();
    let images = r#"let red = image(4, 2, "red"); let blue = image(3, 3, [0, 0, 1, 0.8]);"#;
    for (code, (width, height), pixel) in [
        ("display(blue)", (3, 3), [0, 0, 255, 204]),
        ("display(blue); display()", (4, 2), [255, 0, 0, 255]),
        ("display([red, blue])", (4, 2), [51, 0, 204, 255]),
        ("display([blue, red])", (3, 3), [255, 0, 0, 255]),
        ("display([red, blue]); blue.opacity = 0.5", (4, 2), [153, 0, 102, 255]),
        ("display([red, blue]); red.opacity = 0.5", (4, 2), [28, 0, 227, 230]),
        (r#"display([red, blue]); blue.blend = "add""#, (4, 2), [255, 0, 204, 255]),
        (r#"display([red, blue]); blue.blend = "add"; opacity image(red, blue) = 0.25"#, (4, 2), [142, 0, 113, 115]),
        (r#"display([red, blue]); blue.blend = "multiply""#, (4, 2), [51, 0, 0, 255]),
        (r#"display([red, blue]); blue.blend = "multiply"; red.opacity = 0"#, (4, 2), [0, 0, 255, 204]),
    ] {
        let frame = render(&scratch, &format!("{images} {code}"), &[]);
        assert_alike(&frame, &RgbaImage::from_pixel(width, height, Rgba(pixel)), 1, code);
    }
}

#[test]
fn a_shifted_image_is_shown_shifted_alone_as_a_layer_and_as_a_texture() {
    let scratch = Scratch::default();
    let stripes =
        |left: i32| format!("image(32, 16, |x, y| hsv((x + {left}) % 32 / 32, 1, 1), #{{ border: \"wrap\" }})");
    for scene in ["display(im)", "display([image(8, 8), im])", "box(2, 1, 1, #{ texture: im })"] {
        let shifted = render(&scratch, &format!("let im = {}; im.shift = [-5, 0]; {scene}", stripes(0)), &[]);
        assert_alike(&shifted, &render(&scratch, &format!("let im = {}; {scene}", stripes(5)), &[]), 1, scene);
    }
}

#[test]
fn a_frame_shows_what_f4_wrote_and_not_what_f5_wrote() {
    let code = r#"let im = image(1, 1); fn F4() { im.color = "lime"; } fn F5() { im.color = "red"; } ()"#;
    assert_eq!(render(&Scratch::default(), code, &[]).get_pixel(0, 0).0, [0, 255, 0, 255]);
}

#[test]
fn refract_shifts_the_rest_picture_by_the_slope() {
    let scratch = Scratch::default();
    noise(24, 8).save(scratch.path("noise.png")).unwrap();
    // Without springs the slope stays at 1/100, which bends the view by two whole pixels.
    let code = r#"
        let im = image("noise.png", #{ dynamic: 1, spring: [0, 0], tension: 0, refract: 200 });
        color image(im) = |x, y| color pixel(x, y) image(im) + rgb(x, x, x) / 100
    "#;
    let inner = |picture: RgbaImage, left| image::imageops::crop_imm(&picture, left, 0, 18, 8).to_image();
    assert_alike(&inner(render(&scratch, code, &[]), 1), &inner(scratch.picture("noise.png"), 3), 1, "refracted");
}
