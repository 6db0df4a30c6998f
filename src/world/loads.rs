//! [`Loads`]: the forces and torques that scripts, tethers and penalty contacts put on a volume.

use crate::base::math::{Vec3, clamp_length};

/// A force or torque that a script writes. One written inside a frame lasts until the next reset, and one written
/// outside the frames persists.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExternalForce {
    pub current: Vec3,
    persistent: Vec3,
}

impl ExternalForce {
    pub fn write(&mut self, value: Vec3, in_frame: bool) {
        self.current = value;
        if !in_frame {
            self.persistent = value;
        }
    }

    pub fn reset(&mut self) {
        self.current = self.persistent;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loads {
    pub force: ExternalForce,
    pub torque: ExternalForce,
    /// These two are accumulators, which are emptied after the dynamics of each frame.
    pub force_add: Vec3,
    pub torque_add: Vec3,
    pub force_limit: Option<f64>,
    /// The sum of the two forces, shortened to `force_limit`. Stage 6 works it out for the dynamics.
    pub applied_force: Vec3,
}

impl Loads {
    /// Adds a force whose point of application is at `arm` from the centre of mass.
    pub fn add_force(&mut self, force: Vec3, arm: Vec3) {
        self.force_add += force;
        self.torque_add += arm.cross(&force);
    }

    pub fn sum_forces(&mut self) {
        self.applied_force = clamp_length(self.force.current + self.force_add, self.force_limit);
    }

    /// The whole force when fields add `field_force`, which counts toward the limit too.
    pub fn force_with(&self, field_force: Vec3) -> Vec3 {
        if field_force == Vec3::zeros() {
            self.applied_force
        } else {
            clamp_length(self.force.current + self.force_add + field_force, self.force_limit)
        }
    }

    pub fn applied_torque(&self) -> Vec3 {
        self.torque.current + self.torque_add
    }
}
