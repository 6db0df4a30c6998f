//! [`ContactSolver`]: the solver for resting contacts, by sequential impulses with soft contacts and a warm start.
//!
//! A manifold gets a SIMD lane from `request_lanes`, and is copied into it by `prepare`. Each step then calls
//! `warm_start`, `solve_biased` before the drift and `relax` after it. The arithmetic is in `batch.rs`; it is done in
//! f32, on increments to the bodies' f64 velocities.
//!
//! A large scene is split into regions. The contacts between regions are solved first, and then those within each
//! region on all threads. The split depends on the scene alone, and not on the number of threads.

mod batch;
mod group;
mod lane;
mod wide_velocity;

use crate::base::math::Vec3;
use crate::base::parallel;
use crate::base::wide::Lanes;
use crate::collision::{Pair, PairSet};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{
    CONTACT_CYCLES_PER_STEP, CONTACT_DAMPING_RATIO, MAX_REGION_BODIES, REGION_SAMPLE_STRIDE,
    STATIC_CONTACT_FREQUENCY_FACTOR,
};
use batch::ContactSoftness;
use group::{ContactGroup, LaneRef, SolvePhase};
use lane::ManifoldRef;
use rayon::prelude::*;
use smallvec::SmallVec;
use std::f64::consts::TAU;
use std::sync::Mutex;

/// The index of the group for the contacts that lie within no single region. In a small scene it is the only group.
const SHARED: usize = 0;

/// The groups that a body belongs to.
#[derive(Clone, Copy, Default)]
struct BodyPartition {
    region: u32,
    /// Its index in the shared group and in its region's group. It is zero, the index of the world, where it is no
    /// member.
    indices: [u32; 2],
}

/// What the contact solver must know of a pair to give its manifolds lanes.
#[derive(Clone, Copy)]
pub struct ConstraintRequest {
    /// The two bodies, or `None` for a static one.
    movers: [Option<u32>; 2],
    is_dynamic: [bool; 2],
    manifolds: u8,
    /// A bit for each manifold of one point.
    singles: u32,
}

impl ConstraintRequest {
    pub fn has_manifolds(&self) -> bool {
        self.manifolds > 0
    }

    pub fn of(pair: &Pair, own: [usize; 2], bodies: &[Body]) -> Self {
        let manifolds = if pair.is_resting() { &pair.manifolds[..] } else { &[] };
        let mover = |index: usize| (bodies[index].is_dynamic() || bodies[index].is_kinematic).then_some(index as u32);
        Self {
            movers: crate::base::math::map_pair(own, mover),
            is_dynamic: crate::base::math::map_pair(own, |index| bodies[index].is_dynamic()),
            manifolds: manifolds.len() as u8,
            singles: manifolds.iter().rfold(0, |bits, manifold| bits << 1 | u32::from(manifold.points.len() == 1)),
        }
    }
}

/// The contacts of one island in one frame.
#[derive(Default)]
pub struct ContactSolver {
    groups: Vec<ContactGroup>,
    partitions: Vec<BodyPartition>,
    /// For each pair, its group and a lane for each of its manifolds.
    lanes: Vec<(u32, SmallVec<[LaneRef; 2]>)>,
    solved_pairs: Vec<usize>,
    step: f64,
}

/// Keeps solvers between uses only for the sake of their memory, so a clone starts empty.
#[derive(Default)]
pub struct ContactSolverPool(Mutex<Vec<ContactSolver>>);

impl Clone for ContactSolverPool {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl ContactSolverPool {
    /// A solver for so many bodies. One with regions is kept for an island that needs them.
    pub fn take(&self, body_count: usize) -> ContactSolver {
        let Ok(mut spare) = self.0.lock() else { return ContactSolver::default() };
        let fitting = spare.iter().rposition(|solver| (solver.groups.len() > 1) == (body_count > MAX_REGION_BODIES));
        fitting.map(|index| spare.remove(index)).unwrap_or_default()
    }

