//! Makes liquids and sand, and adds particles to them or takes some away, always at the same density.
//!
//! An empty one keeps the mass of one particle, which holds its density and spares others a division by zero.

use super::deaths::Deaths;
use super::{Medium, MediumKind};
use crate::base::math::Vec3;
use crate::geometry::{Aabb, Lattice, Shape, ShapeKind};
use crate::world::Volume;

/// The index of refraction that every liquid starts with.
const WATER_INDEX: f64 = 1.333;

impl Volume {
    /// Makes a liquid or sand at rest, with a particle at each of the `points` in the world.
    pub fn of_medium(kind: MediumKind, grain: f64, is_flat: bool, points: &[Vec3]) -> Self {
        let mut volume = Self::of_vertices(Vec::new(), Lattice::particles);
        let medium = Medium {
            grain,
            kind,
            velocity_gradients: Vec::new(),
            history: Default::default(),
            is_flat,
            is_new: true,
            surface: Default::default(),
        };
        volume.set_mass(kind.default_density() * medium.particle_volume());
        if matches!(kind, MediumKind::Liquid { .. }) {
            volume.appearance_mut().pbr.glass = Some(WATER_INDEX);
        }
        let vertices = volume.vertices_mut();
        (vertices.medium, vertices.radius, vertices.total_weight) = (Some(medium), 0.5 * grain, 1.0);
        volume.add_to_medium(points.iter().map(|&point| [point, Vec3::zeros()]));
        let bounding_radius = volume.bounding_radius();
        volume.shape = Shape::new(ShapeKind::PointCloud { bounding_radius, is_strand: false });
        volume
    }

    pub fn medium(&self) -> Option<&Medium> {
        self.soft_vertices()?.medium.as_ref()
    }

    pub fn medium_mut(&mut self) -> Option<&mut Medium> {
        self.kind.vertices_mut()?.medium.as_mut()
    }

    pub fn is_empty_medium(&self) -> bool {
        self.medium().is_some() && self.vertex_count() == 0
    }

    /// Lets an empty liquid become flat, or cease to be, at the same density.
    pub fn set_flat_if_empty(&mut self, is_flat: bool) {
        let (mass, is_empty) = (self.mass(), self.is_empty_medium());
        if let Some(medium) = self.medium_mut().filter(|medium| is_empty && medium.is_flat != is_flat) {
            let density = mass / medium.particle_volume();
            medium.is_flat = is_flat;
            let mass = density * medium.particle_volume();
            self.set_mass(mass);
        }
    }

    /// Keeps the mass of each particle, after their number has changed.
    fn recount_medium(&mut self) {
        let (mass, vertices) = (self.mass(), self.vertices_mut());
        let (before, now) = (vertices.total_weight, vertices.count().max(1) as f64);
        vertices.total_weight = now;
        self.set_mass(mass / before * now);
        self.mark_changed();
    }

    /// Adds particles, each given by its position and velocity in the world. The time does not grow with the number of
    /// those that are there already.
    pub fn add_to_medium(&mut self, states: impl ExactSizeIterator<Item = [Vec3; 2]>) {
        if states.len() == 0 {
            return;
        }
        let (transform, vertices) = (self.vertex_transform(), self.vertices_mut());
        let (back, spin, first) = (transform.rotation.transpose(), transform.angular_velocity, vertices.count());
        let (mut arms, mut velocities) = (Vec3::zeros(), Vec3::zeros());
        vertices.local_positions.reserve(states.len());
        vertices.local_velocities.reserve(states.len());
        for [position, velocity] in states {
            let arm = position - transform.position;
            let own = back * (velocity - transform.velocity - spin.cross(&arm));
            vertices.local_positions.push(back * arm + vertices.origin);
            vertices.local_velocities.push(own + vertices.mean_velocity);
            (arms, velocities) = (arms + arm, velocities + own);
        }
        let added = Aabb::of(vertices.local_positions[first..].iter().copied());
        vertices.bounds = if first == 0 { added } else { vertices.bounds.union(added) };
        vertices.extend_lists();
        let count = vertices.count() as f64;
        let (shift, own) = (arms / count, velocities / count);
        (vertices.origin, vertices.mean_velocity) = (vertices.origin + back * shift, vertices.mean_velocity + own);
        self.position += shift;
        self.velocity += transform.rotation * own + spin.cross(&shift);
        self.recount_medium();
    }

    /// Removes the particles that are marked.
    pub(super) fn remove_from_medium(&mut self, is_removed: &[bool]) {
        let deaths = Deaths { oldest: 0, others: (0..is_removed.len()).filter(|&index| is_removed[index]).collect() };
        if deaths.count() == 0 {
            return;
        }
        let (transform, vertices) = (self.vertex_transform(), self.vertices_mut());
        vertices.remove(&deaths);
        let state = |index| [vertices.position(&transform, index), vertices.velocity(&transform, index)];
        let states: Vec<_> = (0..vertices.count()).map(state).collect();
        self.recount_medium();
        self.move_vertices(|index| states[index]);
    }
}
