//! [`BodyTable`]: the bodies of an island, side by side in memory.

use super::context::FrameContext;
use super::graph::NodeKind;
use crate::base::parallel;
use crate::dynamics::rigid::Body;
use crate::world::{Handle, Volume};
use std::collections::BTreeMap;

/// The members, which the island moves, come first. Then comes a static body that stands for the world, and then the
/// island's own copies of the static, kinematic and sleeping volumes that it has to do with.
pub struct BodyTable<'a> {
    context: FrameContext<'a>,
    plan: u32,
    pub list: Vec<Body>,
    /// The slot of each body. That of the world is not used.
    pub slots: Vec<usize>,
    /// The indices of the members, and of the members followed by the kinematic bodies.
    pub members: Vec<usize>,
    pub movers: Vec<usize>,
    /// The motion bound of each body so far; see `Collisions::motion_bound`.
    pub motion_bounds: Vec<f64>,
    outsiders: BTreeMap<usize, usize>,
    /// The time from the start of the frame to that of the present step, and the length of that step.
    pub elapsed: f64,
    pub step: f64,
}

impl<'a> BodyTable<'a> {
    pub fn new(context: FrameContext<'a>, plan: u32, mut slots: Vec<usize>) -> Self {
        let (count, world) = (slots.len(), context.world);
        let mut list = Vec::with_capacity(count + 2 + count / 16);
        parallel::extend(&mut list, count, |index| {
            let upcoming = slots.get(index + 4).and_then(|&slot| world.volumes.at(slot));
            upcoming.into_iter().for_each(|(_, volume)| crate::base::simd::prefetch_whole(volume));
            let mut body = Body::new(world, slots[index]);
            (body.is_asleep, body.is_in_heap) = (false, context.graph.nodes[slots[index]].is_in_heap);
            body
        });
        list.push(Body::ground());
        let motion_bounds = slots.iter().map(|&slot| context.collisions.motion_bound(slot)).chain([0.0]).collect();
        slots.push(usize::MAX);
        Self {
            context,
            plan,
            list,
            slots,
            members: (0..count).collect(),
            movers: (0..count).collect(),
            motion_bounds,
            outsiders: BTreeMap::new(),
            elapsed: 0.0,
            step: 0.0,
        }
    }

    /// The index of the body that stands for the world.
    pub fn world(&self) -> usize {
        self.members.len()
    }

    pub fn is_member(&self, body: usize) -> bool {
        body < self.members.len()
    }

    pub fn volume(&self, body: usize) -> (Handle, &'a Volume) {
        self.context.world.volumes.at(self.slots[body]).expect("an island holds only living volumes")
    }

    /// The index of the body for a slot, which is added if it is missing.
    #[inline]
    pub fn index_of(&mut self, slot: usize) -> usize {
        let node = &self.context.graph.nodes[slot];
        if node.kind == NodeKind::Awake && node.plan == self.plan {
            return node.index as usize;
        }
        self.outsiders.get(&slot).copied().unwrap_or_else(|| self.add_outsider(slot))
    }

    fn add_outsider(&mut self, slot: usize) -> usize {
        let (index, mut body) = (self.list.len(), Body::new(self.context.world, slot));
        if body.is_kinematic {
            body.drift(self.elapsed);
            self.movers.push(index);
        }
        let travel = if body.is_kinematic { body.max_point_speed() * (self.elapsed + self.step) } else { 0.0 };
        self.motion_bounds.push(self.context.collisions.motion_bound(slot) + travel);
        self.outsiders.insert(slot, index);
        self.slots.push(slot);
        self.list.push(body);
        index
    }
}
