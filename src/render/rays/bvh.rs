//! [`Bvh`]: a bounding volume hierarchy whose nodes have eight children, which a ray tests at once in SIMD lanes.
//!
//! It is built top down by the binned surface area heuristic (Wald 2007, "On fast construction of SAH-based bounding
//! volume hierarchies").

use super::float3::{Float3, max, min};
use crate::base::wide::{Bound, LANES, Lanes, Wide};
use fearless_simd::prelude::*;
use rayon::prelude::*;

const BINS: usize = 12;
/// Below this depth, items are split into equal halves, which bounds the depth and so the stack.
const MAX_HEURISTIC_DEPTH: usize = 16;
const STACK_SIZE: usize = 256;
/// The children of a node with more items than this are built side by side.
const PARALLEL_ITEMS: usize = 8192;
/// This bit of a child marks it as a leaf.
const LEAF: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Float3,
    pub high: Float3,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: Float3(1e18, 1e18, 1e18), high: Float3(-1e18, -1e18, -1e18) };

    pub fn around(center: Float3, radius: f32) -> Self {
        Self { low: center - Float3::splat(radius), high: center + Float3::splat(radius) }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.zip(other.low, min), high: self.high.zip(other.high, max) }
    }

    #[inline(always)]
    pub fn center(&self) -> Float3 {
        (self.low + self.high) * 0.5
    }

    pub fn radius(&self) -> f32 {
        0.5 * (self.high - self.low).norm()
    }

    fn half_area(&self) -> f32 {
        let Float3(x, y, z) = self.high - self.low;
        x * y + y * z + z * x
    }

    /// Whether it is not empty, and near enough for the squares of its coordinates to be finite.
    pub fn is_usable(&self) -> bool {
        (0..3).all(|axis| {
            let (low, high) = (self.low.to_array()[axis], self.high.to_array()[axis]);
            -1e15 < low && low <= high && high < 1e15
        })
    }
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Float3,
    /// A unit vector.
    pub direction: Float3,
}

impl Ray {
    #[inline(always)]
    pub fn at(&self, distance: f32) -> Float3 {
        self.origin + self.direction * distance
    }

    /// It is finite, so that a ray along the face of a box makes no NaN.
    #[inline(always)]
    pub fn inverse_direction(&self) -> Float3 {
        self.direction.map(|x| 1.0 / max(x.abs(), 1e-18).copysign(x))
    }
}

struct Node {
    /// The low and then the high side of each child, along x, y and z.
    sides: [Lanes; 6],
    /// For a leaf, its number. Otherwise, how far after this node the child is.
    children: [u32; LANES],
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    index: u32,
}

pub struct Bvh {
    nodes: Vec<Node>,
    pub bounds: Bounds,
}

/// The children that a walk has still to visit, each with its distance. Walks share one, since clearing it costs time.
pub struct Stack([(u32, f32); STACK_SIZE]);

impl Default for Stack {
    fn default() -> Self {
        Self([(0, 0.0); STACK_SIZE])
    }
}

fn bounds_of(items: &[Item]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.bounds))
}

/// Reorders the items into two parts, and returns the length of the first.
fn split(items: &mut [Item], leaf_size: usize, depth: usize) -> usize {
    let centers = items.iter().fold(Bounds::EMPTY, |all, item| all.union(Bounds::around(item.bounds.center(), 0.0)));
    let (low, sides) = (centers.low.to_array(), (centers.high - centers.low).to_array());
    let axis = (0..3).fold(0, |best, axis| if sides[axis] > sides[best] { axis } else { best });
    let place = |item: &Item| item.bounds.center().to_array()[axis];
    // A few items are cut where they fill whole leaves.
    if depth > MAX_HEURISTIC_DEPTH || sides[axis] < 1e-30 || (leaf_size > 1 && items.len() <= 4 * leaf_size) {
        let middle = items.len().div_ceil(leaf_size) / 2 * leaf_size;
        items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)).then(a.index.cmp(&b.index)));
        return middle;
    }
    let scale = BINS as f32 / sides[axis];
    let bin_of = |item: &Item| (((place(item) - low[axis]) * scale) as usize).min(BINS - 1);
    let mut bins = [(Bounds::EMPTY, 0usize); BINS];
    for item in items.iter() {
        let bin = &mut bins[bin_of(item)];
        *bin = (bin.0.union(item.bounds), bin.1 + 1);
    }
    let cost = |bins: &[(Bounds, usize)]| {
        let (bounds, count) = bins.iter().fold((Bounds::EMPTY, 0), |all, bin| (all.0.union(bin.0), all.1 + bin.1));
        bounds.half_area() * count.div_ceil(leaf_size) as f32
    };
    let costs = (1..BINS).map(|cut| (cost(&bins[..cut]) + cost(&bins[cut..]), cut));
    let (cut, mut middle) = (costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |best| best.1), 0);
    for index in 0..items.len() {
        let is_below = bin_of(&items[index]) < cut;
        items.swap(index, middle);
        middle += usize::from(is_below);
    }
    middle
}

