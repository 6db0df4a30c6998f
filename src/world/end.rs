//! A place that a link can hold: on a volume, or fixed in the world.

use super::{Handle, Patch, World};
use crate::math::{Pose, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    /// `None` for a point that is fixed in the world.
    pub volume: Option<Handle>,
    /// From the volume's centre, in its own frame; or in the world.
    pub point: Vec3,
    /// If it is a vertex, in place of the point.
    pub vertex: Option<u32>,
}

impl End {
    /// The world itself, at its origin.
    pub const WORLD: Self = Self::fixed(Vec3::new(0.0, 0.0, 0.0));

    pub const fn fixed(point: Vec3) -> Self {
        Self { volume: None, point, vertex: None }
    }

    pub fn on(volume: Handle, point: Vec3) -> Self {
        Self { volume: Some(volume), point, vertex: None }
    }

    /// Where it is now in the frame of its volume.
    pub fn local(&self, world: &World) -> Vec3 {
        self.volume
            .zip(self.vertex)
            .map_or(self.point, |(volume, vertex)| world.volumes[volume].vertex_local(vertex as usize))
    }

    pub fn exists(&self, world: &World) -> bool {
        let has_vertex =
            |volume: &super::Volume| self.vertex.is_none_or(|vertex| (vertex as usize) < volume.vertex_count());
        self.volume.is_none_or(|volume| world.volumes.get(volume).is_some_and(has_vertex))
    }

    /// Of whatever it is on.
    pub fn frame(&self, world: &World) -> Pose {
        self.volume.map_or(Pose::IDENTITY, |volume| world.volumes[volume].pose())
    }

    /// Whether it is a `point`, and neither a vertex nor the centre.
    pub fn is_off_centre(&self) -> bool {
        self.vertex.is_none() && self.point != Vec3::zeros()
    }

    /// What it is on, of a soft volume, for a link that `turns` that or does not.
    pub fn patch<'a>(&self, world: &'a World, turns: bool) -> Option<&'a Patch> {
        let vertices = world.volumes[self.volume?].vertices.as_deref()?;
        vertices.patch(self, turns).or_else(|| vertices.patch(self, !turns).filter(|_| self.is_off_centre()))
    }

    /// Where it is, and how what it is on is turned there.
    pub fn seat(&self, world: &World, turns: bool) -> Pose {
        let (frame, local) = match self.patch(world, turns).zip(self.volume) {
            Some((patch, volume)) => (patch.pose(&world.volumes[volume]), patch.point),
            None => (self.frame(world), self.local(world)),
        };
        Pose { position: frame.apply(local), ..frame }
    }

    pub fn position(&self, world: &World) -> Vec3 {
        self.seat(world, false).position
    }
}
