//! `/` and `/=` as lowering leaves them: the same as Rhai's, with a warning when integers lose a remainder.

use super::super::Outcome;
use super::super::lower::DIVIDE;
use super::super::session::Session;
use rhai::{Dynamic, Engine, FuncRegistration, INT, Module, NativeCallContext, Token};
use std::rc::Rc;

/// An integer on the right of `/=`, in a type for which Rhai has no shortcut.
#[derive(Clone, Copy)]
struct Divisor(INT);

fn divide(session: &Session, context: &NativeCallContext, mut a: Dynamic, mut b: Dynamic) -> Outcome {
    if let (Ok(a), Ok(b)) = (a.as_int(), b.as_int())
        && let Some((quotient, remainder)) = a.checked_div(b).zip(a.checked_rem(b))
    {
        if remainder != 0 {
            session.warn_once("division", context.call_position(), || {
                format!("integer division drops the remainder: {a} / {b} is {quotient}; write {a}.0 / {b} for a fraction, or div({a}, {b}) if this is meant")
            });
        }
        return Ok(quotient.into());
    }
    context.call_native_fn_raw("/", false, &mut [&mut a, &mut b])
}

pub fn register(engine: &mut Engine, internal: &mut Module, session: &Rc<Session>) {
    let precedence = Token::Divide.precedence().map_or(0, |precedence| precedence.get());
    engine.register_custom_operator(DIVIDE, precedence).expect("the name is no keyword, and `/` has a precedence");
    engine.register_fn(DIVIDE, |a: f64, b: f64| a / b);
    engine.register_fn(DIVIDE, |a: f64, b: INT| a / b as f64);
    engine.register_fn(DIVIDE, |a: INT, b: f64| a as f64 / b);
    let s = session.clone();
    engine.register_fn(DIVIDE, move |context: NativeCallContext, a: Dynamic, b: Dynamic| divide(&s, &context, a, b));

    engine.register_type_with_name::<Divisor>("i64");
    FuncRegistration::new("divisor").set_into_module(internal, |value: Dynamic| {
        value.as_int().map_or(value, |whole| Dynamic::from(Divisor(whole)))
    });
    let s = session.clone();
    engine.register_fn("/=", move |context: NativeCallContext, a: &mut Dynamic, b: Divisor| -> Outcome<()> {
        *a = divide(&s, &context, a.clone(), b.0.into())?;
        Ok(())
    });
}
