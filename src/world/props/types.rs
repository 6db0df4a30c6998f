//! The types of properties and arguments: what each accepts, and how it says so.

use super::{Addend, Value};
use crate::canvas::{Color, MAX_VALUE, Point};
use crate::math::Vec3;
use crate::suggest::did_you_mean;
use crate::world::{End, Handle, Kind, Refusal, World};

pub trait Type: Copy + Send + Sync + 'static {
    type Of: 'static;

    /// What is allowed, to follow "expected".
    fn expects(self) -> String;
    fn parse(self, value: &Value, world: &World) -> Option<Self::Of>;
    fn show(self, parsed: Self::Of) -> Value;
    /// The texts that it takes, for suggestions.
    fn names(self) -> Vec<&'static str>;

    fn addend(self) -> Addend {
        Addend::Same
    }

    fn accept(self, value: &Value, world: &World, place: impl FnOnce() -> String) -> Result<Self::Of, Refusal> {
        self.parse(value, world).ok_or_else(|| refuse(place(), value, world, &self.expects(), self.names()))
    }
}

pub fn refuse(place: String, value: &Value, world: &World, expects: &str, names: Vec<&str>) -> Refusal {
    let gone = value.items().iter().find_map(|item| match item {
        Value::Handle(handle) | Value::End(End { volume: Some(handle), .. }) => world.check(*handle).err(),
        _ => None,
    });
    let suggestion = if let Value::Text(text) = value { did_you_mean(text, names) } else { String::new() };
    let reason = gone.map_or_else(|| format!("expected {expects}{suggestion}"), |gone| gone.to_string());
    Refusal::BadValue { place, value: value.to_string(), reason }
}

pub struct Plain<T> {
    expects: &'static str,
    parse: fn(&Value, &World) -> Option<T>,
    show: fn(T) -> Value,
    names: fn() -> Vec<&'static str>,
    addend: Addend,
}

impl<T> Plain<T> {
    pub const fn new(expects: &'static str, parse: fn(&Value, &World) -> Option<T>, show: fn(T) -> Value) -> Self {
        Self { expects, parse, show, names: Vec::new, addend: Addend::Same }
    }

    pub const fn adding(self, addend: Addend) -> Self {
        Self { addend, ..self }
    }
}

impl<T> Clone for Plain<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Plain<T> {}

impl<T: 'static> Type for Plain<T> {
    type Of = T;

    fn expects(self) -> String {
        self.expects.into()
    }

    fn parse(self, value: &Value, world: &World) -> Option<T> {
        (self.parse)(value, world)
    }

    fn show(self, parsed: T) -> Value {
        (self.show)(parsed)
    }

    fn names(self) -> Vec<&'static str> {
        (self.names)()
    }

    fn addend(self) -> Addend {
        self.addend
    }
}

/// Also takes `()`, for none.
#[derive(Clone, Copy)]
pub struct Optional<T>(pub T);

impl<T: Type> Type for Optional<T> {
    type Of = Option<T::Of>;

    fn expects(self) -> String {
        format!("{}, or () for none", self.0.expects())
    }

    fn parse(self, value: &Value, world: &World) -> Option<Self::Of> {
        if matches!(value, Value::None) { Some(None) } else { self.0.parse(value, world).map(Some) }
    }

    fn show(self, parsed: Self::Of) -> Value {
        parsed.map_or(Value::None, |parsed| self.0.show(parsed))
    }

    fn names(self) -> Vec<&'static str> {
        self.0.names()
    }

    fn addend(self) -> Addend {
        self.0.addend()
    }
}

