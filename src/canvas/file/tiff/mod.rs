//! Decodes the first page of a TIFF file. The entry is `decode`.
//!
//! The `tiff` crate reads the tags. Its own decoder of pixels is not used, because it refuses palettes, subsampled
//! YCbCr and samples that do not fill whole bytes.

mod colors;
mod compression;
mod layout;
mod samples;

use super::error::LoadError;
use super::raster::Raster;
use crate::base::files::FileReader;
use crate::base::memory::Budget;
use crate::canvas::Picture;
use colors::Interpretation;
use image::metadata::Orientation;
use layout::{Layout, Tags};
use tiff::tags::Tag;

pub fn is_big_tiff(start: &[u8]) -> bool {
    start.starts_with(b"II+\0") || start.starts_with(b"MM\0+")
}

pub fn decode(file: FileReader, memory: &Budget) -> Result<Raster, LoadError> {
    let mut tags = Tags::new(file)?;
    let layout = Layout::read(&mut tags)?;
    let interpretation = Interpretation::read(&mut tags, &layout)?;
    memory.check(layout.size.pixels(), Picture::BYTES_PER_PIXEL)?;
    // Tiles may reach far beyond the picture, and a pixel may have any number of samples.
    memory.check(layout.chunks.len().saturating_mul(layout.chunk_size.height), layout.row_bytes())?;

    let channels = samples::read_channels(tags.inner(), &layout, &interpretation.used_samples())?;
    let (model, channels, alpha) = interpretation.apply(channels, &layout);
    let orientation = tags.find_tag_unsigned(Tag::Orientation).ok().flatten().and_then(Orientation::from_exif);
    // The levels of a Lab picture have been converted already.
    let profile = tags.find_tag_unsigned_vec(Tag::IccProfile).ok().flatten().filter(|_| !interpretation.is_lab());
    Ok(Raster {
        size: layout.size,
        model,
        channels,
        alpha,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        profile,
    })
}
