//! The properties that affect only drawing: the appearance of volumes and links, the lights and the view. `declare`
//! adds them to the table.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, PropTarget, Value};
use crate::base::math::Vec3;
use crate::canvas::Color;
use crate::world::{Light, LightSource, Link, Projection, Trail, View, Volume, World};
use std::f64::consts::PI;

pub(super) const TRAIL: BasicType<usize> = BasicType::new(
    "a whole number of frames, up to 100000",
    |value, _| {
        if let Value::None = value { Some(0) } else { value.integer()?.try_into().ok().filter(|&n| n <= 100_000) }
    },
    |frames| Value::Int(frames as i64),
);

/// A field of view cannot exceed π radians, so a greater number is taken to be in degrees.
const FOV: BasicType<f64> = BasicType::new(
    "an angle: in radians from 0.001 to 3.1, or in degrees from 4 to 175",
    |value, _| finite(value).map(|x| if x > PI { x.to_radians() } else { x }).filter(|x| (1e-3..=3.1).contains(x)),
    Value::Number,
);

const PROJECTION: BasicType<Projection> = BasicType::new(
    "true, false, or the height of the view, from 1e-12 to 1e15 metres",
    |value, world| match value {
        Value::Bool(true) => Some(Projection::Orthographic(None)),
        _ if matches!(value, Value::Bool(false)) || value.number() == Some(0.0) => Some(Projection::Perspective),
        _ => LENGTH.parse(value, world).map(|height| Projection::Orthographic(Some(height))),
    },
    |projection| {
        if let Projection::Orthographic(Some(height)) = projection {
            Value::Number(height)
        } else {
            Value::Bool(projection != Projection::Perspective)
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
    let color = |world: &World, at: PropTarget| Ok(Value::Color(world.get::<Volume>(at.object)?.color(at.object)));
    table
        .add_raw("color", Optional(COLOR), Box::new(color))
        .set(|v, color| {
            v.appearance_mut().color = color;
            v.kind.vertices_mut().into_iter().for_each(|vertices| {
                vertices.colors.clear();
                vertices.particles.life_colors.clear();
            });
        })
        .doc(
            "",
            "from a palette, muted for scenery",
            "The colour of the volume. An alpha below 1 makes it translucent. On a compound, it overrides the colours \
             of the parts. An emitter also takes an array of colours, which each particle runs through in its life.",
            "color vol(b) = \"tomato\";",
        );
    table
        .add_in_world("texture", Optional(IMAGE), |v, world| {
            Some(v.appearance.texture.filter(|&image| world.exists(image)))
        })
        .set(|v, image| v.appearance_mut().texture = image)
        .doc(
            "",
            "none",
            "An image that is wrapped over the volume. If the image changes, so does the texture. A `color` tints it.",
            "texture vol(b) = image(64, 32, |x, y| x % 16 / 15);",
        );
    table
        .add("visible", FLAG, |v| v.appearance.is_visible != Some(false))
        .set(|v, on| v.appearance_mut().is_visible = Some(on))
        .doc(
            "",
            "1",
            "0 hides the volume, its shadow and its label. It still moves and collides. A sensor is drawn only once \
         the script has set this to 1.",
            "visible vol(b) = 0;",
        );
    table
        .add("outline", BOOL, |v| !v.appearance.omits_outline)
        .set(|v, on| v.appearance_mut().omits_outline = !on)
        .doc(
            "",
            "true",
            "Whether the volume has a line around it in a flat scene. A sprite looks better without.",
            "outline vol(b) = false;",
        );
    let set_trail = |world: &mut World, handle, frames: usize| {
        let trails = &mut world.components.trails;
        let mut points = trails.get_mut(handle).map(|trail| std::mem::take(&mut trail.points)).unwrap_or_default();
        points.drain(..points.len().saturating_sub(frames));
        trails.set(handle, (frames > 0).then_some(Trail { frames, points }));
    };
    table
        .add_by_handle("trail", TRAIL, |world, handle| {
            world.components.trails.get(handle).map_or(0, |trail| trail.frames)
        })
        .set_in_world(set_trail)
        .doc(
            "frames",
            "0",
            "Draws the path that the volume's centre has taken over this many frames.",
            "trail vol(b) = 120;",
        );
    table
        .add("label", Optional(CAPTION), |v| v.appearance.label.clone())
        .set(|v, label| v.appearance_mut().label = label)
        .editable_in_place()
        .doc("", "none", "A text that is drawn with the volume.", "label vol(b) = \"2 kg\";");
}

fn declare_links(table: &mut Declarations<Link>) {
    table.add("color", Optional(COLOR), |link| Some(link.color())).set(|link, color| link.color = color).doc(
        "",
        "slate grey",
        "The colour in which the link is drawn.",
        "color link(s) = \"teal\";",
    );
    table.add("visible", FLAG, |link| link.is_visible).set(|link, on| link.is_visible = on).doc(
        "",
        "1",
        "0 hides the link.",
        "visible link(s) = 0;",
    );
}

fn declare_lights(table: &mut Declarations<Light>) {
    let direction =
        |light: &Light| if let LightSource::Directional(direction) = light.source { Some(direction) } else { None };
    table
        .add("direction", Optional(DIRECTION), direction)
        .set(|light, along| light.source = along.map_or(light.source, LightSource::Directional))
        .doc(
            "",
            "down, from the front left",
            "Makes the light a sun, whose parallel rays travel in this direction.",
            "direction light(sun) = 1, -2, -1;",
        );
    let position =
        |light: &Light| if let LightSource::Point(position) = light.source { Some(position) } else { None::<Vec3> };
    table
        .add("position", Optional(POSITION), position)
        .set(|light, from| light.source = from.map_or(light.source, LightSource::Point))
        .doc(
            "m",
            "none",
            "Makes the light a lamp, which shines from this point in all directions. It does not get dimmer with \
             distance.",
            "position light(sun) = 0, 5, 2;",
        );
    table.add("color", COLOR, |light| light.color).set(|light, color: Color| light.color = color).doc(
        "",
        "white",
        "The colour and strength of the light. Levels above 1 make it brighter than white.",
        "color light(sun) = \"#ffd9a0\";",
    );
}

fn declare_view(table: &mut Declarations<View>) {
    table.add("eye", Optional(POSITION), |view| view.eye).set(|view, eye| view.eye = eye).doc(
        "m",
        "far enough to see everything",
        "Where the camera is. While the camera follows something, this is measured from what it follows.",
        "eye view(camera) = 0, 2, 8;",
    );
    table.add("aim", Optional(POSITION), |view| view.aim).set(|view, aim| view.aim = aim).doc(
        "m",
        "the middle of the scene",
        "The point that the camera looks at, which appears in the middle of the frame. While the camera follows \
         something, this is measured from what it follows.",
        "aim view(camera) = 0, 1, 0;",
    );
    table.add("fov", FOV, |view| view.fov).set(|view, fov| view.fov = fov).doc(
        "rad",
        "0.6",
        "The field of view: the angle from the bottom of the frame to its top.",
        "fov view(camera) = 0.9;",
    );
    table
        .add("ortho", Optional(PROJECTION), |view| view.projection)
        .set(|view, projection| view.projection = projection)
        .doc(
            "m",
            "true for a flat scene seen square on",
            "Draws without perspective, so that things do not look smaller when they are farther away. A number also \
             sets how many metres fit between the bottom of the frame and its top.",
            "ortho view(camera) = 10;",
        );
    table.add("follow", Optional(ANCHOR), |view| view.follow).set(|view, anchor| view.follow = anchor).doc(
        "",
        "none",
        "The volume or point that the camera travels with. The camera does not turn with it.",
        "follow view(camera) = ball(1);",
    );
    let critical = |(stiffness, damping): (f64, Option<f64>)| [stiffness, damping.unwrap_or(2.0 * stiffness.sqrt())];
    table
        .add("spring", Optional(SPRING), |view| view.spring.map(|[stiffness, damping]| (stiffness, Some(damping))))
        .set_in_world(move |world, view, spring| world.views[view].spring = spring.map(critical))
        .doc(
            "1/s², 1/s",
            "none",
            "The stiffness and damping of a spring on which `eye` and `aim` lag behind, which smooths the camera's \
             motion. If the damping is left out, it is the least that does not overshoot.",
            "spring view(camera) = 20;",
        );
}
