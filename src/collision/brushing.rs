//! The contacts of soft volumes, which the solver finds for itself and reports once a frame.

use super::{Collisions, Contact};
use crate::math::Vec3;
use crate::world::{Handle, World};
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
        // The solver passes over scenery that stands still, which is in a sensor for all that.
        let places = |volumes: &[Handle; 2]| volumes.map(|volume| world.volumes.get(volume).map(|it| it.position));
        let is_frozen =
            |volume: Handle| world.volumes.get(volume).is_some_and(|it| !it.is_dynamic() && it.surface.collides);
        for old in before.values().filter(|old| old.is_sensor && old.volumes.into_iter().all(is_frozen)) {
            let [sensor, other] = old.volumes.map(|volume| &world.volumes[volume]);
            if sensor.surface.is_sensor
                && (sensor.is_soft() || other.is_soft())
                && self.soft_places.get(&old.volumes) == Some(&places(&old.volumes))
            {
                self.soft.entry(old.volumes).or_insert(Contact { began: false, ..*old });
            }
        }
        self.soft_places =
            self.soft.values().filter(|it| it.is_sensor).map(|it| (it.volumes, places(&it.volumes))).collect();
        let ended = before
            .values()
            .filter(|old| !self.soft.contains_key(&old.volumes))
            .map(|old| Contact { began: false, ..*old });
        [self.soft.values().filter(|contact| contact.began).copied().collect(), ended.collect()]
    }
}

pub(super) type SoftContacts = BTreeMap<[Handle; 2], Contact>;
