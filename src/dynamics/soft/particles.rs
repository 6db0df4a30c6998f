//! The state of an island's vertices, as flat arrays of point masses.
//!
//! [`Particles::new`] copies the vertices from the world, and [`Particles::kick`] integrates their velocities.

use super::tuning;
use super::vec3_array::{Vec3Array, VertexBand, split_range, split_spans};
use crate::base::math::{Decay, Mat3, Vec3, clamp_length};
use crate::base::simd::vectorized;
use crate::world::{Handle, Loads, SpeedLimits, Switch, TorsionSpring, Vertices, Volume, World, inverse_inertia};
use rayon::prelude::*;
use std::ops::Range;

/// One soft body of an island.
pub struct SoftBodyView<'a> {
    pub handle: Handle,
    pub volume: &'a Volume,
    pub vertices: &'a Vertices,
    loads: Loads,
    speed_limits: SpeedLimits,
    pub torsion: Option<TorsionSpring>,
    /// The indices of its vertices in the [`Particles`].
    pub range: Range<usize>,
    pub is_dynamic: bool,
    /// Whether it is an elastic solid that takes implicit steps, and so solves its own solid contacts.
    pub is_stiff: bool,
    /// Whether each edge is torn. This is empty while none is.
    pub torn: Vec<bool>,
    /// The angular acceleration from the volume's torque and from its persistent angular acceleration.
    angular_acc: Vec3,
    /// Whether all its vertices have the same acceleration and mass, which saves reading them from memory.
    is_uniform: bool,
}

impl SoftBodyView<'_> {
    /// The acceleration of its vertices without the fields, if it is the same for all.
    pub fn uniform_acc(&self, gravity: Vec3) -> Option<Vec3> {
        (self.volume.vertex_overrides().is_empty() && self.angular_acc == Vec3::zeros())
            .then(|| gravity + self.volume.acc.persistent + self.loads.applied_force / self.volume.mass())
    }

    /// The radius with which a vertex collides, by its index in the [`Particles`].
    #[inline(always)]
    pub fn radius(&self, index: usize) -> f64 {
        self.vertices.contact_radius(index - self.range.start)
    }
}

/// The vertices of all soft bodies of an island, in world coordinates.
#[derive(Default)]
pub struct Particles<'a> {
    /// In the order of their slots.
    pub soft_bodies: Vec<SoftBodyView<'a>>,
    pub positions: Vec3Array,
    pub velocities: Vec3Array,
    /// The accelerations from gravity, applied forces and fields, which are constant through a substep.
    pub accs: Vec3Array,
    /// The internal forces at the present positions.
    pub forces: Vec3Array,
    pub masses: Vec<f64>,
    /// These are zero for a soft body that is not dynamic.
    pub inv_masses: Vec<f64>,
    /// The inverse masses as contacts see them, which are also zero for vertices whose velocities are prescribed.
    pub contact_inv_masses: Vec<f64>,
    pub is_planar: bool,
}

impl<'a> Particles<'a> {
    pub fn new(volumes: impl Iterator<Item = (Handle, &'a Volume, &'a Vertices)>, world: &World) -> Self {
        let World { components, settings, .. } = world;
        let mut particles = Self { is_planar: settings.is_on(Switch::Planar), ..Self::default() };
        for (handle, volume, vertices) in volumes {
            let (masses, mass_of) = (&mut particles.masses, |index| volume.mass() * vertices.mass_fraction(index));
            let range = masses.len()..masses.len() + vertices.count();
            if vertices.has_equal_masses() {
                masses.resize(range.end, mass_of(0));
            } else {
                masses.extend((0..vertices.count()).map(mass_of));
            }
            particles.soft_bodies.push(SoftBodyView {
                handle,
                volume,
                vertices,
                loads: components.loads.get_or_default(handle),
                speed_limits: components.speed_limits.get_or_default(handle),
                torsion: components.torsion_springs.get(handle).copied(),
                range,
                is_dynamic: volume.is_dynamic() && (vertices.skinning.is_none() || vertices.softness.spring.is_some()),
                is_stiff: false,
                torn: vertices.softness.torn.clone(),
                angular_acc: volume.angular_acc.persistent,
                is_uniform: false,
            });
        }
        // Liquids and sand keep their own particles, and need these arrays only for forces that vary among those.
        let needs_no_state = |it: &SoftBodyView| {
            it.is_dynamic
                && it.volume.medium().is_some()
                && it.loads.applied_torque() == Vec3::zeros()
                && it.uniform_acc(settings.gravity).is_some()
        };
        if !(world.fields.is_empty() && particles.soft_bodies.iter().all(needs_no_state)) {
            particles.load_state(world);
        }
        particles
    }

