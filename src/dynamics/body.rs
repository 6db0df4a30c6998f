//! A volume as the solver sees it: its state in f64, and its free motion.

use super::tumbling::Tumbling;
use crate::collision::{Motion, Scene};
use crate::math::{Decay, Mat3, Pose, Quat, Vec3, capped, rotation_from, turn_of};
use crate::world::{Settings, Switch, Volume};
use std::sync::Arc;

const DULL_BLOWS_FORGIVEN: u32 = 4;

/// The fields that pairs read come first, to share few lines of the cache.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Body {
    pub position: Vec3,
    pub rotation: Quat,
    pub speed: Vec3,
    pub spin: Vec3,
    /// Per axis, so that `yes planar` is an infinite mass along z. Zero for scenery.
    pub inverse_mass: Vec3,
    /// From gravity, standing acceleration and forces, all constant through a frame.
    pub acc: Vec3,
    pub is_asleep: bool,
    /// Whether it is scenery that moves at its speed, whatever is in its way.
    pub is_driven: bool,
    /// The linear and angular acceleration that soft volumes give it in this step.
    pub lent: [Vec3; 2],
    /// In the world's axes.
    pub inverse_inertia: Mat3,
    pub turned: f64,
    /// How far a turn of one radian can move its surface.
    pub swing: f64,

    /// In a drift, `speed` is that of the step's middle, and the body follows the parabola with this acceleration.
    pub path_acc: Vec3,
    /// How far into the drift it has been moved.
    clock: f64,
    /// The impacts that it took in this drift.
    pub blows: u32,
    /// Those that did not bounce, of which each step forgets only a few: a lasting squeeze must not cost in full each time.
    pub dull_blows: u32,
    /// How the last drift moved and turned it.
    pub shift: Vec3,
    pub turn: Vec3,
    opening_speed: Vec3,

    torque: Vec3,
    spin_acc: Vec3,
    /// `None` where the inertia is the same about every axis that the body can turn about.
    tumbling: Option<Tumbling>,
    damping: [f64; 2],
    pub half_decay: [Decay; 2],
    /// The factor that `inverse_mass` has been given for that.
    response: f64,
    speed_limit: Option<f64>,
    spin_limit: Option<f64>,
    /// Vertices in its own frame, each with the cap on its speed.
    vertex_limits: Option<Arc<Vec<(Vec3, f64)>>>,
}

impl Body {
    /// Scenery, an empty slot and the world itself are all bodies that nothing can move.
    pub fn new(volume: Option<&Volume>, settings: &Settings) -> Self {
        match volume {
            Some(volume) if volume.is_soft() => Self::fixed(volume.position, volume.rotation),
            Some(volume) if volume.is_dynamic() => Self::moving(volume, settings),
            Some(volume @ Volume { carried_from: Some(from), .. }) => Self::driven(volume, from, settings),
            Some(volume) => Self { turned: volume.turned, ..Self::fixed(volume.position, volume.rotation) },
            None => Self::fixed(Vec3::zeros(), Quat::identity()),
        }
    }

    fn driven(volume: &Volume, from: &Pose, settings: &Settings) -> Self {
        let (speed, spin) = (
            (volume.position - from.position) / settings.dt(),
            turn_of(volume.rotation * from.rotation.inverse()) / settings.dt(),
        );
        let swing = volume.shape.swing(settings.is_on(Switch::Planar));
        Self {
            speed,
            spin,
            turned: volume.turned - spin.z * settings.dt(),
            opening_speed: speed,
            swing,
            is_driven: true,
            ..Self::fixed(from.position, from.rotation)
        }
    }

    /// A point mass that stands for a vertex. One of infinite mass is driven.
    pub fn bead(mass: f64, is_planar: bool) -> Self {
        let inverse_mass = Vec3::new(1.0, 1.0, f64::from(!is_planar)) / mass;
        Self { inverse_mass, is_driven: mass.is_infinite(), ..Self::fixed(Vec3::zeros(), Quat::identity()) }
    }

    /// Sets the force of the fields.
    pub fn feel(&mut self, force: Vec3, volume: &Volume, settings: &Settings) {
        self.acc = volume
            .acc_with(force, settings)
            .zip_map(&self.inverse_mass, |acc, inverse| if inverse > 0.0 { acc } else { 0.0 });
    }

    /// Its speed and spin after a step in which nothing holds it.
    pub fn unheld_speeds(&self) -> [Vec3; 2] {
        let mut free = self.clone();
        (0..2).for_each(|_| free.half_kick());
        [free.speed, free.spin]
    }

    #[inline(always)]
    pub fn motion(&self) -> Motion {
        Motion {
            pose: self.pose(),
            speed: self.speed,
            spin: self.spin,
            acc: if self.is_asleep { Vec3::zeros() } else { self.acc + self.lent[0] },
        }
    }

