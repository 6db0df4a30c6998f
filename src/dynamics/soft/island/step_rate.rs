//! Chooses how many inner steps an island takes, and whether they are implicit. The entry is [`SoftIsland::step_rate`].

use super::super::elastic::Elastic;
use super::super::particles::{Particles, SoftBodyView};
use super::super::tuning;
use super::SoftIsland;

impl SoftIsland<'_> {
    /// Returns the explicit steps per frame that an island of this size may take.
    pub(super) fn max_explicit_steps(particles: &Particles) -> f64 {
        let work: usize = particles
            .soft_bodies
            .iter()
            .map(|soft_body| soft_body.vertices.lattice.edges.len() + soft_body.range.len())
            .sum();
        (tuning::EXPLICIT_WORK / work as f64).clamp(tuning::MIN_EXPLICIT_BUDGET, tuning::MAX_EXPLICIT_BUDGET)
    }

    /// Returns the steps per second that the island needs, and whether they must be implicit.
    ///
    /// Velocity Verlet is stable while ω²·h² + 2·γ·h < 4, for the step h, the highest frequency ω and the fastest decay
    /// rate γ.
    pub(super) fn step_rate(&self, dt: f64) -> (f64, bool) {
        let needed = |(elastic, soft_body): (&Elastic, &SoftBodyView)| {
            let [frequency, decay] = elastic.max_rates(soft_body, &self.particles);
            let margin = if soft_body.vertices.lattice.is_strand() || self.attachments.has_joints() {
                tuning::TIGHT_STABILITY_FRACTION
            } else {
                tuning::STABILITY_FRACTION
            };
            let stable = (0.5 * decay + libm::hypot(0.5 * decay, frequency)) / (2.0 * margin);
            stable.max((tuning::STEPS_PER_RADIAN * frequency).min(tuning::MAX_ACCURACY_STEPS / dt))
        };
        let springs = self
            .elastics
            .iter()
            .zip(&self.particles.soft_bodies)
            .filter(|(_, soft_body)| soft_body.is_dynamic)
            .map(needed)
            .fold(0.0, f64::max);
        let contacts = if self.triangle_contacts.has_soft_pairs() { tuning::SOFT_CONTACT_STEPS / dt } else { 0.0 };
        let is_implicit = springs * dt > Self::max_explicit_steps(&self.particles) && !self.supports.0[0].is_empty();
        let springs =
            if is_implicit { self.implicit_step_rate(dt) } else { springs.min(tuning::MAX_EXPLICIT_BUDGET / dt) };
        let others = self
            .buoyancies
            .iter()
            .map(|buoyancy| buoyancy.step_rate)
            .fold(self.attachments.step_rate(&self.bodies), f64::max);
        // The links of a stiff solid move far more than the few vertices that they hold, and its steps are costly.
        let cap = if self.solids.has_stiff() { tuning::MAX_ACCURACY_STEPS } else { tuning::MIN_EXPLICIT_BUDGET };
        let others =
            if self.solids.has_stiff() && others * dt > tuning::SOFT_CONTACT_STEPS { cap / dt } else { others };
        (springs.max(contacts).max(others.min(cap / dt)).max(self.solids.step_rate(dt)), is_implicit)
    }

    /// Returns the implicit steps per second. In a step of length h, a linked vertex of mass m resists a new load only
    /// like a spring of stiffness m/h², so a heavy load needs shorter steps.
    fn implicit_step_rate(&self, dt: f64) -> f64 {
        let min_mass = self.particles.masses.iter().copied().fold(f64::INFINITY, f64::min);
        let max_stretch = tuning::MAX_ROD_STRAIN
            * self
                .particles
                .soft_bodies
                .iter()
                .map(|soft_body| soft_body.volume.shape.bounding_radius)
                .fold(0.0, f64::max);
        let for_load = if self.attachments.has_joints() { (self.load / (min_mass * max_stretch)).sqrt() } else { 0.0 };
        for_load
            .min(tuning::IMPLICIT_BUDGET_FRACTION * Self::max_explicit_steps(&self.particles) / dt)
            .max(tuning::MIN_IMPLICIT_STEPS / dt)
    }
}
