//! The `RULES` for comments, quotes and symbols. Rhai's tokenizer stops at most of these, so they are mended first.

use super::code::{Code, Rule, Slip, is_product};
use rhai::Token;

pub const RULES: &[Rule] = &[hash_sign, triple_quotes, single_quotes, formatted_string, symbol, floor_division];

/// Returns a slip in the `length` bytes at the start of a token.
fn in_bytes(code: &Code, at: usize, length: usize, replacement: String, cause: &str) -> Option<Slip> {
    Some(Slip { span: code.start(at)..code.start(at) + length, cause: cause.into(), replacement: Some(replacement) })
}

fn hash_sign(code: &Code, at: usize) -> Option<Slip> {
    let rest = code.rest(at);
    let is_stray = matches!(code.tokens.token(at), Token::Reserved(_) | Token::EOF);
    if !rest.starts_with('#') || !is_stray {
        return None;
    }
    let digits = rest[1..].find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len() - 1);
    let is_color = [3, 4, 6, 8].contains(&digits) && rest[1..=digits].chars().all(|digit| digit.is_ascii_hexdigit());
    if is_color && matches!(code.before(at), ":" | "(" | "," | "=") && code.continues_line(at) {
        return in_bytes(code, at, digits + 1, format!("\"{}\"", &rest[..=digits]), "a colour's code goes in quotes");
    }
    if code.at(at) == "# {" {
        return code.replace(at..at + 1, "#{", "a map starts with `#{`, without a space");
    }
    let signs = rest.len() - rest.trim_start_matches('#').len();
    in_bytes(code, at, signs, "//".into(), "a comment starts with `//`")
}

fn triple_quotes(code: &Code, at: usize) -> Option<Slip> {
    let quotes = ["\"\"\"", "'''"].into_iter().find(|quotes| code.rest(at).starts_with(quotes))?;
    // On one line, three double quotes are valid: they start a text with a quote in it.
    let (inside, _) = code.rest(at)[quotes.len()..].split_once(quotes).filter(|_| at == code.len())?;
    let length = inside.len() + 2 * quotes.len();
    if matches!(code.before(at), "=" | "(" | ",") {
        in_bytes(code, at, length, format!("`{inside}`"), "a text of several lines goes between backticks")
    } else {
        in_bytes(code, at, length, format!("/* {} */", inside.trim()), "a long comment goes between `/*` and `*/`")
    }
}

/// `'a'` is a valid character, so that is mended only as the key of a map or after the `f` of a formatted string.
fn single_quotes(code: &Code, at: usize) -> Option<Slip> {
    let is_key = code.at(at + 1) == ":" && matches!(code.before(at), "{" | "#{" | ",");
    if at == code.len() || is_key || code.before(at) == "f" { double_quoted(code, at) } else { None }
}

pub fn double_quoted(code: &Code, at: usize) -> Option<Slip> {
    let line = code.rest(at).strip_prefix('\'')?.lines().next()?;
    let (end, _) = line.match_indices('\'').find(|(at, _)| !line[..*at].ends_with('\\'))?;
    let inside = line[..end].replace("\\'", "'").replace('"', "\\\"");
    in_bytes(code, at, end + 2, format!("\"{inside}\""), "a text goes in double quotes")
}

fn formatted_string(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at) != "f" || !code.is_string(at + 1) || !code.is_joined(at + 1) {
        return None;
    }
    let mut pieces = code.at(at + 1).strip_prefix('"')?.strip_suffix('"')?.split('{');
    let mut text = pieces.next()?.to_string();
    for piece in pieces {
        let (field, after) = piece.split_once('}').unwrap_or((piece, ""));
        let (value, format) = field.split_once(':').unwrap_or((field, ""));
        text += &match format.strip_suffix('f').and_then(|format| format.split_once('.')) {
            Some((_, digits)) => format!("${{fixed({value}, {digits})}}{after}"),
            None => format!("${{{value}}}{after}"),
        };
    }
    code.replace(at..at + 2, format!("`{text}`"), "a text with values in it goes between backticks")
}

/// The signs of printed mathematics, and Python's backslash at the end of a line.
fn symbol(code: &Code, at: usize) -> Option<Slip> {
    let symbol = code.rest(at).chars().next().filter(|_| at == code.len())?;
    let replacement = match symbol {
        '×' | '·' | '⋅' => "*",
        '÷' => "/",
        '²' => "**2",
        '³' => "**3",
        'π' => "PI",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '°' => return in_bytes(code, at, symbol.len_utf8(), " * PI / 180".into(), "angles are in radians"),
        '\\' if code.rest(at).starts_with("\\\n") => {
            return in_bytes(code, at, 1, String::new(), "a statement goes on in the next line without a `\\`");
        }
        _ => return None,
    };
    in_bytes(code, at, symbol.len_utf8(), replacement.into(), &format!("Rhai has no `{symbol}`"))
}

/// Python's `a // b` starts a comment, which swallows the end of the statement.
fn floor_division(code: &Code, at: usize) -> Option<Slip> {
    if !code.tokens.ends_value(at) || code.at(at) == "}" {
        return None;
    }
    let after = code.tokens.text[code.end(at)..].trim_start_matches(' ').strip_prefix("//")?;
    let known = Default::default();
    let comment = Code::new(after.lines().next()?, &known);
    let end = comment.operand_end(0);
    let is_divisor = comment.is_number(0) || comment.at(0) == "(" || code.has_variable(comment.at(0));
    if !is_divisor || comment.is_atom(end) || !matches!(comment.before(comment.len()), ";" | ")" | "{" | ":") {
        return None;
    }
    let start = code.chain_start(at + 1, is_product);
    Some(Slip {
        span: code.start(start)..code.tokens.text.len() - after.len() + comment.end(end - 1),
        cause: "`//` starts a comment, and `div` divides to a whole number".into(),
        replacement: Some(format!("div({}, {})", code.text(start..at + 1), comment.text(0..end))),
    })
}
