//! Contact events: which volumes touched in a frame, and which contacts began and ended.
//!
//! `Collisions::end_frame` is stage 9 of the frame. It also applies the penalty forces of volumes that are not solid.
//! `Collisions::contacts` answers a script's queries afterwards.

use super::contact_event::ContactEvent;
use super::motion::{Motion, MotionSource};
use super::pair::{Pair, Response, TouchRecord};
use super::soft_contacts::SoftContact;
use super::state::Collisions;
use super::tuning;
use crate::base::math::{Pose, Vec3};
use crate::world::{Handle, World};

fn sorted(mut contacts: Vec<ContactEvent>) -> Vec<ContactEvent> {
    contacts.sort_by(|a, b| {
        a.since.total_cmp(&b.since).then(a.volumes.map(|volume| volume.id).cmp(&b.volumes.map(|volume| volume.id)))
    });
    contacts
}

/// Supplies the poses that the volumes have in the world, without any motion.
pub(super) struct WorldPoses<'a>(pub &'a World);

impl MotionSource for WorldPoses<'_> {
    fn motion(&self, slot: usize) -> Motion {
        Motion { pose: self.pose(slot), velocity: Vec3::zeros(), angular_velocity: Vec3::zeros(), acc: Vec3::zeros() }
    }

    fn pose(&self, slot: usize) -> Pose {
        self.0.volumes.at(slot).map_or(Pose::IDENTITY, |(_, volume)| volume.pose())
    }

    fn inv_mass(&self, _: usize) -> f64 {
        0.0
    }
}

impl Collisions {
    pub(super) fn contact(&self, pair: &Pair) -> ContactEvent {
        let ([a, b], TouchRecord { since, began, point, normal, impulse, .. }) =
            (pair.slots.map(|slot| self.collider(slot).handle), pair.touch);
        let (is_sensor, is_swapped) =
            if let Response::Sensor(side) = pair.response { (true, side == 1) } else { (false, b.id < a.id) };
        ContactEvent {
            volumes: if is_swapped { [b, a] } else { [a, b] },
            point,
            normal: if is_swapped { -normal } else { normal },
            impulse,
            is_sensor,
            began,
            since,
        }
    }

    /// The contacts at any moment of the last frame, in the order in which they began. With `of`, only that volume's.
    pub fn contacts(&self, world: &World, of: Option<Handle>) -> Vec<ContactEvent> {
        let event = |pair: &Pair| pair.touch.in_frame.then(|| self.contact(pair));
        let mut contacts: Vec<ContactEvent> = match of {
            Some(volume) => {
                let rigid = self.pairs_of(volume.slot as usize).iter().filter_map(|edge| event(&self[edge.pair()]));
                rigid.filter(|contact| contact.volumes.contains(&volume)).chain(self.soft_contacts_of(volume)).collect()
            }
            None => {
                self.pairs().filter_map(|(_, pair)| event(pair)).chain(self.soft_contacts.values().copied()).collect()
            }
        };
        contacts.retain(|contact| contact.exists(world));
        sorted(contacts)
    }

    /// Ends the frame for the `awake` pairs, which must be in ascending order. Returns the contacts that began, and
    /// those that ended.
    pub fn end_frame(
        &mut self,
        awake: &[usize],
        soft_contacts: &[SoftContact],
        world: &mut World,
    ) -> [Vec<ContactEvent>; 2] {
        let [mut begun, mut ended] = self.end_soft_frame(soft_contacts, world);
        // A contact passes between a pair and the soft contacts when a volume becomes soft or rigid. That is neither an
        // end nor a beginning.
        let mut handed_over = std::mem::take(&mut self.ended);
        begun.retain(|new| {
            let is_new = handed_over.remove(&new.volumes).is_none();
            self.soft_contacts.entry(new.volumes).and_modify(|contact| contact.began = is_new);
            is_new
        });
        handed_over.extend(ended.drain(..).map(|old| (old.volumes, old)));
        let time = world.settings.time();
        let known = self.map_pairs_mut(awake, |pair| {
            let is_touching = pair.cached_is_touching(time);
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
                    .then(|| ContactEvent { began: false, ..self.contact(pair) }),
            );
        }
        ended.extend(handed_over.into_values());
        [begun, ended].map(sorted)
    }

    /// Runs the narrow phase to see whether a pair touches. If so, records the touch and applies any penalty force.
    fn touches_now(&mut self, index: usize, world: &mut World) -> bool {
        let (pair, time) = (&self[index], world.settings.time());
        let within = pair.touching_distance();
        let poses = pair.slots.map(|slot| WorldPoses(world).pose(slot));
        let (manifolds, _) = self.query(index, &WorldPoses(world)).find_manifolds(&poses, within);
        let Some(manifold) = manifolds.first() else { return false };
        let depth = |separation: f64| (within - separation).max(f64::MIN_POSITIVE);
        let total: f64 = manifold.points.iter().map(|point| depth(point.separation)).sum();
        let center: Vec3 = manifold.points.iter().map(|point| point.position * (depth(point.separation) / total)).sum();
        let mut impulse = 0.0;
        if let Response::Penalty(stiffness) = pair.response {
            let force = stiffness * (-manifold.min_separation()).max(0.0);
            impulse = force * world.settings.dt();
            for (slot, force) in pair.slots.into_iter().zip([-force, force]) {
                world.add_force_at(self.collider(slot).handle, manifold.normal * force, center);
            }
        }
        self[index].record_touch(time, center, manifold.normal, impulse);
        true
    }
}

impl Pair {
    /// The distance within which the pair counts as touching. It has hysteresis, so that events do not flicker.
    fn touching_distance(&self) -> f64 {
        match self.response {
            Response::Solid(_) => {
                self.slop() * if self.is_touching { tuning::TOUCH_END_DISTANCE } else { tuning::TOUCH_BEGIN_DISTANCE }
            }
            _ => tuning::SENSOR_TOUCH_DISTANCE * tuning::TOI_TOLERANCE * self.size,
        }
    }

    /// Whether the pair touches at `time`, if that can be told without the narrow phase. A resting pair's first touch
    /// of the frame is recorded too.
    fn cached_is_touching(&mut self, time: f64) -> Option<bool> {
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
                Some(nearest.inspect(|&(position, normal)| self.record_touch(time, position, normal, 0.0)).is_some())
            }
            Response::Solid(_) if !(self.is_touching || self.touch.in_frame || self.cached_distance < within) => {
                Some(false)
            }
            _ => None,
        }
    }
}
