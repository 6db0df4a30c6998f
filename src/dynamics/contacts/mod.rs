//! The solver for resting contacts. It works in f32, on increments to the bodies' f64 speeds.
//!
//! A large scene is cut into regions, whose inner contacts are solved side by side after those between them. The cuts
//! depend on the scene alone, and not on the number of threads.

mod batch;
mod group;
mod lane;
mod twist;

use super::body::Body;
use crate::collision::Pair;
use crate::math::Vec3;
use crate::parallel;
use crate::wide::Lanes;
use batch::Spring;
use group::{Group, Round, Seat, Source};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::f64::consts::TAU;

/// The springs swing through this part of a turn in a step: 30 Hz at 240 steps a second.
const TURNS_PER_STEP: f64 = 0.125;
const DAMPING_RATIO: f64 = 10.0;
/// More awake bodies than this are cut in two.
const LARGEST_REGION: usize = 1500;
/// The group that takes whatever lies in no one region.
const SHARED: usize = 0;

#[derive(Clone, Copy, Default)]
struct Home {
    region: u32,
    /// Its number in the shared group and in its region's. Zero, the world's, where it is no member.
    numbers: [u32; 2],
}

/// What the solver must know of a pair to give it seats.
#[derive(Clone, Copy)]
pub struct Claim {
    /// The bodies that move, and which of them give way.
    movers: [Option<u32>; 2],
    is_dynamic: [bool; 2],
    manifolds: u8,
    /// A bit for each manifold of one point.
    singles: u32,
}

impl Claim {
    pub fn of(pair: &Pair, bodies: &[Body]) -> Self {
        let manifolds = if pair.is_resting() { &pair.manifolds[..] } else { &[] };
        let mover = |slot: usize| (bodies[slot].is_dynamic() || bodies[slot].is_driven).then_some(slot as u32);
        Self {
            movers: crate::math::both(pair.slots, mover),
            is_dynamic: crate::math::both(pair.slots, |slot| bodies[slot].is_dynamic()),
            manifolds: manifolds.len() as u8,
            singles: manifolds.iter().rfold(0, |bits, manifold| bits << 1 | u32::from(manifold.points.len() == 1)),
        }
    }
}

/// Memory that is kept from frame to frame only to save allocating it.
#[derive(Default)]
pub struct ContactSolver {
    groups: Vec<Group>,
    homes: Vec<Home>,
    /// For each pair, its group and a seat for each of its manifolds.
    seats: Vec<(u32, SmallVec<[Seat; 2]>)>,
    seated_pairs: Vec<usize>,
    step: f64,
}

impl Clone for ContactSolver {
    fn clone(&self) -> Self {
        Self::default()
    }
}

fn add_to(body: &mut Body, Lanes(change): &Lanes, factor: f64) {
    let change = |index: usize| f64::from(change[index]) * factor;
    let linear = |axis: usize| if body.inverse_mass[axis] > 0.0 { change(axis) } else { 0.0 };
    body.speed += Vec3::new(linear(0), linear(1), linear(2));
    body.spin += Vec3::new(change(3), change(4), change(5));
}

/// Halves the bodies along their longest extent until the parts are small enough, and numbers those from `last` + 1.
fn cut(places: &mut [([f32; 3], u32)], homes: &mut [Home], last: &mut u32) {
    if places.len() <= LARGEST_REGION {
        *last += 1;
        return places.iter().for_each(|&(_, slot)| homes[slot as usize].region = *last);
    }
    let extent = |axis: usize| {
        let along = || places.iter().step_by(7).map(|(place, _)| place[axis]);
        along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min)
    };
    let axis = (0..3).max_by(|&a, &b| extent(a).total_cmp(&extent(b))).unwrap_or(0);
    let middle = places.len() / 2;
    places.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let halves = places.split_at_mut(middle);
    [halves.0, halves.1].into_iter().for_each(|half| cut(half, homes, last));
}

impl ContactSolver {
    /// The last of the bodies is the world, which fills empty lanes.
    pub fn begin(&mut self, bodies: &[Body], awake: &[usize], step: f64) {
        self.seated_pairs.drain(..).for_each(|pair| self.seats[pair].1.clear());
        self.homes.clear();
        self.homes.resize(bodies.len(), Home::default());
        let mut regions = 0;
        if awake.len() > LARGEST_REGION {
            let mut places = parallel::map(awake, |&slot| (bodies[slot].position.cast().into(), slot as u32));
            cut(&mut places, &mut self.homes, &mut regions);
        }
        self.groups.resize_with(regions as usize + 1, Group::default);
        self.groups.iter_mut().for_each(|group| group.clear(bodies.len() - 1));
        self.step = step;
    }

    pub fn is_empty(&self) -> bool {
        self.seated_pairs.is_empty()
    }

    pub fn holds(&self, body: usize) -> bool {
        self.homes[body].numbers != [0; 2]
    }

    pub fn set_step(&mut self, step: f64) {
        let factor = (step / std::mem::replace(&mut self.step, step)) as f32;
        self.groups.iter_mut().for_each(|group| group.scale_impulses(factor));
    }

