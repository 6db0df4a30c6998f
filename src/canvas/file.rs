//! Reads picture files. Values are taken as stored: no gamma or colour profile is applied.

use super::plane::BadSize;
use super::{Picture, Plane, Size};
use crate::memory::{Budget, OverBudget};
use ::image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits};
use std::io::Read;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("it is not a PNG, JPEG, GIF, WebP, BMP, TIFF or TGA picture")]
    UnknownFormat,
    #[error("it is empty")]
    Empty,
    #[error("it is damaged or of an unusual kind ({})", .0.to_string().trim())]
    Undecodable(#[from] ImageError),
    #[error("{0}")]
    Size(#[from] BadSize),
    #[error("{0}")]
    Memory(#[from] OverBudget),
}

pub fn load(path: &Path, memory: Budget) -> Result<Picture, LoadError> {
    if path.metadata()?.len() == 0 {
        return Err(LoadError::Empty);
    }
    // The content decides the format; the extension counts only for TGA, which has no signature.
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        return Err(LoadError::UnknownFormat);
    }
    let mut limits = Limits::default();
    limits.max_alloc = Some(2 << 30);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    memory.admit(Size::new(width.into(), height.into())?.pixels(), Picture::BYTES_PER_PIXEL)?;
    let orientation = decoder.orientation()?;
    let mut decoded = DynamicImage::from_decoder(decoder)?;
    decoded.apply_orientation(orientation);

    let size = Size::new(decoded.width().into(), decoded.height().into())?;
    let planes = match decoded.color().bytes_per_pixel() / decoded.color().channel_count() {
        1 => split(&decoded.into_rgba8(), |byte| f32::from(byte) / 255.0),
        2 => split(&decoded.into_rgba16(), |word| f32::from(word) / 65535.0),
        _ => split(&decoded.into_rgba32f(), |value| if value.is_nan() { 0.0 } else { value.clamp(-1e6, 1e6) }),
    };
    Ok(Picture::rgba(size, planes))
}

/// Whether it is a JPEG file without its end, of which the decoder makes what it can.
pub fn is_cut_short(path: &Path) -> bool {
    const START: [u8; 2] = [0xff, 0xd8];
    const SCAN: u8 = 0xda;
    const END: [u8; 2] = [0xff, 0xd9];
    let (mut start, mut bytes) = ([0; 2], Vec::new());
    let Ok(mut file) = std::fs::File::open(path) else { return false };
    if file.read_exact(&mut start).is_err() || start != START || file.read_to_end(&mut bytes).is_err() {
        return false;
    }
    // The segments before the first scan may hold a thumbnail, with an end of its own.
    let mut rest = &bytes[..];
    while let &[0xff, marker, high, low, ..] = rest
        && marker != SCAN
    {
        rest = rest
            .get(if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) }..)
            .unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == END)
}

fn split<T: Copy>(samples: &[T], level: impl Fn(T) -> f32) -> [Plane; 4] {
    [0, 1, 2, 3].map(|channel| samples.chunks_exact(4).map(|pixel| level(pixel[channel])).collect::<Vec<_>>().into())
}
