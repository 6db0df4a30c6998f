//! [`Cell`]: the multipole moments of some points up to the quadrupole, and bounds on the moments that are left out.

use super::vectors::{Vectors, dot, minus, scaled, splat};
use crate::base::math::{Vec3, greater};
use crate::geometry::Aabb;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The error of a flat cell counts this many times more, on top of that of a round one.
const FLAT_CELL_PENALTY: f64 = 2.0;
/// The same for a cell whose points lie on a line.
const THIN_CELL_PENALTY: f64 = 4.0;

#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// The mean of its points, weighted by their absolute strengths. The moments are taken about it.
    pub center: Vec3,
    pub bounds: Aabb,
    /// No point is farther from the centre.
    pub outer_radius: f64,
    pub moments: Moments,
    spread: Spread,
}

impl Cell {
    /// Its points lie at `offsets` from the middle of their box. Unused lanes have no strength.
    #[inline(always)]
    pub fn of_points<S: Simd>(bounds: Aabb, offsets: Vectors<S>, strengths: f32x16<S>) -> Self {
        let (simd, weights) = (strengths.simd, strengths.abs());
        let weight = sum(weights);
        let shift = if weight > 0.0 { sum_vectors(scaled(offsets, weights)) / weight } else { Vec3::zeros() };
        let arms @ [x, y, z] = minus(offsets, splat(simd, [shift.x as f32, shift.y as f32, shift.z as f32]));
        let (dipoles @ [a, b, c], squares) = (scaled(arms, strengths), dot(arms, arms));
        let second = [sum(a * x), sum(b * y), sum(c * z), sum(a * y), sum(b * z), sum(c * x)];
        Self {
            center: bounds.center() + shift,
            bounds,
            outer_radius: squares.reduce_max().sqrt().into(),
            moments: Moments { monopole: sum(strengths), dipole: sum_vectors(dipoles), second },
            spread: Spread { weight, squares: sum(weights * squares), cubes: sum(weights * squares * squares.sqrt()) },
        }
    }

    pub fn of_cells<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let bounds = parts.clone().map(|part| part.bounds).reduce(Aabb::union).unwrap_or_default();
        let middle = bounds.center();
        let weight: f64 = parts.clone().map(|part| part.spread.weight).sum();
        let shift: Vec3 = parts.clone().map(|part| (part.center - middle) * part.spread.weight).sum();
        let center = if weight > 0.0 { middle + shift / weight } else { middle };
        let mut cell = Self { center, bounds, ..Self::default() };
        for part in parts {
            let offset = part.center - center;
            cell.moments.add(&part.moments, offset);
            cell.spread.add(part.spread, offset.norm());
            cell.outer_radius = greater(offset.norm() + part.outer_radius, cell.outer_radius);
        }
        cell
    }

    /// The weighted mean of its points' squared distances from the centre.
    pub fn mean_square(&self) -> f64 {
        if self.spread.weight > 0.0 { self.spread.squares / self.spread.weight } else { 0.0 }
    }

    /// Bounds on its monopole, its quadrupole and its octupole.
    ///
    /// Most of the higher moments cancel in a round cell, but not in a flat one, and the errors of flat cells side by side
    /// add up. So the bounds are weighted by flatness.
    pub fn moment_bounds(&self) -> [f64; 3] {
        let [flatness, thinness] = self.spread.shape(&self.moments);
        let weight = 1.0 + FLAT_CELL_PENALTY * flatness + THIN_CELL_PENALTY * thinness;
        [self.moments.monopole.abs(), self.spread.squares, self.spread.cubes].map(|moment| moment * weight)
    }
}

#[inline(always)]
fn sum<S: Simd>(lanes: f32x16<S>) -> f64 {
    lanes.reduce_sum().into()
}

#[inline(always)]
fn sum_vectors<S: Simd>([x, y, z]: Vectors<S>) -> Vec3 {
    Vec3::new(sum(x), sum(y), sum(z))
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
    #[inline(always)]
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
