//! `AabbTree`: the bounding volume hierarchy (BVH) of fat AABBs that `broad_phase` updates and searches.

use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::partitioning::Bvh;

#[derive(Clone, Debug, Default)]
pub(super) struct AabbTree {
    /// Its leaves are numbered by slot.
    pub bvh: Bvh,
    /// The slots of the planes, which are unbounded and so stay outside the hierarchy.
    pub planes: Vec<usize>,
    /// How many AABBs have changed since the hierarchy was last built. Each change makes it a little worse.
    pub changes: usize,
}

impl AabbTree {
    pub fn reinsert(&mut self, leaf: usize, aabb: Aabb) {
        self.remove(leaf);
        self.bvh.insert(aabb, leaf as u32);
    }

    /// Changes many leaves at once. Those that have only shifted keep their places in the hierarchy.
    pub fn refit(&mut self, changed: impl Iterator<Item = (usize, Aabb)>) {
        for (leaf, aabb) in changed {
            match self.bvh.leaf_node(leaf as u32) {
                Some(old) if old.aabb().intersects(&aabb) => self.bvh.insert(aabb, leaf as u32),
                _ => self.reinsert(leaf, aabb),
            }
        }
        self.bvh.refit_without_opt();
    }

    pub fn remove(&mut self, slot: usize) {
        self.planes.retain(|&plane| plane != slot);
        if self.bvh.leaf_node(slot as u32).is_some() {
            self.bvh.remove(slot as u32);
        }
    }
}
