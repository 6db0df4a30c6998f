//! Boxes along the axes.

use super::to_parry;
use crate::math::{Pose, Vec3};
use parry3d_f64::bounding_volume::Aabb;

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub low: Vec3,
    pub high: Vec3,
}

impl Extent {
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { low: centre - half, high: centre + half }
    }

    /// Around some points; with none, a point at the origin.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        let (mut low, mut high) = (first, first);
        for point in points {
            for axis in 0..3 {
                low[axis] = if point[axis] < low[axis] { point[axis] } else { low[axis] };
                high[axis] = if point[axis] > high[axis] { point[axis] } else { high[axis] };
            }
        }
        Self { low, high }
    }

    pub fn centre(&self) -> Vec3 {
        0.5 * (self.low + self.high)
    }

    /// From the centre to a corner.
    pub fn radius(&self) -> f64 {
        0.5 * (self.high - self.low).norm()
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| Vec3::from_fn(|axis, _| [self.low, self.high][bits >> axis & 1][axis]))
    }

    pub fn towards(&self, other: &Self, part: f64) -> Self {
        Self { low: self.low.lerp(&other.low, part), high: self.high.lerp(&other.high, part) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.inf(&other.low), high: self.high.sup(&other.high) }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { low: self.low.add_scalar(-by), high: self.high.add_scalar(by) }
    }

    /// All that it covers while it moves by `travel`.
    pub fn swept(self, travel: Vec3) -> Self {
        self.union(Self { low: self.low + travel, high: self.high + travel })
    }

    /// How far `inner` is from reaching out of this one; negative if it does.
    pub fn room_around(&self, inner: &Self) -> f64 {
        (inner.low - self.low).min().min((self.high - inner.high).min())
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        let along = |axis: usize| (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]);
        along(0) & along(1) & along(2)
    }

    /// Holds this box, as it lies after `pose`.
    pub fn moved(&self, pose: &Pose) -> Self {
        let turned = pose.rotation.to_rotation_matrix().into_inner().abs();
        Self::around(pose.apply(self.centre()), turned * (0.5 * (self.high - self.low)))
    }

    pub fn to_parry(self) -> Aabb {
        Aabb::new(to_parry(self.low), to_parry(self.high))
    }
}
