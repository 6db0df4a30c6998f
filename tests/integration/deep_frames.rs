//! Frames and pictures as EXR, HDR, JPEG and PNG of 16 bits, read back from their files.

use crate::common::Scratch;
use exr::prelude::{Encoding, Image, IntegerBounds, SpecificChannels, Vec2, WritableImage};
use image::{DynamicImage, ImageBuffer, Rgba};
use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

/// Its 1000 columns span only a few levels of a byte.
const RAMP: &str = "image(1000, 2, |x, y| 0.5 + x / 40000);";
const FALL: &str = "ground(); ball(0.5, #{ mass: 1, position: [0, 2, 0] }); gravity(9.81); yes dynamic;";

fn png16(scratch: &Scratch, name: &str) -> ImageBuffer<Rgba<u16>, Vec<u16>> {
    match image::open(scratch.path(name)).unwrap() {
        DynamicImage::ImageRgba16(pixels) => pixels,
        other => panic!("{name} is {:?}", other.color()),
    }
}

fn exr_pixels(scratch: &Scratch, name: &str) -> Vec<[f32; 4]> {
    let image = exr::prelude::read_first_rgba_layer_from_file(
        scratch.path(name),
        |size, _| (size.width(), vec![[0.0_f32; 4]; size.area()]),
        |(width, pixels): &mut (usize, Vec<[f32; 4]>), at, (r, g, b, a): (f32, f32, f32, f32)| {
            pixels[at.y() * *width + at.x()] = [r, g, b, a];
        },
    );
    image.unwrap().layer_data.channel_data.pixels.1
}

fn linear(level: f32) -> f32 {
    ((level + 0.055) / 1.055).powf(2.4)
}

#[test]
fn a_png_of_16_bits_holds_an_image_to_the_last_bit() {
    let scratch = Scratch::default();
    let code = format!(
        r#"{RAMP} save(image(1), "saved.png", #{{ depth: 16 }}); record("own.png", #{{ depth: 8 }}); run(1);
           record("inherited.png"); run(1);"#
    );
    scratch.eval(&code, &["--out", "a_#.png", "--depth", "16", "--quiet"]).succeeds();
    for name in ["a_1.png", "saved.png", "inherited.png"] {
        for (x, _, pixel) in png16(&scratch, name).enumerate_pixels() {
            assert!((f64::from(pixel[1]) - 65535.0 * (0.5 + f64::from(x) / 40000.0)).abs() < 0.6, "{name} at {x}");
        }
    }
    assert_eq!(image::open(scratch.path("own.png")).unwrap().color(), image::ColorType::Rgba8);
}

#[test]
fn a_solid_scene_in_16_bits_is_the_same_picture_with_finer_steps() {
    let scratch = Scratch::default();
    let code = r#"ball(1); record("deep.png", #{ depth: 16 }); run(1);"#;
    scratch.eval(code, &["--out", "plain.png", "--size", "96x64", "--quiet"]).succeeds();
    let (deep, plain) = (png16(&scratch, "deep.png"), scratch.picture("plain.png"));
    assert!(
        deep.iter().zip(plain.iter()).all(|(&fine, &byte)| (f32::from(fine) / 257.0 - f32::from(byte)).abs() < 1.1)
    );
    assert!(deep.pixels().map(|pixel| pixel[1]).collect::<BTreeSet<_>>().len() > 1000);
}

#[test]
fn an_exr_frame_holds_linear_light_with_premultiplied_alpha() {
    let scratch = Scratch::default();
    let code = r#"sky("black"); background(rgba(0, 0, 0, 0)); cube(1, #{ color: rgb(1, 0.5, 0), glow: 40, shine: 0 });
        view(#{ eye: [0, 0, 5], aim: [0, 0, 0], ortho: 2 }); run(1);
        save(picture(1, 1, rgba(1, 0.5, 500, 0.25)), "veil.exr");"#;
    scratch.eval(code, &["--out", "last.exr", "--size", "8x8", "--quiet"]).succeeds();
    let is_near = |got: [f32; 4], wanted: [f32; 4]| got.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= 1e-3 * b);
    let (frame, veil) = (exr_pixels(&scratch, "last.exr"), exr_pixels(&scratch, "veil.exr")[0]);
    assert!(is_near(frame[4 * 8 + 4], [40.0, 40.0 * linear(0.5), 0.0, 1.0]), "{frame:?}");
    assert_eq!(frame[0], [0.0; 4]);
    assert!(is_near(veil, [1.0, linear(0.5), linear(500.0), 1.0].map(|it| it * 0.25)), "{veil:?}");
    let read_back =
        r#"let c = picture("veil.exr").mean; assert_near([c.r, c.g, c.b / 500, c.a], [1, 0.5, 1, 0.25], 0.001);"#;
    scratch.eval(read_back, &[]).succeeds();
}