    /// Asks for a pair's manifolds to take the place of any that it had, at the next [`Self::fill`].
    pub fn seat(&mut self, pair: usize, claim: &Claim) {
        if self.seats.len() <= pair {
            self.seats.resize(pair + 1, Default::default());
        }
        let (group, seats) = &mut self.seats[pair];
        if seats.is_empty() && claim.manifolds > 0 {
            self.seated_pairs.push(pair);
            let regions = claim.movers.iter().flatten().map(|&slot| self.homes[slot as usize].region);
            *group = regions.reduce(|a, b| if a == b { a } else { SHARED as u32 }).unwrap_or(SHARED as u32);
        }
        let is_regional = usize::from(*group as usize != SHARED);
        let Some(group) = self.groups.get_mut(*group as usize) else { return };
        seats.iter().for_each(|&seat| group.renew(seat));
        for manifold in seats.len()..claim.manifolds.into() {
            let numbers = crate::math::both(claim.movers, |mover| {
                let Some(slot) = mover else { return 0 };
                let number = &mut self.homes[slot as usize].numbers[is_regional];
                if *number == 0 {
                    *number = group.admit(slot as usize);
                }
                *number
            });
            let source = Source { pair: pair as u32, manifold: manifold as u32 };
            seats.push(group.new_seat(source, numbers, claim.is_dynamic, claim.singles >> manifold & 1 == 1));
        }
    }

    fn in_each_group(&mut self, work: impl Fn(&mut Group) + Sync + Send) {
        match &mut self.groups[..] {
            [only] => work(only),
            groups => groups.par_iter_mut().with_max_len(1).for_each(work),
        }
    }

    /// Takes in the manifolds that were seated since the last time.
    pub fn fill(&mut self, collisions: &crate::collision::Collisions, bodies: &[Body]) {
        let step = self.step;
        self.in_each_group(|group| group.fill(collisions, bodies, step));
    }

    /// Writes a pair's forces and separations back to its manifolds, and notes its touch as of `time`. It must be seated
    /// anew before it is read again.
    pub fn read_back(&self, index: usize, pair: &mut Pair, time: f64) {
        let Some((group, seats)) = self.seats.get(index) else { return };
        for (number, &seat) in seats.iter().enumerate().take(pair.manifolds.len()) {
            let (batch, lane) = self.groups[*group as usize].lane(seat);
            let total = lane::read(batch, lane, &mut pair.manifolds[number], self.step);
            if total > 0.0 {
                pair.note_touch(time, pair.manifolds[number].centre, pair.manifolds[number].normal, total);
            }
        }
    }

    /// In ascending order.
    pub fn seated_pairs(&mut self) -> Vec<usize> {
        self.seated_pairs.sort();
        self.seated_pairs.clone()
    }

    /// Works out what the last step's impulses do to each body. Each half of the step then applies half of that.
    pub fn warm_start(&mut self) {
        self.in_each_group(Group::warm_start);
    }

    #[inline]
    pub fn push_half(&self, slot: usize, body: &mut Body) {
        let Home { region, numbers } = self.homes[slot];
        for (group, number) in [(SHARED, numbers[0]), (region as usize, numbers[1])] {
            if number != 0 {
                add_to(body, &self.groups[group].pushes[number as usize], 0.5);
            }
        }
    }

    /// `awake` ascends.
    pub fn solve_biased(&mut self, bodies: &mut [Body], awake: &[usize]) {
        let spring = |turns: f64| {
            let phase = TAU * turns;
            let stiffness = phase * (2.0 * DAMPING_RATIO + phase);
            Spring {
                bias_rate: (phase / (2.0 * DAMPING_RATIO + phase) / self.step) as f32,
                mass_scale: (stiffness / (1.0 + stiffness)) as f32,
                impulse_scale: (1.0 / (1.0 + stiffness)) as f32,
            }
        };
        self.solve(bodies, awake, Round::Biased([spring(TURNS_PER_STEP), spring(2.0 * TURNS_PER_STEP)]));
    }

    /// The first pass after a drift takes in how the bodies moved; the last of a step adds up its impulses.
    pub fn relax(&mut self, bodies: &mut [Body], awake: &[usize], is_first: bool, is_last: bool) {
        self.solve(bodies, awake, Round::Relaxed { is_first, is_last });
    }

    fn solve(&mut self, bodies: &mut [Body], awake: &[usize], round: Round) {
        let Some((shared, regions)) = self.groups.split_first_mut() else { return };
        shared.solve(bodies, round, self.step);
        shared
            .members
            .iter()
            .zip(&shared.changes)
            .skip(1)
            .for_each(|(&slot, change)| add_to(&mut bodies[slot], change, 1.0));
        if !regions.is_empty() {
            regions.par_iter_mut().with_max_len(1).for_each(|region| region.solve(bodies, round, self.step));
            parallel::map_chosen(bodies, awake, |place, body| {
                if let Home { region: region @ 1.., numbers: [_, number @ (1..)] } = self.homes[awake[place]] {
                    add_to(body, &regions[region as usize - 1].changes[number as usize], 1.0);
                }
            });
        }
    }
}
