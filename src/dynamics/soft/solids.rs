//! Vertices against rigid volumes.
//!
//! Each vertex has a list of the convex pieces that it can reach, which holds until it or they have gone too far. In every
//! step it is swept against those, by steps that cannot pass a surface.

use super::super::body::Body;
use super::firm::{Firm, Obstacle, Setting};
use super::guests::{Brush, Guest, penalty_gain, travel, with_friction};
use super::swarm::{Member, Swarm};
use super::vectors::{Span, Vectors, parts, spans};
use crate::collision::{Grid, Response, distance_to};
use crate::geometry::Extent;
use crate::math::Vec3;
use crate::world::Rule;
use rayon::prelude::*;
use std::ops::Range;

/// Vertices in one piece of parallel work.
const CHUNK: usize = 2048;
/// In spacings or radii a second: how fast a vertex is eased out of what it is buried in.
const EASING: f64 = 50.0;

#[derive(Clone, Copy)]
pub struct Near {
    pub vertex: u32,
    pub guest: u32,
    pub piece: u32,
}

/// A vertex that leans on a guest, and must not be left approaching it when the step ends.
#[derive(Clone, Copy)]
struct Touch {
    vertex: u32,
    guest: u32,
    normal: Vec3,
    impulse: f64,
    friction: f64,
    is_leaning: bool,
}

#[derive(Default)]
struct Chunk {
    member: usize,
    range: Range<usize>,
    firm: Firm,
    others: Vec<Near>,
    touches: Vec<Touch>,
}

#[derive(Default)]
pub struct Solids {
    chunks: Vec<Chunk>,
    /// Where each vertex and guest was when the lists were made, and how far from there they hold.
    anchors: Vectors,
    reaches: Vec<f64>,
    guest_anchors: Vec<(Vec3, f64)>,
    is_current: bool,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub time: f64,
    pub normal: Vec3,
    /// The speed along the normal that it comes with, and how deep it already is.
    pub closing: f64,
    pub depth: f64,
}

/// When a ball at `from`, which moves at `speed` against a convex piece, first touches it. `measure` gives a point's
/// distance from the piece, and the direction in which that grows.
#[inline(always)]
pub fn sweep(
    measure: impl Fn(Vec3) -> (f64, Vec3),
    [from, speed]: [Vec3; 2],
    radius: f64,
    duration: f64,
) -> Option<Hit> {
    let (mut time, mut round) = (0.0, 0);
    loop {
        let (distance, normal) = measure(from + speed * time);
        let (gap, closing) = (distance - radius, -normal.dot(&speed));
        if gap < -0.01 * radius || (closing > 0.0 && (gap < 1e-4 * radius || round == 16)) {
            return Some(Hit { time, normal, closing: closing.max(0.0), depth: -gap });
        }
        if !(closing > 0.0 && gap <= closing * (duration - time)) {
            return None;
        }
        (time, round) = (time + gap / closing, round + 1);
    }
}

/// A rebound that would not outlast the step is no bounce.
#[inline(always)]
pub fn bounce(rule: &Rule, closing: f64, acc: Vec3, step: f64) -> f64 {
    if (rule.bounce * closing).powi(2) > (2.0 * step).powi(2) * acc.norm_squared() { rule.bounce } else { 0.0 }
}

#[inline(always)]
pub fn easing(member: &Member, depth: f64, step: f64) -> f64 {
    (depth - 0.005 * member.vertices.radius)
        .clamp(0.0, EASING * member.vertices.radius.max(member.vertices.lattice.spacing) * step)
}

impl Solids {
    pub fn forget(&mut self) {
        self.is_current = false;
    }

    fn is_outrun(&self, swarm: &Swarm, guests: &[Guest], bodies: &[Body], step: f64) -> bool {
        let guest_is = |(guest, (anchor, reach)): (&Guest, &(Vec3, f64))| {
            (bodies[guest.body].position + bodies[guest.body].speed * step - anchor).norm() > *reach
                && bodies[guest.body].is_moving()
        };
        let vertex_is = |index: usize| {
            (swarm.places.get(index) + swarm.speeds.get(index) * step - self.anchors.get(index)).norm_squared()
                > self.reaches[index].powi(2)
        };
        guests.iter().zip(&self.guest_anchors).any(guest_is) || (0..swarm.count()).any(vertex_is)
    }

