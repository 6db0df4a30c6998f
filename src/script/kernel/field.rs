//! Evaluates a field's closure `|p, v, t|` for many places, by a tape where it can.

use super::super::caller::Caller;
use super::super::convert::to_value;
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::trace::{Stop, Tracer};
use super::{WORTH_TRACING, evaluate_each, note_slowness};
use crate::math::Vec3;
use crate::world::props::Value;
use crate::world::props::types::vector;
use rhai::{Dynamic, FnPtr, Position};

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
    let mut tracer = Tracer::new(session, caller);
    let force = tracer.trace_force(closure, time)?;
    let forces = evaluate_each(&tracer, force, states, |[p, v]| [p.x, p.y, p.z, v.x, v.y, v.z])?;
    Ok(forces.into_iter().map(Vec3::from).collect())
}
