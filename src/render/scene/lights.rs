//! [`Lights`], the lighting of a scene: the script's own lights, or a built-in set if it has made none.

use super::super::srgb::linear;
use crate::canvas::Panorama;
use crate::world::{Light, LightSource, World};
use std::sync::Arc;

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
    /// The script's sky, which takes the place of the ambient light.
    pub panorama: Option<Arc<Panorama>>,
}

impl Lights {
    pub(super) fn of(world: &World) -> Self {
        let lights = world.lights.ids.handles().map(|handle| &world.lights[handle]);
        let sources: Vec<_> = lights.map(|light| (light.source, linear(light.color))).collect();
        if let Some(panorama) = &world.render_settings.sky {
            Self { sources, fill: None, sky: [0.0; 3], ground: [0.0; 3], panorama: Some(panorama.clone()) }
        } else if sources.is_empty() {
            Self::built_in()
        } else {
            Self { sources, fill: None, sky: [0.12; 3], ground: [0.06; 3], panorama: None }
        }
    }

    /// A warm sun under a bright, bluish sky.
    fn built_in() -> Self {
        Self {
            sources: vec![(Light::default().source, [0.67, 0.64, 0.58])],
            fill: Some([0.13; 3]),
            sky: [0.42, 0.45, 0.5],
            ground: [0.25, 0.24, 0.23],
            panorama: None,
        }
    }
}
