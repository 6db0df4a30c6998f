//! Finds which of many small boxes a box overlaps. It is quick to build, for things that all move.

use crate::geometry::Extent;
use crate::math::Vec3;

/// A box that covers more cells than this is compared directly.
const MOST_CELLS: f64 = 128.0;

type Cell = [i64; 3];

pub struct Grid {
    boxes: Vec<Extent>,
    cells_per_metre: f64,
    /// The entries of each bucket start here, and end where the next one's start.
    starts: Vec<u32>,
    entries: Vec<(Cell, u32)>,
    large: Vec<u32>,
    all: Extent,
}

impl Grid {
    /// `query_size` is the side of a typical box that will be asked about.
    pub fn new(boxes: Vec<Extent>, query_size: f64) -> Self {
        let mut sides: Vec<f64> = boxes.iter().map(|it| (it.high - it.low).max()).collect();
        let middle = sides.len() / 2;
        let side = if sides.is_empty() { 1.0 } else { *sides.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let all = boxes.iter().copied().reduce(Extent::union).unwrap_or_default();
        let starts = vec![0; (4 * boxes.len()).next_power_of_two() + 1];
        let mut grid = Self {
            boxes,
            cells_per_metre: 0.6 / side.max(query_size),
            starts,
            entries: Vec::new(),
            large: Vec::new(),
            all,
        };
        let mut entries = Vec::new();
        for (extent, index) in grid.boxes.iter().zip(0..) {
            match grid.cells(extent).filter(|_| grid.boxes.len() > 8) {
                Some(cells) => entries.extend(cells.map(|cell| (cell, index))),
                None => grid.large.push(index),
            }
        }
        let buckets: Vec<usize> = entries.iter().map(|entry| grid.bucket(entry.0)).collect();
        buckets.iter().for_each(|&bucket| grid.starts[bucket] += 1);
        (1..grid.starts.len()).for_each(|bucket| grid.starts[bucket] += grid.starts[bucket - 1]);
        grid.entries = entries.clone();
        for (entry, bucket) in entries.into_iter().zip(buckets) {
            grid.starts[bucket] -= 1;
            grid.entries[grid.starts[bucket] as usize] = entry;
        }
        grid
    }

    fn cell(&self, point: Vec3) -> Cell {
        [0, 1, 2].map(|axis| (point[axis] * self.cells_per_metre).floor() as i64)
    }

    fn bucket(&self, [x, y, z]: Cell) -> usize {
        let mixed = x.wrapping_mul(73_856_093) ^ y.wrapping_mul(19_349_663) ^ z.wrapping_mul(83_492_791);
        mixed as usize & (self.starts.len() - 2)
    }

    fn cells(&self, extent: &Extent) -> Option<impl Iterator<Item = Cell> + use<>> {
        let (low, high) = (self.cell(extent.low), self.cell(extent.high));
        let count: f64 = (0..3).map(|axis| high[axis].abs_diff(low[axis]) as f64 + 1.0).product();
        let columns = (low[0]..=high[0]).flat_map(move |x| (low[1]..=high[1]).map(move |y| (x, y)));
        (count <= MOST_CELLS).then(|| columns.flat_map(move |(x, y)| (low[2]..=high[2]).map(move |z| [x, y, z])))
    }

    /// Visits each box that overlaps `extent` once, in an order that depends on nothing else.
    #[inline(always)]
    pub fn overlapping(&self, extent: &Extent, visit: impl FnMut(usize)) {
        self.some_overlapping(extent, usize::MAX, visit);
    }

    /// The same for no more than the first `most`.
    #[inline(always)]
    pub fn some_overlapping(&self, extent: &Extent, most: usize, mut visit: impl FnMut(usize)) {
        if !extent.overlaps(&self.all) {
            return;
        }
        let overlaps = |index: &usize| self.boxes[*index].overlaps(extent);
        let Some(cells) = (!self.entries.is_empty()).then(|| self.cells(extent)).flatten() else {
            return (0..self.boxes.len()).filter(overlaps).take(most).for_each(&mut visit);
        };
        let in_cell = |cell: Cell| {
            let bucket = self.bucket(cell);
            let here = self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
                .iter()
                .filter(move |entry| entry.0 == cell);
            // Of the cells that two boxes share, the one with the low corner of their overlap reports them.
            here.map(|entry| entry.1 as usize)
                .filter(overlaps)
                .filter(move |&index| self.cell(self.boxes[index].low.sup(&extent.low)) == cell)
        };
        let large = self.large.iter().map(|&index| index as usize).filter(overlaps);
        large.chain(cells.flat_map(in_cell)).take(most).for_each(visit);
    }
}
