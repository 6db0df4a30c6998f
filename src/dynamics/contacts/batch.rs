//! [`ContactBatch`]: eight manifolds that share no dynamic body, and the arithmetic of the contact solver on them.
//!
//! Each point is a soft contact: a stiff, heavily damped spring that can only push, as in Box2D (Catto 2011, "Soft
//! Constraints: Reinventing the Spring"; Catto 2024, "Solver2D"). With effective mass m, separation s and velocity v
//! along the normal, the biased pass changes its impulse λ by
//!
//! ```text
//!   Δλ = −m·mass_scale·(v + bias_rate·s) − impulse_scale·λ
//! ```
//!
//! The relaxed pass after the drift changes it by −m·v, which removes the velocity that pushing out gave. A point that
//! is still apart may approach at s/h in a step of h seconds. Friction acts once for each manifold, at the centre of
//! its points, against sliding, twisting and rolling.

use super::wide_velocity::WideVelocity;
use crate::base::simd::prefetch_whole;
use crate::base::wide::{Bound, LANES, Lanes, Lanes3, Wide, Wide3, recip_or_zero};
use crate::collision::MAX_POINTS;
use crate::dynamics::tuning::{
    MAX_MANIFOLD_ROUNDS, MAX_SINK_STEPS, SETTLED_LOAD_FRACTION, SETTLED_PUSH_OUT_FRACTION, SLIDING_PUSH_OUT_FRACTION,
};
use fearless_simd::prelude::*;

/// The angular part of a row: for each body its Jacobian, and that times its inverse inertia.
#[derive(Clone, Copy, Default)]
pub struct AngularJacobian {
    arms: [Lanes3; 2],
    responses: [Lanes3; 2],
}

/// One contact point of each of the eight manifolds.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct PointLanes {
    /// The vector from the first body's centre to the point.
    pub arm: Lanes3,
    /// 1 in the lanes whose manifold has this point, and 0 in the others.
    pub presence: Lanes,
    pub separation: Lanes,
    pub impulse: Lanes,
    mass: Lanes,
    /// Its distance from the centre of friction.
    radius: Lanes,
    jacobian: AngularJacobian,
}

/// The data of a batch's manifolds, apart from their points.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct BatchInput {
    pub bodies: [[u32; LANES]; 2],
    pub point_count: usize,
    pub has_rolling: bool,
    /// Whether any lane has a [`RateBias`].
    pub has_bias: bool,
    /// Whether any lane has a [`StaticFriction`].
    pub has_static_friction: bool,

    pub inv_mass: [Lanes; 2],
    /// The entries xx, xy, xz, yy, yz and zz of each body's inverse inertia.
    pub inv_inertia: [[Lanes; 6]; 2],
    /// The vectors from the first body's centre to the second's, and to the centre of friction.
    pub offset: Lanes3,
    pub center: Lanes3,
    pub normal: Lanes3,
    pub tangents: [Lanes3; 2],
    pub friction: Lanes,
    /// The greatest torque against twisting and against rolling, per newton of load, in metres.
    pub twist_arm: Lanes,
    pub rolling_arm: Lanes,
    /// 1 where either body is static or kinematic, which makes the spring stiffer.
    pub is_against_static: Lanes,
    /// The fastest that an overlap is pushed out.
    pub max_push_out_speed: Lanes,

    /// The friction impulses: along the two tangents, about the normal, and about the two tangents.
    pub slide: [Lanes; 2],
    pub twist: Lanes,
    pub roll: [Lanes; 2],
    /// The sum of the normal impulses of all steps.
    pub total_impulse: Lanes,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ContactBatch {
    pub input: BatchInput,
    slide_jacobians: [AngularJacobian; 2],
    /// The symmetric 2×2 effective mass of sliding, as its entries 11, 12 and 22.
    slide_mass: [Lanes; 3],
    twist_responses: [Lanes3; 2],
    twist_mass: Lanes,
    pub points: [PointLanes; MAX_POINTS],
    pub bias: RateBias,
    pub static_friction: StaticFriction,
}

#[derive(Clone, Copy, Default)]
pub struct StaticFriction {
    /// What it adds to the coefficient while the contact does not slip.
    pub excess: Lanes,
    /// How fast the contact slipped after the last step.
    pub slip_speed: Lanes,
}

/// What the turning of the arms adds to the rates by the end of a step, where they are those of its middle. A
/// conveyor adds to the sliding too.
#[derive(Clone, Copy, Default)]
pub struct RateBias {
    pub normal: [Lanes; MAX_POINTS],
    pub slide: [Lanes; 2],
}

