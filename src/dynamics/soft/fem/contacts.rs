//! The contacts of stiff solids. [`Scene`] finds them, and [`Contact::relax`] is a step of projected Gauss–Seidel.
//!
//! They are speculative: each may close its gap within the step, and no more.

use super::super::contact::{SOLID_DEPENETRATION_RATE, VertexHit, effective_restitution};
use super::super::facet_pair::SphereOwner;
use super::super::particles::Particles;
use super::super::rigid_proxy::{RigidProxy, max_travel};
use super::super::triangle_contacts::{FacetTouch, TriangleContacts};
use super::stiff::StiffSolid;
use super::tuning;
use crate::base::math::{Mat3, Vec3, clamp_length};
use crate::collision::{Response, distance_to_point};
use crate::dynamics::rigid::Body;
use crate::geometry::Aabb;
use crate::world::{ContactKey, ContactMaterial};
use smallvec::{SmallVec, smallvec};

/// The parts of an island that the stiff solids in it act on.
pub struct Scene<'s, 'a> {
    pub particles: &'s mut Particles<'a>,
    pub proxies: &'s mut [RigidProxy<'a>],
    pub bodies: &'s mut [Body],
    pub triangles: &'s mut TriangleContacts<'a>,
}

/// What a soft body touches.
#[derive(Clone, Copy)]
pub enum Other {
    Proxy(usize),
    Soft(usize),
}

pub struct Contact {
    pub key: ContactKey,
    soft_body: usize,
    pub other: Other,
    /// The relative velocity is this weighted sum over vertices, less the velocity of a proxy.
    vertices: SmallVec<[(usize, f64); 4]>,
    point: Vec3,
    /// It points toward the soft body.
    normal: Vec3,
    separation: f64,
    /// The overlap that is not pushed apart.
    slop: f64,
    material: ContactMaterial,
    /// The least speed at which it must separate, and its coefficient of friction.
    min_speed: f64,
    friction: f64,
    mobility: Mat3,
    pub impulse: Vec3,
    /// The last sweep's change of the impulse, and the direction in which the sweeps have been moving it.
    pub last_change: Vec3,
    direction: Vec3,
}

/// The stiff solid that a vertex belongs to, and its node there.
fn owner(solids: &[StiffSolid], vertex: usize) -> Option<(usize, usize)> {
    let index = solids.partition_point(|it| it.solid.range.end <= vertex);
    Some((index, vertex.checked_sub(solids.get(index)?.solid.range.start)?))
}

/// The widest gap that a contact with this relative velocity and acceleration may close in `duration` seconds.
fn reach(velocity: Vec3, normal: Vec3, acc: Vec3, duration: f64) -> f64 {
    let [approach, whole, falling] = tuning::CONTACT_MARGINS;
    (approach * (-velocity.dot(&normal)).max(0.0) + whole * velocity.norm() + falling * acc.norm() * duration)
        * duration
}

impl Scene<'_, '_> {
    /// Adds the contacts that the nodes of a solid may have with the proxies in the next `duration` seconds.
    pub fn find_node_contacts(&self, stiff: &StiffSolid, duration: f64, contacts: &mut Vec<Contact>) {
        let (particles, soft_index) = (&*self.particles, stiff.solid.soft_index);
        let soft_body = &particles.soft_bodies[soft_index];
        for (index, proxy) in self.proxies.iter().enumerate() {
            let Some(&Response::Solid(material)) = proxy.responses.get(soft_index) else { continue };
            let (body, pose) = (&self.bodies[proxy.body], self.bodies[proxy.body].pose());
            let bounds =
                (!proxy.volume.shape.is_plane()).then(|| proxy.pieces.aabb(&pose).grown(max_travel(body, duration)));
            let shape = &proxy.volume.shape;
            let has_inside = shape.is_plane() || (shape.mass.volume > 0.0 && !shape.has_mesh());
            let clearance = if has_inside { tuning::CONVEX_CLEARANCE } else { 1.0 };
            for &node in stiff.solid.continuum.outer_nodes.iter() {
                let vertex = soft_body.range.start + node as usize;
                let (point, radius, acc) =
                    (particles.positions.get(vertex), soft_body.radius(vertex), particles.accs.get(vertex));
                let velocity = particles.velocities.get(vertex) - body.velocity_at(point - body.position);
                let margin = Vec3::repeat(
                    reach(velocity, -velocity.try_normalize(0.0).unwrap_or_default(), acc, duration) + 2.0 * radius,
                );
                let can_move = body.is_dynamic() || particles.contact_inv_masses[vertex] > 0.0;
                if !can_move || bounds.is_some_and(|bounds| !bounds.overlaps(&Aabb::around(point, margin))) {
                    continue;
                }
                let mut add = |piece: usize| {
                    let (distance, normal) = distance_to_point(&proxy.pieces.list[piece], &pose, point, radius);
                    let (normal, separation) = (particles.project_planar(normal), distance - clearance * radius);
                    let hit = VertexHit { time: 0.0, normal, approach_speed: 0.0, depth: radius - distance };
                    if separation <= reach(velocity, normal, acc, duration) + radius
                        && proxy.admits(body, &hit, 2.0 * radius)
                    {
                        let key = [soft_body.handle.slot, node, node, node, proxy.handle.slot, piece as u32];
                        let sides = (soft_index, Other::Proxy(index), smallvec![(vertex, 1.0)]);
                        let contact = Contact::new(key, sides, [point, normal], separation, material);
                        contacts.push(Contact { slop: clearance * radius, ..contact });
                    }
                };
                match bounds {
                    Some(_) => proxy.pieces.overlapping(|| Aabb::around(pose.to_local(point), margin), add),
                    None => add(0),
                }
            }
        }
    }

