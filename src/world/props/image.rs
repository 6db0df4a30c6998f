//! The properties of images, which `declare` adds to the table. Those with a value for each pixel are layers (four
//! channels) or masks (one number). `image_motion.rs` has those of shifts and flows.

use super::builder::{Declarations, PropBuilder};
use super::types::*;
use super::{AddMode, Change, Conversion, Getter, PerPixel, Prop, PropTarget, ShortNumber, Value};
use crate::canvas::{
    Area, Blend, Border, ChannelBounds, Channels, Color, Image, Layer, MAX_VALUE, Picture, Plane, Size, Springs,
};
use crate::world::{ObjectKind, World, WorldError};

const CHANNEL_CODES: [Channels; 4] = [Channels::None, Channels::Color, Channels::Alpha, Channels::All];
const CHANNELS: BasicType<Channels> = BasicType::new(
    "0 (none), 1 (red, green and blue), 2 (alpha) or 3 (all)",
    |value, _| match value {
        Value::Bool(on) => Some(CHANNEL_CODES[usize::from(*on)]),
        _ => CHANNEL_CODES.get(usize::try_from(value.integer()?).ok()?).copied(),
    },
    |channels| Value::Int(channels as i64),
);

const BORDER: Choice<Border> = Choice(&[("free", Border::Free), ("fixed", Border::Fixed), ("wrap", Border::Wrap)]);

const BLEND: Choice<Blend> = Choice(&[("over", Blend::Over), ("add", Blend::Add), ("multiply", Blend::Multiply)]);

/// The maximum stiffness, damping or tension. It keeps their product with any colour within the range of `f32`.
const MAX_COEFFICIENT: f64 = 1e18;

pub(super) const COEFFICIENT: BasicType<f64> = BasicType::new(
    "a number from 0 to 1e18",
    |value, _| finite(value).filter(|x| (0.0..=MAX_COEFFICIENT).contains(x)),
    Value::Number,
);

pub(super) const BOUNDED_SPRING: BasicType<(f64, Option<f64>)> = BasicType::new(
    "a stiffness from 0 to 1e18, and a damping",
    |value, world| SPRING.parse(value, world).filter(|(k, c)| k.max(c.unwrap_or(0.0)) <= MAX_COEFFICIENT),
    |spring| SPRING.to_value(spring),
)
.with_add_mode(AddMode::Pair);

pub(super) fn set_spring(springs: &mut Springs, (stiffness, damping): (f64, Option<f64>)) {
    (springs.stiffness, springs.damping) = (stiffness, damping.unwrap_or(springs.damping));
}

/// Parses a bound for each channel. One number applies to all four; a colour without alpha gives alpha the bound
/// `open`.
fn per_channel(value: &Value, open: f64) -> Option<[f64; 4]> {
    let color = unbounded_color(value)?;
    Some([0, 1, 2, 3].map(|channel| color.channel(channel).or(value.number()).unwrap_or(open)))
}

fn show_channels(levels: [f64; 4]) -> Value {
    if levels == [levels[0]; 4] { Value::Number(levels[0]) } else { Value::Color(Color::rgba(levels)) }
}

fn bounds(value: &Value, is_symmetric: bool) -> Option<ChannelBounds> {
    let bounds = match value.items() {
        [low, high] => {
            ChannelBounds { low: per_channel(low, f64::NEG_INFINITY)?, high: per_channel(high, f64::INFINITY)? }
        }
        _ if is_symmetric => {
            per_channel(value, f64::INFINITY).map(|high| ChannelBounds { low: high.map(|x| -x), high })?
        }
        _ => return None,
    };
    bounds
        .low
        .iter()
        .zip(bounds.high)
        .all(|(&low, high)| low <= high && low <= MAX_VALUE && high >= -MAX_VALUE)
        .then_some(bounds)
}

fn show_range(ChannelBounds { low, high }: ChannelBounds) -> Value {
    Value::List(vec![show_channels(low), show_channels(high)])
}

const RANGE: BasicType<ChannelBounds> =
    BasicType::new("a min and a max above it, as numbers or colours", |value, _| bounds(value, false), show_range);
const LIMIT_OR_RANGE: BasicType<ChannelBounds> = BasicType::new(
    "a cap of 0 or more, or a min and a max, as numbers or colours",
    |value, _| bounds(value, true),
    |bounds| if bounds.low == bounds.high.map(|x| -x) { show_channels(bounds.high) } else { show_range(bounds) },
);

