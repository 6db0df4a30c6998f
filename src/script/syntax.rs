//! What the REPL needs to know about a text without running it.

use super::lower::{Tokens, vocabulary};
use super::words;
use rhai::Token;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Keyword,
    /// A built-in function, or a word of a phrase.
    Word,
    Number,
    Text,
    Comment,
}

/// The bytes that have a class, in order.
pub fn classify(text: &str) -> Vec<(Range<usize>, Class)> {
    let (tokens, mut classes) = (Tokens::new(text), Vec::new());
    for index in 0..=tokens.list.len() {
        // After the last token there may be a text that is not closed yet.
        let gap = tokens.gap(index);
        match text[gap.clone()].trim_start().chars().next() {
            Some('/') => classes.push((gap, Class::Comment)),
            Some('"' | '`') => classes.push((gap, Class::Text)),
            _ => {}
        }
        let is_called = matches!(tokens.token(index + 1), Token::LeftParen | Token::Unit);
        let is_in_phrase = [index.wrapping_sub(1), index + 1].iter().any(|&next| tokens.word(next).is_some())
            || *tokens.before(index) == Token::RightParen;
        let class = match tokens.token(index) {
            Token::IntegerConstant(_) | Token::FloatConstant(_) | Token::True | Token::False => Class::Number,
            Token::StringConstant(_) | Token::InterpolatedString(_) | Token::CharConstant(_) => Class::Text,
            Token::Identifier(name) if is_called && words::find(name).is_some() => Class::Word,
            Token::Identifier(name)
                if is_in_phrase
                    && (vocabulary().any(|word| word == name.as_str())
                        || matches!(tokens.word(index.wrapping_sub(1)), Some("yes" | "no"))) =>
            {
                Class::Word
            }
            token if token.is_standard_keyword() => Class::Keyword,
            _ => continue,
        };
        classes.push((tokens.list[index].span.clone(), class));
    }
    classes
}

/// A function that a text defines.
pub struct Definition {
    pub name: String,
    pub arity: usize,
}

pub fn definitions(text: &str) -> Vec<Definition> {
    let tokens = Tokens::new(text);
    let at = |index: usize| {
        let (name, (inside, _)) =
            tokens.word(index).filter(|_| *tokens.before(index) == Token::Fn).zip(tokens.arguments(index + 1))?;
        Some(Definition { name: name.into(), arity: inside.filter_map(|at| tokens.word(at)).count() })
    };
    (0..tokens.list.len()).filter_map(at).collect()
}

/// The text with another name in the definition of a function and in its calls.
pub fn renamed(text: &str, Definition { name, arity }: &Definition, new_name: &str) -> String {
    let (tokens, mut made) = (Tokens::new(text), text.to_string());
    for index in (0..tokens.list.len()).rev().filter(|&index| tokens.word(index) == Some(name)) {
        let Some((inside, _)) = tokens.arguments(index + 1).filter(|_| *tokens.before(index) != Token::DoubleColon)
        else {
            continue;
        };
        let commas = inside
            .clone()
            .filter(|&at| *tokens.token(at) == Token::Comma && tokens.list[at].enclosing == Some(index + 1));
        if commas.count() + usize::from(!inside.is_empty()) == *arity {
            made.replace_range(tokens.list[index].span.clone(), new_name);
        }
    }
    made
}

/// The whole statements that come before a byte.
pub fn before_statement_at(text: &str, byte: usize) -> &str {
    let tokens = Tokens::new(text);
    let ends =
        tokens.list.iter().filter(|it| it.token == Token::SemiColon && it.enclosing.is_none() && it.span.end <= byte);
    &text[..ends.map(|it| it.span.end).next_back().unwrap_or(0)]
}

/// The text with a semicolon after its last statement, if that needs one before another.
pub fn terminated(text: &str) -> String {
    let (tokens, mut made) = (Tokens::new(text), text.trim_end().to_string());
    let last = tokens.list.len().wrapping_sub(1);
    let is_function = |close: usize| {
        let is_top = |at: &usize| tokens.list[*at].enclosing.is_none();
        let start = (0..close)
            .rev()
            .filter(is_top)
            .find(|&at| matches!(tokens.token(at), Token::Fn | Token::RightBrace | Token::SemiColon));
        start.is_some_and(|at| *tokens.token(at) == Token::Fn)
    };
    match tokens.token(last) {
        Token::EOF | Token::SemiColon => {}
        Token::RightBrace if is_function(last) => {}
        _ => made.insert(tokens.list[last].span.end.min(made.len()), ';'),
    }
    made
}

/// Whether typed input stops in the middle of something, so that the REPL should ask for another line.
pub fn is_incomplete(text: &str) -> bool {
    let tokens = Tokens::new(text);
    let last = tokens.token(tokens.list.len().wrapping_sub(1));
    let continues = last.precedence().is_some()
        || last.is_op_assignment()
        || matches!(last, Token::Equals | Token::Comma | Token::Period | Token::Else | Token::DoubleArrow);
    tokens.is_open || (continues && tokens.text[tokens.gap(tokens.list.len())].trim().is_empty())
}
