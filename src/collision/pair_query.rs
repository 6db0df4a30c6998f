//! [`PairQuery`]: a pair's shapes, ready to be compared. `narrow_phase.rs` and `time_of_impact.rs` do that.

use super::motion::MotionSource;
use super::pair::Pair;
use super::pair_entry::PairGraph;
use super::state::Collisions;
use crate::base::math::map_pair;
use crate::geometry::ConvexPieces;

/// A pair's shapes, with all that is needed to compare them at any poses.
pub struct PairQuery<'a> {
    pub(super) collisions: &'a Collisions,
    pub(super) graph: &'a dyn PairGraph,
    pub(super) index: usize,
    pub(super) pair: &'a Pair,
    pub(super) pieces: [&'a ConvexPieces; 2],
    pub(super) bodies: &'a dyn MotionSource,
    /// Whether internal edges are sought on dynamic volumes too, and not only on static and kinematic ones.
    pub(super) checks_dynamic_edges: bool,
    /// Whether the cheaper contacts of a heap will do.
    pub(super) is_in_heap: bool,
}

impl Collisions {
    pub fn query<'a>(&'a self, index: usize, bodies: &'a dyn MotionSource) -> PairQuery<'a> {
        PairQuery::new(self, self, index, bodies)
    }
}

impl<'a> PairQuery<'a> {
    #[inline(always)]
    pub(super) fn new(
        collisions: &'a Collisions,
        graph: &'a impl PairGraph,
        index: usize,
        bodies: &'a dyn MotionSource,
    ) -> Self {
        let pair = graph.pair(index);
        let pieces =
            map_pair([0, 1], |side| collisions.collider(pair.slots[side]).shape.pieces(pair.decompositions[side]));
        Self { collisions, graph, index, pair, pieces, bodies, checks_dynamic_edges: true, is_in_heap: false }
    }
}
