//! Reads and writes the age, the radius and the colour of single particles.

use super::Vertices;
use crate::canvas::Color;
use crate::world::Volume;

/// A particle collides with at least this fraction of the largest radius in its set, since the tolerances of a contact
/// are fractions of the radius.
const MIN_CONTACT_RADIUS: f64 = 1e-3;

impl Vertices {
    pub fn are_particles(&self) -> bool {
        self.lattice.edges.is_empty() && self.lattice.triangles.is_empty()
    }

    pub fn age(&self, index: usize) -> f64 {
        self.particles.clock - self.particles.births.get(index).unwrap_or(&0.0)
    }

    pub fn set_age(&mut self, index: usize, age: f64) {
        self.particles.births.resize(self.count(), 0.0);
        self.particles.births[index] = self.particles.clock - age;
    }

    /// Returns the two of these keys between which a particle is in its life, and how far it is from the first to the
    /// second. There must be at least two keys.
    fn keys_around<T: Copy>(&self, keys: &[T], index: usize) -> (T, T, f64) {
        let life = self.emitter.as_ref().map_or(f64::INFINITY, |emitter| emitter.life);
        let place = (self.age(index) / life).clamp(0.0, 1.0) * (keys.len() - 1) as f64;
        let first = (place as usize).min(keys.len() - 2);
        (keys[first], keys[first + 1], place - first as f64)
    }

    pub fn radius_of(&self, index: usize) -> f64 {
        match self.particles.radii.get(index) {
            Some(&own) if !own.is_nan() => own,
            _ if self.particles.life_radii.is_empty() => self.radius,
            _ => {
                let (from, to, fraction) = self.keys_around(&self.particles.life_radii, index);
                from + (to - from) * fraction
            }
        }
    }

    #[inline(always)]
    pub fn contact_radius(&self, index: usize) -> f64 {
        if self.particles.has_own_radii() {
            self.radius_of(index).max(MIN_CONTACT_RADIUS * self.max_radius())
        } else {
            self.radius
        }
    }

    /// An upper bound on the radius of any vertex.
    pub fn max_radius(&self) -> f64 {
        self.radius.max(self.particles.max_own_radius)
    }

    /// With `None`, the particle takes its volume's radius again.
    pub fn set_radius_of(&mut self, index: usize, radius: Option<f64>) {
        self.particles.radii.resize(self.count(), f64::NAN);
        self.particles.radii[index] = radius.unwrap_or(f64::NAN);
        self.particles.max_own_radius = self.particles.max_own_radius.max(radius.unwrap_or(0.0));
    }

    pub fn has_own_colors(&self) -> bool {
        !self.colors.is_empty() || !self.particles.life_colors.is_empty()
    }

    /// The colour of a vertex, unless it has simply that of its volume.
    pub fn color_of(&self, index: usize) -> Option<[f32; 4]> {
        let over_life = || {
            let (from, to, fraction) = self.keys_around(&self.particles.life_colors, index);
            // The colours are weighted by their alphas, so that a fade to "transparent" does not pass through grey.
            let alpha = from.opacity() + (to.opacity() - from.opacity()) * fraction;
            let share = if alpha > 0.0 { fraction * to.opacity() / alpha } else { fraction };
            Color { alpha: Some(alpha), ..from.towards(to, share) }.to_array().map(|level| level as f32)
        };
        self.colors.get(index).copied().flatten().or_else(|| (!self.particles.life_colors.is_empty()).then(over_life))
    }
}

impl Volume {
    /// Its vertices, if they are loose particles.
    pub fn particles(&self) -> Option<&Vertices> {
        self.soft_vertices().filter(|vertices| vertices.are_particles())
    }

    /// Lets the trails of its particles follow them through one more frame.
    pub fn extend_particle_trails(&mut self) {
        let transform = self.vertex_transform();
        let vertices = self.vertices_mut();
        if let Some(mut trails) = vertices.particles.trails.take() {
            trails.advance(vertices.count(), |index| vertices.position(&transform, index));
            vertices.particles.trails = Some(trails);
        }
    }
}
