//! The properties of fields and trajectories, which `declare` adds to the table.

use super::builder::Declarations;
use super::types::*;
use super::{Conversion, Prop, Value};
use crate::world::{Easing, Field, Handle, Repeat, ScriptValue, Trajectory, World};

const EASINGS: [(&str, Easing); 4] =
    [("linear", Easing::Linear), ("acc", Easing::EaseIn), ("dec", Easing::EaseOut), ("ease", Easing::EaseInOut)];

const EASING: BasicType<Easing> = BasicType::new(
    "one of \"linear\", \"acc\", \"dec\", \"ease\", or a closure |t|",
    |value, _| match value {
        Value::Script(closure) => Some(Easing::Closure(closure.clone())),
        _ => EASINGS
            .into_iter()
            .find(|(name, _)| matches!(value, Value::Text(text) if text == name))
            .map(|entry| entry.1),
    },
    |easing| match easing {
        Easing::Closure(closure) => Value::Script(closure),
        _ => {
            EASINGS.into_iter().find(|entry| entry.1 == easing).map_or(Value::None, |entry| Value::Text(entry.0.into()))
        }
    },
);

const REPEAT: BasicType<Repeat> = BasicType::new(
    "true, false or \"bounce\"",
    |value, world| match value {
        Value::Text(text) if text == "bounce" => Some(Repeat::Bounce),
        _ => BOOL.parse(value, world).map(|on| if on { Repeat::Loop } else { Repeat::Never }),
    },
    |repeat| if repeat == Repeat::Bounce { Value::Text("bounce".into()) } else { Value::Bool(repeat == Repeat::Loop) },
);

const TIMES: BasicType<Vec<f64>> = BasicType::new(
    "rising times, from 0 or more",
    |value, _| {
        finite_numbers(value).filter(|times| times.len() > 1 && times[0] >= 0.0 && times.is_sorted_by(|a, b| a < b))
    },
    Value::list,
);

const PAIR_CLOSURE: BasicType<ScriptValue> = BasicType::new(
    "a closure |a, b|",
    |value, _| if let Value::Script(closure) = value { Some(closure.clone()) } else { None },
    Value::Script,
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    declare_fields(&mut Declarations::new(props));
    declare_trajectories(&mut Declarations::new(props));
}

