//! Evaluates a script's closure for many pixels (`paint`), vertices (`evaluate_for_vertices`), points of a force
//! field (`sample_field`), pairs of bodies (`sum_pairs`) or samples of a sound (`compute_samples`).
//!
//! The closure is traced: it is run once with symbolic arguments, which records its arithmetic as an expression graph.
//! The graph is compiled to a tape, which runs on all threads, several hundred times faster than the interpreter. A
//! closure that cannot be traced, such as one that calls `random()` or changes an outer variable, falls back to the
//! interpreter, with the same result, and with a warning if it is large. `compiled.rs` keeps a tape for as long as
//! nothing that its trace read has changed.
//!
//! The comments in this folder say "pixel" for any of the items for which a closure is evaluated.

mod builtins;
mod cases;
mod compiled;
mod dependencies;
mod evaluate;
mod fallback;
mod field;
mod flow;
mod lookup;
mod pairs;
mod pixels;
mod samples;
mod switch;
mod switch_values;
mod symbol;
mod trace;
mod vertices;

pub use field::sample_field;
pub use pairs::sum_pairs;
pub use pixels::{paint, paint_vectors};
pub use samples::compute_samples;
pub use trace::find_script_fn;
pub use vertices::evaluate_for_vertices;
