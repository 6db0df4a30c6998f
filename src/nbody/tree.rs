//! [`Tree`]: a k-d tree of point sources, whose cells know their multipole moments up to the quadrupole.

use super::point::PointSource;
use crate::base::math::Vec3;
use std::ops::Range;

/// A cell with more points than this is split.
pub const LEAF_POINTS: usize = 16;
/// The error of a flat cell counts this many times more, on top of that of a round one.
const FLAT_CELL_PENALTY: f64 = 3.0;
/// The same for a cell whose points lie on a line.
const THIN_CELL_PENALTY: f64 = 8.0;
/// The two halves of a cell with more points than this are built side by side.
const PARALLEL_POINTS: usize = 4096;
/// Below this depth, cells are split at the median, so that no spread of the points can make the tree a chain.
const MAX_MIDPOINT_DEPTH: usize = 64;

/// What a walk needs to decide whether a cell may stand for its points.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    /// The mean of its points, weighted by their absolute strengths. The moments are taken about it.
    pub center: Vec3,
    /// The middle of the box around its points, and half the sides of that box.
    pub middle: Vec3,
    pub half: Vec3,
    /// The fifth root of a bound on its octupole, which is the first moment that is left out.
    pub error_root: f64,
    /// The distance from its centre to the farthest corner of its box.
    pub radius: f64,
    /// A bound on its quadrupole.
    pub quadrupole: f64,
    pub first: u32,
    pub count: u32,
    /// Cells lie depth first. This is how far after it its second child is, or 0 for a leaf.
    pub second_child: u32,
}

impl Cell {
    /// Most of the higher moments cancel in a round cell, but not in a flat one, and the errors of flat cells side by side
    /// add up. So the bounds on them are weighted by flatness.
    fn measure(&mut self, spread: &Spread, moments: &Moments) {
        let [flatness, thinness] = spread.shape(moments);
        let weight = 1.0 + FLAT_CELL_PENALTY * flatness + THIN_CELL_PENALTY * thinness;
        (self.error_root, self.quadrupole) = (fifth_root(spread.cubes * weight), spread.squares * weight * weight);
        self.radius = ((self.center - self.middle).abs() + self.half).norm();
    }

    pub fn points(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// The sums of s, s·r and s·r·rᵀ over a cell's points. The last has the entries xx, yy, zz, xy, yz, zx.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub monopole: f64,
    pub dipole: Vec3,
    pub second: [f64; 6],
}

const SECOND_MOMENT_AXES: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0)];

impl Moments {
    #[inline(always)]
    fn add_point(&mut self, strength: f64, offset: Vec3) {
        let dipole = offset * strength;
        self.second.iter_mut().zip(SECOND_MOMENT_AXES).for_each(|(entry, (a, b))| *entry += dipole[a] * offset[b]);
        (self.monopole, self.dipole) = (self.monopole + strength, self.dipole + dipole);
    }

    /// Adds moments that were taken about a point at `offset` from this centre.
    #[inline(always)]
    fn add(&mut self, other: &Self, offset: Vec3) {
        let dipole = other.dipole + offset * other.monopole;
        for (entry, (a, b)) in SECOND_MOMENT_AXES.into_iter().enumerate() {
            self.second[entry] += other.second[entry] + dipole[a] * offset[b] + offset[a] * other.dipole[b];
        }
        (self.monopole, self.dipole) = (self.monopole + other.monopole, self.dipole + dipole);
    }
}

/// The sums of |s|, of |s|·r² and, roughly, of |s|·r³ over a cell's points, for strengths s at distances r from its centre.
#[derive(Clone, Copy, Default)]
struct Spread {
    weight: f64,
    squares: f64,
    cubes: f64,
}

impl Spread {
    /// Adds the sums about a point at `distance` from this centre.
    fn add(&mut self, other: Self, distance: f64) {
        let squares = other.squares + other.weight * distance * distance;
        (self.weight, self.squares) = (self.weight + other.weight, self.squares + squares);
        self.cubes += other.cubes + distance * squares;
    }

    /// Both are 0 if the second moments are those of a sphere. The first is 1 for a sheet or a line, and the second only
    /// for a line.
    fn shape(&self, moments: &Moments) -> [f64; 2] {
        if self.squares == 0.0 {
            return [0.0; 2];
        }
        let [xx, yy, zz, xy, yz, zx] = moments.second.map(|entry| entry * (3.0 / self.squares));
        let roundness = xx * (yy * zz - yz * yz) + xy * (2.0 * yz * zx - xy * zz) - zx * zx * yy;
        let breadth = (xx * yy + yy * zz + zz * xx - xy * xy - yz * yz - zx * zx) / 3.0;
        // With strengths of both signs the moments say nothing of the shape, and such a cell counts as flat.
        let has_one_sign = moments.monopole.abs() > 0.99 * self.weight;
        [(1.0 - roundness.abs()).powi(8), if has_one_sign { (1.0 - breadth).powi(8) } else { 0.0 }]
    }
}

/// The bits of a number are nearly its logarithm, so this is right within a few hundredths.
pub fn fifth_root(x: f64) -> f64 {
    f64::from_bits(x.to_bits() / 5 + 1f64.to_bits() / 5 * 4)
}

#[derive(Default)]
struct Cells {
    cells: Vec<Cell>,
    moments: Vec<Moments>,
}

pub struct Tree {
    /// The points of each cell lie together.
    pub points: Vec<PointSource>,
    /// The index that each point had before.
    pub order: Vec<u32>,
    /// The root comes first.
    pub cells: Vec<Cell>,
    pub moments: Vec<Moments>,
}

