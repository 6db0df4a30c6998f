//! [`Body`]: a rigid volume as the solver sees it, with its state in f64 and its motion under constant forces.
//!
//! A body has one of three motion types. A dynamic body has mass and responds to forces. A kinematic body follows a
//! trajectory, whatever is in its way. A static body, which the manual calls scenery, does not move.

use super::free_rotation::Inertia;
use crate::base::math::{Decay, Mat3, Pose, Quat, Vec3, clamp_length, rotation_from_vector, to_rotation_vector};
use crate::collision::{Motion, MotionSource};
use crate::dynamics::tuning::{INELASTIC_IMPACTS_FORGOTTEN_PER_STEP, VERTEX_SPEED_TOLERANCE};
use crate::world::{Handle, Loads, Settings, SpeedLimits, Switch, Volume, VolumeKind, World};
use std::sync::Arc;

/// The state of one body. The fields that collision pairs read come first, so that they share few cache lines.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Body {
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    /// The inverse mass along each axis, so that `yes planar` is an infinite mass along z. It is zero unless the body
    /// is dynamic.
    pub inv_mass: Vec3,
    /// The acceleration from gravity, the volume's own acceleration and its forces, which is constant within a step.
    pub acc: Vec3,
    pub is_asleep: bool,
    /// Whether it moves at a given velocity, whatever is in its way.
    pub is_kinematic: bool,
    /// Whether it lies among many others. A body that its island does not move counts as part of any heap.
    pub is_in_heap: bool,
    /// The linear and angular acceleration that soft volumes give it in this step.
    pub coupling_acc: [Vec3; 2],
    /// The inverse inertia tensor, in the world's axes.
    pub inv_inertia: Mat3,
    /// The angle through which it has rotated about z, whole turns included.
    pub angle: f64,
    /// How far a rotation of one radian can move a point of its surface.
    pub angular_extent: f64,

    /// During a drift, `velocity` is that of the middle of the step, and the body follows a parabola with this
    /// acceleration.
    pub path_acc: Vec3,
    /// The time within the drift up to which it has been moved.
    clock: f64,
    /// The number of its impacts in this drift.
    pub impact_count: u32,
    /// The number of its recent impacts that did not bounce. Each step lowers it by only a few.
    pub inelastic_impact_count: u32,
    /// How far the last drift moved it and rotated it. The contact solver updates its separations from these.
    pub translation: Vec3,
    pub rotation_vector: Vec3,
    /// The velocity before the last half kick.
    start_velocity: Vec3,

    torque: Vec3,
    angular_acc: Vec3,
    /// `None` where the inertia is the same about every axis that the body can turn about.
    inertia: Option<Inertia>,
    /// The linear and the angular damping, in 1/s.
    damping: [f64; 2],
    /// What each of them does over half a step.
    pub half_decay: [Decay; 2],
    /// The factor by which `set_step` has scaled `inv_mass` to account for the damping.
    inv_mass_scale: f64,
    /// Few bodies have any, so they are kept out of the way.
    limits: Option<Arc<BodyLimits>>,
}

#[derive(Debug)]
struct BodyLimits {
    speeds: SpeedLimits,
    /// The vertices that have a speed limit, each as its position in the body's frame and that limit.
    vertices: Vec<(Vec3, f64)>,
}

/// All of a body that [`Body::drift`] changes.
#[derive(Clone, Copy)]
pub struct DriftState {
    pose: Pose,
    angle: f64,
    angular_velocity: Vec3,
    inv_inertia: Mat3,
}

/// Has 1 for each axis along which a dynamic body can move, and for each about which it can rotate.
#[inline]
pub(super) fn free_axes(is_planar: bool) -> [Vec3; 2] {
    if is_planar { [Vec3::new(1.0, 1.0, 0.0), Vec3::z()] } else { [Vec3::repeat(1.0); 2] }
}

