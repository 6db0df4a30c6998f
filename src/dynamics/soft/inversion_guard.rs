//! Keeps the cells of a jelly from being crushed flat. Springs alone cannot, since a mirrored cell has the same
//! lengths.
//!
//! A squeezed cell pushes back with the force of `cell.rs`, and asks for the steps that this needs. Besides, before each
//! drift an [`InversionGuard`] predicts the area or volume of each cell. A cell that would get too small is stopped by
//! an impulse along the gradient of that size. This conserves linear and angular momentum, and removes energy. It stops
//! the jelly's own vertices without shorter steps, but not a load that is much heavier than they are.

use super::cell::{Cell, resistance, signed_size, squared_norm};
use super::particles::{Particles, SoftBodyView};
use super::rigid_proxy::RigidScene;
use super::tuning;
use crate::base::math::Vec3;
use crate::world::World;

struct WatchedCell {
    cell: Cell,
    /// The [`squared_norm`] of the gradient of its size at rest.
    rest_gradient: f64,
    /// In joules: the scale of the linear term of its [`resistance`].
    spring: f64,
    /// That of its lightest corner.
    inv_mass: f64,
}

/// The cells of one jelly.
pub struct InversionGuard {
    soft_body: usize,
    /// The index of its first vertex in the particles.
    first: usize,
    is_flat: bool,
    cells: Vec<Cell>,
    /// The cells that were squeezed at the last scan. Only these are checked in each step.
    watched: Vec<WatchedCell>,
    /// A bound on how far its vertices have moved relative to each other since the last scan.
    travel: f64,
    /// In joules: the scale of the cubic term of each cell's [`resistance`].
    load: f64,
    /// In 1/s²: the greatest stiffness over mass that a cell may have at the present step.
    max_stiffness: f64,
}

impl InversionGuard {
    /// Makes a guard for each soft body that is a dynamic jelly.
    pub fn all_in(particles: &Particles) -> Vec<Self> {
        let of_soft_body = |(soft_index, SoftBodyView { volume, vertices, is_dynamic, .. }): (usize, &SoftBodyView)| {
            let (lattice, is_flat) = (&vertices.lattice, volume.shape.is_flat());
            let is_jelly =
                vertices.divisions.is_some() && vertices.softness.spring.is_some() && vertices.skinning.is_none();
            (is_jelly && *is_dynamic && is_flat == particles.is_planar).then_some(())?;
            let cell = |corners, thickness| Cell::new(corners, thickness, &vertices.softness.rest_positions, is_flat);
            let mut cells: Vec<Cell> = match is_flat {
                true => lattice.triangles.iter().map(|&[a, b, c]| cell([a, b, c, c], 1.0)).collect(),
                false => lattice.tetrahedra().iter().map(|&(corners, thickness)| cell(corners, thickness)).collect(),
            };
            cells.retain(|cell| cell.rest_size.is_normal());
            // Areas are measured in the xy plane, so a flat jelly that is tilted or turned over cannot be guarded.
            let faces_up = (volume.rotation * Vec3::z()).z > tuning::MIN_FACE_UP_COSINE;
            (faces_up || !is_flat).then_some(())?;
            let mut guard = Self {
                soft_body: soft_index,
                first: particles.soft_bodies[soft_index].range.start,
                is_flat,
                cells,
                watched: Vec::new(),
                travel: 0.0,
                load: 0.0,
                max_stiffness: 0.0,
            };
            guard.scan(particles, 0.0);
            Some(guard)
        };
        particles.soft_bodies.iter().enumerate().filter_map(of_soft_body).collect()
    }

    /// The padded [`signed_size`] that a cell will have after `lookahead` seconds at the present velocities.
    #[inline(always)]
    fn size_after(&self, particles: &Particles, cell: &Cell, lookahead: f64) -> (f64, [Vec3; 4]) {
        let predict = |corner: usize| {
            let index = self.first + cell.corners[corner] as usize;
            particles.positions.get(index) + particles.velocities.get(index) * lookahead
        };
        let (size, gradients) = signed_size([predict(0), predict(1), predict(2), predict(3)], self.is_flat);
        (size + cell.padding, gradients)
    }

