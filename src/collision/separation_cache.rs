//! `SeparationCache` lets a frame skip the pairs that are far apart, and the volumes that are well inside their fat
//! AABBs.
//!
//! Each volume has a motion bound: a running total that grows at least as fast as any point of its surface moves. Two
//! volumes that were a distance d apart cannot touch until the sum of their motion bounds has grown by d. Likewise a
//! volume cannot leave its fat AABB until its bound has grown by the slack that it had.
//!
//! An island carries the bounds of its bodies on through the frame, and they are stored here once that frame stands.

use super::pair::{Pair, Response};
use super::tuning;

/// What is remembered of a solid pair that has no contact points.
#[derive(Clone, Copy, Debug)]
pub struct CachedSeparation {
    /// The sum of the two motion bounds at which the pair could first touch.
    contact_bound: f64,
    /// The pair needs an update once it could be within `margin`, or moves by more than `update_distance` in a frame.
    margin: f32,
    update_distance: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SeparationCache {
    /// The motion bound of each slot, in metres.
    pub motion_bounds: Vec<f64>,
    /// For each slot, the motion bound at which the volume could leave its fat AABB.
    pub aabb_exit_bounds: Vec<f64>,
}

impl SeparationCache {
    pub fn resize(&mut self, slots: usize) {
        self.motion_bounds.resize(slots, 0.0);
        self.aabb_exit_bounds.resize(slots, f64::NEG_INFINITY);
    }

    pub fn set_aabb_slack(&mut self, slot: usize, slack: f64) {
        self.aabb_exit_bounds[slot] = self.motion_bounds[slot] + slack;
    }

    /// If a pair can be skipped in a frame in which its volumes `travel` so far in all, returns the sum of their motion
    /// bounds at which it could first touch.
    #[inline(always)]
    pub fn contact_bound(&self, cached: &CachedSeparation, slots: [u32; 2], travel: f64) -> Option<f64> {
        let clearance =
            cached.contact_bound - (self.motion_bounds[slots[0] as usize] + self.motion_bounds[slots[1] as usize]);
        (travel <= cached.update_distance.into() && clearance > f64::from(cached.margin) + travel)
            .then_some(cached.contact_bound)
    }
}

impl CachedSeparation {
    /// That of a pair which must not be skipped.
    pub(super) const NONE: Self = Self { contact_bound: f64::NEG_INFINITY, margin: 0.0, update_distance: 0.0 };

    /// Describes a pair that cannot touch until the sum of its motion bounds is `contact_bound`.
    #[inline(always)]
    pub fn of(pair: &Pair, contact_bound: f64) -> Self {
        if !matches!(pair.response, Response::Solid(_)) || !pair.manifolds.is_empty() || pair.is_touching {
            return Self::NONE;
        }
        let (margin, update_distance) = (tuning::NEAR_DISTANCE * pair.slop(), pair.update_distance());
        Self { contact_bound, margin: margin as f32, update_distance: update_distance as f32 }
    }

    #[inline(always)]
    pub(super) fn is_known(&self) -> bool {
        self.contact_bound > f64::NEG_INFINITY
    }
}
