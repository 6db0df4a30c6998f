//! `Emitter`: the state of a source of particles. The particles are the vertices of its volume.

use super::tap::Tap;
use crate::base::math::{Vec3, perpendiculars};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::Rng;
use std::f64::consts::TAU;

/// An emitter that has this many particles pauses until some have expired.
pub const MAX_PARTICLES: usize = 1 << 22;

#[derive(Clone, Debug)]
pub struct Emitter {
    /// The number of particles emitted per second.
    pub rate: f64,
    /// The lifetime of each particle, in seconds.
    pub life: f64,
    /// The half-angle of the cone within which particles leave, in radians.
    pub spread: f64,
    /// The number of particles among which the volume's mass is divided. It is fixed in the first frame, so that a
    /// later change of rate does not change a particle's mass.
    pub(super) population: Option<f64>,
    /// The fraction of a particle that was left over from the last frame.
    pub(super) remainder: f64,
    pub(super) last_position: Option<Vec3>,
    pub(super) rng: Pcg64Mcg,
    /// A tap has no particles of its own.
    pub(super) tap: Option<Tap>,
}

impl Emitter {
    pub(super) fn population(&self) -> f64 {
        self.population.unwrap_or((self.rate * if self.life.is_finite() { self.life } else { 1.0 }).max(1.0))
    }

    /// Turns `velocity` to a random direction, uniformly distributed within the cone around it.
    pub(super) fn scatter(&mut self, velocity: Vec3) -> Vec3 {
        let [around, out] = [(); 2].map(|()| (self.rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64);
        let (cos, (x, y)) = (1.0 - out * (1.0 - libm::cos(self.spread)), libm::sincos(TAU * around));
        let [u, v] = perpendiculars(velocity.try_normalize(0.0).unwrap_or(Vec3::y()));
        velocity * cos + (u * x + v * y) * (velocity.norm() * (1.0 - cos * cos).max(0.0).sqrt())
    }
}
