//! The types of properties and of function arguments. A `ValueType` parses a script's `Value` into a Rust value,
//! converts it back, and describes what it accepts for error messages. Most types are constants of `BasicType`.

use super::{AddMode, Value};
use crate::base::math::Vec3;
use crate::base::suggest::did_you_mean;
use crate::canvas::{Color, MAX_VALUE, PixelPoint};
use crate::world::{Anchor, Handle, ObjectKind, World, WorldError};

pub trait ValueType: Copy + Send + Sync + 'static {
    /// The Rust type that a value is parsed into.
    type Of: 'static;

    /// Describes the allowed values, in words that follow "expected" in a message.
    fn expects(self) -> String;
    fn parse(self, value: &Value, world: &World) -> Option<Self::Of>;
    fn to_value(self, parsed: Self::Of) -> Value;
    /// The strings that this type accepts, from which a misspelt one is corrected.
    fn names(self) -> Vec<&'static str>;

    fn add_mode(self) -> AddMode {
        AddMode::Same
    }

    /// Parses `value`, or fails with a message about the property or argument that `target` names.
    fn accept(self, value: &Value, world: &World, target: impl FnOnce() -> String) -> Result<Self::Of, WorldError> {
        self.parse(value, world).ok_or_else(|| bad_value(target(), value, world, &self.expects(), self.names()))
    }
}

/// The error for a value that did not parse. If the value refers to a removed object, that is given as the reason.
pub fn bad_value(target: String, value: &Value, world: &World, expects: &str, names: Vec<&str>) -> WorldError {
    let removed = value.items().iter().find_map(|item| match item {
        Value::Handle(handle) | Value::Anchor(Anchor { volume: Some(handle), .. }) => world.check(*handle).err(),
        _ => None,
    });
    let suggestion = if let Value::Text(text) = value { did_you_mean(text, names) } else { String::new() };
    let reason = removed.map_or_else(|| format!("expected {expects}{suggestion}"), |removed| removed.to_string());
    WorldError::BadValue { place: target, value: value.to_string(), reason }
}

/// A `ValueType` that is made of plain functions, so that it can be a constant.
pub struct BasicType<T> {
    expects: &'static str,
    parse: fn(&Value, &World) -> Option<T>,
    to_value: fn(T) -> Value,
    names: fn() -> Vec<&'static str>,
    add_mode: AddMode,
}

impl<T> BasicType<T> {
    pub const fn new(expects: &'static str, parse: fn(&Value, &World) -> Option<T>, to_value: fn(T) -> Value) -> Self {
        Self { expects, parse, to_value, names: Vec::new, add_mode: AddMode::Same }
    }

    pub const fn with_add_mode(self, add_mode: AddMode) -> Self {
        Self { add_mode, ..self }
    }
}

impl<T> Clone for BasicType<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for BasicType<T> {}

impl<T: 'static> ValueType for BasicType<T> {
    type Of = T;

    fn expects(self) -> String {
        self.expects.into()
    }

    fn parse(self, value: &Value, world: &World) -> Option<T> {
        (self.parse)(value, world)
    }

    fn to_value(self, parsed: T) -> Value {
        (self.to_value)(parsed)
    }

    fn names(self) -> Vec<&'static str> {
        (self.names)()
    }

    fn add_mode(self) -> AddMode {
        self.add_mode
    }
}

/// A type that also accepts `()`, which it parses as `None`.
#[derive(Clone, Copy)]
pub struct Optional<T>(pub T);

impl<T: ValueType> ValueType for Optional<T> {
    type Of = Option<T::Of>;

    fn expects(self) -> String {
        format!("{}, or () for none", self.0.expects())
    }

    fn parse(self, value: &Value, world: &World) -> Option<Self::Of> {
        if matches!(value, Value::None) { Some(None) } else { self.0.parse(value, world).map(Some) }
    }

    fn to_value(self, parsed: Self::Of) -> Value {
        parsed.map_or(Value::None, |parsed| self.0.to_value(parsed))
    }

    fn names(self) -> Vec<&'static str> {
        self.0.names()
    }

    fn add_mode(self) -> AddMode {
        self.0.add_mode()
    }
}

