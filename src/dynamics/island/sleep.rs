//! Sleep. `IslandSolver::fall_asleep` puts to sleep the parts of an island in which every body has come to rest. A
//! sleeping body is not stepped, until `IslandGraph::wake` wakes it, or `Rounds::wake_soft_groups` if it is soft.

use super::graph::{NodeKind, Progress};
use super::history::StillPositions;
use super::result::IslandResult;
use super::solver::IslandSolver;
use crate::base::math::to_rotation_vector;
use crate::dynamics::soft::{SoftGroup, SoftOutcome, allows_sleep, medium_stillness_speed, stillness_length};
use crate::dynamics::tuning::{
    LINKED_SLEEP_SPEED_FACTOR, MAX_SLEEP_SIZES_PER_SECOND, MAX_SLEEP_SPEED_GROWTH, SLEEP_DELAY, SLEEP_DELAY_FRAMES,
    SLEEP_REFERENCE_FRAME_RATE, SLEEP_SPEED, SLEEP_SPEED_NOISE_FRACTION, SOFT_SLEEP_DRIFT_FACTOR,
};
use crate::dynamics::union_find::UnionFind;
use crate::world::{Handle, SleepState};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The speed below which a body of this size counts as still.
fn sleep_speed_threshold(size: f64, dt: f64) -> f64 {
    (SLEEP_SPEED * size.sqrt()).min(MAX_SLEEP_SIZES_PER_SECOND * size)
        * (1.0 / (SLEEP_REFERENCE_FRAME_RATE * dt)).min(1.0)
}

/// For how long a body must be still before it sleeps.
fn sleep_delay(dt: f64) -> f64 {
    SLEEP_DELAY.max(SLEEP_DELAY_FRAMES * dt)
}

/// The state after one more frame at `speed`, in which the body is still awake.
fn advanced(state: SleepState, speed: f64, limit: f64, dt: f64) -> SleepState {
    // A body that is slowly gathering speed is not at rest, however slow it still is.
    if speed < limit && speed <= MAX_SLEEP_SPEED_GROWTH * state.recent_speed + SLEEP_SPEED_NOISE_FRACTION * limit {
        SleepState { is_asleep: false, still_time: state.still_time + dt, ..state }
    } else {
        SleepState { recent_speed: speed, ..SleepState::default() }
    }
}

