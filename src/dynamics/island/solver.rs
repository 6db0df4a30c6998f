//! [`IslandSolver`]: one plan's frame in progress. It owns the plan's bodies and pairs, and only reads the world.
//!
//! Its work is in other files: `begin.rs` builds it, `../step.rs` advances it, and `finish.rs` takes it apart.

use super::body_table::BodyTable;
use super::context::FrameContext;
use super::energy::EnergyAccount;
use super::pair_flags::PairFlags;
use super::step_rate::StepRateHistory;
use crate::collision::PairSet;
use crate::dynamics::ccd::Sweeps;
use crate::dynamics::contacts::ContactSolver;
use crate::dynamics::fields::{BodyBuoyancy, HeldCharge};
use crate::dynamics::joints::{Mechanism, SpringLink};
use crate::dynamics::soft::{SoftCoupling, SoftGroup};
use crate::dynamics::stats::SolverStats;

/// The links between an island's rigid bodies.
#[derive(Default)]
pub struct Linkage {
    pub springs: Vec<SpringLink>,
    pub mechanisms: Vec<Mechanism>,
    /// One for each mechanism.
    pub step_rates: Vec<StepRateHistory>,
    pub accounts: Vec<EnergyAccount>,
    /// For each member, the index of its mechanism and of its account. A list is empty if there are none.
    pub mechanism_of: Vec<Option<u32>>,
    pub account_of: Vec<Option<u32>>,
    /// The bodies that each link ties together, two by two.
    pub edges: Vec<[usize; 2]>,
}

impl Linkage {
    pub fn mechanism_of(&self, body: usize) -> Option<usize> {
        self.mechanism_of.get(body).copied().flatten().map(|index| index as usize)
    }

    pub fn account_of(&self, body: usize) -> Option<usize> {
        self.account_of.get(body).copied().flatten().map(|index| index as usize)
    }
}

pub struct IslandSolver<'a> {
    pub context: FrameContext<'a>,
    /// These two are those of the plan.
    pub number: u32,
    pub sole_island: Option<usize>,

    pub bodies: BodyTable<'a>,
    /// Whether any member has a limit on its speeds.
    pub has_limits: bool,
    pub linkage: Linkage,
    pub buoyant_bodies: Vec<BodyBuoyancy<'a>>,
    /// Those of the present substep.
    pub held_charges: Vec<HeldCharge>,
    pub soft: SoftCoupling<'a>,
    pub soft_groups: Vec<SoftGroup>,

    pub pairs: PairSet<'a>,
    pub pair_flags: Vec<PairFlags>,
    /// The pairs whose contacts may need an update between steps.
    pub fast_pairs: Vec<usize>,
    pub contacts: ContactSolver,
    pub sweeps: Sweeps,
    /// The slots of the sleeping bodies that it has disturbed. Its frame must then be solved again, with them awake.
    pub disturbed: Vec<usize>,

    /// The length of a step, in seconds. It can only shrink within a frame.
    pub step: f64,
    pub steps_per_substep: u32,
    pub stats: SolverStats,
}

impl IslandSolver<'_> {
    /// The length of the frame, in seconds.
    pub fn dt(&self) -> f64 {
        self.context.world.settings.dt()
    }

    /// The world's time at the start of the present step.
    pub fn time(&self) -> f64 {
        self.context.world.settings.time() + self.bodies.elapsed
    }

    pub fn disturb(&mut self, body: usize) {
        let slot = self.bodies.slots[body];
        if self.bodies.list[body].is_asleep && self.disturbed.last() != Some(&slot) {
            self.disturbed.push(slot);
        }
    }
}
