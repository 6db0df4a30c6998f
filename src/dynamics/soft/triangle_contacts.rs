//! Contacts between spheres and the facets of soft bodies. A facet is a triangle, a segment of a rope, or a free
//! particle.
//!
//! The spheres are the vertices of soft bodies, and the probes of rigid bodies (see `probes.rs`). Pairs are found with
//! a margin, and kept until that may have been used up. The contacts are speculative:
//! [`TriangleContacts::before_drift`] slows each pair so that it just touches at the end of the step.

use super::contact::{
    ContactSum, SOLID_DEPENETRATION_RATE, effective_restitution, impulse_with_friction, penalty_delta_speed,
    soft_pair_response,
};
use super::particles::Particles;
use super::probes::probes_of;
use super::rigid_proxy::{RigidProxy, max_travel};
use super::tuning;
use crate::base::math::Vec3;
use crate::collision::{HashGrid, Response};
use crate::dynamics::rigid::Body;
use crate::geometry::Aabb;
use crate::world::{ContactKey, ContactMaterial, Friction, World};
use std::collections::BTreeMap;

/// A triangle of vertices. A segment or a particle repeats its last corner.
#[derive(Clone, Copy)]
struct Facet {
    corners: [usize; 3],
    soft_body: usize,
}

/// What a sphere moves with: a vertex, or a point in the frame of a rigid proxy.
#[derive(Clone, Copy)]
pub enum SphereOwner {
    Vertex { index: usize, soft_body: usize },
    Proxy { index: usize, local: Vec3 },
}

#[derive(Clone, Copy)]
struct ContactSphere {
    owner: SphereOwner,
    radius: f64,
    /// Its index among the vertices or the probes of its volume.
    number: u32,
}

struct SphereFacetPair {
    sphere: ContactSphere,
    facet: Facet,
    response: Response,
    /// The pair cannot touch until [`TriangleContacts::travel_bound`] has passed this.
    clear_until: f64,
}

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

/// In radii: how far the vertices of an elastic solid may overlap a facet, since its surface runs through their centres.
const SOLID_SLOP: f64 = 0.9;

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

/// Returns the barycentric weights of the point of a triangle that is closest to `point`, and whether `point` projects
/// onto the triangle's inside. The triangle may be degenerate.
fn closest_point_weights(point: Vec3, corners @ [a, b, c]: [Vec3; 3]) -> (Vec3, bool) {
    let normal = (b - a).cross(&(c - a));
    let weights =
        Vec3::from([[b, c], [c, a], [a, b]].map(|[from, to]| (from - point).cross(&(to - point)).dot(&normal)))
            / normal.norm_squared();
    if weights.iter().all(|&weight| weight >= 0.0) {
        return (weights, true);
    }
    let on_side = |side: usize| {
        let (from, along) = (corners[side], corners[(side + 1) % 3] - corners[side]);
        let fraction = ((point - from).dot(&along) / (along.norm_squared() + tuning::ZERO_GUARD)).clamp(0.0, 1.0);
        (
            (from + along * fraction - point).norm_squared(),
            Vec3::ith(side, 1.0 - fraction) + Vec3::ith((side + 1) % 3, fraction),
        )
    };
    ([1, 2].map(on_side).into_iter().fold(on_side(0), |best, next| if next.0 < best.0 { next } else { best }).1, false)
}

fn interpolate(weights: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    a * weights.x + b * weights.y + c * weights.z
}

impl ContactSphere {
    fn position(&self, particles: &Particles, proxies: &[RigidProxy], bodies: &[Body]) -> Vec3 {
        match self.owner {
            SphereOwner::Vertex { index, .. } => particles.positions.get(index),
            SphereOwner::Proxy { index, local } => bodies[proxies[index].body].pose().apply(local),
        }
    }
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

impl SphereFacetPair {
    fn record(
        &self,
        (point, normal, impulse): (Vec3, Vec3, f64),
        proxies: &mut [RigidProxy],
        mutual: &mut BTreeMap<[usize; 2], ContactSum>,
    ) {
        match self.sphere.owner {
            SphereOwner::Proxy { index, .. } => {
                proxies[index].contacts[self.facet.soft_body].record(point, -normal, impulse)
            }
            SphereOwner::Vertex { soft_body, .. } if soft_body != self.facet.soft_body => {
                mutual.entry([soft_body, self.facet.soft_body]).or_default().record(point, normal, impulse)
            }
            SphereOwner::Vertex { .. } => {}
        }
    }

