//! [`Pen`], which scales line widths and font sizes to the size of the picture, and holds the default colour for both.

use crate::canvas::Color;

/// The colour of lines and text on a light background.
pub const INK: Color = Color::hex(0x25_2c38);

/// Built-in widths and sizes are designed for a picture whose shorter side is 720 pixels, and are passed as `at_720`.
pub struct Pen {
    /// The shorter side of the picture, divided by 720.
    pub scale: f64,
    /// Pixels of the picture per pixel of the script's frame. It is 1 unless a window or a terminal has another size.
    pub zoom: f64,
    /// A colour that stands out against the background.
    pub ink: Color,
}

impl Pen {
    /// Scales a width, but never below one pixel.
    pub fn pixels(&self, at_720: f64) -> f64 {
        (at_720 * self.scale).max(1.0)
    }

    /// Scales a font size, but keeps it legible in a small picture.
    pub fn font_size(&self, at_720: f64) -> f64 {
        (at_720 * self.scale).max(0.55 * at_720).max(9.0)
    }

    /// Scales the width that a script gave, or else a built-in one.
    pub fn size_or(&self, given: Option<f64>, at_720: f64) -> f64 {
        given.map_or(self.pixels(at_720), |given| given * self.zoom)
    }

    pub fn has_room_for_captions(&self) -> bool {
        self.scale >= 0.33
    }
}
