//! Looks for a slip behind an error: `explain_syntax` for a text that did not compile, and `explain_fault` for an error
//! while it ran.

use super::super::diagnostic::Diagnostic;
use super::super::source::Location;
use super::super::words;
use super::code::{Code, KnownNames, Rule, Slip, is_binary_operator};
use super::correction::{first_slip, message, whole_lines};
use super::{calls, characters, expressions, names, statements, warnings};
use crate::base::suggest::nearest;

/// The rules that mend the rest of a line, once its first slip is found.
const ALL_RULES: &[&[Rule]] = &[
    characters::RULES,
    statements::RULES,
    expressions::RULES,
    calls::RULES,
    names::RULES,
    warnings::RULES,
    &[statements::missing_semicolon],
];

/// What went wrong while a script ran.
pub enum Fault {
    UnknownVariable,
    /// No function or operator of this name takes arguments of these types.
    NoSuchCall {
        name: String,
        types: Vec<String>,
    },
    AssignedSetting,
    Other,
}

/// Replaces the message of a syntax error, if there is a slip in its line.
pub fn explain_syntax(diagnostic: Diagnostic, known: &KnownNames) -> Diagnostic {
    let Some(Location { source, span }) = &diagnostic.location else { return diagnostic };
    let code = Code::new(&source.text, known);
    let at = code.tokens.list.partition_point(|lexeme| lexeme.span.start < span.start);
    // The parser often notices a slip only at the token after it, which may be on the next line.
    let lines = whole_lines(&source.text, code.start(at.saturating_sub(1)).min(span.start)..span.start);
    let reserved_value: Rule = |code, at| names::value(code, at).filter(|_| !code.is_name(at));
    let around = || {
        let open = code.enclosing(at)?;
        expressions::tuple(&code, open)
            .or_else(|| expressions::map_without_hash(&code, open))
            .or_else(|| calls::named_arguments(&code, open.checked_sub(1)?))
    };
    let groups: [&[Rule]; 5] =
        [characters::RULES, statements::RULES, expressions::RULES, calls::RULES, &[reserved_value]];
    // A missing semicolon needs no more words, unless its line has other slips too.
    let unended = || {
        first_slip(&code, whole_lines(&source.text, span.clone()), &[names::RULES])?;
        statements::missing_semicolon(&code, at.checked_sub(1)?).filter(|_| span.is_empty())
    };
    match first_slip(&code, lines, &groups).or_else(around).or_else(unended) {
        Some(slip) => {
            let text = message(&source.text, known, &slip, ALL_RULES);
            Diagnostic::at(Location { source: source.clone(), span: slip.span }, text)
        }
        None => diagnostic,
    }
}

/// Returns a better message than `plain` for an error at `place`, if a slip is the cause.
pub fn explain_fault(fault: &Fault, plain: &str, place: &Location, known: &KnownNames) -> Option<String> {
    let code = Code::new(&place.source.text, known);
    let at = code.tokens.list.iter().position(|lexeme| lexeme.span.start == place.span.start)?;
    // An error inside `eval` is placed near that call, where some other token may stand.
    let is_named = plain.contains(&format!("`{}`", code.at(at))) || plain.contains(&format!("'{}'", code.at(at)));
    let slip = match fault {
        _ if !is_named => None,
        Fault::UnknownVariable => unknown_variable(&code, at, plain, known),
        Fault::NoSuchCall { name, .. } if code.defines_function(name) => None,
        Fault::NoSuchCall { name, types } => no_such_call(&code, at, plain, name, types),
        Fault::AssignedSetting => assigned_setting(&code, at),
        Fault::Other => names::option(&code, at)
            .or_else(|| unknown_member(&code, at, plain))
            .or_else(|| calls::named_arguments(&code, at))
            .or_else(|| character_for_text(&code, at, plain)),
    }?;
    let members: &[Rule] = if code.before(at) == "." { &[names::vpython_member] } else { &[] };
    Some(message(&place.source.text, known, &slip, &[ALL_RULES, &[members]].concat()))
}

fn unknown_variable(code: &Code, at: usize, plain: &str, known: &KnownNames) -> Option<Slip> {
    let name = code.at(at);
    let declaration = || {
        let others = (0..at).filter(|&index| code.is_name(index) && code.has_variable(code.at(index)));
        let similar =
            nearest(name, others.map(|index| code.at(index)).chain(known.variables.iter().map(|name| &**name)));
        let guess = similar.map(|similar| format!("did you mean `{similar}`? If not, ")).unwrap_or_default();
        let slip = statements::missing_let(code, at)?;
        Some(Slip { cause: format!("unknown name `{name}`; {guess}{}", slip.cause), ..slip })
    };
    let out_of_scope = || {
        let is_over =
            |index: usize| code.enclosing(index).and_then(|open| code.closer(open)).is_some_and(|end| end < at);
        (1..at)
            .rfind(|&index| code.at(index) == name && code.before(index) == "let")
            .filter(|&index| is_over(index))?;
        let advice = "a variable ends with the `}` of its block, so declare it with `let` before that block";
        code.advise(at, format!("unknown name `{name}`; {advice}"))
    };
    let updated = || {
        let is_assigned = |index: usize| code.at(index + 1) == "=" || code.tokens.token(index + 1).is_op_assignment();
        let start = (0..=at).rfind(|&index| code.starts_statement(index))?;
        let advice = format!("{plain}; to keep a value in it, first declare it: `let {name} = 0;`");
        code.advise(at, advice).filter(|_| code.at(start) == name && is_assigned(start) && !plain.contains(';'))
    };
    let previous = at.checked_sub(1);
    previous
        .and_then(|brace| expressions::map_without_hash(code, brace))
        .or_else(declaration)
        .or_else(|| calls::help_call(code, at.checked_sub(2)?))
        .or_else(|| statements::import(code, previous?))
        .or_else(|| statements::statement_without_counterpart(code, at))
        .or_else(|| names::library(code, at))
        .or_else(out_of_scope)
        .or_else(updated)
        .or_else(|| names::value(code, at))
        .or_else(|| names::bare_color(code, at).filter(|_| !plain.contains("did you mean")))
}

