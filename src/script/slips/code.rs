//! `Code`, the view of a text that the rules work on, and `Slip`, what they find. The text need not parse, so `Code`
//! finds operands, lists and statements from the tokens alone.

use super::super::lower::{Tokens, is_opening_bracket, vocabulary};
use super::super::words;
use rhai::Token;
use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

/// No rule looks further along the tokens than this, which keeps the search linear on very long lines.
const LOOK_AHEAD: usize = 200;

/// Returns the slip that shows at the token with this index.
pub type Rule = fn(&Code, usize) -> Option<Slip>;

pub struct Slip {
    /// The bytes at fault.
    pub span: Range<usize>,
    pub cause: String,
    /// What to write in the place of `span`. If no such text can be made, the cause gives an example.
    pub replacement: Option<String>,
}

/// The names that have a meaning before a text runs.
#[derive(Default)]
pub struct KnownNames {
    pub variables: BTreeSet<String>,
    /// The functions of Rhai, of simrun and of the user's earlier input.
    pub functions: BTreeSet<String>,
}

pub struct Code<'a> {
    pub tokens: Tokens<'a>,
    known: &'a KnownNames,
    variables: BTreeSet<&'a str>,
    functions: BTreeSet<&'a str>,
}

impl<'a> Code<'a> {
    pub fn new(text: &'a str, known: &'a KnownNames) -> Self {
        let mut code =
            Self { tokens: Tokens::new(text), known, variables: BTreeSet::new(), functions: BTreeSet::new() };
        for index in 0..code.len() {
            if code.is_name(index) && code.declares_function(index) {
                code.functions.insert(code.at(index));
            } else if code.is_name(index) && code.declares_variable(index) {
                code.variables.insert(code.at(index));
            }
        }
        code
    }

    pub fn declares_function(&self, index: usize) -> bool {
        matches!(self.before(index), "fn" | "def" | "function")
    }

    fn declares_variable(&self, index: usize) -> bool {
        let is_parameter = self.enclosing(index).is_some_and(|open| {
            self.at(open) == "("
                && (matches!(self.before(open), "for" | "catch") || self.declares_function(open.wrapping_sub(1)))
        });
        let is_of_closure = self.at(index + 1) == "|" || (self.before(index) == "|" && self.at(index + 1) == ",");
        is_parameter || is_of_closure || matches!(self.before(index), "let" | "const" | "var" | "for")
    }

