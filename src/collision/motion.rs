//! How volumes move, as far as collision needs to know. The solver supplies a `Motion` through `MotionSource`.

use crate::base::math::{Pose, Vec3, rotation_from_vector};

/// A volume's motion from some moment on, at constant acceleration and constant angular velocity.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub pose: Pose,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub acc: Vec3,
}

impl Motion {
    /// The same motion, `time` seconds later.
    pub fn after(&self, time: f64) -> Self {
        let rotation = if self.angular_velocity == Vec3::zeros() {
            self.pose.rotation
        } else {
            rotation_from_vector(self.angular_velocity * time) * self.pose.rotation
        };
        let position = self.pose.position + (self.velocity + self.acc * (0.5 * time)) * time;
        Self { pose: Pose { position, rotation }, velocity: self.velocity + self.acc * time, ..*self }
    }

    /// An upper bound on the speed of any point of the surface. A rotation of one radian moves the surface by at most
    /// `angular_extent`.
    #[inline(always)]
    pub fn max_point_speed(&self, angular_extent: f64) -> f64 {
        self.velocity.norm() + self.angular_velocity.norm() * angular_extent
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(&(point - self.pose.position))
    }
}

/// Gives the present motion of a body. Its number is its slot, or within a `PairSet` its index in the island.
pub trait MotionSource: Sync {
    fn motion(&self, body: usize) -> Motion;
    fn pose(&self, body: usize) -> Pose;
    fn inv_mass(&self, body: usize) -> f64;
    /// Whether the body lies among many others, or does not move by itself; see `heap.rs`.
    fn is_in_heap(&self, _body: usize) -> bool {
        false
    }
    /// Starts to load the volume's state into the processor's cache.
    fn prefetch(&self, _body: usize) {}
}