impl Body {
    /// The body of the volume in a slot. A static volume has one that nothing can move. So has a soft volume, whose
    /// vertices have a solver of their own.
    pub fn new(world: &World, slot: usize) -> Self {
        let Some((handle, volume)) = world.volumes.at(slot) else { return Self::ground() };
        let (components, settings) = (&world.components, &world.settings);
        match volume.kind {
            VolumeKind::Soft(_) => Self::fixed(volume.position, volume.rotation),
            VolumeKind::Rigid(_) if volume.is_dynamic() => {
                let (loads, limits) =
                    (components.loads.get_or_default(handle), components.speed_limits.get_or_default(handle));
                Self::dynamic(volume, &loads, limits, settings)
            }
            VolumeKind::Rigid(_) => match components.kinematic_starts.get(handle) {
                Some(from) => Self::kinematic(volume, from, settings),
                None => Self { angle: volume.unwrapped_angle, ..Self::fixed(volume.position, volume.rotation) },
            },
        }
    }

    /// The static body that stands for the world itself, and for an empty slot.
    pub fn ground() -> Self {
        Self::fixed(Vec3::zeros(), Quat::identity())
    }

    /// A body that moves from the pose `from` to the volume's own pose within the frame.
    fn kinematic(volume: &Volume, from: &Pose, settings: &Settings) -> Self {
        let (velocity, angular_velocity) = (
            (volume.position - from.position) / settings.dt(),
            to_rotation_vector(volume.rotation * from.rotation.inverse()) / settings.dt(),
        );
        let angular_extent = volume.shape.angular_extent(settings.is_on(Switch::Planar));
        Self {
            velocity,
            angular_velocity,
            angle: volume.unwrapped_angle - angular_velocity.z * settings.dt(),
            start_velocity: velocity,
            angular_extent,
            is_kinematic: true,
            ..Self::fixed(from.position, from.rotation)
        }
    }

    /// A point mass that stands for a vertex of a soft volume. With an infinite mass it is kinematic.
    pub fn point_mass(mass: f64, is_planar: bool) -> Self {
        let inv_mass = Vec3::new(1.0, 1.0, f64::from(!is_planar)) / mass;
        Self { inv_mass, is_kinematic: mass.is_infinite(), ..Self::fixed(Vec3::zeros(), Quat::identity()) }
    }

    /// Recomputes `acc` with `force` as the total force of the fields.
    pub fn set_field_force(&mut self, force: Vec3, handle: Handle, world: &World) {
        self.acc =
            world.free_acc(handle, force).zip_map(&self.inv_mass, |acc, inverse| if inverse > 0.0 { acc } else { 0.0 });
    }

    pub fn set_field_torque(&mut self, torque: Vec3, handle: Handle, world: &World) {
        self.torque = world.components.loads.get_or_default(handle).applied_torque() + torque;
    }

    /// The linear and angular velocity that it would have after a step with no contacts or joints.
    pub fn free_velocities(&self) -> [Vec3; 2] {
        let mut free = self.clone();
        (0..2).for_each(|_| free.half_kick());
        [free.velocity, free.angular_velocity]
    }

    #[inline(always)]
    pub fn motion(&self) -> Motion {
        Motion {
            pose: self.pose(),
            velocity: self.velocity,
            angular_velocity: self.angular_velocity,
            acc: if self.is_asleep { Vec3::zeros() } else { self.acc + self.coupling_acc[0] },
        }
    }

    #[inline(always)]
    fn fixed(position: Vec3, rotation: Quat) -> Self {
        Self {
            position,
            rotation,
            velocity: Vec3::zeros(),
            angular_velocity: Vec3::zeros(),
            inv_mass: Vec3::zeros(),
            inv_inertia: Mat3::zeros(),
            acc: Vec3::zeros(),
            angle: 0.0,
            is_asleep: false,
            is_kinematic: false,
            is_in_heap: true,
            coupling_acc: [Vec3::zeros(); 2],
            angular_extent: 0.0,
            path_acc: Vec3::zeros(),
            clock: 0.0,
            impact_count: 0,
            inelastic_impact_count: 0,
            translation: Vec3::zeros(),
            rotation_vector: Vec3::zeros(),
            start_velocity: Vec3::zeros(),
            torque: Vec3::zeros(),
            angular_acc: Vec3::zeros(),
            inertia: None,
            damping: [0.0; 2],
            half_decay: [Decay::new(0.0, 0.0); 2],
            inv_mass_scale: 1.0,
            limits: None,
        }
    }

