//! `read` finds the part of an M4A's samples that is meant to be heard, which symphonia does not report.
//!
//! An AAC encoder puts samples of its own before and after the sound. The file says how many in an edit list (ISO/IEC
//! 14496-12, 8.6.6), or in Apple's tag `iTunSMPB`.

use crate::base::files::FileReader;
use std::io::{Read, Seek};

/// The index of a film of many hours stays far below this.
const MAX_INDEX_BYTES: u64 = 1 << 27;

/// The audible part, in samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edit {
    /// The decoded sample at which the sound starts. It is negative if silence comes first.
    pub start: i64,
    pub length: Option<u64>,
}

pub fn read(mut file: FileReader, track_id: u32, rate: u32) -> Option<Edit> {
    let movie = loop {
        let (kind, size) = read_header(&mut file)?;
        if &kind == b"moov" {
            let mut content = Vec::new();
            file.take(size.min(MAX_INDEX_BYTES)).read_to_end(&mut content).ok()?;
            break content;
        }
        file.seek(std::io::SeekFrom::Current(size.try_into().ok()?)).ok()?;
    };
    from_itunes_tag(&movie).or_else(|| from_edit_list(&movie, track_id, rate))
}

fn read_number(source: &mut impl Read, byte_count: usize) -> Option<u64> {
    let mut bytes = [0; 8];
    source.read_exact(&mut bytes[8 - byte_count..]).ok()?;
    Some(u64::from_be_bytes(bytes))
}

/// Returns a box's kind and the size of its content.
fn read_header(source: &mut impl Read) -> Option<([u8; 4], u64)> {
    let (size, kind) = (read_number(source, 4)?, read_number(source, 4)? as u32);
    let content = match size {
        0 => u64::MAX,
        1 => read_number(source, 8)?.checked_sub(16)?,
        _ => size.checked_sub(8)?,
    };
    Some((kind.to_be_bytes(), content))
}

/// Returns the contents of the boxes of one kind within `parent`.
fn children<'a>(mut parent: &'a [u8], wanted: &'static [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let boxes = std::iter::from_fn(move || {
        let (kind, size) = read_header(&mut parent)?;
        Some((kind, parent.split_off(..size.try_into().ok()?)?))
    });
    boxes.filter(move |(kind, _)| kind == wanted).map(|(_, content)| content)
}

fn descend<'a>(parent: &'a [u8], path: &[&'static [u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(parent, |parent, kind| children(parent, kind).next())
}

/// Returns the bytes that a time takes in a box of this version, and the content after the version and the flags.
fn split_version(content: &[u8]) -> Option<(usize, &[u8])> {
    Some((if *content.first()? == 1 { 8 } else { 4 }, content.get(4..)?))
}

/// Reads the number that follows the two dates of a header: a time scale, or a track's id.
fn after_dates(header: &[u8]) -> Option<u64> {
    let (width, fields) = split_version(header)?;
    read_number(&mut fields.get(2 * width..)?, 4)
}

fn from_edit_list(movie: &[u8], track_id: u32, rate: u32) -> Option<Edit> {
    let is_wanted = |track: &&[u8]| descend(track, &[b"tkhd"]).and_then(after_dates) == Some(track_id.into());
    let track = children(movie, b"trak").find(is_wanted)?;
    let movie_scale = after_dates(descend(movie, &[b"mvhd"])?)?;
    let media_scale = after_dates(descend(track, &[b"mdia", b"mdhd"])?)?;
    let to_samples = |ticks: u64, scale: u64| {
        let samples = (u128::from(ticks) * u128::from(rate) + u128::from(scale / 2)).checked_div(scale.into())?;
        u32::try_from(samples).ok().map(i64::from)
    };
    let (width, mut list) = split_version(descend(track, &[b"edts", b"elst"])?)?;
    let (count, mut silence) = (read_number(&mut list, 4)?, 0);
    for number in 1..=count {
        let length = to_samples(read_number(&mut list, width)?, movie_scale)?;
        let (media_time, _speed) = (read_number(&mut list, width)?, read_number(&mut list, 4)?);
        // A time of −1 marks an edit that plays nothing.
        if media_time == u64::MAX >> (64 - 8 * width) {
            silence += length;
            continue;
        }
        // A fragmented file gives no length.
        let length = (length > 0 && number == count).then_some((silence + length) as u64);
        return Some(Edit { start: to_samples(media_time, media_scale)? - silence, length });
    }
    None
}

/// The tag's text is a row of hexadecimal numbers: zero, the delay, the padding and the length.
fn from_itunes_tag(movie: &[u8]) -> Option<Edit> {
    let (_, metadata) = split_version(descend(movie, &[b"udta", b"meta"])?)?;
    let mut tags = children(descend(metadata, &[b"ilst"])?, b"----");
    let tag = tags.find(|tag| descend(tag, &[b"name"]).is_some_and(|name| name.ends_with(b"iTunSMPB")))?;
    let text = str::from_utf8(descend(tag, &[b"data"])?.get(8..)?).ok()?;
    let number = |index: usize| u32::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    Some(Edit { start: number(1)?.into(), length: number(3).filter(|&length| length > 0).map(u64::from) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boxed(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
        [&(content.len() as u32 + 8).to_be_bytes(), &kind[..], content].concat()
    }

    #[test]
    fn apples_tag_gives_the_delay_and_the_length() {
        let data = boxed(b"data", b"\0\0\0\x01\0\0\0\0 00000000 00000840 000001CA 00000000003F31F6 00000000");
        let tag = boxed(b"----", &[boxed(b"name", b"\0\0\0\0iTunSMPB"), data].concat());
        let movie = boxed(b"udta", &boxed(b"meta", &[&[0; 4], &boxed(b"ilst", &tag)[..]].concat()));
        assert_eq!(from_itunes_tag(&movie), Some(Edit { start: 2112, length: Some(0x3F31F6) }));
    }
}