/// The points of one cell.
struct Part<'a> {
    points: &'a mut [PointSource],
    order: &'a mut [u32],
    /// The middle of a box around the points, and half its sides. It need not be the tightest.
    region: [Vec3; 2],
    first: usize,
    depth: usize,
}

impl Tree {
    /// There must be at least one point.
    pub fn new(mut points: Vec<PointSource>) -> Self {
        let mut order: Vec<u32> = (0..points.len() as u32).collect();
        let mut built = Cells::default();
        built.add(Part { region: bounds(&points), points: &mut points, order: &mut order, first: 0, depth: 0 });
        Self { points, order, cells: built.cells, moments: built.moments }
    }
}

/// The middle of the box around some points, and half its sides.
fn bounds(points: &[PointSource]) -> [Vec3; 2] {
    let first = [points[0].position; 2];
    let [low, high] = points.iter().fold(first, |[low, high], it| [low.inf(&it.position), high.sup(&it.position)]);
    [0.5 * (low + high), 0.5 * (high - low)]
}

impl Part<'_> {
    /// Puts the points below a plane first, and returns their number.
    fn partition(&mut self, axis: usize, plane: f64) -> usize {
        let (points, mut below) = (&mut *self.points, 0);
        let order = &mut self.order[..points.len()];
        // Swapping every point is faster than a branch that cannot be predicted.
        for index in 0..points.len() {
            let is_below = points[index].position[axis] < plane;
            points.swap(index, below);
            order.swap(index, below);
            below += usize::from(is_below);
        }
        below
    }

    /// Halves the region across its longest side.
    fn split(mut self) -> [Self; 2] {
        let (count, [middle, mut half]) = (self.points.len(), self.region);
        let axis = half.imax();
        let mut below = self.partition(axis, middle[axis]);
        half[axis] *= 0.5;
        let mut regions = [-1.0, 1.0].map(|side| [middle + Vec3::ith(axis, side * half[axis]), half]);
        if below == 0 || below == count || self.depth > MAX_MIDPOINT_DEPTH {
            let [middle, half] = bounds(self.points);
            let axis = half.imax();
            let plane = if self.depth > MAX_MIDPOINT_DEPTH {
                let mut values: Vec<f64> = self.points.iter().map(|point| point.position[axis]).collect();
                *values.select_nth_unstable_by(count / 2, f64::total_cmp).1
            } else {
                middle[axis]
            };
            below = Some(self.partition(axis, plane)).filter(|&below| below > 0 && below < count).unwrap_or(count / 2);
            regions = [bounds(&self.points[..below]), bounds(&self.points[below..])];
        }
        let Self { points, order, first, depth, .. } = self;
        let ((points, later), (order, later_order)) = (points.split_at_mut(below), order.split_at_mut(below));
        [
            Self { points, order, region: regions[0], first, depth: depth + 1 },
            Self { points: later, order: later_order, region: regions[1], first: first + below, depth: depth + 1 },
        ]
    }
}

impl Cells {
    fn add(&mut self, part: Part) -> Spread {
        let own = self.cells.len();
        self.cells.push(Cell { first: part.first as u32, count: part.points.len() as u32, ..Cell::default() });
        self.moments.push(Moments::default());
        if part.points.len() <= LEAF_POINTS {
            return self.sum_points(own, part.points);
        }
        let is_large = part.points.len() > PARALLEL_POINTS && rayon::current_num_threads() > 1;
        let [lower, upper] = part.split();
        let (second, spreads);
        if is_large {
            let mut later = Self::default();
            spreads = rayon::join(|| self.add(lower), || later.add(upper));
            second = self.cells.len();
            self.cells.append(&mut later.cells);
            self.moments.append(&mut later.moments);
        } else {
            let first_spread = self.add(lower);
            second = self.cells.len();
            spreads = (first_spread, self.add(upper));
        }
        self.cells[own].second_child = (second - own) as u32;
        self.sum_children(own, [(own + 1, spreads.0), (second, spreads.1)])
    }

    fn sum_points(&mut self, own: usize, points: &[PointSource]) -> Spread {
        let (cell, moments, origin) = (&mut self.cells[own], &mut self.moments[own], points[0].position);
        let weight: f64 = points.iter().map(|point| point.strength.abs()).sum();
        let shift: Vec3 = points.iter().map(|point| (point.position - origin) * point.strength.abs()).sum();
        cell.center = if weight > 0.0 { origin + shift / weight } else { origin };
        [cell.middle, cell.half] = bounds(points);
        let mut spread = Spread::default();
        for &PointSource { position, strength } in points {
            let offset = position - cell.center;
            moments.add_point(strength, offset);
            spread.add(Spread { weight: strength.abs(), ..Spread::default() }, offset.norm());
        }
        cell.measure(&spread, moments);
        spread
    }

    fn sum_children(&mut self, own: usize, children: [(usize, Spread); 2]) -> Spread {
        let [(first, a), (second, b)] = children;
        let (weight, from, to) = (a.weight + b.weight, self.cells[first].center, self.cells[second].center);
        let center = if weight > 0.0 { from + (to - from) * (b.weight / weight) } else { from };
        let [a, b] = [first, second].map(|index| &self.cells[index]);
        let (low, high) =
            ((a.middle - a.half).inf(&(b.middle - b.half)), (a.middle + a.half).sup(&(b.middle + b.half)));
        let mut cell = Cell { center, middle: 0.5 * (low + high), half: 0.5 * (high - low), ..self.cells[own] };
        let (mut moments, mut spread) = (Moments::default(), Spread::default());
        for (index, part) in children {
            let offset = self.cells[index].center - center;
            moments.add(&self.moments[index], offset);
            spread.add(part, offset.norm());
        }
        cell.measure(&spread, &moments);
        (self.cells[own], self.moments[own]) = (cell, moments);
        spread
    }
}
