//! The properties of links.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, Value};
use crate::math::Vec3;
use crate::world::{Anc, AncKind, Grip, Handle, Link, LinkKind, Motor, World};

const KINDS: Choice<AncKind> = Choice(&[
    ("ball", AncKind::Ball),
    ("hinge", AncKind::Hinge),
    ("slider", AncKind::Slider),
    ("weld", AncKind::Weld),
    ("wheel", AncKind::Wheel),
]);

const RANGE: Plain<[f64; 2]> = Plain::new(
    "a min, and a max that is not below it",
    |value, _| {
        value
            .numbers()?
            .try_into()
            .ok()
            .filter(|&[low, high]: &[f64; 2]| low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY)
    },
    Value::list,
);

const MOTOR: Plain<Motor> = Plain::new(
    "a finite speed, and the greatest force or torque, 0 or more",
    |value, _| {
        match value.numbers()?[..] {
            [speed] => Some(Motor { speed, strength: f64::INFINITY }),
            [speed, strength] => Some(Motor { speed, strength }),
            _ => None,
        }
        .filter(|motor| motor.speed.is_finite() && motor.strength >= 0.0)
    },
    |motor| Value::list([motor.speed, motor.strength]),
);

const FREQUENCY: Plain<f64> = Plain::new(
    "a number above 0, at most 1e9",
    |value, _| finite(value).filter(|&x| x > 0.0 && x <= 1e9),
    Value::Number,
);

fn anc(link: &Link) -> Option<&Anc> {
    if let LinkKind::Anc(anc) = &link.kind { Some(anc) } else { None }
}

fn edit_anc(link: &mut Link, edit: impl FnOnce(&mut Anc)) {
    if let LinkKind::Anc(anc) = &mut link.kind {
        edit(anc);
    }
}

fn grip(link: &Link) -> Option<&Grip> {
    (!matches!(link.kind, LinkKind::Spring(_))).then_some(&link.grip)
}

/// Sets a direction of an `anc` that is given in the world's axes.
fn aim(world: &mut World, handle: Handle, direction: Vec3, which: fn(&mut Anc) -> &mut Vec3) {
    let local = world.links[handle].rotations(world)[1].inverse_transform_vector(&direction);
    edit_anc(&mut world.links[handle], |anc| *which(anc) = local);
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Link>::new(props);
    declare_lengths(table);
    declare_anc(table);
    declare_grip(table);
    table.add("force", NUMBER, |link| link.force).doc(
        "N",
        "",
        "The length of its mean reaction over the last frame; for a constraint, that of the forces in its rows.",
        "print(s.force);",
    );
    table.add_in_world("error", NUMBER, |link, world| Some(link.error(world))).doc(
        "m, rad",
        "",
        "How far it is from what it asks for.",
        "print(s.error);",
    );
}

fn declare_lengths(table: &mut Declarations<Link>) {
    table
        .add_in_world("stiffness", NOT_NEGATIVE, |link, _| {
            if let LinkKind::Spring(spring) = link.kind { Some(spring.stiffness) } else { None }
        })
        .set(|link, stiffness| {
            if let LinkKind::Spring(spring) = &mut link.kind {
                spring.stiffness = stiffness
            }
        })
        .doc("N/m", "100", "How hard a spring pulls for each metre of stretch.", "stiffness link(s) = 250;");
    table
        .add("damping", MAGNITUDE, |link| if let LinkKind::Spring(spring) = link.kind { spring.damping } else { link.grip.damping })
        .set(|link, damping| *if let LinkKind::Spring(spring) = &mut link.kind { &mut spring.damping } else { &mut link.grip.damping } = damping)
        .doc(
            "",
            "0 for a spring, else 1",
            "For a spring, how hard it resists a change of length, in N·s/m. For other links, the damping ratio that goes with \
             `frequency`. The sign is ignored.",
            "s.damping = 2;",
        );
    table
        .add_in_world("length", NOT_NEGATIVE, |link, world| match link.kind {
            LinkKind::Spring(spring) => Some(spring.length),
            LinkKind::Rod([least, most]) => Some(link.apart(world).norm().clamp(least, most)),
            _ => None,
        })
        .set(|link, length| match &mut link.kind {
            LinkKind::Spring(spring) => spring.length = length,
            kind => *kind = LinkKind::Rod([length; 2]),
        })
        .doc("m", "as it was made", "The length at which a spring is at rest, or that a rod keeps.", "s.length = 0.5;");
}