    fn fixed(position: Vec3, rotation: Quat) -> Self {
        Self {
            position,
            rotation,
            speed: Vec3::zeros(),
            spin: Vec3::zeros(),
            inverse_mass: Vec3::zeros(),
            inverse_inertia: Mat3::zeros(),
            acc: Vec3::zeros(),
            turned: 0.0,
            is_asleep: false,
            is_driven: false,
            lent: [Vec3::zeros(); 2],
            swing: 0.0,
            path_acc: Vec3::zeros(),
            clock: 0.0,
            blows: 0,
            dull_blows: 0,
            shift: Vec3::zeros(),
            turn: Vec3::zeros(),
            opening_speed: Vec3::zeros(),
            torque: Vec3::zeros(),
            spin_acc: Vec3::zeros(),
            tumbling: None,
            damping: [0.0; 2],
            half_decay: [Decay::new(0.0, 0.0); 2],
            response: 1.0,
            speed_limit: None,
            spin_limit: None,
            vertex_limits: None,
        }
    }

    fn moving(volume: &Volume, settings: &Settings) -> Self {
        let is_planar = settings.is_on(Switch::Planar);
        let (along, about) =
            if is_planar { (Vec3::new(1.0, 1.0, 0.0), Vec3::z()) } else { (Vec3::repeat(1.0), Vec3::repeat(1.0)) };
        let (moments, axes) = (volume.shape.mass.moments * volume.mass(), volume.shape.mass.axes);
        let mut body = Self {
            speed: volume.speed.component_mul(&along),
            spin: volume.spin.component_mul(&about),
            inverse_mass: along / volume.mass(),
            acc: volume.acc_with(Vec3::zeros(), settings).component_mul(&along),
            turned: volume.turned,
            is_asleep: volume.rest.is_asleep,
            swing: volume.shape.swing(is_planar),
            torque: volume.torque.now + volume.torque_add,
            spin_acc: volume.spin_acc.standing.component_mul(&about),
            damping: [volume.damping, volume.spin_damping],
            speed_limit: volume.speed_limit,
            spin_limit: volume.spin_limit,
            vertex_limits: Some(volume.vertex_speed_limits()).filter(|limits| !limits.is_empty()).map(Arc::new),
            ..Self::fixed(volume.position.component_mul(&along), volume.rotation)
        };
        if is_planar {
            let z = (volume.rotation * axes).inverse_transform_vector(&Vec3::z());
            body.inverse_inertia.m33 = 1.0 / z.component_mul(&z).dot(&moments);
        } else if moments.max() - moments.min() <= 1e-12 * moments.max() || !moments.sum().is_finite() {
            body.inverse_inertia = Mat3::from_diagonal_element(1.0 / moments.x);
        } else {
            let tumbling = body.tumbling.insert(Tumbling { moments, axes });
            body.inverse_inertia = tumbling.inverse_inertia(volume.rotation);
        }
        body
    }

    pub fn is_dynamic(&self) -> bool {
        self.inverse_mass.x > 0.0
    }

    pub fn is_moving(&self) -> bool {
        (self.is_dynamic() && !self.is_asleep) || self.is_driven
    }

    pub fn kinetic_energy(&self) -> f64 {
        let turning = match self.tumbling {
            Some(Tumbling { moments, axes }) => {
                (self.rotation * axes).inverse_transform_vector(&self.spin).map(|rate| rate * rate).dot(&moments)
            }
            None if self.spin == Vec3::zeros() => 0.0,
            None if self.inverse_inertia.m11 == 0.0
                || self.inverse_inertia == Mat3::from_diagonal_element(self.inverse_inertia.m33) =>
            {
                self.spin.norm_squared() / self.inverse_inertia.m33
            }
            None => self.inverse_inertia.cholesky().map_or(0.0, |inverse| self.spin.dot(&inverse.solve(&self.spin))),
        };
        0.5 * (self.speed.norm_squared() / self.inverse_mass.x + turning)
    }

