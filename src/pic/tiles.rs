//! [`Tiles`]: the particles, sorted into cubes of 4 × 4 × 4 cells. One thread works on each tile.

use super::scene::{Particle, Setup};
use crate::base::math::Vec3;
use rayon::prelude::*;
use std::ops::Range;

pub const TILE_SIDE: usize = 4;
pub const TILE_CELLS: usize = TILE_SIDE.pow(3);
/// Fewer particles than this cannot fill half a cell, so if they are alone they need no grid.
const MIN_GRID_PARTICLES: u32 = 3;
/// Coordinates stop here, so that those of the neighbours do not overflow.
const MAX_COORDINATE: f64 = 2e9;

pub type CellMap<T> = std::collections::HashMap<[i32; 3], T, foldhash::fast::FixedState>;

pub struct Tile {
    /// Its lowest cell.
    pub corner: [i32; 3],
    /// Where the particles of each cell begin in [`Tiles::order`], and where the last ends.
    starts: [u32; TILE_CELLS + 1],
    /// Whether its few particles are far from all others.
    pub is_isolated: bool,
}

impl Tile {
    pub fn corner_in_cells(&self) -> Vec3 {
        self.corner.map(f64::from).into()
    }

    pub fn particles(&self) -> Range<usize> {
        self.starts[0] as usize..self.starts[TILE_CELLS] as usize
    }

    /// The cells that hold particles, each with its place in the tile and its part of [`Tiles::order`].
    pub fn cells(&self) -> impl Iterator<Item = ([usize; 3], Range<usize>)> {
        let ranges = self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize).enumerate();
        ranges.filter(|(_, range)| !range.is_empty()).map(|(cell, range)| ([cell & 3, cell >> 2 & 3, cell >> 4], range))
    }
}

pub struct Tiles {
    pub list: Vec<Tile>,
    /// The indices of the particles, by tile and then by cell.
    pub order: Vec<u32>,
}

/// The lowest cell of the tile that a cell is in, and the cell's index there.
#[inline(always)]
pub fn split_cell([x, y, z]: [i32; 3]) -> ([i32; 3], usize) {
    ([x & !3, y & !3, z & !3], (x & 3 | (y & 3) << 2 | (z & 3) << 4) as usize)
}

#[inline(always)]
fn floor(value: f64) -> i32 {
    let value = value.clamp(-MAX_COORDINATE, MAX_COORDINATE);
    value as i32 - i32::from(value < f64::from(value as i32))
}

impl Tiles {
    pub fn new(particles: &[Particle], setup: &Setup) -> Self {
        let cell_of = |particle: &Particle| {
            let at = setup.in_cells(particle.position);
            [floor(at.x), floor(at.y), floor(at.z)]
        };
        let cells: Vec<[i32; 3]> = particles.par_iter().with_min_len(4096).map(cell_of).collect();
        let (mut list, mut numbers, mut last) = (Vec::<Tile>::new(), CellMap::<u32>::default(), ([1; 3], 0));
        let count = |cell: [i32; 3]| {
            let (corner, within) = split_cell(cell);
            if corner != last.0 {
                let add = || {
                    list.push(Tile { corner, starts: [0; TILE_CELLS + 1], is_isolated: false });
                    list.len() as u32 - 1
                };
                last = (corner, *numbers.entry(corner).or_insert_with(add));
            }
            list[last.1 as usize].starts[within] += 1;
            last.1 * TILE_CELLS as u32 + within as u32
        };
        let keys: Vec<u32> = cells.into_iter().map(count).collect();
        // Each start is first the end of its cell, and is counted down as the cell is filled.
        let mut total = 0;
        for start in list.iter_mut().flat_map(|tile| &mut tile.starts) {
            total += *start;
            *start = total;
        }
        let mut order = vec![0; particles.len()];
        for (index, &key) in keys.iter().enumerate().rev() {
            let start = &mut list[key as usize / TILE_CELLS].starts[key as usize % TILE_CELLS];
            *start -= 1;
            order[*start as usize] = index as u32;
        }
        for index in 0..list.len() {
            let [x, y, z] = list[index].corner;
            let around = (0..27).map(|at| [x + (at % 3 - 1) * 4, y + (at / 3 % 3 - 1) * 4, z + (at / 9 - 1) * 4]);
            let count_in =
                |corner| numbers.get(&corner).map_or(0, |&tile| list[tile as usize].particles().len() as u32);
            list[index].is_isolated = list[index].particles().len() < MIN_GRID_PARTICLES as usize
                && around.map(count_in).sum::<u32>() < MIN_GRID_PARTICLES;
        }
        Self { list, order }
    }
}