fn declare_anc(table: &mut Declarations<Link>) {
    table
        .add_in_world("kind", KINDS, |link, _| Some(anc(link)?.kind))
        .set(|link, kind| edit_anc(link, |anc| anc.kind = kind))
        .doc(
            "",
            "\"ball\"",
            "What an `anc` lets its volumes do. A wheel is a hinge that is also sprung along its `suspension`.",
            "kind link(j) = \"slider\";",
        );
    table
        .add_in_world("at", VECTOR, |link, world| anc(link).map(|_| link.seat(0, world).position))
        .set_in_world(World::move_joint)
        .doc(
            "m",
            "the first volume's centre",
            "The point in the world at which an `anc` joins its volumes.",
            "j.at = [0, 1, 0];",
        );
    table
        .add_in_world("axis", DIRECTION, |link, world| Some(anc(link)?.axes(link.rotations(world))[1]))
        .set_in_world(|world, handle, axis| aim(world, handle, axis, |anc| &mut anc.axis))
        .doc("", "z", "What an `anc` turns about or slides along, in the world's axes.", "j.axis = [1, 0, 0];");
    table
        .add_in_world("suspension", DIRECTION, |link, world| Some(link.rotations(world)[1] * anc(link)?.suspension))
        .set_in_world(|world, handle, up| aim(world, handle, up, |anc| &mut anc.suspension))
        .doc("", "y", "The direction in which a wheel is sprung, by its `frequency` and `damping`. It turns with the second volume.", "j.suspension = [0, 1, 0];");
    let is_not_welded = |world: &World, handle: Handle, is_given: bool| match anc(&world.links[handle]) {
        Some(anc) if is_given && anc.kind == AncKind::Weld => Err("a weld does not move".to_string()),
        _ => Ok(()),
    };
    table
        .add_in_world("limit", Optional(RANGE), |link, _| match link.kind {
            LinkKind::Rod(range) => Some((range[0] < range[1]).then_some(range)),
            _ => Some(anc(link)?.limit),
        })
        .set_checked(
            move |world, handle, limit| match (&world.links[handle].kind, limit) {
                (LinkKind::Rod(_), Some([least, _])) if *least < 0.0 => Err("a rod's length is 0 or more".into()),
                _ => is_not_welded(world, handle, limit.is_some()),
            },
            |world, handle, limit| {
                let present = world.links[handle].apart(world).norm();
                match &mut world.links[handle].kind {
                    LinkKind::Rod(range) => *range = limit.unwrap_or([present.clamp(range[0], range[1]); 2]),
                    LinkKind::Anc(anc) => anc.limit = limit,
                    LinkKind::Spring(_) | LinkKind::Attach | LinkKind::Constraint(_) => {}
                }
            },
        )
        .doc(
            "m or rad",
            "none",
            "The range of a rod's length, which makes it a rope; or of the `travel` of an `anc`.",
            "j.limit = [-0.5, 0.5];",
        );
    table
        .add_in_world("motor", Optional(MOTOR), |link, _| Some(anc(link)?.motor))
        .set_checked(
            move |world, handle, motor| is_not_welded(world, handle, motor.is_some()),
            |world, handle, motor| edit_anc(&mut world.links[handle], |anc| anc.motor = motor),
        )
        .doc(
            "",
            "none",
            "Drives an `anc` about or along its axis at a speed, with no more than a force or torque.",
            "motor link(j) = 2, 100;",
        );
    table.add_in_world("travel", NUMBER, Link::travel).doc(
        "m or rad",
        "",
        "How far the first volume of an `anc` has moved against the second: the angle of a hinge or a wheel, whole turns \
         included; the shift of a slider; the angle by which a ball joint has swung away from its axis.",
        "print(j.travel);",
    );
}

fn declare_grip(table: &mut Declarations<Link>) {
    macro_rules! of_grip {
        ($words:literal, $type:expr, $field:ident) => {
            table
                .add_in_world($words, $type, |link, _| Some(grip(link)?.$field))
                .set(|link, value| link.grip.$field = value)
        };
    }
    of_grip!("active", BOOL, is_active).doc("", "true", "While false, it holds nothing.", "j.active = false;");
    of_grip!("stiff", BOOL, is_stiff).doc(
        "",
        "true",
        "While false, it gives like a spring of its `frequency` and `damping`.",
        "j.stiff = false;",
    );
    of_grip!("frequency", FREQUENCY, frequency).doc(
        "Hz",
        "10",
        "How fast a link that is not stiff swings, whatever the masses.",
        "j.frequency = 2;",
    );
    of_grip!("max force", CAP, max_force).doc(
        "N, N·m",
        "INF",
        "The greatest force, and the greatest torque, with which it holds.",
        "j.max_force = 500;",
    );
    of_grip!("max error", CAP, max_error).doc(
        "m, rad",
        "INF",
        "The error at which it can break. A link that is not stiff pulls no harder beyond it.",
        "j.max_error = 0.1;",
    );
    of_grip!("break under force", BOOL, breaks_under_force).doc(
        "",
        "false",
        "Whether it breaks when it needs more than `max force`.",
        "j.break_under_force = true;",
    );
    of_grip!("break under error", BOOL, breaks_under_error).doc(
        "",
        "false",
        "Whether it breaks when its `error` passes `max error`.",
        "j.break_under_error = true;",
    );
    of_grip!("remove on break", BOOL, is_removed_on_break).doc(
        "",
        "true",
        "Whether a link that broke is removed, after `on_break(link)` has heard of it. If not, it is only made inactive.",
        "j.remove_on_break = false;",
    );
    of_grip!("ignore", BOOL, ignores_collisions).doc(
        "",
        "true for `anc` and `attach`",
        "Whether its volumes pass through each other.",
        "j.ignore = false;",
    );
}
