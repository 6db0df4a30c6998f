//! The word `param`, which declares a value that the command line or a slider in the window can override.

use super::super::convert::{from_value, number_of};
use super::super::params::Param;
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::base::suggest::did_you_mean;
use crate::world::props::types::*;
use crate::world::props::{ShortNumber, Value};

pub const WORDS: &[Word] = &[word(
    &["param(\"name\", default, #{ min, max })", "param(\"name\")"],
    1..=3,
    param,
    "Declares a parameter, and returns its value: the default, unless the command line gives another with --set \
     name=value. That text is read as the same kind of value as the default. The value is checked against `min` and \
     `max`, which are optional. With both bounds, the parameter also appears as a slider in the window. With only a \
     name, returns the value of a parameter that was declared earlier.",
    "let drops = param(\"drops\", 3, #{ min: 0, max: 10 });",
)];

fn param(call: &Call) -> Outcome {
    let name = call.get(0, "name", TEXT)?;
    let given = call.session.config.overrides.iter().rfind(|(known, _)| *known == name).map(|(_, text)| text);
    let is_read_live = call.session.world().in_frame;
    if call.arguments.len() == 1 {
        let mut params = call.session.params.borrow_mut();
        if let Some(param) = params.0.get_mut(&name) {
            param.is_read_live |= is_read_live;
            return Ok(param.value.clone());
        }
        let guess = did_you_mean(&name, params.names());
        return Err(fail(format!("no parameter {name:?} has been declared with a default{guess}")));
    }
    let value = match given {
        None => call.arguments[1].clone(),
        Some(text) => {
            let invalid = |expected| {
                fail(format!("--set {name}={text}: expected {expected}, like the default {}", call.value(1)))
            };
            from_value(call.session, parse(text, &call.value(1)).map_err(invalid)?)
        }
    };
    let mut param = Param { name, value, range: None, is_whole: false, is_read_live };
    if call.arguments.len() == 3 {
        apply_bounds(call, &mut param)?;
    }
    let value = param.value.clone();
    call.session.params.borrow_mut().0.insert(param.name.clone(), param);
    Ok(value)
}

/// Applies the options `min` and `max`, and then the value of the parameter's slider if the user has moved it.
fn apply_bounds(call: &Call, param: &mut Param) -> Outcome<()> {
    let mut options = call.options(2)?;
    let (min, max) = (
        options.take("min", NUMBER)?.unwrap_or(f64::NEG_INFINITY),
        options.take("max", NUMBER)?.unwrap_or(f64::INFINITY),
    );
    options.finish()?;
    param.range = (min < max && (max - min).is_finite()).then_some([min, max]);
    param.is_whole = param.value.is_int() && min.fract() == 0.0 && max.fract() == 0.0;
    let slider_value =
        call.session.config.live.as_ref().and_then(|live| live.state.borrow().sliders.get(&param.name).copied());
    if let Some(number) = slider_value {
        param.set(number.max(min).min(max));
    }
    let Param { name, value, .. } = param;
    if number_of(value).is_some_and(|number| (min..=max).contains(&number)) {
        return Ok(());
    }
    Err(fail(format!(
        "parameter {name:?} cannot be {value}: expected a number from {} to {}",
        ShortNumber(min),
        ShortNumber(max)
    )))
}

/// Parses `text` as the same kind of value as `default`. The error describes what was expected.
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
