//! The electric charge of a volume and of its vertices.
//!
//! `Volume::charge` lies at the centre of a rigid volume, and is shared equally among the vertices of a soft one. What a
//! script gives to single vertices is kept with the vertices, as their differences from that share.

use super::Volume;
use crate::base::math::Vec3;

impl Volume {
    fn extra_charges(&self) -> &[f64] {
        self.vertices().map_or(&[], |vertices| &vertices.extra_charges)
    }

    fn shared_charge(&self) -> f64 {
        self.soft_vertices().map_or(0.0, |vertices| self.charge / vertices.population())
    }

    pub fn is_charged(&self) -> bool {
        self.charge != 0.0 || !self.extra_charges().is_empty()
    }

    pub fn total_charge(&self) -> f64 {
        self.extra_charges().iter().fold(self.charge, |sum, charge| sum + charge)
    }

    /// Replaces the charges of single vertices too.
    pub fn set_total_charge(&mut self, charge: f64) {
        self.charge = charge;
        self.kind.vertices_mut().into_iter().for_each(|vertices| vertices.extra_charges = Vec::new());
    }

    #[inline]
    pub fn vertex_charge(&self, index: usize) -> f64 {
        self.shared_charge() + self.extra_charges().get(index).unwrap_or(&0.0)
    }

    pub fn set_vertex_charge(&mut self, index: usize, charge: f64) {
        // With the shares moved into the list, a small charge beside them loses no digits.
        if self.is_soft() && self.emitter().is_none() && self.extra_charges().is_empty() {
            self.vertices_mut().extra_charges = vec![self.shared_charge(); self.vertex_count()];
            self.charge = 0.0;
        }
        let (shared, vertices) = (self.shared_charge(), self.vertices_mut());
        vertices.extra_charges.resize(vertices.count(), 0.0);
        vertices.extra_charges[index] = charge - shared;
    }

    /// The charges of a rigid volume that are not zero, each with its place in the volume's own frame.
    pub fn rigid_charges(&self) -> impl Iterator<Item = (Vec3, f64)> {
        let at_vertices = self.extra_charges().iter().enumerate().map(|(index, &it)| (self.vertex_local(index), it));
        [(Vec3::zeros(), self.charge)].into_iter().chain(at_vertices).filter(|&(_, charge)| charge != 0.0)
    }
}
