//! A source of particles.

use super::super::Volume;
use crate::geometry::{Extent, Lattice};
use crate::math::{Vec3, perpendiculars};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::f64::consts::TAU;

/// An emitter that has so many pauses until some have died.
pub const MOST_PARTICLES: usize = 1 << 22;

#[derive(Clone, Debug)]
pub struct Emitter {
    /// Particles per second, and the seconds that each lives.
    pub rate: f64,
    pub life: f64,
    /// Half the angle of the cone that they leave in.
    pub spread: f64,
    /// The number of particles that share the volume's mass. It stays as it first was, and so does a particle's mass.
    population: Option<f64>,
    /// When each was born, on the emitter's own clock; the oldest first.
    births: Vec<f64>,
    clock: f64,
    /// The part of a particle that is due.
    owed: f64,
    last_position: Option<Vec3>,
    chance: Pcg64Mcg,
}

impl Emitter {
    pub(super) fn population(&self) -> f64 {
        self.population.unwrap_or((self.rate * if self.life.is_finite() { self.life } else { 1.0 }).max(1.0))
    }

    /// Evenly over the cone around `speed`.
    fn scatter(&mut self, speed: Vec3) -> Vec3 {
        let [around, out] = [(); 2].map(|()| (self.chance.next_u64() >> 11) as f64 / (1u64 << 53) as f64);
        let (cos, (x, y)) = (1.0 - out * (1.0 - libm::cos(self.spread)), libm::sincos(TAU * around));
        let [u, v] = perpendiculars(speed.try_normalize(0.0).unwrap_or(Vec3::y()));
        speed * cos + (u * x + v * y) * (speed.norm() * (1.0 - cos * cos).max(0.0).sqrt())
    }
}

impl Volume {
    pub fn new_emitter(seed: u64) -> Self {
        let mut volume = Self::of_vertices(Vec::new(), Lattice::loose);
        let chance = Pcg64Mcg::seed_from_u64(seed);
        let emitter = Emitter {
            rate: 100.0,
            life: 2.0,
            spread: 0.0,
            population: None,
            births: Vec::new(),
            clock: 0.0,
            owed: 0.0,
            last_position: None,
            chance,
        };
        volume.vertices_mut().emitter = Some(emitter);
        volume.speed = Vec3::y();
        volume.set_mass(1.0);
        volume
    }

    /// Ages the particles by `dt`, and returns the place and the speed of those that were born meanwhile, with their ages.
    pub fn age_particles(&mut self, dt: f64, is_planar: bool) -> Vec<([Vec3; 2], f64)> {
        let Some(vertices) = self.vertices.as_deref_mut() else { return Vec::new() };
        let Some(emitter) = &mut vertices.emitter else { return Vec::new() };
        (emitter.population, emitter.clock) = (Some(emitter.population()), emitter.clock + dt);
        let dead = emitter.births.partition_point(|birth| emitter.clock - birth >= emitter.life - 1e-9 * dt);
        emitter.births.drain(..dead);
        fn shed<T>(list: &mut Vec<T>, count: usize) {
            list.drain(..count.min(list.len()));
        }
        [&mut vertices.places, &mut vertices.drifts, &mut vertices.accs].into_iter().for_each(|list| shed(list, dead));
        shed(&mut vertices.colors, dead);
        shed(&mut vertices.particulars, dead);

        let due = emitter.owed + emitter.rate * dt;
        let count = (due + 1e-9).floor();
        emitter.owed = due - count;
        let from = emitter.last_position.replace(self.position).unwrap_or(self.position);
        let mut born = Vec::new();
        for number in (0..(count as usize).min(MOST_PARTICLES - vertices.places.len())).rev() {
            let age = ((number as f64 + emitter.owed) / emitter.rate).clamp(0.0, dt);
            let mut speed = emitter.scatter(self.speed);
            if is_planar {
                speed = speed.xy().try_normalize(0.0).unwrap_or_default().push(0.0) * speed.norm();
            }
            if age < emitter.life {
                emitter.births.push(emitter.clock - age);
                born.push(([self.position.lerp(&from, age / dt), speed], age));
            }
        }
        born
    }

    /// For those that [`Self::age_particles`] gave, once they have flown for their ages.
    pub fn add_particles(&mut self, states: Vec<[Vec3; 2]>) {
        let vertices = self.vertices_mut();
        let new = Extent::of(states.iter().map(|state| state[0]).chain(vertices.places.first().copied()));
        vertices.bounds = if vertices.places.is_empty() { new } else { vertices.bounds.union(new) };
        vertices.places.extend(states.iter().map(|state| state[0]));
        vertices.drifts.extend(states.iter().map(|state| state[1]));
        let count = vertices.count();
        vertices.accs.resize(count, Vec3::zeros());
        if !vertices.colors.is_empty() {
            vertices.colors.resize(count, None);
        }
        if !vertices.particulars.is_empty() {
            vertices.particulars.resize(count, Default::default());
        }
    }
}
