//! [`Sweeps`]: the bookkeeping of CCD, which is the pairs to sweep and their times of impact in order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A predicted time of impact. Events are ordered by time and then by the ids of the volumes, so that simultaneous
/// impacts are deterministic.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ToiEvent {
    /// The bits of the time within the drift. It is not negative, so the bits sort as the number does.
    pub time: u64,
    pub ids: [i64; 2],
    pub pair: usize,
    /// The bodies' impact counts when it was predicted. If either has changed since, the event is stale.
    pub impact_counts: [u32; 2],
}

/// A pair that CCD watches.
pub struct SweptPair {
    pub pair: usize,
    pub bodies: [usize; 2],
    /// The sum of the bodies' motion bounds below which they cannot meet.
    pub contact_bound: f64,
}

/// A pair that is so far apart that the island has left it in `Collisions`.
pub struct DormantPair {
    /// Its index there.
    pub pair: u32,
    /// The body that it belongs to, and the other. The world stands in for one that does not move.
    pub bodies: [u32; 2],
    /// As in a [`SweptPair`].
    pub contact_bound: f64,
}

pub struct Sweeps {
    pub dormant: Vec<DormantPair>,
    pub pairs: Vec<SweptPair>,
    /// The predicted impacts of the present drift, earliest first.
    pub queue: BinaryHeap<Reverse<ToiEvent>>,
    /// For each member, the motion bound at which it may leave its fat AABB, so that the broad phase must be asked
    /// again. It is infinite for a body in free flight.
    pub aabb_limits: Vec<f64>,
}

impl Sweeps {
    pub fn new(dormant: Vec<DormantPair>, aabb_limits: impl Iterator<Item = f64>) -> Self {
        Self { dormant, pairs: Vec::new(), queue: BinaryHeap::new(), aabb_limits: aabb_limits.collect() }
    }
}
