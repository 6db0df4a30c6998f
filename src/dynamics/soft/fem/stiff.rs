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
use crate::base::math::{Decay, Mat3, Vec3, rotation_from_vector};
use crate::world::{Factor, VelocityLead};
use std::sync::Arc;

/// The weights b₀ to b₃, which are the coefficients of (2z + 1)³/27.
const WEIGHTS: [f64; 4] = [8.0 / 27.0, 12.0 / 27.0, 6.0 / 27.0, 1.0 / 27.0];

const BACKWARD_EULER: [f64; 4] = [1.0, 0.0, 0.0, 0.0];

pub struct StiffSolid {
    pub solid: Solid,
    /// The mass, raised by what makes the volume's `damping` act on the internal forces as on the others.
    pub mass: f64,
    /// The rotation since the factorisation.
    pub turn: Mat3,
    /// The vector y.
    pub correction: Vec<f64>,
    /// The velocities from which Newton's method starts, and later those that it found.
    guess: Vec<Vec3>,
    /// The velocities v̂, and later those after the closing half kick.
    free: Vec<Vec3>,
    pub impulses: Vec<Vec3>,
    /// The size of the first correction of this step, and that of the last residual.
    first_size: f64,
    last_size: f64,
    /// A first correction up to this size needs no check, since a like one has passed it in this frame.
    trusted_size: f64,
    may_yield: bool,
    /// The mean square of the strain from which this step started.
    first_square_strain: f64,
    /// After a step that went beyond the method, the rigid velocities that the nodes are left with. Otherwise it is empty.
    calmed: Vec<Vec3>,
}

