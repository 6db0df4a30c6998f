//! Which volumes meet, where, and when: pairs, manifolds, sweeps and events.
//!
//! Volumes are named here by their slots.

mod broad;
mod brushing;
mod events;
mod gap;
mod grid;
mod narrow;
mod pair;
mod patch;
mod ray;
mod sweep;

pub use brushing::Brushing;
pub use events::Contact;
pub use gap::distance_to;
pub use grid::Grid;
pub use pair::{Manifold, Mode, Pair, Point, Response};
pub use patch::{MAX_POINTS, Patch};
pub use ray::{first_along, raycast};

use crate::geometry::{Extent, Shape};
use crate::math::{Pose, Vec3};
use crate::world::{Handle, Switch, World};
use broad::BroadPhase;
use std::ops::{Index, IndexMut};

/// Within this part of their size, two surfaces touch.
pub const SLOP: f64 = 2e-3;

/// A volume's motion from some moment on.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub pose: Pose,
    pub speed: Vec3,
    pub spin: Vec3,
    pub acc: Vec3,
}

impl Motion {
    pub fn after(&self, time: f64) -> Self {
        let rotation = if self.spin == Vec3::zeros() {
            self.pose.rotation
        } else {
            crate::math::rotation_from(self.spin * time) * self.pose.rotation
        };
        let position = self.pose.position + (self.speed + self.acc * (0.5 * time)) * time;
        Self { pose: Pose { position, rotation }, speed: self.speed + self.acc * time, ..*self }
    }

    pub fn speed_at(&self, point: Vec3) -> Vec3 {
        self.speed + self.spin.cross(&(point - self.pose.position))
    }
}

/// Gives the present motion of the volume in a slot.
pub trait Scene: Sync {
    fn motion(&self, slot: usize) -> Motion;
    fn pose(&self, slot: usize) -> Pose;
}

#[derive(Clone, Debug)]
pub struct Collider {
    pub handle: Handle,
    pub shape: Shape,
    pub is_dynamic: bool,
    /// How far a turn of one radian can move its surface.
    pub swing: f64,
    /// Holds wherever it is expected to go, with room to spare. `None` for a plane, and before it is first placed.
    room: Option<Extent>,
    pub pairs: Vec<usize>,
}

/// All that collision keeps from frame to frame.
#[derive(Clone, Debug, Default)]
pub struct Collisions {
    colliders: Vec<Option<Collider>>,
    pairs: Vec<Option<Pair>>,
    free_pairs: Vec<usize>,
    broad: BroadPhase,
    is_planar: bool,
    /// Contacts whose pairs were dropped while they touched.
    ended: Vec<Contact>,
    soft: brushing::SoftContacts,
}

impl Index<usize> for Collisions {
    type Output = Pair;

    fn index(&self, pair: usize) -> &Pair {
        self.pairs[pair].as_ref().expect("lists of pairs hold only living ones")
    }
}

impl IndexMut<usize> for Collisions {
    fn index_mut(&mut self, pair: usize) -> &mut Pair {
        self.pairs[pair].as_mut().expect("lists of pairs hold only living ones")
    }
}

impl Collisions {
    pub fn collider(&self, slot: usize) -> &Collider {
        self.colliders[slot].as_ref().expect("pairs hold only living colliders")
    }

    pub fn pairs_of(&self, slot: usize) -> &[usize] {
        self.colliders.get(slot).and_then(Option::as_ref).map_or(&[], |collider| &collider.pairs)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, &Pair)> {
        self.pairs.iter().enumerate().filter_map(|(index, pair)| Some((index, pair.as_ref()?)))
    }

    /// Clears what the last frame noted of the pairs that pass the test, and lists them.
    pub fn open_frame(&mut self, mut takes_part: impl FnMut(&Pair) -> bool) -> Vec<usize> {
        let living = self.pairs.iter_mut().enumerate().filter_map(|(index, pair)| Some((index, pair.as_mut()?)));
        living
            .filter(|(_, pair)| takes_part(pair))
            .map(|(index, pair)| {
                pair.forget_touch();
                index
            })
            .collect()
    }