impl IslandSolver<'_> {
    /// Writes the new sleep state of each member and each dynamic soft volume into `result`.
    ///
    /// The bodies that are connected by links or resting contacts sleep together, if all of them have been still for
    /// long enough, each is held by a contact or a link, and none is tied to a kinematic body. A soft group counts as
    /// one body.
    pub(super) fn fall_asleep(&self, result: &mut IslandResult) {
        let (world, needed) = (self.context.world, sleep_delay(self.dt()));
        let is_dynamic = |group: &&SoftGroup| group.volumes.iter().any(|&volume| world.volumes[volume].is_dynamic());
        let groups: Vec<&SoftGroup> = self.soft_groups.iter().filter(is_dynamic).collect();
        for (member, body) in result.bodies.iter_mut().enumerate() {
            body.sleep = self.rigid_stillness(member, !groups.is_empty());
        }
        self.measure_soft_stillness(result);
        let states = result.bodies.iter().map(|body| &body.sleep).chain(result.soft.sleeps.values());
        if states.into_iter().all(|state| state.still_time < needed) {
            return;
        }

        // The nodes are the rigid bodies, followed by the soft groups.
        let (bodies, first_group) = (&self.bodies, self.bodies.list.len());
        let count = first_group + groups.len();
        let (mut parts, mut is_held, mut kept_awake) = (UnionFind::new(count), vec![false; count], Vec::new());
        let resting =
            (0..self.pairs.count()).filter(|&pair| self.pair_flags[pair].is_close && self.pairs[pair].is_resting());
        for edge in resting.map(|pair| self.pairs.bodies_of(pair)).chain(self.linkage.edges.iter().copied()) {
            edge.into_iter().for_each(|body| is_held[body] = true);
            if edge.iter().any(|&body| bodies.list[body].is_kinematic) {
                kept_awake.extend(edge);
            }
            if edge.iter().all(|&body| bodies.is_member(body)) {
                parts.union(edge);
            }
        }

        let group_nodes: BTreeMap<Handle, usize> = (groups.iter().zip(first_group..))
            .flat_map(|(group, node)| group.volumes.iter().map(move |&volume| (volume, node)))
            .collect();
        let node_of =
            |volume: Handle| group_nodes.get(&volume).copied().or_else(|| self.member_in(volume.slot as usize));
        let contacts = result.soft.outcomes.iter().flat_map(|outcome| &outcome.soft_contacts);
        let mut ties: Vec<_> = contacts.filter(|contact| contact.impulse > 0.0).map(|it| it.volumes).collect();
        for link in self.soft_groups.iter().flat_map(|group| &group.links).map(|&link| &world.links[link]) {
            let first = link.volumes().next();
            ties.extend(first.into_iter().flat_map(|first| link.volumes().map(move |other| [first, other])));
        }
        let held_volumes: BTreeSet<Handle> = ties.iter().flatten().copied().collect();
        for tie in ties {
            match tie.map(node_of) {
                [Some(a), Some(b)] => {
                    parts.union([a, b]);
                    (is_held[a], is_held[b]) = (true, true);
                }
                // Nothing would wake a body for a soft volume that is scenery and in no group with a dynamic one.
                [Some(node), None] | [None, Some(node)] => {
                    let is_restless = |&volume: &Handle| {
                        node_of(volume).is_none()
                            && (world.volumes[volume].is_soft()
                                || world.components.kinematic_starts.get(volume).is_some())
                    };
                    kept_awake.extend(tie.iter().any(is_restless).then_some(node));
                }
                [None, None] => {}
            }
        }
        for (member, body) in result.bodies.iter().enumerate() {
            kept_awake.extend((body.sleep.still_time < needed || !is_held[member]).then_some(member));
        }
        for (&volume, &node) in &group_nodes {
            let has_settled = || {
                held_volumes.contains(&volume)
                    && result.soft.sleeps.get(&volume).is_some_and(|state| state.still_time >= needed)
            };
            let is_ready = allows_sleep(volume, world) && (!world.volumes[volume].is_dynamic() || has_settled());
            kept_awake.extend((!is_ready).then_some(node));
        }

        let mut stays_awake = vec![false; count];
        kept_awake.into_iter().for_each(|node| stays_awake[parts.find(node)] = true);
        // A group also waits for the bodies that are merely near it, since they would wake it again at once.
        while let Some(node) = (first_group..count).find(|&node| {
            !stays_awake[parts.find(node)]
                && groups[node - first_group].neighbors(world, self.context.collisions).any(|slot| {
                    let takes_part = self.context.graph.nodes[slot].progress != Progress::Absent;
                    self.member_in(slot).map_or(takes_part, |member| stays_awake[parts.find(member)])
                })
        }) {
            stays_awake[parts.find(node)] = true;
        }
        for (member, body) in result.bodies.iter_mut().enumerate() {
            body.sleep.is_asleep = !stays_awake[parts.find(member)];
        }
        for (volume, state) in &mut result.soft.sleeps {
            state.is_asleep = group_nodes.get(volume).is_some_and(|&node| !stays_awake[parts.find(node)]);
        }
        for outcome in &mut result.soft.outcomes {
            outcome.halt(|volume| result.soft.sleeps[&volume].is_asleep);
        }
    }

    fn member_in(&self, slot: usize) -> Option<usize> {
        let node = &self.context.graph.nodes[slot];
        (node.kind == NodeKind::Awake && node.plan == self.number).then_some(node.index as usize)
    }

    fn rigid_stillness(&self, member: usize, is_among_soft: bool) -> SleepState {
        let (body, (_, volume), dt) = (&self.bodies.list[member], self.bodies.volume(member), self.dt());
        // A soft volume pushes once a step, which leaves a resting body with velocities that take it nowhere.
        let [linear, angular] = if is_among_soft {
            [body.position - volume.position, to_rotation_vector(body.rotation * volume.rotation.inverse())]
                .map(|change| change / dt)
        } else {
            [body.velocity, body.angular_velocity]
        };
        // It also rocks the body a little, which moves a thin body's rim by more than its thickness would allow.
        let size = if is_among_soft { 2.0 * volume.shape.bounding_radius } else { volume.shape.size };
        let limit = sleep_speed_threshold(size, dt);
        // A long pendulum is very slow at its turning points.
        let limit = if volume.links.is_empty() { limit } else { LINKED_SLEEP_SPEED_FACTOR * limit };
        advanced(volume.sleep, linear.norm() + angular.norm() * volume.shape.bounding_radius, limit, dt)
    }

    fn measure_soft_stillness(&self, IslandResult { soft, histories, .. }: &mut IslandResult) {
        for outcome in &soft.outcomes {
            for (number, volume) in outcome.volumes().enumerate() {
                let (state, start) = self.soft_stillness(outcome, number, volume);
                soft.sleeps.insert(volume, state);
                start.into_iter().for_each(|start| histories.still_positions.push(volume, start));
            }
        }
    }

    /// The state of a soft volume, and where its vertices were when it became still, if it is.
    ///
    /// Resting vertices tremble, so their speed in one frame cannot tell rest from creep. They must also stay close to
    /// where they were, through the whole delay.
    fn soft_stillness(
        &self,
        outcome: &SoftOutcome,
        number: usize,
        handle: Handle,
    ) -> (SleepState, Option<StillPositions>) {
        let (world, dt) = (self.context.world, self.dt());
        let volume = &world.volumes[handle];
        let Some(vertices) = volume.vertices().filter(|_| allows_sleep(handle, world)) else {
            return Default::default();
        };
        let (limit, transform) = (
            sleep_speed_threshold(stillness_length(volume), dt).max(medium_stillness_speed(volume, world)),
            volume.vertex_transform(),
        );
        let mut travel = 0.0f64;
        for (index, position) in outcome.positions_of(number).enumerate() {
            travel = travel.max((position - vertices.position(&transform, index)).norm_squared());
            if travel >= (limit * dt).powi(2) {
                return (SleepState { recent_speed: limit, ..SleepState::default() }, None);
            }
        }
        let state = advanced(volume.sleep, travel.sqrt() / dt, limit, dt);
        // The allowance keeps growing, so that a volume that waits for others is not held to a stricter speed.
        let allowance = SOFT_SLEEP_DRIFT_FACTOR * limit * state.still_time.max(sleep_delay(dt));
        let has_stayed = |start: &StillPositions| {
            outcome
                .positions_of(number)
                .zip(start.iter())
                .all(|(now, then)| (now - then).norm_squared() < allowance.powi(2))
        };
        let start = self.context.histories.still_positions.get(handle).filter(|_| state.still_time > 0.0);
        match start.filter(|start| !volume.is_changed && has_stayed(start)) {
            Some(start) => (state, Some(start)),
            None => {
                let positions = Arc::new(outcome.positions_of(number).collect());
                (SleepState { still_time: 0.0, ..state }, Some(positions))
            }
        }
    }
}
