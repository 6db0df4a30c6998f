//! [`Random`] makes seeded numbers, vectors and bodies for the unit tests of the solver.

use super::rigid::Body;
use crate::base::math::{Mat3, Quat, Vec3, rotation_from_vector};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

pub struct Random(Pcg64Mcg);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A vector whose components are between −1 and 1.
    pub fn vector(&mut self) -> Vec3 {
        Vec3::from_fn(|_, _| self.between(-1.0, 1.0))
    }

    pub fn rotation(&mut self) -> Quat {
        rotation_from_vector(self.vector() * 2.0)
    }

    /// A dynamic body with a full inertia tensor. It drifts at a constant angular velocity.
    pub fn body(&mut self) -> Body {
        let mut body = Body::point_mass(self.between(0.5, 5.0), false);
        (body.position, body.rotation) = (self.vector(), self.rotation());
        (body.velocity, body.angular_velocity) = (self.vector(), self.vector());
        let axes = self.rotation().to_rotation_matrix().into_inner();
        body.inv_inertia = axes * Mat3::from_diagonal(&self.vector().add_scalar(1.5)) * axes.transpose();
        body
    }
}
