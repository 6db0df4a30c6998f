//! Reads and writes properties for phrases, handles and options alike.

use super::super::convert::{from_value, handle_of, number_of, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail, kernel};
use super::internal;
use super::places::{Places, places};
use crate::canvas::{Color, Image};
use crate::frame::Callback;
use crate::math::Vec3;
use crate::suggest::did_you_mean;
use crate::world::props::types::unbounded_color;
use crate::world::props::{Addend, Change, Holds, Part, Place, Prop, TABLE, Value};
use crate::world::{End, Handle, Kind, Switch, Volume};
use rhai::{Array, Dynamic, Engine, FnPtr, INT, ImmutableString, NativeCallContext};
use std::cell::RefCell;
use std::rc::Rc;

/// A rigid volume follows its vertices only when it is asked about, so that a loop over them stays cheap.
pub fn settle_centre(session: &Session, place: Place, is_due: fn(&Volume) -> bool) {
    let is_whole_volume = place.object.kind == Kind::Volume && !matches!(place.part, Part::Vertex(_));
    if is_whole_volume && session.world().volumes.get(place.object).is_some_and(is_due) {
        session.world_mut().refresh_shapes();
    }
}

fn is_about_centre(prop: &Prop) -> bool {
    matches!(
        prop.words,
        "position" | "rota" | "angle" | "speed" | "speed rota" | "energy" | "momentum" | "momentum rota"
    )
}

pub fn read_one(session: &Session, prop: &Prop, place: Place) -> Outcome {
    if is_about_centre(prop) {
        settle_centre(session, place, Volume::has_stale_weights);
    }
    Ok(from_value(session, prop.read(&session.world(), place).map_err(fail)?))
}

pub fn read(session: &Session, prop: &Prop, places: &Places) -> Outcome {
    match places.list[..] {
        [place] if !places.is_several => read_one(session, prop, place),
        _ => places
            .list
            .iter()
            .map(|&place| read_one(session, prop, place))
            .collect::<Outcome<Array>>()
            .map(Dynamic::from_array),
    }
}

fn prepare(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    place: Place,
    value: &Dynamic,
) -> Outcome<Change> {
    let value = match (prop.holds, value.read_lock::<FnPtr>()) {
        (Holds::Script, _) => Value::Script(session.kept.borrow_mut().keep(value.clone())),
        (Holds::WithContext, _)
            if let Ok(items) = value.as_array_ref()
                && let [first, context] = &items[..] =>
        {
            Value::List(vec![to_value(first), Value::Script(session.kept.borrow_mut().keep(context.clone()))])
        }
        (Holds::Closure, Some(_)) => Value::Script(session.kept.borrow_mut().keep(value.clone())),
        (_, Some(closure)) if let Part::Vertex(index) = place.part => {
            let position = read_one(session, named(place.object, "position")?, place)?;
            to_value(&closure.call_within_context(context, (index, position))?)
        }
        (Holds::Pixels(_), Some(closure)) => match place.pixel() {
            Some([x, y]) => to_value(&closure.call_within_context(context, (x, y))?),
            None => {
                let size = session.world().get::<Image>(place.object).map_err(fail)?.size();
                let old = || prop.read_for_update(&session.world(), place).ok();
                Value::picture(kernel::paint(session, context, &closure, size, old)?)
            }
        },
        _ => to_value(value),
    };
    prepare_value(session, context, prop, place, &value)
}

fn prepare_value(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    place: Place,
    value: &Value,
) -> Outcome<Change> {
    if is_about_centre(prop) {
        settle_centre(
            session,
            place,
            if prop.words == "position" { Volume::has_stale_shape } else { Volume::has_stale_weights },
        );
    }
    let change =
        prop.prepare(&session.world(), place, value).map_err(|refusal| {
            let label = session.world().volumes.get(place.object).map(|volume| volume.label(place.object));
            fail(label.map_or(refusal.to_string(), |label| {
                refusal.to_string().replacen(&place.object.to_string(), &label, 1)
            }))
        })?;
    if let Some(callback) =
        session.playback.callback.get().filter(|&callback| prop.is_reset_early && callback != Callback::F2.name())
    {
        let advice = if prop.kind == Kind::Volume { "write it in F2, or use `force add`" } else { "write it in F2" };
        session.warn_once("force", context.call_position(), || {
            format!("a `force` written in {callback} is reset before it can act; {advice}")
        });
    }
    Ok(change)
}

