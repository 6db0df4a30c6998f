//! [`Multipole`]: the field of a cell, from its moments.

use super::tree::Node;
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

/// Reads the moments of a node, through an expression for the vector that is made from one of its `$lanes`.
macro_rules! read_moments {
    ($node:ident, $lanes:ident => $vector:expr) => {{
        let Node { monopoles, dipoles: [x, y, z], seconds: [xx, yy, zz, xy, yz, zx], half_traces, .. } = $node;
        macro_rules! read {
            ($from:ident) => {{
                let $lanes = $from;
                $vector
            }};
        }
        Multipole {
            monopole: read!(monopoles),
            dipole: [read!(x), read!(y), read!(z)],
            second: [read!(xx), read!(yy), read!(zz), read!(xy), read!(yz), read!(zx)],
            half_trace: read!(half_traces),
        }
    }};
}

impl<S: Simd> Multipole<S> {
    #[inline(always)]
    pub fn of_children(simd: S, node: &Node) -> Self {
        read_moments!(node, lanes => f32x16::load_array_ref(simd, lanes))
    }

    /// One child in all lanes.
    #[inline(always)]
    pub fn of_child(simd: S, node: &Node, lane: usize) -> Self {
        read_moments!(node, lanes => f32x16::splat(simd, lanes[lane]))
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
