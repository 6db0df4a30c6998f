//! [`Noise`] is the OpenSimplex2S noise of the crate fastnoise-lite. [`Noise::at`] asks the crate for one value, and
//! [`Noise::fill`] computes a block of lanes with SIMD, to the same bits.
//!
//! The noise is a sum over the nearby points of two cubic lattices, of which the second lies at the centres of the
//! first one's cells. Each point has a random gradient, whose weight falls to zero with the distance. Of the fourteen
//! points that can be near, at most eight are, so each lane selects its own eight.

use crate::base::simd::{dispatch, level};
use fastnoise_lite::{FastNoiseLite, NoiseType};
use fearless_simd::prelude::*;
use fearless_simd::u8x16;

/// The lattice is indexed by 32-bit integers, so larger coordinates wrap around at this period.
const PERIOD: f64 = 1_048_576.0;

/// The constants of the crate's hash: a prime for each axis, a multiplier, and the second lattice's offset in the seed.
const PRIMES: [i32; 3] = [501_125_321, 1_136_930_381, 1_720_413_743];
const HASH_MULTIPLIER: i32 = 0x27d4_eb2d;
const SECOND_SEED_OFFSET: i32 = 1_293_373;
/// The square of the distance at which a point's weight ends.
const RADIUS_SQUARED: f32 = 0.75;
/// This stretches the sum to the range from −1 to 1.
const SCALE: f32 = 9.046_026;

/// The crate's 64 gradients come in groups of four, of which only four differ. This is where each starts in `GRADIENTS`.
const GROUP_STARTS: [u8; 16] = [0, 4, 8, 0, 4, 8, 0, 4, 8, 0, 4, 8, 0, 4, 8, 12];
#[rustfmt::skip]
const GRADIENTS: [u8; 16] = [
    pack(0, 1, 1), pack(0, -1, 1), pack(0, 1, -1), pack(0, -1, -1),
    pack(1, 0, 1), pack(-1, 0, 1), pack(1, 0, -1), pack(-1, 0, -1),
    pack(1, 1, 0), pack(-1, 1, 0), pack(1, -1, 0), pack(-1, -1, 0),
    pack(1, 1, 0), pack(0, -1, 1), pack(-1, 1, 0), pack(0, -1, -1),
];

/// Gives each component two bits, so that one shuffle of bytes looks up a gradient for every lane.
const fn pack(x: i8, y: i8, z: i8) -> u8 {
    ((x & 3) | ((y & 3) << 2) | ((z & 3) << 4)) as u8
}

pub struct Noise {
    seed: i32,
    scalar: FastNoiseLite,
}

impl Noise {
    pub fn new(seed: i32) -> Self {
        let mut scalar = FastNoiseLite::with_seed(seed);
        scalar.set_noise_type(Some(NoiseType::OpenSimplex2S));
        scalar.set_frequency(Some(1.0));
        Self { seed, scalar }
    }

    pub fn at(&self, point: [f64; 3]) -> f64 {
        let [x, y, z] =
            point.map(|coordinate| if coordinate.abs() < PERIOD { coordinate } else { coordinate % PERIOD });
        f64::from(self.scalar.get_noise_3d(x, y, z)).clamp(-1.0, 1.0)
    }

    /// Writes the noise at as many points as `out` has room for.
    pub fn fill(&self, points: [&[f64]; 3], out: &mut [f64]) {
        dispatch!(level(), simd => self.fill_with(simd, points, out));
    }

    #[inline(always)]
    fn fill_with<S: Simd>(&self, simd: S, [x, y, z]: [&[f64]; 3], out: &mut [f64]) {
        for (index, out) in out.chunks_mut(S::f32s::LEN).enumerate() {
            let start = index * S::f32s::LEN;
            let (x, y, z) = (&x[start..], &y[start..], &z[start..]);
            if out.len() == S::f32s::LEN
                && let Some(axes) = locate(simd, [x, y, z])
            {
                let (low, high) = (sum(simd, self.seed, &axes) * SCALE).widen();
                let (first, second) = out.split_at_mut(S::f64s::LEN);
                low.max(-1.0).min(1.0).store_slice(first);
                high.max(-1.0).min(1.0).store_slice(second);
            } else {
                out.iter_mut().enumerate().for_each(|(lane, out)| *out = self.at([x[lane], y[lane], z[lane]]));
            }
        }
    }
}

