//! [`Walker`]: goes down the tree for the points of one leaf, its targets, and sums the field at them.
//!
//! A far cell joins the leaf's local expansion. A nearer one is summed at each target by its multipole, and the points of
//! the nearest leaves one by one. The lanes hold a node's children for the first of these, and the targets for the other
//! two. Positions are taken from the middle of the leaf.
//!
//! Each stage is a short loop of its own, since the processor can then overlap its passes.

use super::expansion::LocalExpansion;
use super::multipole::Multipole;
use super::opening::{LeafOpening, squared_gaps};
use super::partition::LANES;
use super::tree::{Lanes, Leaf, Node, Tree};
use super::vectors::{Vectors, dot, load, minus, plus, scaled, splat, splat_lane};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

/// The multipoles whose distances are found together.
const CELL_BATCH: usize = 32;

/// A list that keeps spare room at its end.
#[derive(Default)]
struct List {
    entries: Vec<u32>,
    count: usize,
}

impl List {
    #[inline(always)]
    fn as_slice(&self) -> &[u32] {
        &self.entries[..self.count]
    }

    /// Adds the chosen lanes of a vector, without a branch.
    #[inline(always)]
    fn push<S: Simd>(&mut self, values: u32x16<S>, lanes: u16) {
        let chosen = values.compress(mask32x16::from_bitmask(values.simd, lanes.into()));
        chosen.store_slice(&mut self.entries[self.count..][..LANES]);
        self.count += lanes.count_ones() as usize;
    }
}

/// What is kept of the children of a node that was opened.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Visit {
    centers: [Lanes; 3],
    far_squares: Lanes,
    /// The inverse distances of those that join the local expansion, and zeros for the rest.
    inverses: Lanes,
    far_lanes: u16,
}

/// One thread's working memory.
#[derive(Default)]
pub struct Walker {
    /// The node of each visit.
    opened: List,
    visits: Vec<Visit>,
    /// The children whose multipoles are summed at each target, and the leaves whose points are. See [`child_numbers`].
    cells: List,
    leaves: List,
    /// The three coordinates and the strengths of those points.
    points: [Vec<f32>; 4],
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

impl Walker {
    /// The potential is left at zero without `POTENTIAL`.
    #[inline(always)]
    pub fn sum<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        tree: &Tree,
        leaf: &Leaf,
        targets: Vectors<S>,
        opening: LeafOpening,
    ) -> Sums<S> {
        let simd = targets[0].simd;
        let zero = f32x16::splat(simd, 0.0);
        let mut sums = Sums { field: [zero; 3], potential: zero };
        self.walk(simd, tree, leaf, opening);
        self.list_cells::<S, DIPOLES, POTENTIAL>(simd, tree, opening);
        if !POTENTIAL {
            sums.field = self.expand::<S, DIPOLES>(simd, tree, targets);
        }
        self.accept_leaves(simd, tree, targets, opening);
        let point_count = self.list_points(simd, tree, leaf);
        self.add_cells::<S, DIPOLES, POTENTIAL>(tree, targets, opening.softening_square(), &mut sums);
        self.add_points::<S, POTENTIAL>(point_count, targets, opening.softening_square(), &mut sums);
        sums
    }

