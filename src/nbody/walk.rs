//! [`Walker`]: goes down the tree for the points of one leaf, its targets, and sums the field at them.
//!
//! A far cell joins the leaf's local expansion. A nearer one is summed at each target by its multipole, and the points of
//! the nearest leaves one by one. The lanes hold a node's children for the first of these, and the targets for the other
//! two. Positions are taken from the middle of the leaf.
//!
//! Each stage is a short loop of its own, since the processor can then overlap its passes.

use super::expansion::LocalExpansion;
use super::list::List;
use super::multipole::Multipole;
use super::opening::{LeafOpening, Separation};
use super::tree::{Lanes, Leaf, Node, Tree};
use super::vectors::{LANES, Vectors, dot, load, minus, plus, scaled, splat_lane, stored};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use std::mem::take;

/// The cells whose distances are found together.
const CELL_BATCH: usize = 64;

/// What is kept of the children of a node that was opened.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Visit<'a> {
    centers: [Lanes; 3],
    far_squares: Lanes,
    /// The inverse distances of those that join the local expansion, and zeros for the rest.
    inverses: Lanes,
    node: &'a Node,
}

impl<'a> Visit<'a> {
    /// Returns the lanes that join the local expansion. That has no potential.
    #[inline(always)]
    fn set<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        node: &'a Node,
        centers: Vectors<S>,
        separation: Separation<S>,
        opening: LeafOpening,
    ) -> u16 {
        (self.node, self.centers, self.far_squares) = (node, stored(centers), *separation.far_squares);
        if POTENTIAL {
            return 0;
        }
        let inverse = inverse_root(dot(centers, centers) + opening.softening_square());
        let is_expanded = separation.is_far & opening.may_expand::<S, DIPOLES>(node, inverse);
        self.inverses = *is_expanded.select(inverse, f32x16::splat(inverse.simd, 0.0));
        is_expanded.to_bitmask() as u16
    }
}

/// The positions of a leaf's points. Stores that cross cache lines would be slow.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Offsets([Lanes; 3]);

/// One thread's working memory.
pub struct Walker<'a> {
    tree: &'a Tree,
    /// The nodes that are opened. Their visits are in the same order, with those of the lowest nodes last.
    upper_nodes: List,
    lowest_nodes: List,
    visits: Vec<Visit<'a>>,
    /// The children that are neither opened nor expanded. See [`child_numbers`].
    cells: List,
    /// The leaves whose points are summed, and the positions of those.
    leaves: List,
    positions: Vec<Offsets>,
}

/// The scaled field and potential at the targets.
pub struct Sums<S: Simd> {
    pub field: Vectors<S>,
    pub potential: f32x16<S>,
}

/// The number of a child is `LANES` times that of its visit, plus its lane.
#[inline(always)]
fn child_numbers<S: Simd>(simd: S, visit: usize) -> u32x16<S> {
    u32x16::load_array_ref(simd, &std::array::from_fn(|lane| lane as u32)) + (visit * LANES) as u32
}

