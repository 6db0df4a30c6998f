//! `search` finds the entries of the help whose descriptions mention some words.

use std::cmp::Reverse;

/// Words that every description may have, and that a question such as `help how to draw a line` does not depend on.
const FILLERS: &str = "a an and do does how i is it of the to what with";

pub struct Entry {
    /// How the entry is written, such as `mass vol(id)`.
    pub form: String,
    pub help: String,
}

/// Splits a text into words without their endings, in American spelling, so that "colours" finds "color".
fn stems(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace("colour", "color").replace("centre", "center").replace("metre", "meter");
    let stem = |word: &str| {
        let cut = ["ing", "ed", "es", "s", "e", "y"].into_iter().find_map(|ending| word.strip_suffix(ending));
        cut.filter(|stem| stem.len() >= 3).unwrap_or(word).to_string()
    };
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|filler| filler == *word)).map(stem).collect()
}

/// Returns the entries that mention the most of the topic's words. Those that do so in their first sentence, and so are
/// about it, come first, and among them those that have the very word, and not only its beginning.
pub fn search(topic: &str, entries: impl Iterator<Item = Entry>) -> Vec<Entry> {
    let asked = stems(topic);
    let count_in = |text: &str| {
        let found = stems(text);
        let matches = |stem: &String, word: &String| word == stem || (stem.len() > 3 && word.starts_with(stem));
        asked.iter().filter(|stem| found.iter().any(|word| matches(stem, word))).count()
    };
    let counted: Vec<_> = entries.map(|entry| (count_in(&format!("{} {}", entry.form, entry.help)), entry)).collect();
    let most = counted.iter().map(|(count, _)| *count).max().unwrap_or(0).max(1);
    let mut best: Vec<Entry> =
        counted.into_iter().filter(|(count, _)| *count == most).map(|(_, entry)| entry).collect();
    best.sort_by_cached_key(|entry| {
        let opening = format!("{} {}", entry.form, first_sentence(&entry.help));
        Reverse((count_in(&opening), stems(&opening).iter().any(|word| asked.contains(word))))
    });
    best
}

pub fn first_sentence(text: &str) -> &str {
    text.find(". ").map_or(text, |end| &text[..=end])
}
