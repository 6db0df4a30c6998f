//! The solver for resting contacts. It works in f32, on increments to the bodies' f64 speeds.
//!
//! Manifolds are coloured so that no two of a colour share a moving body, and each colour is packed into batches of eight.
//! The batches of one colour are independent of each other.

mod batch;
mod twist;

use super::body::Body;
use crate::collision::{Collisions, MAX_POINTS, Manifold, Pair, Response};
use crate::math::{Vec3, perpendiculars};
use crate::simd::level;
use crate::wide::{LANES, Lanes};
use batch::{Batch, Pass, Spring};
use fearless_simd::dispatch;
use smallvec::SmallVec;
use std::f64::consts::TAU;

/// The springs swing through this part of a turn in a step: 30 Hz at 240 steps a second.
const TURNS_PER_STEP: f64 = 0.125;
const DAMPING_RATIO: f64 = 10.0;
/// A body with more manifolds than this gets a batch of its own for each further one.
const COLORS: usize = 64;

#[derive(Clone, Copy)]
struct Seat {
    batch: u32,
    lane: u8,
}

/// The batch of a colour that still has free lanes, with how many are taken.
type OpenBatch = Option<(u32, u8)>;

/// Memory that is kept from frame to frame only to save allocating it.
#[derive(Default)]
pub struct ContactSolver {
    batches: Vec<Batch>,
    /// By colour, in the order in which they are solved.
    order: Vec<Vec<u32>>,
    /// By colour, for manifolds of one point and of more.
    open: Vec<[OpenBatch; 2]>,
    /// For each pair, one seat for each of its manifolds.
    seats: Vec<SmallVec<[Seat; 2]>>,
    seated_pairs: Vec<usize>,
    /// For each body, a bit for each colour that it has a manifold in.
    colors_of: Vec<u64>,
    /// The moving bodies that have any.
    members: Vec<usize>,
    /// The scenery that moves.
    driven: Vec<usize>,
    pushes: Vec<Lanes>,
    speeds: Vec<Lanes>,
    step: f64,
}

impl Clone for ContactSolver {
    fn clone(&self) -> Self {
        Self::default()
    }
}

fn pack(linear: Vec3, angular: Vec3) -> Lanes {
    let (linear, angular) = (linear.cast::<f32>(), angular.cast::<f32>());
    Lanes([linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, 0.0, 0.0])
}

fn add_to(body: &mut Body, change: impl Fn(usize) -> f64) {
    body.speed += Vec3::from_fn(|axis, _| if body.inverse_mass[axis] > 0.0 { change(axis) } else { 0.0 });
    body.spin += Vec3::from_fn(|axis, _| change(axis + 3));
}