    pub fn put_back(&self, solver: ContactSolver) {
        let Ok(mut spare) = self.0.lock() else { return };
        spare.push(solver);
        if spare.len() > 2 * rayon::current_num_threads() + 1 {
            spare.remove(0);
        }
    }
}

fn add_to(body: &mut Body, Lanes(change): &Lanes, factor: f64) {
    let change = |index: usize| f64::from(change[index]) * factor;
    let linear = |axis: usize| if body.inv_mass[axis] > 0.0 { change(axis) } else { 0.0 };
    body.velocity += Vec3::new(linear(0), linear(1), linear(2));
    body.angular_velocity += Vec3::new(change(3), change(4), change(5));
}

/// Halves the bodies along their longest extent until the parts are small enough, and numbers these regions from `last`
/// + 1.
fn split_into_regions(positions: &mut [([f32; 3], u32)], partitions: &mut [BodyPartition], last: &mut u32) {
    if positions.len() <= MAX_REGION_BODIES {
        *last += 1;
        return positions.iter().for_each(|&(_, index)| partitions[index as usize].region = *last);
    }
    let extent = |axis: usize| {
        let along = || positions.iter().step_by(REGION_SAMPLE_STRIDE).map(|(position, _)| position[axis]);
        along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min)
    };
    let axis = (0..3).max_by(|&a, &b| extent(a).total_cmp(&extent(b))).unwrap_or(0);
    let middle = positions.len() / 2;
    positions.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let halves = positions.split_at_mut(middle);
    [halves.0, halves.1].into_iter().for_each(|half| split_into_regions(half, partitions, last));
}

impl ContactSolver {
    /// Starts a frame with no contacts. The body after the members must be the world, which fills the empty lanes.
    pub fn begin(&mut self, bodies: &[Body], members: &[usize], step: f64) {
        self.solved_pairs.drain(..).for_each(|pair| self.lanes[pair].1.clear());
        self.partitions.clear();
        self.partitions.resize(bodies.len(), BodyPartition::default());
        let mut regions = 0;
        if members.len() > MAX_REGION_BODIES {
            let mut positions = parallel::map(members, |&index| (bodies[index].position.cast().into(), index as u32));
            split_into_regions(&mut positions, &mut self.partitions, &mut regions);
        }
        self.groups.resize_with(regions as usize + 1, ContactGroup::default);
        self.groups.iter_mut().for_each(|group| group.clear(members.len()));
        self.step = step;
    }

    pub fn is_empty(&self) -> bool {
        self.solved_pairs.is_empty()
    }

    pub fn has_contacts(&self, body: usize) -> bool {
        self.partitions[body].indices != [0; 2]
    }

    pub fn set_step(&mut self, step: f64) {
        let factor = (step / std::mem::replace(&mut self.step, step)) as f32;
        self.groups.iter_mut().for_each(|group| group.scale_impulses(factor));
    }

    /// Reserves lanes for a pair's manifolds. They replace any that it had at the next [`Self::prepare`].
    pub fn request_lanes(&mut self, pair: usize, request: &ConstraintRequest) {
        if self.lanes.len() <= pair {
            self.lanes.resize(pair + 1, Default::default());
        }
        // A kinematic body may have joined the island since the frame began.
        let count =
            request.movers.iter().flatten().map(|&index| index as usize + 1).fold(self.partitions.len(), usize::max);
        self.partitions.resize(count, BodyPartition::default());
        let (group, lanes) = &mut self.lanes[pair];
        if lanes.is_empty() && request.manifolds > 0 {
            self.solved_pairs.push(pair);
            let regions = request.movers.iter().flatten().map(|&index| self.partitions[index as usize].region);
            *group = regions.reduce(|a, b| if a == b { a } else { SHARED as u32 }).unwrap_or(SHARED as u32);
        }
        let is_regional = usize::from(*group as usize != SHARED);
        let Some(group) = self.groups.get_mut(*group as usize) else { return };
        lanes.iter().for_each(|&lane_ref| group.mark_outdated(lane_ref));
        for manifold in lanes.len()..request.manifolds.into() {
            let indices = crate::base::math::map_pair(request.movers, |mover| {
                let Some(index) = mover else { return 0 };
                let number = &mut self.partitions[index as usize].indices[is_regional];
                if *number == 0 {
                    *number = group.add_body(index as usize);
                }
                *number
            });
            let source = ManifoldRef { pair: pair as u32, manifold: manifold as u32 };
            lanes.push(group.allocate_lane(source, indices, request.is_dynamic, request.singles >> manifold & 1 == 1));
        }
    }

    fn in_each_group(&mut self, work: impl Fn(&mut ContactGroup) + Sync + Send) {
        match &mut self.groups[..] {
            [only] => work(only),
            groups => groups.par_iter_mut().with_max_len(1).for_each(work),
        }
    }

    /// Copies the manifolds that were requested since the last call into their lanes.
    pub fn prepare(&mut self, pairs: &PairSet, bodies: &[Body]) {
        let step = self.step;
        self.in_each_group(|group| group.prepare(pairs, bodies, step));
    }

