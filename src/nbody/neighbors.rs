//! [`NeighborGrid`] finds the points within a fixed range of each point, by a sorted grid of cells of that size.

use crate::base::math::Vec3;
use rayon::prelude::*;
use std::ops::Range;

/// A cell's three coordinates share a key, with this many bits for each. Cells beyond them are merged with the last.
const AXIS_BITS: u32 = 21;
const LAST_CELL: f64 = ((1 << AXIS_BITS) - 2) as f64;

pub struct NeighborGrid {
    /// The index that each point was given with. Points are numbered here by their places in this list, in which those
    /// of a row of cells along x lie together.
    pub order: Vec<u32>,
    keys: Vec<u64>,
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
        let axes = [0, 1, 2].map(|axis| order.iter().map(|&index| points[index as usize][axis]).collect());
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
            found.resize(found.len().max(rows.iter().map(Range::len).sum()), 0);
        }
        let ([xs, ys, zs], limit, mut count) = (&self.axes, self.range * self.range, 0);
        let (x, y, z) = (xs[place], ys[place], zs[place]);
        for row in rows.iter() {
            let others = xs[row.clone()].iter().zip(&ys[row.clone()]).zip(&zs[row.clone()]).zip(row.clone());
            for (((other_x, other_y), other_z), other) in others {
                let square = (other_x - x).powi(2) + (other_y - y).powi(2) + (other_z - z).powi(2);
                found[count] = other as u32;
                count += usize::from((square <= limit) & (other != place));
            }
        }
        &found[..count]
    }
}