    #[inline(always)]
    fn dynamic(volume: &Volume, loads: &Loads, limits: SpeedLimits, settings: &Settings) -> Self {
        let is_planar = settings.is_on(Switch::Planar);
        let [linear_mask, angular_mask] = free_axes(is_planar);
        let (moments, axes) = (volume.shape.mass.moments * volume.mass(), volume.shape.mass.axes);
        let vertices = volume.vertex_speed_limits();
        let mut body = Self {
            velocity: volume.velocity.component_mul(&linear_mask),
            angular_velocity: volume.angular_velocity.component_mul(&angular_mask),
            inv_mass: linear_mask / volume.mass(),
            acc: volume.free_acc(loads, Vec3::zeros(), settings).component_mul(&linear_mask),
            angle: volume.unwrapped_angle,
            is_asleep: volume.sleep.is_asleep,
            angular_extent: volume.shape.angular_extent(is_planar),
            torque: loads.applied_torque(),
            angular_acc: volume.angular_acc.persistent.component_mul(&angular_mask),
            damping: [volume.damping, volume.angular_damping],
            limits: (limits.linear.is_some() || limits.angular.is_some() || !vertices.is_empty())
                .then(|| Arc::new(BodyLimits { speeds: limits, vertices })),
            ..Self::fixed(volume.position.component_mul(&linear_mask), volume.rotation)
        };
        if is_planar {
            let z = (volume.rotation * axes).inverse_transform_vector(&Vec3::z());
            body.inv_inertia.m33 = 1.0 / z.component_mul(&z).dot(&moments);
        } else {
            body.inertia = Inertia::new(moments, axes);
            let inverse = body.inertia.map(|inertia| inertia.inverse(volume.rotation));
            body.inv_inertia = inverse.unwrap_or_else(|| Mat3::from_diagonal_element(1.0 / moments.x));
        }
        body
    }

    pub fn is_dynamic(&self) -> bool {
        self.inv_mass.x > 0.0
    }

    pub fn is_moving(&self) -> bool {
        (self.is_dynamic() && !self.is_asleep) || self.is_kinematic
    }

    pub fn kinetic_energy(&self) -> f64 {
        let rotational = match &self.inertia {
            Some(inertia) => inertia.momentum(self.rotation, self.angular_velocity).dot(&self.angular_velocity),
            None if self.angular_velocity == Vec3::zeros() => 0.0,
            None if self.inv_inertia.m11 == 0.0
                || self.inv_inertia == Mat3::from_diagonal_element(self.inv_inertia.m33) =>
            {
                self.angular_velocity.norm_squared() / self.inv_inertia.m33
            }
            None => self
                .inv_inertia
                .cholesky()
                .map_or(0.0, |inverse| self.angular_velocity.dot(&inverse.solve(&self.angular_velocity))),
        };
        0.5 * (self.velocity.norm_squared() / self.inv_mass.x + rotational)
    }

