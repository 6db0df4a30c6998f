//! `Polytope`: a convex polyhedron with its faces. `Polytope::new` builds it as the convex hull of some points.

use super::{from_parry, to_parry};
use crate::base::math::Vec3;
use parry3d_f64::shape::ConvexPolyhedron;
use parry3d_f64::transformation::try_convex_hull;
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct Face {
    pub normal: Vec3,
    /// Indices into the polytope's points, in order around the face.
    pub corners: SmallVec<[u32; 4]>,
}

#[derive(Clone, Debug)]
pub struct Polytope {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Coplanar triangles are merged into one face, so that a manifold can span all of it.
    pub faces: Vec<Face>,
    /// The mean of the points.
    pub center: Vec3,
    /// For each point, the indices of the faces that meet there.
    faces_at: Vec<SmallVec<[u32; 6]>>,
    /// For each point, those that an edge leads to. It is empty if there are so few points that trying all is quicker.
    neighbors: Vec<SmallVec<[u32; 8]>>,
    /// The farthest point toward each of the 26 neighbours of a cell in a grid, from which a climb starts.
    starts: [u32; 27],
}

/// Up to this many points, the farthest is found by trying all.
const MAX_SCANNED_POINTS: usize = 40;

#[inline(always)]
fn farthest_of(points: &[Vec3], direction: Vec3) -> usize {
    let (mut height, mut best) = (f64::NEG_INFINITY, 0);
    for (index, point) in points.iter().enumerate() {
        let own = point.dot(&direction);
        best = std::hint::select_unpredictable(own > height, index, best);
        height = if own > height { own } else { height };
    }
    best
}

impl Polytope {
    /// Returns the convex hull, or `None` if the points lie in one plane.
    pub fn new(points: &[Vec3]) -> Option<Self> {
        // The points are scaled to unit size, because parry's tolerances are absolute.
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
        let faces: Vec<Face> = match ConvexPolyhedron::from_convex_mesh(corners, &triangles) {
            Some(merged) => {
                let corners =
                    |first: u32, count: u32| merged.vertices_adj_to_face()[first as usize..][..count as usize].into();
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
                    Some(Face { normal: (b - a).cross(&(c - a)).try_normalize(0.0)?, corners: triangle[..].into() })
                };
                triangles.iter().filter_map(face).collect()
            }
        };
        Some(Self::with_faces(points, triangles, faces))
    }

    /// Extrudes a strictly convex polygon, which runs counter-clockwise in the plane z = 0, to both sides along z.
    pub fn prism(outline: &[Vec3], depth: f64) -> Self {
        let count = outline.len() as u32;
        let points =
            [0.5, -0.5].into_iter().flat_map(|side: f64| outline.iter().map(move |at| at + Vec3::z() * side * depth));
        let walls = (0..count).map(|from| {
            let to = (from + 1) % count;
            let normal = (outline[to as usize] - outline[from as usize]).cross(&Vec3::z()).normalize();
            Face { normal, corners: [count + from, count + to, to, from].into() }
        });
        let front = Face { normal: Vec3::z(), corners: (0..count).collect() };
        let back = Face { normal: -Vec3::z(), corners: (count..2 * count).rev().collect() };
        let faces: Vec<Face> = [front, back].into_iter().chain(walls).collect();
        let fans = faces.iter().map(|face| &face.corners);
        let triangles = fans.flat_map(|fan| fan[1..].windows(2).map(|side| [fan[0], side[0], side[1]])).collect();
        Self::with_faces(points.collect(), triangles, faces)
    }

    fn with_faces(points: Vec<Vec3>, triangles: Vec<[u32; 3]>, faces: Vec<Face>) -> Self {
        let mut faces_at = vec![SmallVec::new(); points.len()];
        for (index, face) in faces.iter().enumerate() {
            face.corners.iter().for_each(|&corner| faces_at[corner as usize].push(index as u32));
        }
        let (mut neighbors, mut starts) = (Vec::new(), [0; 27]);
        if points.len() > MAX_SCANNED_POINTS {
            neighbors.resize(points.len(), SmallVec::new());
            for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
                neighbors[from as usize].push(to);
            }
            let toward = |cell: usize| Vec3::from([cell % 3, cell / 3 % 3, cell / 9].map(|at| at as f64 - 1.0));
            starts = std::array::from_fn(|cell| farthest_of(&points, toward(cell)) as u32);
        }
        let center = points.iter().sum::<Vec3>() / points.len() as f64;
        Self { points, triangles, faces, center, faces_at, neighbors, starts }
    }

    pub fn translated(mut self, by: Vec3) -> Self {
        self.points.iter_mut().for_each(|point| *point += by);
        self.center += by;
        self
    }

    /// The index of the point that lies farthest along `direction`.
    #[inline]
    pub fn support_index(&self, direction: Vec3) -> usize {
        if self.neighbors.is_empty() { farthest_of(&self.points, direction) } else { self.climb(direction) }
    }

    /// Hill climbing: on a convex surface, a point that is higher than its neighbours is the highest.
    fn climb(&self, direction: Vec3) -> usize {
        let threshold = 0.5 * direction.amax();
        let cell = direction.map(|along| usize::from(along >= -threshold) + usize::from(along > threshold));
        let mut best = self.starts[cell.x + 3 * cell.y + 9 * cell.z] as usize;
        let mut height = self.points[best].dot(&direction);
        loop {
            let from = best;
            for &next in &self.neighbors[from] {
                let own = self.points[next as usize].dot(&direction);
                if own > height {
                    (best, height) = (next as usize, own);
                }
            }
            if best == from {
                return best;
            }
        }
    }

    /// Among the faces at the point of this index, the one that is turned most toward `direction`.
    pub fn face_toward<'a>(&'a self, point: usize, direction: Vec3) -> Option<&'a Face> {
        let around = self.faces_at[point].iter().map(|&face| &self.faces[face as usize]);
        let keep_better = |best: (f64, Option<_>), face: &'a Face| {
            let own = (face.normal.dot(&direction), Some(face));
            std::hint::select_unpredictable(own.0 > best.0, own, best)
        };
        around.fold((f64::NEG_INFINITY, None), keep_better).1
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Random, assert_near};
    use super::*;

    #[test]
    fn climbing_finds_the_farthest_point() {
        let mut random = Random::new(1);
        let egg: Vec<Vec3> = (0..300).map(|_| random.direction().component_mul(&Vec3::new(3.0, 0.2, 1.0))).collect();
        let on_rim =
            |step: i32| Vec3::new(libm::cos(f64::from(step / 2)), f64::from(step % 2), libm::sin(f64::from(step / 2)));
        for points in [egg, (0..200).map(on_rim).collect()] {
            let hull = Polytope::new(&points).unwrap();
            for direction in (0..200).map(|_| random.direction()).chain([Vec3::y(), -Vec3::y()]) {
                let height = |index: usize| hull.points[index].dot(&direction);
                assert_near(height(hull.climb(direction)), height(farthest_of(&hull.points, direction)), 1e-9);
            }
        }
    }
}
