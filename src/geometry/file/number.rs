//! Parses the numbers of the text formats as exporters print them.

use std::str::FromStr;

/// Also takes a decimal comma, which an exporter prints if it follows its user's locale, and the ways in which C
/// libraries print what is not finite, such as `-nan(ind)` and `1.#QNAN0`. Those give NaN.
pub fn parse_number<T: FromStr + From<f32>>(word: &str) -> Result<T, String> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).or_else(|_| {
        let unsigned = word.trim_start_matches(['-', '+']).to_lowercase();
        if ["nan", "1.#"].iter().any(|start| unsigned.starts_with(start)) {
            Ok(f32::NAN.into())
        } else {
            Err(format!("{} is no number", excerpt(word)))
        }
    })
}

/// Parses the next three words as the coordinates of a vertex.
pub fn parse_point<'a, T: FromStr + From<f32>>(words: &mut impl Iterator<Item = &'a str>) -> Result<[T; 3], String> {
    let mut next = || parse_number(words.next().ok_or("a vertex has fewer than three coordinates")?);
    Ok([next()?, next()?, next()?])
}

/// Quotes a word for a message. In a damaged file, it can be of any length and hold any characters.
pub fn excerpt(word: &str) -> String {
    format!("`{}`", word[..word.floor_char_boundary(40)].escape_debug())
}
