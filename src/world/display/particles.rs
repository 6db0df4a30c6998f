//! [`ParticleSet`]: the particles of one volume as they are to be seen, each a sphere.

use crate::base::math::Vec3;
use crate::world::{ParticleBlend, ParticleTrails, Vertices};

#[derive(Clone)]
pub struct ParticleSet {
    /// In the coordinates of `Volume::vertex_frame`.
    pub centers: Vec<Vec3>,
    /// The radius of each particle, or empty if all have `max_radius`. A particle of radius 0 is not seen.
    pub radii: Vec<f32>,
    pub max_radius: f64,
    pub blend: ParticleBlend,
    /// Added to an index, this gives a number that a particle keeps from frame to frame.
    pub first_serial: usize,
    /// In world coordinates. A trail has its particle's colour, and fades toward its far end.
    pub trails: Option<ParticleTrails>,
    /// Whether the script has set a blend, trails, radii, or colours over life.
    pub is_styled: bool,
}

impl ParticleSet {
    pub(super) fn of(vertices: &Vertices) -> Self {
        let (traits, indices) = (&vertices.particles, 0..vertices.count());
        let sized = if traits.has_own_radii() { indices.clone() } else { 0..0 };
        Self {
            centers: indices.map(|index| vertices.local(index)).collect(),
            radii: sized.map(|index| vertices.radius_of(index) as f32).collect(),
            max_radius: vertices.max_radius(),
            blend: traits.blend,
            first_serial: traits.death_count,
            trails: traits.trails.clone(),
            is_styled: traits.has_own_radii()
                || traits.blend != ParticleBlend::Over
                || traits.trails.is_some()
                || !traits.life_colors.is_empty(),
        }
    }

    #[inline]
    pub fn radius(&self, index: usize) -> f64 {
        self.radii.get(index).map_or(self.max_radius, |&radius| radius.into())
    }
}
