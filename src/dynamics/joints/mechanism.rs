//! Joints that hang together, stepped by RATTLE.
//!
//! The first half of a step finds the impulses after which the drift ends on the constraints, by Newton's method with
//! the Jacobian of the step's start. The second half finds those that leave the speeds along the constraints. Neither
//! does any work, so a pendulum keeps its energy.

use super::Joint;
use super::row::{Demand, Group, Row, Rows, Softness};
use super::system::{Goal, System};
use crate::dynamics::body::Body;
use crate::dynamics::springs::Half;
use crate::math::Vec3;
use std::f64::consts::TAU;
use std::ops::Range;

const MAX_NEWTON_STEPS: usize = 12;
/// In metres or radians.
const NEWTON_TOLERANCE: f64 = 1e-10;
/// A rigid row is a spring so stiff that it would turn through this many radians of its own swing in a frame. That
/// bounds the tension of a taut rope, and makes rows that repeat each other share their load.
const RIGID_PHASE: f64 = 1600.0;

/// In metres or radians. A smaller error is undone by the next step; a greater one is no work of the solver's.
const MISFIT: f64 = 2e-5;
const MAX_ASSEMBLY_STEPS: usize = 60;
/// In radians, for one of those steps.
const MAX_ASSEMBLY_TURN: f64 = 0.3;

pub struct Mechanism {
    pub joints: Vec<Joint>,
    /// The rows of each joint.
    spans: Vec<Range<usize>>,
    system: System,
    /// The error of each row that could not be undone, as where joints contradict each other. It is put up with.
    slack: Vec<f64>,
    trial: Rows,
    saved: Vec<Body>,
    dt: f64,
}

impl Mechanism {
    pub fn new(joints: Vec<Joint>, bodies: &[Body], dt: f64) -> Self {
        let (mut rows, mut spans, mut groups) = (Rows::default(), Vec::new(), Vec::new());
        for joint in &joints {
            let start = rows.rows.len();
            joint.write_rows(bodies, &mut rows);
            spans.push(start..rows.rows.len());
            let mut next = start;
            for group in rows.rows[start..].chunk_by(|a, b| a.group == b.group) {
                groups.extend(group[0].cap.is_finite().then(|| next..next + group.len()));
                next += group.len();
            }
        }
        let system = System::new(rows, groups, bodies);
        Self {
            joints,
            spans,
            slack: vec![0.0; system.goals.len()],
            system,
            trial: Rows::default(),
            saved: Vec::new(),
            dt,
        }
    }

