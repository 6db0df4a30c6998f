//! The mathematical functions. They all accept integers too, and compute through `libm`, which gives the same results
//! on every machine.

use super::super::convert::number_of;
use super::super::{Outcome, fail};
use super::values::{evaluate, formula};
use super::{Call, Word, pictures, word};
use crate::expr::quantity::Formula;
use crate::expr::{Binary, Unary};
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::{Dynamic, Engine, INT};

/// Rhai's own functions of one float, which `register` replaces and closure tracing recognises.
pub const UNARY: [(&str, Unary); 23] = [
    ("sqrt", Unary::Sqrt),
    ("exp", Unary::Exp),
    ("ln", Unary::Ln),
    ("log", Unary::Log10),
    ("sin", Unary::Sin),
    ("cos", Unary::Cos),
    ("tan", Unary::Tan),
    ("asin", Unary::Asin),
    ("acos", Unary::Acos),
    ("atan", Unary::Atan),
    ("sinh", Unary::Sinh),
    ("cosh", Unary::Cosh),
    ("tanh", Unary::Tanh),
    ("asinh", Unary::Asinh),
    ("acosh", Unary::Acosh),
    ("atanh", Unary::Atanh),
    ("to_radians", Unary::ToRadians),
    ("to_degrees", Unary::ToDegrees),
    ("floor", Unary::Floor),
    ("ceiling", Unary::Ceil),
    ("round", Unary::Round),
    ("int", Unary::Trunc),
    ("fraction", Unary::Fraction),
];

const DIGITS: BasicType<usize> = BasicType::new(
    "a whole number from 0 to 100",
    |value, _| value.integer()?.try_into().ok().filter(|&digits| digits <= 100),
    |n| Value::Int(n as i64),
);

pub const WORDS: &[Word] = &[
    Word {
        body: clamp,
        ..formula(
            &["clamp(x, low, high)"],
            3..=3,
            Formula::Clamp,
            "Returns x, limited to the range from low to high. It works on vectors and colours too.",
            "assert(clamp(7, 0, 5) == 5);",
        )
    },
    Word {
        body: |call| {
            if call.arguments.iter().any(|argument| pictures::is_picture(argument)) {
                pictures::mix(call)
            } else {
                evaluate(call)
            }
        },
        ..formula(
            &["mix(a, b, t)"],
            3..=3,
            Formula::Mix,
            "Blends from a to b: the result is a when t is 0, and b when t is 1. It works on numbers, vectors, \
             colours, pictures and images. For pictures, t may be a mask that differs from pixel to pixel: a picture, \
             an image or a closure.",
            "let pink = mix(\"red\", \"white\", 0.5);",
        )
    },
    formula(
        &["smoothstep(from, to, x)"],
        3..=3,
        Formula::Smoothstep,
        "Goes smoothly from 0 to 1 as x goes from `from` to `to`.",
        "print(smoothstep(0, 10, 2.5));",
    ),
    formula(
        &["pow(x, y)"],
        2..=2,
        Formula::Of(Binary::Pow),
        "Returns x to the power y, as a float.",
        "assert(pow(2, -1) == 0.5);",
    ),
    formula(
        &["atan2(y, x)"],
        2..=2,
        Formula::Of(Binary::Atan2),
        "Returns the angle from the x axis to the point (x, y), in radians from −π to π.",
        "print(atan2(1, -1));",
    ),
    word(
        &["div(a, b)"],
        2..=2,
        div,
        "Returns a / b as an integer, rounded toward zero. Unlike `/`, it gives no warning when a division of integers \
         loses a remainder.",
        "assert(div(7, 2) == 3);",
    ),
    word(
        &["fixed(x, digits)"],
        2..=2,
        |call| with_digits(call, |number, digits| format!("{number:.digits$}")),
        "Returns a number or a vector as text, with the given number of digits after the decimal point.",
        "assert(fixed(PI, 2) == \"3.14\");",
    ),
    word(
        &["scientific(x, digits)"],
        2..=2,
        |call| with_digits(call, |number, digits| format!("{number:.digits$e}")),
        "Returns a number or a vector as text with a power of ten, and the given number of digits after the decimal \
         point.",
        "assert(scientific(6.6743e-11, 3) == \"6.674e-11\");",
    ),
];

fn clamp(call: &Call) -> Outcome {
    if let [_, Some(low), Some(high)] = [0, 1, 2].map(|index| number_of(call.arguments[index]))
        && low > high
    {
        return Err(fail(format!("the bounds of `clamp` are the wrong way round: {low} is above {high}")));
    }
    match [0, 1, 2].map(|index| call.arguments[index].as_int()) {
        [Ok(x), Ok(low), Ok(high)] => Ok(x.max(low).min(high).into()),
        _ => evaluate(call),
    }
}

fn div(call: &Call) -> Outcome {
    let (a, b) = (call.get(0, "dividend", NUMBER)?, call.get(1, "divisor", NUMBER)?);
    let quotient = match (call.value(0), call.value(1)) {
        (Value::Int(a), Value::Int(b)) => a.checked_div(b),
        _ => Value::Number((a / b).trunc()).integer(),
    };
    quotient.map(Dynamic::from).ok_or_else(|| {
        fail(format!("div({a}, {b}) {}", if b == 0.0 { "divides by zero" } else { "is too large for an integer" }))
    })
}

fn with_digits(call: &Call, format: fn(f64, usize) -> String) -> Outcome {
    let digits = call.get(1, "number of digits", DIGITS)?;
    let text = |number: f64| {
        let text = format(number, digits);
        text.strip_prefix('-').filter(|rest| rest.parse() == Ok(0.0)).unwrap_or(&text).to_string()
    };
    match (number_of(call.arguments[0]), call.value(0).numbers()) {
        (Some(number), _) => Ok(text(number).into()),
        (_, Some(numbers)) => Ok(format!("({})", numbers.into_iter().map(text).collect::<Vec<_>>().join(", ")).into()),
        _ => Err(call.usage_error()),
    }
}

/// Registers a function of two floats for every mix of float and integer arguments.
fn register_binary(engine: &mut Engine, name: &str, function: fn(f64, f64) -> f64) {
    engine.register_fn(name, function);
    engine.register_fn(name, move |a: f64, b: INT| function(a, b as f64));
    engine.register_fn(name, move |a: INT, b: f64| function(a as f64, b));
    engine.register_fn(name, move |a: INT, b: INT| function(a as f64, b as f64));
}

pub fn register(engine: &mut Engine) {
    for (name, op) in UNARY {
        engine.register_fn(name, move |x: f64| op.apply(x));
        engine.register_fn(name, move |x: INT| op.apply(x as f64));
    }
    register_binary(engine, "atan", libm::atan2);
    register_binary(engine, "hypot", libm::hypot);
    register_binary(engine, "log", |x, base| libm::log(x) / libm::log(base));
    engine
        .register_fn("is_nan", |_: INT| false)
        .register_fn("is_infinite", |_: INT| false)
        .register_fn("is_finite", |_: INT| true);
}
