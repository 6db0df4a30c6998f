//! Decompresses one strip or tile of a TIFF. The entry is `Compression::expand`.

use super::super::error::LoadError;
use super::super::jpeg;
use fax::decoder::{decode_g3, decode_g4, pels};
use std::io::Read;
use tiff::tags::CompressionMethod;
use weezl::{BitOrder, LzwStatus};

pub enum Compression {
    None,
    PackBits,
    Lzw,
    Deflate,
    /// The tables are those that all chunks share, in the form of a JPEG without pixels. There may be none.
    Jpeg {
        tables: Vec<u8>,
    },
    Group3,
    Group4,
}

/// The shape of what a chunk expands to.
#[derive(Clone, Copy)]
pub struct Rows {
    pub pixels: usize,
    pub bytes: usize,
    /// The rows that are needed. The chunk may hold further ones, up to `max_count`.
    pub count: usize,
    pub max_count: usize,
}

impl Compression {
    /// Takes the values of the tags `Compression`, `JPEGTables` and `T4Options`.
    pub fn new(code: u16, jpeg_tables: Vec<u8>, t4_options: u16) -> Result<Self, LoadError> {
        const LZMA: u16 = 34925;
        let is_two_dimensional = t4_options & 1 != 0;
        let name = match CompressionMethod::from_u16_exhaustive(code) {
            CompressionMethod::None => return Ok(Self::None),
            CompressionMethod::PackBits => return Ok(Self::PackBits),
            CompressionMethod::LZW => return Ok(Self::Lzw),
            CompressionMethod::Deflate | CompressionMethod::OldDeflate => return Ok(Self::Deflate),
            CompressionMethod::ModernJPEG => return Ok(Self::Jpeg { tables: jpeg_tables }),
            CompressionMethod::Fax4 => return Ok(Self::Group4),
            CompressionMethod::Fax3 if !is_two_dimensional => return Ok(Self::Group3),
            CompressionMethod::Fax3 => "two-dimensional Group 3",
            CompressionMethod::Huffman => "CCITT run-length",
            CompressionMethod::JPEG => "old-style JPEG",
            CompressionMethod::ZSTD => "Zstandard",
            CompressionMethod::WebP => "WebP",
            CompressionMethod::Unknown(LZMA) => "LZMA",
            _ => return Err(LoadError::UnsupportedTiff(format!("the compression method {code}"))),
        };
        Err(LoadError::UnsupportedTiff(format!("{name} compression")))
    }

    pub fn is_jpeg(&self) -> bool {
        matches!(self, Self::Jpeg { .. })
    }

    /// Returns exactly the rows that are needed.
    pub fn expand(&self, data: Vec<u8>, rows: Rows) -> Result<Vec<u8>, LoadError> {
        let length = rows.bytes * rows.count;
        let mut bytes = match self {
            Self::None => data,
            Self::PackBits => unpack_bits(&data, length),
            Self::Lzw => expand_lzw(&data, length)?,
            Self::Deflate => {
                let mut bytes = Vec::with_capacity(length);
                let inflater = flate2::bufread::ZlibDecoder::new(&data[..]);
                inflater.take(length as u64).read_to_end(&mut bytes).map_err(LoadError::undecodable)?;
                bytes
            }
            Self::Jpeg { tables } => expand_jpeg(tables, &data, rows)?,
            Self::Group3 | Self::Group4 => self.expand_fax(data, rows)?,
        };
        if bytes.len() < length {
            return Err(LoadError::undecodable("some of its pixels are missing"));
        }
        bytes.truncate(length);
        Ok(bytes)
    }

    /// A fault in the data ends the rows early.
    fn expand_fax(&self, data: Vec<u8>, rows: Rows) -> Result<Vec<u8>, LoadError> {
        /// Two end-of-line codes. A TIFF has none after its last row, but the decoder looks for one.
        const END_OF_ROW: [u8; 3] = [0x00, 0x10, 0x01];
        let too_large = |_| LoadError::UnsupportedTiff("fax compression of more than 65535 pixels a side".into());
        let width = u16::try_from(rows.pixels).map_err(too_large)?;
        let height = u16::try_from(rows.count).map_err(too_large)?;
        let mut bytes = Vec::new();
        let add_row = |transitions: &[u16]| {
            let start = bytes.len();
            if start < rows.bytes * rows.count {
                bytes.resize(start + rows.bytes, 0);
                for (x, color) in pels(transitions, width).enumerate() {
                    bytes[start + x / 8] |= u8::from(color == fax::Color::Black) << (7 - x % 8);
                }
            }
        };
        match self {
            Self::Group3 => decode_g3(data.into_iter().chain(END_OF_ROW), add_row),
            _ => decode_g4(data.into_iter(), width, Some(height), add_row),
        };
        Ok(bytes)
    }
}

/// Undoes PackBits, in which a signed count is followed by so many bytes to copy, or by one byte to repeat.
fn unpack_bits(mut data: &[u8], length: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(length);
    while bytes.len() < length
        && let [count, rest @ ..] = data
        && let Some(&first) = rest.first()
    {
        let run = usize::from(count.cast_signed().unsigned_abs()) + 1;
        data = match count.cast_signed() {
            i8::MIN => rest,
            -127..0 => {
                bytes.resize(bytes.len() + run, first);
                &rest[1..]
            }
            0.. => {
                let (copied, rest) = rest.split_at(run.min(rest.len()));
                bytes.extend_from_slice(copied);
                rest
            }
        };
    }
    bytes
}

fn expand_lzw(mut data: &[u8], length: usize) -> Result<Vec<u8>, LoadError> {
    // Some writers leave out the end code, so the decoder must not read on once it has enough.
    let configuration = weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    let (mut bytes, mut filled) = (vec![0; length], 0);
    while filled < length {
        let step = decoder.decode_bytes(data, &mut bytes[filled..]);
        (data, filled) = (&data[step.consumed_in..], filled + step.consumed_out);
        if !matches!(step.status.map_err(LoadError::undecodable)?, LzwStatus::Ok) {
            break;
        }
    }
    bytes.truncate(filled);
    Ok(bytes)
}

fn expand_jpeg(tables: &[u8], data: &[u8], rows: Rows) -> Result<Vec<u8>, LoadError> {
    // Joining the two takes away the end marker of the tables, and the start marker of the chunk.
    let whole = match (tables, data) {
        ([tables @ .., _, _], [_, _, data @ ..]) => [tables, data].concat(),
        _ => data.into(),
    };
    let mut decoder = jpeg::open(&whole)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let samples = decoder.output_colorspace().map_or(0, |space| space.num_components());
    if width * samples != rows.bytes || height > rows.max_count.next_multiple_of(16) {
        return Err(LoadError::undecodable("its JPEG data is not of the size that its tags give"));
    }
    Ok(decoder.decode()?)
}
