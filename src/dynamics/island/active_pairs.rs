//! Keeps an island's pairs up to date, and hands each to the contact solver or to CCD.
//!
//! A frame begins with `IslandSolver::update_all_pairs`. Between steps, `IslandSolver::update_fast_pairs` updates only
//! the pairs that were hit or have moved far.

use super::body_table::BodyTable;
use super::context::FrameContext;
use super::graph::NodeKind;
use super::pair_flags::PairFlags;
use super::solver::IslandSolver;
use crate::base::parallel::{self, Lead};
use crate::collision::{CachedSeparation, ContactMode, Motion, Response, StepTiming, UpdatedPair};
use crate::dynamics::ccd::SweptPair;
use crate::dynamics::contacts::ConstraintRequest;
use std::ops::Range;

/// What the solver needs from a pair whose contacts were updated. It is computed on all threads, and applied in order.
struct PairUpdate {
    is_fast: bool,
    is_close: bool,
    /// Whether the pair is a resting contact with a sleeping body, which must then wake.
    wakes: bool,
    /// The sum of its bodies' motion bounds at which they may meet.
    contact_bound: f64,
    request: ConstraintRequest,
    separation: CachedSeparation,
}

impl PairUpdate {
    #[inline(always)]
    fn new(UpdatedPair { pair, bodies: own, is_fast }: UpdatedPair, table: &BodyTable) -> Self {
        let bodies = &table.list;
        let [a, b] = [&bodies[own[0]], &bodies[own[1]]];
        let clearance = match (pair.response, pair.mode) {
            (Response::None, _) | (_, ContactMode::Resting { is_watched: false, .. }) => f64::INFINITY,
            (_, ContactMode::Resting { .. }) => pair.slop(),
            (Response::Solid(_), ContactMode::Swept) => {
                let clearance = pair.clearance([&a.pose(), &b.pose()]);
                // Anything this close that has no manifold is a hidden internal edge, and need not be swept at once.
                if pair.manifolds.is_empty() { clearance.max(pair.slop()) } else { clearance }
            }
            (_, ContactMode::Swept) => 0.0,
        };
        let contact_bound = clearance + table.motion_bounds[own[0]] + table.motion_bounds[own[1]];
        Self {
            is_fast,
            is_close: pair.is_touching || !pair.manifolds.is_empty() || !matches!(pair.response, Response::Solid(_)),
            wakes: pair.is_resting() && (a.is_asleep || b.is_asleep),
            contact_bound,
            request: ConstraintRequest::of(pair, own, bodies),
            separation: CachedSeparation::of(pair, contact_bound),
        }
    }
}

