//! Contacts between vertices and rigid bodies. An island calls [`RigidContacts`] before each drift and after each
//! closing kick.
//!
//! Each vertex has a list of the convex pieces that it can reach, which stays valid until it or they have moved too
//! far. In every step it is swept against those pieces. Contacts with solid static or kinematic bodies are solved in
//! parallel by `static_contacts.rs`, and the others are solved here, one after another.

use super::contact::{
    ContactSum, PieceCandidate, VertexHit, depenetration, effective_restitution, impulse_with_friction,
    penalty_delta_speed, sweep_sphere,
};
use super::particles::{Particles, SoftBodyView};
use super::rigid_proxy::{RigidProxy, max_travel};
use super::static_contacts::{ChunkContext, Obstacle, StaticContacts};
use super::tuning;
use super::vec3_array::{StateSpan, Vec3Array, split_range, split_spans};
use crate::base::math::Vec3;
use crate::collision::{HashGrid, Response, distance_to_point};
use crate::dynamics::rigid::Body;
use crate::geometry::Aabb;
use crate::world::Friction;
use rayon::prelude::*;
use std::ops::Range;

/// A vertex that touched a proxy in this step. If it is resting, it must not be left approaching when the step ends.
#[derive(Clone, Copy)]
struct ProxyContact {
    vertex: u32,
    proxy: u32,
    normal: Vec3,
    impulse: f64,
    friction: Friction,
    is_resting: bool,
}

/// A range of one soft body's vertices, with their candidates and contacts.
#[derive(Default)]
struct ContactChunk {
    soft_body: usize,
    range: Range<usize>,
    static_contacts: StaticContacts,
    /// The candidates whose proxies are dynamic or not solid.
    serial_candidates: Vec<PieceCandidate>,
    contacts: Vec<ProxyContact>,
}

#[derive(Default)]
pub struct RigidContacts {
    chunks: Vec<ContactChunk>,
    /// Where each vertex was when the candidates were found.
    cached_positions: Vec3Array,
    /// How far each vertex may move from there before its candidates are stale.
    margins: Vec<f64>,
    /// The same position and distance for each proxy.
    proxy_margins: Vec<(Vec3, f64)>,
    is_current: bool,
    /// Where each vertex was before the contacts of this step moved it. It is kept only if any can.
    starts: Option<Vec3Array>,
}

impl RigidContacts {
    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    /// Notes where the vertices are, if contacts with something other than scenery may move them in this step.
    pub fn begin_step(&mut self, particles: &Particles, may_be_moved: bool) {
        match &mut self.starts {
            Some(starts) if may_be_moved => starts.clone_from(&particles.positions),
            starts => *starts = may_be_moved.then(|| particles.positions.clone()),
        }
    }

    fn is_stale(&self, particles: &Particles, proxies: &[RigidProxy], bodies: &[Body], step: f64) -> bool {
        let proxy_escapes = |(proxy, (cached_position, margin)): (&RigidProxy, &(Vec3, f64))| {
            (bodies[proxy.body].position + bodies[proxy.body].velocity * step - cached_position).norm() > *margin
                && bodies[proxy.body].is_moving()
        };
        let vertex_escapes = |index: usize| {
            (particles.positions.get(index) + particles.velocities.get(index) * step - self.cached_positions.get(index))
                .norm_squared()
                > self.margins[index].powi(2)
        };
        proxies.iter().zip(&self.proxy_margins).any(proxy_escapes) || (0..particles.count()).any(vertex_escapes)
    }

