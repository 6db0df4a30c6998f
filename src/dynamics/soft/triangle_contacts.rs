//! Contacts between spheres and the facets of soft bodies. A facet is a triangle, a segment of a rope, or a free
//! particle.
//!
//! The spheres are the vertices of soft bodies, and the probes of rigid bodies (see `probes.rs`). Pairs are found with
//! a margin, and kept until that may have been used up. The contacts are speculative:
//! [`TriangleContacts::before_drift`] slows each pair so that it just touches at the end of the step.

use super::contact::{ContactSum, soft_pair_response};
use super::facet_pair::{
    ContactSphere, Facet, SOLID_SLOP, SphereFacetPair, SphereOwner, closest_point_weights, interpolate,
};
use super::particles::Particles;
use super::probes::probes_of;
use super::rigid_proxy::{RigidProxy, max_travel};
use super::tuning;
use crate::base::math::Vec3;
use crate::collision::{HashGrid, Response};
use crate::dynamics::rigid::Body;
use crate::geometry::Aabb;
use crate::world::{ContactKey, ContactMaterial, World};
use std::collections::BTreeMap;

/// Where a sphere is nearest to a facet of `soft_body`. The normal points toward the sphere.
pub struct FacetTouch {
    pub key: ContactKey,
    pub soft_body: usize,
    pub corners: [usize; 3],
    pub weights: Vec3,
    pub point: Vec3,
    pub normal: Vec3,
    pub separation: f64,
    pub sphere: SphereOwner,
    /// The overlap with the sphere that is not pushed apart.
    pub slop: f64,
    pub material: ContactMaterial,
}

pub struct TriangleContacts<'a> {
    world: &'a World,
    /// For each soft body, whether it collides with any of them, itself included.
    meets_soft: Vec<bool>,
    /// The contacts so far between two different soft bodies, by their indices.
    pub contacts: BTreeMap<[usize; 2], ContactSum>,
    /// The probes of each rigid body, by its slot.
    probes: BTreeMap<u32, Vec<(Vec3, f64)>>,
    pairs: Vec<SphereFacetPair>,
    /// The pairs that pressed on an elastic solid in this step.
    pressed: Vec<usize>,
    /// A bound on how far any sphere has moved relative to any facet since the pairs were found.
    travel_bound: f64,
    /// The travel for which the pairs are valid. It is negative if they must be found again, and infinite if there can
    /// be none.
    margin: f64,
}

impl<'a> TriangleContacts<'a> {
    pub fn new(particles: &Particles, world: &'a World) -> Self {
        let all = &particles.soft_bodies;
        let meets = |own: usize| {
            let mut others = all[own..].iter().chain(all[..own].iter().rev());
            others.any(|other| soft_pair_response([all[own].handle, other.handle], world).is_some())
        };
        let (meets_soft, contacts, probes) = ((0..all.len()).map(meets).collect(), BTreeMap::new(), BTreeMap::new());
        Self {
            world,
            meets_soft,
            contacts,
            probes,
            pairs: Vec::new(),
            pressed: Vec::new(),
            travel_bound: 0.0,
            margin: 0.0,
        }
    }

    /// Whether any of the soft bodies collides with another, or with itself.
    pub fn has_soft_pairs(&self) -> bool {
        self.meets_soft.contains(&true)
    }

    pub fn invalidate(&mut self) {
        self.margin = -1.0;
    }

    fn spheres(&mut self, particles: &Particles, proxies: &[RigidProxy]) -> Vec<ContactSphere> {
        // A probe cannot tell from which side a facet came, so a one-way volume meets vertices alone.
        let (mut spheres, has_probes) =
            (Vec::new(), |proxy: &RigidProxy| !proxy.volume.shape.is_plane() && proxy.solid_side.is_none());
        for (soft_index, soft_body) in
            particles.soft_bodies.iter().enumerate().filter(|(soft_index, _)| self.meets_soft[*soft_index])
        {
            let outer = soft_body.volume.continuum().map(|continuum| &continuum.outer_nodes);
            let is_outer = |index: &usize| {
                outer.is_none_or(|it| it.binary_search(&((index - soft_body.range.start) as u32)).is_ok())
            };
            spheres.extend(soft_body.range.clone().filter(is_outer).map(|index| ContactSphere {
                owner: SphereOwner::Vertex { index, soft_body: soft_index },
                radius: soft_body.radius(index),
                number: (index - soft_body.range.start) as u32,
            }));
        }
        for (index, proxy) in proxies.iter().enumerate().filter(|(_, proxy)| has_probes(proxy)) {
            let met =
                particles.soft_bodies.iter().zip(&proxy.responses).filter(|(_, response)| **response != Response::None);
            let Some(spacing) = met
                .map(|(soft_body, _)| soft_body.vertices.lattice.spacing)
                .filter(|&spacing| spacing > 0.0)
                .reduce(f64::min)
            else {
                continue;
            };
            let probes =
                self.probes.entry(proxy.handle.slot).or_insert_with(|| probes_of(&proxy.volume.shape, spacing));
            spheres.extend(probes.iter().zip(0..).map(|(&(local, radius), number)| ContactSphere {
                owner: SphereOwner::Proxy { index, local },
                radius,
                number,
            }));
        }
        spheres
    }

