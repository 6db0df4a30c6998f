//! Vectors, matrices and rotations of eight elements at once.
//!
//! All is inlined and written out, because a closure would be compiled without the processor's vector instructions.

use crate::base::math::Vec3;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul, Sub};

pub const LANES: usize = 8;

/// One number for each element of a batch, as it is kept in memory.
pub type Stored = [f64; LANES];

#[derive(Clone, Copy)]
pub struct Vector<S: Simd>(pub [f64x8<S>; 3]);

/// A matrix, by its columns.
#[derive(Clone, Copy)]
pub struct Matrix<S: Simd>(pub [Vector<S>; 3]);

#[inline(always)]
pub fn load<S: Simd>(simd: S, stored: &Stored) -> f64x8<S> {
    f64x8::simd_from(simd, *stored)
}

impl<S: Simd> Add for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd> Sub for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd> Mul<f64x8<S>> for Vector<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64x8<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

impl<S: Simd> Vector<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self([f64x8::splat(simd, vector.x), f64x8::splat(simd, vector.y), f64x8::splat(simd, vector.z)])
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[Stored; 3]) -> Self {
        Self([load(simd, x), load(simd, y), load(simd, z)])
    }

    #[inline(always)]
    pub fn store(self) -> [Stored; 3] {
        [*self.0[0], *self.0[1], *self.0[2]]
    }

    #[inline(always)]
    pub fn dot(self, Self([x, y, z]): Self) -> f64x8<S> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }
}

impl<S: Simd> Matrix<S> {
    /// The rotation of a unit quaternion, which has its real part last.
    #[inline(always)]
    pub fn of_quaternion([x, y, z, w]: [f64x8<S>; 4]) -> Self {
        let ([a, b, c], one) = ([x + x, y + y, z + z], f64x8::splat(x.simd, 1.0));
        Self([
            Vector([one - (y * b + z * c), x * b + w * c, x * c - w * b]),
            Vector([x * b - w * c, one - (x * a + z * c), y * c + w * a]),
            Vector([x * c + w * b, y * c - w * a, one - (x * a + y * b)]),
        ])
    }

    #[inline(always)]
    pub fn times(self, Vector([x, y, z]): Vector<S>) -> Vector<S> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline(always)]
    pub fn transposed_times(self, vector: Vector<S>) -> Vector<S> {
        Vector([self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector)])
    }

    #[inline(always)]
    pub fn in_frame(self, rotation: Self) -> Self {
        let [x, y, z] = self.0;
        Self([rotation.transposed_times(x), rotation.transposed_times(y), rotation.transposed_times(z)])
    }

    /// Adds `column`·`row`ᵀ.
    #[inline(always)]
    pub fn plus_product(self, column: Vector<S>, Vector([x, y, z]): Vector<S>) -> Self {
        Self([self.0[0] + column * x, self.0[1] + column * y, self.0[2] + column * z])
    }

    /// Solves (tr S·I − S)·w = `torque`, for the symmetric part S of this matrix. That relates a small turn w of a
    /// frame to the change of the antisymmetric part in it. Where the element is so crushed or inverted that the
    /// left side is not positive definite, it takes its value at rest.
    #[inline(always)]
    pub fn turn_for(self, torque: Vector<S>) -> Vector<S> {
        const MIN_DETERMINANT: f64 = 0.05;
        let [Vector(x), Vector(y), Vector(z)] = self.0;
        let (xy, xz, yz) = ((x[1] + y[0]) * -0.5, (x[2] + z[0]) * -0.5, (y[2] + z[1]) * -0.5);
        let [a, b, c] = [Vector([y[1] + z[2], xy, xz]), Vector([xy, x[0] + z[2], yz]), Vector([xz, yz, x[0] + y[1]])];
        let adjugate = Self([b.cross(c), c.cross(a), a.cross(b)]);
        let determinant = a.dot(adjugate.0[0]);
        let is_sound = a.0[0].simd_gt(0.0) & adjugate.0[2].0[2].simd_gt(0.0) & determinant.simd_gt(MIN_DETERMINANT);
        let Vector([u, v, w]) = adjugate.times(torque) * (f64x8::splat(xy.simd, 1.0) / determinant);
        let [p, q, r] = torque.0;
        Vector([is_sound.select(u, p * 0.5), is_sound.select(v, q * 0.5), is_sound.select(w, r * 0.5)])
    }

    /// Finds the rotation R that is nearest to this matrix F, by Newton's method from the quaternion given. Returns R and
    /// Rᵀ·F. R is never a reflection, so an inverted element has a negative stretch, which its stress undoes.
    #[inline(always)]
    pub fn polar(self, simd: S, stored: &mut [Stored; 4]) -> [Self; 2] {
        /// After a turn of less than the root of this, the error is of the order of its square.
        const LAST_SQUARED_TURN: f64 = 1e-7;
        const MAX_ROUNDS: usize = 12;
        let mut quaternion =
            [load(simd, &stored[0]), load(simd, &stored[1]), load(simd, &stored[2]), load(simd, &stored[3])];
        let mut rounds_left = MAX_ROUNDS;
        loop {
            let rotation = Self::of_quaternion(quaternion);
            let stretch = self.in_frame(rotation);
            if rounds_left == 0 {
                *stored = [*quaternion[0], *quaternion[1], *quaternion[2], *quaternion[3]];
                return [rotation, stretch];
            }
            let [Vector(x), Vector(y), Vector(z)] = stretch.0;
            let turn = stretch.turn_for(Vector([y[2] - z[1], z[0] - x[2], x[1] - y[0]]));
            let (square, axis) = (turn.dot(turn), Vector([quaternion[0], quaternion[1], quaternion[2]]));
            // The length of the turn is the tangent of its angle.
            let real = (square + 1.0).sqrt() + 1.0;
            let (new_axis, new_real) =
                (axis * real + turn * quaternion[3] + axis.cross(turn), quaternion[3] * real - axis.dot(turn));
            let scale = f64x8::splat(simd, 1.0) / (new_axis.dot(new_axis) + new_real * new_real).sqrt();
            quaternion = [new_axis.0[0] * scale, new_axis.0[1] * scale, new_axis.0[2] * scale, new_real * scale];
            rounds_left = if square.simd_gt(LAST_SQUARED_TURN).any_true() { rounds_left - 1 } else { 0 };
        }
    }
}
