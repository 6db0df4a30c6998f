//! [`Interactions`]: the cells and single points that act on one group of nearby points, and their sum in SIMD lanes.
//!
//! The sum is in `f32`. Positions are taken from the group's centre first, so that no digits are lost far from the
//! origin, and all quantities are scaled to lie near 1.

use super::point::PointSource;
use super::tree::{LEAF_POINTS, Moments};
use crate::base::math::Vec3;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

pub const LANES: usize = 16;

/// This is added to each squared distance, so that a point's force on itself is zero and not NaN.
const MIN_SQUARE: f32 = 1e-24;

/// The factors that bring lengths and strengths near 1.
#[derive(Clone, Copy, Default)]
pub struct Scale {
    pub length: f64,
    pub strength: f64,
}

impl Scale {
    /// The field that a scaled sum of 1 stands for.
    pub fn unit_field(self) -> f64 {
        self.length * self.length / self.strength
    }
}

/// A cell's moments, scaled.
#[derive(Clone, Copy, Default)]
pub struct Multipole {
    monopole: f32,
    dipole: [f32; 3],
    /// Three times the second moments, and half the trace of that.
    second: [f32; 6],
    half_trace: f32,
}

impl Multipole {
    pub fn new(moments: &Moments, Scale { length, strength }: Scale) -> Self {
        let second = moments.second.map(|entry| (entry * (3.0 * strength * length * length)) as f32);
        Self {
            monopole: (moments.monopole * strength) as f32,
            dipole: (moments.dipole * (strength * length)).map(|entry| entry as f32).into(),
            second,
            half_trace: 0.5 * (second[0] + second[1] + second[2]),
        }
    }
}

/// A cell's centre, and its index.
#[derive(Clone, Copy, Default)]
struct PlacedCell([f32; 3], u32);

/// A leaf that is too near for some of the group's points. Each batch decides for itself whether to open it.
struct NearLeaf {
    cell: PlacedCell,
    /// The squared distance beyond which its multipole will do.
    far_square: f32,
    first: u32,
    count: u32,
}

#[derive(Default)]
pub struct Interactions {
    origin: Vec3,
    scale: Scale,
    /// The first `far_count` are far from the whole group, and the rest is room for those that are far from a batch.
    cells: Vec<PlacedCell>,
    far_count: usize,
    leaves: Vec<NearLeaf>,
    /// The position and the strength of each point of the leaves.
    points: Vec<[f32; 4]>,
    /// The same for the far cells that count as points, and then room for the points that a batch needs.
    opened: Vec<[f32; 4]>,
    far_point_count: usize,
}

/// For each lane, the three components of Σ s·d/ρ³, and Σ s/ρ. d leads to a source of strength s, and
/// ρ² = d² + softening².
pub type Sums = [[f32; LANES]; 4];

impl Interactions {
    pub fn reset(&mut self, origin: Vec3, scale: Scale) {
        (self.origin, self.scale) = (origin, scale);
        (self.far_count, self.far_point_count) = (0, 0);
        self.leaves.clear();
        self.points.clear();
    }

    #[inline(always)]
    fn local(&self, position: Vec3) -> [f32; 3] {
        let scaled = (position - self.origin) * self.scale.length;
        [scaled.x as f32, scaled.y as f32, scaled.z as f32]
    }

    /// Makes room for so many far cells.
    #[inline(always)]
    pub fn reserve_far(&mut self, count: usize) {
        self.cells.resize(self.cells.len().max(count), PlacedCell::default());
        self.opened.resize(self.opened.len().max(count), [0.0; 4]);
    }

    /// A cell whose monopole is enough is summed as a point, at a third of the cost.
    #[inline(always)]
    pub fn add_far(&mut self, index: u32, center: Vec3, multipole: &Multipole, is_point: bool) {
        let center @ [x, y, z] = self.local(center);
        self.cells[self.far_count] = PlacedCell(center, index);
        self.opened[self.far_point_count] = [x, y, z, multipole.monopole];
        self.far_count += usize::from(!is_point);
        self.far_point_count += usize::from(is_point);
    }

    #[inline(always)]
    pub fn add_near(&mut self, index: u32, center: Vec3, far_square: f64, points: &[PointSource]) {
        let (cell, far_square) =
            (PlacedCell(self.local(center), index), (far_square * self.scale.length.powi(2)) as f32);
        self.leaves.push(NearLeaf { cell, far_square, first: self.points.len() as u32, count: points.len() as u32 });
        let (origin, Scale { length, strength }) = (self.origin, self.scale);
        let (origin, factors) = ([origin.x, origin.y, origin.z, 0.0], [length, length, length, strength]);
        self.points.extend(points.iter().map(|point| {
            let given = [point.position.x, point.position.y, point.position.z, point.strength];
            std::array::from_fn(|at| ((given[at] - origin[at]) * factors[at]) as f32)
        }));
    }

