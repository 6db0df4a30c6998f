//! The thin parts of a figure: `trail` draws where a volume has been, and `link` and `pins` draw what connects volumes.

use super::super::scene::LinkGeometry;
use super::super::sketch::circle;
use super::renderer::FigureRenderer;
use crate::canvas::{Color, PixelPoint};

impl FigureRenderer<'_> {
    /// Draws a trail in a few segments, of which the older ones are fainter.
    pub fn trail(&mut self, points: &[PixelPoint], color: Color) {
        const SEGMENTS: usize = 12;
        let Some(steps) = points.len().checked_sub(1) else { return };
        for segment in 0..SEGMENTS {
            let (from, to) = (steps * segment / SEGMENTS, steps * (segment + 1) / SEGMENTS);
            let strength = (2.0 * (segment + 1) as f64 / SEGMENTS as f64).min(1.0);
            if from < to {
                self.sketch.line(points[from..=to].iter().copied(), self.pen.pixels(2.0), color.faded(strength));
            }
        }
    }

    /// Draws a spring as a zigzag, and any other link as a line.
    pub fn link(&mut self, link: &LinkGeometry, color: Color) {
        const BENDS: usize = 16;
        let size = link.size(self.camera.height());
        let mut points: Vec<PixelPoint> = link.path().into_iter().map(|point| self.to_pixel(point)).collect();
        if let (true, &[from, to]) = (link.is_spring, &points[..]) {
            let side = PixelPoint::new(from.y - to.y, to.x - from.x).try_normalize(0.0).unwrap_or_default()
                * (0.5 * size * self.pixels_per_meter());
            let along = |fraction: f64| from.lerp(&to, 0.15 + 0.7 * fraction);
            let bends = (0..BENDS)
                .map(|bend| along((bend as f64 + 0.5) / BENDS as f64) + if bend % 2 == 0 { side } else { -side });
            points = [from, along(0.0)].into_iter().chain(bends).chain([along(1.0), to]).collect();
        }
        self.sketch.line(points, self.pen.pixels(2.0).min(0.3 * size * self.pixels_per_meter()), color);
    }

    /// Draws a ring at both anchors of a joint, and at any anchor that is fixed in the world.
    pub fn pins(&mut self, link: &LinkGeometry, color: Color) {
        let radius = self.pen.pixels(4.5).min(0.45 * link.size(self.camera.height()) * self.pixels_per_meter());
        for (anchor, _) in
            link.anchors.into_iter().zip(link.is_fixed).filter(|&(_, is_fixed)| link.is_joint || is_fixed)
        {
            let ring = circle(self.to_pixel(anchor), radius);
            self.sketch.fill(ring.clone(), Color::grey(1.0));
            self.sketch.stroke(ring.as_ref(), 0.4 * radius, color);
        }
    }
}
