//! The position solve of RATTLE, [`Mechanism::solve_positions`]: the velocities whose drift ends on the constraints.
//!
//! Over a step h, a row's value changes by h·(J·v + c). The term c comes from the curvature of the constraint, and
//! depends on the velocities only weakly. So Newton's method measures c by a trial drift, and solves the rows again
//! with the same factorisation. The first guess of c is extrapolated from the last two steps, and is often close enough
//! for one round to finish.

use super::Mechanism;
use crate::dynamics::joints::joint::JointKind;
use crate::dynamics::joints::row::{Row, RowTarget};
use crate::dynamics::joints::system::RowSystem;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{
    DRIVING_ENERGY_MARGIN, ENERGY_FLOOR_TOLERANCES, JOINT_TOLERANCE, MAX_CORRECTION_TOLERANCES, MAX_ENERGY_GAIN,
    MAX_NEWTON_STEPS, MAX_NEWTON_TOLERANCE, MIN_DRIVING_RATE, MIN_NEWTON_TOLERANCE, NEWTON_TOLERANCE_FRACTION,
};

/// The part of a row's error that a step removes, at most `limit`.
#[inline(always)]
fn correction(row: &Row, limit: f64) -> f64 {
    if row.is_hard() { row.error().max(-limit).min(limit) } else { 0.0 }
}

impl Mechanism {
    fn max_correction(&self, step: f64) -> f64 {
        MAX_CORRECTION_TOLERANCES * JOINT_TOLERANCE * step / self.dt
    }

    pub(super) fn predict_curvatures(&mut self, step: f64) {
        let (limit, rate) = (self.max_correction(step), 1.0 / step);
        let (last, before) = (&self.past_curvatures[0], &self.past_curvatures[self.known_curvatures - 1]);
        let RowSystem { rows, curvature, .. } = &mut self.system;
        for (((curvature, row), last), before) in curvature.iter_mut().zip(&rows.rows).zip(last).zip(before) {
            *curvature = 2.0 * last - before + correction(row, limit) * rate;
        }
    }

    pub(super) fn remember_curvatures(&mut self, step: f64) {
        let (limit, rate) = (self.max_correction(step), 1.0 / step);
        self.known_curvatures = if self.is_projecting { 0 } else { (self.known_curvatures + 1).min(2) };
        self.past_curvatures.swap(0, 1);
        let RowSystem { rows, curvature, .. } = &self.system;
        for ((past, row), curvature) in self.past_curvatures[0].iter_mut().zip(&rows.rows).zip(curvature) {
            *past = curvature - correction(row, limit) * rate;
        }
    }

    /// Falls back to a projection of the velocities if Newton's method diverges or gains energy, as it does near a
    /// singular pose.
    pub(super) fn solve_positions(&mut self, bodies: &mut [Body], step: f64) {
        if self.known_curvatures > 0 {
            if self.converges_within(self.start_energy, bodies, step) {
                return;
            }
            // The gain may be the work of outside forces, which only a solve without curvature can tell.
            self.known_curvatures = 0;
            self.project(bodies);
        }
        if !self.converges_within(self.kinetic_energy(bodies), bodies, step) {
            self.is_projecting = true;
            self.project(bodies);
        }
    }

    fn project(&mut self, bodies: &mut [Body]) {
        self.system.curvature.fill(0.0);
        self.system.solve_again(true, bodies);
    }

    /// Runs Newton's method, and returns whether it converged to velocities with not much more than this `energy`.
    fn converges_within(&mut self, energy: f64, bodies: &mut [Body], step: f64) -> bool {
        self.iterate(bodies, step) && {
            let excess = self.kinetic_energy(bodies) - MAX_ENERGY_GAIN * energy - self.trial.driving_energy;
            let mass = || self.bodies().map(|body| 1.0 / bodies[body].inv_mass.x).sum::<f64>();
            excess <= 0.0 || excess <= mass() * (ENERGY_FLOOR_TOLERANCES * JOINT_TOLERANCE / self.dt).powi(2)
        }
    }

    /// Returns false if it diverges.
    fn iterate(&mut self, bodies: &mut [Body], step: f64) -> bool {
        let (mut last_residual, limit, step_rate) = (f64::INFINITY, self.max_correction(step), 1.0 / step);
        for round in 0..MAX_NEWTON_STEPS {
            self.work.newton_rounds += 1;
            self.try_drift(bodies, step);
            let RowSystem { rows, curvature, rates, impulses, .. } = &mut self.system;
            let (mut residual, mut largest) = (0.0f64, 0.0f64);
            // Each trial value gives way to the curvature that it implies.
            for (index, (row, trial)) in rows.rows.iter().zip(&mut self.trial.values).enumerate() {
                let is_slack;
                (*trial, is_slack) = match row.target {
                    RowTarget::Position { value, low, high } => (
                        (*trial - value + correction(row, limit)) * step_rate - rates[index],
                        impulses[index] == 0.0 && low < *trial && *trial < high,
                    ),
                    // A velocity constraint does no work if it holds in the middle of the step.
                    RowTarget::VelocityRange(_) => (0.5 * (*trial - rates[index]), false),
                    RowTarget::Velocity(_) => (0.0, true),
                };
                if !is_slack {
                    (residual, largest) = (residual.max((*trial - curvature[index]).abs()), largest.max(trial.abs()));
                }
            }
            let residual = residual * step;
            if residual < MIN_NEWTON_TOLERANCE || residual >= last_residual {
                return residual < JOINT_TOLERANCE;
            }
            if round > 0 {
                self.contraction = residual / last_residual;
            }
            last_residual = residual;
            curvature.copy_from_slice(&self.trial.values);
            self.system.solve_again(true, bodies);
            let tolerance =
                (NEWTON_TOLERANCE_FRACTION * largest * step).clamp(MIN_NEWTON_TOLERANCE, MAX_NEWTON_TOLERANCE);
            if residual * self.contraction < tolerance {
                break;
            }
        }
        true
    }

    /// Evaluates the rows where the bodies would be after a drift, and puts the bodies back.
    fn try_drift(&mut self, bodies: &mut [Body], step: f64) {
        let Self { trial, system, .. } = self;
        let movers = || system.matrix.bodies.iter().chain(&self.kinematic).copied();
        trial.saved.clear();
        for body in movers() {
            trial.saved.push(bodies[body].drift_state());
            // Only symbolic rows read more of a body than its pose.
            if self.has_symbolic { bodies[body].drift(step) } else { _ = bodies[body].drift_pose(step) }
        }
        trial.values.clear();
        trial.driving_energy = 0.0;
        for joint in &self.joints {
            if !matches!(joint.kind, JointKind::Symbolic(_)) {
                joint.write_built_in_rows(bodies, step, &mut trial.values);
                continue;
            }
            trial.rows.clear();
            joint.write_rows(bodies, step, &mut trial.rows);
            for (own, row) in trial.rows.rows.iter().enumerate() {
                let index = trial.values.len();
                let (gain, inv_mass) = (
                    row.explicit_rate - system.rows.rows[index].explicit_rate,
                    system.matrix.masses[index].inv_effective,
                );
                if gain.abs() > MIN_DRIVING_RATE && inv_mass > 0.0 {
                    trial.driving_energy += DRIVING_ENERGY_MARGIN * gain * gain / inv_mass;
                }
                let is_on_velocity = matches!(row.target, RowTarget::VelocityRange(_));
                trial.values.push(if is_on_velocity { trial.rows.rate(own, bodies) } else { row.value() });
            }
        }
        movers().zip(&trial.saved).for_each(|(body, saved)| bodies[body].restore(saved));
    }
}
