//! The links of stiff solids. [`Joints`] solves the island's mechanisms against their true response.
//!
//! A mechanism sees each cluster as a rigid body of its own. Here that body gets the mobility that the solid has at the
//! cluster, raised so that all clusters together cannot overshoot. Each sweep then applies the impulses that the
//! mechanisms found to the solid, and shows them the velocities that really result.

use super::super::attachments::Attachments;
use super::contacts::Scene;
use super::stiff::StiffSolid;
use super::tuning;
use crate::base::cholesky::{add_multiple, lane_dot};
use crate::base::math::{Mat3, Vec3};
use crate::dynamics::half_step::HalfStep;

/// A linear and an angular velocity, or such impulses.
type Pair = [Vec3; 2];

/// A cluster of the nodes of a stiff solid.
struct Port {
    cluster: usize,
    solid: usize,
    /// Each node, with its share of a linear impulse and the matrix that gives its share of an angular one.
    shares: Vec<(usize, f64, Mat3)>,
    /// The number of ways in which it can move: 3, or 6 if it can rotate.
    freedoms: usize,
    /// For a large cluster, the solid's correction for a unit impulse in each of those ways.
    columns: Vec<Vec<f64>>,
    /// The mobilities that the mechanisms see, and their inverses.
    mobilities: [Mat3; 2],
    inertias: [Mat3; 2],
    impulse: Pair,
    /// How much of its impulse the mechanisms should take to be still to come.
    advance: Pair,
    shown: Pair,
}

fn unit(freedom: usize) -> Pair {
    [0, 1].map(|kind| Vec3::ith(freedom % 3, f64::from(freedom / 3 == kind)))
}

impl Port {
    fn node_impulses(&self, [linear, angular]: Pair) -> impl Iterator<Item = (usize, Vec3)> {
        self.shares.iter().map(move |&(node, share, lever)| (node, linear * share + lever * angular))
    }

    fn velocity_change(&self, solid: &StiffSolid, correction: &[f64]) -> Pair {
        let mut sums = Pair::default();
        for (freedom, column) in self.columns.iter().enumerate() {
            sums[freedom / 3][freedom % 3] = lane_dot(column, correction) * solid.mass;
        }
        for &(node, share, lever) in self.shares.iter().filter(|_| self.columns.is_empty()) {
            let change = solid.velocity_change(correction, node);
            sums = [sums[0] + change * share, sums[1] + lever.tr_mul(&change)];
        }
        sums
    }

    fn apply_impulse(&mut self, solid: &mut StiffSolid, impulse: Pair) {
        self.impulse = [0, 1].map(|kind| self.impulse[kind] + impulse[kind]);
        for (freedom, column) in self.columns.iter().enumerate() {
            add_multiple(&mut solid.correction, column, impulse[freedom / 3][freedom % 3]);
        }
        for (node, own) in self.node_impulses(impulse) {
            if self.columns.is_empty() { solid.apply_impulse(node, own) } else { solid.impulses[node] += own }
        }
    }

    /// The solid's correction for a unit impulse.
    fn column(&self, solid: &StiffSolid, freedom: usize) -> Vec<f64> {
        if self.shares.len() <= tuning::MAX_SPARSE_VERTICES {
            let mut column = vec![0.0; solid.correction.len()];
            self.node_impulses(unit(freedom)).for_each(|(node, own)| solid.add_impulse_to(&mut column, node, own));
            return column;
        }
        let mut impulses = vec![Vec3::zeros(); solid.impulses.len()];
        self.node_impulses(unit(freedom)).for_each(|(node, own)| impulses[node] = solid.turn.tr_mul(&own) / solid.mass);
        solid.factor().forward(&|node| impulses[node])
    }

    /// Returns the linear and the angular mobility that it has by itself.
    fn measure(&mut self, solid: &StiffSolid) -> [Mat3; 2] {
        if let ([(node, ..)], 3) = (&self.shares[..], self.freedoms) {
            return [solid.mobility(*node), Mat3::zeros()];
        }
        let columns: Vec<_> = (0..self.freedoms).map(|freedom| self.column(solid, freedom)).collect();
        let block =
            |three: &[Vec<f64>]| Mat3::from_fn(|row, column| lane_dot(&three[row], &three[column]) * solid.mass);
        let mobilities = [block(&columns[..3]), columns.get(3..6).map_or(Mat3::zeros(), block)];
        self.columns = if self.shares.len() > tuning::MAX_SPARSE_VERTICES { columns } else { Vec::new() };
        mobilities
    }
}

#[derive(Default)]
pub struct Joints {
    ports: Vec<Port>,
    /// The clusters of other soft bodies.
    plain: Vec<usize>,
}

