//! The properties of volumes that concern their own motion: state, forces and limits. `declare` adds them to the table.

use super::builder::Declarations;
use super::surface::check_rigid;
use super::types::*;
use super::{AddMode, Conversion, Drive, Prop, Value};
use crate::base::math::{Vec3, rotation_from_vector, to_rotation_vector};
use crate::world::volume::Acceleration;
use crate::world::{
    DistanceLimit, Handle, Loads, ScriptValue, SpeedLimits, Tether, TorsionSpring, VertexEdits, Volume, World,
};

/// This holds the linear damping, and the angular one if it is given.
const DAMPING: BasicType<(f64, Option<f64>)> = BasicType::new(
    "a linear and an angular damping, both finite",
    |value, _| match finite_numbers(value)?[..] {
        [linear] => Some((linear.abs(), None)),
        [linear, angular] => Some((linear.abs(), Some(angular.abs()))),
        _ => None,
    },
    |(linear, angular)| Value::list([linear, angular.unwrap_or(0.0)]),
)
.with_add_mode(AddMode::Pair);

const MOMENTS: BasicType<Vec3> = BasicType::new(
    "three numbers above 0, or one for all three",
    |value, _| {
        let moments = match finite_numbers(value)?[..] {
            [all] => Vec3::repeat(all),
            [x, y, z] => Vec3::new(x, y, z),
            _ => return None,
        };
        (moments.min() > 0.0).then_some(moments)
    },
    Value::Vector,
);

const FUNCTION: BasicType<ScriptValue> = BasicType::new(
    "a function or closure such as |me| …",
    |value, _| if let Value::Script(function) = value { Some(function.clone()) } else { None },
    Value::Script,
);

pub(super) const CORNERS: BasicType<[Vec3; 2]> = BasicType::new(
    "a low and a high corner: two vectors, the first nowhere above the second",
    |value, _| {
        let [low, high] = value.items() else { return None };
        let (low, high) = (unbounded_vector(low)?, unbounded_vector(high)?);
        (low <= high && low.max() < f64::INFINITY && high.min() > f64::NEG_INFINITY).then_some([low, high])
    },
    |corners| Value::List(corners.map(Value::Vector).into()),
);

fn distance_limit(items: &[Value], world: &World) -> Option<DistanceLimit> {
    let [anchor, min, max] = items else { return None };
    let (min, max) = (NOT_NEGATIVE.parse(min, world)?, max.number()?);
    (min <= max).then_some(DistanceLimit { anchor: ANCHOR.parse(anchor, world)?, range: [min, max] })
}

fn distance_limit_to_value(limit: DistanceLimit, force: Option<f64>) -> Value {
    Value::List(
        [ANCHOR.to_value(limit.anchor)]
            .into_iter()
            .chain(limit.range.into_iter().chain(force).map(Value::Number))
            .collect(),
    )
}

pub(super) const DISTANCE_LIMIT: BasicType<DistanceLimit> = BasicType::new(
    "an end, a least distance of 0 or more, and a greatest",
    |value, world| distance_limit(value.items(), world),
    |limit| distance_limit_to_value(limit, None),
);

const TETHER: BasicType<Tether> = BasicType::new(
    "an end, a least distance of 0 or more, a greatest, and a finite force of 0 or more",
    |value, world| {
        let (force, rest) = value.items().split_last()?;
        Some(Tether { limit: distance_limit(rest, world)?, force: NOT_NEGATIVE.parse(force, world)? })
    },
    |Tether { limit, force }| distance_limit_to_value(limit, Some(force)),
);