/// What a closure gives for each of the places, if all are vertices and it can run on a tape.
fn traced_for_vertices(
    session: &Session,
    context: &NativeCallContext,
    places: &[Place],
    value: &Dynamic,
) -> Option<Vec<Value>> {
    let closure = value.read_lock::<FnPtr>()?;
    let position = named(places.first()?.object, "position").ok()?;
    let vertex = |&place: &Place| match (place.part, position.read(&session.world(), place)) {
        (Part::Vertex(index), Ok(Value::Vector(at))) => Some((index, at)),
        _ => None,
    };
    kernel::for_vertices(session, context, &closure, &places.iter().map(vertex).collect::<Option<Vec<_>>>()?)
}

fn commit(session: &Session, changes: Vec<Change>) {
    let mut world = session.world_mut();
    changes.into_iter().for_each(|change| change(&mut world));
}

/// Writes all the places or none. An array with one value for each of several places, as a read gives, is shared out.
pub fn write(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    places: &[Place],
    value: Dynamic,
) -> Outcome<()> {
    if let Some(values) = traced_for_vertices(session, context, places, &value) {
        let changes =
            places.iter().zip(&values).map(|(&place, value)| prepare_value(session, context, prop, place, value));
        return changes.collect::<Outcome<_>>().map(|changes| commit(session, changes));
    }
    let to_all = places.iter().map(|&place| prepare(session, context, prop, place, &value)).collect::<Outcome<_>>();
    let changes = to_all.or_else(|error| match value.as_array_ref() {
        Ok(values) if values.len() == places.len() => {
            let each =
                places.iter().zip(values.iter()).map(|(&place, value)| prepare(session, context, prop, place, value));
            each.collect::<Outcome<_>>().map_err(|own| if places.len() > 1 { own } else { error })
        }
        _ => Err(error),
    })?;
    commit(session, changes);
    Ok(())
}