    /// Rebuilds the list of pairs. `step_travel` is a bound on their relative travel in one step.
    fn find_pairs(&mut self, particles: &Particles, proxies: &[RigidProxy], bodies: &[Body], step_travel: f64) {
        let size = particles
            .soft_bodies
            .iter()
            .map(|soft_body| soft_body.vertices.lattice.spacing.max(2.0 * soft_body.vertices.max_radius()))
            .fold(f64::INFINITY, f64::min);
        (self.travel_bound, self.margin) = (
            0.0,
            (tuning::PAIR_LOOKAHEAD_STEPS * step_travel)
                .clamp(tuning::MIN_PAIR_MARGIN * size, tuning::MAX_PAIR_MARGIN * size)
                .max(step_travel),
        );
        self.pairs.clear();
        let particles_aabb = particles
            .positions
            .aabb()
            .grown(particles.soft_bodies.iter().map(|soft_body| soft_body.vertices.max_radius()).fold(0.0, f64::max));
        let all = self.spheres(particles, proxies);
        let boxed = |sphere: ContactSphere| {
            (
                sphere,
                Aabb::around(sphere.position(particles, proxies, bodies), Vec3::repeat(sphere.radius + self.margin)),
            )
        };
        let (spheres, boxes): (Vec<ContactSphere>, Vec<Aabb>) =
            all.into_iter().map(boxed).filter(|(_, aabb)| aabb.overlaps(&particles_aabb)).unzip();
        if spheres.is_empty() {
            return self.margin = if proxies
                .iter()
                .any(|proxy| self.probes.get(&proxy.handle.slot).is_some_and(|probes| !probes.is_empty()))
            {
                self.margin
            } else {
                f64::INFINITY
            };
        }
        let grid = HashGrid::new(boxes, size);
        for (soft_index, soft_body) in particles.soft_bodies.iter().enumerate() {
            let (lattice, rest, first) =
                (&soft_body.vertices.lattice, &soft_body.vertices.softness.rest_positions, soft_body.range.start);
            let faces = lattice
                .triangles
                .iter()
                .enumerate()
                .filter(|(index, _)| lattice.is_intact(*index, &soft_body.torn))
                .map(|entry| *entry.1);
            let segments = lattice
                .edges
                .iter()
                .enumerate()
                .filter(|(index, _)| lattice.is_strand() && soft_body.torn.get(*index) != Some(&true));
            let is_point_cloud = lattice.edges.is_empty();
            let lone_points =
                0..if is_point_cloud && self.meets_soft[soft_index] { soft_body.range.len() as u32 } else { 0 };
            let to =
                |other: usize| soft_pair_response([soft_body.handle, particles.soft_bodies[other].handle], self.world);
            let (to_itself, mut known) = (to(soft_index), BTreeMap::new());
            let mut response_to = |other: usize| {
                if other == soft_index { to_itself } else { *known.entry(other).or_insert_with(|| to(other)) }
            };
            let max_neighbors = if is_point_cloud { tuning::MAX_NEIGHBORS } else { usize::MAX };
            for local_corners in
                faces.chain(segments.map(|(_, &[a, b])| [a, b, b])).chain(lone_points.map(|at| [at; 3]))
            {
                let facet =
                    Facet { corners: local_corners.map(|corner| first + corner as usize), soft_body: soft_index };
                let points = facet.corners.map(|corner| particles.positions.get(corner));
                let radius = soft_body.radius(facet.corners[0]);
                grid.overlapping_at_most(&Aabb::of(points).grown(radius), max_neighbors, |found| {
                    let (sphere, contact_distance) = (spheres[found], spheres[found].radius + radius);
                    let response = match sphere.owner {
                        SphereOwner::Proxy { index, .. } => Some(proxies[index].responses[soft_index])
                            .filter(|&it| it != Response::None && !is_point_cloud),
                        // Each two particles are paired only once. A particle meets a face in its role as a sphere, and
                        // not as a facet.
                        SphereOwner::Vertex { index, soft_body } if is_point_cloud => {
                            response_to(soft_body).filter(|_| {
                                index < facet.corners[0]
                                    && particles.soft_bodies[soft_body].vertices.lattice.edges.is_empty()
                            })
                        }
                        SphereOwner::Vertex { index, soft_body } if soft_body == soft_index => to_itself.filter(|_| {
                            let at_rest = || (rest[index - first], local_corners.map(|corner| rest[corner as usize]));
                            let is_apart = |(at, corners): (Vec3, [Vec3; 3])| {
                                (interpolate(closest_point_weights(at, corners).0, corners) - at).norm()
                                    > tuning::SELF_CONTACT_CLEARANCE * contact_distance
                            };
                            !facet.corners.contains(&index) && (rest.is_empty() || is_apart(at_rest()))
                        }),
                        SphereOwner::Vertex { soft_body, .. } => response_to(soft_body),
                    };
                    self.pairs.extend(response.map(|response| SphereFacetPair {
                        sphere,
                        facet,
                        response,
                        clear_until: f64::NEG_INFINITY,
                    }));
                });
            }
        }
    }

