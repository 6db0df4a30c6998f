//! [`SymbolicConstraint`]: the rows of a constraint that a script wrote as equations.
//!
//! Nothing is derived here. The compiled program returns each row's value, bounds and rate, and its gradient with
//! respect to each anchor's position and rotation. A linear gradient g at an anchor with the arm r adds r × g to the
//! angular part of that body's Jacobian.

use super::frequencies::Frequencies;
use super::row::{BodyAnchor, JacobianTerm, Row, RowTarget, Rows, Softness};
use crate::base::math::Vec3;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{
    MIN_ARM_INV_MASS_FRACTION, MIN_DRIVING_RATE, MIN_GRADIENT_SQUARED, MIN_TRUSTED_DISTANCE,
};
use crate::expr::RoutineOutputs;
use crate::symbolic::{JACOBIAN_BLOCK, Program, ProgramInput, ROW_HEAD};
use crate::world::{Constraint, ConstraintResult};
use smallvec::SmallVec;
use std::sync::Arc;

pub struct SymbolicConstraint {
    program: Arc<Program>,
    /// For each of the program's bodies, its anchor and the index of the Jacobian term that it adds to.
    anchors: SmallVec<[(BodyAnchor, usize); 2]>,
    /// The slots of its bodies without repeats, in the order of the Jacobian terms.
    pub bodies: SmallVec<[usize; 2]>,
    /// Its impulses so far, with the time and the variables at the start of the present step.
    pub result: ConstraintResult,
    /// The force in each row in the last two half steps.
    loads: SmallVec<[[f64; 2]; 3]>,
    pub(super) frequencies: Frequencies,
    /// Whether time or its variables have changed any of its rows in this frame.
    pub is_driven: bool,
}

#[inline(always)]
fn vector(results: &RoutineOutputs, first: usize) -> Vec3 {
    Vec3::new(results.get(first), results.get(first + 1), results.get(first + 2))
}

/// The largest error that a soft row may try to remove. Where a row is almost flat, its slope would send the bodies
/// absurdly far. So they are asked to move no farther than the largest of the error, a metre, and the distance between
/// them.
fn max_trusted_error(error: f64, terms: &[JacobianTerm], bodies: &[Body]) -> f64 {
    let movable = terms.iter().filter(|term| bodies[term.body].is_dynamic());
    let slope = movable.map(|term| term.linear.norm_squared() + term.angular.norm_squared()).sum::<f64>().sqrt();
    let apart = terms.iter().map(|term| (bodies[term.body].position - bodies[terms[0].body].position).norm());
    slope * apart.fold(error.abs().max(MIN_TRUSTED_DISTANCE), f64::max)
}

impl SymbolicConstraint {
    /// The frame starts at `time`, and lasts for `dt`.
    pub fn new(constraint: &Constraint, anchors: &[BodyAnchor], [time, dt]: [f64; 2]) -> Self {
        let (program, mut bodies) = (constraint.program.clone(), SmallVec::<[usize; 2]>::new());
        let mut term_of = |body: usize| {
            bodies.iter().position(|&known| known == body).unwrap_or_else(|| (bodies.push(body), bodies.len() - 1).1)
        };
        Self {
            anchors: anchors.iter().map(|&anchor| (anchor, term_of(anchor.body))).collect(),
            bodies,
            result: ConstraintResult::new(&program, time, constraint.values.clone()),
            loads: program
                .rows
                .iter()
                .map(|row| [constraint.last_result.impulses[row.component].abs() / dt; 2])
                .collect(),
            frequencies: Frequencies::default(),
            is_driven: program.rates.is_some(),
            program,
        }
    }

    #[inline(always)]
    fn read(&self, input: ProgramInput, bodies: &[Body], time: f64, values: &[f64]) -> f64 {
        match input {
            ProgramInput::Time => time,
            ProgramInput::Slot(slot) => values[slot],
            ProgramInput::Body(index, state) => {
                let (anchor, body) = (self.anchors[index].0, &bodies[self.anchors[index].0.body]);
                if anchor.local == Vec3::zeros() {
                    return state.of(
                        [&body.position, &body.velocity, &body.angular_velocity],
                        &body.rotation,
                        body.angle,
                    );
                }
                let point = anchor.locate(bodies);
                state.of([&point.position, &point.velocity, &body.angular_velocity], &body.rotation, body.angle)
            }
        }
    }

