//! Turns the ids, pixels and vertices that a phrase names into places in the world.

use super::super::convert::{handle_of, number_of, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail};
use crate::world::props::types::finite_numbers;
use crate::world::props::{Part, Place, Prop, Value};
use crate::world::{Handle, Kind};
use rhai::{Dynamic, INT};
use std::ops::{Range, RangeInclusive};

/// More places than this in one phrase are surely a slip, and would fill the memory.
const MAX_PLACES: usize = 1 << 22;

/// What a phrase is about.
pub struct Places {
    pub list: Vec<Place>,
    /// Several read as an array, also when a list or a range holds only one.
    pub is_several: bool,
}

/// Calls `visit` for each item of lists and ranges. Returns whether there was any such.
fn flatten(value: &Dynamic, depth: usize, visit: &mut dyn FnMut(&Dynamic) -> Outcome<()>) -> Outcome<bool> {
    let mut whole = |numbers: &mut dyn Iterator<Item = INT>| {
        numbers.map(Dynamic::from).try_for_each(|number| visit(&number)).map(|()| true)
    };
    if let Some(range) = value.read_lock::<Range<INT>>() {
        return whole(&mut range.clone());
    }
    if let Some(range) = value.read_lock::<RangeInclusive<INT>>() {
        return whole(&mut range.clone());
    }
    match value.as_array_ref() {
        Ok(items) if depth < 4 => {
            items.iter().try_for_each(|item| flatten(item, depth + 1, visit).map(drop)).map(|()| true)
        }
        _ => visit(value).map(|()| false),
    }
}

/// A living object of one kind, from its handle or its id.
pub fn object(session: &Session, kind: Kind, value: &Dynamic) -> Outcome<Handle> {
    match (handle_of(value), to_value(value)) {
        (Some(handle), _) if handle.kind == kind => session.world().check(handle).map_err(fail),
        (_, value) => {
            let id = value
                .whole()
                .ok_or_else(|| fail(format!("`{}(…)` needs an id or a handle, not {value}", kind.word())))?;
            session.world().roster(kind).find(id).map_err(fail)
        }
    }
}

fn pixels(arguments: &[Dynamic]) -> Outcome<(Vec<Part>, bool)> {
    let misuse = || {
        fail(format!(
            "`pixel(x, y)` needs two finite numbers, not {}",
            Value::List(arguments.iter().map(to_value).collect())
        ))
    };
    let [x, y] = arguments else {
        let point =
            arguments.first().filter(|_| arguments.len() == 1).and_then(|point| finite_numbers(&to_value(point)));
        return if let Some([x, y] | [x, y, 0.0]) = point.as_deref() {
            Ok((vec![Part::Pixel([*x, *y])], false))
        } else {
            Err(misuse())
        };
    };
    let (mut axes, mut is_several) = ([Vec::new(), Vec::new()], false);
    for (axis, value) in axes.iter_mut().zip([x, y]) {
        is_several |= flatten(value, 0, &mut |item| {
            axis.push(number_of(item).filter(|number| number.is_finite()).ok_or_else(misuse)?);
            if axis.len() > MAX_PLACES { Err(too_many()) } else { Ok(()) }
        })?;
    }
    if axes[0].len() * axes[1].len() > MAX_PLACES {
        return Err(too_many());
    }
    Ok((axes[1].iter().flat_map(|&y| axes[0].iter().map(move |&x| Part::Pixel([x, y]))).collect(), is_several))
}

fn vertices(arguments: &[Dynamic]) -> Outcome<(Vec<Part>, bool)> {
    let (mut parts, mut is_several) = (Vec::new(), arguments.len() > 1);
    for argument in arguments {
        is_several |= flatten(argument, 0, &mut |item| {
            let index = to_value(item)
                .whole()
                .ok_or_else(|| fail(format!("`vertex(i)` needs whole numbers, not {}", to_value(item))))?;
            parts.push(Part::Vertex(index));
            if parts.len() > MAX_PLACES { Err(too_many()) } else { Ok(()) }
        })?;
    }
    Ok((parts, is_several))
}

fn too_many() -> Box<rhai::EvalAltResult> {
    fail(format!("a phrase can name at most {MAX_PLACES} places; for a whole image, assign a closure"))
}

pub fn places(session: &Session, prop: &Prop, ids: &[Dynamic], parts: &[Dynamic]) -> Outcome<Places> {
    let (mut list, mut is_several) = (Vec::new(), ids.len() > 1);
    for id in ids {
        is_several |=
            flatten(id, 0, &mut |id| object(session, prop.kind, id).map(|handle| list.push(Place::from(handle))))?;
    }
    if !parts.is_empty() {
        let (parts, several_parts) = if prop.kind == Kind::Volume { vertices(parts)? } else { pixels(parts)? };
        if list.len() * parts.len() > MAX_PLACES {
            return Err(too_many());
        }
        list = list.iter().flat_map(|place| parts.iter().map(|&part| Place { part, ..*place })).collect();
        is_several |= several_parts;
    }
    Ok(Places { list, is_several })
}
