//! [`FigureRenderer`], which maps the world to the page. The other files of this folder add its drawing methods.

use super::super::camera::Camera;
use super::super::pen::{INK, Pen};
use super::super::sketch::Sketch;
use crate::base::math::Vec3;
use crate::canvas::{Color, PixelPoint};

pub struct FigureRenderer<'a> {
    pub camera: &'a Camera,
    pub pen: &'a Pen,
    pub sketch: &'a mut Sketch,
}

impl FigureRenderer<'_> {
    pub fn to_pixel(&self, point: Vec3) -> PixelPoint {
        self.camera.pixel_of(self.camera.to_view(point))
    }

    pub fn pixels_per_meter(&self) -> f64 {
        self.camera.focal_length / self.camera.unit
    }
}

/// Returns a darker shade of a shape's colour, for its outline.
pub fn outline_color(fill: Color) -> Color {
    fill.towards(INK, 0.65)
}
