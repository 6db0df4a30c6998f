//! [`IslandGraph`]: which bodies are awake, and which of them must be solved together.
//!
//! Its nodes are the volumes. Its edges are the collision pairs and the links, which last from frame to frame, and the
//! few [extra ones](IslandGraph::join) that soft volumes need. An island is a connected set of awake dynamic volumes.
//! Static, kinematic and sleeping volumes join nothing, and any number of islands may touch them.

use crate::base::math::Vec3;
use crate::base::parallel::{self, Lead};
use crate::collision::{Collisions, MotionSource};
use crate::dynamics::rigid::StartMotions;
use crate::world::{Switch, World};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum NodeKind {
    /// A static or kinematic volume, or an empty slot.
    #[default]
    Fixed,
    Asleep,
    Awake,
    Soft,
}

/// How far a frame has come with a volume.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Progress {
    /// It takes no part.
    #[default]
    Absent,
    /// It waits to be put into an island.
    Pending,
    /// It is in the island of this number.
    Placed(u32),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub kind: NodeKind,
    pub progress: Progress,
    /// Its volume's id, by which things are ordered, since slots depend on what else has come and gone.
    pub id: i64,
    /// The number of the plan that its island is in, and its index among that plan's members.
    pub plan: u32,
    pub index: u32,
    /// Whether it has so many dynamic neighbours that it counts as part of a heap.
    pub is_in_heap: bool,
    /// This is zero unless it is a dynamic rigid body.
    pub mass: f32,
    /// The length of its acceleration from outside forces.
    pub acc_norm: f64,
    /// How far its surface will travel in the frame: an estimate until it is solved, and then a bound.
    pub travel: f64,
}

impl Node {
    pub fn joins_islands(&self) -> bool {
        matches!(self.kind, NodeKind::Awake | NodeKind::Soft)
    }
}

#[derive(Clone, Default)]
pub struct IslandGraph {
    /// Indexed by slot.
    pub nodes: Vec<Node>,
    /// The slots of the awake rigid bodies, in ascending order. Until `sync`, it lists those of the last frame.
    pub awake: Vec<usize>,
    sleeping_count: usize,
    /// Whether a soft group sleeps. Its nodes are absent, but keep their kind.
    pub has_sleeping_soft: bool,
    /// The slots of all that take part in this frame. Besides those that join islands, these are the volumes that a
    /// script or a trajectory has moved. Each of those is an island by itself, which only updates its pairs.
    pub present: Vec<usize>,
    /// The slots in each island of this frame, as ranges of `placed`.
    islands: Vec<Range<usize>>,
    placed: Vec<usize>,
    extra_edges: BTreeMap<usize, Vec<usize>>,
}

impl IslandGraph {
    /// Updates the nodes of the volumes that are dirty or were awake, and forgets the last frame's islands.
    pub fn sync(&mut self, world: &World) {
        self.present.iter().for_each(|&slot| self.nodes[slot].progress = Progress::Absent);
        let is_new = self.nodes.is_empty();
        self.nodes.resize(self.nodes.len().max(world.volumes.slot_count()), Node::default());
        let mut slots = std::mem::take(&mut self.present);
        slots.append(&mut self.awake);
        slots.extend((0..if is_new { self.nodes.len() } else { 0 }).chain(world.volumes.dirty_slots()));
        slots.sort();
        slots.dedup();
        let found = parallel::map(&slots, |&slot| match world.volumes.at(slot) {
            Some((handle, volume)) if volume.is_soft() => (NodeKind::Soft, handle.id, 0.0),
            Some((handle, volume)) if volume.is_dynamic() && volume.mass().is_finite() => (
                if volume.sleep.is_asleep { NodeKind::Asleep } else { NodeKind::Awake },
                handle.id,
                volume.mass() as f32,
            ),
            other => (NodeKind::Fixed, other.map_or(0, |(handle, _)| handle.id), 0.0),
        });
        for (&slot, (kind, id, mass)) in slots.iter().zip(found) {
            let old = std::mem::replace(&mut self.nodes[slot], Node { kind, id, mass, ..Node::default() });
            self.sleeping_count += usize::from(kind == NodeKind::Asleep);
            self.sleeping_count -= usize::from(old.kind == NodeKind::Asleep);
            self.awake.extend((kind == NodeKind::Awake).then_some(slot));
        }
        self.islands.clear();
        self.placed.clear();
        self.extra_edges.clear();
    }

