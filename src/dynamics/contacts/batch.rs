//! Eight manifolds that share no moving body, and the arithmetic of the contact solver on them.
//!
//! Each point is a stiff, heavily damped spring that can only push, in the manner of Box2D. With mass m,
//! separation s and speed v along the normal, the biased pass changes its impulse λ by
//!
//! ```text
//! Δλ = −m·mass_scale·(v + bias_rate·s) − impulse_scale·λ
//! ```
//!
//! and the pass after the drift by −m·v, which takes back the speed that pushing out gave. A point that is still apart
//! may close by s/h in a step of h seconds. Friction acts once for a manifold, at the centre of its points.

use super::twist::Twist;
use crate::collision::MAX_POINTS;
use crate::simd::prefetch_whole;
use crate::wide::{LANES, Lanes, Lanes3, Wide, Wide3, inverse};
use fearless_simd::prelude::*;

/// After a landing or while an overlap is pushed out, one round over a manifold's points would leave a hop behind. More
/// are taken while one changes the load by 2%, and the speed by this part of the push-out speed.
const SETTLED: f32 = 3e-4;
const MAX_ROUNDS: usize = 8;

/// The angular part of a row: for each body its Jacobian, and that times its inverse inertia.
#[derive(Clone, Copy, Default)]
pub struct Levers {
    arms: [Lanes3; 2],
    turns: [Lanes3; 2],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct PointLanes {
    /// From the first body's centre.
    pub arm: Lanes3,
    /// 1 for a point that is there, else 0.
    pub presence: Lanes,
    pub separation: Lanes,
    pub impulse: Lanes,
    mass: Lanes,
    /// Its distance from the centre of friction.
    radius: Lanes,
    levers: Levers,
}

/// What a batch is told of its manifolds, apart from their points.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Given {
    pub bodies: [[u32; LANES]; 2],
    pub point_count: usize,
    pub has_rolling: bool,

    pub inverse_mass: [Lanes; 2],
    /// Of each inverse inertia: xx, xy, xz, yy, yz, zz.
    pub inverse_inertia: [[Lanes; 6]; 2],
    /// From the first body's centre to the second's, and to the centre of friction.
    pub offset: Lanes3,
    pub centre: Lanes3,
    pub normal: Lanes3,
    pub tangents: [Lanes3; 2],
    pub friction: Lanes,
    /// The greatest torque per newton of load, in metres.
    pub twist_arm: Lanes,
    pub rolling_arm: Lanes,
    /// 1 against scenery, where the spring is twice as fast.
    pub is_anchored: Lanes,
    /// The fastest that an overlap is pushed out.
    pub push_out: Lanes,

    pub slide: [Lanes; 2],
    pub twist: Lanes,
    pub roll: [Lanes; 2],
    /// The sum of the normal impulses of all steps.
    pub total: Lanes,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Batch {
    pub given: Given,
    slide_levers: [Levers; 2],
    /// The symmetric 2×2 mass: first, mixed, second.
    slide_mass: [Lanes; 3],
    twist_turns: [Lanes3; 2],
    twist_mass: Lanes,
    pub points: [PointLanes; MAX_POINTS],
}

#[derive(Clone, Copy)]
pub struct Spring {
    pub bias_rate: f32,
    pub mass_scale: f32,
    pub impulse_scale: f32,
}

#[derive(Clone, Copy)]
pub enum Pass<'a> {
    /// With the springs between moving bodies, and against scenery.
    Biased([Spring; 2]),
    /// With how each body moved in the drift, unless an earlier pass took that in.
    Relaxed(Option<&'a [Lanes]>),
}

impl Levers {
    #[inline(always)]
    fn rate<S: Simd>(&self, simd: S, [a, b]: &[Twist<S>; 2]) -> Wide<S> {
        self.arms[1].load(simd).dot(b.angular) - self.arms[0].load(simd).dot(a.angular)
    }

