//! Chooses the vertex cluster of each anchor on a soft volume (`World::update_link_clusters`), and finds its pose
//! (`VertexCluster::pose`).
//!
//! The anchor moves with the rigid motion that best fits the cluster, as in shape matching (Müller, Heidelberger,
//! Teschner and Gross 2005, "Meshless deformations based on shape matching").

use super::cluster::{ClusterKey, Clusters};
use super::{VertexCluster, Vertices, best_fit_rotation};
use crate::base::math::{Pose, Vec3};
use crate::world::{Anchor, Handle, Volume, World};
use std::sync::Arc;

impl VertexCluster {
    /// The cluster of all the volume's vertices, in the volume's frame, with its anchor at their centre of mass.
    pub fn whole(volume: &Volume) -> Self {
        let mut whole =
            Self { vertices: volume.lattice().points.iter().copied().enumerate().collect(), point: Vec3::zeros() };
        whole.point = whole.weighted_mean(volume, |(_, own)| own);
        whole
    }

    /// Chooses the vertices around `point`, which is in the volume's frame. Their current positions become the rest
    /// positions.
    ///
    /// For a link that holds rotation, the cluster is wide enough that a torque does not crumple a fine mesh. A point
    /// in the middle of a hollow shape gets vertices on all sides. For other links, a point that lies on a vertex needs
    /// only that vertex.
    fn around(volume: &Volume, point: Vec3, holds_rotation: bool) -> Option<Self> {
        let (lattice, nearest) = (volume.lattice(), volume.nearest_vertex(point)?);
        let distance = |index: usize| (volume.vertex_local(index) - point).norm();
        if !volume.has_orientation() || (!holds_rotation && distance(nearest) <= 1e-6 * lattice.spacing) {
            return Some(Self { vertices: vec![(nearest, volume.vertex_local(nearest))], point });
        }
        let width = if lattice.is_strand() || !holds_rotation {
            0.0
        } else {
            (1.2 * lattice.spacing).max(0.2 * volume.shape.bounding_radius)
        };
        let mut chosen: Vec<usize> =
            (0..volume.vertex_count()).filter(|&index| distance(index) <= 1.25 * distance(nearest) + width).collect();
        let around = lattice.edges.iter().filter(|edge| edge.contains(&(nearest as u32)));
        chosen.extend(around.flatten().map(|&index| index as usize));
        chosen.sort_unstable_by_key(|&index| (index != nearest, index));
        chosen.dedup();
        let vertices: Vec<_> = chosen.into_iter().map(|index| (index, volume.vertex_local(index))).collect();
        (!vertices.is_empty()).then_some(Self { vertices, point })
    }

    /// The mass-weighted mean of `value`, which is given each vertex's index and rest position.
    pub fn weighted_mean(&self, volume: &Volume, value: impl Fn((usize, Vec3)) -> Vec3) -> Vec3 {
        let weighted = self.vertices.iter().map(|&entry| value(entry) * volume.vertex_mass(entry.0));
        weighted.sum::<Vec3>() / self.vertices.iter().map(|entry| volume.vertex_mass(entry.0)).sum::<f64>()
    }

    /// The rigid motion that best takes the rest positions to the vertices' current positions in the world.
    pub fn pose(&self, volume: &Volume) -> Pose {
        let (rest_center, center) = (
            self.weighted_mean(volume, |(_, own)| own),
            self.weighted_mean(volume, |(index, _)| volume.vertex_position(index)),
        );
        let covariance = self.vertices.iter().map(|&(index, own)| {
            (volume.vertex_position(index) - center) * (own - rest_center).transpose() * volume.vertex_mass(index)
        });
        let rotation = best_fit_rotation(&covariance.sum(), volume.rotation);
        Pose { position: center - rotation * rest_center, rotation }
    }
}

impl Vertices {
    pub fn cluster(&self, anchor: &Anchor, holds_rotation: bool) -> Option<&VertexCluster> {
        self.clusters.get(&ClusterKey::of(anchor, holds_rotation)).map(Arc::as_ref)
    }
}

impl World {
    /// Makes a cluster for each anchor on a soft volume that needs one, and drops those that are no longer used. An
    /// existing cluster keeps its vertices unless they tear off.
    pub fn update_link_clusters(&mut self) {
        let needs_clusters = |volume: &Volume| {
            volume.is_soft() && !(volume.links.is_empty() && volume.vertices().is_none_or(|it| it.clusters.is_empty()))
        };
        for handle in self.select_with_vertices(needs_clusters) {
            let mut clusters = self.clusters_of(handle);
            let Vertices { lattice, softness, clusters: own, .. } = self.volumes[handle].vertices_mut();
            if softness.torn.contains(&true) {
                clusters.values_mut().for_each(|cluster| Arc::make_mut(cluster).remove_torn(lattice, &softness.torn));
            }
            *own = clusters;
        }
    }

    fn clusters_of(&self, handle: Handle) -> Clusters {
        let (volume, mut clusters) = (&self.volumes[handle], Clusters::new());
        for link in volume.links.iter().map(|&link| &self.links[link]) {
            let holds_rotation = link.holds_rotation() && volume.has_orientation();
            for anchor in link
                .all_anchors()
                .iter()
                .filter(|anchor| anchor.volume == Some(handle) && (holds_rotation || anchor.is_off_center()))
            {
                let key = ClusterKey::of(anchor, holds_rotation);
                let known = volume.vertices().and_then(|vertices| vertices.clusters.get(&key).cloned());
                let new = || {
                    VertexCluster::around(volume, volume.pose().to_local(anchor.position(self)), holds_rotation)
                        .map(Arc::new)
                };
                clusters.extend(known.or_else(new).map(|cluster| (key, cluster)));
            }
        }
        clusters
    }
}
