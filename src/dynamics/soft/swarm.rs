//! The vertices of some soft volumes as the solver sees them: one array for each component.

use crate::geometry::Extent;
use crate::math::{Decay, Mat3, Vec3, capped};
use crate::simd::vectorised;
use crate::world::{Handle, Settings, Switch, Vertices, Volume, inverse_inertia};
use rayon::prelude::*;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Vectors(pub [Vec<f64>; 3]);

impl Vectors {
    pub fn zeros(count: usize) -> Self {
        Self([(); 3].map(|()| vec![0.0; count]))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Vec3 {
        Vec3::new(self.0[0][index], self.0[1][index], self.0[2][index])
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, vector: Vec3) {
        (self.0[0][index], self.0[1][index], self.0[2][index]) = (vector.x, vector.y, vector.z);
    }

    #[inline(always)]
    pub fn add(&mut self, index: usize, vector: Vec3) {
        self.set(index, self.get(index) + vector);
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|axis| axis.fill(0.0));
    }

    /// self += other·factor
    pub fn add_scaled(&mut self, other: &Self, factor: f64) {
        vectorised(
            #[inline(always)]
            || {
                for (own, other) in self.0.iter_mut().zip(&other.0) {
                    own.iter_mut().zip(other).for_each(|(own, other)| *own += other * factor);
                }
            },
        );
    }

    pub fn extent(&self) -> Extent {
        let ends = self.0.each_ref().map(|axis| {
            let (mut ends, (chunks, rest)) = ([[f64::INFINITY; 8], [f64::NEG_INFINITY; 8]], axis.as_chunks::<8>());
            let mut widen = |lane: usize, x: f64| {
                ends[0][lane] = if x < ends[0][lane] { x } else { ends[0][lane] };
                ends[1][lane] = if x > ends[1][lane] { x } else { ends[1][lane] };
            };
            chunks.iter().for_each(|chunk| (0..8).for_each(|lane| widen(lane, chunk[lane])));
            rest.iter().for_each(|&x| widen(0, x));
            [ends[0].into_iter().fold(f64::INFINITY, f64::min), ends[1].into_iter().fold(f64::NEG_INFINITY, f64::max)]
        });
        Extent { low: ends.map(|axis| axis[0]).into(), high: ends.map(|axis| axis[1]).into() }
    }
}

/// A run of places and speeds that one thread may change. It is indexed like the whole.
pub struct Span<'a> {
    first: usize,
    places: [&'a mut [f64]; 3],
    speeds: [&'a mut [f64]; 3],
}

pub fn parts(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// The ranges are in order, and apart.
pub fn spans<'a>(
    places: &'a mut Vectors,
    speeds: &'a mut Vectors,
    ranges: impl Iterator<Item = Range<usize>>,
) -> Vec<Span<'a>> {
    let (mut rests, mut passed) = ([places, speeds].map(|all| all.0.each_mut().map(Vec::as_mut_slice)), 0);
    let cut = |range: Range<usize>| {
        let skipped = range.start - std::mem::replace(&mut passed, range.end);
        let [places, speeds] = rests.each_mut().map(|axes| {
            axes.each_mut().map(|rest| {
                let part;
                (part, *rest) = std::mem::take(rest)[skipped..].split_at_mut(range.len());
                part
            })
        });
        Span { first: range.start, places, speeds }
    };
    ranges.map(cut).collect()
}

impl Span<'_> {
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.places[0].len()
    }

    #[inline(always)]
    pub fn state(&self, index: usize) -> [Vec3; 2] {
        let (Self { places, speeds, .. }, at) = (self, index - self.first);
        [Vec3::new(places[0][at], places[1][at], places[2][at]), Vec3::new(speeds[0][at], speeds[1][at], speeds[2][at])]
    }

    #[inline(always)]
    pub fn set_place(&mut self, index: usize, place: Vec3) {
        let at = index - self.first;
        (self.places[0][at], self.places[1][at], self.places[2][at]) = (place.x, place.y, place.z);
    }

    #[inline(always)]
    pub fn set_speed(&mut self, index: usize, speed: Vec3) {
        let at = index - self.first;
        (self.speeds[0][at], self.speeds[1][at], self.speeds[2][at]) = (speed.x, speed.y, speed.z);
    }
}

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
                let arms = range.clone().map(|index| (swarm.places.get(index) - volume.position, swarm.masses[index]));
                spin_acc +=
                    inverse_inertia(&arms.map(|(arm, mass)| arm * arm.transpose() * mass).sum::<Mat3>()) * torque;
            }
            swarm.members.push(Member {
                handle,
                volume,
                vertices,
                range,
                is_dynamic,
                torn: vertices.softness.torn.clone(),
                spin_acc,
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

    /// `fields` is empty, or has the force on each of the member's vertices.
    pub fn set_accs(&mut self, member: usize, fields: &[Vec3], gravity: Vec3) {
        let Member { volume, ref range, spin_acc, is_dynamic: true, .. } = self.members[member] else { return };
        let (common, pushed) = (gravity + volume.acc.standing, volume.applied_force / volume.mass());
        if fields.is_empty() && volume.particulars().is_empty() && spin_acc == Vec3::zeros() {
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
        for Member { volume, range, .. } in self.members.iter().filter(|member| member.is_dynamic) {
            let (Decay { keep, gain }, inverse_masses) =
                (Decay::new(volume.damping, duration), &self.inverse_masses[range.clone()]);
            for axis in 0..if self.is_planar { 2 } else { 3 } {
                let (speeds, accs, forces) = (
                    &mut self.speeds.0[axis][range.clone()],
                    &self.accs.0[axis][range.clone()],
                    &self.forces.0[axis][range.clone()],
                );
                vectorised(
                    #[inline(always)]
                    || {
                        for ((speed, acc), (force, inverse)) in
                            speeds.iter_mut().zip(accs).zip(forces.iter().zip(inverse_masses))
                        {
                            *speed = *speed * keep + (acc + force * inverse) * gain;
                        }
                    },
                );
            }
        }
    }

    pub fn obey_limits(&mut self) {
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
