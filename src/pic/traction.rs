//! [`Tractions`]: the friction and the viscous drag between matter and the solids that it slides along.

use super::bodies::Bodies;
use super::faces::GridState;
use super::grid::Grid;
use super::scene::{Setup, Solids, wrench};
use super::tuning::{COHESION_HEAD, SKIN_FRICTION};
use crate::base::math::Vec3;
use nalgebra::Vector3;

/// A face is pulled on by up to this many tractions and stresses, and each may correct only its share.
pub const SAMPLES_PER_FACE: f32 = 7.0;

/// The part of a trial impulse that stays. Up to the `limit` of friction, all does. Beyond, viscosity keeps its share.
#[inline(always)]
pub fn kept_part(length: f32, limit: f32, viscous_share: f32) -> f32 {
    let held = limit / (length + f32::MIN_POSITIVE);
    viscous_share + (1.0 - viscous_share) * if held < 1.0 { held } else { 1.0 }
}

struct Traction {
    node: usize,
    solid: usize,
    normal: Vector3<f32>,
    /// From the solid's centre, in cells.
    arm: Vec3,
    solid_velocity: Vector3<f32>,
    /// For each axis, the parts of the impulse that the lower and the upper face take.
    shares: [[f32; 2]; 3],
    inv_masses: [f32; 3],
    /// The impulse that one iteration adds for each m/s of sliding.
    gain: f32,
    /// The area of the solid in the node, times the coefficient of friction.
    friction_area: f32,
    /// The impulse for each m/s of sliding, without friction.
    drag: f32,
    /// The impulse on the solid, and what that was before it was extrapolated.
    impulse: Vector3<f32>,
    last: Vector3<f32>,
}

pub struct Tractions(Vec<Traction>);

