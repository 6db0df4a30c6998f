//! Beads: bodies that stand for vertices while links are solved.
//!
//! A bead of several vertices lies at their centre of mass. If it turns, its rotation R is the one that fits them best:
//! Σ m·a × x = 0, for their arms x now, and a at rest but turned by R. So its spin is J⁻¹·Σ m·a × v, where J is the inertia
//! tensor with one x in each product replaced by a. A blow on it is shared out as m·(turn × a), which keeps both momenta.

use super::super::body::Body;
use super::swarm::{Member, Swarm};
use crate::math::{Mat3, Pose, Vec3, turn_of};
use crate::world::{Patch, best_fit};

/// The inertia about its own axis that a straight strand is lent, as a part of that across it.
const GIRTH: f64 = 1e-4;

/// The most that Σ m·|x − a|² may come to, as a part of the least moment of inertia. Beyond about twice that a patch could
/// fold over, and its rotation would jump.
const YIELD: f64 = 0.2;

struct Turning {
    /// For each vertex, from the centre, in the bead's own axes.
    arms: Vec<Vec3>,
    /// Σ m·a·aᵀ in those axes.
    spread: Mat3,
    girth: f64,
    /// The greatest Σ m·|x − a|².
    allowance: f64,
    /// J⁻¹, and what takes a gain of spin to the turn that is shared out.
    gauge: Mat3,
    sharing: Mat3,
}

pub struct Bead {
    pub vertices: Vec<usize>,
    pub body: usize,
    mass: f64,
    turning: Option<Turning>,
    /// Beads that have vertices in common each count this many times lighter, so that together they do not overshoot.
    crowd: f64,
    /// As they were lent to the body.
    pose: Pose,
    speeds: [Vec3; 2],
}

impl Bead {
    /// Adds its body to `bodies`.
    pub fn new(vertices: Vec<usize>, swarm: &Swarm, bodies: &mut Vec<Body>) -> Self {
        let mass = vertices.iter().map(|&index| swarm.masses[index]).sum();
        let yields = swarm.inverse_masses[vertices[0]] > 0.0;
        bodies.push(Body::bead(if yields { mass } else { f64::INFINITY }, swarm.is_planar));
        let (pose, speeds) = (Pose::IDENTITY, Default::default());
        Self { vertices, body: bodies.len() - 1, mass, turning: None, crowd: 1.0, pose, speeds }
    }

    /// One that turns, with where the patch's point lies on it.
    pub fn of_patch(patch: &Patch, member: &Member, swarm: &Swarm, bodies: &mut Vec<Body>) -> (Self, Vec3) {
        let mut bead =
            Self::new(patch.vertices.iter().map(|entry| member.range.start + entry.0).collect(), swarm, bodies);
        let centre = patch.centre(member.volume, |(_, own)| own);
        let arms: Vec<Vec3> = patch.vertices.iter().map(|(_, own)| own - centre).collect();
        let spread: Mat3 =
            bead.vertices.iter().zip(&arms).map(|(&index, arm)| arm * arm.transpose() * swarm.masses[index]).sum();
        let is_strand = member.vertices.lattice.is_strand();
        let girth = spread.trace() * if is_strand || arms.len() < 3 { GIRTH } else { 1e-9 };
        let allowance = YIELD * (spread.trace() - if is_strand { 0.0 } else { greatest_moment(&spread) });
        bead.turning = Some(Turning { arms, spread, girth, allowance, gauge: Mat3::zeros(), sharing: Mat3::zeros() });
        (bodies[bead.body].rotation, bodies[bead.body].turned) = (member.volume.rotation, member.volume.turned);
        (bead, patch.point - centre)
    }

    /// Lets it take any shape.
    pub fn unbounded(mut self) -> Self {
        self.turning.iter_mut().for_each(|turning| turning.allowance = f64::INFINITY);
        self
    }

    /// Takes away the part of the vertices' speeds that would deform it too far in a step. That changes neither momentum.
    pub fn keep_shape(&self, swarm: &mut Swarm, step: f64) {
        let Some(Turning { arms, allowance, .. }) = self.turning.as_ref().filter(|it| it.allowance.is_finite()) else {
            return;
        };
        let strain = |swarm: &Swarm, index: usize, arm: &Vec3| swarm.places.get(index) - self.pose.apply(*arm);
        let (mut now, mut next) = (0.0, 0.0);
        for (&index, arm) in self.vertices.iter().zip(arms) {
            let own = swarm.speeds.get(index)
                - self.speeds[0]
                - self.speeds[1].cross(&(swarm.places.get(index) - self.pose.position));
            now += swarm.masses[index] * strain(swarm, index, arm).norm_squared();
            next += swarm.masses[index] * (strain(swarm, index, arm) + own * step).norm_squared();
        }
        // One that is beyond its bound already comes back slowly.
        let most = allowance.max(0.9999 * now);
        if next > most && now > 0.25 * next {
            let rate = (next.sqrt() - most.sqrt()) / (now.sqrt() * step * self.crowd);
            for (&index, arm) in self.vertices.iter().zip(arms) {
                swarm.speeds.add(index, swarm.allowed(strain(swarm, index, arm)) * -rate);
            }
        }
    }

