//! Islands: the sets of bodies that can touch or pull each other within a frame. Each is solved by itself, with a step
//! of its own, so what never comes near an island changes neither its result nor its cost.
//!
//! | Where | What |
//! |---|---|
//! | `graph.rs`, `plan.rs` | which bodies are awake, their islands, and the plans that threads take |
//! | `solver.rs`, `context.rs`, `body_table.rs` | the state of one plan's frame |
//! | `begin.rs`, `step_rate.rs` | building that state, and choosing its step |
//! | `active_pairs.rs`, `pair_flags.rs` | keeping its pairs up to date |
//! | `finish.rs`, `sleep.rs`, `result.rs` | ending its frame |
//! | `history.rs`, `energy.rs`, `accounts.rs` | what lasts until the next frame |

mod accounts;
mod active_pairs;
mod begin;
mod body_table;
mod context;
mod energy;
mod finish;
mod graph;
mod history;
mod pair_flags;
mod plan;
mod result;
mod sleep;
mod solver;
mod step_rate;

pub use context::FrameContext;
pub use graph::{IslandGraph, NodeKind, Progress};
pub use history::Histories;
pub use plan::{IslandPlan, make_plans};
pub use result::{BodyResult, IslandResult};
pub use solver::{IslandSolver, Linkage};
