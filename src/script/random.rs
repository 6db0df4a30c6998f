//! `RandomSource`: a session's random numbers and noise, both repeatable from a seed.

use crate::expr::Noise;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::sync::Arc;

/// How many numbers of a key are hashed at once. It is the number of arguments that an opaque node of a graph takes.
pub const KEY_WIDTH: usize = 3;

/// Returns a number from 0 up to 1 that depends only on its arguments. Each number is stirred in by one round of
/// SplitMix64 (Steele, Lea and Flood 2014).
pub fn hash_key(seed: i64, numbers: [f64; KEY_WIDTH]) -> f64 {
    let stir = |state: u64| {
        let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        state ^ (state >> 31)
    };
    // Adding 0 turns −0 into 0. Whole numbers differ only in their high bits, which a product cannot carry downward.
    let bits = |number: f64| (number + 0.0).to_bits().rotate_left(32);
    to_fraction(numbers.into_iter().fold(stir(seed as u64), |state, number| stir(state ^ bits(number))))
}

fn to_fraction(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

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

    pub fn next_u64(&mut self) -> u64 {
        self.generator.next_u64()
    }

    /// A number from 0 up to 1.
    pub fn fraction(&mut self) -> f64 {
        to_fraction(self.next_u64())
    }

    pub fn seed(&self) -> i64 {
        self.seed
    }

    /// The number from 0 up to 1 that belongs to a key. A short key is filled up with zeros. In a long one, the hash of
    /// the first numbers takes their place, again and again.
    pub fn at_key(&self, key: &[f64]) -> f64 {
        let at = |index: usize| key.get(index).copied().unwrap_or(0.0);
        let rounds = (1..key.len().max(2)).step_by(KEY_WIDTH - 1);
        rounds.fold(at(0), |first, next| hash_key(self.seed, [first, at(next), at(next + 1)]))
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
