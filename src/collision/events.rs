//! Stage 9: what touched in a frame, what began and ended, and the push of volumes that are not solid.

use super::pair::{Pair, Response, Touch};
use super::sweep::ARRIVAL;
use super::{Brushing, Collisions, Motion, Scene};
use crate::math::{Pose, Vec3};
use crate::world::{Handle, World};

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub volumes: [Handle; 2],
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    /// Along the normal over the frame, in N·s.
    pub impulse: f64,
    /// If so, the first is the sensor.
    pub is_sensor: bool,
    pub began: bool,
    pub(super) since: f64,
}

impl Contact {
    pub fn exists(&self, world: &World) -> bool {
        self.volumes.iter().all(|&volume| world.exists(volume))
    }
}

fn in_order(mut contacts: Vec<Contact>) -> Vec<Contact> {
    contacts.sort_by(|a, b| {
        a.since.total_cmp(&b.since).then(a.volumes.map(|volume| volume.id).cmp(&b.volumes.map(|volume| volume.id)))
    });
    contacts
}

/// The volumes as they stand between steps.
struct AtRest<'a>(&'a World);

impl Scene for AtRest<'_> {
    fn motion(&self, slot: usize) -> Motion {
        Motion { pose: self.pose(slot), speed: Vec3::zeros(), spin: Vec3::zeros(), acc: Vec3::zeros() }
    }

    fn pose(&self, slot: usize) -> Pose {
        self.0.volumes.at(slot).map_or(Pose::IDENTITY, |(_, volume)| volume.pose())
    }

    fn mobility(&self, _: usize) -> f64 {
        0.0
    }
}

impl Collisions {
    pub(super) fn contact(&self, pair: &Pair) -> Contact {
        let ([a, b], Touch { since, began, point, normal, impulse, .. }) =
            (pair.slots.map(|slot| self.collider(slot).handle), pair.touch);
        let (is_sensor, is_swapped) =
            if let Response::Sensor(side) = pair.response { (true, side == 1) } else { (false, b.id < a.id) };
        Contact {
            volumes: if is_swapped { [b, a] } else { [a, b] },
            point,
            normal: if is_swapped { -normal } else { normal },
            impulse,
            is_sensor,
            began,
            since,
        }
    }

    /// The pairs that touched at any moment of the last frame, in the order of their first touch.
    pub fn contacts(&self, world: &World, of: Option<Handle>) -> Vec<Contact> {
        let pairs: Box<dyn Iterator<Item = &Pair>> = match of {
            Some(volume) => Box::new(self.pairs_of(volume.slot as usize).iter().map(|&pair| &self[pair])),
            None => Box::new(self.pairs().map(|(_, pair)| pair)),
        };
        let contacts =
            pairs.filter(|pair| pair.touch.in_frame).map(|pair| self.contact(pair)).chain(self.soft.values().copied());
        in_order(
            contacts
                .filter(|contact| contact.exists(world) && of.is_none_or(|volume| contact.volumes.contains(&volume)))
                .collect(),
        )
    }

    /// Ends the frame for the pairs that were awake in it, which ascend. Returns the contacts that began, and those that ended.
    pub fn conclude(&mut self, awake: &[usize], brushings: &[Brushing], world: &mut World) -> [Vec<Contact>; 2] {
        let [mut begun, mut ended] = self.conclude_soft(brushings, world);
        // A volume that has become soft, or rigid again, goes on touching what it did.
        let mut handed_over = std::mem::take(&mut self.ended);
        begun.retain(|new| {
            let is_new = handed_over.remove(&new.volumes).is_none();
            self.soft.entry(new.volumes).and_modify(|contact| contact.began = is_new);
            is_new
        });
        handed_over.extend(ended.drain(..).map(|old| (old.volumes, old)));
        let time = world.settings.time();
        let known = self.change_pairs(awake, |_, pair| {
            let is_touching = pair.touches_as_known(time);
            (
                is_touching,
                is_touching == Some(pair.is_touching) && !pair.touch.began && pair.touch.in_frame == pair.is_touching,
            )
        });
        for (&index, (is_touching, _)) in awake.iter().zip(known).filter(|(_, (_, is_unchanged))| !is_unchanged) {
            let is_touching = is_touching.unwrap_or_else(|| self.touches_now(index, world));
            let pair = &mut self[index];
            let was_touching = std::mem::replace(&mut pair.is_touching, is_touching);
            if !handed_over.is_empty() && self[index].touch.began {
                self[index].touch.began = handed_over.remove(&self.contact(&self[index]).volumes).is_none();
            }
            let pair = &self[index];
            begun.extend(pair.touch.began.then(|| self.contact(pair)));
            ended.extend(
                (!is_touching && (was_touching || pair.touch.in_frame))
                    .then(|| Contact { began: false, ..self.contact(pair) }),
            );
        }
        ended.extend(handed_over.into_values());
        [begun, ended].map(in_order)
    }

    fn touches_now(&mut self, index: usize, world: &mut World) -> bool {
        let (pair, time) = (&self[index], world.settings.time());
        let within = pair.touching_distance();
        let poses = pair.slots.map(|slot| AtRest(world).pose(slot));
        let (patches, _) = self.query(index, &AtRest(world)).patches(&poses, within);
        let Some(patch) = patches.first() else { return false };
        let depth = |separation: f64| (within - separation).max(f64::MIN_POSITIVE);
        let total: f64 = patch.spots.iter().map(|spot| depth(spot.separation)).sum();
        let centre: Vec3 = patch.spots.iter().map(|spot| spot.position * (depth(spot.separation) / total)).sum();
        let mut impulse = 0.0;
        if let Response::Penalty(stiffness) = pair.response {
            let force = stiffness * (-patch.least_separation()).max(0.0);
            impulse = force * world.settings.dt();
            for (slot, sign) in pair.slots.into_iter().zip([-force, force]) {
                world.volumes[self.collider(slot).handle].add_force_at(patch.normal * sign, centre);
            }
        }
        self[index].note_touch(time, centre, patch.normal, impulse);
        true
    }
}

impl Pair {
    /// A contact must open wider to end than it had to close to begin, or it would flicker.
    fn touching_distance(&self) -> f64 {
        match self.response {
            Response::Solid(_) => self.slop() * if self.is_touching { 2.0 } else { 0.5 },
            _ => 2.0 * ARRIVAL * self.size,
        }
    }

    /// Whether it touches at `time`, if that can be told without a look at its shapes.
    fn touches_as_known(&mut self, time: f64) -> Option<bool> {
        let within = self.touching_distance();
        match self.response {
            Response::None => Some(false),
            _ if self.is_resting() => {
                let points = self
                    .manifolds
                    .iter()
                    .flat_map(|manifold| manifold.points.iter().map(|point| (point, manifold.normal)));
                let mut close = points.filter(|(point, _)| point.separation < within || point.force > 0.0);
                if self.touch.in_frame {
                    return Some(close.next().is_some());
                }
                let nearest = close.min_by(|a, b| a.0.separation.total_cmp(&b.0.separation));
                let nearest = nearest.map(|(point, normal)| (point.position, normal));
                Some(nearest.inspect(|&(position, normal)| self.note_touch(time, position, normal, 0.0)).is_some())
            }
            Response::Solid(_) if !(self.is_touching || self.touch.in_frame || self.gap < within) => Some(false),
            _ => None,
        }
    }
}
