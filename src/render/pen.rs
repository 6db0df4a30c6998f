//! [`Pen`], which scales line widths and font sizes to the size of the picture, and holds the default colour for both.

use super::frame::Frame;
use crate::canvas::{Color, Size};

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
    /// Returns a pen for drawing on this background. `own_size` is the size to which the script's pixels refer.
    pub fn on(background: &Frame, own_size: Size) -> Self {
        let (behind, size) = (background.mean_color(), background.size);
        Self {
            scale: size.height.min(size.width) as f64 / 720.0,
            zoom: size.height as f64 / own_size.height as f64,
            ink: if behind.is_dark() && behind.opacity() > 0.5 { Color::grey(1.0) } else { INK },
        }
    }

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
