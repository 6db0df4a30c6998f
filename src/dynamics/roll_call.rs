//! Which bodies and pairs take part in a frame, and in what way.

use super::Solver;
use super::body::Body;
use super::contacts::Claim;
use super::drift::Watch;
use super::joints::Mechanism;
use crate::collision::{Lull, Mode, Outlook, Response, Settled};
use crate::math::both;
use crate::parallel;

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

/// What a body's motion promises as the frame begins.
#[derive(Clone, Copy)]
struct Prospect {
    /// How far its surface goes in the frame, at its present speeds.
    travel: f64,
    /// The length of its acceleration from outside forces.
    pull: f64,
}

impl Prospect {
    fn of(body: &Body, dt: f64) -> Self {
        Self { travel: body.pace() * dt, pull: body.acc.norm() }
    }
}

/// What a look at a pair came to.
struct Verdict {
    slots: [u32; 2],
    is_lively: bool,
    is_close: bool,
    /// Whether it rests, with a body that is asleep.
    wakes: bool,
    /// How far its bodies can travel before they may meet.
    clearance: f64,
    claim: Claim,
    lull: Option<Lull>,
}

impl Verdict {
    #[inline(always)]
    fn new(Settled { pair, is_lively }: Settled, bodies: &[Body]) -> Self {
        let [a, b] = [&bodies[pair.slots[0]], &bodies[pair.slots[1]]];
        let clearance = match (pair.response, pair.mode) {
            (Response::None, _) | (_, Mode::Resting { is_watched: false, .. }) => f64::INFINITY,
            (_, Mode::Resting { .. }) => pair.slop(),
            (Response::Solid(_), Mode::Swept) => {
                let clearance = pair.clearance([&a.pose(), &b.pose()]);
                // With no manifold, whatever is this close is a hidden corner.
                if pair.manifolds.is_empty() { clearance.max(pair.slop()) } else { clearance }
            }
            (_, Mode::Swept) => 0.0,
        };
        Self {
            slots: [pair.slots[0] as u32, pair.slots[1] as u32],
            is_lively,
            is_close: pair.is_touching || !pair.manifolds.is_empty() || !matches!(pair.response, Response::Solid(_)),
            wakes: pair.is_resting() && (a.is_asleep || b.is_asleep),
            clearance,
            claim: Claim::of(pair, bodies),
            lull: Lull::of(pair, clearance),
        }
    }
}

