//! Puts to sleep the islands in which everything has come to rest.

use super::Solver;
use crate::world::{Rest, World};

/// In seconds, and in frames: both must pass in stillness.
const PATIENCE: (f64, f64) = (0.5, 30.0);

/// Sets of bodies that hold each other.
pub struct Islands(Vec<usize>);

impl Islands {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn root(&mut self, mut slot: usize) -> usize {
        while self.0[slot] != slot {
            self.0[slot] = self.0[self.0[slot]];
            slot = self.0[slot];
        }
        slot
    }

    pub fn join(&mut self, [a, b]: [usize; 2]) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}

/// The speed below which a body of this size is still: a millimetre a second for a metre.
fn still_speed(size: f64, dt: f64) -> f64 {
    (1.5e-3 * size.sqrt()).min(0.02 * size) * (1.0 / (60.0 * dt)).min(1.0)
}

impl Solver<'_> {
    /// Returns the new state of rest of each awake body.
    pub(super) fn judge_rest(&self, close_pairs: &[usize]) -> Vec<Rest> {
        let world: &World = self.world;
        let needed = PATIENCE.0.max(PATIENCE.1 * self.dt);
        let judge = |&slot: &usize| {
            let (body, Some((_, volume))) = (&self.bodies[slot], world.volumes.at(slot)) else {
                return Rest::default();
            };
            let (pace, limit) =
                (body.speed.norm() + body.spin.norm() * volume.shape.reach, still_speed(volume.shape.size, self.dt));
            // A long pendulum is very slow at its turning points.
            let limit = if volume.links.is_empty() { limit } else { 0.1 * limit };
            // A body that is slowly gathering speed is not at rest, however slow it still is.
            let is_still = pace < limit && pace <= 1.5 * volume.rest.pace + 0.01 * limit;
            if is_still {
                Rest { still_for: volume.rest.still_for + self.dt, ..volume.rest }
            } else {
                Rest { pace, ..Rest::default() }
            }
        };
        let mut rests: Vec<Rest> = self.awake.iter().map(judge).collect();
        if rests.iter().all(|rest| rest.still_for < needed) {
            return rests;
        }

        let (mut islands, mut is_held) = (Islands::new(self.bodies.len()), vec![false; self.bodies.len()]);
        let mut carried: Vec<usize> = self.islands.iter().flat_map(|island| island.linked_guests()).collect();
        let contacts = close_pairs
            .iter()
            .map(|&pair| &self.collisions[pair])
            .filter(|pair| pair.is_resting())
            .map(|pair| pair.slots);
        // Each end of a link goes with the first that is dynamic.
        let links = world.links.iter().filter_map(|(_, link)| self.ends_of(link)).flat_map(|ends| {
            let first = ends.iter().map(|end| end.body).find(|&slot| self.bodies[slot].is_dynamic());
            ends.into_iter().filter_map(move |end| Some([first?, end.body]))
        });
        for slots in contacts.chain(links) {
            slots.into_iter().for_each(|slot| is_held[slot] = true);
            if slots.iter().any(|&slot| self.bodies[slot].is_driven) {
                carried.extend(slots);
            }
            if slots.iter().all(|&slot| self.bodies[slot].is_dynamic()) {
                islands.join(slots);
            }
        }
        let mut is_restless = vec![false; self.bodies.len()];
        carried.into_iter().for_each(|slot| is_restless[islands.root(slot)] = true);
        for (&slot, rest) in self.awake.iter().zip(&rests) {
            is_restless[islands.root(slot)] |= rest.still_for < needed || !is_held[slot];
        }
        self.awake.iter().zip(&mut rests).for_each(|(&slot, rest)| rest.is_asleep = !is_restless[islands.root(slot)]);
        rests
    }
}
