//! The properties of volumes that concern their own motion.

use super::builder::Declarations;
use super::types::*;
use super::{Addend, Holds, Prop, Value};
use crate::math::{Vec3, rotation_from, turn_of};
use crate::world::volume::Acceleration;
use crate::world::{Handle, Leash, ScriptValue, Torsion, Volume, World};

/// The linear damping, and the angular one if it is given.
const DAMPING: Plain<(f64, Option<f64>)> = Plain::new(
    "a linear and an angular damping, both finite",
    |value, _| match finite_numbers(value)?[..] {
        [linear] => Some((linear.abs(), None)),
        [linear, angular] => Some((linear.abs(), Some(angular.abs()))),
        _ => None,
    },
    |(linear, angular)| Value::list([linear, angular.unwrap_or(0.0)]),
)
.adding(Addend::Pair);

pub(super) const CORNERS: Plain<[Vec3; 2]> = Plain::new(
    "a low and a high corner: two vectors, the first nowhere above the second",
    |value, _| {
        let [low, high] = value.items() else { return None };
        let (low, high) = (unbounded_vector(low)?, unbounded_vector(high)?);
        (low <= high && low.max() < f64::INFINITY && high.min() > f64::NEG_INFINITY).then_some([low, high])
    },
    |corners| Value::List(corners.map(Value::Vector).into()),
);

fn leash(items: &[Value], world: &World) -> Option<Leash> {
    let [end, least, most] = items else { return None };
    let (least, most) = (NOT_NEGATIVE.parse(least, world)?, most.number()?);
    (least <= most).then_some(Leash { end: END.parse(end, world)?, range: [least, most] })
}

fn show_leash(leash: Leash, force: Option<f64>) -> Value {
    Value::List(
        [END.show(leash.end)].into_iter().chain(leash.range.into_iter().chain(force).map(Value::Number)).collect(),
    )
}

pub(super) const LEASH: Plain<Leash> = Plain::new(
    "an end, a least distance of 0 or more, and a greatest",
    |value, world| leash(value.items(), world),
    |leash| show_leash(leash, None),
);

const TETHER: Plain<(Leash, f64)> = Plain::new(
    "an end, a least distance of 0 or more, a greatest, and a finite force of 0 or more",
    |value, world| {
        value.items().split_last().and_then(|(force, rest)| leash(rest, world).zip(NOT_NEGATIVE.parse(force, world)))
    },
    |(leash, force)| show_leash(leash, Some(force)),
);

fn check_leash(handle: Handle, leash: Option<&Leash>) -> Result<(), String> {
    if leash.is_some_and(|leash| leash.end.volume == Some(handle)) {
        Err("its end is on the volume itself".into())
    } else {
        Ok(())
    }
}

fn check_movable(world: &World, handle: Handle) -> Result<(), String> {
    if world.volumes[handle].shape.is_plane() {
        Err("a plane has no end, and so is always scenery".into())
    } else {
        Ok(())
    }
}

pub(super) const ANYTHING: Plain<Option<ScriptValue>> = Plain::new(
    "any value",
    |value, _| Some(if let Value::Script(kept) = value { Some(kept.clone()) } else { None }),
    |kept| kept.map_or(Value::None, Value::Script),
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    declare_state(table);
    declare_forces(table);
    declare_limits(table);
    table.add("name", Optional(TEXT), |v| v.name.clone()).set(|v, name| v.name = name).doc(
        "",
        "none",
        "A label for messages.",
        "name vol(b) = \"cue ball\";",
    );
    table.add("data", ANYTHING, |v| v.data.clone()).set(|v, data| v.data = data).holds(Holds::Script).doc(
        "",
        "()",
        "Any value that the script wants to keep with the volume.",
        "b.data = #{ hits: 0 }; b.data.hits += 1;",
    );
}

