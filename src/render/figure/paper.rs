//! The graph paper behind a figure: `draw_grid` rules it, and `draw_axis_labels` numbers it in metres.

use super::super::sketch::TextAnchor;
use super::super::ticks::Ticks;
use super::renderer::FigureRenderer;
use crate::base::math::Vec3;
use crate::canvas::PixelPoint;

impl FigureRenderer<'_> {
    fn ticks(&self) -> [Ticks; 2] {
        let [low, high] =
            [-1.0, 1.0].map(|side| self.camera.target().xy() + self.camera.center() * (side / self.pixels_per_meter()));
        [0, 1].map(|axis| {
            Ticks::with_spacing(self.pen.pixels(90.0).max(50.0) / self.pixels_per_meter(), [low[axis], high[axis]])
        })
    }

    pub fn draw_grid(&mut self) {
        let corner = 2.0 * self.camera.center();
        for (axis, ticks) in self.ticks().into_iter().enumerate() {
            for value in ticks.values() {
                let (mut from, mut to) = (PixelPoint::zeros(), corner);
                from[axis] = self.to_pixel(Vec3::repeat(value))[axis].floor() + 0.5;
                to[axis] = from[axis];
                self.sketch.line([from, to], 1.0, self.pen.ink.faded(if value == 0.0 { 0.25 } else { 0.08 }));
            }
        }
    }

    pub fn draw_axis_labels(&mut self) {
        let ([across, up], corner, size) = (self.ticks(), 2.0 * self.camera.center(), self.pen.font_size(13.0));
        let color = self.pen.ink.faded(0.65);
        for value in across.values() {
            let at = PixelPoint::new(self.to_pixel(Vec3::repeat(value)).x, corner.y - 0.4 * size);
            if at.x > 4.0 * size && at.x < corner.x - 3.0 * size {
                self.sketch.text(&across.label(value), at, TextAnchor::BOTTOM, size, color);
            }
        }
        for value in up.values() {
            let at = PixelPoint::new(0.6 * size, self.to_pixel(Vec3::repeat(value)).y);
            if at.y > size && at.y < corner.y - 2.5 * size {
                self.sketch.text(&up.label(value), at, TextAnchor::LEFT, size, color);
            }
        }
        self.sketch.text("m", PixelPoint::new(0.6 * size, corner.y - 0.4 * size), TextAnchor::BOTTOM_LEFT, size, color);
    }
}
