//! [`Sampler`]: the random numbers of one path, which are spread evenly over the paths of a pixel.
//!
//! Each pair of numbers is a point of the two-dimensional Sobol sequence, shuffled and Owen-scrambled by hashes (Burley
//! 2020, "Practical hash-based Owen scrambling"). They depend only on the seed, the pixel and the path's number.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

pub struct Sampler {
    key: u32,
    reversed_index: u32,
}

/// Mixes the bits of a number (Wellons 2018, "Prospecting for hash functions").
pub fn hash(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

#[inline(always)]
fn hash_lanes<S: Simd>(x: u32x8<S>) -> u32x8<S> {
    let x = (x ^ (x >> 16)) * 0x7feb_352d;
    let x = (x ^ (x >> 15)) * 0x846c_a68b;
    x ^ (x >> 16)
}

/// A permutation in which each bit depends only on those below it (Vegdahl 2021, "Building a better LK hash"). Applied
/// to a number's bits in reverse, it is an Owen scramble.
#[inline(always)]
fn permute<S: Simd>(x: u32x8<S>, seed: u32x8<S>) -> u32x8<S> {
    let x = ((x ^ (x * 0x3d20_adea)) + seed) * ((seed >> 16) | 1);
    let x = x ^ (x * 0x0552_6c56);
    x ^ (x * 0x53a2_2864)
}

impl Sampler {
    #[inline(always)]
    pub fn new(pixel_key: u32, index: u32) -> Self {
        Self { key: pixel_key, reversed_index: index.reverse_bits() }
    }

    /// The next four pairs of numbers, each from 0 up to 1.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S) -> [f32; 8] {
        self.key = self.key.wrapping_add(16);
        let shuffles = hash_lanes(u32x8::load_array(simd, [0, 0, 1, 1, 2, 2, 3, 3]) + self.key);
        let scrambles = hash_lanes(u32x8::load_array(simd, [4, 5, 6, 7, 8, 9, 10, 11]) + self.key);
        let mut bits = permute(u32x8::splat(simd, self.reversed_index), shuffles).reverse_bits();
        // The index is the first coordinate with its bits reversed. For the second, it is multiplied by Pascal's
        // triangle modulo 2, which takes five steps.
        let second = u32x8::load_array(simd, [0, !0, 0, !0, 0, !0, 0, !0]);
        bits ^= (bits >> 1) & (second & 0x5555_5555);
        bits ^= (bits >> 2) & (second & 0x3333_3333);
        bits ^= (bits >> 4) & (second & 0x0f0f_0f0f);
        bits ^= (bits >> 8) & (second & 0x00ff_00ff);
        bits ^= (bits >> 16) & second;
        let whole: f32x8<S> = (permute(bits, scrambles).reverse_bits() >> 8).cast_signed().to_float();
        (whole * (1.0 / (1 << 24) as f32)).to_array()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::{dispatch, level};

    #[test]
    fn each_pair_has_one_point_in_each_cell_of_any_shape() {
        let points: Vec<[f32; 8]> =
            (64..128).map(|index| dispatch!(level(), simd => Sampler::new(hash(7), index).next(simd))).collect();
        for (pair, columns) in (0..4).flat_map(|pair| [1.0, 4.0, 8.0, 64.0].map(|columns| (pair, columns))) {
            let cell = |point: &[f32; 8]| {
                [point[2 * pair] * columns, point[2 * pair + 1] * 64.0 / columns].map(|at| at as u32)
            };
            assert_eq!(points.iter().map(cell).collect::<std::collections::BTreeSet<_>>().len(), 64);
        }
    }
}
