//! [`solve_frame`] solves the islands of a frame side by side, in one or more rounds.
//!
//! Islands are formed from where the bodies are expected to go, but an impact can send a body elsewhere. Each island
//! therefore runs as if it were alone, and a round ends by checking whether one of its bodies can have reached another
//! island or a sleeping body. The islands concerned are then rolled back, joined, and solved again in the next round.
//! The others stand. This is optimistic synchronisation, as in Mirtich 2000, "Timewarp rigid body simulation".

use super::fields::{FieldSampler, FieldSet, TreeCaches, sample_fields};
use super::island::{
    FrameContext, Histories, IslandGraph, IslandPlan, IslandResult, IslandSolver, NodeKind, Progress, make_plans,
};
use super::outcome::Outcome;
use super::rigid::StartMotions;
use super::soft::{ElasticCache, SoftGroup, SoftGroups};
use super::state::SolverState;
use super::stats::SolverStats;
use super::tuning::{FIRST_WIDE_ROUND, MIN_PARALLEL_COST};
use crate::base::interrupt::Interrupt;
use crate::collision::{Collisions, PairLog, ReturnedPairs};
use crate::geometry::Aabb;
use crate::world::{Handle, Switch, World};
use rayon::prelude::*;

/// A frame between its rounds.
struct Rounds<'a> {
    world: &'a World,
    collisions: &'a mut Collisions,
    graph: &'a mut IslandGraph,
    soft_groups: SoftGroups,
    /// The results that stand so far.
    results: Vec<IslandResult>,
    logs: Vec<PairLog>,
    stats: SolverStats,
}

/// The collisions and the solver's state must both be in sync with the world. Returns `None` if the frame was
/// interrupted, or a field's closure failed.
pub fn solve_frame(
    world: &World,
    collisions: &mut Collisions,
    SolverState { graph, histories, contact_solvers, elastic_cache, trees }: &mut SolverState,
    interrupt: &Interrupt,
    sampler: FieldSampler,
) -> Option<Outcome> {
    let leaving = graph.begin_frame(world, collisions);
    collisions.find_pairs(&leaving, &StartMotions(world), world.settings.dt(), world);
    let (soft_groups, fields) = (SoftGroups::new(world, std::mem::take(elastic_cache)), FieldSet::new(world));
    let mut rounds = Rounds {
        world,
        collisions,
        graph,
        soft_groups,
        results: Vec::new(),
        logs: Vec::new(),
        stats: SolverStats::default(),
    };
    let awake = std::mem::take(&mut rounds.soft_groups.groups);
    rounds.add_soft_groups(awake.into_values().collect());
    rounds.graph.wake_neighbors(world, rounds.collisions);
    rounds.wake_soft_groups();
    rounds.join_soft_groups();

    let mut last_plan = 0;
    for round in 1.. {
        let Rounds { collisions, graph, soft_groups, stats, .. } = &mut rounds;
        let islands = graph.form_islands(world, collisions);
        stats.islands += if round == 1 { islands.len() as u64 } else { 0 };
        let plans = make_plans(islands, &mut last_plan, graph, soft_groups, collisions, world);
        let context = FrameContext { world, collisions, graph, histories, contact_solvers, interrupt };
        let (finished, is_whole) = run(plans, context, &fields, sampler, trees);
        let mut conflicts = rounds.take_back(finished);
        if !is_whole || interrupt.check().is_err() {
            return None;
        }
        let disturbed = rounds.results.iter_mut().flat_map(|result| std::mem::take(&mut result.disturbed)).collect();
        let mut woken = rounds.graph.wake(disturbed, round >= FIRST_WIDE_ROUND, world, rounds.collisions);
        woken.extend(rounds.wake_soft_groups());
        conflicts.extend(rounds.join_soft_groups());
        if conflicts.is_empty() && woken.is_empty() {
            break;
        }
        if round >= FIRST_WIDE_ROUND {
            woken.extend(rounds.widen(&mut conflicts));
        }
        rounds.dissolve(conflicts, &woken, &fields);
        rounds.roll_back();
    }
    Some(rounds.finish(histories, elastic_cache))
}