/// The coefficients of a soft contact. For a spring of angular frequency ω and damping ratio ζ, let a = ω·h·(2ζ + ω·h).
/// Then bias_rate = ω/(2ζ + ω·h), mass_scale = a/(1 + a), and impulse_scale = 1/(1 + a).
#[derive(Clone, Copy)]
pub struct ContactSoftness {
    pub bias_rate: f32,
    pub mass_scale: f32,
    pub impulse_scale: f32,
}

#[derive(Clone, Copy)]
pub enum BatchPass<'a> {
    /// The pass before the drift, with the softness between dynamic bodies and that against static ones.
    Biased([ContactSoftness; 2]),
    /// The pass after the drift, with each body's displacement unless an earlier pass has already used it.
    Relaxed(Option<&'a [Lanes]>),
}

impl AngularJacobian {
    #[inline(always)]
    fn rate<S: Simd>(&self, simd: S, [a, b]: &[WideVelocity<S>; 2]) -> Wide<S> {
        self.arms[1].load(simd).dot(b.angular) - self.arms[0].load(simd).dot(a.angular)
    }

    #[inline(always)]
    fn coupling<S: Simd>(&self, simd: S, other: &Self) -> Wide<S> {
        self.arms[0].load(simd).dot(other.responses[0].load(simd))
            + self.arms[1].load(simd).dot(other.responses[1].load(simd))
    }
}

#[inline(always)]
fn apply_angular<S: Simd>(simd: S, [a, b]: &mut [WideVelocity<S>; 2], responses: &[Lanes3; 2], impulse: Wide<S>) {
    a.angular = a.angular - responses[0].load(simd) * impulse;
    b.angular = b.angular + responses[1].load(simd) * impulse;
}

/// The factor that brings (x, y) within `limit`.
#[inline(always)]
fn clamp_factor<S: Simd>(x: Wide<S>, y: Wide<S>, limit: Wide<S>) -> Wide<S> {
    let length = (x * x + y * y).sqrt();
    length.simd_gt(limit).select(limit / length, Wide::splat(x.simd, 1.0))
}

impl ContactBatch {
    pub fn enable_bias(&mut self) {
        if !std::mem::replace(&mut self.input.has_bias, true) {
            self.bias = RateBias::default();
        }
    }

    /// The velocities at which the contacts slide along their two tangents.
    #[inline(always)]
    fn slip<S: Simd>(&self, simd: S, both: &[WideVelocity<S>; 2]) -> (Wide<S>, Wide<S>) {
        let sliding = both[1].linear - both[0].linear;
        let along_u = sliding.dot(self.input.tangents[0].load(simd)) + self.slide_jacobians[0].rate(simd, both);
        let along_v = sliding.dot(self.input.tangents[1].load(simd)) + self.slide_jacobians[1].rate(simd, both);
        if self.input.has_bias {
            return (along_u + self.bias.slide[0].load(simd), along_v + self.bias.slide[1].load(simd));
        }
        (along_u, along_v)
    }

    #[inline(always)]
    fn apply_inv_inertia<S: Simd>(&self, simd: S, side: usize, torque: Wide3<S>) -> Wide3<S> {
        let [xx, xy, xz, yy, yz, zz] = &self.input.inv_inertia[side];
        let (xy, xz, yz) = (xy.load(simd), xz.load(simd), yz.load(simd));
        let rows = [Wide3(xx.load(simd), xy, xz), Wide3(xy, yy.load(simd), yz), Wide3(xz, yz, zz.load(simd))];
        Wide3(rows[0].dot(torque), rows[1].dot(torque), rows[2].dot(torque))
    }

    #[inline(always)]
    fn angular_jacobian<S: Simd>(&self, simd: S, arm: Wide3<S>, direction: Wide3<S>) -> AngularJacobian {
        let (mut jacobian, arms) =
            (AngularJacobian::default(), [arm.cross(direction), (arm - self.input.offset.load(simd)).cross(direction)]);
        for (side, arm) in arms.into_iter().enumerate() {
            jacobian.arms[side].store(arm);
            jacobian.responses[side].store(self.apply_inv_inertia(simd, side, arm));
        }
        jacobian
    }

