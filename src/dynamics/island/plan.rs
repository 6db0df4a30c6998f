//! [`make_plans`] turns islands into [`IslandPlan`]s, each of which one thread then solves.
//!
//! Small islands without joints or soft volumes that take the same step share a plan, so that their contacts fill SIMD
//! lanes together. They still do not affect each other by a single bit.

use super::graph::{IslandGraph, Node, NodeKind, Progress, prefetch_ahead};
use super::step_rate;
use crate::base::math::{Vec3, map_pair};
use crate::base::simd::prefetch_whole;
use crate::collision::{Collisions, LentPair, Response};
use crate::dynamics::ccd::DormantPair;
use crate::dynamics::joints::has_only_explicit_springs;
use crate::dynamics::soft::{ElasticCache, SoftGroup, SoftGroups};
use crate::dynamics::tuning::{
    JOINT_COST, MAX_JOINT_STEPS, MAX_SHARED_PLAN_BODIES, MIN_BEARING_COSINE, MIN_HEAP_NEIGHBORS, MIN_HEAVY_MASS_RATIO,
    SOFT_VERTEX_COST,
};
use crate::world::World;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub struct IslandPlan {
    /// No other plan of the frame has this number.
    pub number: u32,
    /// The slots of its awake rigid bodies.
    pub members: Vec<usize>,
    pub pairs: Vec<LentPair>,
    /// The bodies of these are given by their slots.
    pub dormant: Vec<DormantPair>,
    pub soft: Vec<(SoftGroup, ElasticCache)>,
    /// The steps per second that its contacts and the buoyancy of its members need.
    pub step_rate: f64,
    /// One of its slots, if it holds only one island. Only such a plan has joints or soft volumes.
    pub sole_island: Option<usize>,
    /// An estimate of its work, in steps of a loose body.
    pub cost: usize,
}

/// A pair, with the slot of the volume that it belongs to and that of the other.
#[derive(Clone, Copy)]
struct OwnedPair {
    pair: u32,
    slots: [u32; 2],
}

/// A pair belongs to the volume with the lesser claim: an awake one before one that was only moved, and then the lower
/// id.
#[inline(always)]
fn claim(node: &Node) -> (bool, bool, i64) {
    (node.kind != NodeKind::Awake, node.progress == Progress::Absent, node.id)
}

/// Moves the pairs that are sure to stay apart from `owned` to `dormant`, and puts the others in order. Returns the
/// greatest load on any solid one, as its acceleration over its size.
fn split_off_dormant(
    owned: &mut Vec<OwnedPair>,
    dormant: &mut Vec<DormantPair>,
    graph: &IslandGraph,
    collisions: &Collisions,
) -> Option<f64> {
    let (mut load, mut kept) = (f64::NEG_INFINITY, 0);
    dormant.reserve(owned.len());
    for position in 0..owned.len() {
        owned.get(position + 16).into_iter().for_each(|later| prefetch_whole(collisions.entry(later.pair as usize)));
        let OwnedPair { pair, slots } = owned[position];
        let ([a, b], size) =
            (map_pair(slots, |slot| &graph.nodes[slot as usize]), collisions.entry(pair as usize).solid_size);
        if size.is_finite() {
            load = load.max(a.acc_norm.max(b.acc_norm) / size);
        }
        match collisions.cached_contact_bound(pair as usize, a.travel + b.travel) {
            Some(contact_bound) => dormant.push(DormantPair { pair, bodies: slots, contact_bound }),
            None => (owned[kept], kept) = (owned[position], kept + 1),
        }
    }
    owned.truncate(kept);
    // The order in which the pairs were found depends on volumes far away, and so must not matter.
    for of_one in owned.chunk_by_mut(|a, b| a.slots[0] == b.slots[0]) {
        of_one.sort_unstable_by_key(|own| graph.nodes[own.slots[1] as usize].id);
    }
    (load >= 0.0).then_some(load)
}

/// The greatest load that a heavy body puts on a much lighter one under it, as the acceleration that its weight would
/// give the lighter over the size of the pair.
fn heavy_load(owned: &[OwnedPair], graph: &IslandGraph, collisions: &Collisions, world: &World) -> Option<f64> {
    let load_of = |own: &OwnedPair| {
        let mut slots = map_pair(own.slots, |slot| slot as usize);
        if graph.nodes[slots[0]].mass > graph.nodes[slots[1]].mass {
            slots.reverse();
        }
        let ratio = f64::from(graph.nodes[slots[1]].mass / graph.nodes[slots[0]].mass);
        if !(ratio.is_finite() && ratio >= MIN_HEAVY_MASS_RATIO) {
            return None;
        }
        let ((_, light), (handle, heavy)) = world.volumes.at(slots[0]).zip(world.volumes.at(slots[1]))?;
        let (pair, acc) = (&collisions[own.pair as usize], world.free_acc(handle, Vec3::zeros()));
        let is_under =
            |toward_light: Vec3| toward_light.dot(&acc) > MIN_BEARING_COSINE * toward_light.norm() * acc.norm();
        let sign = if pair.slots[1] == slots[0] { 1.0 } else { -1.0 };
        let bears = match &pair.manifolds[..] {
            [] => is_under(light.position - heavy.position),
            manifolds => manifolds.iter().any(|manifold| is_under(manifold.normal * sign)),
        };
        (bears && matches!(pair.response, Response::Solid(_))).then(|| ratio * acc.norm() / pair.size)
    };
    owned.iter().filter_map(load_of).reduce(f64::max)
}

