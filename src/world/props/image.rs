//! The properties of images.

use super::builder::{Declarations, Entry};
use super::types::*;
use super::{Addend, Change, Getter, Holds, Place, Prop, Short, Value};
use crate::canvas::{Area, Border, Bounds, Channels, Color, Image, Layer, MAX_VALUE, Picture, Plane, Size};
use crate::world::{Kind, Refusal, World};

const CHANNEL_CODES: [Channels; 4] = [Channels::None, Channels::Color, Channels::Alpha, Channels::All];
const CHANNELS: Plain<Channels> = Plain::new(
    "0 (none), 1 (red, green and blue), 2 (alpha) or 3 (all)",
    |value, _| match value {
        Value::Bool(on) => Some(CHANNEL_CODES[usize::from(*on)]),
        _ => CHANNEL_CODES.get(usize::try_from(value.whole()?).ok()?).copied(),
    },
    |channels| Value::Int(channels as i64),
);

const BORDER: Choice<Border> = Choice(&[("free", Border::Free), ("fixed", Border::Fixed), ("wrap", Border::Wrap)]);

/// The greatest stiffness, damping or tension, which keeps their products with any colour within `f32`.
const MAX_COEFFICIENT: f64 = 1e18;

const COEFFICIENT: Plain<f64> = Plain::new(
    "a number from 0 to 1e18",
    |value, _| finite(value).filter(|x| (0.0..=MAX_COEFFICIENT).contains(x)),
    Value::Number,
);

pub(super) const BOUNDED_SPRING: Plain<(f64, Option<f64>)> = Plain::new(
    "a stiffness from 0 to 1e18, and a damping",
    |value, world| SPRING.parse(value, world).filter(|(k, c)| k.max(c.unwrap_or(0.0)) <= MAX_COEFFICIENT),
    |spring| SPRING.show(spring),
)
.adding(Addend::Pair);

/// One number bounds all four channels; a colour without alpha leaves alpha at `open`.
fn per_channel(value: &Value, open: f64) -> Option<[f64; 4]> {
    let color = unbounded_color(value)?;
    Some([0, 1, 2, 3].map(|channel| color.channel(channel).or(value.number()).unwrap_or(open)))
}

fn show_channels(levels: [f64; 4]) -> Value {
    if levels == [levels[0]; 4] { Value::Number(levels[0]) } else { Value::Color(Color::rgba(levels)) }
}

fn bounds(value: &Value, is_symmetric: bool) -> Option<Bounds> {
    let bounds = match value.items() {
        [low, high] => Bounds { low: per_channel(low, f64::NEG_INFINITY)?, high: per_channel(high, f64::INFINITY)? },
        _ if is_symmetric => per_channel(value, f64::INFINITY).map(|high| Bounds { low: high.map(|x| -x), high })?,
        _ => return None,
    };
    bounds
        .low
        .iter()
        .zip(bounds.high)
        .all(|(&low, high)| low <= high && low <= MAX_VALUE && high >= -MAX_VALUE)
        .then_some(bounds)
}

fn show_range(Bounds { low, high }: Bounds) -> Value {
    Value::List(vec![show_channels(low), show_channels(high)])
}

const RANGE: Plain<Bounds> =
    Plain::new("a min and a max above it, as numbers or colours", |value, _| bounds(value, false), show_range);
const CAP_OR_RANGE: Plain<Bounds> = Plain::new(
    "a cap of 0 or more, or a min and a max, as numbers or colours",
    |value, _| bounds(value, true),
    |bounds| if bounds.low == bounds.high.map(|x| -x) { show_channels(bounds.high) } else { show_range(bounds) },
);

/// A picture, or an image's colours as they are now, or one colour all over at `size`.
pub fn picture_of(value: &Value, world: &World, size: Size) -> Option<Picture> {
    match value {
        Value::Picture(picture) => Some(Picture::clone(picture)),
        Value::Handle(_) => Some(world.images[object(Kind::Image, value, world)?].read(Layer::Color)),
        _ => Some(Picture::filled(size, COLOR.parse(value, world)?)),
    }
}

/// Only its description is used: what a pixel property takes depends on the place.
const PIXELS: Plain<Value> = Plain::new(
    "a number within ±1e12, a colour, a picture, an image or a closure |x, y|",
    |value, _| Some(value.clone()),
    |value| value,
);

