//! Evaluates a closure `|i, p|` for many vertices on a tape. The entry point is `evaluate_for_vertices`.

use super::super::caller::Caller;
use super::super::convert::to_value;
use super::super::session::Session;
use super::compiled::compile;
use super::evaluate::{MIN_ITEMS_TO_TRACE, MIN_ITEMS_TO_WARN, evaluate_each};
use super::symbol::{NumberKind, Symbol};
use super::trace::{Stop, Traced, Tracer, position_of};
use crate::base::math::Vec3;
use crate::canvas::Color;
use crate::expr::quantity::Quantity;
use crate::expr::{Algebra, Graph, Node};
use crate::world::props::Value;
use rhai::{FnPtr, NativeCallContext, Position};

/// How to make a value from up to four outputs of the graph.
#[derive(Clone)]
enum ResultKind {
    Constant(Value),
    Bool,
    Number,
    Vector,
    Color { has_alpha: bool },
    List { length: usize },
}

impl ResultKind {
    /// Returns the kind of a result, and its outputs.
    fn of(result: &Symbol, graph: &mut Graph) -> Option<(Self, Vec<Node>)> {
        Some(match result {
            Symbol::Known(value) => (Self::Constant(to_value(value)), Vec::new()),
            Symbol::Bool(truth) => (Self::Bool, vec![*truth]),
            _ => match result.quantity(graph)? {
                Quantity::Scalar(number) => (Self::Number, vec![number]),
                Quantity::Vector(vector) => (Self::Vector, vector.into()),
                Quantity::Color(rgb, alpha) => {
                    (Self::Color { has_alpha: alpha.is_some() }, rgb.into_iter().chain(alpha).collect())
                }
                Quantity::List(items) if items.len() <= 4 => (Self::List { length: items.len() }, items),
                Quantity::List(_) => return None,
            },
        })
    }

    fn value(&self, numbers @ [x, y, z, w]: [f64; 4]) -> Value {
        match *self {
            Self::Constant(ref value) => value.clone(),
            Self::Bool => Value::Bool(x != 0.0),
            Self::Number => Value::Number(x),
            Self::Vector => Value::Vector(Vec3::new(x, y, z)),
            Self::Color { has_alpha } => Value::Color(Color { rgb: [x, y, z], alpha: has_alpha.then_some(w) }),
            Self::List { length } => Value::List(numbers[..length].iter().copied().map(Value::Number).collect()),
        }
    }
}

/// Returns the closure's value for each pair of a vertex's index and position. `None` means that the caller must use
/// the interpreter.
pub fn evaluate_for_vertices(
    session: &Session,
    context: &NativeCallContext,
    closure: &FnPtr,
    vertices: &[(i64, Vec3)],
) -> Option<Vec<Value>> {
    if vertices.len() < MIN_ITEMS_TO_TRACE {
        return None;
    }
    let kernel = compile(session, &Caller::within(context), closure, "vertices", |tracer| trace(tracer, closure));
    let values = kernel.and_then(|kernel| {
        let results = evaluate_each::<_, _, 4, 5>(&kernel, vertices, |&(index, p)| [index as f64, p.x, p.y, p.z], &[])?;
        Ok(results.into_iter().map(|[numbers @ .., kind]| kernel.details[kind as usize].value(numbers)).collect())
    });
    if let Err(Stop::Untraceable(fallback)) = &values {
        let position = position_of(session, closure, 2).or_else(context.call_position());
        fallback.note(session, position);
        if vertices.len() >= MIN_ITEMS_TO_WARN {
            fallback.warn(session, position, vertices.len(), "vertices");
        }
    }
    values.ok()
}

fn trace(tracer: &mut Tracer, closure: &FnPtr) -> Traced<([Node; 5], Vec<ResultKind>)> {
    let index = Symbol::Number(tracer.graph.input(0), NumberKind::Int);
    let position = Symbol::Vector([1, 2, 3].map(|input| tracer.graph.input(input)));
    let result = tracer.call_pointer(closure, vec![index, position], Position::NONE)?;
    // The last output tells which of these kinds a vertex's result has.
    let mut kinds = Vec::new();
    let outputs: [Node; 5] = tracer.outputs_of(result, "a number, a vector or a colour", |result, graph| {
        let (kind, mut nodes) = ResultKind::of(result, graph)?;
        nodes.resize(4, graph.constant(0.0));
        nodes.push(graph.constant(kinds.len() as f64));
        kinds.push(kind);
        nodes.try_into().ok()
    })?;
    Ok((outputs, kinds))
}
