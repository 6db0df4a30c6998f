//! [`ContactGroup`]: the contacts that one thread solves.
//!
//! The manifolds are graph coloured, so that no two of a colour share a dynamic body. Each colour is packed into
//! batches of eight, whose lanes can then be solved at once.

use super::batch::{BatchInput, BatchPass, ContactBatch, ContactSoftness};
use super::lane::{self, ManifoldRef};
use crate::base::math::Vec3;
use crate::base::parallel::Lead;
use crate::base::simd::{dispatch, level, prefetch_start};
use crate::base::wide::{LANES, Lanes};
use crate::collision::PairSet;
use crate::dynamics::rigid::Body;

/// One colour for each bit of a `u64`. A body with more manifolds than this gets a batch of its own for each further
/// one.
const MAX_COLORS: usize = 64;
/// Up to this many batches stay in the cache, and need no prefetching.
const MAX_CACHED_BATCHES: usize = 128;

#[derive(Clone, Copy)]
pub struct LaneRef {
    batch: u32,
    lane: u8,
}

/// Which manifolds and bodies occupy the lanes of a batch.
#[derive(Default)]
struct BatchLayout {
    sources: [ManifoldRef; LANES],
    bodies: [[u32; LANES]; 2],
    color: u8,
    taken: u8,
    /// A bit for each lane that is to be written.
    outdated: u8,
    was_written: bool,
}

impl BatchLayout {
    fn outdated(&self) -> impl Iterator<Item = (usize, ManifoldRef)> {
        self.sources.into_iter().enumerate().filter(|(lane, _)| self.outdated >> lane & 1 == 1)
    }
}

#[derive(Clone, Copy)]
pub enum SolvePhase {
    Biased([ContactSoftness; 2]),
    Relaxed { is_first: bool, is_last: bool },
}

#[derive(Default)]
pub struct ContactGroup {
    layouts: Vec<BatchLayout>,
    /// A batch for each layout, followed by spare ones.
    batches: Vec<ContactBatch>,
    /// The indices of the batches by colour, which is the order in which they are solved. Each body therefore meets its
    /// contacts in an order that does not depend on which others share their batches.
    order: Vec<u32>,
    /// For each colour, the batches that still have free lanes: one for manifolds of several points, and one for single
    /// points.
    open: Vec<[Option<u32>; 2]>,
    /// Its bodies, with the world's first. The lists below have an entry for each of them.
    pub members: Vec<usize>,
    /// A bit for each colour that the body has a manifold in.
    colors: Vec<u64>,
    /// The change in the body's velocities from the warm start.
    pub warm_start_changes: Vec<Lanes>,
    /// The change in the body's velocities from the last call of `solve`.
    pub changes: Vec<Lanes>,
    velocities: Vec<Lanes>,
    displacements: Vec<Lanes>,
}

#[inline(always)]
fn pack(linear: Vec3, angular: Vec3) -> Lanes {
    let [x, y, z] = [linear.x as f32, linear.y as f32, linear.z as f32];
    Lanes([x, y, z, angular.x as f32, angular.y as f32, angular.z as f32, 0.0, 0.0])
}

#[inline(always)]
fn prefetch_next(batches: &[ContactBatch], order: &[u32], index: usize) {
    if let Some(&next) = order.get(index + 1).filter(|_| order.len() > MAX_CACHED_BATCHES) {
        batches[next as usize].prefetch();
    }
}

impl ContactGroup {
    pub fn clear(&mut self, world: usize) {
        if !self.layouts.is_empty() {
            self.open.clear();
        }
        self.layouts.clear();
        self.order.clear();
        self.members.clear();
        self.colors.clear();
        self.warm_start_changes.clear();
        self.add_body(world);
    }

    /// Adds a body, and returns its index in this group.
    pub fn add_body(&mut self, body: usize) -> u32 {
        self.members.push(body);
        self.colors.push(0);
        self.warm_start_changes.push(Lanes::default());
        self.members.len() as u32 - 1
    }

    /// Gives a manifold a colour that its dynamic bodies do not have yet, and a free lane in a batch of that colour.
    pub fn allocate_lane(
        &mut self,
        source: ManifoldRef,
        bodies: [u32; 2],
        is_dynamic: [bool; 2],
        is_single: bool,
    ) -> LaneRef {
        let moving = || (0..2).filter(|&side| is_dynamic[side]).map(|side| bodies[side] as usize);
        let taken = moving().fold(0, |taken, body| taken | self.colors[body]);
        // Contacts with static bodies take the last colours. They are then solved last, and win against whatever
        // presses a body into a wall.
        let is_early = is_dynamic == [true; 2] || taken == u64::MAX;
        let color = if is_early { taken.trailing_ones() } else { 63 - taken.leading_ones() } as usize;
        moving().for_each(|body| self.colors[body] |= 1 << color.min(MAX_COLORS - 1));
        self.open.resize(MAX_COLORS, [None; 2]);
        let open = self.open.get_mut(color).map(|open| &mut open[usize::from(is_single)]);
        let batch = open.as_ref().and_then(|open| **open).unwrap_or_else(|| {
            self.layouts.push(BatchLayout { color: color as u8, ..BatchLayout::default() });
            self.layouts.len() as u32 - 1
        });
        let layout = &mut self.layouts[batch as usize];
        let (lane_ref, lane) = (LaneRef { batch, lane: layout.taken }, usize::from(layout.taken));
        (layout.sources[lane], layout.bodies[0][lane], layout.bodies[1][lane]) = (source, bodies[0], bodies[1]);
        layout.taken += 1;
        open.into_iter().for_each(|open| *open = (lane + 1 < LANES).then_some(batch));
        self.mark_outdated(lane_ref);
        lane_ref
    }

