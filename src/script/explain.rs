//! Puts Rhai's errors into the user's terms: their own places and names, and the nearest name to a wrong one.

use super::compile::written_name;
use super::diagnostic::{Diagnostic, Failure};
use super::frames::{FRAME_MARK, Halt};
use super::lower::{INTERNAL, Tokens, opens, written_operator};
use super::session::Session;
use super::source::{Location, Origin};
use super::{MAX_CALL_DEPTH, Runtime, modules, words};
use crate::suggest::did_you_mean;
use rhai::{EvalAltResult, LexError, ParseError, ParseErrorType};
use std::any::Any;

const MAX_NOTES: usize = 6;

/// Rhai's wording, in the style of all other messages and without the names that lowering brought in.
fn reword(message: &str) -> String {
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
        // Lowering makes calls and arrays of phrases, which the user never wrote as such.
        ParseErrorType::MissingToken(token, purpose) if purpose.contains(INTERNAL) => {
            format!("expected `{}` here", if token == "," { ";" } else { token })
        }
        ParseErrorType::ExprTooDeep => {
            format!(
                "this is nested too deeply; the limit is {} levels, of which a bracket takes two",
                super::MAX_EXPRESSION_DEPTH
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
    let open = tokens.list.iter().rfind(|lexeme| tokens.is_open && opens(&lexeme.token) && lexeme.partner.is_none())?;
    let place = Location { span: open.span.clone(), source: location.source.clone() };
    Some(format!("the `{}` at {place} is never closed", &tokens.text[open.span.clone()]))
}

/// An unknown option is noticed at the call, and belongs at its key.
fn at_option(location: Location, message: &str) -> Location {
    let name = message.split_once("has no option `").and_then(|(_, rest)| rest.split('`').next());
    let tokens = Tokens::new(&location.source.text);
    let call = tokens.list.iter().position(|lexeme| lexeme.span.start == location.span.start);
    let key = call.and_then(|call| tokens.arguments(call + 1)?.0.find(|&at| name.is_some() && tokens.word(at) == name));
    Location { span: key.map_or(location.span, |key| tokens.list[key].span.clone()), source: location.source.clone() }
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

pub fn panic(payload: &(dyn Any + Send)) -> Diagnostic {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    Diagnostic::new(format!(
        "the interpreter could not go on ({}); was a variable changed inside one of its own calls?",
        text.unwrap_or("no reason given")
    ))
}

/// A call that led to the error, with where it was made.
struct Call {
    what: String,
    from: Option<Location>,
}

pub fn failure(runtime: &Runtime, mut error: EvalAltResult) -> Failure {
    let session = &runtime.session;
    let (mut calls, mut frame) = (Vec::new(), None);
    loop {
        let from = session.locate(error.position());
        let (what, inner) = match error {
            EvalAltResult::ErrorInFunctionCall(number, mark, inner, _) if mark == FRAME_MARK => {
                frame = Some(number);
                ("in the frames run".into(), inner)
            }
            EvalAltResult::ErrorInFunctionCall(name, _, inner, _) if name.contains('$') => {
                ("in a closure called".into(), inner)
            }
            EvalAltResult::ErrorInFunctionCall(name, _, inner, _) => (format!("in `{name}`, called"), inner),
            EvalAltResult::ErrorInModule(name, inner, _) => (format!("in {name}, imported"), inner),
            _ => break,
        };
        calls.push(Call { what, from });
        error = *inner;
    }
    let own = session.locate(error.take_position());
    let mut message = match error {
        EvalAltResult::Exit(..) => return Failure::Finished,
        EvalAltResult::ErrorTerminated(token, _) => match token.try_cast::<Halt>() {
            Some(Halt::Interrupted) | None => match session.interrupt.heed() {
                Some(limit) => limit,
                None => return Failure::Interrupted,
            },
            Some(Halt::Finished | Halt::CannotPrint(std::io::ErrorKind::BrokenPipe)) => return Failure::Finished,
            Some(Halt::Restart) => return Failure::Restart,
            Some(Halt::CannotPrint(kind)) => format!("cannot print: {kind}"),
            Some(Halt::TooDeep) => "calls are nested too deeply; does a function call itself without end?".into(),
        },
        EvalAltResult::ErrorSystem(_, inner) => {
            return inner.downcast::<Diagnostic>().map_or_else(Diagnostic::new, |inner| *inner).into();
        }
        other => cause(runtime, other, own.as_ref()),
    };
    let own = session.pinpoint.take().filter(|(known, _)| *known == message).map(|(_, place)| place).or(own);
    if let Some(frame) = frame {
        message += &format!(" (in frame {frame})");
    }

    // The library's code is not the user's to mend, so the caret goes to their call of it.
    let places = || own.iter().chain(calls.iter().rev().filter_map(|call| call.from.as_ref()));
    let location = places().find(|place| !matches!(place.source.origin, Origin::Stdlib(_))).or(places().next());
    let location = location.map(|location| at_option(location.clone(), &message));
    let is_shown = |place: &Location| {
        location.as_ref().is_some_and(|shown| {
            shown.source.origin == place.source.origin && shown.line_and_column().0 == place.line_and_column().0
        })
    };
    let raised = own.iter().filter(|place| !is_shown(place)).map(|place| format!("raised at {place}"));
    let trail = calls.iter().rev().filter_map(|call| match &call.from {
        Some(from) => (!is_shown(from)).then(|| format!("{} at {from}", call.what)),
        None => call.what.strip_suffix(", called").map(String::from),
    });
    let mut notes: Vec<String> = raised.chain(trail).collect();
    notes.dedup();
    notes.truncate(MAX_NOTES);
    Diagnostic { message, location, notes }.into()
}

fn cause(runtime: &Runtime, error: EvalAltResult, place: Option<&Location>) -> String {
    match error {
        EvalAltResult::ErrorRuntime(value, _) if value.is_string() => value.to_string(),
        EvalAltResult::ErrorRuntime(value, _) => format!("the script threw {}", words::readable(&value)),
        EvalAltResult::ErrorVariableNotFound(name, _) => unknown_variable(runtime, written_name(&name), place),
        EvalAltResult::ErrorFunctionNotFound(signature, _) => unknown_function(runtime, &signature),
        EvalAltResult::ErrorModuleNotFound(name, _) => {
            format!(
                "no module is imported as `{name}`{}",
                did_you_mean(&name, runtime.state.iter_imports().map(|(alias, _)| alias))
            )
        }
        EvalAltResult::ErrorDataRace(name, _) if name.contains(' ') => {
            "a closure here reads the variable whose method or property it is given to; use a copy".into()
        }
        EvalAltResult::ErrorDataRace(name, _) => {
            format!("`{}` is read inside one of its own method calls; use `this`, or a copy", written_name(&name))
        }
        EvalAltResult::ErrorAssignmentToConstant(name, _) if words::bare_word(&name).is_some() => {
            let settable = words::find(written_name(&name)).and_then(|word| word.forms.get(1));
            let advice = settable.map_or("declare a variable with `let`".into(), |form| {
                format!("write `{form}`, or declare a variable with `let`")
            });
            format!("`{}` is a setting and takes no `=`; {advice}", written_name(&name))
        }
        EvalAltResult::ErrorStackOverflow(_) => {
            format!("calls are nested more than {MAX_CALL_DEPTH} deep; does a function call itself without end?")
        }
        EvalAltResult::ErrorDotExpr(message, _) => reword(
            &message
                .replace(" - a getter is not registered for", " of")
                .replace(" - a setter is not registered for", " of"),
        ),
        EvalAltResult::ErrorMismatchDataType(wanted, found, _) => reword(&format!(
            "expected {}, not {}",
            runtime.engine.map_type_name(&wanted),
            runtime.engine.map_type_name(&found)
        )),
        EvalAltResult::ErrorIndexingType(types, _) => reword(&format!("this cannot be indexed so: {types}")),
        EvalAltResult::ErrorFor(_) => "`for` needs a range, an array or a text to go over".into(),
        other => reword(&other.to_string()),
    }
}

fn module_names(runtime: &Runtime, alias: &str) -> Vec<String> {
    let loaded = runtime.session.modules.borrow();
    let imported = runtime.state.iter_imports().filter(|(name, _)| *name == alias).map(|(_, module)| module).next();
    let modules: Vec<_> =
        imported.map_or_else(|| loaded.loaded.iter().map(|module| &*module.exported).collect(), |module| vec![module]);
    modules.into_iter().flat_map(modules::exports).map(String::from).collect()
}

fn unknown_variable(runtime: &Runtime, name: &str, place: Option<&Location>) -> String {
    if let Some((alias, name)) = name.rsplit_once("::") {
        return format!("module `{alias}` exports no `{name}`{}", did_you_mean(name, module_names(runtime, alias)));
    }
    if let Some(word) = words::find(name) {
        return format!("`{name}` is a function; write `{}`", word.forms[0]);
    }
    let tokens = Tokens::new(place.map_or("", |place| &place.source.text));
    let in_text = (0..tokens.list.len())
        .filter(|&at| tokens.is_variable(at) && tokens.word(at + 1).is_none())
        .filter_map(|at| tokens.word(at));
    let known = runtime.scope.iter_raw().map(|(name, ..)| name).chain(in_text).chain(words::value_names());
    format!("unknown name `{name}`{}", did_you_mean(name, known))
}

fn unknown_function(runtime: &Runtime, signature: &str) -> String {
    let (name, types) = signature
        .split_once(" (")
        .map_or((signature, ""), |(name, rest)| (name, rest.strip_suffix(')').unwrap_or(rest)));
    let count = types.split(", ").filter(|kind| !kind.is_empty()).count();
    let (types, given) =
        (reword(&format!("({types})")), format!("{count} argument{}", if count == 1 { "" } else { "s" }));
    let functions = runtime.session.functions.borrow();
    if name.contains('$') {
        return format!("this closure cannot be called with {types}: it has another number of parameters");
    }
    if !name.starts_with(|ch: char| ch.is_alphabetic() || ch == '_') {
        return format!("`{name}` does not work on {types}");
    }
    if let Some((alias, name)) = name.rsplit_once("::") {
        let names = module_names(runtime, alias);
        let is_known = names.iter().any(|known| known == name);
        return if is_known {
            format!("`{alias}::{name}` does not take {given}")
        } else {
            format!("module `{alias}` has no function `{name}`{}", did_you_mean(name, names))
        };
    }
    if let Some((.., function)) =
        functions.iter_script_fn_info().filter(|info| info.2 == name).min_by_key(|info| info.3)
    {
        return format!("`{function}` does not take {given}");
    }
    if let Some(word) = words::find(name) {
        return format!("`{name}` does not take {types}; write {}", word.usage());
    }
    let signatures = runtime.engine.gen_fn_signatures(true);
    let natives: Vec<&str> = signatures
        .iter()
        .filter_map(|signature| signature.split('(').next())
        .filter(|name| !name.contains('$') && !name.contains(INTERNAL))
        .collect();
    if natives.contains(&name) {
        return format!("`{name}` does not take {types}");
    }
    if let Some(prop) = crate::world::props::TABLE.props.iter().find(|prop| prop.name() == name) {
        return format!(
            "`{name}` is a property, not a function; write `{} {}(id)`, or `handle.{name}`",
            prop.words,
            prop.kind.word()
        );
    }
    format!(
        "unknown function `{name}`{}",
        did_you_mean(
            name,
            natives.into_iter().chain(functions.iter_script_fn_info().map(|info| info.2)).chain(["print"])
        )
    )
}