    /// Whether it has the positions and the accelerations of its vertices, and not only their masses.
    pub fn has_state(&self) -> bool {
        self.accs.0[0].len() == self.count()
    }

    fn load_state(&mut self, World { components, settings, .. }: &World) {
        [self.positions, self.velocities, self.accs, self.forces] = [(); 4].map(|()| Vec3Array::zeros(self.count()));
        for number in 0..self.soft_bodies.len() {
            let SoftBodyView { handle, volume, vertices, loads, is_dynamic, .. } = self.soft_bodies[number];
            let (range, transform) = (self.soft_bodies[number].range.clone(), volume.vertex_transform());
            let first = range.start;
            let kinematic_start = components.kinematic_starts.get(handle).filter(|_| vertices.emitter.is_none());
            let chunks = split_range(range.clone(), tuning::COPY_CHUNK_VERTICES);
            split_spans(&mut self.positions, &mut self.velocities, chunks).into_par_iter().for_each(|mut span| {
                for index in span.range().map(|index| index - first) {
                    let end = vertices.position(&transform, index);
                    let (position, velocity) = match kinematic_start {
                        _ if is_dynamic => (end, vertices.velocity(&transform, index)),
                        Some(from) => (
                            from.apply(vertices.local(index)),
                            (end - from.apply(vertices.local(index))) / settings.dt(),
                        ),
                        None => (end, Vec3::zeros()),
                    };
                    span.set_position(first + index, position);
                    span.set_velocity(first + index, velocity);
                }
            });
            self.inv_masses.extend(self.masses[range.clone()].iter().map(|mass| f64::from(is_dynamic) / mass));
            if loads.applied_torque() != Vec3::zeros() {
                let turning = self.inverse_inertia(range, volume.position) * loads.applied_torque();
                self.soft_bodies[number].angular_acc += turning;
            }
        }
        if self.is_planar {
            self.positions.0[2].fill(0.0);
            self.velocities.0[2].fill(0.0);
        }
        self.contact_inv_masses = self.inv_masses.clone();
        (0..self.soft_bodies.len()).for_each(|soft_body| self.set_accs(soft_body, &[], settings.gravity));
    }

    /// The index of a volume among the soft bodies.
    pub fn index_of(&self, volume: Handle) -> Option<usize> {
        let found = self.soft_bodies.binary_search_by_key(&volume.slot, |soft_body| soft_body.handle.slot);
        found.ok().filter(|&index| self.soft_bodies[index].handle == volume)
    }

    pub fn count(&self) -> usize {
        self.masses.len()
    }

    /// Returns the mass-weighted mean of the positions or the velocities of some vertices, whose total mass is `mass`.
    pub fn mean(&self, of: &Vec3Array, vertices: impl Iterator<Item = usize>, mass: f64) -> Vec3 {
        vertices.map(|index| of.get(index) * (self.masses[index] / mass)).sum()
    }

    pub fn inverse_inertia(&self, vertices: Range<usize>, center: Vec3) -> Mat3 {
        let arms = vertices.map(|index| (self.positions.get(index) - center, self.masses[index]));
        inverse_inertia(&arms.map(|(arm, mass)| arm * arm.transpose() * mass).sum())
    }

