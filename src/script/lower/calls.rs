//! Marks the calls that would otherwise change a copy where the user means the original.
//!
//! `call_in_place` handles a function whose first argument is a shared variable, and `method_on_property` a method on
//! a property such as `data`. Each wraps the expression, unchanged, in a marker that decides the rest at run time.

use super::error::LowerError;
use super::names::{IN_PLACE, ON_PROPERTY};
use super::phrase::{Phrase, PhraseKind};
use super::rewriter::Rewriter;
use super::tokens::{Tokens, is_opening_bracket};
use crate::world::props::{PROP_TABLE, canonical};
use rhai::Token;
use std::ops::Range;

/// Whether the token can name a function or a property. Rhai reserves some such names, such as `call`.
fn is_name(tokens: &Tokens, index: usize) -> bool {
    tokens.word(index).is_some() || matches!(tokens.token(index), Token::Reserved(_))
}

fn follows_dot_or_fn(tokens: &Tokens, index: usize) -> bool {
    matches!(tokens.before(index), Token::Period | Token::Elvis | Token::DoubleColon | Token::Fn)
}

/// One step of a chain such as `.list[0].len()`.
struct Step {
    kind: StepKind,
    tokens: Range<usize>,
}

#[derive(PartialEq)]
enum StepKind {
    Member,
    Index,
    Call,
}

/// Follows the chain of members, indices and calls that starts at the token `at`.
fn steps<'a>(tokens: &'a Tokens, mut at: usize) -> impl Iterator<Item = Step> + 'a {
    std::iter::from_fn(move || {
        let (kind, end) = match (tokens.token(at), tokens.arguments(at)) {
            (Token::Period | Token::Elvis | Token::DoubleColon, _) if is_name(tokens, at + 1) => {
                (StepKind::Member, at + 2)
            }
            (Token::LeftBracket | Token::QuestionBracket, _) => (StepKind::Index, tokens.list[at].closer? + 1),
            (_, Some((_, after))) if is_name(tokens, at - 1) => (StepKind::Call, after),
            _ => return None,
        };
        Some(Step { kind, tokens: std::mem::replace(&mut at, end)..end })
    })
}

/// Returns the index after the last call in the chain that starts at the token `at`.
pub fn last_call_in_chain(tokens: &Tokens, at: usize) -> Option<usize> {
    steps(tokens, at).filter(|step| step.kind == StepKind::Call).last().map(|step| step.tokens.end)
}

/// If the name or the bracket at `index` can start a chain, returns the index at which the chain's steps start.
fn root_end(tokens: &Tokens, index: usize) -> Option<usize> {
    let previous = index.wrapping_sub(1);
    let follows_name = is_name(tokens, previous)
        || (*tokens.token(previous) == Token::Bang && tokens.word(previous.wrapping_sub(1)).is_some());
    match tokens.token(index) {
        _ if follows_dot_or_fn(tokens, index) => None,
        Token::LeftParen if follows_name => None,
        Token::LeftBracket if tokens.ends_value(previous) => None,
        Token::LeftParen | Token::LeftBracket | Token::MapStart => Some(tokens.list[index].closer? + 1),
        _ => is_name(tokens, index).then_some(index + 1),
    }
}

/// Whether the step may read a property that methods can change, as `.data` and `["data"]` do.
fn reads_editable_property(tokens: &Tokens, step: &Step) -> bool {
    let name = match (&step.kind, tokens.token(step.tokens.start + 1)) {
        (StepKind::Member, Token::Identifier(name)) if tokens.arguments(step.tokens.end).is_none() => name.as_str(),
        (StepKind::Index, Token::StringConstant(name)) => name.as_str(),
        _ => return false,
    };
    let name = canonical(name);
    PROP_TABLE.props.iter().any(|prop| prop.flags.is_editable_in_place && prop.words == name)
}

/// Splits the tokens between a call's parentheses at its commas, which excludes those among a closure's parameters.
fn split_arguments(tokens: &Tokens, inside: Range<usize>) -> Vec<Range<usize>> {
    let (mut arguments, mut start, mut at) = (Vec::new(), inside.start, inside.start);
    while at < inside.end {
        let last = match tokens.token(at) {
            Token::Comma => {
                arguments.push(std::mem::replace(&mut start, at + 1)..at);
                None
            }
            Token::Pipe if !tokens.ends_value(at - 1) => {
                (at + 1..inside.end).find(|&close| *tokens.token(close) == Token::Pipe)
            }
            token if is_opening_bracket(token) => tokens.list[at].closer,
            _ => None,
        };
        at = last.unwrap_or(at) + 1;
    }
    arguments.extend((start < inside.end).then_some(start..inside.end));
    arguments
}

