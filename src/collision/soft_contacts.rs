//! Turns the contacts of soft volumes into contact events.
//!
//! The soft solver detects its own collisions, and reports them once a frame as `SoftContact`s.
//! `Collisions::end_soft_frame` compares them with those of the frame before.

use super::contact_event::ContactEvent;
use super::distance::distance_to_point;
use super::pair::Response;
use super::state::Collisions;
use crate::base::math::Vec3;
use crate::world::{Handle, Switch, World};

/// The sum of all touches between two volumes in a frame, with the point and the normal of the first touch.
#[derive(Clone, Copy, Debug)]
pub struct SoftContact {
    pub volumes: [Handle; 2],
    pub point: Vec3,
    /// Points from the first volume to the second.
    pub normal: Vec3,
    pub impulse: f64,
}

/// Whether a soft volume and a rigid one still overlap, where the first is a sensor and neither is dynamic. The solver
/// skips such volumes, so without this test their contact would seem to end.
fn static_sensor_overlap(handles: [Handle; 2], world: &World) -> bool {
    let non_dynamic = |handle| world.volumes.get(handle).filter(|it| !it.is_dynamic() && it.surface.collides);
    let [Some(a), Some(b)] = handles.map(non_dynamic) else { return false };
    let (soft, rigid) = if a.is_soft() { (a, b) } else { (b, a) };
    let pieces = || rigid.shape.default_pieces(world.settings.is_on(Switch::Planar));
    let is_inside = |index: usize| {
        let (at, radius) = (soft.vertex_position(index), soft.vertex_radius());
        pieces().list.iter().any(|piece| distance_to_point(piece, &rigid.pose(), at, radius).0 <= radius)
    };
    (soft.is_soft() && !rigid.is_soft() && world.settings.is_on(Switch::Collision))
        && Response::between(handles, world) == Response::Sensor(0)
        && (0..soft.vertex_count()).any(is_inside)
}

/// Whether both volumes exist, and one is a soft volume that sleeps. The solver does not report its contacts, which last.
fn has_sleeping_soft(handles: [Handle; 2], world: &World) -> bool {
    let [Some(a), Some(b)] = handles.map(|handle| world.volumes.get(handle)) else { return false };
    [a, b].iter().any(|volume| volume.is_soft() && volume.sleep.is_asleep)
}

impl Collisions {
    /// The volumes between which there was a soft contact in the last frame.
    pub fn soft_contact_pairs(&self) -> impl Iterator<Item = [Handle; 2]> {
        self.soft_contacts.keys().copied()
    }

    /// The volumes between which a soft contact bore a load in the last frame.
    pub fn loaded_soft_contacts(&self) -> impl Iterator<Item = [Handle; 2]> {
        self.soft_contacts.values().filter(|contact| contact.impulse > 0.0).map(|contact| contact.volumes)
    }

    pub(super) fn soft_contacts_of(&self, volume: Handle) -> impl Iterator<Item = ContactEvent> {
        let later = &self.soft_contacts_by_volume[self.soft_contacts_by_volume.partition_point(|it| it.0 < volume)..];
        later.iter().take_while(move |it| it.0 == volume).map(|(_, volumes)| self.soft_contacts[volumes])
    }

    /// Returns the contacts that began, and those that ended.
    pub(super) fn end_soft_frame(&mut self, soft_contacts: &[SoftContact], world: &World) -> [Vec<ContactEvent>; 2] {
        let before = std::mem::take(&mut self.soft_contacts);
        for &SoftContact { volumes: [a, b], point, normal, impulse } in soft_contacts {
            let [first_senses, second_senses] = [a, b].map(|volume| world.volumes[volume].surface.is_sensor);
            let is_swapped = if first_senses == second_senses { b.id < a.id } else { second_senses };
            let (volumes, normal) = if is_swapped { ([b, a], -normal) } else { ([a, b], normal) };
            let since = before.get(&volumes).map_or(world.settings.time(), |old| old.since);
            let fresh = ContactEvent {
                volumes,
                point,
                normal,
                impulse: 0.0,
                is_sensor: first_senses || second_senses,
                began: !before.contains_key(&volumes),
                since,
            };
            self.soft_contacts.entry(volumes).or_insert(fresh).impulse += impulse;
        }
        let lasts = |old: &&ContactEvent| {
            has_sleeping_soft(old.volumes, world) || (old.is_sensor && static_sensor_overlap(old.volumes, world))
        };
        for old in before.values().filter(lasts) {
            self.soft_contacts.entry(old.volumes).or_insert(ContactEvent { began: false, ..*old });
        }
        let under_each = |volumes: &[Handle; 2]| volumes.map(|volume| (volume, *volumes));
        self.soft_contacts_by_volume = self.soft_contacts.keys().flat_map(under_each).collect();
        self.soft_contacts_by_volume.sort_unstable();
        let ended = before
            .values()
            .filter(|old| !self.soft_contacts.contains_key(&old.volumes))
            .map(|old| ContactEvent { began: false, ..*old });
        [self.soft_contacts.values().filter(|contact| contact.began).copied().collect(), ended.collect()]
    }
}
