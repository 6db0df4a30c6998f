//! Reads glTF 2 and GLB; the entry is `read`. The result is the scene as a viewer shows it before any animation plays.
//!
//! The `gltf` crate only splits a GLB file into its chunks. Its own document refuses a file for faults in parts that are
//! never used here, and its accessors do not read quantized data.

mod accessor;
mod asset;
mod material;
mod primitive;
mod scene;
mod schema;
mod skin;

use super::error::MeshError;
use super::soup::PolygonSoup;
use crate::base::files::Files;
use crate::base::math::Vec3;
use crate::base::memory::Budget;
use asset::Asset;
use material::Materials;
use primitive::{Corner, read_corners, triangle_count};
use scene::{Instances, PlacedNode, Transform, shown_nodes, world_transforms};
use schema::{Integer, Node};
use skin::{Influences, Skin};
use std::path::Path;

pub fn read(files: &dyn Files, path: &Path, has_materials: bool, memory: &Budget) -> Result<PolygonSoup, MeshError> {
    let bytes = files.read(path)?;
    let mut asset = Asset::open(&bytes, path.parent().unwrap_or(Path::new("")), files, memory)?;
    // A file may hold meshes alone, for use in other scenes.
    if asset.document.nodes.is_empty() {
        let holder = |mesh| Node { mesh: Some(Integer(mesh)), ..Node::default() };
        asset.document.nodes = (0..asset.document.meshes.len()).map(holder).collect();
    }
    let nodes = shown_nodes(&asset.document)?;
    check_memory(&asset, &nodes)?;
    let has_skin = nodes.iter().any(|placed| placed.node.skin.is_some());
    let joints = if has_skin { world_transforms(&asset.document)? } else { Vec::new() };
    let (mut soup, mut materials) = (PolygonSoup::default(), has_materials.then(Materials::default));
    for placed in &nodes {
        add_node(&mut soup, &asset, placed, &joints, &mut materials)?;
    }
    Ok(soup)
}

/// Nodes and instances can repeat a mesh any number of times, so the size of the file says little.
fn check_memory(asset: &Asset, nodes: &[PlacedNode]) -> Result<(), MeshError> {
    /// Roughly the memory that loading and welding take.
    const BYTES_PER_TRIANGLE: usize = 400;
    let mut triangles = 0usize;
    for PlacedNode { node, .. } in nodes {
        let Some(mesh) = node.mesh else { continue };
        let copies = Instances::of(asset, node)?.count().max(1);
        for primitive in &mesh.look_up(&asset.document.meshes, "mesh")?.primitives {
            triangles = triangles.saturating_add(triangle_count(&asset.document, primitive)?.saturating_mul(copies));
        }
    }
    Ok(asset.memory.check(triangles, BYTES_PER_TRIANGLE)?)
}

fn add_node(
    soup: &mut PolygonSoup,
    asset: &Asset,
    &PlacedNode { node, transform, .. }: &PlacedNode,
    world_transforms: &[Option<Transform>],
    materials: &mut Option<Materials>,
) -> Result<(), MeshError> {
    let Some(mesh) = node.mesh else { return Ok(()) };
    let mesh = mesh.look_up(&asset.document.meshes, "mesh")?;
    let skin = node.skin.map(|skin| Skin::new(asset, skin, world_transforms)).transpose()?;
    let instances = Instances::of(asset, node)?;
    for primitive in &mesh.primitives {
        let corners =
            read_corners(asset, primitive, node.weights.as_ref().unwrap_or(&mesh.weights), materials.is_some())?;
        if corners.is_empty() {
            continue;
        }
        let material = materials.as_mut().and_then(|it| it.index_of(asset, primitive, &mut soup.materials));
        if let Some(skin) = &skin
            && let Some(points) = posed(&corners, skin, &Influences::of(asset, &primitive.attributes)?, &transform)?
        {
            add_triangles(soup, &corners, &points, skin.is_mirrored(), material);
            continue;
        }
        for instance in 0..instances.count() {
            let transform = transform * instances.transform(instance)?;
            add_triangles(soup, &corners, &transformed(&corners, &transform), transform.determinant() < 0.0, material);
        }
    }
    Ok(())
}

fn transformed(corners: &[Corner], transform: &Transform) -> Vec<Vec3> {
    corners.iter().map(|corner| transform.transform_point(&corner.point.into()).coords).collect()
}

/// Returns where a skin puts the corners, which does not depend on their node's transform. Returns `None` if that
/// transform puts them in the same places, as it usually does in the bind pose, since it does so with less rounding.
fn posed(
    corners: &[Corner],
    skin: &Skin,
    influences: &Influences,
    transform: &Transform,
) -> Result<Option<Vec<Vec3>>, MeshError> {
    /// The error that a chain of joints in single precision gathers, as a fraction of the coordinates.
    const ROUNDING: f64 = 1e-5;
    let rigid = transformed(corners, transform);
    let place =
        |(corner, &rigid): (&Corner, &Vec3)| Ok(skin.place(influences, corner.vertex, corner.point)?.unwrap_or(rigid));
    let points = corners.iter().zip(&rigid).map(place).collect::<Result<Vec<Vec3>, MeshError>>()?;
    let tolerance = ROUNDING * points.iter().map(|point| point.amax()).fold(0.0, f64::max);
    let is_rigid = points.iter().zip(&rigid).all(|(point, rigid)| (point - rigid).amax() <= tolerance);
    Ok((!is_rigid).then_some(points))
}

fn add_triangles(
    soup: &mut PolygonSoup,
    corners: &[Corner],
    points: &[Vec3],
    is_mirrored: bool,
    material: Option<u32>,
) {
    let order = if is_mirrored { [0, 2, 1] } else { [0, 1, 2] };
    for first in (0..corners.len()).step_by(3) {
        for index in order.map(|corner| first + corner) {
            soup.push_corner(points[index], corners[index].uv);
            soup.color_corner(corners[index].color);
        }
        soup.end_face_with(material);
    }
}
