//! The words that ask about contacts and rays, strike volumes, and sum up their motion.

use super::super::Outcome;
use super::super::convert::from_handle;
use super::{Call, Word, word};
use crate::collision::{self, Contact};
use crate::world::Override;
use crate::world::props::types::*;
use crate::world::props::{FRICTION, Value};
use rhai::{Dynamic, Map};

pub const WORDS: &[Word] = &[
    word(
        &["contacts()", "contacts(volume)"],
        0..=1,
        contacts,
        "Each pair that touched at any moment of the last frame, in the order of first touch, as #{ a, b, point, normal, impulse, sensor, began }. The normal points from a to b, a sensor is always a, and the impulse is a number of N·s along the normal. The functions `on_contact(c)` and `on_separate(c)`, if the script has them, hear each beginning and each end.",
        "ground(); ball(1, #{ mass: 1, position: [0, 1, 0] }); run(1); print(contacts());",
    ),
    word(
        &["raycast(from, direction)"],
        2..=2,
        raycast,
        "The first solid that a ray meets, as #{ vol, point, normal, dist }, or (). It passes through sensors and particles, and out of a convex volume that it starts in.",
        "ground(); assert(raycast([0, 3, 0], [0, -1, 0]).dist == 3);",
    ),
    word(
        &["material(\"a\", \"b\", #{ bounce, friction, rolling, spin })"],
        3..=3,
        material,
        "Sets the coefficients between volumes of two materials, in place of the usual rule. With `spin`, a round volume of radius R under a load N resists spinning on the spot with a torque of spin × N × R.",
        "material(\"ball\", \"cloth\", #{ friction: 0.2, rolling: 0.01, spin: 0.013 });",
    ),
    word(
        &["impulse(volume, j, world_point)", "impulse(c)", "impulse(c, body)"],
        1..=3,
        impulse,
        "Strikes a volume at once with an impulse in N·s, at a point in the world or else at its centre. For a constraint, reads the last frame's impulse in each row; or its share on one body, as `#{ linear, angular }`.",
        "impulse(cube(1, #{ mass: 2 }), [0, 0, 4], [0.5, 0, 0]);",
    ),
    word(
        &["energy()"],
        0..=0,
        |call| {
            if call.session.world().volumes.active().any(|(_, volume)| volume.has_stale_weights()) {
                call.session.world_mut().refresh_shapes();
            }
            Ok(call.session.world().energy().into())
        },
        "The kinetic, gravity and spring energy of the whole world, in joules. Height counts from the origin.",
        "print(energy());",
    ),
    word(
        &["momentum()"],
        0..=0,
        |call| call.give(Value::Vector(call.session.world().momentum())),
        "The momentum of all dynamic volumes.",
        "print(momentum());",
    ),
];

fn map<const N: usize>(entries: [(&str, Dynamic); N]) -> Dynamic {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
}

pub fn contact_map(contact: &Contact) -> Dynamic {
    map([
        ("a", from_handle(contact.volumes[0])),
        ("b", from_handle(contact.volumes[1])),
        ("point", Dynamic::from(contact.point)),
        ("normal", Dynamic::from(contact.normal)),
        ("impulse", contact.impulse.into()),
        ("sensor", contact.is_sensor.into()),
        ("began", contact.began.into()),
    ])
}

fn contacts(call: &Call) -> Outcome {
    let of = call.get_optional(0, "subject", VOLUME)?;
    let sim = call.session.sim.borrow();
    Ok(Dynamic::from_array(sim.collisions.contacts(&sim.world, of).iter().map(contact_map).collect()))
}

fn raycast(call: &Call) -> Outcome {
    let (from, direction) = (call.get(0, "start", VECTOR)?, call.get(1, "direction", DIRECTION)?);
    call.session.sim.borrow_mut().world.refresh_shapes();
    Ok(collision::raycast(&call.session.world(), from, direction).map_or(Dynamic::UNIT, |hit| {
        map([
            ("vol", from_handle(hit.volume)),
            ("point", Dynamic::from(hit.point)),
            ("normal", Dynamic::from(hit.normal)),
            ("dist", hit.distance.into()),
        ])
    }))
}

fn material(call: &Call) -> Outcome {
    let (names, mut options) =
        ([call.get(0, "first name", TEXT)?, call.get(1, "second name", TEXT)?], call.options(2)?);
    let given = Override {
        bounce: options.take("bounce", FRACTION)?,
        friction: options.take("friction", FRICTION)?,
        rolling: options.take("rolling", FRICTION)?,
        spin: options.take("spin", FRICTION)?,
    };
    options.finish()?;
    let mut world = call.session.world_mut();
    world.materials.amend(names, given);
    world.disturb_all();
    Ok(Dynamic::UNIT)
}

fn impulse(call: &Call) -> Outcome {
    if let Some(outcome) = super::constraints::impulse(call) {
        return outcome;
    }
    let (handle, impulse, at) =
        (call.get(0, "subject", VOLUME)?, call.get(1, "strength", VECTOR)?, call.get_optional(2, "place", VECTOR)?);
    let mut world = call.session.world_mut();
    let is_planar = world.settings.is_on(crate::world::Switch::Planar);
    world.volumes[handle].strike(impulse, at, is_planar);
    Ok(Dynamic::UNIT)
}
