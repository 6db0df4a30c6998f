//! Reads and writes the properties of objects, through `read` and `write`.
//!
//! All three spellings of a property end up here: a phrase (`mass vol(b)`), a handle's member (`b.mass`) and a
//! constructor's option. A write has two steps. Every value is first checked and turned into a `Change`, and only then
//! are the changes applied, so a rejected value leaves the world as it was.

use super::super::convert::{from_value, handle_of, number_of, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail, kernel};
use super::internal::internal;
use super::targets::{PropTargets, resolve_targets};
use crate::base::math::Vec3;
use crate::base::suggest::did_you_mean;
use crate::canvas::{Color, Image};
use crate::frame::Callback;
use crate::world::props::types::unbounded_color;
use crate::world::props::{
    AddMode, Change, Conversion, ObjectPart, PROP_TABLE, PerPixel, Prop, PropTarget, Value, vertex_position,
};
use crate::world::{Anchor, Handle, ObjectKind, Switch, VertexEdits};
use rhai::{Array, Dynamic, Engine, FnPtr, INT, ImmutableString, NativeCallContext};
use std::cell::RefCell;
use std::rc::Rc;

/// Brings a rigid volume's shape and centre up to date, if the target is the whole volume and it has such edits pending.
pub fn flush_vertex_edits(session: &Session, target: PropTarget, edits: Option<VertexEdits>) {
    let Some(edits) = edits.filter(|_| target.part == ObjectPart::Whole) else { return };
    if session.world().volumes.get(target.object).is_some_and(|volume| volume.has_pending(edits)) {
        session.world_mut().flush_vertex_edits();
    }
}

pub fn read_one(session: &Session, prop: &Prop, target: PropTarget) -> Outcome {
    flush_vertex_edits(session, target, prop.flags.flush_before_read);
    Ok(from_value(session, prop.read(&session.world(), target).map_err(fail)?))
}

/// Reads the property as one value, or as an array if the phrase named several targets.
pub fn read(session: &Session, prop: &Prop, targets: &PropTargets) -> Outcome {
    match targets.list[..] {
        [target] if !targets.is_several => read_one(session, prop, target),
        _ => targets
            .list
            .iter()
            .map(|&target| read_one(session, prop, target))
            .collect::<Outcome<Array>>()
            .map(Dynamic::from_array),
    }
}

/// Converts a script's value, evaluating it if it is a closure over pixels or vertices, and returns the change that
/// writes it.
fn prepare(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    target: PropTarget,
    value: &Dynamic,
) -> Outcome<Change> {
    let value = match (prop.conversion, value.read_lock::<FnPtr>()) {
        (Conversion::Script, _) => Value::Script(session.retained.borrow_mut().retain(value.clone())),
        (Conversion::WithContext, _)
            if let Ok(items) = value.as_array_ref()
                && let [first, context] = &items[..] =>
        {
            Value::List(vec![to_value(first), Value::Script(session.retained.borrow_mut().retain(context.clone()))])
        }
        (Conversion::Closure, Some(closure)) => {
            let closure = session.modules.borrow().lasting_pointer(context, &closure);
            Value::Script(session.retained.borrow_mut().retain(closure.into()))
        }
        (_, Some(closure)) if let ObjectPart::Vertex(index) = target.part => {
            let position = vertex_position(&session.world(), target).map_err(fail)?;
            to_value(&closure.call_within_context(context, (index, position))?)
        }
        (Conversion::Pixels(per_pixel), Some(closure)) => match target.pixel() {
            Some([x, y]) => to_value(&closure.call_within_context(context, (x, y))?),
            None => {
                let size = session.world().get::<Image>(target.object).map_err(fail)?.size();
                let old = || prop.read_for_update(&session.world(), target).ok();
                Value::picture(match per_pixel {
                    PerPixel::Vector(_) => kernel::paint_vectors(session, context, &closure, size)?,
                    _ => kernel::paint(session, context, &closure, size, old)?,
                })
            }
        },
        _ => to_value(value),
    };
    prepare_value(session, context, prop, target, &value)
}

