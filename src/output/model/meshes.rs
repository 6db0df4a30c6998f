//! [`Model`], the items of a scene as plain triangle meshes, which is all that the file formats can hold.

use super::super::still::encode_png;
use crate::base::math::{Pose, Vec3, rotation_between};
use crate::canvas::Color;
use crate::geometry::{ShapeKind, Tessellation};
use crate::render::scene::{ItemGeometry, Scene, world_radius};
use crate::world::{Handle, World};
use indexmap::IndexMap;
use std::io;
use std::sync::Arc;

/// One mesh with its material: a volume, or one part of a compound.
pub struct ModelPart {
    pub name: String,
    pub pose: Pose,
    pub tessellation: Tessellation,
    pub color: Color,
    /// An index into the model's textures.
    pub texture: Option<usize>,
}

pub struct Model {
    /// Each part has at least one triangle.
    pub parts: Vec<ModelPart>,
    /// The bytes of a PNG file for each texture.
    pub textures: Vec<Vec<u8>>,
}

impl Model {
    pub fn of(world: &World, volumes: &[Handle]) -> io::Result<Self> {
        // A plane becomes a square that reaches well beyond the other volumes.
        let plane_half_side = 2.0 * world_radius(world).unwrap_or(5.0);
        let (mut parts, mut textures) = (Vec::new(), IndexMap::new());
        for item in Scene::of_volumes(world, volumes).items {
            let texture = item.material.texture.map(|texture| textures.insert_full(Arc::as_ptr(&texture), texture).0);
            let mut tessellation = tessellate(item.geometry, &item.vertex_colors, plane_half_side);
            tessellation.drop_slivers();
            if !tessellation.triangles.is_empty() {
                let name = item.id.volume_name(world).unwrap_or_default();
                parts.push(ModelPart { name, pose: item.pose, tessellation, color: item.material.color, texture });
            }
        }
        let textures = textures.values().map(|texture| encode_png(texture.level(0))).collect::<io::Result<_>>()?;
        Ok(Self { parts, textures })
    }
}

/// Each particle that can be seen becomes a small cube, and each segment of a rope a bar.
fn tessellate(geometry: ItemGeometry, colors: &[[f32; 4]], plane_half_side: f64) -> Tessellation {
    match geometry {
        ItemGeometry::Mesh(mesh) => Arc::unwrap_or_clone(mesh),
        ItemGeometry::Ball { radius } => Tessellation::of(&ShapeKind::Ball { radius }),
        ItemGeometry::Plane => {
            let mut square = Tessellation::of(&ShapeKind::Plane);
            square.corners.iter_mut().for_each(|corner| corner.point *= plane_half_side);
            square
        }
        ItemGeometry::Particles(particles) => {
            let is_seen =
                |&index: &usize| particles.radius(index) > 0.0 && colors.get(index).is_none_or(|color| color[3] > 0.0);
            let seen = (0..particles.centers.len()).filter(is_seen);
            Tessellation::joined(seen.map(|index| bar([particles.centers[index]; 2], particles.radius(index))))
        }
        ItemGeometry::Rope { points, polylines, radius } => {
            let segments = polylines.iter().flat_map(|polyline| polyline.windows(2));
            Tessellation::joined(segments.map(|pair| bar([points[pair[0]], points[pair[1]]], radius)))
        }
        // These have no thickness without a camera.
        ItemGeometry::Line { .. } | ItemGeometry::Link(_) => Tessellation::default(),
    }
}

/// Returns a box around a segment, and its pose. A cube of side 1.6·r has about the volume of a sphere of radius r.
fn bar([from, to]: [Vec3; 2], radius: f64) -> (Tessellation, Pose) {
    let sides = Vec3::new(0.0, (to - from).norm(), 0.0).add_scalar(1.6 * radius);
    let rotation = rotation_between(Vec3::y(), (to - from).try_normalize(0.0).unwrap_or(Vec3::y()));
    (Tessellation::of(&ShapeKind::Box { sides }), Pose { position: 0.5 * (from + to), rotation })
}
