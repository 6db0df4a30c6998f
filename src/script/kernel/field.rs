//! Evaluates a field's closure `|p, v, t|` at many points, on a tape where possible. The entry point is `sample_field`.

use super::super::caller::Caller;
use super::super::convert::to_value;
use super::super::session::Session;
use super::super::{Outcome, fail};
use super::compiled::{Kernel, compile};
use super::evaluate::{MIN_ITEMS_TO_TRACE, evaluate_each};
use super::symbol::{NumberKind, Symbol};
use super::trace::{Stop, Traced, Tracer, position_of};
use crate::base::math::Vec3;
use crate::world::props::Value;
use crate::world::props::types::vector;
use rhai::{Dynamic, FnPtr};

/// A closure that is interpreted for this many points causes a warning. A field is sampled at every step, so it takes
/// fewer points than pixels to be slow.
const MIN_POINTS_TO_WARN: usize = 1000;

/// Returns the closure's force for each of the `states`, which are pairs of a position and a velocity.
pub fn sample_field(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    states: &[[Vec3; 2]],
    time: f64,
) -> Outcome<Vec<Vec3>> {
    let traced = (states.len() >= MIN_ITEMS_TO_TRACE).then(|| sample_traced(session, caller, closure, states, time));
    if let Some(Ok(forces)) = traced {
        return Ok(forces);
    }
    let force_at = |&[position, velocity]: &[Vec3; 2]| {
        let result = to_value(&caller.call(closure, [Dynamic::from(position), Dynamic::from(velocity), time.into()])?);
        let force = if matches!(result, Value::None) { Some(Vec3::zeros()) } else { vector(&result) };
        force.ok_or_else(|| {
            fail(format!(
                "the closure of a field gave {result} at {}: expected a finite force, as a vector",
                Value::Vector(position)
            ))
        })
    };
    let forces = states.iter().map(force_at).collect::<Outcome<_>>()?;
    if let Some(Err(Stop::Untraceable(fallback))) = traced {
        let position = position_of(session, closure, 3);
        fallback.note(session, position);
        if states.len() >= MIN_POINTS_TO_WARN {
            fallback.warn(session, position, states.len(), "points at each step");
        }
    }
    Ok(forces)
}

fn sample_traced(
    session: &Session,
    caller: &Caller,
    closure: &FnPtr,
    states: &[[Vec3; 2]],
    time: f64,
) -> Traced<Vec<Vec3>> {
    let evaluate = |kernel: Traced<Kernel<()>>| {
        evaluate_each::<_, _, 6, 3>(&kernel?, states, |[p, v]| [p.x, p.y, p.z, v.x, v.y, v.z], &[time])
    };
    // With the time as a parameter, one trace serves all steps.
    let for_all_times = compile(session, caller, closure, "field", |tracer| {
        let time = Symbol::Number(tracer.graph.parameter(6), NumberKind::Float);
        Ok((tracer.trace_force(closure, time)?, ()))
    });
    // More can be traced if it is known, such as `level(sound, t)`.
    let forces = evaluate(for_all_times).or_else(|_| {
        let mut tracer = Tracer::new(session, caller);
        let force = tracer.trace_force(closure, Symbol::known(time.into()));
        evaluate(force.map(|force| Kernel::new(&mut tracer, &force, ())))
    })?;
    Ok(forces.into_iter().map(Vec3::from).collect())
}
