//! Emits particles and removes old ones. Each frame calls `Volume::age_particles` and then `Volume::add_particles`.

use super::deaths::Deaths;
use super::{Emitter, MAX_PARTICLES, Vertices};
use crate::base::math::Vec3;
use crate::geometry::{Aabb, Lattice};
use crate::world::Volume;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::SeedableRng;

impl Volume {
    pub fn new_emitter(seed: u64) -> Self {
        let mut volume = Self::of_vertices(Vec::new(), Lattice::particles);
        let rng = Pcg64Mcg::seed_from_u64(seed);
        let emitter = Emitter {
            rate: 100.0,
            life: 2.0,
            spread: 0.0,
            population: None,
            remainder: 0.0,
            last_position: None,
            rng,
            tap: None,
        };
        volume.vertices_mut().emitter = Some(emitter);
        volume.velocity = Vec3::y();
        volume.set_mass(1.0);
        volume
    }

    /// Advances the emitter by `dt` and removes the expired particles. Returns the position and velocity at birth, and
    /// the age, of each particle that was born in that time.
    pub fn age_particles(&mut self, dt: f64, is_planar: bool) -> Vec<([Vec3; 2], f64)> {
        let Some(vertices) = self.kind.vertices_mut() else { return Vec::new() };
        let Some(emitter) = &mut vertices.emitter else { return Vec::new() };
        let traits = &mut vertices.particles;
        (emitter.population, traits.clock) = (Some(emitter.population()), traits.clock + dt);
        let deaths = Deaths::among(&traits.births, |birth| traits.clock - birth >= emitter.life - 1e-9 * dt);
        vertices.remove(&deaths);
        let (Some(emitter), traits) = (&mut vertices.emitter, &mut vertices.particles) else { return Vec::new() };

        let due = emitter.remainder + emitter.rate * dt;
        let count = (due + 1e-9).floor();
        emitter.remainder = due - count;
        let from = emitter.last_position.replace(self.position).unwrap_or(self.position);
        let mut born = Vec::new();
        for number in (0..(count as usize).min(MAX_PARTICLES - vertices.local_positions.len())).rev() {
            let age = ((number as f64 + emitter.remainder) / emitter.rate).clamp(0.0, dt);
            let mut velocity = emitter.scatter(self.velocity);
            if is_planar {
                velocity = velocity.xy().try_normalize(0.0).unwrap_or_default().push(0.0) * velocity.norm();
            }
            if age < emitter.life {
                traits.births.push(traits.clock - age);
                born.push(([self.position.lerp(&from, age / dt), velocity], age));
            }
        }
        born
    }

    /// Adds the particles that [`Self::age_particles`] returned, once the caller has moved them on by their ages. Each
    /// state is a position and a velocity.
    pub fn add_particles(&mut self, states: Vec<[Vec3; 2]>) {
        let vertices = self.vertices_mut();
        let new = Aabb::of(states.iter().map(|state| state[0]).chain(vertices.local_positions.first().copied()));
        vertices.bounds = if vertices.local_positions.is_empty() { new } else { vertices.bounds.union(new) };
        vertices.local_positions.extend(states.iter().map(|state| state[0]));
        vertices.local_velocities.extend(states.iter().map(|state| state[1]));
        vertices.accs.resize(vertices.count(), Vec3::zeros());
        vertices.extend_lists();
    }
}

impl Vertices {
    /// Takes particles out of every list.
    pub(super) fn remove(&mut self, deaths: &Deaths) {
        self.particles.remove(deaths);
        [&mut self.local_positions, &mut self.local_velocities, &mut self.accs]
            .into_iter()
            .for_each(|list| deaths.remove_from(list));
        deaths.remove_from(&mut self.colors);
        deaths.remove_from(&mut self.overrides);
        deaths.remove_from(&mut self.extra_charges);
        self.medium.iter_mut().for_each(|medium| deaths.remove_from(&mut medium.velocity_gradients));
    }

    /// Gives new particles their entries in the lists that are either empty or complete.
    pub(super) fn extend_lists(&mut self) {
        fn extend<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
            if !list.is_empty() {
                list.resize(count, value);
            }
        }
        let count = self.count();
        extend(&mut self.accs, count, Vec3::zeros());
        extend(&mut self.colors, count, None);
        extend(&mut self.particles.radii, count, f64::NAN);
        extend(&mut self.particles.births, count, self.particles.clock);
        extend(&mut self.overrides, count, Default::default());
    }
}
