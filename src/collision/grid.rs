//! `HashGrid`: a spatial hash that finds which of many small AABBs overlap a given one.
//!
//! It is quicker to build than a tree, which suits the vertices and faces of soft volumes, since those all move. The
//! hash is from Teschner et al. 2003, "Optimized Spatial Hashing for Collision Detection of Deformable Objects".

use super::tuning;
use crate::base::math::Vec3;
use crate::geometry::Aabb;

type Cell = [i64; 3];

pub struct HashGrid {
    boxes: Vec<Aabb>,
    cells_per_metre: f64,
    /// For each bucket, the index at which its `entries` start. They end where those of the next bucket start.
    starts: Vec<u32>,
    /// Each is a cell and the index of a box that covers it.
    entries: Vec<(Cell, u32)>,
    /// The boxes that are not hashed, and that every query tests.
    large: Vec<u32>,
    total_aabb: Aabb,
}

impl HashGrid {
    /// `query_size` is the side of a typical box that will be asked about.
    pub fn new(boxes: Vec<Aabb>, query_size: f64) -> Self {
        let mut sides: Vec<f64> = boxes.iter().map(|it| it.size().max()).collect();
        let middle = sides.len() / 2;
        let side = if sides.is_empty() { 1.0 } else { *sides.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let total_aabb = boxes.iter().copied().reduce(Aabb::union).unwrap_or_default();
        let starts = vec![0; (tuning::GRID_BUCKETS_PER_BOX * boxes.len()).next_power_of_two() + 1];
        let mut grid = Self {
            boxes,
            cells_per_metre: tuning::GRID_CELLS_PER_SIDE / side.max(query_size),
            starts,
            entries: Vec::new(),
            large: Vec::new(),
            total_aabb,
        };
        let mut entries = Vec::new();
        for (aabb, index) in grid.boxes.iter().zip(0..) {
            match grid.cells(aabb).filter(|_| grid.boxes.len() > tuning::GRID_MAX_UNHASHED) {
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

    fn cells(&self, aabb: &Aabb) -> Option<impl Iterator<Item = Cell> + use<>> {
        let (low, high) = (self.cell(aabb.min), self.cell(aabb.max));
        let count: f64 = (0..3).map(|axis| high[axis].abs_diff(low[axis]) as f64 + 1.0).product();
        let columns = (low[0]..=high[0]).flat_map(move |x| (low[1]..=high[1]).map(move |y| (x, y)));
        (count <= tuning::GRID_MAX_CELLS)
            .then(|| columns.flat_map(move |(x, y)| (low[2]..=high[2]).map(move |z| [x, y, z])))
    }

    /// Visits the index of each box that overlaps `aabb` once, in a deterministic order.
    #[inline(always)]
    pub fn overlapping(&self, aabb: &Aabb, visit: impl FnMut(usize)) {
        self.overlapping_at_most(aabb, usize::MAX, visit);
    }

    /// Like `overlapping`, but stops after `max_count` boxes.
    #[inline(always)]
    pub fn overlapping_at_most(&self, aabb: &Aabb, max_count: usize, mut visit: impl FnMut(usize)) {
        if !aabb.overlaps(&self.total_aabb) {
            return;
        }
        let overlaps = |index: &usize| self.boxes[*index].overlaps(aabb);
        let Some(cells) = (!self.entries.is_empty()).then(|| self.cells(aabb)).flatten() else {
            return (0..self.boxes.len()).filter(overlaps).take(max_count).for_each(&mut visit);
        };
        let in_cell = |cell: Cell| {
            let bucket = self.bucket(cell);
            let here = self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
                .iter()
                .filter(move |entry| entry.0 == cell);
            // Two boxes may share several cells. Only the cell with the lowest corner of their overlap reports them.
            here.map(|entry| entry.1 as usize)
                .filter(overlaps)
                .filter(move |&index| self.cell(self.boxes[index].min.sup(&aabb.min)) == cell)
        };
        let large = self.large.iter().map(|&index| index as usize).filter(overlaps);
        large.chain(cells.flat_map(in_cell)).take(max_count).for_each(visit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::testing::Random;

    /// Mostly small boxes, and one in ten that covers too many cells to be hashed.
    fn random_boxes(random: &mut Random, count: usize) -> Vec<Aabb> {
        let aabb =
            |index| Aabb::around(random.vector(-3.0, 3.0), random.vector(0.0, if index % 10 == 9 { 8.0 } else { 0.4 }));
        (0..count).map(aabb).collect()
    }

    #[test]
    fn it_finds_each_overlap_once_as_testing_all_boxes_does() {
        let mut random = Random::new(1);
        for count in [0, 1, 8, 9, 300] {
            let boxes = random_boxes(&mut random, count);
            let grid = HashGrid::new(boxes.clone(), 0.2);
            for query in random_boxes(&mut random, 60) {
                let (mut found, mut first) = (Vec::new(), Vec::new());
                grid.overlapping(&query, |index| found.push(index));
                grid.overlapping_at_most(&query, 3, |index| first.push(index));
                assert_eq!(first, found[..found.len().min(3)]);
                found.sort_unstable();
                assert_eq!(found, (0..count).filter(|&index| boxes[index].overlaps(&query)).collect::<Vec<_>>());
            }
        }
    }
}
