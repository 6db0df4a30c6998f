//! Convex polyhedra.

use super::{from_parry, to_parry};
use crate::math::Vec3;
use parry3d_f64::shape::ConvexPolyhedron;
use parry3d_f64::transformation::try_convex_hull;

#[derive(Clone, Debug)]
pub struct Face {
    pub normal: Vec3,
    /// In order around it.
    pub corners: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct Polytope {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Triangles in one plane make one face.
    pub faces: Vec<Face>,
}

impl Polytope {
    /// The convex hull; `None` if the points lie in one plane.
    pub fn new(points: &[Vec3]) -> Option<Self> {
        // The hull is built at unit size, which its tolerances are made for.
        let origin = *points.first()?;
        let farthest = |score: &dyn Fn(&Vec3) -> f64| {
            points.iter().map(|point| point - origin).max_by(|a, b| score(a).total_cmp(&score(b)))
        };
        let first = farthest(&|p| p.norm_squared())?;
        let normal = first.cross(&farthest(&|p| p.cross(&first).norm_squared())?).try_normalize(0.0)?;
        let scale = first.norm();
        if farthest(&|p| p.dot(&normal).abs())?.dot(&normal).abs() < 1e-7 * scale {
            return None;
        }
        let scaled: Vec<_> = points.iter().map(|point| to_parry((point - origin) / scale)).collect();
        let (corners, triangles) = try_convex_hull(&scaled).ok().filter(|(_, triangles)| triangles.len() >= 4)?;
        let points: Vec<Vec3> = corners.iter().map(|corner| origin + from_parry(*corner) * scale).collect();
        let faces = match ConvexPolyhedron::from_convex_mesh(corners, &triangles) {
            Some(merged) => {
                let corners =
                    |first: u32, count: u32| merged.vertices_adj_to_face()[first as usize..][..count as usize].to_vec();
                merged
                    .faces()
                    .iter()
                    .map(|face| Face {
                        normal: from_parry(face.normal),
                        corners: corners(face.first_vertex_or_edge, face.num_vertices_or_edges),
                    })
                    .collect()
            }
            None => {
                let face = |triangle: &[u32; 3]| {
                    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
                    Some(Face { normal: (b - a).cross(&(c - a)).try_normalize(0.0)?, corners: triangle.to_vec() })
                };
                triangles.iter().filter_map(face).collect()
            }
        };
        Some(Self { points, triangles, faces })
    }

    pub fn shifted(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += by);
        self
    }

    /// The index of the point that lies farthest along `direction`.
    pub fn extreme(&self, direction: Vec3) -> usize {
        let mut best = (f64::NEG_INFINITY, 0);
        for (index, point) in self.points.iter().enumerate() {
            if point.dot(&direction) > best.0 {
                best = (point.dot(&direction), index);
            }
        }
        best.1
    }
}
