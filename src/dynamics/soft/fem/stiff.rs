//! [`StiffSolid`]: the implicit kick of a solid that is too stiff for explicit steps.
//!
//! The method is that of Hilber, Hughes and Taylor (1977), written for the velocities v of the middle of a step of
//! length h: M·(v − v̂) = h·Σ bₖ·fₖ + p. M is the mass matrix, v̂ what the outside forces alone would give, p the impulses
//! of contacts and links, f₀ the internal force at the end of the step, and f₁ to f₃ those of the steps before. It is of
//! second order. A vibration of angular frequency ω has a damping ratio of about (ω·h)³/100, and one that is far too
//! fast for the step halves in each.
//!
//! Newton's method solves this with a kept factorisation L·Lᵀ of M + b₀·h²·K, turned with the solid as a whole. It
//! holds its correction as y = L⁻¹·r, for the residual r. There an impulse on one node, or the velocity of one, costs
//! only a short sum, so contacts and links are solved between the forward and the backward substitution.

use super::super::particles::Particles;
use super::solid::Solid;
use super::{lead, tuning};
use crate::base::cholesky::lane_dot;
use crate::base::math::{Decay, Mat3, Quat, Vec3};
use crate::world::{Factor, VelocityLead, best_fit_rotation};
use std::sync::Arc;

/// The weights b₀ to b₃, which are the coefficients of (2z + 1)³/27.
const WEIGHTS: [f64; 4] = [8.0 / 27.0, 12.0 / 27.0, 6.0 / 27.0, 1.0 / 27.0];

pub struct StiffSolid {
    pub solid: Solid,
    /// The mass, raised by what makes the volume's `damping` act on the internal forces as on the others.
    pub mass: f64,
    rotation: Quat,
    /// The rotation since the factorisation.
    pub turn: Mat3,
    /// The vector y.
    pub correction: Vec<f64>,
    /// The velocities from which Newton's method starts, and later those that it found.
    guess: Vec<Vec3>,
    /// The velocities v̂, with the forces of earlier steps added.
    free: Vec<Vec3>,
    pub impulses: Vec<Vec3>,
    /// The size of the first correction of this step, and that of the last residual.
    first_size: f64,
    last_size: f64,
    may_yield: bool,
}

impl StiffSolid {
    pub fn new(solid: Solid, particles: &Particles) -> Self {
        let volume = particles.soft_bodies[solid.soft_index].volume;
        Self {
            mass: volume.mass(),
            rotation: volume.rotation,
            turn: Mat3::identity(),
            correction: Vec::new(),
            guess: Vec::new(),
            free: Vec::new(),
            impulses: Vec::new(),
            first_size: 0.0,
            last_size: 0.0,
            may_yield: false,
            solid,
        }
    }

    /// The factorisation in use. There is one from the first [`Self::begin_kick`] on.
    pub fn factor(&self) -> &Factor {
        &self.solid.continuum.factors[self.solid.continuum.factors.len() - 1]
    }

    fn node_mass(&self, node: usize) -> f64 {
        self.mass * self.solid.setup.mass_fractions[node]
    }

    fn velocities(&self, particles: &Particles) -> Vec<Vec3> {
        self.solid.range.clone().map(|index| particles.velocities.get(index)).collect()
    }

    fn set_velocities(&self, particles: &mut Particles, velocities: &[Vec3]) {
        for (index, &velocity) in self.solid.range.clone().zip(velocities) {
            particles.velocities.set(index, particles.project_planar(velocity));
        }
    }

    /// Readies the velocities for the half kick of the outside forces.
    pub fn begin_step(&mut self, particles: &mut Particles, step: f64) {
        self.solid.set_step(particles, step, 0.0);
        let volume = particles.soft_bodies[self.solid.soft_index].volume;
        (self.mass, self.guess) =
            (volume.mass() * step / Decay::new(volume.damping, step).gain, self.velocities(particles));
        let (range, memory) = (self.solid.range.clone(), &mut self.solid.continuum.memory);
        if memory.lead.velocities.is_empty() {
            let accs = range.clone().map(|index| particles.accs.get(index)).collect();
            memory.lead = VelocityLead { velocities: self.guess.clone(), accs, ..VelocityLead::default() };
            memory.forces = [(); 3].map(|()| vec![Vec3::zeros(); range.len()]);
        }
        for (node, index) in range.enumerate() {
            particles.velocities.set(index, lead::withdraw(&memory.lead, node, self.guess[node], step));
        }
    }

    /// The part of the internal force on a node that is known from earlier steps.
    fn earlier_force(&self, node: usize) -> Vec3 {
        let [a, b, c] = &self.solid.continuum.memory.forces;
        a[node] * WEIGHTS[1] + b[node] * WEIGHTS[2] + c[node] * WEIGHTS[3]
    }

