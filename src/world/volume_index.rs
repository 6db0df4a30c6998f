//! [`VolumeIndex`] finds the volumes along a ray or within a box, by a scan or through a bounding volume hierarchy (BVH).
//!
//! A BVH is dear to build and to update. So the index keeps an account of what one would have saved, builds it once the
//! queries have paid for it, and drops it when the volumes change too often. `ray.rs` and `queries.rs` in `collision` use it.

use super::Store;
use crate::base::locked::Locked;
use crate::base::math::Vec3;
use crate::geometry::{Aabb, Decomposition, to_parry};
use parry3d_f64::bounding_volume::BoundingVolume;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use parry3d_f64::query::{Ray, RayCast};
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::MutexGuard;

/// With fewer slots than this, a scan is as quick as a BVH.
const MIN_SLOTS: usize = 32;
/// The cost of one volume in building a BVH, as a multiple of its cost in a scan.
const BUILD_COST: u64 = 32;
/// The cost of following one write, in the same unit.
const UPDATE_COST: u64 = 24;
/// In metres. A box that reaches farther stays outside the BVH, whose arithmetic it could overflow.
const MAX_COORDINATE: f64 = 1e30;
/// Boxes are grown by this fraction of the coordinates involved, which covers the rounding of a hit.
const ROUNDING_MARGIN: f64 = 1e-12;

/// Where a query can find a volume.
pub enum VolumeBounds {
    Nowhere,
    Within(Aabb),
    Anywhere,
}

/// A cache, which changes no result. A clone starts empty.
#[derive(Debug, Default)]
pub struct VolumeIndex(Locked<State>);

impl Clone for VolumeIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Debug, Default)]
struct State {
    tree: Option<Tree>,
    /// What the tree's boxes were made for.
    decomposition: Option<Decomposition>,
    /// The version of the store at the last query.
    version: u64,
    /// The cost of scanning for the recent queries, less that of following the writes between them.
    savings: u64,
}

#[derive(Debug, Default)]
struct Tree {
    /// Its leaves are numbered by slot.
    bvh: Bvh,
    unbounded: BTreeSet<usize>,
    /// How many slots have been updated since it was built. Each update makes it a little worse.
    updates: usize,
}

impl VolumeIndex {
    /// Visits, in any order, every slot whose volume may be the first along a ray or tie with the first. `visit` returns
    /// the distance of the nearest hit so far. `bounds` must depend on nothing but the volume and the `decomposition`.
    pub fn search<T>(
        &self,
        volumes: &Store<T>,
        decomposition: Decomposition,
        bounds: impl Fn(&T) -> VolumeBounds,
        [from, direction]: [Vec3; 2],
        mut visit: impl FnMut(usize) -> f64,
    ) {
        match &self.caught_up(volumes, decomposition, bounds).tree {
            Some(tree) => tree.search(from, direction, visit),
            None => (0..volumes.slot_count()).for_each(|slot| _ = visit(slot)),
        }
    }

    /// Visits, in any order, every slot whose volume may overlap `aabb`, and perhaps some more.
    pub fn within<T>(
        &self,
        volumes: &Store<T>,
        decomposition: Decomposition,
        bounds: impl Fn(&T) -> VolumeBounds,
        aabb: &Aabb,
        visit: impl FnMut(usize),
    ) {
        match &self.caught_up(volumes, decomposition, bounds).tree {
            Some(tree) => {
                let aabb = aabb.to_parry();
                tree.bvh
                    .intersect_aabb(&aabb)
                    .map(|slot| slot as usize)
                    .chain(tree.unbounded.iter().copied())
                    .for_each(visit)
            }
            None => (0..volumes.slot_count()).for_each(visit),
        }
    }

    fn caught_up<T>(
        &self,
        volumes: &Store<T>,
        decomposition: Decomposition,
        bounds: impl Fn(&T) -> VolumeBounds,
    ) -> MutexGuard<'_, State> {
        let mut state = self.0.lock();
        if state.decomposition.replace(decomposition) != Some(decomposition) {
            state.tree = None;
        }
        state.catch_up(volumes, |slot| match volumes.at(slot).map(|(_, volume)| bounds(volume)) {
            Some(VolumeBounds::Within(aabb)) => padded(aabb),
            other => other.unwrap_or(VolumeBounds::Nowhere),
        });
        state
    }

    #[cfg(test)]
    pub fn has_tree(&self) -> bool {
        self.0.lock().tree.is_some()
    }
}

