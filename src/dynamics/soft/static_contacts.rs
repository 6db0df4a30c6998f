//! Contacts between vertices and solid static or kinematic bodies.
//!
//! A vertex cannot move such a body, so each vertex is followed by itself from impact to impact within the step, and
//! chunks of vertices can run in parallel. `rigid_contacts.rs` fills a [`StaticContacts`] for each chunk and calls it.

use super::contact::{
    ContactSum, PieceCandidate, VertexHit, depenetration, effective_restitution, impulse_with_friction, sweep_sphere,
};
use super::particles::SoftBodyView;
use super::rigid_proxy::RigidProxy;
use super::tuning;
use super::vec3_array::{StateSpan, Vec3Array};
use crate::base::math::Vec3;
use crate::collision::{Response, distance_to_point};
use crate::dynamics::rigid::Body;
use crate::world::Friction;

/// A rigid proxy together with its body.
pub struct Obstacle<'a> {
    proxy: &'a RigidProxy<'a>,
    body: &'a Body,
    /// The normal, if the shape is a plane.
    up: Option<Vec3>,
}

/// What a chunk of one soft body's vertices reads while its contacts are solved.
pub struct ChunkContext<'a> {
    pub soft_index: usize,
    pub soft_body: &'a SoftBodyView<'a>,
    pub obstacles: &'a [Obstacle<'a>],
    pub accs: &'a Vec3Array,
    pub masses: &'a [f64],
    pub is_planar: bool,
}

/// A vertex that did not bounce, and so must not be left approaching the obstacle when the step ends.
struct RestingContact {
    vertex: u32,
    proxy: u32,
    normal: Vec3,
    friction: Friction,
}

#[derive(Default)]
pub struct StaticContacts {
    /// The pieces that the vertices may reach, sorted by vertex.
    pub candidates: Vec<PieceCandidate>,
    resting: Vec<RestingContact>,
    /// The contacts so far, with the index of their proxy. A proxy may occur more than once.
    pub contacts: Vec<(u32, ContactSum)>,
}

impl<'a> Obstacle<'a> {
    pub fn new(proxy: &'a RigidProxy<'a>, body: &'a Body) -> Self {
        Self { proxy, body, up: proxy.volume.shape.is_plane().then(|| body.rotation * Vec3::y()) }
    }

    #[inline(always)]
    fn velocity_at(&self, point: Vec3) -> Vec3 {
        if self.body.is_kinematic { self.body.velocity_at(point - self.body.position) } else { Vec3::zeros() }
    }

    #[inline(always)]
    fn sweep(&self, piece: u32, state: [Vec3; 2], radius: f64, duration: f64) -> Option<VertexHit> {
        let hit = match self.up {
            Some(up) => sweep_sphere(|point| ((point - self.body.position).dot(&up), up), state, radius, duration),
            None => {
                let (piece, pose) = (&self.proxy.pieces.list[piece as usize], self.body.pose());
                sweep_sphere(|point| distance_to_point(piece, &pose, point, radius), state, radius, duration)
            }
        };
        hit.filter(|hit| self.proxy.admits(self.body, hit, radius))
    }
}

#[inline(always)]
fn record_contact(contacts: &mut Vec<(u32, ContactSum)>, proxy: u32, point: Vec3, normal: Vec3, impulse: f64) {
    match contacts.iter_mut().rev().take(tuning::CONTACT_SUM_LOOKBACK).find(|entry| entry.0 == proxy) {
        Some((_, contact)) => contact.impulse += impulse,
        None => contacts.push((proxy, ContactSum { point, normal, impulse, is_touching: true })),
    }
}

impl StaticContacts {
    /// Other contacts push overlapping vertices apart by moving them, here from the positions in `starts`. This cuts each
    /// such move short where it would enter an obstacle, and lets it slide along there.
    pub fn confine(&self, span: &mut StateSpan, context: &ChunkContext, starts: &Vec3Array) {
        for candidates in self.candidates.chunk_by(|a, b| a.vertex == b.vertex) {
            let index = candidates[0].vertex as usize;
            let (mut position, radius) = (starts.get(index), context.soft_body.radius(index));
            let mut rest = span.state(index)[0] - position;
            let min_approach = tuning::MIN_APPROACH_SPEED * radius;
            if rest == Vec3::zeros() {
                continue;
            }
            for _ in 0..tuning::MAX_VERTEX_IMPACTS {
                let hits = candidates.iter().filter_map(|candidate| {
                    context.obstacles[candidate.proxy as usize].sweep(candidate.piece, [position, rest], radius, 1.0)
                });
                let hits = hits.filter(|hit| hit.approach_speed > min_approach);
                let Some(hit) = hits.min_by(|a, b| a.time.total_cmp(&b.time)) else {
                    position += rest;
                    break;
                };
                let normal = if context.is_planar { hit.normal.xy().push(0.0) } else { hit.normal };
                position += rest * hit.time;
                rest = (rest + normal * hit.approach_speed) * (1.0 - hit.time);
            }
            span.set_position(index, position);
        }
    }

