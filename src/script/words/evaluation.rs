//! Lowers the text that is given to `eval`.

use super::super::lower::{Names, Tokens, lower};
use super::super::session::Session;
use super::super::{MAX_CALL_DEPTH, Outcome, fail};
use super::internal;
use rhai::{Dynamic, Engine, EvalAltResult, NativeCallContext, Position};
use std::rc::Rc;

/// Rhai counts from the start of the text. Set off by as much as the call is, its warnings and errors point there.
fn set_off(text: &str, call: Position) -> String {
    const OPENING: &str = "/* */";
    let (lines, column) = (call.line().unwrap_or(1) - 1, call.position().unwrap_or(1) - 1);
    let indent = if lines == 0 { column.saturating_sub(OPENING.len()) } else { column };
    format!("{OPENING}{}{}{text}", "\n".repeat(lines), " ".repeat(indent))
}

/// What it declares is shared with the functions only if it is called `at_top_level`.
fn lowered(session: &Session, text: &str, call: Position, at_top_level: bool) -> Outcome<String> {
    // Any variable may be in reach, also one with the name of a command.
    let mut names = Names { variables: ["help", "interaction"].map(String::from).into(), ..Names::default() };
    names.functions.extend(session.functions.borrow().iter_script_fn_info().map(|info| info.2.to_string()));
    (names.shared, names.is_local) = (session.globals.borrow().wanted.clone(), !at_top_level);
    let lowered = lower(&Tokens::new(text), &names).map_err(|mistake| fail(mistake.message))?.text;
    Ok(set_off(lowered.trim(), call))
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let session = session.clone();
    let lower = move |context: NativeCallContext, at_top_level: bool, code: Dynamic| -> Outcome {
        if context.call_level() > MAX_CALL_DEPTH {
            return Err(EvalAltResult::ErrorStackOverflow(Position::NONE).into());
        }
        let text = code.as_immutable_string_ref().ok().map(|text| text.clone());
        text.map_or(Ok(code), |text| lowered(&session, &text, context.call_position(), at_top_level).map(Dynamic::from))
    };
    internal("lowered").register_into_engine(engine, lower);
}
