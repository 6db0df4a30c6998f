//! The stages of a plain channel without tension, in which no pixel feels its neighbours. [`UncoupledKernel::run`] keeps
//! a block of pixels in registers through all of them, and gives the values that `kernel.rs` would.

use super::kernel::kick_factors;
use super::wave::{KickStage, WaveEquation};
use fearless_simd::prelude::*;

/// The vectors in a block. Each substep waits for the one before it, so the processor needs several to work on.
const VECTORS: usize = 6;
/// The pixels in a block of the widest vectors.
const MAX_BLOCK: usize = 16 * VECTORS;

/// A stage, with the coefficients of its kick: v ← keep·v − stiffness·u.
struct Kick {
    stage: KickStage,
    keep: f32,
    stiffness: f32,
}

pub(super) struct UncoupledKernel {
    kicks: Vec<Kick>,
    step: f32,
}

impl UncoupledKernel {
    pub fn new(equation: &WaveEquation, stages: &[KickStage]) -> Self {
        let coefficients = &equation.coefficients;
        let kick = |&stage: &KickStage| {
            let (keep, scale) = kick_factors(coefficients.keep.at(0), stage != KickStage::Continues);
            Kick { stage, keep, stiffness: equation.stiffness * (coefficients.response.at(0) * scale) }
        };
        Self { kicks: stages.iter().map(kick).collect(), step: equation.step }
    }

    /// Runs the stages on the displacements, the velocities and the negated starting velocities of a run of pixels.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, [displacement, velocity, neg_start]: [&mut [f32]; 3]) {
        let block = VECTORS * S::f32s::LEN;
        let [mut u, mut v, mut start] = [displacement, velocity, neg_start].map(|run| run.chunks_exact_mut(block));
        for ((u, v), start) in u.by_ref().zip(v.by_ref()).zip(start.by_ref()) {
            self.run_block(simd, [u, v, start]);
        }
        let tails = [u, v, start].map(|blocks| blocks.into_remainder());
        let count = tails[0].len();
        if count > 0 {
            let mut padded = [[0.0; MAX_BLOCK]; 3];
            padded.iter_mut().zip(&tails).for_each(|(padded, tail)| padded[..count].copy_from_slice(tail));
            self.run_block(simd, padded.each_mut().map(|padded| &mut padded[..block]));
            tails.into_iter().zip(&padded).for_each(|(tail, padded)| tail.copy_from_slice(&padded[..count]));
        }
    }

    #[inline(always)]
    fn run_block<S: Simd>(&self, simd: S, [displacement, velocity, neg_start]: [&mut [f32]; 3]) {
        let step = self.step;
        let lanes = |i: usize| i * S::f32s::LEN..(i + 1) * S::f32s::LEN;
        let [mut u, mut v] = [[S::f32s::splat(simd, 0.0); VECTORS]; 2];
        for i in 0..VECTORS {
            u[i] = S::f32s::from_slice(simd, &displacement[lanes(i)]);
            v[i] = S::f32s::from_slice(simd, &velocity[lanes(i)]);
        }
        for &Kick { stage, keep, stiffness } in &self.kicks {
            // Each arm has its own loop, so that a stage takes one branch.
            macro_rules! each_vector {
                (|$i:ident, $kicked:ident| $body:block) => {
                    for $i in 0..VECTORS {
                        let $kicked = v[$i] * keep - u[$i] * stiffness;
                        $body
                    }
                };
            }
            match stage {
                KickStage::Opens => each_vector!(|i, kicked| {
                    (-v[i]).store_slice(&mut neg_start[lanes(i)]);
                    (u[i], v[i]) = (u[i] + kicked * step, kicked);
                }),
                KickStage::Resumes => each_vector!(|i, kicked| {
                    v[i] = kicked * keep - u[i] * stiffness;
                    u[i] += v[i] * step;
                }),
                KickStage::Continues => each_vector!(|i, kicked| { (u[i], v[i]) = (u[i] + kicked * step, kicked) }),
                KickStage::Closes => each_vector!(|i, kicked| { v[i] = kicked }),
            }
        }
        for i in 0..VECTORS {
            u[i].store_slice(&mut displacement[lanes(i)]);
            // Adding zero turns −0 into 0, as the term for the tension does in a region at rest.
            (v[i] + 0.0).store_slice(&mut velocity[lanes(i)]);
        }
    }
}
