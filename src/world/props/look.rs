//! The properties that concern the picture alone: the looks of volumes and links, the lights and the view.

use super::builder::Declarations;
use super::types::*;
use super::{Place, Prop, Value};
use crate::canvas::Color;
use crate::math::Vec3;
use crate::world::{Beam, Lens, Light, Link, View, Volume, World};
use std::f64::consts::PI;

const TRAIL: Plain<usize> = Plain::new(
    "a whole number of frames, up to 100000",
    |value, _| if let Value::None = value { Some(0) } else { value.whole()?.try_into().ok().filter(|&n| n <= 100_000) },
    |frames| Value::Int(frames as i64),
);

/// No lens is wider than π, so a greater number can only mean degrees.
const FOV: Plain<f64> = Plain::new(
    "an angle: in radians from 0.001 to 3.1, or in degrees from 4 to 175",
    |value, _| finite(value).map(|x| if x > PI { x.to_radians() } else { x }).filter(|x| (1e-3..=3.1).contains(x)),
    Value::Number,
);

const LENS: Plain<Lens> = Plain::new(
    "true, false, or the height of the view, from 1e-12 to 1e15 metres",
    |value, world| match value {
        Value::Bool(true) => Some(Lens::Orthographic(None)),
        _ if matches!(value, Value::Bool(false)) || value.number() == Some(0.0) => Some(Lens::Perspective),
        _ => LENGTH.parse(value, world).map(|height| Lens::Orthographic(Some(height))),
    },
    |lens| {
        if let Lens::Orthographic(Some(height)) = lens {
            Value::Number(height)
        } else {
            Value::Bool(lens != Lens::Perspective)
        }
    },
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    declare_volumes(&mut Declarations::new(props));
    declare_links(&mut Declarations::new(props));
    declare_lights(&mut Declarations::new(props));
    declare_view(&mut Declarations::new(props));
}

fn declare_volumes(table: &mut Declarations<Volume>) {
    let color = |world: &World, at: Place| Ok(Value::Color(world.get::<Volume>(at.object)?.color(at.object)));
    table.add_raw("color", Optional(COLOR), Box::new(color)).set(|v, color| {
        v.look.color = color;
        v.vertices.iter_mut().for_each(|vertices| vertices.colors.clear());
    }).doc(
        "",
        "from a palette, muted for scenery",
        "Its colour. With an alpha below 1 it is translucent. On a compound it goes before the colours of the parts.",
        "color vol(b) = \"tomato\";",
    );
    table
        .add_in_world("texture", Optional(IMAGE), |v, world| Some(v.look.texture.filter(|&image| world.exists(image))))
        .set(|v, image| v.look.texture = image)
        .doc(
            "",
            "none",
            "An image that covers it, as that image looks in each frame. A `color` tints it.",
            "texture vol(b) = image(64, 32, |x, y| x % 16 / 15);",
        );
    table.add("visible", FLAG, |v| !v.look.is_hidden).set(|v, on| v.look.is_hidden = !on).doc(
        "",
        "1",
        "0 hides it, with its shadow and its label. It moves and collides as before.",
        "visible vol(b) = 0;",
    );
    let set_trail = |v: &mut Volume, frames| {
        v.look.trail_length = frames;
        v.look.trail.drain(..v.look.trail.len().saturating_sub(frames));
    };
    table.add("trail", TRAIL, |v| v.look.trail_length).set(set_trail).doc(
        "frames",
        "0",
        "Draws the path of its centre over so many frames.",
        "trail vol(b) = 120;",
    );
    table.add("label", Optional(CAPTION), |v| v.look.label.clone()).set(|v, label| v.look.label = label).doc(
        "",
        "none",
        "A text that is drawn with it.",
        "label vol(b) = \"2 kg\";",
    );
}

fn declare_links(table: &mut Declarations<Link>) {
    table.add("color", Optional(COLOR), |link| Some(link.color())).set(|link, color| link.color = color).doc(
        "",
        "slate grey",
        "The colour that it is drawn in.",
        "color link(s) = \"teal\";",
    );
    table.add("visible", FLAG, |link| link.is_visible).set(|link, on| link.is_visible = on).doc(
        "",
        "1",
        "0 hides it.",
        "visible link(s) = 0;",
    );
}

fn declare_lights(table: &mut Declarations<Light>) {
    let direction = |light: &Light| if let Beam::Along(direction) = light.beam { Some(direction) } else { None };
    table
        .add("direction", Optional(DIRECTION), direction)
        .set(|light, along| light.beam = along.map_or(light.beam, Beam::Along))
        .doc(
            "",
            "down, from the front left",
            "Makes it a sun, whose light travels this way.",
            "direction light(sun) = 1, -2, -1;",
        );
    let position = |light: &Light| if let Beam::From(position) = light.beam { Some(position) } else { None::<Vec3> };
    table
        .add("position", Optional(PLACE), position)
        .set(|light, from| light.beam = from.map_or(light.beam, Beam::From))
        .doc(
            "m",
            "none",
            "Makes it a lamp, which shines from here to all sides, and does not dim with distance.",
            "position light(sun) = 0, 5, 2;",
        );
    table.add("color", COLOR, |light| light.color).set(|light, color: Color| light.color = color).doc(
        "",
        "white",
        "Its colour and strength. Levels above 1 are brighter still.",
        "color light(sun) = \"#ffd9a0\";",
    );
}

fn declare_view(table: &mut Declarations<View>) {
    table.add("eye", Optional(PLACE), |view| view.eye).set(|view, eye| view.eye = eye).doc(
        "m",
        "far enough to see everything",
        "Where the camera is. While it follows something, this is measured from there.",
        "eye view(camera) = 0, 2, 8;",
    );
    table.add("aim", Optional(PLACE), |view| view.aim).set(|view, aim| view.aim = aim).doc(
        "m",
        "the middle of the scene",
        "The point in the middle of the frame. While the camera follows something, this is measured from there.",
        "aim view(camera) = 0, 1, 0;",
    );
    table.add("fov", FOV, |view| view.fov).set(|view, fov| view.fov = fov).doc(
        "rad",
        "0.6",
        "The angle from the bottom of the frame to its top.",
        "fov view(camera) = 0.9;",
    );
    table.add("ortho", Optional(LENS), |view| view.lens).set(|view, lens| view.lens = lens).doc(
        "m",
        "true for a flat scene seen square on",
        "Draws without perspective.",
        "ortho view(camera) = 10;",
    );
    table.add("follow", Optional(END), |view| view.follow).set(|view, end| view.follow = end).doc(
        "",
        "none",
        "What the camera travels with. It does not turn with it.",
        "follow view(camera) = ball(1);",
    );
    let critical = |(stiffness, damping): (f64, Option<f64>)| [stiffness, damping.unwrap_or(2.0 * stiffness.sqrt())];
    table
        .add("spring", Optional(SPRING), |view| view.spring.map(|[stiffness, damping]| (stiffness, Some(damping))))
        .set_in_world(move |world, view, spring| world.views[view].spring = spring.map(critical))
        .doc(
            "1/s², 1/s",
            "none",
            "Makes the eye and the aim lag on a spring. Without a damping it takes the least that does not overshoot.",
            "spring view(camera) = 20;",
        );
}
