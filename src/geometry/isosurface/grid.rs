//! `Grid`: a sparse grid of nodes, which exists only in blocks.

use super::super::aabb::Aabb;
use crate::base::math::Vec3;
use nalgebra::Vector3;
use std::collections::HashMap;

/// With coarser cells, a jet that is one particle thick could pass between the nodes.
pub const CELLS_PER_GRAIN: f64 = 1.5;
pub const BLOCK_NODES: usize = 512;

/// The place of a block, counted in blocks.
pub type Key = [i64; 3];
/// The place of a node, counted from the first node of some block.
pub type Node = Vector3<i32>;
/// A point, measured from the first node of some block.
pub type Point = Vector3<f32>;
/// One number for each node of each block.
pub type Field = Vec<[f32; BLOCK_NODES]>;

/// The shape of a block: 8 × 8 × 8 nodes, or 16 × 32 in a flat scene.
#[derive(Clone, Copy)]
pub struct Layout {
    pub axes: usize,
    bits: [u32; 3],
}

impl Layout {
    pub fn new(is_flat: bool) -> Self {
        if is_flat { Self { axes: 2, bits: [4, 5, 0] } } else { Self { axes: 3, bits: [3; 3] } }
    }

    #[inline]
    pub fn sides(self) -> Node {
        Node::new(1 << self.bits[0], 1 << self.bits[1], 1 << self.bits[2])
    }

    /// The steps from a block to the one in which a node lies.
    #[inline]
    fn blocks_to(self, node: Node) -> [i32; 3] {
        [node.x >> self.bits[0], node.y >> self.bits[1], node.z >> self.bits[2]]
    }

    #[inline]
    pub fn contains(self, node: Node) -> bool {
        let [x, y, z] = self.blocks_to(node);
        x | y | z == 0
    }

    /// By how much the index of a node grows with a step along an axis.
    #[inline]
    pub fn stride(self, axis: usize) -> usize {
        1 << [0, self.bits[0], self.bits[0] + self.bits[1]][axis]
    }

    /// The index of a node in the block in which it lies.
    #[inline]
    pub fn index(self, node: Node) -> usize {
        let ([x, y, z], sides) = ([node.x, node.y, node.z], self.sides());
        (x & (sides.x - 1) | (y & (sides.y - 1)) << self.bits[0] | (z & (sides.z - 1)) << (self.bits[0] + self.bits[1]))
            as usize
    }

    #[inline]
    pub fn node(self, index: usize) -> Node {
        let (index, sides) = (index as i32, self.sides());
        Node::new(index & (sides.x - 1), index >> self.bits[0] & (sides.y - 1), index >> (self.bits[0] + self.bits[1]))
    }

    /// The steps from the first corner of a cell to each of its corners. Bit k of a corner's number is its step along
    /// axis k.
    #[inline]
    pub fn corners(self) -> impl Iterator<Item = Node> {
        (0..1 << self.axes).map(|corner: i32| Node::new(corner & 1, corner >> 1 & 1, corner >> 2))
    }

    #[inline]
    pub fn key_of(self, point: Vec3) -> Key {
        [0, 1, 2].map(|axis| if axis < self.axes { (point[axis].floor() as i64) >> self.bits[axis] } else { 0 })
    }

    #[inline]
    pub fn origin(self, key: Key) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| (key[axis] << self.bits[axis]) as f64))
    }

    /// The keys of all blocks that a box reaches into.
    pub fn keys_in(self, aabb: Aabb) -> impl Iterator<Item = Key> {
        let [low, high] = [aabb.min, aabb.max].map(|corner| self.key_of(corner));
        let rows = (low[0]..=high[0]).flat_map(move |x| (low[1]..=high[1]).map(move |y| [x, y]));
        rows.flat_map(move |[x, y]| (low[2]..=high[2]).map(move |z| [x, y, z]))
    }
}

pub struct Grid {
    pub layout: Layout,
    /// In rising order.
    pub keys: Vec<Key>,
    pub block_of: HashMap<Key, u32>,
    /// For each block, the 27 that surround it, itself included.
    neighbors: Vec<[Option<u32>; 27]>,
}

#[inline]
pub fn step_along(axis: usize) -> Node {
    Node::new((axis == 0).into(), (axis == 1).into(), (axis == 2).into())
}

#[inline]
pub fn to_point(node: Node) -> Point {
    Point::new(node.x as f32, node.y as f32, node.z as f32)
}

fn direction_of(neighbor: usize) -> Node {
    Node::new(neighbor as i32 % 3 - 1, neighbor as i32 / 3 % 3 - 1, neighbor as i32 / 9 - 1)
}

impl Grid {
    pub fn new(layout: Layout, keys: Vec<Key>) -> Self {
        let block_of: HashMap<Key, u32> = keys.iter().copied().zip(0..).collect();
        let around = |key: &Key| {
            std::array::from_fn(|neighbor| {
                block_of.get(&[0, 1, 2].map(|axis| key[axis] + i64::from(direction_of(neighbor)[axis]))).copied()
            })
        };
        Self { layout, neighbors: keys.iter().map(around).collect(), keys, block_of }
    }

    pub fn origin(&self, block: usize) -> Vec3 {
        self.layout.origin(self.keys[block])
    }

    /// The box around a block's nodes and the edges that start at them.
    pub fn block_aabb(&self, block: usize) -> Aabb {
        let min = self.origin(block);
        Aabb { min, max: min + self.layout.sides().map(f64::from) }
    }

    pub fn aabb(&self) -> Option<Aabb> {
        (0..self.keys.len()).map(|block| self.block_aabb(block)).reduce(Aabb::union)
    }

    /// The block and the index of a node, which may lie in a neighbour of `block`.
    #[inline]
    pub fn locate(&self, block: usize, node: Node) -> Option<(usize, usize)> {
        let [x, y, z] = self.layout.blocks_to(node);
        Some((self.neighbors[block][(13 + x + 3 * y + 9 * z) as usize]? as usize, self.layout.index(node)))
    }

    /// A block and its neighbours, each with the place of its first node.
    pub fn around(&self, block: usize) -> impl Iterator<Item = (usize, Node)> {
        let placed = |(neighbor, block): (usize, &Option<u32>)| {
            Some(((*block)? as usize, direction_of(neighbor).component_mul(&self.layout.sides())))
        };
        self.neighbors[block].iter().enumerate().filter_map(placed)
    }

    /// Whether all the cells around a node exist.
    pub fn surrounds(&self, block: usize, node: Node) -> bool {
        let first = Node::new(1, 1, (self.layout.axes == 3).into());
        self.layout.corners().all(|corner| self.locate(block, node - first + 2 * corner).is_some())
    }
}
