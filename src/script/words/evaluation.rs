//! Lowers the text that is given to `eval`.

use super::super::lower::{Names, Tokens, lower};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::internal;
use rhai::{Dynamic, Engine, NativeCallContext, Position};
use std::rc::Rc;

/// Rhai counts from the start of the text. Set off by as much as the call is, its warnings and errors point there.
fn set_off(text: &str, call: Position) -> String {
    const OPENING: &str = "/* */";
    let (lines, column) = (call.line().unwrap_or(1) - 1, call.position().unwrap_or(1) - 1);
    let indent = if lines == 0 { column.saturating_sub(OPENING.len()) } else { column };
    format!("{OPENING}{}{}{text}", "\n".repeat(lines), " ".repeat(indent))
}

fn lowered(session: &Session, text: &str, call: Position) -> Outcome<String> {
    // Any variable may be in reach, also one with the name of a command.
    let mut names = Names { variables: ["help", "interaction"].map(String::from).into(), ..Names::default() };
    names.functions.extend(session.functions.borrow().iter_script_fn_info().map(|info| info.2.to_string()));
    let lowered = lower(&Tokens::new(text), &names).map_err(|mistake| fail(mistake.message))?.text;
    Ok(if lowered == text { lowered } else { set_off(lowered.trim(), call) })
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let session = session.clone();
    internal("lowered").register_into_engine(engine, move |context: NativeCallContext, code: Dynamic| -> Outcome {
        let text = code.as_immutable_string_ref().ok().map(|text| text.clone());
        text.map_or(Ok(code), |text| lowered(&session, &text, context.call_position()).map(Dynamic::from))
    });
}