fn declare_state(table: &mut Declarations<Volume>) {
    table
        .add("dynamic", FLAG, Volume::is_dynamic)
        .set_checked(
            |world, handle, on| if *on { check_movable(world, handle) } else { Ok(()) },
            |world, handle, on| world.volumes[handle].chosen_dynamic = Some(on),
        )
        .doc(
            "",
            "0",
            "1 moves by the laws of motion. 0 stays where it is put, and keeps its speed for later. Giving a mass or a \
         density sets it to 1, unless it was set by hand.",
            "dynamic vol(b) = 1;",
        );
    table
        .add("density", POSITIVE, |v| v.mass() / v.bulk())
        .set_checked(
            |world, handle, density| {
                let is_possible = (density * world.volumes[handle].bulk()).is_normal();
                if is_possible {
                    Ok(())
                } else {
                    Err("it gives this shape no mass; one with no inside needs `mass`".into())
                }
            },
            |world, handle, density| {
                let volume = &mut world.volumes[handle];
                volume.set_mass(density * volume.bulk());
            },
        )
        .doc("kg/m³", "", "Mass per volume. Setting it sets the mass. A sheet, a rope and particles have the volume that their `radius` gives them.", "density vol(b) = 7800;");
    table
        .add("mass", POSITIVE, Volume::mass)
        .set_checked(
            |world, handle, _| check_movable(world, handle),
            |world, handle, mass| world.volumes[handle].set_mass(mass),
        )
        .doc("kg", "1", "The mass of the whole volume. Setting it sets the density.", "mass vol(b) = 2;");
    table.add("position", VECTOR, |v| v.position).set(|v, position| v.position = position).doc(
        "m",
        "0",
        "Where its centre of mass is.",
        "position vol(b) = 0, 2, 0;",
    );
    table.add("speed", VECTOR, |v| v.speed).set(|v, speed| v.speed = speed).doc(
        "m/s",
        "0",
        "The velocity of its centre of mass.",
        "speed vol(b).x += 3;",
    );
    table
        .add("rota", TURN, |v| turn_of(v.rotation))
        .set(|v, turn| (v.rotation, v.turned) = (rotation_from(turn), turn.z))
        .doc("rad", "0", "Its rotation, as axis × angle.", "rota vol(b) = 0, PI / 4, 0;");
    table
        .add("angle", NUMBER, Volume::angle)
        .set(|v, angle| (v.rotation, v.turned) = (rotation_from(Vec3::z() * (angle - v.angle())) * v.rotation, angle))
        .doc("rad", "0", "Its angle about z, which counts on past a whole turn.", "angle vol(b) = PI / 2;");
    table.add("speed rota", TURN, |v| v.spin).set(|v, spin| v.spin = spin).doc(
        "rad/s",
        "0",
        "Its spin, as axis × rate.",
        "speed rota vol(b) = TAU;",
    );
    table
        .add("acc", VECTOR, |v| v.acc.measured)
        .set(|v, acc| v.acc = Acceleration { standing: acc, measured: acc })
        .updates_from(|v| v.acc.standing)
        .doc(
            "m/s²",
            "0",
            "Read: its whole acceleration over the last frame. Written: a standing acceleration, on top of all forces.",
            "acc vol(b) = 0, -1.62, 0;",
        );
    table
        .add("acc rota", TURN, |v| v.spin_acc.measured)
        .set(|v, acc| v.spin_acc = Acceleration { standing: acc, measured: acc })
        .updates_from(|v| v.spin_acc.standing)
        .doc("rad/s²", "0", "As `acc`, for its spin.", "acc rota vol(b) = 0.5;");
    table.add("energy", NUMBER, Volume::kinetic_energy).doc(
        "J",
        "",
        "Its kinetic energy, spin included.",
        "print(energy vol(b));",
    );
    table.add("momentum", VECTOR, Volume::momentum).doc(
        "kg·m/s",
        "",
        "Its linear momentum.",
        "print(momentum vol(b));",
    );
    table.add("momentum rota", VECTOR, Volume::angular_momentum).doc(
        "kg·m²/s",
        "",
        "Its angular momentum about its centre.",
        "print(momentum rota vol(b));",
    );
}

