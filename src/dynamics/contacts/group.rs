//! Contacts that one thread solves.
//!
//! Manifolds are coloured so that no two of a colour share a moving body, and each colour is packed into batches of eight.

use super::super::body::Body;
use super::batch::{Batch, Given, Pass, Spring};
use super::lane;
use crate::collision::Collisions;
use crate::math::Vec3;
use crate::simd::{level, prefetch_start};
use crate::wide::{LANES, Lanes};
use fearless_simd::dispatch;

/// A body with more manifolds than this gets a batch of its own for each further one.
const COLORS: usize = 64;
/// Up to this many batches, all that they need stays in the cache.
const FITS_CACHE: usize = 128;

#[derive(Clone, Copy)]
pub struct Seat {
    batch: u32,
    lane: u8,
}

#[derive(Clone, Copy, Default)]
pub struct Source {
    pub pair: u32,
    pub manifold: u32,
}

/// Who sits in a batch.
#[derive(Default)]
struct Seating {
    sources: [Source; LANES],
    bodies: [[u32; LANES]; 2],
    taken: u8,
    /// A bit for each lane that is to be written.
    outdated: u8,
    was_written: bool,
}

impl Seating {
    fn outdated(&self) -> impl Iterator<Item = (usize, Source)> {
        self.sources.into_iter().enumerate().filter(|(lane, _)| self.outdated >> lane & 1 == 1)
    }
}

#[derive(Clone, Copy)]
pub enum Round {
    Biased([Spring; 2]),
    Relaxed { is_first: bool, is_last: bool },
}

#[derive(Default)]
pub struct Group {
    seatings: Vec<Seating>,
    /// One for each seating, and spare ones.
    batches: Vec<Batch>,
    /// By colour, in the order in which they are solved.
    order: Vec<Vec<u32>>,
    /// The batches that still have free lanes: by colour, for manifolds of more than one point and of one.
    open: Vec<[Option<u32>; 2]>,
    /// The slots of its bodies, the world's first. The lists below go with it.
    pub members: Vec<usize>,
    /// A bit for each colour that the body has a manifold in.
    colors: Vec<u64>,
    /// What the warm start does to it, and what the last round did.
    pub pushes: Vec<Lanes>,
    pub changes: Vec<Lanes>,
    speeds: Vec<Lanes>,
    moves: Vec<Lanes>,
}

#[inline(always)]
fn pack(linear: Vec3, angular: Vec3) -> Lanes {
    let [x, y, z] = [linear.x as f32, linear.y as f32, linear.z as f32];
    Lanes([x, y, z, angular.x as f32, angular.y as f32, angular.z as f32, 0.0, 0.0])
}

impl Group {
    pub fn clear(&mut self, world: usize) {
        self.batches.truncate(2 * self.seatings.len());
        self.seatings.clear();
        self.order.resize(COLORS + 1, Vec::new());
        self.order.iter_mut().for_each(Vec::clear);
        self.open.clear();
        self.open.resize(COLORS, [None; 2]);
        self.members.clear();
        self.colors.clear();
        self.pushes.clear();
        self.admit(world);
    }

    /// Returns the body's number here.
    pub fn admit(&mut self, slot: usize) -> u32 {
        self.members.push(slot);
        self.colors.push(0);
        self.pushes.push(Lanes::default());
        self.members.len() as u32 - 1
    }

    pub fn new_seat(&mut self, source: Source, bodies: [u32; 2], is_dynamic: [bool; 2], is_single: bool) -> Seat {
        let moving = || (0..2).filter(|&side| is_dynamic[side]).map(|side| bodies[side] as usize);
        let taken = moving().fold(0, |taken, body| taken | self.colors[body]);
        // Scenery takes the last colours, so that it has the last word against whatever presses into it.
        let is_early = is_dynamic == [true; 2] || taken == u64::MAX;
        let color = if is_early { taken.trailing_ones() } else { 63 - taken.leading_ones() } as usize;
        moving().for_each(|body| self.colors[body] |= 1 << color.min(COLORS - 1));
        let open = self.open.get_mut(color).map(|open| &mut open[usize::from(is_single)]);
        let batch = open.as_ref().and_then(|open| **open).unwrap_or_else(|| {
            self.seatings.push(Seating::default());
            *self.order[color].push_mut(self.seatings.len() as u32 - 1)
        });
        let seating = &mut self.seatings[batch as usize];
        let (seat, lane) = (Seat { batch, lane: seating.taken }, usize::from(seating.taken));
        (seating.sources[lane], seating.bodies[0][lane], seating.bodies[1][lane]) = (source, bodies[0], bodies[1]);
        seating.taken += 1;
        open.into_iter().for_each(|open| *open = (lane + 1 < LANES).then_some(batch));
        self.renew(seat);
        seat
    }

