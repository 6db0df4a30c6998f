//! [`Multipole`]: the field of a cell, from its moments.

use super::tree::{Lanes, Node};
use super::vectors::{Vectors, dot, minus, scaled, transformed};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// A cell's moments in each lane. The dipole vanishes unless strengths are of both signs.
pub struct Multipole<S: Simd> {
    pub monopole: f32x16<S>,
    pub dipole: Vectors<S>,
    second: [f32x16<S>; 6],
    half_trace: f32x16<S>,
}

impl<S: Simd> Multipole<S> {
    #[inline(always)]
    fn read(node: &Node, vector: impl Fn(&Lanes) -> f32x16<S>) -> Self {
        let Node { monopoles, dipoles: [x, y, z], seconds: [xx, yy, zz, xy, yz, zx], half_traces, .. } = node;
        Self {
            monopole: vector(monopoles),
            dipole: [vector(x), vector(y), vector(z)],
            second: [vector(xx), vector(yy), vector(zz), vector(xy), vector(yz), vector(zx)],
            half_trace: vector(half_traces),
        }
    }

    #[inline(always)]
    pub fn of_children(simd: S, node: &Node) -> Self {
        Self::read(
            node,
            #[inline(always)]
            |lanes| f32x16::load_array_ref(simd, lanes),
        )
    }

    /// One child in all lanes.
    #[inline(always)]
    pub fn of_child(simd: S, node: &Node, lane: usize) -> Self {
        Self::read(
            node,
            #[inline(always)]
            |lanes| f32x16::splat(simd, lanes[lane]),
        )
    }

    /// The field and the potential at a softened distance ρ. `inverse` is 1/ρ, and `u` is the vector to the cell's centre
    /// divided by ρ.
    ///
    /// The Taylor series of s·(d + r)/ρ³ in a source's offset r from the centre gives, with the monopole M, the dipole D
    /// and Q = 3·Σ s·r·rᵀ: (M·u + (D − 3·(D·u)·u)/ρ + ((5/2·u·Q·u − tr Q/2)·u − Q·u)/ρ²)/ρ².
    #[inline(always)]
    pub fn field<const DIPOLES: bool>(&self, u: Vectors<S>, inverse: f32x16<S>) -> (Vectors<S>, f32x16<S>) {
        let (q, inverse_square) = (transformed(u, self.second), inverse * inverse);
        let projection = dot(u, q);
        let mut radial = (projection * 2.5 - self.half_trace) * inverse_square + self.monopole;
        let mut potential = (projection * 0.5 - self.half_trace / 3.0) * inverse_square + self.monopole;
        let mut bend = scaled(q, inverse_square);
        if DIPOLES {
            let along = dot(u, self.dipole) * inverse;
            (radial, potential) = (radial - along * 3.0, potential - along);
            bend = minus(bend, scaled(self.dipole, inverse));
        }
        (scaled(minus(scaled(u, radial), bend), inverse_square), potential * inverse)
    }
}
