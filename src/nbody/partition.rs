//! [`Partition`]: the order in which a k-d tree has its points, and its leaves.
//!
//! A cell is split near the middle of its longest side, which follows clumps and strays. The plane is moved a little, so
//! that the points on one side of it fill whole nodes or whole leaves, and so the SIMD lanes.

use super::point::PointSource;
use super::rounded::RoundedPoints;
use super::vectors::LANES;
use crate::base::simd::{dispatch, level};
use crate::geometry::Aabb;
use fearless_simd::Simd;
use std::ops::Range;

/// A plane moves from the middle by at most this part of the side.
const MAX_SHIFT: f64 = 0.3;
/// It has about this many places to choose from for each point. So it does not shave points off a much denser clump, whose
/// distances would lose their digits in a large leaf.
const PLANES_PER_POINT: usize = 1024;
/// A cell's points are rounded anew if its longest side has fewer steps than this.
const MIN_STEPS: i32 = 1 << 12;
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

#[derive(Clone, Default)]
pub struct Partition {
    /// The indices of the points. Those of each cell lie together.
    pub order: Vec<u32>,
    /// Each leaf's part of `order`.
    pub leaves: Vec<Span>,
}

impl Partition {
    /// There must be at least one point.
    pub fn new(points: &[PointSource]) -> Self {
        let mut partition = Self { order: Vec::with_capacity(points.len()), leaves: Vec::new() };
        partition.add(points, RoundedPoints::new(points, &Vec::from_iter(0..points.len() as u32)), 0, 0);
        partition
    }

    /// The indices of each leaf's points.
    pub fn leaf_points(&self) -> impl Iterator<Item = &[u32]> {
        self.leaves.iter().map(|leaf| &self.order[leaf.points()])
    }

    fn add(&mut self, points: &[PointSource], cell: RoundedPoints, depth: u8, split_depth: u8) {
        let count = cell.count();
        if count <= LANES {
            self.leaves.push(Span { first: self.order.len() as u32, count: count as u8, split_depth });
            return self.order.extend(cell.indices());
        }
        let [lower, upper] = split(points, cell, depth);
        if count > PARALLEL_POINTS && rayon::current_num_threads() > 1 {
            let mut later = Self::default();
            rayon::join(
                || self.add(points, lower, depth + 1, split_depth),
                || later.add(points, upper, depth + 1, depth),
            );
            let moved = |span: Span| Span { first: span.first + self.order.len() as u32, ..span };
            self.leaves.extend(later.leaves.into_iter().map(moved));
            self.order.append(&mut later.order);
        } else {
            self.add(points, lower, depth + 1, split_depth);
            self.add(points, upper, depth + 1, depth);
        }
    }
}

fn split(points: &[PointSource], cell: RoundedPoints, depth: u8) -> [RoundedPoints; 2] {
    let try_split = |cell| dispatch!(level(), simd => split_near_middle(simd, cell));
    let halves = if depth < MAX_MIDPOINT_DEPTH {
        try_split(cell).or_else(|cell| try_split(RoundedPoints::new(points, &Vec::from_iter(cell.indices()))))
    } else {
        Err(cell)
    };
    halves.unwrap_or_else(|cell| split_at_median(points, cell.indices().collect()))
}

/// Gives the cell back if it is too small for the steps to which its points were rounded.
#[inline(always)]
fn split_near_middle<S: Simd>(simd: S, cell: RoundedPoints) -> Result<[RoundedPoints; 2], RoundedPoints> {
    let (axis, [least, most]) = cell.longest_side(simd);
    if most - least < MIN_STEPS {
        return Err(cell);
    }
    let (middle, shift) = (least.midpoint(most), (MAX_SHIFT * f64::from(most - least)) as i32);
    let (mut low, mut high) = (middle - shift, middle + shift);
    let (mut plane, mut below) = (middle, cell.count_below(simd, axis, middle));
    let possible = cell.count_below(simd, axis, low)..=cell.count_below(simd, axis, high);
    let filling = |unit: usize| {
        let counts = [0, cell.count() % unit].map(|rest| rest + below.saturating_sub(rest) / unit * unit);
        let counts = counts.into_iter().flat_map(|count| [count, count + unit]);
        counts.filter(|count| possible.contains(count)).min_by_key(|count| count.abs_diff(below))
    };
    let wanted = filling(LANES * LANES).or_else(|| filling(LANES)).unwrap_or(below);
    let resolution = (most - least) as usize / PLANES_PER_POINT / cell.count();
    while below != wanted && (high - low) as usize > resolution {
        (low, high) = if below < wanted { (plane + 1, high) } else { (low, plane) };
        plane = low.midpoint(high);
        below = cell.count_below(simd, axis, plane);
    }
    Ok(cell.split(simd, axis, plane, below))
}

fn split_at_median(points: &[PointSource], mut indices: Vec<u32>) -> [RoundedPoints; 2] {
    let position = |index: &u32| points[*index as usize].position;
    let axis = Aabb::of(indices.iter().map(position)).size().imax();
    indices.sort_by(|a, b| position(a)[axis].total_cmp(&position(b)[axis]));
    let (lower, upper) = indices.split_at((indices.len() / 2).next_multiple_of(LANES));
    [lower, upper].map(|half| RoundedPoints::new(points, half))
}
