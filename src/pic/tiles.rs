//! [`Tiles`]: the particles, sorted into cubes of 4 × 4 × 4 cells. One thread works on each tile.

use super::scene::{Particle, Setup};
use crate::base::math::{Vec3, greater, lesser};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::ops::Range;

pub const TILE_SIDE: usize = 4;
pub const TILE_CELLS: usize = TILE_SIDE.pow(3);
/// Fewer particles than this cannot fill half a cell, so if they are alone they need no grid.
const MIN_GRID_PARTICLES: u32 = 3;
/// Coordinates stop here, so that those of the neighbours do not overflow.
const MAX_COORDINATE: f64 = 2e9;
const CHUNKS_PER_THREAD: usize = 4;
const MIN_CHUNK_PARTICLES: usize = 2048;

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

/// A cast rounds toward zero, so the value is made positive for it.
#[inline(always)]
fn floor(value: f64) -> i32 {
    ((lesser(greater(value, -MAX_COORDINATE), MAX_COORDINATE) + MAX_COORDINATE) as i64 - MAX_COORDINATE as i64) as i32
}

/// Some consecutive particles, sorted by tile.
struct SortedChunk {
    /// The corner of each tile, and its part of `entries`.
    runs: Vec<([i32; 3], Range<usize>)>,
    /// The index of each particle, and that of its cell in its tile.
    entries: Vec<(u32, u8)>,
}

impl SortedChunk {
    fn new(particles: &[Particle], first: usize, setup: &Setup) -> Self {
        let (mut runs, mut numbers, mut last) = (Vec::new(), CellMap::<usize>::default(), ([1; 3], 0));
        let cell_of = |particle: &Particle| {
            let at = setup.in_cells(particle.position);
            [floor(at.x), floor(at.y), floor(at.z)]
        };
        let count = |cell: [i32; 3]| {
            let (corner, within) = split_cell(cell);
            if corner != last.0 {
                last =
                    (corner, *numbers.entry(corner).or_insert_with(|| (runs.push((corner, 0..0)), runs.len() - 1).1));
            }
            runs[last.1].1.end += 1;
            (last.1 as u32, within as u8)
        };
        let cells: Vec<[i32; 3]> = particles.iter().map(cell_of).collect();
        let keys: Vec<(u32, u8)> = cells.into_iter().map(count).collect();
        let mut total = 0;
        for (_, run) in &mut runs {
            (*run, total) = (total..total, total + run.end);
        }
        let mut entries = vec![(0, 0); particles.len()];
        for (index, (run, within)) in (first as u32..).zip(keys) {
            let end = &mut runs[run as usize].1.end;
            (entries[*end], *end) = ((index, within), *end + 1);
        }
        Self { runs, entries }
    }
}

/// The particles of one tile, as parts of the sorted chunks.
type Runs<'a> = SmallVec<[&'a [(u32, u8)]; 2]>;

impl Tile {
    /// Fills `order`, which is the tile's part of [`Tiles::order`] and begins at `first`.
    fn sorted(corner: [i32; 3], runs: &Runs, order: &mut [u32], first: u32) -> Self {
        let mut starts = [0; TILE_CELLS + 1];
        runs.iter().copied().flatten().for_each(|&(_, within)| starts[usize::from(within)] += 1);
        // Each start is first the end of its cell, and is counted down as the cell is filled.
        let mut total = first;
        starts.iter_mut().for_each(|start| (total, *start) = (total + *start, total + *start));
        runs.iter().copied().flatten().rev().for_each(|&(index, within)| {
            starts[usize::from(within)] -= 1;
            order[(starts[usize::from(within)] - first) as usize] = index;
        });
        Self { corner, starts, is_isolated: false }
    }
}

impl Tiles {
    /// Tiles are in the order of their first particles, so the division into chunks changes nothing.
    pub fn new(particles: &[Particle], setup: &Setup) -> Self {
        let length =
            particles.len().div_ceil(CHUNKS_PER_THREAD * rayon::current_num_threads()).max(MIN_CHUNK_PARTICLES);
        let sort_chunk = |(number, chunk)| SortedChunk::new(chunk, number * length, setup);
        let chunks: Vec<SortedChunk> = particles.par_chunks(length).enumerate().map(sort_chunk).collect();
        let (mut found, mut numbers) = (Vec::<([i32; 3], Runs)>::new(), CellMap::<u32>::default());
        for SortedChunk { runs, entries } in &chunks {
            for (corner, run) in runs {
                let number = *numbers
                    .entry(*corner)
                    .or_insert_with(|| (found.push((*corner, Runs::new())), found.len() as u32 - 1).1);
                found[number as usize].1.push(&entries[run.clone()]);
            }
        }
        let mut order = vec![0; particles.len()];
        let mut rest = &mut order[..];
        let part_of = |(_, runs): &(_, Runs)| {
            let first = (particles.len() - rest.len()) as u32;
            (rest.split_off_mut(..runs.iter().map(|run| run.len()).sum()).unwrap_or_default(), first)
        };
        let parts: Vec<(&mut [u32], u32)> = found.iter().map(part_of).collect();
        let work = found.par_iter().zip(parts).with_min_len(8);
        let mut list: Vec<Tile> =
            work.map(|((corner, runs), (order, first))| Tile::sorted(*corner, runs, order, first)).collect();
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
