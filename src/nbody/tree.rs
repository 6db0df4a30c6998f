//! [`Tree`]: a tree of point sources whose nodes have up to 16 children, and whose leaves up to 16 points, in SIMD lanes.
//!
//! All in it is `f32`, and scaled to lie near 1. A position is the sum of two numbers, so that a short distance keeps
//! its digits far from the origin (Dekker 1971, "A floating-point technique for extending the available precision").

use super::cell::{Cell, fifth_root};
use super::partition::{Partition, Span};
use super::point::PointSource;
use super::vectors::LANES;
use crate::base::math::{Vec3, greater, lesser};
use crate::base::simd::{dispatch, level};
use crate::geometry::Aabb;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};
use rayon::prelude::*;

/// The typical size of a leaf is taken from about this many.
const SAMPLED_LEAVES: usize = 32;
/// A sphere fits a leaf that has no point beyond this many times the root mean square of their distances from its centre.
const MAX_OUTER_RADII: f64 = 2.1;

pub type Lanes = [f32; LANES];

/// The origin, and the factors that bring lengths and strengths near 1.
#[derive(Clone, Copy)]
pub struct Scale {
    origin: Vec3,
    pub length: f64,
    pub strength: f64,
    pub has_both_signs: bool,
}

impl Scale {
    fn new(points: &[PointSource], Partition { order, leaves }: &Partition, softening: f64) -> Self {
        let box_of = |leaf: &Span| Aabb::of(order[leaf.points()].iter().map(|&index| points[index as usize].position));
        let mut boxes: Vec<Aabb> = leaves.iter().step_by(1 + leaves.len() / SAMPLED_LEAVES).map(box_of).collect();
        boxes.sort_by(|a, b| a.size().max().total_cmp(&b.size().max()));
        let typical = Some(boxes[boxes.len() / 2].size().max().max(softening))
            .filter(|&size| size > 0.0)
            .unwrap_or_else(|| Aabb::of(points.iter().map(|point| point.position)).size().max());
        let widen = |(least, most), point: &PointSource| (lesser(point.strength, least), greater(point.strength, most));
        let (least, most) = points.iter().fold((0.0, 0.0), widen);
        let inverse = |size: f64| if size > 0.0 { 1.0 / size } else { 1.0 };
        // The densest place needs the most digits.
        Self {
            origin: boxes[0].center(),
            length: inverse(typical),
            strength: inverse(most.max(-least)),
            has_both_signs: least < 0.0 && most > 0.0,
        }
    }

    /// The field that a scaled sum of 1 stands for.
    pub fn unit_field(self) -> f64 {
        self.length * self.length / self.strength
    }
}

/// Splits a coordinate into the nearest `f32` and the rest.
#[inline(always)]
fn split(coordinate: f64) -> [f32; 2] {
    [coordinate as f32, (coordinate - f64::from(coordinate as f32)) as f32]
}

/// For each axis, a coordinate and what was lost in rounding it.
pub type Position = [[f32; 2]; 3];

/// A [`Position`] in each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Positions([[Lanes; 2]; 3]);

impl Positions {
    /// The vectors to them from `origin`.
    #[inline(always)]
    pub fn offsets<S: Simd>(&self, simd: S, origin: &Position) -> [f32x16<S>; 3] {
        let mut offsets = [f32x16::splat(simd, 0.0); 3];
        for ((offset, [high, low]), from) in offsets.iter_mut().zip(&self.0).zip(origin) {
            *offset = (f32x16::load_array_ref(simd, high) - from[0]) + (f32x16::load_array_ref(simd, low) - from[1]);
        }
        offsets
    }
}

/// The lanes after its points repeat the last of them.
#[derive(Clone, Copy, Default)]
pub struct Leaf {
    pub positions: Positions,
    pub strengths: Lanes,
    /// The middle of the box around its points, and half the sides of that box.
    pub middle: Position,
    pub half: [f32; 3],
}