    fn coefficient(&self) -> f64 {
        let Solid { step, retardation, law, .. } = self.solid;
        WEIGHTS[0] * step * (step + retardation) * law.young / self.mass
    }

    fn factorise(&mut self) {
        let (coefficient, Solid { continuum, state, positions, setup, .. }) = (self.coefficient(), &mut self.solid);
        let factor = Factor::new(&continuum.elements, state, (positions, self.rotation), setup.clone(), coefficient);
        continuum.factors.push(Arc::new(factor));
        self.turn = Mat3::identity();
    }

    /// Starts Newton's method. The outside forces must have been applied, and the fixed nodes given their velocities.
    pub fn begin_kick(&mut self, particles: &mut Particles) {
        let (kicked, step) = (self.velocities(particles), self.solid.step);
        let free = |node: usize| kicked[node] + self.earlier_force(node) * (step / self.node_mass(node));
        self.free = (0..kicked.len()).map(free).collect();
        (0..kicked.len())
            .filter(|&node| self.solid.setup.is_fixed[node])
            .for_each(|node| self.guess[node] = kicked[node]);
        self.set_velocities(particles, &self.guess);
        (self.impulses, self.may_yield) = (vec![Vec3::zeros(); kicked.len()], false);
        self.solid.evaluate(particles, step, false);

        let (coefficient, Solid { continuum, setup, positions, .. }) = (self.coefficient(), &mut self.solid);
        let factors = &mut continuum.factors;
        factors.retain(|factor| factor.setup == *setup);
        let serves = |it: &Arc<Factor>| (it.coefficient / coefficient - 1.0).abs() < tuning::COEFFICIENT_TOLERANCE;
        if let Some(factor) = factors.iter().position(serves).map(|index| factors.remove(index)) {
            let nodes = positions.iter().zip(&factor.arms).zip(&setup.mass_fractions);
            let covariance = nodes.map(|((&at, arm), &share)| Vec3::from(at) * share * arm.transpose()).sum();
            let turn = best_fit_rotation(&covariance, self.rotation * factor.rotation.inverse());
            (self.rotation, self.turn) = (turn * factor.rotation, turn.to_rotation_matrix().into_inner());
            factors.push(factor);
        } else {
            factors.drain(..(factors.len() + 1).saturating_sub(tuning::KEPT_FACTORS));
            self.factorise();
        }
        self.last_size = self.find_residual(particles);
    }

    /// Sets the correction from the residual alone, and returns its size in m/s.
    fn find_residual(&mut self, particles: &Particles) -> f64 {
        let (Solid { range, step, .. }, back) = (&self.solid, self.turn.transpose() / self.mass);
        self.correction = self.factor().forward(&|node| {
            let lacking = (self.free[node] - particles.velocities.get(range.start + node)) * self.node_mass(node);
            back * particles
                .project_planar(lacking + self.impulses[node] + self.solid.force(node) * (WEIGHTS[0] * step))
        });
        lane_dot(&self.correction, &self.correction).sqrt()
    }

    /// How far a node has moved since the factorisation at the most, apart from the solid's rigid motion.
    fn shape_change(&self) -> f64 {
        let (Solid { positions, setup, .. }, arms) = (&self.solid, &self.factor().arms);
        let center: Vec3 =
            positions.iter().zip(&setup.mass_fractions).map(|(&at, &share)| Vec3::from(at) * share).sum();
        let shifts = positions.iter().zip(arms).map(|(&at, arm)| (Vec3::from(at) - center - self.turn * arm).norm());
        shifts.fold(0.0, f64::max) / arms.iter().map(Vec3::norm).fold(0.0, f64::max)
    }

    pub fn speed_tolerance(&self) -> f64 {
        tuning::SPEED_TOLERANCE * self.solid.continuum.cell / self.solid.step
    }

    /// Applies the correction, and prepares the next. Returns whether this round of Newton's method may be the last.
    pub fn end_round(&mut self, particles: &mut Particles, round: usize) -> bool {
        let applied = lane_dot(&self.correction, &self.correction).sqrt();
        self.first_size = if round == 0 { applied } else { self.first_size.max(applied) };
        let correction = std::mem::take(&mut self.correction);
        for (index, change) in self.solid.range.clone().zip(self.factor().backward(correction)) {
            particles.velocities.add(index, particles.project_planar(self.turn * change));
        }
        let enough = (tuning::NEWTON_TOLERANCE * self.first_size).max(self.speed_tolerance());
        self.solid.evaluate(particles, self.solid.step, self.may_yield);
        let mut size = self.find_residual(particles);
        // The first correction is linear, so it strains what it turns. Only a later one shows how good the matrix is.
        if round > 0 && size > enough.max(tuning::MAX_CONTRACTION * self.last_size) {
            let diverges = size > self.last_size;
            if self.shape_change() > tuning::MIN_SHAPE_CHANGE[usize::from(diverges)] {
                self.solid.continuum.factors.pop();
                self.factorise();
                size = self.find_residual(particles);
            } else if diverges {
                self.correction.iter_mut().for_each(|entry| *entry *= 0.5);
            }
        }
        // Yielding cannot be undone, so it waits until the strains are true.
        let is_true = size <= enough || round + 1 >= tuning::LATEST_YIELD_ROUND;
        if is_true && self.solid.material.yield_strain.is_some() && !std::mem::replace(&mut self.may_yield, true) {
            self.solid.evaluate(particles, self.solid.step, true);
            size = self.find_residual(particles);
        }
        self.last_size = size;
        size <= enough
    }