/// A type that accepts one of a fixed list of strings.
#[derive(Clone, Copy)]
pub struct Choice<T: 'static>(pub &'static [(&'static str, T)]);

impl<T: Copy + PartialEq + Send + Sync> ValueType for Choice<T> {
    type Of = T;

    fn expects(self) -> String {
        format!("one of {}", self.0.iter().map(|(name, _)| format!("{name:?}")).collect::<Vec<_>>().join(", "))
    }

    fn parse(self, value: &Value, _: &World) -> Option<T> {
        self.0.iter().find(|(name, _)| matches!(value, Value::Text(text) if text == name)).map(|(_, choice)| *choice)
    }

    fn to_value(self, parsed: T) -> Value {
        self.0.iter().find(|(_, choice)| *choice == parsed).map_or(Value::None, |(name, _)| Value::Text((*name).into()))
    }

    fn names(self) -> Vec<&'static str> {
        self.0.iter().map(|(name, _)| *name).collect()
    }
}

pub fn finite(value: &Value) -> Option<f64> {
    value.number().filter(|number| number.is_finite())
}

pub fn finite_numbers(value: &Value) -> Option<Vec<f64>> {
    value.numbers().filter(|numbers| numbers.iter().all(|number| number.is_finite()))
}

/// A vector whose components may be infinite.
pub fn unbounded_vector(value: &Value) -> Option<Vec3> {
    match value {
        Value::Vector(vector) => vector.iter().all(|x| !x.is_nan()).then_some(*vector),
        _ => match value.items() {
            [x, y] => Some(Vec3::new(x.number()?, y.number()?, 0.0)),
            [x, y, z] => Some(Vec3::new(x.number()?, y.number()?, z.number()?)),
            _ => None,
        },
    }
}

pub fn vector(value: &Value) -> Option<Vec3> {
    unbounded_vector(value).filter(|vector| vector.iter().all(|x| x.is_finite()))
}

/// A colour whose channels may be infinite.
pub fn unbounded_color(value: &Value) -> Option<Color> {
    match value {
        Value::Color(color) => color.to_array().iter().all(|level| !level.is_nan()).then_some(*color),
        Value::Text(text) => Color::parse(text),
        Value::Vector(_) => unbounded_vector(value).map(|levels| Color { rgb: levels.into(), alpha: None }),
        _ => match value.items() {
            [grey] => Some(Color::grey(grey.number()?)),
            [r, g, b] => Some(Color { rgb: [r.number()?, g.number()?, b.number()?], alpha: None }),
            [r, g, b, a] => Some(Color::rgba([r.number()?, g.number()?, b.number()?, a.number()?])),
            _ => None,
        },
    }
}

/// Finds an existing object of this kind, given its handle or its id.
pub fn object(kind: ObjectKind, value: &Value, world: &World) -> Option<Handle> {
    match value {
        Value::Handle(handle) => (handle.kind == kind && world.exists(*handle)).then_some(*handle),
        _ => world.ids(kind).find(value.integer()?).ok(),
    }
}

pub const NUMBER: BasicType<f64> = BasicType::new("a finite number", |value, _| finite(value), Value::Number);
pub const POSITIVE: BasicType<f64> =
    BasicType::new("a finite number above 0", |value, _| finite(value).filter(|&x| x > 0.0), Value::Number);
pub const NOT_NEGATIVE: BasicType<f64> =
    BasicType::new("a finite number, 0 or more", |value, _| finite(value).filter(|&x| x >= 0.0), Value::Number);
/// A number whose sign is dropped. It is used for dampings, which scripts in anyflo's style write as negative numbers.
pub const MAGNITUDE: BasicType<f64> =
    BasicType::new("a finite number", |value, _| finite(value).map(f64::abs), Value::Number);
pub const UPPER_LIMIT: BasicType<f64> =
    BasicType::new("a number, 0 or more", |value, _| value.number().filter(|&x| x >= 0.0), Value::Number);
pub const FRACTION: BasicType<f64> =
    BasicType::new("a number from 0 to 1", |value, _| finite(value).filter(|x| (0.0..=1.0).contains(x)), Value::Number);
pub const LENGTH: BasicType<f64> = BasicType::new(
    "a length above 0, from 1e-12 to 1e15 metres",
    |value, _| finite(value).filter(|x| (1e-12..=1e15).contains(x)),
    Value::Number,
);
/// A direction, which is normalised when it is parsed.
pub const DIRECTION: BasicType<Vec3> = BasicType::new(
    "a direction: a finite vector other than zero",
    |value, _| vector(value).and_then(|v| (v / v.amax()).try_normalize(0.5)).filter(|v| v.x.is_finite()),
    Value::Vector,
);
pub const INTEGER: BasicType<i64> = BasicType::new("a whole number", |value, _| value.integer(), Value::Int);
pub const COUNT: BasicType<u64> = BasicType::new(
    "a whole number, 0 or more",
    |value, _| value.integer()?.try_into().ok(),
    |count| Value::Int(count as i64),
);

fn boolean(value: &Value, _: &World) -> Option<bool> {
    if let Value::Bool(on) = value {
        Some(*on)
    } else {
        value.integer().filter(|n| (0..=1).contains(n)).map(|n| n == 1)
    }
}

/// A boolean that scripts read back as 0 or 1. `BOOL` accepts the same values, but reads back as `false` or `true`.
pub const FLAG: BasicType<bool> = BasicType::new("0 or 1", boolean, |on| Value::Int(on.into()));
pub const BOOL: BasicType<bool> = BasicType::new("true or false", boolean, Value::Bool);

pub const TEXT: BasicType<String> = BasicType::new(
    "a text in quotes",
    |value, _| if let Value::Text(text) = value { Some(text.clone()) } else { None },
    Value::Text,
);

pub const VECTOR: BasicType<Vec3> =
    BasicType::new("a vector of two or three finite numbers", |value, _| vector(value), Value::Vector);

pub const POSITION: BasicType<Vec3> = BasicType::new(
    "a vector of two or three finite numbers, no larger than 1e15",
    |value, _| vector(value).filter(|point| point.amax() <= 1e15),
    Value::Vector,
);

/// Any value, as the text that `print` would show.
pub const CAPTION: BasicType<String> = BasicType::new(
    "a text or a number",
    |value, _| match value {
        Value::Text(text) => Some(text.clone()),
        Value::None | Value::Other(_) | Value::Script(_) => None,
        other => Some(other.to_string()),
    },
    Value::Text,
);

/// A rotation vector, angular velocity or torque. A single number stands for a vector along z.
pub const AXIAL_VECTOR: BasicType<Vec3> = BasicType::new(
    "a vector along the axis, or one finite number for a turn about z",
    |value, _| finite(value).map(|angle| Vec3::z() * angle).or_else(|| vector(value)),
    Value::Vector,
)
.with_add_mode(AddMode::AboutZ);

/// A position or a velocity on an image, in pixels.
pub const POINT: BasicType<PixelPoint> = BasicType::new(
    "x and y in pixels, within ±1e12",
    |value, _| vector(value).map(|v| v.xy()).filter(|point| point.amax() <= MAX_VALUE),
    |point| Value::Vector(point.push(0.0)),
);

pub const COLOR: BasicType<Color> = BasicType {
    names: || Color::names().collect(),
    ..BasicType::new(
        "a colour: one, three or four finite numbers, a CSS name or \"#rrggbb\"",
        |value, _| unbounded_color(value).filter(|color| color.to_array().iter().all(|level| level.abs() <= MAX_VALUE)),
        Value::Color,
    )
};

/// A stiffness, and a damping if one is given.
pub const SPRING: BasicType<(f64, Option<f64>)> = BasicType::new(
    "a finite stiffness of 0 or more, and a damping",
    |value, _| match finite_numbers(value)?[..] {
        [stiffness] if stiffness >= 0.0 => Some((stiffness, None)),
        [stiffness, damping] if stiffness >= 0.0 => Some((stiffness, Some(damping.abs()))),
        _ => None,
    },
    |(stiffness, damping)| Value::list([stiffness, damping.unwrap_or(0.0)]),
)
.with_add_mode(AddMode::Pair);

pub const VOLUME: BasicType<Handle> =
    BasicType::new("a volume", |value, world| object(ObjectKind::Volume, value, world), Value::Handle);
pub const VOLUMES: BasicType<Vec<Handle>> = BasicType::new(
    "volumes, in an array",
    |value, world| value.items().iter().map(|item| object(ObjectKind::Volume, item, world)).collect(),
    |volumes| Value::List(volumes.into_iter().map(Value::Handle).collect()),
);
pub const WATERLINE: BasicType<crate::geometry::Waterline> = BasicType::new(
    "four finite numbers [nx, ny, nz, d] whose normal is not zero",
    |value, _| match (value.items(), finite_numbers(value).as_deref()) {
        (_, Some(&[x, y, z, offset])) => crate::geometry::Waterline::new(Vec3::new(x, y, z), offset),
        ([normal, offset], _) => crate::geometry::Waterline::new(vector(normal)?, finite(offset)?),
        _ => None,
    },
    |waterline| Value::list([waterline.normal.x, waterline.normal.y, waterline.normal.z, waterline.offset]),
);
pub const IMAGE: BasicType<Handle> =
    BasicType::new("an image", |value, world| object(ObjectKind::Image, value, world), Value::Handle);
pub const BRUSH: BasicType<Handle> =
    BasicType::new("a brush", |value, world| object(ObjectKind::Brush, value, world), Value::Handle);

pub const ANCHOR: BasicType<Anchor> = BasicType::new(
    "an end: a volume, point(volume, local), vertex(volume, i), or a fixed point [x, y, z]",
    |value, world| match value {
        Value::Anchor(anchor) => anchor.exists(world).then_some(*anchor),
        _ => vector(value)
            .map(Anchor::fixed)
            .or_else(|| Some(Anchor::on(object(ObjectKind::Volume, value, world)?, Vec3::zeros()))),
    },
    |anchor| match anchor.volume {
        None => Value::Vector(anchor.point),
        Some(volume) if anchor.point == Vec3::zeros() && anchor.vertex.is_none() => Value::Handle(volume),
        Some(_) => Value::Anchor(anchor),
    },
);
