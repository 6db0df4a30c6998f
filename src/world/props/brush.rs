//! The properties of brushes, which `declare` adds to the table.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, Value};
use crate::canvas::MAX_VALUE;
use crate::world::Brush;

const SIZE: BasicType<f64> = BasicType::new(
    "a number above 0, from 1e-12 to 1e12",
    |value, _| finite(value).filter(|x| (1.0 / MAX_VALUE..=MAX_VALUE).contains(x)),
    Value::Number,
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Brush>::new(props);
    table.add("radius", SIZE, |p| p.tip.radius).set(|p, radius| p.tip.radius = radius).doc(
        "pixels",
        "8",
        "The radius of the brush's round tip.",
        "radius brush(pen) = 12;",
    );
    table.add("color", Optional(COLOR), |p| p.tip.color).set(|p, color| p.tip.color = color).doc(
        "",
        "white",
        "The colour that the brush writes to the image's `color` under its tip. \"transparent\" changes only the \
         alpha, and () paints nothing.",
        "pen.color = \"tomato\";",
    );
    table.add("hardness", FRACTION, |p| p.tip.hardness).set(|p, hardness| p.tip.hardness = hardness).doc(
        "",
        "0.5",
        "The fraction of the radius that paints at full strength. Beyond it, the mark fades toward the rim.",
        "pen.hardness = 0.9;",
    );
    table.add("ink", FRACTION, |p| p.tip.ink).set(|p, ink| p.tip.ink = ink).doc(
        "",
        "0",
        "The fraction of a mark that is permanent. On a dynamic channel, this much of the mark also goes into the rest \
         colour, and the remainder springs back.",
        "pen.ink = 0.25;",
    );
    table.add("smudge", FRACTION, |p| p.tip.smudge).set(|p, smudge| p.tip.smudge = smudge).doc(
        "",
        "0",
        "How much the brush drags the image's own colours along the stroke instead of painting: 0 only paints, and 1 \
         only smears.",
        "pen.smudge = 1;",
    );
    table.add("push", FRACTION, |p| p.tip.push).set(|p, push| p.tip.push = push).doc(
        "",
        "0",
        "The part of its motion that the brush gives to a dynamic flow and to dynamic shifts, while it is down. With 1, \
         what is under it moves as it does.",
        "pen.push = 0.5;",
    );
    table.add("palette", Optional(IMAGE), |p| p.palette).set(|p, palette| p.palette = palette).doc(
        "",
        "none",
        "An image from which the brush takes its colour. The palette is stretched over the painted image, and the \
         brush uses the colour that it has at that moment under the middle of the tip.",
        "palette brush(pen) = image(8, 8, \"gold\");",
    );
    table.add("position", POINT, |p| p.tip.position()).set(|p, position| p.tip.set_position(position)).doc(
        "pixels",
        "0",
        "Where the tip is.",
        "pen.position = [20, 10];",
    );
    table.add("down", BOOL, |p| p.tip.is_down()).set(|p, down| p.tip.set_down(down)).doc(
        "",
        "false",
        "While this is true, the brush paints an unbroken stroke in each frame, from its last position to its new one.",
        "down brush(pen) = true;",
    );
    table.add("dynamic", FLAG, |p| p.tip.dynamic).set(|p, on| p.tip.dynamic = on).doc(
        "",
        "0",
        "1 gives the tip inertia while `yes dynamic` is on. Its `spring` then pulls it toward its `target`.",
        "dynamic brush(pen) = 1;",
    );
    table.add("mass", SIZE, |p| p.tip.mass).set(|p, mass| p.tip.mass = mass).doc(
        "",
        "1",
        "The mass of a dynamic tip.",
        "mass brush(pen) = 2;",
    );
    table
        .add("spring", super::image::BOUNDED_SPRING, |p| (p.tip.stiffness, Some(p.tip.damping)))
        .set(|p, (stiffness, damping)| (p.tip.stiffness, p.tip.damping) = (stiffness, damping.unwrap_or(p.tip.damping)))
        .doc(
            "",
            "40, 4",
            "The stiffness and damping with which a dynamic tip follows its target.",
            "spring brush(pen) = 60, 3;",
        );
    table
        .add("target", POINT, |p| p.tip.target.unwrap_or(p.tip.position()))
        .set(|p, target| p.tip.target = Some(target))
        .doc(
            "pixels",
            "its position",
            "The point toward which a dynamic tip is pulled.",
            "target brush(pen) = 50, 40;",
        );
    table.add("speed", POINT, |p| p.tip.velocity).set(|p, velocity| p.tip.velocity = velocity).doc(
        "pixels/s",
        "0",
        "The speed of a dynamic tip.",
        "speed brush(pen) = 100, 0;",
    );
}
