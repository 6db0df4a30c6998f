//! Writes the state of a soft island back to the world.
//!
//! A [`SoftOutcome`] no longer borrows the world. The solver checks that it is finite, and only then commits it.

use super::contact::ContactSum;
use super::elastic::ElasticCache;
use super::island::SoftIsland;
use super::particles::Particles;
use super::tuning;
use super::vec3_array::Vec3Array;
use crate::base::math::Vec3;
use crate::collision::SoftContact;
use crate::world::{Continuum, Handle, World};
use rayon::prelude::*;
use std::ops::Range;

/// The state of one island at the end of a frame.
pub struct SoftOutcome {
    positions: Vec3Array,
    velocities: Vec3Array,
    supports: Vec3Array,
    /// Each dynamic soft body, with its range of vertices and its torn edges.
    soft_bodies: Vec<(Handle, Range<usize>, Vec<bool>)>,
    continua: Vec<(Handle, Continuum)>,
    pub soft_contacts: Vec<SoftContact>,
}

impl SoftOutcome {
    /// Takes an island apart, and keeps its springs in the cache for the next frame.
    pub fn new(island: SoftIsland, elastic_cache: &mut ElasticCache) -> Self {
        let SoftIsland {
            particles: Particles { soft_bodies, positions, velocities, .. },
            elastics,
            solids,
            supports,
            contacts,
            ..
        } = island;
        soft_bodies.iter().zip(elastics).for_each(|(soft_body, elastic)| elastic_cache.insert(soft_body, elastic));
        let continua = solids.into_continua().map(|(index, own)| (soft_bodies[index].handle, own)).collect();
        let soft_bodies = soft_bodies
            .into_iter()
            .filter(|soft_body| soft_body.is_dynamic)
            .map(|soft_body| (soft_body.handle, soft_body.range, soft_body.torn))
            .collect();
        let to_contact = |(volumes, contact): ([Handle; 2], ContactSum)| SoftContact {
            volumes,
            point: contact.point,
            normal: -contact.normal,
            impulse: contact.impulse,
        };
        Self {
            positions,
            velocities,
            supports,
            soft_bodies,
            continua,
            soft_contacts: contacts.into_iter().map(to_contact).collect(),
        }
    }

    /// The dynamic soft volumes.
    pub fn volumes(&self) -> impl Iterator<Item = Handle> {
        self.soft_bodies.iter().map(|soft_body| soft_body.0)
    }

    /// The positions of the vertices of a volume, by its place in [`Self::volumes`].
    pub fn positions_of(&self, number: usize) -> impl Iterator<Item = Vec3> {
        self.soft_bodies[number].1.clone().map(|index| self.positions.get(index))
    }

    /// Stops the vertices of the `chosen` volumes.
    pub fn halt(&mut self, chosen: impl Fn(Handle) -> bool) {
        for (_, range, _) in self.soft_bodies.iter().filter(|soft_body| chosen(soft_body.0)) {
            self.velocities.0.iter_mut().for_each(|axis| axis[range.clone()].fill(0.0));
        }
        self.continua.iter_mut().filter(|it| chosen(it.0)).for_each(|it| it.1.memory = Default::default());
    }

    /// Returns the first soft body with a position or a velocity that is not finite.
    pub fn first_non_finite(&self) -> Option<Handle> {
        let is_finite = |range: &Range<usize>| {
            self.positions
                .0
                .iter()
                .chain(&self.velocities.0)
                .all(|axis| axis[range.clone()].iter().fold(true, |all, x| all & (x.abs() < tuning::MAX_MAGNITUDE)))
        };
        self.soft_bodies.iter().find(|(_, range, _)| !is_finite(range)).map(|soft_body| soft_body.0)
    }

    /// Stores the vertices in the world, with the accelerations that they had over the frame.
    pub fn commit(&self, world: &mut World) {
        let dt = world.settings.dt();
        for (handle, continuum) in &self.continua {
            world.volumes[*handle].vertices_mut().softness.continuum = Some(Box::new(continuum.clone()));
        }
        for (handle, range, torn) in &self.soft_bodies {
            let volume = &mut world.volumes[*handle];
            let (transform, before) = (volume.vertex_transform(), [volume.velocity, volume.angular_velocity]);
            let vertices = volume.vertices_mut();
            let mut accs = std::mem::take(&mut vertices.accs);
            accs.resize(range.len(), Vec3::zeros());
            accs.par_chunks_mut(tuning::COPY_CHUNK_VERTICES).enumerate().for_each(|(chunk, accs)| {
                let rate = 1.0 / dt;
                for (acc, index) in accs.iter_mut().zip(chunk * tuning::COPY_CHUNK_VERTICES..) {
                    *acc = (self.velocities.get(range.start + index) - vertices.velocity(&transform, index)) * rate;
                }
            });
            vertices.accs = accs;
            let softness = &mut vertices.softness;
            softness.gas.take_if(|_| !torn.is_empty());
            softness.torn.clone_from(torn);
            softness.support_forces = range
                .clone()
                .take(if vertices.lattice.edges.is_empty() { 0 } else { self.supports.0[0].len() })
                .map(|index| self.supports.get(index))
                .collect();
            volume.move_vertices(
                #[inline(always)]
                |index| [self.positions.get(range.start + index), self.velocities.get(range.start + index)],
            );
            (volume.acc.measured, volume.angular_acc.measured) =
                ((volume.velocity - before[0]) / dt, (volume.angular_velocity - before[1]) / dt);
            volume.angular_velocity *= libm::exp(-volume.angular_damping * dt);
        }
    }
}
