//! [`TracedMaterial`]: an item's material in the form that the tracer reads at each hit.

use super::super::scene::texture::Texture;
use super::float3::Rgb;
use std::sync::Arc;

/// What a surface does with a ray that it stops.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Scatters,
    /// It shows its colour, whatever the light.
    Unlit,
    /// The camera sees only the shadows on it. Other rays are scattered.
    ShadowOnly,
    /// The built-in floor, which has shadows and a grid but hides nothing.
    Floor,
}

/// What lies under a surface's reflection.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Opaque,
    /// It refracts with this index. The `clarity` is the part of the light that goes on, and the rest is diffused.
    Clear {
        index: f32,
        clarity: f32,
    },
    /// A clear sheet with no inside, which does not bend light.
    Pane {
        index: f32,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    None,
    /// A lighter band around a ball's equator.
    Band,
    /// The lines on a plane, which fades into the distance.
    Grid,
}

#[derive(Clone)]
pub struct TracedMaterial {
    pub role: Role,
    pub body: Body,
    pub color: Rgb,
    pub alpha: f32,
    pub roughness: f32,
    pub metal: f32,
    pub shine: f32,
    pub glow: f32,
    pub pattern: Pattern,
    pub texture: Option<Arc<Texture>>,
    /// Either empty, or a factor of the colour and the alpha for each corner or point.
    pub vertex_colors: Vec<[f32; 4]>,
    /// For a plane: its own x and z at the instance's position, and the length of one unit, all in metres.
    pub plane_origin: [f32; 2],
    pub metres: f32,
}

impl TracedMaterial {
    /// Whether its colour and its alpha are the same everywhere.
    #[inline(always)]
    pub fn is_even(&self) -> bool {
        self.pattern == Pattern::None && self.texture.is_none() && self.vertex_colors.is_empty()
    }

    pub fn has_holes(&self) -> bool {
        self.alpha < 1.0
            || self.pattern == Pattern::Grid
            || self.texture.as_ref().is_some_and(|texture| !texture.is_opaque)
            || self.vertex_colors.iter().any(|color| color[3] < 1.0)
    }
}
