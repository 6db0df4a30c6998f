//! Runs a kernel for a list of items on all threads. The entry point is `evaluate_each`.

use super::compiled::{Kernel, Output};
use super::fallback::Obstacle;
use super::trace::{Stop, Traced, untraceable};
use crate::expr::{Evaluator, TAPE_LANES};
use rayon::prelude::*;
use rhai::Position;

/// For fewer items than this, the interpreter finishes sooner than tracing would.
pub const MIN_ITEMS_TO_TRACE: usize = 24;

/// A closure that is interpreted for this many pixels or vertices causes a warning.
pub const MIN_ITEMS_TO_WARN: usize = 10_000;

/// Evaluates the kernel's outputs for each item, whose values for the graph's first inputs `inputs` returns. The
/// `parameters` are the inputs after those, which are the same for all items. Fails if any item needs the interpreter,
/// or has a result that is not finite.
pub fn evaluate_each<D, T: Sync, const INPUTS: usize, const OUTPUTS: usize>(
    kernel: &Kernel<D>,
    items: &[T],
    inputs: impl Fn(&T) -> [f64; INPUTS] + Sync,
    parameters: &[f64],
) -> Traced<Vec<[f64; OUTPUTS]>> {
    let Kernel { tape, outputs, failed_check, .. } = kernel;
    let mut results = vec![[0.0; OUTPUTS]; items.len()];
    let start = || {
        let mut evaluator = tape.evaluator();
        (INPUTS..).zip(parameters).for_each(|(input, &value)| evaluator.set_uniform(input, value));
        evaluator
    };
    let fill = |evaluator: &mut Evaluator, (results, items): (&mut [[f64; OUTPUTS]], &[T])| {
        (0..INPUTS).for_each(|input| {
            evaluator.set_lanes(input, |lane| items.get(lane).map_or(0.0, |item| inputs(item)[input]))
        });
        evaluator.evaluate(items.len());
        for (at, output) in outputs.iter().enumerate() {
            match *output {
                Output::Constant(value) => results.iter_mut().for_each(|result| result[at] = value),
                Output::Varying(index) => {
                    results.iter_mut().zip(evaluator.output(index)).for_each(|(result, value)| result[at] = *value)
                }
            }
        }
        evaluator.output(*failed_check)[..items.len()].iter().copied().find(|&code| code != 0.0)
    };
    let blocks = results.par_chunks_mut(TAPE_LANES).zip(items.par_chunks(TAPE_LANES)).with_min_len(8);
    match blocks.map_init(start, fill).find_map_first(|code| code) {
        Some(code) => Err(Stop::Untraceable(kernel.fallback_for(code))),
        None if results.as_flattened().iter().all(|value| value.is_finite()) => Ok(results),
        None => Err(untraceable(Obstacle::NotFinite, Position::NONE)),
    }
}