fn padded(aabb: Aabb) -> VolumeBounds {
    if aabb.min.iter().chain(&aabb.max).all(|coordinate| coordinate.abs() < MAX_COORDINATE) {
        VolumeBounds::Within(aabb.grown(ROUNDING_MARGIN * aabb.min.amax().max(aabb.max.amax())))
    } else {
        VolumeBounds::Anywhere
    }
}

impl State {
    /// Leaves a tree that is up to date, or none.
    fn catch_up<T>(&mut self, volumes: &Store<T>, bounds: impl Fn(usize) -> VolumeBounds) {
        let (count, log) = (volumes.slot_count(), volumes.write_log());
        let last_version = std::mem::replace(&mut self.version, log.version());
        let savings = (self.savings + count as u64).checked_sub(UPDATE_COST * (self.version - last_version));
        let build_cost = BUILD_COST * count as u64;
        self.savings = savings.unwrap_or(0).min(build_cost);
        let Some(written) = log.since(last_version).filter(|_| savings.is_some() && count >= MIN_SLOTS) else {
            self.tree = None;
            return;
        };
        let Some(tree) = &mut self.tree else {
            self.tree = (self.savings == build_cost).then(|| Tree::new(count, bounds));
            return;
        };
        let mut written: Vec<usize> = written.collect();
        written.sort_unstable();
        written.dedup();
        tree.updates += written.len();
        if tree.updates > count / 2 {
            *tree = Tree::new(count, bounds);
        } else {
            written.into_iter().for_each(|slot| tree.update(slot, bounds(slot)));
        }
    }
}

impl Tree {
    fn new(slot_count: usize, bounds: impl Fn(usize) -> VolumeBounds) -> Self {
        let (mut tree, mut leaves) = (Self::default(), Vec::new());
        for slot in 0..slot_count {
            match bounds(slot) {
                VolumeBounds::Within(aabb) => leaves.push((slot, aabb.to_parry())),
                other => tree.update(slot, other),
            }
        }
        // Given only one or two leaves, `from_iter` assumes that they are numbered from zero.
        if leaves.len() > 2 {
            tree.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        } else {
            leaves.into_iter().for_each(|(slot, aabb)| tree.bvh.insert(aabb, slot as u32));
        }
        tree
    }

    fn update(&mut self, slot: usize, bounds: VolumeBounds) {
        let leaf = slot as u32;
        match (self.bvh.leaf_node(leaf), &bounds) {
            (Some(old), VolumeBounds::Within(aabb)) if old.aabb() == aabb.to_parry() => return,
            (Some(_), _) => self.bvh.remove(leaf),
            (None, _) => _ = self.unbounded.remove(&slot),
        }
        match bounds {
            VolumeBounds::Nowhere => {}
            VolumeBounds::Within(aabb) => self.bvh.insert(aabb.to_parry(), leaf),
            VolumeBounds::Anywhere => _ = self.unbounded.insert(slot),
        }
    }

    fn search(&self, from: Vec3, direction: Vec3, mut visit: impl FnMut(usize) -> f64) {
        let nearest = Cell::new(self.unbounded.iter().fold(f64::MAX, |nearest, &slot| nearest.min(visit(slot))));
        let (ray, margin) = (Ray::new(to_parry(from), to_parry(direction)), ROUNDING_MARGIN * from.amax());
        let entry = |node: &BvhNode, _| {
            node.aabb().loosened(margin).cast_local_ray(&ray, nearest.get(), true).unwrap_or(f64::MAX)
        };
        // Every box is entered strictly before a hit within it, so none that holds a tie is passed over.
        let visit = RefCell::new(visit);
        self.bvh.find_best(f64::MAX, entry, |slot, _| {
            nearest.set(nearest.get().min(visit.borrow_mut()(slot as usize)));
            Some(nearest.get())
        });
    }
}