/// Converts a value to a picture. An image gives its current look, and a colour fills a picture of the given `size`.
pub fn picture_of(value: &Value, world: &World, size: Size) -> Option<Picture> {
    match value {
        Value::Picture(picture) => Some(Picture::clone(picture)),
        Value::Handle(_) => Some(world.images[object(ObjectKind::Image, value, world)?].look()),
        _ => Some(Picture::filled(size, COLOR.parse(value, world)?)),
    }
}

/// The type of a per-pixel property. Only its description is used, because what such a property accepts depends on
/// whether the target is one pixel or the whole image. `accept_pixels` does the parsing.
const PIXELS: BasicType<Value> = BasicType::new(
    "a number within ±1e12, a colour, a picture, an image or a closure |x, y|",
    |value, _| Some(value.clone()),
    |value| value,
);

/// Checks a write to a per-pixel property. Returns the area that `target` covers, and `value` as a picture of the
/// image's size.
pub(super) fn accept_pixels(
    prop: &Prop,
    world: &World,
    target: PropTarget,
    value: &Value,
) -> Result<(Area, Picture), WorldError> {
    let size = world.get::<Image>(target.object)?.size();
    if let Some(at) = target.pixel() {
        let (last_x, last_y) = (size.width - 1, size.height - 1);
        let outside = || {
            WorldError::Invalid(format!(
                "{} is beyond the edge: x runs from 0 to {last_x}, and y to {last_y}",
                prop.phrase(target)
            ))
        };
        let pixel = size.pixel_at(at).ok_or_else(outside)?;
        return Ok((Area::Pixel(pixel), Picture::filled(size, COLOR.accept(value, world, || prop.phrase(target))?)));
    }
    let picture = picture_of(value, world, size)
        .ok_or_else(|| bad_value(prop.phrase(target), value, world, &prop.expects, COLOR.names()))?;
    if let Some(([x, y], level)) = picture.find_out_of_range() {
        let (target, value) = (prop.phrase(target), format!("{} at pixel ({x}, {y})", ShortNumber(level.into())));
        return Err(WorldError::BadValue {
            place: target,
            value,
            reason: "expected finite numbers, no larger than 1e12".into(),
        });
    }
    Ok((Area::Whole, picture.stretched(size)))
}

pub(super) fn edit_image(target: PropTarget, edit: impl FnOnce(&mut Image) + 'static) -> Change {
    Box::new(move |world| world.images.get_mut(target.object).map_or((), edit))
}

fn layer_getter(layer: Layer) -> Getter {
    Box::new(move |world, target| {
        let image = world.get::<Image>(target.object)?;
        Ok(match target.pixel() {
            Some(at) => Value::Color(Color::rgba([0, 1, 2, 3].map(|channel| image.sample(layer, channel, at)))),
            None => Value::picture(image.read(layer)),
        })
    })
}

fn add_layer<'a>(
    table: &'a mut Declarations<Image>,
    words: &'static str,
    layer: Layer,
) -> PropBuilder<'a, Image, BasicType<Value>> {
    let entry =
        table.add_raw(words, PIXELS, layer_getter(layer)).conversion(Conversion::Pixels(PerPixel::Color(layer)));
    entry.prop.get_written = (layer == Layer::Acc).then(|| layer_getter(Layer::PersistentAcc));
    entry.prop.set = Some(Box::new(move |prop, world, target, value| {
        let (area, values) = accept_pixels(prop, world, target, value)?;
        let layer = if layer == Layer::Force && !world.in_frame { Layer::PersistentForce } else { layer };
        Ok(edit_image(target, move |image| image.write(layer, area, &values)))
    }));
    entry
}

/// A property with one number per pixel, for all channels. A colour counts by its brightness.
struct Mask {
    get: fn(&Image) -> &Plane,
    set: fn(&mut Image, Area, Plane),
    /// Whether a mask that is the same in every pixel is read as one number rather than as a picture.
    reads_flat: bool,
    /// The smallest allowed value. With `None` the range is 0..1: a picture is clamped to it, and a single number
    /// outside it is an error.
    min: Option<f32>,
}

