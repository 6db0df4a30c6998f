//! Makes vectors and colours into Rhai types (`register`), declares the words that compute with them, and formats any
//! value for the REPL (`readable`).

use super::super::convert::{from_quantity, number_of, to_quantity, to_value};
use super::super::{Outcome, fail};
use super::{Call, Word};
use crate::base::math::Vec3;
use crate::base::suggest::did_you_mean;
use crate::canvas::Color;
use crate::expr::quantity::{Formula, Quantity, combine, negate};
use crate::expr::{Binary, FloatAlgebra};
use crate::world::props::types::COLOR;
use crate::world::props::{ShortNumber, Value};
use rhai::{Array, Dynamic, Engine, FnPtr, INT, ImmutableString, Map};
use std::ops::RangeInclusive;

pub const OPERATORS: [(&str, Binary); 4] =
    [("+", Binary::Add), ("-", Binary::Sub), ("*", Binary::Mul), ("/", Binary::Div)];

/// Declares a word that computes a `Formula`, and so can also be used in a traced closure.
pub(super) const fn formula(
    forms: &'static [&'static str],
    arity: RangeInclusive<usize>,
    formula: Formula,
    help: &'static str,
    example: &'static str,
) -> Word {
    Word { forms, arity, body: evaluate, formula: Some(formula), help, example }
}

pub const WORDS: &[Word] = &[
    formula(
        &["vec(x, y, z)", "vec(x, y)"],
        0..=3,
        Formula::Vec,
        "Makes a vector, which has .x .y .z and can be used in arithmetic. Wherever a vector is expected, an array \
         serves too, and so do plain numbers with commas between them, as in `speed vol(b) = 1, 2, 0`.",
        "let v = vec(1, 2, 3) * 2 + [0, 1];",
    ),
    formula(
        &["length(v)"],
        1..=1,
        Formula::Length,
        "Returns the length of a vector.",
        "assert(vec(3, 4).length() == 5);",
    ),
    formula(
        &["unit(v)"],
        1..=1,
        Formula::Unit,
        "Returns the vector of length 1 that points the same way as v. The zero vector stays zero.",
        "print(unit([3, 4]));",
    ),
    formula(
        &["dot(a, b)"],
        2..=2,
        Formula::Dot,
        "Returns the dot product of two vectors.",
        "print(dot([1, 2, 3], [0, 1, 0]));",
    ),
    formula(
        &["cross(a, b)"],
        2..=2,
        Formula::Cross,
        "Returns the cross product of two vectors.",
        "print(cross([1, 0, 0], [0, 1, 0]));",
    ),
    formula(
        &["dist(a, b)"],
        2..=2,
        Formula::Dist,
        "Returns the distance between two points.",
        "print(dist([0, 0], [3, 4]));",
    ),
    formula(
        &["rgb(r, g, b)", "rgb(\"name\")"],
        1..=3,
        Formula::Rgb,
        "Makes a colour, with each channel from 0 to 1. A colour has .r .g .b .a and can be used in arithmetic. `rgb` \
         does not set an alpha, so writing its colour somewhere leaves the alpha there unchanged. Likewise, a plain \
         number in colour arithmetic acts only on red, green and blue.",
        "let dark = rgb(\"tomato\") * 0.5;",
    ),
    formula(
        &["rgba(r, g, b, a)", "rgba(color, a)"],
        1..=4,
        Formula::Rgb,
        "Makes a colour with an alpha, from 0 for transparent to 1 for opaque. The alpha is straight: red, green and \
         blue are not multiplied by it.",
        "let veil = rgba(1, 1, 1, 0.5);",
    ),
    formula(
        &["hsv(hue, saturation, value)", "hsv(hue, saturation, value, a)"],
        3..=4,
        Formula::Hsv,
        "Makes a colour from its hue, saturation and value (brightness). The hue goes once round the colour wheel from \
         0 to 1, and then repeats.",
        "let sky = hsv(0.58, 0.5, 1);",
    ),
];

/// Evaluates the word's formula on its arguments.
pub(super) fn evaluate(call: &Call) -> Outcome {
    let arguments: Option<Vec<_>> = call.arguments.iter().map(|argument| to_quantity(argument)).collect();
    let result =
        call.word.formula.zip(arguments).and_then(|(formula, arguments)| formula.apply(&mut FloatAlgebra, &arguments));
    result.map(from_quantity).ok_or_else(|| {
        let takes_colors = matches!(call.word.formula, Some(Formula::Rgb | Formula::Mix));
        let bad_name = (0..call.arguments.len())
            .filter(|&index| takes_colors && call.arguments[index].is_string())
            .find_map(|index| call.get(index, "colour", COLOR).err());
        bad_name.unwrap_or_else(|| call.usage_error())
    })
}

