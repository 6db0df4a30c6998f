//! A [`Handle`] names one object of the world. It is a generational index, with the id that scripts see.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ObjectKind {
    Volume,
    Link,
    Image,
    Brush,
    Field,
    Fluid,
    Trajectory,
    Light,
    View,
}

impl ObjectKind {
    pub const ALL: [Self; 9] = [
        Self::Volume,
        Self::Link,
        Self::Image,
        Self::Brush,
        Self::Field,
        Self::Fluid,
        Self::Trajectory,
        Self::Light,
        Self::View,
    ];

    /// The word that names this kind in a phrase.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Volume => "vol",
            Self::Link => "link",
            Self::Image => "image",
            Self::Brush => "brush",
            Self::Field => "field",
            Self::Fluid => "fluid",
            Self::Trajectory => "traj",
            Self::Light => "light",
            Self::View => "view",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle {
    pub kind: ObjectKind,
    /// The number that scripts see.
    pub id: i64,
    /// The index in the store, which a later object may take over.
    pub slot: u32,
    /// A number that never repeats, not even after `reset`, so an old handle cannot come to mean a new object.
    pub(super) serial: u64,
}

impl Handle {
    /// The serial number is greater for an object that was made later.
    pub(super) fn serial(self) -> u64 {
        self.serial
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}({})", self.kind.word(), self.id)
    }
}
