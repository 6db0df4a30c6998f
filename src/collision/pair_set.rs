//! [`PairSet`]: the pairs of one island, which it owns while it is solved.
//!
//! `Collisions::lend` moves a pair out, and `Collisions::take_back` returns it. A pair that is far apart stays where it
//! is, *dormant*, unless its bodies travel far enough to need a copy.
//!
//! The colliders and their tree are only read meanwhile, so all islands can run at once. Within a set, bodies and pairs
//! have the island's own numbers. The bodies that the island moves are its *members*, and come first.

use super::aabb_tree::AabbTree;
use super::broad_phase::Slots;
use super::collider::Collider;
use super::motion::{Motion, MotionSource};
use super::pair::Pair;
use super::pair_entry::{ClosePairs, PairEntry, PairGraph};
use super::pair_query::PairQuery;
use super::rollback::{LentPair, ManifoldForces, ReturnedPairs, SavedState};
use super::separation_cache::CachedSeparation;
use super::state::Collisions;
use super::tuning;
use crate::base::math::map_pair;
use crate::base::parallel::{self, Lead};
use crate::geometry::Aabb;
use crate::world::World;
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::ops::Index;

pub struct PairSet<'a> {
    pub collisions: &'a Collisions,
    world: &'a World,
    /// The slot of each member.
    members: Vec<usize>,
    pub(super) pairs: Vec<LentPair>,
    /// `PairEntry::is_apart` for each pair, packed tightly.
    is_apart: Vec<bool>,
    /// The pairs of each member. It stays empty until there is a pair.
    pairs_of: Vec<SmallVec<[usize; 7]>>,
    /// The fat AABBs that members have outgrown their own with, by member, and a tree of them.
    grown: Vec<Option<Aabb>>,
    grown_tree: AabbTree,
    /// The indices in `Collisions` of the pairs that it has copied from there.
    copied: BTreeSet<usize>,
    /// This is `None` if the island cannot be rolled back.
    saved: Option<Vec<(usize, SavedState)>>,
}

impl Index<usize> for PairSet<'_> {
    type Output = Pair;

    #[inline(always)]
    fn index(&self, pair: usize) -> &Pair {
        self.pairs[pair].entry.pair()
    }
}

impl PairGraph for PairSet<'_> {
    fn pair(&self, index: usize) -> &Pair {
        &self[index]
    }

    fn bodies_of(&self, index: usize) -> [usize; 2] {
        Self::bodies_of(self, index)
    }

    fn all_pairs_of(&self, body: usize) -> ClosePairs {
        self.pairs_of(body).into()
    }

    fn close_pairs_of(&self, body: usize) -> ClosePairs {
        let mut close = ClosePairs::new();
        for &pair in self.pairs_of(body).iter().filter(|&&pair| !self.is_apart[pair]) {
            close.push(pair);
        }
        close
    }
}

impl<'a> PairSet<'a> {
    /// `body_of` gives the island's number for a slot.
    pub fn new(
        collisions: &'a Collisions,
        world: &'a World,
        members: Vec<usize>,
        mut pairs: Vec<LentPair>,
        mut body_of: impl FnMut(usize) -> usize,
    ) -> Self {
        pairs
            .iter_mut()
            .for_each(|pair| pair.bodies = map_pair(pair.entry.slots, |slot| body_of(slot as usize) as u32));
        let mut set = Self {
            collisions,
            world,
            members,
            is_apart: Vec::with_capacity(pairs.len()),
            pairs,
            pairs_of: Vec::new(),
            grown: Vec::new(),
            grown_tree: AabbTree::default(),
            copied: BTreeSet::new(),
            saved: Some(Vec::new()),
        };
        (0..set.pairs.len()).for_each(|pair| set.list(pair));
        set
    }

    #[inline]
    fn list(&mut self, pair: usize) {
        if self.pairs_of.is_empty() {
            self.pairs_of = vec![SmallVec::new(); self.members.len()];
        }
        self.is_apart.push(self.pairs[pair].entry.is_apart());
        for body in self.pairs[pair].bodies {
            self.pairs_of.get_mut(body as usize).into_iter().for_each(|list| list.push(pair));
        }
    }

    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    pub fn entry(&self, pair: usize) -> &PairEntry {
        &self.pairs[pair].entry
    }

