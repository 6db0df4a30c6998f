//! [`RowSystem::solve`]: an active set method for the rows' complementarity problem.
//!
//! That problem is the minimum of a convex quadratic in the impulses, each of which must keep its sign and its cap. A
//! guess of the active rows gives a linear system. If its solution would take impulses out of their ranges, those rows
//! stop at the ends of their ranges and leave the set. Otherwise it is applied, and the rows whose rates are then wrong
//! join the set.
//!
//! At first all rows that overshoot stop at once, which is quick but can cycle. After a few such rounds the impulses
//! move only as far as the first row that stops. The quadratic then falls in every round, so the method ends (Nocedal
//! and Wright 2006, "Numerical Optimization", section 16.5).

use super::{RowBounds, RowState, RowSystem, Side};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{ACTIVE_SET_TOLERANCE, BLOCK_PIVOTING_ROUNDS, MAX_ACTIVE_SET_ROUNDS};

/// The end of its range that an impulse would pass.
struct Stop {
    impulse: f64,
    state: RowState,
    /// The fraction of its change that takes it there.
    fraction: f64,
}

impl Side {
    fn sign(self) -> f64 {
        if self == Self::Low { 1.0 } else { -1.0 }
    }

    fn of(self, bounds: &RowBounds) -> f64 {
        if self == Self::Low { bounds.low } else { bounds.high }
    }
}

impl RowSystem {
    /// Changes the bodies' velocities so that all rows meet their bounds. A further call continues from the present
    /// impulses.
    pub fn solve(&mut self, bodies: &mut [Body]) {
        self.keep_possible_states(bodies);
        self.update_rates(bodies);
        self.iterate(bodies);
    }

    /// Like `solve`, where the bounds are those of the last call. `are_rates_current` says that the velocities are too.
    pub fn solve_again(&mut self, are_rates_current: bool, bodies: &mut [Body]) {
        if self.groups.iter().any(|group| self.states[group.start] == RowState::GroupCapped) {
            return self.solve(bodies);
        }
        if !are_rates_current {
            self.update_rates(bodies);
        }
        self.iterate(bodies);
    }

    /// It needs current `rates`, and leaves them so.
    fn iterate(&mut self, bodies: &mut [Body]) {
        let (mut guesses, mut is_new_guess) = (0, true);
        for round in 1..=MAX_ACTIVE_SET_ROUNDS {
            self.find_changes();
            let first_stop = self.bounded.iter().filter_map(|&row| Some(self.stop(row)?.fraction)).reduce(f64::min);
            if let Some(fraction) = first_stop {
                guesses += usize::from(std::mem::take(&mut is_new_guess));
                // Out of rounds, the whole change is taken, so that the equalities at least nearly hold.
                let fraction = if round == MAX_ACTIVE_SET_ROUNDS { 1.0 } else { fraction };
                self.stop_rows((guesses > BLOCK_PIVOTING_ROUNDS || fraction == 1.0).then_some(fraction), bodies);
                self.update_rates(bodies);
                continue;
            }
            self.apply_changes(bodies);
            self.infer_rates(bodies);
            if !self.activate_rows() {
                if !self.apply_group_caps(bodies) {
                    return;
                }
                self.update_rates(bodies);
            }
            is_new_guess = true;
        }
        self.apply_group_caps(bodies);
        self.update_rates(bodies);
    }

    /// Updates `rates` after a whole change, which has brought the active rows to their bounds.
    fn infer_rates(&mut self, bodies: &[Body]) {
        // The solve for a hub is less precise, so the next one should see what it has left.
        if self.changes.len() > self.rates.len() {
            return self.update_rates(bodies);
        }
        let RowSystem { rows, bounds, curvature, impulses, rates, states, .. } = self;
        let known = bounds.iter().zip(curvature.iter()).zip(impulses.iter());
        for (row, ((rate, state), ((bounds, curvature), impulse))) in
            rates.iter_mut().zip(states).zip(known).enumerate()
        {
            *rate = match state {
                RowState::Active(side) => side.of(bounds) - curvature - bounds.compliance * impulse,
                RowState::Inactive | RowState::Capped(_) | RowState::GroupCapped => rows.rate(row, bodies),
            };
        }
    }

    /// Takes the states of the last solve as the first guess, as far as the present bounds allow.
    fn keep_possible_states(&mut self, bodies: &mut [Body]) {
        self.bounded.clear();
        for row in 0..self.states.len() {
            let bounds = &self.bounds[row];
            let (is_equality, has_cap) = (bounds.low == bounds.high, self.has_own_cap[row] && bounds.cap.is_finite());
            if self.matrix.masses[row].is_degenerate() {
                self.states[row] = RowState::Inactive;
                continue;
            }
            if is_equality && !has_cap {
                self.states[row] = RowState::Active(Side::Low);
                continue;
            }
            self.bounded.push(row);
            self.states[row] = match self.states[row] {
                RowState::Capped(side) if has_cap && side.of(bounds).is_finite() => RowState::Capped(side),
                _ if is_equality => RowState::Active(Side::Low),
                RowState::Active(side) if side.of(bounds).is_finite() => RowState::Active(side),
                _ if self.impulses[row] > 0.0 && bounds.low.is_finite() => RowState::Active(Side::Low),
                _ if self.impulses[row] < 0.0 && bounds.high.is_finite() => RowState::Active(Side::High),
                _ => RowState::Inactive,
            };
            if let RowState::Capped(side) = self.states[row] {
                self.apply_impulse(row, side.sign() * bounds.cap - self.impulses[row], bodies);
            }
        }
    }

