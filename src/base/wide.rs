//! SIMD types for eight numbers (`Wide`) or eight vectors (`Wide3`) at a time, and their forms in memory (`Lanes` and
//! `Lanes3`). There are eight lanes on every CPU, so the results are the same on all.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul, Sub};

pub const LANES: usize = 8;

pub type Wide<S> = f32x8<S>;

/// One number for each lane, aligned for loading into a `Wide`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Wide<S>) {
        value.store_array(&mut self.0);
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes3(pub [Lanes; 3]);

impl Lanes3 {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: crate::base::math::Vec3) {
        let [x, y, z] = &mut self.0;
        (x.0[lane], y.0[lane], z.0[lane]) = (vector.x as f32, vector.y as f32, vector.z as f32);
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> crate::base::math::Vec3 {
        let [x, y, z] = &self.0;
        crate::base::math::Vec3::new(x.0[lane].into(), y.0[lane].into(), z.0[lane].into())
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide3<S> {
        Wide3(self.0[0].load(simd), self.0[1].load(simd), self.0[2].load(simd))
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, Wide3(x, y, z): Wide3<S>) {
        self.0[0].store(x);
        self.0[1].store(y);
        self.0[2].store(z);
    }
}

#[derive(Clone, Copy)]
pub struct Wide3<S: Simd>(pub Wide<S>, pub Wide<S>, pub Wide<S>);

impl<S: Simd> Wide3<S> {
    #[inline(always)]
    pub fn splat(simd: S, [x, y, z]: [f32; 3]) -> Self {
        Self(Wide::splat(simd, x), Wide::splat(simd, y), Wide::splat(simd, z))
    }

    /// Multiplies the vectors component by component.
    #[inline(always)]
    pub fn component_mul(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1, self.2 * other.2)
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (Wide::splat(self.0.simd, 1.0) / (self.dot(self) + 1e-30).sqrt())
    }

    /// The product of a matrix, given by its rows, with each vector.
    #[inline(always)]
    pub fn transformed_by(self, [x, y, z]: &[[f32; 3]; 3]) -> Self {
        let simd = self.0.simd;
        Self(self.dot(Self::splat(simd, *x)), self.dot(Self::splat(simd, *y)), self.dot(Self::splat(simd, *z)))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(
            self.1 * other.2 - self.2 * other.1,
            self.2 * other.0 - self.0 * other.2,
            self.0 * other.1 - self.1 * other.0,
        )
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl<S: Simd> Mul<Wide<S>> for Wide3<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Wide<S>) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

/// The greater and the lesser of two numbers in each lane, where neither is NaN.
///
/// WebAssembly's own `max` and `min` treat NaN with care, at eight instructions on x86, while a comparison and a choice
/// compile to one.
pub trait Bound<S: Simd>: SimdFloat<S> {
    #[inline(always)]
    fn at_least(self, bound: impl SimdInto<Self, S>) -> Self {
        let bound = bound.simd_into(self.token());
        if cfg!(target_family = "wasm") { self.simd_gt(bound).select(self, bound) } else { self.max(bound) }
    }

    #[inline(always)]
    fn at_most(self, bound: impl SimdInto<Self, S>) -> Self {
        let bound = bound.simd_into(self.token());
        if cfg!(target_family = "wasm") { self.simd_lt(bound).select(self, bound) } else { self.min(bound) }
    }
}

impl<S: Simd, V: SimdFloat<S>> Bound<S> for V {}

/// 1/x, or zero where x is no more than `floor`.
#[inline(always)]
pub fn recip_or_zero<S: Simd>(x: Wide<S>, floor: Wide<S>) -> Wide<S> {
    x.simd_gt(floor).select(Wide::splat(x.simd, 1.0) / x, Wide::splat(x.simd, 0.0))
}

/// Clamps `x` between two bounds. NaN becomes `low` on every CPU, which the vector `min` and `max` alone do not
/// promise.
#[inline(always)]
pub fn clamp<S: Simd>(x: Wide<S>, low: f32, high: f32) -> Wide<S> {
    let (low, high) = (Wide::splat(x.simd, low), Wide::splat(x.simd, high));
    x.simd_gt(low).select(x, low).at_most(high)
}
