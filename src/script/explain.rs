//! Puts Rhai's run-time errors into the user's terms: their own line and names, and a suggestion for a misspelt name.
//! The entry is `failure`. It asks `slips/` whether the habit of another language is the cause.

use super::diagnostic::{Diagnostic, Failure};
use super::error::{FRAME_MARK, Halt, MAX_CALL_DEPTH};
use super::globals::written_name;
use super::lower::{INTERNAL, Tokens};
use super::module_cache::exports;
use super::session::Session;
use super::slips::{self, Fault, KnownNames};
use super::source::{Location, Origin};
use super::syntax_errors::{reword, without_closure_names};
use super::words;
use crate::base::suggest::did_you_mean;
use rhai::{Dynamic, Engine, EvalAltResult, FuncInfo, GlobalRuntimeState, Scope};
use std::any::Any;

const MAX_NOTES: usize = 6;

/// The functions that Rhai treats as keywords, and so does not list.
const KEYWORD_FUNCTIONS: [&str; 7] = ["print", "debug", "type_of", "eval", "call", "curry", "Fn"];

/// The state of the interpreter after an error, in which the names that the user may have meant are found.
pub struct ErrorContext<'a> {
    pub engine: &'a Engine,
    pub scope: &'a Scope<'static>,
    pub state: &'a GlobalRuntimeState,
    pub session: &'a Session,
}

impl ErrorContext<'_> {
    fn known_names(&self) -> KnownNames {
        let functions = self.session.functions.borrow();
        let own = functions.iter_script_fn_info().map(|info| info.2).chain(KEYWORD_FUNCTIONS).map(String::from);
        let native = self.engine.collect_fn_metadata(None, |info: FuncInfo| Some(info.metadata.name.to_string()), true);
        KnownNames {
            variables: self.scope.iter_raw().map(|(name, ..)| name.to_string()).collect(),
            functions: own.chain(native).filter(|name| !name.contains('$') && !name.contains(INTERNAL)).collect(),
        }
    }

    /// Improves on the error of a text that did not compile.
    pub fn explain_syntax(&self, diagnostic: Diagnostic) -> Diagnostic {
        slips::explain_syntax(diagnostic, &self.known_names())
    }

    /// Whether the error is that a variable, a function or a module's alias does not exist at all.
    pub fn is_unknown_name(&self, error: &EvalAltResult) -> bool {
        match error.unwrap_inner() {
            EvalAltResult::ErrorVariableNotFound(..) | EvalAltResult::ErrorModuleNotFound(..) => true,
            EvalAltResult::ErrorFunctionNotFound(signature, _) => {
                let (name, _) = split_signature(signature);
                is_identifier(name) && !name.contains('$') && !self.known_names().functions.contains(name)
            }
            _ => false,
        }
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|ch: char| ch.is_alphabetic() || ch == '_')
}

/// Splits Rhai's `name (type, type)` into the name and the types as the user knows them.
fn split_signature(signature: &str) -> (&str, Vec<String>) {
    let (name, types) = signature
        .split_once(" (")
        .map_or((signature, ""), |(name, rest)| (name, rest.strip_suffix(')').unwrap_or(rest)));
    let plain = |kind: &str| if kind == "Fn" { "closure".into() } else { reword(kind) };
    (name, types.split(", ").filter(|kind| !kind.is_empty()).map(plain).collect())
}

fn fault(error: &EvalAltResult) -> Fault {
    match error {
        EvalAltResult::ErrorVariableNotFound(..) => Fault::UnknownVariable,
        EvalAltResult::ErrorFunctionNotFound(signature, _) => {
            let (name, types) = split_signature(signature);
            Fault::NoSuchCall { name: name.into(), types }
        }
        EvalAltResult::ErrorAssignmentToConstant(name, _) if words::bare_word(name).is_some() => Fault::AssignedSetting,
        _ => Fault::Other,
    }
}

/// Returns the first line of the message, if this is the map that `catch` makes of one of Rhai's own errors.
fn caught_message(value: &Dynamic) -> Option<String> {
    let map = value.as_map_ref().ok().filter(|map| map.contains_key("error") && map.contains_key("line"))?;
    let message = map.get("message")?.to_string();
    // Rhai's position is that in the lowered text, which the user never sees.
    message.lines().next()?.split(" (line ").next().map(reword)
}

