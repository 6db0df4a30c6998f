//! The words that join volumes.

use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{Anc, End, Link, LinkKind, Spring, World};

pub const WORDS: &[Word] = &[
    word(
        &["point(volume, local)"],
        2..=4,
        |call| {
            call.give(Value::End(End::on(call.get(0, "volume", VOLUME)?, call.accept(&call.rest(1), "place", VECTOR)?)))
        },
        "A point that moves with a volume, given from its centre in its own axes. It serves as the end of a link, and has a `.position`.",
        "print(point(cube(1), [0.5, 0.5, 0.5]).position);",
    ),
    word(
        &["spring(a, b, #{ stiffness, damping, length })"],
        2..=3,
        |call| between(call, |length| LinkKind::Spring(Spring { stiffness: 100.0, damping: 0.0, length })),
        "A spring between two ends. An end is a volume's centre, a `point`, a `vertex`, or a fixed place in the world.",
        "spring([0, 1, 0], ball(0.1, #{ mass: 1 }), #{ stiffness: 40, damping: 0.5 });",
    ),
    word(
        &["rod(a, b, options)"],
        2..=3,
        |call| between(call, |length| LinkKind::Rod([length; 2])),
        "Keeps two ends at their present distance, or within a `limit`.",
        "rod([0, 1, 0], ball(0.1, #{ mass: 1 }), #{ limit: [0, 2] });",
    ),
    word(
        &["attach(a, b, options)", "attach(a, options)"],
        1..=3,
        attach,
        "Glues two ends together, or one to where it is. The volumes can still turn about that point; a weld holds that too.",
        "attach(point(cube(1, #{ mass: 1 }), [0.5, 0.5, 0.5]));",
    ),
    word(
        &["anc(a, b, #{ kind, at, axis, limit, motor })"],
        2..=3,
        anc,
        "Joins two volumes, of which one may be WORLD, by a ball joint, a hinge, a slider, a weld or a sprung wheel.",
        "anc(box(1, 0.1, 0.1, #{ mass: 1 }), WORLD, #{ kind: \"hinge\", at: [-0.5, 0, 0] });",
    ),
];

pub fn check_lasting(world: &World, end: &End) -> Outcome<()> {
    match end.volume.filter(|&volume| world.volumes[volume].emitter().is_some()) {
        Some(emitter) => {
            Err(fail(format!("{emitter} is an emitter, which no link can hold; move it with `traj`, or in a callback")))
        }
        None => Ok(()),
    }
}

fn ends(call: &Call) -> Outcome<[End; 2]> {
    let ends = [call.get(0, "first end", END)?, call.get(1, "second end", END)?];
    let is_soft = |volume| call.session.world().volumes[volume].is_soft();
    ends.iter().try_for_each(|end| check_lasting(&call.session.world(), end))?;
    if ends[0].volume == ends[1].volume && (ends[0] == ends[1] || !ends[0].volume.is_some_and(is_soft)) {
        let both = ends[0].volume.map_or("fixed points".into(), |volume| {
            format!("on {}", call.session.world().volumes[volume].label(volume))
        });
        return Err(fail(format!(
            "both ends of this `{}` are {both}; it must join a volume to something other than itself",
            call.word.name()
        )));
    }
    Ok(ends)
}

/// `kind` is given the present distance between the ends.
fn between(call: &Call, kind: fn(f64) -> LinkKind) -> Outcome {
    let ends = ends(call)?;
    let length = Link::new(ends, LinkKind::Attach).apart(&call.session.world()).norm();
    call.options(2)?.create(Link::new(ends, kind(length)))
}

fn attach(call: &Call) -> Outcome {
    if call.count() != 1 {
        return between(call, |_| LinkKind::Attach);
    }
    let end = Some(call.get(0, "end", END)?)
        .filter(|end| end.volume.is_some())
        .ok_or_else(|| fail("the end of this `attach` is a fixed point already"))?;
    check_lasting(&call.session.world(), &end)?;
    let place = End::fixed(end.position(&call.session.world()));
    call.options(1)?.create(Link::new([end, place], LinkKind::Attach))
}

fn anc(call: &Call) -> Outcome {
    let mut link = Link::new(ends(call)?, LinkKind::Attach);
    {
        let world = call.session.world();
        let at = link.ends[usize::from(link.ends[0] == End::WORLD)].position(&world);
        link.ends = link.ends.map(|end| {
            if end.vertex.is_some() && end.position(&world) == at {
                end
            } else {
                End { point: end.frame(&world).to_local(at), vertex: None, ..end }
            }
        });
        link.kind = LinkKind::Anc(Anc::new(link.rotations(&world)));
    }
    call.options(2)?.create(link)
}
