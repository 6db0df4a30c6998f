//! Lowers assignments, through `Rewriter::assignment`.
//!
//! It handles assignments to phrases, and those assignments to a handle's properties that plain Rhai would reject or
//! evaluate wrongly.

use super::calls::last_call_in_chain;
use super::error::{LowerError, error_at};
use super::names::INTERNAL;
use super::phrase::{self, Phrase, PhraseKind};
use super::rewriter::Rewriter;
use super::tokens::is_opening_bracket;
use crate::world::ObjectKind;
use crate::world::props::{AddMode, Conversion, PROP_TABLE, Prop};
use rhai::Token;
use std::ops::Range;

/// The part of an assignment after the variable, call or phrase that it starts with, such as `.x[0] += 1, 2`. All
/// positions are token indices.
struct AssignmentTail {
    path: Range<usize>,
    /// The index of the operator, such as `=` or `+=`.
    operator: usize,
    value: Range<usize>,
    /// Whether the value is a comma list without brackets.
    is_list: bool,
}

fn props_named(name: &str) -> impl Iterator<Item = &'static Prop> {
    ObjectKind::ALL
        .into_iter()
        .filter_map(move |kind| PROP_TABLE.find(kind, name.split('_')))
        .map(|index| &PROP_TABLE.props[index])
}

