//! Turns text into outlines. A [`Line`] holds the glyphs of one line in their places, and [`width`] measures a text.
//!
//! Text in a script's own font goes through `shaping.rs`. The built-in font is set letter by letter, so that labels and
//! running numbers hold still, unless a line has letters that would be unreadable that way.

mod letters;
mod pen;
mod shaping;
#[cfg(test)]
mod tests;

use crate::canvas::Font;
pub use letters::letters;
use pen::GlyphPen;
use skrifa::font::glyph::outline::DrawOptions;
use skrifa::instance::{LocationRef, Size};
use skrifa::{DrawMemory, FontRef, GlyphId, MetadataProvider};
use tiny_skia::PathBuilder;

/// The distance from one baseline to the next, as a multiple of the font size.
pub const LEADING: f32 = 1.25;
/// The distance from the top of a line to its baseline, as a multiple of the font size.
pub const ASCENT: f32 = 0.98;
/// The characters of a line beyond these are left out.
const MAX_CHARACTERS: usize = 4096;

struct Glyph<'a> {
    font: &'a Font,
    id: GlyphId,
    /// Pixels to the right of the line's start, and above its baseline.
    position: [f32; 2],
}

/// A line of text, whose glyphs are in order from left to right.
pub struct Line<'a> {
    glyphs: Vec<Glyph<'a>>,
    /// The size of the em, in pixels.
    size: f32,
    pub width: f32,
}

impl<'a> Line<'a> {
    /// Without a `font`, the built-in one is used.
    pub fn new(text: &str, font: Option<&'a Font>, size: f32) -> Self {
        let text: String = text.chars().take(MAX_CHARACTERS).map(|it| if it.is_control() { ' ' } else { it }).collect();
        let mut line = Self { glyphs: Vec::new(), size, width: 0.0 };
        match font.or_else(|| shaping::is_needed(&text).then(Font::built_in)) {
            Some(font) => {
                for run in shaping::shape(&text, font, &[]) {
                    line.add_run(&run);
                }
            }
            None => line.add_letters(&text),
        }
        line
    }

    fn add_run(&mut self, run: &shaping::Run<'a>) {
        let scale = self.size / f32::from(run.font.0.units_per_em());
        for (glyph, place) in run.buffer.glyph_infos().iter().zip(run.buffer.glyph_positions()) {
            let position = [self.width + scale * place.x_offset as f32, scale * place.y_offset as f32];
            self.glyphs.push(Glyph { font: run.font, id: glyph.glyph_id.into(), position });
            self.width += scale * place.x_advance as f32;
        }
    }

    fn add_letters(&mut self, text: &str) {
        let (font, Ok(tables)) = (Font::built_in(), FontRef::new(dejavu::sans::regular())) else { return };
        let (charmap, metrics) = (font.0.charmap(), tables.glyph_metrics(Size::new(self.size), LocationRef::default()));
        for letter in text.chars() {
            let id = charmap.map_unicode(letter).unwrap_or_default();
            self.glyphs.push(Glyph { font, id, position: [self.width, 0.0] });
            self.width += metrics.advance_width(id).unwrap_or(0.0);
        }
    }

    /// Adds the outlines to a path, with the line's top left corner at `[left, top]`.
    pub fn draw(&self, [left, top]: [f32; 2], path: &mut PathBuilder) {
        let options = DrawOptions::new().with_ppem(Some(self.size));
        for Glyph { font, id, position: [x, y] } in &self.glyphs {
            let mut pen = GlyphPen { path, x: left + x, y: top + ASCENT * self.size - y };
            // A glyph that cannot be drawn leaves a gap.
            if let Some(outline) = font.0.outline_glyphs().get(*id) {
                outline.draw(&options, DrawMemory::Scratch, &mut pen).ok();
            }
        }
    }
}

/// Returns the width of a text in the built-in font.
pub fn width(text: &str, size: f64) -> f64 {
    text.lines().map(|line| Line::new(line, None, size as f32).width).fold(0.0, f32::max).into()
}
