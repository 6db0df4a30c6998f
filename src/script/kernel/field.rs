//! Evaluates a field's closure `|p, v, t|` for many places, by a tape where it can.

use super::super::caller::Caller;
use super::super::compile::refresh_bare_words;
use super::super::convert::to_value;
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::note_slowness;
use super::trace::{Stop, Tracer, untraceable};
use crate::expr::{LANES, Tape};
use crate::math::Vec3;
use crate::world::props::Value;
use crate::world::props::types::vector;
use rayon::prelude::*;
use rhai::{Dynamic, FnPtr, Position};

/// For fewer places the interpreter is done before the closure would be traced.
const WORTH_TRACING: usize = 24;

/// `states` are places with their speeds.
pub fn sample(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    states: &[[Vec3; 2]],
    time: f64,
) -> Outcome<Vec<Vec3>> {
    if states.len() >= WORTH_TRACING {
        match traced(session, caller, closure, states, time) {
            Ok(forces) => return Ok(forces),
            Err(stop) => note_slowness(session, &stop, Position::NONE),
        }
    }
    let force_at = |&[place, speed]: &[Vec3; 2]| {
        let result = to_value(&caller.call(closure, [Dynamic::from(place), Dynamic::from(speed), time.into()])?);
        let force = if matches!(result, Value::None) { Some(Vec3::zeros()) } else { vector(&result) };
        force.ok_or_else(|| {
            fail(format!(
                "the closure of a field gave {result} at {}: expected a finite force, as a vector",
                Value::Vector(place)
            ))
        })
    };
    states.iter().map(force_at).collect()
}

fn traced(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    states: &[[Vec3; 2]],
    time: f64,
) -> Result<Vec<Vec3>, Stop> {
    refresh_bare_words(session);
    let mut tracer = Tracer::new(session, caller);
    let [x, y, z] = tracer.trace_force(closure, time)?;
    let (tape, mut forces) = (Tape::new(&tracer.graph, &[x, y, z, tracer.trouble]), vec![Vec3::zeros(); states.len()]);
    let blocks = forces.par_chunks_mut(LANES).zip(states.par_chunks(LANES)).with_min_len(16);
    let done = blocks.try_for_each_init(
        || tape.evaluator(),
        |evaluator, (forces, states)| {
            (0..6).for_each(|input| {
                evaluator.set_lanes(
                    input,
                    std::array::from_fn(|lane| states[lane.min(states.len() - 1)][input / 3][input % 3]),
                )
            });
            evaluator.evaluate();
            forces
                .iter_mut()
                .enumerate()
                .for_each(|(lane, force)| *force = Vec3::from_fn(|axis, _| evaluator.output(axis)[lane]));
            (evaluator.output(3).iter().all(|&trouble| trouble == 0.0)
                && forces.iter().all(|force| force.sum().is_finite()))
            .then_some(())
        },
    );
    done.map(|()| forces).ok_or_else(|| untraceable("a value that needs checking place by place", Position::NONE))
}