    #[inline(always)]
    fn coupling<S: Simd>(&self, simd: S, other: &Self) -> Wide<S> {
        self.arms[0].load(simd).dot(other.turns[0].load(simd)) + self.arms[1].load(simd).dot(other.turns[1].load(simd))
    }
}

#[inline(always)]
fn turn<S: Simd>(simd: S, [a, b]: &mut [Twist<S>; 2], turns: &[Lanes3; 2], impulse: Wide<S>) {
    a.angular = a.angular - turns[0].load(simd) * impulse;
    b.angular = b.angular + turns[1].load(simd) * impulse;
}

/// The factor that brings (x, y) within `limit`.
#[inline(always)]
fn shrink<S: Simd>(x: Wide<S>, y: Wide<S>, limit: Wide<S>) -> Wide<S> {
    let length = (x * x + y * y).sqrt();
    length.simd_gt(limit).select(limit / length, Wide::splat(x.simd, 1.0))
}

impl Batch {
    #[inline(always)]
    fn respond<S: Simd>(&self, simd: S, side: usize, torque: Wide3<S>) -> Wide3<S> {
        let [xx, xy, xz, yy, yz, zz] = &self.given.inverse_inertia[side];
        let (xy, xz, yz) = (xy.load(simd), xz.load(simd), yz.load(simd));
        let rows = [Wide3(xx.load(simd), xy, xz), Wide3(xy, yy.load(simd), yz), Wide3(xz, yz, zz.load(simd))];
        Wide3(rows[0].dot(torque), rows[1].dot(torque), rows[2].dot(torque))
    }

    #[inline(always)]
    fn levers<S: Simd>(&self, simd: S, arm: Wide3<S>, direction: Wide3<S>) -> Levers {
        let (mut levers, arms) =
            (Levers::default(), [arm.cross(direction), (arm - self.given.offset.load(simd)).cross(direction)]);
        for (side, arm) in arms.into_iter().enumerate() {
            levers.arms[side].store(arm);
            levers.turns[side].store(self.respond(simd, side, arm));
        }
        levers
    }

    /// Works out the rows from what the lanes were given.
    #[inline(always)]
    pub fn derive<S: Simd>(&mut self, simd: S) {
        let (zero, mobility) =
            (Wide::splat(simd, 0.0), self.given.inverse_mass[0].load(simd) + self.given.inverse_mass[1].load(simd));
        let (normal, centre) = (self.given.normal.load(simd), self.given.centre.load(simd));
        for index in 0..self.given.point_count {
            let arm = self.points[index].arm.load(simd);
            let levers = self.levers(simd, arm, normal);
            let point = &mut self.points[index];
            point.mass.store(inverse(mobility + levers.coupling(simd, &levers), zero) * point.presence.load(simd));
            point.radius.store((arm - centre).dot(arm - centre).sqrt());
            point.levers = levers;
        }
        let [u, v] = [
            self.levers(simd, centre, self.given.tangents[0].load(simd)),
            self.levers(simd, centre, self.given.tangents[1].load(simd)),
        ];
        // In proportion to the mobility, so that the determinant stays within range for any mass.
        let unit = inverse(mobility, zero);
        let (first, mixed, second) =
            (u.coupling(simd, &u) * unit + 1.0, u.coupling(simd, &v) * unit, v.coupling(simd, &v) * unit + 1.0);
        let scale = inverse(first * second - mixed * mixed, zero) * unit;
        self.slide_mass[0].store(second * scale);
        self.slide_mass[1].store(-mixed * scale);
        self.slide_mass[2].store(first * scale);
        self.slide_levers = [u, v];
        let turns = [self.respond(simd, 0, normal), self.respond(simd, 1, normal)];
        self.twist_turns[0].store(turns[0]);
        self.twist_turns[1].store(turns[1]);
        self.twist_mass.store(inverse(normal.dot(turns[0] + turns[1]), zero));
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, bodies: &[Lanes]) -> [Twist<S>; 2] {
        [Twist::gather(simd, bodies, &self.given.bodies[0]), Twist::gather(simd, bodies, &self.given.bodies[1])]
    }

    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, [a, b]: &mut [Twist<S>; 2], impulse: Wide3<S>) {
        a.linear = a.linear - impulse * self.given.inverse_mass[0].load(simd);
        b.linear = b.linear + impulse * self.given.inverse_mass[1].load(simd);
    }

    #[inline(always)]
    fn apply_roll<S: Simd>(&self, simd: S, [a, b]: &mut [Twist<S>; 2], torque: Wide3<S>) {
        a.angular = a.angular - self.respond(simd, 0, torque);
        b.angular = b.angular + self.respond(simd, 1, torque);
    }

