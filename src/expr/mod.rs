//! Numeric expressions, which are recorded once and then evaluated many times.
//!
//! A [`Graph`] records an expression through the [`Algebra`] trait, and can differentiate it. A [`Tape`] evaluates a
//! graph for blocks of inputs with SIMD, as closures over pixels and vertices need. A [`Routine`] evaluates it for one
//! set of inputs, as symbolic constraints need. [`Notation`] prints it as formulas.

mod calculus;
mod graph;
mod lanewise;
mod noise;
mod notation;
mod ops;
pub mod quantity;
mod routine;
mod tape;

pub use graph::{Graph, Node, Opaque, opaque_for_points};
pub use noise::Noise;
pub use notation::Notation;
pub use ops::{Algebra, Binary, FloatAlgebra, Unary};
pub use routine::{Routine, RoutineOutputs};
pub use tape::{Evaluator, TAPE_LANES, Tape};
