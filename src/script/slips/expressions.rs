//! The `RULES` for operators, lists, maps and closures as other languages write them.

use super::code::{Code, Rule, Slip, is_arithmetic_or_comparison, is_binary_operator};

pub const RULES: &[Rule] = &[
    operator,
    negation,
    increment,
    ternary,
    trailing_condition,
    closure,
    map_without_hash,
    map_entry,
    tuple,
    comprehension,
    slice,
    number_beside_name,
    prefix_word,
];

fn operator(code: &Code, at: usize) -> Option<Slip> {
    let (length, own) = match (code.at(at), code.at(at + 1)) {
        ("and", _) => (1, "&&"),
        ("or", _) => (1, "||"),
        ("is", "not") => (2, "!="),
        ("not", "in") => (2, "!in"),
        ("is" | "===", _) => (1, "=="),
        ("!==", _) => (1, "!="),
        ("<-", _) => (1, "< -"),
        _ => return None,
    };
    let cause = format!("`{}` is `{own}` in Rhai", code.text(at..at + length));
    code.replace(at..at + length, own, cause).filter(|_| code.follows_value(at) && !code.starts_statement(at))
}

/// Python's `not` applies to a whole comparison, and `!` only to the next operand.
pub fn negation(code: &Code, at: usize) -> Option<Slip> {
    let has_operand = code.is_atom(at + 1) || (code.at(at + 1) == "(" && !code.has_function("not"));
    if code.at(at) != "not" || !has_operand || !code.continues_line(at + 1) {
        return None;
    }
    let end = code.chain_end(at + 1, is_arithmetic_or_comparison);
    let operand = code.text(at + 1..end);
    let negated = if end == code.operand_end(at + 1) { format!("!{operand}") } else { format!("!({operand})") };
    code.replace(at..end, negated, "`not` is `!` in Rhai")
}

fn increment(code: &Code, at: usize) -> Option<Slip> {
    let sign = code.at(at).get(..1).filter(|_| matches!(code.at(at), "++" | "--"))?;
    let cause = format!("Rhai has no `{sign}{sign}`");
    if !code.follows_value(at) || code.starts_statement(at) {
        let end = code.operand_end(at + 1);
        return code.replace(at..end, format!("{} {sign}= 1", code.text(at + 1..end)), cause);
    }
    if code.is_atom(at + 1) && code.continues_line(at + 1) {
        return code.replace(at..at + 1, format!("{sign} {sign}"), cause);
    }
    let start = code.operand_start(at);
    let slip = code.replace(start..at + 1, format!("{} {sign}= 1", code.text(start..at)), &cause);
    slip.filter(|_| code.starts_statement(start))
        .or_else(|| code.advise(at, format!("{cause}; write `i {sign}= 1;` as a statement of its own")))
}

/// Returns the index after the expression that starts at `from`, which ends at a comma or with its statement.
fn expression_end(code: &Code, from: usize) -> usize {
    let last = code.rest_of_statement(from).take_while(|&index| code.at(index) != ",").last();
    last.map_or(from, |last| code.skip(last))
}

fn ternary(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at) != "?" || !code.follows_value(at) {
        return None;
    }
    let colon = code.siblings(at).take_while(|&index| code.at(index) != ";").find(|&index| code.at(index) == ":")?;
    let (start, end) = (code.chain_start(at, is_binary_operator), expression_end(code, colon + 1));
    let [condition, yes, no] = [start..at, at + 1..colon, colon + 1..end].map(|part| code.text(part));
    code.replace(
        start..end,
        format!("if {condition} {{ {yes} }} else {{ {no} }}"),
        "Rhai has no `?`, but `if` has a value",
    )
}