impl Tractions {
    pub fn new(
        GridState { grid, deposits, walls, faces }: GridState,
        bodies: &Bodies,
        solids: &dyn Solids,
        kick_time: f32,
        setup: &Setup,
    ) -> Self {
        if solids.list().iter().all(|solid| solid.friction == 0.0) {
            return Self(Vec::new());
        }
        let traction_at = |node: usize| {
            let plane = walls.planes(node).iter().min_by(|a, b| a.distance.total_cmp(&b.distance))?;
            let (solid, matter, center) =
                (plane.piece.solid as usize, deposits[node].matter(), setup.center_of(grid.cells[node]));
            let (friction, around) =
                (solids.list()[solid].friction as f32, [0, 1, 2].map(|axis| faces.around(grid, node, axis)));
            if friction == 0.0 || matter.fill == 0.0 || plane.distance >= 1.0 {
                return None;
            }
            let area = Vector3::from(around.map(|[low, high]| low.solid_share() - high.solid_share())).norm();
            let inertias = around.map(|pair| pair.map(|face| if face.yields() { face.inertia() } else { 0.0 }));
            let inv_masses = inertias.map(|[low, high]| if low + high > 0.0 { 1.0 / (low + high) } else { 0.0 });
            let shares = [0, 1, 2].map(|axis| inertias[axis].map(|inertia| inertia * inv_masses[axis]));
            let solid_velocity = solids.velocity_at(plane.piece, center).map(|x| x as f32);
            let own =
                Vector3::from_fn(|axis, _| (0..2).map(|side| around[axis][side].velocity * shares[axis][side]).sum());
            let density = around[0][0].density().max(around[0][1].density());
            let turbulent = SKIN_FRICTION * density * (own - solid_velocity).norm() / setup.cell as f32;
            let wet_area = area * (matter.fill / walls.openings[node].max(1e-3)).min(1.0);
            let drag = wet_area
                * kick_time
                * (matter.viscosity / plane.distance.max(0.1) + turbulent * (1.0 - matter.sand_share));
            let sliding_inv_mass =
                (0..3).map(|axis| inv_masses[axis] * (1.0 - plane.normal[axis].powi(2))).fold(0.0, f32::max);
            (area > 0.0 && sliding_inv_mass > 0.0).then(|| Traction {
                node,
                solid,
                normal: plane.normal,
                arm: (center - bodies.0[solid].center) / setup.cell,
                solid_velocity,
                shares,
                inv_masses,
                gain: 1.0 / (SAMPLES_PER_FACE * sliding_inv_mass),
                friction_area: area * friction * matter.sand_share,
                drag,
                impulse: Vector3::zeros(),
                last: Vector3::zeros(),
            })
        };
        let mut list: Vec<Traction> =
            grid.map(|node| traction_at(node).map(Box::new)).into_iter().flatten().map(|it| *it).collect();
        // All the tractions on a light body together must not overshoot either.
        let mut loads = vec![0.0; bodies.0.len()];
        for it in &list {
            let Some(inv_mass) = &bodies.0[it.solid].inv_mass else { continue };
            let along = |axis: usize| wrench(Vec3::ith(axis, 1.0), it.arm);
            loads[it.solid] +=
                it.gain * (0..3).map(|axis| along(axis).dot(&(inv_mass * along(axis)))).fold(0.0, f64::max) as f32;
        }
        list.iter_mut().for_each(|it| it.gain /= 1.0 + 2.0 * loads[it.solid]);
        Self(list)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The impulses on the solids, by node.
    pub fn impulses(&self) -> impl Iterator<Item = (usize, [f32; 3])> {
        self.0.iter().map(|it| (it.node, it.impulse.into()))
    }

    pub fn warm_start(&mut self, impulses: &[[f32; 3]], bodies: &mut Bodies) {
        for it in &mut self.0 {
            let given = Vector3::from(impulses[it.node]);
            it.impulse = given - it.normal * given.dot(&it.normal);
            it.last = it.impulse;
            bodies.0[it.solid].impulse += wrench(it.impulse.cast(), it.arm);
        }
    }

    /// Takes one iteration, and goes on by `momentum` times its change.
    pub fn relax(
        &mut self,
        (grid, velocities, pressures): (&Grid, &[[f32; 3]], &[f32]),
        bodies: &mut Bodies,
        gravity_kick: f32,
        momentum: f32,
    ) {
        let changes: Vec<_> = bodies.0.iter().map(|body| body.velocity_change()).collect();
        for it in &mut self.0 {
            let own = Vector3::from_fn(|axis, _| {
                let [low, high] = it.shares[axis];
                let mean = low * velocities[it.node][axis] + high * velocities[grid.above(it.node, axis)][axis];
                if low + high > 0.0 { mean - it.solid_velocity[axis] } else { 0.0 }
            });
            let change = &changes[it.solid];
            let sliding = own - (change.xyz() + change.fixed_rows::<3>(3).cross(&it.arm)).cast::<f32>();
            let trial = it.impulse + (sliding - it.normal * sliding.dot(&it.normal)) * it.gain;
            let limit = it.friction_area * (pressures[it.node].max(0.0) + COHESION_HEAD * gravity_kick);
            let kept = trial * kept_part(trial.norm(), limit, it.drag / (it.drag + it.gain));
            let impulse = kept + (kept - std::mem::replace(&mut it.last, kept)) * momentum;
            let added = impulse - std::mem::replace(&mut it.impulse, impulse);
            bodies.0[it.solid].impulse += wrench(added.cast(), it.arm);
        }
    }

    /// Adds what they do to the velocities of the faces.
    pub fn apply(&self, grid: &Grid, velocities: &mut [[f32; 3]]) {
        for it in &self.0 {
            for (axis, shares) in it.shares.into_iter().enumerate() {
                for (node, share) in [it.node, grid.above(it.node, axis)].into_iter().zip(shares) {
                    velocities[node][axis] -= if share > 0.0 { it.impulse[axis] * it.inv_masses[axis] } else { 0.0 };
                }
            }
        }
    }
}
