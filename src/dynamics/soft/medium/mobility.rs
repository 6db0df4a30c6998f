//! How a rigid body gives way to a medium, given the joints and the contacts that hold it.
//!
//! A light cup that stands on a table does not yield to the water in it, and a wheel yields only about its axle. If the
//! pressure took them for free, the water would sink through the one and brake the other.

use super::obstacles::RigidState;
use crate::base::math::{Vec3, perpendiculars};
use crate::collision::Response;
use crate::dynamics::island::IslandSolver;
use crate::dynamics::joints::{CapGroup, Mechanism, RowBounds, RowSystem, Rows};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::IMPACT_RELATIVE_COMPLIANCE;
use crate::pic::{Matrix6, Vector6, wrench};

/// A contact sticks if its friction can bear this part of the body's weight, and it slides by less than the second
/// part of what the body's acceleration adds to its speed in a step.
const MIN_STICKING_FRICTION: f64 = 0.3;
const MAX_STICKING_SPEED: f64 = 0.1;
/// A direction in which a body has less than this part of its freedom left is held already.
const MIN_FREEDOM: f64 = 1e-6;

pub fn split(vector: Vector6) -> [Vec3; 2] {
    [vector.xyz(), vector.fixed_rows::<3>(3).into()]
}

pub fn free_inv_mass(body: &Body) -> Matrix6 {
    let mut inv_mass = Matrix6::zeros();
    inv_mass.fixed_view_mut::<3, 3>(0, 0).set_diagonal(&body.inv_mass);
    inv_mass.fixed_view_mut::<3, 3>(3, 3).copy_from(&body.inv_inertia);
    inv_mass
}

/// The joints of a mechanism, with all its bodies at rest.
struct HeldMechanism {
    system: RowSystem,
    members: Vec<usize>,
}

impl HeldMechanism {
    fn new(mechanism: &Mechanism, resting: &[Body], step: f64) -> Self {
        let (mut rows, mut bounds) = (Rows::default(), Vec::new());
        mechanism.write_impact_rows(resting, step, &mut rows, &mut bounds, &mut Vec::new());
        let mut system = RowSystem::new(rows, Vec::new(), resting);
        for (row, bound) in bounds.into_iter().enumerate() {
            // A motor or a brake of limited strength may slip.
            let may_slip = system.rows.rows[row].group == CapGroup::Motor && bound.cap.is_finite();
            let is_held = bound.low == bound.high && !may_slip;
            let (low, high) = if is_held { (bound.low, bound.high) } else { (f64::NEG_INFINITY, f64::INFINITY) };
            let compliance = IMPACT_RELATIVE_COMPLIANCE * system.matrix.masses[row].inv_effective;
            system.bounds[row] = RowBounds { low, high, compliance, cap: f64::INFINITY };
        }
        Self { system, members: mechanism.bodies().collect() }
    }

    /// Finds what each unit impulse does to one of its bodies.
    fn inv_mass(&mut self, index: usize, resting: &mut [Body]) -> Matrix6 {
        let mut inv_mass = free_inv_mass(&resting[index]);
        for mut column in inv_mass.column_iter_mut() {
            [resting[index].velocity, resting[index].angular_velocity] = split(column.clone_owned());
            self.system.impulses.fill(0.0);
            self.system.solve(resting);
            column.copy_from_slice(
                [resting[index].velocity, resting[index].angular_velocity].map(<[f64; 3]>::from).as_flattened(),
            );
            self.members
                .iter()
                .for_each(|&body| (resting[body].velocity, resting[body].angular_velocity) = Default::default());
        }
        0.5 * (inv_mass + inv_mass.transpose())
    }
}

