//! [`Surface`]: a physically based material, in the numbers that the shader works with.

use super::super::scene::Material;
use super::super::srgb::linear;
use crate::world::Pbr;

/// The part of the light that white glass keeps from its own shadow. It stands for the light that the glass bends away.
const GLASS_SHADOW: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Surface {
    /// Whether the script gave it any property of a material.
    pub is_set: bool,
    pub roughness: f32,
    pub metal: f32,
    pub shine: f32,
    /// The index of refraction.
    pub glass: Option<f32>,
    pub haze: f32,
    pub glow: f32,
    pub is_shadow_only: bool,
    /// The density of its shadow, as a part of its alpha.
    pub shadow_density: f32,
}

impl Surface {
    pub fn of(material: &Material) -> Self {
        let pbr = &material.pbr;
        let glass = pbr.glass.filter(|_| !pbr.is_shadow_only()).map(|index| index as f32);
        let passed = glass.map_or(0.0, |_| luminance(linear(material.color)).min(1.0) * (1.0 - GLASS_SHADOW));
        Self {
            is_set: *pbr != Pbr::default(),
            roughness: material.roughness() as f32,
            metal: pbr.metal() as f32,
            shine: pbr.shine() as f32,
            glass,
            haze: pbr.haze.unwrap_or(0.0) as f32,
            glow: pbr.glow() as f32,
            is_shadow_only: pbr.is_shadow_only(),
            shadow_density: 1.0 - passed,
        }
    }
}

/// The weights of red, green and blue in luminance (ITU-R BT.709).
pub const LUMINANCE: [f32; 3] = [0.2126, 0.7152, 0.0722];

pub fn luminance([r, g, b]: [f32; 3]) -> f32 {
    r * LUMINANCE[0] + g * LUMINANCE[1] + b * LUMINANCE[2]
}
