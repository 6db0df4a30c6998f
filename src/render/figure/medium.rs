//! Liquids and sand in a figure. The entry is `FigureRenderer::medium`.

use super::super::sketch::{circle, path_through};
use super::renderer::{FigureRenderer, outline_color};
use crate::base::math::{Vec3, scatter};
use crate::canvas::{Color, PixelPoint};
use crate::geometry::Isosurface;
use crate::world::{Speck, VisibleShape};

/// The opacity of a clear liquid, through which the graph paper shows.
const CLEAR_OPACITY: f64 = 0.8;

impl FigureRenderer<'_> {
    /// A speck with a colour of its own is a dot of dye. The others are the stipple of sand.
    pub fn medium(&mut self, part: &VisibleShape, surface: &Isosurface, specks: &[Speck]) {
        let to_pixel = |point: Vec3| self.to_pixel(surface.origin + point);
        let path = if surface.is_flat {
            path_through(surface.outlines.iter().map(|outline| outline.iter().copied().map(to_pixel)))
        } else {
            let mesh = surface.mesh();
            let placed = mesh.triangles.iter().map(|it| it.map(|at| to_pixel(mesh.corners[at as usize].point)));
            path_through(placed.filter(|[a, b, c]| (b - a).perp(&(c - a)) > 0.0).map(|[a, b, c]| [a, b, c, a]))
        };
        let (grain, ink) = (surface.grain * self.pixels_per_meter(), outline_color(part.color));
        let specks: Vec<_> = specks.iter().map(|&(center, color)| (to_pixel(center), color)).collect();
        self.sketch.fill(path.clone(), part.color.faded(if part.pbr.glass.is_some() { CLEAR_OPACITY } else { 1.0 }));
        for (center, color) in specks.iter().filter_map(|&(center, color)| Some((center, color?))) {
            self.sketch.fill(circle(center, 0.7 * grain), Color::rgba(color.map(f64::from)));
        }
        // Particles that are smaller than a few pixels would merge into an even tone, so only some of those get a speck.
        let side = (0.4 * grain).max(self.pen.pixels(1.3));
        let stipple = (0..).zip(&specks).filter(|(index, (_, color))| {
            color.is_none() && scatter(3 * index) < 0.12 * (grain / side) * (grain / side)
        });
        let square = |(index, (center, _)): (u64, &(PixelPoint, _))| {
            let jitter = PixelPoint::new(scatter(3 * index + 1) - 0.5, scatter(3 * index + 2) - 0.5) * (0.6 * grain);
            let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5]];
            corners.map(|corner| center + jitter + PixelPoint::from(corner) * side)
        };
        self.sketch.fill(path_through(stipple.map(square)), ink.faded(0.45));
        if part.has_outline && surface.is_flat {
            self.sketch.stroke(path.as_ref(), self.pen.pixels(1.2).min(0.4 * grain), ink.faded(0.8));
        }
    }
}
