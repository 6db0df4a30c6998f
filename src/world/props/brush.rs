//! The properties of brushes.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, Value};
use crate::canvas::MAX_VALUE;
use crate::world::Painter;

const SIZE: Plain<f64> = Plain::new(
    "a number above 0, from 1e-12 to 1e12",
    |value, _| finite(value).filter(|x| (1.0 / MAX_VALUE..=MAX_VALUE).contains(x)),
    Value::Number,
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Painter>::new(props);
    table.add("radius", SIZE, |p| p.brush.radius).set(|p, radius| p.brush.radius = radius).doc(
        "pixels",
        "8",
        "The radius of its round tip.",
        "radius brush(pen) = 12;",
    );
    table.add("color", COLOR, |p| p.brush.color).set(|p, color| p.brush.color = color).doc(
        "",
        "white",
        "What it writes to `color` under the tip. \"transparent\" changes alpha alone.",
        "pen.color = \"tomato\";",
    );
    table.add("hardness", FRACTION, |p| p.brush.hardness).set(|p, hardness| p.brush.hardness = hardness).doc(
        "",
        "0.5",
        "The part of the radius that is at full strength.",
        "pen.hardness = 0.9;",
    );
    table.add("ink", FRACTION, |p| p.brush.ink).set(|p, ink| p.brush.ink = ink).doc(
        "",
        "0",
        "The part of a mark on a dynamic channel that also goes into the rest colour, and so stays.",
        "pen.ink = 0.25;",
    );
    table.add("smudge", FRACTION, |p| p.brush.smudge).set(|p, smudge| p.brush.smudge = smudge).doc(
        "",
        "0",
        "The part that drags the image's own colour along the stroke, instead of painting.",
        "pen.smudge = 1;",
    );
    table.add("palette", Optional(IMAGE), |p| p.palette).set(|p, palette| p.palette = palette).doc(
        "",
        "none",
        "An image that gives the colour, as it is at that moment under the middle of the tip. It is stretched to fit.",
        "palette brush(pen) = image(8, 8, \"gold\");",
    );
    table.add("position", POINT, |p| p.brush.position()).set(|p, position| p.brush.set_position(position)).doc(
        "pixels",
        "0",
        "Where the tip is.",
        "pen.position = [20, 10];",
    );
    table.add("down", BOOL, |p| p.brush.is_down()).set(|p, down| p.brush.set_down(down)).doc(
        "",
        "false",
        "While true, each frame strokes from the last position to the new one, without gaps.",
        "down brush(pen) = true;",
    );
    table.add("dynamic", FLAG, |p| p.brush.dynamic).set(|p, on| p.brush.dynamic = on).doc(
        "",
        "0",
        "1 gives the tip inertia under `yes dynamic`: its `spring` pulls it to its `target`.",
        "dynamic brush(pen) = 1;",
    );
    table.add("mass", SIZE, |p| p.brush.mass).set(|p, mass| p.brush.mass = mass).doc(
        "",
        "1",
        "The mass of a dynamic tip.",
        "mass brush(pen) = 2;",
    );
    table
        .add("spring", super::image::BOUNDED_SPRING, |p| (p.brush.stiffness, Some(p.brush.damping)))
        .set(|p, (stiffness, damping)| {
            (p.brush.stiffness, p.brush.damping) = (stiffness, damping.unwrap_or(p.brush.damping))
        })
        .doc(
            "",
            "40, 4",
            "The stiffness and damping with which a dynamic tip follows its target.",
            "spring brush(pen) = 60, 3;",
        );
    table
        .add("target", POINT, |p| p.brush.target.unwrap_or(p.brush.position()))
        .set(|p, target| p.brush.target = Some(target))
        .doc("pixels", "its position", "Where a dynamic tip is pulled to.", "target brush(pen) = 50, 40;");
    table.add("speed", POINT, |p| p.brush.speed).set(|p, speed| p.brush.speed = speed).doc(
        "pixels/s",
        "0",
        "The speed of a dynamic tip.",
        "speed brush(pen) = 100, 0;",
    );
}