    /// The bodies of a pair, in the order of its slots.
    #[inline(always)]
    pub fn bodies_of(&self, pair: usize) -> [usize; 2] {
        map_pair(self.pairs[pair].bodies, |body| body as usize)
    }

    pub fn other(&self, pair: usize, body: usize) -> usize {
        let bodies = self.bodies_of(pair);
        bodies[usize::from(bodies[0] == body)]
    }

    /// The pairs of a member. Other bodies have none.
    pub fn pairs_of(&self, body: usize) -> &[usize] {
        self.pairs_of.get(body).map_or(&[], |list| list)
    }

    #[inline(always)]
    pub fn colliders(&self, pair: usize) -> [&'a Collider; 2] {
        map_pair(self.pairs[pair].entry.slots, |slot| self.collisions.collider(slot as usize))
    }

    #[inline(always)]
    pub fn prefetch(&self, pair: usize, lead: Lead) {
        self.pairs[pair].entry.prefetch(lead);
    }

    pub fn query<'q>(&'q self, index: usize, bodies: &'q dyn MotionSource) -> PairQuery<'q> {
        PairQuery::new(self.collisions, self, index, bodies)
    }

    #[inline]
    pub fn set_cached_separation(&mut self, pair: usize, cached: Option<CachedSeparation>) {
        self.pairs[pair].entry.separation = cached.unwrap_or(CachedSeparation::NONE);
        self.is_apart[pair] = self.pairs[pair].entry.is_apart();
    }

    /// Keeps a copy of a pair as the frame found it, unless there is one. It must be called before a step changes it.
    pub fn save(&mut self, pair: usize) {
        let lent = &mut self.pairs[pair];
        if let Some(saved) = self.saved.as_mut().filter(|_| !std::mem::replace(&mut lent.is_saved, true)) {
            saved.push((pair, SavedState::Whole(Box::new(lent.entry.pair().clone()))));
        }
    }

    /// Spares the work of saving, for an island that is sure to stand.
    pub fn forgo_rollback(&mut self) {
        self.saved = None;
    }

    pub fn get_mut(&mut self, pair: usize) -> &mut Pair {
        self.save(pair);
        self.pairs[pair].entry.pair_mut()
    }

    /// Calls `store` on all threads for each of the `chosen` pairs, which must be in ascending order. It may change
    /// only the forces and the touch record.
    pub fn store_forces(&mut self, chosen: &[usize], store: impl Fn(usize, &mut Pair) + Sync) {
        let prefetch = |pair: &LentPair, lead| pair.entry.prefetch(lead);
        let Some(saved) = &mut self.saved else {
            let store = |position: usize, lent: &mut LentPair| store(chosen[position], lent.entry.pair_mut());
            parallel::map_selected_prefetching(&mut self.pairs, chosen, prefetch, store);
            return;
        };
        let forces = parallel::map_selected_prefetching(&mut self.pairs, chosen, prefetch, |position, lent| {
            let pair = lent.entry.pair_mut();
            let forces =
                (!lent.is_saved).then(|| SavedState::Forces(pair.manifolds.iter().map(ManifoldForces::of).collect()));
            store(chosen[position], pair);
            forces
        });
        saved.reserve(chosen.len());
        saved.extend(chosen.iter().zip(forces).filter_map(|(&pair, forces)| Some((pair, forces?))));
    }

    fn fat_aabb(&self, member: usize) -> Option<Aabb> {
        let own = || self.collisions.colliders[self.members[member]].as_ref()?.fat_aabb;
        self.grown.get(member).copied().flatten().or_else(own)
    }

    /// How far a member can move before it leaves its fat AABB, or `None` if it will leave within `duration`.
    pub fn aabb_slack(&self, member: usize, motion: &Motion, duration: f64) -> Option<f64> {
        let Some(fat_aabb) = self.fat_aabb(member) else { return Some(f64::INFINITY) };
        let swept = |duration: f64| self.collisions.swept_aabb(self.members[member], motion, duration);
        let path = swept(duration);
        (fat_aabb.slack_around(&path) >= 0.0 || !path.is_finite()).then(|| fat_aabb.slack_around(&swept(0.0)))
    }

