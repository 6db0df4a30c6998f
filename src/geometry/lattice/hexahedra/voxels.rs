//! [`Voxels`]: the cells of a grid that stand for a closed surface. Lengths are in cells, from a corner of the grid.

use crate::base::math::Vec3;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

pub type Cell = [i32; 3];

/// The lines along x, for each cell along y and along z, on which the filling of the cells is measured.
const LINES: i32 = 3;

/// A cell that is at least this full is kept. Fitting stretches or squeezes it to make up the difference.
const MIN_FILL: f64 = 0.45;

/// The distance between the samples of the surface.
const SAMPLE_PITCH: f64 = 0.25;

#[derive(Clone, Copy)]
pub struct Sample {
    pub point: Vec3,
    pub normal: Vec3,
}

#[derive(Default)]
pub struct Voxels {
    pub cells: BTreeSet<Cell>,
    /// The samples of the surface, by the cell that lies just inside them.
    pub samples: BTreeMap<Cell, Vec<Sample>>,
    /// The fraction of each cell that is inside. Cells that the surface only grazes may have none.
    fills: BTreeMap<Cell, f64>,
}

pub fn moved(mut cell: Cell, axis: usize, by: i32) -> Cell {
    cell[axis] += by;
    cell
}

pub fn cell_of(point: Vec3) -> Cell {
    point.map(|x| x.floor() as i32).into()
}

/// The cells that are at most `reach` cells away along each axis.
pub fn around([x, y, z]: Cell, reach: i32) -> impl Iterator<Item = Cell> {
    let side = 2 * reach + 1;
    (0..side.pow(3))
        .map(move |at| [x + at % side - reach, y + at / side % side - reach, z + at / (side * side) - reach])
}

/// Adds where a triangle crosses each line, with 1 if the line enters the solid there and −1 if it leaves.
fn add_crossings(corners: [Vec3; 3], crossings: &mut BTreeMap<[i32; 2], Vec<(f64, i32)>>) {
    let lines = |axis: usize| {
        let levels = Vec3::from(corners.map(|corner| corner[axis] * f64::from(LINES) - 0.5));
        (levels.min() - 1e-3).ceil() as i32..=(levels.max() + 1e-3).floor() as i32
    };
    for (y, z) in lines(1).flat_map(|y| lines(2).map(move |z| (y, z))) {
        // The lines are a little off centre, so that they miss the edges of a regular mesh.
        let through = Vec3::new(0.0, f64::from(y) + 0.500_013_7, f64::from(z) + 0.500_007_1) / f64::from(LINES);
        let [a, b, c] = corners.map(|corner| corner - through);
        let weights = Vec3::new(b.cross(&c).x, c.cross(&a).x, a.cross(&b).x);
        if weights.min() > 0.0 || weights.max() < 0.0 {
            let x = weights.dot(&Vec3::new(a.x, b.x, c.x)) / weights.sum();
            crossings.entry([y, z]).or_default().push((x, if weights.x < 0.0 { 1 } else { -1 }));
        }
    }
}

impl Voxels {
    pub fn whole(counts: Vec3) -> Self {
        let [x, y, z]: Cell = counts.map(|count| count as i32).into();
        Self { cells: (0..x * y * z).map(|at| [at % x, at / x % y, at / (x * y)]).collect(), ..Self::default() }
    }

    /// The triangles face outward, and may belong to several solids that overlap.
    pub fn within(triangles: impl Iterator<Item = [Vec3; 3]>, counts: Vec3) -> Self {
        let (mut voxels, mut crossings, mut sampled) = (Self::default(), BTreeMap::new(), HashSet::new());
        for corners in triangles {
            add_crossings(corners, &mut crossings);
            voxels.add_samples(corners, counts, &mut sampled);
        }
        for ([y, z], mut crossings) in crossings {
            crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut winding = 0;
            for pair in crossings.windows(2) {
                winding += pair[0].1;
                let (from, to) = (pair[0].0.max(0.0), pair[1].0.min(counts.x));
                for x in (from as i32..to.ceil() as i32).filter(|_| winding > 0) {
                    let length = to.min(f64::from(x + 1)) - from.max(f64::from(x));
                    *voxels.fills.entry([x, y / LINES, z / LINES]).or_default() += length / f64::from(LINES * LINES);
                }
            }
        }
        voxels.cells = voxels.fills.iter().filter(|(_, fill)| **fill >= MIN_FILL).map(|(cell, _)| *cell).collect();
        voxels.cover_thin_parts();
        voxels.join_pieces();
        while voxels.brace_hinges() {}
        voxels
    }

