//! Sleep. `IslandSolver::sleep_states` puts to sleep the parts of an island in which every body has come to rest. A
//! sleeping body is not stepped, until `IslandGraph::wake` wakes it.

use super::solver::IslandSolver;
use crate::dynamics::tuning::{
    LINKED_SLEEP_SPEED_FACTOR, MAX_SLEEP_SIZES_PER_SECOND, MAX_SLEEP_SPEED_GROWTH, SLEEP_DELAY, SLEEP_DELAY_FRAMES,
    SLEEP_REFERENCE_FRAME_RATE, SLEEP_SPEED, SLEEP_SPEED_NOISE_FRACTION,
};
use crate::dynamics::union_find::UnionFind;
use crate::world::SleepState;

/// The speed below which a body of this size counts as still.
fn sleep_speed_threshold(size: f64, dt: f64) -> f64 {
    (SLEEP_SPEED * size.sqrt()).min(MAX_SLEEP_SIZES_PER_SECOND * size)
        * (1.0 / (SLEEP_REFERENCE_FRAME_RATE * dt)).min(1.0)
}

impl IslandSolver<'_> {
    /// Returns the new sleep state of each member.
    ///
    /// The bodies that are connected by links or resting contacts sleep together, if all of them have been still for
    /// long enough, each is held by a contact or a link, and none is tied to a kinematic body or a soft volume.
    pub(super) fn sleep_states(&self) -> Vec<SleepState> {
        let (dt, bodies) = (self.dt(), &self.bodies);
        let needed = SLEEP_DELAY.max(SLEEP_DELAY_FRAMES * dt);
        let state_of = |&member: &usize| {
            let (body, (_, volume)) = (&bodies.list[member], bodies.volume(member));
            let (speed, limit) = (
                body.velocity.norm() + body.angular_velocity.norm() * volume.shape.bounding_radius,
                sleep_speed_threshold(volume.shape.size, dt),
            );
            // A long pendulum is very slow at its turning points.
            let limit = if volume.links.is_empty() { limit } else { LINKED_SLEEP_SPEED_FACTOR * limit };
            // A body that is slowly gathering speed is not at rest, however slow it still is.
            let is_still = speed < limit
                && speed <= MAX_SLEEP_SPEED_GROWTH * volume.sleep.recent_speed + SLEEP_SPEED_NOISE_FRACTION * limit;
            if is_still {
                SleepState { still_time: volume.sleep.still_time + dt, ..volume.sleep }
            } else {
                SleepState { recent_speed: speed, ..SleepState::default() }
            }
        };
        let mut states: Vec<SleepState> = bodies.members.iter().map(state_of).collect();
        if states.iter().all(|state| state.still_time < needed) {
            return states;
        }

        let (count, mut parts) = (bodies.list.len(), UnionFind::new(bodies.list.len()));
        let (mut is_held, mut kept_awake) = (vec![false; count], self.soft.linked_bodies.clone());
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
        let mut stays_awake = vec![false; count];
        kept_awake.into_iter().for_each(|body| stays_awake[parts.find(body)] = true);
        for (member, state) in states.iter().enumerate() {
            stays_awake[parts.find(member)] |= state.still_time < needed || !is_held[member];
        }
        states.iter_mut().enumerate().for_each(|(member, state)| state.is_asleep = !stays_awake[parts.find(member)]);
        states
    }
}
