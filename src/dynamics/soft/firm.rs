//! Vertices against solid volumes that they cannot move. Each vertex is followed from blow to blow by itself.

use super::super::body::Body;
use super::guests::{Brush, Guest, with_friction};
use super::solids::{Hit, Near, bounce, easing, sweep};
use super::swarm::Member;
use super::vectors::{Span, Vectors};
use crate::collision::{Response, distance_to};
use crate::math::Vec3;

/// A vertex that is struck more often than this in a step is wedged, and goes with what struck it last.
const MOST_BLOWS: usize = 6;

pub struct Obstacle<'a> {
    guest: &'a Guest<'a>,
    body: &'a Body,
    /// Of a plane.
    up: Option<Vec3>,
}

/// What the vertices of one member meet, and what they are.
pub struct Setting<'a> {
    pub number: usize,
    pub member: &'a Member<'a>,
    pub obstacles: &'a [Obstacle<'a>],
    pub accs: &'a Vectors,
    pub masses: &'a [f64],
    pub is_planar: bool,
}

/// A vertex that must not be left approaching a guest when the step ends.
struct Leaning {
    vertex: u32,
    guest: u32,
    normal: Vec3,
    friction: f64,
}

#[derive(Default)]
pub struct Firm {
    /// Sorted by vertex.
    pub nears: Vec<Near>,
    leanings: Vec<Leaning>,
    /// For each run of touches on one guest.
    pub brushes: Vec<(u32, Brush)>,
}

impl<'a> Obstacle<'a> {
    pub fn new(guest: &'a Guest<'a>, body: &'a Body) -> Self {
        Self { guest, body, up: guest.volume.shape.is_plane().then(|| body.rotation * Vec3::y()) }
    }

    #[inline(always)]
    fn speed_at(&self, point: Vec3) -> Vec3 {
        if self.body.is_driven { self.body.speed_at(point - self.body.position) } else { Vec3::zeros() }
    }

    #[inline(always)]
    fn sweep(&self, piece: u32, state: [Vec3; 2], radius: f64, duration: f64) -> Option<Hit> {
        match self.up {
            Some(up) => sweep(|point| ((point - self.body.position).dot(&up), up), state, radius, duration),
            None => {
                let (piece, pose) = (&self.guest.pieces.list[piece as usize], self.body.pose());
                sweep(|point| distance_to(piece, &pose, point, radius), state, radius, duration)
            }
        }
    }
}

#[inline(always)]
fn note(brushes: &mut Vec<(u32, Brush)>, guest: u32, point: Vec3, normal: Vec3, impulse: f64) {
    match brushes.iter_mut().rev().take(8).find(|entry| entry.0 == guest) {
        Some((_, brush)) => brush.impulse += impulse,
        None => brushes.push((guest, Brush { point, normal, impulse, is_touching: true })),
    }
}

impl Firm {
    /// A vertex is left at the place from which its last speed leads to the right end.
    pub fn before_drift(&mut self, mut span: Span, setting: &Setting, step: f64) {
        let radius = setting.member.vertices.radius;
        let least = 1e-9 * radius / step;
        self.leanings.clear();
        for nears in self.nears.chunk_by(|a, b| a.vertex == b.vertex) {
            let (vertex, index) = (nears[0].vertex, nears[0].vertex as usize);
            let ([mut at, mut speed], mut time, mut blows) = (span.state(index), 0.0, 0);
            // The piece that it has just left, and bits for those that it has been eased out of.
            let (mut last, mut eased) = (usize::MAX, 0u64);
            while blows <= MOST_BLOWS {
                let mut first: Option<(usize, Hit)> = None;
                for (number, near) in nears.iter().enumerate() {
                    if number == last {
                        continue;
                    }
                    let obstacle = &setting.obstacles[near.guest as usize];
                    let carried = obstacle.speed_at(at);
                    if let Some(hit) =
                        obstacle.sweep(near.piece, [at - carried * time, speed - carried], radius, step - time)
                        && (hit.closing > least || (hit.depth > 0.0 && eased >> (number % 64) & 1 == 0))
                        && first.is_none_or(|first| hit.time < first.1.time)
                    {
                        first = Some((number, hit));
                    }
                }
                let Some((number, hit)) = first else { break };
                let (guest, obstacle) = (nears[number].guest, &setting.obstacles[nears[number].guest as usize]);
                let Response::Solid(rule) = &obstacle.guest.responses[setting.number] else { break };
                let (acc, carried) = (setting.accs.get(index), obstacle.speed_at(at));
                let bounce = bounce(rule, hit.closing, acc, step);
                let normal = if setting.is_planar { hit.normal.xy().push(0.0) } else { hit.normal };
                (at, time) = (at + speed * hit.time, time + hit.time);
                if hit.depth > 0.0 && eased >> (number % 64) & 1 == 0 {
                    at += normal * easing(setting.member, hit.depth, step);
                }
                // The speed is that of the middle of the step, and a bounce goes by the one at the blow.
                let lateness = if bounce > 0.0 { acc.dot(&normal) * (time - 0.5 * step) } else { 0.0 };
                let gain = ((1.0 + bounce) * (hit.closing - lateness)).max(hit.closing);
                speed = if blows == MOST_BLOWS {
                    carried
                } else {
                    speed + with_friction(normal, gain, speed - carried, rule.friction, |_| 1.0)
                };
                (last, eased, blows) = (number, eased | 1 << (number % 64), blows + 1);
                note(&mut self.brushes, guest, at - normal * radius, normal, gain * setting.masses[index]);
                if bounce == 0.0 {
                    self.leanings.push(Leaning { vertex, guest, normal, friction: rule.friction });
                }
            }
            if blows > 0 {
                span.set_place(index, at - speed * time);
                span.set_speed(index, speed);
            }
        }
    }

    pub fn after_kick(&mut self, mut span: Span, setting: &Setting) {
        for &Leaning { vertex, guest, normal, friction } in &self.leanings {
            let (index, [at, speed]) = (vertex as usize, span.state(vertex as usize));
            let relative = speed - setting.obstacles[guest as usize].speed_at(at);
            let closing = -relative.dot(&normal);
            if closing > 0.0 {
                span.set_speed(index, speed + with_friction(normal, closing, relative, friction, |_| 1.0));
                note(&mut self.brushes, guest, at, normal, closing * setting.masses[index]);
            }
        }
    }
}
