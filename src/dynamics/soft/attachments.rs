//! Links that end on soft bodies, and the other things that hold vertices: trajectories and the mouse.
//!
//! A vertex that is simply attached to a static or kinematic body is a pin, whose velocity is prescribed. For any other
//! link, the vertices that it holds become a small rigid body (see `vertex_cluster.rs`), and the link is solved by the
//! same joint rows as between rigid bodies. An island calls [`Attachments::solve`] after each half kick.

use super::attachment_target::{AttachmentTarget, ProxyBuilder};
use super::particles::{Particles, SoftBodyView};
use super::tuning;
use super::vertex_cluster::ClusterProxy;
use crate::base::math::Vec3;
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::joints::{self, BodyAnchor, JointConstraint, LinkReport, Mechanism};
use crate::dynamics::rigid::Body;
use crate::world::{Anchor, Handle, Link, LinkKind, MouseGrab, World};
use std::collections::BTreeMap;

/// A vertex that follows a point of a body that it cannot move.
struct Pin {
    link: Handle,
    vertex: usize,
    to: BodyAnchor,
    /// The total impulse that it has applied in this frame.
    impulse: Vec3,
}

#[derive(Default)]
pub struct Attachments {
    pins: Vec<Pin>,
    pub clusters: Vec<ClusterProxy>,
    /// The vertices that a joint holds to scenery.
    pub anchored: Vec<usize>,
    /// Whether clusters share vertices and some link is not a spring, so that the joints need several passes.
    clusters_overlap: bool,
    /// The vertices that trajectories move, with their velocities.
    prescribed_velocities: Vec<(usize, Vec3)>,
    pub mechanisms: Vec<Mechanism>,
    /// The vertex that the mouse holds, with that grab and the length of the frame.
    mouse_grab: Option<(usize, MouseGrab, f64)>,
}

/// Returns how many times heavier a link's volumes are than the bodies that stand for them. An anchor on a single
/// vertex counts only that vertex's mass.
fn mass_ratio(link: &Link, anchors: &[BodyAnchor], bodies: &[Body], world: &World) -> f64 {
    let (mut of_bodies, mut of_volumes) = (0.0, 0.0);
    for (end, anchor) in
        link.all_anchors().into_iter().zip(anchors).filter(|(_, anchor)| bodies[anchor.body].is_dynamic())
    {
        let (own, whole) = (bodies[anchor.body].inv_mass.x, end.volume.map(|volume| &world.volumes[volume]));
        of_bodies += own;
        of_volumes +=
            whole.filter(|whole| whole.is_soft() && end.vertex.is_none()).map_or(own, |whole| 1.0 / whole.mass());
    }
    of_bodies / of_volumes
}

