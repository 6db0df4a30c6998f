//! Finds the vertices that a link's anchor holds, and makes the bodies that stand for them.
//!
//! [`AttachmentTarget::of`] classifies an anchor, and [`ProxyBuilder::anchor`] turns the result into an anchor on a
//! body.

use super::particles::{Particles, SoftBodyView};
use super::tuning;
use super::vertex_cluster::ClusterProxy;
use crate::base::math::Vec3;
use crate::dynamics::joints::{BodyAnchor, JointConstraint};
use crate::dynamics::rigid::Body;
use crate::world::{Anchor, Handle, VertexCluster, World};
use std::collections::BTreeMap;
use std::ops::Range;

/// The part of a soft body that an anchor holds.
#[derive(Clone)]
pub enum AttachmentTarget<'a> {
    /// One vertex, with the anchor's offset from it.
    Vertex(usize, Vec3),
    /// The centre of mass of the soft body with this index.
    Center(usize),
    /// Several vertices of the soft body with this index.
    Cluster(usize, &'a VertexCluster),
}

impl<'a> AttachmentTarget<'a> {
    /// Returns `None` if the anchor is not on one of these soft bodies.
    pub fn of(end: Anchor, holds_rotation: bool, particles: &Particles, world: &'a World) -> Option<Self> {
        let soft_index = particles.index_of(end.volume?)?;
        let SoftBodyView { range, volume, .. } = &particles.soft_bodies[soft_index];
        Some(match (end.cluster(world, holds_rotation), end.vertex) {
            (Some(source), _) if let [(vertex, position)] = source.vertices[..] => {
                let offset = Some(source.point - position)
                    .filter(|offset| offset.norm() > tuning::VERTEX_SNAP_DISTANCE * volume.lattice().spacing);
                Self::Vertex(range.start + vertex, volume.rotation * offset.unwrap_or_default())
            }
            (Some(source), _) => Self::Cluster(soft_index, source),
            (None, Some(vertex)) => Self::Vertex(range.start + vertex as usize, Vec3::zeros()),
            (None, None) if range.len() == 1 => Self::Vertex(range.start, Vec3::zeros()),
            (None, None) => Self::Center(soft_index),
        })
    }
}

/// Makes a [`ClusterProxy`] for each target, and shares it among all anchors on that target.
#[derive(Default)]
pub struct ProxyBuilder<'a> {
    pub clusters: Vec<ClusterProxy>,
    /// The bodies made so far: by vertex, by soft body, and by the world's cluster.
    by_vertex: BTreeMap<usize, usize>,
    by_center: BTreeMap<usize, usize>,
    by_cluster: Vec<(&'a VertexCluster, BodyAnchor)>,
}

impl<'a> ProxyBuilder<'a> {
    pub fn anchor(
        &mut self,
        target: AttachmentTarget<'a>,
        particles: &Particles,
        bodies: &mut Vec<Body>,
    ) -> BodyAnchor {
        let mut add_point_mass = |vertices: Range<usize>| {
            self.clusters.push_mut(ClusterProxy::new(vertices.collect(), particles, bodies)).body
        };
        match target {
            AttachmentTarget::Vertex(vertex, local) => BodyAnchor {
                body: *self.by_vertex.entry(vertex).or_insert_with(|| add_point_mass(vertex..vertex + 1)),
                local,
            },
            AttachmentTarget::Center(soft_body) => {
                let body = *self
                    .by_center
                    .entry(soft_body)
                    .or_insert_with(|| add_point_mass(particles.soft_bodies[soft_body].range.clone()));
                BodyAnchor { body, local: Vec3::zeros() }
            }
            AttachmentTarget::Cluster(_, source)
                if let Some(known) = self.by_cluster.iter().find(|it| std::ptr::eq(it.0, source)) =>
            {
                known.1
            }
            AttachmentTarget::Cluster(soft_body, source) => {
                let (cluster, local) =
                    ClusterProxy::with_rotation(source, &particles.soft_bodies[soft_body], particles, bodies);
                self.by_cluster.push_mut((source, BodyAnchor { body: self.clusters.push_mut(cluster).body, local })).1
            }
        }
    }

    /// Makes a rotating cluster of all the vertices of each soft body whose overall rotation matters, because it has a
    /// torsion spring (`spring rota`) or a constraint on its centre. Returns the joints of the torsion springs.
    pub fn add_whole_body_proxies(
        &mut self,
        particles: &Particles,
        world: &World,
        bodies: &mut Vec<Body>,
    ) -> Vec<JointConstraint> {
        let mut joints = Vec::new();
        for (soft_index, soft_body) in
            particles.soft_bodies.iter().enumerate().filter(|(_, soft_body)| soft_body.volume.has_orientation())
        {
            let is_constrained = |&link: &Handle| {
                world
                    .constraint(link)
                    .is_some_and(|it| it.bodies.contains(&Some(Anchor::on(soft_body.handle, Vec3::zeros()))))
            };
            let torsion = soft_body.torsion.filter(|_| soft_body.is_dynamic);
            if torsion.is_some() || soft_body.volume.links.iter().any(is_constrained) {
                let body = self
                    .clusters
                    .push_mut(
                        ClusterProxy::with_rotation(
                            &VertexCluster::whole(soft_body.volume),
                            soft_body,
                            particles,
                            bodies,
                        )
                        .0
                        .unbounded(),
                    )
                    .body;
                self.by_center.insert(soft_index, body);
                joints.extend(torsion.map(|torsion| JointConstraint::of_torsion(&torsion, body, 0)));
            }
        }
        joints
    }
}
