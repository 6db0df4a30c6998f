//! `Tokens` splits a text with Rhai's own tokenizer, and records each token's bytes and how the brackets nest.

use rhai::{InputStream, Position, Token, TokenizeState, get_next_token};
use std::ops::Range;

pub struct Lexeme {
    pub token: Token,
    pub span: Range<usize>,
    /// For an opening bracket, the index of the one that closes it.
    pub closer: Option<usize>,
    /// The index of the innermost bracket that is open here.
    pub enclosing: Option<usize>,
}

pub struct Tokens<'a> {
    pub text: &'a str,
    pub list: Vec<Lexeme>,
    /// Whether the text stops inside a bracket, a comment or a `…` string.
    pub is_incomplete: bool,
}

/// Feeds the tokenizer while tracking the byte offset. Rewriting needs exact bytes, but Rhai's own positions count
/// characters and saturate on long lines.
struct ByteCursor<'a> {
    text: &'a str,
    at: usize,
}

impl InputStream for ByteCursor<'_> {
    fn unget(&mut self, ch: char) {
        self.at = self.text.floor_char_boundary(self.at.saturating_sub(ch.len_utf8()));
    }

    fn get_next(&mut self) -> Option<char> {
        self.peek_next().inspect(|ch| self.at += ch.len_utf8())
    }

    fn peek_next(&mut self) -> Option<char> {
        self.text[self.at..].chars().next()
    }
}

impl<'a> Tokens<'a> {
    /// Tokenizes `text` up to the first lexical error, which Rhai's parser will report later.
    pub fn new(text: &'a str) -> Self {
        let mut cursor = ByteCursor { text, at: 0 };
        let mut state = TokenizeState { include_comments: true, ..TokenizeState::default() };
        let (mut list, mut open) = (Vec::<Lexeme>::new(), Vec::<usize>::new());
        loop {
            let (before, in_text) = (cursor.at, state.is_within_text_terminated_by.is_some());
            let was_after_value = state.next_token_cannot_be_unary;
            let (token, _) = get_next_token(&mut cursor, &mut state, &mut Position::new(1, 0));
            let taken = &text[before.min(cursor.at)..cursor.at];
            let span = cursor.at - if in_text { taken.len() } else { taken.trim_start().len() }..cursor.at;
            let is_cut_short = state.comment_level > 0 || state.is_within_text_terminated_by.is_some();
            match token {
                _ if is_cut_short => return Self { text, list, is_incomplete: true },
                Token::EOF => return Self { text, list, is_incomplete: !open.is_empty() },
                Token::LexError(_) => return Self { text, list, is_incomplete: false },
                Token::Comment(_) => {
                    state.next_token_cannot_be_unary = was_after_value;
                    continue;
                }
                Token::RightParen | Token::RightBracket | Token::RightBrace => {
                    if let Some(opener) = open.pop() {
                        list[opener].closer = Some(list.len());
                        if opener > 0 && matches!(list[opener - 1].token, Token::InterpolatedString(_)) {
                            state.is_within_text_terminated_by = Some("`".into());
                        }
                    }
                }
                _ => {}
            }
            let enclosing = open.last().copied();
            if is_opening_bracket(&token) {
                open.push(list.len());
            }
            list.push(Lexeme { token, span, closer: None, enclosing });
        }
    }

    /// Returns `EOF` for an index beyond either end, so that callers may let `index - 1` wrap around.
    pub fn token(&self, index: usize) -> &Token {
        self.list.get(index).map_or(&Token::EOF, |lexeme| &lexeme.token)
    }

    pub fn before(&self, index: usize) -> &Token {
        self.token(index.wrapping_sub(1))
    }

    /// Returns the token's text if it is an identifier, or the keyword `break` or `static` used as a word of a phrase.
    pub fn word(&self, index: usize) -> Option<&'a str> {
        let is_identifier = |index: usize| matches!(self.token(index), Token::Identifier(_));
        // In `break under force link(1)` the keyword stands next to identifiers in a way that it never does in Rhai.
        let is_among_words =
            || is_identifier(index.wrapping_sub(1)) || (is_identifier(index + 1) && is_identifier(index + 2));
        let is_word = match self.token(index) {
            Token::Identifier(_) => true,
            Token::Break => is_among_words() && self.is_near(index, &["under", "on"]),
            Token::Reserved(word) if word.as_str() == "static" => {
                (is_identifier(index.wrapping_sub(1)) || is_identifier(index + 1)) && self.is_near(index, &["friction"])
            }
            _ => false,
        };
        is_word.then(|| self.text_of(index..index + 1))
    }

    /// Whether one of `words` stands within three tokens of `index`.
    fn is_near(&self, index: usize, words: &[&str]) -> bool {
        let neighbours = index.saturating_sub(3)..self.list.len().min(index + 4);
        neighbours.into_iter().any(|at| words.contains(&self.text_of(at..at + 1)))
    }

    pub fn text_of(&self, tokens: Range<usize>) -> &'a str {
        &self.text[self.list[tokens.start].span.start..self.list[tokens.end - 1].span.end]
    }

    /// Returns the bytes of the whitespace and comments before a token.
    pub fn trivia_before(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |previous| self.list[previous].span.end);
        start..self.list.get(index).map_or(self.text.len(), |lexeme| lexeme.span.start).max(start)
    }

    pub fn starts_line(&self, index: usize) -> bool {
        self.text[self.trivia_before(index)].contains('\n')
    }

    /// Returns the tokens inside the parentheses that open at `index`, and the index after the closing one.
    pub fn arguments(&self, index: usize) -> Option<(Range<usize>, usize)> {
        match self.token(index) {
            Token::Unit => Some((index + 1..index + 1, index + 1)),
            Token::LeftParen => {
                let close = self.list[index].closer.filter(|&close| *self.token(close) == Token::RightParen)?;
                Some((index + 1..close, close + 1))
            }
            _ => None,
        }
    }

    /// Whether an operator after this token would be a binary one.
    pub fn ends_value(&self, index: usize) -> bool {
        use Token::*;
        match self.token(index) {
            Reserved(word) => word.as_str() == "this",
            token => matches!(
                token,
                Identifier(_)
                    | IntegerConstant(_)
                    | FloatConstant(_)
                    | CharConstant(_)
                    | StringConstant(_)
                    | True
                    | False
                    | Unit
                    | RightParen
                    | RightBracket
                    | RightBrace
            ),
        }
    }

    /// Whether the identifier at `index` names a variable, and not a property, a function, a module or a map's key.
    pub fn is_variable(&self, index: usize) -> bool {
        let is_member = match self.before(index) {
            Token::DoubleColon => self.word(index.wrapping_sub(2)) != Some("global"),
            token => matches!(token, Token::Period | Token::Elvis | Token::As | Token::Fn),
        };
        let is_other = matches!(
            self.token(index + 1),
            Token::LeftParen | Token::Unit | Token::Colon | Token::DoubleColon | Token::Bang
        );
        self.word(index).is_some() && !is_member && !is_other
    }
}

pub fn is_opening_bracket(token: &Token) -> bool {
    matches!(token, Token::LeftParen | Token::LeftBracket | Token::QuestionBracket | Token::LeftBrace | Token::MapStart)
}