fn arithmetic(symbol: &str, op: Binary, a: &Dynamic, b: &Dynamic) -> Outcome {
    let result = to_quantity(a).zip(to_quantity(b)).and_then(|(a, b)| combine(&mut FloatAlgebra, op, &a, &b));
    result.map(from_quantity).ok_or_else(|| {
        fail(format!("cannot work out {} {symbol} {}: expected two vectors, or two colours", to_value(a), to_value(b)))
    })
}

fn is_equal(a: &Dynamic, b: &Dynamic) -> bool {
    let full = |q: &Quantity<f64>| q.color().map(|(rgb, alpha)| (rgb, alpha.unwrap_or(1.0)));
    match to_quantity(a).zip(to_quantity(b)) {
        Some((a @ Quantity::Color(..), b) | (b, a @ Quantity::Color(..))) => full(&a) == full(&b),
        Some((a, b)) => a.vector(&mut FloatAlgebra) == b.vector(&mut FloatAlgebra),
        None => false,
    }
}

/// Registers the arithmetic operators between two types, of which at least one is a vector or a colour.
fn register_pair<A: Clone + 'static, B: Clone + 'static>(engine: &mut Engine) {
    for (symbol, op) in OPERATORS {
        engine.register_fn(symbol, move |a: A, b: B| arithmetic(symbol, op, &Dynamic::from(a), &Dynamic::from(b)));
    }
}

fn register_equality<A: Clone + 'static, B: Clone + 'static>(engine: &mut Engine) {
    for (symbol, wanted) in [("==", true), ("!=", false)] {
        engine.register_fn(symbol, move |a: A, b: B| is_equal(&Dynamic::from(a), &Dynamic::from(b)) == wanted);
    }
}

/// Registers a vector or colour type with its operators and components. `set` writes the component with an index.
fn register_type<T: Clone + 'static>(
    engine: &mut Engine,
    name: &'static str,
    components: &'static [&'static str],
    set: fn(&mut T, usize, f64),
) {
    engine.register_type_with_name::<T>(name);
    register_pair::<T, T>(engine);
    register_pair::<T, f64>(engine);
    register_pair::<f64, T>(engine);
    register_pair::<T, INT>(engine);
    register_pair::<INT, T>(engine);
    register_pair::<T, Array>(engine);
    register_pair::<Array, T>(engine);
    register_equality::<T, T>(engine);
    register_equality::<T, Array>(engine);
    register_equality::<Array, T>(engine);
    engine.register_fn("-", |value: T| {
        to_quantity(&Dynamic::from(value))
            .and_then(|q| negate(&mut FloatAlgebra, &q))
            .map(from_quantity)
            .unwrap_or_default()
    });
    engine.register_fn("+", |value: T| value);
    for function in ["to_string", "to_debug"] {
        engine.register_fn(function, |value: T| to_value(&Dynamic::from(value)).to_string());
    }

    let get = |value: &T, component: &str| {
        to_quantity(&Dynamic::from(value.clone())).and_then(|q| q.component(&mut FloatAlgebra, component))
    };
    let put = move |value: &mut T, index: usize, number: Dynamic| -> Outcome<()> {
        let invalid =
            || fail(format!("`.{}` of a {name} cannot be {}: expected a number", components[index], to_value(&number)));
        number_of(&number).map(|number| set(value, index, number)).ok_or_else(invalid)
    };
    let unknown = move |given: &str| {
        fail(format!(
            "a {name} has no `{given}`; it has .{}{}",
            components.join(" ."),
            did_you_mean(given, ["length", "unit"])
        ))
    };
    let index_of = move |index: INT| {
        usize::try_from(index)
            .ok()
            .filter(|&index| index < components.len())
            .ok_or_else(|| unknown(&format!("[{index}]")))
    };
    for (index, &component) in components.iter().enumerate() {
        engine.register_get(component, move |value: &mut T| get(value, component).unwrap_or_default());
        engine.register_set(component, move |value: &mut T, number: Dynamic| put(value, index, number));
    }
    engine.register_indexer_get(move |value: &mut T, index: INT| {
        index_of(index).map(|index| get(value, components[index]).unwrap_or_default())
    });
    engine.register_indexer_set(move |value: &mut T, index: INT, number: Dynamic| put(value, index_of(index)?, number));
    engine.register_indexer_get(move |value: &mut T, given: ImmutableString| {
        get(value, &given).ok_or_else(|| unknown(&given))
    });
    engine.register_indexer_set(move |value: &mut T, given: ImmutableString, number: Dynamic| {
        put(value, components.iter().position(|component| given == *component).ok_or_else(|| unknown(&given))?, number)
    });
}