impl<'a> Walker<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let [upper_nodes, lowest_nodes, cells, leaves] = Default::default();
        Self { tree, upper_nodes, lowest_nodes, visits: Vec::new(), cells, leaves, positions: Vec::new() }
    }

    /// The potential is left at zero without `POTENTIAL`.
    #[inline(always)]
    pub fn sum<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        leaf: &Leaf,
        targets: Vectors<S>,
        opening: LeafOpening,
    ) -> Sums<S> {
        let simd = targets[0].simd;
        let zero = f32x16::splat(simd, 0.0);
        let mut sums = Sums { field: [zero; 3], potential: zero };
        self.visit_upper_nodes::<S, DIPOLES, POTENTIAL>(simd, leaf, opening);
        self.visit_lowest_nodes::<S, DIPOLES, POTENTIAL>(simd, leaf, opening);
        if !POTENTIAL {
            sums.field = self.expand::<S, DIPOLES>(simd, targets);
        }
        self.add_cells::<S, DIPOLES, POTENTIAL>(targets, opening.softening_square(), &mut sums);
        self.add_points::<S, POTENTIAL>(leaf, targets, opening.softening_square(), &mut sums);
        sums
    }

    /// Opens nodes level by level.
    #[inline(always)]
    fn visit_upper_nodes<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        simd: S,
        &Leaf { middle, half, .. }: &Leaf,
        opening: LeafOpening,
    ) {
        let nodes = self.tree.nodes.as_slice();
        self.reserve_visits(1);
        (self.upper_nodes.entries[0], self.upper_nodes.count) = (nodes.len() as u32 - 1, 1);
        (self.lowest_nodes.count, self.cells.count) = (0, 0);
        let mut done = 0;
        while done < self.upper_nodes.count {
            let level = done..self.upper_nodes.count;
            done = level.end;
            self.reserve_visits(done);
            // As local values the lists stay in registers.
            let [mut upper, mut lowest, mut cells] =
                [take(&mut self.upper_nodes), take(&mut self.lowest_nodes), take(&mut self.cells)];
            for (number, visit) in level.clone().zip(&mut self.visits[level]) {
                let node = &nodes[upper.entries[number] as usize];
                let centers = node.centers.offsets(simd, &middle);
                let separation = opening.separate_boxes(node, centers, half);
                let (children, far) =
                    (u32x16::load_array_ref(simd, &node.children), separation.is_far.to_bitmask() as u16);
                upper.push(children, node.upper_lanes & !far);
                lowest.push(children, node.lowest_lanes & !far);
                let closed = node.leaf_lanes | (node.upper_lanes | node.lowest_lanes) & far;
                let expanded = visit.set::<S, DIPOLES, POTENTIAL>(node, centers, separation, opening);
                cells.push(child_numbers(simd, number), closed & !expanded);
            }
            [self.upper_nodes, self.lowest_nodes, self.cells] = [upper, lowest, cells];
        }
    }

    #[inline(always)]
    fn visit_lowest_nodes<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        simd: S,
        &Leaf { middle, .. }: &Leaf,
        opening: LeafOpening,
    ) {
        self.reserve_visits(self.visit_count());
        let (nodes, first, mut cells) = (self.tree.nodes.as_slice(), self.upper_nodes.count, take(&mut self.cells));
        for ((number, visit), &index) in (first..).zip(&mut self.visits[first..]).zip(self.lowest_nodes.as_slice()) {
            let node = &nodes[index as usize];
            let centers = node.centers.offsets(simd, &middle);
            let separation = opening.separate_spheres(node, centers);
            let expanded = visit.set::<S, DIPOLES, POTENTIAL>(node, centers, separation, opening);
            cells.push(child_numbers(simd, number), node.leaf_lanes & !expanded);
        }
        self.cells = cells;
    }

    #[inline(always)]
    fn visit_count(&self) -> usize {
        self.upper_nodes.count + self.lowest_nodes.count
    }

    #[inline(always)]
    fn reserve_visits(&mut self, count: usize) {
        if self.visits.len() < count {
            let (zeros, node) = ([0.0; LANES], &self.tree.nodes[0]);
            self.visits.resize(2 * count, Visit { centers: [zeros; 3], far_squares: zeros, inverses: zeros, node });
            for list in [&mut self.upper_nodes, &mut self.lowest_nodes, &mut self.cells, &mut self.leaves] {
                list.entries.resize((2 * count + 1) * LANES, 0);
            }
        }
    }

    /// The field of the local expansion. As a function of its own it has all registers for its sums.
    #[inline(never)]
    fn expand<S: Simd, const DIPOLES: bool>(&self, simd: S, targets: Vectors<S>) -> Vectors<S> {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut expansion = LocalExpansion::new(simd);
                for visit in &self.visits[..self.visit_count()] {
                    let inverse = f32x16::load_array_ref(simd, &visit.inverses);
                    let multipoles = Multipole::of_children(simd, visit.node);
                    expansion.add::<DIPOLES>(&multipoles, scaled(load(simd, &visit.centers), inverse), inverse);
                }
                expansion.field_at(targets)
            },
        )
    }

    /// Adds the multipoles of the cells that are far from each target. The others are leaves, and are listed.
    #[inline(always)]
    fn add_cells<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        targets: Vectors<S>,
        softening_square: f32,
        sums: &mut Sums<S>,
    ) {
        let simd = sums.potential.simd;
        let zero = f32x16::splat(simd, 0.0);
        let (mut inverses, mut far_numbers) = ([zero; CELL_BATCH], [0; CELL_BATCH]);
        let (visits, leaves, mut leaf_count) = (self.visits.as_slice(), self.leaves.entries.as_mut_slice(), 0);
        let child = |number: u32| (&visits[number as usize / LANES], number as usize % LANES);
        for numbers in self.cells.as_slice().chunks(CELL_BATCH) {
            let mut far_count = 0;
            for &number in numbers {
                let (visit, lane) = child(number);
                let apart = minus(splat_lane(simd, &visit.centers, lane), targets);
                let square = dot(apart, apart);
                let is_near = square.simd_lt(visit.far_squares[lane]).any_true();
                // It is written to both lists and counted in one, which is faster than a branch that cannot be predicted.
                (inverses[far_count], far_numbers[far_count]) = (inverse_root(square + softening_square), number);
                leaves[leaf_count] = visit.node.children[lane];
                far_count += usize::from(!is_near);
                leaf_count += usize::from(is_near);
            }
            for (&inverse, &number) in inverses[..far_count].iter().zip(&far_numbers) {
                let (visit, lane) = child(number);
                let apart = minus(splat_lane(simd, &visit.centers, lane), targets);
                let multipole = Multipole::of_child(simd, visit.node, lane);
                let (field, potential) = multipole.field::<DIPOLES>(scaled(apart, inverse), inverse);
                sums.field = plus(sums.field, field);
                if POTENTIAL {
                    sums.potential += dot(apart, apart).simd_gt(zero).select(potential, zero);
                }
            }
        }
        self.leaves.count = leaf_count;
    }

    #[inline(always)]
    fn add_points<S: Simd, const POTENTIAL: bool>(
        &mut self,
        &Leaf { middle, .. }: &Leaf,
        targets: Vectors<S>,
        softening_square: f32,
        sums: &mut Sums<S>,
    ) {
        let simd = sums.potential.simd;
        let zero = f32x16::splat(simd, 0.0);
        let leaves = self.leaves.as_slice().iter().map(|&index| &self.tree.leaves[index as usize]);
        self.positions.resize(self.positions.len().max(leaves.len()), Offsets::default());
        for (Offsets(positions), near) in self.positions.iter_mut().zip(leaves.clone()) {
            *positions = stored(near.positions.offsets(simd, &middle));
        }
        for (Offsets(positions), near) in self.positions.iter().zip(leaves) {
            for (lane, &strength) in near.strengths.iter().enumerate() {
                let away @ [x, y, z] = minus(targets, splat_lane(simd, positions, lane));
                let square = (x * x + softening_square) + (y * y + z * z);
                let weight = f32x16::splat(simd, strength) / (square * square.sqrt());
                sums.field = minus(sums.field, scaled(away, weight));
                if POTENTIAL {
                    sums.potential += dot(away, away).simd_gt(zero).select(weight * square, zero);
                }
            }
        }
    }
}

#[inline(always)]
fn inverse_root<S: Simd>(squares: f32x16<S>) -> f32x16<S> {
    f32x16::splat(squares.simd, 1.0) / squares.sqrt()
}
