//! `RandomSource`: a session's random numbers and noise, both repeatable from a seed.

use crate::expr::Noise;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::sync::Arc;

#[derive(Clone)]
pub struct RandomSource {
    seed: i64,
    generator: Pcg64Mcg,
    noise: Arc<Noise>,
}

impl RandomSource {
    pub fn new(seed: i64) -> Self {
        let noise = Noise::new((seed ^ (seed >> 32)) as i32);
        Self { seed, generator: Pcg64Mcg::seed_from_u64(seed as u64), noise: Arc::new(noise) }
    }

    pub fn seed(&self) -> i64 {
        self.seed
    }

    pub fn next_u64(&mut self) -> u64 {
        self.generator.next_u64()
    }

    /// A number from 0 up to 1.
    pub fn fraction(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A number from the standard normal distribution, by the Box–Muller transform √(−2 ln u)·cos(2πv) of two uniform
    /// numbers u and v.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.fraction())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.fraction())
    }

    pub fn noise(&self) -> Arc<Noise> {
        self.noise.clone()
    }
}
