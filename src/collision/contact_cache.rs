//! Keeps the contact manifolds of pairs up to date. The entry is `PairSet::update_contacts`.
//!
//! The narrow phase is costly, so a pair that has hardly moved keeps its manifolds; see `persistence.rs`.

use super::collider::Collider;
use super::gjk::GjkCache;
use super::motion::{Motion, MotionSource};
use super::narrow_phase::track_ball_contact;
use super::pair::{ContactMode, Pair, Response};
use super::pair_query::PairQuery;
use super::pair_set::PairSet;
use super::rollback::LentPair;
use super::tuning;
use crate::base::math::{Pose, map_pair};
use crate::base::parallel::{self, Lead};
use crate::geometry::Curvature;

/// The times that an update of contacts must allow for, in seconds.
#[derive(Clone, Copy)]
pub struct StepTiming {
    /// How long the contacts should stay valid: what is left of the frame.
    pub horizon: f64,
    /// The length of one step of the solver.
    pub step: f64,
    /// Whether this is the first update of the frame, which clears the touch records of the last.
    pub is_first: bool,
}

/// A pair's present motion, and what follows from it.
struct PairMotion {
    bodies: [usize; 2],
    motions: [Motion; 2],
    /// The pose of the second volume in the frame of the first.
    relative: Pose,
    /// How far the two can move against each other within the horizon.
    travel: f64,
    /// All contact points within this distance must be known.
    margin: f64,
    is_in_heap: bool,
}

/// A pair whose manifolds and mode have just been updated.
pub struct UpdatedPair<'a> {
    pub pair: &'a Pair,
    pub bodies: [usize; 2],
    /// Whether it moves so fast that it may need another update before the horizon.
    pub is_fast: bool,
}

impl PairSet<'_> {
    /// Updates the manifolds and the mode of the `chosen` pairs, which must be in ascending order, and returns what
    /// `report` gives for each. The accelerations in `bodies` must be those from external forces alone.
    pub fn update_contacts<R: Send>(
        &mut self,
        chosen: &[usize],
        bodies: &impl MotionSource,
        timing: StepTiming,
        report: impl Fn(UpdatedPair) -> R + Sync,
    ) -> Vec<Option<R>> {
        if !timing.is_first {
            chosen.iter().for_each(|&pair| self.save(pair));
        }
        let collisions = self.collisions;
        let prefetch = |lent: &LentPair, lead: Lead| {
            lent.entry.prefetch(lead);
            for (slot, body) in lent.entry.slots.into_iter().zip(lent.bodies).filter(|_| lead == Lead::Near) {
                bodies.prefetch(body as usize);
                crate::base::simd::prefetch_start(&collisions.colliders[slot as usize]);
            }
        };
        let mut reports = parallel::map_selected_prefetching(&mut self.pairs, chosen, prefetch, |_, lent| {
            let (own, pair) = (map_pair(lent.bodies, |body| body as usize), lent.entry.pair_mut());
            if timing.is_first {
                pair.clear_touch();
            }
            if !matches!(pair.response, Response::Solid(_)) {
                (pair.mode, pair.manifolds) = (ContactMode::Swept, Vec::new());
                return Some(report(UpdatedPair { pair, bodies: own, is_fast: false }));
            }
            let (now, sides) =
                (pair.motion(own, bodies, timing), map_pair(pair.slots, |slot| collisions.collider(slot)));
            pair.recycle(&now, sides, collisions.is_planar)
                .then(|| report(pair.choose_mode(&now, sides, bodies, timing)))
        });

        // The narrow phase runs in a read-only pass, because the test for internal edges reads the neighbouring pairs.
        let positions: Vec<usize> = (0..chosen.len()).filter(|&position| reports[position].is_none()).collect();
        let outdated: Vec<usize> = positions.iter().map(|&position| chosen[position]).collect();
        let found = parallel::map_costly(&outdated, |&index| {
            let (pair, now) = (&self[index], self[index].motion(self.bodies_of(index), bodies, timing));
            let query = PairQuery {
                checks_dynamic_edges: pair.is_sliding(&now),
                is_in_heap: now.is_in_heap,
                ..self.query(index, bodies)
            };
            let mut cache = query.last_search();
            (query.track_manifolds(&now.poses(), pair.search_margin(&now), &mut cache), cache)
        });
        let renewed = parallel::map_selected_prefetching(&mut self.pairs, &outdated, prefetch, |position, lent| {
            let (own, pair) = (map_pair(lent.bodies, |body| body as usize), lent.entry.pair_mut());
            let (now, ((manifolds, distance), cache)) = (pair.motion(own, bodies, timing), &found[position]);
            if cache.normal.is_some() {
                **pair.gjk_cache.get_or_insert_with(Box::<GjkCache>::default) = *cache;
            }
            (pair.cached_pose, pair.cached_distance, pair.cached_margin) =
                (now.relative, *distance, pair.search_margin(&now));
            pair.replace_manifolds(manifolds, &now.poses(), now.is_in_heap);
            pair.update_passing();
            let sides = map_pair(pair.slots, |slot| collisions.collider(slot));
            Some(report(pair.choose_mode(&now, sides, bodies, timing)))
        });
        positions.into_iter().zip(renewed).for_each(|(position, report)| reports[position] = report);
        reports
    }

    /// Whether the pair could be touching, and has moved so far since its last update that it needs another.
    pub fn is_stale(&self, index: usize, bodies: &impl MotionSource) -> bool {
        let (pair, [a, b]) = (&self[index], self.bodies_of(index));
        if pair.is_turning {
            return true;
        }
        let relative = bodies.pose(a).to_local_pose(&bodies.pose(b));
        // The contact of a ball that rests on a plane stays valid however far the ball rolls.
        let is_unchanging =
            pair.angular_extents == [0.0; 2] && pair.is_resting() && self.colliders(index)[0].shape.is_plane();
        let displacement = pair.displacement_bound(&relative, pair.angular_extents[1]);
        let near = if pair.is_in_heap { pair.cached_margin } else { tuning::NEAR_DISTANCE * pair.slop() };
        !is_unchanging && displacement > pair.update_distance() && pair.cached_distance - displacement < near
    }
}