/// The cells that are a node's children.
#[derive(Clone, Default)]
pub struct Node {
    pub centers: Positions,
    pub monopoles: Lanes,
    pub dipoles: [Lanes; 3],
    /// Three times the second moments, and half the trace of that.
    pub seconds: [Lanes; 6],
    pub half_traces: Lanes,
    /// The vector from each centre to the middle of the box around the cell's points, and half the sides of that box.
    pub middles: [Lanes; 3],
    pub halves: [Lanes; 3],
    /// The root mean square of its points' distances from the centre, and a bound on those distances.
    pub radii: Lanes,
    pub outer_radii: Lanes,
    /// A bound on the monopole, divided by the square of the radius.
    pub densities: Lanes,
    pub quadrupole_bounds: Lanes,
    /// The fifth root of a bound on the octupole, which is the first moment that is left out.
    pub error_roots: Lanes,
    /// The index of each among the leaves or among the nodes.
    pub children: [u32; LANES],
    /// These have a bit for each lane that holds a cell of their [`Kind`].
    pub leaf_lanes: u16,
    pub lowest_lanes: u16,
    pub upper_lanes: u16,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Leaf,
    /// A node of leaves that have no points far out, so that spheres fit them.
    LowestNode,
    UpperNode,
}

/// A leaf or a node that awaits its parent.
#[derive(Clone, Copy)]
struct Child {
    cell: Cell,
    index: u32,
    kind: Kind,
    split_depth: u8,
}

pub struct Tree {
    pub leaves: Vec<Leaf>,
    /// The root comes last.
    pub nodes: Vec<Node>,
    pub point_count: usize,
    pub scale: Scale,
}

impl Tree {
    pub fn new(points: &[PointSource], partition: &Partition, softening: f64) -> Self {
        let (scale, Partition { order, leaves: spans }) = (Scale::new(points, partition, softening), partition);
        let (mut leaves, mut cells) = (Vec::new(), Vec::new());
        let make_leaf = |(index, span): (usize, &Span)| {
            let (leaf, cell) = dispatch!(level(), simd => Leaf::new(simd, points, &order[span.points()], scale));
            (leaf, Child { cell, index: index as u32, kind: Kind::Leaf, split_depth: span.split_depth })
        };
        spans.par_iter().enumerate().with_min_len(256).map(make_leaf).unzip_into_vecs(&mut leaves, &mut cells);
        let mut tree = Self { leaves, nodes: Vec::with_capacity(spans.len() / 8), point_count: points.len(), scale };
        while cells.len() > LANES {
            let children = std::mem::take(&mut cells);
            tree.add_nodes(&children, &mut cells);
        }
        tree.add_node(&cells);
        tree
    }

    /// The sum of the sides of each leaf's box.
    pub fn leaf_sizes(&self) -> impl Iterator<Item = f64> {
        self.leaves.iter().map(|leaf| f64::from(leaf.half.iter().sum::<f32>()) * (2.0 / self.scale.length))
    }

    /// Gathers the cells of one level into the fewest nodes that follow the splits, and lists those in `parents`.
    fn add_nodes(&mut self, children: &[Child], parents: &mut Vec<Child>) {
        match children {
            [only] => parents.push(*only),
            _ if children.len() <= LANES => parents.push(self.add_node(children)),
            _ => {
                let split = (1..children.len()).min_by_key(|&index| children[index].split_depth).unwrap_or(1);
                self.add_nodes(&children[..split], parents);
                self.add_nodes(&children[split..], parents);
            }
        }
    }

