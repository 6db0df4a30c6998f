//! [`HalfStep`] tells the forces and constraints which of the two kicks of a step is being taken.

/// The half of a velocity Verlet step before the drift, or the half after it.
#[derive(Clone, Copy, PartialEq)]
pub enum HalfStep {
    First,
    Second,
}
