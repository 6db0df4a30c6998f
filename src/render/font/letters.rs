//! Sets a line as separate letters, for solids. The entry is [`letters`].

use super::pen::GlyphPen;
use super::shaping;
use crate::canvas::Font;
use harfrust::{Feature, Tag};
use skrifa::DrawMemory;
use skrifa::font::glyph::outline::DrawOptions;
use tiny_skia::{Path, PathBuilder};

/// What the shaper treats as one: a letter with its marks, or letters that their script always joins. Lengths are in ems.
pub struct Letter {
    /// One path for each glyph, with y down and the origin on the baseline.
    pub paths: Vec<Path>,
    /// How far that origin is from the start of the line.
    pub x: f64,
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` (U+{code:04X})", code = u32::from(*.0))]
pub struct MissingGlyph(char);

/// Returns the letters that have an outline, in the order of the text, and the width of the line.
pub fn letters(line: &str, font: &Font) -> Result<(Vec<Letter>, f64), MissingGlyph> {
    let line: String = line.chars().map(|it| if it.is_control() { ' ' } else { it }).collect();
    // A ligature would make one solid of "fi". Those that a script requires stay.
    let features = [b"liga", b"clig"].map(|tag| Feature::new(Tag::new(tag), 0, ..));
    let (mut letters, mut width) = (std::collections::BTreeMap::new(), 0.0);
    for run in shaping::shape(&line, font, &features) {
        let em = f64::from(run.font.0.units_per_em());
        for (glyph, place) in run.buffer.glyph_infos().iter().zip(run.buffer.glyph_positions()) {
            let start = run.start + glyph.cluster as usize;
            if glyph.glyph_id == 0 {
                let is_missing = |&character: &char| run.font.0.charmap().map_unicode(character).is_none();
                return Err(MissingGlyph(
                    line[start..].chars().find(is_missing).unwrap_or(char::REPLACEMENT_CHARACTER),
                ));
            }
            let letter = letters.entry(start).or_insert(Letter { paths: Vec::new(), x: width });
            let [x, y] = [width - letter.x + f64::from(place.x_offset) / em, -f64::from(place.y_offset) / em];
            // The glyph is drawn in the font's own units, since scaling would round it.
            let mut path = PathBuilder::new();
            if let Some(outline) = run.font.0.outline_glyphs().get(glyph.glyph_id.into()) {
                let mut pen = GlyphPen { path: &mut path, x: 0.0, y: 0.0 };
                outline.draw(&DrawOptions::new(), DrawMemory::Scratch, &mut pen).ok();
            }
            let scale = (1.0 / em) as f32;
            let to_ems = tiny_skia::Transform::from_row(scale, 0.0, 0.0, scale, x as f32, y as f32);
            letter.paths.extend(path.finish().and_then(|path| path.transform(to_ems)));
            width += f64::from(place.x_advance) / em;
        }
    }
    Ok((letters.into_values().filter(|letter| !letter.paths.is_empty()).collect(), width))
}
