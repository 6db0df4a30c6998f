//! Turns text into outlines in the built-in font, DejaVu Sans. The entries are [`layout_line`] and [`width`].

use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, MetadataProvider};
use tiny_skia::PathBuilder;

/// The distance from one baseline to the next, as a multiple of the font size.
pub const LEADING: f32 = 1.25;
/// The distance from the top of a line to its baseline, as a multiple of the font size.
const ASCENT: f32 = 0.98;

/// Copies the outline of a glyph into a path, with its origin at (x, y) and its y axis flipped to run down.
struct GlyphPen<'a> {
    path: &'a mut PathBuilder,
    x: f32,
    y: f32,
}

impl OutlinePen for GlyphPen<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, self.y - y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, self.y - y);
    }

    fn quad_to(&mut self, x0: f32, y0: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + x0, self.y - y0, self.x + x, self.y - y);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + x0, self.y - y0, self.x + x1, self.y - y1, self.x + x, self.y - y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

/// Returns the width of a line of text. If there is a `path`, adds the glyphs to it, with their top left corner at
/// `[left, top]`.
pub fn layout_line(line: &str, size: f32, [left, top]: [f32; 2], mut path: Option<&mut PathBuilder>) -> f32 {
    let Ok(font) = FontRef::new(dejavu::sans::regular()) else { return 0.0 };
    let (charmap, outlines) = (font.charmap(), font.outline_glyphs());
    let metrics = font.glyph_metrics(Size::new(size), LocationRef::default());
    let mut width = 0.0;
    for character in line.chars().take(4096) {
        let glyph = charmap.map(if character.is_control() { ' ' } else { character }).unwrap_or_default();
        if let Some((path, outline)) = path.as_deref_mut().zip(outlines.get(glyph)) {
            let mut pen = GlyphPen { path, x: left + width, y: top + ASCENT * size };
            // A glyph that cannot be drawn leaves a gap.
            outline.draw(DrawSettings::unhinted(Size::new(size), LocationRef::default()), &mut pen).ok();
        }
        width += metrics.advance_width(glyph).unwrap_or(0.0);
    }
    width
}

pub fn width(text: &str, size: f64) -> f64 {
    text.lines().map(|line| layout_line(line, size as f32, [0.0; 2], None)).fold(0.0, f32::max).into()
}
