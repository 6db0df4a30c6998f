//! The words that find, list and remove objects of any kind.

use super::super::convert::from_handle;
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::world::Kind;
use crate::world::props::Value;
use rhai::Dynamic;

pub const WORDS: &[Word] = &[
    word(
        &["vol(id)"],
        1..=1,
        |call| by_id(call, Kind::Volume),
        "The handle of the volume with this id.",
        "ball(1, #{ id: 7 }); vol(7).mass = 2;",
    ),
    word(
        &["link(id)"],
        1..=1,
        |call| by_id(call, Kind::Link),
        "The handle of the link with this id.",
        "spring([0, 1, 0], ball(0.1)); link(1).damping = 2;",
    ),
    word(
        &["volumes()"],
        0..=0,
        |call| list(call, Kind::Volume),
        "All volumes, in the order of their ids.",
        "for v in volumes() { v.mass = 1; }",
    ),
    word(
        &["images()"],
        0..=0,
        |call| list(call, Kind::Image),
        "All images, in the order of their ids.",
        "print(images());",
    ),
    word(
        &["links()"],
        0..=0,
        |call| list(call, Kind::Link),
        "All links, in the order of their ids.",
        "print(links());",
    ),
    word(
        &["exists(handle)"],
        1..=1,
        exists,
        "Whether the object has not been removed.",
        "let b = ball(1); assert(exists(b));",
    ),
    word(
        &["remove(handle)", "remove([handles])"],
        1..=1,
        remove,
        "Removes an object, with the links of a volume and the brushes of an image. It is safe in any callback.",
        "let b = ball(1); remove(b); assert(!exists(b));",
    ),
];

pub fn by_id(call: &Call, kind: Kind) -> Outcome {
    super::object(call.session, kind, call.arguments[0]).map(from_handle)
}

fn list(call: &Call, kind: Kind) -> Outcome {
    Ok(Dynamic::from_array(call.session.world().roster(kind).handles().map(from_handle).collect()))
}

fn exists(call: &Call) -> Outcome {
    match call.value(0) {
        Value::Handle(handle) => Ok(call.session.world().exists(handle).into()),
        Value::None => Ok(false.into()),
        _ => Err(call.misuse()),
    }
}

fn remove(call: &Call) -> Outcome {
    let living = |item: &Value| {
        if let Value::Handle(handle) = item {
            call.session.world().check(*handle).map_err(fail)
        } else {
            Err(call.misuse())
        }
    };
    let handles = call.value(0).items().iter().map(living).collect::<Outcome<Vec<_>>>()?;
    handles.into_iter().for_each(|handle| call.session.world_mut().remove(handle));
    Ok(Dynamic::UNIT)
}