/// Rhai reports an unknown option at the call. This moves the location to the option's key.
fn at_option(location: Location, message: &str) -> Location {
    let name = message.split_once("has no option `").and_then(|(_, rest)| rest.split('`').next());
    let tokens = Tokens::new(&location.source.text);
    let call = tokens.list.iter().position(|lexeme| lexeme.span.start == location.span.start);
    let key = call.and_then(|call| tokens.arguments(call + 1)?.0.find(|&at| name.is_some() && tokens.word(at) == name));
    Location { span: key.map_or(location.span, |key| tokens.list[key].span.clone()), source: location.source.clone() }
}

/// Describes a panic that was caught while a script ran.
pub fn panic(payload: &(dyn Any + Send)) -> Diagnostic {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    Diagnostic::new(format!(
        "the interpreter could not go on ({}); was a variable changed inside one of its own calls?",
        text.unwrap_or("no reason given")
    ))
}

/// A call that led to the error, and where it was made.
struct CallSite {
    what: String,
    from: Option<Location>,
}

pub fn failure(context: &ErrorContext, mut error: EvalAltResult) -> Failure {
    let session = context.session;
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
        calls.push(CallSite { what, from });
        error = *inner;
    }
    let own = session.locate(error.take_position());
    let fault = fault(&error);
    // The message on a `^` with a float says all that the warnings on `^` would.
    if matches!(&fault, Fault::NoSuchCall { name, .. } if name == "^") {
        session.held_warnings.take();
    }
    let message = match error {
        EvalAltResult::Exit(..) => return Failure::Finished,
        EvalAltResult::ErrorTerminated(token, _) => match token.try_cast::<Halt>() {
            Some(Halt::Interrupted) | None => match session.interrupt.acknowledge() {
                Some(limit) => limit,
                None => return Failure::Interrupted,
            },
            Some(Halt::Finished | Halt::CannotPrint(std::io::ErrorKind::BrokenPipe)) => return Failure::Finished,
            Some(Halt::Restart) => return Failure::Restart,
            Some(Halt::CannotPrint(kind)) => format!("cannot print: {kind}"),
            Some(Halt::TooDeep) => "calls are nested too deeply; does a function call itself without end?".into(),
        },
        EvalAltResult::ErrorSystem(_, inner) => {
            let in_module = inner.downcast::<Diagnostic>();
            return in_module.map_or_else(Diagnostic::new, |inner| context.explain_syntax(*inner)).into();
        }
        other => cause(context, other, own.as_ref()),
    };
    let own = session.error_in_string.take().filter(|(known, _)| *known == message).map(|(_, place)| place).or(own);

    // The user cannot change the standard library, so the caret goes to their own call into it.
    let places = || own.iter().chain(calls.iter().rev().filter_map(|call| call.from.as_ref()));
    let location = places().find(|place| !matches!(place.source.origin, Origin::Stdlib(_))).or(places().next());
    let location = location.map(|location| at_option(location.clone(), &message));
    let slip =
        location.as_ref().and_then(|place| slips::explain_fault(&fault, &message, place, &context.known_names()));
    let mut message = without_closure_names(&slip.unwrap_or(message));
    if let Some(frame) = frame {
        message += &format!(" (in frame {frame})");
    }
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

