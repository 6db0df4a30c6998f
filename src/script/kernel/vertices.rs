//! Evaluates a closure `|i, p|` for many vertices by a tape.

use super::super::caller::Caller;
use super::super::session::Session;
use super::symbol::{Sort, Symbol};
use super::trace::{Traced, Tracer, untraceable};
use super::{WORTH_TRACING, evaluate_each, note_slowness};
use crate::canvas::Color;
use crate::expr::Algebra;
use crate::expr::quantity::Quantity;
use crate::math::Vec3;
use crate::world::props::Value;
use rhai::{FnPtr, NativeCallContext, Position};

/// The closure's value for each number and place of a vertex; `None` leaves them to the interpreter.
pub fn for_vertices(
    session: &Session,
    context: &NativeCallContext,
    closure: &FnPtr,
    vertices: &[(i64, Vec3)],
) -> Option<Vec<Value>> {
    if vertices.len() < WORTH_TRACING {
        return None;
    }
    let values = traced(Tracer::new(session, &Caller::within(context)), closure, vertices);
    values.inspect_err(|stop| note_slowness(session, stop, context.call_position())).ok()
}

fn traced(mut tracer: Tracer, closure: &FnPtr, vertices: &[(i64, Vec3)]) -> Traced<Vec<Value>> {
    let index = Symbol::Number(tracer.graph.input(0), Sort::Int);
    let place = Symbol::Vector([1, 2, 3].map(|input| tracer.graph.input(input)));
    let result = tracer.call_pointer(closure, vec![index, place], Position::NONE)?;
    let refusal = || untraceable("a result that is not always one kind of number, vector or colour", Position::NONE);
    let quantity = result.quantity(&mut tracer.graph).ok_or_else(refusal)?;
    let nodes = match &quantity {
        Quantity::Scalar(number) => vec![*number],
        Quantity::Vector(vector) => vector.to_vec(),
        Quantity::Color(rgb, alpha) => rgb.iter().chain(alpha).copied().collect(),
        Quantity::List(items) if items.len() <= 4 => items.clone(),
        Quantity::List(_) => return Err(refusal()),
    };
    let zero = tracer.graph.constant(0.0);
    let outputs = [0, 1, 2, 3].map(|index| nodes.get(index).copied().unwrap_or(zero));
    let value = |numbers @ [x, y, z, w]: [f64; 4]| match &quantity {
        Quantity::Scalar(_) => Value::Number(x),
        Quantity::Vector(_) => Value::Vector(Vec3::new(x, y, z)),
        Quantity::Color(_, alpha) => Value::Color(Color { alpha: alpha.map(|_| w), ..Color::rgba(numbers) }),
        Quantity::List(items) => Value::List(numbers[..items.len()].iter().copied().map(Value::Number).collect()),
    };
    let results = evaluate_each(&tracer, outputs, vertices, |&(index, p)| [index as f64, p.x, p.y, p.z])?;
    Ok(results.into_iter().map(value).collect())
}