impl IslandSolver<'_> {
    /// Updates the pairs as the frame begins.
    pub(super) fn update_all_pairs(&mut self) {
        if self.pairs.count() > 0 {
            let all: Vec<usize> = (0..self.pairs.count()).collect();
            self.update_pairs(&all, StepTiming { horizon: self.dt(), step: self.step, is_first: true });
        }
    }

    /// Brings in a dormant pair, which CCD then sweeps. `owner` is the slot of a body that it belongs to.
    fn activate_pair(&mut self, pair: usize, owner: usize) {
        if self.pairs.is_dormant(pair) {
            let bodies = self.context.collisions.entry(pair).slots.map(|slot| self.bodies.index_of(slot as usize));
            let index = self.pairs.copy_pair(pair, owner, bodies);
            self.pair_flags.push(PairFlags::default());
            self.set_contact_bound(index, f64::NEG_INFINITY);
        }
    }

    /// Activates the pairs that `chosen` lists with the slots of their owners, in the order of their volumes' ids.
    fn activate_pairs(&mut self, mut chosen: Vec<(usize, usize)>) {
        let FrameContext { collisions, graph, .. } = self.context;
        chosen
            .sort_unstable_by_key(|&(pair, _)| collisions.entry(pair).slots.map(|slot| graph.nodes[slot as usize].id));
        chosen.into_iter().for_each(|(pair, owner)| self.activate_pair(pair, owner));
    }

    /// Activates the dormant pairs whose bodies may have travelled far enough to meet.
    pub fn activate_near_pairs(&mut self) {
        let (bounds, slots) = (&self.bodies.motion_bounds, &self.bodies.slots);
        let mut near = Vec::new();
        for dormant in &mut self.sweeps.dormant {
            let [owner, other] = dormant.bodies.map(|body| body as usize);
            if bounds[owner] + bounds[other] >= dormant.contact_bound {
                dormant.contact_bound = f64::INFINITY;
                near.push((dormant.pair as usize, slots[owner]));
            }
        }
        if !near.is_empty() {
            self.activate_pairs(near);
        }
    }

    /// Activates all pairs of a member whose path has changed at a stroke.
    pub fn activate_pairs_of(&mut self, member: usize) {
        let slot = self.bodies.slots[member];
        let own = self.context.collisions.pairs_of(slot).iter().map(|edge| (edge.pair(), slot));
        self.activate_pairs(own.filter(|&(pair, _)| self.pairs.is_dormant(pair)).collect());
    }

    /// Between steps, updates the fast pairs that were hit or whose manifolds have become stale. `horizon` is the time
    /// that is left of the frame.
    pub fn update_fast_pairs(&mut self, horizon: f64) {
        if self.fast_pairs.is_empty() {
            return;
        }
        let due_among = |range: Range<usize>| {
            let is_due = |&(position, &pair): &(usize, &usize)| {
                self.fast_pairs.get(position + 8).into_iter().for_each(|&later| self.pairs.prefetch(later, Lead::Far));
                self.pair_flags[pair].needs_update || self.pairs.is_stale(pair, &self.bodies.list)
            };
            range.clone().zip(&self.fast_pairs[range]).filter(is_due).map(|(_, &pair)| pair).collect::<Vec<_>>()
        };
        let mut due = parallel::map_ranges(self.fast_pairs.len(), due_among).concat();
        if !due.is_empty() {
            due.sort_unstable();
            due.iter().for_each(|&pair| self.pairs.save(pair));
            self.store_contact_impulses(&due);
            self.update_pairs(&due, StepTiming { horizon, step: self.step, is_first: false });
        }
    }

    /// Updates the contacts of `pairs`, which must be in ascending order, and hands each to the contact solver or to
    /// CCD.
    fn update_pairs(&mut self, pairs: &[usize], timing: StepTiming) {
        let bodies = &self.bodies;
        let updates = self.pairs.update_contacts(pairs, &bodies.list, timing, |pair| PairUpdate::new(pair, bodies));
        let updates = || pairs.iter().zip(&updates).filter_map(|(&pair, update)| Some((pair, update.as_ref()?)));
        let mut contacts = std::mem::take(&mut self.contacts);
        parallel::join(
            pairs.len(),
            || updates().for_each(|(pair, update)| contacts.request_lanes(pair, &update.request)),
            || updates().for_each(|(pair, update)| self.apply_update(pair, update, timing)),
        );
        self.contacts = contacts;
        self.contacts.prepare(&self.pairs, &self.bodies.list);
    }

    #[inline(always)]
    fn apply_update(&mut self, pair: usize, update: &PairUpdate, timing: StepTiming) {
        let (flags, [a, b]) = (&mut self.pair_flags[pair], self.pairs.bodies_of(pair));
        (flags.needs_update, flags.is_close) = (false, flags.is_close || update.is_close);
        if update.is_fast {
            self.mark_fast(pair, false);
        }
        if update.request.has_manifolds() {
            [a, b].into_iter().for_each(|body| self.end_free_flight(body));
        }
        if update.wakes {
            [a, b].into_iter().for_each(|body| self.disturb(body));
        }
        self.pairs.set_cached_separation(pair, timing.is_first.then_some(update.separation));
        self.set_contact_bound(pair, update.contact_bound);
    }

    /// Has the broad phase watch a body that may no longer follow the path which its fat AABB was made for.
    #[inline(always)]
    pub fn end_free_flight(&mut self, body: usize) {
        if let Some(limit) = self.sweeps.aabb_limits.get_mut(body).filter(|limit| **limit == f64::INFINITY) {
            *limit = self.context.collisions.aabb_exit_bound(self.bodies.slots[body]);
        }
    }

    /// Sets the sum of the two motion bounds from which CCD sweeps a pair.
    fn set_contact_bound(&mut self, pair: usize, contact_bound: f64) {
        match self.pair_flags[pair].ccd_index {
            Some(index) => self.sweeps.pairs[index as usize].contact_bound = contact_bound,
            None if contact_bound == f64::INFINITY => {}
            None => {
                self.pair_flags[pair].ccd_index = Some(self.sweeps.pairs.len() as u32);
                self.sweeps.pairs.push(SweptPair { pair, bodies: self.pairs.bodies_of(pair), contact_bound });
            }
        }
    }

    pub fn mark_fast(&mut self, pair: usize, needs_update: bool) {
        let flags = &mut self.pair_flags[pair];
        flags.needs_update |= needs_update;
        self.fast_pairs.extend((!std::mem::replace(&mut flags.is_fast, true)).then_some(pair));
    }

    /// Makes sure that a member's fat AABB holds its path for the next `duration` seconds, and adds the pairs that this
    /// brings. The awake bodies of other islands are left for the end of the frame, when it is known where they went.
    pub fn find_pairs_of(&mut self, member: usize, motion: &Motion, duration: f64) {
        let slack = self.pairs.aabb_slack(member, motion, duration).unwrap_or_else(|| {
            let (graph, own) = (self.context.graph, self.bodies.slots[member]);
            for slot in self.pairs.grow_fat_aabb(member, motion, duration) {
                if graph.nodes[slot].kind != NodeKind::Awake || graph.are_together([own, slot]) {
                    let pair = self.pairs.add_pair(member, slot, self.bodies.index_of(slot));
                    self.pair_flags.push(PairFlags::default());
                    self.mark_fast(pair, false);
                    self.set_contact_bound(pair, f64::NEG_INFINITY);
                }
            }
            self.pairs.aabb_slack(member, motion, 0.0).unwrap_or(0.0)
        });
        self.sweeps.aabb_limits[member] = self.bodies.motion_bounds[member] + slack;
    }

    /// Copies the contact solver's impulses into the manifolds of `pairs`, from where they will be warm started.
    pub(super) fn store_contact_impulses(&mut self, pairs: &[usize]) {
        let (contacts, time) = (&self.contacts, self.time());
        self.pairs.store_forces(pairs, |index, pair| contacts.store_impulses(index, pair, time));
    }
}