fn declare_fields(table: &mut Declarations<Field>) {
    table.add("force", VECTOR, |f| f.force).set(|f, force| f.force = force).doc(
        "N",
        "0",
        "A constant force on each rigid volume, and on each vertex of a soft one.",
        "force field(f) = 1, 0, 0;",
    );
    table
        .add_in_world("center", Optional(ANCHOR), |f, world| Some(f.center.filter(|anchor| anchor.exists(world))))
        .set(|f, center| f.center = center)
        .doc(
            "m",
            "none",
            "The point toward which the field accelerates everything. If the point is on a volume, that volume itself \
             is not pulled.",
            "center field(f) = 0, 2, 0;",
        );
    table.add("axis", Optional(DIRECTION), |f| f.axis).set(|f, axis| f.axis = axis).doc(
        "",
        "none",
        "Makes the field a vortex, which accelerates things counter-clockwise about a line in this direction. The line \
         passes through the field's `center`, or through the origin if it has none.",
        "axis field(f) = 0, 1, 0;",
    );
    table.add("strength", NUMBER, |f| f.strength).set(|f, strength| f.strength = strength).doc(
        "m/s²",
        "1",
        "The acceleration at one metre from the `center` or the `axis`. A negative strength reverses its direction.",
        "strength field(f) = 40;",
    );
    table.add("law", NUMBER, Field::falloff).set(|f, falloff| f.falloff = Some(falloff)).doc(
        "",
        "2, and 0 for a vortex",
        "How the field weakens with distance: the acceleration is strength / distance ^ law.",
        "law field(f) = -1;",
    );
    table.add("wind", Optional(VECTOR), |f| f.wind).set(|f, wind| f.wind = wind).doc(
        "m/s",
        "none",
        "The speed and direction of the air. It drags on a volume with a force of ½ × density × area × speed², where \
         the speed is relative to the volume. On a sheet it pushes at right angles to each face.",
        "wind field(f) = 5, 0, 0;",
    );
    table.add("density", NOT_NEGATIVE, |f| f.density).set(|f, density| f.density = density).doc(
        "kg/m³",
        "1.2",
        "The density of the air in the field's `wind`.",
        "density field(f) = 1000;",
    );
    table.add("mutual", NUMBER, |f| f.mutual).set(|f, constant| f.mutual = constant).doc(
        "N·m²/kg²",
        "0",
        "The constant of gravitation G, for planets and stars: each of the field's volumes and vertices attracts each other one by \
         G × mass × mass / distance².",
        "mutual field(f) = 6.674e-11;",
    );
    table.add("coulomb", NUMBER, |f| f.coulomb).set(|f, constant| f.coulomb = constant).doc(
        "N·m²/C²",
        "0",
        "Coulomb's constant k: each `charge` repels each other one by k × charge × charge / distance². Scenery with a \
         charge takes part as a source.",
        "coulomb field(f) = 8.988e9;",
    );
    table.add("electric", VECTOR, |f| f.electric).set(|f, field| f.electric = field).doc(
        "V/m",
        "0",
        "A uniform electric field E, which pushes a `charge` q by q × E.",
        "electric field(f) = 0, 100, 0;",
    );
    table.add("magnetic", AXIAL_VECTOR, |f| f.magnetic).set(|f, field| f.magnetic = field).doc(
        "T",
        "0",
        "A uniform magnetic field B, which turns a `charge` q at the speed v by the force q × cross(v, B). One number \
         is a field along z.",
        "magnetic field(f) = 0, 0, 2;",
    );
    table.add("softening", NOT_NEGATIVE, |f| f.softening).set(|f, length| f.softening = length).doc(
        "m",
        "0",
        "Keeps the force finite at close range: for `mutual`, `coulomb` and `center`, the square of this length is \
         added to the square of each distance.",
        "softening field(f) = 0.01;",
    );
    table.add("tolerance", FRACTION, |f| f.tolerance).set(|f, tolerance| f.tolerance = tolerance).doc(
        "",
        "0.005",
        "How exactly `mutual` and `coulomb` are summed among more than a thousand bodies: the root mean square of each \
         body's relative error in force. With 0, every pair is summed.",
        "tolerance field(f) = 0.02;",
    );
    table
        .add("pair", Optional(PAIR_CLOSURE), |f| f.pair.clone())
        .set(|f, closure| f.pair = closure)
        .conversion(Conversion::Closure)
        .doc(
            "N",
            "none",
            "A closure that gives the force on a body a from another, b. Each has a `position`, a `speed`, a `mass` and \
             a `charge`. It is asked for both orders of each pair within `range`.",
            "pair field(f) = |a, b| (b.speed - a.speed) * 0.1;",
        );
    table.add("range", Optional(POSITIVE), |f| f.range).set(|f, range| f.range = range).doc(
        "m",
        "none: all pairs",
        "The greatest distance between the centres of two bodies at which `pair` acts.",
        "range field(f) = 0.5;",
    );
    table.add_in_world("energy", NUMBER, |f, world| Some(world.field_energy(f))).doc(
        "J",
        "",
        "The potential energy of the field's `center`, `mutual`, `coulomb`, `electric` and `force`. It is not part of \
         `energy()`.",
        "print(energy field(f));",
    );
    let set_targets = |world: &mut World, field: Handle, mut targets: Option<Vec<Handle>>| {
        // The volumes that it ceases to act on must wake too.
        world.mark_changed(field);
        targets.iter_mut().for_each(|targets| targets.sort());
        world.fields[field].targets = targets;
    };
    table
        .add_in_world("on", Optional(VOLUMES), |f, world| {
            Some(
                f.targets
                    .as_ref()
                    .map(|targets| targets.iter().copied().filter(|&volume| world.exists(volume)).collect()),
            )
        })
        .set_in_world(set_targets)
        .doc("", "all", "The volumes that the field acts on.", "on field(f) = [ball(1)];");
}

fn declare_trajectories(table: &mut Declarations<Trajectory>) {
    table
        .add("times", TIMES, |t| t.times.iter().map(|part| part * t.duration).collect())
        .set_checked(
            |world, handle, times| match world.trajectories[handle].times.len() {
                count if count == times.len() => Ok(()),
                count => Err(format!("it needs one time for each of its {count} keys")),
            },
            |world, handle, times| {
                let it = &mut world.trajectories[handle];
                it.duration = times[times.len() - 1];
                it.times = times.iter().map(|time| time / it.duration).collect();
            },
        )
        .doc(
            "s",
            "evenly spaced",
            "The time at which each key is reached, counted from when the trajectory was made. The last time also sets \
             its `duration`.",
            "times traj(t) = 0.5, 3;",
        );
    table.add("duration", POSITIVE, |t| t.duration).set(|t, duration| t.duration = duration).doc(
        "s",
        "1",
        "The time that the trajectory takes to reach its last key. Writing it stretches the `times` to fit.",
        "duration traj(t) = 2;",
    );
    table
        .add("law", EASING, |t| t.easing.clone())
        .set(|t, easing| t.easing = easing)
        .conversion(Conversion::Closure)
        .doc(
            "",
            "\"linear\"",
            "How the pace changes between the first key and the last: \"linear\" is even, \"acc\" speeds up, \"dec\" \
             slows down, and \"ease\" does both. A closure is given the fraction of the time that has passed, from 0 \
             to 1, and returns the fraction of the way.",
            "law traj(t) = |t| t * t * t;",
        );
    table.add("smooth", BOOL, |t| t.is_smooth).set(|t, on| t.is_smooth = on).doc(
        "",
        "false",
        "Whether the trajectory passes through its keys on a smooth curve (a spline) instead of straight lines.",
        "smooth traj(t) = true;",
    );
    table.add("repeat", REPEAT, |t| t.repeat).set(|t, repeat| t.repeat = repeat).doc(
        "",
        "false",
        "With true the trajectory starts over after its last key, and with \"bounce\" it goes back and forth. With \
         false it stops writing the property after its last key.",
        "repeat traj(t) = \"bounce\";",
    );
}