impl Rewriter<'_> {
    /// Writes the assignment that starts at `index`, if it is one that needs lowering, and returns the index after it.
    pub(super) fn assignment(&mut self, index: usize, limit: usize) -> Result<Option<usize>, LowerError> {
        let tokens = self.tokens;
        let bracketed = tokens.arguments(index).filter(|_| self.starts_statement(index));
        let inner = if bracketed.is_some() { index + 1 } else { index };
        if phrase::starts_at(tokens, inner) {
            let phrase = phrase::parse(tokens, inner)?;
            let root_end = match bracketed {
                Some((inside, after)) if inside.end == phrase.end => after,
                Some(_) => return Ok(None),
                None => phrase.end,
            };
            let Some(tail) = self.tail(root_end, limit)? else { return Ok(None) };
            if !self.starts_statement(index) && !tokens.starts_line(index) {
                return Err(error_at(
                    tokens,
                    tail.operator..tail.operator + 1,
                    "an assignment must be a statement of its own; `==` compares".into(),
                ));
            }
            self.assign_phrase(&phrase, &tail, inner)?;
            return Ok(Some(tail.value.end));
        }
        let is_this = matches!(tokens.token(index), Token::Reserved(word) if word.as_str() == "this");
        if !self.starts_statement(index) || !(is_this || tokens.word(index).is_some()) {
            return Ok(None);
        }
        let call_end = last_call_in_chain(tokens, index + 1);
        let Some(tail) = self.tail(call_end.unwrap_or(index + 1), limit)? else { return Ok(None) };
        let first = tokens.word(tail.path.start + 1).filter(|_| *tokens.token(tail.path.start) == Token::Period);
        let last = tokens.word(tail.path.end - 1).filter(|_| !tail.path.is_empty());
        let takes_list = [first, last].into_iter().flatten().any(|name| props_named(name).next().is_some());
        match (call_end, first) {
            (Some(_), _) if tail.path.is_empty() => return Ok(None),
            _ if tail.is_list && !takes_list => return Ok(None),
            (Some(end), _) => self.assign_through_call(index..end, &tail)?,
            (None, Some(name)) if props_named(name).any(|prop| self.needs_table(prop, &tail)) => {
                self.assign_if_handle(index, name, &tail)?
            }
            _ if tail.is_list || *tokens.token(tail.operator) == Token::DivideAssign => {
                self.copy_token(index);
                self.emit_path_and_operator(&tail, tail.path.start)?;
                let divides = *tokens.token(tail.operator) == Token::DivideAssign;
                self.insert(&if divides { format!(" {INTERNAL}divisor(") } else { " (".into() }, tail.operator);
                self.emit_value(&tail)?;
                self.insert(")", tail.operator);
            }
            _ => return Ok(None),
        }
        Ok(Some(tail.value.end))
    }

    /// Parses the rest of an assignment from `start`. Returns `None` if no assignment operator follows the path.
    fn tail(&self, start: usize, limit: usize) -> Result<Option<AssignmentTail>, LowerError> {
        let tokens = self.tokens;
        let (mut operator, follows_call) = (start, matches!(tokens.before(start), Token::RightParen | Token::Unit));
        while operator < limit {
            operator = match (tokens.token(operator), tokens.list[operator].closer) {
                (Token::Period, _) if tokens.word(operator + 1).is_some() => operator + 2,
                (Token::Elvis, _) if follows_call && tokens.word(operator + 1).is_some() => operator + 2,
                (Token::LeftBracket, Some(close)) => close + 1,
                _ => break,
            };
        }
        if operator >= limit || !(*tokens.token(operator) == Token::Equals || tokens.token(operator).is_op_assignment())
        {
            return Ok(None);
        }
        let (end, is_list) = self.value_end(operator, limit);
        if end == operator + 1 && (end < tokens.list.len() || tokens.text[tokens.trivia_before(end)].trim().is_empty())
        {
            let message = format!("expected a value after `{}`", tokens.text_of(operator..end));
            return Err(error_at(tokens, operator..end, message));
        }
        Ok((end > operator + 1).then_some(AssignmentTail {
            path: start..operator,
            operator,
            value: operator + 1..end,
            is_list,
        }))
    }

    /// Returns the index at which the value after an assignment operator ends, and whether it is a bare comma list.
    fn value_end(&self, operator: usize, limit: usize) -> (usize, bool) {
        let tokens = self.tokens;
        let enclosing = tokens.list[operator].enclosing;
        let commas_are_free = enclosing
            .is_none_or(|bracket| *tokens.token(bracket) == Token::LeftBrace && !self.switches.contains(&bracket));
        let (mut at, mut is_list) = (operator + 1, false);
        while at < limit {
            let follows_value = tokens.ends_value(at - 1);
            at = match tokens.token(at) {
                Token::SemiColon | Token::RightParen | Token::RightBracket | Token::RightBrace => break,
                Token::Comma if !commas_are_free => break,
                // A new statement seems to start here without a semicolon. Stopping lets Rhai report exactly that.
                Token::Identifier(_)
                | Token::Reserved(_)
                | Token::Let
                | Token::Const
                | Token::Fn
                | Token::For
                | Token::If
                    if follows_value
                        && tokens.starts_line(at)
                        && !phrase::starts_at(tokens, at - 1)
                        && tokens.word(at) != Some("image") =>
                {
                    break;
                }
                Token::Comma => {
                    is_list = true;
                    at + 1
                }
                Token::Pipe if !follows_value => {
                    (at + 1..limit).find(|&close| *tokens.token(close) == Token::Pipe).unwrap_or(at) + 1
                }
                token if is_opening_bracket(token) => tokens.list[at].closer.map_or(limit, |close| close + 1),
                _ => at + 1,
            };
        }
        (at.min(limit), is_list)
    }

    fn emit_value(&mut self, tail: &AssignmentTail) -> Result<(), LowerError> {
        if tail.is_list { self.array(tail.value.clone(), tail.operator) } else { self.emit(tail.value.clone()) }
    }

    fn emit_path_and_operator(&mut self, tail: &AssignmentTail, from: usize) -> Result<(), LowerError> {
        self.emit(from..tail.operator + 1)
    }

    /// Opens a block that first evaluates the value into a temporary variable. The caller closes the block.
    fn store_value(&mut self, tail: &AssignmentTail) -> Result<(), LowerError> {
        self.insert(&format!("{{ let {INTERNAL}value = "), tail.operator);
        self.emit_value(tail)?;
        self.insert("; ", tail.value.end - 1);
        Ok(())
    }

    fn assign_phrase(&mut self, phrase: &Phrase, tail: &AssignmentTail, origin: usize) -> Result<(), LowerError> {
        let operator = self.tokens.text_of(tail.operator..tail.operator + 1);
        match phrase.kind {
            PhraseKind::Slot(_) if operator == "=" && tail.path.is_empty() => {
                self.open_call("install", phrase, origin)?
            }
            PhraseKind::Slot(_) | PhraseKind::Switch(..) => {
                let message = format!("`{}` cannot take `{operator}`", self.tokens.text_of(origin..tail.operator));
                return Err(error_at(self.tokens, tail.operator..tail.operator + 1, message));
            }
            PhraseKind::Property { .. } if tail.path.is_empty() => {
                self.open_call("write", phrase, origin)?;
                self.insert(&format!(", {:?}", operator.trim_end_matches('=')), origin);
            }
            PhraseKind::Property { .. } => {
                self.store_value(tail)?;
                self.insert(&format!("for {INTERNAL}place in "), origin);
                self.open_call("places", phrase, origin)?;
                self.update_targets(tail, tail.path.start, origin)?;
                self.insert(" }", origin);
                return Ok(());
            }
        }
        self.insert(", ", origin);
        self.emit_value(tail)?;
        self.insert(")", origin);
        Ok(())
    }

    /// Finishes a `for` loop over the targets. Its body applies the path and the operator to each target's `value`, so
    /// Rhai itself does the work of changing a component.
    fn update_targets(&mut self, tail: &AssignmentTail, path_start: usize, origin: usize) -> Result<(), LowerError> {
        self.insert(&format!(") {{ {INTERNAL}place.value"), origin);
        self.emit_path_and_operator(tail, path_start)?;
        self.insert(&format!(" {INTERNAL}value }}"), origin);
        Ok(())
    }

    /// Lowers an assignment such as `vol(7).mass = 2`, which Rhai rejects because its target starts with a call.
    fn assign_through_call(&mut self, call: Range<usize>, tail: &AssignmentTail) -> Result<(), LowerError> {
        self.store_value(tail)?;
        self.insert(&format!("let {INTERNAL}object = {INTERNAL}object("), call.start);
        self.emit(call.clone())?;
        let steps = self.steps_before_last(tail.path.clone());
        let may_be_nothing = *self.tokens.token(tail.path.start) == Token::Elvis;
        self.insert(&format!(", {steps:?}, {may_be_nothing}); {INTERNAL}object"), call.start);
        self.emit_path_and_operator(tail, tail.path.start)?;
        self.insert(&format!(" {INTERNAL}value }}"), tail.operator);
        Ok(())
    }

    /// Returns the member names of all steps of a path but the last, with an empty name for each index.
    fn steps_before_last(&self, path: Range<usize>) -> Vec<&str> {
        let (mut steps, mut at) = (Vec::new(), path.start);
        while at < path.end {
            let close = self.tokens.list[at].closer;
            steps.push(if close.is_some() { "" } else { self.tokens.word(at + 1).unwrap_or_default() });
            at = close.unwrap_or(at + 1) + 1;
        }
        steps.pop();
        steps
    }

    /// Whether the assignment must go through the property table, because Rhai's way of calling a getter and then a
    /// setter would be wrong. That is so in three cases:
    /// - The value may be a closure over pixels that reads the same variable, which Rhai locks during a setter.
    /// - An update must start from another value than the one that a read returns.
    /// - An update is not plain arithmetic on the value that was read.
    fn needs_table(&self, prop: &Prop, tail: &AssignmentTail) -> bool {
        let tokens = self.tokens;
        let is_whole = tail.path.len() == 2;
        let is_update = *tokens.token(tail.operator) != Token::Equals;
        let may_be_closure = *tokens.token(tail.value.start) == Token::Pipe
            || (tail.value.len() == 1 && tokens.word(tail.value.start).is_some());
        (matches!(prop.conversion, Conversion::Pixels(_)) && is_whole && may_be_closure)
            || (prop.reads_other_than_written() && (is_update || !is_whole))
            || (is_update && is_whole && (prop.add_mode != AddMode::Same))
    }

    /// Lowers `x.name = …` to a test at run time, since only then is it known whether `x` is a handle.
    fn assign_if_handle(&mut self, root: usize, name: &str, tail: &AssignmentTail) -> Result<(), LowerError> {
        let (origin, operator) = (tail.path.start + 1, self.tokens.text_of(tail.operator..tail.operator + 1));
        let with_root = |writer: &mut Self, before: &str, after: &str| {
            writer.insert(before, origin);
            writer.copy_token(root);
            writer.insert(after, origin);
        };
        self.store_value(tail)?;
        with_root(self, &format!("if {INTERNAL}is_handle("), ") { ");
        if tail.path.len() == 2 {
            with_root(
                self,
                &format!("{INTERNAL}write_named("),
                &format!(", {name:?}, {:?}, {INTERNAL}value)", operator.trim_end_matches('=')),
            );
        } else {
            with_root(self, &format!("for {INTERNAL}place in {INTERNAL}places_named("), &format!(", {name:?}"));
            self.update_targets(tail, tail.path.start + 2, origin)?;
        }
        with_root(self, " } else { ", "");
        self.emit_path_and_operator(tail, tail.path.start)?;
        self.insert(&format!(" {INTERNAL}value }} }}"), tail.operator);
        Ok(())
    }
}
