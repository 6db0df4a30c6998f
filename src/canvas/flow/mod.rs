//! The [`Flow`] of the fluid in which an image lies.
//!
//! `state.rs` has what it holds, and `access.rs` how scripts see it. In each frame, `step.rs` lets `solver.rs` advance the
//! fluid, and `carry.rs` move the colours with it.

mod access;
mod backflow;
mod boundary;
mod carry;
mod conservation;
mod departures;
mod forces;
mod layout;
mod multigrid;
mod solver;
mod state;
mod step;
mod step_weights;
#[cfg(test)]
mod tests;
mod walls;

pub use state::Flow;