impl IslandSolver<'_> {
    /// For each member, the pushes against which it is held by what it rests on. That is always a body that is nearer
    /// to the ground, so a raft is not held by its load.
    fn supporting_wrenches(&self, length: f64) -> Vec<Vec<Vector6>> {
        let (bodies, mut wrenches) = (&self.bodies, vec![Vec::new(); self.bodies.members.len()]);
        let is_loaded = |&pair: &usize| {
            let mut points = self.pairs[pair].manifolds.iter().flat_map(|manifold| &manifold.points);
            self.pair_flags[pair].is_close && self.pairs[pair].is_resting() && points.any(|point| point.force > 0.0)
        };
        let mut loaded: Vec<usize> = (0..self.pairs.count()).filter(is_loaded).collect();
        let mut is_grounded: Vec<bool> = (0..bodies.list.len()).map(|body| !bodies.is_member(body)).collect();
        loop {
            let is_next =
                |pair: &mut usize| self.pairs.bodies_of(*pair).iter().filter(|&&it| is_grounded[it]).count() == 1;
            let layer = loaded.extract_if(.., is_next).map(|pair| {
                let [a, b] = self.pairs.bodies_of(pair);
                (&self.pairs[pair], if is_grounded[a] { [b, a] } else { [a, b] })
            });
            let layer: Vec<_> = layer.collect();
            if layer.is_empty() {
                return wrenches;
            }
            for (pair, [own, under]) in layer {
                let Response::Solid(material) = pair.response else { continue };
                let (body, support) = (&bodies.list[own], &bodies.list[under]);
                is_grounded[own] = true;
                for manifold in &pair.manifolds {
                    let grip = material.friction.at_rest * manifold.points.iter().map(|point| point.force).sum::<f64>();
                    for at in manifold.points.iter().filter(|point| point.force > 0.0).map(|point| point.position) {
                        let sliding = body.velocity_at(at - body.position) - support.velocity_at(at - support.position);
                        let sticks = grip * body.inv_mass.x > MIN_STICKING_FRICTION * body.acc.norm()
                            && sliding.norm() < MAX_STICKING_SPEED * body.acc.norm() * length;
                        let tangents = perpendiculars(manifold.normal).into_iter().filter(|_| sticks);
                        wrenches[own]
                            .extend(tangents.chain([manifold.normal]).map(|it| wrench(it, at - body.position)));
                    }
                }
            }
        }
    }

    /// The states of some bodies for a step of a medium. Their velocities are those that they would reach without it.
    pub(super) fn predict_states(&self, chosen: &[usize], length: f64) -> Vec<RigidState> {
        let (wrenches, supports) = (self.supporting_wrenches(length), self.expected_supports());
        let mut resting = if self.linkage.mechanisms.is_empty() { Vec::new() } else { self.bodies.list.clone() };
        resting.iter_mut().for_each(|body| (body.velocity, body.angular_velocity) = Default::default());
        let mut held: Vec<Option<HeldMechanism>> = self.linkage.mechanisms.iter().map(|_| None).collect();
        let mut state_of = |index: usize| {
            let body = &self.bodies.list[index];
            let velocities = [body.velocity, body.angular_velocity];
            if !self.bodies.is_member(index) || !body.is_dynamic() {
                return RigidState { pose: body.pose(), velocities, inv_mass: None };
            }
            let free = free_inv_mass(body);
            let mut inv_mass = self.linkage.mechanism_of(index).map_or(free, |number| {
                let hold = || HeldMechanism::new(&self.linkage.mechanisms[number], &resting, self.step);
                held[number].get_or_insert_with(hold).inv_mass(index, &mut resting)
            });
            for push in &wrenches[index] {
                let response = inv_mass * push;
                if push.dot(&response) > MIN_FREEDOM * push.dot(&(free * push)) {
                    inv_mass -= response * response.transpose() / push.dot(&response);
                }
            }
            // The forces that would give it these accelerations act through the freedom that it has left.
            let unheld = body.free_velocities();
            let [linear, angular] =
                [0, 1].map(|kind| (unheld[kind] - velocities[kind]) / self.step + supports[index][kind]);
            let torque = body
                .inv_inertia
                .try_inverse()
                .map_or(Vec3::z() * (angular.z / body.inv_inertia.m33), |it| it * angular);
            let force = linear / body.inv_mass.x;
            let changes =
                split(inv_mass * Vector6::new(force.x, force.y, force.z, torque.x, torque.y, torque.z) * length);
            let changes = changes.map(|change| if change.sum().is_finite() { change } else { Vec3::zeros() });
            RigidState {
                pose: body.pose(),
                velocities: [0, 1].map(|kind| velocities[kind] + changes[kind]),
                inv_mass: Some(inv_mass),
            }
        };
        chosen.iter().map(|&index| state_of(index)).collect()
    }
}
