//! `complete` finishes a word or a phrase, for the REPL and the playground's editor.

use super::super::lower::vocabulary;
use super::super::words::{self, CONSTANTS, UNARY, Word};
use crate::world::Switch;
use crate::world::props::{Conversion, PROP_TABLE, Prop};

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == ':'
}

/// Returns where the last word of `line` starts, and its possible completions.
pub fn complete(line: &str, user_names: &[String]) -> (usize, Vec<String>) {
    let before = line.trim_end_matches(is_in_name);
    let typed = &line[before.len()..];
    // The words before it may begin a phrase. If so, the whole rest of that phrase is offered.
    let words = &line[line.trim_end_matches(|letter| is_in_name(letter) || letter == ' ').len()..];
    let starts = words.match_indices(' ').map(|(at, _)| at + 1);
    let phrases = phrases();
    for start in [0].into_iter().chain(starts).filter(|&start| words.len() - start > typed.len()) {
        let (begun, done) = (&words[start..], words.len() - start - typed.len());
        let rests: Vec<String> =
            phrases.iter().filter(|phrase| phrase.starts_with(begun)).map(|phrase| phrase[done..].into()).collect();
        if !rests.is_empty() {
            return (before.len(), rests);
        }
    }
    let after_dot = before.ends_with('.') && !before.ends_with("..");
    let mut names = words_to_complete(after_dot);
    names.extend(user_names.iter().filter(|_| !after_dot).cloned());
    names.retain(|name| name.starts_with(typed));
    (before.len(), names)
}

/// Lists the candidates for completion: the names of properties after a dot, and otherwise all other words.
fn words_to_complete(after_dot: bool) -> Vec<String> {
    if after_dot {
        return PROP_TABLE
            .props
            .iter()
            .map(Prop::name)
            .chain(["id", "length", "unit", "min", "max", "mean"].map(String::from))
            .collect();
    }
    let names = words::all().map(Word::name).chain(vocabulary()).chain(Switch::WORDS.map(|entry| entry.word));
    names
        .chain(CONSTANTS.map(|constant| constant.0))
        .chain(UNARY.map(|function| function.0))
        .chain(["print", "import", "const", "while", "return", "continue", "switch"])
        .map(String::from)
        .collect()
}

/// Lists every phrase, up to its opening bracket.
fn phrases() -> Vec<String> {
    let switches = Switch::WORDS.iter().flat_map(|entry| ["yes", "no"].map(|word| format!("{word} {}", entry.word)));
    let properties = PROP_TABLE.props.iter().flat_map(|prop| {
        let (words, kind) = (prop.words, prop.kind.word());
        let per_pixel = matches!(prop.conversion, Conversion::Pixels(_)).then(|| format!("{words} pixel("));
        [format!("{words} {kind}("), format!("{kind} {words}(")]
            .into_iter()
            .chain(per_pixel)
            .chain(prop.is_per_vertex().then(|| format!("{words} vertex(")))
    });
    switches.chain(properties).chain(["interaction func(".into()]).collect()
}

/// Returns the parameters of a built-in function as its help writes them, with the closing bracket.
pub fn parameters(function: &str) -> Option<&'static str> {
    words::find(function)?.forms.iter().find_map(|form| form.strip_prefix(function)?.strip_prefix('('))
}
