//! Rewrites the language into plain Rhai, keeping a map back to the user's text.
//!
//! Rhai's custom syntax would turn every word into a keyword and break ordinary programs, so this works on tokens:
//! whatever is not a phrase is copied as it stands.

mod assignment;
mod phrase;
mod tokens;

pub use phrase::vocabulary;
pub use tokens::{Tokens, opens};

use crate::world::props::{Holds, TABLE};
use phrase::{Meaning, Phrase};
use rhai::Token;
use std::collections::BTreeSet;
use std::ops::Range;

/// Every name that lowering brings in starts with this.
pub const INTERNAL: &str = "simrun__";
/// Stands for `/`, so that an integer division can be noticed.
pub const DIVIDE: &str = "simrun__div";
/// Stand for the comparisons, because Rhai's own are all false as soon as one side is infinite.
pub const COMPARISONS: [(&str, &str); 6] = [
    ("<", "simrun__lt"),
    ("<=", "simrun__le"),
    (">", "simrun__gt"),
    (">=", "simrun__ge"),
    ("==", "simrun__eq"),
    ("!=", "simrun__ne"),
];

/// The operator that a lowered name stands for; any other name as it is.
pub fn written_operator(name: &str) -> &str {
    COMPARISONS.iter().chain(&[("/", DIVIDE)]).find(|(_, lowered)| *lowered == name).map_or(name, |(symbol, _)| symbol)
}

/// Reading the variable with this prefix shares the top-level variable of the remaining name with all functions.
pub const SHARE: &str = "simrun__share_";

const MAX_NESTING: usize = 200;

/// Rhai's functions that change their first argument, or would copy it. Given a shared variable in the form `f(a)`,
/// they would work on a copy, so that is written as `a.f()`.
const IN_PLACE: &str = "append chop clear contains crop dedup drain fill_with for_each get index_of insert is_empty keys len \
    make_lower make_upper mixin order order_by order_desc pad pop push remove replace retain reverse set set_bit set_bits \
    set_tag shift sort sort_by sort_desc splice split take trim truncate values write_ascii write_be write_le write_utf8";

/// Those of them that are called for their result.
const ONLY_READING: [&str; 10] =
    ["contains", "for_each", "get", "index_of", "is_empty", "keys", "len", "split", "take", "values"];

fn is_in_place(name: &str) -> bool {
    IN_PLACE.split(' ').any(|known| known == name)
}

#[derive(Debug)]
pub struct Mistake {
    pub span: Range<usize>,
    pub message: String,
}

fn mistake(tokens: &Tokens, at: Range<usize>, message: String) -> Mistake {
    Mistake { span: tokens.list[at.start].span.start..tokens.list[at.end - 1].span.end, message }
}

/// What lowering must know of the script's own names.
#[derive(Default)]
pub struct Names {
    /// Top-level variables that functions use.
    pub shared: BTreeSet<String>,
    /// Added to each shared name of a module, so that they differ from those of every other file.
    pub suffix: String,
    pub functions: BTreeSet<String>,
    /// Variables from earlier input.
    pub variables: BTreeSet<String>,
    /// Whether the text runs inside a block, so that nothing in it is at the top level.
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    lowered: usize,
    source: usize,
    is_copy: bool,
}

#[derive(Debug, Default)]
pub struct Lowered {
    pub text: String,
    pieces: Vec<Piece>,
}

impl Lowered {
    /// The byte of the user's text that a byte of the lowered text came from.
    pub fn source_offset(&self, lowered: usize) -> usize {
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.lowered <= lowered)].last();
        piece.map_or(0, |piece| piece.source + if piece.is_copy { lowered - piece.lowered } else { 0 })
    }
}

pub fn lower(tokens: &Tokens, names: &Names) -> Result<Lowered, Mistake> {
    let arrows = tokens.list.iter().filter(|lexeme| lexeme.token == Token::DoubleArrow);
    let switches = arrows.filter_map(|lexeme| lexeme.enclosing).collect();
    let mut writer = Writer { tokens, names, switches, out: Lowered::default(), depth: 0, to_share: None };
    writer.emit(0..tokens.list.len())?;
    let rest = tokens.gap(tokens.list.len());
    if !tokens.is_open && writer.to_share.is_some() {
        writer.insert_at(";", rest.start);
        writer.share(rest.start);
    }
    writer.copy(rest);
    Ok(writer.out)
}

struct Writer<'a> {
    tokens: &'a Tokens<'a>,
    names: &'a Names,
    /// The braces that hold the arms of a `switch`.
    switches: BTreeSet<usize>,
    out: Lowered,
    depth: usize,
    /// The top-level variable being declared, if functions use it.
    to_share: Option<&'a str>,
}