    pub fn angular_momentum(&self, vertices: Range<usize>, center: Vec3) -> Vec3 {
        vertices
            .map(|index| (self.positions.get(index) - center).cross(&self.velocities.get(index)) * self.masses[index])
            .sum()
    }

    /// Sets the accelerations of one soft body. `fields` has the field force on each of its vertices, or is empty.
    pub fn set_accs(&mut self, soft_body: usize, fields: &[Vec3], gravity: Vec3) {
        let SoftBodyView { volume, loads, ref range, angular_acc, is_dynamic: true, .. } = self.soft_bodies[soft_body]
        else {
            return;
        };
        let (common, applied_acc) = (gravity + volume.acc.persistent, loads.applied_force / volume.mass());
        let (range, soft_body) = (range.clone(), &mut self.soft_bodies[soft_body]);
        let acc_without_fields = soft_body.uniform_acc(gravity);
        let uniform_acc = acc_without_fields.filter(|_| fields.is_empty());
        soft_body.is_uniform = uniform_acc.is_some() && soft_body.vertices.has_equal_masses();
        if let Some(acc) = uniform_acc {
            return (0..3).for_each(|axis| self.accs.0[axis][range.clone()].fill(acc[axis]));
        }
        let limit = loads.force_limit.map(|limit| limit / volume.mass());
        if acc_without_fields.is_some() && limit.is_none() {
            let [xs, ys, zs] = self.accs.0.each_mut().map(|axis| &mut axis[range.clone()]);
            for (((x, y), z), (force, &inv_mass)) in
                xs.iter_mut().zip(ys).zip(zs).zip(fields.iter().zip(&self.inv_masses[range]))
            {
                [*x, *y, *z] = (common + (applied_acc + force * inv_mass)).into();
            }
            return;
        }
        for (local_index, index) in range.clone().enumerate() {
            let (mut force, mut acc) = (fields.get(local_index).copied().unwrap_or_default(), common);
            if let Some(it) = volume.vertex_overrides().get(local_index) {
                (force, acc) =
                    (clamp_length(it.force.current + it.force_add + force, it.force_limit), acc + it.persistent_acc);
            }
            let tangential_acc = angular_acc.cross(&(self.positions.get(index) - volume.position));
            self.accs
                .set(index, acc + tangential_acc + clamp_length(applied_acc + force * self.inv_masses[index], limit));
        }
    }

    /// Changes the velocities by the accelerations, the forces and each volume's damping over `duration` seconds.
    pub fn kick(&mut self, duration: f64) {
        let Self { soft_bodies, velocities, accs, forces, inv_masses, is_planar, .. } = self;
        for soft_body in soft_bodies.iter().filter(|soft_body| soft_body.is_dynamic && !soft_body.range.is_empty()) {
            let Decay { keep, gain } = Decay::new(soft_body.volume.damping, duration);
            velocities.in_bands(soft_body.range.clone(), |VertexBand { range, axes }| {
                for (axis, velocities) in axes.into_iter().enumerate().take(if *is_planar { 2 } else { 3 }) {
                    let (accs, band_inv_masses) = (&accs.0[axis][range.clone()], &inv_masses[range.clone()]);
                    let moving = velocities.iter_mut().zip(&forces.0[axis][range.clone()]);
                    let (acc, inv_mass) = (accs[0], band_inv_masses[0]);
                    vectorized(
                        #[inline(always)]
                        move || {
                            if soft_body.is_uniform {
                                for (velocity, force) in moving {
                                    *velocity = *velocity * keep + (acc + force * inv_mass) * gain;
                                }
                            } else {
                                for ((velocity, force), (acc, inv_mass)) in moving.zip(accs.iter().zip(band_inv_masses))
                                {
                                    *velocity = *velocity * keep + (acc + force * inv_mass) * gain;
                                }
                            }
                        },
                    );
                }
            });
        }
    }

