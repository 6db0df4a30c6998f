//! The contacts of soft volumes, which the solver finds for itself and reports once a frame.

use super::{Collisions, Contact, Response, distance_to};
use crate::math::Vec3;
use crate::world::{Handle, Switch, World};
use std::collections::BTreeMap;

/// All the touches between two volumes in a frame, with the first one's point and normal.
#[derive(Clone, Copy, Debug)]
pub struct Brushing {
    pub volumes: [Handle; 2],
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub impulse: f64,
}

/// Whether a soft volume and a rigid one, which the solver passes over because neither is dynamic, still overlap as a
/// sensor and its guest.
fn stays_frozen_in(handles: [Handle; 2], world: &World) -> bool {
    let frozen = |handle| world.volumes.get(handle).filter(|it| !it.is_dynamic() && it.surface.collides);
    let [Some(a), Some(b)] = handles.map(frozen) else { return false };
    let (soft, rigid) = if a.is_soft() { (a, b) } else { (b, a) };
    let pieces = || rigid.shape.usual_pieces(world.settings.is_on(Switch::Planar));
    let is_inside = |index: usize| {
        let (at, radius) = (soft.vertex_position(index), soft.vertex_radius());
        pieces().list.iter().any(|piece| distance_to(piece, &rigid.pose(), at, radius).0 <= radius)
    };
    (soft.is_soft() && !rigid.is_soft() && world.settings.is_on(Switch::Collision))
        && Response::between(handles, world) == Response::Sensor(0)
        && (0..soft.vertex_count()).any(is_inside)
}

impl Collisions {
    /// Returns the contacts that began, and those that ended.
    pub(super) fn conclude_soft(&mut self, brushings: &[Brushing], world: &World) -> [Vec<Contact>; 2] {
        let before = std::mem::take(&mut self.soft);
        for &Brushing { volumes: [a, b], point, normal, impulse } in brushings {
            let [first_senses, second_senses] = [a, b].map(|volume| world.volumes[volume].surface.is_sensor);
            let is_swapped = if first_senses == second_senses { b.id < a.id } else { second_senses };
            let (volumes, normal) = if is_swapped { ([b, a], -normal) } else { ([a, b], normal) };
            let since = before.get(&volumes).map_or(world.settings.time(), |old| old.since);
            let fresh = Contact {
                volumes,
                point,
                normal,
                impulse: 0.0,
                is_sensor: first_senses || second_senses,
                began: !before.contains_key(&volumes),
                since,
            };
            self.soft.entry(volumes).or_insert(fresh).impulse += impulse;
        }
        for old in before.values().filter(|old| old.is_sensor && stays_frozen_in(old.volumes, world)) {
            self.soft.entry(old.volumes).or_insert(Contact { began: false, ..*old });
        }
        let ended = before
            .values()
            .filter(|old| !self.soft.contains_key(&old.volumes))
            .map(|old| Contact { began: false, ..*old });
        [self.soft.values().filter(|contact| contact.began).copied().collect(), ended.collect()]
    }
}

pub(super) type SoftContacts = BTreeMap<[Handle; 2], Contact>;
