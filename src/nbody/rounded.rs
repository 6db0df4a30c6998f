//! [`RoundedPoints`]: points whose coordinates are whole numbers, which are quick to count and to divide by a plane.

use super::point::PointSource;
use super::vectors::LANES;
use crate::geometry::Aabb;
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

/// The longest side of the box around the points is cut into this many steps.
const STEPS: f64 = (1 << 30) as f64;
/// The axes lean by this much, so that the points of a lattice share no coordinate and a plane can pass between any.
const SHEAR: f64 = 0.0213;
/// The column of the indices, after those of the three axes.
const INDICES: usize = 3;

pub struct RoundedPoints {
    /// Four columns of the same length, each with room for a vector after its last point.
    columns: Vec<i32>,
    count: usize,
}

impl RoundedPoints {
    #[inline(always)]
    fn zeros(count: usize) -> Self {
        Self { columns: vec![0; 4 * (count.next_multiple_of(LANES) + LANES)], count }
    }

    pub fn new(points: &[PointSource], indices: &[u32]) -> Self {
        let position = |index: &u32| points[*index as usize].position;
        let bounds = Aabb::of(indices.iter().map(position));
        let (mut rounded, factor) = (Self::zeros(indices.len()), STEPS / bounds.size().max());
        let [xs, ys, zs, numbers] = rounded.columns_mut();
        for (place, index) in indices.iter().enumerate() {
            let steps = (position(index) - bounds.min) * factor;
            let sheared = steps + (steps.yzx() + steps.zxy() * SHEAR) * SHEAR;
            [xs[place], ys[place], zs[place]] = sheared.map(|it| it as i32).into();
            numbers[place] = index.cast_signed();
        }
        rounded
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn indices(&self) -> impl Iterator<Item = u32> {
        self.column(INDICES)[..self.count].iter().map(|index| index.cast_unsigned())
    }

    #[inline(always)]
    fn column(&self, number: usize) -> &[i32] {
        &self.columns[number * (self.columns.len() / 4)..][..self.count.next_multiple_of(LANES)]
    }

    #[inline(always)]
    fn columns_mut(&mut self) -> [&mut [i32]; 4] {
        let length = self.columns.len() / 4;
        let (first, second) = self.columns.split_at_mut(2 * length);
        let ((xs, ys), (zs, indices)) = (first.split_at_mut(length), second.split_at_mut(length));
        [xs, ys, zs, indices]
    }

    /// The axis along which the points spread most, with their least and their greatest coordinate on it.
    #[inline(always)]
    pub fn longest_side<S: Simd>(&self, simd: S) -> (usize, [i32; 2]) {
        let mut longest = (0, [0; 2]);
        for axis in 0..3 {
            let column = &self.column(axis)[..self.count];
            let mut least = i32x16::from_slice(simd, &column[self.count - LANES..]);
            let mut most = least;
            for values in column.as_chunks().0 {
                let values = i32x16::load_array_ref(simd, values);
                (least, most) = (least.min(values), most.max(values));
            }
            let (least, most) = (least.reduce_min(), most.reduce_max());
            if most - least > longest.1[1] - longest.1[0] {
                longest = (axis, [least, most]);
            }
        }
        longest
    }

    #[inline(always)]
    pub fn count_below<S: Simd>(&self, simd: S, axis: usize, plane: i32) -> usize {
        let (mut count, mut lanes) = (0, 0);
        for values in self.column(axis).as_chunks().0 {
            lanes = i32x16::load_array_ref(simd, values).simd_lt(plane).to_bitmask();
            count += lanes.count_ones();
        }
        (count - (lanes >> ((self.count - 1) % LANES + 1)).count_ones()) as usize
    }

    /// Returns the points below a plane, of which there are `below`, and the rest. The greater part stays in place, so that
    /// the memory does not grow with the depth of a tree.
    #[inline(always)]
    pub fn split<S: Simd>(mut self, simd: S, axis: usize, plane: i32, below: usize) -> [Self; 2] {
        let (count, is_lower_moved) = (self.count, 2 * below < self.count);
        let mut moved = Self::zeros(below.min(count - below));
        let (mut sources, mut targets, mut counts) = (self.columns_mut(), moved.columns_mut(), [0; 2]);
        for first in (0..count).step_by(LANES) {
            let lower = i32x16::from_slice(simd, &sources[axis][first..][..LANES]).simd_lt(plane).to_bitmask();
            let used = (1 << (count - first).min(LANES)) - 1;
            let leaving = used & if is_lower_moved { lower } else { !lower };
            let [stays, leaves] = [mask32x16::from_bitmask(simd, !leaving), mask32x16::from_bitmask(simd, leaving)];
            for (source, target) in sources.iter_mut().zip(&mut targets) {
                let values = i32x16::from_slice(simd, &source[first..][..LANES]);
                values.compress(stays).store_slice(&mut source[counts[0]..][..LANES]);
                values.compress(leaves).store_slice(&mut target[counts[1]..][..LANES]);
            }
            counts[1] += leaving.count_ones() as usize;
            counts[0] = first + LANES - counts[1];
        }
        self.count -= moved.count;
        if is_lower_moved { [moved, self] } else { [self, moved] }
    }
}