impl PairMotion {
    fn poses(&self) -> [Pose; 2] {
        [self.motions[0].pose, self.motions[1].pose]
    }
}

impl Pair {
    #[inline(always)]
    fn motion(&self, own: [usize; 2], bodies: &impl MotionSource, timing: StepTiming) -> PairMotion {
        let motions = map_pair(own, |body| bodies.motion(body));
        let (relative, speed) = (motions[0].pose.to_local_pose(&motions[1].pose), self.max_point_speed(&motions));
        let (travel, is_in_heap) = (speed * timing.horizon, self.lies_in_heap(own, bodies, speed * timing.step));
        let lookahead = match is_in_heap {
            true => self.heap_lookahead(speed * timing.step),
            false => tuning::MAX_SPECULATIVE_DISTANCE * self.size,
        };
        PairMotion {
            bodies: own,
            motions,
            relative,
            travel,
            margin: tuning::NEAR_DISTANCE * self.slop() + travel.min(lookahead),
            is_in_heap,
        }
    }

    /// Whether the two move against each other noticeably. Only then do internal edges between dynamic volumes matter.
    fn is_sliding(&self, now: &PairMotion) -> bool {
        now.travel > self.slop() && !now.is_in_heap
    }

    /// The margin for the narrow phase. It exceeds the one needed now, so that the manifolds can be reused later.
    fn search_margin(&self, now: &PairMotion) -> f64 {
        now.margin + self.recycle_distance(now) + self.slop()
    }

    /// Updates the manifolds without the narrow phase if that is possible, and returns whether it was.
    #[inline(always)]
    fn recycle(&mut self, now: &PairMotion, sides: [&Collider; 2], is_planar: bool) -> bool {
        if self.cached_distance > now.margin
            && self.cached_distance - self.displacement_bound(&now.relative, self.angular_extents[1]) > now.margin
        {
            self.manifolds.clear();
        } else if now.margin <= self.cached_margin
            && self.displacement_bound(&now.relative, self.bounding_radius) <= self.recycle_distance(now)
        {
            self.move_manifolds([&now.motions[0].pose, &now.motions[1].pose]);
        } else {
            let (margin, poses) = (self.search_margin(now), now.poses());
            let Some((normal, raw)) = track_ball_contact(self, sides, &poses, margin, self.is_sliding(now), is_planar)
            else {
                return false;
            };
            self.set_single_point(normal, raw, &poses, now.is_in_heap);
            (self.cached_pose, self.cached_distance, self.cached_margin) = (now.relative, raw.separation, margin);
        }
        true
    }

    /// Finishes an update: chooses the contact mode and the active points, and finds the centre of each manifold.
    #[inline(always)]
    fn choose_mode(
        &mut self,
        now: &PairMotion,
        sides: [&Collider; 2],
        bodies: &impl MotionSource,
        timing: StepTiming,
    ) -> UpdatedPair<'_> {
        let is_deep =
            |pair: &Self| pair.manifolds.iter().any(|manifold| pair.is_deep_penetration(manifold.min_separation()));
        let bounces =
            matches!(self.response, Response::Solid(material) if material.restitution > 0.0) && !is_deep(self);
        let [a, b] = map_pair(now.bodies, |body| bodies.inv_mass(body));
        // The solver would stop a heavy body on a light one so slowly that it bounced.
        let is_lopsided = a.min(b) > 0.0 && a.max(b) > tuning::MAX_SPECULATIVE_MASS_RATIO * a.min(b);
        let max_travel = if is_lopsided { self.slop() } else { tuning::MAX_SPECULATIVE_DISTANCE * self.size };
        let is_speculative = now.is_in_heap || now.travel < max_travel;
        let speculative_distance = is_speculative.then_some(now.margin);
        if bounces {
            self.activate_bouncing(&now.motions, timing.step, a + b);
        } else {
            self.activate_inelastic(speculative_distance, &now.motions, timing.step);
        }
        self.is_in_heap = now.is_in_heap;
        self.is_turning =
            self.is_resting() && self.needs_prediction(sides, &now.motions, timing.step) && !is_deep(self);
        self.manifolds.iter_mut().for_each(|manifold| manifold.update_center(self.size));
        UpdatedPair { is_fast: self.is_turning || now.travel > self.update_distance(), bodies: now.bodies, pair: self }
    }

    /// How far the pair may move before its manifolds can no longer be reused.
    fn recycle_distance(&self, now: &PairMotion) -> f64 {
        match self.curvature {
            Curvature::Flat => tuning::RECYCLE_DISTANCE * self.size,
            Curvature::Faceted if now.is_in_heap => tuning::RECYCLE_DISTANCE * self.size,
            Curvature::Round
                if now.is_in_heap && self.manifolds.iter().all(|manifold| manifold.rolling_radii.is_some()) =>
            {
                tuning::HEAP_ROLLING_RECYCLE_DISTANCE * self.size
            }
            // A reused point would trail behind a rolling shape, and push it onward.
            Curvature::Round if self.manifolds.iter().any(|manifold| manifold.points.len() < 3) => {
                if now.is_in_heap {
                    tuning::HEAP_ROUND_RECYCLE_DISTANCE * self.size
                } else {
                    0.0
                }
            }
            Curvature::Round | Curvature::Faceted => self.slop(),
        }
    }
}
