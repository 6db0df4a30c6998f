//! The words that join volumes with links: springs, rods, attachments and joints.

use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{Anchor, Joint, Link, LinkKind, Spring, World};

pub const WORDS: &[Word] = &[
    word(
        &["point(volume, local)"],
        2..=4,
        |call| {
            call.return_value(Value::Anchor(Anchor::on(
                call.get(0, "volume", VOLUME)?,
                call.accept(&call.rest(1), "place", VECTOR)?,
            )))
        },
        "Returns a point that is fixed to a volume and moves with it. `local` is its offset from the volume's centre, \
         along the volume's own axes. The point can serve as the end of a link, and its `.position` is where it is in \
         the world.",
        "print(point(cube(1), [0.5, 0.5, 0.5]).position);",
    ),
    word(
        &["spring(a, b, #{ stiffness, damping, length })"],
        2..=3,
        |call| link_between(call, |length| LinkKind::Spring(Spring { stiffness: 100.0, damping: 0.0, length })),
        "Makes a spring between two ends. An end is a volume (which means its centre), a `point`, a `vertex`, or a \
         vector that gives a fixed position in the world.",
        "spring([0, 1, 0], ball(0.1, #{ mass: 1 }), #{ stiffness: 40, damping: 0.5 });",
    ),
    word(
        &["rod(a, b, options)"],
        2..=3,
        |call| link_between(call, |length| LinkKind::Rod([length; 2])),
        "Makes a link that keeps two ends at their current distance. With a `limit`, the distance may vary within that \
         range.",
        "rod([0, 1, 0], ball(0.1, #{ mass: 1 }), #{ limit: [0, 2] });",
    ),
    word(
        &["attach(a, b, options)", "attach(a, options)"],
        1..=3,
        attach,
        "Holds two ends together, or holds one end where it is now. The volumes can still turn about that point. To \
         stop them turning too, use `anc` with the kind \"weld\".",
        "attach(point(cube(1, #{ mass: 1 }), [0.5, 0.5, 0.5]));",
    ),
    word(
        &["anc(a, b, #{ kind, at, axis, limit, motor })"],
        2..=3,
        anc,
        "Makes a joint between two volumes, or between a volume and WORLD. Its `kind` says what can still move: a \
         \"ball\" joint turns in every direction, a \"hinge\" turns about the axis, a \"slider\" slides along the \
         axis, a \"wheel\" turns about the axis and has a sprung suspension, and a \"weld\" does not move at all.",
        "anc(box(1, 0.1, 0.1, #{ mass: 1 }), WORLD, #{ kind: \"hinge\", at: [-0.5, 0, 0] });",
    ),
];

/// Fails if the anchor is on an emitter, a liquid or sand, where a link has nothing lasting to hold.
pub fn check_not_emitter(world: &World, end: &Anchor) -> Outcome<()> {
    if let Some(medium) = end.volume.filter(|&volume| world.volumes[volume].medium().is_some()) {
        return Err(fail(format!("{} flows, so no link can hold it; push it with a `field`", world.describe(medium))));
    }
    match end.volume.filter(|&volume| world.volumes[volume].emitter().is_some()) {
        Some(emitter) => {
            Err(fail(format!("{emitter} is an emitter, which no link can hold; move it with `traj`, or in a callback")))
        }
        None => Ok(()),
    }
}

fn ends(call: &Call) -> Outcome<[Anchor; 2]> {
    let ends = [call.get(0, "first end", ANCHOR)?, call.get(1, "second end", ANCHOR)?];
    let is_soft = |volume| call.session.world().volumes[volume].is_soft();
    ends.iter().try_for_each(|end| check_not_emitter(&call.session.world(), end))?;
    if ends[0].volume == ends[1].volume && (ends[0] == ends[1] || !ends[0].volume.is_some_and(is_soft)) {
        let both =
            ends[0].volume.map_or("fixed points".into(), |volume| format!("on {}", call.session.world().label(volume)));
        return Err(fail(format!(
            "both ends of this `{}` are {both}; it must join a volume to something other than itself",
            call.word.name()
        )));
    }
    Ok(ends)
}

/// Creates a link between the first two arguments. `kind` receives the current distance between the two anchors.
fn link_between(call: &Call, kind: fn(f64) -> LinkKind) -> Outcome {
    let ends = ends(call)?;
    let length = Link::new(ends, LinkKind::Attach).separation(&call.session.world()).norm();
    call.options(2)?.create(Link::new(ends, kind(length)))
}

fn attach(call: &Call) -> Outcome {
    if call.positional_count() != 1 {
        return link_between(call, |_| LinkKind::Attach);
    }
    let end = Some(call.get(0, "end", ANCHOR)?)
        .filter(|end| end.volume.is_some())
        .ok_or_else(|| fail("the end of this `attach` is a fixed point already"))?;
    check_not_emitter(&call.session.world(), &end)?;
    let fixed = Anchor::fixed(end.position(&call.session.world()));
    call.options(1)?.create(Link::new([end, fixed], LinkKind::Attach))
}

fn anc(call: &Call) -> Outcome {
    let mut link = Link::new(ends(call)?, LinkKind::Attach);
    {
        let world = call.session.world();
        let at = link.anchors[usize::from(link.anchors[0] == Anchor::WORLD)].position(&world);
        link.anchors = link.anchors.map(|end| {
            if end.vertex.is_some() && end.position(&world) == at {
                end
            } else {
                Anchor { point: end.body_pose(&world).to_local(at), vertex: None, ..end }
            }
        });
        link.kind = LinkKind::Joint(Joint::new(link.rotations(&world)));
    }
    call.options(2)?.create(link)
}
