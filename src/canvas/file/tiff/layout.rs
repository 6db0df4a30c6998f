//! `Layout`, what a TIFF's tags say about where its samples are and how they are packed.

use super::super::error::LoadError;
use super::compression::Compression;
use crate::base::files::FileReader;
use crate::canvas::Size;
use tiff::decoder::{ChunkType, Decoder};
use tiff::tags::{ByteOrder, PhotometricInterpretation, PlanarConfiguration, Predictor, SampleFormat, Tag};

pub type Tags = Decoder<FileReader>;

const T4_OPTIONS: Tag = Tag::Unknown(292);
/// The value of `FillOrder` by which the bits of each byte are in reverse order, as fax machines send them.
const LOW_BIT_FIRST: u16 = 2;

/// A strip or a tile.
pub struct Chunk {
    pub offset: u64,
    pub bytes: u64,
}

pub struct Layout {
    pub size: Size,
    pub photometric: PhotometricInterpretation,
    pub samples_per_pixel: usize,
    pub bits: usize,
    pub format: SampleFormat,
    pub is_big_endian: bool,
    pub has_reversed_bits: bool,
    /// Whether each sample of a pixel has chunks of its own.
    pub is_planar: bool,
    /// The block of pixels that shares one pair of chroma samples, if it is more than one pixel.
    pub subsampling: Option<Size>,
    pub compression: Compression,
    pub predictor: Predictor,
    /// The pixels of a chunk, of which those at the right and bottom edges may lie outside the picture.
    pub chunk_size: Size,
    /// The chunks in reading order, plane after plane.
    pub chunks: Vec<Chunk>,
}

impl Layout {
    /// The decoder has checked that the tags are consistent, and that the chunks cover the picture.
    pub fn read(tags: &mut Tags) -> Result<Self, LoadError> {
        let (width, height) = tags.dimensions()?;
        let size = Size::new(width.into(), height.into())?;
        let (chunk_width, chunk_height) = tags.chunk_dimensions();
        let (chunk_height, offsets, lengths) = match tags.get_chunk_type() {
            ChunkType::Strip => (chunk_height.min(height), Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (chunk_height, Tag::TileOffsets, Tag::TileByteCounts),
        };
        let chunks = tags.get_tag_u64_vec(offsets)?.into_iter().zip(tags.get_tag_u64_vec(lengths)?);
        let compression = Compression::new(
            first(tags, Tag::Compression, 1)?,
            tags.find_tag_unsigned_vec(Tag::JPEGTables)?.unwrap_or_default(),
            first(tags, T4_OPTIONS, 0)?,
        )?;
        let predictor = Predictor::from_u16(first(tags, Tag::Predictor, 1)?).filter(|_| !compression.is_jpeg());
        let mut layout = Self {
            size,
            photometric: PhotometricInterpretation::from_u16(first(tags, Tag::PhotometricInterpretation, 1)?)
                .unwrap_or(PhotometricInterpretation::BlackIsZero),
            samples_per_pixel: first(tags, Tag::SamplesPerPixel, 1)?.into(),
            bits: first(tags, Tag::BitsPerSample, 1)?.into(),
            format: SampleFormat::from_u16_exhaustive(first(tags, Tag::SampleFormat, 1)?),
            is_big_endian: tags.byte_order() == ByteOrder::BigEndian,
            has_reversed_bits: first(tags, Tag::FillOrder, 1)? == LOW_BIT_FIRST && !compression.is_jpeg(),
            is_planar: first(tags, Tag::PlanarConfiguration, 1)? == PlanarConfiguration::Planar.to_u16(),
            subsampling: None,
            compression,
            predictor: predictor.unwrap_or(Predictor::None),
            chunk_size: Size::new(chunk_width.into(), chunk_height.into())?,
            chunks: chunks.map(|(offset, bytes)| Chunk { offset, bytes }).collect(),
        };
        layout.check_samples()?;
        layout.subsampling = layout.read_subsampling(tags)?;
        Ok(layout)
    }

    fn check_samples(&self) -> Result<(), LoadError> {
        let unsupported = match (self.format, self.bits) {
            _ if self.compression.is_jpeg() && self.bits != 8 => format!("JPEG compression of {} bits", self.bits),
            (SampleFormat::IEEEFP, 16 | 32 | 64) => return Ok(()),
            (SampleFormat::IEEEFP, bits) => format!("floating-point samples of {bits} bits"),
            _ if self.predictor == Predictor::FloatingPoint => "a floating-point predictor for integers".into(),
            (SampleFormat::Uint | SampleFormat::Void, 1..=32 | 64) | (SampleFormat::Int, 2..=32 | 64) => return Ok(()),
            (SampleFormat::Uint | SampleFormat::Void | SampleFormat::Int, bits) => format!("samples of {bits} bits"),
            _ => "complex numbers for samples".into(),
        };
        Err(LoadError::UnsupportedTiff(unsupported))
    }

    fn read_subsampling(&self, tags: &mut Tags) -> Result<Option<Size>, LoadError> {
        // The JPEG decoder undoes subsampling by itself.
        if self.photometric != PhotometricInterpretation::YCbCr
            || self.samples_per_pixel < 3
            || self.compression.is_jpeg()
        {
            return Ok(None);
        }
        let is_plain = self.bits == 8 && self.samples_per_chunk() == 3 && self.predictor == Predictor::None;
        match tags.find_tag_unsigned_vec::<usize>(Tag::ChromaSubsampling)?.as_deref().unwrap_or(&[2, 2]) {
            [1, 1] => Ok(None),
            &[width @ 1..=4, height @ 1..=4] if is_plain => Ok(Some(Size { width, height })),
            _ => Err(LoadError::UnsupportedTiff("an unusual form of subsampled YCbCr".into())),
        }
    }

    /// Returns how many of a pixel's samples one chunk holds.
    pub fn samples_per_chunk(&self) -> usize {
        if self.is_planar { 1 } else { self.samples_per_pixel }
    }

    /// Returns the length of a chunk's row, once it is decompressed and any subsampling is undone.
    pub fn row_bytes(&self) -> usize {
        self.chunk_size.width.saturating_mul(self.samples_per_chunk() * self.bits).div_ceil(8)
    }

    /// Returns the largest unsigned integer that a sample can hold.
    pub fn max_sample(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }
}

/// Reads a tag that has one value, or the same value for each sample.
fn first(tags: &mut Tags, tag: Tag, default: u16) -> Result<u16, LoadError> {
    Ok(tags.find_tag_unsigned_vec(tag)?.and_then(|values| values.first().copied()).unwrap_or(default))
}
