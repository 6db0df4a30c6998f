//! Puts the errors of Rhai's parser into the user's terms. The entry is `syntax_error`.

use super::diagnostic::Diagnostic;
use super::error::MAX_EXPRESSION_DEPTH;
use super::globals::written_name;
use super::lower::{INTERNAL, Tokens, is_opening_bracket, written_operator};
use super::session::Session;
use super::source::Location;
use rhai::{LexError, ParseError, ParseErrorType};

const CLOSURE_HASH_DIGITS: usize = 16;

/// Rewrites one of Rhai's messages in the style of our own, and removes the internal names that lowering introduced.
pub fn reword(message: &str) -> String {
    let message = message.replace("&str | ImmutableString | String", "string").replace("Expecting", "expected");
    let words = message.split_inclusive(|ch: char| !ch.is_alphanumeric() && ch != '_').map(|piece| {
        let word = piece.trim_end_matches(|ch: char| !ch.is_alphanumeric() && ch != '_');
        let plain = match word {
            "i64" => "integer",
            "f64" => "float",
            _ if written_operator(word) != word => written_operator(word),
            _ if word.starts_with(INTERNAL) => "value",
            _ => written_name(word),
        };
        format!("{plain}{}", &piece[word.len()..])
    });
    let message: String = words.collect();
    let mut letters = message.chars();
    letters.next().map(|first| first.to_lowercase().chain(letters).collect()).unwrap_or_default()
}

/// Replaces the names that Rhai gives to closures, which are `anon$` and a hash.
pub fn without_closure_names(text: &str) -> String {
    let mut pieces = text.split("anon$");
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |text, piece| match piece.trim_start_matches(|digit: char| digit.is_ascii_hexdigit()) {
        rest if piece.len() - rest.len() == CLOSURE_HASH_DIGITS => text + "closure" + rest,
        _ => text + "anon$" + piece,
    })
}

pub fn syntax_error(session: &Session, error: &ParseError) -> Diagnostic {
    let mut location = session.locate(error.position());
    let message = match error.err_type() {
        ParseErrorType::BadInput(LexError::UnexpectedInput(found)) => match found.as_str() {
            "“" | "”" | "„" | "‘" | "’" => format!("`{found}` is a curly quote; write \" instead"),
            "\u{a0}" | "\u{202f}" => "this is a no-break space; write a plain one instead".into(),
            "−" | "–" | "—" => format!("`{found}` is a typographic dash; write - instead"),
            _ if found.is_ascii() => format!("unexpected `{found}`"),
            _ => format!("unexpected `{found}` ({})", found.escape_unicode()),
        },
        ParseErrorType::MissingToken(token, _) if token == ";" => {
            location = location.map(end_of_previous_line);
            "expected `;` to end this statement".into()
        }
        // Lowering turns phrases into calls and arrays, which the user never wrote and should not hear about.
        ParseErrorType::MissingToken(token, purpose) if purpose.contains(INTERNAL) => {
            format!("expected `{}` here", if token == "," { ";" } else { token })
        }
        ParseErrorType::ExprTooDeep => {
            format!(
                "this is nested too deeply; the limit is {} levels, of which a bracket takes two",
                MAX_EXPRESSION_DEPTH
            )
        }
        ParseErrorType::MissingToken(token, _) if token == "=>" => {
            "expected `=>` here; in an arm of a `switch`, a list of values needs `[…]`".into()
        }
        other => reword(&other.to_string()),
    };
    let notes = location.iter().filter_map(unclosed_bracket).collect();
    Diagnostic { message, location, notes }
}

fn unclosed_bracket(location: &Location) -> Option<String> {
    let tokens = Tokens::new(&location.source.text);
    let open = tokens
        .list
        .iter()
        .rfind(|lexeme| tokens.is_incomplete && is_opening_bracket(&lexeme.token) && lexeme.closer.is_none())?;
    let place = Location { span: open.span.clone(), source: location.source.clone() };
    Some(format!("the `{}` at {place} is never closed", &tokens.text[open.span.clone()]))
}

/// Rhai notices a missing semicolon at the next statement; it belongs after the token before.
fn end_of_previous_line(location: Location) -> Location {
    let tokens = Tokens::new(&location.source.text);
    match tokens.list.iter().position(|lexeme| lexeme.span.start == location.span.start) {
        Some(index) if index > 0 && tokens.starts_line(index) => {
            let end = tokens.list[index - 1].span.end;
            Location { span: end..end, source: location.source.clone() }
        }
        _ => location,
    }
}
