//! Runs a closure for every pixel, vertex or place in a field.
//!
//! The closure is traced once with its arguments unknown, which records its arithmetic as a graph; a tape then runs that on
//! all threads, several hundred times faster than the interpreter. Whatever cannot be traced, such as `random` or a
//! change to an outer variable, runs in the interpreter instead, with the same result.

mod builtins;
mod field;
mod flow;
mod pixels;
mod symbol;
#[cfg(test)]
mod tests;
mod trace;
mod vertices;

pub use field::sample;
pub use pixels::paint;
pub use vertices::for_vertices;

use super::modules::Loaded;
use super::session::Session;
use crate::expr::{Evaluator, LANES, Node, Tape};
use rayon::prelude::*;
use rhai::{Position, ScriptFuncDef};
use std::rc::Rc;
use trace::{Stop, Tracer, untraceable};

/// For fewer places the interpreter is done before the closure would be traced.
const WORTH_TRACING: usize = 24;

/// A script's function, with the module that it was written in.
pub fn definition(session: &Session, name: &str, arity: usize) -> Option<(Rc<ScriptFuncDef>, Option<Rc<Loaded>>)> {
    let own = session.functions.borrow().get_script_fn(name, arity).map(|function| (function.clone(), None));
    own.or_else(|| {
        let module = session.modules.borrow().owner_of(name, arity).filter(|_| name.contains('$'))?;
        Some((module.functions.get_script_fn(name, arity)?.clone(), Some(module)))
    })
}

/// For `--stats`.
fn note_slowness(session: &Session, stop: &Stop, call: rhai::Position) {
    if let Stop::Untraceable(what, position) = stop {
        let place = session.locate(position.or_else(call)).map(|location| format!("{location}: ")).unwrap_or_default();
        session.slow_closures.borrow_mut().insert(format!("{place}{what}"));
    }
}

/// The traced `outputs` for each of the items, of which `input` gives the traced inputs.
fn evaluate_each<T: Sync, const INPUTS: usize, const OUTPUTS: usize>(
    tracer: &Tracer,
    outputs: [Node; OUTPUTS],
    items: &[T],
    inputs: impl Fn(&T) -> [f64; INPUTS] + Sync,
) -> Result<Vec<[f64; OUTPUTS]>, Stop> {
    let tape = Tape::new(&tracer.graph, &[&outputs[..], &[tracer.trouble]].concat());
    let mut results = vec![[0.0; OUTPUTS]; items.len()];
    let fill = |evaluator: &mut Evaluator, (results, items): (&mut [[f64; OUTPUTS]], &[T])| {
        (0..INPUTS).for_each(|input| {
            evaluator.set_lanes(input, |lane| items.get(lane).map_or(0.0, |item| inputs(item)[input]))
        });
        evaluator.evaluate(items.len());
        for output in 0..OUTPUTS {
            results.iter_mut().zip(evaluator.output(output)).for_each(|(result, value)| result[output] = *value);
        }
        let is_sound = evaluator.output(OUTPUTS)[..items.len()].iter().all(|&trouble| trouble == 0.0);
        (is_sound && results.as_flattened().iter().all(|value| value.is_finite())).then_some(())
    };
    let blocks = results.par_chunks_mut(LANES).zip(items.par_chunks(LANES)).with_min_len(8);
    let done = blocks.try_for_each_init(|| tape.evaluator(), fill);
    done.map(|()| results).ok_or_else(|| untraceable("a value that needs checking place by place", Position::NONE))
}
