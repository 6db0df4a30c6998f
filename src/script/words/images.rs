//! The words that create, load, save and display images and pictures, and those for brushes.

use super::super::{Outcome, fail, kernel};
use super::call::Options;
use super::objects::by_id;
use super::pictures::{self, SIDE};
use super::{Call, Word, word};
use crate::canvas::{self, BrushTip, Color, Flaw, Image, Picture, ProfileUse};
use crate::world::props::types::*;
use crate::world::props::{Value, canonical, picture_of};
use crate::world::{Brush, ObjectKind};
use crate::{output, render};
use rhai::{Dynamic, FnPtr, Map};

pub const WORDS: &[Word] = &[
    word(
        &[
            "image(width, height, color, options)",
            "image(\"file\", width, options)",
            "image(picture, options)",
            "image(id)",
        ],
        1..=4,
        image,
        "Makes an image. It is opaque black, unless it is filled with a colour, a picture or a closure |x, y|, or read \
         from a PNG, JPEG, GIF, WebP, BMP, TIFF, TGA, HDR, EXR or SVG file: at the file's own size, or `width` pixels wide. A \
         file's colours are converted from its colour profile to sRGB, unless the option `profile` is false. With an \
         id, returns the handle of that image.",
        "let im = image(64, 48, \"navy\", #{ dynamic: 1 });",
    ),
    word(
        &[
            "picture(\"file\", width, #{ profile })",
            "picture(image)",
            "picture(width, height, color)",
            "picture(film, seconds)",
        ],
        1..=3,
        picture,
        "Makes a picture: a grid of colours that is a plain value, as a vector is, whereas an image is an object in \
         the world. A picture has .width and .height, the colours .min, .max and .mean, and the channels .r .g .b .a. \
         It can be used in arithmetic and in `mix`. A file is read as `image` reads it.",
        "let stripes = picture(64, 48, |x, y| x % 8 / 7); print(stripes.mean);",
    ),
    word(
        &["blur(picture or image, sigma)"],
        2..=2,
        blur,
        "Returns a picture that is blurred by a Gaussian, whose standard deviation is `sigma` pixels. It takes no longer \
         for a large sigma than for a small one. Colours are weighted by their alpha, and the edges act as mirrors.",
        "let soft = blur(picture(64, 48, |x, y| x % 8 / 7), 2.5);",
    ),
    word(
        &[
            "save(image or picture, \"file.png\", #{ depth })",
            "save(volume or [volumes], \"file.obj\" or \"file.glb\")",
        ],
        2..=3,
        save,
        "Writes a picture, or an image as it is displayed, to a file. The file name's extension chooses the format. \
         A `depth` of 16 gives a PNG 16 bits in each channel, and .exr and .hdr files keep light above white. \
         Volumes are written as meshes at their current positions, with their colours and textures; an OBJ file gets a \
         .mtl file beside it.",
        "save(image(8, 8, \"gold\"), \"gold.png\");",
    ),
    word(
        &["files(\"pattern\")"],
        1..=1,
        files,
        "Returns the names of the files that match a pattern, in which * stands for any characters and ? for one. They \
         are sorted in natural order, so shot_2 comes before shot_10.",
        "for name in files(\"shot/*.png\") { print(name); }",
    ),
    word(
        &["display(image)", "display([bottom, top])", "display()"],
        0..=8,
        display,
        "Chooses what the frames show: one image, or several that are laid over each other and blended by their alpha \
         and `opacity`. When no image is chosen, frames show the volumes, or the first image if there are no volumes.",
        "display([image(8, 8, \"navy\"), image(8, 8, \"#ffffff80\")]);",
    ),
    word(
        &["brush(image, options)", "brush(id)"],
        1..=2,
        brush,
        "Makes a round brush that paints on an image. With only an id, returns the handle of that brush.",
        "let pen = brush(image(64, 48), #{ radius: 6, color: \"white\" });",
    ),
    word(
        &["dab(brush, x, y)"],
        1..=3,
        dab,
        "Paints one mark on the brush's image: at the given point, or at the brush's tip if no point is given. The tip \
         does not move.",
        "dab(brush(image(64, 48)), 10, 10);",
    ),
];

fn load(call: &Call, name: &str, width: Option<u64>, options: &mut Options) -> Outcome<Picture> {
    let profile_use =
        if options.take("profile", BOOL)? == Some(false) { ProfileUse::Ignore } else { ProfileUse::Apply };
    let found = call.find_file(name)?;
    let loaded = canvas::load(&*call.session.host.files, &found, width, profile_use, &call.session.memory)
        .map_err(|error| fail(format!("cannot read {}: {error}", found.display())))?;
    if let Some(watch) = &call.session.config.watch {
        loaded.named_files.iter().for_each(|path| watch.note_read(path));
    }
    for flaw in loaded.flaws {
        let topic = match flaw {
            Flaw::CutShort => "cut short",
            Flaw::Profile(_) => "colour profile",
            Flaw::MissingPictures(_) => "missing pictures",
        };
        call.session.warn_once(topic, call.context.call_position(), || format!("{} {flaw}", found.display()));
    }
    Ok(loaded.picture)
}

