//! [`Vectors`]: a vector in each SIMD lane, and its arithmetic.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The lanes of a vector, and so the most points in a leaf and the most children of a node.
pub const LANES: usize = 16;

pub type Vectors<S> = [f32x16<S>; 3];

#[inline(always)]
pub fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; 16]; 3]) -> Vectors<S> {
    [f32x16::load_array_ref(simd, x), f32x16::load_array_ref(simd, y), f32x16::load_array_ref(simd, z)]
}

#[inline(always)]
pub fn stored<S: Simd>([x, y, z]: Vectors<S>) -> [[f32; 16]; 3] {
    [*x, *y, *z]
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> Vectors<S> {
    [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z)]
}

/// The vector of one lane, in all lanes.
#[inline(always)]
pub fn splat_lane<S: Simd>(simd: S, [x, y, z]: &[[f32; 16]; 3], lane: usize) -> Vectors<S> {
    splat(simd, [x[lane], y[lane], z[lane]])
}

#[inline(always)]
pub fn dot<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub fn scaled<S: Simd>(a: Vectors<S>, factor: f32x16<S>) -> Vectors<S> {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

/// The products of like components.
#[inline(always)]
pub fn times<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[0] * b[0], a[1] * b[1], a[2] * b[2]]
}

#[inline(always)]
pub fn plus<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub fn minus<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// The product with a symmetric matrix, whose entries are xx, yy, zz, xy, yz and zx.
#[inline(always)]
pub fn transformed<S: Simd>(a: Vectors<S>, [xx, yy, zz, xy, yz, zx]: [f32x16<S>; 6]) -> Vectors<S> {
    [dot(a, [xx, xy, zx]), dot(a, [xy, yy, yz]), dot(a, [zx, yz, zz])]
}
