//! The kinds of colour, sample, layout and compression that a TIFF may have.

use super::tiff_writer::{Tiff, tag};
use super::{EXACT, assert_pixels, profiles, read, read_with};
use crate::common::Scratch;
use std::io::Cursor;
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, colortype};

fn greys<const N: usize>(levels: [impl Into<f64>; N]) -> [[f64; 4]; N] {
    levels.map(Into::into).map(|level| [level, level, level, 255.0])
}

#[test]
fn alpha_may_be_straight_premultiplied_or_undeclared() {
    let rgba = Tiff::new([2, 1], tag::RGB, 4, 8);
    let samples = [10, 20, 30, 51, 0, 0, 0, 0];
    let premultiplied = rgba.clone().with(tag::EXTRA_SAMPLES, &[1]).strip(&samples);
    assert_pixels(&read(&premultiplied), &[[50, 100, 150, 51], [0; 4]], EXACT);
    assert_eq!(read_with(&premultiplied, "profile: false").0, read(&premultiplied));
    for straight in [rgba.clone().with(tag::EXTRA_SAMPLES, &[2]), rgba.clone()] {
        assert_pixels(&read(&straight.strip(&samples)), &[[10, 20, 30, 51], [0; 4]], EXACT);
    }
    let with_other_data = rgba.with(tag::EXTRA_SAMPLES, &[0]).strip(&samples);
    assert_pixels(&read(&with_other_data), &[[10, 20, 30, 255], [0, 0, 0, 255]], EXACT);
}

#[test]
fn grey_may_have_alpha_and_be_inverted() {
    for (photometric, kind, level) in [(tag::GREY, 2, 10), (tag::GREY, 1, 50), (tag::WHITE_IS_ZERO, 2, 245)] {
        let file = Tiff::new([1, 1], photometric, 2, 8).with(tag::EXTRA_SAMPLES, &[kind]).strip(&[10, 51]);
        assert_pixels(&read(&file), &[[level, level, level, 51]], EXACT);
    }
}

#[test]
fn a_palette_may_hold_its_bytes_in_either_half_or_in_both() {
    for scale in [1, 256, 257] {
        let palette = [0, 255, 40, 9, 0, 0, 160, 9, 0, 0, 70, 9].map(|level| level * scale);
        let file = Tiff::new([3, 1], tag::PALETTE, 1, 2).with(tag::COLOR_MAP, &palette).strip(&[0b1001_0000]);
        assert_pixels(&read(&file), &[[40, 160, 70, 255], [255, 0, 0, 255], [0, 0, 0, 255]], EXACT);
    }
}

#[test]
fn integers_may_have_any_number_of_bits_and_a_sign() {
    let grey = |bits| Tiff::new([1, 2], tag::GREY, 1, bits);
    assert_pixels(&read(&grey(1).strip(&[0x80, 0x7f])), &greys([255, 0]), EXACT);
    assert_pixels(&read(&grey(4).strip(&[0x30, 0xf0])), &greys([51, 255]), EXACT);
    assert_pixels(&read(&grey(32).strip(&[[0x33; 4], [0xff; 4]].concat())), &greys([51, 255]), EXACT);
    assert_pixels(&read(&Tiff::new([2, 1], tag::GREY, 1, 12).strip(&[0x33, 0x3f, 0xff])), &greys([51, 255]), EXACT);
    let signed = grey(16).with(tag::SAMPLE_FORMAT, &[2]).strip(&[0x7f, 0xff, 0x80, 0x01]);
    assert_pixels(&read(&signed), &greys([255, -255]), EXACT);
}

#[test]
fn floats_keep_their_values() {
    let values = [0.25f32, -1.0, 2.0, f32::NAN];
    let expected = greys([63.75, -255.0, 510.0, 0.0]);
    let grey = |bits| Tiff::new([4, 1], tag::GREY, 1, bits).with(tag::SAMPLE_FORMAT, &[3]);
    let singles = values.map(f32::to_be_bytes);
    assert_pixels(
        &read(&grey(16).strip(&values.map(|it| half::f16::from_f32(it).to_be_bytes()).concat())),
        &expected,
        0.0,
    );
    assert_pixels(&read(&grey(32).strip(&singles.concat())), &expected, 0.0);
    assert_pixels(&read(&grey(64).strip(&values.map(|it| f64::from(it).to_be_bytes()).concat())), &expected, 0.0);

    let shuffled = [0, 1, 2, 3].map(|byte| singles.map(|bytes| bytes[byte])).concat();
    let predicted: Vec<u8> =
        shuffled.iter().zip([0].iter().chain(&shuffled)).map(|(a, b)| a.wrapping_sub(*b)).collect();
    assert_pixels(&read(&grey(32).with(tag::PREDICTOR, &[3]).strip(&predicted)), &expected, 0.0);
}

