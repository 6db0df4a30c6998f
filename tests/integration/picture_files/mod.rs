//! Picture files with colour profiles, the many kinds of TIFF, and SVG.

mod profiles;
mod svg;
mod tiff_kinds;
mod tiff_writer;

use crate::common::Scratch;

/// Red, green, blue and alpha, from 0 to 255.
type Pixel = [f64; 4];

/// Returns the pixels of a file row by row, and the warnings that reading it gave.
fn read_with(bytes: &[u8], options: &str) -> (Vec<Pixel>, String) {
    let scratch = Scratch::default();
    scratch.write("file", bytes);
    let code = format!(
        "let im = image(\"file\", #{{ {options} }});
         for y in 0..im.height {{ for x in 0..im.width {{
             let c = color pixel(x, y) image(im);
             print(`${{c.r}} ${{c.g}} ${{c.b}} ${{c.a}}`);
         }} }}"
    );
    let outcome = scratch.eval(&code, &[]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    let levels: Vec<f64> = outcome.stdout.split_whitespace().map(|word| 255.0 * word.parse::<f64>().unwrap()).collect();
    (levels.as_chunks().0.into(), outcome.stderr)
}

fn read(bytes: &[u8]) -> Vec<Pixel> {
    let (pixels, warnings) = read_with(bytes, "");
    assert_eq!(warnings, "");
    pixels
}

/// A tolerance that allows only for the rounding of `f32`.
const EXACT: f64 = 1e-4;

#[track_caller]
fn assert_pixels(found: &[Pixel], expected: &[[impl Into<f64> + Copy + std::fmt::Debug; 4]], tolerance: f64) {
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    let agree = pairs.all(|(found, &expected)| (found - expected.into()).abs() <= tolerance);
    assert!(agree && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

#[test]
fn the_scene_with_a_profile_premultiplied_alpha_and_a_palette_passes() {
    use tiff_writer::{Tiff, tag};
    let quarter = |inside: &[u8]| -> Vec<u8> {
        let outside = vec![0; inside.len()];
        (0..32 * 48).flat_map(|at| if at % 48 >= 24 && at / 48 < 16 { inside } else { &outside }).copied().collect()
    };
    let scratch = Scratch::default();
    let adobe_rgb = moxcms::ColorProfile::new_adobe_rgb().encode().unwrap();
    let photo = profiles::jpeg([48, 32], jpeg_encoder::ColorType::Rgb, &quarter(&profiles::ADOBE_GREEN), &adobe_rgb);
    scratch.write("files/adobe_rgb.jpg", photo);
    let premultiplied = Tiff::new([48, 32], tag::RGB, 4, 8).with(tag::EXTRA_SAMPLES, &[1]);
    scratch.write("files/premultiplied.tif", premultiplied.strip(&quarter(&[20, 80, 35, 128])));
    let palette: Vec<u16> =
        [40, 160, 70].iter().flat_map(|level| (0..256).map(move |at| level * 257 * u16::from(at == 1))).collect();
    let indexed = Tiff::new([48, 32], tag::PALETTE, 1, 8).with(tag::COLOR_MAP, &palette);
    scratch.write("files/palette.tif", indexed.strip(&quarter(&[1])));
    scratch.write("pictures.rhai", include_str!("pictures.rhai"));
    scratch.run(&["pictures.rhai"]).succeeds();
}
