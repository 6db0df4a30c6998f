//! The drift of a step, with its impacts in the order in which they happen.
//!
//! Each body has a clock of its own, and is moved on only when something strikes it. After an impact the bodies that it
//! changed are swept again from that moment, and whatever was foreseen for them before is dropped.

use super::Solver;
use super::body::Body;
use super::impact::{self, Face};
use crate::collision::{Mode, Motion, Pair, Patch, Response};
use crate::math::both;
use crate::parallel;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// A body that is struck this often in one step is caught in a collapse, and its impacts stop bouncing.
const MAX_BOUNCES: u32 = 64;
/// Perfect bounces cannot collapse, and may go on for this long.
const MAX_PERFECT_BOUNCES: u32 = 10_000;
/// A body that takes this many impacts without a bounce in one step is stopped.
const MAX_DULL_BLOWS: u32 = 2 * MAX_BOUNCES;
/// After a false alarm, a pair is swept again from at most this part of the step later.
const RETRY: f64 = 1.0 / 512.0;
/// How many touching pairs beyond the struck one take part in an impact.
const MAX_NEIGHBOURS: usize = 16;

/// Ordered by time, then by the ids of the volumes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The bits of a time that is not negative, which sort as it does.
    time: u64,
    ids: [i64; 2],
    pair: usize,
    /// The bodies' counts of blows when it was foreseen.
    blows: [u32; 2],
}

#[derive(Default)]
pub struct Agenda(BinaryHeap<Reverse<Event>>);

/// A pair that cannot meet until its bodies have travelled `clearance` between them since the frame began.
pub struct Watch {
    pub pair: usize,
    pub slots: [usize; 2],
    pub clearance: f64,
}

/// The farthest that any of its surface goes in the time that is `left` of the step.
fn travel(body: &Body, step: f64, left: f64) -> f64 {
    (body.pace() + 0.5 * body.path_acc.norm() * step) * left
}