#[test]
fn inks_lab_and_subsampled_ycbcr_become_rgb() {
    let inks = Tiff::new([1, 1], tag::CMYK, 5, 8).with(tag::EXTRA_SAMPLES, &[2]).strip(&[255, 0, 55, 51, 102]);
    assert_pixels(&read(&inks), &[[0, 204, 160, 102]], EXACT);
    // The red of sRGB has an L* of 54.3, an a* of 80.8 and a b* of 69.9, and its cyan has 90.7, −50.7 and −15.0.
    let lab = Tiff::new([2, 1], tag::LAB, 3, 16)
        .strip(&[35579u16, 20686, 17892, 59418, 52568, 61706].map(u16::to_be_bytes).concat());
    assert_pixels(&read(&lab), &[[255, 0, 0, 255], [0, 255, 255, 255]], 3.0);
    let blocks = [10, 20, 30, 40, 128, 128, 76, 0, 76, 0, 85, 255];
    let ycbcr = Tiff::new([3, 2], tag::YCBCR, 3, 8).with(tag::SUBSAMPLING, &[2, 2]).strip(&blocks);
    let ([a, b, c, d], red) = (greys([10, 20, 30, 40]), [255.0, 0.0, 0.0, 255.0]);
    assert_pixels(&read(&ycbcr), &[a, b, red, c, d, red], 1.5);
}

#[test]
fn tiles_and_planes_are_put_together() {
    // Each plane of 3 × 3 pixels is cut into four tiles of 2 × 2.
    let tiles = [[1, 2, 4, 5], [3, 0, 6, 0], [7, 8, 0, 0], [9, 0, 0, 0]];
    let planes = [1, 10, 20].map(|factor| tiles.map(|tile| tile.map(|level: u8| level * factor)));
    let chunks: Vec<&[u8]> = planes.as_flattened().iter().map(|tile| &tile[..]).collect();
    let tiled = Tiff::new([3, 3], tag::RGB, 3, 8).with(tag::TILE_WIDTH, &[2]).with(tag::TILE_HEIGHT, &[2]);
    let expected: Vec<_> = (1..=9).map(|level| [level, 10 * level, 20 * level, 255]).collect();
    assert_pixels(&read(&tiled.with(tag::PLANAR, &[2]).chunks(&chunks)), &expected, EXACT);
}

#[test]
fn each_orientation_is_turned_upright() {
    let upright = [
        [1, 2, 3, 4, 5, 6],
        [3, 2, 1, 6, 5, 4],
        [6, 5, 4, 3, 2, 1],
        [4, 5, 6, 1, 2, 3],
        [1, 4, 2, 5, 3, 6],
        [4, 1, 5, 2, 6, 3],
        [6, 3, 5, 2, 4, 1],
        [3, 6, 2, 5, 1, 4],
    ];
    for (orientation, levels) in (1..).zip(upright) {
        let file = Tiff::new([3, 2], tag::GREY, 1, 8).with(tag::ORIENTATION, &[orientation]).strip(&[1, 2, 3, 4, 5, 6]);
        assert_pixels(&read(&file), &greys(levels), EXACT);
    }
}

