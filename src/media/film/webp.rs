//! `WebpPatches` reads the frames of an animated WebP, whose container is described in RFC 9649, 2.7.
//!
//! The image crate cannot list the delays without decoding every frame, and disposes of some frames wrongly. So the
//! chunks are walked here, and it is given each frame as a still picture.

use super::patch::{DEFAULT_DELAY, Disposal, Patch, Patches, checked_size, to_rgba};
use crate::base::files::FileReader;
use crate::canvas::Size;
use crate::media::error::Cause;
use image::ImageDecoder;
use image::codecs::webp::WebPDecoder;
use std::io::{Cursor, Read, Seek, SeekFrom};

/// The bytes of a frame's chunk before its picture: x / 2, y / 2, width − 1, height − 1 and the milliseconds, in three
/// bytes each, and then the flags.
const FRAME_HEADER: usize = 16;
const DISPOSE_FLAG: u8 = 1;
const NO_BLEND_FLAG: u8 = 2;
/// In the chunk `VP8X`.
const ALPHA_FLAG: u8 = 0x10;

pub struct WebpPatches {
    file: FileReader,
    size: Size,
    /// The place of the next chunk, and of the end.
    position: u64,
    end: u64,
    /// Whether the file is a still picture that has not been given yet.
    has_still: bool,
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte))
}

fn chunk(kind: &[u8], content: &[u8]) -> Vec<u8> {
    [kind, &(content.len() as u32).to_le_bytes(), content].concat()
}

fn decode_still(bytes: Vec<u8>) -> Result<(usize, Vec<[u8; 4]>), Cause> {
    let decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(Cause::damaged)?;
    let ((width, height), channels) = (decoder.dimensions(), decoder.color_type().channel_count().into());
    let mut pixels = vec![0; checked_size(width, height)?.pixels() * channels];
    decoder.read_image(&mut pixels).map_err(Cause::damaged)?;
    Ok((width as usize, to_rgba(&pixels, channels)))
}

impl WebpPatches {
    pub fn open(mut file: FileReader) -> Result<Self, Cause> {
        let mut header = [0; 12];
        file.read_exact(&mut header)?;
        let end = 8 + u64::from(little_endian(&header[4..8]));
        if file.seek(SeekFrom::End(0))? < end {
            return Err(Cause::CutShort);
        }
        file.rewind()?;
        let decoder = WebPDecoder::new(&mut file).map_err(Cause::damaged)?;
        let ((width, height), has_still) = (decoder.dimensions(), !decoder.has_animation());
        Ok(Self { file, size: checked_size(width, height)?, position: header.len() as u64, end, has_still })
    }

    /// Moves past the header of the next frame. Returns it, and the bytes of the picture that follows.
    fn advance(&mut self) -> Result<Option<([u8; FRAME_HEADER], usize)>, Cause> {
        while self.position < self.end {
            let mut start = [0; 8];
            self.file.seek(SeekFrom::Start(self.position))?;
            self.file.read_exact(&mut start)?;
            let length = little_endian(&start[4..]);
            if self.position + 8 + u64::from(length) > self.end {
                return Err(Cause::damaged("a chunk reaches past the end"));
            }
            self.position += 8 + u64::from(length).next_multiple_of(2);
            if start.starts_with(b"ANMF") {
                let mut header = [0; FRAME_HEADER];
                self.file.read_exact(&mut header)?;
                return Ok(Some((header, (length as usize).saturating_sub(FRAME_HEADER))));
            }
        }
        Ok(None)
    }
}

impl Patches for WebpPatches {
    fn size(&self) -> Result<Size, Cause> {
        Ok(self.size)
    }

    fn next_delay(&mut self) -> Result<Option<f64>, Cause> {
        if std::mem::take(&mut self.has_still) {
            return Ok(Some(DEFAULT_DELAY));
        }
        let milliseconds = self.advance()?.map(|(header, _)| little_endian(&header[12..15]));
        Ok(milliseconds.map(|delay| if delay == 0 { DEFAULT_DELAY } else { f64::from(delay) / 1000.0 }))
    }

    fn next_patch(&mut self) -> Result<Patch, Cause> {
        if std::mem::take(&mut self.has_still) {
            let mut bytes = Vec::new();
            self.file.rewind().and_then(|()| self.file.read_to_end(&mut bytes))?;
            let (width, pixels) = decode_still(bytes)?;
            return Ok(Patch { corner: [0, 0], width, pixels, is_blended: false, disposal: Disposal::Keep });
        }
        let (header, length) = self.advance()?.ok_or(Cause::CutShort)?;
        let mut picture = vec![0; length];
        self.file.read_exact(&mut picture)?;
        // A lossless picture holds its own alpha, and a lossy one has a chunk for it.
        let flags = if picture.starts_with(b"VP8 ") { 0 } else { ALPHA_FLAG };
        let extension = chunk(b"VP8X", &[&[flags, 0, 0, 0], &header[6..12]].concat());
        let (width, pixels) = decode_still(chunk(b"RIFF", &[b"WEBP", &extension[..], &picture].concat()))?;
        Ok(Patch {
            corner: [&header[..3], &header[3..6]].map(|half| 2 * little_endian(half) as usize),
            width,
            pixels,
            is_blended: header[15] & NO_BLEND_FLAG == 0,
            disposal: if header[15] & DISPOSE_FLAG == 0 { Disposal::Keep } else { Disposal::Clear },
        })
    }
}
