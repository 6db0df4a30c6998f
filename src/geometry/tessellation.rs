//! `Tessellation`: triangles with normals and texture coordinates, for drawing and for export.
//!
//! `Tessellation::smoothed` makes one from any triangles. `tessellate.rs` makes that of each kind of shape.

use super::aabb::Aabb;
use super::common::Uv;
use crate::base::math::{Pose, Vec3};
use std::f64::consts::{PI, TAU};

/// The cosine of the angle between two faces beyond which their edge is drawn sharp.
const CREASE_COSINE: f64 = 0.7;

/// A corner of one or more triangles. A point on a sharp edge has a corner for each side.
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub point: Vec3,
    pub normal: Vec3,
    pub uv: Uv,
}

#[derive(Clone, Debug, Default)]
pub struct Tessellation {
    pub corners: Vec<Corner>,
    /// Indices into `corners`, counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Whether the surface is closed, so that no triangle can be seen from behind.
    pub is_solid: bool,
}

/// The texture coordinates of a unit direction on an equirectangular map, whose middle faces +z.
pub fn globe_uv(direction: Vec3) -> Uv {
    [0.5 + libm::atan2(direction.x, direction.z) / TAU, libm::acos(direction.y.clamp(-1.0, 1.0)) / PI]
}

/// Stretches a texture over the box around a shape, as seen from the side that `normal` faces most.
pub(super) fn box_uv(point: Vec3, normal: Vec3, aabb: &Aabb) -> Uv {
    let at = (point - aabb.min).zip_map(&(aabb.max - aabb.min), |x, side| if side > 0.0 { x / side } else { 0.5 });
    let facing = |x: f64, sign: f64| if sign > 0.0 { x } else { 1.0 - x };
    match normal.iamax() {
        0 => [facing(at.z, -normal.x), 1.0 - at.y],
        1 => [at.x, facing(at.z, normal.y)],
        _ => [facing(at.x, normal.z), 1.0 - at.y],
    }
}

pub(super) fn has_area(corners: &[Corner], triangle: &[u32; 3]) -> bool {
    let [a, b, c] = triangle.map(|corner| corners[corner as usize].point);
    (b - a).cross(&(c - a)) != Vec3::zeros()
}

impl Tessellation {
    /// Blends the normals of the faces that meet at a point, but not across a crease. `uvs` may be empty.
    pub fn smoothed(points: &[Vec3], triangles: &[[u32; 3]], uvs: &[[Uv; 3]]) -> Self {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| points[corner as usize]);
        let normals: Vec<Vec3> = triangles
            .iter()
            .map(corners)
            .map(|[a, b, c]| (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vec3::y()))
            .collect();
        // Each face counts by its angle at the point, so that the cutting of a face into triangles changes nothing.
        let mut fans = vec![Vec::new(); points.len()];
        for (triangle, normal) in triangles.iter().zip(&normals) {
            for (index, at) in corners(triangle).iter().enumerate() {
                let [a, b] = [1, 2].map(|next| corners(triangle)[(index + next) % 3] - at);
                fans[triangle[index] as usize].push((*normal, libm::atan2(a.cross(&b).norm(), a.dot(&b))));
            }
        }
        let (aabb, mut result) = (Aabb::of(points.iter().copied()), Self::default());
        for (face, (triangle, &own)) in triangles.iter().zip(&normals).enumerate() {
            result.triangles.push([0, 1, 2].map(|index| result.corners.len() as u32 + index));
            result.corners.extend([0, 1, 2].map(|index| {
                let (point, fan) = (points[triangle[index] as usize], &fans[triangle[index] as usize]);
                let alike = fan.iter().take(256).filter(|(normal, _)| normal.dot(&own) > CREASE_COSINE);
                let normal =
                    alike.map(|(normal, angle)| normal * *angle).sum::<Vec3>().try_normalize(0.0).unwrap_or(own);
                Corner { point, normal, uv: uvs.get(face).map_or_else(|| box_uv(point, own, &aabb), |uvs| uvs[index]) }
            }));
        }
        result
    }

    pub fn joined(parts: impl Iterator<Item = (Self, Pose)>) -> Self {
        let mut whole = Self { is_solid: true, ..Self::default() };
        for (part, pose) in parts {
            let first = whole.corners.len() as u32;
            whole.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
            whole.corners.extend(part.corners.iter().map(|at| Corner {
                point: pose.apply(at.point),
                normal: pose.rotation * at.normal,
                ..*at
            }));
        }
        whole
    }

    /// Drops the triangles without area, which a round shape has at its poles.
    pub fn drop_slivers(&mut self) {
        self.triangles.retain(|triangle| has_area(&self.corners, triangle));
    }
}
