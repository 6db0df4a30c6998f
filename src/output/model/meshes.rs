//! [`Model`], the items of a scene as plain triangle meshes, which is all that the file formats can hold.

use crate::base::math::{Pose, Vec3, rotation_between};
use crate::geometry::{ShapeKind, Tessellation};
use crate::render::scene::{ItemGeometry, Material, Scene, world_radius};
use crate::world::{Handle, World};
use std::sync::Arc;

/// One mesh with its material: a volume, or one part of a compound.
pub struct ModelPart {
    pub name: String,
    pub pose: Pose,
    pub tessellation: Tessellation,
    pub material: Material,
    /// Either empty, or a colour for each corner.
    pub vertex_colors: Vec<[f32; 4]>,
}

pub struct Model {
    /// Each part has at least one triangle.
    pub parts: Vec<ModelPart>,
}

impl Model {
    pub fn of(world: &World, volumes: &[Handle]) -> Self {
        // A plane becomes a square that reaches well beyond the other volumes.
        let plane_half_side = 2.0 * world_radius(world).unwrap_or(5.0);
        let mut parts = Vec::new();
        for item in Scene::of_volumes(world, volumes).items {
            let is_mesh = matches!(item.geometry, ItemGeometry::Mesh(_));
            let mut tessellation = tessellate(item.geometry, &item.vertex_colors, plane_half_side);
            tessellation.drop_slivers();
            if !tessellation.triangles.is_empty() {
                let name = item.id.volume_name(world).unwrap_or_default();
                let vertex_colors = if is_mesh { item.vertex_colors } else { Vec::new() };
                parts.push(ModelPart { name, pose: item.pose, tessellation, material: item.material, vertex_colors });
            }
        }
        Self { parts }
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