/// Solves the plans. The flag is false if a field's closure failed.
fn run(
    plans: Vec<IslandPlan>,
    context: FrameContext,
    fields: &FieldSet,
    sampler: FieldSampler,
    trees: &mut TreeCaches,
) -> (Vec<(IslandResult, ReturnedPairs)>, bool) {
    let settings = &context.world.settings;
    let substeps = if settings.is_on(Switch::Dynamic) { settings.substeps } else { 0 };
    let (total, largest) =
        plans.iter().fold((0, 0), |(total, largest), plan| (total + plan.cost, plan.cost.max(largest)));
    let is_worth_sharing =
        |parts: u32| (total - largest) / parts.max(1) as usize >= MIN_PARALLEL_COST && rayon::current_num_threads() > 1;
    if fields.fields.is_empty() {
        // A plan is finished before the next begins, so its state stays in the cache and its memory is used again.
        let solve = |plan: IslandPlan| {
            let mut solver = IslandSolver::begin(context, plan);
            (0..substeps).try_for_each(|_| solver.advance()).ok();
            solver.finish()
        };
        return (map(plans, is_worth_sharing(1), solve), true);
    }
    // A field may follow a body or call the script, so all islands take each substep together.
    let mut solvers = map(plans, is_worth_sharing(1), |plan| IslandSolver::begin(context, plan));
    let is_whole = (0..substeps).all(|substep| {
        let is_sampled = sample_fields(fields, &mut solvers, context, substep, sampler, trees).is_some();
        if is_sampled && is_worth_sharing(substeps) {
            solvers.par_iter_mut().all(|solver| solver.advance().is_ok())
        } else {
            is_sampled && solvers.iter_mut().all(|solver| solver.advance().is_ok())
        }
    });
    (map(solvers, is_worth_sharing(1), IslandSolver::finish), is_whole)
}

