//! Which bodies and pairs take part in a frame, and in what way.

use super::Solver;
use super::drift::Watch;
use crate::collision::{Mode, Response};

/// A pair's part in the present frame.
#[derive(Clone, Copy, Default)]
pub struct Duty {
    is_enlisted: bool,
    /// It moves fast enough to be looked at again between steps.
    is_lively: bool,
    /// It must be, whether it has moved or not.
    is_due: bool,
    /// It touched before this frame, or may have in it.
    is_close: bool,
    /// Its place among the watches.
    watch: Option<u32>,
}

impl Solver<'_> {
    /// Starts the frame with these pairs.
    pub(super) fn enlist_all(&mut self, pairs: Vec<usize>) {
        self.lively.clear();
        self.duties = vec![Duty::default(); self.collisions.pair_count()];
        pairs.iter().for_each(|&pair| self.duties[pair].is_enlisted = true);
        self.pairs = pairs;
    }

    /// The pairs that stage 9 must look at.
    pub(super) fn close_pairs(&self) -> Vec<usize> {
        self.pairs.iter().copied().filter(|&pair| self.duties[pair].is_close || self.duties[pair].is_lively).collect()
    }

    /// Takes a pair into the frame, once. Returns whether it is new to it.
    pub(super) fn enlist(&mut self, pair: usize) -> bool {
        self.duties.resize(self.duties.len().max(self.collisions.pair_count()), Duty::default());
        let is_new = !std::mem::replace(&mut self.duties[pair].is_enlisted, true);
        if is_new {
            self.pairs.push(pair);
            self.collisions[pair].forget_touch();
        }
        is_new
    }

    pub(super) fn watch(&mut self, pair: usize, clearance: f64) {
        match self.duties[pair].watch {
            Some(index) => self.watches[index as usize].clearance = clearance,
            None if clearance == f64::INFINITY => {}
            None => {
                self.duties[pair].watch = Some(self.watches.len() as u32);
                self.watches.push(Watch { pair, slots: self.collisions[pair].slots, clearance });
            }
        }
    }

    pub(super) fn make_lively(&mut self, pair: usize, is_due: bool) {
        let duty = &mut self.duties[pair];
        duty.is_due |= is_due;
        self.lively.extend((!std::mem::replace(&mut duty.is_lively, true)).then_some(pair));
    }

    /// Wakes a body, and all that rest on it or hang from it.
    pub(super) fn wake(&mut self, slot: usize) {
        let mut pending = vec![slot];
        while let Some(slot) = pending.pop() {
            let Some((_, volume)) = self.world.volumes.at(slot).filter(|_| self.bodies[slot].is_asleep) else {
                continue;
            };
            self.bodies[slot].is_asleep = false;
            self.bodies[slot].set_step(self.step);
            self.awake.push(slot);
            pending.extend(
                volume
                    .links
                    .iter()
                    .filter_map(|&link| self.ends_of(&self.world.links[link]))
                    .flatten()
                    .map(|end| end.body),
            );
            for index in 0..self.collisions.pairs_of(slot).len() {
                let pair = self.collisions.pairs_of(slot)[index];
                pending.extend(self.collisions[pair].is_resting().then(|| self.collisions[pair].other(slot)));
                if self.enlist(pair) {
                    self.make_lively(pair, true);
                }
            }
        }
    }

    /// Looks at a pair afresh, and hands it to the contact solver or to the sweeps.
    pub(super) fn assign(&mut self, index: usize, horizon: f64) {
        let slots = self.collisions[index].slots;
        let mobility = slots.iter().map(|&slot| self.bodies[slot].inverse_mass.x).sum();
        let is_lively = self.collisions.settle(index, &self.bodies, horizon, self.step, mobility);
        self.duties[index].is_due = false;
        if is_lively {
            self.make_lively(index, false);
        }
        if self.collisions[index].is_resting() && slots.iter().any(|&slot| self.bodies[slot].is_asleep) {
            slots.into_iter().for_each(|slot| self.wake(slot));
        }
        self.contacts.seat(index, self.collisions, &self.bodies);

        let pair = &self.collisions[index];
        self.duties[index].is_close |=
            pair.is_touching || !pair.manifolds.is_empty() || !matches!(pair.response, Response::Solid(_));
        let clearance = match (pair.response, pair.mode) {
            (Response::None, _) | (_, Mode::Resting { is_watched: false, .. }) => f64::INFINITY,
            (_, Mode::Resting { .. }) => pair.slop(),
            (Response::Solid(_), Mode::Swept) => {
                let clearance = pair.clearance([&self.bodies[slots[0]].pose(), &self.bodies[slots[1]].pose()]);
                // With no manifold, whatever is this close is a hidden corner.
                if pair.manifolds.is_empty() { clearance.max(pair.slop()) } else { clearance }
            }
            (_, Mode::Swept) => 0.0,
        };
        self.watch(index, clearance + self.odometers[slots[0]] + self.odometers[slots[1]]);
    }

    /// Between steps: looks again at the pairs that were struck or have moved on.
    pub(super) fn reassign(&mut self, horizon: f64) {
        let mut next = 0;
        while let Some(&pair) = self.lively.get(next) {
            next += 1;
            if self.duties[pair].is_due || self.collisions.is_stale(pair, &self.bodies) {
                self.contacts.read_back(pair, &mut self.collisions[pair], self.time);
                self.assign(pair, horizon);
            }
        }
    }
}