    pub fn renew(&mut self, seat: Seat) {
        self.seatings[seat.batch as usize].outdated |= 1 << seat.lane;
    }

    pub fn lane(&self, seat: Seat) -> (&Batch, usize) {
        (&self.batches[seat.batch as usize], seat.lane.into())
    }

    pub fn fill(&mut self, collisions: &Collisions, bodies: &[Body], step: f64) {
        self.batches.resize_with(self.batches.len().max(self.seatings.len()), Batch::default);
        let is_large = self.seatings.len() > FITS_CACHE;
        for index in 0..self.seatings.len() {
            // The pairs lie all over the memory, and each leads on to its manifolds and bodies.
            if let Some([_, near, far]) = self.seatings.get(index..index + 3).filter(|_| is_large) {
                far.outdated().for_each(|(_, source)| collisions.prefetch(source.pair as usize));
                for pair in near.outdated().map(|(_, source)| &collisions[source.pair as usize]) {
                    pair.prefetch();
                    pair.slots.into_iter().for_each(|slot| prefetch_start(&bodies[slot]));
                }
            }
            let (batch, seating) = (&mut self.batches[index], &mut self.seatings[index]);
            if seating.outdated == 0 {
                continue;
            }
            if !std::mem::replace(&mut seating.was_written, true) {
                batch.given = Given::default();
            }
            batch.given.bodies = seating.bodies;
            seating.outdated().for_each(|(lane, source)| lane::write(batch, lane, source, collisions, bodies, step));
            seating.outdated = 0;
            dispatch!(level(), simd => batch.derive(simd));
        }
    }

    pub fn scale_impulses(&mut self, factor: f32) {
        self.batches.iter_mut().take(self.seatings.len()).for_each(|batch| batch.scale_impulses(factor));
    }

    pub fn warm_start(&mut self) {
        let Self { batches, seatings, pushes, .. } = self;
        pushes.fill(Lanes::default());
        dispatch!(level(), simd => for batch in &mut batches[..seatings.len()] {
            batch.warm_start(simd, pushes);
        });
    }

    /// Leaves the result in `changes`.
    pub fn solve(&mut self, bodies: &[Body], round: Round, step: f64) {
        let Self { batches, order, members, speeds, moves, changes, .. } = self;
        let members = || members.iter().map(|&slot| &bodies[slot]);
        changes.clear();
        changes.extend(members().map(|body| pack(body.speed, body.spin)));
        speeds.clone_from(changes);
        let (pass, tallies) = match round {
            Round::Biased(springs) => (Pass::Biased(springs), false),
            Round::Relaxed { is_first, is_last } => {
                moves.clear();
                moves.extend(members().filter(|_| is_first).map(|body| pack(body.shift, body.turn)));
                (Pass::Relaxed(is_first.then_some(moves)), is_last)
            }
        };
        let (step_rate, is_large) = ((1.0 / step) as f32, self.seatings.len() > FITS_CACHE);
        dispatch!(level(), simd => {
            for color in order.iter() {
                for (place, &batch) in color.iter().enumerate() {
                    color.get(place + 1).filter(|_| is_large).into_iter().for_each(|&next| batches[next as usize].prefetch());
                    batches[batch as usize].solve(simd, speeds, pass, step_rate);
                    if tallies {
                        batches[batch as usize].tally(simd);
                    }
                }
            }
            for (change, speed) in changes.iter_mut().zip(speeds.iter()) {
                change.store(speed.load(simd) - change.load(simd));
            }
        });
    }
}