    /// One more than the greatest index of a pair.
    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    /// Catches up with what the script did, and wakes whatever that concerns.
    pub fn synchronise(&mut self, world: &mut World) {
        let is_planar = world.settings.is_on(Switch::Planar);
        let is_replanned = std::mem::replace(&mut self.is_planar, is_planar) != is_planar;
        let is_on = world.settings.is_on(Switch::Collision);
        let mut to_wake = Vec::new();
        self.colliders.resize(self.colliders.len().max(world.volumes.slot_count()), None);
        for slot in 0..self.colliders.len() {
            let volume =
                world.volumes.at(slot).filter(|(_, volume)| is_on && volume.surface.collides && !volume.is_soft());
            let is_current = match (&self.colliders[slot], volume) {
                (Some(collider), Some((handle, volume))) => {
                    collider.handle == handle
                        && !is_replanned
                        && (!volume.is_disturbed
                            || (collider.is_dynamic == volume.is_dynamic() && collider.shape.is(&volume.shape)))
                }
                (old, new) => old.is_none() && new.is_none(),
            };
            if !is_current || volume.is_some_and(|(_, volume)| volume.is_disturbed) {
                to_wake.extend(
                    self.pairs_of(slot)
                        .iter()
                        .filter(|&&pair| self[pair].is_touching)
                        .map(|&pair| self[pair].other(slot)),
                );
            }
            if !is_current {
                self.drop_collider(slot);
                self.colliders[slot] = volume.map(|(handle, volume)| Collider {
                    handle,
                    shape: volume.shape.clone(),
                    is_dynamic: volume.is_dynamic(),
                    swing: volume.shape.swing(is_planar),
                    room: None,
                    pairs: Vec::new(),
                });
            }
        }
        for slot in 0..self.colliders.len() {
            if world.volumes.at(slot).is_some_and(|(_, volume)| volume.is_disturbed) {
                for index in 0..self.pairs_of(slot).len() {
                    let pair = self.pairs_of(slot)[index];
                    self[pair].response =
                        Response::between(self[pair].slots.map(|slot| self.collider(slot).handle), world);
                }
            }
        }
        to_wake
            .into_iter()
            .for_each(|slot| world.volumes.at_mut(slot).into_iter().for_each(|volume| volume.rest.wake()));
    }

    fn drop_collider(&mut self, slot: usize) {
        while let Some(&pair) = self.pairs_of(slot).last() {
            self.drop_pair(pair);
        }
        if self.colliders[slot].take().is_some() {
            self.broad.remove(slot);
        }
    }

    fn drop_pair(&mut self, index: usize) {
        self.ended.extend(self[index].is_touching.then(|| self.contact(&self[index])));
        for slot in self.pairs[index].take().into_iter().flat_map(|pair| pair.slots) {
            let pairs = self.colliders[slot].iter_mut().map(|collider| &mut collider.pairs);
            pairs.for_each(|pairs| _ = pairs.iter().rposition(|&pair| pair == index).map(|at| pairs.swap_remove(at)));
        }
        self.free_pairs.push(index);
    }

    /// Returns its index, unless the two are a pair already or can never meet.
    fn add_pair(&mut self, slots: [usize; 2], world: &World) -> Option<usize> {
        let [mut a, mut b] = slots.map(|slot| (slot, self.collider(slot)));
        let shorter = if a.1.pairs.len() < b.1.pairs.len() { &a.1.pairs } else { &b.1.pairs };
        if a.0 == b.0
            || !(a.1.is_dynamic || b.1.is_dynamic)
            || shorter.iter().any(|&pair| self[pair].slots.iter().all(|slot| slots.contains(slot)))
        {
            return None;
        }
        // The larger goes first, since manifolds keep their normals in its frame.
        if (b.1.shape.reach, a.1.handle.id) > (a.1.shape.reach, b.1.handle.id) {
            (a, b) = (b, a);
        }
        let pair = Pair::new([a, b], self.is_planar, world);
        let index = self.free_pairs.pop().unwrap_or_else(|| {
            self.pairs.push(None);
            self.pairs.len() - 1
        });
        self.pairs[index] = Some(pair);
        slots
            .into_iter()
            .for_each(|slot| self.colliders[slot].iter_mut().for_each(|collider| collider.pairs.push(index)));
        Some(index)
    }
}
