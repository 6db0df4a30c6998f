//! Evaluates a closure `|t|` for each sample of a sound. The entry point is `compute_samples`.

use super::super::caller::Caller;
use super::super::convert::{number_of, to_value};
use super::super::error::Halt;
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::compiled::compile;
use super::evaluate::{MIN_ITEMS_TO_WARN, evaluate_each};
use super::symbol::{NumberKind, Symbol};
use super::trace::{Stop, Traced, find_script_fn, position_of};
use crate::canvas::MAX_VALUE;
use rhai::{FnPtr, NativeCallContext, Position};

/// The samples that are computed between two looks at the interrupt.
const CHUNK: usize = 1 << 17;

/// Returns the closure's values at the first `count` multiples of 1 / `rate`.
pub fn compute_samples(
    session: &Session,
    context: &NativeCallContext,
    closure: &FnPtr,
    count: usize,
    rate: u32,
) -> Outcome<Vec<f32>> {
    if find_script_fn(session, closure.fn_name(), closure.curry().len() + 1).is_none() {
        return Err(fail("the closure of `sound` must take one parameter, the time: |t|"));
    }
    let (caller, mut samples) = (Caller::within(context), Vec::with_capacity(count));
    for first in (0..count).step_by(CHUNK) {
        session.interrupt.check().map_err(|_| Halt::Interrupted)?;
        let times: Vec<f64> = (first..count.min(first + CHUNK)).map(|index| index as f64 / f64::from(rate)).collect();
        let traced = evaluate_traced(session, &caller, closure, &times);
        for (index, time) in times.into_iter().enumerate() {
            let value = match &traced {
                Ok(values) => values[index][0].into(),
                Err(_) => caller.call(closure, [time.into()])?,
            };
            let sample = number_of(&value).filter(|sample| sample.abs() <= MAX_VALUE).ok_or_else(|| {
                fail(format!(
                    "the closure of `sound` gave {} at t = {time}: expected a finite number",
                    to_value(&value)
                ))
            })?;
            samples.push(sample as f32);
        }
        if let Err(Stop::Untraceable(fallback)) = &traced {
            let position = position_of(session, closure, 1).or_else(context.call_position());
            fallback.note(session, position);
            if count >= MIN_ITEMS_TO_WARN {
                fallback.warn(session, position, count, "samples");
            }
        }
    }
    Ok(samples)
}

fn evaluate_traced(session: &Session, caller: &Caller, closure: &FnPtr, times: &[f64]) -> Traced<Vec<[f64; 1]>> {
    let kernel = compile(session, caller, closure, "samples", |tracer| {
        let time = Symbol::Number(tracer.graph.input(0), NumberKind::Float);
        let result = tracer.call_pointer(closure, vec![time], Position::NONE)?;
        Ok((tracer.outputs_of(result, "a number", |result, graph| Some([result.number(graph)?.0]))?, ()))
    })?;
    evaluate_each(&kernel, times, |&time| [time], &[])
}
