//! Resolves the ids, pixels and vertices that a phrase names into the targets of a property. The entry point is
//! `resolve_targets`.

use super::super::convert::{handle_of, number_of, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail};
use crate::world::props::types::finite_numbers;
use crate::world::props::{ObjectPart, Prop, PropTarget, Value};
use crate::world::{Handle, ObjectKind};
use rhai::{Dynamic, INT};
use std::ops::{Range, RangeInclusive};

/// A phrase with more targets than this is almost certainly a mistake, and would fill the memory.
const MAX_TARGETS: usize = 1 << 22;

/// The objects, pixels or vertices that a phrase names.
pub struct PropTargets {
    pub list: Vec<PropTarget>,
    /// Whether a read returns an array. That is also the case for an array or a range that holds only one target.
    pub is_several: bool,
}

/// Calls `visit` for each item of nested arrays and ranges, or for the value itself if it is neither. Returns whether
/// it was an array or a range.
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

/// Returns the existing object of this kind that a handle or an id names.
pub fn resolve_object(session: &Session, kind: ObjectKind, value: &Dynamic) -> Outcome<Handle> {
    match (handle_of(value), to_value(value)) {
        (Some(handle), _) if handle.kind == kind => session.world().check(handle).map_err(fail),
        (_, value) => {
            let id = value
                .integer()
                .ok_or_else(|| fail(format!("`{}(…)` needs an id or a handle, not {value}", kind.word())))?;
            session.world().ids(kind).find(id).map_err(fail)
        }
    }
}

/// Resolves the arguments of `pixel(…)`, row by row. The flag is true if they name several pixels.
fn pixels(arguments: &[Dynamic]) -> Outcome<(Vec<ObjectPart>, bool)> {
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
            Ok((vec![ObjectPart::Pixel([*x, *y])], false))
        } else {
            Err(misuse())
        };
    };
    let (mut axes, mut is_several) = ([Vec::new(), Vec::new()], false);
    for (axis, value) in axes.iter_mut().zip([x, y]) {
        is_several |= flatten(value, 0, &mut |item| {
            axis.push(number_of(item).filter(|number| number.is_finite()).ok_or_else(misuse)?);
            if axis.len() > MAX_TARGETS { Err(too_many()) } else { Ok(()) }
        })?;
    }
    if axes[0].len() * axes[1].len() > MAX_TARGETS {
        return Err(too_many());
    }
    Ok((axes[1].iter().flat_map(|&y| axes[0].iter().map(move |&x| ObjectPart::Pixel([x, y]))).collect(), is_several))
}

/// Resolves the arguments of `vertex(…)`. The flag is true if they name several vertices.
fn vertices(arguments: &[Dynamic]) -> Outcome<(Vec<ObjectPart>, bool)> {
    let (mut parts, mut is_several) = (Vec::new(), arguments.len() > 1);
    for argument in arguments {
        is_several |= flatten(argument, 0, &mut |item| {
            let index = to_value(item)
                .integer()
                .ok_or_else(|| fail(format!("`vertex(i)` needs whole numbers, not {}", to_value(item))))?;
            parts.push(ObjectPart::Vertex(index));
            if parts.len() > MAX_TARGETS { Err(too_many()) } else { Ok(()) }
        })?;
    }
    Ok((parts, is_several))
}

fn too_many() -> Box<rhai::EvalAltResult> {
    fail(format!("a phrase can name at most {MAX_TARGETS} places; for a whole image, assign a closure"))
}

/// Returns each of the objects `ids`, or, if `parts` is not empty, each of those pixels or vertices of each object.
pub fn resolve_targets(session: &Session, prop: &Prop, ids: &[Dynamic], parts: &[Dynamic]) -> Outcome<PropTargets> {
    let (mut list, mut is_several) = (Vec::new(), ids.len() > 1);
    for id in ids {
        is_several |= flatten(id, 0, &mut |id| {
            resolve_object(session, prop.kind, id).map(|handle| list.push(PropTarget::from(handle)))
        })?;
    }
    if !parts.is_empty() {
        let (parts, several_parts) = if prop.kind == ObjectKind::Volume { vertices(parts)? } else { pixels(parts)? };
        if list.len() * parts.len() > MAX_TARGETS {
            return Err(too_many());
        }
        list = list.iter().flat_map(|target| parts.iter().map(|&part| PropTarget { part, ..*target })).collect();
        is_several |= several_parts;
    }
    Ok(PropTargets { list, is_several })
}