/// Returns the name of the running callback, if what it writes to this property is reset before it can act.
pub fn futile_callback(session: &Session, prop: &Prop) -> Option<&'static str> {
    session.playback.callback.get().filter(|&callback| prop.flags.is_reset_early && callback != Callback::F2.name())
}

/// Checks a converted value, and returns the change that writes it.
fn prepare_value(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    target: PropTarget,
    value: &Value,
) -> Outcome<Change> {
    flush_vertex_edits(session, target, prop.flags.flush_before_write);
    let change = prop.prepare(&session.world(), target, value).map_err(|error| {
        fail(error.to_string().replacen(&target.object.to_string(), &session.world().label(target.object), 1))
    })?;
    if let Some(callback) = futile_callback(session, prop) {
        let advice =
            if prop.kind == ObjectKind::Volume { "write it in F2, or use `force add`" } else { "write it in F2" };
        session.warn_once("force", context.call_position(), || {
            format!("a `force` written in {callback} is reset before it can act; {advice}")
        });
    }
    Ok(change)
}

/// Evaluates a closure for all targets at once. Returns `None` unless they are all vertices and the closure can be
/// traced.
fn traced_for_vertices(
    session: &Session,
    context: &NativeCallContext,
    targets: &[PropTarget],
    value: &Dynamic,
) -> Option<Vec<Value>> {
    let closure = value.read_lock::<FnPtr>().filter(|_| !targets.is_empty())?;

    let vertex = |&target: &PropTarget| match (target.part, vertex_position(&session.world(), target)) {
        (ObjectPart::Vertex(index), Ok(at)) => Some((index, at)),
        _ => None,
    };
    kernel::evaluate_for_vertices(session, context, &closure, &targets.iter().map(vertex).collect::<Option<Vec<_>>>()?)
}

fn commit(session: &Session, changes: Vec<Change>) {
    let mut world = session.world_mut();
    changes.into_iter().for_each(|change| change(&mut world));
}

/// Writes the property of all the targets, or of none if a value is rejected. If the value does not suit the property
/// but is an array with one item for each target, as `read` returns, each target gets its own item.
pub fn write(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    targets: &[PropTarget],
    value: Dynamic,
) -> Outcome<()> {
    // One plain value needs no list of changes. If it is rejected, the code below finds out why.
    if let (&[target], Conversion::Plain) = (targets, prop.conversion)
        && !value.is_fnptr()
        && futile_callback(session, prop).is_none()
    {
        flush_vertex_edits(session, target, prop.flags.flush_before_write);
        if prop.write(&mut session.sim.borrow_mut().world, target, &to_value(&value)).is_ok() {
            session.is_world_written.set(true);
            return Ok(());
        }
    }
    if let Some(values) = traced_for_vertices(session, context, targets, &value) {
        let changes =
            targets.iter().zip(&values).map(|(&target, value)| prepare_value(session, context, prop, target, value));
        return changes.collect::<Outcome<_>>().map(|changes| commit(session, changes));
    }
    // An emitter would take the whole of such a series, but with one item for each target it is meant for them in turn.
    if targets.len() > 1
        && let Ok(values) = value.as_array_ref()
        && values.len() == targets.len()
        && prop.is_series(&to_value(&value))
    {
        let each =
            targets.iter().zip(values.iter()).map(|(&target, value)| prepare(session, context, prop, target, value));
        return each.collect::<Outcome<_>>().map(|changes| commit(session, changes));
    }
    let to_all = targets.iter().map(|&target| prepare(session, context, prop, target, &value)).collect::<Outcome<_>>();
    let changes = to_all.or_else(|error| match value.as_array_ref() {
        Ok(values) if values.len() == targets.len() => {
            let each = targets
                .iter()
                .zip(values.iter())
                .map(|(&target, value)| prepare(session, context, prop, target, value));
            each.collect::<Outcome<_>>().map_err(|own| if targets.len() > 1 { own } else { error })
        }
        _ => Err(error),
    })?;
    commit(session, changes);
    Ok(())
}

