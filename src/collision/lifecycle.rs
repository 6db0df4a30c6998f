//! Makes and drops colliders and pairs.
//!
//! `Collisions::sync` brings the colliders in line with the world. The broad phase calls `make_pair`, `insert_pair`
//! and `drop_pair`.

use super::collider::{Collider, MotionHistory, PairEdge};
use super::pair::{Pair, Response};
use super::pair_entry::PairEntry;
use super::state::Collisions;
use crate::base::math::map_pair;
use crate::geometry::{Curvature, ShapeKind};
use crate::world::{Switch, World};

impl Collisions {
    /// Updates the colliders of the volumes that the script has added, changed or removed, and wakes what touched them.
    pub fn sync(&mut self, world: &mut World) {
        let is_planar = world.settings.is_on(Switch::Planar);
        let planar_changed = std::mem::replace(&mut self.is_planar, is_planar) != is_planar;
        let is_on = world.settings.is_on(Switch::Collision);
        let on_changed = std::mem::replace(&mut self.is_on, is_on) != is_on;
        let slots: Vec<usize> = if planar_changed || on_changed {
            (0..world.volumes.slot_count()).collect()
        } else {
            world.volumes.dirty_slots().collect()
        };
        let mut to_wake = Vec::new();
        self.colliders.resize(self.colliders.len().max(world.volumes.slot_count()), None);
        self.separations.resize(self.colliders.len());
        for &slot in &slots {
            let volume =
                world.volumes.at(slot).filter(|(_, volume)| is_on && volume.surface.collides && !volume.is_soft());
            let is_current = match (&self.colliders[slot], volume) {
                (Some(collider), Some((handle, volume))) => {
                    collider.handle == handle
                        && !planar_changed
                        && (!volume.is_changed
                            || (collider.is_dynamic == volume.is_dynamic() && collider.shape.is_same(&volume.shape)))
                }
                (old, new) => old.is_none() && new.is_none(),
            };
            if !is_current || volume.is_some_and(|(_, volume)| volume.is_changed) {
                to_wake.extend(
                    self.pairs_of(slot).iter().filter(|edge| self[edge.pair()].is_touching).map(|edge| edge.other()),
                );
            }
            if !is_current {
                self.reset_motion_bound(slot);
                let earlier = self.colliders[slot].as_ref().map(|collider| (collider.handle, collider.history));
                self.drop_collider(slot);
                self.colliders[slot] = volume.map(|(handle, volume)| Collider {
                    handle,
                    shape: volume.shape.clone(),
                    is_dynamic: volume.is_dynamic(),
                    is_sensor: false,
                    rolls_unevenly: volume.is_dynamic()
                        && volume.shape.curvature == Curvature::Round
                        && !matches!(
                            volume.shape.kind,
                            ShapeKind::Ball { .. } | ShapeKind::Disc { .. } | ShapeKind::Capsule { .. }
                        ),
                    history: earlier
                        .filter(|earlier| earlier.0 == handle)
                        .map_or(MotionHistory::Unmoved(volume.position), |earlier| earlier.1),
                    angular_extent: volume.shape.angular_extent(is_planar),
                    fat_aabb: None,
                    pairs: Vec::new(),
                });
            }
        }
        for &slot in &slots {
            let Some(((_, volume), collider)) = world.volumes.at(slot).zip(self.colliders[slot].as_mut()) else {
                continue;
            };
            let roles = (
                volume.surface.is_sensor,
                collider.history.updated(volume, world.components.kinematic_starts.get(collider.handle).is_some()),
            );
            if roles != (collider.is_sensor, collider.history) {
                // Without a fat AABB, the broad phase looks for its pairs again.
                (collider.is_sensor, collider.history, collider.fat_aabb) = (roles.0, roles.1, None);
                self.aabb_tree.remove(slot);
            }
        }
        for &slot in &slots {
            if world.volumes.at(slot).is_some_and(|(_, volume)| volume.is_changed) {
                self.reset_motion_bound(slot);
                for index in 0..self.pairs_of(slot).len() {
                    let pair = self.pairs_of(slot)[index].pair();
                    let handles = self[pair].slots.map(|slot| self.collider(slot).handle);
                    self.pairs[pair].set_response(Response::between(handles, world));
                    self[pair].update_special(handles, world);
                }
            }
        }
        to_wake
            .into_iter()
            .for_each(|slot| world.volumes.at_mut(slot).into_iter().for_each(|volume| volume.sleep.wake()));
    }

