//! The pass over the tokens that `lower` runs. It rewrites phrases, commands, operators and shared variables, and hands
//! assignments to `assignment.rs` and in-place calls to `calls.rs`.

use super::error::{LowerError, error_at};
use super::names::{COMPARISONS, DIVIDE, INTERNAL, SHARE, ScriptNames};
use super::phrase::{self, Phrase, PhraseKind};
use super::source_map::Lowered;
use super::tokens::Tokens;
use crate::script::error::MAX_EXPRESSION_DEPTH;
use rhai::Token;
use std::collections::BTreeSet;
use std::ops::Range;

const MAX_NESTING: usize = 200;

/// Tells whether a built-in function with a name and a number of parameters takes the first by reference.
pub type TakesReference<'a> = &'a dyn Fn(&str, usize) -> bool;

/// Rewrites a tokenized text as plain Rhai.
pub fn lower(tokens: &Tokens, names: &ScriptNames, takes_reference: TakesReference) -> Result<Lowered, LowerError> {
    let arrows = tokens.list.iter().filter(|lexeme| lexeme.token == Token::DoubleArrow);
    let switches = arrows.filter_map(|lexeme| lexeme.enclosing).collect();
    let mut rewriter = Rewriter {
        tokens,
        names,
        takes_reference,
        switches,
        out: Lowered::default(),
        depth: 0,
        marked_depth: 0,
        to_share: None,
    };
    rewriter.emit(0..tokens.list.len())?;
    let rest = tokens.trivia_before(tokens.list.len());
    if !tokens.is_incomplete && rewriter.to_share.is_some() {
        rewriter.out.insert(";", rest.start);
        rewriter.share(rest.start);
    }
    rewriter.copy(rest);
    Ok(rewriter.out)
}

/// Walks the tokens once, copying them to the output or writing their replacement.
pub(super) struct Rewriter<'a> {
    pub(super) tokens: &'a Tokens<'a>,
    names: &'a ScriptNames,
    pub(super) takes_reference: TakesReference<'a>,
    /// The indices of the opening braces that hold the arms of a `switch`.
    pub(super) switches: BTreeSet<usize>,
    out: Lowered,
    /// The number of phrases and of marked calls that enclose the present token.
    depth: usize,
    marked_depth: usize,
    /// The top-level variable being declared, if functions use it.
    to_share: Option<&'a str>,
}

impl<'a> Rewriter<'a> {
    fn copy(&mut self, bytes: Range<usize>) {
        self.out.copy(self.tokens.text, bytes);
    }

    /// Appends generated text. An error in it is reported at the token `origin`.
    pub(super) fn insert(&mut self, text: &str, origin: usize) {
        self.out.insert(text, self.tokens.list[origin].span.start);
    }

    /// Ends a top-level declaration with the `SHARE` marker, if functions use its variable.
    fn share(&mut self, source: usize) {
        if let Some(name) = self.to_share.take() {
            self.out.insert(&format!(" {INTERNAL}ignore({SHARE}{name}{});", self.names.suffix), source);
        }
    }

    /// Lowers a range of tokens.
    pub(super) fn emit(&mut self, range: Range<usize>) -> Result<(), LowerError> {
        self.emit_nested(range, |rewriter| &mut rewriter.depth, MAX_NESTING)
    }

    /// Lowers the tokens within a marked call, which may be nested as deep as any other expression.
    pub(super) fn emit_marked(&mut self, range: Range<usize>) -> Result<(), LowerError> {
        self.emit_nested(range, |rewriter| &mut rewriter.marked_depth, MAX_EXPRESSION_DEPTH)
    }

    fn emit_nested(
        &mut self,
        range: Range<usize>,
        depth: fn(&mut Self) -> &mut usize,
        limit: usize,
    ) -> Result<(), LowerError> {
        *depth(self) += 1;
        if *depth(self) > limit && !range.is_empty() {
            let message = format!("this is nested more than {limit} deep");
            return Err(error_at(self.tokens, range.start..range.start + 1, message));
        }
        let mut index = range.start;
        while index < range.end {
            self.copy(self.tokens.trivia_before(index));
            index = self.emit_next(index, range.end)?;
        }
        *depth(self) -= 1;
        Ok(())
    }

