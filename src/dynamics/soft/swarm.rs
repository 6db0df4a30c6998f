//! The vertices of some soft volumes as the solver sees them.

use super::vectors::{Band, Vectors, parts, spans};
use crate::math::{Decay, Mat3, Vec3, capped};
use crate::simd::vectorised;
use crate::world::{Handle, Settings, Switch, Vertices, Volume, inverse_inertia};
use rayon::prelude::*;
use std::ops::Range;

/// One soft volume.
pub struct Member<'a> {
    pub handle: Handle,
    pub volume: &'a Volume,
    pub vertices: &'a Vertices,
    pub range: Range<usize>,
    pub is_dynamic: bool,
    pub torn: Vec<bool>,
    /// What the volume's own torque and standing acceleration of spin come to.
    spin_acc: Vec3,
    /// Whether all its vertices have the same acceleration and mass, which spares reading them.
    is_even: bool,
}

#[derive(Default)]
pub struct Swarm<'a> {
    pub members: Vec<Member<'a>>,
    pub places: Vectors,
    pub speeds: Vectors,
    /// From gravity, forces and fields; constant through a substep.
    pub accs: Vectors,
    /// Of the springs and the gas, at the present places.
    pub forces: Vectors,
    pub masses: Vec<f64>,
    /// Zero for a volume that is not dynamic.
    pub inverse_masses: Vec<f64>,
    /// The same, but zero also for a vertex that is pinned: how it yields to a contact.
    pub mobilities: Vec<f64>,
    pub is_planar: bool,
}

impl<'a> Swarm<'a> {
    pub fn new(volumes: impl Iterator<Item = (Handle, &'a Volume, &'a Vertices)> + Clone, settings: &Settings) -> Self {
        let count = volumes.clone().map(|(.., vertices)| vertices.count()).sum();
        let [places, speeds, accs, forces] = [(); 4].map(|()| Vectors::zeros(count));
        let mut swarm =
            Self { places, speeds, accs, forces, is_planar: settings.is_on(Switch::Planar), ..Self::default() };
        for (handle, volume, vertices) in volumes {
            let (first, carrier) = (swarm.masses.len(), volume.carrier());
            let is_dynamic = volume.is_dynamic() && (vertices.envelope.is_none() || vertices.softness.spring.is_some());
            let carried_from = volume.carried_from.filter(|_| vertices.emitter.is_none());
            let spans = spans(&mut swarm.places, &mut swarm.speeds, parts(first..first + vertices.count(), 8192));
            spans.into_par_iter().for_each(|mut span| {
                for index in span.range().map(|index| index - first) {
                    let end = vertices.position(&carrier, index);
                    let (place, speed) = match carried_from {
                        _ if is_dynamic => (end, vertices.speed(&carrier, index)),
                        Some(from) => (
                            from.apply(vertices.local(index)),
                            (end - from.apply(vertices.local(index))) / settings.dt(),
                        ),
                        None => (end, Vec3::zeros()),
                    };
                    span.set_place(first + index, place);
                    span.set_speed(first + index, speed);
                }
            });
            swarm.masses.extend((0..vertices.count()).map(|index| volume.mass() * vertices.share(index)));
            swarm.inverse_masses.extend(swarm.masses[first..].iter().map(|mass| f64::from(is_dynamic) / mass));
            let (range, torque) = (first..swarm.masses.len(), volume.torque.now + volume.torque_add);
            let mut spin_acc = volume.spin_acc.standing;
            if torque != Vec3::zeros() {
                spin_acc += swarm.inverse_inertia(range.clone(), volume.position) * torque;
            }
            swarm.members.push(Member {
                handle,
                volume,
                vertices,
                range,
                is_dynamic,
                torn: vertices.softness.torn.clone(),
                spin_acc,
                is_even: false,
            });
        }
        if swarm.is_planar {
            swarm.places.0[2].fill(0.0);
            swarm.speeds.0[2].fill(0.0);
        }
        swarm.mobilities = swarm.inverse_masses.clone();
        (0..swarm.members.len()).for_each(|member| swarm.set_accs(member, &[], settings.gravity));
        swarm
    }

    pub fn count(&self) -> usize {
        self.masses.len()
    }

    /// Of the places or the speeds of some vertices, which have this `mass` in all.
    pub fn mean(&self, of: &Vectors, vertices: impl Iterator<Item = usize>, mass: f64) -> Vec3 {
        vertices.map(|index| of.get(index) * (self.masses[index] / mass)).sum()
    }

    pub fn inverse_inertia(&self, vertices: Range<usize>, centre: Vec3) -> Mat3 {
        let arms = vertices.map(|index| (self.places.get(index) - centre, self.masses[index]));
        inverse_inertia(&arms.map(|(arm, mass)| arm * arm.transpose() * mass).sum())
    }

    pub fn angular_momentum(&self, vertices: Range<usize>, centre: Vec3) -> Vec3 {
        vertices
            .map(|index| (self.places.get(index) - centre).cross(&self.speeds.get(index)) * self.masses[index])
            .sum()
    }