    fn add_node(&mut self, children: &[Child]) -> Child {
        let index = self.nodes.len() as u32;
        let node = self.nodes.push_mut(Node::default());
        children.iter().enumerate().for_each(|(lane, child)| node.set(lane, child));
        let cell = Cell::of_cells(children.iter().map(|child| &child.cell));
        let fits_sphere = |Child { cell, kind, .. }: &Child| {
            *kind == Kind::Leaf && cell.outer_radius.powi(2) <= MAX_OUTER_RADII.powi(2) * cell.mean_square()
        };
        let kind = if children.iter().all(fits_sphere) { Kind::LowestNode } else { Kind::UpperNode };
        Child { cell, index, kind, split_depth: children[0].split_depth }
    }
}

impl Leaf {
    #[inline(always)]
    fn new<S: Simd>(simd: S, points: &[PointSource], indices: &[u32], scale: Scale) -> (Self, Cell) {
        let (mut leaf, mut given) = (Self::default(), [[0.0; LANES]; 3]);
        for lane in 0..LANES {
            let PointSource { position, strength } = points[indices[lane.min(indices.len() - 1)] as usize];
            (0..3).for_each(|axis| given[axis][lane] = position[axis]);
            leaf.strengths[lane] = if lane < indices.len() { (strength * scale.strength) as f32 } else { 0.0 };
        }
        let mut bounds = Aabb::default();
        for (axis, [high, low]) in leaf.positions.0.iter_mut().enumerate() {
            let (first, second) = given[axis].split_at(LANES / 2);
            let first = (f64x8::from_slice(simd, first) - scale.origin[axis]) * scale.length;
            let second = (f64x8::from_slice(simd, second) - scale.origin[axis]) * scale.length;
            let rounded = first.narrow(second);
            let (rounded_first, rounded_second) = rounded.widen();
            (*high, *low) = (*rounded, *(first - rounded_first).narrow(second - rounded_second));
            let (least, most) = (first.min(second).reduce_min(), first.max(second).reduce_max());
            (bounds.min[axis], bounds.max[axis]) = (least, most);
            (leaf.middle[axis], leaf.half[axis]) = (split(0.5 * (least + most)), (0.5 * (most - least)) as f32);
        }
        let (offsets, strengths) =
            (leaf.positions.offsets(simd, &leaf.middle), f32x16::load_array_ref(simd, &leaf.strengths));
        (leaf, Cell::of_points(bounds, offsets, strengths))
    }
}

impl Node {
    fn set(&mut self, lane: usize, &Child { ref cell, index, kind, .. }: &Child) {
        // Lanes are switched off by a factor of zero, so no value may be infinite.
        let finite = |value: f64| greater(lesser(value, 1e37), -1e37) as f32;
        let (moments, [monopole, quadrupole, octupole]) = (&cell.moments, cell.moment_bounds());
        for axis in 0..3 {
            [self.centers.0[axis][0][lane], self.centers.0[axis][1][lane]] = split(cell.center[axis]);
            self.middles[axis][lane] = (cell.bounds.center()[axis] - cell.center[axis]) as f32;
            self.halves[axis][lane] = (0.5 * cell.bounds.size()[axis]) as f32;
            self.dipoles[axis][lane] = finite(moments.dipole[axis]);
        }
        let second = moments.second.map(|entry| finite(3.0 * entry));
        self.seconds.iter_mut().zip(second).for_each(|(lanes, entry)| lanes[lane] = entry);
        self.half_traces[lane] = 0.5 * (second[0] + second[1] + second[2]);
        self.monopoles[lane] = moments.monopole as f32;
        self.radii[lane] = finite(cell.mean_square().sqrt());
        self.outer_radii[lane] = finite(cell.outer_radius);
        self.densities[lane] = finite(monopole / cell.mean_square());
        self.quadrupole_bounds[lane] = finite(quadrupole);
        self.error_roots[lane] = finite(fifth_root(octupole));
        self.children[lane] = index;
        let lanes = match kind {
            Kind::Leaf => &mut self.leaf_lanes,
            Kind::LowestNode => &mut self.lowest_lanes,
            Kind::UpperNode => &mut self.upper_lanes,
        };
        *lanes |= 1 << lane;
    }
}
