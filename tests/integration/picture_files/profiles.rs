//! Colour profiles, in each format that can hold one.

use super::tiff_writer::{Tiff, tag};
use super::{EXACT, assert_pixels, read, read_with};
use crate::common::Scratch;
use image::codecs::{png::PngEncoder, webp::WebPEncoder};
use image::{ExtendedColorType, ImageEncoder};
use jpeg_encoder::ColorType;
use moxcms::{
    ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse, Matrix3d, ToneReprCurve,
    TransferCharacteristics,
};

const GREEN: [u8; 4] = [40, 160, 70, 255];
/// The same green in Adobe RGB.
pub const ADOBE_GREEN: [u8; 3] = [96, 159, 78];

/// An empty profile is left out.
pub fn jpeg([width, height]: [u16; 2], kind: ColorType, samples: &[u8], profile: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 100);
    if !profile.is_empty() {
        encoder.add_icc_profile(profile).unwrap();
    }
    encoder.encode(samples, width, height, kind).unwrap();
    bytes
}

fn encode_pixel(mut encoder: impl ImageEncoder, kind: ExtendedColorType, samples: &[u8], profile: &[u8]) {
    encoder.set_icc_profile(profile.into()).unwrap();
    encoder.write_image(samples, 1, 1, kind).unwrap();
}

fn png(kind: ExtendedColorType, samples: &[u8], profile: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_pixel(PngEncoder::new(&mut bytes), kind, samples, profile);
    bytes
}

fn gif([r, g, b]: [u8; 3], profile: &[u8]) -> Vec<u8> {
    let mut bytes = [&b"GIF89a\x01\0\x01\0\x80\0\0"[..], &[r, g, b, 0, 0, 0], b"\x21\xff\x0bICCRGBG1012"].concat();
    for block in profile.chunks(255) {
        bytes.push(block.len() as u8);
        bytes.extend(block);
    }
    [&bytes[..], b"\0,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;"].concat()
}

fn bmp([r, g, b]: [u8; 3], profile: &[u8]) -> Vec<u8> {
    let mut header = [0u32; 31];
    // The header's length, the width and height, and one plane of 24 bits.
    header[..4].copy_from_slice(&[124, 1, 1, 24 << 16 | 1]);
    (header[14], header[28], header[29]) = (u32::from_be_bytes(*b"MBED"), 128, profile.len() as u32);
    let start = [142 + profile.len() as u32, 0, 138].map(u32::to_le_bytes).concat();
    [&b"BM"[..], &start, &header.map(u32::to_le_bytes).concat(), &[b, g, r, 0], profile].concat()
}

/// Returns one pixel as a file of each format that loses nothing.
fn lossless_files(rgb: [u8; 3], profile: &[u8]) -> [Vec<u8>; 6] {
    let mut webp = Vec::new();
    encode_pixel(WebPEncoder::new_lossless(&mut webp), ExtendedColorType::Rgb8, &rgb, profile);
    [
        png(ExtendedColorType::Rgb8, &rgb, profile),
        png(ExtendedColorType::Rgb16, &rgb.map(|byte| [byte; 2]).concat(), profile),
        webp,
        gif(rgb, profile),
        bmp(rgb, profile),
        Tiff::new([1, 1], tag::RGB, 3, 8).with_bytes(tag::ICC_PROFILE, profile).strip(&rgb),
    ]
}

#[test]
fn each_format_is_converted_to_srgb_unless_the_script_says_not_to() {
    let profile = ColorProfile::new_adobe_rgb().encode().unwrap();
    for file in lossless_files(ADOBE_GREEN, &profile) {
        assert_pixels(&read(&file), &[GREEN], 2.0);
        assert_pixels(&read_with(&file, "profile: false").0, &[[96, 159, 78, 255]], EXACT);
    }
    let photo = jpeg([1, 1], ColorType::Rgb, &ADOBE_GREEN, &profile);
    assert_pixels(&read(&photo), &[GREEN], 4.0);
    assert_eq!(read_with(&photo, "profile: false").0, read(&jpeg([1, 1], ColorType::Rgb, &ADOBE_GREEN, &[])));
}

#[test]
fn an_srgb_profile_changes_nothing_however_it_is_rounded() {
    let mut coarse = ColorProfile::new_srgb();
    let light = |step| TransferCharacteristics::Srgb.linearize(f64::from(step) / 255.0);
    let curve = Some(ToneReprCurve::Lut((0..256).map(|step| (light(step) * 65535.0).round() as u16).collect()));
    (coarse.red_trc, coarse.green_trc, coarse.blue_trc, coarse.cicp) = (curve.clone(), curve.clone(), curve, None);
    coarse.red_colorant.x += 1e-4;
    for profile in [ColorProfile::new_srgb(), coarse] {
        for file in lossless_files([1, 254, 77], &profile.encode().unwrap()) {
            assert_pixels(&read(&file), &[[1, 254, 77, 255]], EXACT);
        }
    }
}

