//! A volume as the solver sees it: its state in f64, and its free motion.

use crate::math::{Decay, Mat3, Quat, Vec3, capped, rotation_from};
use crate::world::{Handle, Settings, Switch, Volume};

/// The greatest turn, in radians, that one splitting step takes for a body with three different moments.
const MAX_TUMBLE: f64 = 0.1;
const MAX_TUMBLE_STEPS: f64 = 256.0;

#[derive(Clone, Debug)]
pub struct Body {
    /// `None` for the world itself.
    pub handle: Option<Handle>,
    pub position: Vec3,
    pub rotation: Quat,
    pub speed: Vec3,
    pub spin: Vec3,
    /// Per axis, so that `yes planar` is an infinite mass along z. Zero for scenery.
    pub inverse_mass: Vec3,
    /// In the world's axes.
    pub inverse_inertia: Mat3,
    /// From gravity, standing acceleration and forces, all constant through a frame.
    pub acc: Vec3,
    pub turned: f64,
    torque: Vec3,
    spin_acc: Vec3,
    /// `None` where the inertia is the same about every axis that the body can turn about.
    tumbling: Option<Tumbling>,
    damping: [f64; 2],
    half_decay: [Decay; 2],
    speed_limit: Option<f64>,
    spin_limit: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Tumbling {
    /// Principal, in kg·m².
    moments: Vec3,
    axes: Quat,
}

impl Body {
    pub fn fixed(handle: Option<Handle>, position: Vec3, rotation: Quat) -> Self {
        Self {
            handle,
            position,
            rotation,
            speed: Vec3::zeros(),
            spin: Vec3::zeros(),
            inverse_mass: Vec3::zeros(),
            inverse_inertia: Mat3::zeros(),
            acc: Vec3::zeros(),
            turned: 0.0,
            torque: Vec3::zeros(),
            spin_acc: Vec3::zeros(),
            tumbling: None,
            damping: [0.0; 2],
            half_decay: [Decay::new(0.0, 0.0); 2],
            speed_limit: None,
            spin_limit: None,
        }
    }

    pub fn moving(handle: Handle, volume: &Volume, settings: &Settings) -> Self {
        let is_planar = settings.is_on(Switch::Planar);
        let (along, about) =
            if is_planar { (Vec3::new(1.0, 1.0, 0.0), Vec3::z()) } else { (Vec3::repeat(1.0), Vec3::repeat(1.0)) };
        let (moments, axes) = (volume.mass_shape.moments * volume.mass(), volume.mass_shape.axes);
        let mut body = Self {
            speed: volume.speed.component_mul(&along),
            spin: volume.spin.component_mul(&about),
            inverse_mass: along / volume.mass(),
            acc: (settings.gravity + volume.acc.standing + volume.applied_force / volume.mass()).component_mul(&along),
            turned: volume.turned,
            torque: volume.torque.now + volume.torque_add,
            spin_acc: volume.spin_acc.standing.component_mul(&about),
            damping: [volume.damping, volume.spin_damping],
            speed_limit: volume.speed_limit,
            spin_limit: volume.spin_limit,
            ..Self::fixed(Some(handle), volume.position.component_mul(&along), volume.rotation)
        };
        if is_planar {
            let z = (volume.rotation * axes).inverse_transform_vector(&Vec3::z());
            body.inverse_inertia.m33 = 1.0 / z.component_mul(&z).dot(&moments);
        } else if moments.max() - moments.min() <= 1e-12 * moments.max() {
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

    /// Must come before the first kick of each length of step.
    pub fn set_step(&mut self, step: f64) {
        self.half_decay = self.damping.map(|rate| Decay::new(rate, 0.5 * step));
    }

    /// Applies half a step of the constant forces and the damping.
    pub fn half_kick(&mut self) {
        let [linear, angular] = self.half_decay;
        self.speed = self.speed * linear.keep + self.acc * linear.gain;
        self.spin = self.spin * angular.keep + (self.inverse_inertia * self.torque + self.spin_acc) * angular.gain;
    }

    pub fn obey_limits(&mut self) {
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

    /// Moves for `duration` with no force, keeping its angular momentum.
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

impl Tumbling {
    fn inverse_inertia(&self, rotation: Quat) -> Mat3 {
        let axes = (rotation * self.axes).to_rotation_matrix().into_inner();
        axes * Mat3::from_diagonal(&self.moments.map(f64::recip)) * axes.transpose()
    }

    /// The new rotation, and the angular momentum L in the world's axes.
    ///
    /// With principal moments Iₐ, I_m, I_b, of which I_m is the middle one, the energy is
    /// |L|²/2I_m + Lₐ²·(1/Iₐ − 1/I_m)/2 + L_b²·(1/I_b − 1/I_m)/2. Each term alone is a steady turn: about L, or about
    /// a principal axis. Composed symmetrically they keep L exactly and the energy without drift, and are exact for
    /// a body with two equal moments.
    fn turn(&self, rotation: Quat, spin: Vec3, duration: f64) -> (Quat, Vec3) {
        let mut frame = rotation * self.axes;
        let momentum = frame * frame.inverse_transform_vector(&spin).component_mul(&self.moments);
        let (least, greatest) = (self.moments.imin(), self.moments.imax());
        let middle = 1.0 / self.moments[3 - least - greatest];
        let steps = (spin.norm() * duration / MAX_TUMBLE).ceil().clamp(1.0, MAX_TUMBLE_STEPS);
        for _ in 0..steps as u32 {
            for (axis, share) in [(least, 0.5), (greatest, 1.0), (least, 0.5)] {
                let rate = frame.inverse_transform_vector(&momentum)[axis] * (1.0 / self.moments[axis] - middle);
                frame *= rotation_from(Vec3::ith(axis, rate * share * duration / steps));
            }
        }
        (rotation_from(momentum * (middle * duration)) * frame * self.axes.inverse(), momentum)
    }
}
