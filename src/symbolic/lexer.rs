//! [`tokens`] splits a constraint's text into tokens. No word is reserved, so keywords are left to the parser.

use super::diagnostic::{CompileResult, error_at};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Number(f64),
    Word,
    Punctuation,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Range<usize>,
    /// Whether there is a space before it and none after. This tells the two items of `[a -b]` from the difference `[a
    /// - b]`.
    pub has_space_only_before: bool,
}

fn is_in_word(ch: char) -> bool {
    ch.is_alphanumeric() || ch == '_'
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    if text[end..].starts_with('.') {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let first = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        end = if digits(first) > first { digits(first) } else { end };
    }
    end
}

/// The last token is always of the kind `End`.
pub fn tokens(text: &str) -> CompileResult<Vec<Token<'_>>> {
    let (mut list, mut at) = (Vec::<Token>::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (kind, length) = match first {
            '#' => (None, rest.find('\n').unwrap_or(rest.len())),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|ch: char| ch.is_ascii_digit()) => {
                let length = number_length(rest);
                match rest[..length].parse() {
                    Ok(number) if !rest[length..].starts_with(|ch| is_in_word(ch) || ch == '.') => {
                        (Some(TokenKind::Number(number)), length)
                    }
                    _ => {
                        return error_at(
                            &(at..at + length),
                            "this number runs into what follows it; is a space or a `*` missing?",
                        );
                    }
                }
            }
            _ if is_in_word(first) => (Some(TokenKind::Word), rest.find(|ch| !is_in_word(ch)).unwrap_or(rest.len())),
            _ if rest.starts_with("->") => (Some(TokenKind::Punctuation), 2),
            _ if "+-*/()[]{}|;,=.".contains(first) => (Some(TokenKind::Punctuation), 1),
            '^' => return error_at(&(at..at + 1), "there is no `^`; write pow(a, b)"),
            _ => return error_at(&(at..at + first.len_utf8()), format!("unexpected `{first}`")),
        };
        if let Some(kind) = kind {
            let has_space_only_before =
                list.last().is_none_or(|last| last.span.end < at) && !rest[length..].starts_with(char::is_whitespace);
            list.push(Token { kind, text: &rest[..length], span: at..at + length, has_space_only_before });
        }
        at += length;
    }
    let span = list.last().map_or(0..0, |last| last.span.clone());
    list.push(Token { kind: TokenKind::End, text: "", span, has_space_only_before: false });
    Ok(list)
}
