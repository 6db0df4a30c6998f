//! `save` writes one picture file, and `save_plot` one graph, either completely or not at all.

use super::error::OutputError;
use crate::base::files::{Files, extension_of};
use crate::canvas::Size;
use crate::render::{self, Chart, Frame};
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageFormat};
use std::io::{self, Cursor};
use std::path::Path;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::ExtraSamples;

fn format_of(path: &Path) -> Result<ImageFormat, OutputError> {
    let format = ImageFormat::from_extension(extension_of(path)).filter(ImageFormat::writing_enabled);
    format.ok_or_else(|| {
        OutputError::rejected(path, "a picture's name must end in .png, .jpg, .gif, .webp, .bmp, .tiff or .tga")
    })
}

pub fn check_plot_name(path: &Path) -> Result<(), OutputError> {
    if extension_of(path) == "svg" || format_of(path).is_ok() {
        return Ok(());
    }
    Err(OutputError::rejected(path, "a plot's name must end in .png, .svg, .jpg, .gif, .webp, .bmp, .tiff or .tga"))
}

pub fn save_plot(files: &dyn Files, chart: &Chart, size: Size, path: &Path) -> Result<(), OutputError> {
    if extension_of(path) != "svg" {
        return save(files, &render::plot(chart, size), path);
    }
    render::plot_as_svg(chart, size).and_then(|bytes| files.write(path, &bytes)).map_err(OutputError::io(path))
}

/// Writes a frame in the format that the path's extension names.
pub fn save(files: &dyn Files, frame: &Frame, path: &Path) -> Result<(), OutputError> {
    let bytes = match format_of(path)? {
        ImageFormat::Png => encode_png(frame),
        ImageFormat::Jpeg => encode_jpeg(frame).map_err(io::Error::other),
        ImageFormat::Tiff => encode_tiff(frame).map_err(io::Error::other),
        format => encode_other(frame, format).map_err(io::Error::other),
    };
    bytes.and_then(|bytes| files.write(path, &bytes)).map_err(OutputError::io(path))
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

/// Whether the file is a PNG of this size whose checksums all hold. After a power cut or a bad copy it may be cut
/// short, or have its full length and a hole.
pub(super) fn is_intact_png(files: &dyn Files, path: &Path, size: Size) -> bool {
    let check = || -> Result<bool, png::DecodingError> {
        let mut decoder = png::Decoder::new(files.open(path)?);
        decoder.ignore_checksums(false);
        let mut reader = decoder.read_info()?;
        if reader.info().size() != (size.width as u32, size.height as u32) {
            return Ok(false);
        }
        while reader.next_row()?.is_some() {}
        reader.finish().map(|()| true)
    };
    check().unwrap_or(false)
}

/// Returns how a pixel looks on a black background, for the formats that have no alpha.
pub fn over_black([r, g, b, alpha]: [u8; 4]) -> [u8; 4] {
    let [r, g, b] = [r, g, b].map(|level| ((u16::from(level) * u16::from(alpha) + 127) / 255) as u8);
    [r, g, b, 255]
}

fn encode_jpeg(frame: &Frame) -> image::ImageResult<Vec<u8>> {
    let rgb: Vec<[u8; 3]> = frame.pixels().iter().copied().map(over_black).map(|[r, g, b, _]| [r, g, b]).collect();
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 92);
    encoder.encode(rgb.as_flattened(), frame.width(), frame.height(), ExtendedColorType::Rgb8)?;
    Ok(bytes)
}

/// The image crate leaves out the tag that marks the fourth sample as straight alpha, so that readers must guess.
fn encode_tiff(frame: &Frame) -> tiff::TiffResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes)?;
    let mut image = encoder.new_image::<colortype::RGB8>(frame.width(), frame.height())?;
    image.extra_samples(&[ExtraSamples::UnassociatedAlpha])?;
    image.write_data(frame.rgba())?;
    Ok(bytes.into_inner())
}

fn encode_other(frame: &Frame, format: ImageFormat) -> image::ImageResult<Vec<u8>> {
    let (mut bytes, color) = (Cursor::new(Vec::new()), ExtendedColorType::Rgba8);
    image::write_buffer_with_format(&mut bytes, frame.rgba(), frame.width(), frame.height(), color, format)?;
    Ok(bytes.into_inner())
}
