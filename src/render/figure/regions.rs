//! The regions of a figure that reach beyond the frame: `plane` draws solid ground, and `water` draws a fluid.

use super::super::scene::water;
use super::super::sketch::path_through;
use super::renderer::{FigureRenderer, outline_color};
use crate::base::math::Vec3;
use crate::canvas::PixelPoint;
use crate::world::{Fluid, VisibleShape, World};

impl FigureRenderer<'_> {
    /// Draws a plane as a line with hatching on its solid side.
    pub fn plane(&mut self, plane: &VisibleShape) {
        let normal = plane.pose.rotation * Vec3::y();
        let Some(inward) = PixelPoint::new(-normal.x, normal.y).try_normalize(1e-9) else { return };
        let (along, origin, half_length) =
            (PixelPoint::new(-inward.y, inward.x), self.to_pixel(plane.pose.position), self.camera.center().norm());
        let (spacing, depth) = (self.pen.pixels(12.0).max(5.0), (self.camera.center() - origin).dot(&inward));
        let middle = origin + along * (((self.camera.center() - origin).dot(&along) / spacing).round() * spacing);
        let ends = [-1.1, 1.1].map(|side| middle + along * (side * half_length));
        let far = inward * (depth.max(0.0) + half_length);
        self.sketch.fill(path_through([[ends[0], ends[1], ends[1] + far, ends[0] + far, ends[0]]]), plane.color);
        let count = (half_length / spacing) as i64 + 2;
        let hatches = (-count..=count)
            .map(|hatch| middle + along * (hatch as f64 * spacing))
            .map(|at| [at, at + (inward + along) * spacing]);
        let ink = outline_color(plane.color);
        self.sketch.stroke(path_through(hatches).as_ref(), self.pen.pixels(1.0), ink.faded(0.6));
        self.sketch.line(ends, self.pen.pixels(2.0), ink);
    }

    /// Draws the surface of a fluid as a line, and tints everything below it. Waves are shown in cross-section at z =
    /// 0.
    pub fn water(&mut self, world: &World, fluid: &Fluid) -> Option<()> {
        let (target, half_length) = (self.camera.target(), 2.0 * self.camera.center().norm() / self.pixels_per_meter());
        let (surface, normal): (Vec<Vec3>, Vec3) = match fluid.surface.and_then(|image| world.images.get(image)) {
            Some(image) => (
                (0..=256).map(|step| water::surface_point(fluid, image, [f64::from(step) / 256.0, 0.5])).collect(),
                Vec3::y(),
            ),
            None => {
                let line = fluid.plane()?;
                let normal = line.normal.xy().try_normalize(1e-9)?.push(0.0);
                let middle = target - normal * (line.height_of(target.xy().push(0.0)) / line.normal.xy().norm());
                ([-half_length, half_length].map(|side| middle + normal.cross(&Vec3::z()) * side).into(), normal)
            }
        };
        let (first, last) = (surface[0], surface[surface.len() - 1]);
        let down = normal * -(half_length + (first - target).dot(&normal).max(0.0));
        let outline: Vec<PixelPoint> =
            surface.iter().chain(&[last + down, first + down, first]).map(|&point| self.to_pixel(point)).collect();
        let color = fluid.color();
        self.sketch.line(outline[..surface.len()].iter().copied(), self.pen.pixels(2.0), color);
        self.sketch.fill(path_through([outline]), color.faded(0.4));
        Some(())
    }
}