    /// The fastest that any of its surface moves.
    #[inline(always)]
    pub fn pace(&self) -> f64 {
        self.motion().pace(self.swing)
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation }
    }

    /// Must come before the first kick of each length of step.
    pub fn set_step(&mut self, step: f64) {
        self.half_decay = [Decay::new(self.damping[0], 0.5 * step), Decay::new(self.damping[1], 0.5 * step)];
        // Damping eats into a reaction as it does into gravity, or the two would not balance in a body at rest.
        let response = self.half_decay[0].gain / (0.5 * step);
        self.inverse_mass *= response / std::mem::replace(&mut self.response, response);
    }

    /// Applies half a step of the constant forces and the damping.
    #[inline]
    pub fn half_kick(&mut self) {
        let [linear, angular] = self.half_decay;
        self.opening_speed = self.speed;
        self.speed = self.speed * linear.keep + (self.acc + self.lent[0]) * linear.gain;
        self.spin = self.spin * angular.keep
            + (self.inverse_inertia * self.torque + self.spin_acc + self.lent[1]) * angular.gain;
    }

    pub fn is_limited(&self) -> bool {
        self.speed_limit.is_some() || self.spin_limit.is_some() || self.vertex_limits.is_some()
    }

    /// A vertex that is too fast is braked by a blow there. Whatever excess those leave each other slows the whole body.
    fn brake_vertices(&mut self, limits: &[(Vec3, f64)]) {
        for &(local, limit) in limits {
            let arm = self.rotation * local;
            let speed = self.speed_at(arm);
            if speed.norm() > limit {
                let cross = arm.cross_matrix();
                // Under `yes planar` nothing yields along z, and nothing needs to.
                let own = self.inverse_mass.map(|inverse| if inverse > 0.0 { inverse } else { self.inverse_mass.x });
                let response = Mat3::from_diagonal(&own) - cross * self.inverse_inertia * cross;
                self.push(response.try_inverse().unwrap_or_default() * (capped(speed, Some(limit)) - speed), arm);
            }
        }
        let part = |&(local, limit): &(Vec3, f64)| (limit + 1e-12) / self.speed_at(self.rotation * local).norm();
        let part = limits.iter().map(part).fold(1.0, f64::min);
        (self.speed, self.spin) = (self.speed * part, self.spin * part);
    }

    pub fn obey_limits(&mut self) {
        if let Some(limits) = self.vertex_limits.clone() {
            self.brake_vertices(&limits);
        }
        self.speed = capped(self.speed, self.speed_limit);
        self.spin = capped(self.spin, self.spin_limit);
    }

    /// `arm` runs from the centre to the point, in the world's axes.
    pub fn speed_at(&self, arm: Vec3) -> Vec3 {
        self.speed + self.spin.cross(&arm)
    }

    pub fn push(&mut self, impulse: Vec3, arm: Vec3) {
        self.speed += impulse.component_mul(&self.inverse_mass);
        self.spin += self.inverse_inertia * arm.cross(&impulse);
    }

    /// Takes the acceleration of its path from what the first half of the step did to its speed.
    pub fn begin_drift(&mut self, step: f64) {
        self.path_acc = (self.speed - self.opening_speed) * (2.0 / step);
        (self.shift, self.turn) = (Vec3::zeros(), Vec3::zeros());
    }

    fn speed_in_drift(&self, time: f64, step: f64) -> Vec3 {
        self.speed + self.path_acc * (time - 0.5 * step)
    }

    /// `time` is within the drift, and not before the body's own clock.
    pub fn motion_at(&self, time: f64, step: f64) -> Motion {
        let now = Motion {
            pose: self.pose(),
            speed: self.speed_in_drift(self.clock, step),
            spin: self.spin,
            acc: self.path_acc,
        };
        if time > self.clock { now.after(time - self.clock) } else { now }
    }

    pub fn follow_path(&mut self, until: f64, step: f64) {
        let duration = (until - self.clock).max(0.0);
        let bend = self.path_acc * (0.5 * (self.clock + until - step) * duration);
        self.shift += self.speed * duration + bend;
        self.turn += self.spin * duration;
        self.drift(duration);
        self.position += bend;
        self.clock += duration;
    }

    /// Moves on to an impact, and takes on the speed of that moment until `go_on`.
    pub fn stop_at(&mut self, time: f64, step: f64) {
        self.follow_path(time, step);
        self.speed = self.speed_in_drift(self.clock, step);
    }

    pub fn go_on(&mut self, step: f64) {
        self.obey_limits();
        self.speed -= self.path_acc * (self.clock - 0.5 * step);
        self.blows += 1;
    }

    /// Loses all its motion at `time`.
    pub fn halt(&mut self, time: f64, step: f64) {
        if self.is_dynamic() {
            self.follow_path(time, step);
            (self.speed, self.spin, self.path_acc) = Default::default();
            self.blows += 1;
        }
    }

    pub fn end_drift(&mut self, step: f64) {
        self.follow_path(step, step);
        (self.clock, self.blows, self.dull_blows) = (0.0, 0, self.dull_blows.saturating_sub(DULL_BLOWS_FORGIVEN));
    }

    /// Moves for `duration` with no force, keeping its angular momentum.
    #[inline]
    pub fn drift(&mut self, duration: f64) {
        self.position += self.speed * duration;
        if self.spin == Vec3::zeros() {
            return;
        }
        self.turned += self.spin.z * duration;
        match self.tumbling {
            None => self.rotation = rotation_from(self.spin * duration) * self.rotation,
            Some(tumbling) => {
                let momentum;
                (self.rotation, momentum) = tumbling.turn(self.rotation, self.spin, duration);
                self.inverse_inertia = tumbling.inverse_inertia(self.rotation);
                self.spin = self.inverse_inertia * momentum;
            }
        }
        self.rotation.renormalize_fast();
    }
}

impl Scene for Vec<Body> {
    #[inline(always)]
    fn prefetch(&self, slot: usize) {
        crate::simd::prefetch_start(&self[slot]);
    }

    #[inline(always)]
    fn mobility(&self, slot: usize) -> f64 {
        self[slot].inverse_mass.x
    }

    #[inline(always)]
    fn motion(&self, slot: usize) -> Motion {
        self[slot].motion()
    }

    #[inline(always)]
    fn pose(&self, slot: usize) -> Pose {
        self[slot].pose()
    }
}