    #[inline(always)]
    fn child<'a>(&self, tree: &'a Tree, number: u32) -> (&Visit, &'a Node, usize) {
        let (visit, lane) = (number as usize / LANES, number as usize % LANES);
        (&self.visits[visit], &tree.nodes[self.opened.entries[visit] as usize], lane)
    }

    /// Opens nodes level by level, and lists the leaves that are near.
    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, tree: &Tree, &Leaf { middle, half, .. }: &Leaf, opening: LeafOpening) {
        self.reserve_visits(1);
        (self.opened.entries[0], self.opened.count, self.leaves.count) = (tree.nodes.len() as u32 - 1, 1, 0);
        let mut done = 0;
        while done < self.opened.count {
            let level = done..self.opened.count;
            done = level.end;
            self.reserve_visits(done);
            // As local values the lists stay in registers.
            let (mut opened, mut leaves) = (std::mem::take(&mut self.opened), std::mem::take(&mut self.leaves));
            for (number, visit) in level.clone().zip(&mut self.visits[level]) {
                let node = &tree.nodes[opened.entries[number] as usize];
                let (centers, far_squares) = (node.centers.offsets(simd, &middle), opening.far_squares(simd, node));
                let half = splat(simd, half);
                let box_gaps =
                    squared_gaps(plus(centers, load(simd, &node.middles)), plus(half, load(simd, &node.halves)));
                let is_clear = box_gaps.simd_ge(opening.touching_squares(f32x16::load_array_ref(simd, &node.radii)));
                let far = (is_clear & squared_gaps(centers, half).simd_ge(far_squares)).to_bitmask() as u16;
                (visit.centers, visit.far_squares) = ([*centers[0], *centers[1], *centers[2]], *far_squares);
                visit.far_lanes = far & (node.leaf_lanes | node.node_lanes);
                opened.push(u32x16::load_array_ref(simd, &node.children), !far & node.node_lanes);
                leaves.push(child_numbers(simd, number), !far & node.leaf_lanes);
            }
            (self.opened, self.leaves) = (opened, leaves);
        }
    }

    #[inline(always)]
    fn reserve_visits(&mut self, count: usize) {
        if self.visits.len() < count {
            self.visits.resize(2 * count, Visit::default());
            for list in [&mut self.opened, &mut self.cells, &mut self.leaves] {
                list.entries.resize((2 * count + 1) * LANES, 0);
            }
        }
    }

    /// Lists the far children, but for those that join the local expansion. That has no potential.
    #[inline(always)]
    fn list_cells<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        simd: S,
        tree: &Tree,
        opening: LeafOpening,
    ) {
        let mut cells = List { count: 0, ..std::mem::take(&mut self.cells) };
        for (number, (visit, &node)) in self.visits.iter_mut().zip(self.opened.as_slice()).enumerate() {
            let mut lanes = visit.far_lanes;
            if !POTENTIAL {
                let inverse = inverse_distances(load(simd, &visit.centers), opening.softening_square());
                let is_expanded = mask32x16::from_bitmask(simd, lanes.into())
                    & opening.may_expand::<S, DIPOLES>(&tree.nodes[node as usize], inverse);
                visit.inverses = *is_expanded.select(inverse, f32x16::splat(simd, 0.0));
                lanes &= !(is_expanded.to_bitmask() as u16);
            }
            cells.push(child_numbers(simd, number), lanes);
        }
        self.cells = cells;
    }

    /// The field of the local expansion. As a function of its own it has all registers for its sums.
    #[inline(never)]
    fn expand<S: Simd, const DIPOLES: bool>(&self, simd: S, tree: &Tree, targets: Vectors<S>) -> Vectors<S> {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut expansion = LocalExpansion::new(simd);
                for (visit, &node) in self.visits.iter().zip(self.opened.as_slice()) {
                    let inverse = f32x16::load_array_ref(simd, &visit.inverses);
                    let multipoles = Multipole::of_children(simd, &tree.nodes[node as usize]);
                    expansion.add::<DIPOLES>(&multipoles, scaled(load(simd, &visit.centers), inverse), inverse);
                }
                expansion.field_at(targets)
            },
        )
    }

    /// A leaf that is too near the targets' box may still be far from each of them.
    #[inline(always)]
    fn accept_leaves<S: Simd>(&mut self, simd: S, tree: &Tree, targets: Vectors<S>, opening: LeafOpening) {
        let (mut cell_count, mut leaf_count) = (self.cells.count, 0);
        for place in 0..self.leaves.count {
            let number = self.leaves.entries[place];
            let (visit, node, lane) = self.child(tree, number);
            let apart = minus(splat_lane(simd, &visit.centers, lane), targets);
            let gaps =
                squared_gaps(plus(apart, splat_lane(simd, &node.middles, lane)), splat_lane(simd, &node.halves, lane));
            let is_clear = gaps.simd_ge(opening.touching_squares(f32x16::splat(simd, node.radii[lane])));
            let is_far = (is_clear & dot(apart, apart).simd_gt(visit.far_squares[lane])).all_true();
            // It is written to both lists and counted in one, which is faster than a branch that cannot be predicted.
            (self.cells.entries[cell_count], self.leaves.entries[leaf_count]) = (number, number);
            cell_count += usize::from(is_far);
            leaf_count += usize::from(!is_far);
        }
        (self.cells.count, self.leaves.count) = (cell_count, leaf_count);
    }

    /// Returns their number.
    #[inline(always)]
    fn list_points<S: Simd>(&mut self, simd: S, tree: &Tree, &Leaf { middle, .. }: &Leaf) -> usize {
        let (mut points, mut count) = (std::mem::take(&mut self.points), 0);
        for list in &mut points {
            list.resize(list.len().max(self.leaves.count * LANES), 0.0);
        }
        for &number in self.leaves.as_slice() {
            let (_, node, lane) = self.child(tree, number);
            let near = &tree.leaves[node.children[lane] as usize];
            let [x, y, z] = near.positions.offsets(simd, &middle);
            for (list, values) in points.iter_mut().zip([*x, *y, *z, near.strengths]) {
                list[count..][..LANES].copy_from_slice(&values);
            }
            count += near.count;
        }
        self.points = points;
        count
    }

    #[inline(always)]
    fn add_cells<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &self,
        tree: &Tree,
        targets: Vectors<S>,
        softening_square: f32,
        sums: &mut Sums<S>,
    ) {
        let simd = sums.potential.simd;
        let zero = f32x16::splat(simd, 0.0);
        let mut inverses = [zero; CELL_BATCH];
        for numbers in self.cells.as_slice().chunks(CELL_BATCH) {
            for (inverse, &number) in inverses.iter_mut().zip(numbers) {
                let (visit, _, lane) = self.child(tree, number);
                *inverse = inverse_distances(minus(splat_lane(simd, &visit.centers, lane), targets), softening_square);
            }
            for (&inverse, &number) in inverses.iter().zip(numbers) {
                let (visit, node, lane) = self.child(tree, number);
                let apart = minus(splat_lane(simd, &visit.centers, lane), targets);
                let multipole = Multipole::of_child(simd, node, lane);
                let (field, potential) = multipole.field::<DIPOLES>(scaled(apart, inverse), inverse);
                sums.field = plus(sums.field, field);
                if POTENTIAL {
                    sums.potential += dot(apart, apart).simd_gt(zero).select(potential, zero);
                }
            }
        }
    }

    #[inline(always)]
    fn add_points<S: Simd, const POTENTIAL: bool>(
        &self,
        count: usize,
        targets: Vectors<S>,
        softening_square: f32,
        sums: &mut Sums<S>,
    ) {
        let simd = sums.potential.simd;
        let (zero, [xs, ys, zs, strengths]) = (f32x16::splat(simd, 0.0), &self.points);
        for (((&x, &y), &z), &strength) in xs[..count].iter().zip(ys).zip(zs).zip(strengths) {
            let away @ [x, y, z] = [targets[0] - x, targets[1] - y, targets[2] - z];
            let square = (x * x + softening_square) + (y * y + z * z);
            let weight = f32x16::splat(simd, strength) / (square * square.sqrt());
            sums.field = minus(sums.field, scaled(away, weight));
            if POTENTIAL {
                sums.potential += dot(away, away).simd_gt(zero).select(weight * square, zero);
            }
        }
    }
}

#[inline(always)]
fn inverse_distances<S: Simd>(apart: Vectors<S>, softening_square: f32) -> f32x16<S> {
    f32x16::splat(apart[0].simd, 1.0) / (dot(apart, apart) + softening_square).sqrt()
}