    /// Those that can move.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.system.bodies()
    }

    pub fn is_awake(&self, bodies: &[Body]) -> bool {
        self.bodies().any(|body| bodies[body].is_moving())
    }

    /// The steps per second that it needs.
    pub fn pace(&self, bodies: &[Body]) -> f64 {
        self.joints.iter().map(|joint| joint.pace(bodies)).fold(0.0, f64::max)
    }

    fn refresh(&mut self, bodies: &[Body]) {
        self.joints.iter_mut().for_each(|joint| joint.count_turns(bodies));
        Self::evaluate(&self.joints, bodies, &mut self.system.rows);
        self.system.assemble(bodies);
    }

    /// Moves the bodies to where their rigid joints hold, if a script put them elsewhere, without changing their speeds.
    /// Left to the step, the same error would fling them.
    pub fn assemble(&mut self, bodies: &mut [Body]) {
        let is_binding = |row: &Row| row.softness == Softness::Rigid && row.cap.is_infinite();
        let misfit = |rows: &Rows| {
            rows.rows.iter().filter(|row| is_binding(row)).map(|row| row.error().abs()).fold(0.0, f64::max)
        };
        if misfit(&self.system.rows) < MISFIT {
            return;
        }
        let speeds: Vec<_> = self.bodies().map(|body| (body, bodies[body].speed, bodies[body].spin)).collect();
        let (mut best, mut idle_steps) = (f64::INFINITY, 0);
        for _ in 0..MAX_ASSEMBLY_STEPS {
            let now = misfit(&self.system.rows);
            idle_steps = if now < 0.99 * best { 0 } else { idle_steps + 1 };
            best = best.min(now);
            if now < 1e-4 * MISFIT || idle_steps > 3 {
                break;
            }
            speeds.iter().for_each(|&(body, ..)| (bodies[body].speed, bodies[body].spin) = Default::default());
            for (index, row) in self.system.rows.rows.clone().iter().enumerate() {
                let (low, high) = match row.demand {
                    Demand::Position { value, low, high } if is_binding(row) => (low - value, high - value),
                    _ => (f64::NEG_INFINITY, f64::INFINITY),
                };
                // Where it makes no headway it gives way more, which finds the nearest fit of what cannot be met.
                let give = if idle_steps > 0 { 1e-2 } else { 1e-6 };
                self.system.goals[index] =
                    Goal { low, high, compliance: give * self.system.mobility(index), cap: f64::INFINITY };
            }
            self.system.impulses.fill(0.0);
            self.system.solve(bodies);
            let largest = |of: fn(&Body) -> f64| speeds.iter().map(|&(body, ..)| of(&bodies[body])).fold(0.0, f64::max);
            let share = (MAX_ASSEMBLY_TURN / largest(|body| body.spin.norm()))
                .min(2.0 * now / largest(|body| body.speed.norm()))
                .min(1.0);
            speeds.iter().for_each(|&(body, ..)| bodies[body].drift(share));
            self.refresh(bodies);
        }
        speeds.into_iter().for_each(|(body, speed, spin)| (bodies[body].speed, bodies[body].spin) = (speed, spin));
        self.system.impulses.fill(0.0);
        self.slack = self.system.rows.rows.iter().map(|row| if is_binding(row) { row.error() } else { 0.0 }).collect();
    }

    /// Adds its rows to those of an impact, which must not change their rates. Returns the index of the first.
    pub fn lend_rows(
        &self,
        bodies: &[Body],
        step: f64,
        rows: &mut Rows,
        goals: &mut Vec<Goal>,
        groups: &mut Vec<Range<usize>>,
    ) -> usize {
        let (first, mut own) = (goals.len(), Rows::default());
        Self::evaluate(&self.joints, bodies, &mut own);
        for (index, row) in own.rows.iter().enumerate() {
            let (rate, pressed) = (own.rate(index, bodies), self.system.impulses[index]);
            let (holds_low, holds_high) = match row.demand {
                _ if row.softness != Softness::Rigid => (false, false),
                Demand::Position { value, low, high } if low != high => {
                    (pressed > 0.0 || value <= low, pressed < 0.0 || value >= high)
                }
                _ => (true, true),
            };
            let (low, high) =
                (if holds_low { rate } else { f64::NEG_INFINITY }, if holds_high { rate } else { f64::INFINITY });
            goals.push(Goal { low, high, compliance: 0.0, cap: row.cap * step });
            rows.push(*row, own.terms[own.term_range(index)].iter().copied());
        }
        groups.extend(self.system.groups().iter().map(|group| first + group.start..first + group.end));
        first
    }

    /// Takes note of what its rows bore in an impact.
    pub fn bear(&mut self, impulses: &[f64], step: f64) {
        let rows = &self.system.rows;
        for (joint, span) in self.joints.iter_mut().zip(&self.spans) {
            let (mut force, mut torque) = (0.0, 0.0);
            for row in span.clone() {
                joint.impulse += rows.terms[rows.term_range(row).start].linear * impulses[row];
                match rows.rows[row].group {
                    Group::Force => force += impulses[row].powi(2),
                    Group::Torque => torque += impulses[row].powi(2),
                    Group::Motor => {}
                }
            }
            joint.is_overloaded |= f64::max(force, torque).sqrt() > 0.999 * joint.template.cap * step;
        }
    }

    fn evaluate(joints: &[Joint], bodies: &[Body], rows: &mut Rows) {
        rows.clear();
        joints.iter().for_each(|joint| joint.write_rows(bodies, rows));
    }

    /// Sets the goals of one half of a step. The second half first moves on to the new positions.
    pub fn open(&mut self, bodies: &[Body], half: Half, step: f64) {
        if half == Half::Second {
            self.refresh(bodies);
        }
        for row in 0..self.system.goals.len() {
            let was_pressed = self.system.impulses[row];
            let mut asked = self.system.rows.rows[row];
            if let Demand::Position { value, .. } = &mut asked.demand {
                *value -= self.slack[row];
            }
            self.system.goals[row] = goal(&asked, self.system.mobility(row), half, was_pressed, step, self.dt);
        }
        self.system.impulses.fill(0.0);
        self.system.curvature.fill(0.0);
    }

    pub fn solve(&mut self, bodies: &mut [Body], half: Half, step: f64) {
        self.system.solve(bodies);
        let mut last_miss = f64::INFINITY;
        for _ in 0..if half == Half::First { MAX_NEWTON_STEPS } else { 0 } {
            self.try_drift(bodies, step);
            let System { rows, curvature, .. } = &mut self.system;
            let bend = |row: usize| match rows.rows[row].demand {
                Demand::Position { value, .. } => {
                    (self.trial.rows[row].value() - value) / step - rows.rate(row, bodies)
                }
                Demand::Speed(_) => 0.0,
            };
            let miss = (0..curvature.len()).map(|row| (bend(row) - curvature[row]).abs() * step).fold(0.0, f64::max);
            if miss < NEWTON_TOLERANCE || miss > last_miss {
                break;
            }
            last_miss = miss;
            curvature.iter_mut().enumerate().for_each(|(row, curvature)| *curvature = bend(row));
            self.system.solve(bodies);
        }
    }

    /// Evaluates the rows where the bodies would be after a drift, and puts the bodies back.
    fn try_drift(&mut self, bodies: &mut [Body], step: f64) {
        self.saved.clear();
        for body in self.system.bodies() {
            self.saved.push(bodies[body].clone());
            bodies[body].drift(step);
        }
        Self::evaluate(&self.joints, bodies, &mut self.trial);
        self.system.bodies().zip(self.saved.drain(..)).for_each(|(body, saved)| bodies[body] = saved);
    }

    /// Adds the impulses of the half step to each joint's total.
    pub fn close(&mut self, step: f64) {
        let System { rows, impulses, .. } = &self.system;
        for (joint, span) in self.joints.iter_mut().zip(&self.spans) {
            let impulse: Vec3 =
                span.clone().map(|row| rows.terms[rows.term_range(row).start].linear * impulses[row]).sum();
            joint.impulse += impulse;
            joint.recent_forces = [joint.recent_forces[1], impulse.norm() * 2.0 / step];
            joint.is_overloaded |=
                span.clone().any(|row| rows.rows[row].group != Group::Motor && self.system.is_capped(row));
        }
    }
}

