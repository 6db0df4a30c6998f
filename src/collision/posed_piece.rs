//! [`PosedPiece`], a convex piece at its place in the world, and [`DistanceResult`], how two of them lie to each other.

use crate::base::math::{Pose, Vec3};
use crate::geometry::{Aabb, ConvexPiece};

/// A convex piece, with the pose of its own frame in the world.
#[derive(Clone, Copy)]
pub struct PosedPiece<'a> {
    pub piece: &'a ConvexPiece,
    pub frame: Pose,
}

impl<'a> PosedPiece<'a> {
    /// `pose` is that of the volume which the piece belongs to.
    pub fn new(piece: &'a ConvexPiece, pose: &Pose) -> Self {
        Self { piece, frame: piece.pose_in(pose) }
    }

    /// The greatest x · `direction` over all points x of the piece, its radius included.
    pub fn support_distance(&self, direction: Vec3) -> f64 {
        self.piece.support_distance(&self.frame, direction)
    }

    /// Its AABB in the frame of a volume at `pose`.
    pub fn aabb_in(&self, pose: &Pose) -> Aabb {
        ConvexPiece::new(self.piece.core.clone(), self.piece.radius).aabb(&pose.to_local_pose(&self.frame))
    }

    /// The point of the core that lies farthest along `direction`. The radius is not included.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.frame.apply(self.piece.core.support(self.frame.rotation.inverse_transform_vector(&direction)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct DistanceResult {
    /// Negative if the pieces overlap. It never exceeds the true signed distance, so CCD can rely on it.
    pub distance: f64,
    /// A unit vector from the first piece to the second.
    pub normal: Vec3,
    /// The closest point on the core of the second piece, if the method finds one.
    pub witness: Option<Vec3>,
}

impl DistanceResult {
    /// The result for the two cores in the other order. The radii must not have been subtracted yet.
    pub fn flipped(self) -> Self {
        Self {
            normal: -self.normal,
            witness: self.witness.map(|witness| witness - self.normal * self.distance),
            ..self
        }
    }
}
