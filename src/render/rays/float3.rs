//! [`Float3`], the tracer's vector and colour, and [`Basis`], three axes at right angles.
//!
//! Every operation is inlined, so that it is compiled with the instruction set of the loop that uses it.

use crate::base::math::{Quat, Vec3};
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Float3(pub f32, pub f32, pub f32);

/// A colour in linear light.
pub type Rgb = Float3;

impl Float3 {
    pub const ZERO: Self = Self(0.0, 0.0, 0.0);
    pub const ONE: Self = Self(1.0, 1.0, 1.0);

    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(value, value, value)
    }

    #[inline(always)]
    pub fn to_array(self) -> [f32; 3] {
        [self.0, self.1, self.2]
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(f32) -> f32) -> Self {
        Self(change(self.0), change(self.1), change(self.2))
    }

    #[inline(always)]
    pub fn zip(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self(combine(self.0, other.0), combine(self.1, other.1), combine(self.2, other.2))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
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

    #[inline(always)]
    pub fn norm(self) -> f32 {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (1.0 / (self.dot(self) + f32::MIN_POSITIVE).sqrt())
    }

    #[inline(always)]
    pub fn largest(self) -> f32 {
        max(max(self.0, self.1), self.2)
    }

    #[inline(always)]
    pub fn smallest(self) -> f32 {
        min(min(self.0, self.1), self.2)
    }

    #[inline(always)]
    pub fn mean(self) -> f32 {
        (self.0 + self.1 + self.2) * (1.0 / 3.0)
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, part: f32) -> Self {
        self + (to - self) * part
    }
}

/// Unlike `f32::max`, this is one instruction. It gives `b` if either is NaN.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The sine and the cosine of an angle that is given in whole turns, to about 1e-7.
#[inline(always)]
pub fn sin_cos_turns(turns: f32) -> (f32, f32) {
    // Half of the angle, once that is within half a turn of zero, is small enough for a Taylor series.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let x = (turns - ((turns + ROUNDER) - ROUNDER)) * std::f32::consts::PI;
    let (x2, x4) = (x * x, (x * x) * (x * x));
    let sin_tail = (1.0 / 120.0 - x2 * (1.0 / 5040.0)) + x4 * (1.0 / 362_880.0 - x2 * (1.0 / 39_916_800.0));
    let cos_tail = (1.0 / 24.0 - x2 * (1.0 / 720.0)) + x4 * (1.0 / 40_320.0 - x2 * (1.0 / 3_697_000.0));
    let (sin, cos) = (x * ((1.0 - x2 * (1.0 / 6.0)) + x4 * sin_tail), (1.0 - x2 * 0.5) + x4 * cos_tail);
    (2.0 * sin * cos, (cos - sin) * (cos + sin))
}

macro_rules! operator {
    ($trait:ident, $method:ident, $other:ty, |$a:ident, $b:ident| $result:expr) => {
        impl $trait<$other> for Float3 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: $other) -> Self {
                let $a = self;
                $result
            }
        }
    };
}

operator!(Add, add, Self, |a, b| Self(a.0 + b.0, a.1 + b.1, a.2 + b.2));
operator!(Sub, sub, Self, |a, b| Self(a.0 - b.0, a.1 - b.1, a.2 - b.2));
operator!(Mul, mul, Self, |a, b| Self(a.0 * b.0, a.1 * b.1, a.2 * b.2));
operator!(Mul, mul, f32, |a, b| Self(a.0 * b, a.1 * b, a.2 * b));

impl Neg for Float3 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1, -self.2)
    }
}

impl AddAssign for Float3 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl MulAssign for Float3 {
    #[inline(always)]
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl From<[f32; 3]> for Float3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self(x, y, z)
    }
}

impl From<Vec3> for Float3 {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self(vector.x as f32, vector.y as f32, vector.z as f32)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Basis(pub [Float3; 3]);

impl Basis {
    pub fn of(rotation: Quat) -> Self {
        Self([Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| (rotation * axis).into()))
    }

    /// Has this unit vector as its third axis (Duff and others 2017, "Building an orthonormal basis, revisited").
    #[inline(always)]
    pub fn around(normal: Float3) -> Self {
        let (Float3(x, y, z), sign) = (normal, 1f32.copysign(normal.2));
        let factor = -1.0 / (sign + z);
        let shared = x * y * factor;
        Self([
            Float3(1.0 + sign * x * x * factor, sign * shared, -sign * x),
            Float3(shared, sign + y * y * factor, -y),
            normal,
        ])
    }

    #[inline(always)]
    pub fn to_local(self, vector: Float3) -> Float3 {
        Float3(self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector))
    }

    #[inline(always)]
    pub fn to_world(self, local: Float3) -> Float3 {
        self.0[0] * local.0 + self.0[1] * local.1 + self.0[2] * local.2
    }
}