    /// Returns whether any beads of several vertices have some in common.
    pub fn share_masses(beads: &mut [Self], swarm: &Swarm, bodies: &mut [Body]) -> bool {
        let mut wide: Vec<&mut Self> = beads.iter_mut().filter(|bead| bead.vertices.len() > 1).collect();
        if wide.len() < 2 {
            return false;
        }
        let mut claims = vec![0u32; swarm.count()];
        wide.iter().flat_map(|bead| &bead.vertices).for_each(|&index| claims[index] += 1);
        for bead in &mut wide {
            bead.crowd = bead.vertices.iter().map(|&index| f64::from(claims[index])).fold(1.0, f64::max);
            bodies[bead.body].inverse_mass *= bead.crowd;
        }
        wide.iter().any(|bead| bead.crowd > 1.0)
    }

    pub fn lend_pose(&mut self, swarm: &Swarm, bodies: &mut [Body]) {
        let (body, centre) =
            (&mut bodies[self.body], swarm.mean(&swarm.places, self.vertices.iter().copied(), self.mass));
        body.position = centre;
        if let Some(Turning { arms, spread, girth, gauge, sharing, .. }) = &mut self.turning {
            let own = self.vertices.iter().zip(arms.iter());
            let fit: Mat3 =
                own.map(|(&at, arm)| (swarm.places.get(at) - centre) * arm.transpose() * swarm.masses[at]).sum();
            let rotation = best_fit(&fit, body.rotation);
            body.turned += turn_of(rotation * body.rotation.inverse()).z;
            body.rotation = rotation;
            let axes = rotation.to_rotation_matrix().into_inner();
            let inertia = |spread: Mat3| {
                Mat3::from_diagonal_element(spread.trace() + *girth) - 0.5 * (spread + spread.transpose())
            };
            let (mixed, at_rest) = (inertia(fit * axes.transpose()), inertia(axes * *spread * axes.transpose()));
            // A patch that is crushed or inside out tells no rotation of its own.
            let mixed = if (mixed - 0.05 * at_rest).cholesky().is_some() { mixed } else { at_rest };
            (*gauge, *sharing) = (inverse(&mixed, swarm.is_planar), inverse(&at_rest, swarm.is_planar) * mixed);
            body.inverse_inertia = *gauge * at_rest * *gauge * if body.is_dynamic() { self.crowd } else { 0.0 };
        }
        self.pose = body.pose();
    }

    pub fn lend_speeds(&mut self, swarm: &Swarm, bodies: &mut [Body]) {
        let spin = self.turning.as_ref().map_or(Vec3::zeros(), |Turning { arms, gauge, .. }| {
            let own = self.vertices.iter().zip(arms);
            gauge
                * own
                    .map(|(&at, arm)| (self.pose.rotation * arm).cross(&swarm.speeds.get(at)) * swarm.masses[at])
                    .sum::<Vec3>()
        });
        self.speeds = [swarm.mean(&swarm.speeds, self.vertices.iter().copied(), self.mass), spin];
        [bodies[self.body].speed, bodies[self.body].spin] = self.speeds;
    }

    /// Gives the vertices the speed that the body has gained.
    pub fn take_speeds(&self, swarm: &mut Swarm, bodies: &[Body]) {
        let body = &bodies[self.body];
        self.vertices.iter().for_each(|&index| swarm.speeds.add(index, (body.speed - self.speeds[0]) / self.crowd));
        if let Some(Turning { arms, sharing, .. }) = &self.turning {
            let turn = sharing * (body.spin - self.speeds[1]) / self.crowd;
            for (&index, arm) in self.vertices.iter().zip(arms) {
                swarm.speeds.add(index, swarm.allowed(turn.cross(&(self.pose.rotation * arm))));
            }
        }
    }

    /// Moves the vertices as the body was moved.
    pub fn take_pose(&self, swarm: &mut Swarm, bodies: &[Body]) {
        let body = &bodies[self.body];
        let turn = (body.rotation != self.pose.rotation).then(|| body.rotation * self.pose.rotation.inverse());
        for &index in &self.vertices {
            let arm = swarm.places.get(index) - self.pose.position;
            let moved = body.position - self.pose.position + turn.map_or(Vec3::zeros(), |turn| turn * arm - arm);
            swarm.places.add(index, swarm.allowed(moved) / self.crowd);
        }
    }

    pub fn turns(&self) -> bool {
        self.turning.is_some()
    }
}

fn greatest_moment(spread: &Mat3) -> f64 {
    let scale = spread.trace();
    (spread / scale).try_symmetric_eigen(1e-9, 100).map_or(0.5, |eigen| eigen.eigenvalues.max()) * scale
}

/// Of an inertia tensor; under `yes planar`, about z alone.
fn inverse(inertia: &Mat3, is_planar: bool) -> Mat3 {
    let scale = inertia.trace();
    let inverse = match is_planar {
        true => Some(Mat3::from_diagonal(&(Vec3::z() * (scale / inertia.m33)))),
        false => (inertia / scale).try_inverse(),
    };
    inverse.map(|inverse| inverse / scale).filter(|inverse| inverse.sum().is_finite()).unwrap_or_default()
}
