//! Recognises a phrase, and finds what it means in the table of properties.

use super::tokens::Tokens;
use super::{Mistake, mistake};
use crate::suggest::{did_you_mean, nearest};
use crate::world::props::{Holds, TABLE, canonical};
use crate::world::{Kind, Switch};
use rhai::Token;
use std::ops::Range;

/// The words that belong to phrases without being a property or a kind.
pub const GRAMMAR: [&str; 6] = ["yes", "no", "pixel", "vertex", "interaction", "func"];

#[derive(Clone)]
pub enum Meaning {
    /// An index into `Switch::WORDS`, and whether it is turned on.
    Switch(usize, bool),
    /// `interaction func(…)`.
    Slot(Range<usize>),
    Property {
        prop: usize,
        ids: Range<usize>,
        part: Option<Range<usize>>,
    },
}

pub struct Phrase {
    pub meaning: Meaning,
    /// The index of the token after it.
    pub end: usize,
}

struct Word<'a> {
    text: &'a str,
    index: usize,
    arguments: Option<Range<usize>>,
}

fn kind_named(word: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.word() == word)
}

pub fn vocabulary() -> impl Iterator<Item = &'static str> {
    TABLE.vocabulary().chain(Kind::ALL.map(Kind::word)).chain(GRAMMAR)
}

fn is_known(word: &str) -> bool {
    vocabulary().any(|known| known == word)
}

/// Two words side by side start a phrase. Where neither is anything like a word of the language, or a line ends between
/// them, it is more likely a missing semicolon, which Rhai reports.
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

pub fn parse(tokens: &Tokens, start: usize) -> Result<Phrase, Mistake> {
    if let Some(first @ ("yes" | "no")) = tokens.word(start) {
        return parse_switch(tokens, start + 1, first == "yes");
    }
    let (mut words, mut end) = (Vec::new(), start);
    while let Some(text) = tokens.word(end) {
        // A phrase goes on over the end of a line only while it lacks its object.
        if words.len() > 1
            && tokens.starts_line(end)
            && (!is_known(text) || words.iter().any(|word: &Word| kind_named(word.text).is_some()))
        {
            break;
        }
        let arguments = tokens.arguments(end + 1);
        if arguments.is_none() && *tokens.token(end + 1) == Token::LeftParen {
            return Err(mistake(tokens, end + 1..end + 2, format!("expected `)` to close `{text}(`")));
        }
        words.push(Word { text, index: end, arguments: arguments.clone().map(|(inside, _)| inside) });
        end = arguments.map_or(end + 1, |(_, after)| after);
    }
    let meaning = match &words[..] {
        [a, b] if [a.text, b.text] == ["interaction", "func"] || [a.text, b.text] == ["func", "interaction"] => {
            let slot = b.arguments.clone().filter(|slot| !slot.is_empty());
            Meaning::Slot(slot.ok_or_else(|| {
                mistake(tokens, start..end, "expected a number from 1 to 5: `interaction func(2)`".into())
            })?)
        }
        _ => find_property(tokens, &words, start..end)?,
    };
    Ok(Phrase { meaning, end })
}

fn parse_switch(tokens: &Tokens, index: usize, on: bool) -> Result<Phrase, Mistake> {
    let (word, names) = (tokens.word(index).unwrap_or_default(), Switch::WORDS.map(|entry| entry.word));
    let Some(switch) = names.iter().position(|name| *name == word) else {
        let advice = nearest(word, names)
            .map_or_else(|| format!("; the switches are {}", names.join(", ")), |_| did_you_mean(word, names));
        return Err(mistake(tokens, index..index + 1, format!("there is no switch `{word}`{advice}")));
    };
    Ok(Phrase { meaning: Meaning::Switch(switch, on), end: index + 1 })
}

fn find_property(tokens: &Tokens, words: &[Word], whole: Range<usize>) -> Result<Meaning, Mistake> {
    let at_word = |word: &Word, message: String| mistake(tokens, word.index..word.index + 1, message);
    let subject = words.iter().rfind(|word| kind_named(word.text).is_some());
    let kind = subject.and_then(|word| kind_named(word.text));
    if let Some(unknown) = words.iter().find(|word| !is_known(word.text)) {
        let of_kind = kind.into_iter().flat_map(|kind| TABLE.of_kind(kind)).flat_map(|prop| prop.words.split(' '));
        let guess = nearest(unknown.text, of_kind)
            .map_or_else(|| did_you_mean(unknown.text, vocabulary()), |word| format!("; did you mean `{word}`?"));
        return Err(at_word(unknown, format!("unknown word `{}`{guess}", unknown.text)));
    }
    let part = words.iter().find(|word| ["pixel", "vertex"].contains(&word.text));
    let is_either = |word: &Word| [subject, part].iter().flatten().any(|special| special.index == word.index);
    let rest: Vec<&Word> = words.iter().filter(|word| !is_either(word)).collect();
    let named = rest.iter().map(|word| canonical(word.text)).collect::<Vec<_>>().join(" ");
    let (Some(subject), Some(kind)) = (subject, kind) else {
        let owner =
            Kind::ALL.into_iter().find(|&kind| TABLE.find(kind, named.split(' ')).is_some()).unwrap_or(Kind::Volume);
        let owner = if part.is_some_and(|word| word.text == "pixel") { Kind::Image } else { owner };
        return Err(mistake(
            tokens,
            whole.clone(),
            format!("`{}` needs an object after it, such as `{}(id)`", tokens.text_of(whole), owner.word()),
        ));
    };
    let Some(prop) = TABLE.find(kind, named.split(' ')) else {
        let guess = did_you_mean(&named, TABLE.of_kind(kind).map(|prop| prop.words));
        let guess = if guess.is_empty() { format!("; `help {}` lists what it has", kind.word()) } else { guess };
        return Err(mistake(tokens, whole, format!("`{}` has no property `{named}`{guess}", kind.word())));
    };
    if let Some(part) = part {
        let entry = &TABLE.props[prop];
        let (has_it, parts) = if part.text == "pixel" {
            (matches!(entry.holds, Holds::Pixels(_)), "pixels")
        } else {
            (entry.is_per_vertex(), "vertices")
        };
        if !has_it {
            return Err(at_word(part, format!("`{named} {}` is not a property of single {parts}", kind.word())));
        }
    }
    // In `image speed(1)` the id stands with the last word, whichever that is.
    let mut loose = rest.iter().filter_map(|word| word.arguments.clone());
    let mut arguments_of = |word: &Word, example: &str| {
        let given = word.arguments.clone().or_else(|| loose.next()).filter(|inside| !inside.is_empty());
        given.ok_or_else(|| at_word(word, format!("expected `{}({example})`", word.text)))
    };
    let (part, ids) = (
        part.map(|word| arguments_of(word, if word.text == "pixel" { "x, y" } else { "i" })).transpose()?,
        arguments_of(subject, "id")?,
    );
    match loose.next() {
        Some(_) => Err(mistake(tokens, whole, format!("`{named}` takes no arguments of its own; a value follows `=`"))),
        None => Ok(Meaning::Property { prop, ids, part }),
    }
}
