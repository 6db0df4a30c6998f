//! The properties of fields and trajectories.

use super::builder::Declarations;
use super::types::*;
use super::{Holds, Prop, Value};
use crate::world::{Field, Law, Repeat, Trajectory};

const LAWS: [(&str, Law); 4] =
    [("linear", Law::Linear), ("acc", Law::Accelerating), ("dec", Law::Slowing), ("ease", Law::Eased)];

const LAW: Plain<Law> = Plain::new(
    "one of \"linear\", \"acc\", \"dec\", \"ease\", or a closure |t|",
    |value, _| match value {
        Value::Script(closure) => Some(Law::Closure(closure.clone())),
        _ => LAWS.into_iter().find(|(name, _)| matches!(value, Value::Text(text) if text == name)).map(|entry| entry.1),
    },
    |law| match law {
        Law::Closure(closure) => Value::Script(closure),
        _ => LAWS.into_iter().find(|entry| entry.1 == law).map_or(Value::None, |entry| Value::Text(entry.0.into())),
    },
);

const REPEAT: Plain<Repeat> = Plain::new(
    "true, false or \"bounce\"",
    |value, world| match value {
        Value::Text(text) if text == "bounce" => Some(Repeat::Bounce),
        _ => BOOL.parse(value, world).map(|on| if on { Repeat::Loop } else { Repeat::Never }),
    },
    |repeat| if repeat == Repeat::Bounce { Value::Text("bounce".into()) } else { Value::Bool(repeat == Repeat::Loop) },
);

const TIMES: Plain<Vec<f64>> = Plain::new(
    "rising times, from 0 or more",
    |value, _| {
        finite_numbers(value).filter(|times| times.len() > 1 && times[0] >= 0.0 && times.is_sorted_by(|a, b| a < b))
    },
    Value::list,
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    declare_fields(&mut Declarations::new(props));
    declare_trajectories(&mut Declarations::new(props));
}

fn declare_fields(table: &mut Declarations<Field>) {
    table.add("force", VECTOR, |f| f.force).set(|f, force| f.force = force).doc(
        "N",
        "0",
        "A force on each volume, and on each vertex of a soft one.",
        "force field(f) = 1, 0, 0;",
    );
    table
        .add_in_world("center", Optional(END), |f, world| Some(f.center.filter(|end| end.exists(world))))
        .set(|f, center| f.center = center)
        .doc(
            "m",
            "none",
            "What it accelerates everything toward, but for the volume that this is on.",
            "center field(f) = 0, 2, 0;",
        );
    table.add("axis", Optional(DIRECTION), |f| f.axis).set(|f, axis| f.axis = axis).doc(
        "",
        "none",
        "Makes it a vortex, which accelerates counter-clockwise about this line through its center, or the origin.",
        "axis field(f) = 0, 1, 0;",
    );
    table.add("strength", NUMBER, |f| f.strength).set(|f, strength| f.strength = strength).doc(
        "m/s²",
        "1",
        "The acceleration at one metre from the center or the axis. Below 0 it is reversed.",
        "strength field(f) = 40;",
    );
    table.add("law", NUMBER, Field::law).set(|f, law| f.law = Some(law)).doc(
        "",
        "2, and 0 for a vortex",
        "The acceleration is strength / distance ^ law.",
        "law field(f) = -1;",
    );
    table.add("wind", Optional(VECTOR), |f| f.wind).set(|f, wind| f.wind = wind).doc(
        "m/s",
        "none",
        "The speed of air, which drags by ½ × density × area × speed². On a sheet it pushes along each face's normal.",
        "wind field(f) = 5, 0, 0;",
    );
    table.add("density", NOT_NEGATIVE, |f| f.density).set(|f, density| f.density = density).doc(
        "kg/m³",
        "1.2",
        "The density of its wind.",
        "density field(f) = 1000;",
    );
    let set_on = |f: &mut Field, on: Option<Vec<_>>| {
        f.on = on;
        f.on.iter_mut().for_each(|on| on.sort());
    };
    table
        .add_in_world("on", Optional(VOLUMES), |f, world| {
            Some(f.on.as_ref().map(|on| on.iter().copied().filter(|&volume| world.exists(volume)).collect()))
        })
        .set(set_on)
        .doc("", "all", "The volumes that it acts on.", "on field(f) = [ball(1)];");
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
            "When each key is reached, counted from when it was made. The last sets its duration.",
            "times traj(t) = 0.5, 3;",
        );
    table.add("duration", POSITIVE, |t| t.duration).set(|t, duration| t.duration = duration).doc(
        "s",
        "1",
        "The time to its last key. Its `times` are stretched to fit.",
        "duration traj(t) = 2;",
    );
    table.add("law", LAW, |t| t.law.clone()).set(|t, law| t.law = law).holds(Holds::Closure).doc(
        "",
        "\"linear\"",
        "How it paces its whole way: evenly, speeding up, slowing down, or both. A closure maps the time, from 0 to 1, to the way.",
        "law traj(t) = |t| t * t * t;",
    );
    table.add("smooth", BOOL, |t| t.is_smooth).set(|t, on| t.is_smooth = on).doc(
        "",
        "false",
        "Whether it passes through its keys on a spline.",
        "smooth traj(t) = true;",
    );
    table.add("repeat", REPEAT, |t| t.repeat).set(|t, repeat| t.repeat = repeat).doc(
        "",
        "false",
        "Whether it starts over, or goes back and forth. Otherwise it leaves the property alone after its last key.",
        "repeat traj(t) = \"bounce\";",
    );
}