/// Where a point lies on one axis, between a near plane of a lattice and a far one.
#[derive(Clone, Copy)]
struct Axis<S: Simd> {
    /// How far the point lies beyond the near plane.
    offset: S::f32s,
    /// The near plane's index times the prime of the axis.
    hash: S::i32s,
    /// What going to the far plane adds to the offset, and to the falloff, which is the radius² less the distance².
    offset_step: S::f32s,
    falloff_step: S::f32s,
    /// The bits of the hash that differ at the far plane.
    hash_step: S::i32s,
}

/// Finds a vector of points in both lattices, unless one of them is beyond the period or is no number.
#[inline(always)]
fn locate<S: Simd>(simd: S, points: [&[f64]; 3]) -> Option<[[Axis<S>; 3]; 2]> {
    let (low, high) = (rotated(simd, points, 0)?, rotated(simd, points, S::f64s::LEN)?);
    let x = locate_on_axis(simd, [low[0], high[0]], PRIMES[0]);
    let y = locate_on_axis(simd, [low[1], high[1]], PRIMES[1]);
    let z = locate_on_axis(simd, [low[2], high[2]], PRIMES[2]);
    Some([[x[0], y[0], z[0]], [x[1], y[1], z[1]]])
}

/// Loads the points from `start` on, and gives them half a turn about the diagonal, as the crate does.
#[inline(always)]
fn rotated<S: Simd>(simd: S, [x, y, z]: [&[f64]; 3], start: usize) -> Option<[S::f64s; 3]> {
    let x = S::f64s::from_slice(simd, &x[start..][..S::f64s::LEN]);
    let y = S::f64s::from_slice(simd, &y[start..][..S::f64s::LEN]);
    let z = S::f64s::from_slice(simd, &z[start..][..S::f64s::LEN]);
    let diagonal = (x + y + z) * (2.0 / 3.0);
    let is_within = x.abs().simd_lt(PERIOD) & y.abs().simd_lt(PERIOD) & z.abs().simd_lt(PERIOD);
    is_within.all_true().then_some([diagonal - x, diagonal - y, diagonal - z])
}

/// This is the crate's floor, which puts a negative whole number into the cell below it.
#[inline(always)]
fn cell_of<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    x.trunc() + x.simd_lt(0.0).select(S::f64s::splat(simd, -1.0), S::f64s::splat(simd, 0.0))
}

#[inline(always)]
fn locate_on_axis<S: Simd>(simd: S, [low, high]: [S::f64s; 2], prime: i32) -> [Axis<S>; 2] {
    let (low_cell, high_cell) = (cell_of(simd, low), cell_of(simd, high));
    let fraction = (low - low_cell).narrow(high - high_cell);
    let below = low_cell.narrow(high_cell).to_int::<S::i32s>() * prime;
    let above = below + prime;
    let is_upper = (-fraction - 0.5).simd_le(-1.0);
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let side = is_upper.select(-one, one);
    let (corner, center) = (fraction + is_upper.select(-one, zero), fraction - 0.5);
    let falloff_step = (side + side) * center;
    [
        Axis {
            offset: corner,
            hash: is_upper.select(above, below),
            offset_step: -side,
            falloff_step,
            hash_step: above ^ below,
        },
        Axis {
            offset: center,
            hash: above,
            offset_step: side,
            falloff_step: -falloff_step - 1.0,
            hash_step: above ^ is_upper.select(above + prime, below),
        },
    ]
}

/// A point of a lattice, as seen from the point at which the noise is wanted.
#[derive(Clone, Copy)]
struct Vertex<S: Simd> {
    offset: [S::f32s; 3],
    falloff: S::f32s,
    hash: S::i32s,
}

/// Adds the terms in the crate's order, on which the rounding depends.
#[inline(always)]
fn sum<S: Simd>(simd: S, seed: i32, [first, second]: &[[Axis<S>; 3]; 2]) -> S::f32s {
    let nearest = [nearest(simd, seed, first), nearest(simd, seed.wrapping_add(SECOND_SEED_OFFSET), second)];
    let mut sum = term(simd, nearest[0]) + term(simd, nearest[1]);
    macro_rules! add_neighbours {
        ($axis:literal) => {{
            let is_first_along = (first[$axis].falloff_step + nearest[0].falloff).simd_gt(0.0);
            let (is_near, term) = neighbour::<S, $axis>(simd, nearest[0], first, is_first_along);
            sum = is_near.select(sum + term, sum);
            let is_along = !is_first_along & (second[$axis].falloff_step + nearest[1].falloff).simd_gt(0.0);
            let (is_near, term) = neighbour::<S, $axis>(simd, nearest[1], second, is_along);
            sum = is_along.select(sum + term, sum);
            (is_near & !is_along, term)
        }};
    }
    for (is_due, term) in [add_neighbours!(0), add_neighbours!(1), add_neighbours!(2)] {
        sum = is_due.select(sum + term, sum);
    }
    sum
}

