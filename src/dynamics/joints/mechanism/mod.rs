//! [`Mechanism`]: a connected group of joints, stepped by RATTLE (Andersen 1983, "Rattle: a 'velocity' version of the
//! Shake algorithm for molecular dynamics calculations").
//!
//! The first half of a step finds the impulses after which the drift ends on the constraints, by Newton's method with
//! the Jacobian of the step's start (`positions.rs`). The second half finds those that leave the velocities tangent to
//! the constraints. Neither does any work, so a pendulum keeps its energy. Each half is a call of `begin_half_step`,
//! any number of `solve_velocities`, one or more of `solve`, and one of `end_half_step`.

mod assembly;
mod impact;
mod positions;

use super::joint::JointConstraint;
use super::report::LinkReport;
use super::row::{CapGroup, Rows};
use super::softness::row_bounds;
use super::step_rate::step_rate;
use super::system::{RowBounds, RowSystem};
use crate::base::math::Vec3;
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::rigid::{Body, DriftState};
use crate::dynamics::tuning::{JOINT_TOLERANCE, MAX_STALL_TOLERANCES, MAX_STEP_OVERRUN};
use std::ops::Range;

/// The memory that a trial drift needs.
#[derive(Default)]
struct Trial {
    /// The bodies as they were before it.
    saved: Vec<DriftState>,
    /// For each row at its end, the value if it holds a position, and otherwise the rate.
    values: Vec<f64>,
    /// The rows of one symbolic joint.
    rows: Rows,
    /// The energy that rows which depend on time may add, because their explicit rates changed.
    driving_energy: f64,
}

/// What the steps of a mechanism have cost.
#[derive(Clone, Copy, Default)]
pub struct JointWork {
    pub newton_rounds: u64,
    /// The steps that were too long for the motion, and only projected the velocities.
    pub projections: u64,
}

pub struct Mechanism {
    pub joints: Vec<JointConstraint>,
    pub work: JointWork,
    /// The rows of each joint.
    spans: Vec<Range<usize>>,
    system: RowSystem,
    /// The rows of the limit and of the motor, for each joint that has both on one coordinate.
    limited_motors: Vec<[usize; 2]>,
    /// Whether the present step is too long for the motion. Its first half then only projects the velocities, which
    /// lets the joints open a little and loses energy, but can never gain any.
    is_projecting: bool,
    has_new_bounds: bool,
    has_symbolic: bool,
    /// The kinematic bodies that its joints are attached to.
    kinematic: Vec<usize>,
    /// The steps per second that it needs, as of the last `update_step_rate`.
    step_rate: f64,
    /// The curvature of each row in the last step and in the one before, without the correction of its error. Only the
    /// first `known_curvatures` of the two are valid.
    past_curvatures: [Vec<f64>; 2],
    known_curvatures: usize,
    /// The factor by which a round of Newton's method last shrank the residual.
    contraction: f64,
    /// The kinetic energy at the end of the last step.
    start_energy: f64,
    trial: Trial,
    dt: f64,
}

impl Mechanism {
    pub fn new(mut joints: Vec<JointConstraint>, bodies: &[Body], dt: f64) -> Self {
        let (mut rows, mut spans, mut groups) = (Rows::for_joints(joints.len()), Vec::new(), Vec::new());
        let mut limited_motors = Vec::new();
        for joint in &mut joints {
            let start = rows.rows.len();
            joint.write_rows(bodies, 0.0, &mut rows);
            let limited_motor = joint.limited_motor_rows(start..rows.rows.len());
            limited_motors.extend(limited_motor);
            joint.symbolic_mut().into_iter().for_each(|symbolic| symbolic.update_frequencies(bodies, &mut rows, start));
            spans.push(start..rows.rows.len());
            let mut next = start;
            for group in rows.rows[start..].chunk_by(|a, b| a.group == b.group) {
                let has_cap = group[0].cap.is_finite() || limited_motor.is_some_and(|[_, motor]| motor == next);
                groups.extend(has_cap.then(|| next..next + group.len()));
                next += group.len();
            }
        }
        let mut kinematic: Vec<usize> =
            joints.iter().flat_map(JointConstraint::bodies).filter(|&body| bodies[body].is_kinematic).collect();
        kinematic.sort_unstable();
        kinematic.dedup();
        Self {
            has_symbolic: joints.iter_mut().any(|joint| joint.symbolic_mut().is_some()),
            past_curvatures: [(); 2].map(|()| vec![0.0; rows.rows.len()]),
            system: RowSystem::new(rows, groups, bodies),
            joints,
            work: JointWork::default(),
            spans,
            limited_motors,
            kinematic,
            is_projecting: false,
            has_new_bounds: true,
            step_rate: 0.0,
            known_curvatures: 0,
            contraction: 1.0,
            start_energy: 0.0,
            trial: Trial::default(),
            dt,
        }
    }