    /// Computes the Jacobians and effective masses from the input.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S) {
        let (zero, inv_mass) =
            (Wide::splat(simd, 0.0), self.input.inv_mass[0].load(simd) + self.input.inv_mass[1].load(simd));
        let (normal, center) = (self.input.normal.load(simd), self.input.center.load(simd));
        for index in 0..self.input.point_count {
            let arm = self.points[index].arm.load(simd);
            let jacobian = self.angular_jacobian(simd, arm, normal);
            let point = &mut self.points[index];
            point
                .mass
                .store(recip_or_zero(inv_mass + jacobian.coupling(simd, &jacobian), zero) * point.presence.load(simd));
            point.radius.store((arm - center).dot(arm - center).sqrt());
            point.jacobian = jacobian;
        }
        let [u, v] = [
            self.angular_jacobian(simd, center, self.input.tangents[0].load(simd)),
            self.angular_jacobian(simd, center, self.input.tangents[1].load(simd)),
        ];
        // The matrix is divided by the inverse mass, so that its determinant stays within the range of f32 for any
        // mass.
        let unit = recip_or_zero(inv_mass, zero);
        let (first, mixed, second) =
            (u.coupling(simd, &u) * unit + 1.0, u.coupling(simd, &v) * unit, v.coupling(simd, &v) * unit + 1.0);
        let scale = recip_or_zero(first * second - mixed * mixed, zero) * unit;
        self.slide_mass[0].store(second * scale);
        self.slide_mass[1].store(-mixed * scale);
        self.slide_mass[2].store(first * scale);
        self.slide_jacobians = [u, v];
        let responses = [self.apply_inv_inertia(simd, 0, normal), self.apply_inv_inertia(simd, 1, normal)];
        self.twist_responses[0].store(responses[0]);
        self.twist_responses[1].store(responses[1]);
        self.twist_mass.store(recip_or_zero(normal.dot(responses[0] + responses[1]), zero));
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, bodies: &[Lanes]) -> [WideVelocity<S>; 2] {
        [
            WideVelocity::gather(simd, bodies, &self.input.bodies[0]),
            WideVelocity::gather(simd, bodies, &self.input.bodies[1]),
        ]
    }

    #[inline(always)]
    fn apply_linear<S: Simd>(&self, simd: S, [a, b]: &mut [WideVelocity<S>; 2], impulse: Wide3<S>) {
        a.linear = a.linear - impulse * self.input.inv_mass[0].load(simd);
        b.linear = b.linear + impulse * self.input.inv_mass[1].load(simd);
    }

    #[inline(always)]
    fn apply_roll<S: Simd>(&self, simd: S, [a, b]: &mut [WideVelocity<S>; 2], torque: Wide3<S>) {
        a.angular = a.angular - self.apply_inv_inertia(simd, 0, torque);
        b.angular = b.angular + self.apply_inv_inertia(simd, 1, torque);
    }

    /// Adds to each body what the impulses of the last step would do to it.
    #[inline(always)]
    pub fn warm_start<S: Simd>(&mut self, simd: S, changes: &mut [Lanes]) {
        let (mut both, mut load) = (self.gather(simd, changes), Wide::splat(simd, 0.0));
        for point in &self.points[..self.input.point_count] {
            load += point.impulse.load(simd);
            apply_angular(simd, &mut both, &point.jacobian.responses, point.impulse.load(simd));
        }
        let (u, v) = (self.input.tangents[0].load(simd), self.input.tangents[1].load(simd));
        self.apply_linear(
            simd,
            &mut both,
            self.input.normal.load(simd) * load
                + u * self.input.slide[0].load(simd)
                + v * self.input.slide[1].load(simd),
        );
        apply_angular(simd, &mut both, &self.slide_jacobians[0].responses, self.input.slide[0].load(simd));
        apply_angular(simd, &mut both, &self.slide_jacobians[1].responses, self.input.slide[1].load(simd));
        apply_angular(simd, &mut both, &self.twist_responses, self.input.twist.load(simd));
        if self.input.has_rolling {
            self.apply_roll(simd, &mut both, u * self.input.roll[0].load(simd) + v * self.input.roll[1].load(simd));
        }
        both[0].scatter(changes, &self.input.bodies[0]);
        both[1].scatter(changes, &self.input.bodies[1]);
    }

    #[inline(always)]
    fn update_separations<S: Simd>(&mut self, simd: S, displacements: &[Lanes]) {
        let both = self.gather(simd, displacements);
        let linear = (both[1].linear - both[0].linear).dot(self.input.normal.load(simd));
        for point in &mut self.points[..self.input.point_count] {
            point.separation.store(point.separation.load(simd) + linear + point.jacobian.rate(simd, &both));
        }
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, velocities: &mut [Lanes], pass: BatchPass, step_rate: f32) {
        let (zero, one) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        let (bias_rate, mass_scale, impulse_scale) = match pass {
            BatchPass::Biased([free, against_static]) => {
                let is_against_static = self.input.is_against_static.load(simd).simd_gt(zero);
                (
                    is_against_static
                        .select(Wide::splat(simd, against_static.bias_rate), Wide::splat(simd, free.bias_rate)),
                    is_against_static
                        .select(Wide::splat(simd, against_static.mass_scale), Wide::splat(simd, free.mass_scale)),
                    is_against_static
                        .select(Wide::splat(simd, against_static.impulse_scale), Wide::splat(simd, free.impulse_scale)),
                )
            }
            BatchPass::Relaxed(displacements) => {
                if let Some(displacements) = displacements {
                    self.update_separations(simd, displacements);
                }
                (zero, one, zero)
            }
        };
        let (mut both, normal) = (self.gather(simd, velocities), self.input.normal.load(simd));
        let (inv_mass, min_bias) = (
            self.input.inv_mass[0].load(simd) + self.input.inv_mass[1].load(simd),
            -self.input.max_push_out_speed.load(simd),
        );
        let (mut normal_velocity, mut added) = ((both[1].linear - both[0].linear).dot(normal), zero);
        // However great the load, a body sinks only so far into scenery.
        let rigid_depth = (self.input.is_against_static.load(simd).simd_gt(zero))
            .select(min_bias * (MAX_SINK_STEPS / step_rate), Wide::splat(simd, f32::NEG_INFINITY));
        let (mut load, mut load_moment) = (zero, zero);
        // Each lane stops when it has settled, so that its result does not depend on the other lanes.
        let mut is_live = one.simd_gt(zero);
        let has_bias = self.input.has_bias && matches!(pass, BatchPass::Relaxed(_));
        for _ in 0..MAX_MANIFOLD_ROUNDS {
            let mut change = zero;
            (load, load_moment) = (zero, zero);
            for (point, bias) in self.points[..self.input.point_count].iter_mut().zip(&self.bias.normal) {
                let (separation, old, mass) =
                    (point.separation.load(simd), point.impulse.load(simd), point.mass.load(simd));
                let mut velocity = normal_velocity + point.jacobian.rate(simd, &both);
                if has_bias {
                    velocity += bias.load(simd);
                }
                let if_apart = mass * (velocity + separation * step_rate);
                let if_rigid = mass * (velocity + (separation * bias_rate).at_least(min_bias));
                let if_pressed =
                    separation.simd_lt(rigid_depth).select(if_rigid, mass_scale * if_rigid + impulse_scale * old);
                let new = (old - separation.simd_gt(zero).select(if_apart, if_pressed)).at_least(zero);
                let new = is_live.select(new, old);
                point.impulse.store(new);
                apply_angular(simd, &mut both, &point.jacobian.responses, new - old);
                normal_velocity += (new - old) * inv_mass;
                added += new - old;
                change += (new - old).abs();
                load += new;
                load_moment += new * point.radius.load(simd);
            }
            if self.input.point_count < 2 {
                break;
            }
            is_live = (change * inv_mass * self.points[1].presence.load(simd))
                .simd_gt((load * inv_mass * SETTLED_LOAD_FRACTION).at_least(min_bias * -SETTLED_PUSH_OUT_FRACTION));
            if is_live.all_false() {
                break;
            }
        }
        self.apply_linear(simd, &mut both, normal * added);
        // Friction acts only in the relaxed pass. Against the velocities of pushing out, it would walk a stack
        // sideways.
        if matches!(pass, BatchPass::Relaxed(_)) {
            self.solve_friction(simd, &mut both, load, load_moment);
        }
        both[0].scatter(velocities, &self.input.bodies[0]);
        both[1].scatter(velocities, &self.input.bodies[1]);
    }

    /// Solves twisting, sliding and rolling friction. `load` is the sum of the normal impulses, and `load_moment` is
    /// their moment about the centre of friction.
    #[inline(always)]
    fn solve_friction<S: Simd>(
        &mut self,
        simd: S,
        both: &mut [WideVelocity<S>; 2],
        load: Wide<S>,
        load_moment: Wide<S>,
    ) {
        let (mut friction, u, v) =
            (self.input.friction.load(simd), self.input.tangents[0].load(simd), self.input.tangents[1].load(simd));
        if self.input.has_static_friction {
            let max_slip = self.input.max_push_out_speed.load(simd) * SLIDING_PUSH_OUT_FRACTION;
            let sticks = self.static_friction.slip_speed.load(simd).simd_lt(max_slip);
            friction = sticks.select(friction + self.static_friction.excess.load(simd), friction);
        }
        let (limit, old) =
            (friction * load_moment + self.input.twist_arm.load(simd) * load, self.input.twist.load(simd));
        let new = (old
            - self.twist_mass.load(simd) * (both[1].angular - both[0].angular).dot(self.input.normal.load(simd)))
        .at_least(-limit)
        .at_most(limit);
        self.input.twist.store(new);
        apply_angular(simd, both, &self.twist_responses, new - old);

        let (along_u, along_v) = self.slip(simd, both);
        let (old_u, old_v, mixed) =
            (self.input.slide[0].load(simd), self.input.slide[1].load(simd), self.slide_mass[1].load(simd));
        let want_u = old_u - (self.slide_mass[0].load(simd) * along_u + mixed * along_v);
        let want_v = old_v - (mixed * along_u + self.slide_mass[2].load(simd) * along_v);
        // Where it slips, using one mass for both directions keeps the friction opposite to the sliding.
        let is_slipping = (want_u * want_u + want_v * want_v).simd_gt(friction * load * (friction * load));
        let min_mass = self.slide_mass[0].load(simd).at_most(self.slide_mass[2].load(simd)) - mixed.abs() * 0.5;
        let (want_u, want_v) = (
            is_slipping.select(old_u - min_mass * along_u, want_u),
            is_slipping.select(old_v - min_mass * along_v, want_v),
        );
        let share = clamp_factor(want_u, want_v, friction * load);
        let (new_u, new_v) = (want_u * share, want_v * share);
        self.input.slide[0].store(new_u);
        self.input.slide[1].store(new_v);
        self.apply_linear(simd, both, u * (new_u - old_u) + v * (new_v - old_v));
        apply_angular(simd, both, &self.slide_jacobians[0].responses, new_u - old_u);
        apply_angular(simd, both, &self.slide_jacobians[1].responses, new_v - old_v);

        if self.input.has_static_friction {
            // The solver may leave a little slip that friction could have stopped, and that does not count.
            let (along_u, along_v) = self.slip(simd, both);
            let speed = (along_u * along_u + along_v * along_v).sqrt();
            self.static_friction.slip_speed.store(is_slipping.select(speed, Wide::splat(simd, 0.0)));
        }
        if self.input.has_rolling {
            let (zero, rolling) = (Wide::splat(simd, 0.0), both[1].angular - both[0].angular);
            let inv_inertia_u = u.dot(self.apply_inv_inertia(simd, 0, u) + self.apply_inv_inertia(simd, 1, u));
            let mass = recip_or_zero(
                inv_inertia_u.at_least(v.dot(self.apply_inv_inertia(simd, 0, v) + self.apply_inv_inertia(simd, 1, v))),
                zero,
            );
            let (old_u, old_v) = (self.input.roll[0].load(simd), self.input.roll[1].load(simd));
            let (want_u, want_v) = (old_u - mass * rolling.dot(u), old_v - mass * rolling.dot(v));
            let share =
                clamp_factor(want_u, want_v, is_slipping.select(zero, self.input.rolling_arm.load(simd) * load));
            self.input.roll[0].store(want_u * share);
            self.input.roll[1].store(want_v * share);
            self.apply_roll(simd, both, u * (want_u * share - old_u) + v * (want_v * share - old_v));
        }
    }

    /// Prefetches the memory that solving its first point needs.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_whole(&self.input.bodies);
        prefetch_whole(&self.input.inv_mass);
        prefetch_whole(&self.input.normal);
        prefetch_whole(&self.input.is_against_static);
        prefetch_whole(&self.points[0]);
    }

    /// Adds the normal impulses of this step to the total.
    #[inline(always)]
    pub fn accumulate_impulses<S: Simd>(&mut self, simd: S) {
        for point in &self.points[..self.input.point_count] {
            self.input.total_impulse.store(self.input.total_impulse.load(simd) + point.impulse.load(simd));
        }
    }

    /// Scales the warm start impulses, for a step that is `factor` times as long.
    pub fn scale_impulses(&mut self, factor: f32) {
        let normal = self.points.iter_mut().map(|point| &mut point.impulse);
        normal
            .chain(&mut self.input.slide)
            .chain(&mut self.input.roll)
            .chain([&mut self.input.twist])
            .flat_map(|lanes| &mut lanes.0)
            .for_each(|impulse| *impulse *= factor);
    }
}