    /// Whether it is left to the stiff solid that takes part in it.
    #[inline]
    fn is_stiff(&self, particles: &Particles) -> bool {
        let is_stiff = |soft_body: usize| particles.soft_bodies[soft_body].is_stiff;
        let has_stiff_sphere =
            matches!(self.sphere.owner, SphereOwner::Vertex { soft_body, .. } if is_stiff(soft_body));
        (has_stiff_sphere || is_stiff(self.facet.soft_body)) && matches!(self.response, Response::Solid(_))
    }

    /// Returns the facet's nearest point as weights and as a position, the normal toward the sphere, and the gap.
    #[inline(always)]
    fn measure(&self, particles: &Particles, proxies: &[RigidProxy], bodies: &[Body]) -> (Vec3, Vec3, Vec3, f64) {
        let (Self { sphere, facet, .. }, vertices) = (self, particles.soft_bodies[self.facet.soft_body].vertices);
        let (at, points @ [a, b, c]) =
            (sphere.position(particles, proxies, bodies), facet.corners.map(|corner| particles.positions.get(corner)));
        let (weights, is_within) = closest_point_weights(at, points);
        let (point, contact_distance) = (
            interpolate(weights, points),
            sphere.radius + particles.soft_bodies[facet.soft_body].radius(facet.corners[0]),
        );
        let mut distance = (at - point).norm();
        let mut normal = if distance > 0.0 { (at - point) / distance } else { Vec3::y() };
        // A sphere that has just got inside a closed surface is pushed back out.
        let is_own = matches!(sphere.owner, SphereOwner::Vertex { soft_body, .. } if soft_body == facet.soft_body);
        if is_within
            && vertices.lattice.is_closed
            && !is_own
            && distance < tuning::MAX_INSIDE_DEPTH * contact_distance
            && normal.dot(&(b - a).cross(&(c - a))) < 0.0
        {
            (normal, distance) = (-normal, -distance);
        }
        // Elastic solids may be placed face to face, where the direction between the two is rounding error.
        if distance.abs() < 1e-6 * contact_distance
            && vertices.softness.continuum.is_some()
            && vertices.lattice.is_closed
        {
            normal = (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(normal);
        }
        (weights, point, normal, distance - contact_distance)
    }

    /// Applies the impulse that keeps the pair apart in this step. If they would have touched, returns the point, the
    /// normal toward the sphere, and the impulse along it. Without a `travel_bound` it only stops their approach.
    fn solve(
        &mut self,
        particles: &mut Particles,
        proxies: &[RigidProxy],
        bodies: &mut [Body],
        step: f64,
        travel_bound: Option<f64>,
    ) -> Option<(Vec3, Vec3, f64)> {
        let (weights, point, normal, separation) = self.measure(particles, proxies, bodies);
        let (Self { sphere, facet, response, .. }, soft_body) = (&*self, &particles.soft_bodies[self.facet.soft_body]);
        let (vertices, facet_radius) = (soft_body.vertices, soft_body.radius(facet.corners[0]));
        let contact_distance = sphere.radius + facet_radius;
        let sphere_velocity = match sphere.owner {
            SphereOwner::Vertex { index, .. } => particles.velocities.get(index),
            SphereOwner::Proxy { index, .. } => {
                bodies[proxies[index].body].velocity_at(point - bodies[proxies[index].body].position)
            }
        };
        let relative =
            sphere_velocity - interpolate(weights, facet.corners.map(|corner| particles.velocities.get(corner)));
        let approach_speed = -relative.dot(&normal);
        let (sphere, facet, response) = (*sphere, *facet, *response);
        self.clear_until = travel_bound.map_or(self.clear_until, |bound| bound + separation);
        let separation = if travel_bound.is_some() { separation } else { 0.0 };
        if approach_speed * step <= separation {
            return None;
        }
        let facet_inv_mass: f64 = (0..3)
            .map(|corner| weights[corner] * weights[corner] * particles.contact_inv_masses[facet.corners[corner]])
            .sum();
        let inv_effective_mass = |direction: Vec3| {
            facet_inv_mass
                + match sphere.owner {
                    SphereOwner::Vertex { index, .. } => particles.contact_inv_masses[index],
                    SphereOwner::Proxy { index, .. } => bodies[proxies[index].body]
                        .inv_effective_mass(point - bodies[proxies[index].body].position, direction),
                }
        };
        let total = inv_effective_mass(normal);
        let (delta_speed, friction, correction) = match response {
            Response::Solid(material) => {
                let does_bounce = travel_bound.is_some()
                    && effective_restitution(&material, approach_speed, particles.accs.get(facet.corners[0]), step)
                        > 0.0;
                let delta_speed = if does_bounce {
                    (1.0 + material.restitution) * approach_speed
                } else {
                    approach_speed - separation.max(0.0) / step
                }
                .max(0.0);
                let max_correction =
                    (tuning::FACET_DEPENETRATION_RATE * contact_distance.max(vertices.lattice.spacing) * step)
                        .min(tuning::MAX_FACET_CORRECTION * contact_distance);
                let correction = if vertices.softness.continuum.is_some() {
                    let slop = SOLID_SLOP * contact_distance.min(2.0 * facet_radius);
                    (-separation - slop).clamp(0.0, SOLID_DEPENETRATION_RATE * vertices.lattice.spacing * step)
                } else {
                    (-separation - tuning::FACET_SLOP * contact_distance).clamp(0.0, max_correction)
                };
                (delta_speed, material.friction, correction)
            }
            Response::Penalty(stiffness) => {
                (penalty_delta_speed(-separation, stiffness, total, step), Friction::default(), 0.0)
            }
            Response::Sensor(_) | Response::None => return Some((point, normal, 0.0)),
        };
        let total = Some(total).filter(|&total| total > 0.0)?;
        let carried = match sphere.owner {
            SphereOwner::Vertex { .. } => Vec3::zeros(),
            SphereOwner::Proxy { index, .. } => proxies[index].carried_velocity(&bodies[proxies[index].body]),
        };
        let impulse = particles.project_planar(impulse_with_friction(
            normal,
            delta_speed / total,
            relative + carried,
            friction,
            inv_effective_mass,
        ));
        let displacement = particles.project_planar(normal) * (correction / total);
        let mut apply = |index: usize, share: f64| {
            let weighted_inv_mass = share * particles.contact_inv_masses[index];
            particles.velocities.add(index, impulse * weighted_inv_mass);
            particles.positions.add(index, displacement * weighted_inv_mass);
        };
        (0..3).for_each(|corner| apply(facet.corners[corner], -weights[corner]));
        match sphere.owner {
            SphereOwner::Vertex { index, .. } => apply(index, 1.0),
            SphereOwner::Proxy { index, .. } => {
                let body = &mut bodies[proxies[index].body];
                body.apply_impulse(impulse, point - body.position);
                body.position += displacement.component_mul(&body.inv_mass);
            }
        }
        Some((point, normal, delta_speed / total))
    }
}

#[cfg(test)]
mod tests {
    use super::super::test_support::random_vectors;
    use super::*;

    /// A point q of a convex set is the closest to p exactly if (p − q)·(c − q) ≤ 0 for every corner c.
    #[test]
    fn closest_points_on_triangles_segments_and_points() {
        let (mut random, mut interior) = (random_vectors(1), 0);
        for _ in 0..300 {
            let [point, a, b, c] = [(); 4].map(|()| random());
            for corners in [[a, b, c], [a, b, b], [a, a, a]] {
                let (weights, is_within) = closest_point_weights(point, corners);
                let closest = interpolate(weights, corners);
                assert!(weights.min() >= 0.0 && (weights.sum() - 1.0).abs() < 1e-9, "{weights}");
                assert!(corners.iter().all(|corner| (point - closest).dot(&(corner - closest)) < 1e-9));
                assert_eq!(is_within, weights.min() > 0.0);
                interior += usize::from(is_within);
            }
        }
        assert!(interior > 10, "the test must reach the inside of a triangle");
    }
}