impl Solver<'_> {
    /// Finds the pairs of the bodies that move or were changed, and starts the frame with them. Returns the greatest
    /// load on a solid pair, as its acceleration over its size.
    pub(super) fn enlist_all(&mut self) -> Option<f64> {
        let disturbed = self.world.volumes.active().filter(|(_, volume)| volume.is_disturbed);
        let mut stirred = self.movers();
        stirred.extend(disturbed.map(|(handle, _)| handle.slot as usize));
        stirred.sort();
        stirred.dedup();

        let (bodies, dt) = (&self.bodies, self.dt);
        let mut prospects = vec![None; bodies.len()];
        let own = parallel::map(&stirred, |&slot| Prospect::of(&bodies[slot], dt));
        stirred.iter().zip(own).for_each(|(&slot, prospect)| prospects[slot] = Some(prospect));
        // Links move their bodies to where they hold, which no mileage counts.
        let linked = self.mechanisms.iter().flat_map(Mechanism::bodies);
        for slot in linked.chain(self.islands.iter().flat_map(|island| island.linked_guests())) {
            prospects[slot].iter_mut().for_each(|prospect| prospect.travel = f64::INFINITY);
        }
        let travel = |slot: usize| prospects[slot].map_or(0.0, |prospect| prospect.travel);
        let pull = |slot: usize| prospects[slot].map_or_else(|| bodies[slot].acc.norm(), |prospect| prospect.pull);

        let may_leave = |&slot: &usize| self.collisions.known_leeway(slot) <= travel(slot) + 0.5 * pull(slot) * dt * dt;
        let roaming: Vec<usize> = stirred.iter().copied().filter(may_leave).collect();
        self.collisions.find_pairs(&roaming, bodies, dt, self.world);

        self.lively.clear();
        self.duties = vec![Duty::default(); self.collisions.pair_count()];
        for &slot in &stirred {
            self.leashes[slot] = self.collisions.known_leeway(slot);
            self.collisions.pairs_of(slot).iter().for_each(|&pair| self.duties[pair].is_enlisted = true);
        }
        let parts = parallel::map_ranges(self.duties.len(), |range| {
            let (mut due, mut lulled, mut heaviest) = (Vec::new(), Vec::with_capacity(range.len()), f64::NEG_INFINITY);
            for pair in range.filter(|&pair| self.duties[pair].is_enlisted) {
                let Some((lull, clearance)) = self.collisions.lull(pair, travel) else {
                    due.push(pair);
                    continue;
                };
                let slots = both(lull.slots, |slot| slot as usize);
                heaviest = heaviest.max(pull(slots[0]).max(pull(slots[1])) / lull.size);
                lulled.push(Watch { pair, slots, clearance });
            }
            (due, lulled, heaviest)
        });
        let heaviest = parts.iter().map(|part| part.2).fold(f64::NEG_INFINITY, f64::max);
        self.pairs.clear();
        for (mut due, mut lulled, _) in parts {
            self.pairs.append(&mut due);
            self.watches.append(&mut lulled);
        }
        self.watches.iter().zip(0..).for_each(|(watch, place)| self.duties[watch.pair].watch = Some(place));
        let loads = self.collisions.open_pairs(&self.pairs, |pair| {
            let is_solid = matches!(pair.response, Response::Solid(_));
            if is_solid { pull(pair.slots[0]).max(pull(pair.slots[1])) / pair.size } else { f64::NEG_INFINITY }
        });
        Some(loads.into_iter().fold(heaviest, f64::max)).filter(|&load| load >= 0.0)
    }

    /// The pairs that stage 9 must look at, in ascending order.
    pub(super) fn close_pairs(&self) -> Vec<usize> {
        (0..self.duties.len()).filter(|&pair| self.duties[pair].is_close || self.duties[pair].is_lively).collect()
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

    pub(super) fn watch(&mut self, pair: usize, slots: [usize; 2], clearance: f64) {
        match self.duties[pair].watch {
            Some(index) => self.watches[index as usize].clearance = clearance,
            None if clearance == f64::INFINITY => {}
            None => {
                self.duties[pair].watch = Some(self.watches.len() as u32);
                self.watches.push(Watch { pair, slots, clearance });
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
            self.has_limits |= self.bodies[slot].is_limited();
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

    /// Looks at these pairs afresh, which ascend, and hands each to the contact solver or to the sweeps.
    fn assign(&mut self, pairs: &[usize], horizon: f64) {
        let (outlook, bodies) = (Outlook { horizon, step: self.step }, &self.bodies);
        let verdicts = self.collisions.settle(pairs, bodies, outlook, |settled| Verdict::new(settled, bodies));
        let verdicts = || pairs.iter().zip(&verdicts).filter_map(|(&pair, verdict)| Some((pair, verdict.as_ref()?)));
        let mut contacts = std::mem::take(self.contacts);
        parallel::side_by_side(
            pairs.len(),
            || verdicts().for_each(|(pair, verdict)| contacts.seat(pair, &verdict.claim)),
            || self.note(verdicts(), horizon),
        );
        *self.contacts = contacts;
    }

    /// Takes in all of the verdicts but their claims.
    fn note<'v>(&mut self, verdicts: impl Iterator<Item = (usize, &'v Verdict)>, horizon: f64) {
        for (pair, verdict @ Verdict { slots: [a, b], .. }) in verdicts {
            let (duty, [a, b]) = (&mut self.duties[pair], [*a as usize, *b as usize]);
            (duty.is_due, duty.is_close) = (false, duty.is_close || verdict.is_close);
            if verdict.is_lively {
                self.make_lively(pair, false);
            }
            if verdict.wakes {
                [a, b].into_iter().for_each(|slot| self.wake(slot));
            }
            self.collisions.set_lull(pair, verdict.lull.filter(|_| horizon == self.dt));
            self.watch(pair, [a, b], verdict.clearance + self.odometers[a] + self.odometers[b]);
        }
    }

    /// As the frame begins. Whatever wakes brings more pairs.
    pub(super) fn assign_all(&mut self) {
        let mut done = 0;
        while done < self.pairs.len() {
            let mut wave = self.pairs[std::mem::replace(&mut done, self.pairs.len())..].to_vec();
            wave.sort_unstable();
            self.assign(&wave, self.dt);
        }
        self.contacts.fill(self.collisions, &self.bodies);
    }

    /// Between steps: looks again at the pairs that were struck or have moved on.
    pub(super) fn reassign(&mut self, horizon: f64) {
        let mut done = 0;
        while done < self.lively.len() {
            let fresh = &self.lively[std::mem::replace(&mut done, self.lively.len())..];
            let is_due = |&pair: &usize| self.duties[pair].is_due || self.collisions.is_stale(pair, &self.bodies);
            let due = fresh.iter().zip(parallel::map(fresh, is_due));
            let mut wave: Vec<usize> = due.filter_map(|(&pair, is_due)| is_due.then_some(pair)).collect();
            wave.sort_unstable();
            self.read_back(&wave);
            self.assign(&wave, horizon);
        }
        if done > 0 {
            self.contacts.fill(self.collisions, &self.bodies);
        }
    }

    /// Leaves what the next frame must know in order to pass over the pairs that stay apart.
    pub(super) fn note_mileages(&mut self) {
        self.movers().into_iter().for_each(|slot| self.collisions.add_mileage(slot, self.odometers[slot]));
        self.lively.iter().for_each(|&pair| self.collisions.set_lull(pair, None));
    }

    pub(super) fn read_back(&mut self, pairs: &[usize]) {
        let (contacts, time) = (&*self.contacts, self.time);
        self.collisions.change_pairs(pairs, |index, pair| contacts.read_back(index, pair, time));
    }
}
