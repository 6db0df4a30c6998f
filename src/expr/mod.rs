//! Numeric expressions: recorded once as a graph, then evaluated for many inputs from a flat tape.

mod calculus;
mod graph;
mod lanewise;
mod notation;
mod ops;
pub mod quantity;
mod routine;
mod tape;

pub use graph::{Graph, Node};
pub use notation::Notation;
pub use ops::{Algebra, Binary, Numbers, Unary};
pub use routine::{Results, Routine};
pub use tape::{Evaluator, LANES, Tape};
