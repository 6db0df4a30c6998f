//! Parameters: values that the command line can override.

use super::super::convert::{from_value, number_of};
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::suggest::did_you_mean;
use crate::world::props::types::*;
use crate::world::props::{Short, Value};
use rhai::Dynamic;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Params(BTreeMap<String, Dynamic>);

impl Params {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

pub const WORDS: &[Word] = &[word(
    &["param(\"name\", default, #{ min, max })", "param(\"name\")"],
    1..=3,
    param,
    "The default, or what --set name=value gives, read as the same kind of value and checked against the optional bounds. With the name alone, the value of a parameter that was declared.",
    "let drops = param(\"drops\", 3, #{ min: 0, max: 10 });",
)];

fn param(call: &Call) -> Outcome {
    let name = call.get(0, "name", TEXT)?;
    let given = call.session.config.overrides.iter().rfind(|(known, _)| *known == name).map(|(_, text)| text);
    if call.arguments.len() == 1 {
        let params = call.session.params.borrow();
        let unknown = || {
            fail(format!(
                "no parameter {name:?} has been declared with a default{}",
                did_you_mean(&name, params.names())
            ))
        };
        return params.0.get(&name).cloned().ok_or_else(unknown);
    }
    let value = match given {
        None => call.arguments[1].clone(),
        Some(text) => {
            let refusal = |expected| {
                fail(format!("--set {name}={text}: expected {expected}, like the default {}", call.value(1)))
            };
            from_value(call.session, parse(text, &call.value(1)).map_err(refusal)?)
        }
    };
    if call.arguments.len() == 3 {
        let mut options = call.options(2)?;
        let (min, max) = (
            options.take("min", NUMBER)?.unwrap_or(f64::NEG_INFINITY),
            options.take("max", NUMBER)?.unwrap_or(f64::INFINITY),
        );
        options.finish()?;
        if !number_of(&value).is_some_and(|number| (min..=max).contains(&number)) {
            return Err(fail(format!(
                "parameter {name:?} cannot be {value}: expected a number from {} to {}",
                Short(min),
                Short(max)
            )));
        }
    }
    call.session.params.borrow_mut().0.insert(name, value.clone());
    Ok(value)
}

/// Reads `text` as a value like `default`, or says what that would be.
fn parse(text: &str, default: &Value) -> Result<Value, &'static str> {
    let float = |text: &str| text.trim().parse().ok().filter(|number: &f64| !number.is_nan()).map(Value::Number);
    let number = |text: &str| text.trim().parse().ok().map(Value::Int).or_else(|| float(text));
    let truth = |text: &str| match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(Value::Bool(true)),
        "false" | "no" | "off" | "0" => Some(Value::Bool(false)),
        _ => None,
    };
    let guess = |text: &str| {
        number(text).or_else(|| text.parse().ok().map(Value::Bool)).unwrap_or_else(|| Value::Text(text.into()))
    };
    let inside = text.trim().trim_start_matches("vec").trim_matches(['[', ']', '(', ')']);
    let list = || Value::List(inside.split(',').map(str::trim).filter(|item| !item.is_empty()).map(guess).collect());
    match default {
        Value::Text(_) => Ok(Value::Text(text.into())),
        Value::Bool(_) => truth(text).ok_or("true or false"),
        Value::Int(_) => number(text).ok_or("a number"),
        Value::Number(_) => float(text).ok_or("a number"),
        Value::Vector(_) => vector(&list()).map(Value::Vector).ok_or("two or three numbers with commas between"),
        Value::Color(_) => {
            unbounded_color(&list()).or_else(|| unbounded_color(&guess(text))).map(Value::Color).ok_or("a colour")
        }
        Value::List(_) => Ok(list()),
        _ => Ok(guess(text)),
    }
}
