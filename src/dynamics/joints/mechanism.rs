//! Joints that hang together, stepped by RATTLE.
//!
//! The first half of a step finds the impulses after which the drift ends on the constraints, by Newton's method with
//! the Jacobian of the step's start. The second half finds those that leave the speeds along the constraints. Neither
//! does any work, so a pendulum keeps its energy.

use super::Joint;
use super::row::{Demand, Group, Row, Rows, Softness};
use super::system::{Goal, System};
use crate::dynamics::LinkReport;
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

/// Following the curves adds a few percent to the kinetic energy in the middle of a step; far more means a singular pose.
const MAX_GAIN: f64 = 1.2;
/// How many times longer than its `pace` a step may be and still be stable.
const MAX_OVERRUN: f64 = 1.8;
/// In metres or radians: about the most of an error that a frame's steps undo. More would be felt as a blow.
const MISFIT: f64 = 2e-5;
const MAX_ASSEMBLY_STEPS: usize = 60;
/// In radians, for one of those steps.
const MAX_ASSEMBLY_TURN: f64 = 0.3;

pub struct Mechanism {
    pub joints: Vec<Joint>,
    /// The rows of each joint.
    spans: Vec<Range<usize>>,
    system: System,
    /// Whether the present step is too long for the motion. Its first half then only projects the speeds, which lets the
    /// joints open a little and loses energy, but can never gain any.
    is_projecting: bool,
    /// The scenery that it hangs from and that moves.
    driven: Vec<usize>,
    trial: Rows,
    saved: Vec<Body>,
    dt: f64,
}

impl Mechanism {
    pub fn new(mut joints: Vec<Joint>, bodies: &[Body], dt: f64) -> Self {
        let (mut rows, mut spans, mut groups) = (Rows::default(), Vec::new(), Vec::new());
        for joint in &mut joints {
            let start = rows.rows.len();
            joint.write_rows(bodies, 0.0, &mut rows);
            joint.symbolic_mut().into_iter().for_each(|symbolic| symbolic.gauge(bodies, &mut rows, start));
            spans.push(start..rows.rows.len());
            let mut next = start;
            for group in rows.rows[start..].chunk_by(|a, b| a.group == b.group) {
                groups.extend(group[0].cap.is_finite().then(|| next..next + group.len()));
                next += group.len();
            }
        }
        let system = System::new(rows, groups, bodies);
        let mut driven: Vec<usize> =
            joints.iter().flat_map(Joint::bodies).filter(|&body| bodies[body].is_driven).collect();
        driven.sort_unstable();
        driven.dedup();
        Self { joints, spans, system, driven, is_projecting: false, trial: Rows::default(), saved: Vec::new(), dt }
    }

