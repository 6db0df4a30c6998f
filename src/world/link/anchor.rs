//! `Anchor`: a point to which a link, a field or the camera can be attached. It is either on a volume or fixed in the
//! world. The manual calls it an end.

use crate::base::math::Vec3;
use crate::world::Handle;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// `None` for a point that is fixed in the world.
    pub volume: Option<Handle>,
    /// The offset from the volume's centre of mass, in the volume's frame. Without a volume, it is a position in the
    /// world.
    pub point: Vec3,
    /// The vertex that the anchor follows, if any. `point` is then ignored.
    pub vertex: Option<u32>,
}

impl Anchor {
    /// The world itself, at its origin.
    pub const WORLD: Self = Self::fixed(Vec3::new(0.0, 0.0, 0.0));

    pub const fn fixed(point: Vec3) -> Self {
        Self { volume: None, point, vertex: None }
    }

    pub fn on(volume: Handle, point: Vec3) -> Self {
        Self { volume: Some(volume), point, vertex: None }
    }

    /// Whether the anchor is given by a `point` other than the centre of mass, rather than by a vertex.
    pub fn is_off_center(&self) -> bool {
        self.vertex.is_none() && self.point != Vec3::zeros()
    }
}
