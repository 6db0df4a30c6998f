//! GIF, animated PNG and WebP, which are read without ffmpeg.

use super::{cut, riff_chunk};
use crate::common::{Outcome, Scratch};
use image::ExtendedColorType;
use image::codecs::webp::WebPEncoder;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

#[derive(Clone, Copy, PartialEq)]
enum After {
    Keep,
    Clear,
    Restore,
}

/// A frame of a film that is four pixels wide and one high: its first column, its pixels, and its hundredths of a
/// second.
type Patch = (u16, &'static [[u8; 4]], u16, After);

const PATCHES: [Patch; 4] = [
    (0, &[RED, RED, RED, RED], 10, After::Keep),
    (2, &[GREEN, CLEAR], 30, After::Clear),
    (0, &[BLUE, CLEAR, CLEAR, CLEAR], 5, After::Restore),
    (2, &[CLEAR, GREEN], 5, After::Keep),
];

fn gif(patches: &[Patch]) -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), 4, 1, &[]).unwrap();
    for &(left, pixels, delay, after) in patches {
        let frame = gif::Frame::from_rgba(pixels.len() as u16, 1, &mut pixels.concat());
        let methods = [gif::DisposalMethod::Keep, gif::DisposalMethod::Background, gif::DisposalMethod::Previous];
        encoder.write_frame(&gif::Frame { left, delay, dispose: methods[after as usize], ..frame }).unwrap();
    }
    encoder.into_inner().unwrap()
}

fn apng(patches: &[Patch], has_poster: bool) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(patches.len() as u32, 0).unwrap();
    encoder.set_sep_def_img(has_poster).unwrap();
    let mut writer = encoder.write_header().unwrap();
    if has_poster {
        writer.write_image_data(&[255; 16]).unwrap();
    }
    for &(left, pixels, delay, after) in patches {
        writer.reset_frame_position().unwrap();
        writer.set_frame_dimension(pixels.len() as u32, 1).unwrap();
        writer.set_frame_position(left.into(), 0).unwrap();
        writer.set_frame_delay(delay, 100).unwrap();
        writer.set_blend_op(png::BlendOp::Over).unwrap();
        let methods = [png::DisposeOp::None, png::DisposeOp::Background, png::DisposeOp::Previous];
        writer.set_dispose_op(methods[after as usize]).unwrap();
        writer.write_image_data(&pixels.concat()).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

/// WebP cannot restore, and keeps such a frame.
fn webp(patches: &[Patch]) -> Vec<u8> {
    let mut chunks =
        [&b"WEBP"[..], &riff_chunk(b"VP8X", &[0x12, 0, 0, 0, 3, 0, 0, 0, 0, 0]), &riff_chunk(b"ANIM", &[255; 6])]
            .concat();
    for &(left, pixels, delay, after) in patches {
        let (mut still, width) = (Vec::new(), pixels.len() as u32);
        WebPEncoder::new_lossless(&mut still).encode(&pixels.concat(), width, 1, ExtendedColorType::Rgba8).unwrap();
        let fields = [u32::from(left / 2), 0, width - 1, 0, 10 * u32::from(delay)];
        let header: Vec<u8> = fields.iter().flat_map(|field| field.to_le_bytes().into_iter().take(3)).collect();
        chunks.extend(riff_chunk(b"ANMF", &[&header, &[u8::from(after == After::Clear)][..], &still[12..]].concat()));
    }
    riff_chunk(b"RIFF", &chunks)
}

/// Runs code in which `clip` is a film, with no program on the PATH.
fn eval_on(bytes: Vec<u8>, code: &str) -> String {
    let scratch = Scratch::default();
    scratch.write("clip", bytes);
    let letters = r#"fn at(t) {
        let im = image(picture(clip, t));
        let letter = |c| if c.a == 0 { "." } else if c.r == 1 { "r" } else if c.g == 1 { "g" } else { "b" };
        [0, 1, 2, 3].reduce(|text, x| text + letter.call(color pixel(x, 0) image(im)), "")
    }"#;
    let code = format!("let clip = film(\"clip\"); {letters} {code}");
    Outcome::of(scratch.simrun().env("PATH", "").args(["-e", &code])).succeeds()
}

