//! The words that make solids from letters and from the shapes of an SVG file.

use super::super::{Outcome, fail};
use super::call::Options;
use super::text::{ALIGN, take_font};
use super::{Call, Word, word};
use crate::base::math::Vec3;
use crate::canvas::{self, Font};
use crate::geometry::{Extrusion, PlacedShape, Plotter, Region};
use crate::render::{LEADING, letters as set_letters};
use crate::world::props::types::*;
use crate::world::{Align, Volume};
use std::collections::HashMap;
use tiny_skia::{FillRule, Path, Transform};

const MAX_CHARACTERS: usize = 10_000;
/// As a fraction of the size.
const DEFAULT_DEPTH: f64 = 0.2;
/// The depth is within this factor of the size, beyond which a solid would be too thin to collide well.
const MAX_ASPECT: f64 = 1000.0;

pub const WORDS: &[Word] = &[
    word(
        &["letters(\"text\", #{ font, size, depth, at, align })"],
        1..=2,
        letters,
        "Makes one solid for each letter, and returns them in the order of the text. They stand on the baseline y = 0 from \
         x = 0 on, or from `at`. `size` is the em in metres (1), and `depth` the thickness along z (a fifth of the size). \
         `font`, `face`, `axes` and `align` are as for `text`. Other options go to each solid.",
        "let word = letters(\"ANYFLO\", #{ size: 0.5, depth: 0.1, density: 700 });",
    ),
    word(
        &["outlines(\"file.svg\", #{ size, depth, at, align })"],
        1..=2,
        outlines,
        "Makes one solid for each path of an SVG file, in the colour of its fill, and returns them. Together they are \
         `size` metres high (1), and are placed as `letters` are. What a later path covers is cut out of an earlier one. \
         Other options go to each solid.",
        "try { outlines(\"logo.svg\", #{ size: 2, depth: 0.1 }); } catch { print(\"there is no logo\"); }",
    ),
];

/// The options that both words have.
struct Layout {
    size: f64,
    depth: f64,
    origin: Vec3,
    /// The fraction of a row's width that lies to the left of the origin.
    overhang: f64,
}

impl Layout {
    fn take(call: &Call, options: &mut Options) -> Outcome<Self> {
        let size = options.take("size", LENGTH)?.unwrap_or(1.0);
        let depth = options.take("depth", LENGTH)?.unwrap_or(DEFAULT_DEPTH * size);
        if (depth / size).max(size / depth) > MAX_ASPECT * (1.0 + 1e-9) {
            return Err(fail(format!(
                "the `depth` of `{}` ({depth}) must be within a factor of {MAX_ASPECT} of its `size` ({size})",
                call.word.name()
            )));
        }
        let overhang = match options.take("align", ALIGN)? {
            None | Some(Align::Left) => 0.0,
            Some(Align::Center) => 0.5,
            Some(Align::Right) => 1.0,
        };
        Ok(Self { size, depth, origin: options.take("at", POSITION)?.unwrap_or_default(), overhang })
    }

    fn place(&self, mut shape: PlacedShape, shift: Vec3) -> Volume {
        shape.pose.position += self.origin + shift;
        Volume::new(shape)
    }
}

fn create(call: &Call, options: Options, volumes: Vec<Volume>) -> Outcome {
    let is_heaped = volumes.len() > 1 && options.has("position");
    let created = options.create_each(volumes)?;
    if is_heaped {
        call.session.warn_once("solids in one place", call.context.call_position(), || {
            format!("`position` puts all the solids of `{}` in one place; `at` moves them as a whole", call.word.name())
        });
    }
    Ok(created)
}

/// A letter's glyphs may overlap, as a cedilla does its c. Each is filled by itself, since they may run in opposite
/// directions.
fn extrude_letter(paths: &[Path], layout: &Layout) -> Option<PlacedShape> {
    let mut plotter = Plotter::new(1.0);
    let fill = |path| plotter.fill(path, Transform::from_scale(1.0, -1.0), FillRule::Winding);
    let region = Region::union(&paths.iter().map(fill).collect::<Vec<_>>());
    Extrusion::new(&plotter, &region, plotter.spacing() * layout.size, layout.depth).map(PlacedShape::extrusion)
}

fn letters(call: &Call) -> Outcome {
    let (text, mut options) = (call.get(0, "text", CAPTION)?, call.options(1)?);
    let (layout, font) = (Layout::take(call, &mut options)?, take_font(call, &mut options)?);
    if text.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(fail(format!("`letters` takes at most {MAX_CHARACTERS} characters at a time")));
    }
    let lacks = |glyph| {
        let which =
            if font.is_some() { "neither the font nor the built-in one has" } else { "the built-in font lacks" };
        fail(format!("{which} {glyph}; give `letters` a `font` that has it"))
    };
    // Equal letters share one shape.
    let (mut shapes, mut volumes, line_count) = (HashMap::new(), Vec::new(), text.lines().count());
    for (row, line) in text.lines().enumerate() {
        let (letters, width) = set_letters(line, font.as_ref().unwrap_or(Font::built_in())).map_err(lacks)?;
        let baseline = f64::from(LEADING) * (line_count - 1 - row) as f64;
        for letter in letters {
            let points = letter.paths.iter().flat_map(|path| path.points());
            let key: Vec<[u32; 2]> = points.map(|point| [point.x, point.y].map(f32::to_bits)).collect();
            let shape = shapes.entry(key).or_insert_with(|| extrude_letter(&letter.paths, &layout));
            let shift = Vec3::new(letter.x - layout.overhang * width, baseline, 0.0) * layout.size;
            volumes.extend(shape.clone().map(|shape| layout.place(shape, shift)));
        }
    }
    create(call, options, volumes)
}

fn outlines(call: &Call) -> Outcome {
    let (name, mut options) = (call.get(0, "file", TEXT)?, call.options(1)?);
    let (layout, path) = (Layout::take(call, &mut options)?, call.find_file(&name)?);
    let drawing = canvas::load_outlines(&*call.session.host.files, &path, &call.session.memory)
        .map_err(|error| fail(format!("cannot read {}: {error}", path.display())))?;
    let bounds = drawing.outlines.iter().map(|outline| outline.region.bounds());
    let Some([low, high]) = bounds.reduce(|a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])]) else {
        return Err(fail(format!(
            "{} has no filled or stroked shape on its page; pictures do not count",
            path.display()
        )));
    };
    let cell = layout.size / (high.y - low.y);
    let shift = -cell * Vec3::new(low.x + layout.overhang * (high.x - low.x), low.y, 0.0);
    let solids = drawing.outlines.iter().filter_map(|outline| {
        let solid = Extrusion::new(&drawing.plotter, &outline.region, cell, layout.depth)?;
        let mut volume = layout.place(PlacedShape::extrusion(solid), shift);
        volume.appearance_mut().color = outline.color;
        Some(volume)
    });
    create(call, options, solids.collect())
}
