//! Translates the functions of a script. The entry point is `translate_functions`.
//!
//! Rhai does not export the type of a function's body, so a body can only come from its parser. Each translated
//! function therefore takes the body of a stub, which is one marker, and the marker's state is then filled.

use super::super::compile::statements_of;
use super::super::session::Session;
use super::builtin::Builtin;
use super::marker::{MARKER, Marked, state_of};
use super::translate::translate_body;
use rhai::{AST, Engine, ScriptFuncDef};
use std::rc::Rc;

/// Returns the functions of `ast`, each translated if that is of any use.
pub fn translate_functions(engine: &Engine, session: &Session, ast: &AST) -> Vec<Rc<ScriptFuncDef>> {
    let mut functions: Vec<_> = ast.iter_fn_def().cloned().collect();
    functions.iter().filter_map(|function| Builtin::find(&function.name)).for_each(|builtin| builtin.hide(session));
    functions.sort_by_key(|function| function.body.start_position());
    let Ok(stubs) = engine.compile(stub_text(&functions)) else { return functions };
    for (index, function) in functions.iter_mut().enumerate() {
        if let Some(code) = translate_body(statements_of(function))
            && let Some(stub) = stubs.shared_lib().get_script_fn(format!("f{index}"), 0)
            && let Some(state) = state_of(stub)
        {
            state.get_or_init(|| Marked { code: Box::new(code), function: Some(function.clone()) });
            *function = Rc::new(ScriptFuncDef { body: stub.body.clone(), ..(**function).clone() });
        }
    }
    functions
}

/// Each marker stands on the line where its function's body starts, since a script can be stopped at it.
fn stub_text(functions: &[Rc<ScriptFuncDef>]) -> String {
    let (mut text, mut line) = (String::new(), 1);
    for (index, function) in functions.iter().enumerate() {
        let start = function.body.start_position().line().unwrap_or(line).max(line);
        text += &format!("fn f{index}() {{{}{MARKER} }}", "\n".repeat(start - line));
        line = start;
    }
    text
}
