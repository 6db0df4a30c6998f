//! The words that list contacts, set contact materials and layers, apply impulses, and total the energy and momentum.

use super::super::Outcome;
use super::super::convert::from_handle;
use super::{Call, Word, word};
use crate::collision::ContactEvent;
use crate::world::props::types::*;
use crate::world::props::{FRICTION, Value};
use crate::world::{MaterialOverride, VertexEdits};
use rhai::{Dynamic, Map};

pub const WORDS: &[Word] = &[
    word(
        &["contacts()", "contacts(volume)"],
        0..=1,
        contacts,
        "Returns each pair of volumes that touched at any moment of the last frame, in the order in which they first \
         touched; with a volume, only its own pairs. Each is a map #{ a, b, point, normal, impulse, sensor, began }. \
         The normal is the direction at right angles to the touching surfaces, and points from a to b. The impulse is \
         how hard they pushed along the normal over the frame, as a number in N·s. If one of the two is a sensor, it \
         is always a. If the script defines `on_contact(c)` and `on_separate(c)`, they are called whenever a contact \
         begins and ends.",
        "ground(); ball(1, #{ mass: 1, position: [0, 1, 0] }); run(1); print(contacts());",
    ),
    word(
        &["material(\"a\", \"b\", #{ bounce, friction, friction_static, rolling, spin })"],
        3..=3,
        material,
        "Sets the coefficients that apply when a volume of material a touches one of material b. They replace the \
         usual rule, which combines the values of the two volumes. `spin` is friction against spinning on the spot: a \
         round volume of radius R, pressed down with a force N, resists it with a torque of spin × N × R.",
        "material(\"ball\", \"cloth\", #{ friction: 0.2, rolling: 0.01, spin: 0.013 });",
    ),
    word(
        &["collide(\"a\", \"b\", false)", "collide(\"a\", \"b\")"],
        2..=3,
        collide,
        "With false, lets the volumes of layer a and those of layer b pass through each other unnoticed, also by sensors. \
         With true, they collide again. Without either, it returns whether they do. The two may be the same layer.",
        "collide(\"ghost\", \"wall\", false); assert(!collide(\"wall\", \"ghost\"));",
    ),
    word(
        &["impulse(volume, j, world_point)", "impulse(c)", "impulse(c, body)"],
        1..=3,
        impulse,
        "Strikes a volume, which changes its momentum at once by the impulse j, in N·s. The impulse acts at a point in \
         world coordinates, or at the volume's centre if none is given. Given a constraint c instead, it returns the \
         impulse that each of its rows applied in the last frame. Given one of the constraint's bodies too, it returns \
         the impulse on that body, as `#{ linear, angular }`.",
        "impulse(cube(1, #{ mass: 2 }), [0, 0, 4], [0.5, 0, 0]);",
    ),
    word(
        &["energy()"],
        0..=0,
        |call| {
            if call.session.world().volumes_with_vertices().any(|(_, volume)| volume.has_pending(VertexEdits::Masses)) {
                call.session.world_mut().flush_vertex_edits();
            }
            Ok(call.session.world().energy().into())
        },
        "Returns the energy of the whole world in joules: the sum of the kinetic energy, the potential energy of \
         gravity and the energy stored in springs. Height is measured from the origin.",
        "print(energy());",
    ),
    word(
        &["momentum()"],
        0..=0,
        |call| call.return_value(Value::Vector(call.session.world().momentum())),
        "Returns the total momentum (mass × speed) of all dynamic volumes, as a vector.",
        "print(momentum());",
    ),
];

pub(super) fn map<const N: usize>(entries: [(&str, Dynamic); N]) -> Dynamic {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
}

/// Converts a contact to the map that `contacts()` returns and `on_contact` receives.
pub fn contact_map(contact: &ContactEvent) -> Dynamic {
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
    let subject = call.get_optional(0, "subject", VOLUME)?;
    let sim = call.session.sim.borrow();
    Ok(Dynamic::from_array(sim.collisions.contacts(&sim.world, subject).iter().map(contact_map).collect()))
}

fn collide(call: &Call) -> Outcome {
    let layers = [call.get(0, "first layer", TEXT)?, call.get(1, "second layer", TEXT)?];
    let Some(collides) = call.get_optional(2, "choice", BOOL)? else {
        return Ok(call.session.world().layers.collides([&layers[0], &layers[1]]).into());
    };
    let mut world = call.session.world_mut();
    world.layers.set_collides(layers, collides);
    world.mark_all_changed();
    Ok(Dynamic::UNIT)
}

fn material(call: &Call) -> Outcome {
    let (names, mut options) =
        ([call.get(0, "first name", TEXT)?, call.get(1, "second name", TEXT)?], call.options(2)?);
    let given = MaterialOverride {
        restitution: options.take("bounce", FRACTION)?,
        friction: options.take("friction", FRICTION)?,
        static_friction: options.take("friction_static", FRICTION)?,
        rolling_friction: options.take("rolling", FRICTION)?,
        spinning_friction: options.take("spin", FRICTION)?,
    };
    options.finish()?;
    let mut world = call.session.world_mut();
    world.materials.set_override(names, given);
    world.mark_all_changed();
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
    world.volumes[handle].apply_impulse(impulse, at, is_planar);
    Ok(Dynamic::UNIT)
}