fn map<T: Send, R: Send>(items: Vec<T>, is_parallel: bool, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    if is_parallel {
        // Plans differ much in cost, so they are handed out in small lots.
        let lot = 1 + items.len() / (32 * rayon::current_num_threads());
        items.into_par_iter().with_max_len(lot).map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}

impl Rounds<'_> {
    /// Adds soft groups to the graph, joined to what they follow, and wakes what they hold or press on. Returns the slots
    /// of their volumes and of the bodies that woke.
    fn add_soft_groups(&mut self, groups: Vec<SoftGroup>) -> Vec<usize> {
        let (world, mut added) = (self.world, Vec::new());
        for group in groups {
            let leader = group.leader();
            for &volume in &group.volumes {
                self.graph.add_soft(*added.push_mut(volume.slot as usize));
                let skinning = world.volumes[volume].vertices().and_then(|vertices| vertices.skinning.as_ref());
                let bones =
                    skinning.into_iter().flat_map(|skinning| &skinning.bones).filter(|&&bone| world.exists(bone));
                bones.chain([&volume]).for_each(|other| self.graph.join([leader, other.slot as usize]));
            }
            self.soft_groups.groups.insert(leader, group);
        }
        if added.is_empty() {
            return added;
        }
        let loaded = self.collisions.loaded_soft_contacts().filter(|pair| pair.iter().all(|&it| world.exists(it)));
        let is_added = |&slot: &usize| self.graph.nodes[slot].kind == NodeKind::Soft && self.graph.is_pending(slot);
        let pressed = loaded.map(|pair| pair.map(|it| it.slot as usize)).filter(|slots| slots.iter().any(is_added));
        let held = pressed.flatten().chain(added.iter().copied()).collect();
        added.extend(self.graph.wake(held, false, world, self.collisions));
        added
    }

    /// Wakes the soft groups that a body which takes part in the frame is linked to or may reach, and all that this
    /// wakes in turn. Returns the slots of what woke.
    fn wake_soft_groups(&mut self) -> Vec<usize> {
        let mut woken = Vec::new();
        loop {
            let is_reached = |group: &mut SoftGroup| {
                let mut neighbors = group.neighbors(self.world, self.collisions);
                neighbors.any(|slot| self.graph.nodes[slot].progress != Progress::Absent)
            };
            let reached: Vec<_> = self.soft_groups.sleeping.extract_if(.., is_reached).collect();
            if reached.is_empty() {
                self.graph.has_sleeping_soft = !self.soft_groups.sleeping.is_empty();
                return woken;
            }
            woken.extend(self.add_soft_groups(reached));
        }
    }

    /// Joins each soft group to the awake bodies in its region. Returns the slots of those that were in different
    /// islands.
    fn join_soft_groups(&mut self) -> Vec<usize> {
        let mut joined = Vec::new();
        for (&leader, group) in &self.soft_groups.groups {
            for slot in group.near(self.world, self.collisions) {
                if self.graph.nodes[slot].kind == NodeKind::Awake
                    && (self.graph.is_pending(slot) || !self.graph.are_together([leader, slot]))
                {
                    self.graph.join([leader, slot]);
                    joined.extend([leader, slot]);
                }
            }
        }
        joined
    }

    /// Keeps the results of a round, and returns their pairs. Returns the slots of the bodies that may have met one
    /// from another island.
    fn take_back(&mut self, finished: Vec<(IslandResult, ReturnedPairs)>) -> Vec<usize> {
        let (mut grown, mut conflicts) = (Vec::new(), Vec::new());
        for (result, mut pairs) in finished {
            grown.append(&mut pairs.grown);
            self.logs.push(self.collisions.take_back(pairs));
            result.bodies.iter().for_each(|body| self.graph.nodes[body.slot].travel = body.travel);
            for (leader, region) in &result.soft.regions {
                self.soft_groups.groups.entry(*leader).and_modify(|group| group.region = group.region.union(*region));
                conflicts.extend((!result.disturbed.is_empty()).then_some(leader));
            }
            self.stats += result.stats;
            self.results.push(result);
        }
        for pair in self.collisions.grow_fat_aabbs(grown, self.world) {
            let slots = self.collisions.entry(pair).slots.map(|slot| slot as usize);
            let travel = slots.iter().map(|&slot| self.graph.nodes[slot].travel).sum();
            if slots.iter().all(|&slot| self.graph.nodes[slot].kind == NodeKind::Awake)
                && !self.graph.are_together(slots)
                && self.collisions.may_have_touched(pair, travel, self.world)
            {
                conflicts.extend(slots);
            }
        }
        conflicts
    }

    /// Joins the island of each slot in `conflicts` to all bodies within its bounds, and adds those. Returns the slots
    /// of the bodies that this woke.
    fn widen(&mut self, conflicts: &mut Vec<usize>) -> Vec<usize> {
        let mut firsts: Vec<usize> =
            conflicts.iter().filter_map(|&slot| self.graph.island_of(slot).first().copied()).collect();
        firsts.sort_unstable();
        firsts.dedup();
        let mut sleeping = Vec::new();
        for first in firsts {
            let boxes = self.graph.island_of(first).iter().filter_map(|&slot| self.collisions.fat_aabb(slot));
            for slot in boxes.reduce(Aabb::union).map(|bounds| self.collisions.near(&bounds)).unwrap_or_default() {
                match self.graph.nodes[slot].kind {
                    NodeKind::Awake if !self.graph.are_together([first, slot]) => conflicts.push(slot),
                    NodeKind::Asleep => sleeping.push(slot),
                    _ => continue,
                }
                self.graph.join([first, slot]);
            }
        }
        let mut woken = self.graph.wake(sleeping, false, self.world, self.collisions);
        woken.extend(self.wake_soft_groups());
        conflicts.extend(self.join_soft_groups());
        woken
    }

    /// Dissolves the islands of the `conflicts`, those that touch a body which has `woken`, and all that they are tied
    /// to.
    fn dissolve(&mut self, conflicts: Vec<usize>, woken: &[usize], fields: &FieldSet) {
        self.graph.dissolve(conflicts, woken, self.world, self.collisions);
        let mut ties = fields.ties(self.world);
        loop {
            let is_reached = |tie: &mut Option<Vec<Handle>>| {
                tie.as_ref().is_none_or(|tied| tied.iter().any(|volume| self.graph.is_pending(volume.slot as usize)))
            };
            let reached: Option<Vec<Vec<Handle>>> = ties.extract_if(.., is_reached).collect();
            let tied = match reached {
                Some(reached) if reached.is_empty() => return,
                Some(reached) => reached.into_iter().flatten().map(|volume| volume.slot as usize).collect(),
                None => self.graph.present.clone(),
            };
            self.graph.dissolve(tied, &[], self.world, self.collisions);
        }
    }

    /// Undoes the frame of the islands that were dissolved.
    fn roll_back(&mut self) {
        let is_undone = |slot: usize| self.graph.is_pending(slot);
        self.logs.iter_mut().for_each(|log| self.collisions.roll_back(log, is_undone));
        self.stats.repeated_bodies +=
            self.results.iter_mut().map(|result| result.discard(is_undone) as u64).sum::<u64>();
    }

    fn finish(mut self, histories: &mut Histories, elastic_cache: &mut ElasticCache) -> Outcome {
        for &slot in &self.graph.present {
            let node = &self.graph.nodes[slot];
            debug_assert!(matches!(node.progress, Progress::Placed(_)));
            self.collisions.add_motion_bound(slot, node.travel);
        }
        let mut pairs: Vec<usize> = self.logs.iter().flat_map(PairLog::close_pairs).collect();
        pairs.sort_unstable();
        self.stats.bodies = self.results.iter().map(|result| result.bodies.len() as u64).sum();
        self.results.iter_mut().for_each(|result| elastic_cache.append(std::mem::take(&mut result.soft.elastic_cache)));
        if self.world.settings.is_on(Switch::Dynamic) {
            // A body that sleeps under a soft volume must bear it from the first step after they wake.
            let kept = std::mem::take(histories).into_supports(|slot| self.graph.nodes[slot].kind == NodeKind::Asleep);
            let new = self.results.iter_mut().map(|result| std::mem::take(&mut result.histories));
            *histories = Histories::merged(new.chain([kept]));
        }
        Outcome { results: self.results, pairs, stats: self.stats }
    }
}
