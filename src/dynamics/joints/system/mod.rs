//! [`RowSystem`] finds the impulses that satisfy a set of rows all at once.
//!
//! With Jacobian J and inverse masses W, impulses P change the rows' rates by A·P, where A = J·W·Jᵀ. Each row asks that
//! rate + compliance·P lies between two bounds, with P > 0 only at the lower bound and P < 0 only at the upper one,
//! unless P has reached its cap. That is a linear complementarity problem, which `active_set.rs` solves. `matrix.rs`
//! builds A, and `ldl.rs` factorises it.

mod active_set;
mod elimination;
mod ldl;
mod matrix;
#[cfg(test)]
mod tests;

use super::row::Rows;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::JOINT_TOLERANCE;
pub use matrix::RowMass;
use matrix::RowMatrix;
use std::ops::Range;

/// What a row asks of its rate in one solve.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowBounds {
    pub low: f64,
    pub high: f64,
    /// The rate by which the row gives way for each unit of impulse.
    pub compliance: f64,
    /// The greatest impulse of its group.
    pub cap: f64,
}

/// The bound that a row holds against. Its impulse is positive at the lower one, and negative at the upper one.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Low,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RowState {
    /// Its rate is between its bounds, and it has no impulse.
    Inactive,
    /// Its rate is at a bound.
    Active(Side),
    /// Its rate is beyond a bound, and its impulse is at its own cap.
    Capped(Side),
    /// The impulses of its group are held at their common cap.
    GroupCapped,
}

#[derive(Clone, Debug)]
pub struct RowSystem {
    pub rows: Rows,
    pub bounds: Vec<RowBounds>,
    /// For each row, what the curvature of its constraint adds to the rate J·v, on average over a step.
    pub curvature: Vec<f64>,
    pub impulses: Vec<f64>,
    /// The rates of the rows, as of the last solve or `update_rates`.
    pub rates: Vec<f64>,
    pub matrix: RowMatrix,
    /// Whether any row has joined the active set since the system was made.
    pub has_activated: bool,
    /// The rows that share a cap, and each row that has a cap of its own.
    groups: Vec<Range<usize>>,
    has_own_cap: Vec<bool>,
    states: Vec<RowState>,
    /// The rows whose state can change in the present solve.
    bounded: Vec<usize>,
    /// The compliance of each row in the present factorisation, or `None` for a row that it leaves out.
    factorised: Vec<Option<f64>>,
    /// The changes of the impulses that would satisfy the active rows.
    changes: Vec<f64>,
}

impl RowSystem {
    pub fn new(rows: Rows, groups: Vec<Range<usize>>, bodies: &[Body]) -> Self {
        let (count, matrix) = (rows.rows.len(), RowMatrix::new(&rows, bodies));
        let mut has_own_cap = vec![false; count];
        groups.iter().for_each(|group| has_own_cap[group.start] = group.len() == 1);
        // A limit that is reached most likely bears a load, and a right first guess saves a factorisation.
        let states = rows.rows.iter().map(|row| match row.distances_to_bounds() {
            [to_low, _] if to_low < JOINT_TOLERANCE => RowState::Active(Side::Low),
            [_, to_high] if to_high < JOINT_TOLERANCE => RowState::Active(Side::High),
            _ => RowState::Inactive,
        });
        let mut system = Self {
            states: states.collect(),
            rows,
            bounds: vec![RowBounds::default(); count],
            curvature: vec![0.0; count],
            impulses: vec![0.0; count],
            rates: vec![0.0; count],
            changes: vec![0.0; matrix.unknown_count()],
            matrix,
            has_activated: false,
            groups,
            has_own_cap,
            bounded: Vec::new(),
            factorised: Vec::with_capacity(count),
        };
        system.assemble(bodies);
        system
    }

    pub fn groups(&self) -> &[Range<usize>] {
        &self.groups
    }

    pub fn is_capped(&self, row: usize) -> bool {
        matches!(self.states[row], RowState::Capped(_) | RowState::GroupCapped)
    }

    /// Rebuilds A after `rows` were evaluated anew.
    pub fn assemble(&mut self, bodies: &[Body]) {
        self.matrix.assemble(&self.rows, bodies);
        self.factorised.clear();
    }

    pub fn update_rates(&mut self, bodies: &[Body]) {
        self.matrix.rates(&self.rows, bodies, &mut self.rates);
    }

    pub fn apply_impulse(&mut self, row: usize, impulse: f64, bodies: &mut [Body]) {
        self.impulses[row] += impulse;
        self.matrix.apply_impulse(self.rows.term_range(row), impulse, bodies);
    }
}
