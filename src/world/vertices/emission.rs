//! Emits particles and removes old ones. Each frame calls `Volume::age_particles` and then `Volume::add_particles`.

use super::deaths::Deaths;
use super::{Emitter, MAX_PARTICLES};
use crate::base::math::Vec3;
use crate::geometry::{Aabb, Lattice};
use crate::world::Volume;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::SeedableRng;

impl Volume {
    pub fn new_emitter(seed: u64) -> Self {
        let mut volume = Self::of_vertices(Vec::new(), Lattice::particles);
        let rng = Pcg64Mcg::seed_from_u64(seed);
        let emitter =
            Emitter { rate: 100.0, life: 2.0, spread: 0.0, population: None, remainder: 0.0, last_position: None, rng };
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
        traits.remove(&deaths);
        [&mut vertices.local_positions, &mut vertices.local_velocities, &mut vertices.accs]
            .into_iter()
            .for_each(|list| deaths.remove_from(list));
        deaths.remove_from(&mut vertices.colors);
        deaths.remove_from(&mut vertices.overrides);
        deaths.remove_from(&mut vertices.extra_charges);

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
        let count = vertices.count();
        vertices.accs.resize(count, Vec3::zeros());
        if !vertices.colors.is_empty() {
            vertices.colors.resize(count, None);
        }
        if !vertices.particles.radii.is_empty() {
            vertices.particles.radii.resize(count, f64::NAN);
        }
        if !vertices.overrides.is_empty() {
            vertices.overrides.resize(count, Default::default());
        }
    }
}
