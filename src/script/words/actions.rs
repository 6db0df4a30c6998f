//! The words that act on a volume as a whole: `move_to` and `shatter`.

use super::super::convert::from_handle;
use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::world::MoveTarget;
use crate::world::props::Value;
use crate::world::props::types::*;
use rhai::Dynamic;

pub const WORDS: &[Word] = &[
    word(
        &["move_to(volume, position)", "move_to(volume, position, rota)"],
        2..=3,
        move_to,
        "Takes scenery to this position, and to this rotation if one is given, over the next dynamics. On its way it pushes \
         what it meets and carries what rests on it, as on a trajectory.",
        "let lift = box(2, 0.2, 2); lift.local = |me| move_to(me, [0, time + dt, 0]);",
    ),
    word(
        &["shatter(volume, n, #{ at })"],
        2..=3,
        shatter,
        "Replaces a rigid solid by n convex pieces, and returns them. They are smaller near the point `at`. Together they \
         have its shape, look, mass, momentum and angular momentum, and they do not fly apart by themselves. A concave \
         solid or a compound may give more than n. Its links are removed with it.",
        "let pieces = shatter(box(2, 1, 0.2, #{ mass: 8 }), 30, #{ at: [0.5, 0, 0] });",
    ),
];

const PIECE_COUNT: BasicType<usize> = BasicType::new(
    "a whole number from 1 to 5000",
    |value, _| value.integer()?.try_into().ok().filter(|count| (1..=5000).contains(count)),
    |count| Value::Int(count as i64),
);

fn move_to(call: &Call) -> Outcome {
    let (subject, position) = (call.get(0, "subject", VOLUME)?, call.get(1, "position", POSITION)?);
    let (rotation_vector, mut world) = (call.get_optional(2, "rotation", AXIAL_VECTOR)?, call.session.world_mut());
    if world.volumes[subject].is_dynamic() {
        return Err(fail(format!(
            "`move_to` moves scenery, but {} is dynamic; set its `speed`, or its `dynamic` to 0",
            world.label(subject)
        )));
    }
    world.flush_vertex_edits();
    world.components.move_targets.set(subject, Some(MoveTarget { position, rotation_vector }));
    Ok(Dynamic::UNIT)
}

fn shatter(call: &Call) -> Outcome {
    let (subject, count, mut options) =
        (call.get(0, "subject", VOLUME)?, call.get(1, "number of pieces", PIECE_COUNT)?, call.options(2)?);
    let focus = options.take("at", POSITION)?;
    options.finish()?;
    let (mut world, mut random) = (call.session.world_mut(), call.session.random.borrow_mut());
    world.flush_vertex_edits();
    let pieces = world.shatter(subject, count, focus, &mut || random.fraction()).map_err(fail)?;
    Ok(Dynamic::from_array(pieces.into_iter().map(from_handle).collect()))
}