fn add_mask<'a>(
    table: &'a mut Declarations<Image>,
    words: &'static str,
    mask: Mask,
) -> PropBuilder<'a, Image, BasicType<Value>> {
    let get = move |world: &World, target: PropTarget| {
        let image = world.get::<Image>(target.object)?;
        // Convert through the shortest decimal form, so that a script that wrote 0.1 reads 0.1 back from the `f32`.
        let number = |level: f32| Value::Number(level.to_string().parse().unwrap_or(level.into()));
        Ok(match (target.pixel(), (mask.get)(image)) {
            (Some(at), plane) => number(plane.sample(image.size(), at)),
            (None, plane) if mask.reads_flat && plane.values().iter().all(|&level| level == plane.at(0)) => {
                number(plane.at(0))
            }
            (None, plane) => Value::picture(Picture::grey(image.size(), plane.clone())),
        })
    };
    let entry = table.add_raw(words, PIXELS, Box::new(get)).conversion(Conversion::Pixels(PerPixel::Mask));
    entry.prop.set = Some(Box::new(move |prop, world, target, value| {
        let value = if let Value::Bool(on) = value { &Value::Int((*on).into()) } else { value };
        let (area, values) = accept_pixels(prop, world, target, value)?;
        let mut plane = values.brightness();
        let lowest = plane.values().iter().copied().fold(f32::INFINITY, f32::min);
        let bad_value_error = |reason: &str| {
            let value = value
                .number()
                .map_or_else(|| format!("{} in any pixel", ShortNumber(lowest.into())), |_| value.to_string());
            WorldError::BadValue { place: prop.phrase(target), value, reason: reason.into() }
        };
        match mask.min {
            Some(min) if lowest < min => return Err(bad_value_error("expected a number above 0, at least 1e-12")),
            Some(_) => {}
            None if value.number().is_some_and(|x| !(0.0..=1.0).contains(&x)) => {
                return Err(bad_value_error("expected a number from 0 to 1"));
            }
            None => plane = Plane::zip([&plane], |[level]| level.clamp(0.0, 1.0)),
        }
        Ok(edit_image(target, move |image| (mask.set)(image, area, plane)))
    }));
    entry
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Image>::new(props);
    declare_layers(table);
    declare_dynamics(table);
    const SIZE: BasicType<Size> = BasicType::new(
        "",
        |_, _| None,
        |size| Value::List([size.width, size.height].map(|n| Value::Int(n as i64)).into()),
    );
    table.add("dim", SIZE, Image::size).doc(
        "pixels",
        "",
        "The image's width and height, as an array.",
        "print(dim image(im));",
    );
    table.add("width", INTEGER, |im| im.size().width as i64).doc("pixels", "", "Its width.", "print(im.width);");
    table.add("height", INTEGER, |im| im.size().height as i64).doc("pixels", "", "Its height.", "print(im.height);");
    table.add("refract", NUMBER, |im| im.refract).set(|im, refract| im.refract = refract).doc(
        "pixels",
        "0",
        "Unless it is 0, the image shows its rest colours as if through rippling water: each point is shifted by \
         `refract` times the slope of the displacement there. Slopes are small, so try 100.",
        "refract image(im) = 100;",
    );
    table.add("smooth", BOOL, |im| im.is_smooth).set(|im, on| im.is_smooth = on).doc(
        "",
        "true",
        "Whether the pixels blend into each other where the image is drawn enlarged. If not, they show as squares, as a \
         sprite's do.",
        "smooth image(im) = false;",
    );
    table.add("opacity", FRACTION, |im| im.opacity).set(|im, opacity| im.opacity = opacity).doc(
        "",
        "1",
        "A factor on the image's alpha when it is displayed. 0 makes it invisible.",
        "opacity image(im) = 0.5;",
    );
    table.add("blend", BLEND, |im| im.blend).set(|im, blend| im.blend = blend).doc(
        "",
        "\"over\"",
        "How the image is laid on the layers under it in `display`. \"over\" covers them, \"add\" adds its light to \
         theirs, and \"multiply\" darkens them as a filter or an ink does.",
        "blend image(im) = \"add\";",
    );
}

