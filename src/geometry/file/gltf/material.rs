//! Reads the materials of a glTF file; the entry is [`Materials::index_of`]. A faulty value counts as missing.

use super::super::error::MeshError;
use super::super::material::{AlphaMode, MaterialSpec, MeshMaterials, TextureSource};
use super::asset::Asset;
use super::schema::{Integer, Primitive};
use serde::Deserialize;
use serde_json::Value;
use std::collections::HashMap;

const NEAREST_FILTER: u64 = 9728;
/// The older way to describe a material, which many downloaded models still have.
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

/// Reads each material and each picture when it is first used.
#[derive(Default)]
pub struct Materials {
    materials: HashMap<usize, u32>,
    images: HashMap<usize, Option<usize>>,
}

fn index(value: &Value) -> Option<usize> {
    Integer::deserialize(value).ok().map(|index| index.0)
}

fn numbers<const N: usize>(value: &Value) -> Option<[f64; N]> {
    Vec::<f64>::deserialize(value).ok()?.try_into().ok()
}

/// The reference to the texture that is shown, which says what coordinates it takes.
pub fn shown_texture(material: &Value) -> &Value {
    Some(color_texture(material)).filter(|texture| texture.is_object()).unwrap_or(&material["emissiveTexture"])
}

fn color_texture(material: &Value) -> &Value {
    let texture = Some(&material["pbrMetallicRoughness"]["baseColorTexture"]).filter(|texture| texture.is_object());
    texture.unwrap_or(&material["extensions"][SPECULAR_GLOSSINESS]["diffuseTexture"])
}

impl Materials {
    /// Returns the place of a primitive's material in `found`.
    pub fn index_of(&mut self, asset: &Asset, primitive: &Primitive, found: &mut MeshMaterials) -> Option<u32> {
        let number = index(&primitive.material)?;
        let Some(material) = asset.document.materials.get(number) else {
            found.leave_out(format!("material {number}"), "it is missing from the file");
            return None;
        };
        if !self.materials.contains_key(&number) {
            let spec = self.read(asset, material, found);
            self.materials.insert(number, found.list.len() as u32);
            found.list.push(spec);
        }
        self.materials.get(&number).copied()
    }

    fn read(&mut self, asset: &Asset, material: &Value, found: &mut MeshMaterials) -> MaterialSpec {
        let (pbr, extensions) = (&material["pbrMetallicRoughness"], &material["extensions"]);
        let older = Some(&extensions[SPECULAR_GLOSSINESS]).filter(|older| older.is_object() && !pbr.is_object());
        let factor = |value: &Value| value.as_f64().unwrap_or(1.0);
        let color = numbers(older.map_or(&pbr["baseColorFactor"], |older| &older["diffuseFactor"])).unwrap_or([1.0; 4]);
        let transmission = extensions["KHR_materials_transmission"]["transmissionFactor"].as_f64().unwrap_or(0.0);
        let strength = factor(&extensions["KHR_materials_emissive_strength"]["emissiveStrength"]);
        let texture = index(&shown_texture(material)["index"]).map(|texture| &asset.document.textures[texture]);
        let sampler = texture.and_then(|it| index(&it["sampler"])).map(|sampler| &asset.document.samplers[sampler]);
        let spec = MaterialSpec {
            color,
            color_texture: self.texture(asset, color_texture(material), found),
            is_texture_smooth: sampler.is_none_or(|sampler| sampler["magFilter"] != NEAREST_FILTER),
            alpha_mode: match material["alphaMode"].as_str() {
                Some("BLEND") => AlphaMode::Blend,
                Some("MASK") => AlphaMode::Mask(material["alphaCutoff"].as_f64().unwrap_or(0.5)),
                _ => AlphaMode::Opaque,
            },
            metal: Some(older.map_or(factor(&pbr["metallicFactor"]), |_| 0.0)),
            roughness: Some(older.map_or(factor(&pbr["roughnessFactor"]), |it| 1.0 - factor(&it["glossinessFactor"]))),
            metal_roughness_texture: self.texture(asset, &pbr["metallicRoughnessTexture"], found),
            specular: extensions["KHR_materials_specular"]["specularFactor"].as_f64(),
            refractive_index: (transmission >= 0.5)
                .then(|| extensions["KHR_materials_ior"]["ior"].as_f64().unwrap_or(1.5)),
            emission: numbers(&material["emissiveFactor"]).unwrap_or([0.0; 3]).map(|level| level * strength),
            emission_texture: self.texture(asset, &material["emissiveTexture"], found),
            ..MaterialSpec::default()
        };
        if extensions["KHR_materials_unlit"].is_object() {
            // Scans are often unlit, with the light in their texture. Here they are matt.
            return MaterialSpec { metal: Some(0.0), roughness: Some(1.0), specular: Some(0.0), ..spec };
        }
        spec
    }

    fn texture(&mut self, asset: &Asset, reference: &Value, found: &mut MeshMaterials) -> Option<usize> {
        let number = index(&reference["index"])?;
        let texture = &asset.document.textures[number];
        let Some(image) = index(&texture["source"]).or(index(&texture["extensions"]["EXT_texture_webp"]["source"]))
        else {
            found.leave_out(format!("texture {number}"), "it has no PNG, JPEG or WebP picture");
            return None;
        };
        *self.images.entry(image).or_insert_with(|| {
            let source =
                image_source(asset, image).inspect_err(|error| found.leave_out(format!("picture {image}"), error));
            source.ok().map(|source| found.add_texture(source))
        })
    }
}

fn image_source(asset: &Asset, number: usize) -> Result<TextureSource, String> {
    let image = &asset.document.images[number];
    let bytes = match (image["uri"].as_str(), index(&image["bufferView"])) {
        (Some(uri), _) if uri.starts_with("data:") => asset.load(uri).map_err(|_| "it is not valid Base64")?,
        (Some(uri), _) => {
            return asset.path_of(uri).map(TextureSource::File).ok_or("simrun reads only local files".into());
        }
        (None, Some(view)) => view_bytes(asset, Integer(view)).map_err(|error| error.to_string())?.to_vec(),
        (None, None) => return Err("it has no data".into()),
    };
    Ok(TextureSource::Embedded(number, bytes))
}

fn view_bytes<'a>(asset: &'a Asset, index: Integer) -> Result<&'a [u8], MeshError> {
    let view = index.look_up(&asset.document.buffer_views, "buffer view")?;
    let bytes = asset.buffer(view.buffer)?.get(view.byte_offset.0..).and_then(|rest| rest.get(..view.byte_length.0));
    bytes.ok_or_else(|| MeshError::Gltf(format!("buffer view {} is longer than its buffer", index.0)))
}
