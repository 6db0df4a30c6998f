//! The properties of an image's shifts and of its flow, which `declare` adds to the table.

use super::builder::{Declarations, PropBuilder};
use super::image::{BOUNDED_SPRING, COEFFICIENT, accept_pixels, edit_image, set_spring};
use super::types::*;
use super::{Conversion, PerPixel, Prop, PropTarget, Value};
use crate::base::math::Vec3;
use crate::canvas::{Image, Layer, MAX_MOVING_SIDE, MAX_VALUE, Picture, Plane, VectorLayer};
use crate::world::{Handle, World, WorldError};

/// As with colours, what a vector layer accepts depends on whether the target is one pixel or the whole image.
const VECTORS: BasicType<Value> = BasicType::new(
    "a vector within ±1e12, a closure |x, y| that gives one, or a picture with x in red and y in green",
    |value, _| Some(value.clone()),
    |value| value,
);

const CELL: BasicType<f64> =
    BasicType::new("a number of pixels, 1 or more", |value, _| finite(value).filter(|&x| x >= 1.0), Value::Number);

const ACCELERATION: BasicType<f64> =
    BasicType::new("a number within ±1e12", |value, _| finite(value).filter(|x| x.abs() <= MAX_VALUE), Value::Number);

fn check_size(world: &World, image: Handle) -> Result<(), String> {
    let longest = world.images[image].size().sides().into_iter().max().unwrap_or(0);
    if longest > MAX_MOVING_SIDE {
        return Err(format!("an image can flow or shift only if no side is longer than {MAX_MOVING_SIDE} pixels"));
    }
    Ok(())
}

fn add_vectors<'a>(
    table: &'a mut Declarations<Image>,
    words: &'static str,
    layer: VectorLayer,
) -> PropBuilder<'a, Image, BasicType<Value>> {
    let get = move |world: &World, target: PropTarget| {
        let image = world.get::<Image>(target.object)?;
        let (size, terms) = (image.size(), [0, 1].map(|axis| image.vector_terms(layer, axis)));
        Ok(if let Some(at) = target.pixel() {
            let [x, y] = terms.map(|[a, b]| f64::from(a.sample(size, at) + b.sample(size, at)));
            Value::Vector(Vec3::new(x, y, 0.0))
        } else {
            let [x, y] = terms.map(|[a, b]| a.plus(b));
            Value::picture(Picture { size, rgb: [x, y, Plane::ZERO], alpha: None })
        })
    };
    let entry = table.add_raw(words, VECTORS, Box::new(get)).conversion(Conversion::Pixels(PerPixel::Vector(layer)));
    entry.prop.set = Some(Box::new(move |prop, world, target, value| {
        world.get::<Image>(target.object)?;
        let refuse = |reason| WorldError::BadValue { place: prop.phrase(target), value: value.to_string(), reason };
        check_size(world, target.object).map_err(refuse)?;
        let vectors = match value {
            Value::Picture(_) | Value::Handle(_) if target.pixel().is_none() => value.clone(),
            _ if value.number() == Some(0.0) => value.clone(),
            _ => match vector(value).filter(|vector| vector.amax() <= MAX_VALUE) {
                Some(vector) => Value::Vector(vector),
                None if target.pixel().is_some() => return Err(refuse("expected a vector within ±1e12".into())),
                None => return Err(refuse(format!("expected {}", prop.expects))),
            },
        };
        let (area, Picture { rgb: [x, y, _], .. }) = accept_pixels(prop, world, target, &vectors)?;
        let layer = if world.in_frame { layer } else { layer.persistent() };
        Ok(edit_image(target, move |image| image.write_vectors(layer, area, [&x, &y])))
    }));
    entry
}

/// Adds a number for each pixel that can only be read. Read whole, it is a grey picture.
fn add_reading<'a>(
    table: &'a mut Declarations<Image>,
    words: &'static str,
    plane: fn(&Image) -> &Plane,
) -> PropBuilder<'a, Image, BasicType<f64>> {
    let get = move |world: &World, target: PropTarget| {
        let image = world.get::<Image>(target.object)?;
        Ok(match target.pixel() {
            Some(at) => Value::Number(plane(image).sample(image.size(), at).into()),
            None => Value::picture(Picture::grey(image.size(), plane(image).clone())),
        })
    };
    table.add_raw(words, NUMBER, Box::new(get)).conversion(Conversion::Pixels(PerPixel::Number(plane)))
}

fn check_switch(world: &World, image: Handle, is_on: &bool) -> Result<(), String> {
    if *is_on { check_size(world, image) } else { Ok(()) }
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Image>::new(props);
    declare_shift(table);
    declare_flow(table);
}