    /// Finds the cells to watch.
    fn scan(&mut self, particles: &Particles, lookahead: f64) {
        let SoftBodyView { vertices, torn, .. } = &particles.soft_bodies[self.soft_body];
        let is_intact = |&&Cell { corners: [a, b, c, d], .. }: &&Cell| {
            let edges = [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]].into_iter();
            torn.is_empty() || edges.filter_map(|ends| vertices.lattice.edge_between(ends)).all(|edge| !torn[edge])
        };
        let is_squeezed =
            |cell: &&Cell| self.size_after(particles, cell, lookahead).0 / cell.rest_size < tuning::WATCHED_CELL_RATIO;
        let watch = |&cell: &Cell| {
            let corners = cell.corners.map(|corner| corner as usize);
            let at_rest = corners.map(|corner| vertices.softness.rest_positions[corner]);
            let rest_gradient = squared_norm(&signed_size(at_rest, self.is_flat).1);
            let springs = corners.iter().filter_map(|&corner| vertices.spring_at(corner));
            let stiffness = tuning::CELL_STIFFNESS * springs.map(|spring| spring[0]).fold(f64::INFINITY, f64::min);
            WatchedCell {
                cell,
                rest_gradient,
                spring: stiffness * cell.rest_size * cell.rest_size / rest_gradient,
                inv_mass: corners.iter().map(|corner| particles.inv_masses[self.first + corner]).fold(0.0, f64::max),
            }
        };
        (self.watched, self.travel) =
            (self.cells.iter().filter(is_squeezed).filter(is_intact).map(watch).collect(), 0.0);
    }

    /// Readies the guards of an island for a `step` of the rigid solver. Returns the inner steps per second, which are
    /// `rate` unless squeezed cells need more, up to `max_rate`.
    pub fn begin_step(
        guards: &mut [Self],
        particles: &Particles,
        (world, rigid): (&World, &RigidScene),
        step: f64,
        [rate, max_rate]: [f64; 2],
    ) -> f64 {
        if guards.is_empty() {
            return rate;
        }
        let dynamic = particles.soft_bodies.iter().filter(|soft_body| soft_body.is_dynamic);
        let heaviest = dynamic.map(|soft_body| soft_body.volume.mass()).fold(0.0, f64::max);
        let mut stiffness = 0.0f64;
        for guard in guards.iter_mut() {
            guard.load = guard.expected_load(particles, world, rigid, heaviest);
            stiffness = stiffness.max(guard.greatest_stiffness(particles, step));
        }
        let max_rate = max_rate.min(tuning::MAX_CELL_STEPS / world.settings.dt());
        let rate = rate.max((stiffness / tuning::MAX_CELL_STIFFNESS).sqrt().min(max_rate));
        guards.iter_mut().for_each(|guard| guard.max_stiffness = tuning::MAX_CELL_STIFFNESS * rate * rate);
        rate
    }

    /// Each cell's share of the work that the bodies nearby would do in sinking through the jelly. `heaviest` is the
    /// mass of the island's heaviest soft body.
    fn expected_load(&self, particles: &Particles, world: &World, rigid: &RigidScene, heaviest: f64) -> f64 {
        let jelly = particles.soft_bodies[self.soft_body].volume;
        let (length, dt) = (jelly.shape.bounding_radius, world.settings.dt());
        let gravity = world.settings.gravity.norm().max(tuning::MIN_LOAD_ACC * length / (dt * dt));
        let mut mass = heaviest - jelly.mass();
        for &(handle, body) in &rigid.surroundings.near {
            let (volume, body) = (&world.volumes[handle], &rigid.bodies[body]);
            if volume.is_free() && !volume.surface.is_sensor {
                // A body that is leaving is pushed less, so that a crushed jelly does not throw it back.
                let outward = (body.position - jelly.position).try_normalize(0.0).unwrap_or_default();
                let speed = (body.velocity - jelly.velocity).dot(&outward).max(0.0);
                mass += volume.mass() / (1.0 + (speed / tuning::CELL_REBOUND_SPEED).powi(2) / (gravity * length));
            }
        }
        tuning::CELL_LOAD_FACTOR * mass * gravity * length / self.cells.len().max(1) as f64
    }

    /// The greatest stiffness over mass that a cell is expected to reach within `step` seconds.
    fn greatest_stiffness(&self, particles: &Particles, step: f64) -> f64 {
        let of_cell = |watched: &WatchedCell| {
            let (size, gradients) = self.size_after(particles, &watched.cell, 0.0);
            let [now, next] =
                [size, self.size_after(particles, &watched.cell, step).0].map(|it| it / watched.cell.rest_size);
            let least = next.max(now - tuning::MAX_EXPECTED_SQUEEZE).min(now);
            resistance(least, [watched.spring, self.load])[1] * watched.mobility(&gradients)
        };
        self.watched.iter().map(of_cell).fold(0.0, f64::max)
    }

    /// Adds the forces with which the squeezed cells push back.
    pub fn add_forces(&self, particles: &mut Particles) {
        for watched @ WatchedCell { cell, .. } in &self.watched {
            let (size, gradients) = self.size_after(particles, cell, 0.0);
            let ratio = size / cell.rest_size;
            if ratio < tuning::RESISTING_CELL_RATIO {
                let stable = self.max_stiffness * (tuning::RESISTING_CELL_RATIO - ratio) / watched.mobility(&gradients);
                let push = resistance(ratio, [watched.spring, self.load])[0].min(stable) / cell.rest_size;
                for (corner, gradient) in cell.corners.into_iter().zip(gradients) {
                    particles.forces.add(self.first + corner as usize, gradient * push);
                }
            }
        }
    }

    /// Changes the velocities so that the coming drift crushes no cell.
    pub fn before_drift(&mut self, particles: &mut Particles, step: f64) {
        let SoftBodyView { vertices, range, .. } = &particles.soft_bodies[self.soft_body];
        let (first, is_flat) = (self.first, self.is_flat);
        let reference_velocity = particles.velocities.get(first);
        self.travel += step
            * range
                .clone()
                .map(|at| (particles.velocities.get(at) - reference_velocity).norm_squared())
                .fold(0.0, f64::max)
                .sqrt();
        if self.travel > tuning::CELL_RESCAN_TRAVEL * vertices.lattice.spacing {
            self.scan(particles, step);
        }
        for _ in 0..tuning::CELL_ITERATIONS {
            let mut applied_impulse = false;
            for WatchedCell { cell, .. } in &self.watched {
                let next = self.size_after(particles, cell, step).0 / cell.rest_size;
                if next >= tuning::MIN_CELL_RATIO {
                    continue;
                }
                let (size, gradients) = self.size_after(particles, cell, 0.0);
                let missing =
                    tuning::MIN_CELL_RATIO.min(size / cell.rest_size + tuning::CELL_RECOVERY_RATE * step) - next;
                let corners = || cell.corners.iter().map(|&corner| first + corner as usize).zip(gradients);
                let inv_effective_mass: f64 = corners()
                    .map(|(index, gradient)| gradient.norm_squared() * particles.contact_inv_masses[index])
                    .sum();
                // A cell that has collapsed to a line or a point has no direction in which to grow.
                let has_gradient = gradients[0].norm_squared().powi(if is_flat { 1 } else { 3 })
                    > tuning::MIN_CELL_GRADIENT * cell.rest_size.abs().powi(if is_flat { 1 } else { 4 });
                if missing > tuning::CELL_SIZE_TOLERANCE && inv_effective_mass > 0.0 && has_gradient {
                    let impulse = missing * cell.rest_size / (inv_effective_mass * step);
                    corners().for_each(|(index, gradient)| {
                        particles.velocities.add(index, gradient * (impulse * particles.contact_inv_masses[index]))
                    });
                    applied_impulse = true;
                }
            }
            if !applied_impulse {
                break;
            }
        }
    }
}

impl WatchedCell {
    /// A bound on how fast its size ratio accelerates for each joule of [`resistance`].
    #[inline(always)]
    fn mobility(&self, gradients: &[Vec3; 4]) -> f64 {
        squared_norm(gradients).max(self.rest_gradient) * self.inv_mass / (self.cell.rest_size * self.cell.rest_size)
    }
}
