//! `Value`: the values that pass between scripts and the world. They do not depend on Rhai's types; the script layer
//! converts them.

use crate::base::math::Vec3;
use crate::canvas::{Color, Picture};
use crate::world::{Anchor, Handle, ScriptValue};
use std::fmt;

#[derive(Clone, Debug)]
pub enum Value {
    None,
    Bool(bool),
    Int(i64),
    Number(f64),
    Text(String),
    Vector(Vec3),
    Color(Color),
    List(Vec<Value>),
    Handle(Handle),
    Anchor(Anchor),
    Picture(Box<Picture>),
    Script(ScriptValue),
    /// A value that no property accepts, as a description for the error message.
    Other(String),
}

impl Value {
    /// The value as a float, if it is any number other than NaN.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(integer) => Some(integer as f64),
            Self::Number(number) => (!number.is_nan()).then_some(number),
            _ => None,
        }
    }

    /// The value as an integer, if it is one or is a float with no fractional part.
    pub fn integer(&self) -> Option<i64> {
        match *self {
            Self::Int(integer) => Some(integer),
            Self::Number(number) => (number.fract() == 0.0 && number.abs() < 9e15).then_some(number as i64),
            _ => None,
        }
    }

    /// The numbers of a number, a vector or a list of numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Self::Vector(vector) => vector.iter().map(|&x| Self::Number(x).number()).collect(),
            Self::List(items) => items.iter().map(Self::number).collect(),
            _ => Some(vec![self.number()?]),
        }
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn list(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::List(numbers.into_iter().map(Self::Number).collect())
    }

    pub fn picture(picture: Picture) -> Self {
        Self::Picture(Box::new(picture))
    }
}

/// Displays a number to twelve significant digits, which hides rounding noise. Only very large and very small numbers
/// get an exponent.
pub struct ShortNumber(pub f64);

impl fmt::Display for ShortNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rounded: f64 = format!("{:.11e}", self.0 + 0.0).parse().unwrap_or(self.0);
        match rounded.abs() {
            f64::INFINITY => f.write_str(if rounded > 0.0 { "INF" } else { "-INF" }),
            0.0 | 1e-5..1e12 => write!(f, "{rounded}"),
            _ => write!(f, "{rounded:e}"),
        }
    }
}

fn write_call(f: &mut fmt::Formatter, name: &str, numbers: impl Iterator<Item = f64>) -> fmt::Result {
    write!(f, "{name}({})", numbers.map(|number| ShortNumber(number).to_string()).collect::<Vec<_>>().join(", "))
}

/// Displays the value as a script would write it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const MAX_ITEMS: usize = 12;
        match self {
            Self::None => f.write_str("()"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Number(value) => write!(f, "{}", ShortNumber(*value)),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Vector(vector) => write_call(f, "vec", vector.iter().copied()),
            Self::Color(Color { rgb, alpha }) => {
                // Pixels hold about seven digits; the rest would only be noise.
                let levels = rgb.iter().chain(alpha).map(|level| format!("{level:.5e}").parse().unwrap_or(*level));
                write_call(f, if alpha.is_some() { "rgba" } else { "rgb" }, levels)
            }
            Self::List(items) => {
                let shown: Vec<_> = items.iter().take(MAX_ITEMS).map(Self::to_string).collect();
                write!(f, "[{}{}]", shown.join(", "), if items.len() > MAX_ITEMS { ", …" } else { "" })
            }
            Self::Handle(handle) => write!(f, "{handle}"),
            Self::Anchor(anchor) if *anchor == Anchor::WORLD => f.write_str("WORLD"),
            Self::Anchor(Anchor { volume: Some(volume), vertex: Some(index), .. }) => {
                write!(f, "vertex({volume}, {index})")
            }
            Self::Anchor(Anchor { volume: Some(volume), point, .. }) => {
                write!(f, "point({volume}, {})", Self::Vector(*point))
            }
            Self::Anchor(Anchor { volume: None, point, .. }) => write!(f, "{}", Self::Vector(*point)),
            Self::Picture(picture) => write!(f, "picture({}x{})", picture.size.width, picture.size.height),
            Self::Script(_) => f.write_str("a script's value"),
            Self::Other(description) => f.write_str(description),
        }
    }
}
