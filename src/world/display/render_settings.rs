//! `RenderSettings` and `Light`: what a frame shows besides the objects. That is the background, the lights, and
//! annotations that last for one frame.

use super::view::{CameraPlacement, CameraSpring, Framing};
use crate::base::math::Vec3;
use crate::canvas::{Color, Font, Panorama};
use crate::world::Handle;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub enum Background {
    Color(Color),
    Image(Handle),
}

#[derive(Clone, Copy, Debug)]
pub enum LightSource {
    /// A sun, with the unit vector along which its light travels.
    Directional(Vec3),
    /// A lamp at this position.
    Point(Vec3),
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    pub source: LightSource,
    pub color: Color,
}

impl Default for Light {
    fn default() -> Self {
        Self { source: LightSource::Directional(Vec3::new(0.5, -1.0, -0.45).normalize()), color: Color::grey(1.0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Debug)]
pub enum TextPosition {
    /// A position in pixels of the frame.
    Frame([f64; 2]),
    World(Vec3),
}

#[derive(Clone, Debug)]
pub enum AnnotationShape {
    Line([Vec3; 2]),
    Arrow { ends: [Vec3; 2], label: Option<String> },
    Text { text: String, position: TextPosition, align: Option<Align>, font: Option<Font>, has_halo: bool },
}

/// A line, an arrow or a text that a script draws over the scene.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub shape: AnnotationShape,
    pub color: Option<Color>,
    /// A line's width, or a text's size, in pixels of the frame.
    pub size: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct RenderSettings {
    pub background: Option<Background>,
    pub sky: Option<Arc<Panorama>>,
    /// The paths for each pixel, if the script chose a number.
    pub samples: Option<u32>,
    /// The annotations that the script has added for the next frame.
    pub pending_annotations: Vec<Annotation>,
    pub(super) shown_annotations: Vec<Annotation>,
    pub(super) framing: Option<Framing>,
    pub(super) camera_spring: Option<CameraSpring>,
    /// Where the camera was in the last two frames, the later one second, while its shutter is open.
    pub(super) camera_placements: [Option<CameraPlacement>; 2],
}

impl RenderSettings {
    /// The annotations to draw. Between frames, those of the last frame stay until there are new ones.
    pub fn annotations(&self) -> &[Annotation] {
        if self.pending_annotations.is_empty() { &self.shown_annotations } else { &self.pending_annotations }
    }
}
