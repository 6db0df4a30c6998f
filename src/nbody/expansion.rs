//! [`LocalExpansion`]: the field of far cells as a Taylor series about the middle of a leaf, to the second order (Dehnen
//! 2002, "A hierarchical O(N) force calculation algorithm").

use super::multipole::Multipole;
use super::vectors::{Vectors, dot, minus, plus, scaled, times, transformed};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// Each lane sums the terms of other cells.
pub struct LocalExpansion<S: Simd> {
    field: Vectors<S>,
    /// A third of the field's gradient: xx, yy and zz, and then xy, yz and zx.
    diagonal: Vectors<S>,
    off_diagonal: Vectors<S>,
    /// A fifteenth of its second derivatives: xxx, yyy and zzz; xxy, yyz and zzx; xxz, yyx and zzy; and xyz.
    cubes: Vectors<S>,
    with_next: Vectors<S>,
    with_previous: Vectors<S>,
    xyz: f32x16<S>,
}

/// Sums over the lanes.
#[inline(always)]
fn total<S: Simd>(terms: f32x16<S>, factor: f32) -> f32x16<S> {
    f32x16::splat(terms.simd, factor * terms.reduce_sum())
}

#[inline(always)]
fn totals<S: Simd>([x, y, z]: Vectors<S>, factor: f32) -> Vectors<S> {
    [total(x, factor), total(y, factor), total(z, factor)]
}

impl<S: Simd> LocalExpansion<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (xyz, zero) = (f32x16::splat(simd, 0.0), [f32x16::splat(simd, 0.0); 3]);
        Self { field: zero, diagonal: zero, off_diagonal: zero, cubes: zero, with_next: zero, with_previous: zero, xyz }
    }

    /// `u` and `inverse` are as for [`Multipole::field`]. A lane in which both are zero adds nothing.
    ///
    /// A monopole M has the gradient 3·M/ρ³·(uᵢ·uⱼ − δᵢⱼ/3) and the second derivatives M·Tᵢⱼₖ, where Tᵢⱼₖ =
    /// 15/ρ⁴·(uᵢ·uⱼ·uₖ − (δᵢⱼ·uₖ + δⱼₖ·uᵢ + δₖᵢ·uⱼ)/5). A dipole D adds −Tᵢⱼₖ·Dₖ to the gradient.
    #[inline(always)]
    pub fn add<const DIPOLES: bool>(&mut self, cells: &Multipole<S>, u @ [x, y, z]: Vectors<S>, inverse: f32x16<S>) {
        self.field = plus(self.field, cells.field::<DIPOLES>(u, inverse).0);
        let (cube, squares) = (inverse * inverse * inverse, times(u, u));
        let strength = cells.monopole * cube;
        let (mut weight, mut trace) = (strength, strength * (1.0 / 3.0));
        if DIPOLES {
            let dipole @ [a, b, c] = scaled(cells.dipole, cube * inverse);
            let (along, own) = (dot(dipole, u), times(dipole, u));
            (weight, trace) = (weight - along * 5.0, trace - along);
            self.diagonal = plus(self.diagonal, plus(own, own));
            self.off_diagonal = plus(self.off_diagonal, plus(times(dipole, [y, z, x]), times([b, c, a], u)));
        }
        let products = times(u, [y, z, x]);
        self.diagonal = plus(self.diagonal, minus(scaled(squares, weight), [trace; 3]));
        self.off_diagonal = plus(self.off_diagonal, scaled(products, weight));

        let weighted @ [x, y, z] = scaled(u, strength * inverse);
        let reduced = minus(squares, [f32x16::splat(x.simd, 0.2); 3]);
        self.cubes = plus(self.cubes, times(weighted, minus(squares, [f32x16::splat(x.simd, 0.6); 3])));
        self.with_next = plus(self.with_next, times(reduced, [y, z, x]));
        self.with_previous = plus(self.with_previous, times(reduced, [z, x, y]));
        self.xyz += products[0] * z;
    }

    /// The field of all cells at these offsets from the middle.
    #[inline(always)]
    pub fn field_at(self, offsets: Vectors<S>) -> Vectors<S> {
        let ([xxx, yyy, zzz], xyz) = (totals(self.cubes, 7.5), total(self.xyz, 7.5));
        let ([xxy, yyz, zzx], [xxz, yyx, zzy]) = (totals(self.with_next, 7.5), totals(self.with_previous, 7.5));
        let ([xx, yy, zz], [xy, yz, zx]) = (totals(self.diagonal, 3.0), totals(self.off_diagonal, 3.0));
        // This is the mean of the gradient on the way from the middle.
        let gradient = [
            xx + dot(offsets, [xxx, xxy, xxz]),
            yy + dot(offsets, [yyx, yyy, yyz]),
            zz + dot(offsets, [zzx, zzy, zzz]),
            xy + dot(offsets, [xxy, yyx, xyz]),
            yz + dot(offsets, [xyz, yyz, zzy]),
            zx + dot(offsets, [xxz, xyz, zzx]),
        ];
        plus(totals(self.field, 1.0), transformed(offsets, gradient))
    }
}