#[test]
fn a_sky_from_an_hdr_or_exr_file_has_the_true_radiance() {
    let scratch = Scratch::default();
    // The mantissas 128, 64 and 32 with the exponent 132 stand for 8, 4 and 2.
    let header = b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n";
    scratch.write("sky.hdr", [&header[..], &[128, 64, 32, 132, 128, 64, 32, 132]].concat());
    exr::prelude::write_rgb_file(scratch.path("sky.exr"), 2, 1, |_, _| (8.0_f32, 4.0_f32, 2.0_f32)).unwrap();
    for name in ["sky.hdr", "sky.exr"] {
        let code = format!("sky(picture({name:?})); ball(1, #{{ color: 1, shine: 0 }}); run(1);");
        scratch.eval(&code, &["--out", "a.exr", "--size", "8x8", "--quiet"]).succeeds();
        let is_right =
            |pixel: &[f32; 4]| pixel.iter().zip([8.0, 4.0, 2.0, 1.0]).all(|(a, b)| (a / b - 1.0).abs() < 0.01);
        assert!(exr_pixels(&scratch, "a.exr").iter().all(is_right), "{name}");
        let whole = fs::read(scratch.path(name)).unwrap();
        scratch.write(name, &whole[..whole.len() - 3]);
        scratch.eval(&code, &[]).ends_with(1, &format!("cannot read {name}: it is damaged"));
    }
}

#[test]
fn an_exr_is_read_through_its_display_window() {
    let scratch = Scratch::default();
    let white = SpecificChannels::rgba(|_: Vec2<usize>| (1.0_f32, 1.0_f32, 1.0_f32, 1.0_f32));
    let mut image = Image::from_encoded_channels((2, 2), Encoding::SMALL_FAST_LOSSLESS, white);
    image.layer_data.attributes.layer_position = Vec2(3, 1);
    image.attributes.display_window = IntegerBounds::new((0, 0), (4, 4));
    image.write().to_file(scratch.path("crop.exr")).unwrap();
    scratch.eval(r#"save(picture("crop.exr"), "crop.png")"#, &[]).succeeds();
    for (x, y, pixel) in scratch.picture("crop.png").enumerate_pixels() {
        assert_eq!(pixel.0, [if x == 3 && (1..3).contains(&y) { 255 } else { 0 }; 4], "at {x}, {y}");
    }
}

#[test]
fn jpeg_frames_lie_on_white() {
    let scratch = Scratch::default();
    scratch.eval("image(16, 16, rgba(1, 0, 0, 0.5)); run(2);", &["--out", "a_##.jpg", "--quiet"]).succeeds();
    let got = scratch.picture("a_01.jpg").get_pixel(8, 8).0;
    assert!(got.iter().zip([255, 127, 127, 255]).all(|(&got, wanted)| got.abs_diff(wanted) <= 2), "{got:?}");
}

#[test]
fn resume_keeps_whole_frames_and_draws_damaged_ones_again() {
    for (extension, depth) in [("exr", "8"), ("jpg", "8"), ("png", "16")] {
        let (scratch, pattern) = (Scratch::default(), format!("#.{extension}"));
        let options = ["--out", &pattern, "--depth", depth, "--size", "128x96", "--frames", "3", "--resume"];
        let name = |number: u32| format!("{number}.{extension}");
        let read = |number: u32| fs::read(scratch.path(&name(number))).unwrap();
        scratch.eval(FALL, &options).succeeds();
        let [cut, holed, last] = [0, 1, 2].map(read);
        scratch.write(&name(0), &cut[..cut.len() - 40]);
        let end = holed.len() - 100;
        scratch.write(&name(1), [&holed[..end - 512], &[0; 512], &holed[end..]].concat());
        scratch.write(&name(2), &cut);
        scratch.eval(FALL, &options).succeeds();
        assert!(cut != last && [0, 1, 2].map(read) == [cut.clone(), holed, cut], "{extension}");
    }
}

#[test]
fn a_crossfade_keeps_levels_above_white() {
    let scratch = Scratch::default();
    let code = "let im = image(2, 2); fn F2() { color image(im) = 2 + frame; } run(3, #{ crossfade: 1 });";
    scratch.eval(code, &["--out", "#.exr"]).succeeds();
    let [first, second, last] = ["0.exr", "1.exr", "2.exr"].map(|name| exr_pixels(&scratch, name)[0][1]);
    // The last frame is halfway between its own level and that of the frame before the first.
    assert!(first > 10.0 && last > first && last < second, "{first} {second} {last}");
}

#[test]
fn a_depth_that_a_format_cannot_have_is_refused() {
    let scratch = Scratch::default();
    scratch.eval("run(1)", &["--depth", "12"]).ends_with(2, "expected 8 or 16");
    scratch.eval("run(1)", &["--out", "a.gif", "--depth", "16"]).ends_with(1, "a depth of 16 bits needs a .png");
    scratch.eval(r#"record("a_#.jpg", #{ depth: 16 })"#, &[]).ends_with(1, "a depth of 16 bits needs a .png");
    scratch.eval(r#"save(image(1, 1), "a.png", #{ depth: 32 })"#, &[]).ends_with(1, "8 or 16");
    assert!(scratch.names_in("").is_empty());
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_mov_has_more_than_8_bits() {
    let scratch = Scratch::default();
    scratch.eval("image(1024, 16, |x, y| 0.4 + x / 5120); run(1);", &["--out", "a.mov", "--quiet"]).succeeds();
    let arguments = "-v error -i a.mov -f rawvideo -pix_fmt rgb48le -".split(' ');
    let bytes = Command::new("ffmpeg").current_dir(scratch.root()).args(arguments).output().unwrap().stdout;
    let greens: Vec<u16> = bytes.chunks(6).take(1024).map(|pixel| u16::from_le_bytes([pixel[2], pixel[3]])).collect();
    // A byte has 52 levels in this range.
    assert!(greens.iter().collect::<BTreeSet<_>>().len() > 130);
    assert!((f64::from(greens[512]) / 65535.0 - 0.5).abs() < 0.004);
}