    /// Writes a pair's forces and separations back to its manifolds, and records its touch as of `time`. Its lanes must
    /// be requested again before the next call, or the touch would count twice.
    pub fn store_impulses(&self, index: usize, pair: &mut Pair, time: f64) {
        let Some((group, lanes)) = self.lanes.get(index) else { return };
        for (number, &lane_ref) in lanes.iter().enumerate().take(pair.manifolds.len()) {
            let (batch, lane) = self.groups[*group as usize].lane(lane_ref);
            let total = lane::read(batch, lane, &mut pair.manifolds[number], self.step);
            if total > 0.0 {
                pair.record_touch(time, pair.manifolds[number].center, pair.manifolds[number].normal, total);
            }
        }
    }

    /// The pairs that have lanes, in ascending order.
    pub fn solved_pairs(&mut self) -> Vec<usize> {
        self.solved_pairs.sort();
        self.solved_pairs.clone()
    }

    /// Computes the warm start: what the last step's impulses would do to each body. Each half of the step applies half
    /// of it.
    pub fn warm_start(&mut self) {
        self.in_each_group(ContactGroup::warm_start);
    }

    #[inline]
    pub fn apply_half_warm_start(&self, index: usize, body: &mut Body) {
        let BodyPartition { region, indices } = self.partitions[index];
        for (group, number) in [(SHARED, indices[0]), (region as usize, indices[1])] {
            if number != 0 {
                add_to(body, &self.groups[group].warm_start_changes[number as usize], 0.5);
            }
        }
    }

    /// Solves the contacts as damped springs that push overlaps out.
    pub fn solve_biased(&mut self, bodies: &mut [Body], members: &[usize]) {
        let spring = |cycles: f64| {
            let phase = TAU * cycles;
            let stiffness = phase * (2.0 * CONTACT_DAMPING_RATIO + phase);
            ContactSoftness {
                bias_rate: (phase / (2.0 * CONTACT_DAMPING_RATIO + phase) / self.step) as f32,
                mass_scale: (stiffness / (1.0 + stiffness)) as f32,
                impulse_scale: (1.0 / (1.0 + stiffness)) as f32,
            }
        };
        self.solve(
            bodies,
            members,
            SolvePhase::Biased([
                spring(CONTACT_CYCLES_PER_STEP),
                spring(STATIC_CONTACT_FREQUENCY_FACTOR * CONTACT_CYCLES_PER_STEP),
            ]),
        );
    }

    /// Solves the contacts after the drift, without the springs and with friction. The first pass of a step updates the
    /// separations from how the bodies moved, and the last adds up the step's impulses.
    pub fn relax(&mut self, bodies: &mut [Body], members: &[usize], is_first: bool, is_last: bool) {
        self.solve(bodies, members, SolvePhase::Relaxed { is_first, is_last });
    }

    /// Adds up the step's impulses, where no pass was told that it is the last.
    pub fn accumulate_impulses(&mut self) {
        self.in_each_group(ContactGroup::accumulate_impulses);
    }

    /// A bound on how much the last pass changed the velocity of any point of a member.
    pub fn last_change(&self, member: usize, body: &Body) -> f64 {
        let BodyPartition { region, indices } = self.partitions[member];
        let own = [(SHARED, indices[0]), (region as usize, indices[1])].into_iter().filter(|&(_, number)| number != 0);
        let size = |(group, number): (usize, u32)| {
            let [x, y, z, u, v, w, ..] =
                self.groups[group].changes[number as usize].0.map(|change| f64::from(change.abs()));
            x + y + z + (u + v + w) * body.angular_extent
        };
        own.map(size).sum()
    }

    fn solve(&mut self, bodies: &mut [Body], members: &[usize], phase: SolvePhase) {
        let Some((shared, regions)) = self.groups.split_first_mut() else { return };
        shared.solve(bodies, phase, self.step);
        shared
            .members
            .iter()
            .zip(&shared.changes)
            .skip(1)
            .for_each(|(&index, change)| add_to(&mut bodies[index], change, 1.0));
        if !regions.is_empty() {
            regions.par_iter_mut().with_max_len(1).for_each(|region| region.solve(bodies, phase, self.step));
            parallel::map_selected(bodies, members, |index, body| {
                if let BodyPartition { region: region @ 1.., indices: [_, number @ (1..)] } = self.partitions[index] {
                    add_to(body, &regions[region as usize - 1].changes[number as usize], 1.0);
                }
            });
        }
    }
}
