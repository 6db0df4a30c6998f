//! Lends pairs to islands and takes them back, with a [`PairLog`] from which an island's frame can be undone.

use super::events::WorldPoses;
use super::manifold::MAX_POINTS;
use super::motion::MotionSource;
use super::pair::{Manifold, Pair, Response};
use super::pair_entry::PairEntry;
use super::state::Collisions;
use super::tuning;
use crate::geometry::Aabb;
use crate::world::World;
use nalgebra::Vector3;
use smallvec::SmallVec;

/// A pair that an island holds.
pub struct LentPair {
    pub(super) entry: PairEntry,
    /// Its index in `Collisions`, or `None` if the island made it.
    index: Option<u32>,
    /// The slot of the volume for whose sake the island has it.
    owner: u32,
    /// The island's numbers for its two volumes.
    pub(super) bodies: [u32; 2],
    pub(super) is_saved: bool,
    pub(super) is_close: bool,
}

impl LentPair {
    pub(super) fn new(index: Option<u32>, entry: PairEntry, owner: usize) -> Self {
        Self { entry, index, owner: owner as u32, bodies: [0; 2], is_saved: false, is_close: false }
    }
}

/// What the contact solver writes to a manifold, apart from what the next update computes anew.
pub(super) struct ManifoldForces {
    friction: Vector3<f32>,
    torque: Vector3<f32>,
    normal: [f64; MAX_POINTS],
}

impl ManifoldForces {
    #[inline(always)]
    pub fn of(manifold: &Manifold) -> Self {
        let mut normal = [0.0; MAX_POINTS];
        normal.iter_mut().zip(&manifold.points).for_each(|(force, point)| *force = point.force);
        Self { friction: manifold.friction, torque: manifold.torque, normal }
    }

    fn restore(&self, manifold: &mut Manifold) {
        (manifold.friction, manifold.torque) = (self.friction, self.torque);
        manifold.points.iter_mut().zip(self.normal).for_each(|(point, force)| point.force = force);
    }
}

/// A pair's state before the first step of a frame.
pub(super) enum SavedState {
    Whole(Box<Pair>),
    /// A pair that no step updated changes only in its forces.
    Forces(SmallVec<[ManifoldForces; 1]>),
}

/// What `PairSet::finish` leaves.
pub struct ReturnedPairs {
    pub(super) pairs: Vec<LentPair>,
    pub(super) saved: Vec<(usize, SavedState)>,
    /// The fat AABBs that grew, by slot.
    pub grown: Vec<(usize, Aabb)>,
}

#[derive(Clone, Copy)]
struct LoggedPair {
    index: u32,
    owner: u32,
    is_close: bool,
    is_undone: bool,
}

/// What a set of islands did to its pairs.
pub struct PairLog {
    pairs: Vec<LoggedPair>,
    /// Each is for the pair at that position in `pairs`.
    saved: Vec<(usize, SavedState)>,
}

impl PairLog {
    /// The pairs that may have begun or ceased to touch.
    pub fn close_pairs(&self) -> impl Iterator<Item = usize> {
        self.pairs.iter().filter(|pair| pair.is_close && !pair.is_undone).map(|pair| pair.index as usize)
    }
}

impl Collisions {
    /// If a pair is sure to stay apart while its volumes `travel` so far in all, returns the sum of their motion bounds
    /// at which it could touch. Its island then leaves it where it is, and borrows it only if they reach that sum.
    #[inline(always)]
    pub fn cached_contact_bound(&self, pair: usize, travel: f64) -> Option<f64> {
        let entry = &self.pairs[pair];
        self.separations.contact_bound(&entry.separation, entry.slots, travel)
    }

    /// Moves a pair out, for the island of the volume in the slot `owner`.
    #[inline]
    pub fn lend(&mut self, pair: usize, owner: usize) -> LentPair {
        LentPair::new(Some(pair as u32), self.pairs[pair].take(), owner)
    }

    /// Puts the pairs back, and adds those that the island made.
    pub fn take_back(&mut self, ReturnedPairs { pairs, saved, .. }: ReturnedPairs) -> PairLog {
        let log = |LentPair { entry, index, owner, is_close, .. }| {
            let index = match index {
                Some(index) => {
                    self.pairs[index as usize] = entry;
                    index
                }
                None => self.insert_pair(entry) as u32,
            };
            LoggedPair { index, owner, is_close, is_undone: false }
        };
        PairLog { pairs: pairs.into_iter().map(log).collect(), saved }
    }

    /// Undoes the frame for the pairs of the owners that are `chosen` by their slots.
    pub fn roll_back(&mut self, log: &mut PairLog, chosen: impl Fn(usize) -> bool) {
        log.pairs.iter_mut().for_each(|pair| pair.is_undone |= chosen(pair.owner as usize));
        for (position, saved) in log.saved.extract_if(.., |(position, _)| log.pairs[*position].is_undone) {
            let pair = &mut self[log.pairs[position].index as usize];
            match saved {
                SavedState::Whole(whole) => *pair = Pair { list_indices: pair.list_indices, ..*whole },
                SavedState::Forces(forces) => {
                    forces.iter().zip(&mut pair.manifolds).for_each(|(forces, manifold)| forces.restore(manifold))
                }
            }
        }
    }

    /// Whether a pair can have touched, if its volumes travelled so far in all from their poses in the world.
    pub fn may_have_touched(&self, index: usize, travel: f64, world: &World) -> bool {
        let (pair, poses) = (&self[index], WorldPoses(world));
        let reach = travel + tuning::NEAR_DISTANCE * pair.slop();
        pair.response != Response::None
            && self.query(index, &poses).find_manifolds(&pair.slots.map(|slot| poses.pose(slot)), reach).1 <= reach
    }
}