    /// Takes in the awake bodies and the rigid ones that were changed, and estimates their motion. Returns the slots of
    /// those that may leave their fat AABBs, in ascending order.
    pub fn begin_frame(&mut self, world: &World, collisions: &Collisions) -> Vec<usize> {
        let changed = world.volumes.dirty().filter(|(_, volume)| volume.is_changed).map(|(handle, _)| handle);
        let moved = changed.chain(world.components.kinematic_starts.iter().map(|(handle, _)| handle));
        let others = moved.map(|handle| handle.slot as usize).filter(|&slot| !self.nodes[slot].joins_islands());
        self.present = self.awake.iter().copied().chain(others).collect();
        self.present.sort();
        self.present.dedup();
        let dt = world.settings.dt();
        let estimates = parallel::map(&self.present, |&slot| estimate(slot, world));
        let mut leaving = Vec::new();
        for (&slot, [travel, acc_norm]) in self.present.iter().zip(estimates) {
            self.nodes[slot] = Node { progress: Progress::Pending, travel, acc_norm, ..self.nodes[slot] };
            let final_bound = collisions.motion_bound(slot) + travel + 0.5 * acc_norm * dt * dt;
            leaving.extend((collisions.aabb_exit_bound(slot) <= final_bound).then_some(slot));
        }
        leaving
    }

    pub fn add_soft(&mut self, slot: usize) {
        self.nodes[slot].progress = Progress::Pending;
        self.present.push(slot);
    }

    /// Keeps two volumes in one island for the rest of the frame, for as long as both are awake.
    pub fn join(&mut self, [a, b]: [usize; 2]) {
        [[a, b], [b, a]].into_iter().for_each(|[from, to]| self.extra_edges.entry(from).or_default().push(to));
    }

    #[inline]
    pub fn is_pending(&self, slot: usize) -> bool {
        self.nodes[slot].progress == Progress::Pending
    }

    /// Whether the frame has only one island and nothing sleeps, so that no round can end in a conflict.
    pub fn is_single_island(&self) -> bool {
        self.islands.len() == 1 && self.sleeping_count == 0 && !self.has_sleeping_soft
    }

    pub fn are_together(&self, [a, b]: [usize; 2]) -> bool {
        self.nodes[a].progress == self.nodes[b].progress
    }

    /// The slots of the volumes that the enabled links of the one in `slot` are attached to.
    fn linked(slot: usize, world: &World) -> impl Iterator<Item = usize> {
        let links = world.volumes.at(slot).map_or(&[][..], |(_, volume)| &volume.links);
        let enabled = links.iter().map(|&link| &world.links[link]).filter(|link| link.is_enabled(&world.settings));
        enabled.flat_map(|link| link.volumes()).map(|volume| volume.slot as usize)
    }

    /// Visits the other end of each edge of a node.
    #[inline(always)]
    fn for_each_neighbor(&self, slot: usize, world: &World, collisions: &Collisions, mut visit: impl FnMut(usize)) {
        collisions.pairs_of(slot).iter().for_each(|edge| visit(edge.other()));
        if !world.links.is_empty() {
            Self::linked(slot, world).for_each(&mut visit);
        }
        self.extra_edges.get(&slot).into_iter().flatten().for_each(|&other| visit(other));
    }

    /// Wakes the sleeping bodies that rest on those that take part, or are linked to them.
    pub fn wake_neighbors(&mut self, world: &World, collisions: &Collisions) {
        if self.sleeping_count > 0 {
            self.wake(self.present.clone(), false, world, collisions);
        }
    }

    /// Wakes the bodies in `slots`, and all that they reach through links and resting contacts. With `is_wide`, waking
    /// spreads through any pair. Returns the slots of the bodies that woke.
    pub fn wake(&mut self, mut slots: Vec<usize>, is_wide: bool, world: &World, collisions: &Collisions) -> Vec<usize> {
        let mut woken = Vec::new();
        let mut wake = |graph: &mut Self, slot: usize| {
            let node = &mut graph.nodes[slot];
            let is_asleep = node.kind == NodeKind::Asleep;
            if is_asleep {
                graph.present.extend((node.progress == Progress::Absent).then_some(slot));
                let acc_norm =
                    world.volumes.at(slot).map_or(0.0, |(handle, _)| world.free_acc(handle, Vec3::zeros()).norm());
                *node = Node { kind: NodeKind::Awake, progress: Progress::Pending, acc_norm, travel: 0.0, ..*node };
                graph.sleeping_count -= 1;
                woken.push(slot);
            }
            is_asleep
        };
        slots.iter().for_each(|&slot| _ = wake(self, slot));
        while let Some(slot) = slots.pop() {
            for (pair, other) in collisions.pairs_of(slot).iter().map(|edge| (edge.pair(), edge.other())) {
                let spreads = self.nodes[other].kind == NodeKind::Asleep && (is_wide || collisions[pair].is_resting());
                slots.extend((spreads && wake(self, other)).then_some(other));
            }
            slots.extend(Self::linked(slot, world).filter(|&other| wake(self, other)));
        }
        woken
    }

    /// The slots in the island of a volume that has one.
    pub fn island_of(&self, slot: usize) -> &[usize] {
        let Progress::Placed(island) = self.nodes[slot].progress else { return &[] };
        &self.placed[self.islands[island as usize].clone()]
    }