impl<'a> Writer<'a> {
    fn copy(&mut self, bytes: Range<usize>) {
        let at = self.out.text.len();
        let continues = |piece: &Piece| piece.is_copy && piece.source + (at - piece.lowered) == bytes.start;
        if !self.out.pieces.last().is_some_and(continues) {
            self.out.pieces.push(Piece { lowered: at, source: bytes.start, is_copy: true });
        }
        self.out.text.push_str(&self.tokens.text[bytes]);
    }

    fn insert_at(&mut self, text: &str, source: usize) {
        self.out.pieces.push(Piece { lowered: self.out.text.len(), source, is_copy: false });
        self.out.text.push_str(text);
    }

    /// An error in the inserted text is blamed on the token `blame`.
    fn insert(&mut self, text: &str, blame: usize) {
        self.insert_at(text, self.tokens.list[blame].span.start);
    }

    fn share(&mut self, source: usize) {
        if let Some(name) = self.to_share.take() {
            self.insert_at(&format!(" {INTERNAL}ignore({SHARE}{name}{});", self.names.suffix), source);
        }
    }

    fn emit(&mut self, range: Range<usize>) -> Result<(), Mistake> {
        self.depth += 1;
        if self.depth > MAX_NESTING && !range.is_empty() {
            return Err(mistake(
                self.tokens,
                range.start..range.start + 1,
                format!("this is nested more than {MAX_NESTING} deep"),
            ));
        }
        let mut index = range.start;
        while index < range.end {
            self.copy(self.tokens.gap(index));
            index = self.emit_next(index, range.end)?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Writes whatever starts at `index`, and returns the index after it.
    fn emit_next(&mut self, index: usize, limit: usize) -> Result<usize, Mistake> {
        let tokens = self.tokens;
        if let Some(end) = self.command(index, limit) {
            return Ok(end);
        }
        if let Some(end) = self.assignment(index, limit)? {
            return Ok(end);
        }
        if phrase::starts_at(tokens, index) {
            let phrase = phrase::parse(tokens, index)?;
            if self.is_changed_by_method(&phrase) {
                self.open_call("held", &phrase, index)?;
                self.insert(").value", index);
            } else {
                self.read(&phrase, index)?;
            }
            return Ok(phrase.end);
        }
        if let Some(end) = self.call_in_place(index, limit) {
            return Ok(end);
        }
        if let Token::Reserved(word) = tokens.token(index)
            && word.as_str() == "eval"
            && *tokens.before(index) != Token::Period
            && let Some((code, end)) =
                tokens.arguments(index + 1).filter(|(code, end)| !code.is_empty() && *end <= limit)
        {
            self.plain(index);
            let at_top_level =
                tokens.list[index].enclosing.is_none() && self.names.suffix.is_empty() && !self.names.is_local;
            self.insert(&format!("({INTERNAL}lowered({at_top_level}, "), index);
            self.emit(code)?;
            self.insert("))", index);
            return Ok(end);
        }
        let is_top_level = tokens.list[index].enclosing.is_none() && !self.names.is_local;
        match tokens.token(index) {
            Token::Divide if self.may_drop_remainder(index) => {
                self.insert(&format!(" {DIVIDE} "), index);
                return Ok(index + 1);
            }
            _ if let Some(name) = self.comparison(index) => {
                self.insert(&format!(" {name} "), index);
                return Ok(index + 1);
            }
            Token::Period if self.starts_fraction(index) => self.insert("0", index),
            Token::Let | Token::Const if is_top_level => {
                self.to_share = tokens.word(index + 1).filter(|name| self.names.shared.contains(*name));
            }
            _ => {}
        }
        self.plain(index);
        if is_top_level && *tokens.token(index) == Token::SemiColon {
            self.share(tokens.list[index].span.start);
        }
        Ok(index + 1)
    }

    fn plain(&mut self, index: usize) {
        self.copy(self.tokens.list[index].span.clone());
        if !self.names.suffix.is_empty() && self.is_shared(index) {
            self.insert(&self.names.suffix, index);
        }
    }

    fn is_shared(&self, index: usize) -> bool {
        self.tokens.is_variable(index) && self.tokens.word(index).is_some_and(|name| self.names.shared.contains(name))
    }

    fn starts_statement(&self, index: usize) -> bool {
        use Token::*;
        matches!(self.tokens.before(index), EOF | SemiColon | LeftBrace | RightBrace | DoubleArrow | Pipe | Or)
    }

    fn may_drop_remainder(&self, index: usize) -> bool {
        match (self.tokens.before(index), self.tokens.token(index + 1)) {
            (Token::FloatConstant(_), _) | (_, Token::FloatConstant(_)) => false,
            _ => self.tokens.ends_value(index.wrapping_sub(1)),
        }
    }

    fn comparison(&self, index: usize) -> Option<&'static str> {
        let symbol = self.tokens.text_of(index..index + 1);
        let is_operator =
            self.tokens.token(index).precedence().is_some() && self.tokens.ends_value(index.wrapping_sub(1));
        COMPARISONS.iter().find(|(known, _)| is_operator && *known == symbol).map(|(_, name)| *name)
    }

    /// `.5`.
    fn starts_fraction(&self, index: usize) -> bool {
        let next = &self.tokens.text[self.tokens.list[index].span.end..];
        next.starts_with(|ch: char| ch.is_ascii_digit())
            && (!self.tokens.ends_value(index.wrapping_sub(1)) || !self.tokens.gap(index).is_empty())
    }

    /// `help`, `help some words` and `interaction`, each as a whole statement.
    fn command(&mut self, index: usize, limit: usize) -> Option<usize> {
        let tokens = self.tokens;
        let word =
            tokens.word(index).filter(|word| ["help", "interaction"].contains(word) && self.starts_statement(index))?;
        let ends = |at: usize| at >= limit || matches!(tokens.token(at), Token::SemiColon | Token::RightBrace);
        if word == "help" && tokens.word(index + 1).is_some() && !tokens.starts_line(index + 1) {
            let end = (index + 2..).find(|&at| ends(at) || tokens.starts_line(at))?;
            self.insert(&format!("help({:?})", tokens.text_of(index + 1..end)), index);
            return Some(end);
        }
        let declares = |at: usize| {
            use Token::*;
            tokens.word(at) == Some(word)
                && tokens.is_variable(at)
                && matches!(tokens.before(at), Let | Const | For | Comma | LeftParen | Pipe)
        };
        if !ends(index + 1) || self.names.variables.contains(word) || (0..tokens.list.len()).any(declares) {
            return None;
        }
        self.insert(&format!("{word}()"), index);
        Some(index + 1)
    }

    /// `push(a, x)` on a shared `a` becomes `a.push(x)`.
    fn call_in_place(&mut self, index: usize, limit: usize) -> Option<usize> {
        let tokens = self.tokens;
        let name = tokens.word(index)?;
        let is_plain_call = *tokens.token(index + 1) == Token::LeftParen
            && !matches!(tokens.before(index), Token::Period | Token::Elvis | Token::DoubleColon | Token::Fn);
        let after = tokens.token(index + 3);
        let applies = is_plain_call
            && index + 3 < limit
            && self.is_shared(index + 2)
            && matches!(after, Token::Comma | Token::RightParen)
            && is_in_place(name)
            && !self.names.functions.contains(name);
        applies.then(|| {
            self.plain(index + 2);
            self.insert(&format!(".{name}("), index);
            if *after == Token::Comma { index + 4 } else { index + 3 }
        })
    }

    /// `data vol(b).push(1)`, which Rhai must write back.
    fn is_changed_by_method(&self, phrase: &Phrase) -> bool {
        let Meaning::Property { prop, .. } = phrase.meaning else { return false };
        let prop = &TABLE.props[prop];
        let changes = |at: usize| {
            let is_changing = |name: &str| is_in_place(name) && !ONLY_READING.contains(&name);
            self.tokens.arguments(at + 1).is_some() && self.tokens.word(at).is_some_and(is_changing)
        };
        (prop.holds == Holds::Script || ["name", "label"].contains(&prop.words))
            && self.last_call_in_chain(phrase.end).is_some_and(|end| {
                (phrase.end..end)
                    .any(|at| self.tokens.list[at].enclosing == self.tokens.list[phrase.end].enclosing && changes(at))
            })
    }

    fn read(&mut self, phrase: &Phrase, blame: usize) -> Result<(), Mistake> {
        match &phrase.meaning {
            Meaning::Switch(switch, on) => self.insert(&format!("{INTERNAL}turn({switch}, {on}"), blame),
            Meaning::Slot(_) => self.open_call("installed", phrase, blame)?,
            Meaning::Property { .. } => self.open_call("read", phrase, blame)?,
        }
        self.insert(")", blame);
        Ok(())
    }

    /// Writes a call up to the last of the arguments that say what the phrase is about.
    fn open_call(&mut self, function: &str, phrase: &Phrase, blame: usize) -> Result<(), Mistake> {
        self.insert(&format!("{INTERNAL}{function}("), blame);
        match phrase.meaning.clone() {
            Meaning::Switch(..) => Ok(()),
            Meaning::Slot(slot) => self.array(slot, blame),
            Meaning::Property { prop, ids, part } => {
                self.insert(&format!("{prop}, "), blame);
                self.array(ids, blame)?;
                self.insert(", ", blame);
                self.array(part.unwrap_or(0..0), blame)
            }
        }
    }

    fn array(&mut self, items: Range<usize>, blame: usize) -> Result<(), Mistake> {
        self.insert("[", blame);
        self.emit(items)?;
        self.insert("]", blame);
        Ok(())
    }
}
