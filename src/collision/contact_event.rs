//! `ContactEvent`: a contact between two volumes, as scripts see it. `events` produces these.

use crate::base::math::Vec3;
use crate::world::{Handle, World};

#[derive(Clone, Copy, Debug)]
pub struct ContactEvent {
    pub volumes: [Handle; 2],
    pub point: Vec3,
    /// Points from the first volume to the second.
    pub normal: Vec3,
    /// The total impulse along the normal during the frame, in N·s.
    pub impulse: f64,
    /// Whether a sensor takes part. If so it is the first volume; otherwise the lower id comes first.
    pub is_sensor: bool,
    /// Whether the contact began in this frame.
    pub began: bool,
    /// The world's time when the contact began.
    pub(super) since: f64,
}

impl ContactEvent {
    /// Whether both volumes still exist.
    pub fn exists(&self, world: &World) -> bool {
        self.volumes.iter().all(|&volume| world.exists(volume))
    }
}
