//! The impulses that satisfy a set of rows all at once.
//!
//! With Jacobian J and inverse masses W, impulses P change the rows' rates by A·P, where A = J·W·Jᵀ. Each row asks
//! that rate + compliance·P lies in a window, with P > 0 only at its low end and P < 0 only at its high end. A guess
//! of which rows are at an end makes that a linear system; the guess is corrected until it holds.

use super::ldl::Skyline;
use super::row::{Rows, Term};
use crate::dynamics::body::Body;
use std::collections::BTreeMap;
use std::ops::Range;

const MAX_GUESSES: usize = 16;
/// Changing all wrong guesses at once is quick but can go in circles; after this many rounds, only the worst changes.
const BOLD_GUESSES: usize = 5;

/// What a row asks of its rate in one solve.
#[derive(Clone, Copy, Debug, Default)]
pub struct Goal {
    pub low: f64,
    pub high: f64,
    /// Rate per impulse by which the row gives way.
    pub compliance: f64,
    /// The greatest impulse of its group.
    pub cap: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Slack,
    AtLow,
    AtHigh,
    /// Its impulse is held at its cap.
    Capped,
}

#[derive(Clone, Debug)]
pub struct System {
    pub rows: Rows,
    pub goals: Vec<Goal>,
    /// Added to J·v: what the curvature of a row adds to its rate over a step.
    pub curvature: Vec<f64>,
    pub impulses: Vec<f64>,
    /// The rows that share a cap.
    groups: Vec<Range<usize>>,
    /// For each dynamic body, the rows that act on it, each with the index of its term.
    incidence: BTreeMap<usize, Vec<[usize; 2]>>,
    /// W·Jᵀ, term by term.
    responses: Vec<Term>,
    /// A row that no body can follow, such as one along z in a planar world.
    is_idle: Vec<bool>,
    states: Vec<State>,
    matrix: Skyline,
    /// The compliance of each row in the present factorisation.
    factorised: Vec<Option<f64>>,
    changes: Vec<f64>,
}

