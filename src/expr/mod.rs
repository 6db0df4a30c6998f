//! Numeric expressions: recorded once as a graph, then evaluated for many inputs from a flat tape.

mod graph;
mod ops;
pub mod quantity;
mod tape;

pub use graph::{Graph, Node};
pub use ops::{Algebra, Binary, Numbers, Unary};
pub use tape::{Evaluator, LANES, Tape};
