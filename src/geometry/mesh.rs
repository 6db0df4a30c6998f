//! Triangle meshes, which may be open, concave or cut through themselves.

use super::polytope::Polytope;
use super::{BadShape, Uv, from_parry, mass, to_parry};
use crate::math::{Vec3, perpendiculars};
use parry3d_f64::transformation::vhacd::{VHACD, VHACDParameters};
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub struct Mesh {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle; or empty, if it has no texture coordinates.
    pub uvs: Vec<[Uv; 3]>,
}

/// Cuts a face of any number of corners, concave too, into triangles that face the same way.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<[usize; 3]> {
    if corners.len() == 3 {
        return vec![[0, 1, 2]];
    }
    let area = |[a, b, c]: [usize; 3]| (corners[b] - corners[a]).cross(&(corners[c] - corners[a]));
    let Some(normal) = (2..corners.len()).map(|last| area([0, last - 1, last])).sum::<Vec3>().try_normalize(0.0) else {
        return Vec::new();
    };
    let flat: Vec<f64> =
        corners.iter().flat_map(|corner| perpendiculars(normal).map(|axis| axis.dot(&(corner - corners[0])))).collect();
    // earcut panics on what is not finite.
    let is_finite = flat.iter().all(|at| at.is_finite());
    let indices = if is_finite { earcutr::earcut(&flat, &[], 2).unwrap_or_default() } else { Vec::new() };
    indices
        .as_chunks()
        .0
        .iter()
        .map(|&[a, b, c]| if area([a, b, c]).dot(&normal) < 0.0 { [a, c, b] } else { [a, b, c] })
        .collect()
}

impl Mesh {
    /// Joins points that coincide, and drops triangles without area and points without a triangle.
    pub fn new(points: &[Vec3], faces: impl IntoIterator<Item = impl AsRef<[usize]>>) -> Result<Self, BadShape> {
        Self::textured(points, &[], faces)
    }

    /// `uvs` count only if there is one for each point.
    pub(super) fn textured(
        points: &[Vec3],
        uvs: &[Uv],
        faces: impl IntoIterator<Item = impl AsRef<[usize]>>,
    ) -> Result<Self, BadShape> {
        if let Some(index) = points.iter().position(|point| !point.iter().all(|x| x.abs() <= 1e15)) {
            return Err(BadShape(format!("point {index} of the mesh is not finite")));
        }
        let (mut mesh, mut index_of) =
            (Self { points: Vec::new(), triangles: Vec::new(), uvs: Vec::new() }, HashMap::new());
        for (number, face) in faces.into_iter().enumerate() {
            let missing = |index: usize| {
                BadShape(format!(
                    "face {number} of the mesh uses point {index}, but there are {} points, counted from 0",
                    points.len()
                ))
            };
            let corners = face
                .as_ref()
                .iter()
                .map(|&index| points.get(index).copied().ok_or_else(|| missing(index)))
                .collect::<Result<Vec<_>, _>>()?;
            if corners.len() < 3 {
                return Err(BadShape(format!(
                    "face {number} of the mesh has {} corners; a face needs three or more",
                    corners.len()
                )));
            }
            for cut in triangulate(&corners) {
                let [a, b, c] = cut.map(|corner| corners[corner]);
                if (b - a).cross(&(c - a)).norm() > 1e-12 * (b - a).norm() * (c - a).norm() {
                    let triangle = [a, b, c].map(|point| {
                        *index_of.entry(point.map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                            mesh.points.push(point);
                            mesh.points.len() as u32 - 1
                        })
                    });
                    mesh.triangles.push(triangle);
                    mesh.uvs.extend((uvs.len() == points.len()).then(|| cut.map(|corner| uvs[face.as_ref()[corner]])));
                }
            }
        }
        if mesh.triangles.is_empty() { Err(BadShape("the mesh has no face with any area".into())) } else { Ok(mesh) }
    }

    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|corner| self.points[corner as usize]))
    }

    pub fn scaled(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| point.component_mul_assign(&by));
        self
    }

    pub(super) fn shifted(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += by);
        self
    }

    /// Whether every edge is run through as often one way as the other.
    pub fn is_closed(&self) -> bool {
        let mut balance = HashMap::<[u32; 2], i32>::new();
        for [from, to] in self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
        balance.values().all(|&count| count == 0)
    }

    /// Its hull, if it is closed and fills that.
    pub(super) fn as_convex(&self) -> Option<Polytope> {
        let own = mass::of_solid(&self.points, &self.triangles).filter(|_| self.is_closed())?.1.volume;
        Polytope::new(&self.points).filter(|hull| {
            mass::of_solid(&hull.points, &hull.triangles)
                .is_some_and(|(_, mass)| (mass.volume - own).abs() < 1e-6 * own)
        })
    }

    /// A few convex solids that together come close to it.
    pub(super) fn convex_parts(&self) -> Vec<Polytope> {
        if Polytope::new(&self.points).is_none() {
            return Vec::new();
        }
        let scale = self.points.iter().map(Vec3::norm).fold(0.0, f64::max);
        let points: Vec<_> = self.points.iter().map(|point| to_parry(point / scale)).collect();
        let settings = VHACDParameters { resolution: 48, max_convex_hulls: 32, ..VHACDParameters::default() };
        let parts = VHACD::decompose(&settings, &points, &self.triangles, true)
            .compute_primitive_intersections(&points, &self.triangles);
        parts
            .iter()
            .filter_map(|part| Polytope::new(&part.iter().map(|point| from_parry(*point) * scale).collect::<Vec<_>>()))
            .collect()
    }
}
