//! `read_corners` reads the triangles of one glTF primitive in its mesh's coordinates, with its morph targets applied.

use super::super::error::MeshError;
use super::accessor::Accessor;
use super::asset::{Asset, DRACO};
use super::material::shown_texture;
use super::schema::{Document, Integer, Primitive, TextureTransform};
use crate::base::math::Vec3;
use crate::geometry::Uv;
use serde::Deserialize;
use serde_json::Value;

const POSITION: &str = "POSITION";
const COLOR: &str = "COLOR_0";
const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

#[derive(Clone, Copy)]
enum Topology {
    List,
    Strip,
    Fan,
}

impl Topology {
    /// Returns `None` for points and lines.
    fn of(primitive: &Primitive) -> Option<Self> {
        match primitive.mode {
            None | Some(Integer(4)) => Some(Self::List),
            Some(Integer(5)) => Some(Self::Strip),
            Some(Integer(6)) => Some(Self::Fan),
            Some(_) => None,
        }
    }

    /// Returns the places of a triangle's corners in the list of indices.
    fn corners(self, triangle: usize) -> [usize; 3] {
        match self {
            Self::List => [0, 1, 2].map(|corner| 3 * triangle + corner),
            Self::Strip => [triangle + triangle % 2, triangle + 1 - triangle % 2, triangle + 2],
            Self::Fan => [0, triangle + 1, triangle + 2],
        }
    }
}

/// Counts a primitive's triangles without reading any buffer.
pub fn triangle_count(document: &Document, primitive: &Primitive) -> Result<usize, MeshError> {
    let Some((topology, &positions)) = Topology::of(primitive).zip(primitive.attributes.get(POSITION)) else {
        return Ok(0);
    };
    let count = primitive.indices.unwrap_or(positions).look_up(&document.accessors, "accessor")?.count.0;
    Ok(match topology {
        Topology::List => count / 3,
        Topology::Strip | Topology::Fan => count.saturating_sub(2),
    })
}

/// An attribute, and the weighted displacements that morph targets add to it.
struct Morphed<'a, const N: usize> {
    base: Accessor<'a, N>,
    targets: Vec<(Accessor<'a, N>, f64)>,
}

impl<'a, const N: usize> Morphed<'a, N> {
    fn new(asset: &'a Asset, primitive: &Primitive, name: &str, weights: &[f64]) -> Result<Option<Self>, MeshError> {
        let Some(&base) = primitive.attributes.get(name) else { return Ok(None) };
        let mut targets = Vec::new();
        for (target, &weight) in primitive.targets.iter().zip(weights) {
            if let Some(&displacements) = target.get(name).filter(|_| weight != 0.0) {
                targets.push((Accessor::new(asset, displacements)?, weight));
            }
        }
        Ok(Some(Self { base: Accessor::new(asset, base)?, targets }))
    }

    fn get(&self, vertex: usize) -> Result<[f64; N], MeshError> {
        let mut value = self.base.get(vertex)?;
        for (displacements, weight) in &self.targets {
            value.iter_mut().zip(displacements.get(vertex)?).for_each(|(x, displacement)| *x += weight * displacement);
        }
        Ok(value)
    }
}

/// Finds the transform of the material's textures. An exporter that stores texture coordinates as integers puts their
/// true range there.
fn dequantization(document: &Document, primitive: &Primitive) -> Option<TextureTransform> {
    const TEXTURES: [&str; 5] = [
        "/pbrMetallicRoughness/baseColorTexture",
        "/pbrMetallicRoughness/metallicRoughnessTexture",
        "/emissiveTexture",
        "/normalTexture",
        "/occlusionTexture",
    ];
    let material = document.materials.get(Integer::deserialize(&primitive.material).ok()?.0)?;
    let texture = TEXTURES.iter().find_map(|path| material.pointer(path))?;
    TextureTransform::deserialize(&texture["extensions"][TEXTURE_TRANSFORM]).ok()
}

fn transform_uv(transform: &TextureTransform, [u, v]: Uv) -> Uv {
    let ([scale_u, scale_v], [offset_u, offset_v]) =
        (transform.scale.unwrap_or([1.0; 2]), transform.offset.unwrap_or_default());
    let (u, v, (sin, cos)) = (u * scale_u, v * scale_v, libm::sincos(transform.rotation.unwrap_or_default()));
    [offset_u + cos * u + sin * v, offset_v - sin * u + cos * v]
}

pub struct Corner {
    /// The index into the primitive's attributes.
    pub vertex: usize,
    pub point: Vec3,
    pub uv: Option<Uv>,
    pub color: Option<[f32; 4]>,
}

/// Returns three corners for each triangle. `weights` are those of the morph targets. With `has_materials`, the corners
/// have their colours, and the texture coordinates that the material's texture takes.
pub fn read_corners(
    asset: &Asset,
    primitive: &Primitive,
    weights: &[f64],
    has_materials: bool,
) -> Result<Vec<Corner>, MeshError> {
    let Some(topology) = Topology::of(primitive) else { return Ok(Vec::new()) };
    let Some(positions) = Morphed::<3>::new(asset, primitive, POSITION, weights)? else { return Ok(Vec::new()) };
    if primitive.extensions.contains_key(DRACO) && !positions.base.has_data() {
        return Err(MeshError::Compressed("Draco"));
    }
    asset.check_extensions(&primitive.extensions)?;
    let indices = primitive.indices.map(|index| Accessor::<1>::new(asset, index)).transpose()?;
    // The shape does not depend on the texture coordinates, so faulty ones count as missing.
    let material = Integer::deserialize(&primitive.material).ok().filter(|_| has_materials);
    let texture = material.map_or(&Value::Null, |material| shown_texture(&asset.document.materials[material.0]));
    let own_transform = &texture["extensions"][TEXTURE_TRANSFORM];
    let set = own_transform["texCoord"].as_u64().or(texture["texCoord"].as_u64()).unwrap_or(0);
    let uvs = Morphed::<2>::new(asset, primitive, &format!("TEXCOORD_{set}"), weights).ok().flatten();
    let is_quantized = uvs.as_ref().is_some_and(|uvs| uvs.base.is_quantized());
    let uv_transform = TextureTransform::deserialize(own_transform)
        .ok()
        .or_else(|| is_quantized.then(|| dequantization(&asset.document, primitive)).flatten());
    let colors = primitive.attributes.get(COLOR).filter(|_| has_materials);
    let rgb = colors.and_then(|&colors| Accessor::<3>::new(asset, colors).ok());
    let rgba = colors.and_then(|&colors| Accessor::<4>::new(asset, colors).ok());
    let color = |vertex: usize| {
        let opaque = || rgb.as_ref()?.get(vertex).ok().map(|[r, g, b]| [r, g, b, 1.0]);
        rgba.as_ref().and_then(|rgba| rgba.get(vertex).ok()).or_else(opaque).map(|levels| levels.map(|it| it as f32))
    };

    let corner = |place: usize| {
        let vertex = match &indices {
            Some(indices) => indices.get(place)?[0] as usize,
            None => place,
        };
        let uv = uvs.as_ref().and_then(|uvs| uvs.get(vertex).ok());
        let uv = uv.map(|uv| uv_transform.as_ref().map_or(uv, |transform| transform_uv(transform, uv)));
        Ok(Corner { vertex, point: positions.get(vertex)?.into(), uv, color: color(vertex) })
    };
    let places = (0..triangle_count(&asset.document, primitive)?).flat_map(|triangle| topology.corners(triangle));
    places.map(corner).collect()
}
