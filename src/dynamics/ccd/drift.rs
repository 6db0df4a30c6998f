//! `IslandSolver::drift` moves the bodies through a step, and finds the times of impact on the way.

use super::sweeps::{SweptPair, ToiEvent};
use crate::base::math::map_pair;
use crate::base::parallel;
use crate::collision::{Motion, Response};
use crate::dynamics::island::IslandSolver;
use crate::dynamics::rigid::Body;
use std::cmp::Reverse;
use std::ops::Range;

/// What the rest of a step holds for a pair.
enum Outlook {
    Clear,
    /// It may meet within a heap, and is to get speculative contacts after the step.
    Speculative,
    Impact(ToiEvent),
}

/// A bound on how far any point of a body's surface travels in the `time_left` of the step.
fn max_travel(body: &Body, step: f64, time_left: f64) -> f64 {
    (body.max_point_speed() + 0.5 * body.path_acc.norm() * step) * time_left
}

impl IslandSolver<'_> {
    pub(super) fn motions(&self, pair: usize, time: f64) -> [Motion; 2] {
        map_pair(self.pairs.bodies_of(pair), |body| self.bodies.list[body].motion_at(time, self.step))
    }

    /// Moves all members and kinematic bodies through one step, and resolves the impacts on the way.
    pub fn drift(&mut self) {
        let (step, Self { bodies, pairs, sweeps, .. }) = (self.step, &mut *self);
        // Most bodies stay within their fat AABBs, which can be checked on all threads. The others get no limit. The
        // fat AABB of a kinematic body holds its whole path.
        let bounds = parallel::map_selected(&mut bodies.list, &bodies.movers, |index, body| {
            body.begin_drift(step);
            let (own, travel) = (bodies.movers[index], max_travel(body, step, step));
            let (bound, limit) =
                (bodies.motion_bounds[own], sweeps.aabb_limits.get(own).copied().unwrap_or(f64::INFINITY));
            let new_limit = || pairs.aabb_slack(own, &body.motion_at(0.0, step), step).map(|slack| bound + slack);
            (travel, if bound + travel <= limit || body.is_kinematic { Some(limit) } else { new_limit() })
        });
        for (index, (travel, limit)) in bounds.into_iter().enumerate() {
            let body = self.bodies.movers[index];
            match limit {
                Some(limit) => {
                    self.bodies.motion_bounds[body] += travel;
                    self.sweeps.aabb_limits.get_mut(body).into_iter().for_each(|own| *own = limit);
                }
                None => self.extend_motion_bound(body, 0.0),
            }
        }
        self.activate_near_pairs();
        if !self.sweeps.pairs.is_empty() {
            self.sweep();
        }
        parallel::map_selected(&mut self.bodies.list, &self.bodies.movers, |_, body| body.end_drift(step));
    }

    /// Sweeps the pairs that may meet in this step, and handles their impacts in order.
    fn sweep(&mut self) {
        let bounds = &self.bodies.motion_bounds;
        let is_near = |swept: &&SweptPair| bounds[swept.bodies[0]] + bounds[swept.bodies[1]] >= swept.contact_bound;
        let near_among = |range: Range<usize>| {
            self.sweeps.pairs[range].iter().filter(is_near).map(|swept| swept.pair).collect::<Vec<_>>()
        };
        let near = parallel::map_ranges(self.sweeps.pairs.len(), near_among).concat();
        let outlooks = parallel::map_costly(&near, |&pair| self.outlook(pair, 0.0));
        near.into_iter().zip(outlooks).for_each(|(pair, outlook)| self.act_on(pair, outlook));
        while let Some(Reverse(event)) = self.sweeps.queue.pop() {
            if self.impact_counts(event.pair) == event.impact_counts {
                self.handle_toi(event.pair, f64::from_bits(event.time));
            }
        }
    }

    fn impact_counts(&self, pair: usize) -> [u32; 2] {
        map_pair(self.pairs.bodies_of(pair), |body| self.bodies.list[body].impact_count)
    }

    /// Adds a member's path from `time` to the end of the step to its motion bound. If that may take it out of its fat
    /// AABB, the broad phase is asked for new pairs.
    pub(super) fn extend_motion_bound(&mut self, member: usize, time: f64) {
        self.end_free_flight(member);
        let (body, time_left) = (&self.bodies.list[member], self.step - time);
        let travel = max_travel(body, self.step, time_left);
        if self.bodies.motion_bounds[member] + travel > self.sweeps.aabb_limits[member] {
            self.find_pairs_of(member, &body.motion_at(time, self.step), time_left);
        }
        self.bodies.motion_bounds[member] += travel;
    }

    pub(super) fn schedule_toi(&mut self, index: usize, time: f64) {
        self.act_on(index, self.outlook(index, time));
    }

    fn act_on(&mut self, index: usize, outlook: Outlook) {
        match outlook {
            Outlook::Clear => {}
            Outlook::Speculative => self.mark_fast(index, true),
            Outlook::Impact(event) => self.sweeps.queue.push(Reverse(event)),
        }
    }

    /// Sweeps a pair from `time` to the end of the step. Sensors and penalty pairs need only their first touch in a
    /// frame.
    fn outlook(&self, index: usize, time: f64) -> Outlook {
        let pair = &self.pairs[index];
        let is_ignored = match pair.response {
            Response::None => true,
            Response::Solid(_) => false,
            Response::Sensor(_) | Response::Penalty(_) => pair.touch.in_frame,
        };
        if is_ignored {
            return Outlook::Clear;
        }
        let (motions, time_left) = (self.motions(index, time), self.step - time);
        let (own, travel) = (self.pairs.bodies_of(index), pair.max_travel(&motions, time_left));
        if pair.clearance([&motions[0].pose, &motions[1].pose]) > travel + pair.slop() {
            return Outlook::Clear;
        }
        // Scenery may be thin, and a sleeping body must be woken, so both always take the sweep.
        if own.iter().all(|&body| self.bodies.is_member(body)) && pair.lies_in_heap(own, &self.bodies.list, travel) {
            return Outlook::Speculative;
        }
        let Some(after) = self.pairs.query(index, &self.bodies.list).time_of_impact(&motions, time_left) else {
            return Outlook::Clear;
        };
        let mut ids = self.pairs.colliders(index).map(|collider| collider.handle.id);
        ids.sort_unstable();
        let time = (time + after).min(self.step).to_bits();
        Outlook::Impact(ToiEvent { time, ids, pair: index, impact_counts: self.impact_counts(index) })
    }
}