    /// The variables `lead` seconds later, by the midpoint rule, or `None` if they stay as they are.
    fn values_after(&self, lead: f64, bodies: &[Body], registers: &mut Vec<f64>) -> Option<SmallVec<[f64; 16]>> {
        let rates = self.program.rates.as_ref().filter(|_| lead > 0.0)?;
        let mut values = SmallVec::from_slice(&self.result.values);
        for [elapsed, duration] in [[0.0, 0.5 * lead], [0.5 * lead, lead]] {
            let results = rates.run(registers, |input| self.read(input, bodies, self.result.time + elapsed, &values));
            values = self
                .result
                .values
                .iter()
                .enumerate()
                .map(|(slot, value)| value + results.get(slot) * duration)
                .collect();
        }
        Some(values)
    }

    pub fn advance(&mut self, step: f64, bodies: &[Body], registers: &mut Vec<f64>) {
        if let Some(values) = self.values_after(step, bodies, registers) {
            self.result.values.copy_from_slice(&values);
        }
        self.result.time += step;
    }

    /// Appends the rows as they are `lead` seconds into the step. A row that is not finite there constrains nothing.
    pub fn write_rows(&self, template: &Row, bodies: &[Body], lead: f64, rows: &mut Rows) {
        let mut registers = std::mem::take(&mut rows.registers);
        let moved = self.values_after(lead, bodies, &mut registers);
        let values = moved.as_deref().unwrap_or(&self.result.values);
        let results = self
            .program
            .row_routine
            .run(&mut registers, |input| self.read(input, bodies, self.result.time + lead, values));
        for (index, own) in self.program.rows.iter().enumerate() {
            let (first, start) = (index * self.program.stride(), rows.terms.len());
            let blank = |&body: &usize| JacobianTerm { body, linear: Vec3::zeros(), angular: Vec3::zeros() };
            rows.terms.extend(self.bodies.iter().map(blank));
            let terms = &mut rows.terms[start..];
            for (number, &(anchor, term)) in self.anchors.iter().enumerate() {
                let (linear, mut angular) = (
                    vector(&results, first + ROW_HEAD + JACOBIAN_BLOCK * number),
                    vector(&results, first + ROW_HEAD + JACOBIAN_BLOCK * number + 3),
                );
                if anchor.local != Vec3::zeros() {
                    angular += (bodies[anchor.body].rotation * anchor.local).cross(&linear);
                }
                (terms[term].linear, terms[term].angular) =
                    (terms[term].linear + linear, terms[term].angular + angular);
            }
            let (mut value, mut low, mut high) = (results.get(first), results.get(first + 1), results.get(first + 2));
            let mut explicit_rate = results.get(first + 3) - terms.iter().map(|term| term.rate(bodies)).sum::<f64>();
            if !((value + explicit_rate).is_finite() && low <= high) {
                terms.iter_mut().for_each(|term| *term = blank(&term.body));
                (value, explicit_rate, low, high) = Default::default();
            }
            let target = if own.is_velocity_level {
                RowTarget::VelocityRange([low, high])
            } else {
                RowTarget::Position { value, low, high }
            };
            let mut row = Row { target, explicit_rate, ..*template };
            if row.softness != Softness::Rigid {
                row.max_error = row.max_error.min(max_trusted_error(row.error(), terms, bodies));
            }
            rows.push(row, []);
        }
        rows.registers = registers;
    }

    /// Adds the impulses of its rows, which start at `first`, to the result. `duration` is `None` for an impact.
    pub fn add_impulses(&mut self, rows: &Rows, first: usize, impulses: &[f64], duration: Option<f64>) {
        for (index, (own, &impulse)) in self.program.rows.iter().zip(&impulses[first..]).enumerate() {
            self.result.impulses[own.component] += impulse;
            for (share, term) in self.result.body_impulses.iter_mut().zip(&rows.terms[rows.term_range(first + index)]) {
                *share = [share[0] + term.linear * impulse, share[1] + term.angular * impulse];
            }
            if let Some(duration) = duration {
                self.loads[index] = [self.loads[index][1], impulse.abs() / duration];
            }
        }
    }

