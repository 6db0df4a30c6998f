//! The words for images, pictures, brushes and the display.

use super::super::{Outcome, fail, kernel};
use super::objects::by_id;
use super::{Call, Word, word};
use crate::canvas::{self, Brush, Color, Image, Layer, Picture, Size};
use crate::world::props::types::*;
use crate::world::props::{Value, picture_of};
use crate::world::{Kind, Painter};
use crate::{output, render};
use rhai::{Dynamic, FnPtr};
use std::path::Path;

const SIDE: Plain<u64> = Plain::new(
    "a whole number of pixels, 1 or more",
    |value, world| COUNT.parse(value, world).filter(|&n| n > 0),
    |n| COUNT.show(n),
);

pub const WORDS: &[Word] = &[
    word(
        &["image(width, height, color, options)", "image(\"file\", options)", "image(picture, options)", "image(id)"],
        1..=4,
        image,
        "A new image: opaque black, or filled with a colour, a picture or a closure |x, y|, or read from a PNG, JPEG, GIF, WebP, BMP, TIFF or TGA file. With an id, the handle of that image.",
        "let im = image(64, 48, \"navy\", #{ dynamic: 1 });",
    ),
    word(
        &["picture(\"file\")", "picture(image)", "picture(width, height, color)"],
        1..=3,
        |call| source_picture(call).map(Dynamic::from),
        "Colours as a plain value, which is no object of the world. It has .width, .height, the colours .min, .max and .mean, and the channels .r .g .b .a, and takes arithmetic and `mix`.",
        "let stripes = picture(64, 48, |x, y| x % 8 / 7); print(stripes.mean);",
    ),
    word(
        &["save(image or picture, \"file.png\")", "save(volume or [volumes], \"file.obj\" or \"file.glb\")"],
        2..=2,
        save,
        "Writes a picture, or an image as it looks, in the format that the name ends with. Volumes are written as meshes where they are now, with their colours and textures; an OBJ file gets a .mtl file beside it.",
        "save(image(8, 8, \"gold\"), \"gold.png\");",
    ),
    word(
        &["files(\"pattern\")"],
        1..=1,
        files,
        "The files that match a pattern with * and ?, in natural order: shot_2 comes before shot_10.",
        "for name in files(\"shot/*.png\") { print(name); }",
    ),
    word(
        &["display(image)", "display([bottom, top])", "display()"],
        0..=8,
        display,
        "Chooses what frames show: one image, or several laid over each other by their alpha and `opacity`. With none, frames show the volumes, or else the first image.",
        "display([image(8, 8, \"navy\"), image(8, 8, \"#ffffff80\")]);",
    ),
    word(
        &["brush(image, options)", "brush(id)"],
        1..=2,
        brush,
        "A round brush that paints on an image. With an id alone, the handle of that brush.",
        "let pen = brush(image(64, 48), #{ radius: 6, color: \"white\" });",
    ),
    word(
        &["dab(brush, x, y)"],
        1..=3,
        dab,
        "Marks the image once at a point, or else where the tip is. The tip does not move.",
        "dab(brush(image(64, 48)), 10, 10);",
    ),
];

fn load(call: &Call, name: &str) -> Outcome<Picture> {
    let found = call.find_file(name)?;
    let picture = canvas::load(&found, call.session.config.memory)
        .map_err(|error| fail(format!("cannot read {}: {error}", found.display())))?;
    if canvas::is_cut_short(&found) {
        let message = || format!("{} is cut short, so a part of the picture may be missing", found.display());
        call.session.warn_once("cut short", call.context.call_position(), message);
    }
    Ok(picture)
}

