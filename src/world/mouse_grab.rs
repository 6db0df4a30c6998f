//! [`MouseGrab`]: the point that the mouse holds, and how it follows the pointer.

use super::link::Anchor;
use crate::base::math::Vec3;

/// The fraction of its distance from the pointer that the point covers in a frame. It smooths the pointer's jumps.
const FOLLOW_FRACTION: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct MouseGrab {
    pub anchor: Anchor,
    /// The pointer's position in the world.
    pub target: Vec3,
}

impl MouseGrab {
    /// The velocity that the point should have when it is at `position`, in frames of `dt` seconds. A rigid body is
    /// given an impulse toward that velocity, and a vertex of a soft one moves at it.
    pub fn velocity_at(&self, position: Vec3, dt: f64) -> Vec3 {
        (self.target - position) * (FOLLOW_FRACTION / dt)
    }
}
