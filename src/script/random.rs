//! `RandomSource`: a session's random numbers and noise, both repeatable from a seed.

use fastnoise_lite::{FastNoiseLite, NoiseType};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::sync::Arc;

#[derive(Clone)]
pub struct RandomSource {
    generator: Pcg64Mcg,
    noise: Arc<FastNoiseLite>,
}

impl RandomSource {
    pub fn new(seed: i64) -> Self {
        let mut noise = FastNoiseLite::with_seed((seed ^ (seed >> 32)) as i32);
        noise.set_noise_type(Some(NoiseType::OpenSimplex2S));
        noise.set_frequency(Some(1.0));
        Self { generator: Pcg64Mcg::seed_from_u64(seed as u64), noise: Arc::new(noise) }
    }

    pub fn next_u64(&mut self) -> u64 {
        self.generator.next_u64()
    }

    /// A number from 0 up to 1.
    pub fn fraction(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn noise(&self) -> impl Fn([f64; 3]) -> f64 + Send + Sync + use<> {
        /// The noise's lattice is indexed by 32-bit integers, so larger coordinates wrap around at this period.
        const PERIOD: f64 = 1_048_576.0;
        let noise = self.noise.clone();
        move |at| {
            let [x, y, z] =
                at.map(|coordinate| if coordinate.abs() < PERIOD { coordinate } else { coordinate % PERIOD });
            f64::from(noise.get_noise_3d(x, y, z)).clamp(-1.0, 1.0)
        }
    }
}
