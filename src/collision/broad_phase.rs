//! The broad phase: finds the pairs of volumes whose axis-aligned bounding boxes (AABBs) overlap.
//!
//! Each volume has a fat AABB, which encloses its path through the frame with a margin. Pairs are sought only for a
//! volume that leaves its fat AABB. The solver calls `Collisions::find_pairs` as a frame begins. A volume that strays
//! from its path within the frame is first seen to by its island, and then by `Collisions::grow_fat_aabbs`.

use super::motion::{Motion, MotionSource};
use super::state::Collisions;
use super::tuning;
use crate::base::math::{Vec3, map_pair};
use crate::base::parallel;
use crate::geometry::Aabb;
use crate::world::World;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use smallvec::SmallVec;

pub(super) type Slots = SmallVec<[usize; 4]>;

enum Bounds {
    Unbounded,
    Bounded(Aabb),
}

impl Collisions {
    /// An AABB around all that a volume covers in the next `duration` seconds.
    pub(super) fn swept_aabb(&self, slot: usize, motion: &Motion, duration: f64) -> Aabb {
        let collider = self.collider(slot);
        let aabb = collider.shape.aabb(&motion.pose, self.is_planar);
        // A parabola lies within the triangle of its two ends and the point where their tangents meet.
        let corners =
            [motion.velocity * (0.5 * duration), (motion.velocity + motion.acc * (0.5 * duration)) * duration];
        let rotation_margin = collider.angular_extent * (motion.angular_velocity.norm() * duration).min(1.0);
        aabb.swept(corners[0])
            .union(aabb.swept(corners[1]))
            .grown(rotation_margin + tuning::NEAR_DISTANCE * tuning::SLOP * collider.shape.size)
    }

    /// The bounds that the volume needs for a frame, or `None` if its fat AABB still fits its path.
    fn new_bounds(&self, slot: usize, motion: &Motion, duration: f64) -> Option<Bounds> {
        let collider = self.colliders[slot].as_ref()?;
        if collider.shape.is_plane() {
            return Some(Bounds::Unbounded);
        }
        let swept_aabb = Some(self.swept_aabb(slot, motion, duration)).filter(Aabb::is_finite)?;
        // The box also reaches some way ahead, so that a body in steady motion needs a new one only every few frames.
        let (margin, ahead) = if collider.is_dynamic {
            let ahead = motion.velocity * (duration * tuning::AABB_LOOKAHEAD_FRAMES);
            let limit = tuning::MAX_AABB_LOOKAHEAD * collider.shape.size;
            (tuning::AABB_MARGIN * collider.shape.size, crate::base::math::clamp_length(ahead, Some(limit)))
        } else {
            (0.0, Vec3::zeros())
        };
        let fits = |fat_aabb: Aabb| {
            let greatest = swept_aabb.swept(ahead).swept(-ahead).grown(tuning::AABB_SHRINK_MARGINS * margin);
            fat_aabb.slack_around(&swept_aabb) >= 0.0 && greatest.slack_around(&fat_aabb) >= 0.0
        };
        (!collider.fat_aabb.is_some_and(fits)).then(|| Bounds::Bounded(swept_aabb.swept(ahead).grown(margin)))
    }

    fn set_bounds(&mut self, slot: usize, bounds: Bounds) {
        match bounds {
            Bounds::Unbounded => self.aabb_tree.planes.extend((!self.aabb_tree.planes.contains(&slot)).then_some(slot)),
            Bounds::Bounded(fat_aabb) => {
                self.colliders[slot].iter_mut().for_each(|collider| collider.fat_aabb = Some(fat_aabb));
                self.aabb_tree.changes += 1;
            }
        }
    }

    /// Adds and drops the pairs of the volumes in `slots`, for a frame of `duration` seconds. `slots` must be in
    /// ascending order.
    pub fn find_pairs(&mut self, slots: &[usize], bodies: &impl MotionSource, duration: f64, world: &World) {
        let updates = parallel::map(slots, |&slot| {
            let Some(collider) = &self.colliders[slot] else { return (None, f64::INFINITY) };
            let motion = bodies.motion(slot);
            let bounds = self.new_bounds(slot, &motion, duration);
            // A fast volume gets no slack. Its AABB is then checked in every frame, and shrinks when it stops.
            let is_slow = motion.max_point_speed(collider.angular_extent) * duration
                < tuning::AABB_SLOW_TRAVEL * tuning::AABB_MARGIN * collider.shape.size;
            let slack = |fat_aabb: Aabb| fat_aabb.slack_around(&self.swept_aabb(slot, &motion, 0.0));
            let is_settled = bounds.is_none() && is_slow;
            (bounds, if is_settled { collider.fat_aabb.map_or(f64::INFINITY, slack) } else { f64::NEG_INFINITY })
        });
        let mut moved = Vec::new();
        for (&slot, (bounds, slack)) in slots.iter().zip(updates) {
            self.separations.set_aabb_slack(slot, slack);
            bounds.into_iter().for_each(|bounds| self.set_bounds(*moved.push_mut(slot), bounds));
        }
        self.update_pairs(&moved, true, world);
    }

