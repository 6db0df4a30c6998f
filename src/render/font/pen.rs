//! [`GlyphPen`] takes the outline of a glyph from the font's reader.

use skrifa::PathSink;
use tiny_skia::PathBuilder;

/// Copies the outline of a glyph into a path, with its origin at (x, y) and its y axis flipped to run down.
pub struct GlyphPen<'a> {
    pub path: &'a mut PathBuilder,
    pub x: f32,
    pub y: f32,
}

impl PathSink for GlyphPen<'_> {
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