    /// Adds the contacts of spheres with facets in which a stiff solid takes part.
    pub fn find_facet_contacts(&mut self, step: f64, contacts: &mut Vec<Contact>) {
        let particles = &*self.particles;
        for touch in self.triangles.stiff_touches(particles, self.proxies, self.bodies, step) {
            let FacetTouch { soft_body, corners, weights, point, normal, separation, sphere, slop, key, material } =
                touch;
            let mut vertices: SmallVec<_> =
                (0..3).map(|at| (corners[at], weights[at])).filter(|it| it.1 > 0.0).collect();
            let other = match sphere {
                SphereOwner::Proxy { index, .. } => Other::Proxy(index),
                SphereOwner::Vertex { index, soft_body } => {
                    vertices.push((index, -1.0));
                    Other::Soft(soft_body)
                }
            };
            let normal = -particles.project_planar(normal);
            let contact = Contact {
                slop: slop + particles.soft_bodies[soft_body].radius(corners[0]),
                ..Contact::new(key, (soft_body, other, vertices), [point, normal], separation, material)
            };
            let margin = reach(contact.velocity(self, &[]), normal, particles.accs.get(corners[0]), step);
            let is_near = separation <= margin + particles.soft_bodies[soft_body].radius(corners[0]);
            contacts.extend(is_near.then_some(contact));
        }
    }
}

impl Contact {
    fn new(
        key: ContactKey,
        (soft_body, other, vertices): (usize, Other, SmallVec<[(usize, f64); 4]>),
        [point, normal]: [Vec3; 2],
        separation: f64,
        material: ContactMaterial,
    ) -> Self {
        let (mobility, impulse, last_change, direction) = Default::default();
        Self {
            key,
            soft_body,
            other,
            vertices,
            point,
            normal,
            separation,
            slop: 0.0,
            material,
            min_speed: 0.0,
            friction: 0.0,
            mobility,
            impulse,
            last_change,
            direction,
        }
    }

    /// The relative velocity, with the corrections of these solids.
    fn velocity(&self, scene: &Scene, solids: &[StiffSolid]) -> Vec3 {
        let of_vertex = |&(vertex, weight): &(usize, f64)| {
            let change =
                owner(solids, vertex).map(|(at, node)| solids[at].velocity_change(&solids[at].correction, node));
            (scene.particles.velocities.get(vertex) + change.unwrap_or_default()) * weight
        };
        self.vertices.iter().map(of_vertex).sum::<Vec3>() - self.velocity_of_proxy(scene)
    }

    fn velocity_of_proxy(&self, scene: &Scene) -> Vec3 {
        let Other::Proxy(index) = self.other else { return Vec3::zeros() };
        let (proxy, body) = (&scene.proxies[index], &scene.bodies[scene.proxies[index].body]);
        body.velocity_at(self.point - body.position) + proxy.carried_velocity(body)
    }

    /// Whether a soft body that moves at `velocity` strikes here within `duration`, and faster than `min_speed`.
    pub fn is_impact(&self, scene: &Scene, velocity: Vec3, min_speed: f64, duration: f64) -> bool {
        let approach = (self.velocity_of_proxy(scene) - velocity).dot(&self.normal);
        approach > min_speed && approach * duration > self.separation
    }