    /// `fields` is empty, or has the force on each of the member's vertices.
    pub fn set_accs(&mut self, member: usize, fields: &[Vec3], gravity: Vec3) {
        let Member { volume, ref range, spin_acc, is_dynamic: true, .. } = self.members[member] else { return };
        let (common, pushed) = (gravity + volume.acc.standing, volume.applied_force / volume.mass());
        let (range, is_uniform) =
            (range.clone(), fields.is_empty() && volume.particulars().is_empty() && spin_acc == Vec3::zeros());
        self.members[member].is_even = is_uniform && self.members[member].vertices.has_even_masses();
        if is_uniform {
            return (0..3).for_each(|axis| self.accs.0[axis][range.clone()].fill((common + pushed)[axis]));
        }
        let limit = volume.force_limit.map(|limit| limit / volume.mass());
        for (own, index) in range.clone().enumerate() {
            let (mut force, mut acc) = (fields.get(own).copied().unwrap_or_default(), common);
            if let Some(it) = volume.particulars().get(own) {
                (force, acc) = (capped(it.force.now + it.force_add + force, it.force_limit), acc + it.standing_acc);
            }
            let turning = spin_acc.cross(&(self.places.get(index) - volume.position));
            self.accs.set(index, acc + turning + capped(pushed + force * self.inverse_masses[index], limit));
        }
    }

    /// Applies the accelerations, the forces and each volume's damping for some time.
    pub fn kick(&mut self, duration: f64) {
        let Self { members, speeds, accs, forces, inverse_masses, is_planar, .. } = self;
        for member in members.iter().filter(|member| member.is_dynamic && !member.range.is_empty()) {
            let Decay { keep, gain } = Decay::new(member.volume.damping, duration);
            speeds.in_bands(member.range.clone(), |Band { range, axes }| {
                for (axis, speeds) in axes.into_iter().enumerate().take(if *is_planar { 2 } else { 3 }) {
                    let (accs, inverses) = (&accs.0[axis][range.clone()], &inverse_masses[range.clone()]);
                    let moving = speeds.iter_mut().zip(&forces.0[axis][range.clone()]);
                    let (acc, inverse) = (accs[0], inverses[0]);
                    vectorised(
                        #[inline(always)]
                        move || {
                            if member.is_even {
                                for (speed, force) in moving {
                                    *speed = *speed * keep + (acc + force * inverse) * gain;
                                }
                            } else {
                                for ((speed, force), (acc, inverse)) in moving.zip(accs.iter().zip(inverses)) {
                                    *speed = *speed * keep + (acc + force * inverse) * gain;
                                }
                            }
                        },
                    );
                }
            });
        }
    }

    /// Whether [`Self::leap`] serves.
    pub fn is_even(&self) -> bool {
        !self.is_planar
            && self.members.iter().all(|member| member.is_dynamic && member.is_even && !member.range.is_empty())
    }

    /// A kick and a drift in one pass over the memory, which leaves the forces cleared.
    pub fn leap(&mut self, kick: f64, drift: f64) {
        #[inline(always)]
        fn along(
            places: &mut [f64],
            speeds: &mut [f64],
            forces: &mut [f64],
            kicked: impl Fn(f64, f64) -> f64,
            drift: f64,
        ) {
            for ((place, speed), force) in places.iter_mut().zip(speeds).zip(forces) {
                *speed = kicked(*speed, std::mem::take(force));
                *place += *speed * drift;
            }
        }
        for Member { volume, range, .. } in &self.members {
            let Decay { keep, gain } = Decay::new(volume.damping, kick);
            let (acc, inverse) = (self.accs.get(range.start), self.inverse_masses[range.start]);
            let ([x, y, z], [u, v, w], [f, g, h]) = (&mut self.places.0, &mut self.speeds.0, &mut self.forces.0);
            Band::for_each([x, u, f, y, v, g, z, w, h], range.clone(), |mut band| {
                for ([places, speeds, forces], &acc) in band.axes.as_chunks_mut().0.iter_mut().zip(acc.iter()) {
                    let kicked = |speed, force| speed * keep + (acc + force * inverse) * gain;
                    vectorised(
                        #[inline(always)]
                        || along(places, speeds, forces, kicked, drift),
                    );
                }
            });
        }
    }

    pub fn has_limits(&self) -> bool {
        let is_limited = |volume: &Volume| volume.particulars().iter().any(|own| own.speed_limit.is_some());
        self.members
            .iter()
            .any(|member| member.volume.speed_limit.or(member.volume.spin_limit).is_some() || is_limited(member.volume))
    }

    fn obey_spin_limit(&mut self, member: usize) {
        let Member { volume, ref range, is_dynamic: true, .. } = self.members[member] else { return };
        let Some(limit) = volume.spin_limit.filter(|_| volume.can_turn()) else { return };
        let (range, centre) = (range.clone(), self.mean(&self.places, range.clone(), volume.mass()));
        let spin = self.inverse_inertia(range.clone(), centre) * self.angular_momentum(range.clone(), centre);
        for index in range.take_while(|_| spin.norm() > limit) {
            self.speeds.add(index, (capped(spin, Some(limit)) - spin).cross(&(self.places.get(index) - centre)));
        }
    }

    pub fn obey_limits(&mut self) {
        (0..self.members.len()).for_each(|member| self.obey_spin_limit(member));
        for Member { volume, range, .. } in self.members.iter().filter(|member| member.is_dynamic) {
            let count = if volume.speed_limit.is_some() { range.len() } else { volume.particulars().len() };
            for (own, index) in range.clone().take(count).enumerate() {
                let speed = capped(self.speeds.get(index), volume.speed_limit);
                self.speeds.set(index, capped(speed, volume.particulars().get(own).and_then(|it| it.speed_limit)));
            }
        }
    }

    /// Under `yes planar`, the part of a vector that vertices can move along.
    #[inline(always)]
    pub fn allowed(&self, vector: Vec3) -> Vec3 {
        if self.is_planar { vector.xy().push(0.0) } else { vector }
    }
}
