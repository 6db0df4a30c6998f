//! The broad phase: a tree of roomy boxes, so that pairs are sought only for a volume that leaves its box.

use super::{Collider, Collisions, Motion, Pair, SLOP, Scene};
use crate::geometry::Extent;
use crate::math::both;
use crate::parallel;
use crate::world::World;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use smallvec::SmallVec;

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

type Slots = SmallVec<[usize; 4]>;

enum Room {
    Boundless,
    Within(Extent),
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

    /// The box that the volume needs, unless its old one fits its path.
    fn new_room(&self, slot: usize, motion: &Motion, duration: f64, may_shrink: bool) -> Option<Room> {
        let collider = self.colliders[slot].as_ref()?;
        if collider.shape.is_plane() {
            return Some(Room::Boundless);
        }
        let path =
            Some(self.path(slot, motion, duration)).filter(|path| (path.low.sum() + path.high.sum()).is_finite())?;
        let margin = if collider.is_dynamic { MARGIN * collider.shape.size } else { 0.0 };
        let is_too_large = |room: &Extent| may_shrink && path.grown(3.0 * margin).room_around(room) < 0.0;
        if collider.room.is_some_and(|room| room.room_around(&path) >= 0.0 && !is_too_large(&room)) {
            return None;
        }
        let kept = collider.room.filter(|_| !may_shrink);
        Some(Room::Within(kept.map_or(path.grown(margin), |room| room.union(path.grown(margin)))))
    }

    fn move_into(&mut self, slot: usize, room: Room) {
        match room {
            Room::Boundless => self.broad.planes.extend((!self.broad.planes.contains(&slot)).then_some(slot)),
            Room::Within(room) => {
                self.colliders[slot].iter_mut().for_each(|collider| collider.room = Some(room));
                self.broad.changes += 1;
            }
        }
    }

    /// Brings the pairs of these volumes, which ascend, up to date for a frame of `duration` seconds.
    pub fn find_pairs(&mut self, slots: &[usize], scene: &impl Scene, duration: f64, world: &World) {
        let rooms = parallel::map(slots, |&slot| {
            let motion = scene.motion(slot);
            let room = self.new_room(slot, &motion, duration, true);
            // The box of a fast volume is looked at in every frame, so that it shrinks when that stops.
            let is_slow =
                |collider: &Collider| motion.pace(collider.swing) * duration < 0.25 * MARGIN * collider.shape.size;
            let stays = room.is_none() && self.colliders[slot].as_ref().is_none_or(is_slow);
            (room, if stays { self.room_left(slot, &motion) } else { f64::NEG_INFINITY })
        });
        let mut moved = Vec::new();
        for (&slot, (room, leeway)) in slots.iter().zip(rooms) {
            self.lulls.leash(slot, leeway);
            room.into_iter().for_each(|room| self.move_into(*moved.push_mut(slot), room));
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
        // Of two that have both moved, the first speaks for the pair.
        let speaks_for = |slot: usize, other: usize| slot < other || moved.binary_search(&other).is_err();
        let changes = parallel::map_costly(&moved, |&slot| {
            let is_parted = |pair: &Pair| !self.may_meet(pair.slots, world) && speaks_for(slot, pair.other(slot));
            let parted: Slots = self.pairs_of(slot).iter().copied().filter(|&pair| is_parted(&self[pair])).collect();
            let mut strangers = self.strangers_near(slot, world);
            strangers.retain(|other| speaks_for(slot, *other));
            (parted, strangers)
        });
        for (&slot, (parted, strangers)) in moved.iter().zip(changes) {
            parted.into_iter().for_each(|pair| self.drop_pair(pair));
            if self.is_interrupted() {
                return;
            }
            strangers.into_iter().for_each(|other| _ = self.add_pair([slot, other], world));
        }
    }

    /// How far a volume can go before the broad phase must hear of it; `None` if that is so within `duration`.
    pub fn leeway(&self, slot: usize, motion: &Motion, duration: f64) -> Option<f64> {
        self.new_room(slot, motion, duration, false).is_none().then(|| self.room_left(slot, motion))
    }

    fn room_left(&self, slot: usize, motion: &Motion) -> f64 {
        let room = self.colliders[slot].as_ref().and_then(|collider| collider.room);
        room.map_or(f64::INFINITY, |room| room.room_around(&self.path(slot, motion, 0.0)))
    }

    /// Within a frame, finds the pairs of a volume whose path has changed. Returns its new leeway.
    pub fn follow(
        &mut self,
        slot: usize,
        motion: &Motion,
        duration: f64,
        world: &World,
        found: &mut Vec<usize>,
    ) -> f64 {
        if let Some(room) = self.new_room(slot, motion, duration, false) {
            self.move_into(slot, room);
            self.reinsert(slot);
            found.extend(self.strangers_near(slot, world).into_iter().map(|other| self.add_pair([slot, other], world)));
        }
        self.room_left(slot, motion)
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
        match both(slots, |slot| &self.collider(slot).room) {
            [Some(a), Some(b)] => a.overlaps(b),
            [None, Some(room)] => self.collider(slots[0]).shape.is_plane() && reaches_plane(slots[0], room),
            [Some(room), None] => self.collider(slots[1]).shape.is_plane() && reaches_plane(slots[1], room),
            [None, None] => false,
        }
    }

    /// In ascending order, the volumes that it should be a pair with and is not.
    fn strangers_near(&self, slot: usize, world: &World) -> Slots {
        if self.is_interrupted() {
            return Slots::new();
        }
        let is_stranger = |&other: &usize| self.may_meet([slot, other], world) && self.could_pair([slot, other]);
        let mut near: Slots = match self.collider(slot).room.map(Extent::to_parry) {
            Some(room) => {
                let boxes = self.broad.tree.intersect_aabb(&room).map(|other| other as usize);
                boxes.chain(self.broad.planes.iter().copied()).filter(is_stranger).collect()
            }
            None => {
                (0..self.colliders.len()).filter(|&other| self.colliders[other].is_some()).filter(is_stranger).collect()
            }
        };
        near.sort_unstable();
        near
    }
}
