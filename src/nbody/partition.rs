//! [`Partition`]: the order in which a k-d tree has its points, and its leaves.
//!
//! Large cells are halved in space, which follows clumps and strays. Small ones are split by count, so that their
//! leaves fill the SIMD lanes.

use super::point::PointSource;
use crate::base::math::Vec3;
use crate::base::simd::{dispatch, level};
use crate::geometry::Aabb;
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use std::ops::Range;

/// The most points in a leaf.
pub const LANES: usize = 16;
/// A cell with no more points than this is split by count.
const BALANCED_POINTS: usize = 8 * LANES;
/// The most halvings that one counting sort makes.
const MAX_HALVINGS: u32 = 12;
/// The two halves of a cell with more points than this are split side by side.
const PARALLEL_POINTS: usize = 4096;
/// Below this depth, cells are split at the median, so that no spread of the points can make the tree a chain.
const MAX_MIDPOINT_DEPTH: u8 = 64;

#[derive(Clone, Copy)]
pub struct Span {
    first: u32,
    count: u8,
    /// The depth of the cell whose split lies between this leaf and the one before. These give the shape of the tree.
    pub split_depth: u8,
}

impl Span {
    pub fn points(self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.count)
    }
}

#[derive(Default)]
pub struct Partition {
    /// The indices of the points. Those of each cell lie together.
    pub order: Vec<u32>,
    /// Each leaf's part of `order`.
    pub leaves: Vec<Span>,
}

/// The points of one cell.
struct Part<'a> {
    points: &'a [PointSource],
    order: &'a mut [u32],
    first: usize,
    depth: u8,
    split_depth: u8,
}

impl Partition {
    /// There must be at least one point.
    pub fn new(points: &[PointSource]) -> Self {
        let (mut order, mut leaves) = ((0..points.len() as u32).collect::<Vec<_>>(), Vec::new());
        Part { points, order: &mut order, first: 0, depth: 0, split_depth: 0 }.add_leaves(&[], &mut leaves);
        Self { order, leaves }
    }
}