    /// Keeps the force that the new velocities imply, which unlike the last evaluation is free of Newton's error. A fixed
    /// node is left with the impulse of its elements, so that its pin can measure that.
    pub fn end_kick(&mut self, particles: &mut Particles) {
        let (step, first) = (self.solid.step, self.solid.range.start);
        self.guess = self.velocities(particles);
        let force = |node: usize| {
            if self.solid.setup.is_fixed[node] {
                let force = self.solid.force(node);
                let impulse = (force * WEIGHTS[0] + self.earlier_force(node)) * step + self.impulses[node];
                particles.velocities.add(first + node, impulse / self.node_mass(node));
                return force;
            }
            ((self.guess[node] - self.free[node]) * self.node_mass(node) - self.impulses[node]) / (WEIGHTS[0] * step)
        };
        let forces = (0..self.guess.len()).map(force).collect();
        self.solid.continuum.memory.forces.rotate_right(1);
        self.solid.continuum.memory.forces[0] = forces;
        self.solid.state.end_step();
    }

    /// Replaces the velocities after the closing half kick by those to report. Links may then add impulses, which
    /// [`Self::end_step`] leaves for the next step.
    pub fn report_velocities(&mut self, particles: &mut Particles) {
        self.free = self.velocities(particles);
        let Solid { continuum, setup, step, .. } = &mut self.solid;
        let middle = std::mem::take(&mut self.guess);
        let mut reported = lead::report(&mut continuum.memory.lead, middle, &|node| setup.mass_fractions[node], *step);
        (0..reported.len()).filter(|&node| setup.is_fixed[node]).for_each(|node| reported[node] = self.free[node]);
        if !setup.is_fixed.contains(&true) && self.impulses.iter().all(|impulse| *impulse == Vec3::zeros()) {
            // In free flight the momentum is known exactly.
            let lacking = self.free.iter().zip(&reported).zip(&setup.mass_fractions);
            let lacking: Vec3 = lacking.map(|((exact, own), &share)| (exact - own) * share).sum();
            reported.iter_mut().for_each(|velocity| *velocity += lacking);
        }
        self.set_velocities(particles, &reported);
        self.correction.fill(0.0);
        self.impulses.fill(Vec3::zeros());
    }

    pub fn end_step(&mut self, particles: &Particles) {
        let offset = |(node, index): (usize, usize)| {
            let impulse = self.impulses[node] * f64::from(!self.solid.setup.is_fixed[node]);
            (particles.velocities.get(index) - self.free[node] - impulse / self.node_mass(node)) / self.solid.step
        };
        self.solid.continuum.memory.lead.offsets = self.solid.range.clone().enumerate().map(offset).collect();
    }

    /// What a `correction` adds to the velocity of a node.
    pub fn velocity_change(&self, correction: &[f64], node: usize) -> Vec3 {
        if self.solid.setup.is_fixed[node] {
            return Vec3::zeros();
        }
        self.turn * Vec3::from(self.factor().response(node).solutions.dot(correction))
    }

    /// Adds to a `correction` what an impulse on a node does.
    pub fn add_impulse_to(&self, correction: &mut [f64], node: usize, impulse: Vec3) {
        if !self.solid.setup.is_fixed[node] {
            self.factor().response(node).solutions.add_to(correction, (self.turn.tr_mul(&impulse) / self.mass).into());
        }
    }

    pub fn apply_impulse(&mut self, node: usize, impulse: Vec3) {
        let mut correction = std::mem::take(&mut self.correction);
        self.add_impulse_to(&mut correction, node, impulse);
        self.correction = correction;
        self.impulses[node] += impulse;
    }

    /// The change of a node's velocity per unit of impulse on it.
    pub fn mobility(&self, node: usize) -> Mat3 {
        if self.solid.setup.is_fixed[node] {
            return Mat3::zeros();
        }
        self.turn * self.factor().response(node).mobility * self.turn.transpose() / self.mass
    }
}