    /// Those that can move.
    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.system.bodies()
    }

    pub fn is_awake(&self, bodies: &[Body]) -> bool {
        self.bodies().any(|body| bodies[body].is_moving())
    }

    pub fn reports(&self) -> impl Iterator<Item = LinkReport> {
        let report = |joint: &Joint| {
            Some(LinkReport {
                link: joint.link?,
                impulse: joint.impulse,
                turned: joint.turned(),
                tally: joint.tally(),
                is_overloaded: joint.is_overloaded,
            })
        };
        self.joints.iter().filter_map(report)
    }

    /// The steps per second that it needs.
    pub fn pace(&self, bodies: &[Body]) -> f64 {
        self.joints.iter().map(|joint| joint.pace(bodies)).fold(0.0, f64::max)
    }

    pub fn refresh(&mut self, bodies: &[Body]) {
        self.joints.iter_mut().for_each(|joint| joint.count_turns(bodies));
        Self::evaluate(&self.joints, bodies, 0.0, &mut self.system.rows);
        for (joint, span) in self.joints.iter_mut().zip(&self.spans) {
            joint
                .symbolic_mut()
                .into_iter()
                .for_each(|symbolic| symbolic.gauge(bodies, &mut self.system.rows, span.start));
        }
        self.system.assemble(bodies);
    }

    /// Its rows are as stiff as suits a frame of this length.
    pub fn set_frame(&mut self, dt: f64) {
        self.dt = dt;
    }

    /// Moves the bodies to where their rigid joints hold, if a script put them elsewhere, without changing their speeds.
    /// Left to the step, the same error would fling them.
    pub fn assemble(&mut self, bodies: &mut [Body]) {
        let misfit = |rows: &Rows| {
            rows.rows.iter().filter(|row| row.is_binding()).map(|row| row.error() * row.error()).sum::<f64>().sqrt()
        };
        if self.system.rows.rows.iter().all(|row| !row.is_binding() || row.error().abs() < MISFIT) {
            return;
        }
        let speeds: Vec<_> = self
            .bodies()
            .chain(self.driven.iter().copied())
            .map(|body| (body, bodies[body].speed, bodies[body].spin))
            .collect();
        // Levenberg and Marquardt: a step that makes it worse is taken back, and the rows give way more in the next.
        let (mut best, mut give) = (misfit(&self.system.rows), 1e-6);
        for _ in 0..MAX_ASSEMBLY_STEPS {
            speeds.iter().for_each(|&(body, ..)| (bodies[body].speed, bodies[body].spin) = Default::default());
            let before: Vec<Body> = self.bodies().map(|body| bodies[body].clone()).collect();
            for index in 0..self.system.goals.len() {
                let row = &self.system.rows.rows[index];
                let (low, high) = match row.demand {
                    Demand::Position { value, low, high } if row.is_binding() => {
                        (low - value + row.drift, high - value + row.drift)
                    }
                    _ => (f64::NEG_INFINITY, f64::INFINITY),
                };
                self.system.goals[index] =
                    Goal { low, high, compliance: give * self.system.base_mobility(index), cap: f64::INFINITY };
            }
            self.system.impulses.fill(0.0);
            self.system.solve(bodies);
            let share =
                (MAX_ASSEMBLY_TURN / self.bodies().map(|body| bodies[body].spin.norm()).fold(0.0, f64::max)).min(1.0);
            self.bodies().for_each(|body| bodies[body].drift(share));
            self.refresh(bodies);
            let now = misfit(&self.system.rows);
            let is_done = now < 1e-4 * MISFIT || (now < best && now > 0.9999 * best) || give > 1e2;
            if now < best {
                (best, give) = (now, (0.1 * give).max(1e-6));
            } else {
                give *= 30.0;
                self.bodies().zip(before).for_each(|(body, saved)| bodies[body] = saved);
                self.refresh(bodies);
            }
            if is_done {
                break;
            }
        }
        speeds.into_iter().for_each(|(body, speed, spin)| (bodies[body].speed, bodies[body].spin) = (speed, spin));
        self.system.impulses.fill(0.0);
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
        Self::evaluate(&self.joints, bodies, 0.0, &mut own);
        for (index, row) in own.rows.iter().enumerate() {
            let (rate, pressed) = (own.rate(index, bodies), self.system.impulses[index]);
            let (holds_low, holds_high) = match row.demand {
                Demand::Speeds([low, high]) if low != high => {
                    (rate <= low || pressed > 0.0, rate >= high || pressed < 0.0)
                }
                Demand::Speeds(_) => (true, true),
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
            joint.symbolic_mut().into_iter().for_each(|symbolic| symbolic.count(rows, span.start, impulses, None));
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

    fn evaluate(joints: &[Joint], bodies: &[Body], lead: f64, rows: &mut Rows) {
        rows.clear();
        joints.iter().for_each(|joint| joint.write_rows(bodies, lead, rows));
    }

    /// Sets the goals of one half of a step. The second half first moves on to the new positions.
    pub fn open(&mut self, bodies: &[Body], half: Half, step: f64) {
        if half == Half::Second {
            self.joints.iter_mut().for_each(|joint| joint.time_left -= step);
            let symbolics = self.joints.iter_mut().filter_map(Joint::symbolic_mut);
            symbolics.for_each(|symbolic| symbolic.pass(step, bodies, &mut self.trial.registers));
            self.refresh(bodies);
        }
        self.is_projecting = half == Half::First && self.pace(bodies) * step > MAX_OVERRUN;
        for row in 0..self.system.goals.len() {
            let was_pressed = self.system.impulses[row];
            let mobilities = [self.system.mobility(row), self.system.base_mobility(row)];
            self.system.goals[row] = goal(&self.system.rows.rows[row], mobilities, half, was_pressed, step, self.dt);
        }
        self.system.impulses.fill(0.0);
        self.system.curvature.fill(0.0);
    }

    pub fn solve(&mut self, bodies: &mut [Body], half: Half, step: f64) {
        self.system.solve(bodies);
        if half == Half::Second || self.is_projecting {
            return;
        }
        let energy = |mechanism: &Self, bodies: &[Body]| {
            mechanism.bodies().map(|body| bodies[body].kinetic_energy()).sum::<f64>()
        };
        let mass: f64 = self.bodies().map(|body| 1.0 / bodies[body].inverse_mass.x).sum();
        let allowed = MAX_GAIN * energy(self, bodies) + mass * (4.0 * MISFIT / self.dt).powi(2);
        if !(self.follow_curves(bodies, step) && energy(self, bodies) <= allowed + self.driven_energy()) {
            self.is_projecting = true;
            self.system.curvature.fill(0.0);
            self.system.solve(bodies);
        }
    }

    /// What rows that move by themselves may add to the energy, by gathering speed within the last trial drift.
    fn driven_energy(&self) -> f64 {
        let of_row = |row: usize| {
            let (gain, mobility) =
                (self.trial.rows[row].drift - self.system.rows.rows[row].drift, self.system.mobility(row));
            if gain.abs() > 1e-12 && mobility > 0.0 { gain * gain / mobility } else { 0.0 }
        };
        4.0 * (0..self.system.goals.len()).map(of_row).sum::<f64>()
    }

    /// Newton's method, for a drift that ends on the constraints. Returns false if it runs away.
    fn follow_curves(&mut self, bodies: &mut [Body], step: f64) -> bool {
        let (mut last_miss, most) = (f64::INFINITY, 2.0 * MISFIT * step / self.dt);
        for _ in 0..MAX_NEWTON_STEPS {
            self.try_drift(bodies, step);
            let System { rows, curvature, .. } = &mut self.system;
            let bend = |index: usize| {
                let row = &rows.rows[index];
                let undone = if row.is_binding() { row.error().clamp(-most, most) } else { 0.0 };
                match row.demand {
                    Demand::Position { value, .. } => {
                        (self.trial.rows[index].value() - value + undone) / step - rows.rate(index, bodies)
                    }
                    // Held in the middle of the step, it does no work.
                    Demand::Speeds(_) => 0.5 * (self.trial.rate(index, bodies) - rows.rate(index, bodies)),
                    Demand::Speed(_) => 0.0,
                }
            };
            let miss = (0..curvature.len()).map(|row| (bend(row) - curvature[row]).abs() * step).fold(0.0, f64::max);
            if miss < NEWTON_TOLERANCE || miss >= last_miss {
                return miss < MISFIT;
            }
            last_miss = miss;
            curvature.iter_mut().enumerate().for_each(|(row, curvature)| *curvature = bend(row));
            self.system.solve(bodies);
        }
        true
    }

    /// Evaluates the rows where the bodies would be after a drift, and puts the bodies back.
    fn try_drift(&mut self, bodies: &mut [Body], step: f64) {
        self.saved.clear();
        for body in self.system.bodies().chain(self.driven.iter().copied()) {
            self.saved.push(bodies[body].clone());
            bodies[body].drift(step);
        }
        Self::evaluate(&self.joints, bodies, step, &mut self.trial);
        self.system
            .bodies()
            .chain(self.driven.iter().copied())
            .zip(self.saved.drain(..))
            .for_each(|(body, saved)| bodies[body] = saved);
    }

    /// Adds the impulses of the half step to each joint's total.
    pub fn close(&mut self, step: f64) {
        let System { rows, impulses, .. } = &self.system;
        for (joint, span) in self.joints.iter_mut().zip(&self.spans) {
            let impulse: Vec3 =
                span.clone().map(|row| rows.terms[rows.term_range(row).start].linear * impulses[row]).sum();
            joint.impulse += impulse;
            joint
                .symbolic_mut()
                .into_iter()
                .for_each(|symbolic| symbolic.count(rows, span.start, impulses, Some(0.5 * step)));
            joint.recent_forces = [joint.recent_forces[1], impulse.norm() * 2.0 / step];
            joint.is_overloaded |=
                span.clone().any(|row| rows.rows[row].group != Group::Motor && self.system.is_capped(row));
        }
    }
}

/// A soft row obeys F = −k·C − d·C′, where C is its error and F acts for half a step h. So C′ + (k/d)·C + 2P/(d·h) = 0
/// for its impulse P. Adding k·h to the damping d makes that implicit; it is added as far as stability needs it.
fn goal(row: &Row, [mobility, base_mobility]: [f64; 2], half: Half, was_pressed: f64, step: f64, dt: f64) -> Goal {
    let cap = row.cap * 0.5 * step;
    let rigid = (base_mobility * 2.0 * (dt / (RIGID_PHASE * step)).powi(2)).max(1e-12 * mobility);
    let (value, low, high) = match row.demand {
        Demand::Speed(speed) => return Goal { low: speed, high: speed, compliance: rigid, cap },
        Demand::Speeds([low, high]) => return Goal { low, high, compliance: rigid, cap },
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
            // A row with a cap pulls back as hard as that lets it; any other has its error undone by Newton's method.
            let value = if row.is_binding() { value - row.error() } else { value };
            return Goal { low: (low - value) / step, high: (high - value) / step, compliance: rigid, cap };
        }
        (Softness::Rigid, Half::Second) => {
            // It has given way to its load already, and must not go on doing so; but a stop must not spring back.
            let most = if low == high { f64::INFINITY } else { MISFIT / dt };
            let given = (rigid * was_pressed).clamp(-most, most);
            let (low, high) = window(0.0, was_pressed > 0.0 || value <= low, was_pressed < 0.0 || value >= high);
            return Goal { low: low + given, high: high + given, compliance: rigid, cap };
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
