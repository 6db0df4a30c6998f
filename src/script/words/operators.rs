//! The operators that lowering replaces. They mean what Rhai's do, except that `/` and `/=` warn when integers lose a
//! remainder, and that infinity can be compared.

use super::super::convert::{number_of, to_value};
use super::super::lower::{COMPARISONS, DIVIDE};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::internal;
use crate::canvas::Color;
use crate::expr::{Algebra, Binary, Numbers, Unary};
use crate::math::Vec3;
use rhai::{Dynamic, Engine, INT, NativeCallContext, Token};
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

/// Rhai compares floats with a margin of one rounding error, relative to the larger. Beside infinity that margin
/// means nothing, and the plain comparison decides.
pub fn compare<A: Algebra>(m: &mut A, symbol: &str, a: A::Number, b: A::Number) -> Option<A::Number> {
    let (low, high) = if symbol.starts_with('<') { (a, b) } else { (b, a) };
    let (size_a, size_b, product) = (m.unary(Unary::Abs, a), m.unary(Unary::Abs, b), m.binary(Binary::Mul, a, b));
    let (larger, one) = (m.binary(Binary::Max, size_a, size_b), m.constant(1.0));
    let (scale, difference) = (m.select(product, larger, one), m.binary(Binary::Sub, high, low));
    let excess = m.binary(Binary::Div, difference, scale);
    let (apart, margin, slack) = (m.unary(Unary::Abs, excess), m.constant(f64::EPSILON), m.constant(-f64::EPSILON));
    let (with_margin, plain) = match symbol {
        "<" | ">" => (m.binary(Binary::Less, margin, excess), Binary::Less),
        "<=" | ">=" => (m.binary(Binary::Less, slack, excess), Binary::LessOrEqual),
        "==" | "!=" => (m.binary(Binary::LessOrEqual, apart, margin), Binary::Equal),
        _ => return None,
    };
    let (is_meaningful, plain) = (m.binary(Binary::Equal, excess, excess), m.binary(plain, low, high));
    let holds = m.select(is_meaningful, with_margin, plain);
    Some(if symbol == "!=" { m.with(Binary::Equal, holds, 0.0) } else { holds })
}

fn compare_values(context: &NativeCallContext, symbol: &str, mut a: Dynamic, mut b: Dynamic) -> Outcome {
    if let Some(holds) = number_of(&a).zip(number_of(&b)).and_then(|(a, b)| compare(&mut Numbers, symbol, a, b)) {
        return Ok((holds != 0.0).into());
    }
    // Rhai would call any two values of different types unordered, and go on.
    if symbol.starts_with(['<', '>']) && [&a, &b].iter().any(|value| value.is::<Vec3>() || value.is::<Color>()) {
        return Err(fail(format!(
            "cannot tell whether {} {symbol} {}: compare one component, or a length",
            to_value(&a),
            to_value(&b)
        )));
    }
    context.call_native_fn_raw(symbol, false, &mut [&mut a, &mut b])
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    for (symbol, name) in COMPARISONS.into_iter().chain([("/", DIVIDE)]) {
        let precedence = Token::lookup_symbol_from_syntax(symbol).and_then(|token| token.precedence());
        engine
            .register_custom_operator(name, precedence.map_or(0, |level| level.get()))
            .expect("the name is no keyword, and the symbol has a precedence");
    }
    for ((symbol, name), holds) in COMPARISONS.into_iter().zip([INT::lt, INT::le, INT::gt, INT::ge, INT::eq, INT::ne]) {
        engine.register_fn(name, move |a: INT, b: INT| holds(&a, &b));
        engine.register_fn(name, move |context: NativeCallContext, a: Dynamic, b: Dynamic| {
            compare_values(&context, symbol, a, b)
        });
    }

    engine.register_fn(DIVIDE, |a: f64, b: f64| a / b);
    engine.register_fn(DIVIDE, |a: f64, b: INT| a / b as f64);
    engine.register_fn(DIVIDE, |a: INT, b: f64| a as f64 / b);
    let s = session.clone();
    engine.register_fn(DIVIDE, move |context: NativeCallContext, a: Dynamic, b: Dynamic| divide(&s, &context, a, b));

    engine.register_type_with_name::<Divisor>("i64");
    internal("divisor").register_into_engine(engine, |value: Dynamic| {
        value.as_int().map_or(value, |whole| Dynamic::from(Divisor(whole)))
    });
    let s = session.clone();
    engine.register_fn("/=", move |context: NativeCallContext, a: &mut Dynamic, b: Divisor| -> Outcome<()> {
        *a = divide(&s, &context, a.clone(), b.0.into())?;
        Ok(())
    });
}
