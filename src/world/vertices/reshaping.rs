//! A rigid volume whose vertices were moved, or given masses of their own.

use super::super::{LinkKind, Volume, World};
use super::Vertices;
use crate::geometry::{Form, Lattice, Mesh, Part, Placed, Shape};
use crate::math::{Pose, Vec3};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The corners around triangles that fill one outline without holes.
fn rim_of(triangles: &[[usize; 3]]) -> Option<Vec<usize>> {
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
    /// The shape of some of them, which were those of `old`. What was flat stays so, unless it was bent.
    fn reshaped(&self, old: &Shape, range: Range<usize>) -> Option<Placed> {
        let points: Vec<Vec3> = range.clone().map(|index| self.local(index)).collect();
        if let Form::Chain(outline) = &old.form {
            return Placed::chain(
                &points.iter().map(|point| point.xy().push(0.0)).collect::<Vec<_>>(),
                outline.is_closed,
            )
            .ok();
        }
        let is_own = |(index, corners): &(usize, &[u32; 3])| {
            range.contains(&(corners[0] as usize)) && self.lattice.is_whole(*index, &self.softness.torn)
        };
        let own = self.lattice.triangles.iter().enumerate().filter(is_own);
        let faces: Vec<[usize; 3]> =
            own.map(|(_, corners)| corners.map(|corner| corner as usize - range.start)).collect();
        let is_flat = old.is_flat() && points.iter().all(|point| point.z.abs() <= 1e-9 * old.reach);
        let outline = |rim: Vec<usize>| {
            Placed::polygon(&rim.iter().map(|&at| points[at].xy().push(0.0)).collect::<Vec<_>>()).ok()
        };
        let polygon = is_flat.then(|| rim_of(&faces)).flatten().and_then(outline);
        polygon.or_else(|| Mesh::new(&points, &faces).map(Placed::mesh).ok())
    }
}

impl Volume {
    /// Whether its vertices have been given masses that its centre has yet to follow.
    pub fn has_stale_weights(&self) -> bool {
        self.vertices.as_ref().is_some_and(|vertices| vertices.are_weights_stale) && !self.is_soft()
    }

    pub fn has_stale_shape(&self) -> bool {
        self.has_stale_weights() || (self.vertices.as_ref().is_some_and(|it| it.is_shape_stale) && !self.is_soft())
    }

    /// Gives its vertices equal masses again.
    pub fn even_out(&mut self) {
        let vertices = self.vertices_mut();
        vertices.are_weights_stale |= !std::mem::take(&mut vertices.weights).is_empty();
        vertices.total_weight = vertices.count() as f64;
    }

    /// The shape that its vertices have been moved to, unless they enclose no area. Of a compound, the parts whose
    /// vertices are where they were stay as they are.
    fn shape_of_vertices(&mut self) -> Option<Placed> {
        let (vertices, (shape, place)) =
            (self.vertices.as_deref_mut().filter(|it| it.is_shape_stale)?, self.shape.unweighted());
        let Form::Compound(parts) = &shape.form else { return vertices.reshaped(shape, 0..vertices.count()) };
        if vertices.part_sizes.is_empty() {
            let size = |part: &Part| Lattice::of(&part.shape.form, vertices.divisions).points.len();
            vertices.part_sizes = parts.iter().map(size).collect();
        }
        let mut first = 0;
        let renewed = parts.iter().zip(&vertices.part_sizes).map(|(part, size)| {
            let range = first..first + size;
            first = range.end;
            let has_moved = vertices.places.get(range.clone()) != vertices.lattice.points.get(range.clone());
            match has_moved.then(|| vertices.reshaped(&part.shape, range)).flatten() {
                Some(Placed { shape, pose }) => Part { shape, pose, mass: part.mass },
                None => Part { pose: Pose { position: part.pose.position + place, ..part.pose }, ..part.clone() },
            }
        });
        Some(Placed::compound(renewed.collect()))
    }

    /// Brings the shape up to date. Returns how far the centre of mass moved, in the volume's own axes.
    ///
    /// What each vertex has beyond the lightest is a point mass there, and the rest is spread as the shape's matter is.
    fn follow_vertices(&mut self) -> Vec3 {
        let (mut shape, mut shift) = match (self.shape_of_vertices(), self.shape.unweighted()) {
            (Some(Placed { shape, pose }), _) => (shape, pose.position),
            (None, (shape, place)) => (shape.clone(), place),
        };
        let vertices = self.vertices_mut();
        let least = vertices.weights.iter().copied().fold(f64::INFINITY, f64::min);
        let heavier = vertices.weights.iter().enumerate().filter(|(_, weight)| **weight > least * (1.0 + 1e-9));
        let loads: Vec<(Vec3, f64)> = heavier
            .map(|(index, weight)| (vertices.local(index) - shift, (weight - least) / vertices.total_weight))
            .collect();
        if !loads.is_empty() {
            let (centre, mass) = shape.mass.loaded(&loads);
            (shape, shift) = (shape.weighted(centre, mass), shift + centre);
        }
        (vertices.origin, vertices.is_shape_stale, vertices.are_weights_stale) =
            (vertices.origin + shift, false, false);
        let arm = self.rotation * shift;
        (self.shape, self.position, self.speed) = (shape, self.position + arm, self.speed + self.spin.cross(&arm));
        self.disturb();
        shift
    }
}

impl World {
    /// Brings the shapes of rigid volumes up to date with their vertices. The points that links hold stay where they are.
    pub fn refresh_shapes(&mut self) {
        for (handle, volume) in self.volumes.active_mut().filter(|(_, volume)| volume.has_stale_shape()) {
            let shift = volume.follow_vertices();
            for &link in &volume.links {
                let link = &mut self.links[link];
                let is_joint = matches!(link.kind, LinkKind::Anc(_));
                let bodies = if let LinkKind::Constraint(constraint) = &mut link.kind {
                    &mut constraint.bodies[..]
                } else {
                    &mut []
                };
                let ends =
                    link.ends.iter_mut().chain(bodies.iter_mut().flatten()).filter(|end| end.volume == Some(handle));
                ends.filter(|end| is_joint || end.point != Vec3::zeros()).for_each(|end| end.point -= shift);
            }
        }
    }
}
