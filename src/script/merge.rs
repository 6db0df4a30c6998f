//! Lets a call change a value by way of a copy, so that the script can still reach the value meanwhile. `compare` tells
//! whether a value was changed, and `merge` brings the changes back.

use super::convert::{SharedFilm, SharedSound, handle_of};
use super::live::Mouse;
use crate::base::math::Vec3;
use crate::canvas::{Color, Picture, Plane};
use crate::world::Anchor;
use rhai::{Blob, Dynamic, FnPtr, INT, ImmutableString, Map};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::sync::Arc;

/// How two values compare. A collection is as unlike another as its least alike items.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// They hold something that cannot be looked into, such as a snapshot.
    Unknown,
    Different,
}

fn same_if(is_same: bool) -> Likeness {
    if is_same { Likeness::Same } else { Likeness::Different }
}

/// Compares exactly, unlike the script's `==`: 1 differs from 1.0, and NaN is the same as itself.
pub fn compare(a: &Dynamic, b: &Dynamic) -> Likeness {
    if a.is_shared() || b.is_shared() {
        return same_if(is_same_cell(a, b));
    }
    if a.type_id() != b.type_id() || a.tag() != b.tag() {
        return Likeness::Different;
    }
    if let Some(is_same) = is_same_simple_value(a, b) {
        same_if(is_same)
    } else if let (Ok(a), Ok(b)) = (a.as_array_ref(), b.as_array_ref()) {
        compare_items(a.iter(), b.iter())
    } else if let (Ok(a), Ok(b)) = (a.as_map_ref(), b.as_map_ref()) {
        same_if(a.keys().eq(b.keys())).max(compare_items(a.values(), b.values()))
    } else if let (Some(a), Some(b)) = (a.read_lock::<FnPtr>(), b.read_lock::<FnPtr>()) {
        same_if(a.fn_name() == b.fn_name()).max(compare_items(a.curry().iter(), b.curry().iter()))
    } else {
        Likeness::Unknown
    }
}

fn compare_items<'a, I: ExactSizeIterator<Item = &'a Dynamic>>(a: I, b: I) -> Likeness {
    if a.len() != b.len() {
        return Likeness::Different;
    }
    a.zip(b).map(|(a, b)| compare(a, b)).max().unwrap_or(Likeness::Same)
}

/// Whether two closures captured the same variable. Rhai does not give a cell's address, but locking one locks both.
fn is_same_cell(a: &Dynamic, b: &Dynamic) -> bool {
    if a.is_locked() || b.is_locked() {
        return a.is_locked() && b.is_locked();
    }
    let mut a = a.clone();
    let _lock = a.write_lock::<Dynamic>();
    b.is_locked()
}

/// Compares two values of one type, unless that type holds other values or is unknown.
fn is_same_simple_value(a: &Dynamic, b: &Dynamic) -> Option<bool> {
    fn by<T: Clone + 'static>(a: &Dynamic, b: &Dynamic, is_same: fn(&T, &T) -> bool) -> Option<bool> {
        Some(is_same(&*a.read_lock::<T>()?, &*b.read_lock::<T>()?))
    }
    if a.is_array() || a.is_map() {
        return None;
    }
    by(a, b, INT::eq)
        .or_else(|| by::<f64>(a, b, |a, b| a.to_bits() == b.to_bits()))
        .or_else(|| by::<ImmutableString>(a, b, |a, b| a == b))
        .or_else(|| by::<Vec3>(a, b, |a, b| a.map(f64::to_bits) == b.map(f64::to_bits)))
        .or_else(|| by(a, b, bool::eq))
        .or_else(|| by(a, b, char::eq))
        .or_else(|| a.is_unit().then_some(true))
        .or_else(|| handle_of(a).map(|handle| Some(handle) == handle_of(b)))
        .or_else(|| by(a, b, is_same_color))
        .or_else(|| by(a, b, is_same_picture))
        .or_else(|| by(a, b, Anchor::eq))
        .or_else(|| by(a, b, Mouse::eq))
        .or_else(|| by::<SharedSound>(a, b, Rc::ptr_eq))
        .or_else(|| by::<SharedFilm>(a, b, Rc::ptr_eq))
        .or_else(|| by::<Blob>(a, b, |a, b| a == b))
        .or_else(|| by::<Range<INT>>(a, b, PartialEq::eq))
        .or_else(|| by::<RangeInclusive<INT>>(a, b, PartialEq::eq))
}

fn is_same_color(a: &Color, b: &Color) -> bool {
    a.alpha.is_some() == b.alpha.is_some() && a.to_array().map(f64::to_bits) == b.to_array().map(f64::to_bits)
}

/// Copies of a picture share their planes until one is written, so the pixels need not be read.
fn is_same_picture(a: &Picture, b: &Picture) -> bool {
    let is_same_plane = |planes: (&Plane, &Plane)| match planes {
        (Plane::Flat(a), Plane::Flat(b)) => a.to_bits() == b.to_bits(),
        (Plane::Dense(a), Plane::Dense(b)) => Arc::ptr_eq(a, b),
        _ => false,
    };
    a.size == b.size
        && a.alpha.is_some() == b.alpha.is_some()
        && a.rgb.iter().chain(&a.alpha).zip(b.rgb.iter().chain(&b.alpha)).all(is_same_plane)
}

fn differs(a: &Dynamic, b: &Dynamic) -> bool {
    compare(a, b) == Likeness::Different
}

/// Applies to `current` the changes that turned `original` into `edited`. Maps are merged key by key. Where both were
/// changed, `current` keeps its value, and the result is false.
#[must_use]
pub fn merge(current: &mut Dynamic, original: &Dynamic, edited: Dynamic) -> bool {
    if !differs(original, current) {
        *current = edited;
        return true;
    }
    if !differs(original, &edited) {
        return true;
    }
    match (current.as_map_mut(), original.as_map_ref(), edited.try_cast::<Map>()) {
        (Ok(mut current), Ok(original), Some(edited)) => merge_maps(&mut current, &original, edited),
        _ => false,
    }
}

fn merge_maps(current: &mut Map, original: &Map, mut edited: Map) -> bool {
    let mut is_complete = true;
    for (key, before) in original {
        match (current.get_mut(key), edited.remove(key)) {
            (Some(now), Some(after)) => is_complete &= merge(now, before, after),
            (Some(now), None) if differs(before, now) => is_complete = false,
            (_, None) => drop(current.remove(key)),
            (None, Some(after)) => is_complete &= !differs(before, &after),
        }
    }
    for (key, added) in edited {
        is_complete &= !current.contains_key(&key);
        current.entry(key).or_insert(added);
    }
    is_complete
}
