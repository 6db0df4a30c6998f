//! Converts between Rhai's `Dynamic` and the world's `Value`. The main entries are `to_value` and `from_value`.

pub use super::number::number_of;
use super::session::Session;
use crate::base::math::Vec3;
use crate::canvas::{Color, Picture};
use crate::expr::quantity::Quantity;
use crate::media::{Analysis, Film};
use crate::world::props::Value;
use crate::world::{Anchor, Handle, ObjectKind};
use rhai::Dynamic;
use std::cell::RefCell;
use std::rc::Rc;

pub type SharedFilm = Rc<RefCell<Film>>;
pub type SharedSound = Rc<RefCell<Analysis>>;

/// No property takes arrays that are nested deeper than this, so the conversion need not recurse further.
const MAX_DEPTH: usize = 6;

/// Each kind of handle is a type of its own in Rhai, so that `type_of` tells them apart.
#[derive(Clone, Copy)]
pub struct ScriptHandle<const KIND: usize>(pub Handle);

/// Runs `$body` once for each kind, with `$index` as a constant.
macro_rules! for_each_kind {
    ($index:ident => $body:block) => {
        for_each_kind!(@ $index $body Volume Link Image Brush Field Fluid Trajectory Light View)
    };
    (@ $index:ident $body:block $($kind:ident)*) => {
        $({ const $index: usize = $crate::world::ObjectKind::$kind as usize; $body })*
    };
}
pub(super) use for_each_kind;

pub fn handle_of(value: &Dynamic) -> Option<Handle> {
    for_each_kind!(KIND => {
        if let Some(handle) = value.read_lock::<ScriptHandle<KIND>>() {
            return Some(handle.0);
        }
    });
    None
}

pub fn from_handle(handle: Handle) -> Dynamic {
    for_each_kind!(KIND => {
        if handle.kind == ObjectKind::ALL[KIND] {
            return Dynamic::from(ScriptHandle::<KIND>(handle));
        }
    });
    Dynamic::UNIT
}

fn copy_of<T: Clone + 'static>(value: &Dynamic) -> Option<T> {
    value.read_lock::<T>().map(|inner| inner.clone())
}

pub fn to_value(value: &Dynamic) -> Value {
    to_value_within(value, MAX_DEPTH)
}

fn to_value_within(value: &Dynamic, depth: usize) -> Value {
    let list = || {
        value
            .as_array_ref()
            .ok()
            .filter(|_| depth > 0)
            .map(|items| items.iter().map(|item| to_value_within(item, depth - 1)).collect())
    };
    (value.as_float().ok().map(Value::Number))
        .or_else(|| value.as_int().ok().map(Value::Int))
        .or_else(|| list().map(Value::List))
        .or_else(|| copy_of::<Vec3>(value).map(Value::Vector))
        .or_else(|| handle_of(value).map(Value::Handle))
        .or_else(|| value.as_bool().ok().map(Value::Bool))
        .or_else(|| value.as_immutable_string_ref().ok().map(|text| Value::Text(text.to_string())))
        .or_else(|| copy_of::<Color>(value).map(Value::Color))
        .or_else(|| copy_of::<Anchor>(value).map(Value::Anchor))
        .or_else(|| copy_of::<Picture>(value).map(Value::picture))
        .unwrap_or_else(|| match value {
            _ if value.is_unit() => Value::None,
            _ if value.is_fnptr() => Value::Other("a function".into()),
            _ if value.is_map() => Value::Other("a map".into()),
            _ if value.is_array() => Value::Other("an array".into()),
            _ if value.type_name().contains("StepRange") => Value::Other("a range with a step".into()),
            _ if value.is::<SharedFilm>() => Value::Other("a film (whose frames `picture` gives)".into()),
            _ if value.is::<SharedSound>() => Value::Other("a sound".into()),
            _ => Value::Other(value.to_string()),
        })
}

pub fn from_value(session: &Session, value: Value) -> Dynamic {
    match value {
        Value::None | Value::Other(_) => Dynamic::UNIT,
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::Number(value) => value.into(),
        Value::Text(text) => text.into(),
        Value::Vector(vector) => Dynamic::from(vector),
        Value::Color(color) => Dynamic::from(color),
        Value::List(items) => Dynamic::from_array(items.into_iter().map(|item| from_value(session, item)).collect()),
        Value::Handle(handle) => from_handle(handle),
        Value::Anchor(end) => Dynamic::from(end),
        Value::Picture(picture) => Dynamic::from(*picture),
        Value::Script(token) => session.retained.borrow().get(&token),
    }
}

pub fn to_quantity(value: &Dynamic) -> Option<Quantity<f64>> {
    let from_color = |color: Color| Quantity::Color(color.rgb, color.alpha);
    (number_of(value).map(Quantity::Scalar))
        .or_else(|| copy_of::<Vec3>(value).map(|vector| Quantity::Vector(vector.into())))
        .or_else(|| copy_of::<Color>(value).map(from_color))
        .or_else(|| value.as_array_ref().ok()?.iter().map(number_of).collect::<Option<_>>().map(Quantity::List))
        .or_else(|| Color::parse(&value.as_immutable_string_ref().ok()?).map(from_color))
}

pub fn from_quantity(quantity: Quantity<f64>) -> Dynamic {
    match quantity {
        Quantity::Scalar(number) => number.into(),
        Quantity::Vector(vector) => Dynamic::from(Vec3::from(vector)),
        Quantity::Color(rgb, alpha) => Dynamic::from(Color { rgb, alpha }),
        Quantity::List(numbers) => numbers.into(),
    }
}