    /// Whether a variable of this name exists anywhere. Scopes are ignored.
    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.contains(name)
            || self.known.variables.contains(name)
            || words::value_names().any(|known| known == name)
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.defines_function(name) || self.known.functions.contains(name)
    }

    pub fn defines_function(&self, name: &str) -> bool {
        self.functions.contains(name)
    }

    pub fn len(&self) -> usize {
        self.tokens.list.len()
    }

    /// Returns the text of a token, which is empty beyond either end.
    pub fn at(&self, index: usize) -> &'a str {
        self.tokens.list.get(index).map_or("", |lexeme| self.tokens.text[lexeme.span.clone()].trim_end())
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.at(index.wrapping_sub(1))
    }

    /// Returns the byte at which a token starts. After the last token, that is where the tokenizer gave up.
    pub fn start(&self, index: usize) -> usize {
        if let Some(lexeme) = self.tokens.list.get(index) {
            return lexeme.span.start;
        }
        let mut rest = self.tokens.text[self.tokens.trivia_before(self.len())].trim_start();
        while let Some((_, end)) = [("//", "\n"), ("/*", "*/")].iter().find(|(start, _)| rest.starts_with(start)) {
            rest = rest.split_once(end).map_or("", |(_, after)| after).trim_start();
        }
        self.tokens.text.len() - rest.len()
    }

    pub fn end(&self, index: usize) -> usize {
        self.start(index) + self.at(index).len()
    }

    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        self.start(tokens.start)..if tokens.is_empty() { self.start(tokens.start) } else { self.end(tokens.end - 1) }
    }

    pub fn text(&self, tokens: Range<usize>) -> &'a str {
        &self.tokens.text[self.span(tokens)]
    }

    /// Returns all the text from a token on.
    pub fn rest(&self, index: usize) -> &'a str {
        &self.tokens.text[self.start(index)..]
    }

    pub fn is_name(&self, index: usize) -> bool {
        matches!(self.tokens.token(index), Token::Identifier(_))
    }

    /// Whether the token is a name, or a word that Rhai reserves, such as `print` and `this`.
    pub fn is_word(&self, index: usize) -> bool {
        let is_reserved = matches!(self.tokens.token(index), Token::Reserved(_));
        self.is_name(index) || (is_reserved && self.at(index).starts_with(char::is_alphabetic))
    }

    pub fn is_number(&self, index: usize) -> bool {
        matches!(self.tokens.token(index), Token::IntegerConstant(_) | Token::FloatConstant(_))
    }

    pub fn is_string(&self, index: usize) -> bool {
        matches!(self.tokens.token(index), Token::StringConstant(_)) && self.at(index).starts_with('"')
    }

    /// Whether the token is a name or a literal.
    pub fn is_atom(&self, index: usize) -> bool {
        self.is_word(index)
            || self.is_number(index)
            || matches!(self.at(index), "true" | "false")
            || self.at(index).starts_with(['"', '\'', '`'])
    }

    pub fn follows_value(&self, index: usize) -> bool {
        self.tokens.ends_value(index.wrapping_sub(1))
    }

    /// Whether the token exists, and is on the line of the one before it.
    pub fn continues_line(&self, index: usize) -> bool {
        index < self.len() && !self.tokens.starts_line(index)
    }

    /// Whether nothing stands between the token and the one before it.
    pub fn is_joined(&self, index: usize) -> bool {
        index < self.len() && self.tokens.trivia_before(index).is_empty()
    }

    /// Whether a statement starts here. Python needs no semicolon, so a new line after a value counts too.
    pub fn starts_statement(&self, index: usize) -> bool {
        let is_block = |open| self.at(open) == "{" && !matches!(self.tokens.before(open), Token::InterpolatedString(_));
        let is_in_block = self.enclosing(index).is_none_or(is_block);
        let follows_end = || self.tokens.starts_line(index) && (self.follows_value(index) || self.before(index) == ":");
        index < self.len() && is_in_block && (matches!(self.before(index), "" | ";" | "{" | "}") || follows_end())
    }

    pub fn enclosing(&self, index: usize) -> Option<usize> {
        self.tokens.list.get(index)?.enclosing
    }

    pub fn closer(&self, open: usize) -> Option<usize> {
        self.tokens.list.get(open)?.closer
    }

    fn is_closer(&self, index: usize) -> bool {
        matches!(self.at(index), ")" | "]" | "}")
    }

    /// Returns the index after a token, or after the whole bracket that it opens.
    pub fn skip(&self, index: usize) -> usize {
        if is_opening_bracket(self.tokens.token(index)) {
            self.closer(index).map_or(self.len(), |close| close + 1)
        } else {
            index + 1
        }
    }

    /// Returns the bracket that a token closes, or else the token itself.
    pub fn opener(&self, index: usize) -> usize {
        let previous = index.wrapping_sub(1);
        let candidates = [Some(previous), self.enclosing(previous)];
        candidates.into_iter().flatten().find(|&open| self.closer(open) == Some(index)).unwrap_or(index)
    }

    /// Lists the tokens from `from` to the end of the enclosing bracket, without the insides of other brackets and of
    /// the `|…|` of closures.
    pub fn siblings(&self, from: usize) -> impl Iterator<Item = usize> {
        let next = move |&index: &usize| {
            let opens_closure = self.at(index) == "|" && !self.follows_value(index);
            let last = (index + 1..index + LOOK_AHEAD).take_while(|_| opens_closure).find(|&at| self.at(at) == "|");
            Some(self.skip(last.unwrap_or(index)))
        };
        successors(Some(from), next).take_while(|&index| index < self.len() && !self.is_closer(index)).take(LOOK_AHEAD)
    }

    /// Lists the siblings from `from` up to a semicolon or the end of the line.
    pub fn rest_of_statement(&self, from: usize) -> impl Iterator<Item = usize> {
        self.siblings(from).take_while(|&index| self.at(index) != ";" && self.continues_line(index))
    }

    /// Returns the items between the commas of a bracket, and the index after it.
    pub fn items(&self, open: usize) -> Option<(Vec<Range<usize>>, usize)> {
        if self.at(open) == "()" {
            return Some((Vec::new(), open + 1));
        }
        let (close, mut start) = (self.closer(open)?, open + 1);
        let ends = self.siblings(start).filter(|&index| self.at(index) == ",").chain([close]);
        let items = ends.map(|end| std::mem::replace(&mut start, end + 1)..end);
        Some((items.filter(|item| !item.is_empty()).collect(), close + 1))
    }

    /// Returns the arguments of the function that is named at `name`, and the index after them.
    pub fn arguments(&self, name: usize) -> Option<(Vec<Range<usize>>, usize)> {
        self.items(name + 1).filter(|_| matches!(self.at(name + 1), "(" | "()"))
    }

    /// Returns the index after the operand that starts here: a value with its sign, calls, members and indices, or a
    /// phrase.
    pub fn operand_end(&self, start: usize) -> usize {
        let mut end = self.skip(start + usize::from(matches!(self.at(start), "-" | "+")));
        for _ in 0..LOOK_AHEAD {
            end = match self.at(end) {
                "." | "?." | "::" => end + 2,
                "(" | "()" | "[" if self.continues_line(end) => self.skip(end),
                _ if self.is_name(end) && self.continues_line(end) && self.is_in_phrase(end) => end + 1,
                _ => break,
            };
        }
        end.min(self.len())
    }

    fn is_in_phrase(&self, index: usize) -> bool {
        vocabulary().any(|word| word == self.at(index))
    }

    /// Returns the start of the operand that ends before `end`.
    pub fn operand_start(&self, end: usize) -> usize {
        let mut start = self.opener(end.saturating_sub(1));
        for _ in 0..LOOK_AHEAD {
            let is_applied = matches!(self.at(start), "(" | "()" | "[")
                && (self.is_word(start.wrapping_sub(1)) || matches!(self.before(start), ")" | "]"));
            let continues_phrase = || self.is_name(start.wrapping_sub(1)) && self.is_in_phrase(start - 1);
            start = match self.before(start) {
                "." | "?." | "::" => self.opener(start.saturating_sub(2)),
                _ if self.continues_line(start) && (is_applied || continues_phrase()) => self.opener(start - 1),
                _ => break,
            };
        }
        start
    }

    /// Returns the start of the operands before `end` that are joined by operators for which `joins` holds.
    pub fn chain_start(&self, end: usize, joins: fn(&str) -> bool) -> usize {
        let signed = |start: usize| {
            let has_sign = matches!(self.before(start), "-" | "+" | "!") && !self.follows_value(start - 1);
            start - usize::from(has_sign)
        };
        let next = |&start: &usize| joins(self.before(start)).then(|| signed(self.operand_start(start - 1)));
        successors(Some(signed(self.operand_start(end))), next).take(LOOK_AHEAD).last().unwrap_or(end)
    }

    /// Returns the index after the operands from `start` on that are joined by operators for which `joins` holds.
    pub fn chain_end(&self, start: usize, joins: fn(&str) -> bool) -> usize {
        let next = |&end: &usize| joins(self.at(end)).then(|| self.operand_end(end + 1));
        successors(Some(self.operand_end(start)), next).take(LOOK_AHEAD).last().unwrap_or(start)
    }

    /// Returns a slip that is mended by writing `replacement` in the place of these tokens.
    pub fn replace(&self, tokens: Range<usize>, replacement: impl ToString, cause: impl ToString) -> Option<Slip> {
        Some(Slip { span: self.span(tokens), cause: cause.to_string(), replacement: Some(replacement.to_string()) })
    }

    /// Returns a slip at one token, for which there is advice but no replacement.
    pub fn advise(&self, index: usize, cause: impl ToString) -> Option<Slip> {
        Some(Slip { span: self.span(index..index + 1), cause: cause.to_string(), replacement: None })
    }
}

pub fn is_product(operator: &str) -> bool {
    matches!(operator, "*" | "/" | "%" | "**" | "^")
}

pub fn is_arithmetic(operator: &str) -> bool {
    is_product(operator) || matches!(operator, "+" | "-")
}

pub fn is_ordering(operator: &str) -> bool {
    matches!(operator, "<" | "<=" | ">" | ">=")
}

pub fn is_arithmetic_or_comparison(operator: &str) -> bool {
    is_arithmetic(operator) || is_ordering(operator) || matches!(operator, "==" | "!=" | "===" | "!==" | "in" | "is")
}

pub fn is_binary_operator(operator: &str) -> bool {
    is_arithmetic_or_comparison(operator) || matches!(operator, "&&" | "||" | "and" | "or" | "??")
}
