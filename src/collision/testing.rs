//! A world with its collision state and no solver, for unit tests. Start with `Rig::default`.

use super::{Collisions, Motion, MotionSource, PairSet};
use crate::base::math::{Pose, Vec3};
use crate::geometry::{Aabb, PlacedShape, Shape};
use crate::world::{Handle, Volume, World};

/// The motion of a volume that stays at `pose`.
pub fn still(pose: Pose) -> Motion {
    Motion { pose, velocity: Vec3::zeros(), angular_velocity: Vec3::zeros(), acc: Vec3::zeros() }
}

/// The motions of the volumes, by slot.
#[derive(Default)]
pub struct Motions(pub Vec<Motion>);

impl MotionSource for Motions {
    fn motion(&self, slot: usize) -> Motion {
        self.0[slot]
    }

    fn pose(&self, slot: usize) -> Pose {
        self.0[slot].pose
    }

    fn inv_mass(&self, _: usize) -> f64 {
        1.0
    }
}

#[derive(Default)]
pub struct Rig {
    pub world: World,
    pub collisions: Collisions,
    pub motions: Motions,
}

impl Rig {
    pub fn add_static(&mut self, shape: &Shape, pose: Pose) -> Handle {
        self.motions.0.push(still(pose));
        self.world.add(None, Volume::new(PlacedShape { shape: shape.clone(), pose })).unwrap().handle
    }

    pub fn add_dynamic(&mut self, shape: &Shape, motion: Motion) -> Handle {
        let handle = self.add_static(shape, motion.pose);
        self.world.volumes[handle].set_mass(1.0);
        self.motions.0[handle.slot as usize] = motion;
        handle
    }

    /// Runs the broad phase over all volumes, for a frame of `duration` seconds.
    pub fn find_pairs(&mut self, duration: f64) {
        self.collisions.sync(&mut self.world);
        let slots: Vec<usize> = (0..self.motions.0.len()).collect();
        self.collisions.find_pairs(&slots, &self.motions, duration, &self.world);
    }

    /// Lends all pairs to `work` as one island, whose numbers are the slots. Returns its result, and the grown AABBs.
    pub fn with_pair_set<R>(&mut self, work: impl FnOnce(&mut PairSet, &Motions) -> R) -> (R, Vec<(usize, Aabb)>) {
        let indices: Vec<usize> = self.collisions.pairs().map(|(index, _)| index).collect();
        let pairs = indices.into_iter().map(|pair| self.collisions.lend(pair, 0)).collect();
        let members: Vec<usize> = (0..self.motions.0.len()).collect();
        let mut set = PairSet::new(&self.collisions, &self.world, members, pairs, |slot| slot);
        let result = work(&mut set, &self.motions);
        let mut returned = set.finish(|_| false);
        let grown = std::mem::take(&mut returned.grown);
        self.collisions.take_back(returned);
        (result, grown)
    }
}
