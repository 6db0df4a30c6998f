//! The properties of materials and of the camera's lens, which `declare` adds to the table.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, Value};
use crate::world::{Focus, Tone, View, Volume};

const REFRACTIVE_INDEX: BasicType<f64> = BasicType::new(
    "an index of refraction from 1 to 5, such as 1.5",
    |value, _| finite(value).filter(|index| (1.0..=5.0).contains(index)),
    Value::Number,
);

const GLOW: BasicType<f64> = BasicType::new(
    "a number from 0 to 1e9",
    |value, _| finite(value).filter(|glow| (0.0..=1e9).contains(glow)),
    Value::Number,
);

const STOPS: BasicType<f64> = BasicType::new(
    "a number of stops from -30 to 30",
    |value, _| finite(value).filter(|stops| stops.abs() <= 30.0),
    Value::Number,
);

const APERTURE: BasicType<f64> = BasicType::new(
    "a diameter from 0 to 1e15 metres",
    |value, _| finite(value).filter(|diameter| (0.0..=1e15).contains(diameter)),
    Value::Number,
);

const FOCUS: BasicType<Focus> = BasicType::new(
    "a distance, a point or a volume",
    |value, world| match value.number() {
        Some(_) => LENGTH.parse(value, world).map(Focus::Distance),
        None => ANCHOR.parse(value, world).map(Focus::On),
    },
    |focus| match focus {
        Focus::Distance(distance) => Value::Number(distance),
        Focus::On(anchor) => ANCHOR.to_value(anchor),
    },
);

const TONE: BasicType<Tone> = BasicType::new(
    "\"clip\" or \"film\"",
    |value, _| match value {
        Value::Text(name) if name == "clip" => Some(Tone::Clip),
        Value::Text(name) if name == "film" => Some(Tone::Film),
        _ => None,
    },
    |tone| Value::Text(if tone == Tone::Film { "film" } else { "clip" }.into()),
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    declare_materials(&mut Declarations::new(props));
    declare_lens(&mut Declarations::new(props));
}

fn declare_materials(table: &mut Declarations<Volume>) {
    table
        .add("roughness", Optional(FRACTION), |v| Some(v.appearance.pbr.roughness(v.is_matte())))
        .set(|v, roughness| v.appearance_mut().pbr.roughness = roughness)
        .doc(
            "",
            "0.4; 1 for a plane or a sheet, and 0 for glass",
            "How much the surface blurs what it reflects or lets through: 0 is a mirror finish, and 1 is matt.",
            "roughness vol(b) = 0.1;",
        );
    table
        .add("metal", FRACTION, |v| v.appearance.pbr.metal())
        .set(|v, metal| v.appearance_mut().pbr.metal = Some(metal))
        .doc("", "0", "1 makes the volume a metal, whose reflection has its `color`.", "metal vol(b) = 1;");
    table
        .add("shine", FRACTION, |v| v.appearance.pbr.shine())
        .set(|v, shine| v.appearance_mut().pbr.shine = Some(shine))
        .doc(
            "",
            "1",
            "The strength of a non-metal's reflection. With 0 the surface is perfectly diffuse.",
            "shine vol(b) = 0;",
        );
    table
        .add("glass", Optional(REFRACTIVE_INDEX), |v| v.appearance.pbr.glass)
        .set(|v, index| v.appearance_mut().pbr.glass = index)
        .doc(
            "",
            "none",
            "Makes the volume clear, with this index of refraction: 1.33 for water, 1.5 for glass and 2.4 for diamond. A \
             `color` tints it.",
            "glass vol(b) = 1.5;",
        );
    table.add("glow", GLOW, |v| v.appearance.pbr.glow()).set(|v, glow| v.appearance_mut().pbr.glow = Some(glow)).doc(
        "",
        "0",
        "Makes the volume give out light: this many times its `color`, where 1 is as bright as a white `sky`.",
        "glow vol(b) = 5;",
    );
    table
        .add("shadow only", FLAG, |v| v.appearance.pbr.is_shadow_only())
        .set(|v, on| v.appearance_mut().pbr.is_shadow_only = Some(on))
        .doc(
            "",
            "0",
            "1 shows only the shadows that fall on the volume, over whatever is the background. On a transparent \
             background they become alpha.",
            "shadow only vol(b) = 1;",
        );
}

fn declare_lens(table: &mut Declarations<View>) {
    table.add("aperture", APERTURE, |view| view.lens.aperture).set(|view, diameter| view.lens.aperture = diameter).doc(
        "m",
        "0",
        "The diameter of the lens. The wider it is, the more it blurs what is nearer or farther than the `focus`.",
        "aperture view(camera) = 0.1;",
    );
    table.add("focus", Optional(FOCUS), |view| view.focus).set(|view, focus| view.focus = focus).doc(
        "m",
        "the aim",
        "What is sharp when there is an `aperture`: a distance from the eye, or a point or a volume.",
        "focus view(camera) = 3;",
    );
    table.add("shutter", FRACTION, |view| view.lens.shutter).set(|view, part| view.lens.shutter = part).doc(
        "",
        "0",
        "The part of the last frame's motion that is smeared. A film camera has 0.5.",
        "shutter view(camera) = 0.5;",
    );
    table.add("bloom", FRACTION, |view| view.lens.bloom).set(|view, bloom| view.lens.bloom = bloom).doc(
        "",
        "0",
        "The part of the light of bright things that spreads into a halo around them.",
        "bloom view(camera) = 0.2;",
    );
    table.add("exposure", STOPS, |view| view.lens.exposure).set(|view, stops| view.lens.exposure = stops).doc(
        "stops",
        "0",
        "Each stop doubles the light of the picture. A `background` stays as it is.",
        "exposure view(camera) = -1;",
    );
    table.add("tone", TONE, |view| view.lens.tone).set(|view, tone| view.lens.tone = tone).doc(
        "",
        "\"clip\"",
        "What becomes of light that is brighter than white: \"clip\" cuts it off, and \"film\" rolls it off softly.",
        "tone view(camera) = \"film\";",
    );
}
