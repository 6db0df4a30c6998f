//! Turns the bytes of a text file into text.

use std::io;

/// UTF-8, or what a byte order mark says. Every kind of line end becomes `\n`. Tells too whether any bytes were neither.
fn decode_and_check(bytes: &[u8]) -> (String, bool) {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), is_damaged)
}

pub fn decode_lossy(bytes: &[u8]) -> String {
    decode_and_check(bytes).0
}

/// For a script, in whose strings a wrong letter would go unnoticed.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, is_damaged) = decode_and_check(bytes);
    match text.find(|letter| letter == '\0' || (is_damaged && letter == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text),
        Some(at) => Err(io::Error::other(format!(
            "line {} is not UTF-8 text; if this is a script, save it as UTF-8",
            text[..at].matches('\n').count() + 1
        ))),
    }
}
