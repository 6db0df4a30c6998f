//! Makes `Picture` a Rhai type, with properties and arithmetic (`register`), blends pictures (`mix`), and
//! reads the arguments that words about pictures share.

use super::super::convert::{handle_of, to_value};
use super::super::session::Session;
use super::super::{Outcome, fail, kernel};
use super::Call;
use super::values::OPERATORS;
use crate::base::suggest::did_you_mean;
use crate::canvas::{ALPHA, Color, Picture, Size, Statistic};
use crate::world::props::types::{BasicType, COUNT, IMAGE, ValueType, vector};
use crate::world::props::{Value, picture_of};
use rhai::{Dynamic, Engine, FnPtr, INT, ImmutableString, NativeCallContext};
use std::rc::Rc;

const CHANNELS: [&str; 4] = ["r", "g", "b", "a"];

pub const SIDE: BasicType<u64> = BasicType::new(
    "a whole number of pixels, 1 or more",
    |value, world| COUNT.parse(value, world).filter(|&n| n > 0),
    |n| COUNT.to_value(n),
);

pub fn size(call: &Call, width: &Value, height: &Value) -> Outcome<Size> {
    Size::new(call.accept(width, "width", SIDE)?, call.accept(height, "height", SIDE)?).map_err(fail)
}

/// Returns an argument that must be a picture, or an image, which gives its current colours.
pub fn argument(call: &Call, index: usize) -> Outcome<Picture> {
    match call.value(index) {
        Value::Picture(picture) => Ok(*picture),
        Value::Handle(_) => {
            let image = call.get(index, "picture", IMAGE)?;
            Ok(call.session.world().images[image].look())
        }
        other => Err(fail(format!(
            "the picture of `{}` cannot be {other}: expected a picture or an image",
            call.word.name()
        ))),
    }
}

/// Converts anything that can fill an image to a picture. `size` is used for values that have no size of their own,
/// such as a colour or a closure.
fn operand(session: &Session, context: &NativeCallContext, value: &Dynamic, size: Size) -> Outcome<Picture> {
    if let Some(closure) = value.read_lock::<FnPtr>() {
        return kernel::paint(session, context, &closure, size, || None);
    }
    let value = to_value(value);
    // Two numbers are a vector, as a picture of a flow or of shifts holds.
    let value = vector(&value).map_or(value, Value::Vector);
    picture_of(&value, &session.world(), size).ok_or_else(|| {
        fail(format!(
            "{value} cannot be combined with a picture: expected a number, a colour, a picture, an image or a closure"
        ))
    })
}

/// Whether the value is a picture, or a handle, which may be that of an image.
pub fn is_picture(value: &Dynamic) -> bool {
    value.is::<Picture>() || handle_of(value).is_some()
}

/// Computes `mix(a, b, mask)`, at the size of the first argument that is a picture or an image.
pub fn mix(call: &Call) -> Outcome {
    let one = Size { width: 1, height: 1 };
    let sized = call.arguments.iter().find(|argument| is_picture(argument)).ok_or_else(|| call.usage_error())?;
    let size = operand(call.session, call.context, sized, one)?.size;
    let get = |index: usize| operand(call.session, call.context, call.arguments[index], size);
    Ok(Dynamic::from(get(0)?.mix(&get(1)?, &get(2)?)))
}

fn property(picture: &Picture, name: &str) -> Outcome {
    let (width, height) = (picture.size.width as INT, picture.size.height as INT);
    Ok(match (name, CHANNELS.iter().position(|channel| *channel == name)) {
        (_, Some(channel)) => Dynamic::from(Picture::grey(picture.size, picture.planes()[channel].clone())),
        ("min", _) => Dynamic::from(picture.statistic(Statistic::Min)),
        ("max", _) => Dynamic::from(picture.statistic(Statistic::Max)),
        ("mean", _) => Dynamic::from(picture.statistic(Statistic::Mean)),
        ("width", _) => width.into(),
        ("height", _) => height.into(),
        ("dim", _) => vec![width, height].into(),
        _ => {
            return Err(fail(format!(
                "a picture has no property `{name}`{}",
                did_you_mean(name, ["min", "max", "mean", "width", "height", "dim"])
            )));
        }
    })
}

pub fn register(engine: &mut Engine, session: &Rc<Session>) {
    engine.register_type_with_name::<Picture>("picture");
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |picture: Picture| Value::picture(picture).to_string());
    }
    engine.register_indexer_get(|picture: &mut Picture, name: ImmutableString| property(picture, &name));
    for (channel, name) in CHANNELS.into_iter().enumerate() {
        let s = session.clone();
        engine.register_set(
            name,
            move |context: NativeCallContext, picture: &mut Picture, value: Dynamic| -> Outcome<()> {
                let plane = operand(&s, &context, &value, picture.size)?.stretched(picture.size).brightness();
                if channel == ALPHA {
                    picture.alpha = Some(plane)
                } else {
                    picture.rgb[channel] = plane
                }
                Ok(())
            },
        );
    }
    for (symbol, op) in OPERATORS {
        let apply = move |a: &Picture, b: &Picture| a.apply(op, b);
        let s = session.clone();
        engine.register_fn(symbol, move |context: NativeCallContext, a: Picture, b: Dynamic| {
            operand(&s, &context, &b, a.size).map(|b| apply(&a, &b))
        });
        engine.register_fn(symbol, move |a: Color, b: Picture| apply(&Picture::filled(b.size, a), &b));
        engine.register_fn(symbol, move |a: f64, b: Picture| apply(&Picture::filled(b.size, Color::grey(a)), &b));
        engine
            .register_fn(symbol, move |a: INT, b: Picture| apply(&Picture::filled(b.size, Color::grey(a as f64)), &b));
    }
    engine.register_fn("-", |picture: Picture| {
        picture.combine(&Picture::filled(picture.size, Color::grey(-1.0)), |a, b| a * b)
    });
}
