//! Joints that hang together, stepped by RATTLE.
//!
//! The first half of a step finds the impulses after which the drift ends on the constraints, by Newton's method with
//! the Jacobian of the step's start. The second half finds those that leave the speeds along the constraints. Neither
//! does any work, so a pendulum keeps its energy.

use super::Joint;
use super::row::{Demand, Row, Rows, Softness};
use super::system::{Goal, System};
use crate::dynamics::body::Body;
use crate::dynamics::springs::Half;
use std::f64::consts::TAU;
use std::ops::Range;

const MAX_NEWTON_STEPS: usize = 12;
/// In metres or radians.
const NEWTON_TOLERANCE: f64 = 1e-10;
/// A rigid row is a spring so stiff that it would turn through this many radians of its own swing in a frame. That
/// bounds the tension of a taut rope, and makes rows that repeat each other share their load.
const RIGID_PHASE: f64 = 1600.0;

pub struct Mechanism {
    pub joints: Vec<Joint>,
    /// The rows of each joint.
    spans: Vec<Range<usize>>,
    system: System,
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
        Self { joints, spans, system, trial: Rows::default(), saved: Vec::new(), dt }
    }

    fn evaluate(joints: &[Joint], bodies: &[Body], rows: &mut Rows) {
        rows.clear();
        joints.iter().for_each(|joint| joint.write_rows(bodies, rows));
    }

    /// Sets the goals of one half of a step. The second half first moves on to the new positions.
    pub fn open(&mut self, bodies: &[Body], half: Half, step: f64) {
        if half == Half::Second {
            Self::evaluate(&self.joints, bodies, &mut self.system.rows);
            self.system.assemble(bodies);
        }
        for row in 0..self.system.goals.len() {
            let was_pressed = self.system.impulses[row];
            self.system.goals[row] =
                goal(&self.system.rows.rows[row], self.system.mobility(row), half, was_pressed, step, self.dt);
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
    pub fn close(&mut self) {
        let System { rows, impulses, .. } = &self.system;
        for (joint, span) in self.joints.iter_mut().zip(&self.spans) {
            for row in span.clone() {
                joint.impulse += rows.terms[rows.term_range(row).start].linear * impulses[row];
            }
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
    let window = |rate: f64, at_low: bool, at_high: bool| {
        let is_equality = low == high;
        (
            if at_low || is_equality { rate * (low - value) } else { f64::NEG_INFINITY },
            if at_high || is_equality { rate * (high - value) } else { f64::INFINITY },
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
        (Softness::Spring { stiffness, damping }, _) => (stiffness, damping + stiffness * step),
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