    /// Adds to each body what the impulses of the last step would do to it.
    #[inline(always)]
    pub fn warm_start<S: Simd>(&mut self, simd: S, pushes: &mut [Lanes]) {
        let (mut both, mut load) = (self.gather(simd, pushes), Wide::splat(simd, 0.0));
        for point in &self.points[..self.given.point_count] {
            load += point.impulse.load(simd);
            turn(simd, &mut both, &point.levers.turns, point.impulse.load(simd));
        }
        let (u, v) = (self.given.tangents[0].load(simd), self.given.tangents[1].load(simd));
        self.push(
            simd,
            &mut both,
            self.given.normal.load(simd) * load
                + u * self.given.slide[0].load(simd)
                + v * self.given.slide[1].load(simd),
        );
        turn(simd, &mut both, &self.slide_levers[0].turns, self.given.slide[0].load(simd));
        turn(simd, &mut both, &self.slide_levers[1].turns, self.given.slide[1].load(simd));
        turn(simd, &mut both, &self.twist_turns, self.given.twist.load(simd));
        if self.given.has_rolling {
            self.apply_roll(simd, &mut both, u * self.given.roll[0].load(simd) + v * self.given.roll[1].load(simd));
        }
        both[0].scatter(pushes, &self.given.bodies[0]);
        both[1].scatter(pushes, &self.given.bodies[1]);
    }

    #[inline(always)]
    fn take_in_drift<S: Simd>(&mut self, simd: S, moves: &[Lanes]) {
        let both = self.gather(simd, moves);
        let linear = (both[1].linear - both[0].linear).dot(self.given.normal.load(simd));
        for point in &mut self.points[..self.given.point_count] {
            point.separation.store(point.separation.load(simd) + linear + point.levers.rate(simd, &both));
        }
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, speeds: &mut [Lanes], pass: Pass, step_rate: f32) {
        let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        let (bias_rate, mass_scale, impulse_scale) = match pass {
            Pass::Biased([free, anchored]) => {
                let is_anchored = self.given.is_anchored.load(simd).simd_gt(zero);
                (
                    is_anchored.select(Wide::splat(simd, anchored.bias_rate), Wide::splat(simd, free.bias_rate)),
                    is_anchored.select(Wide::splat(simd, anchored.mass_scale), Wide::splat(simd, free.mass_scale)),
                    is_anchored
                        .select(Wide::splat(simd, anchored.impulse_scale), Wide::splat(simd, free.impulse_scale)),
                )
            }
            Pass::Relaxed(moves) => {
                if let Some(moves) = moves {
                    self.take_in_drift(simd, moves);
                }
                (zero, one, zero)
            }
        };
        let (mut both, normal) = (self.gather(simd, speeds), self.given.normal.load(simd));
        let (mobility, slowest) = (
            self.given.inverse_mass[0].load(simd) + self.given.inverse_mass[1].load(simd),
            -self.given.push_out.load(simd),
        );
        let (mut parting, mut added) = ((both[1].linear - both[0].linear).dot(normal), zero);
        let (mut load, mut grip) = (zero, zero);
        for _ in 0..if self.given.point_count > 1 { MAX_ROUNDS } else { 1 } {
            let mut change = zero;
            (load, grip) = (zero, zero);
            for point in &mut self.points[..self.given.point_count] {
                let (separation, old, mass) =
                    (point.separation.load(simd), point.impulse.load(simd), point.mass.load(simd));
                let speed = parting + point.levers.rate(simd, &both);
                let if_apart = mass * (speed + separation * step_rate);
                let if_pressed =
                    mass * mass_scale * (speed + (separation * bias_rate).max(slowest)) + impulse_scale * old;
                let new = (old - separation.simd_gt(zero).select(if_apart, if_pressed)).max(zero);
                point.impulse.store(new);
                turn(simd, &mut both, &point.levers.turns, new - old);
                parting += (new - old) * mobility;
                added += new - old;
                change += (new - old).abs();
                load += new;
                grip += new * point.radius.load(simd);
            }
            if (change * mobility).simd_gt((load * mobility * 0.02).max(slowest * -SETTLED)).all_false() {
                break;
            }
        }
        self.push(simd, &mut both, normal * added);
        // Friction against the speeds of pushing out would walk a stack sideways.
        if matches!(pass, Pass::Relaxed(_)) {
            self.rub(simd, &mut both, load, grip);
        }
        both[0].scatter(speeds, &self.given.bodies[0]);
        both[1].scatter(speeds, &self.given.bodies[1]);
    }