    /// Finds the candidates for the next `horizon` seconds. `is_reused` says whether that is more than one step.
    fn find_candidates(
        &mut self,
        particles: &Particles,
        proxies: &[RigidProxy],
        bodies: &[Body],
        horizon: f64,
        is_reused: bool,
    ) {
        let slack = |soft_body: &SoftBodyView| {
            if is_reused {
                soft_body.vertices.radius.max(tuning::CANDIDATE_SLACK * soft_body.vertices.lattice.spacing)
            } else {
                0.0
            }
        };
        let duration = horizon * if is_reused { tuning::TRAVEL_MARGIN } else { 1.0 };
        let margin_of = |soft_body: &SoftBodyView, index: usize| {
            particles.velocities.get(index).norm() * duration + slack(soft_body)
        };
        let min_slack = particles.soft_bodies.iter().map(slack).fold(f64::INFINITY, f64::min);
        self.proxy_margins = proxies
            .iter()
            .map(|proxy| &bodies[proxy.body])
            .map(|body| (body.position, max_travel(body, horizon) + if body.is_moving() { min_slack } else { 0.0 }))
            .collect();
        if is_reused {
            self.cached_positions.clone_from(&particles.positions);
            self.margins = particles
                .soft_bodies
                .iter()
                .flat_map(|soft_body| soft_body.range.clone().map(|index| margin_of(soft_body, index)))
                .collect();
        }
        let (planes, solids): (Vec<usize>, Vec<usize>) = (0..proxies.len())
            .filter(|&index| !proxies[index].responses.is_empty())
            .partition(|&index| proxies[index].volume.shape.is_plane());
        let boxes = solids.iter().map(|&index| {
            proxies[index].pieces.aabb(&bodies[proxies[index].body].pose()).grown(self.proxy_margins[index].1)
        });
        let (grid, proxy_margins) = (HashGrid::new(boxes.collect(), 0.0), &self.proxy_margins);

        let ranges = particles.soft_bodies.iter().enumerate().flat_map(|(soft_index, soft_body)| {
            split_range(soft_body.range.clone(), tuning::CONTACT_CHUNK_VERTICES).map(move |range| (soft_index, range))
        });
        let ranges: Vec<_> = ranges.collect();
        self.chunks.resize_with(ranges.len(), ContactChunk::default);
        let fill = |(chunk, (soft_index, range)): (&mut ContactChunk, (usize, Range<usize>))| {
            let (soft_body, mut lists) = (
                &particles.soft_bodies[soft_index],
                [&mut chunk.static_contacts.candidates, &mut chunk.serial_candidates],
            );
            (chunk.soft_body, chunk.range) = (soft_index, range.clone());
            lists.iter_mut().for_each(|list| list.clear());
            let slack = slack(soft_body);
            // This gives the list that a proxy goes in (0 is static, 1 is serial), first for a pinned vertex and then
            // for a free one.
            let lists_of = |index: usize| match (
                &proxies[index].responses[soft_index],
                bodies[proxies[index].body].is_dynamic(),
            ) {
                (Response::None, _) => [None; 2],
                (Response::Solid(_), _) if soft_body.is_stiff => [None; 2],
                (Response::Solid(_), false) => [None, Some(0)],
                (Response::Penalty(_), false) => [None, Some(1)],
                _ => [Some(1); 2],
            };
            let planes: Vec<_> = planes
                .iter()
                .map(|&index| (index, &bodies[proxies[index].body]))
                .map(|(index, body)| {
                    (
                        index,
                        lists_of(index),
                        body.position,
                        body.rotation * Vec3::y(),
                        body.angular_velocity.norm() * horizon,
                    )
                })
                .collect();
            for vertex in range {
                let radius = soft_body.radius(vertex);
                let (position, margin) = (
                    particles.positions.get(vertex),
                    particles.velocities.get(vertex).abs().sum() * duration + slack + radius,
                );
                let is_free = usize::from(particles.contact_inv_masses[vertex] != 0.0);
                let candidate = |proxy: usize, piece: usize| PieceCandidate {
                    vertex: vertex as u32,
                    proxy: proxy as u32,
                    piece: piece as u32,
                };
                for &(index, chosen, origin, up, angle) in &planes {
                    let rotation_travel = if angle > 0.0 { angle * (position - origin).norm() } else { 0.0 };
                    if let Some(list) = chosen[is_free]
                        && (position - origin).dot(&up) <= margin + proxy_margins[index].1 + rotation_travel
                    {
                        lists[list].push(candidate(index, 0));
                    }
                }
                grid.overlapping(&Aabb::around(position, Vec3::repeat(margin)), |found| {
                    let (index, proxy) = (solids[found], &proxies[solids[found]]);
                    let Some(list) = lists_of(index)[is_free] else { return };
                    if !is_reused && proxy.pieces.list.len() == 1 {
                        return lists[list].push(candidate(index, 0));
                    }
                    let (pose, margin) = (bodies[proxy.body].pose(), margin + proxy_margins[index].1);
                    proxy.pieces.overlapping(
                        || Aabb::around(pose.to_local(position), Vec3::repeat(margin)),
                        |piece| {
                            if distance_to_point(&proxy.pieces.list[piece], &pose, position, radius).0 <= margin {
                                lists[list].push(candidate(index, piece));
                            }
                        },
                    );
                });
            }
        };
        self.chunks.par_iter_mut().zip(ranges).for_each(fill);
        self.is_current = is_reused;
    }

