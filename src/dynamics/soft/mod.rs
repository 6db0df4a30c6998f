//! Soft bodies (cloth, ropes, jellies, balloons and skins) and free particles, as point masses joined by springs.
//!
//! Soft bodies that can affect each other form a `SoftIsland`. Within each step of the rigid solver, an island takes
//! as many inner steps as its springs need: velocity Verlet where that is affordable, and backward Euler otherwise. The
//! solver enters through the methods in `coupling.rs`, and a [`SoftOutcome`] writes the result to the world.
//!
//! Pairs of values that are indexed by `kind` are [linear, angular] for motion, and [stiffness, damping] for springs.

mod attachment_target;
mod attachments;
mod cell;
mod contact;
mod coupling;
mod edge_springs;
mod elastic;
mod facet_pair;
mod fem;
mod groups;
mod implicit;
mod inversion_guard;
mod island;
mod medium;
mod outcome;
mod particles;
mod probes;
mod rigid_contacts;
mod rigid_proxy;
mod sleep;
mod state;
mod static_contacts;
mod surroundings;
#[cfg(test)]
mod test_support;
mod triangle_contacts;
mod tuning;
mod vec3_array;
mod vertex_cluster;

pub use elastic::{ElasticCache, vertex_areas};
pub use groups::{SoftGroup, SoftGroups};
pub use medium::MediumOutcome;
pub use outcome::SoftOutcome;
pub use particles::{Particles, SoftBodyView};
pub use sleep::{allows_sleep, medium_stillness_speed, stillness_length, wake_soft_volumes};
pub use state::SoftCoupling;
