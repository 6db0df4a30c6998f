//! `VertexCluster`: the vertices of a soft volume that carry a link's anchor. `clustering.rs` chooses and follows them.

use crate::base::math::Vec3;
use crate::geometry::Lattice;
use crate::world::Anchor;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Identifies a cluster by the bits of its anchor's point, the anchor's vertex, and whether the link holds rotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClusterKey([u64; 3], Option<u32>, bool);

pub type Clusters = BTreeMap<ClusterKey, Arc<VertexCluster>>;

impl ClusterKey {
    pub(super) fn of(anchor: &Anchor, holds_rotation: bool) -> Self {
        Self(anchor.point.map(f64::to_bits).into(), anchor.vertex, holds_rotation)
    }
}

#[derive(Clone, Debug)]
pub struct VertexCluster {
    /// Each vertex's index, and its rest position in the cluster's frame. The first is the vertex nearest to the
    /// anchor.
    pub vertices: Vec<(usize, Vec3)>,
    /// The position of the anchor in the cluster's frame.
    pub point: Vec3,
}

impl VertexCluster {
    /// Drops the vertices that are no longer connected to the first by untorn edges within the cluster.
    pub(super) fn remove_torn(&mut self, lattice: &Lattice, torn: &[bool]) {
        let mut connected = vec![None; lattice.points.len()];
        self.vertices.iter().for_each(|&(index, _)| connected[index] = Some(false));
        let inner = lattice.edges.iter().zip(torn).map(|(edge, torn)| (edge.map(|end| end as usize), *torn));
        let inner: Vec<_> = inner.filter(|(edge, _)| edge.iter().all(|&end| connected[end].is_some())).collect();
        if inner.iter().all(|(_, torn)| !torn) {
            return;
        }
        connected[self.vertices[0].0] = Some(true);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &([a, b], is_torn) in &inner {
                if !is_torn && connected[a] != connected[b] {
                    (connected[a], connected[b], has_grown) = (Some(true), Some(true), true);
                }
            }
        }
        self.vertices.retain(|&(index, _)| connected[index] == Some(true));
    }
}
