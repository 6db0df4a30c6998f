//! What the general decoder does not tell about a JPEG: whether it is whole (`is_truncated`), and the inks of a CMYK
//! picture, which a colour profile needs (`decode_inks`).

use super::error::LoadError;
use super::raster::{ColorModel, Raster, split};
use crate::base::memory::Budget;
use crate::canvas::{Picture, Size};
use image::metadata::Orientation;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// Returns a decoder that has read the headers, and that will give the channels as they are stored.
pub fn open(bytes: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>, LoadError> {
    let options = DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    let stored = match decoder.input_colorspace() {
        // YCCK is only a way to compress inks.
        Some(ColorSpace::YCCK) => ColorSpace::CMYK,
        other => other.unwrap_or(ColorSpace::RGB),
    };
    decoder.set_options(options.jpeg_set_out_colorspace(stored));
    Ok(decoder)
}

pub fn has_inks_and_profile(bytes: &[u8]) -> bool {
    open(bytes).is_ok_and(|jpeg| jpeg.output_colorspace() == Some(ColorSpace::CMYK) && jpeg.icc_profile().is_some())
}

pub fn decode_inks(bytes: &[u8], memory: &Budget) -> Result<Raster, LoadError> {
    let mut decoder = open(bytes)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = Size::new(width as u64, height as u64)?;
    memory.check(size.pixels(), Picture::BYTES_PER_PIXEL)?;
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    Ok(Raster {
        size,
        model: ColorModel::Cmyk,
        profile: decoder.icc_profile(),
        // By Photoshop's convention, which other programs follow, 255 stands for no ink.
        channels: split(&decoder.decode()?, 4, |byte| f32::from(255 - byte) / 255.0),
        alpha: None,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
    })
}

/// Tells whether a JPEG lacks its end marker. The decoder accepts such a file without an error.
pub fn is_truncated(bytes: &[u8]) -> bool {
    const START: [u8; 2] = [0xff, 0xd8];
    const SCAN: u8 = 0xda;
    const END: [u8; 2] = [0xff, 0xd9];
    let Some(mut rest) = bytes.strip_prefix(&START) else { return false };
    // Skip the segments before the first scan, since they may hold a thumbnail with an end marker of its own.
    while let &[0xff, marker, high, low, ..] = rest
        && marker != SCAN
    {
        rest = rest
            .get(if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) }..)
            .unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == END)
}