pub fn register(engine: &mut Engine) {
    register_type::<Vec3>(engine, "vec", &["x", "y", "z"], |vector, index, number| vector[index] = number);
    register_type::<Color>(engine, "color", &["r", "g", "b", "a"], |color, index, number| {
        match color.rgb.get_mut(index) {
            Some(level) => *level = number,
            None => color.alpha = Some(number),
        }
    });
    register_equality::<Color, ImmutableString>(engine);
    // `+` is skipped, because Rhai uses it to concatenate any value with a string.
    for (symbol, op) in OPERATORS.into_iter().skip(1) {
        engine.register_fn(symbol, move |a: Color, b: ImmutableString| {
            arithmetic(symbol, op, &Dynamic::from(a), &b.into())
        });
        engine.register_fn(symbol, move |a: ImmutableString, b: Color| {
            arithmetic(symbol, op, &a.into(), &Dynamic::from(b))
        });
    }
    for (name, formula) in [("length", Formula::Length), ("unit", Formula::Unit)] {
        engine.register_get(name, move |v: &mut Vec3| {
            formula.apply(&mut FloatAlgebra, &[Quantity::Vector((*v).into())]).map(from_quantity).unwrap_or_default()
        });
    }
    engine.register_fn("to_json", |map: Map| {
        rhai::format_map_as_json(&map.into_iter().map(|(key, value)| (key, for_json(value))).collect())
    });
    // Without these, Rhai would first format an error for each `+=`, and only then fall back on `+`.
    engine.register_fn("+=", |a: &mut Vec3, b: Vec3| *a += b).register_fn("-=", |a: &mut Vec3, b: Vec3| *a -= b);
}

/// Prepares a value for JSON: vectors and colours become arrays, and handles, anchors and pictures become their text.
fn for_json(value: Dynamic) -> Dynamic {
    match to_value(&value) {
        _ if value.is_array() => {
            value.into_array().unwrap_or_default().into_iter().map(for_json).collect::<Array>().into()
        }
        _ if value.is_map() => {
            value.cast::<Map>().into_iter().map(|(key, value)| (key, for_json(value))).collect::<Map>().into()
        }
        Value::Vector(vector) => vector.as_slice().to_vec().into(),
        Value::Color(color) => color.to_array().to_vec().into(),
        shown @ (Value::Handle(_) | Value::Anchor(_) | Value::Picture(_)) => shown.to_string().into(),
        _ => value,
    }
}

/// Formats a value for the REPL, much as it would be typed. Long or deeply nested collections are abbreviated.
pub fn readable(value: &Dynamic) -> String {
    readable_within(value, 8)
}

fn readable_within(value: &Dynamic, depth: usize) -> String {
    const MAX_ITEMS: usize = 100;
    let join = |items: &mut dyn ExactSizeIterator<Item = String>| {
        let more = items.len().checked_sub(MAX_ITEMS).filter(|&more| more > 0).map(|more| format!("… {more} more"));
        items.take(MAX_ITEMS).chain(more).collect::<Vec<_>>().join(", ")
    };
    if depth == 0 {
        return "…".into();
    }
    if let Ok(items) = value.as_array_ref() {
        return format!("[{}]", join(&mut items.iter().map(|item| readable_within(item, depth - 1))));
    }
    if let Ok(map) = value.as_map_ref() {
        let entries = join(&mut map.iter().map(|(key, item)| format!("{key}: {}", readable_within(item, depth - 1))));
        return if entries.is_empty() { "#{}".into() } else { format!("#{{ {entries} }}") };
    }
    match (value.read_lock::<FnPtr>(), to_value(value)) {
        (Some(function), _) => {
            if function.is_anonymous() {
                "a closure".into()
            } else {
                function.to_string()
            }
        }
        (_, Value::Number(number)) => {
            let text = ShortNumber(number).to_string();
            if text.parse::<i64>().is_ok() { text + ".0" } else { text }
        }
        (_, Value::Other(_)) if value.is_char() => format!("{value:?}"),
        (_, other) => other.to_string(),
    }
}
