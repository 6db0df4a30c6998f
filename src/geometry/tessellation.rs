//! `Tessellation`: triangles with normals and texture coordinates, for drawing and for export.
//!
//! `Tessellation::smoothed` makes one from any triangles. `tessellate.rs` makes that of each kind of shape.

use super::aabb::Aabb;
use super::common::Uv;
use crate::base::math::{Pose, Vec3};
use std::f64::consts::{PI, TAU};

/// The cosine of the angle between two faces beyond which their edge is drawn sharp.
const CREASE_COSINE: f64 = 0.7;
/// Only this many of the faces at one point count toward its normals.
const MAX_FAN: usize = 256;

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
    let at = (point - aabb.min).zip_map(&aabb.size(), |x, side| if side > 0.0 { x / side } else { 0.5 });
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
    /// Blends the normals of the faces that meet at a point, but not across a crease. Triangles share the corners
    /// that come out equal. `uvs` may be empty.
    pub fn smoothed(points: &[Vec3], triangles: &[[u32; 3]], uvs: &[[Uv; 3]]) -> Self {
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| points[corner as usize]);
        let normals: Vec<Vec3> = triangles
            .iter()
            .map(corners)
            .map(|[a, b, c]| (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vec3::y()))
            .collect();
        // The places in `triangles` at which each point is named lie together in `fans`.
        let mut fans: Vec<u32> = (0..3 * triangles.len() as u32).collect();
        fans.sort_unstable_by_key(|&place| (triangles.as_flattened()[place as usize], place));
        let mut result = Self { triangles: vec![[0; 3]; triangles.len()], ..Self::default() };
        result.corners.reserve(points.len());
        let (aabb, mut weighted) = (Aabb::of(points.iter().copied()), Vec::new());
        let point_at = |place: u32| triangles.as_flattened()[place as usize];
        for fan in fans.chunk_by(|&a, &b| point_at(a) == point_at(b)) {
            let (point, first) = (points[point_at(fan[0]) as usize], result.corners.len());
            let places = || fan.iter().map(|&place| (place as usize / 3, place as usize % 3));
            // Each face counts by its angle at the point, so that the cutting of a face into triangles changes nothing.
            weighted.clear();
            weighted.extend(places().take(MAX_FAN).map(|(face, index)| {
                let [a, b] = [1, 2].map(|next| corners(&triangles[face])[(index + next) % 3] - point);
                (normals[face], libm::atan2(a.cross(&b).norm(), a.dot(&b)))
            }));
            for (face, index) in places() {
                let own = normals[face];
                let alike = weighted.iter().filter(|(normal, _)| normal.dot(&own) > CREASE_COSINE);
                let normal =
                    alike.map(|(normal, angle)| normal * *angle).sum::<Vec3>().try_normalize(0.0).unwrap_or(own);
                let uv = uvs.get(face).map_or_else(|| box_uv(point, own, &aabb), |uvs| uvs[index]);
                let mut earlier = result.corners[first..].iter().take(MAX_FAN);
                let known = earlier.position(|corner| corner.normal == normal && corner.uv == uv);
                result.triangles[face][index] = known.map_or(result.corners.len(), |known| first + known) as u32;
                result.corners.extend(known.is_none().then_some(Corner { point, normal, uv }));
            }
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
