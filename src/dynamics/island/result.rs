//! [`IslandResult`]: what solving a plan has brought, held apart from the world until the whole frame stands.

use super::history::Histories;
use crate::base::math::{Pose, Vec3};
use crate::dynamics::joints::LinkReport;
use crate::dynamics::soft::{ElasticCache, MediumOutcome, SoftOutcome};
use crate::dynamics::stats::SolverStats;
use crate::geometry::Aabb;
use crate::world::{Handle, SleepState};
use std::collections::BTreeMap;

pub struct BodyResult {
    pub slot: usize,
    pub pose: Pose,
    pub angle: f64,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub sleep: SleepState,
    /// A bound on how far any point of its surface has travelled.
    pub travel: f64,
}

/// The result of the soft volumes in a plan, which holds only one island if it has any.
#[derive(Default)]
pub struct SoftResult {
    pub outcomes: Vec<SoftOutcome>,
    pub media: Vec<MediumOutcome>,
    /// A slot of each soft island, with a box around all that it reached.
    pub regions: Vec<(usize, Aabb)>,
    /// The new state of each volume in the outcomes, unless sleep is off.
    pub sleeps: BTreeMap<Handle, SleepState>,
    pub elastic_cache: ElasticCache,
}

#[derive(Default)]
pub struct IslandResult {
    pub bodies: Vec<BodyResult>,
    /// Each report comes with a slot of its link's island.
    pub links: Vec<(usize, LinkReport)>,
    pub histories: Histories,
    pub soft: SoftResult,
    /// The slots of the sleeping bodies that it disturbed.
    pub disturbed: Vec<usize>,
    pub stats: SolverStats,
}

impl IslandResult {
    /// Forgets the islands whose slots are `chosen`. Returns the number of their rigid bodies.
    pub fn discard(&mut self, chosen: impl Fn(usize) -> bool) -> usize {
        let count = self.bodies.len();
        self.bodies.retain(|body| !chosen(body.slot));
        self.links.retain(|(slot, _)| !chosen(*slot));
        self.histories.discard(&chosen);
        if self.soft.regions.iter().any(|(slot, _)| chosen(*slot)) {
            self.soft = SoftResult::default();
        }
        count - self.bodies.len()
    }
}