impl System {
    pub fn new(rows: Rows, groups: Vec<Range<usize>>, bodies: &[Body]) -> Self {
        let count = rows.rows.len();
        let mut incidence = BTreeMap::<usize, Vec<[usize; 2]>>::new();
        let mut first: Vec<usize> = (0..count).collect();
        for (row, first) in first.iter_mut().enumerate() {
            for term in rows.term_range(row).filter(|&term| bodies[rows.terms[term].body].is_dynamic()) {
                let on_body = incidence.entry(rows.terms[term].body).or_default();
                on_body.push([row, term]);
                *first = on_body[0][0].min(*first);
            }
        }
        let mut system = Self {
            rows,
            goals: vec![Goal::default(); count],
            curvature: vec![0.0; count],
            impulses: vec![0.0; count],
            groups,
            incidence,
            responses: Vec::new(),
            is_idle: vec![false; count],
            states: vec![State::Slack; count],
            matrix: Skyline::new(first),
            factorised: Vec::new(),
            changes: vec![0.0; count],
        };
        system.assemble(bodies);
        system
    }

    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        self.incidence.keys().copied()
    }

    pub fn groups(&self) -> &[Range<usize>] {
        &self.groups
    }

    pub fn is_capped(&self, row: usize) -> bool {
        self.states[row] == State::Capped
    }

    /// The rate that a unit impulse gives a row: the inverse of the mass that it moves.
    pub fn mobility(&self, row: usize) -> f64 {
        self.matrix.diagonal(row)
    }

    /// The same without turning, if the row moves anything along. A long arm on a small body makes the full mobility
    /// huge, and says nothing of the load that the row will bear.
    pub fn base_mobility(&self, row: usize) -> f64 {
        let terms = self.rows.term_range(row);
        let linear: f64 = self.rows.terms[terms.clone()]
            .iter()
            .zip(&self.responses[terms])
            .map(|(term, response)| term.linear.dot(&response.linear))
            .sum();
        if linear > 0.0 { linear.max(1e-9 * self.mobility(row)) } else { self.mobility(row) }
    }

    /// Rebuilds A after `rows` were evaluated anew.
    pub fn assemble(&mut self, bodies: &[Body]) {
        let respond = |term: &Term| Term {
            linear: term.linear.component_mul(&bodies[term.body].inverse_mass),
            angular: bodies[term.body].inverse_inertia * term.angular,
            ..*term
        };
        self.responses.clear();
        self.responses.extend(self.rows.terms.iter().map(respond));
        self.matrix.clear();
        for on_body in self.incidence.values() {
            for (index, &[row, term]) in on_body.iter().enumerate() {
                let response = &self.responses[term];
                for &[column, other] in &on_body[..=index] {
                    let other = &self.rows.terms[other];
                    self.matrix.add(
                        row,
                        column,
                        response.linear.dot(&other.linear) + response.angular.dot(&other.angular),
                    );
                }
            }
        }
        for (row, is_idle) in self.is_idle.iter_mut().enumerate() {
            let if_free = self.rows.terms[self.rows.term_range(row)].iter().map(|term| {
                let body = &bodies[term.body];
                term.linear.norm_squared() * body.inverse_mass.x
                    + term.angular.norm_squared() * body.inverse_inertia.m33
            });
            *is_idle = self.matrix.diagonal(row) <= 1e-14 * if_free.sum::<f64>();
        }
        self.factorised.clear();
    }

    /// Changes the bodies' speeds so that all rows meet their goals. Called again, it goes on from its impulses.
    pub fn solve(&mut self, bodies: &mut [Body]) {
        for (row, goal) in self.goals.iter().enumerate() {
            let state = &mut self.states[row];
            *state = match *state {
                _ if self.is_idle[row] => State::Slack,
                _ if goal.low == goal.high => State::AtLow,
                State::AtLow | State::Capped if goal.low.is_finite() && self.impulses[row] >= 0.0 => State::AtLow,
                State::AtHigh | State::Capped if goal.high.is_finite() => State::AtHigh,
                _ => State::Slack,
            };
        }
        for round in 0..MAX_GUESSES {
            self.solve_guess(bodies);
            if !(self.correct_guess(bodies, round < BOLD_GUESSES) || self.apply_caps(bodies)) {
                return;
            }
        }
        self.apply_caps(bodies);
    }

    fn rate(&self, row: usize, bodies: &[Body]) -> f64 {
        self.rows.rate(row, bodies) + self.curvature[row] + self.goals[row].compliance * self.impulses[row]
    }

    fn solve_guess(&mut self, bodies: &mut [Body]) {
        let count = self.states.len();
        let compliance =
            |row: usize| matches!(self.states[row], State::AtLow | State::AtHigh).then_some(self.goals[row].compliance);
        if !(0..count).map(compliance).eq(self.factorised.iter().copied()) {
            self.factorised = (0..count).map(compliance).collect();
            self.matrix.factorise(|row| self.factorised[row]);
        }
        for row in 0..count {
            self.changes[row] = match self.states[row] {
                State::AtLow => self.goals[row].low - self.rate(row, bodies),
                State::AtHigh => self.goals[row].high - self.rate(row, bodies),
                State::Slack | State::Capped => 0.0,
            };
        }
        self.matrix.solve(&mut self.changes);
        (0..count).for_each(|row| self.apply(row, self.changes[row], bodies));
    }

    pub fn apply(&mut self, row: usize, impulse: f64, bodies: &mut [Body]) {
        self.impulses[row] += impulse;
        for response in &self.responses[self.rows.term_range(row)] {
            bodies[response.body].speed += response.linear * impulse;
            bodies[response.body].spin += response.angular * impulse;
        }
    }

    /// Releases rows that pull the wrong way, and engages slack ones that left their window. Returns whether any did.
    fn correct_guess(&mut self, bodies: &mut [Body], change_all: bool) -> bool {
        let mut wrong: Vec<(f64, usize, State)> = Vec::new();
        for (row, goal) in
            self.goals.iter().enumerate().filter(|(row, goal)| goal.low != goal.high && !self.is_idle[*row])
        {
            let (pull, rate) = (self.impulses[row] * self.mobility(row), self.rate(row, bodies));
            let faults = match self.states[row] {
                State::AtLow => [(-pull, State::Slack); 2],
                State::AtHigh => [(pull, State::Slack); 2],
                State::Slack => [(goal.low - rate, State::AtLow), (rate - goal.high, State::AtHigh)],
                State::Capped => continue,
            };
            wrong.extend(faults.into_iter().find(|fault| fault.0 > 1e-12).map(|(by, state)| (by, row, state)));
        }
        if !change_all {
            wrong = wrong.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).into_iter().collect();
        }
        for &(_, row, state) in &wrong {
            self.states[row] = state;
            self.apply(row, -self.impulses[row], bodies);
        }
        !wrong.is_empty()
    }

    /// Holds each group that exceeds its cap at that cap. Returns whether any did.
    fn apply_caps(&mut self, bodies: &mut [Body]) -> bool {
        let mut any = false;
        for group in 0..self.groups.len() {
            let rows = self.groups[group].clone();
            let cap = self.goals[rows.start].cap;
            let length = self.impulses[rows.clone()].iter().map(|impulse| impulse * impulse).sum::<f64>().sqrt();
            if length > cap && self.states[rows.start] != State::Capped {
                any = true;
                for row in rows {
                    self.states[row] = State::Capped;
                    self.apply(row, self.impulses[row] * (cap / length - 1.0), bodies);
                }
            }
        }
        any
    }
}