#[test]
fn lossless_compression_keeps_all_sixteen_bits_in_a_big_tiff() {
    let samples: Vec<u16> = (0..7 * 5 * 3).map(|at: u16| if at < 30 { 0 } else { at.wrapping_mul(4099) }).collect();
    let level = |sample: u16| f64::from(sample) / 257.0;
    let expected: Vec<_> = samples.chunks(3).map(|rgb| [level(rgb[0]), level(rgb[1]), level(rgb[2]), 255.0]).collect();
    for (compression, predictor) in [
        (Compression::Packbits, Predictor::None),
        (Compression::Lzw, Predictor::None),
        (Compression::Lzw, Predictor::Horizontal),
        (Compression::Deflate(DeflateLevel::Fast), Predictor::Horizontal),
    ] {
        let mut file = Cursor::new(Vec::new());
        let mut encoder =
            TiffEncoder::new_big(&mut file).unwrap().with_compression(compression).with_predictor(predictor);
        encoder.write_image::<colortype::RGB16>(7, 5, &samples).unwrap();
        assert_pixels(&read(file.get_ref()), &expected, EXACT);
    }
}

#[test]
fn jpeg_strips_may_share_their_tables() {
    let strips = [([40, 160, 70], 16), ([200, 30, 90], 3)].map(|(color, rows)| {
        profiles::jpeg([5, rows], jpeg_encoder::ColorType::Rgb, &color.repeat(5 * usize::from(rows)), &[])
    });
    let expected = [vec![[40, 160, 70, 255]; 5 * 16], vec![[200, 30, 90, 255]; 5 * 3]].concat();
    let tiff = Tiff::new([5, 19], tag::YCBCR, 3, 8).with(tag::COMPRESSION, &[7]).with(tag::ROWS_PER_STRIP, &[16]);
    assert_pixels(&read(&tiff.clone().chunks(&[&strips[0], &strips[1]])), &expected, 3.0);

    // The quantisation and Huffman tables lie between the frame header and the scan.
    let find = |marker: u8| strips[0].windows(2).position(|pair| pair == [0xff, marker]).unwrap();
    let (start, end) = (find(0xdb), find(0xda));
    let tables = [&[0xff, 0xd8], &strips[0][start..end], &[0xff, 0xd9]].concat();
    let [first, second] = strips.each_ref().map(|strip| [&strip[..start], &strip[end..]].concat());
    assert_pixels(&read(&tiff.with_bytes(tag::JPEG_TABLES, &tables).chunks(&[&first, &second])), &expected, 3.0);
}

#[test]
fn a_fax_may_be_of_group_3_or_4_and_have_its_bits_reversed() {
    // One row: two white pixels, and then three black ones.
    let fax = |compression| Tiff::new([5, 1], tag::WHITE_IS_ZERO, 1, 1).with(tag::COMPRESSION, &[compression]);
    let expected = greys([255, 255, 0, 0, 0]);
    assert_pixels(&read(&fax(3).strip(&[0x00, 0b0001_0111, 0b1000_0000])), &expected, 0.0);
    let group_4 = [0b0010_1111u8, 0x00, 0x08, 0x00, 0x80];
    assert_pixels(&read(&fax(4).strip(&group_4)), &expected, 0.0);
    assert_pixels(&read(&fax(4).with(tag::FILL_ORDER, &[2]).strip(&group_4.map(u8::reverse_bits))), &expected, 0.0);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let grey = || Tiff::new([100, 100], tag::GREY, 1, 8);
    let huge_tile =
        Tiff::new([1, 1], tag::GREY, 4000, 64).with(tag::TILE_WIDTH, &[8000]).with(tag::TILE_HEIGHT, &[8000]);
    for (file, cause) in [
        (grey().with(tag::COMPRESSION, &[50000]).strip(&[0]), "a TIFF with Zstandard compression"),
        (grey().with(tag::SAMPLE_FORMAT, &[6]).strip(&[0]), "a TIFF with complex numbers"),
        (grey().strip(&[0; 50]), "some of its pixels are missing"),
        (grey().with(tag::COMPRESSION, &[32773]).strip(&[200, 1]), "some of its pixels are missing"),
        (grey().with(tag::PHOTOMETRIC, &[tag::PALETTE]).strip(&[0]), "its palette does not fit"),
        (grey().with(tag::PHOTOMETRIC, &[tag::RGB]).strip(&[0]), "too few samples"),
        (Tiff::new([60000, 60000], tag::GREY, 1, 8).strip(&[0]), "at most 64 megapixels"),
        (huge_tile.strip(&[0]), "--max-memory"),
    ] {
        let scratch = Scratch::default();
        scratch.write("a.tif", file);
        scratch.eval("image(\"a.tif\")", &[]).ends_with(1, cause);
    }
}
