//! Makes a method call such as `b.data.think()` change the property. The entry is `register`.
//!
//! Rhai calls a method on the copy that a getter returns, and writes that back only after some built-in methods.
//! Lowering wraps the call in the marker `ON_PROPERTY`. Inside it, `check_out` gives Rhai a working copy, whose changes
//! are written to the property when the call ends.

use super::super::convert::from_value;
use super::super::lower::ON_PROPERTY;
use super::super::merge::{Likeness, compare, merge};
use super::super::session::Session;
use super::super::working_copy::{WorkingCopies, WorkingCopy};
use super::super::{Outcome, fail};
use super::access::{prop_at, read, read_one, write};
use super::internal::{evaluate, fill_position, internal, register_marker};
use super::targets::resolve_targets;
use crate::world::props::{Prop, PropTarget, Value};
use rhai::{Array, Dynamic, Engine, INT, Map, NativeCallContext};
use std::rc::Rc;

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let s = session.clone();
    register_marker(engine, ON_PROPERTY, move |context, chain| {
        let outer = s.working_copies.replace(WorkingCopies { level: Some(context.call_level()), list: Vec::new() });
        let result = evaluate(context, chain);
        // What a method changed before it failed is kept, as it is in a variable.
        let written = s.working_copies.replace(outer).list.into_iter().try_for_each(|mut copy| {
            let (state, position) = (context.global_runtime_state(), chain.start_position());
            let (native, edited) = ((context.engine(), "", None, state, position).into(), copy.cell.take().flatten());
            check_in(&s, &native, &copy, edited).map_err(|error| fill_position(error, position))
        });
        result.and_then(|value| written.map(|()| value))
    });

    // Rhai would copy a cell that a call returns, so a phrase's working copy comes in a map.
    let s = session.clone();
    let held = move |context: NativeCallContext, prop: INT, ids: Array, part: Array| -> Outcome<Map> {
        let prop = prop_at(prop)?;
        let targets = resolve_targets(&s, prop, &ids, &part)?;
        let value = match targets.list[..] {
            [target] if !targets.is_several => check_out(&s, level_of_caller(&context), prop, target)?,
            _ => read(&s, prop, &targets)?,
        };
        Ok(Map::from([("value".into(), value)]))
    };
    internal("held").register_into_engine(engine, held);
}

/// Returns the depth of calls of the code that called a function or an indexer. A getter or a setter runs at that depth
/// itself.
pub fn level_of_caller(context: &NativeCallContext) -> usize {
    context.call_level().saturating_sub(1)
}

fn is_in_method_call(session: &Session, level: usize, prop: &Prop) -> bool {
    prop.flags.is_editable_in_place && session.working_copies.borrow().level == Some(level)
}

/// Reads a property, as a working copy if the code at `level` is about to call a method on it.
pub fn check_out(session: &Session, level: usize, prop: &'static Prop, target: PropTarget) -> Outcome {
    if !is_in_method_call(session, level, prop) {
        return read_one(session, prop, target);
    }
    let original = prop.read(&session.world(), target).map_err(fail)?;
    let cell = from_value(session, original.clone()).into_shared();
    session.working_copies.borrow_mut().list.push(WorkingCopy { prop, target, original, cell: cell.clone() });
    Ok(cell)
}

/// If Rhai itself is writing a working copy back with this value, returns that copy, which is then no longer in use.
pub fn returned_copy(
    session: &Session,
    level: usize,
    prop: &Prop,
    target: PropTarget,
    value: &Dynamic,
) -> Option<WorkingCopy> {
    if !is_in_method_call(session, level, prop) {
        return None;
    }
    // After a getter, Rhai holds the cell and moves the value out of it. After an indexer, it passes the cell itself.
    let is_source = |copy: &WorkingCopy| {
        std::ptr::eq(copy.prop, prop)
            && copy.target.object == target.object
            && (copy.cell.is_locked() || (value.is_shared() && compare(&copy.cell, value) == Likeness::Same))
    };
    let list = &mut session.working_copies.borrow_mut().list;
    list.iter().rposition(is_source).map(|index| list.remove(index))
}

/// Writes what a method changed to the property. The method may have written that by another way too, or removed the
/// object.
pub fn check_in(session: &Session, context: &NativeCallContext, copy: &WorkingCopy, edited: Dynamic) -> Outcome<()> {
    let &WorkingCopy { prop, target, ref original, .. } = copy;
    let likeness = match original {
        Value::Script(token) => compare(session.retained.borrow().peek(token), &edited),
        _ => compare(&from_value(session, original.clone()), &edited),
    };
    let current = prop.read(&session.world(), target).ok().filter(|_| likeness != Likeness::Same);
    let merged = match (current, original) {
        (None, _) => return Ok(()),
        (Some(Value::Script(now)), Value::Script(before)) if now == *before => edited,
        (Some(current), _) => {
            let mut current = from_value(session, current);
            if !merge(&mut current, &from_value(session, original.clone()), edited) {
                session.warn_once("conflict", context.call_position(), || {
                    format!(
                        "this call changes one part of `{}` both through `this` and through the object; the change \
                         through `this` is dropped",
                        prop.words
                    )
                });
            }
            current
        }
    };
    write(session, context, prop, &[target], merged)
}