    /// Writes whatever starts at `index`, and returns the index after it.
    fn emit_next(&mut self, index: usize, limit: usize) -> Result<usize, LowerError> {
        let tokens = self.tokens;
        if let Some(end) = self.command(index, limit) {
            return Ok(end);
        }
        if let Some(end) = self.assignment(index, limit)? {
            return Ok(end);
        }
        if phrase::starts_at(tokens, index) {
            let phrase = phrase::parse(tokens, index)?;
            if let Some(end) = self.method_on_phrase(&phrase, index, limit)? {
                return Ok(end);
            }
            self.read(&phrase, index)?;
            return Ok(phrase.end);
        }
        match self.method_on_property(index, limit)? {
            Some(end) => Ok(end),
            None => self.emit_plain(index, limit),
        }
    }

    /// Writes the call, the operator or the other single token at `index`, and returns the index after it.
    pub(super) fn emit_plain(&mut self, index: usize, limit: usize) -> Result<usize, LowerError> {
        let tokens = self.tokens;
        if let Some(end) = self.call_in_place(index, limit)? {
            return Ok(end);
        }
        if let Token::Reserved(word) = tokens.token(index)
            && word.as_str() == "eval"
            && *tokens.before(index) != Token::Period
            && let Some((code, end)) =
                tokens.arguments(index + 1).filter(|(code, end)| !code.is_empty() && *end <= limit)
        {
            self.copy_token(index);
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
        self.copy_token(index);
        if is_top_level && *tokens.token(index) == Token::SemiColon {
            self.share(tokens.list[index].span.start);
        }
        Ok(index + 1)
    }

    /// Copies a token, and adds the module's suffix if it names a shared variable.
    pub(super) fn copy_token(&mut self, index: usize) {
        self.copy(self.tokens.list[index].span.clone());
        if !self.names.suffix.is_empty() && self.is_shared(index) {
            self.insert(&self.names.suffix, index);
        }
    }

    pub(super) fn is_shared(&self, index: usize) -> bool {
        self.tokens.is_variable(index) && self.tokens.word(index).is_some_and(|name| self.names.shared.contains(name))
    }

    pub(super) fn starts_statement(&self, index: usize) -> bool {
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

    /// Whether the dot at `index` starts a literal such as `.5`, which Rhai accepts only with a leading zero.
    fn starts_fraction(&self, index: usize) -> bool {
        let next = &self.tokens.text[self.tokens.list[index].span.end..];
        next.starts_with(|ch: char| ch.is_ascii_digit())
            && (!self.tokens.ends_value(index.wrapping_sub(1)) || !self.tokens.trivia_before(index).is_empty())
    }

    /// Lowers the statements `help`, `help some words` and `interaction` to calls, and returns the index after them.
    fn command(&mut self, index: usize, limit: usize) -> Option<usize> {
        let tokens = self.tokens;
        let word =
            tokens.word(index).filter(|word| ["help", "interaction"].contains(word) && self.starts_statement(index))?;
        let ends = |at: usize| at >= limit || matches!(tokens.token(at), Token::SemiColon | Token::RightBrace);
        if word == "help" && tokens.is_help_topic(index + 1) && !tokens.starts_line(index + 1) {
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

    pub(super) fn read(&mut self, phrase: &Phrase, origin: usize) -> Result<(), LowerError> {
        match &phrase.kind {
            PhraseKind::Switch(switch, on) => self.insert(&format!("{INTERNAL}turn({switch}, {on}"), origin),
            PhraseKind::Slot(_) => self.open_call("installed", phrase, origin)?,
            PhraseKind::Property { .. } => self.open_call("read", phrase, origin)?,
        }
        self.insert(")", origin);
        Ok(())
    }

    /// Writes the start of a call of an internal function, with the arguments that identify the phrase's target. The
    /// caller adds any others, and the closing parenthesis.
    pub(super) fn open_call(&mut self, function: &str, phrase: &Phrase, origin: usize) -> Result<(), LowerError> {
        self.insert(&format!("{INTERNAL}{function}("), origin);
        match phrase.kind.clone() {
            PhraseKind::Switch(..) => Ok(()),
            PhraseKind::Slot(slot) => self.array(slot, origin),
            PhraseKind::Property { prop, ids, part } => {
                self.insert(&format!("{prop}, "), origin);
                self.array(ids, origin)?;
                self.insert(", ", origin);
                self.array(part.unwrap_or(0..0), origin)
            }
        }
    }

    pub(super) fn array(&mut self, items: Range<usize>, origin: usize) -> Result<(), LowerError> {
        self.insert("[", origin);
        self.emit(items)?;
        self.insert("]", origin);
        Ok(())
    }
}
