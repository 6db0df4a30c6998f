//! [`MediumIsland`]: the liquids and the sand of one soft group, which share a grid.

use super::super::particles::{Particles, SoftBodyView};
use super::super::tuning::COPY_CHUNK_VERTICES;
use super::super::vec3_array::{Vec3Array, split_range, split_spans};
use super::obstacles::Obstacles;
use crate::base::math::{Decay, Vec3, clamp_length, greater};
use crate::geometry::{Aabb, FLAT_DEPTH};
use crate::pic::{History, Material, Particle, Setup, Step};
use crate::world::{Handle, Medium, MediumKind, Volume, World};
use rayon::prelude::*;
use std::sync::Arc;

/// A particle feels solids up to this many cells away.
const REACH_CELLS: f64 = 4.0;

pub fn is_moving_medium(volume: &Volume) -> bool {
    volume.medium().is_some() && volume.is_dynamic()
}

/// A step that has begun, and waits for the other volumes to take theirs.
pub struct PendingStep<'a> {
    pub step: Step,
    pub reach: Aabb,
    /// The solids as they were at its start.
    pub obstacles: Obstacles<'a>,
    /// The linear and the angular acceleration that it gives each of some bodies, by index.
    pub reactions: Vec<(usize, [Vec3; 2])>,
}

/// A `SoftIsland` holds its particles for the fields and for the outcome, and takes no steps itself.
pub struct MediumIsland<'a> {
    /// In the order of that island's vertices.
    pub particles: Vec<Particle>,
    pub setup: Setup,
    pub history: History,
    pub pending: Option<PendingStep<'a>>,
}

/// What the solver keeps of the volumes of one island, besides their vertices.
pub struct MediumOutcome {
    gradients: Vec<(Handle, Vec<[[f32; 3]; 3]>)>,
    history: Arc<History>,
}

fn material_of(soft_body: &SoftBodyView, medium: &Medium) -> Material {
    let density = soft_body.volume.vertex_mass(0) / medium.particle_volume();
    let (viscosity, friction) = match medium.kind {
        MediumKind::Liquid { viscosity } => (viscosity, 0.0),
        // With the coefficient μ, a slope stops flowing at atan μ, and starts only at asin μ. This centres the two.
        MediumKind::Sand { repose } => (0.0, (libm::sin(repose) * libm::tan(repose)).sqrt()),
    };
    Material { grain: medium.grain, density, viscosity, friction }
}

#[inline(always)]
fn scaled(gradient: &[[f32; 3]; 3], factor: f64) -> [[f32; 3]; 3] {
    let mut scaled = *gradient;
    scaled.as_flattened_mut().iter_mut().for_each(|entry| *entry *= factor as f32);
    scaled
}

