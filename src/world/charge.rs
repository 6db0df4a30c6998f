//! The electric charge of a volume and of its vertices.
//!
//! `Volume::charge` lies at the centre of a rigid volume or of its parts, and is shared equally among the vertices of a soft one. What a
//! script gives to single vertices is kept with the vertices, as their differences from that share.

use super::Volume;

impl Volume {
    fn extra_charges(&self) -> &[f64] {
        self.vertices().map_or(&[], |vertices| &vertices.extra_charges)
    }

    fn shared_charge(&self) -> f64 {
        self.soft_vertices().map_or(0.0, |vertices| self.charge / vertices.population())
    }

    pub fn is_charged(&self) -> bool {
        self.charge != 0.0 || self.charged_parts.is_some() || !self.extra_charges().is_empty()
    }

    pub fn total_charge(&self) -> f64 {
        self.extra_charges().iter().fold(self.charge, |sum, charge| sum + charge)
    }

    /// Replaces the charges of single vertices too.
    pub fn set_total_charge(&mut self, charge: f64) {
        (self.charge, self.charged_parts) = (charge, None);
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
}
