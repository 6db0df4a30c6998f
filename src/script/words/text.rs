//! The body of the word `text`, which also reads the font files that it names.

use super::super::convert::to_value;
use super::super::{Outcome, fail};
use super::Call;
use super::call::Options;
use super::marks;
use crate::canvas::{Font, FontFile, Picture};
use crate::render;
use crate::world::props::types::*;
use crate::world::{Align, AnnotationShape, TextPosition};
use rhai::{Dynamic, Map};

pub const ALIGN: Choice<Align> = Choice(&[("left", Align::Left), ("center", Align::Center), ("right", Align::Right)]);

pub fn text(call: &Call) -> Outcome {
    let count = call.positional_count();
    let (string, position) = match count {
        2 => (0, TextPosition::World(call.get(1, "place", ANCHOR)?.position(&call.session.world()))),
        3 | 4 => {
            (count - 3, TextPosition::Frame([call.get(count - 2, "x", NUMBER)?, call.get(count - 1, "y", NUMBER)?]))
        }
        _ => return Err(call.usage_error()),
    };
    let mut options = call.options(count)?;
    let shape = AnnotationShape::Text {
        text: call.get(string, "string", CAPTION)?,
        position,
        align: options.take("align", ALIGN)?,
        font: take_font(call, &mut options)?,
        has_halo: options.take("halo", BOOL)?.unwrap_or(true),
    };
    let mark = marks::with_options(options, "size", shape)?;
    if count < 4 {
        return marks::queue(call, mark);
    }
    let picture = super::pictures::argument(call, 0)?;
    call.session.memory.check(picture.size.pixels(), 2 * Picture::BYTES_PER_PIXEL).map_err(fail)?;
    Ok(Dynamic::from(render::with_text(&picture, mark)))
}

/// Takes the options `font`, `face` and `axes`.
pub fn take_font(call: &Call, options: &mut Options) -> Outcome<Option<Font>> {
    let (name, face) = (options.take("font", Optional(TEXT))?.flatten(), options.take("face", TEXT)?);
    let axes = options.take_exactly("axes").map(|axes| read_axes(call, &axes)).transpose()?;
    let Some(name) = name else {
        return match face.is_some() || axes.is_some() {
            true => Err(fail(format!(
                "the options `face` and `axes` of `{}` need a `font`, as the built-in one has only one face",
                call.word.name()
            ))),
            false => Ok(None),
        };
    };
    let (path, session) = (call.find_file(&name)?, call.session);
    let files = &*session.host.files;
    let unreadable = |error: &dyn std::fmt::Display| fail(format!("cannot read {}: {error}", path.display()));
    let load = || {
        let length = files.metadata(&path).map_err(|error| unreadable(&error))?.len;
        session.memory.check(length.try_into().unwrap_or(usize::MAX), 1).map_err(|error| unreadable(&error))?;
        FontFile::new(files.read(&path).map_err(|error| unreadable(&error))?).map_err(|error| unreadable(&error))
    };
    let file = session.fonts.borrow_mut().get_or_load(files, &path, (), load)?;
    let font = file.select(face.as_deref(), &axes.unwrap_or_default());
    font.map(Some).map_err(|error| fail(format!("cannot use {}: {error}", path.display())))
}

fn read_axes(call: &Call, axes: &Dynamic) -> Outcome<Vec<(String, f64)>> {
    let map = axes.read_lock::<Map>().ok_or_else(|| {
        fail(format!(
            "the option `axes` of `{}` cannot be {}: expected a map such as #{{ wght: 700 }}",
            call.word.name(),
            to_value(axes)
        ))
    })?;
    map.iter()
        .map(|(name, value)| Ok((name.to_string(), call.accept(&to_value(value), &format!("axis `{name}`"), NUMBER)?)))
        .collect()
}
