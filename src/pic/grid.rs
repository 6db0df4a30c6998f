//! [`Grid`]: the nodes, which are the cells that hold a particle or touch one that does.
//!
//! A node has the values at its centre, and those at its three lower faces. Node 0 stands for all that are missing.

use super::tiles::{CellMap, TILE_CELLS, TILE_SIDE, Tile, Tiles, split_cell};
use rayon::prelude::*;

/// A patch is a tile with one more cell on each side, which is as far as its particles reach.
pub const PATCH_SIDE: usize = TILE_SIDE + 2;
pub const PATCH_STRIDES: [usize; 3] = [1, PATCH_SIDE, PATCH_SIDE * PATCH_SIDE];
/// The fewest nodes that are worth a task.
pub const MIN_TASK_NODES: usize = 512;

/// One node of a patch.
#[derive(Clone, Copy)]
pub struct PatchNode {
    pub place: u8,
    pub node: u32,
}

pub struct Grid {
    pub cells: Vec<[i32; 3]>,
    /// For each node and axis, the lower and the upper neighbour.
    pub neighbors: Vec<[[u32; 2]; 3]>,
    /// The nodes of each tile's patch.
    pub patches: Vec<Vec<PatchNode>>,
    /// The nodes in each cube that is a tile or lies beside one.
    blocks: Vec<[u32; TILE_CELLS]>,
    block_numbers: CellMap<u32>,
}

/// The places in a tile's patch that have nodes, in ascending order.
pub fn patch_places(tile: &Tile, axes: usize) -> Vec<u8> {
    // For each row along x, this has a bit for each node.
    let mut rows = [0u8; PATCH_SIDE * PATCH_SIDE];
    for ([x, y, z], _) in tile.cells().filter(|_| !tile.is_isolated) {
        for layer in if axes == 3 { z..z + 3 } else { z + 1..z + 2 } {
            rows[layer * PATCH_SIDE + y..][..3].iter_mut().for_each(|row| *row |= 0b111 << x);
        }
    }
    let mut places = Vec::with_capacity(rows.iter().map(|row| row.count_ones() as usize).sum());
    for (row, mut bits) in rows.into_iter().enumerate() {
        while bits != 0 {
            places.push((row * PATCH_SIDE) as u8 + bits.trailing_zeros() as u8);
            bits &= bits - 1;
        }
    }
    places
}

impl Grid {
    /// `places` has the [`patch_places`] of each tile.
    pub fn new(tiles: &Tiles, places: &[Vec<u8>]) -> Self {
        let mut grid = Self {
            cells: vec![[0; 3]],
            neighbors: Vec::new(),
            patches: Vec::with_capacity(tiles.list.len()),
            blocks: vec![[0; TILE_CELLS]],
            block_numbers: CellMap::default(),
        };
        for (tile, places) in tiles.list.iter().zip(places) {
            let patch = grid.add_patch(tile.corner, places);
            grid.patches.push(patch);
        }
        let mut around = vec![[[0; 2]; 3]; grid.blocks.len()];
        let mut block_of = vec![0; grid.cells.len()];
        for (corner, &block) in &grid.block_numbers {
            let beside = |axis: usize, by: i32| {
                let mut other = *corner;
                other[axis] += by * TILE_SIDE as i32;
                grid.block_numbers.get(&other).copied().unwrap_or(0)
            };
            around[block as usize] = [0, 1, 2].map(|axis| [beside(axis, -1), beside(axis, 1)]);
            grid.blocks[block as usize].iter().for_each(|&node| block_of[node as usize] = block);
        }
        grid.neighbors = grid.map(|node| {
            let (block, within) = (block_of[node] as usize, split_cell(grid.cells[node]).1);
            let along = |axis: usize| {
                let (stride, at) = (1 << (2 * axis), within >> (2 * axis) & 3);
                let [below, above] = around[block][axis].map(|other| &grid.blocks[other as usize]);
                let own = &grid.blocks[block];
                [
                    if at > 0 { own[within - stride] } else { below[within + 3 * stride] },
                    if at < 3 { own[within + stride] } else { above[within - 3 * stride] },
                ]
            };
            if node == 0 { [[0; 2]; 3] } else { [along(0), along(1), along(2)] }
        });
        grid
    }

    fn add_patch(&mut self, corner: [i32; 3], places: &[u8]) -> Vec<PatchNode> {
        let mut known_blocks = [0u32; 27];
        let add = |&place: &u8| {
            let [x, y, z] = PATCH_STRIDES.map(|stride| usize::from(place) / stride % PATCH_SIDE);
            let cell = [corner[0] + x as i32 - 1, corner[1] + y as i32 - 1, corner[2] + z as i32 - 1];
            let (block_corner, within) = split_cell(cell);
            let third = |at: usize| at.div_ceil(TILE_SIDE);
            let block = &mut known_blocks[third(x) + 3 * third(y) + 9 * third(z)];
            if *block == 0 {
                *block = *self.block_numbers.entry(block_corner).or_insert_with(|| {
                    self.blocks.push([0; TILE_CELLS]);
                    self.blocks.len() as u32 - 1
                });
            }
            let node = &mut self.blocks[*block as usize][within];
            if *node == 0 {
                *node = self.cells.len() as u32;
                self.cells.push(cell);
            }
            PatchNode { place, node: *node }
        };
        places.iter().map(add).collect()
    }

    pub fn count(&self) -> usize {
        self.cells.len()
    }

    pub fn node_at(&self, cell: [i32; 3]) -> usize {
        let (corner, within) = split_cell(cell);
        self.block_numbers.get(&corner).map_or(0, |&block| self.blocks[block as usize][within] as usize)
    }

    #[inline(always)]
    pub fn below(&self, node: usize, axis: usize) -> usize {
        self.neighbors[node][axis][0] as usize
    }

    #[inline(always)]
    pub fn above(&self, node: usize, axis: usize) -> usize {
        self.neighbors[node][axis][1] as usize
    }

    /// A value for each node, found on all threads.
    pub fn map<T: Send>(&self, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.count()).into_par_iter().with_min_len(MIN_TASK_NODES).map(value).collect()
    }
}
