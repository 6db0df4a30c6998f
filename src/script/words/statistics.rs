//! The words `sum`, `mean` and `deviation`, and the reading of an array of numbers, which graphs share.

use super::super::convert::{number_of, to_value};
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::base::math::Vec3;
use crate::base::statistics;
use crate::world::props::types::unbounded_vector;
use rhai::{Dynamic, EvalAltResult};

pub const WORDS: &[Word] = &[
    word(
        &["sum(array)"],
        1..=1,
        sum,
        "Adds up an array of numbers, or of vectors. The sum of integers is an integer, and an empty array gives 0.",
        "assert(sum([1, 2, 6]) == 9);",
    ),
    word(
        &["mean(array)"],
        1..=1,
        |call| match length(call, 1)? {
            count if holds_numbers(call) => total(call, count as f64).map(Dynamic::from),
            count => vector_total(call).map(|total| Dynamic::from(total / count as f64)),
        },
        "Returns the average of an array of numbers, or of vectors.",
        "assert(mean([1, 2, 6]) == 3);",
    ),
    word(
        &["deviation(array)"],
        1..=1,
        |call| length(call, 2).and_then(|_| numbers(call)).map(|values| statistics::deviation(&values).into()),
        "Returns the standard deviation of a sample of two or more numbers. For n of them it divides by n − 1.",
        "assert(deviation([1, 3, 5]) == 2);",
    ),
];

/// Converts each item of an array. `what` names the array in an error, and `expected` describes an item.
pub fn items_of<T>(
    call: &Call,
    array: &Dynamic,
    (what, expected): (&str, &str),
    convert: impl Fn(&Dynamic) -> Option<T>,
) -> Outcome<Vec<T>> {
    let items = array.as_array_ref().map_err(|_| not_an_array(call, array, what))?;
    let converted = items.iter().enumerate().map(|(index, item)| {
        convert(item).ok_or_else(|| {
            let advice = if item.is_unit() { "; `.filter(|x| x != ())` drops the empty cells of a table" } else { "" };
            let (name, item) = (call.word.name(), to_value(item));
            fail(format!("item {index} of the {what} of `{name}` cannot be {item}: expected {expected}{advice}"))
        })
    });
    converted.collect()
}

fn not_an_array(call: &Call, value: &Dynamic, what: &str) -> Box<EvalAltResult> {
    let advice = if value.is_unit() { "; if it is a column of a table, `.keys()` lists the headings" } else { "" };
    fail(format!("the {what} of `{}` cannot be {}: expected an array{advice}", call.word.name(), to_value(value)))
}

fn length(call: &Call, least: usize) -> Outcome<usize> {
    let array = &call.arguments[0];
    match array.as_array_ref().map_err(|_| not_an_array(call, array, "values"))?.len() {
        count if count >= least => Ok(count),
        count => Err(fail(format!("`{}` needs {least} or more values, but the array has {count}", call.word.name()))),
    }
}

/// The first item decides whether numbers or vectors are expected.
fn holds_numbers(call: &Call) -> bool {
    let is_vector = |item: &Dynamic| item.is::<Vec3>() || item.is_array();
    !call.arguments[0].as_array_ref().is_ok_and(|items| items.first().is_some_and(is_vector))
}

fn numbers(call: &Call) -> Outcome<Vec<f64>> {
    items_of(call, call.arguments[0], ("values", "a number"), number_of)
}

fn total(call: &Call, divisor: f64) -> Outcome<f64> {
    Ok(statistics::sum(numbers(call)?.into_iter()) / divisor)
}

fn vector_total(call: &Call) -> Outcome<Vec3> {
    let vectors = items_of(call, call.arguments[0], ("values", "a vector"), |item| unbounded_vector(&to_value(item)))?;
    Ok(Vec3::from_fn(|axis, _| statistics::sum(vectors.iter().map(|vector| vector[axis]))))
}

fn sum(call: &Call) -> Outcome {
    if !holds_numbers(call) {
        return vector_total(call).map(Dynamic::from);
    }
    let add = |total: i128, item: &Dynamic| Some(total + i128::from(item.as_int().ok()?));
    match call.arguments[0].as_array_ref().ok().and_then(|items| items.iter().try_fold(0, add)) {
        Some(whole) => i64::try_from(whole)
            .map(Dynamic::from)
            .map_err(|_| fail(format!("the sum, {whole}, is too large for an integer"))),
        None => total(call, 1.0).map(Dynamic::from),
    }
}
