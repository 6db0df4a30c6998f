//! Recognises a phrase such as `limit speed vol(b)` (`starts_at`), and looks it up in the table of properties
//! (`parse`).

use super::error::{LowerError, error_at};
use super::tokens::Tokens;
use crate::base::suggest::{did_you_mean, nearest};
use crate::world::props::{Conversion, PROP_TABLE, canonical};
use crate::world::{ObjectKind, Switch};
use rhai::Token;
use std::ops::Range;

/// The words of phrases that name neither a property nor a kind of object.
pub const GRAMMAR: [&str; 6] = ["yes", "no", "pixel", "vertex", "interaction", "func"];

/// What a phrase refers to. Ranges are token indices.
#[derive(Clone)]
pub enum PhraseKind {
    /// `yes dynamic` and the like: an index into `Switch::WORDS`, and whether the switch is turned on.
    Switch(usize, bool),
    /// `interaction func(…)`, with its arguments.
    Slot(Range<usize>),
    /// An index into the property table, the arguments that name the objects, and those of `pixel(…)` or `vertex(…)`.
    Property { prop: usize, ids: Range<usize>, part: Option<Range<usize>> },
}

pub struct Phrase {
    pub kind: PhraseKind,
    /// The index of the first token after the phrase.
    pub end: usize,
}

struct PhraseWord<'a> {
    text: &'a str,
    index: usize,
    arguments: Option<Range<usize>>,
}

fn kind_named(word: &str) -> Option<ObjectKind> {
    ObjectKind::ALL.into_iter().find(|kind| kind.word() == word)
}

/// Returns every word that can occur in a phrase about a property or a callback slot.
pub fn vocabulary() -> impl Iterator<Item = &'static str> {
    PROP_TABLE.vocabulary().chain(ObjectKind::ALL.map(ObjectKind::word)).chain(GRAMMAR)
}

fn is_known(word: &str) -> bool {
    vocabulary().any(|known| known == word)
}

/// Whether a phrase starts at `index`. Two identifiers side by side are never valid Rhai, so they usually start one.
/// But if neither resembles a word of the language, or a line ends between them, a missing semicolon is more likely,
/// and that is left for Rhai to report.
pub fn starts_at(tokens: &Tokens, index: usize) -> bool {
    let (Some(first), Some(second)) = (tokens.word(index), tokens.word(index + 1)) else { return false };
    if matches!(
        tokens.before(index),
        Token::Period | Token::Elvis | Token::DoubleColon | Token::Let | Token::Const | Token::Fn | Token::As
    ) {
        return false;
    }
    if tokens.starts_line(index + 1) {
        return is_known(first) && is_known(second) && tokens.word(index + 2).is_none();
    }
    [first, second].iter().any(|word| is_known(word) || (word.len() > 3 && nearest(word, vocabulary()).is_some()))
}

pub fn parse(tokens: &Tokens, start: usize) -> Result<Phrase, LowerError> {
    if let Some(first @ ("yes" | "no")) = tokens.word(start) {
        return parse_switch(tokens, start + 1, first == "yes");
    }
    let (mut words, mut end) = (Vec::new(), start);
    while let Some(text) = tokens.word(end) {
        // A phrase continues on the next line only if it has not yet named its object.
        if words.len() > 1
            && tokens.starts_line(end)
            && (!is_known(text) || words.iter().any(|word: &PhraseWord| kind_named(word.text).is_some()))
        {
            break;
        }
        let arguments = tokens.arguments(end + 1);
        if arguments.is_none() && *tokens.token(end + 1) == Token::LeftParen {
            return Err(error_at(tokens, end + 1..end + 2, format!("expected `)` to close `{text}(`")));
        }
        words.push(PhraseWord { text, index: end, arguments: arguments.clone().map(|(inside, _)| inside) });
        end = arguments.map_or(end + 1, |(_, after)| after);
    }
    let kind = match &words[..] {
        [a, b] if [a.text, b.text] == ["interaction", "func"] || [a.text, b.text] == ["func", "interaction"] => {
            let slot = b.arguments.clone().filter(|slot| !slot.is_empty());
            PhraseKind::Slot(slot.ok_or_else(|| {
                error_at(tokens, start..end, "expected a number from 1 to 5: `interaction func(2)`".into())
            })?)
        }
        _ => find_property(tokens, &words, start..end)?,
    };
    Ok(Phrase { kind, end })
}

