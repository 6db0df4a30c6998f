//! [`Surface`]: a mesh as its vertices, edges and faces, for contacts with another mesh. `Shape::surface` makes it.
//!
//! Each vertex and each edge belongs to one face, so a search of the tree of faces meets it only once.

use super::box_tree::BoxTree;
use super::{Aabb, Mesh};
use crate::base::math::{Pose, Vec3};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The sine of an angle. An edge whose two faces bend by less is flat, and cannot touch anything before they do.
const FLAT_EDGE_SINE: f64 = 1e-6;

/// The directions in which a vertex or an edge sticks out of the surface around it.
#[derive(Clone, Debug, Default)]
pub struct NormalCone {
    /// The unit vectors along which the surface leaves it.
    tangents: SmallVec<[Vec3; 2]>,
    /// The sum of the normals of its faces.
    outward: Vec3,
}

impl NormalCone {
    /// Whether nothing near it lies farther along the unit vector `direction`, by a slope of more than `tolerance`. On a
    /// solid, the direction must also lead outward.
    #[inline]
    pub fn holds(&self, direction: Vec3, tolerance: f64, is_solid: bool) -> bool {
        (!is_solid || self.outward.dot(&direction) > 0.0)
            && self.tangents.iter().all(|tangent| tangent.dot(&direction) <= tolerance)
    }
}

#[derive(Debug)]
pub struct Face {
    pub corners: [Vec3; 3],
    /// On a closed surface it points outward.
    pub normal: Vec3,
    /// For the side from each corner to the next, the unit vector across it into this face, and that into the face
    /// beyond it if there is one.
    pub sides: [(Vec3, Option<Vec3>); 3],
    pub vertices: Vec<(Vec3, NormalCone)>,
    pub edges: Vec<([Vec3; 2], NormalCone)>,
}

#[derive(Debug)]
pub struct Surface {
    pub faces: Vec<Face>,
    pub tree: BoxTree,
    pub is_closed: bool,
    pub is_convex: bool,
}

impl Surface {
    /// Whether a point lies within it, if it is closed: a ray from there then leaves it more often than it enters.
    pub fn contains(&self, point: Vec3) -> bool {
        if !(self.is_closed && self.tree.encloses(point)) {
            return false;
        }
        // The ray is slightly askew, so that it misses the edges of a mesh that was built along the axes.
        let (direction, mut exits) = (Vec3::new(1.0, 3.1e-4, 1.7e-4), 0.0);
        let far = point + direction * self.tree.longest_side();
        self.tree.any_within(&Aabb::of([point, far]), |index| {
            let Face { corners, normal, sides, .. } = &self.faces[index];
            let travel = (corners[0] - point).dot(normal) / direction.dot(normal);
            let at = point + direction * travel;
            if travel > 0.0 && sides.iter().zip(corners).all(|((inward, _), corner)| (at - corner).dot(inward) > 0.0) {
                exits += direction.dot(normal).signum();
            }
            false
        });
        exits > 0.0
    }

    pub(super) fn new(meshes: &[(&Mesh, Pose)]) -> Self {
        let faces: Vec<Face> = meshes.iter().flat_map(|(mesh, pose)| faces_of(mesh, pose)).collect();
        Self {
            tree: BoxTree::new(faces.iter().map(|face| Aabb::of(face.corners))),
            faces,
            is_closed: meshes.iter().all(|(mesh, _)| mesh.is_closed()),
            is_convex: matches!(meshes, [(only, _)] if only.as_convex().is_some()),
        }
    }
}

fn faces_of(mesh: &Mesh, pose: &Pose) -> Vec<Face> {
    let is_inside_out = mesh.corners().map(|[a, b, c]| a.dot(&b.cross(&c))).sum::<f64>() < 0.0;
    let (mut faces, mut vertices) = (Vec::<Face>::new(), vec![(0, NormalCone::default()); mesh.points.len()]);
    let mut edges = BTreeMap::<[u32; 2], SmallVec<[(usize, usize); 2]>>::new();
    for (index, &[a, b, c]) in mesh.triangles.iter().enumerate() {
        let triangle = if is_inside_out { [a, c, b] } else { [a, b, c] };
        let corners = triangle.map(|corner| pose.apply(mesh.points[corner as usize]));
        let along = [0, 1, 2].map(|side| (corners[(side + 1) % 3] - corners[side]).normalize());
        let normal = along[0].cross(&along[1]).normalize();
        for (side, from) in triangle.into_iter().enumerate() {
            let (to, back) = (triangle[(side + 1) % 3], -along[(side + 2) % 3]);
            edges.entry([from.min(to), from.max(to)]).or_default().push((index, side));
            let (owner, cone) = &mut vertices[from as usize];
            // Weighting the normals by their angles makes the sum independent of how the faces are cut up.
            (*owner, cone.outward) =
                (index, cone.outward + normal * libm::acos(along[side].dot(&back).clamp(-1.0, 1.0)));
        }
        let sides = along.map(|along| (normal.cross(&along), None));
        faces.push(Face { corners, normal, sides, vertices: Vec::new(), edges: Vec::new() });
    }
    for (ends, users) in edges {
        let [from, to] = ends.map(|end| pose.apply(mesh.points[end as usize]));
        vertices[ends[0] as usize].1.tangents.push((to - from).normalize());
        vertices[ends[1] as usize].1.tangents.push((from - to).normalize());
        let cone = NormalCone {
            tangents: users.iter().map(|&(face, side)| faces[face].sides[side].0).collect(),
            outward: users.iter().map(|&(face, _)| faces[face].normal).sum(),
        };
        if let ([first, second], [into_first, into_second]) = (&users[..], &cone.tangents[..]) {
            faces[first.0].sides[first.1].1 = Some(*into_second);
            faces[second.0].sides[second.1].1 = Some(*into_first);
            if (into_first + into_second).norm() < FLAT_EDGE_SINE {
                continue;
            }
        }
        faces[users[0].0].edges.push(([from, to], cone));
    }
    for (point, (owner, cone)) in mesh.points.iter().zip(vertices) {
        faces[owner].vertices.push((pose.apply(*point), cone));
    }
    faces
}
