//! [`LinkReport`]: what the solver found out about one link in a frame, for `Outcome::commit` to write to the world.

use crate::base::math::Vec3;
use crate::world::{ConstraintResult, Handle};

pub struct LinkReport {
    pub link: Handle,
    /// The impulse on the first anchor, summed over the frame.
    pub impulse: Vec3,
    /// The angle of a mechanical joint, whole turns included.
    pub angle: Option<f64>,
    /// The impulses and variables of a symbolic constraint.
    pub symbolic_result: Option<Box<ConstraintResult>>,
    /// Whether the link needed more than its `max_force`.
    pub is_overloaded: bool,
}

impl LinkReport {
    /// The report of a link that has only an impulse to tell of.
    pub fn of_impulse(link: Handle, impulse: Vec3) -> Self {
        Self { link, impulse, angle: None, symbolic_result: None, is_overloaded: false }
    }
}
