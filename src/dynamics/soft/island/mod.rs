//! An island: soft bodies that can affect each other in a frame, and so take their inner steps together.
//!
//! [`SoftIsland::new`] builds one for each frame. `step.rs` advances it, and `step_rate.rs` chooses the length of its
//! steps.

mod step;
mod step_rate;

use super::attachments::Attachments;
use super::contact::ContactSum;
use super::edge_springs::rod_spring;
use super::elastic::{Elastic, ElasticCache};
use super::fem::Solids;
use super::groups::SoftGroup;
use super::inversion_guard::InversionGuard;
use super::particles::Particles;
use super::rigid_contacts::RigidContacts;
use super::rigid_proxy::RigidProxy;
use super::surroundings::Surroundings;
use super::triangle_contacts::TriangleContacts;
use super::tuning;
use super::vec3_array::Vec3Array;
use crate::dynamics::fields::VertexBuoyancy;
use crate::dynamics::joints::LinkReport;
use crate::dynamics::rigid::Body;
use crate::world::{Handle, Volume, World};
use std::collections::BTreeMap;

pub struct SoftIsland<'a> {
    pub particles: Particles<'a>,
    /// The force elements of each soft body.
    pub elastics: Vec<Elastic>,
    pub solids: Solids,
    pub attachments: Attachments,
    /// The static world, then the bodies of clusters and linked proxies, and then those of the proxies that are near in
    /// this rigid step.
    bodies: Vec<Body>,
    proxies: Vec<RigidProxy<'a>>,
    /// How many of the bodies and of the proxies are there for links, and so stay for the whole frame.
    linked_counts: [usize; 2],
    buoyancies: Vec<VertexBuoyancy<'a>>,
    inversion_guards: Vec<InversionGuard>,
    rigid_contacts: RigidContacts,
    triangle_contacts: TriangleContacts<'a>,
    /// The total mass of the dynamic soft bodies and of the dynamic bodies that are linked to them.
    mass: f64,
    /// The greatest tension to expect from that mass, in newtons.
    load: f64,
    /// The force with which contacts and links are expected to hold each vertex in an implicit step. This is empty if
    /// the island has no edges.
    pub supports: Vec3Array,
    /// The contacts of this frame, for each soft body and each other volume.
    pub contacts: BTreeMap<[Handle; 2], ContactSum>,
    are_forces_current: bool,
}

impl<'a> SoftIsland<'a> {
    /// Builds an island and assembles its joints, which may move the linked bodies in `rigid`.
    pub fn new(
        world: &'a World,
        SoftGroup { volumes, links, .. }: &SoftGroup,
        rigid: &mut [Body],
        surroundings: &Surroundings,
        elastic_cache: &mut ElasticCache,
    ) -> Self {
        let soft_bodies = volumes
            .iter()
            .filter_map(|&handle| Some((handle, &world.volumes[handle], world.volumes[handle].vertices()?)));
        let (mut particles, mut bodies, mut proxies) =
            (Particles::new(soft_bodies, world), vec![Body::ground()], Vec::<RigidProxy>::new());
        let is_planar = particles.is_planar;
        let attachments = Attachments::new(links, world, &mut particles, &mut bodies, |handle, bodies| {
            proxies.iter().find(|proxy| proxy.handle == handle).map(|proxy| proxy.body).unwrap_or_else(|| {
                let indices = [surroundings.attached[&handle], bodies.len()];
                bodies.push(rigid[indices[0]].clone());
                proxies.push_mut(RigidProxy::new(handle, &world.volumes[handle], indices, is_planar)).body
            })
        });
        for proxy in &proxies {
            let (original, copy) = (&mut rigid[proxy.original], &bodies[proxy.body]);
            (original.position, original.rotation) = (copy.position, copy.rotation);
        }
        let hanging = particles
            .soft_bodies
            .iter()
            .map(|soft_body| (soft_body.handle, soft_body.volume))
            .chain(proxies.iter().map(|proxy| (proxy.handle, proxy.volume)))
            .filter(|(_, volume)| volume.is_dynamic());
        let (dt, length) = (
            world.settings.dt(),
            particles.soft_bodies.iter().map(|soft_body| soft_body.volume.shape.bounding_radius).fold(0.0, f64::max),
        );
        // Even without gravity, the island has to bear being swung about.
        let gravity = world.settings.gravity.norm().max(tuning::MIN_LOAD_ACC * length / (dt * dt));
        let applied_force = |handle: Handle, volume: &Volume| {
            world.components.loads.get_or_default(handle).applied_force.norm()
                + volume.vertex_overrides().iter().map(|it| it.applied_force().norm()).sum::<f64>()
        };
        let (mass, load) = hanging.fold((0.0, 0.0), |(mass, load), (handle, volume)| {
            (
                mass + volume.mass(),
                load + tuning::LOAD_FACTOR * (volume.mass() * gravity + applied_force(handle, volume)),
            )
        });
        let max_step_rate = Self::max_explicit_steps(&particles) / dt;
        let elastics = particles
            .soft_bodies
            .iter()
            .map(|soft_body| {
                elastic_cache.take(soft_body).unwrap_or_else(|| {
                    Elastic::new(soft_body, &particles, rod_spring(soft_body, &particles, load, max_step_rate))
                })
            })
            .collect();

        let mut supports = Vec3Array::zeros(
            if particles.soft_bodies.iter().all(|soft_body| soft_body.vertices.lattice.edges.is_empty()) {
                0
            } else {
                particles.count()
            },
        );
        for soft_body in &particles.soft_bodies {
            soft_body
                .range
                .clone()
                .zip(&soft_body.vertices.softness.support_forces)
                .for_each(|(index, &force)| supports.set(index, force));
        }
        let solids = Solids::new(&mut particles, &attachments, dt);
        let triangle_contacts = TriangleContacts::new(&particles, world);
        let linked_counts = [bodies.len(), proxies.len()];
        Self {
            inversion_guards: InversionGuard::all_in(&particles),
            buoyancies: VertexBuoyancy::all_in(&particles, world),
            particles,
            elastics,
            solids,
            attachments,
            bodies,
            proxies,
            linked_counts,
            rigid_contacts: RigidContacts::default(),
            triangle_contacts,
            mass,
            load,
            supports,
            contacts: BTreeMap::new(),
            are_forces_current: false,
        }
    }

    pub fn link_reports(&self) -> impl Iterator<Item = LinkReport> {
        self.attachments.reports(&self.bodies)
    }
}
