//! `Collider`: what collision keeps about one rigid volume, whether that is dynamic, kinematic or static.

use crate::base::math::Vec3;
use crate::geometry::{Aabb, Shape};
use crate::world::{Handle, Volume};

/// A pair as one of its volumes sees it.
#[derive(Clone, Copy, Debug)]
pub struct PairEdge {
    pub(super) pair: u32,
    pub(super) other: u32,
}

impl PairEdge {
    pub fn pair(self) -> usize {
        self.pair as usize
    }

    /// The slot of the other volume.
    pub fn other(self) -> usize {
        self.other as usize
    }
}

#[derive(Clone, Debug)]
pub struct Collider {
    pub handle: Handle,
    pub shape: Shape,
    /// False for both static and kinematic volumes. Two such volumes make a pair only if one is a sensor.
    pub is_dynamic: bool,
    pub(super) is_sensor: bool,
    /// Whether it is dynamic and can roll on a rim, or on a part that lies off its centre of mass.
    pub(super) rolls_unevenly: bool,
    /// How far a rotation of one radian can move its surface.
    pub angular_extent: f64,
    /// Encloses its expected path, with a margin. It is `None` for a plane, and until the broad phase has seen the
    /// volume.
    pub(super) fat_aabb: Option<Aabb>,
    /// The pairs that it is part of.
    pub(super) pairs: Vec<PairEdge>,
    pub(super) history: MotionHistory,
}

impl Collider {
    /// Whether this is a sensor that should report `other` even though neither is dynamic.
    pub(super) fn senses(&self, other: &Self) -> bool {
        let is_teleported = other.history == MotionHistory::Teleported && !other.is_sensor;
        self.is_sensor && (is_teleported || [self.history, other.history].contains(&MotionHistory::Travelled))
    }
}

/// Whether a volume has ever moved. A sensor that has not moved ignores the static volumes that were made overlapping
/// it, such as the floor, but reports those that have come to it since.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum MotionHistory {
    /// It is still at the position where it was first seen.
    Unmoved(Vec3),
    /// A script has put it somewhere else.
    Teleported,
    /// It has been dynamic, or kinematic (moved by a trajectory).
    Travelled,
}

impl MotionHistory {
    pub(super) fn updated(self, volume: &Volume, is_kinematic: bool) -> Self {
        match self {
            _ if volume.is_dynamic() || is_kinematic => Self::Travelled,
            Self::Unmoved(position) if position != volume.position => Self::Teleported,
            _ => self,
        }
    }
}

/// Whether two meshes meet by their true surfaces. Among the dynamic ones, one must be concave for that to be needed, and one
/// closed, so that an overlap has a way out.
pub(super) fn have_surfaces(sides: [&Collider; 2]) -> bool {
    let dynamic = || sides.iter().filter(|side| side.is_dynamic).filter_map(|side| side.shape.surface());
    sides.iter().all(|side| side.shape.has_mesh())
        && dynamic().any(|surface| !surface.is_convex)
        && dynamic().any(|surface| surface.is_closed)
        && sides.iter().all(|side| side.shape.surface().is_some())
}
