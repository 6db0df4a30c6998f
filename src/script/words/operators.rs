//! The division and comparison operators that lowering substitutes for Rhai's own. `register` installs them.
//!
//! They behave as Rhai's do, except that `/` and `/=` warn when a division of integers drops a remainder, and that
//! comparisons with infinity work.

use super::super::convert::{number_of, to_value};
use super::super::lower::{COMPARISONS, DIVIDE};
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::internal::internal;
use crate::base::math::Vec3;
use crate::canvas::Color;
use crate::expr::{Algebra, Binary, FloatAlgebra, Unary};
use rhai::{Dynamic, Engine, INT, NativeCallContext, Position, Token};
use std::rc::Rc;

/// Wraps an integer on the right of `/=`. Rhai has a built-in fast path for plain integers, which would bypass the
/// warning.
#[derive(Clone, Copy)]
struct Divisor(INT);

pub fn warn_of_remainder(session: &Session, position: Position, a: INT, b: INT) {
    session.warn_once("division", position, || {
        format!(
            "integer division drops the remainder: {a} / {b} is {}; write {a}.0 / {b} for a fraction, or div({a}, {b}) \
             if this is meant",
            a / b
        )
    });
}

fn divide(session: &Session, context: &NativeCallContext, mut a: Dynamic, mut b: Dynamic) -> Outcome {
    if let (Ok(a), Ok(b)) = (a.as_int(), b.as_int())
        && let Some((quotient, remainder)) = a.checked_div(b).zip(a.checked_rem(b))
    {
        if remainder != 0 {
            warn_of_remainder(session, context.call_position(), a, b);
        }
        return Ok(quotient.into());
    }
    context.call_native_fn_raw("/", false, &mut [&mut a, &mut b])
}

/// Compares two numbers, and returns 1 or 0; or `None` if `symbol` is not a comparison. It is generic so that the
/// interpreter and traced closures use the same arithmetic.
///
/// Like Rhai, it allows a margin of one rounding error, relative to the larger magnitude. With an infinite operand the
/// relative difference is NaN, and the exact comparison decides instead.
pub fn compare<A: Algebra>(algebra: &mut A, symbol: &str, a: A::Number, b: A::Number) -> Option<A::Number> {
    let (low, high) = if symbol.starts_with('<') { (a, b) } else { (b, a) };
    let (size_a, size_b, product) =
        (algebra.unary(Unary::Abs, a), algebra.unary(Unary::Abs, b), algebra.binary(Binary::Mul, a, b));
    let (larger, one) = (algebra.binary(Binary::Max, size_a, size_b), algebra.constant(1.0));
    let (scale, difference) = (algebra.select(product, larger, one), algebra.binary(Binary::Sub, high, low));
    let excess = algebra.binary(Binary::Div, difference, scale);
    let (abs_excess, margin, negative_margin) =
        (algebra.unary(Unary::Abs, excess), algebra.constant(f64::EPSILON), algebra.constant(-f64::EPSILON));
    let (with_margin, plain) = match symbol {
        "<" | ">" => (algebra.binary(Binary::Less, margin, excess), Binary::Less),
        "<=" | ">=" => (algebra.binary(Binary::Less, negative_margin, excess), Binary::LessOrEqual),
        "==" | "!=" => (algebra.binary(Binary::LessOrEqual, abs_excess, margin), Binary::Equal),
        _ => return None,
    };
    let (is_meaningful, plain) = (algebra.binary(Binary::Equal, excess, excess), algebra.binary(plain, low, high));
    let holds = algebra.select(is_meaningful, with_margin, plain);
    Some(if symbol == "!=" { algebra.binary_with_constant(Binary::Equal, holds, 0.0) } else { holds })
}

fn compare_values(context: &NativeCallContext, symbol: &str, mut a: Dynamic, mut b: Dynamic) -> Outcome {
    if let Some(holds) = number_of(&a).zip(number_of(&b)).and_then(|(a, b)| compare(&mut FloatAlgebra, symbol, a, b)) {
        return Ok((holds != 0.0).into());
    }
    // Rhai would silently return false for values of different types, which would hide the mistake.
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
