//! `save_frame` and `save_picture` write one picture file, and `save_plot` one graph, either completely or not at all.

use super::error::OutputError;
use super::radiance::{encode_exr, encode_hdr, is_intact_exr};
use crate::base::files::{Files, extension_of};
use crate::base::memory::Budget;
use crate::canvas::{self, Picture, ProfileUse, Size};
use crate::render::{self, Chart, Frame};
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageFormat};
use std::io::{self, Cursor};
use std::path::Path;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::ExtraSamples;

/// The bits in each channel of a PNG.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Depth {
    #[default]
    Eight,
    Sixteen,
}

impl Depth {
    pub fn of_bits(bits: i64) -> Option<Self> {
        match bits {
            8 => Some(Self::Eight),
            16 => Some(Self::Sixteen),
            _ => None,
        }
    }

    /// Whether the file is written from levels that are finer than bytes. Fails if it cannot have this depth.
    pub(super) fn is_deep_in(self, path: &Path) -> Result<bool, OutputError> {
        match (extension_of(path).as_str(), self) {
            ("exr" | "hdr" | "mov", _) | ("png", Self::Sixteen) => Ok(true),
            (_, Self::Eight) => Ok(false),
            (_, Self::Sixteen) => {
                Err(OutputError::rejected(path, "a depth of 16 bits needs a .png, .exr or .mov file"))
            }
        }
    }
}

/// What shows in a JPEG where the picture is transparent.
#[derive(Clone, Copy)]
enum Matte {
    Black,
    White,
}

fn format_of(path: &Path) -> Result<ImageFormat, OutputError> {
    let format = ImageFormat::from_extension(extension_of(path));
    format.filter(|format| format.writing_enabled() || *format == ImageFormat::OpenExr).ok_or_else(|| {
        OutputError::rejected(
            path,
            "a picture's name must end in .png, .jpg, .exr, .hdr, .gif, .webp, .bmp, .tiff or .tga",
        )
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
        return save(files, &render::plot(chart, size), Matte::Black, path);
    }
    render::plot_as_svg(chart, size).and_then(|bytes| files.write(path, &bytes)).map_err(OutputError::io(path))
}

/// Writes a frame in the format that the path's extension names. A frame that kept its levels makes a PNG of 16 bits.
pub fn save_frame(files: &dyn Files, frame: &Frame, path: &Path) -> Result<(), OutputError> {
    save(files, frame, Matte::White, path)
}

pub fn save_picture(files: &dyn Files, picture: Picture, depth: Depth, path: &Path) -> Result<(), OutputError> {
    format_of(path)?;
    let frame = if depth.is_deep_in(path)? { render::to_deep_frame(picture) } else { render::to_frame(&picture) };
    save(files, &frame, Matte::Black, path)
}

fn save(files: &dyn Files, frame: &Frame, matte: Matte, path: &Path) -> Result<(), OutputError> {
    let bytes = match format_of(path)? {
        ImageFormat::Png => encode_png(frame),
        ImageFormat::OpenExr => encode_exr(&frame.to_picture()),
        ImageFormat::Hdr => encode_hdr(&frame.to_picture()),
        ImageFormat::Jpeg => encode_jpeg(frame, matte).map_err(io::Error::other),
        ImageFormat::Tiff => encode_tiff(frame).map_err(io::Error::other),
        format => encode_other(frame, format).map_err(io::Error::other),
    };
    bytes.and_then(|bytes| files.write(path, &bytes)).map_err(OutputError::io(path))
}

pub(super) fn encode_png(frame: &Frame) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frame.width(), frame.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png_depth(frame.has_levels()));
    encoder.set_compression(png::Compression::Fast);
    // Trying every filter on every row would take longer than the compression itself.
    encoder.set_filter(png::Filter::Paeth);
    let mut writer = encoder.write_header()?;
    if frame.has_levels() {
        writer.write_image_data(&frame.rgba16())?;
    } else {
        writer.write_image_data(frame.rgba())?;
    }
    writer.finish()?;
    Ok(bytes)
}

fn png_depth(is_deep: bool) -> png::BitDepth {
    if is_deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight }
}

/// Whether the file is a whole frame of this size and depth. After a power cut or a bad copy it may be cut short, or
/// have its full length and a hole.
pub(super) fn is_intact(files: &dyn Files, path: &Path, size: Size, is_deep: bool) -> bool {
    match format_of(path) {
        Ok(ImageFormat::OpenExr) => files.open(path).is_ok_and(|file| is_intact_exr(file, size)),
        Ok(ImageFormat::Jpeg) => is_intact_jpeg(files, path, size),
        _ => is_intact_png(files, path, size, is_deep),
    }
}

/// A JPEG has no checksum, but a hole shows as a longer run of zeros than its coder ever writes.
fn is_intact_jpeg(files: &dyn Files, path: &Path, size: Size) -> bool {
    const HOLE: [u8; 256] = [0; 256];
    let is_whole = |bytes: Vec<u8>| bytes.starts_with(&[0xff, 0xd8]) && !bytes.as_chunks().0.contains(&HOLE);
    files.read(path).is_ok_and(is_whole)
        && canvas::load(files, path, None, ProfileUse::Ignore, &Budget::unlimited())
            .is_ok_and(|loaded| loaded.flaws.is_empty() && loaded.picture.size == size)
}

fn is_intact_png(files: &dyn Files, path: &Path, size: Size, is_deep: bool) -> bool {
    let check = || -> Result<bool, png::DecodingError> {
        let mut decoder = png::Decoder::new(files.open(path)?);
        decoder.ignore_checksums(false);
        let mut reader = decoder.read_info()?;
        if reader.info().size() != (size.width as u32, size.height as u32)
            || reader.info().bit_depth != png_depth(is_deep)
        {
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

fn encode_jpeg(frame: &Frame, matte: Matte) -> image::ImageResult<Vec<u8>> {
    let flatten = |&pixel: &[u8; 4]| {
        let ([r, g, b, _], behind) = (over_black(pixel), if let Matte::White = matte { 255 - pixel[3] } else { 0 });
        [r + behind, g + behind, b + behind]
    };
    let rgb: Vec<[u8; 3]> = frame.pixels().iter().map(flatten).collect();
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
