//! [`Advection`]: gives the particles their new velocities, and finds how far each is to move.

use super::grid::PatchNode;
use super::scene::{Material, Particle, Setup};
use super::tiles::Tile;
use super::transfer::{FaceSample, Interpolated, Lanes, PatchSamples, place_in_tile};
use super::tuning::{
    CALMING_STRAIN_RATE, DEPTH_BLEND, MAX_LIQUID_STEP, MIN_SAND_SPEED, MIN_WANDERING_STRAIN, SETTLING_SPEED,
    SHEET_DEPTH, SPRAY_DEPTH, WANDERING,
};
use crate::base::math::Vec3;
use crate::base::simd::{dispatch, level};
use fearless_simd::Simd;

const BATCH_PARTICLES: usize = 32;

pub struct Advection<'a> {
    setup: &'a Setup,
    step: f64,
    /// The rate of strain that is damped, in m/s for each cell, and the part of it that one step takes.
    calming_rate: f32,
    calming_part: f32,
    /// The square of the shortest move that sand makes in the step.
    min_sand_square: f64,
    /// How far a particle sinks in the step for each unit of its relative excess of density. `None` if all are alike.
    settling: Option<Vec3>,
}

/// Three numbers from −1 to 1 that seem random, but depend only on a position.
#[inline(always)]
fn scramble(position: Vec3) -> [f32; 3] {
    let mix = |hash: u64, value: f64| (hash.rotate_left(29) ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = mix(mix(mix(mix(0, position.x), position.y), position.z), 1.0);
    let part = |shift: u32| f32::from((hash >> shift) as i16) * (1.0 / 32768.0);
    [part(48), part(32), part(16)]
}

impl<'a> Advection<'a> {
    pub fn new(setup: &'a Setup, step: f64) -> Self {
        let (gravity, unit_density) = (setup.gravity.norm(), setup.materials[0].density);
        let wave_speed = (gravity * setup.cell).sqrt();
        let is_mixture = gravity > 0.0 && setup.materials.iter().any(|material| material.density != unit_density);
        Self {
            setup,
            step,
            calming_rate: (CALMING_STRAIN_RATE * wave_speed) as f32,
            calming_part: (2.0 * step * wave_speed / (MAX_LIQUID_STEP * setup.cell)).min(1.0) as f32,
            min_sand_square: (MIN_SAND_SPEED * wave_speed * step).powi(2),
            settling: is_mixture.then(|| setup.gravity * (SETTLING_SPEED * step * wave_speed / gravity)),
        }
    }

    #[inline(always)]
    fn coasting(&self, particle: &Particle) -> Vec3 {
        let [x, y, z] = particle.velocity;
        Vec3::new(x.into(), y.into(), z.into()) * self.step
    }

    #[inline(always)]
    fn follow(
        &self,
        particle: &mut Particle,
        material: &Material,
        [(x, along_x), (y, along_y), (z, along_z)]: [(FaceSample, [f32; 3]); 3],
    ) -> Vec3 {
        let (setup, gradient) = (self.setup, [along_x, along_y, along_z]);
        let beyond = |depth: f32| ((0.5 * (x.depth + y.depth) - depth) * (1.0 / DEPTH_BLEND)).clamp(0.0, 1.0);
        let share = beyond(SPRAY_DEPTH);
        let strain = |a: usize, b: usize| 0.5 * (gradient[a][b] + gradient[b][a]);
        let square = |a: usize, b: usize| strain(a, b) * strain(a, b);
        let rate =
            (square(0, 0) + square(1, 1) + square(2, 2) + 2.0 * (square(0, 1) + square(1, 2) + square(2, 0))).sqrt();
        let calmed = self.calming_part * self.calming_rate
            / (if rate > self.calming_rate { rate } else { self.calming_rate } + 1e-30);
        let calmed = calmed + (1.0 - calmed) * (1.0 - beyond(SHEET_DEPTH));
        for (axis, velocity) in [x.velocity, y.velocity, z.velocity].into_iter().enumerate() {
            particle.velocity[axis] += (velocity - particle.velocity[axis]) * share;
            (0..3).for_each(|along| {
                particle.gradient[axis][along] = (gradient[axis][along] - calmed * strain(axis, along)) * share
            });
        }

        // A uniform number from −1 to 1 has the variance 1/3.
        let excess = rate * (self.step / setup.cell) as f32 - MIN_WANDERING_STRAIN;
        let wandering = WANDERING * (material.grain / setup.cell) as f32 * (3.0 * excess.clamp(0.0, 0.3)).sqrt();
        let [wander_x, wander_y, wander_z] = scramble(particle.position);
        let wander_z = if setup.flat_depth.is_some() { 0.0 } else { wander_z };
        let shift = |sample: FaceSample, wander: f32| f64::from((sample.shift + wander * wandering) * share);
        let shift = Vec3::new(shift(x, wander_x), shift(y, wander_y), shift(z, wander_z));
        let displacement = self.coasting(particle) + shift * setup.cell;
        if material.friction > 0.0 && displacement.norm_squared() < self.min_sand_square {
            return Vec3::zeros();
        }
        let Some(settling) = self.settling else { return displacement };
        let (own, around) = (material.density / setup.materials[0].density, f64::from(y.density));
        displacement + settling * (2.0 * (own - around) / own.max(around))
    }

    pub fn displacements(
        &self,
        particles: &mut [&mut Particle],
        tile: &Tile,
        patch: &[PatchNode],
        samples: &[[FaceSample; 3]],
    ) -> Vec<Vec3> {
        if patch.is_empty() {
            return particles.iter().map(|particle| self.coasting(particle)).collect();
        }
        let (samples, mut moves) = (PatchSamples::new(patch, samples), vec![Vec3::zeros(); particles.len()]);
        dispatch!(level(), simd => self.follow_all(simd, particles, (&samples, tile.corner_in_cells()), &mut moves));
        moves
    }

    #[inline(always)]
    fn follow_all<S: Simd>(
        &self,
        simd: S,
        particles: &mut [&mut Particle],
        (samples, corner): (&PatchSamples, Vec3),
        moves: &mut [Vec3],
    ) {
        // Short loops keep more particles in flight than one long one. The first fetches them from all over the memory.
        let fetch = |it: &&mut Particle| (place_in_tile(it.position, corner, self.setup), it.material);
        let places: Vec<(Lanes, u32)> = particles.iter().map(fetch).collect();
        let mut found = [Interpolated::default(); BATCH_PARTICLES];
        let batches = particles.chunks_mut(BATCH_PARTICLES).zip(places.chunks(BATCH_PARTICLES));
        for ((particles, places), moves) in batches.zip(moves.chunks_mut(BATCH_PARTICLES)) {
            for (found, (place, _)) in found.iter_mut().zip(places) {
                samples.sample(simd, place, found);
            }
            for (((particle, &(_, material)), found), displacement) in
                particles.iter_mut().zip(places).zip(&found).zip(moves)
            {
                *displacement =
                    self.follow(particle, &self.setup.materials[material as usize], found.by_axis(self.setup));
            }
        }
    }
}
