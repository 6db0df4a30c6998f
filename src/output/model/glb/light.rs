//! [`LightTracks`] follows one light through the frames, and becomes a node with `KHR_lights_punctual`.

use super::camera::facing;
use super::document::{Document, List, narrow};
use super::track::{Placement, Target, Track};
use crate::base::math::Pose;
use crate::render::{Camera, axes_along};
use crate::world::LightSource;
use serde_json::json;
use std::f64::consts::PI;

/// The lux under which a white matt surface has a radiance of 1: π watts on a square metre, at 683 lumens to the watt.
const WHITE_LUX: f64 = PI * 683.0;

pub struct LightTracks {
    is_sun: bool,
    /// The intensity of white light: lux for a sun, and candela for a lamp.
    white: f64,
    placement: Placement,
    color: Track<3>,
    intensity: Track<1>,
}

fn pose_of(source: LightSource) -> Pose {
    match source {
        LightSource::Directional(direction) => Pose { rotation: facing(&axes_along(direction)), ..Pose::IDENTITY },
        LightSource::Point(position) => Pose { position, ..Pose::IDENTITY },
    }
}

/// Splits light into a colour, which glTF limits to 1, and an intensity.
fn split(light: [f32; 3], white: f64) -> ([f32; 3], [f32; 1]) {
    let peak = light.into_iter().fold(1.0, f32::max);
    (light.map(|it| it.max(0.0) / peak), [narrow(white * f64::from(peak))])
}

impl LightTracks {
    /// Starts a light that first shines in `frame`.
    pub fn new(frame: usize, (source, light): (LightSource, [f32; 3]), camera: &Camera) -> Self {
        // A lamp of the scene does not fade with distance. One of glTF does, so the two are matched at the camera's aim.
        let (is_sun, distance) = match source {
            LightSource::Directional(_) => (true, 1.0),
            LightSource::Point(position) => (false, (position - camera.target()).norm().max(0.25 * camera.height())),
        };
        let white = WHITE_LUX * distance * distance;
        let (color, intensity) = split(light, white);
        let intensity = Track::new(if frame == 0 { intensity } else { [0.0] });
        Self { is_sun, white, placement: Placement::new(&pose_of(source)), color: Track::new(color), intensity }
    }

    /// `None` puts it out.
    pub fn set(&mut self, frame: usize, light: Option<(LightSource, [f32; 3])>) {
        let Some((source, light)) = light else { return self.intensity.set(frame, [0.0], 0.0) };
        let (color, intensity) = split(light, self.white);
        self.placement.set(frame, &pose_of(source), 0.0);
        self.color.set(frame, color, 0.0);
        self.intensity.set(frame, intensity, 0.0);
    }

    pub fn size(&self) -> u64 {
        self.placement.size() + self.color.size() + self.intensity.size()
    }

    pub fn write(self, document: &mut Document) {
        let (word, kind) = if self.is_sun { ("sun", "directional") } else { ("lamp", "point") };
        let name = format!("{word}_{}", document.count(List::Lights) + 1);
        let light =
            json!({ "name": name, "type": kind, "color": self.color.first, "intensity": self.intensity.first[0] });
        let (index, mut node) = (document.push(List::Lights, &light), json!({ "name": name }));
        document.extend(&mut node, "KHR_lights_punctual", json!({ "light": index }));
        self.placement.write(document, node);
        let target = |name: &str| Target::Pointer(format!("/extensions/KHR_lights_punctual/lights/{index}/{name}"));
        self.color.write(document, target("color"));
        self.intensity.write(document, target("intensity"));
    }
}
