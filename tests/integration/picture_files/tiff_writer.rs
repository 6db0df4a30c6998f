//! Writes a TIFF with any tags, including the combinations that encoders refuse.

use std::collections::BTreeMap;

/// The numbers of tags, and the values of `PHOTOMETRIC`.
pub mod tag {
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS: u16 = 258;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const FILL_ORDER: u16 = 266;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const ORIENTATION: u16 = 274;
    pub const SAMPLES: u16 = 277;
    pub const ROWS_PER_STRIP: u16 = 278;
    pub const STRIP_BYTES: u16 = 279;
    pub const PLANAR: u16 = 284;
    pub const PREDICTOR: u16 = 317;
    pub const COLOR_MAP: u16 = 320;
    pub const TILE_WIDTH: u16 = 322;
    pub const TILE_HEIGHT: u16 = 323;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_BYTES: u16 = 325;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const JPEG_TABLES: u16 = 347;
    pub const SUBSAMPLING: u16 = 530;
    pub const ICC_PROFILE: u16 = 34675;

    pub const WHITE_IS_ZERO: u16 = 0;
    pub const GREY: u16 = 1;
    pub const RGB: u16 = 2;
    pub const PALETTE: u16 = 3;
    pub const CMYK: u16 = 5;
    pub const YCBCR: u16 = 6;
    pub const LAB: u16 = 8;
}

const SHORT: u16 = 3;
const UNDEFINED: u16 = 7;

#[derive(Clone)]
enum Field {
    Shorts(Vec<u16>),
    Bytes(Vec<u8>),
}

/// The tags of a big-endian file.
#[derive(Clone)]
pub struct Tiff(BTreeMap<u16, Field>);

impl Tiff {
    pub fn new([width, height]: [u16; 2], photometric: u16, samples: u16, bits: u16) -> Self {
        Self(BTreeMap::new())
            .with(tag::WIDTH, &[width])
            .with(tag::HEIGHT, &[height])
            .with(tag::PHOTOMETRIC, &[photometric])
            .with(tag::SAMPLES, &[samples])
            .with(tag::BITS, &vec![bits; samples.into()])
    }

    pub fn with(mut self, tag: u16, values: &[u16]) -> Self {
        self.0.insert(tag, Field::Shorts(values.into()));
        self
    }

    pub fn with_bytes(mut self, tag: u16, bytes: &[u8]) -> Self {
        self.0.insert(tag, Field::Bytes(bytes.into()));
        self
    }

    /// Returns the file whose only strip this is.
    pub fn strip(self, data: &[u8]) -> Vec<u8> {
        self.chunks(&[data])
    }

    /// Returns the file with these strips or tiles.
    pub fn chunks(self, chunks: &[&[u8]]) -> Vec<u8> {
        let mut file = b"MM\0*\0\0\0\0".to_vec();
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for chunk in chunks {
            offsets.push(u16::try_from(file.len()).unwrap());
            lengths.push(u16::try_from(chunk.len()).unwrap());
            file.extend(*chunk);
        }
        let Self(fields) = if self.0.contains_key(&tag::TILE_WIDTH) {
            self.with(tag::TILE_OFFSETS, &offsets).with(tag::TILE_BYTES, &lengths)
        } else {
            self.with(tag::STRIP_OFFSETS, &offsets).with(tag::STRIP_BYTES, &lengths)
        };
        let mut directory = (fields.len() as u16).to_be_bytes().to_vec();
        for (tag, field) in fields {
            let (kind, count, mut value) = match field {
                Field::Shorts(values) => (SHORT, values.len(), values.iter().flat_map(|it| it.to_be_bytes()).collect()),
                Field::Bytes(bytes) => (UNDEFINED, bytes.len(), bytes),
            };
            if value.len() > 4 {
                let offset = file.len() as u32;
                file.append(&mut value);
                value.extend(offset.to_be_bytes());
            }
            value.resize(4, 0);
            directory
                .extend([&tag.to_be_bytes()[..], &kind.to_be_bytes(), &(count as u32).to_be_bytes(), &value].concat());
        }
        let directory_at = file.len() as u32;
        file[4..8].copy_from_slice(&directory_at.to_be_bytes());
        [file, directory, vec![0; 4]].concat()
    }
}
