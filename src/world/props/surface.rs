//! The collision properties of volumes, which `declare` adds to the table.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, Value};
use crate::base::math::Vec3;
use crate::world::{Handle, Volume, World};

pub const FRICTION: BasicType<f64> = BasicType::new(
    "a number from 0 to 1e6",
    |value, _| finite(value).filter(|x| (0.0..=1e6).contains(x)),
    Value::Number,
);

/// Refuses to give a soft volume what only a rigid one can have.
pub(super) fn check_rigid(world: &World, handle: Handle, is_given: bool) -> Result<(), String> {
    if is_given && world.volumes[handle].is_soft() {
        Err("the volume is soft, and only a rigid one can have that".into())
    } else {
        Ok(())
    }
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    table.add("collision", FLAG, |v| v.surface.collides).set(|v, on| v.surface.collides = on).doc(
        "",
        "1",
        "0 lets the volume pass through everything, and no contacts are reported for it.",
        "collision vol(b) = 0;",
    );
    table
        .add("bounce", FRACTION, |v| v.surface.restitution)
        .set(|v, restitution| v.surface.restitution = restitution)
        .doc(
            "",
            "0",
            "The restitution: the speed at which two volumes separate after an impact, divided by the speed at which \
             they approached. It is the same for slow and fast impacts. When two volumes meet, the larger of their \
             values is used.",
            "bounce vol(b) = 0.8;",
        );
    table.add("friction", FRICTION, |v| v.surface.friction).set(|v, friction| v.surface.friction = friction).doc(
        "",
        "0.5",
        "The coefficient of friction: the greatest force along a contact, divided by the force that presses the \
         volumes together. It also holds at rest, unless `friction static` is set. When two volumes meet, the square root of the \
         product of their values is used.",
        "friction vol(b) = 0.1;",
    );
    table
        .add("friction static", Optional(FRICTION), |v| Some(v.surface.static_friction()))
        .set(|v, friction| v.surface.static_friction = friction)
        .doc(
            "",
            "as `friction`",
            "The coefficient of friction that must be overcome before a contact slides; `friction` acts from then on. When \
             two volumes meet, the square root of the product of their values is used, but never less than their `friction`.",
            "friction static vol(b) = 0.8;",
        );
    table
        .add("rolling", FRICTION, |v| v.surface.rolling_friction)
        .set(|v, rolling| v.surface.rolling_friction = rolling)
        .doc(
            "",
            "0",
            "The rolling resistance: a round volume that rolls slows down at rolling × g, where g is the gravity. One \
             that slides feels only `friction`. When two volumes meet, the larger of their values is used.",
            "rolling vol(b) = 0.01;",
        );
    table.add("material", Optional(TEXT), |v| v.surface.material.clone()).set(|v, name| v.surface.material = name).doc(
        "",
        "none",
        "The name of the volume's material. The function `material` can set the bounce and the frictions for each pair \
         of such names.",
        "material vol(b) = \"ivory\";",
    );
    table.add("layer", TEXT, |v| v.surface.layer().to_string()).set(|v, name| v.surface.layer = Some(name.into())).doc(
        "",
        "\"default\"",
        "The name of the volume's layer. The function `collide` lets two layers pass through each other, and a query can be \
         limited to some layers.",
        "layer vol(b) = \"ghost\";",
    );
    table
        .add_by_handle("speed surface", VECTOR, |world, handle| world.components.surface_velocities.get_or_default(handle))
        .set_checked(
            |world, handle, velocity| check_rigid(world, handle, *velocity != Vec3::zeros()),
            |world, handle, velocity| _ = world.components.surface_velocities.update(handle, |own| *own = velocity),
        )
        .doc(
            "m/s",
            "0",
            "The velocity, in the volume's own axes, at which its surface moves while the volume stays: a conveyor belt. It \
             drags things along by friction.",
            "speed surface vol(b) = 2, 0, 0;",
        );
    table
        .add_by_handle("collision side", Optional(DIRECTION), |world, handle| world.components.solid_sides.get(handle).copied())
        .set_checked(
            |world, handle, side| check_rigid(world, handle, side.is_some()),
            |world, handle, side| world.components.solid_sides.set(handle, side),
        )
        .doc(
            "",
            "none",
            "A direction in the volume's own axes. The volume is then solid only to what arrives from that side, and lets \
             through whatever entered from another until the two have parted: a one-way ledge.",
            "collision side vol(b) = 0, 1, 0;",
        );
    table.add("sensor", FLAG, |v| v.surface.is_sensor).set(|v, on| v.surface.is_sensor = on).doc(
        "",
        "0",
        "1 makes the volume a sensor, which reports the volumes that overlap it but does not push them. It does not \
         report scenery that has never moved, unless the sensor itself has been dynamic or on a trajectory.",
        "sensor vol(b) = 1;",
    );
    table.add("group", INTEGER, |v| v.surface.group).set(|v, group| v.surface.group = group).doc(
        "",
        "0",
        "Volumes with the same group number pass through each other. 0 means no group.",
        "group vol(b) = 1;",
    );
    table
        .add("collision force", Optional(NOT_NEGATIVE), |v| v.surface.penalty_stiffness)
        .set(|v, stiffness| v.surface.penalty_stiffness = stiffness)
        .doc(
            "N/m",
            "none",
            "Lets other volumes sink into this one, and pushes them back with this force for each metre of overlap. \
             After each step the push is added to `force add` and `force rota add`, where F3 to F5 can read and change \
             it. When two volumes meet, the larger of their values is used.",
            "collision force vol(b) = 100;",
        );
}