/// Performs a plain or compound assignment. `operator` is `+` for `+=` and so on, and empty for `=`.
fn assign(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    targets: &[PropTarget],
    operator: &str,
    value: Dynamic,
) -> Outcome<()> {
    if operator.is_empty() {
        return write(session, context, prop, targets, value);
    }
    let is_sum = ["+", "-"].contains(&operator);
    let apply = |mut a: Dynamic, mut b: Dynamic| context.call_native_fn_raw(operator, false, &mut [&mut a, &mut b]);
    let update = |&target: &PropTarget| {
        flush_vertex_edits(session, target, Some(VertexEdits::Any));
        let old = from_value(session, prop.read_for_update(&session.world(), target).map_err(fail)?);
        let new = match (prop.add_mode, number_of(&value)) {
            _ if old.is_unit() => {
                return Err(fail(format!("{} has no value for `{operator}=` to start from", prop.phrase(target))));
            }
            // The text names a colour here. Rhai's own `+` would concatenate the two as strings.
            _ if old.is::<Color>()
                && let Some(color) = unbounded_color(&to_value(&value)).filter(|_| value.is_string()) =>
            {
                apply(old, Dynamic::from(color))?
            }
            (AddMode::AboutZ, Some(angle)) if is_sum => apply(old, Dynamic::from(Vec3::z() * angle))?,
            (AddMode::Pair, _) if old.is_array() => {
                let given =
                    value.clone().into_array().unwrap_or_else(|_| vec![value.clone(); if is_sum { 1 } else { 2 }]);
                let pair = old
                    .into_array()?
                    .into_iter()
                    .enumerate()
                    .map(|(i, old)| given.get(i).map_or(Ok(old.clone()), |by| apply(old, by.clone())));
                Dynamic::from_array(pair.collect::<Outcome<_>>()?)
            }
            _ => apply(old, value.clone())?,
        };
        prepare(session, context, prop, target, &new)
    };
    commit(session, targets.iter().map(update).collect::<Outcome<_>>()?);
    Ok(())
}

/// One target of an assignment to a component, such as `speed vol(b).x = 1`. Rhai reads the member `value`, changes the
/// component and writes `value` back. The changes are collected, and the last target commits them all.
#[derive(Clone)]
struct PendingWrite {
    prop: &'static Prop,
    target: PropTarget,
    is_last: bool,
    changes: Rc<RefCell<Vec<Change>>>,
}

fn pending_writes(prop: &'static Prop, targets: &[PropTarget]) -> Array {
    let changes = Rc::default();
    let one = |(index, &target)| {
        Dynamic::from(PendingWrite { prop, target, is_last: index + 1 == targets.len(), changes: Rc::clone(&changes) })
    };
    targets.iter().enumerate().map(one).collect()
}

/// Finds the property that `handle.name` means.
pub fn find_property(handle: Handle, name: &str) -> Outcome<&'static Prop> {
    PROP_TABLE.find(handle.kind, name.split('_')).map(|index| &PROP_TABLE.props[index]).ok_or_else(|| {
        let names = PROP_TABLE.of_kind(handle.kind).map(Prop::name).chain(["id".to_string()]);
        fail(if name == "id" {
            format!("the id of {handle} can only be read")
        } else {
            format!("{handle} has no property `{name}`{}", did_you_mean(name, names))
        })
    })
}

/// Whether the path `steps` from this value passes through a handle or an anchor, so that assigning to it changes the
/// world and not a temporary copy. An empty step stands for an index.
fn leads_to_object(value: &Dynamic, steps: &[Dynamic]) -> bool {
    let Some((step, rest)) = steps.split_first().filter(|_| value.is_array() || value.is_map()) else {
        return handle_of(value).is_some() || value.is::<Anchor>();
    };
    let leads_on = |item: &Dynamic| leads_to_object(item, rest);
    match (value.as_array_ref(), value.as_map_ref(), step.to_string()) {
        (Ok(items), ..) => items.iter().all(leads_on),
        (_, Ok(map), name) if name.is_empty() => map.values().any(leads_on),
        (_, map, name) => map.is_ok_and(|map| map.get(name.as_str()).is_some_and(leads_on)),
    }
}

/// Finds the property that a lowered phrase names by its index in the table.
pub fn prop_at(index: INT) -> Outcome<&'static Prop> {
    PROP_TABLE.props.get(index as usize).ok_or_else(|| fail("no such property"))
}