    /// The indices of its dynamic bodies.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.system.matrix.bodies.iter().copied()
    }

    /// Whether its joints neither do work nor absorb any, as long as they meet no limit.
    pub fn is_conservative(&self) -> bool {
        self.kinematic.is_empty() && self.joints.iter().all(JointConstraint::is_conservative)
    }

    /// Whether a joint has met its limit, or a rope has gone taut.
    pub fn has_met_limit(&self) -> bool {
        self.system.has_activated
    }

    pub fn reports(&self, bodies: &[Body]) -> impl Iterator<Item = LinkReport> {
        let report = |joint: &JointConstraint| {
            Some(LinkReport {
                link: joint.link?,
                impulse: joint.impulse,
                angle: joint.angle(bodies),
                symbolic_result: joint.symbolic_result().map(Box::new),
                is_overloaded: joint.is_overloaded,
            })
        };
        self.joints.iter().filter_map(report)
    }

    /// The steps per second that it needs.
    pub fn step_rate(&self, bodies: &[Body]) -> f64 {
        step_rate(&self.joints, bodies)
    }

    /// Returns its step rate, and keeps it to judge the next step by.
    pub fn update_step_rate(&mut self, bodies: &[Body]) -> f64 {
        self.step_rate = self.step_rate(bodies);
        self.step_rate
    }

    /// Evaluates the rows and their matrix again, after the bodies or the step were changed from outside.
    pub fn refresh(&mut self, bodies: &[Body]) {
        self.known_curvatures = 0;
        self.evaluate(bodies, f64::INFINITY);
    }

    /// `duration` is as for `JointConstraint::count_turns`.
    fn evaluate(&mut self, bodies: &[Body], duration: f64) {
        let rows = &mut self.system.rows;
        rows.clear();
        for joint in &mut self.joints {
            let start = rows.rows.len();
            joint.count_turns(bodies, duration);
            joint.write_rows(bodies, 0.0, rows);
            joint.symbolic_mut().into_iter().for_each(|symbolic| symbolic.update_frequencies(bodies, rows, start));
        }
        self.system.assemble(bodies);
    }

    /// Sets the length of a frame, from which rigid rows take their stiffness.
    pub fn set_dt(&mut self, dt: f64) {
        self.dt = dt;
    }

    /// Sets the rows' bounds for one half of a step. The second half first evaluates the rows at the new positions.
    pub fn begin_half_step(&mut self, bodies: &[Body], half: HalfStep, step: f64) {
        if half == HalfStep::Second {
            for joint in &mut self.joints {
                joint.time_left -= step;
                let symbolic = joint.symbolic_mut();
                symbolic
                    .into_iter()
                    .for_each(|symbolic| symbolic.advance(step, bodies, &mut self.trial.rows.registers));
            }
            self.evaluate(bodies, step);
        }
        self.is_projecting = half == HalfStep::First && self.step_rate * step > MAX_STEP_OVERRUN;
        let RowSystem { rows, bounds, impulses, matrix, .. } = &mut self.system;
        for (((bounds, row), mass), impulse) in bounds.iter_mut().zip(&rows.rows).zip(&matrix.masses).zip(impulses) {
            *bounds = row_bounds(row, mass, half, std::mem::take(impulse), step, self.dt);
        }
        for &[limit, motor] in &self.limited_motors {
            // A motor that drives into its stop may press no harder than the stop bears without giving way visibly.
            let RowBounds { low, high, compliance, .. } = self.system.bounds[limit];
            let motor = &mut self.system.bounds[motor];
            if motor.low < low || motor.low > high {
                motor.cap = motor.cap.min(MAX_STALL_TOLERANCES * JOINT_TOLERANCE / (self.dt * compliance));
            }
        }
        self.has_new_bounds = true;
        if self.is_projecting {
            self.known_curvatures = 0;
        }
        if half == HalfStep::First && self.known_curvatures > 0 {
            self.predict_curvatures(step);
        } else {
            self.system.curvature.fill(0.0);
        }
    }

    /// Corrects the velocities, with the curvature of the constraints as it is known so far.
    pub fn solve_velocities(&mut self, bodies: &mut [Body]) {
        if std::mem::take(&mut self.has_new_bounds) {
            self.system.solve(bodies)
        } else {
            self.system.solve_again(false, bodies)
        }
    }

    /// Corrects the velocities. In the first half it also solves for the positions.
    pub fn solve(&mut self, bodies: &mut [Body], half: HalfStep, step: f64) {
        self.solve_velocities(bodies);
        match half {
            HalfStep::First if self.is_projecting => {}
            HalfStep::First => self.solve_positions(bodies, step),
            HalfStep::Second => self.start_energy = self.kinetic_energy(bodies),
        }
    }

    fn kinetic_energy(&self, bodies: &[Body]) -> f64 {
        self.bodies().map(|body| bodies[body].kinetic_energy()).sum()
    }

    /// Adds the impulses of the half step to each joint's total.
    pub fn end_half_step(&mut self, half: HalfStep, step: f64) {
        if half == HalfStep::First {
            self.work.projections += u64::from(self.is_projecting);
            self.remember_curvatures(step);
        }
        let (RowSystem { rows, impulses, .. }, rate) = (&self.system, 2.0 / step);
        for (joint, span) in self.joints.iter_mut().zip(&self.spans) {
            let impulse: Vec3 =
                span.clone().map(|row| rows.terms[rows.term_range(row).start].linear * impulses[row]).sum();
            joint.impulse += impulse;
            joint
                .symbolic_mut()
                .into_iter()
                .for_each(|symbolic| symbolic.add_impulses(rows, span.start, impulses, Some(0.5 * step)));
            joint.recent_forces = [joint.recent_forces[1], impulse.norm() * rate];
            joint.is_overloaded |= joint.template.cap.is_finite()
                && span.clone().any(|row| rows.rows[row].group != CapGroup::Motor && self.system.is_capped(row));
        }
    }
}
