//! Materials in glTF's terms. A [`Finish`] is what cannot change while a mesh shows, [`Factors`] are what can, and
//! [`MaterialTracks`] follows those through the frames.

use super::super::super::still::encode_png;
use super::document::{Document, List, Usage, narrow};
use super::mesh::Mesh;
use super::track::{Target, Track};
use crate::canvas::Color;
use crate::render::linear;
use crate::render::scene::texture::Texture;
use crate::render::scene::{Material, Shading};
use serde_json::json;
use std::io;

/// The filter that shows a picture's pixels as squares.
const NEAREST: u32 = 9728;

#[derive(Clone, Copy, PartialEq)]
pub struct StoredTexture {
    index: usize,
    is_opaque: bool,
}

impl StoredTexture {
    pub fn new(document: &mut Document, texture: &Texture) -> io::Result<Self> {
        let view = document.view(Usage::Image, encode_png(texture.level(0))?);
        let image = document.share(List::Images, &json!({ "mimeType": "image/png", "bufferView": view }));
        let mut entry = json!({ "source": image });
        if !texture.is_smooth {
            entry["sampler"] = document.share(List::Samplers, &json!({ "magFilter": NEAREST })).into();
        }
        Ok(Self { index: document.share(List::Textures, &entry), is_opaque: texture.is_opaque })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Finish {
    texture: Option<StoredTexture>,
    /// The colour that multiplies the texture. It could have keys, but Blender 5.0 then fails to import the file.
    tint: Option<Color>,
    /// The index of refraction.
    glass: Option<f32>,
    is_sheet: bool,
    is_unlit: bool,
    is_shadow_only: bool,
}

impl Finish {
    pub fn of(material: &Material, texture: Option<StoredTexture>) -> Self {
        let (glass, is_shadow_only) = (material.pbr.glass.map(narrow), material.pbr.is_shadow_only());
        let is_unlit = material.shading == Shading::Unlit && material.pbr == Default::default();
        let tint = texture.map(|_| material.color);
        Self { texture, tint, glass, is_sheet: material.shading == Shading::Matte, is_unlit, is_shadow_only }
    }
}

#[derive(Clone, Copy)]
pub struct Factors {
    color: [f32; 4],
    roughness: f32,
    metal: f32,
    shine: f32,
    emissive: [f32; 3],
    emissive_strength: f32,
}

impl Factors {
    pub fn of(material: &Material, mesh: &Mesh) -> Self {
        let (pbr, light) = (&material.pbr, linear(material.color).map(|light| light.max(0.0)));
        // The colours of vertices take the place of the material's, but in glTF they multiply it.
        let ([r, g, b], alpha) =
            if mesh.colors.is_empty() { (light, material.color.opacity()) } else { ([1.0; 3], 1.0) };
        let alpha = if pbr.is_shadow_only() { 0.0 } else { narrow(alpha) };
        let peak = light.into_iter().fold(1.0, f32::max);
        Self {
            color: [r, g, b, alpha].map(|level| level.clamp(0.0, 1.0)),
            roughness: narrow(material.roughness()),
            metal: narrow(pbr.metal()),
            shine: narrow(pbr.shine().min(1.0)),
            emissive: light.map(|light| light / peak),
            emissive_strength: narrow(pbr.glow() * f64::from(peak)),
        }
    }
}

pub struct MaterialTracks {
    pub finish: Finish,
    color: Track<4>,
    roughness: Track<1>,
    metal: Track<1>,
    shine: Track<1>,
    emissive: Track<3>,
    emissive_strength: Track<1>,
    is_ever_translucent: bool,
}

impl MaterialTracks {
    pub fn new(finish: Finish, factors: &Factors) -> Self {
        Self {
            finish,
            color: Track::new(factors.color),
            roughness: Track::new([factors.roughness]),
            metal: Track::new([factors.metal]),
            shine: Track::new([factors.shine]),
            emissive: Track::new(factors.emissive),
            emissive_strength: Track::new([factors.emissive_strength]),
            is_ever_translucent: factors.color[3] < 1.0,
        }
    }

    pub fn set(&mut self, frame: usize, factors: &Factors) {
        self.color.set(frame, factors.color, 0.0);
        self.roughness.set(frame, [factors.roughness], 0.0);
        self.metal.set(frame, [factors.metal], 0.0);
        self.shine.set(frame, [factors.shine], 0.0);
        if factors.emissive_strength > 0.0 {
            self.emissive.set(frame, factors.emissive, 0.0);
        }
        self.emissive_strength.set(frame, [factors.emissive_strength], 0.0);
        self.is_ever_translucent |= factors.color[3] < 1.0;
    }

    /// The most bytes that its keys will add to the file.
    pub fn size(&self) -> u64 {
        let scalars = [&self.roughness, &self.metal, &self.shine, &self.emissive_strength];
        self.color.size() + self.emissive.size() + scalars.into_iter().map(Track::size).sum::<u64>()
    }

    /// Returns the material's index. One that has no keys is shared with its equals.
    pub fn write(self, document: &mut Document, mesh: &Mesh) -> usize {
        let Finish { texture, glass, is_sheet, is_unlit, is_shadow_only, .. } = self.finish;
        let glows = self.emissive_strength.has_keys() || self.emissive_strength.first[0] > 0.0;
        let mut surface = json!({
            "baseColorFactor": self.color.first[..],
            "metallicFactor": self.metal.first[0],
            "roughnessFactor": self.roughness.first[0],
        });
        if let Some(texture) = texture {
            surface["baseColorTexture"] = json!({ "index": texture.index });
        }
        let is_solid_glass = glass.is_some() && !is_sheet;
        let mut entry = json!({ "pbrMetallicRoughness": surface, "doubleSided": !mesh.is_solid && !is_solid_glass });
        if self.is_ever_translucent || mesh.is_translucent() || texture.is_some_and(|texture| !texture.is_opaque) {
            entry["alphaMode"] = "BLEND".into();
        }
        if is_unlit {
            document.extend(&mut entry, "KHR_materials_unlit", json!({}));
        }
        if self.shine.has_keys() || self.shine.first[0] != 1.0 {
            document.extend(&mut entry, "KHR_materials_specular", json!({ "specularFactor": self.shine.first[0] }));
        }
        if let Some(index) = glass {
            document.extend(&mut entry, "KHR_materials_transmission", json!({ "transmissionFactor": 1 }));
            document.extend(&mut entry, "KHR_materials_ior", json!({ "ior": index.max(1.0) }));
        }
        if is_solid_glass {
            // Without a thickness, glass is a thin wall that bends no light. It is rounded to a power of two, so that
            // the frames of a liquid share a few materials.
            let thickness = libm::exp2f(libm::log2f(mesh.radius()).round());
            document.extend(&mut entry, "KHR_materials_volume", json!({ "thicknessFactor": thickness }));
        }
        if glows {
            entry["emissiveFactor"] = json!(self.emissive.first[..]);
            if let Some(texture) = texture {
                entry["emissiveTexture"] = json!({ "index": texture.index });
            }
            let strength = json!({ "emissiveStrength": self.emissive_strength.first[0] });
            document.extend(&mut entry, "KHR_materials_emissive_strength", strength);
        }
        if is_shadow_only {
            entry["extras"] = json!({ "shadow_only": true });
        }
        if self.size() == 0 {
            return document.share(List::Materials, &entry);
        }
        // Blender cannot import the keys of a material that has no name.
        entry["name"] = format!("changing_{}", document.count(List::Materials)).into();
        let index = document.push(List::Materials, &entry);
        let target = |path: &str| Target::Pointer(format!("/materials/{index}/{path}"));
        self.color.write(document, target("pbrMetallicRoughness/baseColorFactor"));
        self.roughness.write(document, target("pbrMetallicRoughness/roughnessFactor"));
        self.metal.write(document, target("pbrMetallicRoughness/metallicFactor"));
        self.shine.write(document, target("extensions/KHR_materials_specular/specularFactor"));
        self.emissive.write(document, target("emissiveFactor"));
        self.emissive_strength.write(document, target("extensions/KHR_materials_emissive_strength/emissiveStrength"));
        index
    }
}