/// A soft row obeys F = −k·C − d·C′, where C is its error and F acts for half a step h. So C′ + (k/d)·C + 2P/(d·h) = 0
/// for its impulse P. Adding k·h to the damping d makes that implicit; it is added as far as stability needs it.
fn goal(row: &Row, mobility: f64, half: Half, was_pressed: f64, step: f64, dt: f64) -> Goal {
    let cap = row.cap * 0.5 * step;
    let rigid = mobility * 2.0 * (dt / (RIGID_PHASE * step)).powi(2);
    let (value, low, high) = match row.demand {
        Demand::Speed(speed) => return Goal { low: speed, high: speed, compliance: rigid, cap },
        Demand::Position { value, low, high } => (value, low, high),
    };
    let error = |bound: f64| (bound - value).clamp(-row.max_error, row.max_error);
    let window = |rate: f64, at_low: bool, at_high: bool| {
        let is_equality = low == high;
        (
            if at_low || is_equality { rate * error(low) } else { f64::NEG_INFINITY },
            if at_high || is_equality { rate * error(high) } else { f64::INFINITY },
        )
    };
    let (stiffness, damping) = match (row.softness, half) {
        (Softness::Rigid, Half::First) => {
            return Goal { low: (low - value) / step, high: (high - value) / step, compliance: rigid, cap };
        }
        (Softness::Rigid, Half::Second) => {
            let (low, high) = window(0.0, was_pressed > 0.0 || value <= low, was_pressed < 0.0 || value >= high);
            return Goal { low, high, compliance: rigid, cap };
        }
        (Softness::Spring { stiffness, damping, is_stiff }, _) => {
            let implicit = if is_stiff { 1.0 } else { (stiffness * mobility * step * step).powi(2).clamp(1e-6, 1.0) };
            (stiffness, damping + implicit * stiffness * step)
        }
        (Softness::Tuned { frequency, ratio }, _) => {
            let rate = TAU * frequency;
            let implicit = (rate * step).powi(2).clamp(1e-6, 1.0);
            (rate * rate / mobility, (2.0 * ratio * rate + implicit * rate * rate * step) / mobility)
        }
    };
    if damping == 0.0 || !damping.is_finite() {
        return Goal { low: f64::NEG_INFINITY, high: f64::INFINITY, compliance: rigid, cap };
    }
    let (low, high) = window(stiffness / damping, value <= low, value >= high);
    Goal { low, high, compliance: (2.0 / (damping * step)).max(1e-12 * mobility), cap }
}
