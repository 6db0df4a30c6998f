//! [`PairEntry`]: a pair's place in a list, with the few facts that are needed of it without loading the pair itself.

use super::pair::{Pair, Response};
use super::separation_cache::CachedSeparation;
use crate::base::parallel::Lead;
use crate::base::simd;

#[derive(Clone, Debug)]
pub struct PairEntry {
    pub slots: [u32; 2],
    /// The size of the pair if it is solid, and otherwise infinity.
    pub solid_size: f64,
    pub(super) separation: CachedSeparation,
    /// This is `None` in a free entry, and while an island has the pair.
    pub(super) pair: Option<Box<Pair>>,
}

impl PairEntry {
    pub(super) fn new(pair: Pair) -> Self {
        let (slots, response) = (pair.slots.map(|slot| slot as u32), pair.response);
        let mut entry = Self { slots, solid_size: 0.0, separation: CachedSeparation::NONE, pair: Some(Box::new(pair)) };
        entry.set_response(response);
        entry
    }

    pub(super) fn set_response(&mut self, response: Response) {
        self.pair_mut().response = response;
        self.solid_size = if matches!(response, Response::Solid(_)) { self.pair().size } else { f64::INFINITY };
    }

    /// Whether it is known to have no contact points.
    #[inline(always)]
    pub(super) fn is_apart(&self) -> bool {
        self.separation.is_known()
    }

    /// Moves the pair into a copy of this entry.
    pub(super) fn take(&mut self) -> Self {
        Self { pair: self.pair.take(), ..*self }
    }

    #[inline(always)]
    pub fn other(&self, slot: usize) -> usize {
        self.slots[usize::from(self.slots[0] as usize == slot)] as usize
    }

    #[inline(always)]
    pub(super) fn pair(&self) -> &Pair {
        self.pair.as_deref().expect("lists of pairs hold only living ones")
    }

    #[inline(always)]
    pub(super) fn pair_mut(&mut self) -> &mut Pair {
        self.pair.as_deref_mut().expect("lists of pairs hold only living ones")
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, lead: Lead) {
        match (self.pair.as_deref(), lead) {
            (Some(pair), Lead::Far) => simd::prefetch_whole(pair),
            (Some(pair), Lead::Near) => pair.prefetch(),
            (None, _) => {}
        }
    }
}

pub(super) type ClosePairs = smallvec::SmallVec<[usize; 16]>;

/// Pairs, and the bodies that they join. For `Collisions` a body's number is its slot, and in a `PairSet` it is its
/// index in the island.
pub(super) trait PairGraph: Sync {
    fn pair(&self, index: usize) -> &Pair;
    fn bodies_of(&self, index: usize) -> [usize; 2];
    fn all_pairs_of(&self, body: usize) -> ClosePairs;
    /// The pairs of a body, less some that have no contact points.
    fn close_pairs_of(&self, body: usize) -> ClosePairs;
}