impl Rewriter<'_> {
    /// Whether an argument is just a variable that may be a shared cell. `this` is one in a method of such a variable.
    fn may_be_cell(&self, mut argument: Range<usize>) -> bool {
        while let Some((inside, _)) = self.tokens.arguments(argument.start).filter(|(_, end)| *end == argument.end) {
            argument = inside;
        }
        argument.len() == 1 && (self.is_shared(argument.start) || self.tokens.text_of(argument) == "this")
    }

    /// Writes the call that starts at `index`, if it would treat a shared variable differently from a plain one, and
    /// returns the index after it.
    pub(super) fn call_in_place(&mut self, index: usize, limit: usize) -> Result<Option<usize>, LowerError> {
        let tokens = self.tokens;
        let is_plain_call = is_name(tokens, index) && !follows_dot_or_fn(tokens, index);
        let Some((inside, end)) = tokens.arguments(index + 1).filter(|(_, end)| is_plain_call && *end <= limit) else {
            return Ok(None);
        };
        let (name, arguments) = (tokens.text_of(index..index + 1), split_arguments(tokens, inside));
        let is_cell = |argument: &Range<usize>| self.may_be_cell(argument.clone());
        let is_marked = match name {
            "call" => arguments.get(1).is_some_and(is_cell),
            _ => arguments.first().is_some_and(is_cell) && (self.takes_reference)(name, arguments.len()),
        };
        // These two would hand on the cell itself, where a plain variable is copied. A block gives the cell's value.
        let passes_cells = ["call", "curry"].contains(&name);
        let copied: Vec<_> =
            arguments.into_iter().skip(1).filter(|argument| passes_cells && is_cell(argument)).collect();
        if !is_marked && copied.is_empty() {
            return Ok(None);
        }
        if is_marked {
            self.insert(&format!("{IN_PLACE}("), index);
        }
        self.copy_token(index);
        let mut written = index + 1;
        for argument in copied {
            self.emit_marked(written..argument.start)?;
            self.insert("{", argument.start);
            self.emit_marked(argument.clone())?;
            self.insert("}", argument.start);
            written = argument.end;
        }
        self.emit_marked(written..end)?;
        if is_marked {
            self.insert(")", end - 1);
        }
        Ok(Some(end))
    }

    /// Writes the chain that starts at `index`, if it calls a method as `b.data.think()` does, and returns the index
    /// after it.
    pub(super) fn method_on_property(&mut self, index: usize, limit: usize) -> Result<Option<usize>, LowerError> {
        let tokens = self.tokens;
        let Some(start) = root_end(tokens, index) else { return Ok(None) };
        let chain: Vec<_> = steps(tokens, start).take_while(|step| step.tokens.end <= limit).collect();
        let last_call = chain.iter().rposition(|step| step.kind == StepKind::Call).unwrap_or(0);
        if !chain[..last_call].iter().any(|step| reads_editable_property(tokens, step)) {
            return Ok(None);
        }
        let end = chain[chain.len() - 1].tokens.end;
        self.insert(&format!("{ON_PROPERTY}("), index);
        let next = self.emit_plain(index, end)?;
        self.emit_marked(next..end)?;
        self.insert(")", end - 1);
        Ok(Some(end))
    }

    /// Writes the phrase that starts at `index` and the chain after it, if that calls a method as `data vol(b).think()`
    /// does, and returns the index after them.
    pub(super) fn method_on_phrase(
        &mut self,
        phrase: &Phrase,
        index: usize,
        limit: usize,
    ) -> Result<Option<usize>, LowerError> {
        let is_editable = matches!(
            phrase.kind,
            PhraseKind::Property { prop, .. } if PROP_TABLE.props[prop].flags.is_editable_in_place
        );
        let chain: Vec<_> = steps(self.tokens, phrase.end).take_while(|step| step.tokens.end <= limit).collect();
        let Some(last_call) = chain.iter().rposition(|step| step.kind == StepKind::Call) else { return Ok(None) };
        if !is_editable && !chain[..last_call].iter().any(|step| reads_editable_property(self.tokens, step)) {
            return Ok(None);
        }
        let end = chain[chain.len() - 1].tokens.end;
        self.insert(&format!("{ON_PROPERTY}("), index);
        if is_editable {
            self.open_call("held", phrase, index)?;
            self.insert(").value", index);
        } else {
            self.read(phrase, index)?;
        }
        self.emit_marked(phrase.end..end)?;
        self.insert(")", end - 1);
        Ok(Some(end))
    }
}
