//! [`Lights`], the lighting of a scene: the script's own lights, or a built-in set if it has made none.

use super::super::srgb::linear;
use crate::world::{Light, LightSource, World};

/// All colours are in linear light.
pub struct Lights {
    /// The lights that cast shadows, each with its colour.
    pub sources: Vec<(LightSource, [f32; 3])>,
    /// The colour of a weak light that travels with the camera and casts no shadow.
    pub fill: Option<[f32; 3]>,
    /// The ambient light on a surface that faces up.
    pub sky: [f32; 3],
    /// The ambient light on a surface that faces down.
    pub ground: [f32; 3],
}

impl Lights {
    pub(super) fn of(world: &World) -> Self {
        let lights = world.lights.ids.handles().map(|handle| &world.lights[handle]);
        let sources: Vec<_> = lights.map(|light| (light.source, linear(light.color))).collect();
        if sources.is_empty() {
            Self::built_in()
        } else {
            Self { sources, fill: None, sky: [0.12; 3], ground: [0.06; 3] }
        }
    }

    /// A warm sun under a bright, bluish sky.
    fn built_in() -> Self {
        Self {
            sources: vec![(Light::default().source, [0.67, 0.64, 0.58])],
            fill: Some([0.13; 3]),
            sky: [0.42, 0.45, 0.5],
            ground: [0.25, 0.24, 0.23],
        }
    }
}