    /// Grows a member's fat AABB around its path for the next `duration` seconds. Returns the slots of the volumes that
    /// it overlaps and has no pair with, in the order of their ids.
    pub fn grow_fat_aabb(&mut self, member: usize, motion: &Motion, duration: f64) -> Slots {
        let (slot, collisions) = (self.members[member], self.collisions);
        let path = collisions
            .swept_aabb(slot, motion, duration)
            .grown(tuning::AABB_MARGIN * collisions.collider(slot).shape.size);
        let fat_aabb = self.fat_aabb(member).map_or(path, |old| old.union(path));
        if !fat_aabb.is_finite() || collisions.is_interrupted() {
            return Slots::new();
        }
        self.grown.resize(self.members.len(), None);
        self.grown[member] = Some(fat_aabb);
        self.grown_tree.reinsert(member, fat_aabb.to_parry());
        self.grown_tree.changes += 1;
        let mut near = self.near(&fat_aabb);
        near.retain(|&mut other| {
            other != slot
                && collisions.pairs_of(slot).iter().all(|edge| edge.other() != other)
                && self.pairs_of(member).iter().all(|&pair| self.entry(pair).other(slot) != other)
        });
        near
    }

    /// The slots of the volumes whose fat AABBs overlap `aabb`, in the order of their ids. Of other islands' volumes it
    /// knows only the boxes that they began with.
    pub fn near(&self, aabb: &Aabb) -> Slots {
        let (mut near, query) = (self.collisions.near(aabb), aabb.to_parry());
        near.retain(|&mut slot| self.collisions.reaches(slot, aabb, self.world) || self.is_moving_plane(slot));
        near.extend(self.grown_tree.bvh.intersect_aabb(&query).map(|member| self.members[member as usize]));
        near.sort_unstable_by_key(|&slot| self.collisions.collider(slot).handle.id);
        near.dedup();
        near
    }

    fn is_moving_plane(&self, slot: usize) -> bool {
        let collider = self.collisions.collider(slot);
        collider.shape.is_plane() && self.world.components.kinematic_starts.get(collider.handle).is_some()
    }

    /// A number that changes whenever a member's fat AABB grows.
    pub fn growth_count(&self) -> usize {
        self.grown_tree.changes
    }

    /// Adds a pair of a member and the volume in `slot`, which is the island's body `other`. Returns its index.
    pub fn add_pair(&mut self, member: usize, slot: usize, other: usize) -> usize {
        let (own, index) = (self.members[member], self.pairs.len());
        let mut pair = LentPair::new(None, self.collisions.make_pair([own, slot], self.world), own);
        pair.bodies =
            map_pair(pair.entry.slots, |side| if side as usize == own { member as u32 } else { other as u32 });
        self.pairs.push(pair);
        self.list(index);
        index
    }

    /// Whether a pair of `Collisions` is still there, and neither lent nor copied.
    pub fn is_dormant(&self, pair: usize) -> bool {
        self.collisions.pairs[pair].pair.is_some() && !self.copied.contains(&pair)
    }

    /// Adds a copy of a dormant pair, which will replace it. `owner` is one of its slots that is in the island. Returns
    /// its index in the set.
    pub fn copy_pair(&mut self, pair: usize, owner: usize, bodies: [usize; 2]) -> usize {
        let (index, mut copy) =
            (self.pairs.len(), LentPair::new(Some(pair as u32), self.collisions.pairs[pair].clone(), owner));
        copy.bodies = map_pair(bodies, |body| body as u32);
        self.copied.insert(pair);
        self.pairs.push(copy);
        self.list(index);
        index
    }

    /// `is_close` tells the pairs that may give contact events.
    pub fn finish(mut self, is_close: impl Fn(usize) -> bool) -> ReturnedPairs {
        self.pairs.iter_mut().enumerate().for_each(|(index, pair)| pair.is_close = is_close(index));
        let grown = self.members.iter().zip(self.grown).filter_map(|(&slot, aabb)| Some((slot, aabb?))).collect();
        ReturnedPairs { pairs: self.pairs, saved: self.saved.unwrap_or_default(), grown }
    }
}
