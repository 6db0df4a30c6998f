//! The bodies, kept from frame to frame so that those of sleeping volumes and of scenery cost nothing.

use super::body::Body;
use crate::math::Vec3;
use crate::parallel;
use crate::world::{Switch, World};

/// It holds nothing that the world does not, so a copy starts empty.
#[derive(Default)]
pub struct Roll {
    /// By slot, and last of all the world itself. Empty while a solver has them, and after one that failed.
    pub bodies: Vec<Body>,
    /// The slots of the dynamic ones that are not asleep; before `catch_up`, of those that were not.
    pub awake: Vec<usize>,
    /// The settings that they were made under.
    gravity: Vec3,
    is_planar: bool,
}

impl Clone for Roll {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Roll {
    pub fn catch_up(&mut self, World { volumes, settings, .. }: &World) {
        let now = (settings.gravity, settings.is_on(Switch::Planar));
        let is_current = !self.bodies.is_empty() && (self.gravity, self.is_planar) == now;
        (self.gravity, self.is_planar) = now;
        let mut slots: Vec<usize> = if is_current {
            self.awake.drain(..).chain(volumes.active_slots()).collect()
        } else {
            (0..volumes.slot_count()).collect()
        };
        slots.sort();
        slots.dedup();
        self.bodies.resize(volumes.slot_count() + 1, Body::new(None, settings));
        let are_awake = parallel::map_chosen(&mut self.bodies, &slots, |place, body| {
            let coming = slots.get(place + 4).and_then(|&slot| volumes.at(slot));
            coming.into_iter().for_each(|(_, volume)| crate::simd::prefetch_whole(volume));
            *body = Body::new(volumes.at(slots[place]).map(|(_, volume)| volume), settings);
            body.is_dynamic() && !body.is_asleep
        });
        self.awake = slots.into_iter().zip(are_awake).filter_map(|(slot, is_awake)| is_awake.then_some(slot)).collect();
    }
}
