//! Steps elastic solids, whose finite elements are in `world/vertices/continuum/`. An island holds them as [`Solids`].
//!
//! A soft solid only adds its forces to the island's explicit steps (`solid.rs`). A stiff one takes implicit steps
//! (`stiff.rs`), in which an impulse on one node moves all the others at once. Its contacts (`contacts.rs`) and its links
//! (`joints.rs`) must therefore be solved together with its elasticity, which `solids.rs` does.

mod contacts;
mod joints;
mod lead;
mod solid;
mod solids;
mod stiff;
mod tuning;

pub use contacts::Scene;
pub use solids::Solids;