    /// Takes over the fat AABBs that islands have grown within a frame, and returns the new pairs between them. No pair
    /// ends within a frame.
    pub fn grow_fat_aabbs(&mut self, mut grown: Vec<(usize, Aabb)>, world: &World) -> Vec<usize> {
        grown.sort_unstable_by_key(|&(slot, _)| slot);
        grown.iter().for_each(|&(slot, fat_aabb)| self.set_bounds(slot, Bounds::Bounded(fat_aabb)));
        self.update_pairs(&grown.iter().map(|&(slot, _)| slot).collect::<Vec<_>>(), false, world)
    }

    /// Follows the new bounds of the volumes that `moved`, in ascending order. Returns the pairs that it added.
    fn update_pairs(&mut self, moved: &[usize], may_drop: bool, world: &World) -> Vec<usize> {
        self.update_tree(moved);
        // If both volumes have new bounds, only the lower slot adds or drops their pair.
        let owns_pair = |slot: usize, other: usize| slot < other || moved.binary_search(&other).is_err();
        let changes = parallel::map_costly(moved, |&slot| {
            let is_separated = |other: usize| !self.bounds_overlap([slot, other], world) && owns_pair(slot, other);
            let own = if may_drop { self.pairs_of(slot) } else { &[] };
            let separated: Slots =
                own.iter().filter(|edge| is_separated(edge.other())).map(|edge| edge.pair()).collect();
            let partners = self.new_partners(slot, world).into_iter().filter(|&other| owns_pair(slot, other));
            (separated, partners.map(|other| self.make_pair([slot, other], world)).collect::<Vec<_>>())
        });
        let mut added = Vec::new();
        for (separated, entries) in changes {
            separated.into_iter().for_each(|pair| self.drop_pair(pair));
            added.extend(entries.into_iter().map(|entry| self.insert_pair(entry)));
        }
        added
    }

    fn update_tree(&mut self, moved: &[usize]) {
        let fat_aabb = |slot: usize| self.colliders[slot].as_ref()?.fat_aabb.map(Aabb::to_parry);
        let (tree, all) =
            (&mut self.aabb_tree, || (0..self.colliders.len()).filter_map(|slot| Some((slot, fat_aabb(slot)?))));
        let (leaves, changed) =
            (tree.bvh.leaf_count() as usize, moved.iter().filter_map(|&slot| Some((slot, fat_aabb(slot)?))));
        // parry builds a tree of fewer than three leaves wrongly.
        if tree.changes > (tuning::REBUILD_CHANGES_PER_LEAF * leaves).max(tuning::MIN_REBUILD_CHANGES)
            && all().nth(2).is_some()
        {
            (tree.bvh, tree.changes) = (Bvh::from_iter(BvhBuildStrategy::Binned, all()), 0);
        } else if moved.len() > (leaves / tuning::REFIT_DIVISOR).max(tuning::MIN_REBUILD_CHANGES) {
            tree.refit(changed);
        } else {
            changed.for_each(|(slot, fat_aabb)| tree.reinsert(slot, fat_aabb));
        }
    }

    /// Whether the fat AABB of the volume in `slot` overlaps `aabb`. That of a plane is all that lies behind it.
    pub(super) fn reaches(&self, slot: usize, aabb: &Aabb, world: &World) -> bool {
        let collider = self.collider(slot);
        let Some(fat_aabb) = &collider.fat_aabb else {
            let pose = world.volumes[collider.handle].pose();
            let up = pose.rotation * Vec3::y();
            return collider.shape.is_plane()
                && (aabb.center() - pose.position).dot(&up) <= (0.5 * aabb.size()).dot(&up.abs());
        };
        fat_aabb.overlaps(aabb)
    }

    fn bounds_overlap(&self, slots: [usize; 2], world: &World) -> bool {
        match map_pair(slots, |slot| &self.collider(slot).fat_aabb) {
            [Some(fat_aabb), _] => self.reaches(slots[1], fat_aabb, world),
            [None, Some(fat_aabb)] => self.reaches(slots[0], fat_aabb, world),
            [None, None] => false,
        }
    }

    /// The slots of all planes, and of the other volumes whose fat AABBs overlap `aabb`.
    pub fn near(&self, aabb: &Aabb) -> Slots {
        let aabb = aabb.to_parry();
        let boxes = self.aabb_tree.bvh.intersect_aabb(&aabb).map(|slot| slot as usize);
        boxes.chain(self.aabb_tree.planes.iter().copied()).collect()
    }