fn declare_forces(table: &mut Declarations<Volume>) {
    table
        .add("force", VECTOR, |v| v.force.now)
        .set_in_world(|world, handle, force| world.volumes[handle].force.write(force, world.in_frame))
        .reset_early()
        .doc(
            "N",
            "0",
            "A force at its centre. Written outside the frame loop it stands; written in F2 it lasts for that frame.",
            "fn F2() { force vol(b) = -4 * b.position; }",
        );
    table
        .add("force rota", TURN, |v| v.torque.now)
        .set_in_world(|world, handle, torque| world.volumes[handle].torque.write(torque, world.in_frame))
        .doc(
            "N·m",
            "0",
            "A torque. Written outside the frame loop it stands; written in a callback it acts once.",
            "force rota vol(b) = 0.1;",
        );
    table.add("force add", VECTOR, |v| v.force_add).set(|v, force| v.force_add = force).doc(
        "N",
        "0",
        "A force that acts in the next step of the dynamics and is then zero: how F3, F4 and F5 push.",
        "fn F5() { force add vol(b) += [0, 1, 0]; }",
    );
    table.add("force rota add", TURN, |v| v.torque_add).set(|v, torque| v.torque_add = torque).doc(
        "N·m",
        "0",
        "A torque that acts in the next step of the dynamics and is then zero.",
        "fn F5() { force rota add vol(b) = 0.5; }",
    );
    table
        .add("damping", DAMPING, |v| (v.damping, Some(v.spin_damping)))
        .set(|v, (linear, angular)| (v.damping, v.spin_damping) = (linear, angular.unwrap_or(v.spin_damping)))
        .doc(
            "1/s",
            "0, 0",
            "Speed and spin decay as exp(−damping · t). One number sets the linear damping alone; signs are ignored.",
            "damping vol(b) = 0.25, 1;",
        );
    table
        .add("spring rota", Optional(SPRING), |v| {
            Some(v.torsion.map_or((0.0, None), |torsion| (torsion.stiffness, Some(torsion.damping))))
        })
        .set(|v, spring| {
            let torsion = spring.map(|(stiffness, damping)| Torsion {
                stiffness,
                damping: damping.or(v.torsion.map(|old| old.damping)).unwrap_or(0.0),
                rest: v.rotation,
            });
            v.torsion = torsion.filter(|torsion| torsion.stiffness + torsion.damping > 0.0);
        })
        .doc(
            "N·m/rad, N·m·s/rad",
            "0, 0",
            "A torsion spring back to the rotation that it has when this is written.",
            "spring rota vol(b) = 5, 0.1;",
        );
    table
        .add_in_world("collision anc", Optional(TETHER), |v, world| Some(v.tether.filter(|(leash, _)| leash.end.exists(world))))
        .set_checked(|_, handle, tether| check_leash(handle, tether.as_ref().map(|(leash, _)| leash)), |world, handle, tether| world.volumes[handle].tether = tether)
        .doc(
            "m, N",
            "none",
            "A tether: while its distance from the end is outside the range, a steady force brings it back, and the end feels the reaction.",
            "collision anc vol(b) = [0, 0, 0], 1, 2, 4;",
        );
}

fn declare_limits(table: &mut Declarations<Volume>) {
    table
        .add_in_world("limit dist", Optional(LEASH), |v, world| {
            Some(v.dist_limit.filter(|leash| leash.end.exists(world)))
        })
        .set_checked(
            |_, handle, leash| check_leash(handle, leash.as_ref()),
            |world, handle, leash| world.volumes[handle].dist_limit = leash,
        )
        .doc(
            "m",
            "none",
            "Keeps its centre within a range of distances from an end, which feels nothing of it.",
            "limit dist vol(b) = [0, 0, 0], 0, 3;",
        );
    table.add("limit speed", Optional(CAP), |v| v.speed_limit).set(|v, limit| v.speed_limit = limit).doc(
        "m/s",
        "none",
        "A cap on the length of its speed, kept at every substep.",
        "limit speed vol(b) = 10;",
    );
    table.add("limit speed rota", Optional(CAP), |v| v.spin_limit).set(|v, limit| v.spin_limit = limit).doc(
        "rad/s",
        "none",
        "A cap on the rate of its spin, kept at every substep.",
        "limit speed rota vol(b) = TAU;",
    );
    table.add("limit force", Optional(CAP), |v| v.force_limit).set(|v, limit| v.force_limit = limit).doc(
        "N",
        "none",
        "A cap on the sum of the forces put on it, tethers included. Gravity, links and contacts do not count.",
        "limit force vol(b) = 50;",
    );
    table
        .add("limit position", Optional(CORNERS), |v| v.position_limit)
        .set(|v, corners| v.position_limit = corners)
        .doc(
            "m",
            "none",
            "Keeps its centre in a box, whose walls stop it dead. A corner may be at INF.",
            "limit position vol(b) = [-1, 0, -1], [1, INF, 1];",
        );
}