    /// Makes the lists for the next `horizon` seconds, which are more than one step if it `lasts`.
    fn gather(&mut self, swarm: &Swarm, guests: &[Guest], bodies: &[Body], horizon: f64, lasts: bool) {
        let slack = |member: &Member| {
            if lasts { member.vertices.radius.max(0.3 * member.vertices.lattice.spacing) } else { 0.0 }
        };
        let duration = horizon * if lasts { 1.5 } else { 1.0 };
        let reach_of = |member: &Member, index: usize| swarm.speeds.get(index).norm() * duration + slack(member);
        let least = swarm.members.iter().map(slack).fold(f64::INFINITY, f64::min);
        self.guest_anchors = guests
            .iter()
            .map(|guest| &bodies[guest.body])
            .map(|body| (body.position, travel(body, horizon) + if body.is_moving() { least } else { 0.0 }))
            .collect();
        if lasts {
            self.anchors.clone_from(&swarm.places);
            self.reaches = swarm
                .members
                .iter()
                .flat_map(|member| member.range.clone().map(|index| reach_of(member, index)))
                .collect();
        }
        let (planes, solids): (Vec<usize>, Vec<usize>) = (0..guests.len())
            .filter(|&index| !guests[index].responses.is_empty())
            .partition(|&index| guests[index].volume.shape.is_plane());
        let boxes = solids.iter().map(|&index| {
            guests[index].pieces.extent(&bodies[guests[index].body].pose()).grown(self.guest_anchors[index].1)
        });
        let (grid, anchors) = (Grid::new(boxes.collect(), 0.0), &self.guest_anchors);

        let ranges = swarm
            .members
            .iter()
            .enumerate()
            .flat_map(|(number, member)| parts(member.range.clone(), CHUNK).map(move |range| (number, range)));
        let ranges: Vec<_> = ranges.collect();
        self.chunks.resize_with(ranges.len(), Chunk::default);
        let fill = |(chunk, (number, range)): (&mut Chunk, (usize, Range<usize>))| {
            let (member, mut lists) = (&swarm.members[number], [&mut chunk.firm.nears, &mut chunk.others]);
            (chunk.member, chunk.range) = (number, range.clone());
            lists.iter_mut().for_each(|list| list.clear());
            let (radius, slack) = (member.vertices.radius, slack(member));
            // The list that a guest goes in, for a vertex that is pinned and for one that is free.
            let lists_of =
                |index: usize| match (&guests[index].responses[number], bodies[guests[index].body].is_dynamic()) {
                    (Response::None, _) => [None; 2],
                    (Response::Solid(_), false) => [None, Some(0)],
                    (Response::Penalty(_), false) => [None, Some(1)],
                    _ => [Some(1); 2],
                };
            let planes: Vec<_> = planes
                .iter()
                .map(|&index| (index, &bodies[guests[index].body]))
                .map(|(index, body)| {
                    (index, lists_of(index), body.position, body.rotation * Vec3::y(), body.spin.norm() * horizon)
                })
                .collect();
            for vertex in range {
                let (at, reach) =
                    (swarm.places.get(vertex), swarm.speeds.get(vertex).abs().sum() * duration + slack + radius);
                let is_free = usize::from(swarm.mobilities[vertex] != 0.0);
                let near = |guest: usize, piece: usize| Near {
                    vertex: vertex as u32,
                    guest: guest as u32,
                    piece: piece as u32,
                };
                for &(index, chosen, origin, up, turn) in &planes {
                    let turning = if turn > 0.0 { turn * (at - origin).norm() } else { 0.0 };
                    if let Some(list) = chosen[is_free]
                        && (at - origin).dot(&up) <= reach + anchors[index].1 + turning
                    {
                        lists[list].push(near(index, 0));
                    }
                }
                grid.overlapping(&Extent::around(at, Vec3::repeat(reach)), |found| {
                    let (index, guest) = (solids[found], &guests[solids[found]]);
                    let Some(list) = lists_of(index)[is_free] else { return };
                    if !lasts && guest.pieces.list.len() == 1 {
                        return lists[list].push(near(index, 0));
                    }
                    let (pose, reach) = (bodies[guest.body].pose(), reach + anchors[index].1);
                    guest.pieces.near(
                        || Extent::around(pose.to_local(at), Vec3::repeat(reach)),
                        |piece| {
                            if distance_to(&guest.pieces.list[piece], &pose, at, radius).0 <= reach {
                                lists[list].push(near(index, piece));
                            }
                        },
                    );
                });
            }
        };
        self.chunks.par_iter_mut().zip(ranges).for_each(fill);
        self.is_current = lasts;
    }

    /// Changes the speeds, and the places, so that the coming drift takes no vertex into a guest.
    pub fn before_drift(
        &mut self,
        swarm: &mut Swarm,
        guests: &mut [Guest],
        bodies: &mut [Body],
        step: f64,
        horizon: f64,
    ) {
        if !self.is_current || self.is_outrun(swarm, guests, bodies, step) {
            self.gather(swarm, guests, bodies, horizon, horizon > 1.5 * step);
        }
        for chunk in &mut self.chunks {
            chunk.touches.clear();
            for index in 0..chunk.others.len() {
                chunk.meet_yielding(chunk.others[index], swarm, guests, bodies, step);
            }
        }
        self.each_firm(swarm, guests, bodies, |firm, span, setting| firm.before_drift(span, setting, step));
    }

