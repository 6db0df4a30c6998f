//! `Skinning`: linear blend skinning, which scripts call `envelope`. The vertices of one volume (the skin) follow other
//! volumes (the bones).

use crate::base::math::{Pose, Vec3};
use crate::world::Handle;
use smallvec::SmallVec;

/// The maximum number of bones that one vertex follows.
pub(super) const MAX_INFLUENCES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Influence {
    pub(super) bone: usize,
    /// The position of the vertex in the bone's frame when it was bound.
    pub(super) local: Vec3,
    pub(super) weight: f64,
}

#[derive(Debug)]
pub struct Skinning {
    pub bones: Vec<Handle>,
    pub(super) influences: Vec<SmallVec<[Influence; MAX_INFLUENCES]>>,
}

impl Skinning {
    /// The position to which the bones carry a vertex. `poses` has the pose of each bone, or `None` for one that was
    /// removed. Returns `None` if all of the vertex's bones were removed.
    pub fn target(&self, vertex: usize, poses: &[Option<Pose>]) -> Option<Vec3> {
        let pulls = self.influences[vertex]
            .iter()
            .filter_map(|it| Some((poses[it.bone]?.apply(it.local) * it.weight, it.weight)));
        pulls.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(sum, weight)| sum / weight)
    }
}