    /// Solves for the changes of the impulses that bring all active rows to their bounds.
    fn find_changes(&mut self) {
        let count = self.states.len();
        let mut is_stale = self.factorised.is_empty();
        self.factorised.resize(count, None);
        let (bounds, rates, curvature) = (&self.bounds[..count], &self.rates[..count], &self.curvature[..count]);
        let (impulses, changes, factorised) =
            (&self.impulses[..count], &mut self.changes[..count], &mut self.factorised[..count]);
        for (row, (state, bounds)) in self.states.iter().zip(bounds).enumerate() {
            let compliance;
            (compliance, changes[row]) = match state {
                RowState::Active(side) => (
                    Some(bounds.compliance),
                    side.of(bounds) - rates[row] - curvature[row] - bounds.compliance * impulses[row],
                ),
                RowState::Inactive | RowState::Capped(_) | RowState::GroupCapped => (None, 0.0),
            };
            if factorised[row] != compliance {
                (factorised[row], is_stale) = (compliance, true);
            }
        }
        if is_stale {
            self.matrix.sparse.factorise(&self.factorised);
        }
        self.changes[count..].fill(0.0);
        self.matrix.sparse.solve(&mut self.changes);
    }

    fn apply_changes(&mut self, bodies: &mut [Body]) {
        self.impulses.iter_mut().zip(&self.changes).for_each(|(impulse, change)| *impulse += change);
        self.matrix.apply_impulses(&self.changes, bodies);
    }

    /// Where an active row's change would take its impulse out of its range, if it would.
    #[inline]
    fn stop(&self, row: usize) -> Option<Stop> {
        let RowState::Active(side) = self.states[row] else { return None };
        let (bounds, change) = (&self.bounds[row], self.changes[row]);
        let toward = if change > 0.0 { Side::Low } else { Side::High };
        let (impulse, state) = if toward != side && bounds.low != bounds.high {
            (0.0, RowState::Inactive)
        } else if self.has_own_cap[row] {
            (toward.sign() * bounds.cap, RowState::Capped(toward))
        } else {
            return None;
        };
        let excess = (self.impulses[row] + change - impulse) * toward.sign();
        (excess * self.matrix.masses[row].inv_effective > ACTIVE_SET_TOLERANCE).then(|| Stop {
            impulse,
            state,
            fraction: ((impulse - self.impulses[row]) / change).max(0.0),
        })
    }

    /// Applies a `fraction` of the changes, and stops the rows that reach an end within it. Without a fraction, it
    /// stops all rows that would pass an end, and changes no others.
    fn stop_rows(&mut self, fraction: Option<f64>, bodies: &mut [Body]) {
        let stops: smallvec::SmallVec<[_; 8]> = (self.bounded.iter())
            .filter_map(|&row| Some((row, self.stop(row)?)))
            .filter(|(_, stop)| stop.fraction <= fraction.unwrap_or(1.0))
            .collect();
        if let Some(fraction) = fraction {
            self.changes.iter_mut().for_each(|change| *change *= fraction);
            self.apply_changes(bodies);
        }
        for (row, stop) in stops {
            self.apply_impulse(row, stop.impulse - self.impulses[row], bodies);
            (self.impulses[row], self.states[row]) = (stop.impulse, stop.state);
        }
    }

    /// Activates the rows that are beyond a bound without an impulse, or within it at their cap. Returns whether there
    /// were any.
    fn activate_rows(&mut self) -> bool {
        let mut any = false;
        for &row in &self.bounded {
            let bounds = &self.bounds[row];
            let rate = self.rates[row] + self.curvature[row] + bounds.compliance * self.impulses[row];
            let beyond = |side: Side| (side.of(bounds) - rate) * side.sign();
            let side = match self.states[row] {
                RowState::Inactive => {
                    [Side::Low, Side::High].into_iter().find(|&side| beyond(side) > ACTIVE_SET_TOLERANCE)
                }
                RowState::Capped(side) => (-beyond(side) > ACTIVE_SET_TOLERANCE).then_some(side),
                RowState::Active(_) | RowState::GroupCapped => None,
            };
            if let Some(side) = side {
                (self.states[row], any) = (RowState::Active(side), true);
            }
        }
        self.has_activated |= any;
        any
    }

    /// Holds each group of several rows that exceeds its cap at that cap. Returns whether any did.
    fn apply_group_caps(&mut self, bodies: &mut [Body]) -> bool {
        let mut any = false;
        for group in 0..self.groups.len() {
            let rows = self.groups[group].clone();
            if rows.len() == 1 || self.states[rows.start] == RowState::GroupCapped {
                continue;
            }
            let cap = self.bounds[rows.start].cap;
            let length = self.impulses[rows.clone()].iter().map(|impulse| impulse * impulse).sum::<f64>().sqrt();
            if length > cap {
                any = true;
                for row in rows {
                    self.states[row] = RowState::GroupCapped;
                    self.apply_impulse(row, self.impulses[row] * (cap / length - 1.0), bodies);
                }
            }
        }
        any
    }
}
