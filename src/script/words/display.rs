//! The words for the camera, the lights and the background, and for the lines, arrows and texts drawn over a frame.

use super::super::convert::from_handle;
use super::super::{Outcome, fail};
use super::objects::by_id;
use super::{Call, Word, marks, pictures, text, word};
use crate::canvas::{Panorama, Picture, Size};
use crate::output::terminal;
use crate::render::{self, RenderOptions};
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{AnnotationShape, Background, Light, ObjectKind, View};
use rhai::Dynamic;
use std::sync::Arc;

const SAMPLES: BasicType<u32> = BasicType::new(
    "a whole number from 1 to 65536",
    |value, _| value.integer()?.try_into().ok().filter(|count| (1..=render::MAX_SAMPLES).contains(count)),
    |count| Value::Int(count.into()),
);

pub const WORDS: &[Word] = &[
    word(
        &[
            "view(#{ eye, aim, fov, ortho, follow, spring })",
            "view(#{ aperture, focus, shutter, bloom, exposure, tone })",
            "view()",
            "view(())",
        ],
        0..=1,
        view,
        "Changes the camera, and returns its handle. The camera chooses by itself every option that it has not been \
         given. view(()) forgets all options, so that the camera is fully automatic again.",
        "view(#{ eye: [0, 2, 8], aim: [0, 1, 0] });",
    ),
    word(
        &["light(#{ direction or position, color })", "light(id)"],
        0..=1,
        light,
        "Adds a light: a sun if it has a `direction`, or a lamp if it has a `position`. The first light replaces the \
         built-in lighting, and the first eight cast shadows. With an id, returns the handle of that light.",
        "light(#{ direction: [1, -2, -1], color: \"#fff0dc\" });",
    ),
    word(
        &["background(color or image)", "background(())"],
        1..=4,
        background,
        "Sets what is drawn behind everything else: a colour, which may be \"transparent\", or an image, which is \
         stretched over the frame. background(()) returns to the default.",
        "background(\"midnightblue\");",
    ),
    word(
        &["sky(color or picture)", "sky(())"],
        1..=4,
        sky,
        "Lights the scene from all sides, and is seen behind it unless there is a `background`. A picture is a \
         panorama, twice as wide as it is high, whose middle lies toward -z. A scene with a sky has no built-in lighting \
         and no built-in floor. sky(()) takes it away.",
        "sky(picture(64, 32, |x, y| mix(\"skyblue\", \"white\", y / 16)));",
    ),
    word(
        &["samples(n)"],
        1..=1,
        |call| {
            let count = call.get(0, "count", SAMPLES)?;
            call.session.world_mut().render_settings.samples = Some(count);
            Ok(Dynamic::UNIT)
        },
        "Sets the number of paths that `yes rays` follows for each pixel, which is 64 at first. Four times as many take \
         four times as long, and halve the noise.",
        "samples(256);",
    ),
    word(
        &["line(p, q, #{ color, width })"],
        2..=3,
        |call| {
            let ends = [call.get(0, "start", ANCHOR)?, call.get(1, "end", ANCHOR)?]
                .map(|end| end.position(&call.session.world()));
            marks::queue(call, marks::with_options(call.options(2)?, "width", AnnotationShape::Line(ends))?)
        },
        "Draws a line between two points, each of which may be anything that serves as the end of a link. The line \
         appears in the next displayed frame only. The width is in pixels. When the frame shows an image, the points \
         are in that image's pixels.",
        "fn F3() { line([0, 0, 0], [1, 1, 0], #{ color: \"red\" }); }",
    ),
    word(
        &["arrow(p, v, #{ color, width, scale, label })"],
        2..=3,
        arrow,
        "Draws an arrow from p to p + scale × v, in front of everything else. It appears in the next displayed frame \
         only.",
        "let b = ball(1); fn F3() { arrow(b, b.speed, #{ scale: 0.2, label: \"v\" }); }",
    ),
    word(
        &[
            "text(string, x, y, #{ color, size, align, halo, font, face, axes })",
            "text(string, world_point, options)",
            "text(picture, string, x, y, options)",
        ],
        2..=5,
        text::text,
        "Writes text, which appears in the next displayed frame only. Given x and y, the text extends rightward and \
         down from that pixel of the frame. Given a point in the world, it is centred on that point. Given a picture \
         first, it returns that picture with the text on it, and no frame shows the text. The size is in pixels, \
         `align` is \"left\", \"center\" or \"right\", and `halo: false` drops the contrasting rim. `font` names a \
         TTF, OTF or TTC file, `face` one of its faces, such as \"Bold\", and `axes` sets those of a variable font, as \
         in #{ wght: 650 }.",
        "fn F3() { text(`t = ${fixed(time, 2)} s`, 20, 20); }",
    ),
    word(
        &["shot()", "shot(width, height)"],
        0..=2,
        shot,
        "Draws the volumes now, and returns that picture, even if the frames show an image. It has the size of the \
         frames unless one is given, and has alpha if the background is transparent. It changes no frame.",
        "ball(1); background(\"transparent\"); let sprite = shot(64, 64);",
    ),
    word(
        &["show()"],
        0..=0,
        show,
        "Draws the frame in the terminal. A terminal that supports the kitty graphics protocol shows a true picture; \
         any other shows coloured half-block characters.",
        "ball(1); show();",
    ),
];