/// `key('a')`, where the single quotes make a character.
fn character_for_text(code: &Code, at: usize, plain: &str) -> Option<Slip> {
    let (_, end) = code.arguments(at).filter(|_| plain.contains("expected a text in quotes"))?;
    (at..end).find_map(|index| characters::double_quoted(code, index))
}

fn no_such_call(code: &Code, at: usize, plain: &str, name: &str, types: &[String]) -> Option<Slip> {
    let types: Vec<&str> = types.iter().map(String::as_str).collect();
    let renamed = |own: &str| code.replace(at..at + 1, own, plain);
    let advice = match (name, &types[..]) {
        ("^" | "**", ["vec", _]) => "`dot(v, v)` is the square of a vector's length",
        ("^", _) => return warnings::power(code, at),
        ("%", ["string", _]) => "values go into a text between backticks: `v = ${fixed(v, 2)}`",
        ("*" | "/" | "-", ["array", _] | [_, "array"]) => {
            "`list.map(|x| 2 * x)` works on each item, `vec(1, 2, 3)` has arithmetic, and `list.pad(10, 0)` fills an array"
        }
        ("**", ["array", _]) | ("sqrt" | "ln" | "log" | "exp" | "sin" | "cos" | "tan" | "abs", ["array"]) => {
            "`list.map(|x| …)` works on each item of an array"
        }
        (".." | "..=" | "range", _) if types.contains(&"float") => {
            "a range has integers, which `to_int(x)` gives; or all three are floats, as in `range(0.0, 1.0, 0.1)`"
        }
        ("append", ["array", _]) => return renamed("push"),
        ("size", ["array" | "string"]) => return code.replace(at..at + 1, "len", "unknown function `size`"),
        ("abs", ["vec"]) => return renamed("length"),
        ("int" | "to_int", ["string"]) => return renamed("parse_int"),
        ("float" | "to_float", ["string"]) => return renamed("parse_float"),
        _ => {
            return calls::print_of_several(code, at)
                .or_else(|| missing_entry(code, at, plain, &types))
                .or_else(|| expressions::negation(code, at))
                .or_else(|| calls::variable_called(code, at).filter(|_| !code.has_function(name)))
                .or_else(|| names::function(code, at));
        }
    };
    code.advise(at, format!("{plain}; {advice}"))
}

/// `p.G * x` or `sqrt(p.G)`, where the map has only `g`, and likewise `column[i]`.
fn missing_entry(code: &Code, at: usize, plain: &str, types: &[&str]) -> Option<Slip> {
    let operands = if is_binary_operator(code.at(at)) {
        vec![code.operand_start(at)..at, at + 1..code.operand_end(at + 1)]
    } else {
        code.arguments(at)?.0
    };
    // Counting from the last leaves out the receiver of a method, which is not among the arguments.
    let (_, empty) = types.iter().rev().zip(operands.into_iter().rev()).find(|(kind, _)| **kind == "()")?;
    let last = empty.clone().last()?;
    let advice = match code.at(last) {
        "]" if code.is_string(last - 1) => "so check the spelling and the letter case of the name".into(),
        "]" => "as an empty cell of a table has none; test for that with `== ()`".into(),
        name if code.before(last) == "." => format!("so check the spelling and the letter case of `{name}`"),
        _ => return None,
    };
    code.advise(at, format!("{plain}; `{}` has no value, {advice}", code.text(empty)))
}

/// `dt = 0.01`, which may be meant as the setting or as a new variable.
fn assigned_setting(code: &Code, at: usize) -> Option<Slip> {
    let name = code.at(at);
    words::find(name).filter(|word| word.forms.len() > 1 && code.at(at + 1) == "=")?;
    let value = code.text(at + 2..code.skip(code.rest_of_statement(at + 2).last()?));
    let advice = format!("write `{name}({value})`, or `let {name} = {value}` for a variable of your own");
    code.advise(at, format!("`{name}` is a setting and takes no `=`; {advice}"))
}

fn unknown_member(code: &Code, at: usize, plain: &str) -> Option<Slip> {
    let cause = plain.split(';').next()?;
    let is_unknown = code.before(at) == "." && (cause.contains("has no") || cause.starts_with("unknown property"));
    let own = names::own_member_for(code.at(at), cause.starts_with("vol(")).filter(|_| is_unknown)?;
    // Only a vector has a length and a direction, and only an array or a text has a `len`.
    let owners: &[&str] = if own == "len()" { &["'array'", "'string'"] } else { &["vol(", "a vec "] };
    code.replace(at..at + 1, own, cause).filter(|_| owners.iter().any(|owner| cause.contains(owner)))
}