impl Joints {
    /// The clusters must have been gathered.
    pub fn new(attachments: &Attachments, scene: &Scene, solids: &[StiffSolid]) -> Self {
        let mut joints = Self::default();
        for (index, cluster) in attachments.clusters.iter().enumerate() {
            let Some(solid) = solids.iter().position(|it| it.solid.range.contains(&cluster.vertices[0])) else {
                joints.plain.push(index);
                continue;
            };
            let shares = cluster.impulse_shares(scene.particles);
            let [impulse, advance, shown] = [Pair::default(); 3];
            joints.ports.push(Port {
                cluster: index,
                solid,
                shares: shares
                    .map(|(vertex, share, lever)| (vertex - solids[solid].solid.range.start, share, lever))
                    .collect(),
                freedoms: if cluster.can_rotate() { 6 } else { 3 },
                columns: Vec::new(),
                mobilities: Default::default(),
                inertias: Default::default(),
                impulse,
                advance,
                shown,
            });
        }
        let mut blocks = vec![0.0; solids.len()];
        joints.ports.iter().for_each(|port| blocks[port.solid] += port.freedoms as f64 / 3.0);
        let is_planar = scene.particles.is_planar;
        for port in &mut joints.ports {
            let (solid, scale) = (&solids[port.solid], (blocks[port.solid] / tuning::JOINT_RELAXATION).max(1.0));
            let [linear, angular] = port.measure(solid).map(|mobility| mobility * scale);
            let linear = linear.abs().row_sum().max().max(1e-9 / solid.mass);
            let axes = Mat3::from_diagonal(&scene.particles.project_planar(Vec3::repeat(1.0)));
            let about_z = |value: f64| Mat3::from_diagonal(&(Vec3::z() * if value.is_normal() { value } else { 0.0 }));
            let [angular, inertia] = match is_planar {
                true => [about_z(angular.m33), about_z(1.0 / angular.m33)],
                false => [angular, angular.try_inverse().unwrap_or_default()],
            };
            (port.mobilities, port.inertias) = ([axes * linear, angular], [axes / linear, inertia]);
        }
        joints
    }

    /// Brings the columns up to date with a new factorisation.
    pub fn measure_again(&mut self, solids: &[StiffSolid]) {
        self.ports
            .iter_mut()
            .filter(|port| !port.columns.is_empty())
            .for_each(|port| _ = port.measure(&solids[port.solid]));
    }

    /// Starts one half of a step, from the impulses that the same half had in the step before.
    pub fn begin(
        &mut self,
        attachments: &mut Attachments,
        scene: &mut Scene,
        solids: &mut [StiffSolid],
        half: HalfStep,
        step: f64,
    ) {
        let mut known: Vec<_> = solids
            .iter_mut()
            .map(|it| std::mem::take(&mut it.solid.continuum.memory.link_forces[half as usize]).into_iter())
            .collect();
        for port in &mut self.ports {
            let body = &mut scene.bodies[attachments.clusters[port.cluster].body];
            (body.inv_mass, body.inv_inertia) = (port.mobilities[0].diagonal(), port.mobilities[1]);
            let guess = known[port.solid].next().unwrap_or_default();
            port.advance = [0, 1].map(|kind| port.inertias[kind] * (port.mobilities[kind] * guess[kind]) * step);
            port.impulse = Pair::default();
            port.apply_impulse(&mut solids[port.solid], port.advance);
        }
        for mechanism in &mut attachments.mechanisms {
            if half == HalfStep::First {
                mechanism.refresh(scene.bodies);
                mechanism.update_step_rate(scene.bodies);
            }
            mechanism.begin_half_step(scene.bodies, half, step);
        }
    }

    /// Solves the mechanisms once, and returns the largest change of a velocity. `momentum` is the fraction of the last
    /// sweep's impulses that they are led to add again.
    pub fn sweep(
        &mut self,
        attachments: &mut Attachments,
        scene: &mut Scene,
        solids: &mut [StiffSolid],
        (half, step): (HalfStep, f64),
        momentum: Option<f64>,
    ) -> f64 {
        attachments.clusters.iter_mut().for_each(|cluster| cluster.gather_velocities(scene.particles, scene.bodies));
        for port in &mut self.ports {
            let (solid, body) = (&solids[port.solid], &mut scene.bodies[attachments.clusters[port.cluster].body]);
            let (base, change) =
                ([body.velocity, body.angular_velocity], port.velocity_change(solid, &solid.correction));
            let advance = port.advance.map(|advance| advance * momentum.unwrap_or(1.0));
            port.shown = [0, 1].map(|kind| base[kind] + change[kind] - port.mobilities[kind] * advance[kind]);
            [body.velocity, body.angular_velocity] = port.shown;
        }
        attachments.mechanisms.iter_mut().for_each(|mechanism| mechanism.solve(scene.bodies, half, step));
        self.plain
            .iter()
            .for_each(|&index| attachments.clusters[index].scatter_velocities(scene.particles, scene.bodies));
        let mut largest = 0.0f64;
        for port in &mut self.ports {
            let (solid, body) = (&mut solids[port.solid], &scene.bodies[attachments.clusters[port.cluster].body]);
            // The warm start has been applied already, but was unknown to the mechanisms.
            let applied = port.advance.map(|advance| advance * f64::from(momentum.is_none()));
            let now = [body.velocity, body.angular_velocity];
            port.advance = [0, 1].map(|kind| port.inertias[kind] * (now[kind] - port.shown[kind]) - applied[kind]);
            port.apply_impulse(solid, port.advance);
            let [linear, angular] = [0, 1].map(|kind| (port.mobilities[kind] * port.advance[kind]).norm());
            largest = largest.max(linear + angular * solid.solid.continuum.cell);
        }
        largest
    }

    pub fn end(
        &mut self,
        attachments: &mut Attachments,
        scene: &mut Scene,
        solids: &mut [StiffSolid],
        half: HalfStep,
        step: f64,
    ) {
        attachments.mechanisms.iter_mut().for_each(|mechanism| mechanism.end_half_step(half, step));
        for port in &self.ports {
            let memory = &mut solids[port.solid].solid.continuum.memory;
            memory.link_forces[half as usize].push(port.impulse.map(|impulse| impulse / step));
        }
        if half == HalfStep::First {
            self.plain
                .iter()
                .for_each(|&index| attachments.clusters[index].before_drift(scene.particles, scene.bodies, step));
        }
    }
}