    /// The slots of the volumes that this one should be paired with but is not yet, in ascending order.
    fn new_partners(&self, slot: usize, world: &World) -> Slots {
        if self.is_interrupted() {
            return Slots::new();
        }
        let mut near = match &self.collider(slot).fat_aabb {
            Some(fat_aabb) => self.near(fat_aabb),
            None => (0..self.colliders.len()).filter(|&other| self.colliders[other].is_some()).collect(),
        };
        near.retain(|&mut other| {
            other != slot && self.bounds_overlap([slot, other], world) && self.could_pair([slot, other])
        });
        near.sort_unstable();
        near
    }
}

#[cfg(test)]
mod tests {
    use super::super::pair::Pair;
    use super::super::testing::{Rig, still};
    use super::*;
    use crate::geometry::testing::{Random, at};
    use crate::geometry::{Shape, ShapeKind};
    use std::collections::BTreeSet;

    const FRAME: f64 = 0.1;

    /// A floor, and 40 shapes of which every fourth is static.
    fn random_rig(random: &mut Random) -> Rig {
        let mut rig = Rig::default();
        rig.add_static(&Shape::new(ShapeKind::Plane), at(0.0, -3.0, 0.0));
        for (index, shape) in random.convex_shapes().iter().cycle().take(40).enumerate() {
            let [velocity, angular_velocity, acc] = [(); 3].map(|_| random.vector(-5.0, 5.0));
            match random.pose(4.0) {
                pose if index % 4 == 0 => rig.add_static(shape, pose),
                pose => rig.add_dynamic(shape, Motion { pose, velocity, angular_velocity, acc }),
            };
        }
        rig
    }

    fn pairs(rig: &Rig) -> Vec<[usize; 2]> {
        let mut pairs: Vec<_> =
            rig.collisions.pairs().map(|(_, Pair { slots: [a, b], .. })| [*a.min(b), *a.max(b)]).collect();
        pairs.sort_unstable();
        pairs
    }

    #[test]
    fn the_pairs_are_those_that_testing_all_boxes_finds() {
        let (mut rig, mut seen) = (random_rig(&mut Random::new(1)), BTreeSet::new());
        let count = rig.motions.0.len();
        for frame in 0..12 {
            rig.find_pairs(FRAME);
            let collider = |slot: usize| rig.collisions.collider(slot);
            let is_pair = |&[a, b]: &[usize; 2]| {
                let second = collider(b).fat_aabb.unwrap();
                (collider(a).is_dynamic || collider(b).is_dynamic)
                    && collider(a).fat_aabb.map_or(second.min.y <= -3.0, |first| first.overlaps(&second))
            };
            let expected: Vec<_> =
                (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).filter(is_pair).collect();
            assert_eq!(pairs(&rig), expected);
            for slot in 0..count {
                let own = rig.collisions.pairs().filter(|(_, pair)| pair.slots.contains(&slot)).map(|(index, _)| index);
                assert_eq!(
                    own.collect::<BTreeSet<_>>(),
                    rig.collisions.pairs_of(slot).iter().map(|edge| edge.pair()).collect()
                );
            }
            seen.extend(expected);
            // Moving all volumes rebuilds the tree, and moving a few reinserts them.
            let moving = if frame % 2 == 0 { count } else { 5 };
            rig.motions.0[..moving].iter_mut().for_each(|motion| *motion = motion.after(FRAME));
        }
        assert!(seen.len() > 2 * pairs(&rig).len().max(20), "too few pairs came and went");
    }

    #[test]
    fn a_fat_aabb_holds_its_volume_throughout_the_frame() {
        let mut rig = random_rig(&mut Random::new(2));
        rig.find_pairs(FRAME);
        for (slot, motion) in rig.motions.0.iter().enumerate().skip(1) {
            let collider = rig.collisions.collider(slot);
            for sample in 0..=10 {
                let pose = motion.after(FRAME * f64::from(sample) / 10.0).pose;
                let tight = collider.shape.default_pieces(false).list[0].aabb(&pose);
                assert!(collider.fat_aabb.unwrap().slack_around(&tight) >= 0.0);
            }
        }
    }

    #[test]
    fn a_change_of_path_within_a_frame_finds_the_new_pair() {
        let (mut rig, ball) = (Rig::default(), Shape::new(ShapeKind::Ball { radius: 0.5 }));
        rig.add_static(&ball, at(5.0, 0.0, 0.0));
        rig.add_dynamic(&ball, still(at(0.0, 0.0, 0.0)));
        rig.find_pairs(FRAME);
        assert!(pairs(&rig).is_empty());
        let kicked = Motion { velocity: Vec3::x() * 100.0, ..rig.motions.0[1] };
        let (found, grown) = rig.with_pair_set(|set, _| {
            assert_eq!(set.aabb_slack(1, &kicked, FRAME), None);
            set.grow_fat_aabb(1, &kicked, FRAME)
        });
        assert_eq!(found[..], [0]);
        assert_eq!((rig.collisions.grow_fat_aabbs(grown, &rig.world), pairs(&rig)), (vec![0], vec![[0, 1]]));
    }
}