#[inline(always)]
fn nearest<S: Simd>(simd: S, seed: i32, [x, y, z]: &[Axis<S>; 3]) -> Vertex<S> {
    Vertex {
        offset: [x.offset, y.offset, z.offset],
        falloff: S::f32s::splat(simd, RADIUS_SQUARED) - x.offset * x.offset - y.offset * y.offset - z.offset * z.offset,
        hash: x.hash ^ y.hash ^ z.hash ^ seed,
    }
}

/// Takes the nearest vertex's neighbour along an axis, or else the one diagonally across the other two axes. Returns
/// whether it is near enough to count, and if so its term.
#[inline(always)]
fn neighbour<S: Simd, const AXIS: usize>(
    simd: S,
    mut vertex: Vertex<S>,
    axes: &[Axis<S>; 3],
    is_along: S::mask32s,
) -> (S::mask32s, S::f32s) {
    let (next, last, zero) = ((AXIS + 1) % 3, (AXIS + 2) % 3, S::f32s::splat(simd, 0.0));
    vertex.falloff += is_along.select(axes[AXIS].falloff_step, axes[next].falloff_step + axes[last].falloff_step);
    let is_near = vertex.falloff.simd_gt(0.0);
    if !is_near.any_true() {
        return (is_near, zero);
    }
    vertex.offset[AXIS] += is_along.select(axes[AXIS].offset_step, zero);
    vertex.offset[next] += is_along.select(zero, axes[next].offset_step);
    vertex.offset[last] += is_along.select(zero, axes[last].offset_step);
    vertex.hash ^= is_along.select(axes[AXIS].hash_step, axes[next].hash_step ^ axes[last].hash_step);
    (is_near, term(simd, vertex))
}

/// Returns what a vertex adds to the noise.
#[inline(always)]
fn term<S: Simd>(simd: S, Vertex { offset: [x, y, z], falloff, hash }: Vertex<S>) -> S::f32s {
    let hash = hash * HASH_MULTIPLIER;
    let index = (hash ^ (hash >> 15)) >> 2;
    let gradient = look_up(simd, GRADIENTS, (look_up(simd, GROUP_STARTS, (index >> 2) & 15) | (index & 3)) & 15);
    let slope = x * ((gradient << 30) >> 30).to_float::<S::f32s>()
        + y * ((gradient << 28) >> 30).to_float::<S::f32s>()
        + z * ((gradient << 26) >> 30).to_float::<S::f32s>();
    (falloff * falloff) * (falloff * falloff) * slope
}

/// Only the lowest byte of each lane of the result has a meaning.
#[inline(always)]
fn look_up<S: Simd>(simd: S, table: [u8; 16], index: S::i32s) -> S::i32s {
    S::u8s::block_splat(u8x16::load_array(simd, table)).swizzle_dyn_within_blocks(index.to_bytes()).bitcast()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns coordinates on and between the planes of both lattices, of all magnitudes, and the special values.
    fn coordinates() -> Vec<f64> {
        let steps =
            [0.25, 0.0137, 1.0 / 3.0, 611.7].into_iter().flat_map(|step| (-500..500).map(move |n| f64::from(n) * step));
        let special = [-0.0, 1e-44, -1e-300, 0.499_999_97, PERIOD - 0.5, -PERIOD, 1e300, f64::INFINITY, f64::NAN];
        steps.chain(special).collect()
    }

    #[test]
    fn a_block_has_the_same_bits_as_single_points() {
        let x = coordinates();
        let mut out = x.clone();
        for (seed, stride) in [0, 5, -77, i32::MAX].into_iter().flat_map(|seed| (0..40).map(move |n| (seed, n))) {
            let noise = Noise::new(seed);
            let shuffled = |stride: usize| (0..x.len()).map(|i| x[(500 + i * stride) % x.len()]).collect::<Vec<_>>();
            let (y, z) = (shuffled(stride), shuffled(stride / 2 * 7));
            noise.fill([&x, &y, &z], &mut out);
            for (i, got) in out.iter().enumerate() {
                let (point, want) = ([x[i], y[i], z[i]], noise.at([x[i], y[i], z[i]]));
                assert!(got.to_bits() == want.to_bits() || (got.is_nan() && want.is_nan()), "{point:?}: {got}, {want}");
            }
        }
    }
}
