//! The words `assert` and `assert_near`, with which a scene checks itself.

use super::super::{Outcome, fail};
use super::values::readable;
use super::{Call, Word, word};
use crate::canvas::Color;
use crate::world::props::types::*;
use crate::world::props::{ShortNumber, Value};
use rhai::Dynamic;

pub const WORDS: &[Word] = &[
    word(
        &["assert(condition, message)"],
        1..=2,
        assert,
        "Raises an error unless the condition is true. The message, which may be left out, becomes part of the error.",
        "assert(1 + 1 == 2, \"arithmetic\");",
    ),
    word(
        &["assert_near(got, want, tolerance, message)"],
        3..=4,
        assert_near,
        "Raises an error unless the two values agree within the tolerance in every component. They may be numbers, \
         vectors, colours, or arrays of these. The message may be left out.",
        "assert_near(unit([3, 4]), [0.6, 0.8], 1e-12);",
    ),
];

/// Formats the optional message argument as a suffix for the error.
fn message(call: &Call, index: usize) -> String {
    let text = |message: &Dynamic| if message.is_string() { message.to_string() } else { readable(message) };
    call.arguments.get(index).map(|message| format!(": {}", text(message))).unwrap_or_default()
}

fn assert(call: &Call) -> Outcome {
    match call.value(0) {
        Value::Bool(true) => Ok(Dynamic::UNIT),
        Value::Bool(false) => Err(fail(format!("assertion failed{}", message(call, 1)))),
        other => Err(fail(format!("the condition of `assert` cannot be {other}: expected true or false"))),
    }
}

/// Returns the largest difference between corresponding components, which is NaN if any of them is. Returns `None` if
/// the two values cannot be compared.
fn difference(got: &Value, want: &Value) -> Option<f64> {
    let worst = |differences: Vec<f64>| {
        differences.into_iter().fold(0.0, |worst: f64, next| if worst.is_nan() || worst > next { worst } else { next })
    };
    let deviation = |a: f64, b: f64| if a == b { 0.0 } else { (a - b).abs() };
    let as_list =
        |value: &Value| if let Value::Vector(v) = value { Value::list(v.iter().copied()) } else { value.clone() };
    match (got, want) {
        (Value::Number(a), Value::Number(b)) => Some(deviation(*a, *b)),
        (&Value::Int(whole), other) | (other, &Value::Int(whole)) => difference(&Value::Number(whole as f64), other),
        (Value::Color(a), other) | (other, Value::Color(a)) => {
            let b: Color = if let Value::Color(b) = other { *b } else { unbounded_color(other)? };
            Some(worst(
                (0..4).filter_map(|channel| Some(deviation(a.channel(channel)?, b.channel(channel)?))).collect(),
            ))
        }
        (Value::Vector(_), Value::List(flat)) if flat.len() == 2 => {
            difference(got, &Value::List([&flat[..], &[Value::Int(0)]].concat()))
        }
        (Value::List(_), Value::Vector(_)) => difference(want, got),
        (Value::Vector(_), _) => difference(&as_list(got), &as_list(want)),
        (Value::List(a), Value::List(b)) if a.len() == b.len() => {
            a.iter().zip(b).map(|(a, b)| difference(a, b)).collect::<Option<_>>().map(worst)
        }
        _ => None,
    }
}

fn assert_near(call: &Call) -> Outcome {
    let (got, want, tolerance) = (call.value(0), call.value(1), call.get(2, "tolerance", UPPER_LIMIT)?);
    let deviation =
        difference(&got, &want).ok_or_else(|| fail(format!("`assert_near` cannot compare {got} with {want}")))?;
    if deviation <= tolerance {
        return Ok(Dynamic::UNIT);
    }
    Err(fail(format!(
        "assertion failed{}: got {got}, expected {want} within {}, off by {}",
        message(call, 3),
        ShortNumber(tolerance),
        ShortNumber(format!("{deviation:.2e}").parse().unwrap_or(deviation))
    )))
}
