//! Links between volumes, and their ends.

use super::{Handle, World};
use crate::math::Vec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    /// `None` for a point that is fixed in the world.
    pub volume: Option<Handle>,
    /// From the volume's centre, in its own frame; or in the world.
    pub point: Vec3,
}

impl End {
    pub fn position(&self, world: &World) -> Vec3 {
        self.volume.map_or(self.point, |volume| world.volumes[volume].to_world(self.point))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// In N/m.
    pub stiffness: f64,
    /// In N·s/m.
    pub damping: f64,
    pub length: f64,
}

#[derive(Clone, Debug)]
pub enum LinkKind {
    Spring(Spring),
}

impl LinkKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Spring(_) => "spring",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Link {
    pub ends: [End; 2],
    pub kind: LinkKind,
    /// The length of the mean reaction over the last frame, in newtons.
    pub force: f64,
}

impl Link {
    pub fn new(ends: [End; 2], kind: LinkKind) -> Self {
        Self { ends, kind, force: 0.0 }
    }

    pub fn volumes(&self) -> impl Iterator<Item = Handle> + use<> {
        self.ends.into_iter().filter_map(|end| end.volume)
    }

    /// The distance between its ends.
    pub fn span(&self, world: &World) -> f64 {
        (self.ends[0].position(world) - self.ends[1].position(world)).norm()
    }

    /// How far it is from what it asks for, in metres.
    pub fn error(&self, world: &World) -> f64 {
        let LinkKind::Spring(spring) = &self.kind;
        (self.span(world) - spring.length).abs()
    }
}
