//! Reads picture files; the entry is `load`.
//!
//! A decoder gives a `Raster`, which holds the values as the file stores them. If the file has a colour profile,
//! `profile.rs` then converts them to sRGB. An SVG file is drawn by `svg/`.

mod bmp;
mod error;
mod jpeg;
mod profile;
mod radiance;
mod raster;
mod svg;
mod tiff;

use super::plane::BadSize;
use super::{Picture, Size};
use crate::base::files::{FileReader, Files};
use crate::base::memory::Budget;
use crate::base::memory_files::MemoryFiles;
use ::image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use error::LoadError;
use raster::{ColorModel, Raster};
use std::io::BufRead;
use std::path::{Path, PathBuf};

/// What to do with a colour profile that a file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum ProfileUse {
    Apply,
    Ignore,
}

/// A fault in a file that can be read nonetheless. Its text follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("is cut short, so a part of the picture may be missing")]
    CutShort,
    #[error("has a colour profile that {0}, so its values are taken as stored; `profile: false` says to do so")]
    Profile(profile::ProfileError),
    #[error("is drawn without {}", .0.join(", "))]
    MissingPictures(Vec<String>),
}

pub struct Loaded {
    pub picture: Picture,
    pub flaws: Vec<Flaw>,
    /// The other files that it names.
    pub named_files: Vec<PathBuf>,
}

enum Format {
    Raster(ImageFormat),
    Svg,
}

/// Makes the picture `width` pixels wide if that is given, and as high as keeps its shape.
pub fn load(
    files: &dyn Files,
    path: &Path,
    width: Option<u64>,
    profile_use: ProfileUse,
    memory: &Budget,
) -> Result<Loaded, LoadError> {
    let format = find_format(files.open(path)?.fill_buf()?, path)?;
    let Format::Raster(format) = format else { return load_svg(files, path, width, profile_use, memory) };
    let loaded = load_raster(files, path, format, profile_use, memory)?;
    let own = loaded.picture.size;
    let size = size_at_width([own.width, own.height].map(|side| side as f64), width)?;
    if size == own {
        return Ok(loaded);
    }
    memory.check(size.pixels(), Picture::BYTES_PER_PIXEL)?;
    Ok(Loaded { picture: loaded.picture.scaled(size), ..loaded })
}

/// Reads the shapes of an SVG file as areas.
pub fn load_outlines(files: &dyn Files, path: &Path, memory: &Budget) -> Result<svg::Drawing, LoadError> {
    memory.check(files.metadata(path)?.len as usize, 1)?;
    match find_format(files.open(path)?.fill_buf()?, path) {
        Ok(Format::Svg) => svg::Drawing::of(&svg::parse_shapes(&files.read(path)?)?),
        Err(LoadError::Empty) => Err(LoadError::Empty),
        _ => Err(LoadError::NotSvg),
    }
}

fn size_at_width([own_width, own_height]: [f64; 2], width: Option<u64>) -> Result<Size, BadSize> {
    let whole = |side: f64| (side.round() as u64).max(1);
    match width {
        Some(width) => Size::new(width, whole(width as f64 * own_height / own_width)),
        None => Size::new(whole(own_width), whole(own_height)),
    }
}

fn load_svg(
    files: &dyn Files,
    path: &Path,
    width: Option<u64>,
    profile_use: ProfileUse,
    memory: &Budget,
) -> Result<Loaded, LoadError> {
    let read_raster = |bytes: &[u8], name: &Path| {
        let Format::Raster(format) = find_format(bytes, name)? else { return Ok(None) };
        let (files, name) = (MemoryFiles::default(), Path::new("picture"));
        files.write(name, bytes)?;
        Ok(Some(load_raster(&files, name, format, profile_use, memory)?.picture))
    };
    let resources = svg::Resources::new(files, path, &read_raster);
    let tree = resources.parse(&files.read(path)?)?;
    let size = size_at_width([tree.size().width(), tree.size().height()].map(f64::from), width)?;
    let missing = resources.problems();
    let flaws = Vec::from_iter((!missing.is_empty()).then_some(Flaw::MissingPictures(missing)));
    Ok(Loaded { picture: svg::draw(&tree, size, memory)?, flaws, named_files: resources.named_files() })
}

fn load_raster(
    files: &dyn Files,
    path: &Path,
    format: ImageFormat,
    profile_use: ProfileUse,
    memory: &Budget,
) -> Result<Loaded, LoadError> {
    let file = files.open(path)?;
    let mut flaws = Vec::new();
    let mut raster = match format {
        ImageFormat::Tiff => tiff::decode(file, memory)?,
        ImageFormat::Hdr => radiance::decode_hdr(file, memory)?,
        ImageFormat::OpenExr => radiance::decode_exr(file, memory)?,
        ImageFormat::Bmp => Raster { profile: bmp::read_profile(files.open(path)?), ..decode(file, format, memory)? },
        ImageFormat::Jpeg => {
            let bytes = files.read(path)?;
            flaws.extend(jpeg::is_truncated(&bytes).then_some(Flaw::CutShort));
            if profile_use == ProfileUse::Apply && jpeg::has_inks_and_profile(&bytes) {
                jpeg::decode_inks(&bytes, memory)?
            } else {
                decode(file, format, memory)?
            }
        }
        _ => decode(file, format, memory)?,
    };
    if let Some(icc) = raster.profile.take().filter(|icc| profile_use == ProfileUse::Apply && !icc.is_empty()) {
        flaws.extend(profile::convert_to_srgb(&mut raster, &icc).err().map(Flaw::Profile));
    }
    Ok(Loaded { picture: raster.into_picture(), flaws, named_files: Vec::new() })
}

/// The content decides the format. The extension counts only where there is no signature, as in a TGA file.
fn find_format(start: &[u8], path: &Path) -> Result<Format, LoadError> {
    if start.is_empty() {
        return Err(LoadError::Empty);
    }
    let signed = ::image::guess_format(start).ok().or_else(|| tiff::is_big_tiff(start).then_some(ImageFormat::Tiff));
    if signed.is_none() && svg::is_svg(start, path) {
        return Ok(Format::Svg);
    }
    signed
        .or_else(|| path.extension().and_then(ImageFormat::from_extension))
        .filter(|format| format.reading_enabled() || *format == ImageFormat::OpenExr)
        .map(Format::Raster)
        .ok_or(LoadError::UnknownFormat)
}

/// Decodes any format whose samples are grey or RGB, in 8 or 16 bits.
fn decode(file: FileReader, format: ImageFormat, memory: &Budget) -> Result<Raster, LoadError> {
    let mut reader = ImageReader::with_format(file, format);
    let mut limits = Limits::default();
    limits.max_alloc = Some(2 << 30);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let size = Size::new(width.into(), height.into())?;
    memory.check(size.pixels(), Picture::BYTES_PER_PIXEL)?;
    let (orientation, profile, color) = (decoder.orientation()?, decoder.icc_profile()?, decoder.color_type());

    let decoded = DynamicImage::from_decoder(decoder)?;
    let count = color.channel_count().into();
    let mut channels = match decoded.as_flat_samples_u16() {
        Some(words) => raster::split(words.samples, count, |word| f32::from(word) / 65535.0),
        None => raster::split(decoded.as_bytes(), count, |byte| f32::from(byte) / 255.0),
    };
    let alpha = channels.pop_if(|_| color.has_alpha());
    let model = if color.has_color() { ColorModel::Rgb } else { ColorModel::Grey };
    Ok(Raster { size, model, channels, alpha, orientation, profile })
}