impl Attachments {
    /// Builds the pins, clusters and joints for `links`. The first of `bodies` is the static world. `body_of` returns
    /// the index of a rigid volume's body, and adds that body if it is missing.
    pub fn new(
        links: &[Handle],
        world: &World,
        particles: &mut Particles,
        bodies: &mut Vec<Body>,
        mut body_of: impl FnMut(Handle, &mut Vec<Body>) -> usize,
    ) -> Self {
        let (mut attachments, mut builder) = (Self::default(), ProxyBuilder::default());
        let mut joints = builder.add_whole_body_proxies(particles, world, bodies);
        let targets_of = |link: &Link| -> Vec<_> {
            link.all_anchors()
                .into_iter()
                .map(|end| AttachmentTarget::of(end, link.holds_rotation(), particles, world))
                .collect()
        };
        let targets: Vec<_> = links.iter().map(|&link| targets_of(&world.links[link])).collect();
        // A pin cannot share its vertex with a cluster.
        let (mut uses, mut has_large_clusters) = (BTreeMap::<usize, u32>::new(), !builder.clusters.is_empty());
        for target in targets.iter().flatten().flatten() {
            match target {
                AttachmentTarget::Vertex(vertex, _) => *uses.entry(*vertex).or_default() += 1,
                AttachmentTarget::Center(_) | AttachmentTarget::Cluster(..) => has_large_clusters = true,
            }
        }
        for (&handle, targets) in links.iter().zip(targets) {
            let link = &world.links[handle];
            let mut rigid = |end: Anchor, bodies: &mut Vec<Body>| BodyAnchor {
                body: end.volume.map_or(0, |volume| body_of(volume, bodies)),
                local: end.local_point(world),
            };
            let is_plain = matches!(link.kind, LinkKind::Attach)
                && link.settings.is_stiff
                && link.settings.max_force.is_infinite();
            let other = link.anchors[usize::from(targets[0].is_some())];
            if let [Some(AttachmentTarget::Vertex(vertex, offset)), None]
            | [None, Some(AttachmentTarget::Vertex(vertex, offset))] = targets[..]
                && is_plain
                && !has_large_clusters
                && offset == Vec3::zeros()
                && uses[&vertex] == 1
                && particles.contact_inv_masses[vertex] > 0.0
                && other.volume.is_none_or(|volume| !world.volumes[volume].is_dynamic())
            {
                let to = rigid(other, bodies);
                particles.positions.set(vertex, particles.project_planar(to.locate(bodies).position));
                particles.contact_inv_masses[vertex] = 0.0;
                attachments.pins.push(Pin { link: handle, vertex, to, impulse: Vec3::zeros() });
                continue;
            }
            let anchor = |(end, target): (Anchor, Option<_>)| match target {
                Some(target) => builder.anchor(target, particles, bodies),
                None => rigid(end, bodies),
            };
            let anchors: Vec<BodyAnchor> = link.all_anchors().into_iter().zip(targets).map(anchor).collect();
            let is_apart = matches!(link.kind, LinkKind::Constraint(_)) || anchors[0].body != anchors[1].body;
            if link.holds_rotation() && anchors.iter().any(|anchor| !bodies[anchor.body].is_dynamic()) {
                let held = builder.clusters.iter().filter(|it| anchors.iter().any(|anchor| anchor.body == it.body));
                let patches = held.filter(|_| matches!(link.kind, LinkKind::Joint(_)));
                attachments.anchored.extend(patches.flat_map(|cluster| &cluster.vertices));
            }
            if is_apart && anchors.iter().any(|anchor| bodies[anchor.body].is_dynamic()) {
                let mass_ratio = mass_ratio(link, &anchors, bodies, world);
                joints.push(JointConstraint::of_link(handle, link, &anchors, &world.settings).tuned_for(mass_ratio));
            }
        }
        attachments.clusters = builder.clusters;
        if let Some(grab @ MouseGrab { anchor: end, .. }) = world.mouse_grab {
            let soft_body = end.volume.and_then(|held| Some(&particles.soft_bodies[particles.index_of(held)?]));
            let grabbed = soft_body.and_then(|SoftBodyView { range, volume, .. }| {
                let own = end.vertex.map(|vertex| vertex as usize).or_else(|| volume.nearest_vertex(end.point))?;
                (own < range.len()).then_some(range.start + own)
            });
            attachments.mouse_grab =
                grabbed.filter(|&it| particles.contact_inv_masses[it] > 0.0).map(|it| (it, grab, world.settings.dt()));
            attachments.mouse_grab.iter().for_each(|mouse_grab| particles.contact_inv_masses[mouse_grab.0] = 0.0);
        }
        for soft_body in &particles.soft_bodies {
            let own = soft_body.vertices.kinematic_vertices.iter().filter(|entry| entry.0 < soft_body.range.len());
            attachments
                .prescribed_velocities
                .extend(own.map(|&(index, velocity)| (soft_body.range.start + index, velocity)));
        }
        attachments.prescribed_velocities.iter().for_each(|entry| particles.contact_inv_masses[entry.0] = 0.0);
        let is_hard = |&link: &Handle| !matches!(world.links[link].kind, LinkKind::Spring(_));
        attachments.clusters_overlap =
            ClusterProxy::split_masses(&mut attachments.clusters, particles, bodies) && links.iter().any(is_hard);
        attachments.gather(particles, bodies);
        for group in joints::connected_groups(joints, bodies) {
            attachments.mechanisms.push_mut(Mechanism::new(group, bodies, world.settings.dt())).assemble(bodies);
        }
        attachments.clusters.iter().for_each(|cluster| cluster.scatter_pose(particles, bodies));
        attachments
    }

