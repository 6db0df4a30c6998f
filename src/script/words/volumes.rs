//! The words that make volumes and links.

use super::super::{Outcome, fail};
use super::{Call, Word, word};
use crate::geometry::Shape;
use crate::math::Vec3;
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{End, Link, LinkKind, Spring, Volume};

pub const LENGTH: Plain<f64> = Plain::new(
    "a length above 0, from 1e-12 to 1e15 metres",
    |value, _| finite(value).filter(|x| (1e-12..=1e15).contains(x)),
    Value::Number,
);

pub const WORDS: &[Word] = &[
    word(
        &["ball(radius, options)"],
        1..=2,
        |call| call.options(1)?.create(Volume::new(Shape::Ball { radius: call.get(0, "radius", LENGTH)? })),
        "A solid ball. Like every new volume it is scenery until it is given a mass. The options, a map of any properties and `id`, may be left out.",
        "let b = ball(0.5, #{ mass: 2, position: [0, 3, 0] });",
    ),
    word(
        &["cube(side, options)"],
        1..=2,
        |call| call.options(1)?.create(Volume::new(Shape::Box { sides: Vec3::repeat(call.get(0, "side", LENGTH)?) })),
        "A solid cube.",
        "cube(1, #{ density: 700 });",
    ),
    word(
        &["box(width, height, depth, options)"],
        1..=4,
        new_box,
        "A solid box, with these sides along x, y and z.",
        "box(2, 0.1, 1);",
    ),
    word(
        &["point(volume, local)"],
        2..=4,
        |call| {
            call.give(Value::End(End {
                volume: Some(call.get(0, "volume", VOLUME)?),
                point: call.accept(&call.rest(1), "place", VECTOR)?,
            }))
        },
        "A point that moves with a volume, given from its centre in its own axes. It serves as the end of a link, and has a `.position`.",
        "print(point(cube(1), [0.5, 0.5, 0.5]).position);",
    ),
    word(
        &["spring(a, b, #{ stiffness, damping, length })"],
        2..=3,
        new_spring,
        "A spring between two ends. An end is a volume's centre, a `point`, or a fixed place in the world.",
        "spring([0, 1, 0], ball(0.1, #{ mass: 1 }), #{ stiffness: 40, damping: 0.5 });",
    ),
    word(
        &["energy()"],
        0..=0,
        |call| Ok(call.session.world().energy().into()),
        "The kinetic, gravity and spring energy of the whole world, in joules. Height counts from the origin.",
        "print(energy());",
    ),
    word(
        &["momentum()"],
        0..=0,
        |call| call.give(Value::Vector(call.session.world().momentum())),
        "The momentum of all dynamic volumes.",
        "print(momentum());",
    ),
];

fn new_box(call: &Call) -> Outcome {
    let given = call.rest(0);
    let sides = if let Value::Vector(sides) = given { Value::list(sides.iter().copied()) } else { given };
    let [width, height, depth] = sides.items() else { return Err(call.misuse()) };
    let sides = Vec3::new(
        call.accept(width, "width", LENGTH)?,
        call.accept(height, "height", LENGTH)?,
        call.accept(depth, "depth", LENGTH)?,
    );
    call.options(call.count())?.create(Volume::new(Shape::Box { sides }))
}

fn new_spring(call: &Call) -> Outcome {
    let ends = [call.get(0, "first end", END)?, call.get(1, "second end", END)?];
    if ends[0].volume == ends[1].volume {
        let both = ends[0].volume.map_or("fixed points".into(), |volume| format!("on {volume}"));
        return Err(fail(format!(
            "both ends of this `{}` are {both}; it must join a volume to something else",
            call.word.name()
        )));
    }
    let length =
        ends.map(|end| end.position(&call.session.world())).into_iter().reduce(|a, b| a - b).unwrap_or_default().norm();
    call.options(2)?.create(Link::new(ends, LinkKind::Spring(Spring { stiffness: 100.0, damping: 0.0, length })))
}
