//! Turns the bytes of a text file into text.

use std::io;

/// UTF-8, or what a byte order mark says. Every kind of line end becomes `\n`.
pub fn decode_lossy(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// The same for a script, in whose strings a wrong letter would go unnoticed.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    let (text, is_damaged) = (decode_lossy(bytes), encoding_rs::UTF_8.decode(bytes).2);
    match text.find(|letter| letter == '\0' || (is_damaged && letter == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text),
        Some(at) => Err(io::Error::other(format!(
            "line {} is not UTF-8 text; if this is a script, save it as UTF-8",
            text[..at].matches('\n').count() + 1
        ))),
    }
}