/// Returns the nodes, depth first, and the length of each leaf. Leaves are numbered in the order of the items.
fn build(items: &mut [Item], leaf_size: usize, depth: usize) -> (Vec<Node>, Vec<u8>) {
    let count = items.len();
    let mut parts = if count == 0 { Vec::new() } else { vec![(bounds_of(items), items)] };
    while parts.len() < LANES {
        let divisible = (0..parts.len()).filter(|&part| parts[part].1.len() > leaf_size);
        let size = |part: usize| {
            if depth > MAX_HEURISTIC_DEPTH { parts[part].1.len() as f32 } else { parts[part].0.half_area() }
        };
        let Some(largest) = divisible.max_by(|&a, &b| size(a).total_cmp(&size(b))) else { break };
        let whole = std::mem::take(&mut parts[largest].1);
        let middle = split(whole, leaf_size, depth);
        let (first, second) = whole.split_at_mut(middle);
        parts.splice(largest..=largest, [(bounds_of(first), first), (bounds_of(second), second)]);
    }
    let build_child = |(bounds, items): (Bounds, &mut [Item])| {
        (
            bounds,
            if items.len() > leaf_size {
                build(items, leaf_size, depth + 1)
            } else {
                (Vec::new(), vec![items.len() as u8])
            },
        )
    };
    let built: Vec<_> = if count > PARALLEL_ITEMS {
        parts.into_par_iter().map(build_child).collect()
    } else {
        parts.into_iter().map(build_child).collect()
    };
    let sides = [Bounds::EMPTY.low.0, Bounds::EMPTY.high.0].map(|side| Lanes([side; LANES]));
    let (mut nodes, mut leaves) =
        (vec![Node { sides: std::array::from_fn(|side| sides[side % 2]), children: [0; LANES] }], Vec::new());
    for (lane, (bounds, (mut below, lengths))) in built.into_iter().enumerate() {
        for (axis, (low, high)) in bounds.low.to_array().into_iter().zip(bounds.high.to_array()).enumerate() {
            (nodes[0].sides[2 * axis].0[lane], nodes[0].sides[2 * axis + 1].0[lane]) = (low, high);
        }
        nodes[0].children[lane] = if below.is_empty() { LEAF | leaves.len() as u32 } else { nodes.len() as u32 };
        let children = below.iter_mut().flat_map(|node| &mut node.children);
        children.filter(|child| **child & LEAF != 0).for_each(|child| *child += leaves.len() as u32);
        nodes.append(&mut below);
        leaves.extend(lengths);
    }
    (nodes, leaves)
}

impl Bvh {
    /// Returns the hierarchy, and what `make_leaf` makes of the indices of each leaf's items. Items without usable
    /// bounds are left out.
    pub fn new<T: Send>(
        bounds: impl Iterator<Item = Bounds>,
        leaf_size: usize,
        make_leaf: impl Fn(&[u32]) -> T + Sync,
    ) -> (Self, Vec<T>) {
        let all = bounds.zip(0..).map(|(bounds, index)| Item { bounds, index });
        let mut items: Vec<Item> = all.collect();
        items.retain(|item| item.bounds.is_usable());
        let (nodes, lengths) = build(&mut items, leaf_size, 0);
        let (bounds, order): (_, Vec<u32>) = (bounds_of(&items), items.iter().map(|item| item.index).collect());
        drop(items);
        let mut rest = &order[..];
        let next_leaf = |length: u8| make_leaf(rest.split_off(..usize::from(length)).unwrap_or_default());
        let leaves = lengths.into_iter().map(next_leaf).collect();
        (Self { nodes, bounds }, leaves)
    }