impl MediumIsland<'_> {
    /// Frees what `source` has no more need of.
    pub fn new(source: &mut Particles) -> Self {
        let media = || source.soft_bodies.iter().filter_map(|soft_body| Some((soft_body, soft_body.volume.medium()?)));
        let materials: Vec<Material> = media().map(|(soft_body, medium)| material_of(soft_body, medium)).collect();
        let cell = media().map(|(_, medium)| medium.cell()).fold(0.0, f64::max);
        let mut particles = Vec::with_capacity(source.count());
        for (material, (SoftBodyView { volume, vertices, .. }, medium)) in (0..).zip(media()) {
            let transform = volume.vertex_transform();
            let indices = (0..vertices.count()).into_par_iter().with_min_len(COPY_CHUNK_VERTICES);
            particles.par_extend(indices.map(|index| {
                let velocity = source.project_planar(vertices.velocity(&transform, index));
                Particle {
                    position: source.project_planar(vertices.position(&transform, index)),
                    velocity: [velocity.x as f32, velocity.y as f32, velocity.z as f32],
                    gradient: medium.velocity_gradients.get(index).map_or([[0.0; 3]; 3], |it| scaled(it, cell)),
                    material,
                }
            }));
        }
        let setup =
            Setup { materials, cell, flat_depth: source.is_planar.then_some(FLAT_DEPTH), gravity: Vec3::zeros() };
        let history = media().next().map(|(_, medium)| History::clone(&medium.history)).unwrap_or_default();
        (source.forces, source.contact_inv_masses) = Default::default();
        Self { particles, setup, history, pending: None }
    }

    /// Without gravity, a field may take its place.
    pub fn update_gravity(&mut self, source: &Particles, world: &World) {
        let gravity = world.settings.gravity;
        let uniform_acc = source.soft_bodies[0].uniform_acc(gravity).filter(|_| !source.has_state());
        let samples = (0..source.count())
            .step_by(1 + source.count() / 64)
            .map(|index| uniform_acc.unwrap_or_else(|| source.accs.get(index)));
        let strongest = || samples.max_by_key(|acc| acc.norm_squared().to_bits()).unwrap_or_default();
        self.setup.gravity = source.project_planar(if gravity == Vec3::zeros() { strongest() } else { gravity });
    }

    /// Applies the outside forces for a step of this length. Returns a box around all that matters to the particles in it.
    pub fn kick(&mut self, source: &Particles, world: &World, length: f64) -> Aabb {
        let (kick_time, mut boxes) = (self.history.kick_time(length), Vec::new());
        for soft_body @ SoftBodyView { handle, volume, range, .. } in &source.soft_bodies {
            let uniform_acc = soft_body.uniform_acc(world.settings.gravity).filter(|_| !source.has_state());
            let Decay { keep, gain } = Decay::new(volume.damping, kick_time);
            let limit = world.components.speed_limits.get_or_default(*handle).linear;
            let chunks = self.particles[range.clone()].par_chunks_mut(COPY_CHUNK_VERTICES).enumerate();
            boxes.par_extend(chunks.map(|(chunk, particles)| {
                let mut greatest_square = 0.0;
                let places =
                    particles.iter_mut().zip(range.start + chunk * COPY_CHUNK_VERTICES..).map(|(it, index)| {
                        let [x, y, z] = it.velocity;
                        let free = Vec3::new(x.into(), y.into(), z.into()) * keep
                            + uniform_acc.unwrap_or_else(|| source.accs.get(index)) * gain;
                        let velocity = clamp_length(source.project_planar(free), limit);
                        it.velocity = [velocity.x as f32, velocity.y as f32, velocity.z as f32];
                        greatest_square = greater(velocity.norm_squared(), greatest_square);
                        it.position
                    });
                // A splash can leave much faster than anything came.
                Aabb::of(places).grown(2.0 * f64::sqrt(greatest_square) * length)
            }));
        }
        boxes.into_iter().reduce(Aabb::union).unwrap_or_default().grown(REACH_CELLS * self.setup.cell)
    }

    pub fn store(&self, target: &mut Particles) {
        if target.positions.0[0].len() != self.particles.len() {
            [target.positions, target.velocities] = [(); 2].map(|()| Vec3Array::zeros(self.particles.len()));
        }
        let chunks = split_range(0..self.particles.len(), COPY_CHUNK_VERTICES);
        split_spans(&mut target.positions, &mut target.velocities, chunks).into_par_iter().for_each(|mut span| {
            for index in span.range() {
                let Particle { position, velocity: [x, y, z], .. } = self.particles[index];
                span.set_position(index, position);
                span.set_velocity(index, Vec3::new(x.into(), y.into(), z.into()));
            }
        });
    }

    pub fn finish(self, target: &mut Particles) -> MediumOutcome {
        self.store(target);
        let gradients_of = |soft_body: &SoftBodyView| {
            let own = self.particles[soft_body.range.clone()].par_iter().with_min_len(COPY_CHUNK_VERTICES);
            (soft_body.handle, own.map(|particle| scaled(&particle.gradient, 1.0 / self.setup.cell)).collect())
        };
        MediumOutcome {
            gradients: target.soft_bodies.iter().map(gradients_of).collect(),
            history: Arc::new(self.history),
        }
    }
}

impl MediumOutcome {
    pub fn commit(self, world: &mut World) {
        for (handle, gradients) in self.gradients {
            if let Some(medium) = &mut world.volumes[handle].vertices_mut().medium {
                (medium.velocity_gradients, medium.history) = (gradients, self.history.clone());
            }
        }
    }
}
