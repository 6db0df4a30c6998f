//! The properties of liquids, sand and taps, which `declare` adds to the table. `extend` then adapts other properties to
//! them, and refuses those that mean nothing for them.

use super::builder::Declarations;
use super::types::*;
use super::{Prop, PropTarget, Setter, Value};
use crate::world::{MediumKind, ObjectKind, Volume, World, WorldError};

const REPOSE: BasicType<f64> = BasicType::new(
    "an angle from 0 to 1.4 radians",
    |value, _| finite(value).filter(|angle| (0.0..=1.4).contains(angle)),
    Value::Number,
);

const VISCOSITY: BasicType<f64> = BasicType::new(
    "a viscosity from 0 to 1e9 Pa·s",
    |value, _| finite(value).filter(|viscosity| (0.0..=1e9).contains(viscosity)),
    Value::Number,
);

/// These need a lasting shape, or particles that are seen and collide one by one.
const NOT_FOR_MEDIA: [&str; 17] = [
    "spring",
    "spring ang",
    "spring rota",
    "pressure",
    "tear",
    "envelope",
    "divisions",
    "elasticity",
    "cell",
    "plastic",
    "damping elastic",
    "radius",
    "collision self",
    "blend",
    "trail each",
    "buoyancy",
    "texture",
];

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    table.add_in_world("grain", LENGTH, |v, _| Some(v.medium()?.grain)).doc(
        "m",
        "what gives about 30,000 particles",
        "The distance between the particles of a liquid or of sand. It is an option of `liquid` and `sand`.",
        "print(grain vol(liquid(#{ grain: 0.02 })));",
    );
    table
        .add_in_world("viscosity", VISCOSITY, |v, _| match v.medium()?.kind {
            MediumKind::Liquid { viscosity } => Some(viscosity),
            MediumKind::Sand { .. } => None,
        })
        .set(|v, viscosity| v.medium_mut().into_iter().for_each(|it| it.kind = MediumKind::Liquid { viscosity }))
        .doc("Pa·s", "0.001", "The dynamic viscosity of a liquid. 10 is honey.", "viscosity vol(liquid()) = 10;");
    table
        .add_in_world("repose", REPOSE, |v, _| match v.medium()?.kind {
            MediumKind::Sand { repose } => Some(repose),
            MediumKind::Liquid { .. } => None,
        })
        .set(|v, repose| v.medium_mut().into_iter().for_each(|it| it.kind = MediumKind::Sand { repose }))
        .doc("rad", "0.55", "The steepest slope at which sand stands.", "repose vol(sand()) = 0.7;");
}

pub(super) fn extend(props: &mut [Prop]) {
    for prop in props.iter_mut().filter(|prop| prop.kind == ObjectKind::Volume) {
        match prop.words {
            words if NOT_FOR_MEDIA.contains(&words) => {
                refuse(prop, |volume| volume.medium().is_some(), "liquids and sand do not have this property");
                refuse_per_vertex(prop);
            }
            "mass" => {
                refuse(prop, Volume::is_empty_medium, "it is empty; set its `density`");
                refuse_per_vertex(prop);
                read_instead(prop, |_, volume| volume.is_empty_medium().then_some(0.0));
            }
            "life" | "spread" => {
                refuse(prop, |volume| volume.tap().is_some(), "a tap sends out a straight, lasting jet")
            }
            "rate" => extend_rate_to_taps(prop),
            _ => {}
        }
    }
}

fn bad_value(prop: &Prop, target: PropTarget, value: &Value, reason: &str) -> WorldError {
    WorldError::BadValue { place: prop.phrase(target), value: value.to_string(), reason: reason.into() }
}

fn guarded(set: Setter, applies: fn(&Volume) -> bool, reason: &'static str) -> Setter {
    Box::new(move |prop, world, target, value| match applies(world.get(target.object)?) {
        true => Err(bad_value(prop, target, value, reason)),
        false => set(prop, world, target, value),
    })
}

/// Refuses to write the property of the volumes to which `applies` applies.
fn refuse(prop: &mut Prop, applies: fn(&Volume) -> bool, reason: &'static str) {
    prop.set = prop.set.take().map(|set| guarded(set, applies, reason));
    if let Some(set) = prop.set_directly.take() {
        prop.set_directly =
            Some(Box::new(move |prop, world, target, value| match applies(world.get(target.object)?) {
                true => Err(bad_value(prop, target, value, reason)),
                false => set(prop, world, target, value),
            }));
    }
}

fn refuse_per_vertex(prop: &mut Prop) {
    if let Some(mut accessors) = prop.per_vertex.take() {
        let reason = "the particles of a liquid or of sand are all alike";
        accessors.set = guarded(accessors.set, |volume| volume.medium().is_some(), reason);
        prop.per_vertex = Some(accessors);
    }
}

/// Lets the property read what `special` gives, wherever that gives a number.
fn read_instead(prop: &mut Prop, special: fn(&World, &Volume) -> Option<f64>) {
    let usual = std::mem::replace(&mut prop.get, Box::new(|_, _| Ok(Value::None)));
    prop.get = Box::new(move |world, target| match special(world, world.get(target.object)?) {
        Some(number) => Ok(Value::Number(number)),
        None => usual(world, target),
    });
}

fn extend_rate_to_taps(prop: &mut Prop) {
    read_instead(prop, |world, volume| Some(if volume.tap()?.is_open { world.tap_rate(volume) } else { 0.0 }));
    let Some(usual) = prop.set.take() else { return };
    prop.set_directly = None;
    prop.set = Some(Box::new(move |prop, world, target, value| {
        if world.get::<Volume>(target.object)?.tap().is_none() {
            return usual(prop, world, target, value);
        }
        let rate = NOT_NEGATIVE.accept(value, world, || prop.phrase(target))?;
        Ok(Box::new(move |world: &mut World| world.set_tap_rate(target.object, rate)))
    }));
}