    /// Decides what the contact must do in this step, from the velocities at its start.
    pub fn aim(&mut self, scene: &Scene, step: f64) {
        let (velocity, soft_body) = (self.velocity(scene, &[]), &scene.particles.soft_bodies[self.soft_body]);
        let (approach, vertex, cell) =
            (-velocity.dot(&self.normal), self.vertices[0].0, soft_body.vertices.lattice.spacing);
        let restitution = effective_restitution(&self.material, approach, scene.particles.accs.get(vertex), step);
        let depth = -self.separation - self.slop;
        self.min_speed = match () {
            _ if restitution > 0.0 && approach * step > self.separation => restitution * approach,
            _ if depth > 0.0 => (tuning::DEPENETRATION_FRACTION * depth / step).min(SOLID_DEPENETRATION_RATE * cell),
            _ => -self.separation.max(0.0) / step,
        };
        let slides = (velocity + self.normal * approach).norm() * step > tuning::MIN_SLIDING_SPEED * cell;
        self.friction = if slides { self.material.friction.kinetic } else { self.material.friction.at_rest };
    }

    /// Finds how it answers an impulse. For several nodes of one solid that is a bound, which is tight if they move as one.
    pub fn update_mobility(&mut self, scene: &Scene, solids: &[StiffSolid]) {
        let of_vertex = |&(vertex, weight): &(usize, f64)| match owner(solids, vertex) {
            Some((at, node)) => solids[at].mobility(node) * weight.abs(),
            None => Mat3::from_diagonal_element(scene.particles.contact_inv_masses[vertex] * weight * weight),
        };
        self.mobility = self.vertices.iter().map(of_vertex).sum();
        if let Other::Proxy(index) = self.other {
            let body = &scene.bodies[scene.proxies[index].body];
            let arm = (self.point - body.position).cross_matrix();
            self.mobility += Mat3::from_diagonal(&body.inv_mass) - arm * body.inv_inertia * arm;
        }
    }

    fn set_impulse(&mut self, scene: &mut Scene, solids: &mut [StiffSolid], impulse: Vec3) {
        let change = scene.particles.project_planar(impulse - std::mem::replace(&mut self.impulse, impulse));
        for &(vertex, weight) in self.vertices.iter().filter(|_| change != Vec3::zeros()) {
            match owner(solids, vertex) {
                Some((at, node)) => solids[at].apply_impulse(node, change * weight),
                None => {
                    scene.particles.velocities.add(vertex, change * weight * scene.particles.contact_inv_masses[vertex])
                }
            }
        }
        if let Other::Proxy(index) = self.other {
            let body = &mut scene.bodies[scene.proxies[index].body];
            body.apply_impulse(-change, self.point - body.position);
        }
    }

    pub fn warm_start(&mut self, scene: &mut Scene, solids: &mut [StiffSolid], impulse: Vec3) {
        if impulse.dot(&self.normal) > 0.0 {
            self.set_impulse(scene, solids, impulse);
        }
    }

    /// Corrects its impulse, and returns by how much that changed its velocity.
    pub fn relax(&mut self, scene: &mut Scene, solids: &mut [StiffSolid]) -> f64 {
        let Self { normal, mobility, mut impulse, .. } = *self;
        let (start, along) = (self.velocity(scene, solids), normal.dot(&(mobility * normal)));
        if !along.is_normal() {
            return 0.0;
        }
        let velocity = |impulse: Vec3| scene.particles.project_planar(start + mobility * (impulse - self.impulse));
        let sideways = Mat3::identity() - normal * normal.transpose();
        // The norm bounds the larger of the two eigenvalues across the normal.
        let across = (sideways * mobility * sideways).norm() + f64::MIN_POSITIVE;
        for _ in 0..3 {
            let pressure = (impulse.dot(&normal) + (self.min_speed - velocity(impulse).dot(&normal)) / along).max(0.0);
            impulse = sideways * impulse + normal * pressure;
            let cap = if pressure > 0.0 { self.friction * pressure } else { 0.0 };
            impulse = normal * pressure + clamp_length(sideways * (impulse - velocity(impulse) / across), Some(cap));
        }
        self.last_change = impulse - self.impulse;
        self.set_impulse(scene, solids, impulse);
        (mobility * self.last_change).norm()
    }

    /// Moves its impulse further by `fraction` of the direction so far. With 0 that direction starts anew.
    pub fn extrapolate(&mut self, scene: &mut Scene, solids: &mut [StiffSolid], fraction: f64) {
        let further = if self.impulse == Vec3::zeros() { Vec3::zeros() } else { self.direction * fraction };
        self.direction = further + self.last_change;
        self.set_impulse(scene, solids, self.impulse + further);
    }

    /// Adds it to the sums from which contact events are made.
    pub fn record(&self, scene: &mut Scene) {
        let impulse = self.impulse.dot(&self.normal);
        match self.other {
            _ if impulse <= 0.0 => {}
            Other::Proxy(index) => {
                scene.proxies[index].contacts[self.soft_body].record(self.point, self.normal, impulse)
            }
            Other::Soft(other) if other == self.soft_body => {}
            Other::Soft(other) => scene.triangles.contacts.entry([other, self.soft_body]).or_default().record(
                self.point,
                -self.normal,
                impulse,
            ),
        }
    }
}
