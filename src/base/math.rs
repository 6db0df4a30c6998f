//! Vectors, rotations and poses (`Vec3`, `Quat`, `Pose`). Trigonometry goes through `libm`, which gives the same bits
//! on every machine.

use nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3};
use std::f64::consts::TAU;

pub type Vec3 = Vector3<f64>;
pub type Mat3 = Matrix3<f64>;
pub type Quat = UnitQuaternion<f64>;

/// The rotation about the direction of `rotation_vector`, by its length in radians.
#[inline]
pub fn rotation_from_vector(rotation_vector: Vec3) -> Quat {
    let half_squared = 0.25 * rotation_vector.norm_squared();
    // Most rotations are those of one short step. For them the Taylor series is exact to rounding, and much cheaper.
    let (cos, sinc) = if half_squared < 0.03 {
        let (x, x2) = (half_squared, half_squared * half_squared);
        let series = |[a, b, c, d, e]: [f64; 5]| {
            1.0 - x * ((1.0 / a - x * (1.0 / b)) + x2 * ((1.0 / c - x * (1.0 / d)) + x2 * (1.0 / e)))
        };
        (series([2.0, 24.0, 720.0, 40_320.0, 3_628_800.0]), series([6.0, 120.0, 5040.0, 362_880.0, 39_916_800.0]))
    } else {
        let half = half_squared.sqrt();
        let (sin, cos) = libm::sincos(half);
        (cos, sin / half)
    };
    Quat::new_unchecked(Quaternion::from_parts(cos, rotation_vector * (0.5 * sinc)))
}

/// The rotation vector (axis × angle) of a rotation, with an angle of at most π.
pub fn to_rotation_vector(rotation: Quat) -> Vec3 {
    let axis = rotation.imag() * 1f64.copysign(rotation.w);
    let sin = axis.norm();
    if sin == 0.0 { Vec3::zeros() } else { axis * (2.0 * libm::atan2(sin, rotation.w.abs()) / sin) }
}

/// Adds to `angle` the number of whole turns that brings it closest to `reference`.
pub fn unwrap_near(angle: f64, reference: f64) -> f64 {
    angle + TAU * ((reference - angle) / TAU).round()
}

/// `f64::min` and `f64::max` take care of NaN, and so need several instructions in place of one.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// `vector`, shortened to `limit` if it is longer.
pub fn clamp_length(vector: Vec3, limit: Option<f64>) -> Vec3 {
    match limit {
        Some(limit) if vector.norm_squared() > limit * limit => vector * (limit / vector.norm()),
        _ => vector,
    }
}

/// The exact solution of v′ = a − γ·v over a time τ, for a velocity v, a constant acceleration a and a damping rate γ.
/// The new velocity is `keep`·v + `gain`·a.
#[derive(Clone, Copy, Debug)]
pub struct Decay {
    pub keep: f64,
    /// This is a time in seconds, and equals τ when there is no damping.
    pub gain: f64,
}

impl Decay {
    /// `rate` is γ in 1/s and `duration` is τ in s.
    pub fn new(rate: f64, duration: f64) -> Self {
        if rate * duration < 1e-300 {
            return Self { keep: 1.0, gain: duration };
        }
        let lost = -libm::expm1(-rate * duration);
        Self { keep: 1.0 - lost, gain: lost / rate }
    }
}

/// The shortest rotation that takes one unit vector to another.
pub fn rotation_between(from: Vec3, to: Vec3) -> Quat {
    let axis = from.cross(&to);
    rotation_from_vector(
        axis.try_normalize(1e-12).unwrap_or(perpendiculars(from)[0]) * libm::atan2(axis.norm(), from.dot(&to)),
    )
}

/// Two unit vectors that are perpendicular to the unit vector `normal` and to each other. If `normal` lies in the plane
/// z = 0, so does the first.
#[inline]
pub fn perpendiculars(normal: Vec3) -> [Vec3; 2] {
    let across =
        if normal.z.abs() < 0.9 { Vec3::new(-normal.y, normal.x, 0.0) } else { Vec3::new(normal.z, 0.0, -normal.x) };
    let first = across * (1.0 / across.norm());
    [first, normal.cross(&first)]
}

/// A position and a rotation, which together map a local frame into the world.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub const IDENTITY: Self =
        Self { position: Vec3::new(0.0, 0.0, 0.0), rotation: Quat::new_unchecked(Quaternion::new(1.0, 0.0, 0.0, 0.0)) };

    #[inline(always)]
    pub fn apply(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    #[inline(always)]
    pub fn to_local(self, point: Vec3) -> Vec3 {
        self.rotation.inverse_transform_vector(&(point - self.position))
    }

    /// Composes two poses: returns the world pose of something that has the pose `local` in this frame.
    pub fn then(&self, local: &Self) -> Self {
        Self { position: self.apply(local.position), rotation: self.rotation * local.rotation }
    }

    #[inline(always)]
    pub fn to_local_pose(self, other: &Self) -> Self {
        Self { position: self.to_local(other.position), rotation: self.rotation.inverse() * other.rotation }
    }
}

/// The dot product of two slices. If one is longer, its extra items are ignored.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `array::map` for two items, but always inlined. The standard one is not, and costs a tenth of the time of simulating
/// a pile of bodies.
#[inline(always)]
pub fn map_pair<T, U>([a, b]: [T; 2], mut change: impl FnMut(T) -> U) -> [U; 2] {
    [change(a), change(b)]
}

/// A number from 0 to 1 that looks random, for patterns that must be the same in every run. This is the output function
/// of SplitMix64 (Steele, Lea and Flood 2014).
pub fn scatter(seed: u64) -> f64 {
    let mut bits = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ bits >> 31) >> 11) as f64 / (1u64 << 53) as f64
}