fn declare_layers(table: &mut Declarations<Image>) {
    add_layer(table, "color", Layer::Color).doc(
        "",
        "black",
        "The colour of each pixel. Writing to a dynamic channel moves it away from its rest colour, to which it then \
         springs back. Writing to any other channel changes it permanently.",
        "color image(im) = |x, y| hsv(x / im.width, 0.6, 1);",
    );
    table.add("dynamic", CHANNELS, Image::dynamic).set(Image::set_dynamic).doc(
        "",
        "0",
        "Which channels are pulled by the image's springs. The other channels change only by their `speed` and `acc`. \
         A channel that is switched off stops moving.",
        "dynamic image(im) = 1;",
    );
    add_layer(table, "picture", Layer::Picture).doc(
        "",
        "",
        "The rest colours, like `rest`, except that writing moves the colours by the same amount. The ripples are thus \
         kept, and a film can play under them.",
        "picture image(im) = \"teal\";",
    );
    add_layer(table, "rest", Layer::Rest).doc(
        "",
        "its colours",
        "The colours toward which the springs pull the pixels. Writing them does not change `color` at once; the \
         pixels then swing over to the new colours.",
        "rest image(im) = \"white\";",
    );
    add_layer(table, "speed", Layer::Velocity).doc(
        "1/s",
        "0",
        "How fast each channel changes.",
        "speed pixel(10, 10) image(im) = 5;",
    );
    add_layer(table, "acc", Layer::Acc).doc(
        "1/s²",
        "0",
        "Reading gives each channel's whole acceleration over the last frame. Writing sets a constant acceleration, \
         which acts until it is changed.",
        "acc image(im) = 0, 0.5, 0;",
    );
    add_layer(table, "force", Layer::Force).reset_early().doc(
        "",
        "0",
        "A force on the dynamic channels. If it is written outside the frame loop, it acts until it is changed. If it \
         is written in F2, it acts for that frame only.",
        "fn F2() { force pixel(32, 24) image(im) = 2000 * sin(20 * time); }",
    );
    add_mask(table, "pin", Mask { get: Image::pin, set: Image::set_pin, reads_flat: false, min: None }).doc(
        "",
        "0",
        "How firmly each pixel is held at its rest colour. 0 leaves it free, and 1 holds it still, even under a brush. \
         With a value in between, the pixel loses that fraction of its motion sixty times a second. A pixel with 1 is \
         never shifted, and keeps the `flow` that was written there: it is a wall, a moving lid or an inlet.",
        "pin image(im) = |x, y| if x < 8 { 1 } else { 0 };",
    );
    let mass = Mask { get: |im| &im.mass, set: Image::set_mass, reads_flat: true, min: Some(1e-12) };
    add_mask(table, "mass", mass).doc(
        "",
        "1",
        "The mass of each pixel, for all its channels. Waves are slower where it is greater.",
        "mass image(im) = |x, y| 1 + x / 16;",
    );
}

fn declare_dynamics(table: &mut Declarations<Image>) {
    table
        .add("spring", BOUNDED_SPRING, |im| (im.springs.stiffness, Some(im.springs.damping)))
        .set(|im, spring| set_spring(&mut im.springs, spring))
        .doc(
            "",
            "10, 1",
            "The stiffness and damping of the spring that pulls each pixel toward its rest colour.",
            "spring image(im) = 20, 0.5;",
        );
    table.add("tension", COEFFICIENT, |im| im.springs.tension).set(|im, tension| im.springs.tension = tension).doc(
        "",
        "3600",
        "The stiffness of the springs between neighbouring pixels. A wave travels √(tension / mass) pixels a second.",
        "tension image(im) = 10000;",
    );
    table.add("border", BORDER, |im| im.border).set(|im, border| im.border = border).doc(
        "",
        "\"free\"",
        "What happens at the edges of the image. With \"free\" the edges can move, and with \"fixed\" they are held at \
         rest; both reflect waves. With \"wrap\" a wave that leaves on one side comes back in on the other. For a flow, \
         \"free\" is open, at zero pressure, and \"fixed\" is a wall.",
        "border image(im) = \"wrap\";",
    );
    table
        .add("limit speed", Optional(LIMIT_OR_RANGE), |im| im.speed_limit)
        .set(|im, limit| im.speed_limit = limit)
        .doc(
            "1/s",
            "none",
            "Keeps the speed of each channel within a cap, or between a min and a max.",
            "limit speed image(im) = 0.25;",
        );
    table.add("limit acc", Optional(LIMIT_OR_RANGE), |im| im.acc_limit).set(|im, limit| im.acc_limit = limit).doc(
        "1/s²",
        "none",
        "Keeps the acceleration of each channel within a cap, or between a min and a max.",
        "limit acc image(im) = 2;",
    );
    table.add("limit color", Optional(RANGE), |im| im.color_limit).set(|im, limit| im.color_limit = limit).doc(
        "",
        "none",
        "Keeps each channel between a min and a max. A channel that reaches one of them loses its speed. An alpha \
         channel that does not move is left as it is.",
        "limit color image(im) = 0, 1;",
    );
}
