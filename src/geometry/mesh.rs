//! `Mesh`: a triangle mesh, which may be open or concave, or intersect itself. `Mesh::new` makes one from any faces.

use super::common::{ShapeError, Uv};
use crate::base::math::{Vec3, perpendiculars};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Mesh {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The texture coordinates of each triangle's corners. It is empty if the mesh has none.
    pub uvs: Arc<Vec<[Uv; 3]>>,
}

/// Cuts a polygon, which may be concave, into triangles with the same winding. Returns indices into `corners`.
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
    /// Triangulates the faces, welds points that coincide, and drops degenerate triangles and unused points.
    pub fn new(points: &[Vec3], faces: impl IntoIterator<Item = impl AsRef<[usize]>>) -> Result<Self, ShapeError> {
        Self::textured(points, &[], faces, |_, _| {})
    }

    /// Like `new`, with texture coordinates. `uvs` is ignored unless it has one entry for each point. `note` is told
    /// of each triangle that is kept: the number of its face, and the indices of its corners in `points`.
    pub(super) fn textured(
        points: &[Vec3],
        uvs: &[Uv],
        faces: impl IntoIterator<Item = impl AsRef<[usize]>>,
        mut note: impl FnMut(usize, [usize; 3]),
    ) -> Result<Self, ShapeError> {
        if let Some(index) = points.iter().position(|point| !point.iter().all(|x| x.abs() <= 1e15)) {
            return Err(ShapeError(format!("point {index} of the mesh is not finite")));
        }
        let mut mesh = Self { points: Vec::new(), triangles: Vec::new(), uvs: Arc::default() };
        let (mut index_of, mut kept_uvs) = (HashMap::new(), Vec::new());
        for (number, face) in faces.into_iter().enumerate() {
            let missing = |index: usize| {
                ShapeError(format!(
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
                return Err(ShapeError(format!(
                    "face {number} of the mesh has {} corners; a face needs three or more",
                    corners.len()
                )));
            }
            for indices in triangulate(&corners) {
                let [a, b, c] = indices.map(|corner| corners[corner]);
                if (b - a).cross(&(c - a)).norm() > 1e-12 * (b - a).norm() * (c - a).norm() {
                    let triangle = [a, b, c].map(|point| {
                        *index_of.entry(point.map(|x| (x + 0.0).to_bits())).or_insert_with(|| {
                            mesh.points.push(point);
                            mesh.points.len() as u32 - 1
                        })
                    });
                    mesh.triangles.push(triangle);
                    note(number, indices.map(|corner| face.as_ref()[corner]));
                    kept_uvs
                        .extend((uvs.len() == points.len()).then(|| indices.map(|corner| uvs[face.as_ref()[corner]])));
                }
            }
        }
        mesh.uvs = Arc::new(kept_uvs);
        if mesh.triangles.is_empty() { Err(ShapeError("the mesh has no face with any area".into())) } else { Ok(mesh) }
    }

    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|corner| self.points[corner as usize]))
    }

    pub fn scaled(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| point.component_mul_assign(&by));
        self
    }

    pub(super) fn translated(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += by);
        self
    }

    /// Whether the mesh is watertight: the triangles run along every edge as often in one direction as in the other.
    pub fn is_closed(&self) -> bool {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let sorted_edges = |is_rising: bool| {
            let chosen = sides.clone().filter(|[from, to]| (from < to) == is_rising);
            let mut edges: Vec<_> = chosen.map(|[from, to]| [from.min(to), from.max(to)]).collect();
            edges.sort_unstable();
            edges
        };
        sorted_edges(true) == sorted_edges(false)
    }
}