impl StiffSolid {
    pub fn new(solid: Solid, particles: &Particles) -> Self {
        let volume = particles.soft_bodies[solid.soft_index].volume;
        Self {
            mass: volume.mass(),
            turn: Mat3::identity(),
            correction: Vec::new(),
            guess: Vec::new(),
            free: Vec::new(),
            impulses: Vec::new(),
            first_size: 0.0,
            last_size: 0.0,
            trusted_size: 0.0,
            may_yield: false,
            first_square_strain: 0.0,
            calmed: Vec::new(),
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

    fn weights(&self) -> [f64; 4] {
        if self.solid.continuum.memory.yield_time > 0.0 { BACKWARD_EULER } else { WEIGHTS }
    }

    /// The impulse on a node over the step, from the internal forces of earlier steps.
    fn earlier_impulse(&self, node: usize) -> Vec3 {
        let ([a, b, c], weights) = (&self.solid.continuum.memory.forces, self.weights());
        (a[node] * weights[1] + b[node] * weights[2] + c[node] * weights[3]) * self.solid.step
    }

    /// The impulse that a node lacks for its present velocity, apart from that of the force at the end of the step.
    fn lacking_impulse(&self, particles: &Particles, node: usize) -> Vec3 {
        let change = self.free[node] - particles.velocities.get(self.solid.range.start + node);
        particles.project_planar(change * self.node_mass(node) + self.earlier_impulse(node) + self.impulses[node])
    }

    fn coefficient(&self) -> f64 {
        let Solid { step, retardation, law, .. } = self.solid;
        self.weights()[0] * step * (step + retardation) * law.young / self.mass
    }

    fn factorise(&mut self) {
        let (coefficient, Solid { continuum, state, positions, setup, .. }) = (self.coefficient(), &mut self.solid);
        let factor = Factor::new(&continuum.elements, state, positions, setup.clone(), coefficient);
        continuum.factors.push(Arc::new(factor));
    }

    /// Takes up a kept factorisation that suits the step, or else makes one.
    fn choose_factor(&mut self) {
        let (coefficient, Solid { continuum, setup, .. }) = (self.coefficient(), &mut self.solid);
        let factors = &mut continuum.factors;
        factors.retain(|factor| factor.setup == *setup);
        let serves = |it: &Arc<Factor>| (it.coefficient / coefficient - 1.0).abs() < tuning::COEFFICIENT_TOLERANCE;
        if let Some(index) = factors.iter().position(serves) {
            factors[index..].rotate_left(1);
        } else {
            factors.drain(..(factors.len() + 1).saturating_sub(tuning::KEPT_FACTORS));
            self.factorise();
        }
    }

    /// Starts Newton's method. The outside forces must have been applied, and the fixed nodes given their velocities.
    pub fn begin_kick(&mut self, particles: &mut Particles) {
        self.free = self.velocities(particles);
        let (Solid { range, step, setup, .. }, count) = (&self.solid, self.free.len());
        // The guess follows the solid's spin along its arc, since the tangent would strain it.
        self.set_velocities(particles, &self.guess);
        let mass = particles.soft_bodies[self.solid.soft_index].volume.mass();
        let center = particles.mean(&particles.positions, range.clone(), mass);
        let spin = particles.inverse_inertia(range.clone(), center) * particles.angular_momentum(range.clone(), center);
        let arc = (rotation_from_vector(spin * *step).to_rotation_matrix().into_inner() - Mat3::identity()) / *step;
        let curving = arc - spin.cross_matrix();
        for (node, index) in range.clone().enumerate() {
            let guess = self.guess[node] + curving * (particles.positions.get(index) - center);
            self.guess[node] = if setup.is_fixed[node] { self.free[node] } else { guess };
        }
        self.set_velocities(particles, &self.guess);
        (self.impulses, self.may_yield) = (vec![Vec3::zeros(); count], false);
        self.solid.evaluate(particles, self.solid.step, false);
        let volume: f64 = self.solid.continuum.elements.node_volumes.iter().sum();
        self.first_square_strain = 2.0 * self.solid.energy / (self.solid.law.young * volume);
        self.choose_factor();
        self.last_size = self.find_residual(particles);
    }

    /// Sets the correction from the residual alone, and returns its size in m/s.
    fn find_residual(&mut self, particles: &Particles) -> f64 {
        self.turn = self.factor().turn_to(&self.solid.state);
        let (duration, back) = (self.weights()[0] * self.solid.step, self.turn.transpose() / self.mass);
        self.correction = self.factor().forward(&|node| {
            back * (self.lacking_impulse(particles, node) + particles.project_planar(self.solid.force(node)) * duration)
        });
        lane_dot(&self.correction, &self.correction).sqrt()
    }

    /// What Newton's method minimises, while the impulses stay as they are.
    fn objective(&self, particles: &Particles) -> f64 {
        let free = (0..self.free.len()).filter(|&node| !self.solid.setup.is_fixed[node]);
        let kinetic = free.map(|node| self.lacking_impulse(particles, node).norm_squared() / self.node_mass(node));
        let Solid { energy, retardation, step, .. } = self.solid;
        0.5 * kinetic.sum::<f64>() + self.weights()[0] * energy * step / (step + retardation)
    }

    /// How far a node has moved since the factorisation at the most, apart from the solid's rigid motion.
    fn shape_change(&self) -> f64 {
        let (Solid { positions, setup, .. }, arms) = (&self.solid, &self.factor().arms);
        let center: Vec3 =
            positions.iter().zip(&setup.mass_fractions).map(|(&at, &share)| Vec3::from(at) * share).sum();
        let shifts = positions.iter().zip(arms).map(|(&at, arm)| (Vec3::from(at) - center - self.turn * arm).norm());
        shifts.fold(0.0, f64::max) / arms.iter().map(Vec3::norm).fold(0.0, f64::max)
    }

    /// A cell per step.
    fn cell_speed(&self) -> f64 {
        self.solid.continuum.cell / self.solid.step
    }

    pub fn speed_tolerance(&self) -> f64 {
        tuning::SPEED_TOLERANCE * self.cell_speed()
    }

    /// Adds the correction to the velocities, and evaluates the forces there. A cautious one is halved until it
    /// lowers the objective.
    fn apply_correction(&mut self, particles: &mut Particles, is_cautious: bool) {
        let (before, start) = (is_cautious.then(|| self.objective(particles)), self.velocities(particles));
        let changes = self.factor().backward(self.correction.clone());
        for halvings in 0..=tuning::MAX_HALVINGS {
            let turn = self.turn / f64::from(1 << halvings);
            let moved: Vec<Vec3> = start.iter().zip(&changes).map(|(start, change)| start + turn * change).collect();
            self.set_velocities(particles, &moved);
            self.solid.evaluate(particles, self.solid.step, self.may_yield);
            if before.is_none_or(|before| self.objective(particles) <= before * (1.0 + 1e-9)) {
                break;
            }
        }
    }

    /// Lets the material yield from now on in this step, and returns whether it does. The overshoot of the usual weights
    /// would make it yield too far, so the steps around a yield are those of backward Euler.
    fn begin_yield(&mut self, particles: &Particles) -> bool {
        let plastic_strains = self.solid.state.plastic_strains.clone();
        self.solid.evaluate(particles, self.solid.step, true);
        let yields = self.solid.state.plastic_strains != plastic_strains;
        self.may_yield = !yields || self.weights() == BACKWARD_EULER;
        if yields {
            self.solid.continuum.memory.yield_time = tuning::YIELD_STEPS * self.solid.step;
        }
        if !self.may_yield {
            self.solid.state.plastic_strains = plastic_strains;
            self.solid.evaluate(particles, self.solid.step, false);
            self.choose_factor();
        }
        yields
    }

    /// Applies the correction, and prepares the next. Returns whether this round of Newton's method may be the last.
    pub fn end_round(&mut self, particles: &mut Particles, round: usize) -> bool {
        let applied = lane_dot(&self.correction, &self.correction).sqrt();
        self.first_size = if round == 0 { applied } else { self.first_size.max(applied) };
        // The first correction is linear, so it strains what it turns. Only a later one shows how good the matrix is.
        let is_trusted = round == 0 && applied <= self.trusted_size;
        self.apply_correction(particles, round > 0 && !self.may_yield);
        let enough = (tuning::NEWTON_TOLERANCE * self.first_size).min(tuning::MAX_RESIDUAL * self.cell_speed());
        let (enough, mut size) = (enough.max(self.speed_tolerance()), 0.0);
        if is_trusted {
            self.correction.fill(0.0);
        } else {
            size = self.find_residual(particles);
            self.trusted_size = if round == 0 && size <= enough { tuning::TRUSTED_GROWTH * applied } else { 0.0 };
        }
        if round > 0
            && size > enough.max(tuning::MAX_CONTRACTION * self.last_size)
            && self.shape_change() > tuning::MIN_SHAPE_CHANGE[usize::from(size > self.last_size && !self.may_yield)]
        {
            self.solid.continuum.factors.pop();
            self.factorise();
            size = self.find_residual(particles);
        }
        // Yielding cannot be undone, so it waits until the strains are true.
        let is_true = size <= enough || round + 1 >= tuning::LATEST_YIELD_ROUND;
        let mut is_done = size <= enough;
        if is_true && self.solid.material.yield_strain.is_some() && !self.may_yield && self.begin_yield(particles) {
            (size, is_done) = (self.find_residual(particles), false);
        }
        self.last_size = size;
        is_done
    }

    /// Whether Newton's method has failed in this step, or has undone a crushing. The velocities are then only the way to
    /// a better shape, and would add energy if they were kept.
    fn is_overwhelmed(&self) -> bool {
        let was_crushed =
            self.first_square_strain > tuning::CRUSHING_STRAIN.powi(2) && self.first_size > self.cell_speed();
        let is_yielding = self.solid.continuum.memory.yield_time > 0.0;
        was_crushed || self.last_size > self.cell_speed() * if is_yielding { 1.0 } else { tuning::FAILED_RESIDUAL }
    }

    /// The rigid motion that has the solid's momentum.
    fn rigid_velocities(&self, particles: &Particles) -> Vec<Vec3> {
        let (range, is_held) = (self.solid.range.clone(), self.solid.setup.is_fixed.contains(&true));
        let mass = particles.soft_bodies[self.solid.soft_index].volume.mass();
        let [center, velocity] =
            [&particles.positions, &particles.velocities].map(|of| particles.mean(of, range.clone(), mass));
        let arm = |node: usize| particles.positions.get(range.start + node) - center;
        let moment = |node: usize| {
            let own =
                if is_held { self.guess[node] } else { self.free[node] + self.impulses[node] / self.node_mass(node) };
            arm(node).cross(&own) * particles.masses[range.start + node]
        };
        let spin = particles.inverse_inertia(range.clone(), center) * (0..range.len()).map(moment).sum::<Vec3>();
        let rigid = |node: usize| velocity + spin.cross(&arm(node));
        (0..range.len())
            .map(|node| if self.solid.setup.is_fixed[node] { self.guess[node] } else { rigid(node) })
            .collect()
    }

    /// Keeps the force that the new velocities imply, which unlike the last evaluation is free of Newton's error. A fixed
    /// node is left with the impulse of its elements, so that its pin can measure that.
    pub fn end_kick(&mut self, particles: &mut Particles) {
        let (duration, range) = (self.weights()[0] * self.solid.step, self.solid.range.clone());
        if !self.solid.setup.is_fixed.contains(&true) {
            // The internal forces sum to zero, so the momentum is known exactly.
            let lacking: Vec3 = (0..range.len()).map(|node| self.lacking_impulse(particles, node)).sum();
            range.clone().for_each(|index| particles.velocities.add(index, lacking / self.mass));
        }
        self.guess = self.velocities(particles);
        self.calmed = if self.is_overwhelmed() { self.rigid_velocities(particles) } else { Vec::new() };
        let force = |(node, index): (usize, usize)| {
            if self.solid.setup.is_fixed[node] {
                let force = self.solid.force(node);
                let impulse = force * duration + self.earlier_impulse(node) + self.impulses[node];
                particles.velocities.add(index, impulse / self.node_mass(node));
                return force;
            }
            -self.lacking_impulse(particles, node) / duration
        };
        let forces = range.enumerate().map(force).collect();
        self.solid.continuum.memory.forces.rotate_right(1);
        self.solid.continuum.memory.forces[0] = forces;
        self.solid.continuum.memory.yield_time -= self.solid.step;
        if !self.calmed.is_empty() {
            self.solid.continuum.memory.forces.iter_mut().for_each(|forces| forces.fill(Vec3::zeros()));
            self.trusted_size = 0.0;
        }
        self.solid.state.end_step();
    }

    /// Replaces the velocities after the closing half kick by those to report. Links may then add impulses, which
    /// [`Self::end_step`] leaves for the next step.
    pub fn report_velocities(&mut self, particles: &mut Particles) {
        self.free = self.velocities(particles);
        for ((free, middle), calmed) in self.free.iter_mut().zip(&mut self.guess).zip(&self.calmed) {
            (*free, *middle) = (*free + calmed - *middle, *calmed);
        }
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