/// The area that `place` means, and `value` at the image's size.
fn accept_pixels(prop: &Prop, world: &World, place: Place, value: &Value) -> Result<(Area, Picture), Refusal> {
    let size = world.get::<Image>(place.object)?.size();
    if let Some(at) = place.pixel() {
        let (last_x, last_y) = (size.width - 1, size.height - 1);
        let outside = || {
            Refusal::Unfit(format!(
                "{} is beyond the edge: x runs from 0 to {last_x}, and y to {last_y}",
                prop.phrase(place)
            ))
        };
        let pixel = size.pixel_at(at).ok_or_else(outside)?;
        return Ok((Area::Pixel(pixel), Picture::filled(size, COLOR.accept(value, world, || prop.phrase(place))?)));
    }
    let picture = picture_of(value, world, size)
        .ok_or_else(|| refuse(prop.phrase(place), value, world, &prop.expects, COLOR.names()))?;
    if let Some(([x, y], level)) = picture.find_unfit() {
        let (place, value) = (prop.phrase(place), format!("{} at pixel ({x}, {y})", Short(level.into())));
        return Err(Refusal::BadValue { place, value, reason: "expected finite numbers, no larger than 1e12".into() });
    }
    Ok((Area::Whole, picture.stretched(size)))
}

fn edit_image(place: Place, edit: impl FnOnce(&mut Image) + 'static) -> Change {
    Box::new(move |world| world.images.get_mut(place.object).map_or((), edit))
}

fn layer_getter(layer: Layer) -> Getter {
    Box::new(move |world, place| {
        let image = world.get::<Image>(place.object)?;
        Ok(match place.pixel() {
            Some(at) => Value::Color(Color::rgba([0, 1, 2, 3].map(|channel| image.sample(layer, channel, at)))),
            None => Value::picture(image.read(layer)),
        })
    })
}

fn add_layer<'a>(
    table: &'a mut Declarations<Image>,
    words: &'static str,
    layer: Layer,
) -> Entry<'a, Image, Plain<Value>> {
    let entry = table.add_raw(words, PIXELS, layer_getter(layer)).holds(Holds::Pixels(Some(layer)));
    entry.prop.get_written = (layer == Layer::Acc).then(|| layer_getter(Layer::StandingAcc));
    entry.prop.set = Some(Box::new(move |prop, world, place, value| {
        let (area, values) = accept_pixels(prop, world, place, value)?;
        let layer = if layer == Layer::Force && !world.in_frame { Layer::StandingForce } else { layer };
        Ok(edit_image(place, move |image| image.write(layer, area, &values)))
    }));
    entry
}

/// A property with one number per pixel, for all channels. A colour counts by its brightness.
struct Mask {
    get: fn(&Image) -> &Plane,
    set: fn(&mut Image, Area, Plane),
    /// Whether it reads as a number while it is the same everywhere.
    reads_flat: bool,
    /// `None` clamps to 0..1 any picture, and checks a single number.
    least: Option<f32>,
}

fn add_mask<'a>(table: &'a mut Declarations<Image>, words: &'static str, mask: Mask) -> Entry<'a, Image, Plain<Value>> {
    let get = move |world: &World, place: Place| {
        let image = world.get::<Image>(place.object)?;
        // The shortest decimal of an f32 is the number that the script wrote.
        let number = |level: f32| Value::Number(level.to_string().parse().unwrap_or(level.into()));
        Ok(match (place.pixel(), (mask.get)(image)) {
            (Some(at), plane) => number(plane.sample(image.size(), at)),
            (None, plane) if mask.reads_flat && plane.values().iter().all(|&level| level == plane.at(0)) => {
                number(plane.at(0))
            }
            (None, plane) => Value::picture(Picture::grey(image.size(), plane.clone())),
        })
    };
    let entry = table.add_raw(words, PIXELS, Box::new(get)).holds(Holds::Pixels(None));
    entry.prop.set = Some(Box::new(move |prop, world, place, value| {
        let value = if let Value::Bool(on) = value { &Value::Int((*on).into()) } else { value };
        let (area, values) = accept_pixels(prop, world, place, value)?;
        let mut plane = values.brightness();
        let lowest = plane.values().iter().copied().fold(f32::INFINITY, f32::min);
        let refusal = |reason: &str| {
            let value =
                value.number().map_or_else(|| format!("{} in any pixel", Short(lowest.into())), |_| value.to_string());
            Refusal::BadValue { place: prop.phrase(place), value, reason: reason.into() }
        };
        match mask.least {
            Some(least) if lowest < least => return Err(refusal("expected a number above 0, at least 1e-12")),
            Some(_) => {}
            None if value.number().is_some_and(|x| !(0.0..=1.0).contains(&x)) => {
                return Err(refusal("expected a number from 0 to 1"));
            }
            None => plane = Plane::zip([&plane], |[level]| level.clamp(0.0, 1.0)),
        }
        Ok(edit_image(place, move |image| (mask.set)(image, area, plane)))
    }));
    entry
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Image>::new(props);
    declare_layers(table);
    declare_law(table);
    const SIZE: Plain<Size> =
        Plain::new("", |_, _| None, |size| Value::List([size.width, size.height].map(|n| Value::Int(n as i64)).into()));
    table.add("dim", SIZE, Image::size).doc(
        "pixels",
        "",
        "Its width and height, as an array.",
        "print(dim image(im));",
    );
    table.add("width", WHOLE, |im| im.size().width as i64).doc("pixels", "", "Its width.", "print(im.width);");
    table.add("height", WHOLE, |im| im.size().height as i64).doc("pixels", "", "Its height.", "print(im.height);");
    table.add("refract", NUMBER, |im| im.refract).set(|im, refract| im.refract = refract).doc(
        "pixels",
        "0",
        "Other than 0, shows the rest picture as through water: each point is shifted by `refract` times the slope of \
         the displacement there. Slopes are small, so try 100.",
        "refract image(im) = 100;",
    );
    table.add("opacity", FRACTION, |im| im.opacity).set(|im, opacity| im.opacity = opacity).doc(
        "",
        "1",
        "Multiplies its alpha in the display.",
        "opacity image(im) = 0.5;",
    );
}