    /// Must be called after the last cell is added.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.points.extend([[0.0; 4]; LEAF_POINTS]);
        self.reserve_far((self.far_count + self.leaves.len()).max(self.far_point_count + self.points.len()));
    }

    /// Sums at up to `LANES` targets, in scaled units. Dipoles vanish unless strengths are of both signs, and the last
    /// sum is left at zero without `POTENTIAL`.
    #[inline(always)]
    pub fn sum<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &mut self,
        simd: S,
        targets: &[PointSource],
        multipoles: &[Multipole],
        softening: f64,
    ) -> Sums {
        let mut sums = [[0.0; LANES]; 4];
        for lane in 0..LANES {
            let at = self.local(targets[lane.min(targets.len() - 1)].position);
            (0..3).for_each(|axis| sums[axis][lane] = at[axis]);
        }
        let x = f32x16::load_array_ref(simd, &sums[0]);
        let y = f32x16::load_array_ref(simd, &sums[1]);
        let z = f32x16::load_array_ref(simd, &sums[2]);
        let softening = ((softening * self.scale.length).powi(2) as f32).max(MIN_SQUARE);
        let zero = f32x16::splat(simd, 0.0);
        let (mut sum_x, mut sum_y, mut sum_z, mut potential) = (zero, zero, zero, zero);

        // Each leaf is written to both lists and counted in one, which is faster than a branch that cannot be predicted.
        let (mut cell_count, mut point_count) = (self.far_count, self.far_point_count);
        for &NearLeaf { cell, far_square, first, count } in &self.leaves {
            let (dx, dy, dz) = (x - cell.0[0], y - cell.0[1], z - cell.0[2]);
            let is_far = (dx * dx + dy * dy + dz * dz).simd_gt(far_square).all_true();
            self.cells[cell_count] = cell;
            self.opened[point_count..][..LEAF_POINTS].copy_from_slice(&self.points[first as usize..][..LEAF_POINTS]);
            cell_count += usize::from(is_far);
            point_count += usize::from(!is_far) * count as usize;
        }

        // The Taylor series of s·(d + r)/ρ³ in a source's offset r from the centre gives, with u = d/ρ, the monopole M,
        // the dipole D and Q = 3·Σ s·r·rᵀ: (M·u + (D − 3·(D·u)·u)/ρ + ((5/2·u·Q·u − tr Q/2)·u − Q·u)/ρ²)/ρ².
        for &PlacedCell(center, index) in &self.cells[..cell_count] {
            let Multipole { monopole, dipole, second: [xx, yy, zz, xy, yz, zx], half_trace } =
                multipoles[index as usize];
            let (dx, dy, dz) = (x - center[0], y - center[1], z - center[2]);
            let inverse = f32x16::splat(simd, 1.0) / ((dx * dx + softening) + (dy * dy + dz * dz)).sqrt();
            let (ux, uy, uz, inverse_square) = (dx * inverse, dy * inverse, dz * inverse, inverse * inverse);
            let (qx, qy, qz) = (ux * xx + uy * xy + uz * zx, ux * xy + uy * yy + uz * yz, ux * zx + uy * yz + uz * zz);
            let projection = ux * qx + uy * qy + uz * qz;
            let mut radial = (projection * 2.5 - half_trace) * inverse_square + monopole;
            let (mut bend_x, mut bend_y, mut bend_z) = (qx * inverse_square, qy * inverse_square, qz * inverse_square);
            let mut along = zero;
            if DIPOLES {
                along = (ux * dipole[0] + uy * dipole[1] + uz * dipole[2]) * inverse;
                radial += along * 3.0;
                bend_x += inverse * dipole[0];
                bend_y += inverse * dipole[1];
                bend_z += inverse * dipole[2];
            }
            sum_x -= (ux * radial - bend_x) * inverse_square;
            sum_y -= (uy * radial - bend_y) * inverse_square;
            sum_z -= (uz * radial - bend_z) * inverse_square;
            if POTENTIAL {
                let own = ((projection * 0.5 - half_trace / 3.0) * inverse_square + along + monopole) * inverse;
                potential += (dx * dx + dy * dy + dz * dz).simd_gt(zero).select(own, zero);
            }
        }
        for &[source_x, source_y, source_z, strength] in &self.opened[..point_count] {
            let (dx, dy, dz) = (x - source_x, y - source_y, z - source_z);
            let square = (dx * dx + softening) + (dy * dy + dz * dz);
            let weight = f32x16::splat(simd, strength) / (square * square.sqrt());
            (sum_x, sum_y, sum_z) = (sum_x - dx * weight, sum_y - dy * weight, sum_z - dz * weight);
            if POTENTIAL {
                potential += (dx * dx + dy * dy + dz * dz).simd_gt(zero).select(weight * square, zero);
            }
        }
        sum_x.store_array(&mut sums[0]);
        sum_y.store_array(&mut sums[1]);
        sum_z.store_array(&mut sums[2]);
        potential.store_array(&mut sums[3]);
        sums
    }
}