    /// Changes the velocities and the positions so that the coming drift takes no vertex into a proxy. `horizon` is the
    /// time that remains of the rigid step.
    pub fn before_drift(
        &mut self,
        particles: &mut Particles,
        proxies: &mut [RigidProxy],
        bodies: &mut [Body],
        step: f64,
        horizon: f64,
    ) {
        if !self.is_current || self.is_stale(particles, proxies, bodies, step) {
            self.find_candidates(particles, proxies, bodies, horizon, horizon > tuning::MIN_REUSE_STEPS * step);
        }
        for chunk in &mut self.chunks {
            chunk.contacts.clear();
            for index in 0..chunk.serial_candidates.len() {
                chunk.solve_serial(chunk.serial_candidates[index], particles, proxies, bodies, step);
            }
        }
        // A vertex that was struck may now reach scenery that was too far away before.
        let is_struck = self.chunks.iter().flat_map(|chunk| &chunk.contacts).any(|contact| contact.impulse > 0.0);
        if is_struck && (!self.is_current || self.is_stale(particles, proxies, bodies, step)) {
            self.find_candidates(particles, proxies, bodies, horizon, horizon > tuning::MIN_REUSE_STEPS * step);
        }
        let starts = self.starts.take();
        self.for_each_static(particles, proxies, bodies, |static_contacts, mut span, context| {
            starts.iter().for_each(|starts| static_contacts.confine(&mut span, context, starts));
            static_contacts.before_drift(span, context, step)
        });
        self.starts = starts;
    }

    /// Runs `work` on the static contacts of each chunk. These change no proxy, so the chunks can run in parallel.
    fn for_each_static(
        &mut self,
        particles: &mut Particles,
        proxies: &[RigidProxy],
        bodies: &[Body],
        work: impl Fn(&mut StaticContacts, StateSpan, &ChunkContext) + Sync,
    ) {
        let count: usize = self.chunks.iter().map(|chunk| chunk.static_contacts.candidates.len()).sum();
        let Particles { soft_bodies, positions, velocities, accs, masses, is_planar, .. } = particles;
        let spans = split_spans(positions, velocities, self.chunks.iter().map(|chunk| chunk.range.clone()));
        let obstacles: Vec<_> = proxies.iter().map(|proxy| Obstacle::new(proxy, &bodies[proxy.body])).collect();
        let work = |(chunk, span): (&mut ContactChunk, StateSpan)| {
            let context = ChunkContext {
                soft_index: chunk.soft_body,
                soft_body: &soft_bodies[chunk.soft_body],
                obstacles: &obstacles,
                accs,
                masses,
                is_planar: *is_planar,
            };
            work(&mut chunk.static_contacts, span, &context);
        };
        if count > tuning::CONTACT_CHUNK_VERTICES {
            self.chunks.par_iter_mut().zip(spans).for_each(work);
        } else {
            self.chunks.iter_mut().zip(spans).for_each(work);
        }
    }

    /// Removes the approach speed that the closing kick gave to resting vertices, and records the step's contacts.
    pub fn after_kick(&mut self, particles: &mut Particles, proxies: &mut [RigidProxy], bodies: &mut [Body]) {
        for chunk in &self.chunks {
            for &ProxyContact { vertex, proxy, normal, mut impulse, friction, is_resting } in &chunk.contacts {
                let (vertex, proxy) = (vertex as usize, &mut proxies[proxy as usize]);
                let (position, body) = (particles.positions.get(vertex), &mut bodies[proxy.body]);
                let approach_speed =
                    (body.velocity_at(position - body.position) - particles.velocities.get(vertex)).dot(&normal);
                if is_resting && approach_speed > 0.0 {
                    impulse +=
                        apply_contact_impulse(particles, vertex, (proxy, body), normal, approach_speed, friction);
                }
                proxy.contacts[chunk.soft_body].record(
                    position - normal * particles.soft_bodies[chunk.soft_body].radius(vertex),
                    normal,
                    impulse,
                );
            }
        }
        self.for_each_static(particles, proxies, bodies, StaticContacts::after_kick);
        for chunk in &mut self.chunks {
            for (proxy, ContactSum { point, normal, impulse, .. }) in chunk.static_contacts.contacts.drain(..) {
                proxies[proxy as usize].contacts[chunk.soft_body].record(point, normal, impulse);
            }
        }
    }
}

