//! Measures a link in the current state of the world: `Link::separation`, `Link::joint_coordinate` and `Link::error`.

use super::{JointType, Link, LinkKind};
use crate::base::math::{Pose, Quat, Vec3, to_rotation_vector};
use crate::world::{Handle, World};

/// How far `value` is outside the range, or 0 if it is inside.
fn violation(value: f64, [low, high]: [f64; 2]) -> f64 {
    (low - value).max(value - high).max(0.0)
}

impl Link {
    pub fn is_on_soft_volume(&self, world: &World) -> bool {
        self.volumes().any(|volume| world.volumes[volume].is_soft())
    }

    pub fn anchor_pose(&self, side: usize, world: &World) -> Pose {
        self.anchors[side].pose(world, self.holds_rotation())
    }

    /// The vector from the second anchor to the first.
    pub fn separation(&self, world: &World) -> Vec3 {
        self.anchor_pose(0, world).position - self.anchor_pose(1, world).position
    }

    pub fn rotations(&self, world: &World) -> [Quat; 2] {
        [0, 1].map(|side| self.anchor_pose(side, world).rotation)
    }

    /// The free coordinate of a joint, which scripts read as `travel`: an angle, or a slider's displacement. Other
    /// links have none.
    pub fn joint_coordinate(&self, world: &World) -> Option<f64> {
        let (LinkKind::Joint(joint), rotations) = (&self.kind, self.rotations(world)) else { return None };
        Some(match joint.kind {
            JointType::Ball => joint.swing_angle(rotations),
            JointType::Slider => self.separation(world).dot(&joint.axes(rotations)[1]),
            JointType::Hinge | JointType::Wheel | JointType::Weld => joint.angle(rotations),
        })
    }

    /// How far the link is from being satisfied: the Euclidean norm of all its errors, in metres and radians.
    pub fn error(&self, world: &World) -> f64 {
        let (separation, rotations @ [a, b]) = (self.separation(world), self.rotations(world));
        let joint = match self.kind {
            LinkKind::Spring(spring) => return (separation.norm() - spring.length).abs(),
            LinkKind::Rod(range) => return violation(separation.norm(), range),
            LinkKind::Attach => return separation.norm(),
            LinkKind::Constraint(ref constraint) => return constraint.error(world),
            LinkKind::Joint(joint) => joint,
        };
        let twist = to_rotation_vector(a * (b * joint.reference_rotation).inverse()).norm();
        let (linear_error, angular_error) = match joint.kind {
            JointType::Ball => (separation.norm(), 0.0),
            JointType::Hinge => (separation.norm(), joint.swing_angle(rotations)),
            JointType::Weld => (separation.norm(), twist),
            JointType::Slider => (separation.cross(&(b * joint.axis)).norm(), twist),
            JointType::Wheel => (separation.cross(&(b * joint.suspension)).norm(), joint.swing_angle(rotations)),
        };
        // The twist of a rope cannot be measured from its vertices, so only the linear error counts.
        let is_rope =
            |volume: Handle| world.volumes[volume].is_soft() && world.volumes[volume].lattice().triangles.is_empty();
        if self.volumes().any(is_rope) {
            return linear_error;
        }
        let second_limit = match joint.kind {
            JointType::Ball => joint.twist_limit.map(|limit| violation(joint.angle(rotations), limit)),
            JointType::Wheel => {
                joint.suspension_limit.map(|limit| violation(separation.dot(&(b * joint.suspension)), limit))
            }
            JointType::Hinge | JointType::Slider | JointType::Weld => None,
        };
        let first_limit =
            joint.limit.zip(self.joint_coordinate(world)).map(|(limit, coordinate)| violation(coordinate, limit));
        nalgebra::Vector4::new(linear_error, angular_error, first_limit.unwrap_or(0.0), second_limit.unwrap_or(0.0))
            .norm()
    }
}