/// `operator` is `+` for `+=` and so on, and empty for `=`.
fn assign(
    session: &Session,
    context: &NativeCallContext,
    prop: &Prop,
    places: &[Place],
    operator: &str,
    value: Dynamic,
) -> Outcome<()> {
    if operator.is_empty() {
        return write(session, context, prop, places, value);
    }
    let is_sum = ["+", "-"].contains(&operator);
    let apply = |mut a: Dynamic, mut b: Dynamic| context.call_native_fn_raw(operator, false, &mut [&mut a, &mut b]);
    let update = |&place: &Place| {
        settle_centre(session, place, Volume::has_stale_shape);
        let old = from_value(session, prop.read_for_update(&session.world(), place).map_err(fail)?);
        let new = match (prop.addend, number_of(&value)) {
            _ if old.is_unit() => {
                return Err(fail(format!("{} has no value for `{operator}=` to start from", prop.phrase(place))));
            }
            // Rhai would join the two as texts.
            _ if old.is::<Color>()
                && let Some(color) = unbounded_color(&to_value(&value)).filter(|_| value.is_string()) =>
            {
                apply(old, Dynamic::from(color))?
            }
            (Addend::AboutZ, Some(angle)) if is_sum => apply(old, Dynamic::from(Vec3::z() * angle))?,
            (Addend::Pair, _) if old.is_array() => {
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
        prepare(session, context, prop, place, &new)
    };
    commit(session, places.iter().map(update).collect::<Outcome<_>>()?);
    Ok(())
}

/// One of the places of `phrase.x = …`, whose `value` Rhai reads, changes and writes back. The last one commits all.
#[derive(Clone)]
struct Pending {
    prop: &'static Prop,
    place: Place,
    is_last: bool,
    changes: Rc<RefCell<Vec<Change>>>,
}

fn pending(prop: &'static Prop, places: &[Place]) -> Array {
    let changes = Rc::default();
    let one = |(index, &place)| {
        Dynamic::from(Pending { prop, place, is_last: index + 1 == places.len(), changes: Rc::clone(&changes) })
    };
    places.iter().enumerate().map(one).collect()
}

/// The property that `handle.name` means.
pub fn named(handle: Handle, name: &str) -> Outcome<&'static Prop> {
    TABLE.find(handle.kind, name.split('_')).map(|index| &TABLE.props[index]).ok_or_else(|| {
        let names = TABLE.of_kind(handle.kind).map(Prop::name).chain(["id".to_string()]);
        fail(if name == "id" {
            format!("the id of {handle} can only be read")
        } else {
            format!("{handle} has no property `{name}`{}", did_you_mean(name, names))
        })
    })
}

/// Whether a path from this value passes a handle or an end, so that writing there reaches the world. An empty step is an index.
fn leads_to_object(value: &Dynamic, steps: &[Dynamic]) -> bool {
    let Some((step, rest)) = steps.split_first().filter(|_| value.is_array() || value.is_map()) else {
        return handle_of(value).is_some() || value.is::<End>();
    };
    let leads_on = |item: &Dynamic| leads_to_object(item, rest);
    match (value.as_array_ref(), value.as_map_ref(), step.to_string()) {
        (Ok(items), ..) => items.iter().all(leads_on),
        (_, Ok(map), name) if name.is_empty() => map.values().any(leads_on),
        (_, map, name) => map.is_ok_and(|map| map.get(name.as_str()).is_some_and(leads_on)),
    }
}

/// The functions that lowered phrases call.
pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    let prop_at = |index: INT| TABLE.props.get(index as usize).ok_or_else(|| fail("no such property"));
    let handle_in = |value: &Dynamic| handle_of(value).ok_or_else(|| fail("expected a handle"));

    let s = session.clone();
    internal("read").register_into_engine(engine, move |prop: INT, ids: Array, pixel: Array| -> Outcome {
        read(&s, prop_at(prop)?, &places(&s, prop_at(prop)?, &ids, &pixel)?)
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
            assign(&s, &context, prop_at(prop)?, &places(&s, prop_at(prop)?, &ids, &pixel)?.list, &operator, value)
        },
    );
    let s = session.clone();
    internal("places").register_into_engine(engine, move |prop: INT, ids: Array, pixel: Array| -> Outcome<Array> {
        Ok(pending(prop_at(prop)?, &places(&s, prop_at(prop)?, &ids, &pixel)?.list))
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
            assign(&s, &context, named(handle_in(&object)?, &name)?, &[handle_in(&object)?.into()], &operator, value)
        },
    );
    internal("places_named").register_into_engine(
        engine,
        move |object: Dynamic, name: ImmutableString| -> Outcome<Array> {
            Ok(pending(named(handle_in(&object)?, &name)?, &[handle_in(&object)?.into()]))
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
    internal("held").register_into_engine(engine, move |prop: INT, ids: Array, pixel: Array| -> Outcome {
        let (prop, places) = (prop_at(prop)?, places(&s, prop_at(prop)?, &ids, &pixel)?);
        match pending(prop, &places.list).pop() {
            Some(one) if !places.is_several => Ok(one),
            _ => Ok(rhai::Map::from([("value".into(), read(&s, prop, &places)?)]).into()),
        }
    });
    let s = session.clone();
    internal("turn").register_into_engine(engine, move |switch: INT, on: bool| {
        let mut world = s.world_mut();
        if let Some(entry) = Switch::WORDS.get(switch as usize).filter(|entry| world.settings.is_on(entry.switch) != on)
        {
            world.settings.turn(entry.switch, on);
            world.disturb_all();
        }
    });

    engine.register_type_with_name::<Pending>("property");
    let s = session.clone();
    engine.register_get("value", move |p: &mut Pending| -> Outcome {
        settle_centre(&s, p.place, Volume::has_stale_shape);
        Ok(from_value(&s, p.prop.read_for_update(&s.world(), p.place).map_err(fail)?))
    });
    let s = session.clone();
    engine.register_set("value", move |context: NativeCallContext, p: &mut Pending, value: Dynamic| -> Outcome<()> {
        let change = prepare(&s, &context, p.prop, p.place, &value)?;
        p.changes.borrow_mut().push(change);
        if p.is_last {
            commit(&s, p.changes.take());
        }
        Ok(())
    });
}
