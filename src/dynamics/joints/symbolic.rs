//! The rows of a symbolic constraint.

use super::row::{Anchor, Demand, Row, Rows, Softness, Term};
use super::{SHIVER_PHASE, SPIN_PHASE, SWING_PHASE};
use crate::dynamics::body::Body;
use crate::expr::Results;
use crate::math::Vec3;
use crate::symbolic::{Input, Program, ROW_HEAD, TERM};
use crate::world::{Constraint, Tally};
use smallvec::SmallVec;
use std::sync::Arc;

pub struct Symbolic {
    program: Arc<Program>,
    /// For each of the program's bodies: its point, and which of a row's terms it adds to.
    anchors: SmallVec<[(Anchor, usize); 2]>,
    /// Each once, in the order of the terms.
    pub bodies: SmallVec<[usize; 2]>,
    /// Its clock and variables are those of the present step's start.
    pub tally: Tally,
    /// The force in each row in the last two half steps.
    loads: SmallVec<[[f64; 2]; 3]>,
    /// The steps per second that it needs.
    pub pace: f64,
}

#[inline(always)]
fn vector(results: &Results, first: usize) -> Vec3 {
    Vec3::new(results.get(first), results.get(first + 1), results.get(first + 2))
}

/// Where a row is almost flat, its slope would have the bodies go absurdly far to undo an error. So a soft row asks for no
/// longer a way than its error, a metre, or the distance between its bodies.
fn trusted_error(error: f64, terms: &[Term], bodies: &[Body]) -> f64 {
    let movable = terms.iter().filter(|term| bodies[term.body].is_dynamic());
    let slope = movable.map(|term| term.linear.norm_squared() + term.angular.norm_squared()).sum::<f64>().sqrt();
    let apart = terms.iter().map(|term| (bodies[term.body].position - bodies[terms[0].body].position).norm());
    slope * apart.fold(error.abs().max(1.0), f64::max)
}

impl Symbolic {
    /// The frame starts at `time`, and lasts for `dt`.
    pub fn new(constraint: &Constraint, anchors: &[Anchor], [time, dt]: [f64; 2]) -> Self {
        let (program, mut bodies) = (constraint.program.clone(), SmallVec::<[usize; 2]>::new());
        let mut term_of = |body: usize| {
            bodies.iter().position(|&known| known == body).unwrap_or_else(|| (bodies.push(body), bodies.len() - 1).1)
        };
        Self {
            anchors: anchors.iter().map(|&anchor| (anchor, term_of(anchor.body))).collect(),
            bodies,
            tally: Tally::new(&program, time, constraint.values.clone()),
            loads: program.rows.iter().map(|row| [constraint.last.impulses[row.component].abs() / dt; 2]).collect(),
            pace: 0.0,
            program,
        }
    }

    #[inline(always)]
    fn read(&self, input: Input, bodies: &[Body], time: f64, values: &[f64]) -> f64 {
        match input {
            Input::Time => time,
            Input::Slot(slot) => values[slot],
            Input::Body(index, state) => {
                let (anchor, body) = (self.anchors[index].0, &bodies[self.anchors[index].0.body]);
                if anchor.local == Vec3::zeros() {
                    return state.of([&body.position, &body.speed, &body.spin], &body.rotation, body.turned);
                }
                let point = anchor.locate(bodies);
                state.of([&point.position, &point.speed, &body.spin], &body.rotation, body.turned)
            }
        }
    }

    /// The variables some time later, by the midpoint rule; `None` if they stay as they are.
    fn values_after(&self, lead: f64, bodies: &[Body], registers: &mut Vec<f64>) -> Option<SmallVec<[f64; 16]>> {
        let rates = self.program.rates.as_ref().filter(|_| lead > 0.0)?;
        let mut values = SmallVec::from_slice(&self.tally.values);
        for [taken, lasting] in [[0.0, 0.5 * lead], [0.5 * lead, lead]] {
            let results = rates.run(registers, |input| self.read(input, bodies, self.tally.time + taken, &values));
            values =
                self.tally.values.iter().enumerate().map(|(slot, value)| value + results.get(slot) * lasting).collect();
        }
        Some(values)
    }

    pub fn pass(&mut self, step: f64, bodies: &[Body], registers: &mut Vec<f64>) {
        if let Some(values) = self.values_after(step, bodies, registers) {
            self.tally.values.copy_from_slice(&values);
        }
        self.tally.time += step;
    }