/// Makes a vertex and a body separate faster by `delta_speed`, with friction. Returns the impulse along the normal.
#[inline]
fn apply_contact_impulse(
    particles: &mut Particles,
    vertex: usize,
    (proxy, body): (&RigidProxy, &mut Body),
    normal: Vec3,
    delta_speed: f64,
    friction: Friction,
) -> f64 {
    let (arm, vertex_inv_mass) =
        (particles.positions.get(vertex) - body.position, particles.contact_inv_masses[vertex]);
    let inv_effective_mass = |direction: Vec3| {
        vertex_inv_mass + if body.is_dynamic() { body.inv_effective_mass(arm, direction) } else { 0.0 }
    };
    let Some(impulse) = Some(delta_speed / inv_effective_mass(normal)).filter(|impulse| impulse.is_finite()) else {
        return 0.0;
    };
    let total_impulse = particles.project_planar(impulse_with_friction(
        normal,
        impulse,
        particles.velocities.get(vertex) - body.velocity_at(arm) - proxy.carried_velocity(body),
        friction,
        inv_effective_mass,
    ));
    particles.velocities.add(vertex, total_impulse * vertex_inv_mass);
    if body.is_dynamic() {
        body.apply_impulse(-total_impulse, arm);
    }
    impulse
}

impl ContactChunk {
    /// Solves a vertex against a proxy that is dynamic or not solid. Unless it bounces, the vertex is slowed so that it
    /// just reaches a solid proxy at the end of the step.
    fn solve_serial(
        &mut self,
        PieceCandidate { vertex, proxy: proxy_index, piece }: PieceCandidate,
        particles: &mut Particles,
        proxies: &[RigidProxy],
        bodies: &mut [Body],
        step: f64,
    ) {
        let (index, proxy) = (vertex as usize, &proxies[proxy_index as usize]);
        let (position, body, soft_body) =
            (particles.positions.get(index), &mut bodies[proxy.body], &particles.soft_bodies[self.soft_body]);
        let velocity = particles.velocities.get(index) - body.velocity_at(position - body.position);
        let radius = soft_body.radius(index);
        let measure = |point| distance_to_point(&proxy.pieces.list[piece as usize], &body.pose(), point, radius);
        let Some(VertexHit { time, normal, approach_speed, depth }) =
            sweep_sphere(measure, [position, velocity], radius, step).filter(|hit| proxy.admits(body, hit, radius))
        else {
            return;
        };
        let (mut contact, correction) = (
            ProxyContact {
                vertex,
                proxy: proxy_index,
                normal,
                impulse: 0.0,
                friction: Friction::default(),
                is_resting: false,
            },
            depenetration(soft_body, radius, depth, step),
        );
        let (vertex_inv_mass, pair_inv_mass) = (
            particles.contact_inv_masses[index],
            particles.contact_inv_masses[index] + body.inv_effective_mass(position - body.position, normal),
        );
        match proxy.responses[self.soft_body] {
            Response::Solid(material) => {
                let restitution = effective_restitution(&material, approach_speed, particles.accs.get(index), step);
                let delta_speed =
                    approach_speed * if restitution > 0.0 { 1.0 + restitution } else { 1.0 - time / step };
                (contact.impulse, contact.friction, contact.is_resting) = (
                    apply_contact_impulse(particles, index, (proxy, body), normal, delta_speed, material.friction),
                    material.friction,
                    restitution == 0.0,
                );
                let displacement =
                    particles.project_planar(normal) * (correction / (vertex_inv_mass + body.inv_mass.x));
                particles.positions.add(index, displacement * vertex_inv_mass);
                body.position -= displacement.component_mul(&body.inv_mass);
            }
            Response::Penalty(stiffness) => {
                contact.impulse = apply_contact_impulse(
                    particles,
                    index,
                    (proxy, body),
                    normal,
                    penalty_delta_speed(depth, stiffness, pair_inv_mass, step),
                    Friction::default(),
                )
            }
            Response::Sensor(_) | Response::None => {}
        }
        self.contacts.push(contact);
    }
}