/// Python's `a if condition else b`.
fn trailing_condition(code: &Code, at: usize) -> Option<Slip> {
    if code.at(at) != "if" || !code.follows_value(at) || code.starts_statement(at) {
        return None;
    }
    let otherwise = code.rest_of_statement(at).find(|&index| matches!(code.at(index), "else" | "{"))?;
    let (start, end) = (code.chain_start(at, is_binary_operator), expression_end(code, otherwise + 1));
    let [yes, condition, no] = [start..at, at + 1..otherwise, otherwise + 1..end].map(|part| code.text(part));
    code.replace(start..end, format!("if {condition} {{ {yes} }} else {{ {no} }}"), "the condition comes first")
        .filter(|_| code.at(otherwise) == "else")
}

/// `lambda x: …`, `function (x) …` and `(x) => …`.
fn closure(code: &Code, at: usize) -> Option<Slip> {
    let inside = |open: usize| open + 1..code.closer(open).unwrap_or(open + 1);
    // In the arms of a `switch`, `=>` is valid.
    let is_value = matches!(code.before(at), "=" | "(" | ":" | "return")
        || (code.before(at) == "," && code.enclosing(at).is_some_and(|open| code.at(open) != "{"));
    let (parameters, end) = match code.at(at) {
        "lambda" if !code.has_variable("lambda") => {
            let colon = code.rest_of_statement(at + 1).find(|&index| code.at(index) == ":")?;
            (at + 1..colon, colon + 1)
        }
        "function" | "fn" if is_value && matches!(code.at(at + 1), "(" | "()") => (inside(at + 1), code.skip(at + 1)),
        "(" | "()" if is_value && code.at(code.skip(at)) == "=>" => (inside(at), code.skip(at) + 1),
        _ if is_value && code.is_name(at) && code.at(at + 1) == "=>" => (at..at + 1, at + 2),
        _ => return None,
    };
    code.replace(at..end, format!("|{}|", code.text(parameters)), "a closure has its parameters between bars")
}

pub fn map_without_hash(code: &Code, at: usize) -> Option<Slip> {
    let is_argument = || matches!(code.before(at), "(" | ",") && code.siblings(at + 1).all(|at| code.at(at) != ";");
    let is_map = code.at(at) == "{"
        && (code.is_name(at + 1) || code.is_string(at + 1))
        && (code.at(at + 2) == ":" || (code.at(at + 2) == "=" && is_argument()));
    code.replace(at..at + 1, "#{", "a map starts with `#{`").filter(|_| is_map)
}

/// `#{ mass = 1 }`, and JavaScript's `#{ mass }`.
fn map_entry(code: &Code, at: usize) -> Option<Slip> {
    let is_in_map = code.enclosing(at).is_some_and(|open| code.at(open) == "#{");
    if !is_in_map || !matches!(code.before(at), "#{" | ",") || !code.is_name(at) {
        return None;
    }
    // A comma may also be between the parameters of a closure.
    let (key, cause) = (code.at(at), "each entry of a map is `name: value`");
    code.siblings(code.enclosing(at)? + 1).find(|&index| index == at)?;
    match code.at(at + 1) {
        "=" => code.replace(at..at + 3, format!("{key}: {}", code.at(at + 2)), cause),
        "," | "}" => code.replace(at..at + 1, format!("{key}: {key}"), cause),
        _ => None,
    }
}

pub fn tuple(code: &Code, at: usize) -> Option<Slip> {
    let is_call = code.follows_value(at) || code.is_word(at.wrapping_sub(1)) || matches!(code.before(at), "for" | "!");
    let (_, end) = code.items(at).filter(|(items, _)| code.at(at) == "(" && !is_call && items.len() > 1)?;
    let list = format!("[{}]", code.text(at + 1..end - 1));
    code.replace(at..end, list, "Rhai has no tuples: a list goes between `[` and `]`, and serves as a `vec(…)` too")
}

