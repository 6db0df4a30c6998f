//! The words that find, list and remove objects of any kind.

use super::super::convert::from_handle;
use super::super::{Outcome, fail};
use super::targets::resolve_object;
use super::{Call, Word, word};
use crate::world::ObjectKind;
use crate::world::props::Value;
use rhai::Dynamic;

pub const WORDS: &[Word] = &[
    word(
        &["vol(id)"],
        1..=1,
        |call| by_id(call, ObjectKind::Volume),
        "Returns the handle of the volume with this id.",
        "ball(1, #{ id: 7 }); vol(7).mass = 2;",
    ),
    word(
        &["link(id)"],
        1..=1,
        |call| by_id(call, ObjectKind::Link),
        "Returns the handle of the link with this id.",
        "spring([0, 1, 0], ball(0.1)); link(1).damping = 2;",
    ),
    word(
        &["volumes()"],
        0..=0,
        |call| list(call, ObjectKind::Volume),
        "Returns all volumes, in the order of their ids.",
        "for v in volumes() { v.mass = 1; }",
    ),
    word(
        &["images()"],
        0..=0,
        |call| list(call, ObjectKind::Image),
        "Returns all images, in the order of their ids.",
        "print(images());",
    ),
    word(
        &["links()"],
        0..=0,
        |call| list(call, ObjectKind::Link),
        "Returns all links, in the order of their ids.",
        "print(links());",
    ),
    word(
        &["exists(handle)"],
        1..=1,
        exists,
        "Returns true if the object still exists, and false if it has been removed.",
        "let b = ball(1); assert(exists(b));",
    ),
    word(
        &["remove(handle)", "remove([handles])"],
        1..=1,
        remove,
        "Removes an object, or an array of objects. Removing a volume also removes its links, and removing an image \
         also removes its brushes. It is safe to call in any callback.",
        "let b = ball(1); remove(b); assert(!exists(b));",
    ),
];

/// Returns the handle of the object of this kind that the first argument names.
pub fn by_id(call: &Call, kind: ObjectKind) -> Outcome {
    resolve_object(call.session, kind, call.arguments[0]).map(from_handle)
}

fn list(call: &Call, kind: ObjectKind) -> Outcome {
    Ok(Dynamic::from_array(call.session.world().ids(kind).handles().map(from_handle).collect()))
}

fn exists(call: &Call) -> Outcome {
    match call.value(0) {
        Value::Handle(handle) => Ok(call.session.world().exists(handle).into()),
        Value::None => Ok(false.into()),
        _ => Err(call.usage_error()),
    }
}

fn remove(call: &Call) -> Outcome {
    let living = |item: &Value| {
        if let Value::Handle(handle) = item {
            call.session.world().check(*handle).map_err(fail)
        } else {
            Err(call.usage_error())
        }
    };
    let handles = call.value(0).items().iter().map(living).collect::<Outcome<Vec<_>>>()?;
    handles.into_iter().for_each(|handle| call.session.world_mut().remove(handle));
    Ok(Dynamic::UNIT)
}
