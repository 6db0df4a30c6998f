//! Finds the colour profile of a BMP file, which the decoder passes over. The entry is `read_profile`.

use std::io::{Read, Seek, SeekFrom};

/// The length of the file header. The offsets below count from its end.
const FILE_HEADER: u64 = 14;
/// The length of `BITMAPV5HEADER`, the only kind of header that can point to a profile.
const V5_HEADER: usize = 124;
const COLOR_SPACE_AT: usize = 56;
const PROFILE_OFFSET_AT: usize = 112;
const PROFILE_LENGTH_AT: usize = 116;
const PROFILE_EMBEDDED: u32 = u32::from_be_bytes(*b"MBED");

pub fn read_profile(mut file: impl Read + Seek) -> Option<Vec<u8>> {
    let mut header = [0; V5_HEADER];
    file.seek(SeekFrom::Start(FILE_HEADER)).ok()?;
    file.read_exact(&mut header).ok()?;
    let field = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| header[at + index]));
    if (field(0) as usize) < V5_HEADER || field(COLOR_SPACE_AT) != PROFILE_EMBEDDED {
        return None;
    }
    let mut profile = Vec::new();
    file.seek(SeekFrom::Start(FILE_HEADER + u64::from(field(PROFILE_OFFSET_AT)))).ok()?;
    file.take(field(PROFILE_LENGTH_AT).into()).read_to_end(&mut profile).ok()?;
    Some(profile)
}