    /// As they are `lead` seconds into the step. A row that is not finite there holds nothing.
    pub fn write_rows(&self, template: &Row, bodies: &[Body], lead: f64, rows: &mut Rows) {
        let mut registers = std::mem::take(&mut rows.registers);
        let moved = self.values_after(lead, bodies, &mut registers);
        let values = moved.as_deref().unwrap_or(&self.tally.values);
        let results =
            self.program.motion.run(&mut registers, |input| self.read(input, bodies, self.tally.time + lead, values));
        for (index, own) in self.program.rows.iter().enumerate() {
            let (first, start) = (index * self.program.stride(), rows.terms.len());
            let blank = |&body: &usize| Term { body, linear: Vec3::zeros(), angular: Vec3::zeros() };
            rows.terms.extend(self.bodies.iter().map(blank));
            let terms = &mut rows.terms[start..];
            for (number, &(anchor, term)) in self.anchors.iter().enumerate() {
                let (linear, mut angular) = (
                    vector(&results, first + ROW_HEAD + TERM * number),
                    vector(&results, first + ROW_HEAD + TERM * number + 3),
                );
                if anchor.local != Vec3::zeros() {
                    angular += (bodies[anchor.body].rotation * anchor.local).cross(&linear);
                }
                (terms[term].linear, terms[term].angular) =
                    (terms[term].linear + linear, terms[term].angular + angular);
            }
            let (mut value, mut low, mut high) = (results.get(first), results.get(first + 1), results.get(first + 2));
            let mut drift = results.get(first + 3) - terms.iter().map(|term| term.rate(bodies)).sum::<f64>();
            if !((value + drift).is_finite() && low <= high) {
                terms.iter_mut().for_each(|term| *term = blank(&term.body));
                (value, drift, low, high) = Default::default();
            }
            let demand =
                if own.holds_speeds { Demand::Speeds([low, high]) } else { Demand::Position { value, low, high } };
            let mut row = Row { demand, drift, ..*template };
            if row.softness != Softness::Rigid {
                row.max_error = row.max_error.min(trusted_error(row.error(), terms, bodies));
            }
            rows.push(row, []);
        }
        rows.registers = registers;
    }

    /// Adds the impulses of its rows, which start at `first`. `duration` is `None` for a blow.
    pub fn count(&mut self, rows: &Rows, first: usize, impulses: &[f64], duration: Option<f64>) {
        for (index, (own, &impulse)) in self.program.rows.iter().zip(&impulses[first..]).enumerate() {
            self.tally.impulses[own.component] += impulse;
            for (share, term) in self.tally.shares.iter_mut().zip(&rows.terms[rows.term_range(first + index)]) {
                *share = [share[0] + term.linear * impulse, share[1] + term.angular * impulse];
            }
            if let Some(duration) = duration {
                self.loads[index] = [self.loads[index][1], impulse.abs() / duration];
            }
        }
    }

    /// With a share for each of the program's bodies, where it keeps one for each term.
    pub fn report(&self) -> Tally {
        Tally { shares: self.anchors.iter().map(|&(_, term)| self.tally.shares[term]).collect(), ..self.tally.clone() }
    }

    /// Works out its pace as [`super::Joint::pace`] does, with the arms and the lengths that its rows imply: an arm is a
    /// term's angular part over its linear one, and a row's radius of curvature is its gradient over its second derivative.
    pub fn gauge(&mut self, bodies: &[Body], rows: &mut Rows, first: usize) {
        let mut registers = std::mem::take(&mut rows.registers);
        let bends = self.program.bends.as_ref().map(|bends| {
            bends.run(&mut registers, |input| self.read(input, bodies, self.tally.time, &self.tally.values))
        });
        let pull = self.bodies.iter().map(|&body| bodies[body].acc.norm_squared()).fold(0.0, f64::max).sqrt();
        // Of the rates of shiver, swing and spin, the squares.
        let (mut stiffness, mut swing, mut spin) = (0.0, 0.0f64, 0.0f64);
        for (number, &(anchor, term)) in
            self.anchors.iter().enumerate().filter(|(_, entry)| bodies[entry.0.body].is_dynamic())
        {
            let body = &bodies[anchor.body];
            // Also squares, but for `turning`, which is the acceleration that turning adds per newton.
            let (mut force, mut arm, mut turning) = (0.0, 0.0f64, 0.0f64);
            for (index, [earlier, later]) in self.loads.iter().enumerate() {
                let (Term { linear, angular, .. }, load) =
                    (&rows.terms[rows.term_range(first + index).start + term], earlier.min(*later));
                let gradient = linear.norm_squared();
                let is_slack = matches!(rows.rows[first + index].demand, Demand::Position { low, high, .. } if low < high && load == 0.0);
                if gradient < 1e-24 || is_slack {
                    continue;
                }
                force += load * load * gradient;
                arm = arm.max(angular.norm_squared() / gradient);
                turning = turning.max(angular.dot(&(body.inverse_inertia * angular)) / gradient);
                if self.program.rows[index].holds_speeds {
                    swing = swing.max(body.spin.norm_squared());
                }
                let bend = bends.as_ref().map_or(0.0, |bends| bends.get(index * self.anchors.len() + number));
                if bend > 0.0 && bend.is_finite() {
                    let apart = self
                        .bodies
                        .iter()
                        .map(|&other| (body.speed - bodies[other].speed).norm_squared())
                        .fold(0.0, f64::max);
                    let speed = if self.bodies.len() > 1 { apart } else { body.speed.norm_squared() };
                    stiffness += load * bend.sqrt() * body.inverse_mass.x;
                    swing = swing.max(pull * (bend / gradient).sqrt()).max(speed * bend / gradient);
                }
            }
            if turning > 0.01 * body.inverse_mass.x {
                let (share, arm) = (turning / (turning + body.inverse_mass.x), arm.sqrt());
                stiffness += force.sqrt() * turning / arm;
                swing = swing.max(pull * share / arm).max(share * share * body.spin.norm_squared());
            }
            spin = spin.max(body.spin.norm_squared());
        }
        rows.registers = registers;
        self.pace =
            ((2.0 * stiffness).sqrt() / SHIVER_PHASE).max(swing.sqrt() / SWING_PHASE).max(spin.sqrt() / SPIN_PHASE);
    }
}
