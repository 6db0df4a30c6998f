//! `Pbr`: how a volume's surface reflects, passes and gives out light, in the terms of glTF's physically based materials.

/// What the script has not set is `None`, so that the parts of a compound can keep their own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pbr {
    pub roughness: Option<f64>,
    pub metal: Option<f64>,
    /// The strength of a non-metal's reflection, which is glTF's specular factor.
    pub shine: Option<f64>,
    /// The index of refraction of a clear material.
    pub glass: Option<f64>,
    /// The part of a clear material that the quick renderer shades as if it were opaque. Without refraction, that is what
    /// shows the form of a liquid.
    pub haze: Option<f64>,
    /// The emitted radiance, as a multiple of the colour in linear light.
    pub glow: Option<f64>,
    pub is_shadow_only: Option<bool>,
}

impl Pbr {
    /// The roughness of a solid that has none of its own. Its highlight is about that of the quick renderer's default.
    pub const GLOSSY: f64 = 0.4;
    /// That of a plane or a sheet.
    pub const MATTE: f64 = 1.0;

    /// Takes from `other` what is not set here.
    pub fn or(self, other: Self) -> Self {
        Self {
            roughness: self.roughness.or(other.roughness),
            metal: self.metal.or(other.metal),
            shine: self.shine.or(other.shine),
            glass: self.glass.or(other.glass),
            haze: self.haze.or(other.haze),
            glow: self.glow.or(other.glow),
            is_shadow_only: self.is_shadow_only.or(other.is_shadow_only),
        }
    }

    /// Glass is clear unless it is given a roughness.
    pub fn roughness(&self, is_matte: bool) -> f64 {
        self.roughness.unwrap_or(match self.glass {
            Some(_) => 0.0,
            None if is_matte => Self::MATTE,
            None => Self::GLOSSY,
        })
    }

    pub fn metal(&self) -> f64 {
        self.metal.unwrap_or(0.0)
    }

    pub fn shine(&self) -> f64 {
        self.shine.unwrap_or(1.0)
    }

    pub fn glow(&self) -> f64 {
        self.glow.unwrap_or(0.0)
    }

    pub fn is_shadow_only(&self) -> bool {
        self.is_shadow_only == Some(true)
    }
}
