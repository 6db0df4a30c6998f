//! Which volumes meet, where, and when: pairs, manifolds, sweeps and events.
//!
//! Volumes are named here by their slots.

mod broad;
mod brushing;
mod events;
mod gap;
mod grid;
mod lull;
mod narrow;
mod pair;
mod patch;
mod ray;
mod settle;
mod sweep;
mod wobble;

pub use brushing::Brushing;
pub use events::Contact;
pub use gap::distance_to;
pub use grid::Grid;
pub use lull::Lull;
pub use pair::{Manifold, Mode, Pair, Response};
pub use patch::{MAX_POINTS, Patch};
pub use ray::{pointed_at, raycast};
pub use settle::{Outlook, Settled};

use crate::geometry::{Extent, Form, Shape};
use crate::interrupt::Interrupt;
use crate::math::{Pose, Vec3, both};
use crate::world::{Handle, Switch, Volume, World};
use broad::BroadPhase;
use std::collections::BTreeMap;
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

    /// The fastest that any of its surface moves, if a turn of one radian moves that by `swing`.
    #[inline(always)]
    pub fn pace(&self, swing: f64) -> f64 {
        self.speed.norm() + self.spin.norm() * swing
    }

    pub fn speed_at(&self, point: Vec3) -> Vec3 {
        self.speed + self.spin.cross(&(point - self.pose.position))
    }
}

/// Gives the present motion of the volume in a slot.
pub trait Scene: Sync {
    fn motion(&self, slot: usize) -> Motion;
    fn pose(&self, slot: usize) -> Pose;
    /// The inverse of its mass.
    fn mobility(&self, slot: usize) -> f64;
    /// Asks for its memory ahead of its use.
    fn prefetch(&self, _slot: usize) {}
}

#[derive(Clone, Debug)]
pub struct Collider {
    pub handle: Handle,
    pub shape: Shape,
    pub is_dynamic: bool,
    is_sensor: bool,
    /// Whether it is a dynamic compound.
    may_wobble: bool,
    /// How far a turn of one radian can move its surface.
    pub swing: f64,
    /// Holds wherever it is expected to go, with room to spare. `None` for a plane, and before it is first placed.
    room: Option<Extent>,
    pub pairs: Vec<usize>,
    past: Past,
}

/// Sensors pass over the scenery that they were built into, and notice all that has come their way since.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Past {
    Unmoved(Vec3),
    /// A script has put it somewhere else.
    Placed,
    /// It has been dynamic, or on a trajectory.
    Travelled,
}

impl Past {
    fn now(self, volume: &Volume) -> Self {
        match self {
            _ if volume.is_dynamic() || volume.carried_from.is_some() => Self::Travelled,
            Self::Unmoved(position) if position != volume.position => Self::Placed,
            _ => self,
        }
    }
}

impl Collider {
    fn senses(&self, other: &Self) -> bool {
        let is_placed = other.past == Past::Placed && !other.is_sensor;
        self.is_sensor && (is_placed || [self.past, other.past].contains(&Past::Travelled))
    }
}

/// All that collision keeps from frame to frame.
#[derive(Clone, Debug, Default)]
pub struct Collisions {
    colliders: Vec<Option<Collider>>,
    pairs: Vec<Option<Pair>>,
    free_pairs: Vec<usize>,
    broad: BroadPhase,
    lulls: lull::Lulls,
    is_planar: bool,
    is_on: bool,
    /// Contacts whose pairs were dropped while they touched. A pair that is made anew takes its own back.
    ended: BTreeMap<[Handle; 2], Contact>,
    soft: brushing::SoftContacts,
    /// Once this is raised, no more pairs or contacts are found, and the frame must be abandoned.
    pub interrupt: Option<Interrupt>,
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

    fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(|interrupt| interrupt.check().is_err())
    }

    /// After an interruption: forgets all that was measured, since some of that was cut short.
    pub fn distrust(&mut self, world: &mut World) {
        self.broad = BroadPhase::default();
        self.colliders.iter_mut().flatten().for_each(|collider| collider.room = None);
        self.pairs
            .iter_mut()
            .flatten()
            .for_each(|pair| (pair.gap, pair.margin) = (f64::NEG_INFINITY, f64::NEG_INFINITY));
        world.disturb_all();
    }

    pub fn prefetch(&self, pair: usize) {
        crate::simd::prefetch_start(&self.pairs[pair]);
    }

    pub fn pairs_of(&self, slot: usize) -> &[usize] {
        self.colliders.get(slot).and_then(Option::as_ref).map_or(&[], |collider| &collider.pairs)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, &Pair)> {
        self.pairs.iter().enumerate().filter_map(|(index, pair)| Some((index, pair.as_ref()?)))
    }

    /// Changes the `chosen` pairs, which ascend, on all threads. `work` is given each with its index.
    pub fn change_pairs<R: Send + Default>(
        &mut self,
        chosen: &[usize],
        work: impl Fn(usize, &mut Pair) -> R + Sync,
    ) -> Vec<R> {
        crate::parallel::map_chosen_ahead(
            &mut self.pairs,
            chosen,
            |pair| pair.iter().for_each(Pair::prefetch),
            |place, pair| work(chosen[place], pair.as_mut().expect("lists of pairs hold only living ones")),
        )
    }

    /// Clears what the last frame noted of the `chosen` pairs, and measures each.
    pub fn open_pairs(&mut self, chosen: &[usize], measure: impl Fn(&Pair) -> f64 + Sync) -> Vec<f64> {
        crate::parallel::map_chosen(&mut self.pairs, chosen, |_, pair| {
            pair.iter_mut().for_each(Pair::forget_touch);
            pair.as_ref().map_or(0.0, &measure)
        })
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
        let is_switched = std::mem::replace(&mut self.is_on, is_on) != is_on;
        let slots: Vec<usize> = if is_replanned || is_switched {
            (0..world.volumes.slot_count()).collect()
        } else {
            world.volumes.active_slots().collect()
        };
        let mut to_wake = Vec::new();
        self.colliders.resize(self.colliders.len().max(world.volumes.slot_count()), None);
        self.lulls.make_room(self.colliders.len());
        for &slot in &slots {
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
                self.forget_mileage(slot);
                let earlier = self.colliders[slot].as_ref().map(|collider| (collider.handle, collider.past));
                self.drop_collider(slot);
                self.colliders[slot] = volume.map(|(handle, volume)| Collider {
                    handle,
                    shape: volume.shape.clone(),
                    is_dynamic: volume.is_dynamic(),
                    is_sensor: false,
                    may_wobble: volume.is_dynamic() && matches!(volume.shape.form, Form::Compound(_)),
                    past: earlier
                        .filter(|earlier| earlier.0 == handle)
                        .map_or(Past::Unmoved(volume.position), |earlier| earlier.1),
                    swing: volume.shape.swing(is_planar),
                    room: None,
                    pairs: Vec::new(),
                });
            }
        }
        for &slot in &slots {
            let Some(((_, volume), collider)) = world.volumes.at(slot).zip(self.colliders[slot].as_mut()) else {
                continue;
            };
            let roles = (volume.surface.is_sensor, collider.past.now(volume));
            if roles != (collider.is_sensor, collider.past) {
                // Without a box it looks for its pairs anew.
                (collider.is_sensor, collider.past, collider.room) = (roles.0, roles.1, None);
                self.broad.remove(slot);
            }
        }
        for &slot in &slots {
            if world.volumes.at(slot).is_some_and(|(_, volume)| volume.is_disturbed) {
                self.forget_mileage(slot);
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
        let contact = self[index].is_touching.then(|| self.contact(&self[index]));
        self.ended.extend(contact.map(|contact| (contact.volumes, contact)));
        for (slot, place) in
            self.pairs[index].take().into_iter().flat_map(|pair| pair.slots.into_iter().zip(pair.places))
        {
            let Some(collider) = &mut self.colliders[slot] else { continue };
            collider.pairs.swap_remove(place as usize);
            if let Some(&moved) = collider.pairs.get(place as usize) {
                let moved = &mut self[moved];
                moved.places[usize::from(moved.slots[1] == slot)] = place;
            }
        }
        self.free_pairs.push(index);
    }

    /// Whether the two are no pair yet, and could come to matter to each other.
    fn could_pair(&self, slots: [usize; 2]) -> bool {
        let [a, b] = both(slots, |slot| self.collider(slot));
        let (shorter, own) = if a.pairs.len() < b.pairs.len() { (&a.pairs, 0) } else { (&b.pairs, 1) };
        slots[0] != slots[1]
            && (a.is_dynamic || b.is_dynamic || a.senses(b) || b.senses(a))
            && shorter.iter().all(|&pair| self[pair].other(slots[own]) != slots[1 - own])
    }

    /// Returns its index.
    fn add_pair(&mut self, slots: [usize; 2], world: &World) -> usize {
        let [mut a, mut b] = both(slots, |slot| (slot, self.collider(slot)));
        // The larger goes first, since manifolds keep their normals in its frame.
        if (b.1.shape.reach, a.1.handle.id) > (a.1.shape.reach, b.1.handle.id) {
            (a, b) = (b, a);
        }
        let (mut pair, handles) = (Pair::new([a, b], self.is_planar, world), [a.1.handle, b.1.handle]);
        if let Some(contact) = self.ended.remove(&handles).or_else(|| self.ended.remove(&[handles[1], handles[0]])) {
            let normal = if contact.volumes == handles { contact.normal } else { -contact.normal };
            (pair.is_touching, pair.touch.since, pair.touch.point, pair.touch.normal) =
                (true, contact.since, contact.point, normal);
        }
        let index = self.free_pairs.pop().unwrap_or_else(|| {
            self.pairs.push(None);
            self.pairs.len() - 1
        });
        self.pairs[index] = Some(pair);
        self.set_lull(index, None);
        slots
            .into_iter()
            .for_each(|slot| self.colliders[slot].iter_mut().for_each(|collider| collider.pairs.push(index)));
        index
    }
}
