//! `Aabb`: the axis-aligned bounding box (AABB).

use super::to_parry;
use crate::base::math::{Pose, Vec3, greater, lesser};
use parry3d_f64::bounding_volume::Aabb as ParryAabb;

/// An axis-aligned bounding box, given by its lowest and its highest corner.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    #[inline]
    pub fn around(center: Vec3, half: Vec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    /// The smallest box around some points. With no points, it is a point at the origin.
    #[inline]
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (mut min, mut max) = (first, first);
        for point in points {
            for axis in 0..3 {
                min[axis] = if point[axis] < min[axis] { point[axis] } else { min[axis] };
                max[axis] = if point[axis] > max[axis] { point[axis] } else { max[axis] };
            }
        }
        Self { min, max }
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        (self.min.sum() + self.max.sum()).is_finite()
    }

    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    #[inline]
    pub fn center(&self) -> Vec3 {
        0.5 * (self.min + self.max)
    }

    /// The distance from the centre to a corner.
    pub fn radius(&self) -> f64 {
        0.5 * self.size().norm()
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| Vec3::from_fn(|axis, _| [self.min, self.max][bits >> axis & 1][axis]))
    }

    pub fn lerp(&self, other: &Self, fraction: f64) -> Self {
        Self { min: self.min.lerp(&other.min, fraction), max: self.max.lerp(&other.max, fraction) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip_map(&other.min, lesser), max: self.max.zip_map(&other.max, greater) }
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min.add_scalar(-by), max: self.max.add_scalar(by) }
    }

    /// Encloses all that the box covers while it moves by `displacement`.
    #[inline]
    pub fn swept(self, displacement: Vec3) -> Self {
        self.union(Self { min: self.min + displacement, max: self.max + displacement })
    }

    /// How far `inner` can move along any axis and stay inside this box. It is negative if `inner` sticks out already.
    #[inline]
    pub fn slack_around(&self, inner: &Self) -> f64 {
        let slack = (inner.min - self.min).zip_map(&(self.max - inner.max), lesser);
        lesser(lesser(slack.x, slack.y), slack.z)
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        let along = |axis: usize| (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]);
        along(0) & along(1) & along(2)
    }

    /// Encloses this box after it has been rotated and translated by `pose`.
    pub fn transformed(&self, pose: &Pose) -> Self {
        let abs_rotation = pose.rotation.to_rotation_matrix().into_inner().abs();
        Self::around(pose.apply(self.center()), abs_rotation * (0.5 * self.size()))
    }

    pub fn to_parry(self) -> ParryAabb {
        ParryAabb::new(to_parry(self.min), to_parry(self.max))
    }
}
