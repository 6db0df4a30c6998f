//! Writes one picture file, whole or not at all.

use super::partial::write_whole;
use super::{OutputError, extension_of};
use crate::canvas::Size;
use crate::render::Frame;
use image::{DynamicImage, ImageFormat, RgbaImage};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

fn format_of(path: &Path) -> Result<ImageFormat, OutputError> {
    let format = ImageFormat::from_extension(extension_of(path)).filter(ImageFormat::writing_enabled);
    format.ok_or_else(|| {
        OutputError::refused(path, "a picture's name must end in .png, .jpg, .gif, .webp, .bmp, .tiff or .tga")
    })
}

pub fn check_picture_name(path: &Path) -> Result<(), OutputError> {
    format_of(path).map(drop)
}

/// In the format that the extension names.
pub fn save(frame: &Frame, path: &Path) -> Result<(), OutputError> {
    let format = format_of(path)?;
    let bytes = if format == ImageFormat::Png { encode_png(frame) } else { encode_other(frame, format) };
    bytes.and_then(|bytes| write_whole(path, &bytes)).map_err(OutputError::io(path))
}

pub(super) fn encode_png(frame: &Frame) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frame.width(), frame.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    // Trying every filter on every row would take longer than the compression itself.
    encoder.set_filter(png::Filter::Paeth);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(frame.rgba())?;
    writer.finish()?;
    Ok(bytes)
}

/// A power cut can leave a file that has its name and not its end.
pub(super) fn size_of_whole_png(path: &Path) -> Option<Size> {
    const END: &[u8; 8] = b"IEND\xae\x42\x60\x82";
    let (mut file, mut end) = (BufReader::new(File::open(path).ok()?), [0; END.len()]);
    let (width, height) = png::Decoder::new(&mut file).read_header_info().ok()?.size();
    file.seek(SeekFrom::End(-(END.len() as i64))).and_then(|_| file.read_exact(&mut end)).ok()?;
    Size::new(width.into(), height.into()).ok().filter(|_| end == *END)
}

fn encode_other(frame: &Frame, format: ImageFormat) -> io::Result<Vec<u8>> {
    let pixels = RgbaImage::from_raw(frame.width(), frame.height(), frame.rgba().to_vec());
    let pixels = DynamicImage::from(pixels.ok_or(io::ErrorKind::InvalidData)?);
    let mut bytes = Cursor::new(Vec::new());
    match format {
        ImageFormat::Jpeg => {
            pixels.into_rgb8().write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 92))
        }
        _ => pixels.write_to(&mut bytes, format),
    }
    .map_err(io::Error::other)?;
    Ok(bytes.into_inner())
}