#[test]
fn grey_pictures_are_converted_and_alpha_is_kept() {
    // A fifth of the light is 124 in sRGB.
    let expected = [[123.6, 123.6, 123.6, 99.0]];
    let linear_grey = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let linear_rgb = ColorProfile::new_aces_cg_linear().encode().unwrap();
    assert_pixels(&read(&png(ExtendedColorType::La8, &[51, 99], &linear_grey)), &expected, 0.2);
    assert_pixels(&read(&png(ExtendedColorType::La8, &[51, 99], &linear_rgb)), &expected, 0.2);
    assert_pixels(&read(&png(ExtendedColorType::Rgba8, &[51, 51, 51, 99], &linear_rgb)), &expected, 0.2);
}

/// The profile of a press whose cyan ink is a middle grey, and whose other inks are a dark grey.
fn grey_press() -> Vec<u8> {
    let lab = |lightness: f64| [(lightness / 100.0 * 65280.0) as u16, 0x8000, 0x8000];
    let corners = (0..16).flat_map(|inks| match inks {
        0b0000 => lab(100.0),
        0b1000 => lab(50.0),
        _ => lab(10.0),
    });
    let mut profile = ColorProfile::default();
    (profile.color_space, profile.pcs) = (DataColorSpace::Cmyk, DataColorSpace::Lab);
    profile.lut_a_to_b_perceptual = Some(LutWarehouse::Lut(LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: LutStore::Store16([0, 65535].repeat(4)),
        clut_table: LutStore::Store16(corners.collect()),
        output_table: LutStore::Store16([0, 65535].repeat(3)),
        lut_type: LutType::Lut16,
    }));
    profile.encode().unwrap()
}

#[test]
fn inks_are_converted_by_the_profile_of_their_press_and_the_darkest_is_black() {
    let press = grey_press();
    for (inks, level, plain) in
        [([0; 4], 255, [255; 4]), ([255, 0, 0, 0], 116, [0, 255, 255, 255]), ([255; 4], 0, [0, 0, 0, 255])]
    {
        for file in [
            Tiff::new([1, 1], tag::CMYK, 4, 8).with_bytes(tag::ICC_PROFILE, &press).strip(&inks),
            jpeg([1, 1], ColorType::Cmyk, &inks, &press),
            jpeg([1, 1], ColorType::CmykAsYcck, &inks, &press),
        ] {
            assert_pixels(&read(&file), &[[level, level, level, 255]], 3.0);
            assert_pixels(&read_with(&file, "profile: false").0, &[plain], 2.0);
        }
    }
}

#[test]
fn a_profile_that_cannot_be_used_leaves_the_stored_values_and_warns() {
    let adobe_rgb = ColorProfile::new_adobe_rgb().encode().unwrap();
    for (profile, cause) in [(&adobe_rgb[..100], "is damaged"), (&grey_press()[..], "is for another kind of picture")] {
        let file = png(ExtendedColorType::Rgba8, &GREEN, profile);
        let (pixels, warnings) = read_with(&file, "");
        assert_pixels(&pixels, &[GREEN], EXACT);
        assert!(warnings.contains(&format!("file has a colour profile that {cause}")), "{warnings}");
        assert_eq!(read_with(&file, "profile: false").1, "");
    }
}

#[test]
fn picture_takes_the_option_too_and_a_slip_in_it_is_named() {
    let scratch = Scratch::default();
    scratch
        .write("a.png", png(ExtendedColorType::Rgb8, &ADOBE_GREEN, &ColorProfile::new_adobe_rgb().encode().unwrap()));
    let red = |options: &str| format!("255 * picture(\"a.png\", #{{ {options} }}).mean.r");
    let code =
        format!("assert_near({}, 96, 0.01); assert_near({}, 40, 2);", red("profile: false"), red("profile: true"));
    scratch.eval(&code, &[]).succeeds();
    scratch.eval(&red("profil: false"), &[]).ends_with(0, "`picture` ignores the option `profil`");
    scratch.eval("image(\"a.png\", #{ profil: false })", &[]).ends_with(1, "`profile`");
    scratch.eval("image(\"a.png\", #{ profile: \"none\" })", &[]).ends_with(1, "true or false");
}