fn declare_layers(table: &mut Declarations<Image>) {
    add_layer(table, "color", Layer::Color).doc(
        "",
        "black",
        "The colours. Writing displaces a dynamic channel, and repaints any other for good.",
        "color image(im) = |x, y| hsv(x / im.width, 0.6, 1);",
    );
    table.add("dynamic", CHANNELS, Image::dynamic).set(Image::set_dynamic).doc(
        "",
        "0",
        "Which channels obey the springs. The others move by their `speed` and `acc` alone; a channel that is switched \
         off stops.",
        "dynamic image(im) = 1;",
    );
    add_layer(table, "picture", Layer::Picture).doc(
        "",
        "",
        "The rest colours, written so that the displacement is kept: a film can play under the ripples.",
        "picture image(im) = \"teal\";",
    );
    add_layer(table, "rest", Layer::Rest).doc(
        "",
        "its colours",
        "Where the springs pull. Writing it leaves the colour in place, which then swings over.",
        "rest image(im) = \"white\";",
    );
    add_layer(table, "speed", Layer::Speed).doc(
        "1/s",
        "0",
        "How fast each channel changes.",
        "speed pixel(10, 10) image(im) = 5;",
    );
    add_layer(table, "acc", Layer::Acc).doc(
        "1/s²",
        "0",
        "Read: the whole acceleration over the last frame. Written: a standing acceleration.",
        "acc image(im) = 0, 0.5, 0;",
    );
    add_layer(table, "force", Layer::Force).reset_early().doc(
        "",
        "0",
        "A force on the dynamic channels. Written outside the frame loop it stands; written in F2 it lasts for that frame.",
        "fn F2() { force pixel(32, 24) image(im) = 2000 * sin(20 * time); }",
    );
    add_mask(table, "pin", Mask { get: Image::pin, set: Image::set_pin, reads_flat: false, least: None }).doc(
        "",
        "0",
        "0 is free and 1 is held at rest, against brushes too. In between, a pixel loses that part of its motion sixty \
         times a second.",
        "pin image(im) = |x, y| if x < 8 { 1 } else { 0 };",
    );
    let mass = Mask { get: |im| &im.mass, set: Image::set_mass, reads_flat: true, least: Some(1e-12) };
    add_mask(table, "mass", mass).doc(
        "",
        "1",
        "The mass of each pixel, for all its channels. Waves are slower where it is greater.",
        "mass image(im) = |x, y| 1 + x / 16;",
    );
}

fn declare_law(table: &mut Declarations<Image>) {
    table
        .add("spring", BOUNDED_SPRING, |im| (im.stiffness, Some(im.damping)))
        .set(|im, (stiffness, damping)| (im.stiffness, im.damping) = (stiffness, damping.unwrap_or(im.damping)))
        .doc(
            "",
            "10, 1",
            "The stiffness and damping of each pixel's spring to its rest colour.",
            "spring image(im) = 20, 0.5;",
        );
    table.add("tension", COEFFICIENT, |im| im.tension).set(|im, tension| im.tension = tension).doc(
        "",
        "3600",
        "The stiffness of the springs between neighbours. A wave runs √(tension / mass) pixels a second.",
        "tension image(im) = 10000;",
    );
    table.add("border", BORDER, |im| im.border).set(|im, border| im.border = border).doc(
        "",
        "\"free\"",
        "What waves meet at the edge: a free end, a rim held at rest, or the other side.",
        "border image(im) = \"wrap\";",
    );
    table.add("limit speed", Optional(CAP_OR_RANGE), |im| im.speed_limit).set(|im, limit| im.speed_limit = limit).doc(
        "1/s",
        "none",
        "Bounds the speed of each channel.",
        "limit speed image(im) = 0.25;",
    );
    table.add("limit acc", Optional(CAP_OR_RANGE), |im| im.acc_limit).set(|im, limit| im.acc_limit = limit).doc(
        "1/s²",
        "none",
        "Bounds the acceleration of each channel.",
        "limit acc image(im) = 2;",
    );
    table.add("limit color", Optional(RANGE), |im| im.color_limit).set(|im, limit| im.color_limit = limit).doc(
        "",
        "none",
        "Bounds each channel, which stops dead there. It leaves alone an alpha that does not move.",
        "limit color image(im) = 0, 1;",
    );
}
