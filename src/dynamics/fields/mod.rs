//! Forces from the surroundings: force fields and wind, which [`sample_fields`] evaluates once a substep, and
//! buoyancy, which acts in every step.
//!
//! A field's force is taken where its volume or vertex will be in the middle of the substep, and then acts all through
//! the substep. That is the leapfrog scheme, so an orbit keeps its energy.

mod buoyancy;
mod field_set;
mod force;
mod gathered;
mod magnetic;
mod sampler;
mod sampling;
mod soft_buoyancy;
mod substep;

pub use buoyancy::BodyBuoyancy;
pub use field_set::{FieldSet, has_closure_fields, wake_in_fields};
pub use gathered::TreeCaches;
pub use magnetic::HeldCharge;
pub use sampler::{FieldQuery, FieldSampler, PairBody};
pub use sampling::sample_fields;
pub use soft_buoyancy::{VertexBuoyancy, apply_soft_buoyancy};