    pub fn mark_outdated(&mut self, lane_ref: LaneRef) {
        self.layouts[lane_ref.batch as usize].outdated |= 1 << lane_ref.lane;
    }

    pub fn lane(&self, lane_ref: LaneRef) -> (&ContactBatch, usize) {
        (&self.batches[lane_ref.batch as usize], lane_ref.lane.into())
    }

    pub fn prepare(&mut self, pairs: &PairSet, bodies: &[Body], step: f64) {
        if self.order.len() < self.layouts.len() {
            self.order.extend(self.order.len() as u32..self.layouts.len() as u32);
            self.order.sort_by_key(|&batch| self.layouts[batch as usize].color);
        }
        self.batches.resize_with(self.batches.len().max(self.layouts.len()), ContactBatch::default);
        let is_large = self.layouts.len() > MAX_CACHED_BATCHES;
        for index in 0..self.layouts.len() {
            // The pairs are scattered in memory, and each points to its manifolds and bodies, so they are prefetched in
            // two stages.
            if let Some([_, near, far]) = self.layouts.get(index..index + 3).filter(|_| is_large) {
                far.outdated().for_each(|(_, source)| pairs.prefetch(source.pair as usize, Lead::Far));
                for pair in near.outdated().map(|(_, source)| source.pair as usize) {
                    pairs.prefetch(pair, Lead::Near);
                    pairs.bodies_of(pair).into_iter().for_each(|body| prefetch_start(&bodies[body]));
                }
            }
            let (batch, layout) = (&mut self.batches[index], &mut self.layouts[index]);
            if layout.outdated == 0 {
                continue;
            }
            if !std::mem::replace(&mut layout.was_written, true) {
                batch.input = BatchInput::default();
            }
            batch.input.bodies = layout.bodies;
            layout.outdated().for_each(|(lane, source)| lane::write(batch, lane, source, pairs, bodies, step));
            layout.outdated = 0;
            dispatch!(level(), simd => batch.prepare(simd));
        }
    }

    pub fn scale_impulses(&mut self, factor: f32) {
        self.batches.iter_mut().take(self.layouts.len()).for_each(|batch| batch.scale_impulses(factor));
    }

    pub fn accumulate_impulses(&mut self) {
        let batches = &mut self.batches[..self.layouts.len()];
        dispatch!(level(), simd => for batch in batches.iter_mut() {
            batch.accumulate_impulses(simd);
        });
    }

    pub fn warm_start(&mut self) {
        let Self { batches, order, warm_start_changes, .. } = self;
        warm_start_changes.fill(Lanes::default());
        dispatch!(level(), simd => for (index, &batch) in order.iter().enumerate() {
            prefetch_next(batches, order, index);
            batches[batch as usize].warm_start(simd, warm_start_changes);
        });
    }

    /// Runs one pass over all batches, and leaves the result in `changes`.
    pub fn solve(&mut self, bodies: &[Body], phase: SolvePhase, step: f64) {
        let Self { batches, order, members, velocities, displacements, changes, .. } = self;
        let members = || members.iter().map(|&body| &bodies[body]);
        changes.clear();
        changes.extend(members().map(|body| pack(body.velocity, body.angular_velocity)));
        velocities.clone_from(changes);
        let (pass, accumulates) = match phase {
            SolvePhase::Biased(springs) => (BatchPass::Biased(springs), false),
            SolvePhase::Relaxed { is_first, is_last } => {
                displacements.clear();
                displacements
                    .extend(members().filter(|_| is_first).map(|body| pack(body.translation, body.rotation_vector)));
                (BatchPass::Relaxed(is_first.then_some(displacements)), is_last)
            }
        };
        let step_rate = (1.0 / step) as f32;
        dispatch!(level(), simd => {
            for (index, &batch) in order.iter().enumerate() {
                prefetch_next(batches, order, index);
                batches[batch as usize].solve(simd, velocities, pass, step_rate);
                if accumulates {
                    batches[batch as usize].accumulate_impulses(simd);
                }
            }
            for (change, velocity) in changes.iter_mut().zip(velocities.iter()) {
                change.store(velocity.load(simd) - change.load(simd));
            }
        });
    }
}
