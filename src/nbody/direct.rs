//! The exact sums over every pair, in `f64`: [`forces`] and [`pair_sum`].

use super::point::PointSource;
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::Vec3;
use crate::base::simd::{dispatch, level};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use rayon::prelude::*;

const LANES: usize = 8;
/// A task of fewer pairs would be over before another thread could start.
const PAIRS_PER_TASK: usize = 1 << 15;

/// The sum of sᵢ·sⱼ·d / (d² + softening²)^(3/2) over all j, for each i below `targets`. d leads from i to j.
pub fn forces(
    sources: &[PointSource],
    targets: usize,
    softening: f64,
    interrupt: &Interrupt,
) -> Result<Vec<Vec3>, Interrupted> {
    let mut forces = vec![Vec3::zeros(); targets];
    let batches = forces.par_chunks_mut(LANES).zip(sources[..targets].par_chunks(LANES));
    batches.with_min_len(1 + PAIRS_PER_TASK / (LANES * sources.len().max(1))).try_for_each(|(forces, batch)| {
        interrupt.check()?;
        let fields = dispatch!(level(), simd => fields_at(simd, batch, sources, softening * softening));
        for (lane, (force, target)) in forces.iter_mut().zip(batch).enumerate() {
            *force = Vec3::from(fields.map(|axis| axis[lane])) * target.strength;
        }
        Ok(())
    })?;
    Ok(forces)
}

#[inline(always)]
fn fields_at<S: Simd>(
    simd: S,
    batch: &[PointSource],
    sources: &[PointSource],
    squared_softening: f64,
) -> [[f64; LANES]; 3] {
    let mut lanes = [[0.0; LANES]; 3];
    for (lane, target) in batch.iter().enumerate() {
        (0..3).for_each(|axis| lanes[axis][lane] = target.position[axis]);
    }
    let x = f64x8::load_array_ref(simd, &lanes[0]);
    let y = f64x8::load_array_ref(simd, &lanes[1]);
    let z = f64x8::load_array_ref(simd, &lanes[2]);
    let zero = f64x8::splat(simd, 0.0);
    let (mut sum_x, mut sum_y, mut sum_z) = (zero, zero, zero);
    for PointSource { position, strength } in sources {
        let (dx, dy, dz) = (x - position.x, y - position.y, z - position.z);
        let square = dx * dx + dy * dy + dz * dz + squared_softening;
        let cube = square * square.sqrt();
        let weight = cube.simd_gt(zero).select(f64x8::splat(simd, *strength) / cube, zero);
        (sum_x, sum_y, sum_z) = (sum_x - dx * weight, sum_y - dy * weight, sum_z - dz * weight);
    }
    sum_x.store_array(&mut lanes[0]);
    sum_y.store_array(&mut lanes[1]);
    sum_z.store_array(&mut lanes[2]);
    lanes
}

/// The sum of sᵢ·sⱼ / √(d² + softening²) over the pairs i < j with i below `targets`.
pub fn pair_sum(sources: &[PointSource], targets: usize, softening: f64) -> f64 {
    let row = |index: usize| {
        let own = sources[index];
        let term = |other: &PointSource| {
            let square = (other.position - own.position).norm_squared() + softening * softening;
            if square > 0.0 { other.strength / square.sqrt() } else { 0.0 }
        };
        own.strength * sources[index + 1..].iter().map(term).sum::<f64>()
    };
    let rows = (0..targets).into_par_iter().with_min_len(1 + PAIRS_PER_TASK / sources.len().max(1));
    rows.map(row).collect::<Vec<_>>().into_iter().sum()
}