impl Part<'_> {
    fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.order.iter().map(|&index| self.points[index as usize].position)
    }

    /// If the points are already sorted into buckets, `starts` has where each begins.
    fn add_leaves(mut self, starts: &[u32], leaves: &mut Vec<Span>) {
        let count = self.order.len();
        if count <= BALANCED_POINTS {
            let sides = Aabb::of(self.positions()).size();
            return self.add_full_leaves(sides, leaves);
        }
        if starts.len() < 2 {
            let starts = self.sort();
            return self.add_leaves(&starts, leaves);
        }
        let (lower_starts, upper_starts) = starts.split_at(starts.len() / 2);
        let below = (upper_starts[0] - lower_starts[0]) as usize;
        if below == 0 || below == count {
            return self.add_leaves(if below == 0 { upper_starts } else { lower_starts }, leaves);
        }
        let [lower, upper] = self.split_at(below);
        if count > PARALLEL_POINTS && rayon::current_num_threads() > 1 {
            let mut later = Vec::new();
            rayon::join(|| lower.add_leaves(lower_starts, leaves), || upper.add_leaves(upper_starts, &mut later));
            leaves.append(&mut later);
        } else {
            lower.add_leaves(lower_starts, leaves);
            upper.add_leaves(upper_starts, leaves);
        }
    }

    /// Sorts the points into at least two buckets that are not empty, and returns where each bucket begins.
    fn sort(&mut self) -> Vec<u32> {
        let (bounds, count) = (Aabb::of(self.positions()), self.order.len());
        if self.depth < MAX_MIDPOINT_DEPTH {
            let starts = self.sort_by_halving(bounds, (count / 4).ilog2().min(MAX_HALVINGS));
            if (1..count).contains(&(starts[starts.len() / 2] as usize)) {
                return starts;
            }
        }
        let coordinate = |index: &u32| self.points[*index as usize].position[bounds.size().imax()];
        self.order.sort_by(|a, b| coordinate(a).total_cmp(&coordinate(b)));
        vec![0, count as u32 / 2]
    }

    /// Halves the box across its longest side, so many times over. A bucket's number has a bit for each halving.
    fn sort_by_halving(&mut self, bounds: Aabb, halvings: u32) -> Vec<u32> {
        // For each axis, this has the bits that each slice across it adds to the number.
        let (mut slice_bits, mut sides) = ([(); 3].map(|()| vec![0u16]), bounds.size());
        for bit in (0..halvings).rev() {
            let axis = sides.imax();
            sides[axis] *= 0.5;
            slice_bits[axis] = slice_bits[axis].iter().flat_map(|&bits| [bits, bits | 1 << bit]).collect();
        }
        let factors = sides.map(|side| 1.0 / side);
        let bucket = |position: Vec3| {
            let slices = (position - bounds.min).component_mul(&factors);
            let bits = |axis: usize| slice_bits[axis][(slices[axis] as u16 as usize).min(slice_bits[axis].len() - 1)];
            bits(0) | bits(1) | bits(2)
        };
        let buckets: Vec<u16> = self.positions().map(bucket).collect();
        let mut starts = vec![0; 1 << halvings];
        buckets.iter().for_each(|&bucket| starts[usize::from(bucket)] += 1);
        let mut total = 0;
        starts.iter_mut().for_each(|end| (total, *end) = (total + *end, total + *end));
        let unsorted = self.order.to_vec();
        for (index, bucket) in unsorted.into_iter().zip(buckets).rev() {
            starts[usize::from(bucket)] -= 1;
            self.order[starts[usize::from(bucket)] as usize] = index;
        }
        starts
    }

    /// Makes the fewest leaves that hold the points, which lie in a box with about these sides.
    fn add_full_leaves(mut self, sides: Vec3, leaves: &mut Vec<Span>) {
        let count = self.order.len();
        if count <= LANES {
            return leaves.push(Span { first: self.first as u32, count: count as u8, split_depth: self.split_depth });
        }
        let (axis, leaf_count) = (sides.imax(), count.div_ceil(LANES));
        dispatch!(level(), simd => self.sort_few(simd, axis));
        let below = count * (leaf_count / 2) / leaf_count;
        let ends = [[0, below - 1], [below, count - 1]]
            .map(|places| places.map(|place| self.points[self.order[place] as usize].position[axis]));
        for (part, [low, high]) in self.split_at(below).into_iter().zip(ends) {
            let mut sides = sides;
            sides[axis] = high - low;
            part.add_full_leaves(sides, leaves);
        }
    }

    /// Sorts along an axis by counting the lesser keys of each point, which takes no branch.
    #[inline(always)]
    fn sort_few<S: Simd>(&mut self, simd: S, axis: usize) {
        let (mut keys, mut indices, count) = ([0; BALANCED_POINTS], [0; BALANCED_POINTS], self.order.len());
        indices[..count].copy_from_slice(self.order);
        let origin = self.points[indices[0] as usize].position[axis];
        keys.iter_mut()
            .zip(self.positions())
            .for_each(|(key, at)| *key = ((at[axis] - origin) as f32).to_bits() as i32);
        // The keys are in the order of the numbers, and their differences fit. Their last bits make way for the place, so
        // that no two are equal.
        for (place, key) in keys.iter_mut().enumerate() {
            *key = (*key ^ (*key >> 31 & i32::MAX)) >> 1 & -(BALANCED_POINTS as i32) | place as i32;
        }
        for (own, indices) in keys.as_chunks::<LANES>().0.iter().zip(indices[..count].chunks(LANES)) {
            let (own, mut ranks) = (i32x16::load_array_ref(simd, own), i32x16::splat(simd, 0));
            for &key in &keys[..count] {
                ranks -= (i32x16::splat(simd, key) - own) >> 31;
            }
            indices.iter().zip(*ranks).for_each(|(&index, rank)| self.order[rank as usize] = index);
        }
    }

    #[inline(always)]
    fn split_at(self, below: usize) -> [Self; 2] {
        let Self { points, order, first, depth, split_depth } = self;
        let (lower, upper) = order.split_at_mut(below);
        [
            Self { points, order: lower, first, depth: depth + 1, split_depth },
            Self { points, order: upper, first: first + below, depth: depth + 1, split_depth: depth },
        ]
    }
}
