//! The broad phase: a tree of roomy boxes, so that pairs are sought only for a volume that leaves its box.

use super::{Collisions, Motion, SLOP};
use crate::geometry::Extent;
use crate::world::World;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

/// The room to spare around a moving volume, as a part of its size.
const MARGIN: f64 = 0.08;

#[derive(Clone, Debug, Default)]
pub(super) struct BroadPhase {
    tree: Bvh,
    /// They have no bounds, and so are in no tree.
    planes: Vec<usize>,
    /// Since the tree was last built; each makes it a little worse.
    changes: usize,
}

impl BroadPhase {
    pub fn remove(&mut self, slot: usize) {
        self.planes.retain(|&plane| plane != slot);
        if self.tree.leaf_node(slot as u32).is_some() {
            self.tree.remove(slot as u32);
        }
    }
}

impl Collisions {
    /// What a volume covers in the next `duration` seconds.
    fn path(&self, slot: usize, motion: &Motion, duration: f64) -> Extent {
        let collider = self.collider(slot);
        let extent = collider.shape.extent(&motion.pose, self.is_planar);
        // A parabola lies within the triangle of its two ends and the point where their tangents meet.
        let corners = [motion.speed * (0.5 * duration), (motion.speed + motion.acc * (0.5 * duration)) * duration];
        let turned = collider.swing * (motion.spin.norm() * duration).min(1.0);
        extent.swept(corners[0]).union(extent.swept(corners[1])).grown(turned + 2.0 * SLOP * collider.shape.size)
    }

    /// Gives the volume a new box if the old one does not fit its path. Returns whether it did.
    fn fit_room(&mut self, slot: usize, motion: &Motion, duration: f64, may_shrink: bool) -> bool {
        if self.collider(slot).shape.is_plane() {
            self.broad.planes.extend((!self.broad.planes.contains(&slot)).then_some(slot));
            return true;
        }
        let path = self.path(slot, motion, duration);
        let Some(collider) = self.colliders[slot].as_mut().filter(|_| (path.low.sum() + path.high.sum()).is_finite())
        else {
            return false;
        };
        let margin = if collider.is_dynamic { MARGIN * collider.shape.size } else { 0.0 };
        let is_too_large = |room: &Extent| may_shrink && path.grown(3.0 * margin).room_around(room) < 0.0;
        if collider.room.is_some_and(|room| room.room_around(&path) >= 0.0 && !is_too_large(&room)) {
            return false;
        }
        collider.room = Some(
            collider.room.filter(|_| !may_shrink).map_or(path.grown(margin), |room| room.union(path.grown(margin))),
        );
        self.broad.changes += 1;
        true
    }

    /// Brings the pairs of these volumes up to date for a frame of `duration` seconds.
    pub fn find_pairs(&mut self, volumes: impl Iterator<Item = (usize, Motion)>, duration: f64, world: &World) {
        let mut moved = Vec::new();
        for (slot, motion) in volumes {
            if self.colliders[slot].is_some() && self.fit_room(slot, &motion, duration, true) {
                moved.push(slot);
            }
        }
        // parry builds a tree of fewer than three leaves wrongly.
        if self.broad.changes > (self.broad.tree.leaf_count() as usize / 2).max(16)
            && self.colliders.iter().flatten().filter(|collider| collider.room.is_some()).nth(2).is_some()
        {
            let rooms = self
                .colliders
                .iter()
                .enumerate()
                .filter_map(|(slot, collider)| Some((slot, collider.as_ref()?.room?.to_parry())));
            (self.broad.tree, self.broad.changes) = (Bvh::from_iter(BvhBuildStrategy::Binned, rooms), 0);
        } else {
            moved.iter().for_each(|&slot| self.reinsert(slot));
        }
        for &slot in &moved {
            for index in (0..self.pairs_of(slot).len()).rev() {
                let pair = self.pairs_of(slot)[index];
                if !self.may_meet(self[pair].slots, world) {
                    self.drop_pair(pair);
                }
            }
            self.add_pairs_of(slot, world, &mut |_| {});
        }
    }

    /// The same within a frame, for a volume whose path has changed. Returns how far it can go before it must ask again.
    pub fn follow(
        &mut self,
        slot: usize,
        motion: &Motion,
        duration: f64,
        world: &World,
        found: &mut dyn FnMut(usize),
    ) -> f64 {
        if self.colliders[slot].is_some() && self.fit_room(slot, motion, duration, false) {
            self.reinsert(slot);
            self.add_pairs_of(slot, world, found);
        }
        let room = self.colliders[slot].as_ref().and_then(|collider| collider.room);
        room.map_or(f64::INFINITY, |room| room.room_around(&self.path(slot, motion, 0.0)))
    }

    fn reinsert(&mut self, slot: usize) {
        if let Some(room) = self.collider(slot).room {
            self.broad.remove(slot);
            self.broad.tree.insert(room.to_parry(), slot as u32);
        }
    }

    fn may_meet(&self, slots: [usize; 2], world: &World) -> bool {
        let reaches_plane = |plane: usize, room: &Extent| {
            let pose = world.volumes[self.collider(plane).handle].pose();
            let up = pose.rotation * crate::math::Vec3::y();
            (0.5 * (room.low + room.high) - pose.position).dot(&up) <= (0.5 * (room.high - room.low)).dot(&up.abs())
        };
        match slots.map(|slot| &self.collider(slot).room) {
            [Some(a), Some(b)] => a.overlaps(b),
            [None, Some(room)] => self.collider(slots[0]).shape.is_plane() && reaches_plane(slots[0], room),
            [Some(room), None] => self.collider(slots[1]).shape.is_plane() && reaches_plane(slots[1], room),
            [None, None] => false,
        }
    }

    fn add_pairs_of(&mut self, slot: usize, world: &World, found: &mut dyn FnMut(usize)) {
        let mut near: Vec<usize> = match self.collider(slot).room {
            Some(room) => self
                .broad
                .tree
                .intersect_aabb(&room.to_parry())
                .map(|other| other as usize)
                .chain(self.broad.planes.iter().copied())
                .collect(),
            None => (0..self.colliders.len()).filter(|&other| self.colliders[other].is_some()).collect(),
        };
        near.sort_unstable();
        for other in near {
            if self.may_meet([slot, other], world) {
                self.add_pair([slot, other], world).into_iter().for_each(&mut *found);
            }
        }
    }
}