    /// A bound on the speed of any point of its surface.
    #[inline(always)]
    pub fn max_point_speed(&self) -> f64 {
        self.motion().max_point_speed(self.angular_extent)
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation }
    }

    /// Prepares the damping for steps of this length. It must be called before the first kick, and whenever the step
    /// changes.
    pub fn set_step(&mut self, step: f64) {
        self.half_decay = [Decay::new(self.damping[0], 0.5 * step), Decay::new(self.damping[1], 0.5 * step)];
        // Damping must weaken a reaction force as it weakens gravity, or the two would not balance in a body at rest.
        let inv_mass_scale = self.half_decay[0].gain / (0.5 * step);
        self.inv_mass *= inv_mass_scale / std::mem::replace(&mut self.inv_mass_scale, inv_mass_scale);
    }

    /// Applies half a step of the constant forces and the damping.
    #[inline]
    pub fn half_kick(&mut self) {
        let [linear, angular] = self.half_decay;
        self.start_velocity = self.velocity;
        self.velocity = self.velocity * linear.keep + (self.acc + self.coupling_acc[0]) * linear.gain;
        self.angular_velocity = self.angular_velocity * angular.keep
            + (self.inv_inertia * self.torque + self.angular_acc + self.coupling_acc[1]) * angular.gain;
    }

    pub fn is_limited(&self) -> bool {
        self.limits.is_some()
    }

    /// Whether the only outside force that does work on it is the one that gives it `acc`.
    pub fn is_conservative(&self) -> bool {
        self.damping == [0.0; 2] && !self.is_limited() && [self.torque, self.angular_acc] == [Vec3::zeros(); 2]
    }

    /// Whether it follows its [`Self::motion`] for as long as nothing touches it.
    pub fn flies_as_predicted(&self) -> bool {
        self.is_conservative() && (self.inertia.is_none() || self.angular_velocity == Vec3::zeros())
    }

    /// A bound on what rotation adds to the inverse effective mass at the end of `arm`, in any direction. It is the
    /// trace of Cᵀ·I⁻¹·C, where I is the inertia and C the matrix of the cross product with the arm.
    #[inline(always)]
    pub fn max_angular_inv_mass(&self, arm: Vec3) -> f64 {
        arm.norm_squared() * self.inv_inertia.trace() - arm.dot(&(self.inv_inertia * arm))
    }

    /// Brakes each vertex that is too fast by an impulse at that vertex. Since one impulse can speed up another vertex,
    /// any excess that remains is removed by slowing the whole body.
    fn limit_vertex_speeds(&mut self, limits: &[(Vec3, f64)]) {
        for &(local, limit) in limits {
            let arm = self.rotation * local;
            let velocity = self.velocity_at(arm);
            if velocity.norm() > limit {
                let cross = arm.cross_matrix();
                // Under `yes planar` the inverse mass along z is zero. Any other value keeps the matrix invertible, and
                // no impulse is needed along z.
                let own = self.inv_mass.map(|inverse| if inverse > 0.0 { inverse } else { self.inv_mass.x });
                let inv_effective_mass = Mat3::from_diagonal(&own) - cross * self.inv_inertia * cross;
                self.apply_impulse(
                    inv_effective_mass.try_inverse().unwrap_or_default()
                        * (clamp_length(velocity, Some(limit)) - velocity),
                    arm,
                );
            }
        }
        let scale = |&(local, limit): &(Vec3, f64)| {
            (limit + VERTEX_SPEED_TOLERANCE) / self.velocity_at(self.rotation * local).norm()
        };
        let scale = limits.iter().map(scale).fold(1.0, f64::min);
        (self.velocity, self.angular_velocity) = (self.velocity * scale, self.angular_velocity * scale);
    }

    pub fn clamp_velocities(&mut self) {
        let Some(limits) = self.limits.clone() else { return };
        if !limits.vertices.is_empty() {
            self.limit_vertex_speeds(&limits.vertices);
        }
        self.velocity = clamp_length(self.velocity, limits.speeds.linear);
        self.angular_velocity = clamp_length(self.angular_velocity, limits.speeds.angular);
    }

    /// The velocity of a point. `arm` runs from the centre of mass to that point, in the world's axes.
    pub fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(&arm)
    }

    /// Returns the speed along `direction` that a unit impulse in that direction gives the point at `arm`.
    pub fn inv_effective_mass(&self, arm: Vec3, direction: Vec3) -> f64 {
        let torque_arm = arm.cross(&direction);
        direction.component_mul(&direction).dot(&self.inv_mass) + torque_arm.dot(&(self.inv_inertia * torque_arm))
    }

    pub fn apply_impulse(&mut self, impulse: Vec3, arm: Vec3) {
        self.velocity += impulse.component_mul(&self.inv_mass);
        self.angular_velocity += self.inv_inertia * arm.cross(&impulse);
    }

    /// Starts a drift. The acceleration of its path is what the first half of the step did to its velocity.
    pub fn begin_drift(&mut self, step: f64) {
        self.path_acc = (self.velocity - self.start_velocity) * (2.0 / step);
        (self.translation, self.rotation_vector) = (Vec3::zeros(), Vec3::zeros());
    }

    fn velocity_in_drift(&self, time: f64, step: f64) -> Vec3 {
        self.velocity + self.path_acc * (time - 0.5 * step)
    }

    /// Its motion at a `time` within the drift, which must not be before the body's own clock.
    pub fn motion_at(&self, time: f64, step: f64) -> Motion {
        let now = Motion {
            pose: self.pose(),
            velocity: self.velocity_in_drift(self.clock, step),
            angular_velocity: self.angular_velocity,
            acc: self.path_acc,
        };
        if time > self.clock { now.after(time - self.clock) } else { now }
    }

    /// Moves it along its parabola to the time `until` within the drift.
    pub fn advance_to(&mut self, until: f64, step: f64) {
        let duration = (until - self.clock).max(0.0);
        let bend = self.path_acc * (0.5 * (self.clock + until - step) * duration);
        self.translation += self.velocity * duration + bend;
        self.rotation_vector += self.angular_velocity * duration;
        self.drift(duration);
        self.position += bend;
        self.clock += duration;
    }

    /// Moves it to the time of an impact. Until `end_impact`, `velocity` is the true velocity at that moment.
    pub fn begin_impact(&mut self, time: f64, step: f64) {
        self.advance_to(time, step);
        self.velocity = self.velocity_in_drift(self.clock, step);
    }

    /// Converts `velocity` back to that of the middle of the step, for the rest of the drift.
    pub fn end_impact(&mut self, step: f64) {
        self.clamp_velocities();
        self.velocity -= self.path_acc * (self.clock - 0.5 * step);
        self.impact_count += 1;
    }

    /// Stops it at `time`, for the rest of the drift.
    pub fn halt(&mut self, time: f64, step: f64) {
        if self.is_dynamic() {
            self.advance_to(time, step);
            (self.velocity, self.angular_velocity, self.path_acc) = Default::default();
            self.impact_count += 1;
        }
    }

    pub fn end_drift(&mut self, step: f64) {
        self.advance_to(step, step);
        (self.clock, self.impact_count, self.inelastic_impact_count) =
            (0.0, 0, self.inelastic_impact_count.saturating_sub(INELASTIC_IMPACTS_FORGOTTEN_PER_STEP));
    }

    /// Moves for `duration` with no force, keeping its angular momentum.
    #[inline]
    pub fn drift(&mut self, duration: f64) {
        if let (Some(momentum), Some(inertia)) = (self.drift_pose(duration), &self.inertia) {
            self.inv_inertia = inertia.inverse(self.rotation);
            self.angular_velocity = self.inv_inertia * momentum;
        }
    }

    /// The part of `drift` that changes the pose. Returns the angular momentum if the inertia has turned too.
    #[inline(always)]
    pub fn drift_pose(&mut self, duration: f64) -> Option<Vec3> {
        self.position += self.velocity * duration;
        if self.angular_velocity == Vec3::zeros() {
            return None;
        }
        self.angle += self.angular_velocity.z * duration;
        let mut momentum = None;
        self.rotation = match &self.inertia {
            None => rotation_from_vector(self.angular_velocity * duration) * self.rotation,
            Some(inertia) => {
                let turned = inertia.rotate_freely(self.rotation, self.angular_velocity, duration);
                momentum = Some(turned.1);
                turned.0
            }
        };
        self.rotation.renormalize_fast();
        momentum
    }

    #[inline(always)]
    pub fn drift_state(&self) -> DriftState {
        let Self { angle, angular_velocity, inv_inertia, .. } = *self;
        DriftState { pose: self.pose(), angle, angular_velocity, inv_inertia }
    }

    #[inline(always)]
    pub fn restore(&mut self, state: &DriftState) {
        (self.position, self.rotation, self.angle) = (state.pose.position, state.pose.rotation, state.angle);
        (self.angular_velocity, self.inv_inertia) = (state.angular_velocity, state.inv_inertia);
    }
}

impl MotionSource for Vec<Body> {
    #[inline(always)]
    fn prefetch(&self, body: usize) {
        crate::base::simd::prefetch_start(&self[body]);
    }

    #[inline(always)]
    fn is_in_heap(&self, body: usize) -> bool {
        self[body].is_in_heap
    }

    #[inline(always)]
    fn inv_mass(&self, body: usize) -> f64 {
        self[body].inv_mass.x
    }

    #[inline(always)]
    fn motion(&self, body: usize) -> Motion {
        self[body].motion()
    }

    #[inline(always)]
    fn pose(&self, body: usize) -> Pose {
        self[body].pose()
    }
}
