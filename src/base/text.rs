//! Decodes the bytes of a text file, strictly (`decode`) or leniently (`decode_lossy`).

use std::io;

/// Decodes UTF-8, or the encoding that a byte order mark names, and turns every kind of line ending into `\n`. Also
/// returns whether any bytes were invalid.
fn decode_and_check(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), is_damaged)
}

pub fn decode_lossy(bytes: &[u8]) -> String {
    decode_and_check(bytes).0
}

/// Fails on invalid bytes, with the number of their line.
pub fn decode_strictly(bytes: &[u8]) -> Result<String, usize> {
    let (text, is_damaged) = decode_and_check(bytes);
    match text.find(|letter| letter == '\0' || (is_damaged && letter == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text),
        Some(at) => Err(text[..at].matches('\n').count() + 1),
    }
}

/// Fails on invalid bytes. Scripts are read this way, since a replaced letter in a string would go unnoticed.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    decode_strictly(bytes).map_err(|line| {
        io::Error::other(format!("line {line} is not UTF-8 text; if this is a script, save it as UTF-8"))
    })
}

/// Whether a spreadsheet would run this cell. A table guards such a text with an apostrophe in front.
pub fn starts_like_formula(cell: &str) -> bool {
    cell.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r'])
}