    /// Guests that cannot be moved let the chunks be worked on at the same time.
    fn each_firm(
        &mut self,
        swarm: &mut Swarm,
        guests: &[Guest],
        bodies: &[Body],
        work: impl Fn(&mut Firm, Span, &Setting) + Sync,
    ) {
        let count: usize = self.chunks.iter().map(|chunk| chunk.firm.nears.len()).sum();
        let Swarm { members, places, speeds, accs, masses, is_planar, .. } = swarm;
        let spans = spans(places, speeds, self.chunks.iter().map(|chunk| chunk.range.clone()));
        let obstacles: Vec<_> = guests.iter().map(|guest| Obstacle::new(guest, &bodies[guest.body])).collect();
        let work = |(chunk, span): (&mut Chunk, Span)| {
            let setting = Setting {
                number: chunk.member,
                member: &members[chunk.member],
                obstacles: &obstacles,
                accs,
                masses,
                is_planar: *is_planar,
            };
            work(&mut chunk.firm, span, &setting);
        };
        if count > CHUNK {
            self.chunks.par_iter_mut().zip(spans).for_each(work);
        } else {
            self.chunks.iter_mut().zip(spans).for_each(work);
        }
    }

    /// Takes away the speed that the closing kick gave to vertices which lean on something.
    pub fn after_kick(&mut self, swarm: &mut Swarm, guests: &mut [Guest], bodies: &mut [Body]) {
        for chunk in &self.chunks {
            for &Touch { vertex, guest, normal, mut impulse, friction, is_leaning } in &chunk.touches {
                let (vertex, guest) = (vertex as usize, &mut guests[guest as usize]);
                let (at, body) = (swarm.places.get(vertex), &mut bodies[guest.body]);
                let closing = (body.speed_at(at - body.position) - swarm.speeds.get(vertex)).dot(&normal);
                if is_leaning && closing > 0.0 {
                    impulse += strike(swarm, vertex, body, normal, closing, friction);
                }
                guest.brushes[chunk.member].note(
                    at - normal * swarm.members[chunk.member].vertices.radius,
                    normal,
                    impulse,
                );
            }
        }
        self.each_firm(swarm, guests, bodies, Firm::after_kick);
        for chunk in &mut self.chunks {
            for (guest, Brush { point, normal, impulse, .. }) in chunk.firm.brushes.drain(..) {
                guests[guest as usize].brushes[chunk.member].note(point, normal, impulse);
            }
        }
    }
}

/// Gives a vertex and a body `gain` more speed apart. Returns the impulse along the normal.
#[inline]
fn strike(swarm: &mut Swarm, vertex: usize, body: &mut Body, normal: Vec3, gain: f64, friction: f64) -> f64 {
    let (arm, own) = (swarm.places.get(vertex) - body.position, swarm.mobilities[vertex]);
    let mobility = |direction: Vec3| own + if body.is_dynamic() { body.mobility(arm, direction) } else { 0.0 };
    let Some(impulse) = Some(gain / mobility(normal)).filter(|impulse| impulse.is_finite()) else { return 0.0 };
    let blow = swarm.allowed(with_friction(
        normal,
        impulse,
        swarm.speeds.get(vertex) - body.speed_at(arm),
        friction,
        mobility,
    ));
    swarm.speeds.add(vertex, blow * own);
    if body.is_dynamic() {
        body.push(-blow, arm);
    }
    impulse
}

impl Chunk {
    /// A guest that can be moved, or is not solid. The vertex is slowed so as just to reach it.
    fn meet_yielding(
        &mut self,
        Near { vertex, guest: number, piece }: Near,
        swarm: &mut Swarm,
        guests: &[Guest],
        bodies: &mut [Body],
        step: f64,
    ) {
        let (index, guest) = (vertex as usize, &guests[number as usize]);
        let (at, body, member) = (swarm.places.get(index), &mut bodies[guest.body], &swarm.members[self.member]);
        let speed = swarm.speeds.get(index) - body.speed_at(at - body.position);
        let measure =
            |point| distance_to(&guest.pieces.list[piece as usize], &body.pose(), point, member.vertices.radius);
        let Some(Hit { time, normal, closing, depth }) = sweep(measure, [at, speed], member.vertices.radius, step)
        else {
            return;
        };
        let (mut touch, eased) = (
            Touch { vertex, guest: number, normal, impulse: 0.0, friction: 0.0, is_leaning: false },
            easing(member, depth, step),
        );
        let (own, both) =
            (swarm.mobilities[index], swarm.mobilities[index] + body.mobility(at - body.position, normal));
        match guest.responses[self.member] {
            Response::Solid(rule) => {
                let bounce = bounce(&rule, closing, swarm.accs.get(index), step);
                let gain = closing * if bounce > 0.0 { 1.0 + bounce } else { 1.0 - time / step };
                (touch.impulse, touch.friction, touch.is_leaning) =
                    (strike(swarm, index, body, normal, gain, rule.friction), rule.friction, bounce == 0.0);
                let shift = swarm.allowed(normal) * (eased / (own + body.inverse_mass.x));
                swarm.places.add(index, shift * own);
                body.position -= shift.component_mul(&body.inverse_mass);
            }
            Response::Penalty(stiffness) => {
                touch.impulse = strike(swarm, index, body, normal, penalty_gain(depth, stiffness, both, step), 0.0)
            }
            Response::Sensor(_) | Response::None => {}
        }
        self.touches.push(touch);
    }
}
