//! Pairs in which a volume is a conveyor, or is solid from one side only.
//!
//! The narrow phase and the sweep ask `Pair::admits` of each contact. A volume that has sunk well into a one-way volume
//! without any is *passing*, and gets none until the two have parted.

use super::pair::{Manifold, Pair, SpecialSurfaces};
use super::tuning;
use crate::base::math::{Pose, Quat, Vec3, map_pair};
use crate::world::{Handle, World};

/// Whether a one-way volume is solid where its surface has the normal `outward`. Both directions are in the world.
pub fn is_on_solid_side(side: Vec3, outward: Vec3) -> bool {
    side.dot(&outward) > tuning::SOLID_SIDE_COSINE
}

impl SpecialSurfaces {
    fn of(handles: [Handle; 2], World { components, .. }: &World) -> Option<Box<Self>> {
        let velocities = map_pair(handles, |handle| components.surface_velocities.get_or_default(handle));
        let solid_sides = map_pair(handles, |handle| components.solid_sides.get(handle).copied());
        (velocities != [Vec3::zeros(); 2] || solid_sides != [None; 2])
            .then(|| Box::new(Self { velocities, solid_sides, is_passing: false }))
    }

    fn is_one_way(&self) -> bool {
        self.solid_sides != [None; 2]
    }

    fn faces(&self, poses: &[Pose; 2], normal: Vec3) -> bool {
        let holds = |own: usize, outward: Vec3| {
            self.solid_sides[own].is_none_or(|side| is_on_solid_side(poses[own].rotation * side, outward))
        };
        holds(0, normal) && holds(1, -normal)
    }
}

impl Pair {
    /// Takes up changes to the volumes' conveyors and solid sides. What is passing through goes on doing so.
    pub(super) fn update_special(&mut self, handles: [Handle; 2], world: &World) {
        let old = std::mem::replace(&mut self.special, SpecialSurfaces::of(handles, world));
        if old.as_ref().map(|old| old.solid_sides) != self.special.as_ref().map(|new| new.solid_sides) {
            (self.cached_distance, self.cached_margin) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        } else if let Some((old, new)) = old.zip(self.special.as_mut()) {
            new.is_passing = old.is_passing;
        }
    }

    /// The conveyors' part of the second surface's velocity against the first.
    pub fn surface_velocity(&self, rotations: [Quat; 2]) -> Vec3 {
        let of =
            |special: &SpecialSurfaces| rotations[1] * special.velocities[1] - rotations[0] * special.velocities[0];
        self.special.as_deref().map_or(Vec3::zeros(), of)
    }

    /// Whether its volumes are solid to each other at a contact with this normal and separation.
    #[inline]
    pub(super) fn admits(&self, poses: &[Pose; 2], normal: Vec3, separation: f64) -> bool {
        let Some(special) = self.special.as_deref().filter(|special| special.is_one_way()) else { return true };
        let sunk = self.manifolds.iter().map(Manifold::min_separation).fold(0.0, f64::min);
        !special.is_passing && special.faces(poses, normal) && !self.is_deep_penetration(separation - sunk)
    }

    /// Notes whether one volume is passing through the other, after the manifolds and the distance were found anew.
    pub(super) fn update_passing(&mut self) {
        let has_entered = self.manifolds.is_empty() && self.is_deep_penetration(self.cached_distance);
        let has_parted = self.cached_distance > 0.0;
        if let Some(special) = self.special.as_mut().filter(|special| special.is_one_way()) {
            let was_passing = special.is_passing;
            special.is_passing = has_entered || (was_passing && !has_parted);
            if was_passing {
                self.cached_margin = f64::NEG_INFINITY;
            }
        }
    }
}