/// Registers the internal functions that lowered phrases and assignments call.
pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let handle_in = |value: &Dynamic| handle_of(value).ok_or_else(|| fail("expected a handle"));

    let s = session.clone();
    internal("read").register_into_engine(engine, move |prop: INT, ids: Array, pixel: Array| -> Outcome {
        read(&s, prop_at(prop)?, &resolve_targets(&s, prop_at(prop)?, &ids, &pixel)?)
    });
    let s = session.clone();
    internal("write").register_into_engine(
        engine,
        move |context: NativeCallContext,
              prop: INT,
              ids: Array,
              pixel: Array,
              operator: ImmutableString,
              value: Dynamic|
              -> Outcome<()> {
            assign(
                &s,
                &context,
                prop_at(prop)?,
                &resolve_targets(&s, prop_at(prop)?, &ids, &pixel)?.list,
                &operator,
                value,
            )
        },
    );
    let s = session.clone();
    internal("places").register_into_engine(engine, move |prop: INT, ids: Array, pixel: Array| -> Outcome<Array> {
        Ok(pending_writes(prop_at(prop)?, &resolve_targets(&s, prop_at(prop)?, &ids, &pixel)?.list))
    });
    let s = session.clone();
    internal("write_named").register_into_engine(
        engine,
        move |context: NativeCallContext,
              object: Dynamic,
              name: ImmutableString,
              operator: ImmutableString,
              value: Dynamic|
              -> Outcome<()> {
            assign(
                &s,
                &context,
                find_property(handle_in(&object)?, &name)?,
                &[handle_in(&object)?.into()],
                &operator,
                value,
            )
        },
    );
    internal("places_named").register_into_engine(
        engine,
        move |object: Dynamic, name: ImmutableString| -> Outcome<Array> {
            Ok(pending_writes(find_property(handle_in(&object)?, &name)?, &[handle_in(&object)?.into()]))
        },
    );
    internal("is_handle").register_into_engine(engine, |value: &mut Dynamic| handle_of(value).is_some());
    internal("ignore").register_into_engine(engine, |_: ()| ());
    internal("object").register_into_engine(engine, |value: Dynamic, steps: Array, may_be_nothing: bool| -> Outcome {
        let missing = |step: &Dynamic| {
            let (map, name) = (value.as_map_ref().ok()?, step.to_string());
            let guess = did_you_mean(&name, map.keys().map(|key| key.as_str()));
            (!name.is_empty() && !map.contains_key(name.as_str()))
                .then(|| format!("this gives a map without `{name}`{guess}"))
        };
        let reason = match steps.first().and_then(missing) {
            _ if leads_to_object(&value, &steps) || (value.is_unit() && may_be_nothing) => return Ok(value),
            _ if value.is_unit() => "this gives (), which has no parts to assign to; `?.` allows for that".into(),
            Some(reason) => reason,
            None => {
                format!("this gives {}, a copy, so assigning to a part of it would change nothing", to_value(&value))
            }
        };
        Err(fail(reason))
    });
    let s = session.clone();
    internal("turn").register_into_engine(engine, move |switch: INT, on: bool| {
        let mut world = s.world_mut();
        if let Some(entry) = Switch::WORDS.get(switch as usize).filter(|entry| world.settings.is_on(entry.switch) != on)
        {
            world.settings.set_switch(entry.switch, on);
            world.mark_all_changed();
        }
    });

    engine.register_type_with_name::<PendingWrite>("property");
    let s = session.clone();
    engine.register_get("value", move |p: &mut PendingWrite| -> Outcome {
        flush_vertex_edits(&s, p.target, Some(VertexEdits::Any));
        Ok(from_value(&s, p.prop.read_for_update(&s.world(), p.target).map_err(fail)?))
    });
    let s = session.clone();
    engine.register_set(
        "value",
        move |context: NativeCallContext, p: &mut PendingWrite, value: Dynamic| -> Outcome<()> {
            let change = prepare(&s, &context, p.prop, p.target, &value)?;
            p.changes.borrow_mut().push(change);
            if p.is_last {
                commit(&s, p.changes.take());
            }
            Ok(())
        },
    );
}
