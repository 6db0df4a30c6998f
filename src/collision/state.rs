//! `Collisions`: the colliders, pairs and caches that last from frame to frame, and access to them.
//!
//! Indexing it gives a `Pair`. The stages of collision are methods of it too, each in its own file; `mod.rs` lists
//! them.

use super::aabb_tree::AabbTree;
use super::collider::{Collider, PairEdge};
use super::contact_event::ContactEvent;
use super::pair::Pair;
use super::pair_entry::{ClosePairs, PairEntry, PairGraph};
use super::separation_cache::{CachedSeparation, SeparationCache};
use super::tuning;
use crate::base::interrupt::Interrupt;
use crate::base::math::map_pair;
use crate::base::{parallel, simd};
use crate::world::{Handle, World};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

/// All that collision keeps from frame to frame.
#[derive(Clone, Debug, Default)]
pub struct Collisions {
    /// Indexed by slot. A soft volume, or one that does not collide, has none.
    pub(super) colliders: Vec<Option<Collider>>,
    /// A pair keeps its index for as long as it exists. `free_pairs` lists the empty entries.
    pub(super) pairs: Vec<PairEntry>,
    pub(super) free_pairs: Vec<usize>,
    pub(super) aabb_tree: AabbTree,
    pub(super) separations: SeparationCache,
    pub(super) is_planar: bool,
    pub(super) is_on: bool,
    /// The contacts of pairs that were dropped while they touched. If such a pair is made again in the same frame, it
    /// resumes its contact, so that the script sees no false end and beginning.
    pub(super) ended: BTreeMap<[Handle; 2], ContactEvent>,
    /// The contacts of soft volumes in the last frame.
    pub(super) soft_contacts: BTreeMap<[Handle; 2], ContactEvent>,
    /// Each key of `soft_contacts` under both of its volumes, in ascending order.
    pub(super) soft_contacts_by_volume: Vec<(Handle, [Handle; 2])>,
    /// Once this is raised, no more pairs or contacts are found, and the frame must be abandoned.
    pub interrupt: Option<Interrupt>,
}

impl Index<usize> for Collisions {
    type Output = Pair;

    fn index(&self, pair: usize) -> &Pair {
        self.pairs[pair].pair()
    }
}

impl IndexMut<usize> for Collisions {
    fn index_mut(&mut self, pair: usize) -> &mut Pair {
        self.pairs[pair].pair_mut()
    }
}

impl PairGraph for Collisions {
    fn pair(&self, index: usize) -> &Pair {
        &self[index]
    }

    fn bodies_of(&self, index: usize) -> [usize; 2] {
        map_pair(self.pairs[index].slots, |slot| slot as usize)
    }

    fn all_pairs_of(&self, slot: usize) -> ClosePairs {
        self.pairs_of(slot).iter().map(|edge| edge.pair()).collect()
    }

    fn close_pairs_of(&self, slot: usize) -> ClosePairs {
        self.pairs_of(slot).iter().map(|edge| edge.pair()).filter(|&pair| !self.pairs[pair].is_apart()).collect()
    }
}

impl Collisions {
    #[inline]
    pub fn collider(&self, slot: usize) -> &Collider {
        self.colliders[slot].as_ref().expect("pairs hold only living colliders")
    }

    /// The fat AABB of the volume in `slot`, if it has one.
    pub fn fat_aabb(&self, slot: usize) -> Option<crate::geometry::Aabb> {
        self.colliders[slot].as_ref()?.fat_aabb
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|interrupt| interrupt.check().is_err())
    }

    /// Discards all cached results after an interruption, since some of them may be incomplete.
    pub fn invalidate(&mut self, world: &mut World) {
        self.aabb_tree = AabbTree::default();
        self.colliders.iter_mut().flatten().for_each(|collider| collider.fat_aabb = None);
        self.pairs
            .iter_mut()
            .filter_map(|entry| entry.pair.as_mut())
            .for_each(|pair| (pair.cached_distance, pair.cached_margin) = (f64::NEG_INFINITY, f64::NEG_INFINITY));
        world.mark_all_changed();
    }

    #[inline]
    pub fn entry(&self, pair: usize) -> &PairEntry {
        &self.pairs[pair]
    }

    /// Starts to load the pairs of the volume in `slot` into the cache.
    #[inline(always)]
    pub fn prefetch_pairs_of(&self, slot: usize, lead: parallel::Lead) {
        match lead {
            parallel::Lead::Far => simd::prefetch_whole(&self.colliders[slot]),
            parallel::Lead::Near => self.pairs_of(slot).iter().step_by(8).take(3).for_each(simd::prefetch_whole),
        }
    }

    /// The pairs that the volume in `slot` is part of.
    #[inline]
    pub fn pairs_of(&self, slot: usize) -> &[PairEdge] {
        self.colliders.get(slot).and_then(Option::as_ref).map_or(&[], |collider| &collider.pairs)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, &Pair)> {
        self.pairs.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.pair.as_deref()?)))
    }

    /// Calls `work` on all threads with each of the `chosen` pairs, which must be in ascending order.
    pub(super) fn map_pairs_mut<R: Send + Default>(
        &mut self,
        chosen: &[usize],
        work: impl Fn(&mut Pair) -> R + Sync,
    ) -> Vec<R> {
        parallel::map_selected_prefetching(&mut self.pairs, chosen, PairEntry::prefetch, |_, entry| {
            work(entry.pair_mut())
        })
    }

    /// A running total that grows at least as fast as any point of the volume's surface moves.
    #[inline]
    pub fn motion_bound(&self, slot: usize) -> f64 {
        self.separations.motion_bounds[slot]
    }

    /// The motion bound at which the volume could leave its fat AABB.
    #[inline]
    pub fn aabb_exit_bound(&self, slot: usize) -> f64 {
        self.separations.aabb_exit_bounds[slot]
    }

    /// Sets a volume's motion bound back to zero. Its AABB slack and the cached separations of its pairs are relative
    /// to that bound, so they are discarded too.
    pub(super) fn reset_motion_bound(&mut self, slot: usize) {
        (self.separations.motion_bounds[slot], self.separations.aabb_exit_bounds[slot]) = (0.0, f64::NEG_INFINITY);
        for index in 0..self.pairs_of(slot).len() {
            let pair = self.pairs_of(slot)[index].pair();
            self.pairs[pair].separation = CachedSeparation::NONE;
        }
    }

    /// Records that no point of the volume's surface has moved farther than `travel` in this frame.
    pub fn add_motion_bound(&mut self, slot: usize, travel: f64) {
        self.separations.motion_bounds[slot] += travel;
        // A bound that is very large, or not finite, would swallow a small step.
        let is_precise = self.colliders[slot].as_ref().is_none_or(|it| {
            self.separations.motion_bounds[slot] < tuning::MAX_MOTION_BOUND * it.shape.size.min(tuning::MAX_FINITE_SIZE)
        });
        if !is_precise {
            self.reset_motion_bound(slot);
        }
    }
}