    /// Resolves the impacts of the coming drift. A vertex is left with its final velocity, at the position from which a
    /// straight drift at that velocity ends where the real path does.
    pub fn before_drift(&mut self, mut span: StateSpan, context: &ChunkContext, step: f64) {
        self.resting.clear();
        for candidates in self.candidates.chunk_by(|a, b| a.vertex == b.vertex) {
            let (vertex, index) = (candidates[0].vertex, candidates[0].vertex as usize);
            let radius = context.soft_body.radius(index);
            let min_speed = tuning::MIN_APPROACH_SPEED * radius / step;
            let ([mut position, mut velocity], mut time, mut impacts) = (span.state(index), 0.0, 0);
            // `last` is the piece that the vertex has just left, and `corrected` has a bit for each piece that it has
            // been pushed out of.
            let (mut last, mut corrected) = (usize::MAX, 0u64);
            while impacts <= tuning::MAX_VERTEX_IMPACTS {
                let mut first: Option<(usize, VertexHit)> = None;
                for (candidate_index, candidate) in candidates.iter().enumerate() {
                    if candidate_index == last {
                        continue;
                    }
                    let obstacle = &context.obstacles[candidate.proxy as usize];
                    let obstacle_velocity = obstacle.velocity_at(position);
                    if let Some(hit) = obstacle.sweep(
                        candidate.piece,
                        [position - obstacle_velocity * time, velocity - obstacle_velocity],
                        radius,
                        step - time,
                    ) && (hit.approach_speed > min_speed
                        || (hit.depth > 0.0 && corrected >> (candidate_index % 64) & 1 == 0))
                        && first.is_none_or(|first| hit.time < first.1.time)
                    {
                        first = Some((candidate_index, hit));
                    }
                }
                let Some((candidate_index, hit)) = first else { break };
                let (proxy, obstacle) =
                    (candidates[candidate_index].proxy, &context.obstacles[candidates[candidate_index].proxy as usize]);
                let Response::Solid(material) = &obstacle.proxy.responses[context.soft_index] else { break };
                let (acc, obstacle_velocity) = (context.accs.get(index), obstacle.velocity_at(position));
                let restitution = effective_restitution(material, hit.approach_speed, acc, step);
                let normal = if context.is_planar { hit.normal.xy().push(0.0) } else { hit.normal };
                (position, time) = (position + velocity * hit.time, time + hit.time);
                if hit.depth > 0.0 && corrected >> (candidate_index % 64) & 1 == 0 {
                    position += normal * depenetration(context.soft_body, radius, hit.depth, step);
                }
                // The velocity is that of the middle of the step, but a bounce depends on the one at the time of
                // impact.
                let lateness = if restitution > 0.0 { acc.dot(&normal) * (time - 0.5 * step) } else { 0.0 };
                let delta_speed = ((1.0 + restitution) * (hit.approach_speed - lateness)).max(hit.approach_speed);
                velocity = if impacts == tuning::MAX_VERTEX_IMPACTS {
                    obstacle_velocity
                } else {
                    velocity
                        + impulse_with_friction(
                            normal,
                            delta_speed,
                            velocity - obstacle_velocity - obstacle.proxy.carried_velocity(obstacle.body),
                            material.friction,
                            |_| 1.0,
                        )
                };
                (last, corrected, impacts) = (candidate_index, corrected | 1 << (candidate_index % 64), impacts + 1);
                record_contact(
                    &mut self.contacts,
                    proxy,
                    position - normal * radius,
                    normal,
                    delta_speed * context.masses[index],
                );
                if restitution == 0.0 {
                    self.resting.push(RestingContact { vertex, proxy, normal, friction: material.friction });
                }
            }
            if impacts > 0 {
                span.set_position(index, position - velocity * time);
                span.set_velocity(index, velocity);
            }
        }
    }

    /// Removes the approach speed that the closing kick gave to resting vertices.
    pub fn after_kick(&mut self, mut span: StateSpan, context: &ChunkContext) {
        for &RestingContact { vertex, proxy, normal, friction } in &self.resting {
            let (index, [position, velocity]) = (vertex as usize, span.state(vertex as usize));
            let obstacle = &context.obstacles[proxy as usize];
            let relative = velocity - obstacle.velocity_at(position);
            let approach_speed = -relative.dot(&normal);
            if approach_speed > 0.0 {
                let sliding = relative - obstacle.proxy.carried_velocity(obstacle.body);
                span.set_velocity(
                    index,
                    velocity + impulse_with_friction(normal, approach_speed, sliding, friction, |_| 1.0),
                );
                record_contact(&mut self.contacts, proxy, position, normal, approach_speed * context.masses[index]);
            }
        }
    }
}
