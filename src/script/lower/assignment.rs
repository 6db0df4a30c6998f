//! Lowers assignments: to phrases, and those to properties that plain Rhai would refuse or get wrong.

use super::phrase::{self, Meaning, Phrase};
use super::tokens::opens;
use super::{INTERNAL, Mistake, Writer, mistake};
use crate::world::Kind;
use crate::world::props::{Addend, Holds, Prop, TABLE};
use rhai::Token;
use std::ops::Range;

/// What follows the root of an assignment's target: `.x[0] += 1, 2`.
struct Tail {
    path: Range<usize>,
    /// The index of `=` or `+=`.
    operator: usize,
    value: Range<usize>,
    is_list: bool,
}

fn props_named(name: &str) -> impl Iterator<Item = &'static Prop> {
    Kind::ALL.into_iter().filter_map(move |kind| TABLE.find(kind, name.split('_'))).map(|index| &TABLE.props[index])
}

impl Writer<'_> {
    /// Writes the assignment that starts at `index`, if it is one that needs lowering, and returns the index after it.
    pub(super) fn assignment(&mut self, index: usize, limit: usize) -> Result<Option<usize>, Mistake> {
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
                return Err(mistake(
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
        let call_end = self.last_call_in_chain(index + 1);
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
                self.plain(index);
                self.path_and_operator(&tail, tail.path.start)?;
                let divides = *tokens.token(tail.operator) == Token::DivideAssign;
                self.insert(&if divides { format!(" {INTERNAL}divisor(") } else { " (".into() }, tail.operator);
                self.value(&tail)?;
                self.insert(")", tail.operator);
            }
            _ => return Ok(None),
        }
        Ok(Some(tail.value.end))
    }

    /// The index after the last call among the calls, members and indices that follow each other from `at`.
    pub(super) fn last_call_in_chain(&self, mut at: usize) -> Option<usize> {
        let (tokens, mut last) = (self.tokens, None);
        loop {
            at = match (tokens.token(at), tokens.arguments(at)) {
                (Token::Period | Token::Elvis | Token::DoubleColon, _) if self.is_member(at + 1) => at + 2,
                (Token::LeftBracket | Token::QuestionBracket, _) if let Some(close) = tokens.list[at].partner => {
                    close + 1
                }
                (_, Some((_, after))) if self.is_member(at - 1) => *last.insert(after),
                _ => return last,
            };
        }
    }

    fn is_member(&self, index: usize) -> bool {
        self.tokens.word(index).is_some() || matches!(self.tokens.token(index), Token::Reserved(_))
    }

    fn tail(&self, start: usize, limit: usize) -> Result<Option<Tail>, Mistake> {
        let tokens = self.tokens;
        let (mut operator, follows_call) = (start, matches!(tokens.before(start), Token::RightParen | Token::Unit));
        while operator < limit {
            operator = match (tokens.token(operator), tokens.list[operator].partner) {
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
        if end == operator + 1 && (end < tokens.list.len() || tokens.text[tokens.gap(end)].trim().is_empty()) {
            let message = format!("expected a value after `{}`", tokens.text_of(operator..end));
            return Err(mistake(tokens, operator..end, message));
        }
        Ok((end > operator + 1).then_some(Tail { path: start..operator, operator, value: operator + 1..end, is_list }))
    }

    /// Where the value after an assignment operator ends, and whether it is a bare comma list.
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
                // A semicolon is missing, which Rhai should report as just that.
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
                token if opens(token) => tokens.list[at].partner.map_or(limit, |close| close + 1),
                _ => at + 1,
            };
        }
        (at.min(limit), is_list)
    }

    fn value(&mut self, tail: &Tail) -> Result<(), Mistake> {
        if tail.is_list { self.array(tail.value.clone(), tail.operator) } else { self.emit(tail.value.clone()) }
    }

    fn path_and_operator(&mut self, tail: &Tail, from: usize) -> Result<(), Mistake> {
        self.emit(from..tail.operator + 1)
    }

    fn hold_value(&mut self, tail: &Tail) -> Result<(), Mistake> {
        self.insert(&format!("{{ let {INTERNAL}value = "), tail.operator);
        self.value(tail)?;
        self.insert("; ", tail.value.end - 1);
        Ok(())
    }

    fn assign_phrase(&mut self, phrase: &Phrase, tail: &Tail, blame: usize) -> Result<(), Mistake> {
        let operator = self.tokens.text_of(tail.operator..tail.operator + 1);
        match phrase.meaning {
            Meaning::Slot(_) if operator == "=" && tail.path.is_empty() => self.open_call("install", phrase, blame)?,
            Meaning::Slot(_) | Meaning::Switch(..) => {
                let message = format!("`{}` cannot take `{operator}`", self.tokens.text_of(blame..tail.operator));
                return Err(mistake(self.tokens, tail.operator..tail.operator + 1, message));
            }
            Meaning::Property { .. } if tail.path.is_empty() => {
                self.open_call("write", phrase, blame)?;
                self.insert(&format!(", {:?}", operator.trim_end_matches('=')), blame);
            }
            Meaning::Property { .. } => {
                self.hold_value(tail)?;
                self.insert(&format!("for {INTERNAL}place in "), blame);
                self.open_call("places", phrase, blame)?;
                self.update_places(tail, tail.path.start, blame)?;
                self.insert(" }", blame);
                return Ok(());
            }
        }
        self.insert(", ", blame);
        self.value(tail)?;
        self.insert(")", blame);
        Ok(())
    }

    /// Ends a `for` over places with a body in which Rhai itself follows the path.
    fn update_places(&mut self, tail: &Tail, path_start: usize, blame: usize) -> Result<(), Mistake> {
        self.insert(&format!(") {{ {INTERNAL}place.value"), blame);
        self.path_and_operator(tail, path_start)?;
        self.insert(&format!(" {INTERNAL}value }}"), blame);
        Ok(())
    }

    /// `vol(7).mass = 2`, which Rhai refuses because the target starts with a call.
    fn assign_through_call(&mut self, call: Range<usize>, tail: &Tail) -> Result<(), Mistake> {
        self.hold_value(tail)?;
        self.insert(&format!("let {INTERNAL}object = {INTERNAL}object("), call.start);
        self.emit(call.clone())?;
        let steps = self.steps_before_last(tail.path.clone());
        let may_be_nothing = *self.tokens.token(tail.path.start) == Token::Elvis;
        self.insert(&format!(", {steps:?}, {may_be_nothing}); {INTERNAL}object"), call.start);
        self.path_and_operator(tail, tail.path.start)?;
        self.insert(&format!(" {INTERNAL}value }}"), tail.operator);
        Ok(())
    }

    /// The names in a path, with an empty one for each index.
    fn steps_before_last(&self, path: Range<usize>) -> Vec<&str> {
        let (mut steps, mut at) = (Vec::new(), path.start);
        while at < path.end {
            let close = self.tokens.list[at].partner;
            steps.push(if close.is_some() { "" } else { self.tokens.word(at + 1).unwrap_or_default() });
            at = close.unwrap_or(at + 1) + 1;
        }
        steps.pop();
        steps
    }

    /// Whether a getter and a setter would not do: because Rhai locks the variable while the setter runs a closure that
    /// reads it, or because the update does not start from what a read gives, or is no plain arithmetic on that.
    fn needs_table(&self, prop: &Prop, tail: &Tail) -> bool {
        let tokens = self.tokens;
        let is_whole = tail.path.len() == 2;
        let is_update = *tokens.token(tail.operator) != Token::Equals;
        let may_be_closure = *tokens.token(tail.value.start) == Token::Pipe
            || (tail.value.len() == 1 && tokens.word(tail.value.start).is_some());
        (matches!(prop.holds, Holds::Pixels(_)) && is_whole && may_be_closure)
            || (prop.reads_other_than_written() && (is_update || !is_whole))
            || (is_update && is_whole && (prop.addend != Addend::Same))
    }

    /// `x.name = …`, where only the running script knows whether `x` is a handle.
    fn assign_if_handle(&mut self, root: usize, name: &str, tail: &Tail) -> Result<(), Mistake> {
        let (blame, operator) = (tail.path.start + 1, self.tokens.text_of(tail.operator..tail.operator + 1));
        let with_root = |writer: &mut Self, before: &str, after: &str| {
            writer.insert(before, blame);
            writer.plain(root);
            writer.insert(after, blame);
        };
        self.hold_value(tail)?;
        with_root(self, &format!("if {INTERNAL}is_handle("), ") { ");
        if tail.path.len() == 2 {
            with_root(
                self,
                &format!("{INTERNAL}write_named("),
                &format!(", {name:?}, {:?}, {INTERNAL}value)", operator.trim_end_matches('=')),
            );
        } else {
            with_root(self, &format!("for {INTERNAL}place in {INTERNAL}places_named("), &format!(", {name:?}"));
            self.update_places(tail, tail.path.start + 2, blame)?;
        }
        with_root(self, " } else { ", "");
        self.path_and_operator(tail, tail.path.start)?;
        self.insert(&format!(" {INTERNAL}value }} }}"), tail.operator);
        Ok(())
    }
}
