//! Rigid bodies: the state and free motion of each ([`Body`]), and the stages of a frame that limit their forces,
//! velocities and positions.

mod body;
mod free_rotation;
mod limits;
mod start_motion;

pub use body::{Body, DriftState};
pub use limits::{apply_dynamic_limits, apply_geometric_limits, apply_mouse_grab, apply_tethers};
pub use start_motion::StartMotions;
