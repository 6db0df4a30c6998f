//! Writes linear light with premultiplied alpha, as OpenEXR or as Radiance's HDR.

use crate::base::files::FileReader;
use crate::canvas::srgb::to_linear;
use crate::canvas::{ALPHA, Picture, Plane, Size};
use image::Rgb;
use image::codecs::hdr::HdrEncoder;
use std::io;

/// Returns red, green and blue in linear light, and alpha. NaN becomes 0.
fn premultiplied(picture: &Picture) -> [Vec<f32>; 4] {
    let planes: [Plane; 4] = picture.planes();
    let bounded = |level: f32, top: f32| if level > 0.0 { level.min(top) } else { 0.0 };
    let value = |channel: usize, at: usize| {
        let light = if channel == ALPHA { 1.0 } else { to_linear(bounded(planes[channel].at(at), 1e12).into()) as f32 };
        light * bounded(planes[ALPHA].at(at), 1.0)
    };
    [0, 1, 2, 3].map(|channel| (0..picture.size.pixels()).map(|at| value(channel, at)).collect())
}

/// The format has no alpha, so the picture lies over black.
pub fn encode_hdr(picture: &Picture) -> io::Result<Vec<u8>> {
    let ([r, g, b, _], mut bytes) = (premultiplied(picture), Vec::new());
    let pixels: Vec<_> = (0..r.len()).map(|at| Rgb([r[at], g[at], b[at]])).collect();
    HdrEncoder::new(&mut bytes).encode(&pixels, picture.size.width, picture.size.height).map_err(io::Error::other)?;
    Ok(bytes)
}

/// The samples are half floats, except in a channel whose light is too bright for those.
#[cfg(feature = "cli")]
pub fn encode_exr(picture: &Picture) -> io::Result<Vec<u8>> {
    use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage, f16};
    let channel = |(name, values): (&str, Vec<f32>)| {
        let samples = match values.iter().all(|&value| value <= f16::MAX.to_f32()) {
            true => FlatSamples::F16(values.into_iter().map(f16::from_f32).collect()),
            false => FlatSamples::F32(values),
        };
        AnyChannel::new(name, samples)
    };
    let channels =
        AnyChannels::sort(["R", "G", "B", "A"].into_iter().zip(premultiplied(picture)).map(channel).collect());
    let (sides, mut bytes) = ((picture.size.width, picture.size.height), io::Cursor::new(Vec::new()));
    let image = Image::from_encoded_channels(sides, Encoding::SMALL_LOSSLESS, channels);
    image.write().to_buffered(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}

/// Whether the file is an EXR of this size, all of whose blocks can be unpacked.
#[cfg(feature = "cli")]
pub fn is_intact_exr(file: FileReader, size: Size) -> bool {
    use exr::block::reader::ChunksReader;
    let check = || -> exr::error::Result<bool> {
        let reader = exr::block::read(file, true)?;
        if !matches!(reader.headers(), [only] if only.layer_size == exr::math::Vec2(size.width, size.height)) {
            return Ok(false);
        }
        reader.all_chunks(true)?.decompress_sequential(true, |_, _| Ok(())).map(|()| true)
    };
    check().unwrap_or(false)
}

#[cfg(not(feature = "cli"))]
pub fn encode_exr(_: &Picture) -> io::Result<Vec<u8>> {
    Err(io::Error::other("a page cannot write EXR files; write a .hdr file, or a .png with `depth: 16`"))
}

#[cfg(not(feature = "cli"))]
pub fn is_intact_exr(_: FileReader, _: Size) -> bool {
    false
}
