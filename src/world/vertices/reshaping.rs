//! Rebuilds the shape and the mass properties of a rigid volume after a script has moved its vertices or changed their
//! masses. The entry is `World::flush_vertex_edits`.

use super::super::{LinkKind, Volume, VolumeKind, World};
use super::Vertices;
use crate::base::math::{Pose, Vec3};
use crate::geometry::{Lattice, Mesh, Part, PlacedShape, Shape, ShapeKind};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The edits of a rigid volume's vertices. They only set change flags, so that a loop over all vertices stays cheap,
/// and `World::flush_vertex_edits` applies them all at once when something depends on the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VertexEdits {
    Masses,
    /// Masses or positions.
    Any,
}

/// The vertices around the boundary of a triangulated region, in order. Returns `None` unless the boundary is a single
/// loop.
fn boundary_loop(triangles: &[[usize; 3]]) -> Option<Vec<usize>> {
    let sides: BTreeSet<[usize; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    let next: BTreeMap<usize, usize> =
        sides.iter().filter(|[a, b]| !sides.contains(&[*b, *a])).map(|&[a, b]| (a, b)).collect();
    let start = *next.keys().next()?;
    let rim: Vec<usize> = std::iter::successors(Some(start), |at| next.get(at).copied().filter(|&to| to != start))
        .take(next.len() + 1)
        .collect();
    (rim.len() == next.len()).then_some(rim)
}

impl Vertices {
    /// Builds a shape from the vertices in `range`, which used to form the shape `old`. A flat shape stays flat, unless
    /// its vertices have left their plane.
    fn reshaped(&self, old: &Shape, range: Range<usize>) -> Option<PlacedShape> {
        let points: Vec<Vec3> = range.clone().map(|index| self.local(index)).collect();
        if let ShapeKind::Chain(outline) = &old.kind {
            return PlacedShape::chain(
                &points.iter().map(|point| point.xy().push(0.0)).collect::<Vec<_>>(),
                outline.is_closed,
            )
            .ok();
        }
        let is_own = |(index, corners): &(usize, &[u32; 3])| {
            range.contains(&(corners[0] as usize)) && self.lattice.is_intact(*index, &self.softness.torn)
        };
        let own = self.lattice.triangles.iter().enumerate().filter(is_own);
        let faces: Vec<[usize; 3]> =
            own.map(|(_, corners)| corners.map(|corner| corner as usize - range.start)).collect();
        let is_flat = old.is_flat() && points.iter().all(|point| point.z.abs() <= 1e-9 * old.bounding_radius);
        let outline = |rim: Vec<usize>| {
            PlacedShape::polygon(&rim.iter().map(|&at| points[at].xy().push(0.0)).collect::<Vec<_>>()).ok()
        };
        let polygon = is_flat.then(|| boundary_loop(&faces)).flatten().and_then(outline);
        polygon.or_else(|| Mesh::new(&points, &faces).map(PlacedShape::mesh).ok())
    }
}

impl Volume {
    /// Whether it is rigid, and has such edits that its shape and its centre of mass do not reflect yet.
    pub fn has_pending(&self, edits: VertexEdits) -> bool {
        let VolumeKind::Rigid(Some(vertices)) = &self.kind else { return false };
        match edits {
            VertexEdits::Masses => vertices.are_weights_stale,
            VertexEdits::Any => vertices.are_weights_stale || vertices.is_shape_stale,
        }
    }

    /// Gives its vertices equal masses again.
    pub fn equalize_masses(&mut self) {
        let vertices = self.vertices_mut();
        vertices.are_weights_stale |= !std::mem::take(&mut vertices.weights).is_empty();
        vertices.total_weight = vertices.count() as f64;
    }

    /// Builds the shape that the moved vertices form. Returns `None` if none has moved, or if they enclose no area. In
    /// a compound, the parts whose vertices have not moved are kept.
    fn shape_of_vertices(&mut self) -> Option<PlacedShape> {
        let (vertices, (shape, offset)) =
            (self.kind.vertices_mut().filter(|it| it.is_shape_stale)?, self.shape.base_shape());
        let ShapeKind::Compound(parts) = &shape.kind else { return vertices.reshaped(shape, 0..vertices.count()) };
        if vertices.part_sizes.is_empty() {
            let size = |part: &Part| Lattice::of(&part.shape.kind, vertices.divisions).points.len();
            vertices.part_sizes = parts.iter().map(size).collect();
        }
        let mut first = 0;
        let renewed = parts.iter().zip(&vertices.part_sizes).map(|(part, size)| {
            let range = first..first + size;
            first = range.end;
            let has_moved = vertices.local_positions.get(range.clone()) != vertices.lattice.points.get(range.clone());
            match has_moved.then(|| vertices.reshaped(&part.shape, range)).flatten() {
                Some(PlacedShape { shape, pose }) => Part { shape, pose, mass: part.mass },
                None => Part { pose: Pose { position: part.pose.position + offset, ..part.pose }, ..part.clone() },
            }
        });
        Some(PlacedShape::compound(renewed.collect()))
    }

    /// Updates the shape and its mass properties. Returns the displacement of the centre of mass, in the volume's axes.
    ///
    /// The mass that a vertex has in excess of the lightest vertex counts as a point mass there. The remaining mass is
    /// distributed as in the shape itself.
    fn rebuild_shape(&mut self) -> Vec3 {
        let (mut shape, mut displacement) = match (self.shape_of_vertices(), self.shape.base_shape()) {
            (Some(PlacedShape { shape, pose }), _) => (shape, pose.position),
            (None, (shape, offset)) => (shape.clone(), offset),
        };
        let vertices = self.vertices_mut();
        let min_weight = vertices.weights.iter().copied().fold(f64::INFINITY, f64::min);
        let heavier = vertices.weights.iter().enumerate().filter(|(_, weight)| **weight > min_weight * (1.0 + 1e-9));
        let loads: Vec<(Vec3, f64)> = heavier
            .map(|(index, weight)| {
                (vertices.local(index) - displacement, (weight - min_weight) / vertices.total_weight)
            })
            .collect();
        if !loads.is_empty() {
            let (center, mass) = shape.mass.with_point_masses(&loads);
            (shape, displacement) = (shape.with_mass_properties(center, mass), displacement + center);
        }
        (vertices.origin, vertices.is_shape_stale, vertices.are_weights_stale) =
            (vertices.origin + displacement, false, false);
        let arm = self.rotation * displacement;
        (self.shape, self.position, self.velocity) =
            (shape, self.position + arm, self.velocity + self.angular_velocity.cross(&arm));
        self.mark_changed();
        displacement
    }
}

impl World {
    /// Rebuilds the shapes of the rigid volumes whose vertices have changed. When a centre of mass moves, anchors keep
    /// their positions in the world, except that a link other than a joint that holds the centre goes on holding it.
    pub fn flush_vertex_edits(&mut self) {
        for handle in self.select_written_with_vertices(self.flushed_version, |it| it.has_pending(VertexEdits::Any)) {
            let volume = &mut self.volumes[handle];
            let displacement = volume.rebuild_shape();
            for &link in &volume.links {
                let link = &mut self.links[link];
                let is_joint = matches!(link.kind, LinkKind::Joint(_));
                let bodies = if let LinkKind::Constraint(constraint) = &mut link.kind {
                    &mut constraint.bodies[..]
                } else {
                    &mut []
                };
                let anchors = link
                    .anchors
                    .iter_mut()
                    .chain(bodies.iter_mut().flatten())
                    .filter(|anchor| anchor.volume == Some(handle));
                anchors
                    .filter(|anchor| is_joint || anchor.point != Vec3::zeros())
                    .for_each(|anchor| anchor.point -= displacement);
            }
        }
        self.flushed_version = self.volumes.write_log().version();
    }
}
