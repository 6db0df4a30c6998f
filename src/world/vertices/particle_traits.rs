//! `ParticleTraits`: what loose particles have beyond other vertices: an age, a size of their own, a colour and a size
//! that change over their life, a way of blending, and trails.

use super::deaths::Deaths;
use super::trails::ParticleTrails;
use crate::canvas::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ParticleBlend {
    /// A particle covers what is behind it.
    #[default]
    Over,
    /// A particle adds its colour times its alpha to the linear light behind it, and casts no shadow.
    Add,
}

#[derive(Clone, Debug, Default)]
pub struct ParticleTraits {
    /// The simulated time since the set was made.
    pub clock: f64,
    /// The time of each particle's birth by `clock`, or empty while all are 0.
    pub(super) births: Vec<f64>,
    /// The number of particles that have died. Added to an index, it gives a number that a particle keeps while the
    /// particles die in order.
    pub death_count: usize,
    /// The radius that the script gave each particle, or NaN where it gave none. It is empty until one is given.
    pub(super) radii: Vec<f64>,
    /// No entry of `radii` is larger than this.
    pub(super) max_own_radius: f64,
    /// Either empty, or the values that a particle of an emitter has at even steps from its birth to its death.
    pub life_colors: Vec<Color>,
    pub life_radii: Vec<f64>,
    pub blend: ParticleBlend,
    pub trails: Option<ParticleTrails>,
}

impl ParticleTraits {
    pub fn has_own_radii(&self) -> bool {
        !self.radii.is_empty() || !self.life_radii.is_empty()
    }

    pub fn clear_radii(&mut self) {
        (self.radii, self.life_radii, self.max_own_radius) = (Vec::new(), Vec::new(), 0.0);
    }

    pub(super) fn remove(&mut self, deaths: &Deaths) {
        deaths.remove_from(&mut self.births);
        deaths.remove_from(&mut self.radii);
        self.trails.iter_mut().for_each(|trails| trails.remove(deaths));
        self.death_count = self.death_count.wrapping_add(deaths.count());
    }
}
