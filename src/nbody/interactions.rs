//! [`Interactions`]: the cells and single points that act on one group of nearby points, and their sum in SIMD lanes.
//!
//! The sum is in `f32`. Positions are taken from the group's centre first, so that no digits are lost far from the
//! origin, and all quantities are scaled to lie near 1.

use super::point::PointSource;
use super::tree::Moments;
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

#[derive(Clone, Copy)]
struct Multipole {
    center: [f32; 3],
    monopole: f32,
    dipole: [f32; 3],
    /// Three times the second moments, and half the trace of that.
    second: [f32; 6],
    half_trace: f32,
}

#[derive(Default)]
pub struct Interactions {
    origin: Vec3,
    scale: Scale,
    multipoles: Vec<Multipole>,
    /// The position and the strength of each.
    points: Vec<[f32; 4]>,
}

/// For each lane, the three components of Σ s·d/ρ³, and Σ s/ρ. d leads to a source of strength s, and
/// ρ² = d² + softening².
pub type Sums = [[f32; LANES]; 4];

impl Interactions {
    pub fn reset(&mut self, origin: Vec3, scale: Scale) {
        (self.origin, self.scale) = (origin, scale);
        self.multipoles.clear();
        self.points.clear();
    }

    #[inline(always)]
    fn local(&self, position: Vec3) -> [f32; 3] {
        let scaled = (position - self.origin) * self.scale.length;
        [scaled.x as f32, scaled.y as f32, scaled.z as f32]
    }

    #[inline(always)]
    pub fn add_points(&mut self, points: &[PointSource]) {
        for point in points {
            let [x, y, z] = self.local(point.position);
            self.points.push([x, y, z, (point.strength * self.scale.strength) as f32]);
        }
    }

    #[inline(always)]
    pub fn add_multipole(&mut self, center: Vec3, moments: &Moments) {
        let Scale { length, strength } = self.scale;
        let dipole = moments.dipole * (strength * length);
        let mut second = [0.0; 6];
        for (scaled, entry) in second.iter_mut().zip(moments.second) {
            *scaled = (entry * (3.0 * strength * length * length)) as f32;
        }
        self.multipoles.push(Multipole {
            center: self.local(center),
            monopole: (moments.monopole * strength) as f32,
            dipole: [dipole.x as f32, dipole.y as f32, dipole.z as f32],
            second,
            half_trace: 0.5 * (second[0] + second[1] + second[2]),
        });
    }

    /// Sums at up to `LANES` targets, in scaled units. Dipoles vanish unless strengths are of both signs, and the last
    /// sum is left at zero without `POTENTIAL`.
    #[inline(always)]
    pub fn sum<S: Simd, const DIPOLES: bool, const POTENTIAL: bool>(
        &self,
        simd: S,
        targets: &[PointSource],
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
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut sum_x, mut sum_y, mut sum_z, mut potential) = (zero, zero, zero, zero);

        // The Taylor series of s·(d + r)/ρ³ in a source's offset r from the centre gives, with u = d/ρ, the monopole M,
        // the dipole D and Q = 3·Σ s·r·rᵀ: (M·u + (D − 3·(D·u)·u)/ρ + ((5/2·u·Q·u − tr Q/2)·u − Q·u)/ρ²)/ρ².
        for &Multipole { center, monopole, dipole, second: [xx, yy, zz, xy, yz, zx], half_trace } in &self.multipoles {
            let dx = f32x16::splat(simd, center[0]) - x;
            let dy = f32x16::splat(simd, center[1]) - y;
            let dz = f32x16::splat(simd, center[2]) - z;
            let inverse = one / ((dx * dx + softening) + (dy * dy + dz * dz)).sqrt();
            let (ux, uy, uz, inverse_square) = (dx * inverse, dy * inverse, dz * inverse, inverse * inverse);
            let (qx, qy, qz) = (ux * xx + uy * xy + uz * zx, ux * xy + uy * yy + uz * yz, ux * zx + uy * yz + uz * zz);
            let projection = ux * qx + uy * qy + uz * qz;
            let mut radial = (projection * 2.5 - half_trace) * inverse_square + monopole;
            let (mut bend_x, mut bend_y, mut bend_z) = (qx * inverse_square, qy * inverse_square, qz * inverse_square);
            let mut along = zero;
            if DIPOLES {
                along = (ux * dipole[0] + uy * dipole[1] + uz * dipole[2]) * inverse;
                radial -= along * 3.0;
                bend_x -= inverse * dipole[0];
                bend_y -= inverse * dipole[1];
                bend_z -= inverse * dipole[2];
            }
            sum_x += (ux * radial - bend_x) * inverse_square;
            sum_y += (uy * radial - bend_y) * inverse_square;
            sum_z += (uz * radial - bend_z) * inverse_square;
            if POTENTIAL {
                potential += ((projection * 0.5 - half_trace / 3.0) * inverse_square - along + monopole) * inverse;
            }
        }
        for &[source_x, source_y, source_z, strength] in &self.points {
            let dx = f32x16::splat(simd, source_x) - x;
            let dy = f32x16::splat(simd, source_y) - y;
            let dz = f32x16::splat(simd, source_z) - z;
            let distance_squared = dx * dx + dy * dy + dz * dz;
            let square = distance_squared + softening;
            let weight = f32x16::splat(simd, strength) / (square * square.sqrt());
            (sum_x, sum_y, sum_z) = (sum_x + dx * weight, sum_y + dy * weight, sum_z + dz * weight);
            if POTENTIAL {
                potential += distance_squared.simd_gt(zero).select(weight * square, zero);
            }
        }
        sum_x.store_array(&mut sums[0]);
        sum_y.store_array(&mut sums[1]);
        sum_z.store_array(&mut sums[2]);
        potential.store_array(&mut sums[3]);
        sums
    }
}
