//! Registers what only lowered code uses: `internal` for a function, and `register_marker` for a marker.

use super::super::Outcome;
use super::super::lower::INTERNAL;
use rhai::{Engine, EvalAltResult, EvalContext, Expr, FuncRegistration, Position};

/// Starts the registration of an internal function. It is pure, so that it accepts constants as arguments, and
/// volatile, so that Rhai never evaluates it ahead of time.
pub fn internal(name: &str) -> FuncRegistration {
    FuncRegistration::new(format!("{INTERNAL}{name}")).with_purity(true).with_volatility(true)
}

/// A marker looks like a call with one argument, but `run` gets that argument as a syntax tree, to evaluate itself.
pub fn register_marker(engine: &mut Engine, name: &str, run: impl Fn(&mut EvalContext, &Expr) -> Outcome + 'static) {
    engine
        .register_custom_syntax([name, "(", "$expr$", ")"], false, move |context, inputs| run(context, &inputs[0]))
        .expect("the name is an identifier");
}

pub fn evaluate(context: &mut EvalContext, expression: &Expr) -> Outcome {
    context.eval_expression_tree(&expression.into())
}

/// Gives an error a position if it has none, as Rhai does for the calls that it makes itself.
pub fn fill_position(mut error: Box<EvalAltResult>, position: Position) -> Box<EvalAltResult> {
    if error.position().is_none() {
        error.set_position(position);
    }
    error
}