impl ContactSolver {
    /// The last of the bodies is the world, which fills empty lanes.
    pub fn begin(&mut self, body_count: usize, driven: &[usize], step: f64) {
        self.driven = driven.to_vec();
        self.batches.clear();
        self.order.resize(COLORS + 1, Vec::new());
        self.order.iter_mut().for_each(Vec::clear);
        self.open = vec![[None; 2]; COLORS];
        self.seated_pairs.drain(..).for_each(|pair| self.seats[pair].clear());
        self.members.clear();
        self.colors_of.clear();
        self.colors_of.resize(body_count, 0);
        for values in [&mut self.pushes, &mut self.speeds] {
            values.clear();
            values.resize(body_count, Lanes::default());
        }
        self.step = step;
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn holds(&self, body: usize) -> bool {
        self.colors_of[body] != 0
    }

    pub fn set_step(&mut self, step: f64) {
        let factor = (step / std::mem::replace(&mut self.step, step)) as f32;
        self.batches.iter_mut().for_each(|batch| batch.scale_impulses(factor));
    }

    fn new_seat(&mut self, slots: [usize; 2], bodies: &[Body], is_single: bool) -> Seat {
        let moving = || slots.into_iter().filter(|&slot| bodies[slot].is_dynamic());
        let taken = moving().fold(0, |taken, slot| taken | self.colors_of[slot]);
        // Scenery takes the last colours, so that it has the last word against whatever presses into it.
        let color =
            if moving().count() == 2 || taken == u64::MAX { taken.trailing_ones() } else { 63 - taken.leading_ones() }
                as usize;
        for slot in moving() {
            self.members.extend((self.colors_of[slot] == 0).then_some(slot));
            self.colors_of[slot] |= 1 << color.min(COLORS - 1);
        }
        let open = self.open.get_mut(color).map(|open| &mut open[usize::from(is_single)]);
        let (batch, lane) = open.as_ref().and_then(|open| **open).unwrap_or_else(|| {
            self.batches.push_mut(Batch::default()).bodies = [[bodies.len() as u32 - 1; LANES]; 2];
            (*self.order[color].push_mut(self.batches.len() as u32 - 1), 0)
        });
        open.into_iter().for_each(|open| *open = (usize::from(lane) + 1 < LANES).then_some((batch, lane + 1)));
        Seat { batch, lane }
    }

    /// Gives the solver a pair's manifolds, in place of any that it had.
    pub fn seat(&mut self, index: usize, collisions: &Collisions, bodies: &[Body]) {
        let pair = &collisions[index];
        self.seats.resize(self.seats.len().max(index + 1), SmallVec::new());
        let held =
            pair.manifolds.iter().map(|manifold| manifold.points.iter().any(|point| point.is_held).then_some(manifold));
        let count = if pair.is_resting() { pair.manifolds.len() } else { 0 };
        for (number, manifold) in
            held.take(count).chain(std::iter::repeat(None)).take(count.max(self.seats[index].len())).enumerate()
        {
            if number == self.seats[index].len() {
                self.seated_pairs.extend((number == 0).then_some(index));
                let seat = self.new_seat(pair.slots, bodies, pair.manifolds[number].points.len() == 1);
                self.seats[index].push(seat);
            }
            let Seat { batch, lane } = self.seats[index][number];
            let (batch, lane) = (&mut self.batches[batch as usize], usize::from(lane));
            write_lane(batch, lane, pair, manifold, bodies, self.step);
            if let Response::Solid(rule) = pair.response
                && (rule.rolling > 0.0 || rule.spin > 0.0)
            {
                let wheels = pair
                    .slots
                    .into_iter()
                    .filter(|&slot| bodies[slot].is_dynamic())
                    .filter_map(|slot| collisions.collider(slot).shape.wheel());
                let (radius, inertia) = wheels.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
                // The torque must slow the spin as well as the travel for the ball to lose rolling × g.
                (batch.rolling_arm.0[lane], batch.twist_arm.0[lane]) =
                    ((rule.rolling * radius * (1.0 + inertia)) as f32, (rule.spin * radius) as f32);
                batch.has_rolling = true;
            }
        }
    }

    /// Writes a pair's forces and separations back to its manifolds, and notes its touch as of `time`.
    pub fn read_back(&mut self, index: usize, pair: &mut Pair, time: f64) {
        let mut touches = SmallVec::<[_; 2]>::new();
        for (seat, manifold) in self.seats.get(index).into_iter().flatten().zip(&mut pair.manifolds) {
            let (batch, lane) = (&mut self.batches[seat.batch as usize], usize::from(seat.lane));
            let force = |lanes: &Lanes| f64::from(lanes.0[lane]) / self.step;
            for (point, lanes) in manifold.points.iter_mut().filter(|point| point.is_held).zip(&batch.points) {
                (point.force, point.separation) = (force(&lanes.impulse), lanes.separation.0[lane].into());
            }
            let (u, v) = (batch.tangents[0].get(lane), batch.tangents[1].get(lane));
            manifold.friction = u * force(&batch.slide[0]) + v * force(&batch.slide[1]);
            manifold.torque =
                manifold.normal * force(&batch.twist) + u * force(&batch.roll[0]) + v * force(&batch.roll[1]);
            let total = f64::from(std::mem::take(&mut batch.total.0[lane]));
            touches.extend((total > 0.0).then(|| (centre_of(manifold, pair.size), manifold.normal, total)));
        }
        touches.into_iter().for_each(|(point, normal, impulse)| pair.note_touch(time, point, normal, impulse));
    }

    pub fn seated_pairs(&self) -> &[usize] {
        &self.seated_pairs
    }

    /// Works out what the last step's impulses do to each body. Each half of the step then applies half of that.
    pub fn warm_start(&mut self) {
        self.members.iter().for_each(|&body| self.pushes[body] = Lanes::default());
        let Self { batches, pushes, .. } = self;
        dispatch!(level(), simd => for batch in batches.iter_mut() {
            batch.warm_start(simd, pushes);
        });
    }

    pub fn push_half(&self, bodies: &mut [Body]) {
        for &body in &self.members {
            add_to(&mut bodies[body], |index| 0.5 * f64::from(self.pushes[body].0[index]));
        }
    }

    pub fn solve_biased(&mut self, bodies: &mut [Body]) {
        let spring = |turns: f64| {
            let phase = TAU * turns;
            let stiffness = phase * (2.0 * DAMPING_RATIO + phase);
            Spring {
                bias_rate: (phase / (2.0 * DAMPING_RATIO + phase) / self.step) as f32,
                mass_scale: (stiffness / (1.0 + stiffness)) as f32,
                impulse_scale: (1.0 / (1.0 + stiffness)) as f32,
            }
        };
        self.solve(bodies, Pass::Biased([spring(TURNS_PER_STEP), spring(2.0 * TURNS_PER_STEP)]), false);
    }

    /// The first pass after a drift takes in how the bodies moved; the last of a step adds up its impulses.
    pub fn relax(&mut self, bodies: &mut [Body], is_first: bool, is_last: bool) {
        // The pushes are spent by now, so their memory holds the moves.
        let mut moves = std::mem::take(&mut self.pushes);
        self.members
            .iter()
            .chain(&self.driven)
            .filter(|_| is_first)
            .for_each(|&body| moves[body] = pack(bodies[body].shift, bodies[body].turn));
        self.solve(bodies, Pass::Relaxed(is_first.then_some(&moves)), is_last);
        self.pushes = moves;
    }

    fn solve(&mut self, bodies: &mut [Body], pass: Pass, tallies: bool) {
        let Self { batches, order, speeds, members, driven, step, .. } = self;
        members.iter().chain(&*driven).for_each(|&body| speeds[body] = pack(bodies[body].speed, bodies[body].spin));
        let step_rate = (1.0 / *step) as f32;
        dispatch!(level(), simd => for color in order.iter() {
            for &batch in color {
                batches[batch as usize].solve(simd, speeds, pass, step_rate);
                if tallies {
                    batches[batch as usize].tally(simd);
                }
            }
        });
        for &body in members.iter() {
            let before = pack(bodies[body].speed, bodies[body].spin);
            add_to(&mut bodies[body], |index| f64::from(speeds[body].0[index] - before.0[index]));
        }
    }
}

/// The middle of the points that carry the load.
fn centre_of(manifold: &Manifold, size: f64) -> Vec3 {
    if let [only] = &manifold.points[..] {
        return only.position;
    }
    let (least, load) = (manifold.least_separation(), manifold.points.iter().map(|point| point.force).sum::<f64>());
    let weight = |point: &crate::collision::Point| {
        let nearness = (1.0 - (point.separation - least) / (0.01 * size)).max(0.0);
        nearness + if load > 0.0 { point.force / load } else { 0.0 }
    };
    manifold.points.iter().map(|point| point.position * weight(point)).sum::<Vec3>()
        / manifold.points.iter().map(weight).sum::<f64>()
}

/// `None` empties the lane.
fn write_lane(batch: &mut Batch, lane: usize, pair: &Pair, manifold: Option<&Manifold>, bodies: &[Body], step: f64) {
    let set = |lanes: &mut Lanes, value: f64| lanes.0[lane] = value as f32;
    let (origin, mut count) = (bodies[pair.slots[0]].position, 0);
    // Scenery may be centred far away, where f32 would lose the contact; its arms are never used.
    let origin = if bodies[pair.slots[0]].is_dynamic() || bodies[pair.slots[0]].is_driven {
        origin
    } else {
        bodies[pair.slots[1]].position
    };
    for (point, lanes) in
        manifold.iter().flat_map(|manifold| &manifold.points).filter(|point| point.is_held).zip(&mut batch.points)
    {
        lanes.arm.set(lane, point.position - origin);
        set(&mut lanes.presence, 1.0);
        set(&mut lanes.separation, point.separation);
        set(&mut lanes.impulse, point.force * step);
        count += 1;
    }
    for lanes in &mut batch.points[count..batch.point_count.clamp(count, MAX_POINTS)] {
        set(&mut lanes.presence, 0.0);
        set(&mut lanes.impulse, 0.0);
    }
    (batch.point_count, batch.is_dirty) = (batch.point_count.max(count), true);
    let (Some(manifold), Response::Solid(rule)) = (manifold, pair.response) else {
        return batch
            .slide
            .iter_mut()
            .chain(&mut batch.roll)
            .chain([&mut batch.twist])
            .for_each(|lanes| set(lanes, 0.0));
    };
    for (side, slot) in
        pair.slots.into_iter().enumerate().filter(|(_, slot)| bodies[*slot].is_dynamic() || bodies[*slot].is_driven)
    {
        batch.bodies[side][lane] = slot as u32;
        set(&mut batch.inverse_mass[side], bodies[slot].inverse_mass.x);
        (0..3).for_each(|row| {
            batch.inverse_inertia[side][row].set(lane, bodies[slot].inverse_inertia.column(row).into())
        });
    }
    batch.offset.set(lane, bodies[pair.slots[1]].position - origin);
    batch.centre.set(lane, centre_of(manifold, pair.size) - origin);
    batch.normal.set(lane, manifold.normal);
    for (index, tangent) in perpendiculars(manifold.normal).into_iter().enumerate() {
        batch.tangents[index].set(lane, tangent);
        set(&mut batch.slide[index], manifold.friction.dot(&tangent) * step);
        set(&mut batch.roll[index], manifold.torque.dot(&tangent) * step);
    }
    set(&mut batch.twist, manifold.torque.dot(&manifold.normal) * step);
    set(&mut batch.friction, rule.friction);
    set(&mut batch.is_anchored, f64::from(!pair.slots.iter().all(|&slot| bodies[slot].is_dynamic())));
    set(&mut batch.push_out, (0.025 * pair.size / step).min(3.0 * (2.0 * pair.size).sqrt()));
}