    /// Samples a triangle in rows along its longest side. `sampled` has the places and directions that have a sample.
    fn add_samples(&mut self, mut corners: [Vec3; 3], counts: Vec3, sampled: &mut HashSet<(Cell, usize, bool)>) {
        let length = |side: usize| (corners[(side + 1) % 3] - corners[side]).norm();
        let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
        corners.rotate_left(longest);
        let [a, b, c] = corners;
        let (area, base) = ((b - a).cross(&(c - a)), (b - a).norm());
        let Some(normal) = area.try_normalize(0.0) else { return };
        let fractions = |length: f64| {
            let count = (length / SAMPLE_PITCH).ceil().max(1.0);
            (0..count as u32).map(move |index| (f64::from(index) + 0.5) / count)
        };
        for up in fractions(area.norm() / base) {
            for point in fractions(base * (1.0 - up)).map(|along| a.lerp(&b, along).lerp(&c, up)) {
                let inside = (point - normal * 1e-6).zip_map(&counts, |x, count| x.clamp(0.0, count - 0.01));
                if sampled.insert((cell_of(inside / SAMPLE_PITCH), normal.iamax(), normal[normal.iamax()] > 0.0)) {
                    self.samples.entry(cell_of(inside)).or_default().push(Sample { point, normal });
                }
            }
        }
    }

    /// Keeps the cells of walls and spikes that are too thin to fill any.
    fn cover_thin_parts(&mut self) {
        let is_bare = |cell: &&Cell| around(**cell, 1).all(|near| !self.cells.contains(&near));
        let bare: Vec<Cell> = self.samples.keys().filter(is_bare).copied().collect();
        self.cells.extend(bare);
    }

    /// Adds the shortest paths along the surface between groups of cells that would otherwise fall apart.
    fn join_pieces(&mut self) {
        // Each cell that has been reached has the number of its piece, and the cell that it was reached from.
        let (mut reached, mut leaders) = (BTreeMap::<Cell, (usize, Cell)>::new(), Vec::new());
        for &seed in &self.cells {
            if reached.contains_key(&seed) {
                continue;
            }
            let mut open = vec![seed];
            while let Some(cell) = open.pop() {
                if self.cells.contains(&cell) && reached.insert(cell, (leaders.len(), cell)).is_none() {
                    open.extend(around(cell, 1));
                }
            }
            leaders.push(leaders.len());
        }
        let mut open: VecDeque<Cell> = self.cells.iter().copied().filter(|_| leaders.len() > 1).collect();
        while let Some(cell) = open.pop_front() {
            let piece = reached[&cell].0;
            for next in around(cell, 1).filter(|next| self.samples.contains_key(next)) {
                let Some(&(other, _)) = reached.get(&next) else {
                    reached.insert(next, (piece, cell));
                    open.push_back(next);
                    continue;
                };
                let (kept, merged) = (leaders[piece], leaders[other]);
                if kept != merged {
                    leaders.iter_mut().filter(|leader| **leader == merged).for_each(|leader| *leader = kept);
                    for mut at in [cell, next] {
                        while self.cells.insert(at) {
                            at = reached[&at].1;
                        }
                    }
                }
            }
        }
    }

    /// Adds a cell between two that meet only at an edge or a corner, about which they could turn freely. Returns
    /// whether it added any.
    fn brace_hinges(&mut self) -> bool {
        let count = self.cells.len();
        for cell in self.cells.clone() {
            for other in around(cell, 1) {
                let axes = (0..3).filter(|&axis| other[axis] != cell[axis]);
                let between = axes.map(|axis| moved(cell, axis, other[axis] - cell[axis]));
                if self.cells.contains(&other) && between.clone().all(|step| !self.cells.contains(&step)) {
                    let fill = |cell: &Cell| self.fills.get(cell).copied().unwrap_or(0.0);
                    self.cells.extend(between.max_by(|a, b| fill(a).total_cmp(&fill(b))));
                }
            }
        }
        self.cells.len() > count
    }
}
