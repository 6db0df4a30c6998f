//! The properties of links, which `declare` adds to the table.

use super::Drive;
use super::builder::Declarations;
use super::types::*;
use super::{Prop, Value};
use crate::base::math::Vec3;
use crate::world::{Handle, Joint, JointSettings, JointType, Link, LinkKind, Motor, World};

const JOINT_TYPES: Choice<JointType> = Choice(&[
    ("ball", JointType::Ball),
    ("hinge", JointType::Hinge),
    ("slider", JointType::Slider),
    ("weld", JointType::Weld),
    ("wheel", JointType::Wheel),
]);

const RANGE: BasicType<[f64; 2]> = BasicType::new(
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

const MOTOR: BasicType<Motor> = BasicType::new(
    "a finite speed, and the greatest force or torque, 0 or more",
    |value, _| {
        match value.numbers()?[..] {
            [speed] => Some(Motor { speed, max_force: f64::INFINITY }),
            [speed, max_force] => Some(Motor { speed, max_force }),
            _ => None,
        }
        .filter(|motor| motor.speed.is_finite() && motor.max_force >= 0.0)
    },
    |motor| Value::list([motor.speed, motor.max_force]),
);

const FREQUENCY: BasicType<f64> = BasicType::new(
    "a number above 0, at most 1e9",
    |value, _| finite(value).filter(|&x| x > 0.0 && x <= 1e9),
    Value::Number,
);

fn joint(link: &Link) -> Option<&Joint> {
    if let LinkKind::Joint(joint) = &link.kind { Some(joint) } else { None }
}

fn edit_joint(link: &mut Link, edit: impl FnOnce(&mut Joint)) {
    if let LinkKind::Joint(joint) = &mut link.kind {
        edit(joint);
    }
}

/// Fails with the `reason` if the link is a joint of another kind than the `needed` one.
fn check_kind(link: &Link, needed: Option<JointType>, reason: &str) -> Result<(), String> {
    if joint(link).zip(needed).is_some_and(|(joint, needed)| joint.kind != needed) {
        Err(reason.into())
    } else {
        Ok(())
    }
}

fn joint_settings(link: &Link) -> Option<&JointSettings> {
    (!matches!(link.kind, LinkKind::Spring(_))).then_some(&link.settings)
}

/// Sets the joint's axis or suspension, as chosen by `which`, from a direction in world coordinates.
fn set_joint_direction(world: &mut World, handle: Handle, direction: Vec3, which: fn(&mut Joint) -> &mut Vec3) {
    let local = world.links[handle].rotations(world)[1].inverse_transform_vector(&direction);
    edit_joint(&mut world.links[handle], |joint| *which(joint) = local);
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Link>::new(props);
    declare_lengths(table);
    declare_joints(table);
    declare_joint_settings(table);
    table.add("force", NUMBER, |link| link.force).doc(
        "N",
        "",
        "The size of the force that the link exerted, averaged over the last frame. For a `constraint`, it is the \
         combined size of the forces in its rows.",
        "print(s.force);",
    );
    table.add_in_world("error", NUMBER, |link, world| Some(link.error(world))).doc(
        "m, rad",
        "",
        "How far the link is from being satisfied, such as the stretch of a spring or the gap in a joint. It is 0 when \
         the link holds exactly.",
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
        .add("damping", MAGNITUDE, |link| {
            if let LinkKind::Spring(spring) = link.kind { spring.damping } else { link.settings.damping }
        })
        .set(|link, damping| match &mut link.kind {
            LinkKind::Spring(spring) => spring.damping = damping,
            _ => link.settings.damping = damping,
        })
        .doc(
            "",
            "0 for a spring, else 1",
            "For a spring, how hard it resists a change of length, in N·s/m. For other links, the damping ratio that \
             goes with `frequency`: 0 lets the link swing on, and 1 just stops it from overshooting. The sign is \
             ignored.",
            "s.damping = 2;",
        );
    table
        .add_in_world("length", NOT_NEGATIVE, |link, world| match link.kind {
            LinkKind::Spring(spring) => Some(spring.length),
            LinkKind::Rod([min, max]) => Some(link.separation(world).norm().clamp(min, max)),
            _ => None,
        })
        .drives(Drive::RodLength)
        .set(|link, length| match &mut link.kind {
            LinkKind::Spring(spring) => spring.length = length,
            kind => *kind = LinkKind::Rod([length; 2]),
        })
        .doc("m", "as it was made", "The length at which a spring is at rest, or that a rod keeps.", "s.length = 0.5;");
}

fn declare_joints(table: &mut Declarations<Link>) {
    table
        .add_in_world("kind", JOINT_TYPES, |link, _| Some(joint(link)?.kind))
        .set(|link, kind| edit_joint(link, |joint| joint.kind = kind))
        .doc(
            "",
            "\"ball\"",
            "The kind of an `anc` joint, which decides how its volumes can move. A ball joint turns in any direction, \
             a hinge turns about its `axis`, a slider slides along it, and a weld does not move. A wheel is a hinge \
             that also moves on a spring along its `suspension`.",
            "kind link(j) = \"slider\";",
        );
    table
        .add_in_world("at", VECTOR, |link, world| joint(link).map(|_| link.anchor_pose(0, world).position))
        .set_in_world(World::move_joint)
        .doc(
            "m",
            "the first volume's centre",
            "The point in the world at which an `anc` joins its volumes.",
            "j.at = [0, 1, 0];",
        );
    table
        .add_in_world("axis", DIRECTION, |link, world| Some(joint(link)?.axes(link.rotations(world))[1]))
        .set_in_world(|world, handle, axis| set_joint_direction(world, handle, axis, |joint| &mut joint.axis))
        .doc(
            "",
            "z",
            "The direction that an `anc` turns about or slides along, in the world's axes.",
            "j.axis = [1, 0, 0];",
        );
    table
        .add_in_world("suspension", DIRECTION, |link, world| Some(link.rotations(world)[1] * joint(link)?.suspension))
        .set_in_world(|world, handle, up| set_joint_direction(world, handle, up, |joint| &mut joint.suspension))
        .doc(
            "",
            "y",
            "The direction in which a wheel joint moves on its spring, which is set by `frequency` and `damping`. This \
             direction turns with the second volume.",
            "j.suspension = [0, 1, 0];",
        );
    let is_not_welded = |world: &World, handle: Handle, is_given: bool| match joint(&world.links[handle]) {
        Some(joint) if is_given && joint.kind == JointType::Weld => Err("a weld does not move".to_string()),
        _ => Ok(()),
    };
    table
        .add_in_world("limit", Optional(RANGE), |link, _| match link.kind {
            LinkKind::Rod(range) => Some((range[0] < range[1]).then_some(range)),
            _ => Some(joint(link)?.limit),
        })
        .drives(Drive::RodLength)
        .set_checked(
            move |world, handle, limit| match (&world.links[handle].kind, limit) {
                (LinkKind::Rod(_), Some([min, _])) if *min < 0.0 => Err("a rod's length is 0 or more".into()),
                _ => is_not_welded(world, handle, limit.is_some()),
            },
            |world, handle, limit| {
                let current = world.links[handle].separation(world).norm();
                match &mut world.links[handle].kind {
                    LinkKind::Rod(range) => *range = limit.unwrap_or([current.clamp(range[0], range[1]); 2]),
                    LinkKind::Joint(joint) => joint.limit = limit,
                    LinkKind::Spring(_) | LinkKind::Attach | LinkKind::Constraint(_) => {}
                }
            },
        )
        .doc(
            "m or rad",
            "none",
            "For a rod, the shortest and the longest that it can be; a rod with such a range acts as a rope. For an \
             `anc`, the lowest and the highest value of its `travel`.",
            "j.limit = [-0.5, 0.5];",
        );
    table
        .add_in_world("limit twist", Optional(RANGE), |link, _| Some(joint(link)?.twist_limit))
        .set_checked(
            |world, handle, limit| {
                check_kind(&world.links[handle], limit.map(|_| JointType::Ball), "only a ball joint twists")
            },
            |world, handle, limit| edit_joint(&mut world.links[handle], |joint| joint.twist_limit = limit),
        )
        .doc(
            "rad",
            "none",
            "The lowest and the highest `twist` of a ball joint.",
            "j.kind = \"ball\"; j.limit_twist = [-1, 1];",
        );
    table
        .add_in_world("limit suspension", Optional(RANGE), |link, _| Some(joint(link)?.suspension_limit))
        .set_checked(
            |world, handle, limit| check_kind(&world.links[handle], limit.map(|_| JointType::Wheel), "only a wheel has a suspension"),
            |world, handle, limit| edit_joint(&mut world.links[handle], |joint| joint.suspension_limit = limit),
        )
        .doc(
            "m",
            "none",
            "The end stops of a wheel joint: how far the wheel may move along its `suspension` from where it was joined, as a \
             min and a max.",
            "j.kind = \"wheel\"; j.limit_suspension = [-0.1, 0.1];",
        );
    table.add_in_world("twist", NUMBER, |link, world| Some(joint(link)?.angle(link.rotations(world)))).doc(
        "rad",
        "",
        "The angle by which the first volume of an `anc` has turned about its `axis` relative to the second, apart from any swing.",
        "print(j.twist);",
    );
    table
        .add_in_world("motor", Optional(MOTOR), |link, _| Some(joint(link)?.motor))
        .set_checked(
            move |world, handle, motor| is_not_welded(world, handle, motor.is_some()),
            |world, handle, motor| edit_joint(&mut world.links[handle], |joint| joint.motor = motor),
        )
        .doc(
            "",
            "none",
            "Drives an `anc` about or along its axis. The first number is the speed to reach, and the second is the \
             greatest torque or force that the motor can use.",
            "motor link(j) = 2, 100;",
        );
    table.add_in_world("travel", NUMBER, Link::joint_coordinate).doc(
        "m or rad",
        "",
        "How far the first volume of an `anc` has moved relative to the second. For a hinge or a wheel it is the \
         angle, including whole turns. For a slider it is the distance, and for a ball joint the angle by which it has \
         swung away from its axis.",
        "print(j.travel);",
    );
}

fn declare_joint_settings(table: &mut Declarations<Link>) {
    macro_rules! joint_setting {
        ($words:literal, $type:expr, $field:ident) => {
            table
                .add_in_world($words, $type, |link, _| Some(joint_settings(link)?.$field))
                .set(|link, value| link.settings.$field = value)
        };
    }
    joint_setting!("active", BOOL, is_active).doc(
        "",
        "true",
        "While this is false, the link has no effect.",
        "j.active = false;",
    );
    joint_setting!("stiff", BOOL, is_stiff).doc(
        "",
        "true",
        "While this is false, the link does not hold exactly, but gives way like a spring with its `frequency` and \
         `damping`.",
        "j.stiff = false;",
    );
    joint_setting!("frequency", FREQUENCY, frequency).doc(
        "Hz",
        "10",
        "How many times a second a link that is not `stiff` swings back and forth. This does not depend on the masses.",
        "j.frequency = 2;",
    );
    joint_setting!("max force", UPPER_LIMIT, max_force).doc(
        "N, N·m",
        "INF",
        "The greatest force, and the greatest torque, that the link can exert.",
        "j.max_force = 500;",
    );
    joint_setting!("max error", UPPER_LIMIT, max_error).doc(
        "m, rad",
        "INF",
        "The `error` beyond which the link breaks, if `break under error` is set. A link that is not `stiff` pulls no \
         harder once its error passes this.",
        "j.max_error = 0.1;",
    );
    joint_setting!("break under force", BOOL, breaks_under_force).doc(
        "",
        "false",
        "Whether the link breaks when it would need more than `max force` to hold.",
        "j.break_under_force = true;",
    );
    joint_setting!("break under error", BOOL, breaks_under_error).doc(
        "",
        "false",
        "Whether the link breaks when its `error` passes `max error`.",
        "j.break_under_error = true;",
    );
    joint_setting!("remove on break", BOOL, is_removed_on_break).doc(
        "",
        "true",
        "Whether a link that broke is removed, after `on_break(link)` has been called. If not, it stays, with `active` \
         set to false.",
        "j.remove_on_break = false;",
    );
    joint_setting!("ignore", BOOL, ignores_collisions).doc(
        "",
        "true for `anc` and `attach`",
        "Whether the linked volumes pass through each other instead of colliding.",
        "j.ignore = false;",
    );
}