fn comprehension(code: &Code, at: usize) -> Option<Slip> {
    let close = code.closer(at).filter(|_| code.at(at) == "[")?;
    let header = code.siblings(at + 1).find(|&index| code.at(index) == "for" && code.follows_value(index))?;
    let push = format!("list.push({});", code.text(at + 1..header));
    let clauses: Vec<usize> = code.siblings(header).filter(|&index| matches!(code.at(index), "for" | "if")).collect();
    let ends = clauses.iter().skip(1).copied().chain([close]);
    let clauses: Vec<&str> = clauses.iter().zip(ends).map(|(&start, end)| code.text(start..end)).collect();
    let loops = clauses.iter().rfold(push, |body, clause| format!("{clause} {{ {body} }}"));
    code.replace(at..close + 1, format!("{{ let list = []; {loops} list }}"), "a loop builds a list with `push`")
}

fn slice(code: &Code, at: usize) -> Option<Slip> {
    let close = code.closer(at).filter(|_| code.at(at) == "[" && code.follows_value(at))?;
    let colon = code.siblings(at + 1).find(|&index| matches!(code.at(index), ":" | "?"))?;
    let (from, to) = (code.text(at + 1..colon), code.text(colon + 1..close));
    let cause = "`extract` returns a part of an array, and `sub_string` a part of a text";
    let part = match (from, to) {
        _ if code.at(colon) == "?" => return None,
        (_, "") => {
            if from.is_empty() {
                "0".into()
            } else {
                from.to_string()
            }
        }
        _ if from.starts_with('-') || to.starts_with('-') || to.contains(':') => {
            return code.advise(colon, format!("{cause}, as in `list.extract(1..list.len() - 1)`"));
        }
        ("", _) => format!("0..{to}"),
        _ => format!("{from}..{to}"),
    };
    code.replace(at..close + 1, format!(".extract({part})"), cause)
}

/// `2x`, `2(x + 1)` and `5 kg`.
fn number_beside_name(code: &Code, at: usize) -> Option<Slip> {
    if !code.is_number(at) || !code.continues_line(at + 1) {
        return None;
    }
    let (number, next) = (code.at(at), code.at(at + 1));
    let is_call = matches!(code.at(at + 2), "(" | "()");
    match next {
        _ if next == "(" || code.has_variable(next) || (is_call && code.is_joined(at + 1) && code.is_name(at + 1)) => {
            code.replace(at..at + 2, format!("{number} * {next}"), "a product needs its `*`")
        }
        "deg" | "degrees" => code.replace(at..at + 2, format!("{number} * PI / 180"), "angles are in radians"),
        "s" if code.before(at) == "(" && matches!(code.before(at - 1), "run" | "simulate" | "interaction") => {
            code.advise(at + 1, "a number takes no unit; this one counts frames, which are usually 60 to a second")
        }
        "kg" | "m" | "s" | "N" | "rad" | "px" | "f" => {
            let is_in_unit = |&index: &usize| code.is_joined(index) && !matches!(code.at(index), ";" | ",");
            let end = code.siblings(at + 2).take_while(is_in_unit).last().map_or(at + 2, |last| code.skip(last));
            code.replace(at..end, number, "a number takes no unit")
        }
        "g" | "cm" | "mm" | "km" | "ms" => {
            code.advise(at + 1, "a number takes no unit; give it in metres, kilograms or seconds")
        }
        _ => None,
    }
}

/// `new Thing()`, `typeof x`, and Python's `print x` and `assert x`.
fn prefix_word(code: &Code, at: usize) -> Option<Slip> {
    if !code.is_atom(at + 1) || !code.continues_line(at + 1) {
        return None;
    }
    let (function, end) = match code.at(at) {
        "new" => return code.replace(at..at + 2, code.at(at + 1), "Rhai has no `new`"),
        "typeof" => ("type_of", code.operand_end(at + 1)),
        word @ ("print" | "assert") => (word, code.skip(code.rest_of_statement(at + 1).last()?)),
        _ => return None,
    };
    let call = format!("{function}({})", code.text(at + 1..end));
    code.replace(at..end, call, format!("`{function}` is a function, and needs its parentheses"))
}