/// The picture that the arguments of `image` or `picture` describe.
fn source_picture(call: &Call) -> Outcome<Picture> {
    let first = call.value(0);
    let (dimensions, fill) = match (&first, call.count()) {
        (Value::Text(name), 1) => return load(call, name),
        (Value::Picture(picture), 1) => return Ok(Picture::clone(picture)),
        (Value::Handle(_), 1) => {
            let image = call.get(0, "source", IMAGE)?;
            return Ok(call.session.world().images[image].read(Layer::Color));
        }
        (Value::List(sides), 1 | 2) if sides.len() == 2 => (sides.clone(), 1),
        (_, 2 | 3) => (vec![first.clone(), call.value(1)], 2),
        _ => return Err(call.misuse()),
    };
    let size = Size::new(call.accept(&dimensions[0], "width", SIDE)?, call.accept(&dimensions[1], "height", SIDE)?)
        .map_err(fail)?;
    call.session.config.memory.admit(size.pixels(), Picture::BYTES_PER_PIXEL).map_err(fail)?;
    if fill == call.count() {
        return Ok(Picture::filled(size, Color::grey(0.0)));
    }
    if let Some(closure) = call.arguments[fill].read_lock::<FnPtr>() {
        return kernel::paint(call.session, call.context, &closure, size, || None);
    }
    let given = picture_of(&call.value(fill), &call.session.world(), size);
    given.map_or_else(
        || call.get(fill, "colour", COLOR).map(|color| Picture::filled(size, color)),
        |picture| Ok(picture.stretched(size)),
    )
}

fn image(call: &Call) -> Outcome {
    if call.arguments.len() == 1 && matches!(call.value(0), Value::Int(_) | Value::Number(_) | Value::Handle(_)) {
        return by_id(call, Kind::Image);
    }
    let picture = source_picture(call)?;
    if let Some(([x, y], level)) = picture.find_unfit() {
        return Err(fail(format!(
            "the colour of `image` cannot be {level} at pixel ({x}, {y}): expected finite numbers, no larger than 1e12"
        )));
    }
    call.options(call.count())?.create(Image::new(&picture))
}

fn save(call: &Call) -> Outcome {
    let (subject, path) = (call.value(0), call.path_to_write(1)?);
    let is_volume = |item: &Value| matches!(item, Value::Handle(handle) if handle.kind == Kind::Volume);
    let picture = match subject {
        Value::Picture(picture) => *picture,
        _ if matches!(subject, Value::List(_)) || is_volume(&subject) => {
            let volumes =
                subject.items().iter().map(|item| call.accept(item, "subject", VOLUME)).collect::<Outcome<Vec<_>>>()?;
            return output::save_volumes(&call.session.world(), &volumes, &path).map(Dynamic::from).map_err(fail);
        }
        _ => {
            let image = call.get(0, "subject", IMAGE)?;
            render::appearance(&call.session.world().images[image])
        }
    };
    output::save(&render::to_frame(&picture), &path).map(Dynamic::from).map_err(fail)
}

fn files(call: &Call) -> Outcome {
    let pattern = call.get(0, "pattern", TEXT)?;
    for folder in call.session.search_folders(call.context.call_position()) {
        let folder = std::path::absolute(folder.join(".")).map_err(fail)?;
        let full = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(&pattern);
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let found = glob::glob_with(&full.to_string_lossy(), options)
            .map_err(|error| fail(format!("{pattern:?} is no pattern of files: {}", error.msg)))?;
        let base = if Path::new(&pattern).is_absolute() { Path::new("") } else { &folder };
        let mut names: Vec<String> = found
            .flatten()
            .filter(|path| path.is_file())
            .map(|path| path.strip_prefix(base).unwrap_or(&path).to_string_lossy().into())
            .collect();
        if !names.is_empty() {
            names.sort_by(|a, b| natord::compare_ignore_case(a, b).then_with(|| a.cmp(b)));
            return Ok(names.into());
        }
    }
    Ok(rhai::Array::new().into())
}

fn display(call: &Call) -> Outcome {
    let given = call.rest(0);
    let layers = given
        .items()
        .iter()
        .filter(|item| !matches!(item, Value::None))
        .map(|layer| call.accept(layer, "layer", IMAGE))
        .collect::<Outcome<_>>()?;
    call.session.world_mut().display = layers;
    Ok(Dynamic::UNIT)
}

fn brush(call: &Call) -> Outcome {
    let is_image = matches!(call.value(0), Value::Handle(handle) if handle.kind == Kind::Image);
    if call.arguments.len() == 1 && !is_image {
        return by_id(call, Kind::Brush);
    }
    call.options(1)?.create(Painter { brush: Brush::default(), image: call.get(0, "canvas", IMAGE)?, palette: None })
}

fn dab(call: &Call) -> Outcome {
    let brush = call.get(0, "brush", BRUSH)?;
    let at = if call.arguments.len() > 1 {
        call.accept(&call.rest(1), "place", POINT)?
    } else {
        call.session.world().brushes[brush].brush.position()
    };
    call.session.world_mut().paint(brush, &[at]);
    Ok(Dynamic::UNIT)
}
