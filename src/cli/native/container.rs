//! `is_complete` tells a whole MP4, MOV or WebM file from a torn one, by the sizes that its headers state.

use crate::output::FilmFormat;
use std::io::{self, Read, Seek, SeekFrom};

pub(super) fn is_complete(mut file: impl Read + Seek, format: FilmFormat) -> io::Result<bool> {
    let length = file.seek(SeekFrom::End(0))?;
    let is_webm = format == FilmFormat::WebM;
    let read_header = if is_webm { read_ebml_header } else { read_box_header };
    let required: &[u64] = if is_webm { &[EBML_SEGMENT] } else { &[MP4_INDEX, MP4_MEDIA] };
    let (mut position, mut found) = (0, Vec::new());
    while position < length {
        file.seek(SeekFrom::Start(position))?;
        let header = match read_header(&mut file) {
            Err(error) if [io::ErrorKind::UnexpectedEof, io::ErrorKind::InvalidData].contains(&error.kind()) => {
                return Ok(false);
            }
            header => header?,
        };
        found.push(header.id);
        position = file.stream_position()?.saturating_add(header.content_size);
    }
    Ok(position == length && required.iter().all(|id| found.contains(id)))
}

const MP4_INDEX: u64 = u32::from_be_bytes(*b"moov") as u64;
const MP4_MEDIA: u64 = u32::from_be_bytes(*b"mdat") as u64;
/// The element that holds all of a WebM film. Its id is given without the marker bit.
const EBML_SEGMENT: u64 = 0x0853_8067;

/// The start of a box of MP4, or of an element of WebM. ffmpeg fills in the size once it has written the content.
struct Header {
    id: u64,
    content_size: u64,
}

fn read_big_endian(file: &mut dyn Read, byte_count: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes[8 - byte_count..])?;
    Ok(u64::from_be_bytes(bytes))
}

fn read_box_header(file: &mut dyn Read) -> io::Result<Header> {
    let (size, id) = (read_big_endian(file, 4)?, read_big_endian(file, 4)?);
    // A box's size includes its header. A size of 1 means that the real one follows, in 64 bits.
    let content_size = if size == 1 { read_big_endian(file, 8)?.checked_sub(16) } else { size.checked_sub(8) };
    Ok(Header { id, content_size: content_size.ok_or(io::ErrorKind::InvalidData)? })
}

fn read_ebml_header(file: &mut dyn Read) -> io::Result<Header> {
    Ok(Header { id: read_ebml_integer(file)?, content_size: read_ebml_integer(file)? })
}

/// The leading zeros of the first byte count the bytes that follow, and the marker bit after them is dropped.
fn read_ebml_integer(file: &mut dyn Read) -> io::Result<u64> {
    let first = read_big_endian(file, 1)?;
    let marker = first.checked_ilog2().ok_or(io::ErrorKind::InvalidData)?;
    let following = 7 - marker as usize;
    Ok(((first ^ (1 << marker)) << (8 * following)) | read_big_endian(file, following)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_film_is_complete_only_at_its_full_length() {
        let mp4 = b"\0\0\0\x0cftypisom\0\0\0\x0amoov..\0\0\0\x01mdat\0\0\0\0\0\0\0\x13...";
        let webm = b"\x1a\x45\xdf\xa3\x82..\x18\x53\x80\x67\x01\0\0\0\0\0\0\x03...";
        for (format, bytes) in [(FilmFormat::Mp4, &mp4[..]), (FilmFormat::WebM, &webm[..])] {
            for length in 0..=bytes.len() {
                let is_whole = is_complete(io::Cursor::new(&bytes[..length]), format).unwrap();
                assert_eq!(is_whole, length == bytes.len(), "{format:?} of {length} bytes");
            }
        }
    }
}