fn check_distance_limit(handle: Handle, limit: Option<&DistanceLimit>) -> Result<(), String> {
    if limit.is_some_and(|limit| limit.anchor.volume == Some(handle)) {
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

fn loads(world: &World, handle: Handle) -> Loads {
    world.components.loads.get_or_default(handle)
}

fn speed_limits(world: &World, handle: Handle) -> SpeedLimits {
    world.components.speed_limits.get_or_default(handle)
}

pub(super) const ANYTHING: BasicType<Option<ScriptValue>> = BasicType::new(
    "any value",
    |value, _| Some(if let Value::Script(kept) = value { Some(kept.clone()) } else { None }),
    |kept| kept.map_or(Value::None, Value::Script),
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    declare_state(table);
    declare_forces(table);
    declare_limits(table);
    table
        .add_by_handle("name", Optional(TEXT), |world, handle| world.components.names.get(handle).cloned())
        .set_in_world(|world, handle, name| world.components.names.set(handle, name))
        .editable_in_place()
        .doc("", "none", "A label for messages.", "name vol(b) = \"cue ball\";");
    table
        .add_by_handle("local", Optional(FUNCTION), |world, handle| world.components.local_functions.get(handle).cloned())
        .set_in_world(|world, handle, function| world.components.local_functions.set(handle, function))
        .conversion(Conversion::Closure)
        .doc(
            "",
            "none",
            "A function that belongs to the volume, and is called with it in every frame. Local functions run just after F2, \
             in the order of their volumes' ids, and may do all that F2 may.",
            "b.local = |me| me.force = -4 * me.position;",
        );
    table
        .add_by_handle("data", ANYTHING, |world, handle| world.components.user_data.get(handle).cloned())
        .set_in_world(|world, handle, data| world.components.user_data.set(handle, data))
        .editable_in_place()
        .conversion(Conversion::Script)
        .doc(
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
            |world, handle, on| world.volumes[handle].dynamic_override = Some(on),
        )
        .doc(
            "",
            "0",
            "1 moves by the laws of motion. 0 stays where it is put, and keeps its speed for later. Giving a mass or a \
         density sets it to 1, unless it was set by hand.",
            "dynamic vol(b) = 1;",
        );
    table
        .add("density", POSITIVE, |v| v.mass() / v.material_volume())
        .set_checked(
            |world, handle, density| {
                let is_possible = (density * world.volumes[handle].material_volume()).is_normal();
                if is_possible {
                    Ok(())
                } else {
                    Err("it gives this shape no mass; one with no inside needs `mass`".into())
                }
            },
            |world, handle, density| {
                let volume = &mut world.volumes[handle];
                volume.set_mass(density * volume.material_volume());
            },
        )
        // A density refers to the size that the other options leave.
        .option_applied_last_unless(&["mass"])
        .doc(
            "kg/m³",
            "",
            "Mass per volume. Setting it sets the mass. A sheet, a rope and particles have the volume that their \
             `radius` gives them.",
            "density vol(b) = 7800;",
        );
    table
        .add("mass", POSITIVE, Volume::mass)
        .set_checked(
            |world, handle, _| check_movable(world, handle),
            |world, handle, mass| world.volumes[handle].set_mass(mass),
        )
        .doc("kg", "1", "The mass of the whole volume. Setting it sets the density.", "mass vol(b) = 2;");
    table.add("charge", NUMBER, Volume::total_charge).set(Volume::set_total_charge).doc(
        "C",
        "0",
        "The electric charge of the whole volume, on which a field's `coulomb`, `electric` and `magnetic` act. It lies \
         at the centre of a rigid volume, and is shared equally among the vertices of a soft one. Single vertices can \
         be given their own.",
        "charge vol(b) = 1e-6;",
    );
    table
        .add("inertia", MOMENTS, Volume::moments)
        .set_checked(
            |world, handle, moments| {
                check_movable(world, handle).and(check_rigid(world, handle, true))?;
                let is_possible = moments.iter().all(|moment| (1e-30..1e30).contains(&(moment / world.volumes[handle].mass())));
                is_possible.then_some(()).ok_or_else(|| "that is out of all proportion to its mass".into())
            },
            |world, handle, moments| {
                let volume = &mut world.volumes[handle];
                volume.shape = volume.shape.with_moments(moments / volume.mass());
            },
        )
        .about_center()
        .flushes_before_write(VertexEdits::Any)
        .option_applied_last_unless(&[])
        .doc(
            "kg·m²",
            "from the shape",
            "Its three moments of inertia, about its own axes through its centre. Writing them keeps the mass and the shape. \
             They then grow in proportion to the mass, until the shape is changed.",
            "inertia vol(b) = 2, 3, 4;",
        );
    table
        .add("position", VECTOR, |v| v.position)
        .set(|v, position| v.position = position)
        .about_center()
        .flushes_before_write(VertexEdits::Any)
        .drives(Drive::Position)
        .doc("m", "0", "Where its centre of mass is.", "position vol(b) = 0, 2, 0;");
    table
        .add_by_handle("speed", VECTOR, |world, handle| world.velocities(handle)[0])
        .set(|v, velocity| v.velocity = velocity)
        .about_center()
        .doc(
            "m/s",
            "0",
            "The velocity of its centre of mass. While a trajectory or `move_to` moves scenery, it reads that motion.",
            "speed vol(b).x += 3;",
        );
    table
        .add("rota", AXIAL_VECTOR, |v| to_rotation_vector(v.rotation))
        .set(|v, rotation_vector| {
            (v.rotation, v.unwrapped_angle) = (rotation_from_vector(rotation_vector), rotation_vector.z)
        })
        .about_center()
        .drives(Drive::Rotation)
        .doc("rad", "0", "Its rotation, as axis × angle.", "rota vol(b) = 0, PI / 4, 0;");
    table
        .add("angle", NUMBER, Volume::angle)
        .set(|v, angle| {
            (v.rotation, v.unwrapped_angle) =
                (rotation_from_vector(Vec3::z() * (angle - v.angle())) * v.rotation, angle)
        })
        .about_center()
        .drives(Drive::Rotation)
        .doc("rad", "0", "Its angle about z, which counts on past a whole turn.", "angle vol(b) = PI / 2;");
    table
        .add_by_handle("speed rota", AXIAL_VECTOR, |world, handle| world.velocities(handle)[1])
        .set(|v, angular_velocity| v.angular_velocity = angular_velocity)
        .about_center()
        .doc("rad/s", "0", "Its spin, as axis × rate.", "speed rota vol(b) = TAU;");
    table
        .add("acc", VECTOR, |v| v.acc.measured)
        .set(|v, acc| v.acc = Acceleration { persistent: acc, measured: acc })
        .updates_from(|v| v.acc.persistent)
        .doc(
            "m/s²",
            "0",
            "Read: its whole acceleration over the last frame. Written: a standing acceleration, on top of all forces.",
            "acc vol(b) = 0, -1.62, 0;",
        );
    table
        .add("acc rota", AXIAL_VECTOR, |v| v.angular_acc.measured)
        .set(|v, acc| v.angular_acc = Acceleration { persistent: acc, measured: acc })
        .updates_from(|v| v.angular_acc.persistent)
        .doc("rad/s²", "0", "As `acc`, for its spin.", "acc rota vol(b) = 0.5;");
    table.add("energy", NUMBER, Volume::kinetic_energy).about_center().doc(
        "J",
        "",
        "Its kinetic energy, spin included.",
        "print(energy vol(b));",
    );
    table.add("momentum", VECTOR, Volume::momentum).about_center().doc(
        "kg·m/s",
        "",
        "Its linear momentum.",
        "print(momentum vol(b));",
    );
    table.add("momentum rota", VECTOR, Volume::angular_momentum).about_center().doc(
        "kg·m²/s",
        "",
        "Its angular momentum about its centre.",
        "print(momentum rota vol(b));",
    );
}

fn declare_forces(table: &mut Declarations<Volume>) {
    table
        .add_by_handle("force", VECTOR, |world, handle| loads(world, handle).force.current)
        .set_in_world(|world, handle, value| {
            _ = world.components.loads.update(handle, |loads| loads.force.write(value, world.in_frame))
        })
        .reset_early()
        .doc(
            "N",
            "0",
            "A force at its centre. Written outside the frame loop it stands; written in F2 it lasts for that frame.",
            "fn F2() { force vol(b) = -4 * b.position; }",
        );
    table
        .add_by_handle("force rota", AXIAL_VECTOR, |world, handle| loads(world, handle).torque.current)
        .set_in_world(|world, handle, value| {
            _ = world.components.loads.update(handle, |loads| loads.torque.write(value, world.in_frame))
        })
        .doc(
            "N·m",
            "0",
            "A torque. Written outside the frame loop it stands; written in a callback it acts once.",
            "force rota vol(b) = 0.1;",
        );
    table
        .add_by_handle("force add", VECTOR, |world, handle| loads(world, handle).force_add)
        .set_in_world(|world, handle, value| _ = world.components.loads.update(handle, |loads| loads.force_add = value))
        .doc(
            "N",
            "0",
            "A force that acts in the next step of the dynamics and is then zero: how F3, F4 and F5 push.",
            "fn F5() { force add vol(b) += [0, 1, 0]; }",
        );
    table
        .add_by_handle("force rota add", AXIAL_VECTOR, |world, handle| loads(world, handle).torque_add)
        .set_in_world(|world, handle, value| {
            _ = world.components.loads.update(handle, |loads| loads.torque_add = value)
        })
        .doc(
            "N·m",
            "0",
            "A torque that acts in the next step of the dynamics and is then zero.",
            "fn F5() { force rota add vol(b) = 0.5; }",
        );
    table
        .add("damping", DAMPING, |v| (v.damping, Some(v.angular_damping)))
        .set(|v, (linear, angular)| (v.damping, v.angular_damping) = (linear, angular.unwrap_or(v.angular_damping)))
        .doc(
            "1/s",
            "0, 0",
            "Speed and spin decay as exp(−damping · t). One number sets the linear damping alone; signs are ignored.",
            "damping vol(b) = 0.25, 1;",
        );
    table
        .add_by_handle("spring rota", Optional(SPRING), |world, handle| {
            let spring = world.components.torsion_springs.get(handle);
            Some(spring.map_or((0.0, None), |spring| (spring.stiffness, Some(spring.damping))))
        })
        .set_in_world(|world, handle, value| {
            let springs = &mut world.components.torsion_springs;
            let spring = value.map(|(stiffness, damping)| TorsionSpring {
                stiffness,
                damping: damping.or(springs.get(handle).map(|old| old.damping)).unwrap_or(0.0),
                rest_rotation: world.volumes[handle].rotation,
            });
            springs.set(handle, spring.filter(|spring| spring.stiffness + spring.damping > 0.0));
        })
        .doc(
            "N·m/rad, N·m·s/rad",
            "0, 0",
            "A torsion spring back to the rotation that it has when this is written.",
            "spring rota vol(b) = 5, 0.1;",
        );
    table
        .add_by_handle("collision anc", Optional(TETHER), |world, handle| {
            world.components.tethers.get(handle).copied().filter(|tether| tether.limit.anchor.exists(world))
        })
        .set_checked(
            |_, handle, tether| check_distance_limit(handle, tether.as_ref().map(|tether| &tether.limit)),
            |world, handle, tether| world.components.tethers.set(handle, tether),
        )
        .doc(
            "m, N",
            "none",
            "A tether: while its distance from the end is outside the range, a steady force brings it back, and the end feels the reaction.",
            "collision anc vol(b) = [0, 0, 0], 1, 2, 4;",
        );
}

fn declare_limits(table: &mut Declarations<Volume>) {
    table
        .add_by_handle("limit dist", Optional(DISTANCE_LIMIT), |world, handle| {
            world.components.distance_limits.get(handle).copied().filter(|limit| limit.anchor.exists(world))
        })
        .set_checked(
            |_, handle, limit| check_distance_limit(handle, limit.as_ref()),
            |world, handle, limit| world.components.distance_limits.set(handle, limit),
        )
        .doc(
            "m",
            "none",
            "Keeps its centre within a range of distances from an end, which feels nothing of it.",
            "limit dist vol(b) = [0, 0, 0], 0, 3;",
        );
    table
        .add_by_handle("limit speed", Optional(UPPER_LIMIT), |world, handle| speed_limits(world, handle).linear)
        .set_in_world(|world, handle, limit| {
            _ = world.components.speed_limits.update(handle, |limits| limits.linear = limit)
        })
        .doc("m/s", "none", "A cap on the length of its speed, kept at every substep.", "limit speed vol(b) = 10;");
    table
        .add_by_handle("limit speed rota", Optional(UPPER_LIMIT), |world, handle| speed_limits(world, handle).angular)
        .set_in_world(|world, handle, limit| {
            _ = world.components.speed_limits.update(handle, |limits| limits.angular = limit)
        })
        .doc(
            "rad/s",
            "none",
            "A cap on the rate of its spin, kept at every substep.",
            "limit speed rota vol(b) = TAU;",
        );
    table
        .add_by_handle("limit force", Optional(UPPER_LIMIT), |world, handle| loads(world, handle).force_limit)
        .set_in_world(|world, handle, value| {
            _ = world.components.loads.update(handle, |loads| loads.force_limit = value)
        })
        .doc(
            "N",
            "none",
            "A cap on the sum of the forces put on it, tethers included. Gravity, links and contacts do not count.",
            "limit force vol(b) = 50;",
        );
    table
        .add_by_handle("limit position", Optional(CORNERS), |world, handle| {
            world.components.position_limits.get(handle).copied()
        })
        .set_in_world(|world, handle, corners| world.components.position_limits.set(handle, corners))
        .doc(
            "m",
            "none",
            "Keeps its centre in a box, whose walls stop it dead. A corner may be at INF.",
            "limit position vol(b) = [-1, 0, -1], [1, INF, 1];",
        );
}
