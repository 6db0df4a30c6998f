//! Random numbers and noise, repeatable from a seed.

use super::super::Outcome;
use super::{Call, Word, word};
use crate::world::props::types::*;
use fastnoise_lite::{FastNoiseLite, NoiseType};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use rhai::Dynamic;
use std::sync::Arc;

pub struct Chance {
    numbers: Pcg64Mcg,
    noise: Arc<FastNoiseLite>,
}

impl Chance {
    pub fn new(seed: i64) -> Self {
        let mut noise = FastNoiseLite::with_seed((seed ^ (seed >> 32)) as i32);
        noise.set_noise_type(Some(NoiseType::OpenSimplex2S));
        noise.set_frequency(Some(1.0));
        Self { numbers: Pcg64Mcg::seed_from_u64(seed as u64), noise: Arc::new(noise) }
    }

    pub fn bits(&mut self) -> u64 {
        self.numbers.next_u64()
    }

    pub fn noise(&self) -> impl Fn([f64; 3]) -> f64 + Send + Sync + use<> {
        /// The lattice is indexed by 32-bit integers, so far places are folded back.
        const PERIOD: f64 = 1_048_576.0;
        let noise = self.noise.clone();
        move |at| {
            let [x, y, z] =
                at.map(|coordinate| if coordinate.abs() < PERIOD { coordinate } else { coordinate % PERIOD });
            f64::from(noise.get_noise_3d(x, y, z)).clamp(-1.0, 1.0)
        }
    }
}

pub const WORDS: &[Word] = &[
    word(
        &["random()", "random(a, b)"],
        0..=2,
        random,
        "A float from 0 up to 1, or from a up to b.",
        "print(random(-1, 1));",
    ),
    word(
        &["noise(x, y, z)"],
        1..=3,
        noise,
        "Smooth noise from −1 to 1, with features about 1 apart. y and z may be left out.",
        "image(64, 48, |x, y| 0.5 + 0.5 * noise(x / 20, y / 20));",
    ),
    word(
        &["seed(n)"],
        1..=1,
        seed,
        "Starts `random` and `noise` afresh from this number. It is 0 at first, or what --seed gives.",
        "seed(7);",
    ),
];

fn random(call: &Call) -> Outcome {
    let (from, to) = if call.arguments.is_empty() {
        (0.0, 1.0)
    } else {
        (call.get(0, "start", NUMBER)?, call.get(1, "end", NUMBER)?)
    };
    let part = (call.session.chance.borrow_mut().numbers.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
    Ok((from + (to - from) * part).into())
}

fn noise(call: &Call) -> Outcome {
    let at = match finite(&call.value(0)) {
        Some(x) if call.arguments.len() == 1 => [x, 0.0, 0.0],
        _ => call.accept(&call.rest(0), "place", VECTOR)?.into(),
    };
    Ok(call.session.chance.borrow().noise()(at).into())
}

fn seed(call: &Call) -> Outcome {
    call.session.chance.replace(Chance::new(call.get(0, "number", WHOLE)?));
    Ok(Dynamic::UNIT)
}
