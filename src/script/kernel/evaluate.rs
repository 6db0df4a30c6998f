//! Runs a traced graph for a list of items on all threads. The entry point is `evaluate_each`.

use super::fallback::Obstacle;
use super::trace::{Stop, Traced, Tracer, untraceable};
use crate::expr::{Evaluator, Node, TAPE_LANES, Tape};
use rayon::prelude::*;
use rhai::Position;

/// For fewer items than this, the interpreter finishes sooner than tracing would.
pub const MIN_ITEMS_TO_TRACE: usize = 24;

/// A closure that is interpreted for this many pixels or vertices causes a warning.
pub const MIN_ITEMS_TO_WARN: usize = 10_000;

/// Evaluates the nodes `outputs` for each item, whose values for the graph's inputs `inputs` returns. Fails if any item
/// needs the interpreter, or has a result that is not finite.
pub fn evaluate_each<T: Sync, const INPUTS: usize, const OUTPUTS: usize>(
    mut tracer: Tracer,
    outputs: [Node; OUTPUTS],
    items: &[T],
    inputs: impl Fn(&T) -> [f64; INPUTS] + Sync,
) -> Traced<Vec<[f64; OUTPUTS]>> {
    let failed_check = tracer.failed_check();
    let tape = Tape::new(&tracer.graph, &[&outputs[..], &[failed_check]].concat());
    let mut results = vec![[0.0; OUTPUTS]; items.len()];
    let fill = |evaluator: &mut Evaluator, (results, items): (&mut [[f64; OUTPUTS]], &[T])| {
        (0..INPUTS).for_each(|input| {
            evaluator.set_lanes(input, |lane| items.get(lane).map_or(0.0, |item| inputs(item)[input]))
        });
        evaluator.evaluate(items.len());
        for output in 0..OUTPUTS {
            results.iter_mut().zip(evaluator.output(output)).for_each(|(result, value)| result[output] = *value);
        }
        evaluator.output(OUTPUTS)[..items.len()].iter().copied().find(|&code| code != 0.0)
    };
    let blocks = results.par_chunks_mut(TAPE_LANES).zip(items.par_chunks(TAPE_LANES)).with_min_len(8);
    match blocks.map_init(|| tape.evaluator(), fill).find_map_first(|code| code) {
        Some(code) => Err(Stop::Untraceable(tracer.fallback_for(code))),
        None if results.as_flattened().iter().all(|value| value.is_finite()) => Ok(results),
        None => Err(untraceable(Obstacle::NotFinite, Position::NONE)),
    }
}
