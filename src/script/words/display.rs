//! The words for the camera, the lights, the background, and marks on the frame.

use super::super::convert::from_handle;
use super::super::{Outcome, fail};
use super::call::Options;
use super::objects::by_id;
use super::{Call, Word, word};
use crate::canvas::Size;
use crate::output::terminal;
use crate::render::{self, Viewing};
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{Align, Backdrop, Figure, Kind, Light, Mark, Spot, View};
use rhai::Dynamic;

const MOST_MARKS: usize = 1 << 20;

const PIXELS: Plain<f64> = Plain::new(
    "a number of pixels above 0, up to 4096",
    |value, _| finite(value).filter(|&x| x > 0.0 && x <= 4096.0),
    Value::Number,
);
const ALIGN: Choice<Align> = Choice(&[("left", Align::Left), ("center", Align::Center), ("right", Align::Right)]);

pub const WORDS: &[Word] = &[
    word(
        &["view(#{ eye, aim, fov, ortho, follow, spring })", "view()", "view(())"],
        0..=1,
        view,
        "Changes the camera, and returns its handle. Whatever it has not been given it chooses by itself, and after view(()) everything again.",
        "view(#{ eye: [0, 2, 8], aim: [0, 1, 0] });",
    ),
    word(
        &["light(#{ direction or position, color })", "light(id)"],
        0..=1,
        light,
        "A sun or a lamp. The first one takes the place of the built-in lighting, and the first eight cast shadows.",
        "light(#{ direction: [1, -2, -1], color: \"#fff0dc\" });",
    ),
    word(
        &["background(color or image)", "background(())"],
        1..=4,
        background,
        "What lies behind everything. It may be \"transparent\"; an image is stretched over the frame.",
        "background(\"midnightblue\");",
    ),
    word(
        &["line(p, q, #{ color, width })"],
        2..=3,
        |call| {
            let ends =
                [call.get(0, "start", END)?, call.get(1, "end", END)?].map(|end| end.position(&call.session.world()));
            mark(call, call.options(2)?, "width", Figure::Line(ends))
        },
        "Draws a line between two points or ends, in the next display only. The width is in pixels. Over an image, points are that image's pixels.",
        "fn F3() { line([0, 0, 0], [1, 1, 0], #{ color: \"red\" }); }",
    ),
    word(
        &["arrow(p, v, #{ color, width, scale, label })"],
        2..=3,
        arrow,
        "Draws an arrow from p to p + scale × v, over everything, in the next display only.",
        "let b = ball(1); fn F3() { arrow(b, b.speed, #{ scale: 0.2, label: \"v\" }); }",
    ),
    word(
        &["text(string, x, y, #{ color, size, align })", "text(string, world_point, options)"],
        2..=4,
        text,
        "Writes in the next display only: from a pixel of the frame rightward and down, or centred on a point of the world. The size is in pixels, and `align` is \"left\", \"center\" or \"right\".",
        "fn F3() { text(`t = ${fixed(time, 2)} s`, 20, 20); }",
    ),
    word(
        &["show()"],
        0..=0,
        show,
        "Draws the frame in the terminal: as a picture where it has kitty's graphics, else in half blocks.",
        "ball(1); show();",
    ),
];

fn view(call: &Call) -> Outcome {
    let existing = call.session.world().views.roster.handles().next();
    if call.count() == 1 && !matches!(call.value(0), Value::None) {
        return by_id(call, Kind::View);
    }
    let Some(handle) = existing else { return call.options(call.count())?.create(View::default()) };
    if call.count() == 1 {
        call.session.world_mut().views[handle] = View::default();
    }
    call.options(call.count())?.amend::<View>(handle).map(|()| from_handle(handle))
}

fn light(call: &Call) -> Outcome {
    if call.count() == 1 {
        return by_id(call, Kind::Light);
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
        Value::Handle(_) => Some(Backdrop::Image(call.get(0, "picture", IMAGE)?)),
        Value::Text(name) if name.contains('.') && crate::canvas::Color::parse(&name).is_none() => {
            return Err(fail(format!(
                "`background` takes a colour or an image; for a file, write background(image({name:?}))"
            )));
        }
        other => Some(Backdrop::Color(call.accept(&other, "colour", COLOR)?)),
    };
    call.session.world_mut().studio.backdrop = backdrop;
    Ok(Dynamic::UNIT)
}

fn mark(call: &Call, mut options: Options, size: &'static str, figure: Figure) -> Outcome {
    let mark = Mark { figure, color: options.take("color", COLOR)?, size: options.take(size, PIXELS)? };
    options.finish()?;
    let marks = &mut call.session.world_mut().studio.pending_marks;
    if marks.len() == MOST_MARKS {
        return Err(fail(format!("a frame can hold at most {MOST_MARKS} lines, arrows and texts")));
    }
    marks.extend((!call.session.playback.is_simulating.get()).then_some(mark));
    Ok(Dynamic::UNIT)
}

fn arrow(call: &Call) -> Outcome {
    let (start, along, mut options) = (call.get(0, "start", END)?, call.get(1, "vector", VECTOR)?, call.options(2)?);
    let (start, scale) = (start.position(&call.session.world()), options.take("scale", NUMBER)?.unwrap_or(1.0));
    let label = options.take("label", CAPTION)?;
    mark(call, options, "width", Figure::Arrow { ends: [start, start + along * scale], label })
}

fn text(call: &Call) -> Outcome {
    let spot = match call.count() {
        2 => Spot::World(call.get(1, "place", END)?.position(&call.session.world())),
        3 => Spot::Frame([call.get(1, "x", NUMBER)?, call.get(2, "y", NUMBER)?]),
        _ => return Err(call.misuse()),
    };
    let mut options = call.options(call.count())?;
    let figure = Figure::Text { text: call.get(0, "string", CAPTION)?, spot, align: options.take("align", ALIGN)? };
    mark(call, options, "size", figure)
}

fn show(call: &Call) -> Outcome {
    let (session, display) = (call.session, call.session.console.display());
    let own = render::frame_size(&session.world(), session.config.size);
    // A character is about twice as high as it is wide.
    let fit = (display.columns as f64 / own.width as f64)
        .min(2.0 * display.rows.saturating_sub(2).max(1) as f64 / own.height as f64);
    let [width, height] = [own.width, own.height].map(|side| ((side as f64 * fit).round() as usize).max(1));
    let surface = (!display.has_graphics).then_some(Size { width, height });
    let chart = session.chart();
    let viewing = Viewing { size: session.config.size, surface, chart: Some(&chart), ..Viewing::default() };
    let frame = render::draw(&session.sim.borrow(), &viewing);
    session.print(&if display.has_graphics {
        terminal::kitty(&frame, width).map_err(fail)?
    } else {
        terminal::half_blocks(&frame)
    });
    Ok(Dynamic::UNIT)
}