fn view(call: &Call) -> Outcome {
    let existing = call.session.world().views.ids.handles().next();
    if call.positional_count() == 1 && !matches!(call.value(0), Value::None) {
        return by_id(call, ObjectKind::View);
    }
    let Some(handle) = existing else { return call.options(call.positional_count())?.create(View::default()) };
    if call.positional_count() == 1 {
        call.session.world_mut().views[handle] = View::default();
    }
    call.options(call.positional_count())?.update::<View>(handle).map(|()| from_handle(handle))
}

fn light(call: &Call) -> Outcome {
    if call.positional_count() == 1 {
        return by_id(call, ObjectKind::Light);
    }
    let options = call.options(0)?;
    if options.has("direction") && options.has("position") {
        return Err(fail("a `light` takes a `direction` or a `position`, not both"));
    }
    options.create(Light::default())
}

fn background(call: &Call) -> Outcome {
    let backdrop = match call.rest(0) {
        Value::None => None,
        Value::Handle(_) => Some(Background::Image(call.get(0, "picture", IMAGE)?)),
        Value::Text(name) if name.contains('.') && crate::canvas::Color::parse(&name).is_none() => {
            return Err(fail(format!(
                "`background` takes a colour or an image; for a file, write background(image({name:?}))"
            )));
        }
        other => Some(Background::Color(call.accept(&other, "colour", COLOR)?)),
    };
    call.session.world_mut().render_settings.background = backdrop;
    Ok(Dynamic::UNIT)
}

fn sky(call: &Call) -> Outcome {
    let picture = match call.rest(0) {
        Value::None => None,
        Value::Picture(picture) => Some(Picture::clone(&picture)),
        Value::Handle(_) => {
            let image = call.get(0, "picture", IMAGE)?;
            Some(render::appearance(&call.session.world().images[image]))
        }
        Value::Text(name) if name.contains('.') && crate::canvas::Color::parse(&name).is_none() => {
            return Err(fail(format!("`sky` takes a colour or a picture; for a file, write sky(picture({name:?}))")));
        }
        other => Some(Picture::filled(Size { width: 1, height: 1 }, call.accept(&other, "colour", COLOR)?)),
    };
    let pixels = picture.as_ref().map_or(0, |picture| picture.size.pixels());
    call.session.memory.check(pixels, Panorama::BYTES_PER_PIXEL).map_err(fail)?;
    call.session.world_mut().render_settings.sky = picture.map(|picture| Arc::new(Panorama::new(&picture)));
    Ok(Dynamic::UNIT)
}

fn arrow(call: &Call) -> Outcome {
    let (start, along, mut options) = (call.get(0, "start", ANCHOR)?, call.get(1, "vector", VECTOR)?, call.options(2)?);
    let (start, scale) = (start.position(&call.session.world()), options.take("scale", NUMBER)?.unwrap_or(1.0));
    let label = options.take("label", CAPTION)?;
    let shape = AnnotationShape::Arrow { ends: [start, start + along * scale], label };
    marks::queue(call, marks::with_options(options, "width", shape)?)
}

fn shot(call: &Call) -> Outcome {
    let session = call.session;
    let size = match call.rest(0).items() {
        [] if call.arguments.is_empty() => render::frame_size(&session.world(), session.config.size),
        [width, height] if call.positional_count() == call.arguments.len() => pictures::size(call, width, height)?,
        _ => return Err(call.usage_error()),
    };
    session.memory.check(size.pixels(), Picture::BYTES_PER_PIXEL + size_of::<[u8; 4]>()).map_err(fail)?;
    session.shot(size).map(Dynamic::from)
}

fn show(call: &Call) -> Outcome {
    let (session, display) = (call.session, call.session.host.console.terminal_info());
    let frame_size = render::frame_size(&session.world(), session.config.size);
    // A character is about twice as high as it is wide.
    let fit = (display.columns as f64 / frame_size.width as f64)
        .min(2.0 * display.rows.saturating_sub(2).max(1) as f64 / frame_size.height as f64);
    let [width, height] =
        [frame_size.width, frame_size.height].map(|side| ((side as f64 * fit).round() as usize).max(1));
    let surface = (!display.has_graphics).then_some(Size { width, height });
    let chart = session.chart();
    let viewing = RenderOptions {
        size: session.config.size,
        surface_size: surface,
        chart: Some(&chart),
        ..RenderOptions::default()
    };
    let frame = session.draw(&viewing, 0)?;
    session.print(&if display.has_graphics {
        terminal::kitty(&frame, width).map_err(fail)?
    } else {
        terminal::half_blocks(&frame)
    });
    Ok(Dynamic::UNIT)
}