    fn drop_collider(&mut self, slot: usize) {
        while let Some(edge) = self.pairs_of(slot).last() {
            self.drop_pair(edge.pair());
        }
        if self.colliders[slot].take().is_some() {
            self.aabb_tree.remove(slot);
        }
    }

    pub(super) fn drop_pair(&mut self, index: usize) {
        let contact = self[index].is_touching.then(|| self.contact(&self[index]));
        self.ended.extend(contact.map(|contact| (contact.volumes, contact)));
        for (slot, position) in
            self.pairs[index].pair.take().into_iter().flat_map(|pair| pair.slots.into_iter().zip(pair.list_indices))
        {
            let Some(collider) = &mut self.colliders[slot] else { continue };
            collider.pairs.swap_remove(position as usize);
            if let Some(&moved) = collider.pairs.get(position as usize) {
                let moved = &mut self[moved.pair()];
                moved.list_indices[usize::from(moved.slots[1] == slot)] = position;
            }
        }
        self.free_pairs.push(index);
    }

    /// Whether the two are not yet a pair, and one of them is dynamic or senses the other.
    pub(super) fn could_pair(&self, slots: [usize; 2]) -> bool {
        let [a, b] = map_pair(slots, |slot| self.collider(slot));
        let (shorter, own) = if a.pairs.len() < b.pairs.len() { (&a.pairs, 0) } else { (&b.pairs, 1) };
        (a.is_dynamic || b.is_dynamic || a.senses(b) || b.senses(a))
            && shorter.iter().all(|edge| edge.other() != slots[1 - own])
    }

    /// Makes a pair that is in no list yet. It resumes a contact that was dropped in this frame.
    pub(super) fn make_pair(&self, slots: [usize; 2], world: &World) -> PairEntry {
        let [mut a, mut b] = map_pair(slots, |slot| (slot, self.collider(slot)));
        // The larger goes first, since manifolds keep their normals in its frame.
        if (b.1.shape.bounding_radius, a.1.handle.id) > (a.1.shape.bounding_radius, b.1.handle.id) {
            (a, b) = (b, a);
        }
        let (mut pair, handles) = (Pair::new([a, b], self.is_planar, world), [a.1.handle, b.1.handle]);
        pair.update_special(handles, world);
        if let Some(contact) = self.ended.get(&handles).or_else(|| self.ended.get(&[handles[1], handles[0]])) {
            let normal = if contact.volumes == handles { contact.normal } else { -contact.normal };
            (pair.is_touching, pair.touch.since, pair.touch.point, pair.touch.normal) =
                (true, contact.since, contact.point, normal);
        }
        PairEntry::new(pair)
    }

    /// Adds a pair from `make_pair` to the lists, and returns its index.
    pub(super) fn insert_pair(&mut self, mut entry: PairEntry) -> usize {
        let (slots, index) = (entry.pair().slots, self.free_pairs.pop().unwrap_or(self.pairs.len()));
        if !self.ended.is_empty() {
            let [a, b] = slots.map(|slot| self.collider(slot).handle);
            [[a, b], [b, a]].iter().for_each(|handles| _ = self.ended.remove(handles));
        }
        for (slot, list_index) in slots.into_iter().zip(&mut entry.pair_mut().list_indices) {
            let Some(collider) = &mut self.colliders[slot] else { continue };
            *list_index = collider.pairs.len() as u32;
            collider.pairs.push(PairEdge { pair: index as u32, other: (slots[0] + slots[1] - slot) as u32 });
        }
        match self.pairs.get_mut(index) {
            Some(free) => *free = entry,
            None => self.pairs.push(entry),
        }
        index
    }
}
