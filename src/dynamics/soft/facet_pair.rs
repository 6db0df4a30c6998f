//! [`SphereFacetPair`]: one sphere and one facet of a soft body, and the impulse that keeps them apart.

use super::contact::{
    ContactSum, SOLID_DEPENETRATION_RATE, effective_restitution, impulse_with_friction, penalty_delta_speed,
};
use super::particles::Particles;
use super::rigid_proxy::RigidProxy;
use super::tuning;
use crate::base::math::Vec3;
use crate::collision::Response;
use crate::dynamics::rigid::Body;
use crate::world::Friction;
use std::collections::BTreeMap;

/// In radii: how far the vertices of an elastic solid may overlap a facet, since its surface runs through their centres.
pub const SOLID_SLOP: f64 = 0.9;

/// A triangle of vertices. A segment or a particle repeats its last corner.
#[derive(Clone, Copy)]
pub struct Facet {
    pub corners: [usize; 3],
    pub soft_body: usize,
}

/// What a sphere moves with: a vertex, or a point in the frame of a rigid proxy.
#[derive(Clone, Copy)]
pub enum SphereOwner {
    Vertex { index: usize, soft_body: usize },
    Proxy { index: usize, local: Vec3 },
}

#[derive(Clone, Copy)]
pub struct ContactSphere {
    pub owner: SphereOwner,
    pub radius: f64,
    /// Its index among the vertices or the probes of its volume.
    pub number: u32,
}

pub struct SphereFacetPair {
    pub sphere: ContactSphere,
    pub facet: Facet,
    pub response: Response,
    /// The pair cannot touch until the island's bound on the travel has passed this.
    pub clear_until: f64,
}

/// Returns the barycentric weights of the point of a triangle that is closest to `point`, and whether `point` projects
/// onto the triangle's inside. The triangle may be degenerate.
pub fn closest_point_weights(point: Vec3, corners @ [a, b, c]: [Vec3; 3]) -> (Vec3, bool) {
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

pub fn interpolate(weights: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    a * weights.x + b * weights.y + c * weights.z
}

impl ContactSphere {
    pub fn position(&self, particles: &Particles, proxies: &[RigidProxy], bodies: &[Body]) -> Vec3 {
        match self.owner {
            SphereOwner::Vertex { index, .. } => particles.positions.get(index),
            SphereOwner::Proxy { index, local } => bodies[proxies[index].body].pose().apply(local),
        }
    }
}

impl SphereFacetPair {
    pub fn record(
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
    pub fn is_stiff(&self, particles: &Particles) -> bool {
        let is_stiff = |soft_body: usize| particles.soft_bodies[soft_body].is_stiff;
        let has_stiff_sphere =
            matches!(self.sphere.owner, SphereOwner::Vertex { soft_body, .. } if is_stiff(soft_body));
        (has_stiff_sphere || is_stiff(self.facet.soft_body)) && matches!(self.response, Response::Solid(_))
    }

    /// Returns the facet's nearest point as weights and as a position, the normal toward the sphere, and the gap.
    #[inline(always)]
    pub fn measure(&self, particles: &Particles, proxies: &[RigidProxy], bodies: &[Body]) -> (Vec3, Vec3, Vec3, f64) {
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
    pub fn solve(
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