fn parse_switch(tokens: &Tokens, index: usize, on: bool) -> Result<Phrase, LowerError> {
    let (word, names) = (tokens.word(index).unwrap_or_default(), Switch::WORDS.map(|entry| entry.word));
    let Some(switch) = names.iter().position(|name| *name == word) else {
        let advice = nearest(word, names)
            .map_or_else(|| format!("; the switches are {}", names.join(", ")), |_| did_you_mean(word, names));
        return Err(error_at(tokens, index..index + 1, format!("there is no switch `{word}`{advice}")));
    };
    Ok(Phrase { kind: PhraseKind::Switch(switch, on), end: index + 1 })
}

fn find_property(tokens: &Tokens, words: &[PhraseWord], whole: Range<usize>) -> Result<PhraseKind, LowerError> {
    let at_word = |word: &PhraseWord, message: String| error_at(tokens, word.index..word.index + 1, message);
    let subject = words.iter().rfind(|word| kind_named(word.text).is_some());
    let kind = subject.and_then(|word| kind_named(word.text));
    if let Some(unknown) = words.iter().find(|word| !is_known(word.text)) {
        let of_kind = kind.into_iter().flat_map(|kind| PROP_TABLE.of_kind(kind)).flat_map(|prop| prop.words.split(' '));
        let guess = nearest(unknown.text, of_kind)
            .map_or_else(|| did_you_mean(unknown.text, vocabulary()), |word| format!("; did you mean `{word}`?"));
        return Err(at_word(unknown, format!("unknown word `{}`{guess}", unknown.text)));
    }
    let part = words.iter().find(|word| ["pixel", "vertex"].contains(&word.text));
    let is_either = |word: &PhraseWord| [subject, part].iter().flatten().any(|special| special.index == word.index);
    let rest: Vec<&PhraseWord> = words.iter().filter(|word| !is_either(word)).collect();
    let named = rest.iter().map(|word| canonical(word.text)).collect::<Vec<_>>().join(" ");
    let (Some(subject), Some(kind)) = (subject, kind) else {
        let owner = ObjectKind::ALL
            .into_iter()
            .find(|&kind| PROP_TABLE.find(kind, named.split(' ')).is_some())
            .unwrap_or(ObjectKind::Volume);
        let owner = if part.is_some_and(|word| word.text == "pixel") { ObjectKind::Image } else { owner };
        return Err(error_at(
            tokens,
            whole.clone(),
            format!("`{}` needs an object after it, such as `{}(id)`", tokens.text_of(whole), owner.word()),
        ));
    };
    let Some(prop) = PROP_TABLE.find(kind, named.split(' ')) else {
        let guess = did_you_mean(&named, PROP_TABLE.of_kind(kind).map(|prop| prop.words));
        let guess = if guess.is_empty() { format!("; `help {}` lists what it has", kind.word()) } else { guess };
        return Err(error_at(tokens, whole, format!("`{}` has no property `{named}`{guess}", kind.word())));
    };
    if let Some(part) = part {
        let entry = &PROP_TABLE.props[prop];
        let (has_it, parts) = if part.text == "pixel" {
            (matches!(entry.conversion, Conversion::Pixels(_)), "pixels")
        } else {
            (entry.is_per_vertex(), "vertices")
        };
        if !has_it {
            return Err(at_word(part, format!("`{named} {}` is not a property of single {parts}", kind.word())));
        }
    }
    // In `image speed(1)` the id is attached to the property's word, so such arguments stand in for missing ones.
    let mut loose = rest.iter().filter_map(|word| word.arguments.clone());
    let mut arguments_of = |word: &PhraseWord, example: &str| {
        let given = word.arguments.clone().or_else(|| loose.next()).filter(|inside| !inside.is_empty());
        given.ok_or_else(|| at_word(word, format!("expected `{}({example})`", word.text)))
    };
    let (part, ids) = (
        part.map(|word| arguments_of(word, if word.text == "pixel" { "x, y" } else { "i" })).transpose()?,
        arguments_of(subject, "id")?,
    );
    match loose.next() {
        Some(_) => {
            Err(error_at(tokens, whole, format!("`{named}` takes no arguments of its own; a value follows `=`")))
        }
        None => Ok(PhraseKind::Property { prop, ids, part }),
    }
}
