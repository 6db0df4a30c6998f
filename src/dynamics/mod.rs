//! The solver: it moves the rigid and soft volumes through one frame. It is entered by [`solve_frame`], whose
//! `Outcome` is written to the world only if it is finite.
//!
//! The awake bodies are divided into islands, and each island is solved by itself, in steps of its own length. A step
//! is velocity Verlet: a half kick that changes the velocities, a drift that changes the positions, and another half
//! kick. Joints and resting contacts correct the velocities after each kick, and impacts happen within the drift.
//!
//! | Where | What |
//! |---|---|
//! | `rounds.rs` | runs the islands side by side, and repeats those that turn out to have met |
//! | `island/` | the island graph, the solver for one island, sleep, and the step rate |
//! | `step.rs` | the order of work within a step |
//! | `rigid/` | dynamic, kinematic and static bodies, their free motion, and their limits |
//! | `contacts/` | resting contacts: soft contacts with a warm start, eight at a time |
//! | `joints/` | springs, and joints solved directly by RATTLE |
//! | `ccd/` | continuous collision detection (CCD), and impacts in order of time |
//! | `fields/` | force fields, wind and buoyancy |
//! | `soft/` | soft volumes and particles |
//! | `tuning.rs` | the thresholds, each with its unit and reason |

mod ccd;
mod contacts;
mod fields;
mod half_step;
mod island;
mod joints;
mod outcome;
mod rigid;
mod rounds;
mod soft;
mod state;
mod stats;
mod step;
#[cfg(test)]
mod testing;
mod tuning;
mod union_find;

pub use fields::{FieldQuery, FieldSampler, PairBody, has_closure_fields, wake_in_fields};
pub use outcome::BlowUp;
pub use rigid::{apply_dynamic_limits, apply_geometric_limits, apply_mouse_grab, apply_tethers};
pub use rounds::solve_frame;
pub use soft::wake_soft_volumes;
pub use state::SolverState;
pub use stats::SolverStats;