    /// Makes the pairs valid for one more step. Returns the bound on their travel at its end, unless there can be none.
    fn update_pairs(
        &mut self,
        particles: &Particles,
        proxies: &[RigidProxy],
        bodies: &[Body],
        step: f64,
    ) -> Option<f64> {
        if self.margin == f64::INFINITY {
            return None;
        }
        // A velocity that all share brings none closer, so travel is measured relative to the middle of their range.
        let velocity_bounds = particles.velocities.aabb();
        let proxy_travel = |body: &Body| {
            (body.velocity - velocity_bounds.center()).norm() * step + max_travel(body, step)
                - tuning::TRAVEL_MARGIN * body.velocity.norm() * step * f64::from(body.is_moving())
        };
        let greatest_travel = proxies
            .iter()
            .filter(|proxy| !proxy.responses.is_empty() && !proxy.volume.shape.is_plane())
            .map(|proxy| proxy_travel(&bodies[proxy.body]))
            .fold(velocity_bounds.radius() * step, f64::max);
        let step_travel = tuning::PAIR_TRAVEL_MARGIN * (greatest_travel + velocity_bounds.radius() * step);
        if self.travel_bound + step_travel > self.margin {
            self.find_pairs(particles, proxies, bodies, step_travel);
        }
        Some(self.travel_bound + step_travel)
    }

    /// The solid pairs that a stiff solid takes part in, and that may touch in the coming drift.
    pub fn stiff_touches(
        &mut self,
        particles: &Particles,
        proxies: &[RigidProxy],
        bodies: &[Body],
        step: f64,
    ) -> Vec<FacetTouch> {
        let (Some(next), now) = (self.update_pairs(particles, proxies, bodies, step), self.travel_bound) else {
            return Vec::new();
        };
        let touch = |pair: &mut SphereFacetPair| {
            let (Response::Solid(material), Facet { corners, soft_body }) = (pair.response, pair.facet) else {
                return None;
            };
            let (weights, point, normal, separation) = pair.measure(particles, proxies, bodies);
            let (ContactSphere { owner, radius, number }, own) = (pair.sphere, &particles.soft_bodies[soft_body]);
            pair.clear_until = now + separation - own.radius(corners[0]);
            let (slot, slop) = match owner {
                SphereOwner::Vertex { soft_body, .. } => {
                    (particles.soft_bodies[soft_body].handle.slot, SOLID_SLOP * radius)
                }
                SphereOwner::Proxy { index, .. } => (proxies[index].handle.slot, 0.0),
            };
            let [a, b, c] = corners.map(|corner| (corner - own.range.start) as u32);
            let key = [own.handle.slot, a, b, c, slot, number];
            Some(FacetTouch {
                key,
                soft_body,
                corners,
                weights,
                point,
                normal,
                separation,
                sphere: owner,
                slop,
                material,
            })
        };
        self.pairs
            .iter_mut()
            .filter(|pair| pair.clear_until < next && pair.is_stiff(particles))
            .filter_map(touch)
            .collect()
    }

    /// Changes the velocities so that the coming drift takes no sphere into a facet.
    pub fn before_drift(
        &mut self,
        particles: &mut Particles,
        proxies: &mut [RigidProxy],
        bodies: &mut [Body],
        step: f64,
    ) {
        self.pressed.clear();
        let Some(next) = self.update_pairs(particles, proxies, bodies, step) else { return };
        let now = std::mem::replace(&mut self.travel_bound, next);
        for round in 0..tuning::FACET_ITERATIONS {
            let mut applied_impulse = false;
            for (index, pair) in self.pairs.iter_mut().enumerate().filter(|(_, pair)| pair.clear_until < next) {
                let is_solid = matches!(pair.response, Response::Solid(_));
                if (round > 0 && !is_solid) || pair.is_stiff(particles) {
                    continue;
                }
                let Some(touch) = pair.solve(particles, proxies, bodies, step, Some(now)) else { continue };
                applied_impulse |= is_solid;
                pair.record(touch, proxies, &mut self.contacts);
                if is_solid && particles.soft_bodies[pair.facet.soft_body].vertices.softness.continuum.is_some() {
                    self.pressed.push(index);
                }
            }
            if !applied_impulse {
                break;
            }
        }
    }

    /// Removes the approach that the closing kick gave to pairs that press on an elastic solid. Its nodes are so light
    /// against their load that it would otherwise seem to move while at rest.
    pub fn after_kick(
        &mut self,
        particles: &mut Particles,
        proxies: &mut [RigidProxy],
        bodies: &mut [Body],
        step: f64,
    ) {
        for index in self.pressed.drain(..) {
            if let Some(touch) = self.pairs[index].solve(particles, proxies, bodies, step, None) {
                self.pairs[index].record(touch, proxies, &mut self.contacts);
            }
        }
    }
}
