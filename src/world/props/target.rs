//! `PropTarget`: the object, pixel or vertex whose property is read or written.

use super::ShortNumber;
use crate::world::Handle;

/// An object, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct PropTarget {
    pub object: Handle,
    pub part: ObjectPart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ObjectPart {
    Whole,
    Pixel([f64; 2]),
    Vertex(i64),
}

impl std::fmt::Display for ObjectPart {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Whole => Ok(()),
            Self::Pixel([x, y]) => write!(f, "pixel({}, {})", ShortNumber(x), ShortNumber(y)),
            Self::Vertex(index) => write!(f, "vertex({index})"),
        }
    }
}

impl PropTarget {
    pub fn pixel(self) -> Option<[f64; 2]> {
        if let ObjectPart::Pixel(at) = self.part { Some(at) } else { None }
    }
}

impl From<Handle> for PropTarget {
    fn from(object: Handle) -> Self {
        Self { object, part: ObjectPart::Whole }
    }
}