#[test]
fn frames_have_their_own_delays_and_disposals_and_repeat() {
    let code = "print(`${clip.width}x${clip.height} ${fixed(clip.duration, 3)} ${fixed(clip.fps, 3)}`);
        for t in [0.45, 0, 0.099, 0.1, 0.399, 0.4, 0.5, 100.1, -0.01] { print(at(t)); }";
    let files = [(gif(&PATCHES), "rr.g"), (apng(&PATCHES, false), "rr.g"), (apng(&PATCHES, true), "rr.g")];
    for (bytes, last) in files.into_iter().chain([(webp(&PATCHES), "br.g")]) {
        let expected = format!("4x1 0.500 8.000 {last} rrrr rrrr rrgr rrgr br.. rrrr rrgr {last} ");
        assert_eq!(eval_on(bytes, code).replace('\n', " "), expected);
    }
}

#[test]
fn partly_transparent_frames_are_laid_over_each_other() {
    let patches: [Patch; 2] =
        [(0, &[[255, 0, 0, 102]; 4], 10, After::Keep), (0, &[[0, 0, 255, 153]; 4], 10, After::Keep)];
    let code = "let c = picture(clip, 0.1).mean;
        assert_near(c.a, 0.76, 0.004); assert_near(c.r, 0.16 / 0.76, 0.004); assert_near(c.b, 0.6 / 0.76, 0.004);";
    for bytes in [apng(&patches, false), webp(&patches)] {
        eval_on(bytes, code);
    }
}

#[test]
fn a_long_animation_gives_the_same_frames_in_any_order() {
    let code = r#"let im = image(4, 4); fps(50);
        fn F3() { color image(im) = rgb(frame % 256, div(frame, 256), 0) / 255; }
        record("long.gif"); run(700); record(());
        let clip = film("long.gif");
        assert(clip.fps == 50 && clip.duration == 14);
        fn check(n) { let c = picture(clip, n / 50.0).mean * 255; assert_near(c.r + 256 * c.g, n, 0.01); }
        for n in 0..700 { check(699 - n); }
        for n in 0..700 { check(n * 311 % 700); }"#;
    Scratch::default().eval(code, &[]).succeeds();
}

#[test]
fn a_still_picture_is_a_film_of_one_frame() {
    let code = r#"for name in ["a.png", "a.webp", "a.gif"] {
        save(image(3, 2, "teal"), name);
        assert(picture(film(name), 7).mean == picture(name).mean && film(name).duration == 0.1, name);
    }"#;
    Scratch::default().eval(code, &[]).succeeds();
}

#[test]
fn a_cut_animation_is_an_error_that_names_it() {
    let scratch = Scratch::default();
    for (name, bytes) in [("a.gif", gif(&PATCHES)), ("a.png", apng(&PATCHES, false)), ("a.webp", webp(&PATCHES))] {
        scratch.write(name, bytes);
        let name = cut(&scratch, name);
        scratch.eval(&format!("film({name:?})"), &[]).ends_with(1, &format!("cannot read {name}: it is cut short"));
    }
    scratch.write("empty.gif", "");
    scratch.eval(r#"film("empty.gif")"#, &[]).ends_with(1, "cannot read empty.gif: it is empty");
}

#[test]
fn without_ffmpeg_a_video_says_what_to_install() {
    let scratch = Scratch::default();
    scratch.write("a.mp4", b"\0\0\0\x0cftypisom");
    Outcome::of(scratch.simrun().env("PATH", "").args(["-e", r#"film("a.mp4")"#]))
        .ends_with(1, "cannot read a.mp4: video needs the program ffprobe, which is not on the PATH; install ffmpeg");
}
