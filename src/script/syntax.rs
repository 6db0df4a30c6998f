//! Answers questions about a text without running it: `classify` for highlighting, `is_incomplete` for
//! continuation lines, and the other functions for turning a transcript into a script.

use super::lower::{Tokens, vocabulary};
use super::words;
use rhai::Token;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum TokenClass {
    Keyword,
    /// A built-in function, or a word of a phrase.
    Word,
    Number,
    Text,
    Comment,
}

/// Returns the byte ranges to highlight, in order.
pub fn classify(text: &str) -> Vec<(Range<usize>, TokenClass)> {
    let (tokens, mut classes) = (Tokens::new(text), Vec::new());
    for index in 0..=tokens.list.len() {
        // The text between tokens may be a comment or, after the last token, a string that is not closed yet.
        let gap = tokens.trivia_before(index);
        match text[gap.clone()].trim_start().chars().next() {
            Some('/') => classes.push((gap, TokenClass::Comment)),
            Some('"' | '`') => classes.push((gap, TokenClass::Text)),
            _ => {}
        }
        let is_called = matches!(tokens.token(index + 1), Token::LeftParen | Token::Unit);
        let is_in_phrase = [index.wrapping_sub(1), index + 1].iter().any(|&next| tokens.word(next).is_some())
            || *tokens.before(index) == Token::RightParen;
        let class = match tokens.token(index) {
            Token::IntegerConstant(_) | Token::FloatConstant(_) | Token::True | Token::False => TokenClass::Number,
            Token::StringConstant(_) | Token::InterpolatedString(_) | Token::CharConstant(_) => TokenClass::Text,
            Token::Identifier(name) if is_called && words::find(name).is_some() => TokenClass::Word,
            Token::Identifier(name)
                if is_in_phrase
                    && (vocabulary().any(|word| word == name.as_str())
                        || matches!(tokens.word(index.wrapping_sub(1)), Some("yes" | "no"))) =>
            {
                TokenClass::Word
            }
            token if token.is_standard_keyword() => TokenClass::Keyword,
            _ => continue,
        };
        classes.push((tokens.list[index].span.clone(), class));
    }
    classes
}

/// Lists the variables and functions that a text declares.
pub fn declared_names(text: &str) -> Vec<String> {
    let tokens = Tokens::new(text);
    let declares =
        |&index: &usize| matches!(tokens.before(index), Token::Let | Token::Const | Token::Fn | Token::For | Token::As);
    (0..tokens.list.len()).filter(declares).filter_map(|index| Some(tokens.word(index)?.into())).collect()
}

pub struct StringConstant {
    pub text: String,
    /// Whether it follows `import`.
    pub is_imported: bool,
    /// Whether it is the first argument of `table`.
    pub is_table: bool,
}

pub fn string_constants(text: &str) -> Vec<StringConstant> {
    let tokens = Tokens::new(text);
    let at = |index: usize| match tokens.token(index) {
        Token::StringConstant(text) => {
            let is_table = *tokens.before(index) == Token::LeftParen
                && index.checked_sub(2).and_then(|at| tokens.word(at)) == Some("table");
            Some(StringConstant {
                text: text.to_string(),
                is_imported: *tokens.before(index) == Token::Import,
                is_table,
            })
        }
        _ => None,
    };
    (0..tokens.list.len()).filter_map(at).collect()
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

/// Returns the text with a function renamed, both in its definition and in its calls.
pub fn renamed(text: &str, Definition { name, arity }: &Definition, new_name: &str) -> String {
    let (tokens, mut result) = (Tokens::new(text), text.to_string());
    for index in (0..tokens.list.len()).rev().filter(|&index| tokens.word(index) == Some(name)) {
        let Some((inside, _)) = tokens.arguments(index + 1).filter(|_| *tokens.before(index) != Token::DoubleColon)
        else {
            continue;
        };
        let commas = inside
            .clone()
            .filter(|&at| *tokens.token(at) == Token::Comma && tokens.list[at].enclosing == Some(index + 1));
        if commas.count() + usize::from(!inside.is_empty()) == *arity {
            result.replace_range(tokens.list[index].span.clone(), new_name);
        }
    }
    result
}

/// Returns the complete top-level statements that come before a byte offset.
pub fn before_statement_at(text: &str, byte: usize) -> &str {
    let tokens = Tokens::new(text);
    let ends =
        tokens.list.iter().filter(|it| it.token == Token::SemiColon && it.enclosing.is_none() && it.span.end <= byte);
    &text[..ends.map(|it| it.span.end).next_back().unwrap_or(0)]
}

/// Returns the byte after the declarations such as `let n = 2;` with which a text starts.
pub fn end_of_plain_declarations(text: &str) -> usize {
    use Token::*;
    let tokens = Tokens::new(text);
    let is_plain = |statement: &[&Token]| {
        matches!(
            statement,
            [
                Let | Const,
                _,
                Equals,
                IntegerConstant(_) | FloatConstant(_) | StringConstant(_) | True | False,
                SemiColon
            ]
        )
    };
    let statements = tokens.list.chunks(5);
    let plain = statements.take_while(|statement| is_plain(&statement.iter().map(|it| &it.token).collect::<Vec<_>>()));
    plain.flatten().last().map_or(0, |semicolon| semicolon.span.end)
}

/// Returns the text with a semicolon after its last statement, unless another statement could follow without one.
pub fn terminated(text: &str) -> String {
    let (tokens, mut result) = (Tokens::new(text), text.trim_end().to_string());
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
        _ => result.insert(tokens.list[last].span.end.min(result.len()), ';'),
    }
    result
}

/// Whether typed input stops in the middle of something, so that the REPL should ask for another line.
pub fn is_incomplete(text: &str) -> bool {
    let tokens = Tokens::new(text);
    if tokens.word(0) == Some("help") && tokens.list.len() == 2 && tokens.is_help_topic(1) {
        return tokens.is_incomplete;
    }
    let last = tokens.token(tokens.list.len().wrapping_sub(1));
    let continues = last.precedence().is_some()
        || last.is_op_assignment()
        || matches!(last, Token::Equals | Token::Comma | Token::Period | Token::Else | Token::DoubleArrow);
    tokens.is_incomplete || (continues && tokens.text[tokens.trivia_before(tokens.list.len())].trim().is_empty())
}