/// Returns the picture that the arguments of `image` or `picture` describe.
fn source_picture(call: &Call, options: &mut Options) -> Outcome<Picture> {
    let first = call.value(0);
    let (dimensions, fill) = match (&first, call.positional_count()) {
        (Value::Text(name), 1) => return load(call, name, None, options),
        (Value::Text(name), 2) => return load(call, name, Some(call.get(1, "width", SIDE)?), options),
        (Value::Picture(picture), 1) => return Ok(Picture::clone(picture)),
        (Value::Handle(_), 1) => {
            let image = call.get(0, "source", IMAGE)?;
            return Ok(call.session.world().images[image].look());
        }
        (Value::List(sides), 1 | 2) if sides.len() == 2 => (sides.clone(), 1),
        (_, 2 | 3) => (vec![first.clone(), call.value(1)], 2),
        _ => return Err(call.usage_error()),
    };
    let size = pictures::size(call, &dimensions[0], &dimensions[1])?;
    call.session.memory.check(size.pixels(), Picture::BYTES_PER_PIXEL).map_err(fail)?;
    if fill == call.positional_count() {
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
        return by_id(call, ObjectKind::Image);
    }
    let mut options = call.options(call.positional_count())?;
    let picture = source_picture(call, &mut options)?;
    if let Some(([x, y], level)) = picture.find_out_of_range() {
        return Err(fail(format!(
            "the colour of `image` cannot be {level} at pixel ({x}, {y}): expected finite numbers, no larger than 1e12"
        )));
    }
    options.create(Image::new(&picture))
}

fn picture(call: &Call) -> Outcome {
    if let Some(frame) = super::media::picture_of_film(call) {
        return frame;
    }
    let mut options = call.options(call.positional_count())?;
    let picture = source_picture(call, &mut options)?;
    if let Some(given) = call.arguments.last().and_then(|last| last.read_lock::<Map>())
        && let Some(name) = given.keys().find(|name| options.has(canonical(name)))
    {
        let message = || format!("`picture` ignores the option `{name}`; it takes only `profile`, for a file");
        call.session.warn_once("picture option", call.context.call_position(), message);
    }
    Ok(Dynamic::from(picture))
}

fn blur(call: &Call) -> Outcome {
    let (picture, sigma) = (pictures::argument(call, 0)?, call.get(1, "sigma", NOT_NEGATIVE)?);
    picture.blurred(sigma, &call.session.memory).map(Dynamic::from).map_err(fail)
}

fn save(call: &Call) -> Outcome {
    let (subject, path, files) = (call.value(0), call.path_to_write(1)?, &*call.session.host.files);
    let depth = call.depth_option(2)?;
    let is_volume = |item: &Value| matches!(item, Value::Handle(handle) if handle.kind == ObjectKind::Volume);
    let picture = match subject {
        Value::Picture(picture) => *picture,
        _ if matches!(subject, Value::List(_)) || is_volume(&subject) => {
            if depth.is_some() {
                return Err(fail("`depth` is an option for pictures, and not for volumes"));
            }
            let volumes =
                subject.items().iter().map(|item| call.accept(item, "subject", VOLUME)).collect::<Outcome<Vec<_>>>()?;
            return output::save_volumes(files, &call.session.world(), &volumes, &path)
                .map(Dynamic::from)
                .map_err(fail);
        }
        _ => {
            let image = call.get(0, "subject", IMAGE)?;
            render::appearance(&call.session.world().images[image])
        }
    };
    output::save_picture(files, picture, depth.unwrap_or_default(), &path).map(Dynamic::from).map_err(fail)
}

fn files(call: &Call) -> Outcome {
    let pattern = call.get(0, "pattern", TEXT)?;
    for folder in call.session.search_folders(call.context.call_position()) {
        let found = call.session.host.files.glob(&folder, &pattern).map_err(fail)?;
        let mut names: Vec<String> = found.iter().map(|path| path.to_string_lossy().into()).collect();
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
    let is_image = matches!(call.value(0), Value::Handle(handle) if handle.kind == ObjectKind::Image);
    if call.arguments.len() == 1 && !is_image {
        return by_id(call, ObjectKind::Brush);
    }
    call.options(1)?.create(Brush { tip: BrushTip::default(), image: call.get(0, "canvas", IMAGE)?, palette: None })
}

fn dab(call: &Call) -> Outcome {
    let brush = call.get(0, "brush", BRUSH)?;
    let at = if call.arguments.len() > 1 {
        call.accept(&call.rest(1), "place", POINT)?
    } else {
        call.session.world().brushes[brush].tip.position()
    };
    call.session.world_mut().paint(brush, &[at]);
    Ok(Dynamic::UNIT)
}
