//! [`NeighborGrid`] finds the points within a fixed range of each point, by a sorted grid of cells of that size.

use crate::base::math::Vec3;
use crate::base::simd::{dispatch, level};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask32x8, u32x8};
use rayon::prelude::*;
use std::ops::Range;

const LANES: usize = 8;
/// A cell's three coordinates share a key, with this many bits for each. Cells beyond them are merged with the last.
const AXIS_BITS: u32 = 21;
const LAST_CELL: f64 = ((1 << AXIS_BITS) - 2) as f64;

pub struct NeighborGrid {
    /// The index that each point was given with. Points are numbered here by their places in this list, in which those
    /// of a row of cells along x lie together.
    pub order: Vec<u32>,
    keys: Vec<u64>,
    /// The coordinates, followed by zeros that fill the last vector.
    axes: [Vec<f64>; 3],
    range: f64,
}

/// The working memory of a search. It is quickest when the points are asked for in their order.
#[derive(Default)]
pub struct NeighborSearch {
    key: u64,
    /// The points in the cells around the one of that key.
    rows: Vec<Range<usize>>,
    found: Vec<u32>,
}

impl NeighborGrid {
    /// The range may be infinite.
    pub fn new(points: impl ExactSizeIterator<Item = Vec3>, range: f64) -> Self {
        let points: Vec<Vec3> = points.collect();
        // The grid is centred on the median, which a few strays do not move.
        let center = Vec3::from_fn(|axis, _| {
            let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
            if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(points.len() / 2, f64::total_cmp).1 }
        });
        let key = |point: &Vec3| {
            let cell = (point - center).map(|x| (x / range + 0.5 * LAST_CELL + 0.5).clamp(1.0, LAST_CELL) as u64);
            (cell.z << AXIS_BITS | cell.y) << AXIS_BITS | cell.x
        };
        let mut sorted: Vec<(u64, u32)> = points.iter().map(key).zip(0..).collect();
        sorted.par_sort_unstable();
        let (keys, order): (Vec<u64>, Vec<u32>) = sorted.into_iter().unzip();
        let axes =
            [0, 1, 2].map(|axis| order.iter().map(|&index| points[index as usize][axis]).chain([0.0; LANES]).collect());
        Self { order, keys, axes, range }
    }

    /// The places of the other points within range of the one at `place`, in ascending order.
    pub fn neighbors<'a>(&self, place: usize, search: &'a mut NeighborSearch) -> &'a [u32] {
        let NeighborSearch { key, rows, found } = search;
        if rows.is_empty() || *key != self.keys[place] {
            *key = self.keys[place];
            let first_row = key.saturating_sub((1 << AXIS_BITS | 1) << AXIS_BITS | 1);
            let row = |number: u64| {
                let start = first_row + (((number / 3) << AXIS_BITS | (number % 3)) << AXIS_BITS);
                let first = self.keys.partition_point(|&other| other < start);
                first..first + self.keys[first..].partition_point(|&other| other < start + 3)
            };
            *rows = (0..9).map(row).filter(|row| !row.is_empty()).collect();
            found.resize(found.len().max(LANES + rows.iter().map(Range::len).sum::<usize>()), 0);
        }
        let count = dispatch!(level(), simd => self.select_in_range(simd, place, rows, found));
        &found[..count]
    }

    #[inline(always)]
    fn select_in_range<S: Simd>(&self, simd: S, place: usize, rows: &[Range<usize>], found: &mut [u32]) -> usize {
        let ([xs, ys, zs], limit, mut count) = (&self.axes, self.range * self.range, 0);
        let (x, y, z, lanes) = (xs[place], ys[place], zs[place], u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        for row in rows {
            for first in row.clone().step_by(LANES) {
                let dx = f64x8::from_slice(simd, &xs[first..first + LANES]) - x;
                let dy = f64x8::from_slice(simd, &ys[first..first + LANES]) - y;
                let dz = f64x8::from_slice(simd, &zs[first..first + LANES]) - z;
                let in_row = (1 << (row.end - first).min(LANES)) - 1;
                let others = !(1 << place.wrapping_sub(first).min(LANES));
                let near = (dx * dx + dy * dy + dz * dz).simd_le(limit).to_bitmask() & in_row & others;
                (lanes + first as u32)
                    .compress(mask32x8::from_bitmask(simd, near))
                    .store_slice(&mut found[count..count + LANES]);
                count += near.count_ones() as usize;
            }
        }
        count
    }
}
