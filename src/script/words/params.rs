//! Parameters: values that the command line can override.

use super::super::convert::{from_value, number_of};
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::render::controls::Slider;
use crate::suggest::did_you_mean;
use crate::world::props::types::*;
use crate::world::props::{Short, Value};
use rhai::Dynamic;

struct Param {
    name: String,
    value: Dynamic,
    /// Of its slider.
    range: Option<[f64; 2]>,
    is_whole: bool,
    /// Whether the script has read it while frames were running.
    is_read_live: bool,
}

/// In the order of their declaration.
#[derive(Default)]
pub struct Params(Vec<Param>);

impl Param {
    fn set(&mut self, number: f64) {
        let number = self.range.map_or(number, |[min, max]| number.max(min).min(max));
        self.value = if self.is_whole { (number.round() as i64).into() } else { number.into() };
    }
}

impl Params {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|param| param.name.as_str())
    }

    pub fn sliders(&self) -> Vec<Slider> {
        let slider = |param: &Param| {
            let ([min, max], value) = param.range.zip(number_of(&param.value))?;
            Some(Slider { caption: format!("{} = {}", param.name, Short(value)), part: (value - min) / (max - min) })
        };
        self.0.iter().filter_map(slider).collect()
    }

    /// Moves a slider to a `part` of its track, and returns its name and its new value.
    pub fn slide(&mut self, slider: usize, part: f64) -> Option<(String, f64)> {
        let param = self.0.iter_mut().filter(|param| param.range.is_some()).nth(slider)?;
        let [min, max] = param.range?;
        // A round step of a hundredth to a thousandth of the range.
        let step = libm::exp10(libm::log10(max - min).floor() - 2.0);
        param.set(((min + (max - min) * part) / step).round() * step);
        Some((param.name.clone(), number_of(&param.value)?))
    }

    pub fn is_read_live(&self, slider: usize) -> bool {
        self.0.iter().filter(|param| param.range.is_some()).nth(slider).is_some_and(|param| param.is_read_live)
    }
}

pub const WORDS: &[Word] = &[word(
    &["param(\"name\", default, #{ min, max })", "param(\"name\")"],
    1..=3,
    param,
    "The default, or what --set name=value gives, read as the same kind of value and checked against the optional bounds. With both bounds it is a slider in the window. With the name alone, the value of a parameter that was declared.",
    "let drops = param(\"drops\", 3, #{ min: 0, max: 10 });",
)];

fn param(call: &Call) -> Outcome {
    let name = call.get(0, "name", TEXT)?;
    let given = call.session.config.overrides.iter().rfind(|(known, _)| *known == name).map(|(_, text)| text);
    let is_read_live = call.session.world().in_frame;
    if call.arguments.len() == 1 {
        let mut params = call.session.params.borrow_mut();
        if let Some(param) = params.0.iter_mut().find(|param| param.name == name) {
            param.is_read_live |= is_read_live;
            return Ok(param.value.clone());
        }
        let guess = did_you_mean(&name, params.names());
        return Err(fail(format!("no parameter {name:?} has been declared with a default{guess}")));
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
    let mut param = Param { name, value, range: None, is_whole: false, is_read_live };
    if call.arguments.len() == 3 {
        bound(call, &mut param)?;
    }
    let (params, value) = (&mut call.session.params.borrow_mut().0, param.value.clone());
    match params.iter_mut().find(|known| known.name == param.name) {
        Some(known) => *known = param,
        None => params.push(param),
    }
    Ok(value)
}

/// Applies the options, and the place that the slider was moved to.
fn bound(call: &Call, param: &mut Param) -> Outcome<()> {
    let mut options = call.options(2)?;
    let (min, max) = (
        options.take("min", NUMBER)?.unwrap_or(f64::NEG_INFINITY),
        options.take("max", NUMBER)?.unwrap_or(f64::INFINITY),
    );
    options.finish()?;
    param.range = (min < max && (max - min).is_finite()).then_some([min, max]);
    param.is_whole = param.value.is_int() && min.fract() == 0.0 && max.fract() == 0.0;
    let slid = call.session.config.live.as_ref().and_then(|live| live.state.borrow().sliders.get(&param.name).copied());
    if let Some(number) = slid {
        param.set(number.max(min).min(max));
    }
    let Param { name, value, .. } = param;
    if number_of(value).is_some_and(|number| (min..=max).contains(&number)) {
        return Ok(());
    }
    Err(fail(format!("parameter {name:?} cannot be {value}: expected a number from {} to {}", Short(min), Short(max))))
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
