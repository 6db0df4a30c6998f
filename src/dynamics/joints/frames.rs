//! [`JointFrames`]: the directions of a mechanical joint that are fixed in its bodies, and so are worked out only once.

use crate::base::math::{Vec3, perpendiculars};
use crate::world::{Joint, JointType};

#[derive(Clone, Copy)]
pub(super) struct JointFrames {
    /// The joint's axis in the frame of the first body.
    pub own_axis: Vec3,
    /// Two unit vectors that are perpendicular to the axis, in the frame of the second body.
    pub across: [Vec3; 2],
    pub has_suspension: bool,
}

impl JointFrames {
    pub fn of(joint: &Joint) -> Self {
        Self {
            own_axis: joint.reference_rotation.inverse_transform_vector(&joint.axis),
            across: perpendiculars(joint.axis),
            has_suspension: joint.kind == JointType::Wheel,
        }
    }
}
