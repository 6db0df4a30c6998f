//! The marker by which Rhai runs translated code. `register` installs it, and `as_written` looks behind it.

use super::super::compile::statements_of;
use super::super::session::Session;
use super::super::{Outcome, fail};
use rhai::{CustomExpr, Dynamic, Engine, EvalContext, Expr, Position, ScriptFuncDef, Stmt};
use std::cell::OnceCell;
use std::rc::Rc;

pub const MARKER: &str = "simrun__direct";

pub trait Run {
    fn run(&self, session: &Session, context: &mut EvalContext) -> Outcome;
}

/// What a marker stands for.
pub struct Marked {
    pub code: Box<dyn Run>,
    /// The function as it was written, if the marker is its whole body.
    pub function: Option<Rc<ScriptFuncDef>>,
}

/// The state of a marker. One that the parser made is filled afterwards.
type State = Rc<OnceCell<Marked>>;

pub fn marker(code: impl Run + 'static, position: Position) -> Expr {
    let state: State = Rc::new(Marked { code: Box::new(code), function: None }.into());
    let marker = CustomExpr {
        inputs: Default::default(),
        tokens: [MARKER.into()].into_iter().collect(),
        state: Dynamic::from(state),
        scope_may_be_changed: false,
        self_terminated: false,
    };
    Expr::Custom(Box::new(marker), position)
}

/// Returns the state of the marker that is a function's whole body.
pub fn state_of(function: &Rc<ScriptFuncDef>) -> Option<State> {
    let [Stmt::Expr(expression)] = &statements_of(function)[..] else { return None };
    let Expr::Custom(marker, _) = &**expression else { return None };
    marker.state.clone().try_cast()
}

/// Returns a function as it was before it was translated.
pub fn as_written(function: &Rc<ScriptFuncDef>) -> Rc<ScriptFuncDef> {
    state_of(function).and_then(|state| state.get()?.function.clone()).unwrap_or_else(|| function.clone())
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let session = session.clone();
    engine.register_custom_syntax_with_state_raw(
        MARKER,
        |_, _, state| {
            *state = Dynamic::from(State::default());
            Ok(None)
        },
        false,
        move |context, _, state| match state.read_lock::<State>().as_deref().and_then(|state| state.get()) {
            Some(marked) => marked.code.run(&session, context),
            None => Err(fail(format!("`{MARKER}` is a name of simrun's own"))),
        },
    );
}