    /// Starts a walk through the leaves that a ray may meet.
    #[inline(always)]
    pub fn walk<'a, S: Simd>(&'a self, simd: S, ray: &Ray, stack: &'a mut Stack) -> Walk<'a, S> {
        let (origin, inverse) = (ray.origin, ray.inverse_direction());
        Walk {
            nodes: &self.nodes,
            stack,
            root: Some(0),
            length: 0,
            origin: [Wide::splat(simd, origin.0), Wide::splat(simd, origin.1), Wide::splat(simd, origin.2)],
            inverse: [Wide::splat(simd, inverse.0), Wide::splat(simd, inverse.1), Wide::splat(simd, inverse.2)],
            is_reversed: [inverse.0 < 0.0, inverse.1 < 0.0, inverse.2 < 0.0],
        }
    }
}

pub struct Walk<'a, S: Simd> {
    nodes: &'a [Node],
    stack: &'a mut Stack,
    /// The node to start from, until the walk has begun.
    root: Option<u32>,
    length: usize,
    origin: [Wide<S>; 3],
    inverse: [Wide<S>; 3],
    is_reversed: [bool; 3],
}

impl<S: Simd> Walk<'_, S> {
    /// The distances at which the ray enters and leaves the children's slabs along one axis.
    #[inline(always)]
    fn crossings(&self, node: &Node, axis: usize) -> [Wide<S>; 2] {
        let (origin, inverse, side) =
            (self.origin[axis], self.inverse[axis], 2 * axis + usize::from(self.is_reversed[axis]));
        [
            (node.sides[side].load(origin.simd) - origin) * inverse,
            (node.sides[side ^ 1].load(origin.simd) - origin) * inverse,
        ]
    }

    /// The next leaf within `limit`, roughly from near to far.
    #[inline(always)]
    pub fn next(&mut self, limit: f32) -> Option<usize> {
        let mut next = self.root.take();
        loop {
            let entry = match next.take() {
                Some(entry) => entry,
                None => {
                    self.length = self.length.checked_sub(1)?;
                    let (entry, distance) = self.stack.0[self.length % STACK_SIZE];
                    if distance > limit {
                        continue;
                    }
                    entry
                }
            };
            if entry & LEAF != 0 {
                return Some((entry & !LEAF) as usize);
            }
            let node = &self.nodes[entry as usize];
            let [near_x, far_x] = self.crossings(node, 0);
            let [near_y, far_y] = self.crossings(node, 1);
            let [near_z, far_z] = self.crossings(node, 2);
            let near = near_x.at_least(near_y).at_least(near_z.at_least(0.0));
            let far = far_x.at_most(far_y).at_most(far_z.at_most(limit));
            // The margin covers the rounding of the products.
            let near = near * (1.0 - 1e-6);
            let (mut hits, base) = (near.simd_le(far).to_bitmask(), self.length);
            let child_in = |lane: usize| node.children[lane] + if node.children[lane] & LEAF == 0 { entry } else { 0 };
            if hits.is_power_of_two() {
                next = Some(child_in(hits.trailing_zeros() as usize % LANES));
                continue;
            }
            let (distances, stack) = (near.to_array(), &mut self.stack.0);
            while hits != 0 {
                let (lane, mut place) = (hits.trailing_zeros() as usize % LANES, self.length);
                while place > base && stack[(place - 1) % STACK_SIZE].1 < distances[lane] {
                    stack[place % STACK_SIZE] = stack[(place - 1) % STACK_SIZE];
                    place -= 1;
                }
                stack[place % STACK_SIZE] = (child_in(lane), distances[lane]);
                (hits, self.length) = (hits & (hits - 1), self.length + 1);
            }
        }
    }
}
