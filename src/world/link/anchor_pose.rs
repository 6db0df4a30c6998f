//! Finds where an anchor is in the world. The main entries are `Anchor::position` and `Anchor::pose`.

use super::Anchor;
use crate::base::math::{Pose, Vec3};
use crate::world::{VertexCluster, Volume, World};

impl Anchor {
    /// The anchor's current position in the frame of its volume.
    pub fn local_point(&self, world: &World) -> Vec3 {
        self.volume
            .zip(self.vertex)
            .map_or(self.point, |(volume, vertex)| world.volumes[volume].vertex_local(vertex as usize))
    }

    /// Whether the anchor's volume and vertex still exist. A fixed point always does.
    pub fn exists(&self, world: &World) -> bool {
        let has_vertex = |volume: &Volume| self.vertex.is_none_or(|vertex| (vertex as usize) < volume.vertex_count());
        self.volume.is_none_or(|volume| world.volumes.get(volume).is_some_and(has_vertex))
    }

    /// The pose of the anchor's volume, or the identity for a fixed point.
    pub fn body_pose(&self, world: &World) -> Pose {
        self.volume.map_or(Pose::IDENTITY, |volume| world.volumes[volume].pose())
    }

    /// The cluster of vertices that carries this anchor, if it is on a soft volume and has one.
    ///
    /// A link that `holds_rotation` has a wider cluster than one that does not. An off-centre anchor falls back on the
    /// other kind of cluster if there is none of the kind that is asked for.
    pub fn cluster<'a>(&self, world: &'a World, holds_rotation: bool) -> Option<&'a VertexCluster> {
        let vertices = world.volumes[self.volume?].vertices()?;
        vertices
            .cluster(self, holds_rotation)
            .or_else(|| vertices.cluster(self, !holds_rotation).filter(|_| self.is_off_center()))
    }

    /// The anchor's position in the world, with the rotation of the volume or vertex cluster that carries it.
    pub fn pose(&self, world: &World, holds_rotation: bool) -> Pose {
        let (frame, local) = match self.cluster(world, holds_rotation).zip(self.volume) {
            Some((cluster, volume)) => (cluster.pose(&world.volumes[volume]), cluster.point),
            None => (self.body_pose(world), self.local_point(world)),
        };
        Pose { position: frame.apply(local), ..frame }
    }

    pub fn position(&self, world: &World) -> Vec3 {
        self.pose(world, false).position
    }
}