    pub fn has_joints(&self) -> bool {
        !self.mechanisms.is_empty()
    }

    /// Returns the vertices whose velocities are prescribed.
    pub fn prescribed_vertices(&self) -> impl Iterator<Item = usize> {
        let kinematic = self.prescribed_velocities.iter().map(|entry| entry.0);
        self.pins.iter().map(|pin| pin.vertex).chain(kinematic).chain(self.mouse_grab.map(|mouse_grab| mouse_grab.0))
    }

    /// Returns the steps per second that the links need.
    pub fn step_rate(&self, bodies: &[Body]) -> f64 {
        self.mechanisms.iter().map(|mechanism| mechanism.step_rate(bodies)).fold(0.0, f64::max)
    }

    pub fn gather(&mut self, particles: &Particles, bodies: &mut [Body]) {
        for cluster in &mut self.clusters {
            cluster.gather_pose(particles, bodies);
            cluster.gather_velocities(particles, bodies);
        }
    }

    /// Updates the joints after the proxies have been copied again. A light cluster may bear a heavy load, so its rows
    /// are made as stiff as if the frame were only `dt` long.
    pub fn refresh(&mut self, particles: &Particles, bodies: &mut [Body], dt: f64) {
        self.gather(particles, bodies);
        for mechanism in &mut self.mechanisms {
            mechanism.set_dt(dt);
            mechanism.refresh(bodies);
        }
    }

    /// Sets the velocities of the vertices that pins, trajectories and the mouse hold.
    pub fn prescribe_velocities(&mut self, particles: &mut Particles, bodies: &[Body], half: HalfStep, step: f64) {
        for Pin { vertex, to, impulse, .. } in &mut self.pins {
            let velocity = particles.project_planar(match half {
                HalfStep::First => {
                    (bodies[to.body].motion().after(step).pose.apply(to.local) - particles.positions.get(*vertex))
                        / step
                }
                HalfStep::Second => to.locate(bodies).velocity,
            });
            *impulse += (velocity - particles.velocities.get(*vertex)) * particles.masses[*vertex];
            particles.velocities.set(*vertex, velocity);
        }
        self.prescribed_velocities
            .iter()
            .for_each(|&(vertex, velocity)| particles.velocities.set(vertex, particles.project_planar(velocity)));
        if let Some((vertex, grab, dt)) = self.mouse_grab {
            particles
                .velocities
                .set(vertex, particles.project_planar(grab.velocity_at(particles.positions.get(vertex), dt)));
        }
    }

    /// Enforces all attachments after a half kick.
    pub fn solve(&mut self, particles: &mut Particles, bodies: &mut [Body], half: HalfStep, step: f64) {
        self.prescribe_velocities(particles, bodies, half, step);
        self.gather(particles, bodies);
        for mechanism in &mut self.mechanisms {
            if half == HalfStep::First {
                mechanism.update_step_rate(bodies);
            }
            mechanism.begin_half_step(bodies, half, step);
        }
        for round in 0..if self.clusters_overlap { tuning::OVERLAPPING_CLUSTER_ITERATIONS } else { 1 } {
            if round > 0 {
                self.clusters.iter_mut().for_each(|cluster| cluster.gather_velocities(particles, bodies));
            }
            self.mechanisms.iter_mut().for_each(|mechanism| mechanism.solve(bodies, half, step));
            self.clusters.iter().for_each(|cluster| cluster.scatter_velocities(particles, bodies));
        }
        self.mechanisms.iter_mut().for_each(|mechanism| mechanism.end_half_step(half, step));
        if half == HalfStep::First {
            self.clusters.iter_mut().for_each(|cluster| cluster.before_drift(particles, bodies, step));
        }
    }

    pub fn reports(&self, bodies: &[Body]) -> impl Iterator<Item = LinkReport> {
        let pins = self.pins.iter().map(|pin| LinkReport::of_impulse(pin.link, pin.impulse));
        pins.chain(self.mechanisms.iter().flat_map(|mechanism| mechanism.reports(bodies)))
    }
}
