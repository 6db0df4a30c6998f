//! A rigid volume whose vertices were moved, or given masses of their own.

use super::super::{LinkKind, Volume, World};
use crate::geometry::{Form, Mesh, Placed};
use crate::math::Vec3;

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

    /// The shape that its vertices have been moved to, unless they enclose no area.
    fn shape_of_vertices(&self) -> Option<Placed> {
        let vertices = self.vertices.as_deref().filter(|vertices| vertices.is_shape_stale)?;
        let (lattice, points) = (&vertices.lattice, (0..vertices.count()).map(|index| vertices.local(index)));
        if let Form::Chain(outline) = &self.shape.unweighted().0.form {
            return Placed::chain(&points.map(|point| point.xy().push(0.0)).collect::<Vec<_>>(), outline.is_closed)
                .ok();
        }
        let whole =
            lattice.triangles.iter().enumerate().filter(|(index, _)| lattice.is_whole(*index, &vertices.softness.torn));
        let faces = whole.map(|(_, triangle)| triangle.map(|corner| corner as usize));
        Mesh::new(&points.collect::<Vec<_>>(), faces).map(Placed::mesh).ok()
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
                let ends = link.ends.iter_mut().filter(|end| end.volume == Some(handle));
                ends.filter(|end| is_joint || end.point != Vec3::zeros()).for_each(|end| end.point -= shift);
            }
        }
    }
}