/// `next_number` is the first number that no plan of this frame has had.
pub fn make_plans(
    islands: Range<usize>,
    next_number: &mut u32,
    graph: &mut IslandGraph,
    soft_groups: &mut SoftGroups,
    collisions: &mut Collisions,
    world: &World,
) -> Vec<IslandPlan> {
    let (mut plans, mut open, mut owned) = (Vec::<IslandPlan>::new(), BTreeMap::<u32, usize>::new(), Vec::new());
    let (mut dormant, mut are_in_heap) = (Vec::new(), Vec::new());
    let (components, dt) = (&world.components, world.settings.dt());
    let has_extras =
        !(world.links.is_empty() && components.torsion_springs.is_empty() && components.buoyancy.is_empty());
    for island in islands {
        let (mut link_count, mut may_share, mut step_rate) = (0, true, 0.0f64);
        for (position, &slot) in graph.island(island).iter().enumerate() {
            prefetch_ahead(&graph.island(island)[position..], collisions);
            let node = &graph.nodes[slot];
            let (mut neighbors, earlier_links) = (0, link_count);
            for (edge, other) in collisions.pairs_of(slot).iter().map(|edge| (edge, &graph.nodes[edge.other()])) {
                neighbors += usize::from(other.mass > 0.0);
                if claim(node) < claim(other) {
                    owned.push(OwnedPair { pair: edge.pair() as u32, slots: [slot as u32, edge.other() as u32] });
                }
            }
            if let Some((handle, volume)) =
                world.volumes.at(slot).filter(|_| has_extras && node.kind == NodeKind::Awake)
            {
                link_count += volume.links.len();
                may_share = may_share
                    && components.torsion_springs.get(handle).is_none()
                    && has_only_explicit_springs(handle, world);
                step_rate = step_rate.max(world.floating(handle).map_or(0.0, |floating| floating.step_rate()));
            }
            may_share &= node.kind != NodeKind::Soft;
            are_in_heap.push(neighbors >= MIN_HEAP_NEIGHBORS + link_count - earlier_links);
        }
        let (size, first) = (graph.island(island).len(), graph.island(island)[0]);
        let load = split_off_dormant(&mut owned, &mut dormant, graph, collisions);
        let for_contacts = step_rate::for_heavy_load(load, || heavy_load(&owned, graph, collisions, world), size, dt);
        let step_rate = step_rate.min(MAX_JOINT_STEPS / dt).max(for_contacts);
        let steps = step_rate::steps_per_substep(step_rate, &world.settings);
        let is_shared = may_share && 2 * size <= MAX_SHARED_PLAN_BODIES;
        let has_room = |&index: &usize| is_shared && plans[index].members.len() + size <= MAX_SHARED_PLAN_BODIES;
        let index = open.get(&steps).copied().filter(has_room).unwrap_or_else(|| {
            open.extend(is_shared.then_some((steps, plans.len())));
            *next_number += 1;
            plans.push(IslandPlan {
                number: *next_number,
                step_rate,
                sole_island: (!is_shared).then_some(first),
                ..IslandPlan::default()
            });
            plans.len() - 1
        });
        let plan = &mut plans[index];
        plan.cost += (size + owned.len() + if may_share { link_count } else { JOINT_COST * link_count })
            * (steps * world.settings.substeps) as usize;
        plan.pairs.extend(owned.drain(..).map(|own| collisions.lend(own.pair as usize, own.slots[0] as usize)));
        if plan.dormant.is_empty() && !is_shared {
            std::mem::swap(&mut plan.dormant, &mut dormant);
        }
        plan.dormant.append(&mut dormant);
        for (position, is_in_heap) in are_in_heap.drain(..).enumerate() {
            let slot = graph.island(island)[position];
            let node = &mut graph.nodes[slot];
            (node.plan, node.index, node.is_in_heap) = (plan.number, plan.members.len() as u32, is_in_heap);
            match node.kind {
                NodeKind::Awake => plan.members.push(slot),
                NodeKind::Soft => {
                    plan.soft.extend(soft_groups.take_led_by(slot));
                    plan.cost +=
                        SOFT_VERTEX_COST * world.volumes.at(slot).map_or(0, |(_, volume)| volume.vertex_count());
                }
                NodeKind::Fixed | NodeKind::Asleep => {}
            }
        }
    }
    plans
}
