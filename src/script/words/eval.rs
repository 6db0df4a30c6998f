//! Lowers the text that a script passes to `eval`, so that phrases work in it too.
//!
//! Lowering wraps the argument of each `eval` in a call of the internal function that `register` installs.

use super::super::lower::{ScriptNames, Tokens, lower};
use super::super::session::Session;
use super::super::{MAX_CALL_DEPTH, Outcome, fail};
use super::internal::internal;
use rhai::{Dynamic, Engine, EvalAltResult, NativeCallContext, Position};
use std::rc::Rc;

/// Pads `text` so that it starts at the line and column of the call. Rhai counts positions from the start of an
/// evaluated text, so this makes its warnings and errors point at the call.
fn align_to_call(text: &str, call: Position) -> String {
    const OPENING: &str = "/* */";
    let (lines, column) = (call.line().unwrap_or(1) - 1, call.position().unwrap_or(1) - 1);
    let indent = if lines == 0 { column.saturating_sub(OPENING.len()) } else { column };
    format!("{OPENING}{}{}{text}", "\n".repeat(lines), " ".repeat(indent))
}

/// Lowers `text`. The variables that it declares are shared with the script's functions only if `at_top_level`.
fn lower_eval_text(session: &Session, context: &NativeCallContext, text: &str, at_top_level: bool) -> Outcome<String> {
    // The variables in scope are unknown here, so assume that `help` and `interaction` may be variables and not
    // commands.
    let mut names =
        ScriptNames { variables: ["help", "interaction"].map(String::from).into(), ..ScriptNames::default() };
    (names.shared, names.is_local) = (session.globals.borrow().free_names.clone(), !at_top_level);
    let takes_reference = |name: &str, arity| session.by_reference.contains(context.engine(), name, arity);
    let lowered = lower(&Tokens::new(text), &names, &takes_reference).map_err(|mistake| fail(mistake.message))?.text;
    Ok(align_to_call(lowered.trim(), context.call_position()))
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let session = session.clone();
    let lower = move |context: NativeCallContext, at_top_level: bool, code: Dynamic| -> Outcome {
        if context.call_level() > MAX_CALL_DEPTH {
            return Err(EvalAltResult::ErrorStackOverflow(Position::NONE).into());
        }
        let text = code.as_immutable_string_ref().ok().map(|text| text.clone());
        text.map_or(Ok(code), |text| lower_eval_text(&session, &context, &text, at_top_level).map(Dynamic::from))
    };
    internal("lowered").register_into_engine(engine, lower);
}