    /// Dissolves the islands of the volumes in `slots` and of the neighbours of those that have `woken`, and then every
    /// island that an edge ties to a dissolved one.
    pub fn dissolve(&mut self, mut slots: Vec<usize>, woken: &[usize], world: &World, collisions: &Collisions) {
        woken.iter().for_each(|&slot| self.for_each_neighbor(slot, world, collisions, |other| slots.push(other)));
        while let Some(slot) = slots.pop() {
            let Progress::Placed(island) = self.nodes[slot].progress else { continue };
            let range = self.islands[island as usize].clone();
            range.clone().for_each(|index| self.nodes[self.placed[index]].progress = Progress::Pending);
            for &member in self.placed[range].iter().filter(|&&member| self.nodes[member].joins_islands()) {
                self.for_each_neighbor(member, world, collisions, |other| {
                    slots.extend((self.nodes[other].joins_islands() && !self.is_pending(other)).then_some(other));
                });
            }
        }
    }

    /// Puts the pending volumes into new islands, and returns the numbers of those.
    pub fn form_islands(&mut self, world: &World, collisions: &Collisions) -> Range<usize> {
        let (first, mut placed, mut found) = (self.islands.len(), std::mem::take(&mut self.placed), Vec::new());
        for index in 0..self.present.len() {
            let (seed, start, progress) =
                (self.present[index], placed.len(), Progress::Placed(self.islands.len() as u32));
            if !self.is_pending(seed) {
                continue;
            }
            self.nodes[seed].progress = progress;
            placed.push(seed);
            let mut next = start;
            while let Some(&slot) = placed.get(next).filter(|_| self.nodes[seed].joins_islands()) {
                prefetch_ahead(&placed[next..], collisions);
                next += 1;
                self.for_each_neighbor(slot, world, collisions, |other| {
                    if self.is_pending(other) && self.nodes[other].joins_islands() {
                        found.push(other);
                    }
                });
                for other in found.drain(..) {
                    placed.extend(
                        (std::mem::replace(&mut self.nodes[other].progress, progress) != progress).then_some(other),
                    );
                }
            }
            placed[start..].sort_unstable_by_key(|&slot| self.nodes[slot].id);
            self.islands.push(start..placed.len());
        }
        self.placed = placed;
        if cfg!(debug_assertions) {
            self.validate(first, world, collisions);
        }
        first..self.islands.len()
    }

    /// The slots in an island, in the order of their ids.
    pub fn island(&self, number: usize) -> &[usize] {
        &self.placed[self.islands[number].clone()]
    }

    /// Panics unless the nodes agree with the world, and no edge leads out of the islands from `first` on.
    fn validate(&self, first: usize, world: &World, collisions: &Collisions) {
        for number in first..self.islands.len() {
            for &slot in self.island(number) {
                let node = &self.nodes[slot];
                assert_eq!(node.progress, Progress::Placed(number as u32), "slot {slot} is in two islands");
                assert_eq!(world.volumes.at(slot).map(|(handle, _)| handle.id), Some(node.id), "slot {slot} is stale");
                assert!(node.joins_islands() || self.island(number).len() == 1, "slot {slot} joins no islands");
                if !node.joins_islands() {
                    continue;
                }
                self.for_each_neighbor(slot, world, collisions, |other| {
                    let is_outside =
                        !self.nodes[other].joins_islands() || self.nodes[other].progress == Progress::Absent;
                    assert!(
                        is_outside || self.are_together([slot, other]),
                        "an edge leads from slot {slot} to {other}"
                    );
                });
                let is_linked_to_sleeper =
                    Self::linked(slot, world).any(|other| self.nodes[other].kind == NodeKind::Asleep);
                assert!(!is_linked_to_sleeper, "slot {slot} is linked to a sleeping body");
            }
        }
        assert!(self.present.iter().all(|&slot| matches!(self.nodes[slot].progress, Progress::Placed(_))));
    }
}

/// Requests the pairs of the volumes that a walk through `slots` will soon come to.
#[inline(always)]
pub fn prefetch_ahead(slots: &[usize], collisions: &Collisions) {
    if let Some(&far) = slots.get(8) {
        collisions.prefetch_pairs_of(far, Lead::Far);
        collisions.prefetch_pairs_of(slots[4], Lead::Near);
    }
}

/// How far a volume's surface travels in the frame at its present velocities, and the length of its acceleration.
fn estimate(slot: usize, world: &World) -> [f64; 2] {
    let (motion, is_planar) = (StartMotions(world).motion(slot), world.settings.is_on(Switch::Planar));
    let is_turning = motion.angular_velocity != Vec3::zeros();
    let extent =
        world.volumes.at(slot).filter(|_| is_turning).map_or(0.0, |(_, volume)| volume.shape.angular_extent(is_planar));
    [motion.max_point_speed(extent) * world.settings.dt(), motion.acc.norm()]
}