    /// Returns the result with an impulse for each of the program's bodies. The stored result has one for each Jacobian
    /// term.
    pub fn report(&self) -> ConstraintResult {
        ConstraintResult {
            body_impulses: self.anchors.iter().map(|&(_, term)| self.result.body_impulses[term]).collect(),
            ..self.result.clone()
        }
    }

    /// Computes its frequencies as `JointConstraint::frequencies` does, with the arms and lengths that its rows imply.
    /// An arm is a term's angular part over its linear part, and a row's radius of curvature is its gradient over its
    /// second derivative.
    pub fn update_frequencies(&mut self, bodies: &[Body], rows: &mut Rows, first: usize) {
        let mut registers = std::mem::take(&mut rows.registers);
        let curvatures = self.program.curvatures.as_ref().map(|curvatures| {
            curvatures.run(&mut registers, |input| self.read(input, bodies, self.result.time, &self.result.values))
        });
        let max_acc = self.bodies.iter().map(|&body| bodies[body].acc.norm_squared()).fold(0.0, f64::max).sqrt();
        // These hold the squares of three angular frequencies: of vibration (halved), of swing, and of rotation.
        let (mut stiffness, mut swing, mut angular_speed) = (0.0, 0.0f64, 0.0f64);
        for (number, &(anchor, term)) in
            self.anchors.iter().enumerate().filter(|(_, entry)| bodies[entry.0.body].is_dynamic())
        {
            let body = &bodies[anchor.body];
            // `force` and `arm` are squares too. `angular_inv_mass` is the acceleration per newton that rotation adds.
            let (mut force, mut arm, mut angular_inv_mass) = (0.0, 0.0f64, 0.0f64);
            for (index, [earlier, later]) in self.loads.iter().enumerate() {
                let (JacobianTerm { linear, angular, .. }, load) =
                    (&rows.terms[rows.term_range(first + index).start + term], earlier.min(*later));
                let gradient = linear.norm_squared();
                let target = &rows.rows[first + index].target;
                let is_slack = matches!(target, RowTarget::Position { low, high, .. } if low < high && load == 0.0);
                if gradient < MIN_GRADIENT_SQUARED || is_slack {
                    continue;
                }
                force += load * load * gradient;
                arm = arm.max(angular.norm_squared() / gradient);
                angular_inv_mass = angular_inv_mass.max(angular.dot(&(body.inv_inertia * angular)) / gradient);
                if self.program.rows[index].is_velocity_level {
                    swing = swing.max(body.angular_velocity.norm_squared());
                }
                let curvature =
                    curvatures.as_ref().map_or(0.0, |curvatures| curvatures.get(index * self.anchors.len() + number));
                if curvature > 0.0 && curvature.is_finite() {
                    let apart = self
                        .bodies
                        .iter()
                        .map(|&other| (body.velocity - bodies[other].velocity).norm_squared())
                        .fold(0.0, f64::max);
                    let speed = if self.bodies.len() > 1 { apart } else { body.velocity.norm_squared() };
                    stiffness += load * curvature.sqrt() * body.inv_mass.x;
                    swing = swing.max(max_acc * (curvature / gradient).sqrt()).max(speed * curvature / gradient);
                }
            }
            if angular_inv_mass > MIN_ARM_INV_MASS_FRACTION * body.inv_mass.x {
                let (share, arm) = (angular_inv_mass / (angular_inv_mass + body.inv_mass.x), arm.sqrt());
                stiffness += force.sqrt() * angular_inv_mass / arm;
                swing = swing.max(max_acc * share / arm).max(share * share * body.angular_velocity.norm_squared());
            }
            angular_speed = angular_speed.max(body.angular_velocity.norm_squared());
        }
        rows.registers = registers;
        self.frequencies = Frequencies { vibration: 2.0 * stiffness, swing, rotation: angular_speed };
        self.is_driven |=
            rows.rows[first..][..self.loads.len()].iter().any(|row| row.explicit_rate.abs() > MIN_DRIVING_RATE);
    }
}
