//! Pairs in a heap take cheaper contacts than lone pairs do. [`Pair::lies_in_heap`] tells which those are.
//!
//! An impact between two lone bodies is resolved at its exact time. In a heap that cannot bounce, each body has many
//! impacts in a step and no one could tell their order. There the contact solver takes them all, as *speculative*
//! contacts: points that are still apart, and may close their gap but no more (Catto 2013, "Continuous Collision").
//! The manifolds then last until the pair has moved a good part of its size. Rims count as fine polygons there, since a
//! contact point that lags behind on a round rim would keep a coin rocking.

use super::motion::MotionSource;
use super::pair::{Pair, Response};
use super::tuning;

impl Pair {
    /// `own` are its bodies, and `step_travel` is how far they move against each other in a step.
    #[inline(always)]
    pub fn lies_in_heap(&self, own: [usize; 2], bodies: &impl MotionSource, step_travel: f64) -> bool {
        matches!(self.response, Response::Solid(material) if material.restitution == 0.0)
            && !self.has_surfaces
            && bodies.is_in_heap(own[0])
            && bodies.is_in_heap(own[1])
            && step_travel < tuning::MAX_HEAP_STEP_TRAVEL * self.size
    }

    /// The farthest that a pair in a heap can move before its next update.
    #[inline(always)]
    pub(super) fn heap_lookahead(&self, step_travel: f64) -> f64 {
        tuning::HEAP_UPDATE_FACTOR * tuning::RECYCLE_DISTANCE * self.size + tuning::HEAP_LOOKAHEAD_STEPS * step_travel
    }
}