impl Solver<'_> {
    fn motions(&self, pair: usize, time: f64) -> [Motion; 2] {
        both(self.collisions[pair].slots, |slot| self.bodies[slot].motion_at(time, self.step))
    }

    pub(super) fn drift(&mut self) {
        let (step, movers) = (self.step, self.movers());
        let Self { bodies, collisions, odometers, leashes, .. } = self;
        // Most bodies stay well within their boxes, which all threads can tell at once.
        let ways = parallel::map_chosen(bodies, &movers, |place, body| {
            body.begin_drift(step);
            let (slot, travel) = (movers[place], travel(body, step, step));
            let is_within_leash = odometers[slot] + travel <= leashes[slot];
            let leeway =
                || collisions.leeway(slot, &body.motion_at(0.0, step), step).map(|room| odometers[slot] + room);
            Some([odometers[slot] + travel, if is_within_leash { leashes[slot] } else { leeway()? }])
        });
        for (&slot, way) in movers.iter().zip(ways) {
            match way {
                Some(way) => [self.odometers[slot], self.leashes[slot]] = way,
                None => self.extend_path(slot, 0.0),
            }
        }
        let is_near =
            |watch: &&Watch| self.odometers[watch.slots[0]] + self.odometers[watch.slots[1]] >= watch.clearance;
        let near_among = |range: Range<usize>| {
            self.watches[range].iter().filter(is_near).map(|watch| watch.pair).collect::<Vec<_>>()
        };
        let near = parallel::map_ranges(self.watches.len(), near_among).concat();
        let events = parallel::map_costly(&near, |&pair| self.next_event(pair, 0.0));
        self.agenda.0.extend(events.into_iter().flatten().map(Reverse));
        while let Some(Reverse(event)) = self.agenda.0.pop() {
            if self.collisions[event.pair].slots.map(|slot| self.bodies[slot].blows) == event.blows {
                self.meet(event.pair, f64::from_bits(event.time));
            }
        }
        let movers = if movers.len() == self.awake.len() + self.driven.len() { movers } else { self.movers() };
        parallel::map_chosen(&mut self.bodies, &movers, |_, body| body.end_drift(step));
    }

    /// In ascending order.
    pub(super) fn movers(&self) -> Vec<usize> {
        let mut movers = [&self.awake[..], &self.driven].concat();
        movers.sort();
        movers
    }

    /// Accounts for a body's path from `time` to the end of the step, and finds the pairs that it brings.
    fn extend_path(&mut self, slot: usize, time: f64) {
        let (body, left) = (&self.bodies[slot], self.step - time);
        let travel = travel(body, self.step, left);
        self.odometers[slot] += travel;
        if self.odometers[slot] > self.leashes[slot] {
            let mut found = Vec::new();
            let room = self.collisions.follow(slot, &body.motion_at(time, self.step), left, self.world, &mut found);
            self.leashes[slot] = self.odometers[slot] - travel + room;
            for pair in found {
                self.enlist(pair);
                self.make_lively(pair, false);
                self.watch(pair, self.collisions[pair].slots, f64::NEG_INFINITY);
            }
        }
    }

    fn foresee(&mut self, index: usize, time: f64) {
        self.agenda.0.extend(self.next_event(index, time).map(Reverse));
    }

    fn next_event(&self, index: usize, time: f64) -> Option<Event> {
        let pair = &self.collisions[index];
        let is_settled = match pair.response {
            Response::None => true,
            Response::Solid(_) => false,
            Response::Sensor(_) | Response::Penalty(_) => pair.touch.in_frame,
        };
        let (motions, left) = (self.motions(index, time), self.step - time);

        if is_settled
            || pair.clearance([&motions[0].pose, &motions[1].pose]) > pair.travel(&motions, left) + pair.slop()
        {
            return None;
        }
        let after = self.collisions.query(index, &self.bodies).sweep(&motions, left)?;
        let mut ids = pair.slots.map(|slot| self.collisions.collider(slot).handle.id);
        ids.sort_unstable();
        let (time, blows) = ((time + after).min(self.step).to_bits(), pair.slots.map(|slot| self.bodies[slot].blows));
        Some(Event { time, ids, pair: index, blows })
    }

    /// The patches at which a pair touches at `time`.
    fn faces(&self, index: usize, time: f64) -> impl Iterator<Item = Face> + use<> {
        let (slots, slop) = (self.collisions[index].slots, self.collisions[index].slop());
        let (patches, _) = self
            .collisions
            .query(index, &self.bodies)
            .patches(&self.motions(index, time).map(|motion| motion.pose), slop);
        patches.into_iter().map(move |patch| Face {
            pair: index,
            slots,
            patch,
            approach: 0.0,
            slowest: 0.0,
            bounce: 0.0,
            friction: 0.0,
            impulse: 0.0,
        })
    }

    /// The faces of a solid pair, each with the bounce that it has at this moment.
    fn struck_faces(&self, index: usize, time: f64, may_bounce: bool) -> Vec<Face> {
        let (pair, [a, b]) = (&self.collisions[index], self.motions(index, time));
        let Response::Solid(rule) = pair.response else { return Vec::new() };
        let judge = |face: Face| {
            let Patch { normal, spots } = &face.patch;
            let approach = spots
                .iter()
                .map(|spot| (a.speed_at(spot.position) - b.speed_at(spot.position)).dot(normal))
                .fold(0.0, f64::max);
            let slowest = 2.0 * self.step * (a.acc - b.acc).dot(normal);
            let bounces =
                may_bounce && rule.bounce * approach >= slowest && !pair.is_buried(face.patch.least_separation());
            Face { approach, slowest, friction: rule.friction, bounce: if bounces { rule.bounce } else { 0.0 }, ..face }
        };
        self.faces(index, time).map(judge).collect()
    }

    fn meet(&mut self, index: usize, time: f64) {
        let Pair { slots, size, response, .. } = self.collisions[index];
        let Response::Solid(rule) = response else {
            let face = self.faces(index, time).next();
            return face.into_iter().for_each(|face| {
                self.collisions[index].note_touch(self.time + time, face.centre(), face.patch.normal, 0.0)
            });
        };
        let struck: Vec<usize> = slots.into_iter().filter(|&slot| self.bodies[slot].is_dynamic()).collect();
        for &slot in &struck {
            self.wake(slot);
            self.bodies[slot].follow_path(time, self.step);
        }
        for slot in slots.into_iter().filter(|slot| !struck.contains(slot)) {
            if self.bodies[slot].is_driven {
                self.bodies[slot].follow_path(time, self.step);
            }
        }
        let blows = struck.iter().map(|&slot| self.bodies[slot].blows).max().unwrap_or(0);
        let is_perfect = rule.bounce >= 1.0 && struck.iter().all(|&slot| self.mechanism_of[slot].is_none());
        let is_jammed = blows > if is_perfect { MAX_PERFECT_BOUNCES } else { MAX_BOUNCES }
            || struck.iter().any(|&slot| self.bodies[slot].dull_blows > MAX_BOUNCES);
        let mut faces = self.struck_faces(index, time, !is_jammed);
        if faces.iter().all(|face| face.approach <= 1e-9 * size / self.step) {
            // The sweep saw a corner that turns out hidden, or a spin that has changed since.
            let later = time
                + (RETRY * self.step)
                    .min(0.05 * size / (self.bodies[slots[0]].speed - self.bodies[slots[1]].speed).norm());
            if later > time && later < self.step {
                self.foresee(index, later);
            }
            return;
        }
        let bounces = faces.iter().any(|face| face.bounce > 0.0);
        if !bounces && struck.iter().any(|&slot| self.bodies[slot].dull_blows > MAX_DULL_BLOWS) {
            // Nothing resolves this squeeze; standing still for the rest of the step at least lets nothing through.
            return struck.into_iter().for_each(|slot| self.bodies[slot].halt(time, self.step));
        }
        struck.iter().for_each(|&slot| self.bodies[slot].dull_blows += u32::from(!bounces));

        let (pair, deepest) =
            (&self.collisions[index], faces.iter().map(|face| face.patch.least_separation()).fold(0.0, f64::min));
        let mut gentle = pair.gentle_without_bounce(deepest, self.step);
        if rule.bounce > 0.0 && !is_jammed && !pair.is_buried(deepest) {
            gentle = faces.iter().map(|face| face.slowest.max(1e-6 * face.approach)).fold(0.0, f64::max);
        }
        self.collisions[index].mode = if bounces { Mode::Swept } else { Mode::Resting { gentle, is_watched: true } };
        let struck = self.add_neighbours(index, time, bounces, is_jammed, &mut faces, struck);
        self.strike(faces, struck, time);
    }

    /// Adds the scenery that the struck bodies meet at the same moment, as in a flat landing across a seam, and what they
    /// lean on and cannot bounce off. Other moving bodies count only where the result would otherwise be wrong: in a
    /// bounce, or in a collapse. Returns all the bodies that take part.
    fn add_neighbours(
        &self,
        struck_pair: usize,
        time: f64,
        bounces: bool,
        is_jammed: bool,
        faces: &mut Vec<Face>,
        mut struck: Vec<usize>,
    ) -> Vec<usize> {
        let (mut seen, mut next) = (vec![struck_pair], 0);
        while let Some(&slot) = struck.get(next) {
            next += 1;
            for &index in self.collisions.pairs_of(slot) {
                let (pair, other) = (&self.collisions[index], self.collisions[index].other(slot));
                let (Response::Solid(rule), is_scenery) = (pair.response, !self.bodies[other].is_dynamic()) else {
                    continue;
                };
                let leans = is_jammed || (pair.is_resting() && rule.bounce == 0.0 && (bounces || is_scenery));
                if !(leans || (is_scenery && !pair.is_resting()))
                    || seen.len() > MAX_NEIGHBOURS
                    || seen.contains(&index)
                {
                    continue;
                }
                let known = faces.len();
                if leans {
                    faces.extend(self.faces(index, time));
                } else {
                    faces.extend(
                        self.struck_faces(index, time, true)
                            .into_iter()
                            .filter(|face| face.approach > face.slowest.max(0.0)),
                    );
                }
                if faces.len() > known {
                    seen.push(index);
                    struck.extend((!is_scenery && !struck.contains(&other)).then_some(other));
                }
            }
        }
        struck
    }

    fn strike(&mut self, mut faces: Vec<Face>, mut struck: Vec<usize>, time: f64) {
        let direct = struck.len();
        let mut linked: Vec<usize> = struck.iter().filter_map(|&slot| self.mechanism_of[slot]).collect();
        linked.sort_unstable();
        linked.dedup();
        for slot in linked.iter().flat_map(|&mechanism| self.mechanisms[mechanism].bodies()) {
            struck.extend((!struck[..direct].contains(&slot)).then_some(slot));
        }
        for &slot in &struck {
            self.wake(slot);
            self.bodies[slot].stop_at(time, self.step);
        }
        let mut mechanisms: Vec<_> = self
            .mechanisms
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| linked.contains(index))
            .map(|(_, mechanism)| mechanism)
            .collect();
        impact::resolve(&mut faces, &mut mechanisms, &mut self.bodies, self.step);
        struck.iter().for_each(|&slot| self.bodies[slot].go_on(self.step));

        for face in faces.iter().filter(|face| face.impulse > 0.0) {
            self.collisions[face.pair].note_touch(self.time + time, face.centre(), face.patch.normal, face.impulse);
        }
        for &slot in &struck {
            self.extend_path(slot, time);
        }
        let mut pairs: Vec<usize> = struck.iter().flat_map(|&slot| self.collisions.pairs_of(slot)).copied().collect();
        pairs.sort_unstable();
        pairs.dedup();
        for pair in pairs {
            self.make_lively(pair, true);
            self.foresee(pair, time);
        }
    }
}