    /// `load` is the sum of the normal impulses, and `grip` their moment about the centre of friction.
    #[inline(always)]
    fn rub<S: Simd>(&mut self, simd: S, both: &mut [Twist<S>; 2], load: Wide<S>, grip: Wide<S>) {
        let (friction, u, v) =
            (self.given.friction.load(simd), self.given.tangents[0].load(simd), self.given.tangents[1].load(simd));
        let (limit, old) = (friction * grip + self.given.twist_arm.load(simd) * load, self.given.twist.load(simd));
        let new = (old
            - self.twist_mass.load(simd) * (both[1].angular - both[0].angular).dot(self.given.normal.load(simd)))
        .max(-limit)
        .min(limit);
        self.given.twist.store(new);
        turn(simd, both, &self.twist_turns, new - old);

        let sliding = both[1].linear - both[0].linear;
        let (along_u, along_v) = (
            sliding.dot(u) + self.slide_levers[0].rate(simd, both),
            sliding.dot(v) + self.slide_levers[1].rate(simd, both),
        );
        let (old_u, old_v, mixed) =
            (self.given.slide[0].load(simd), self.given.slide[1].load(simd), self.slide_mass[1].load(simd));
        let want_u = old_u - (self.slide_mass[0].load(simd) * along_u + mixed * along_v);
        let want_v = old_v - (mixed * along_u + self.slide_mass[2].load(simd) * along_v);
        // Where it slips, a step of one mass for both directions keeps the friction opposite to the sliding.
        let is_slipping = (want_u * want_u + want_v * want_v).simd_gt(friction * load * (friction * load));
        let least_mass = self.slide_mass[0].load(simd).min(self.slide_mass[2].load(simd)) - mixed.abs() * 0.5;
        let (want_u, want_v) = (
            is_slipping.select(old_u - least_mass * along_u, want_u),
            is_slipping.select(old_v - least_mass * along_v, want_v),
        );
        let share = shrink(want_u, want_v, friction * load);
        let (new_u, new_v) = (want_u * share, want_v * share);
        self.given.slide[0].store(new_u);
        self.given.slide[1].store(new_v);
        self.push(simd, both, u * (new_u - old_u) + v * (new_v - old_v));
        turn(simd, both, &self.slide_levers[0].turns, new_u - old_u);
        turn(simd, both, &self.slide_levers[1].turns, new_v - old_v);

        if self.given.has_rolling {
            let (zero, rolling) = (Wide::splat(simd, 0.0), both[1].angular - both[0].angular);
            let mobility_u = u.dot(self.respond(simd, 0, u) + self.respond(simd, 1, u));
            let mass = inverse(mobility_u.max(v.dot(self.respond(simd, 0, v) + self.respond(simd, 1, v))), zero);
            let (old_u, old_v) = (self.given.roll[0].load(simd), self.given.roll[1].load(simd));
            let (want_u, want_v) = (old_u - mass * rolling.dot(u), old_v - mass * rolling.dot(v));
            let share = shrink(want_u, want_v, is_slipping.select(zero, self.given.rolling_arm.load(simd) * load));
            self.given.roll[0].store(want_u * share);
            self.given.roll[1].store(want_v * share);
            self.apply_roll(simd, both, u * (want_u * share - old_u) + v * (want_v * share - old_v));
        }
    }

    /// Asks for the memory that solving its first point needs.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_whole(&self.given.bodies);
        prefetch_whole(&self.given.inverse_mass);
        prefetch_whole(&self.given.normal);
        prefetch_whole(&self.given.is_anchored);
        prefetch_whole(&self.points[0]);
    }

    /// Ends a step.
    #[inline(always)]
    pub fn tally<S: Simd>(&mut self, simd: S) {
        for point in &self.points[..self.given.point_count] {
            self.given.total.store(self.given.total.load(simd) + point.impulse.load(simd));
        }
    }

    /// For a step of another length.
    pub fn scale_impulses(&mut self, factor: f32) {
        let normal = self.points.iter_mut().map(|point| &mut point.impulse);
        normal
            .chain(&mut self.given.slide)
            .chain(&mut self.given.roll)
            .chain([&mut self.given.twist])
            .flat_map(|lanes| &mut lanes.0)
            .for_each(|impulse| *impulse *= factor);
    }
}