fn declare_shift(table: &mut Declarations<Image>) {
    table
        .add("dynamic shift", FLAG, |im| im.shift.is_dynamic())
        .set_checked(check_switch, |world, image, on| world.images[image].shift.set_dynamic(on))
        .doc("", "0", "1 lets springs pull each shifted pixel back to its home.", "dynamic shift image(im) = 1;");
    add_vectors(table, "shift", VectorLayer::Shift(Layer::Color)).doc(
        "pixels",
        "0",
        "How far each pixel is from its home, with y down. The image shows at p the colour at p − shift. `color` still \
         reads the colours unshifted, and `picture(im)` gives the look.",
        "shift image(im) = |x, y| vec(3 * sin(y / 5), 0);",
    );
    add_vectors(table, "speed shift", VectorLayer::Shift(Layer::Velocity)).doc(
        "pixels/s",
        "0",
        "How fast each pixel's shift changes.",
        "speed shift pixel(10, 10) image(im) = 500, 0;",
    );
    add_vectors(table, "force shift", VectorLayer::Shift(Layer::Force)).reset_early().doc(
        "",
        "0",
        "A force on dynamic shifts. It lasts as `force` does.",
        "force shift image(im) = 0, 50;",
    );
    table
        .add("spring shift", BOUNDED_SPRING, |im| (im.shift.springs.stiffness, Some(im.shift.springs.damping)))
        .set(|im, spring| set_spring(&mut im.shift.springs, spring))
        .doc(
            "",
            "10, 1",
            "The stiffness and damping of the spring that pulls each pixel toward its home.",
            "spring shift image(im) = 40, 2;",
        );
    table
        .add("tension shift", COEFFICIENT, |im| im.shift.springs.tension)
        .set(|im, tension| im.shift.springs.tension = tension)
        .doc(
            "",
            "3600",
            "The stiffness of the springs between the shifts of neighbouring pixels. A wobble travels √(tension / mass) \
             pixels a second.",
            "tension shift image(im) = 20000;",
        );
}

fn declare_flow(table: &mut Declarations<Image>) {
    table
        .add("dynamic flow", FLAG, |im| im.flow.is_dynamic())
        .set_checked(check_switch, |world, image, on| world.images[image].set_dynamic_flow(on))
        .doc(
            "",
            "0",
            "1 lets the flow obey the Navier–Stokes equations of an incompressible fluid. With 0 it stays as it is, and \
             still carries the colours.",
            "dynamic flow image(im) = 1;",
        );
    add_vectors(table, "flow", VectorLayer::Flow).doc(
        "pixels/s",
        "0",
        "The velocity of the fluid that carries the image's colours, with y down.",
        "flow image(im) = |x, y| vec(24 - y, x - 32);",
    );
    add_vectors(table, "force flow", VectorLayer::FlowForce).reset_early().doc(
        "pixels/s²",
        "0",
        "A force on a dynamic flow, whose density is 1. It lasts as `force` does.",
        "force flow image(im) = |x, y| vec(if abs(y - 24) < 4 { 100 } else { 0 }, 0);",
    );
    table
        .add("viscosity", COEFFICIENT, |im| im.flow.settings.viscosity)
        .set(|im, value| im.flow.settings.viscosity = value)
        .doc(
            "pixels²/s",
            "0",
            "The kinematic viscosity of a dynamic flow. The Reynolds number is a speed times a length, over this.",
            "viscosity image(im) = 20;",
        );
    table
        .add("damping flow", COEFFICIENT, |im| im.flow.settings.damping)
        .set(|im, value| im.flow.settings.damping = value)
        .doc("1/s", "0", "A dynamic flow dies away as exp(−damping · time).", "damping flow image(im) = 0.5;");
    table.add("swirl", FRACTION, |im| im.flow.settings.swirl).set(|im, value| im.flow.settings.swirl = value).doc(
        "",
        "0",
        "Vorticity confinement, which keeps the small eddies of a dynamic flow alive. It is for the look, and adds \
         energy that a real fluid would not have.",
        "swirl image(im) = 0.3;",
    );
    table.add("rise", ACCELERATION, |im| im.flow.settings.rise).set(|im, value| im.flow.settings.rise = value).doc(
        "pixels/s²",
        "0",
        "The upward acceleration of a dynamic flow for each unit of brightness times alpha. Smoke rises, and with a minus \
         sign, ink sinks.",
        "rise image(im) = 100;",
    );
    table.add("cell", CELL, Image::cell).set(|im, cell| im.flow.cell = Some(cell)).doc(
        "pixels",
        "1, or what keeps the grid within 512 × 512 cells",
        "The side of a cell of the grid on which a dynamic flow is solved. Larger cells are faster and give larger \
         eddies. The colours are always carried at full size.",
        "cell image(im) = 2;",
    );
    add_reading(table, "curl", Image::curl).doc(
        "1/s",
        "",
        "The vorticity of the flow, ∂v/∂x − ∂u/∂y. It is positive where the fluid turns clockwise on the screen.",
        "print(curl pixel(10, 10) image(im));",
    );
    add_reading(table, "pressure", Image::pressure).doc(
        "pixels²/s²",
        "",
        "The pressure of a dynamic flow. It is zero at a \"free\" border, and otherwise its mean is zero.",
        "print(pressure pixel(10, 10) image(im));",
    );
}