/// One of a few names.
#[derive(Clone, Copy)]
pub struct Choice<T: 'static>(pub &'static [(&'static str, T)]);

impl<T: Copy + PartialEq + Send + Sync> Type for Choice<T> {
    type Of = T;

    fn expects(self) -> String {
        format!("one of {}", self.0.iter().map(|(name, _)| format!("{name:?}")).collect::<Vec<_>>().join(", "))
    }

    fn parse(self, value: &Value, _: &World) -> Option<T> {
        self.0.iter().find(|(name, _)| matches!(value, Value::Text(text) if text == name)).map(|(_, choice)| *choice)
    }

    fn show(self, parsed: T) -> Value {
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
        _ => match value.numbers()?[..] {
            [x, y] => Some(Vec3::new(x, y, 0.0)),
            [x, y, z] => Some(Vec3::new(x, y, z)),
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
        _ => match value.numbers()?[..] {
            [grey] => Some(Color::grey(grey)),
            [r, g, b] => Some(Color { rgb: [r, g, b], alpha: None }),
            [r, g, b, a] => Some(Color::rgba([r, g, b, a])),
            _ => None,
        },
    }
}

/// A living object of one kind, by handle or by id.
pub fn object(kind: Kind, value: &Value, world: &World) -> Option<Handle> {
    match value {
        Value::Handle(handle) => (handle.kind == kind && world.exists(*handle)).then_some(*handle),
        _ => world.roster(kind).find(value.whole()?).ok(),
    }
}

pub const NUMBER: Plain<f64> = Plain::new("a finite number", |value, _| finite(value), Value::Number);
pub const POSITIVE: Plain<f64> =
    Plain::new("a finite number above 0", |value, _| finite(value).filter(|&x| x > 0.0), Value::Number);
pub const NOT_NEGATIVE: Plain<f64> =
    Plain::new("a finite number, 0 or more", |value, _| finite(value).filter(|&x| x >= 0.0), Value::Number);
/// For a damping, which anyflo writes negative.
pub const MAGNITUDE: Plain<f64> = Plain::new("a finite number", |value, _| finite(value).map(f64::abs), Value::Number);
pub const CAP: Plain<f64> =
    Plain::new("a number, 0 or more", |value, _| value.number().filter(|&x| x >= 0.0), Value::Number);
pub const FRACTION: Plain<f64> =
    Plain::new("a number from 0 to 1", |value, _| finite(value).filter(|x| (0.0..=1.0).contains(x)), Value::Number);
pub const LENGTH: Plain<f64> = Plain::new(
    "a length above 0, from 1e-12 to 1e15 metres",
    |value, _| finite(value).filter(|x| (1e-12..=1e15).contains(x)),
    Value::Number,
);
/// Parsed to length 1.
pub const DIRECTION: Plain<Vec3> = Plain::new(
    "a direction: a finite vector other than zero",
    |value, _| vector(value).and_then(|v| (v / v.amax()).try_normalize(0.5)).filter(|v| v.x.is_finite()),
    Value::Vector,
);
pub const WHOLE: Plain<i64> = Plain::new("a whole number", |value, _| value.whole(), Value::Int);
pub const COUNT: Plain<u64> = Plain::new(
    "a whole number, 0 or more",
    |value, _| value.whole()?.try_into().ok(),
    |count| Value::Int(count as i64),
);

fn truth(value: &Value, _: &World) -> Option<bool> {
    if let Value::Bool(on) = value { Some(*on) } else { value.whole().filter(|n| (0..=1).contains(n)).map(|n| n == 1) }
}

/// Reads as 0 or 1.
pub const FLAG: Plain<bool> = Plain::new("0 or 1", truth, |on| Value::Int(on.into()));
pub const BOOL: Plain<bool> = Plain::new("true or false", truth, Value::Bool);

pub const TEXT: Plain<String> = Plain::new(
    "a text in quotes",
    |value, _| if let Value::Text(text) = value { Some(text.clone()) } else { None },
    Value::Text,
);

pub const VECTOR: Plain<Vec3> =
    Plain::new("a vector of two or three finite numbers", |value, _| vector(value), Value::Vector);

pub const PLACE: Plain<Vec3> = Plain::new(
    "a vector of two or three finite numbers, no larger than 1e15",
    |value, _| vector(value).filter(|point| point.amax() <= 1e15),
    Value::Vector,
);

/// Any value, as the text that `print` would show.
pub const CAPTION: Plain<String> = Plain::new(
    "a text or a number",
    |value, _| match value {
        Value::Text(text) => Some(text.clone()),
        Value::None | Value::Other(_) | Value::Script(_) => None,
        other => Some(other.to_string()),
    },
    Value::Text,
);

pub const TURN: Plain<Vec3> = Plain::new(
    "a vector along the axis, or one finite number for a turn about z",
    |value, _| finite(value).map(|angle| Vec3::z() * angle).or_else(|| vector(value)),
    Value::Vector,
)
.adding(Addend::AboutZ);

/// A place or a speed on an image.
pub const POINT: Plain<Point> = Plain::new(
    "x and y in pixels, within ±1e12",
    |value, _| vector(value).map(|v| v.xy()).filter(|point| point.amax() <= MAX_VALUE),
    |point| Value::Vector(point.push(0.0)),
);

pub const COLOR: Plain<Color> = Plain {
    names: || Color::names().collect(),
    ..Plain::new(
        "a colour: one, three or four finite numbers, a CSS name or \"#rrggbb\"",
        |value, _| unbounded_color(value).filter(|color| color.to_array().iter().all(|level| level.abs() <= MAX_VALUE)),
        Value::Color,
    )
};

/// A stiffness, and a damping if one is given.
pub const SPRING: Plain<(f64, Option<f64>)> = Plain::new(
    "a finite stiffness of 0 or more, and a damping",
    |value, _| match finite_numbers(value)?[..] {
        [stiffness] if stiffness >= 0.0 => Some((stiffness, None)),
        [stiffness, damping] if stiffness >= 0.0 => Some((stiffness, Some(damping.abs()))),
        _ => None,
    },
    |(stiffness, damping)| Value::list([stiffness, damping.unwrap_or(0.0)]),
)
.adding(Addend::Pair);

pub const VOLUME: Plain<Handle> =
    Plain::new("a volume", |value, world| object(Kind::Volume, value, world), Value::Handle);
pub const VOLUMES: Plain<Vec<Handle>> = Plain::new(
    "volumes, in an array",
    |value, world| value.items().iter().map(|item| object(Kind::Volume, item, world)).collect(),
    |volumes| Value::List(volumes.into_iter().map(Value::Handle).collect()),
);
pub const WATERLINE: Plain<crate::geometry::Waterline> = Plain::new(
    "four finite numbers [nx, ny, nz, d] whose normal is not zero",
    |value, _| match (value.items(), finite_numbers(value).as_deref()) {
        (_, Some(&[x, y, z, offset])) => crate::geometry::Waterline::new(Vec3::new(x, y, z), offset),
        ([normal, offset], _) => crate::geometry::Waterline::new(vector(normal)?, finite(offset)?),
        _ => None,
    },
    |line| Value::list([line.normal.x, line.normal.y, line.normal.z, line.offset]),
);
pub const IMAGE: Plain<Handle> =
    Plain::new("an image", |value, world| object(Kind::Image, value, world), Value::Handle);
pub const BRUSH: Plain<Handle> = Plain::new("a brush", |value, world| object(Kind::Brush, value, world), Value::Handle);

pub const END: Plain<End> = Plain::new(
    "an end: a volume, point(volume, local), vertex(volume, i), or a fixed point [x, y, z]",
    |value, world| match value {
        Value::End(end) => end.exists(world).then_some(*end),
        _ => {
            vector(value).map(End::fixed).or_else(|| Some(End::on(object(Kind::Volume, value, world)?, Vec3::zeros())))
        }
    },
    |end| match end.volume {
        None => Value::Vector(end.point),
        Some(volume) if end.point == Vec3::zeros() && end.vertex.is_none() => Value::Handle(volume),
        Some(_) => Value::End(end),
    },
);
