//! Continuous collision detection (CCD): the drift of a step, with its impacts in the order in which they happen. It is
//! entered by `IslandSolver::drift`.
//!
//! Each pair that may meet is swept for its time of impact (TOI), and the earliest is resolved first (`toi.rs`).
//! Each body has a clock of its own, and is moved only when something hits it or the drift ends. After an impact, the
//! bodies that it changed are swept again from that moment, and their earlier predictions are dropped.

mod drift;
mod impact;
mod sweeps;
mod toi;

pub use sweeps::{DormantPair, Sweeps, SweptPair};