fn cause(context: &ErrorContext, error: EvalAltResult, place: Option<&Location>) -> String {
    match error {
        EvalAltResult::ErrorRuntime(value, _) if value.is_string() => value.to_string(),
        EvalAltResult::ErrorRuntime(value, _) => match caught_message(&value) {
            Some(message) => format!("the script threw an error that it had caught: {message}"),
            None => format!("the script threw {}", words::readable(&value)),
        },
        EvalAltResult::ErrorVariableNotFound(name, _) => unknown_variable(context, written_name(&name), place),
        EvalAltResult::ErrorFunctionNotFound(signature, _) => unknown_function(context, &signature),
        EvalAltResult::ErrorModuleNotFound(name, _) => {
            format!(
                "no module is imported as `{name}`{}",
                did_you_mean(&name, context.state.iter_imports().map(|(alias, _)| alias))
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
        EvalAltResult::ErrorDotExpr(message, _) if message.contains("No writable") && message.contains("'()'") => {
            "this is (), which has no properties; an empty map is `#{}`".into()
        }
        EvalAltResult::ErrorDotExpr(message, _) => reword(
            &message
                .replace(" - a getter is not registered for", " of")
                .replace(" - a setter is not registered for", " of"),
        ),
        EvalAltResult::ErrorMismatchDataType(wanted, found, _) if wanted == "bool" => reword(&format!(
            "expected bool, not {}; a condition is a comparison such as `n != 0`, `x != ()` or `list.len() > 0`",
            context.engine.map_type_name(&found)
        )),
        EvalAltResult::ErrorMismatchDataType(wanted, found, _) if wanted == "i64" && found == "f64" => {
            "expected integer, not float; `to_int(x)` drops the fraction".into()
        }
        EvalAltResult::ErrorArithmetic(message, _) if message.contains(" ** ") => {
            format!("{}; `pow(x, y)` works with floats", reword(&message))
        }
        EvalAltResult::ErrorMismatchDataType(wanted, found, _) => reword(&format!(
            "expected {}, not {}",
            context.engine.map_type_name(&wanted),
            context.engine.map_type_name(&found)
        )),
        EvalAltResult::ErrorIndexingType(types, _) if types.starts_with("() ") => {
            "this is (), which has no items; an empty map is `#{}`, and an empty array `[]`".into()
        }
        EvalAltResult::ErrorIndexingType(types, _) => reword(&format!("this cannot be indexed so: {types}")),
        EvalAltResult::ErrorFor(_) => {
            let name = place.map_or("", |place| &place.source.text[place.span.clone()]);
            let advice = context.scope.get(name).filter(|value| value.flatten_clone().is_unit()).map(|_| {
                format!("; `{name}` has no value, as a map or a table gives none for a name that is spelt otherwise")
            });
            format!("`for` needs a range, an array or a text to go over{}", advice.unwrap_or_default())
        }
        other => reword(&other.to_string()),
    }
}

fn module_names(context: &ErrorContext, alias: &str) -> Vec<String> {
    let loaded = context.session.modules.borrow();
    let imported = context.state.iter_imports().filter(|(name, _)| *name == alias).map(|(_, module)| module).next();
    let modules: Vec<_> =
        imported.map_or_else(|| loaded.loaded.iter().map(|module| &*module.exported).collect(), |module| vec![module]);
    modules.into_iter().flat_map(exports).map(String::from).collect()
}

fn unknown_variable(context: &ErrorContext, name: &str, place: Option<&Location>) -> String {
    if let Some((alias, name)) = name.rsplit_once("::") {
        return format!("module `{alias}` exports no `{name}`{}", did_you_mean(name, module_names(context, alias)));
    }
    if let Some(word) = words::find(name) {
        return format!("`{name}` is a function; write `{}`", word.forms[0]);
    }
    let tokens = Tokens::new(place.map_or("", |place| &place.source.text));
    let in_text = (0..tokens.list.len())
        .filter(|&at| tokens.is_variable(at) && tokens.word(at + 1).is_none())
        .filter_map(|at| tokens.word(at));
    let known = context.scope.iter_raw().map(|(name, ..)| name).chain(in_text).chain(words::value_names());
    format!("unknown name `{name}`{}", did_you_mean(name, known))
}

fn unknown_function(context: &ErrorContext, signature: &str) -> String {
    let (name, types) = split_signature(signature);
    let given = format!("{} argument{}", types.len(), if types.len() == 1 { "" } else { "s" });
    let types = format!("({})", types.join(", "));
    let functions = context.session.functions.borrow();
    if name.contains('$') {
        return format!("this closure cannot be called with {types}: it has another number of parameters");
    }
    if !is_identifier(name) {
        return format!("`{name}` does not work on {types}");
    }
    if let Some((alias, name)) = name.rsplit_once("::") {
        let names = module_names(context, alias);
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
    let known = context.known_names().functions;
    if known.contains(name) {
        return format!("`{name}` does not take {types}");
    }
    if let Some(prop) = crate::world::props::PROP_TABLE.props.iter().find(|prop| prop.name() == name) {
        return format!(
            "`{name}` is a property, not a function; write `{} {}(id)`, or `handle.{name}`",
            prop.words,
            prop.kind.word()
        );
    }
    format!("unknown function `{name}`{}", did_you_mean(name, known))
}