    /// Whether [`Self::kick_and_drift`] can be used.
    pub fn is_uniform(&self) -> bool {
        !self.is_planar
            && self
                .soft_bodies
                .iter()
                .all(|soft_body| soft_body.is_dynamic && soft_body.is_uniform && !soft_body.range.is_empty())
    }

    /// Does a kick and a drift, of the given durations, in one pass over memory. It leaves the forces cleared.
    pub fn kick_and_drift(&mut self, kick: f64, drift: f64) {
        #[inline(always)]
        fn along(
            positions: &mut [f64],
            velocities: &mut [f64],
            forces: &mut [f64],
            kicked: impl Fn(f64, f64) -> f64,
            drift: f64,
        ) {
            for ((position, velocity), force) in positions.iter_mut().zip(velocities).zip(forces) {
                *velocity = kicked(*velocity, std::mem::take(force));
                *position += *velocity * drift;
            }
        }
        for SoftBodyView { volume, range, .. } in &self.soft_bodies {
            let Decay { keep, gain } = Decay::new(volume.damping, kick);
            let (acc, inv_mass) = (self.accs.get(range.start), self.inv_masses[range.start]);
            let ([x, y, z], [u, v, w], [f, g, h]) = (&mut self.positions.0, &mut self.velocities.0, &mut self.forces.0);
            VertexBand::for_each([x, u, f, y, v, g, z, w, h], range.clone(), |mut band| {
                for ([positions, velocities, forces], &acc) in band.axes.as_chunks_mut().0.iter_mut().zip(acc.iter()) {
                    let kicked = |velocity, force| velocity * keep + (acc + force * inv_mass) * gain;
                    vectorized(
                        #[inline(always)]
                        || along(positions, velocities, forces, kicked, drift),
                    );
                }
            });
        }
    }

    pub fn has_limits(&self) -> bool {
        let is_limited =
            |volume: &Volume| volume.vertex_overrides().iter().any(|overrides| overrides.speed_limit.is_some());
        self.soft_bodies
            .iter()
            .any(|soft_body| soft_body.speed_limits != SpeedLimits::default() || is_limited(soft_body.volume))
    }

    fn apply_angular_speed_limit(&mut self, soft_body: usize) {
        let SoftBodyView { volume, speed_limits, ref range, is_dynamic: true, .. } = self.soft_bodies[soft_body] else {
            return;
        };
        let Some(limit) = speed_limits.angular.filter(|_| volume.has_orientation()) else { return };
        let (range, center) = (range.clone(), self.mean(&self.positions, range.clone(), volume.mass()));
        let angular_velocity =
            self.inverse_inertia(range.clone(), center) * self.angular_momentum(range.clone(), center);
        for index in range.take_while(|_| angular_velocity.norm() > limit) {
            self.velocities.add(
                index,
                (clamp_length(angular_velocity, Some(limit)) - angular_velocity)
                    .cross(&(self.positions.get(index) - center)),
            );
        }
    }

    pub fn apply_speed_limits(&mut self) {
        (0..self.soft_bodies.len()).for_each(|soft_body| self.apply_angular_speed_limit(soft_body));
        for SoftBodyView { volume, speed_limits, range, .. } in
            self.soft_bodies.iter().filter(|soft_body| soft_body.is_dynamic)
        {
            let count = if speed_limits.linear.is_some() { range.len() } else { volume.vertex_overrides().len() };
            for (local_index, index) in range.clone().take(count).enumerate() {
                let velocity = clamp_length(self.velocities.get(index), speed_limits.linear);
                self.velocities.set(
                    index,
                    clamp_length(velocity, volume.vertex_overrides().get(local_index).and_then(|it| it.speed_limit)),
                );
            }
        }
    }

    /// Drops a vector's z component under `yes planar`, where vertices cannot move along z.
    #[inline(always)]
    pub fn project_planar(&self, vector: Vec3) -> Vec3 {
        if self.is_planar { vector.xy().push(0.0) } else { vector }
    }
}
