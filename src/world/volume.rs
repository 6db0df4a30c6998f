//! A rigid volume.

use super::Handle;
use crate::geometry::{MassShape, Shape};
use crate::math::{Quat, Vec3, unwrap_near};
use std::sync::Arc;

/// A value that belongs to the script. The script layer keeps it for as long as any copy of this token lives.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptValue(pub Arc<usize>);

/// A force or torque that returns to its standing value at each reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Push {
    pub now: Vec3,
    standing: Vec3,
}

impl Push {
    pub fn write(&mut self, value: Vec3, in_frame: bool) {
        self.now = value;
        if !in_frame {
            self.standing = value;
        }
    }

    pub fn reset(&mut self) {
        self.now = self.standing;
    }
}

/// An acceleration as it was written, and as it turned out over the last frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Acceleration {
    pub standing: Vec3,
    pub measured: Vec3,
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub shape: Shape,
    pub mass_shape: MassShape,
    mass: f64,
    /// What the script chose, if it did; else having a mass decides.
    pub chosen_dynamic: Option<bool>,
    has_mass: bool,

    /// Of the centre of mass.
    pub position: Vec3,
    pub rotation: Quat,
    /// The sum of all turning about z, which tells `angle` how many whole turns there were.
    pub turned: f64,
    pub speed: Vec3,
    pub spin: Vec3,
    pub acc: Acceleration,
    pub spin_acc: Acceleration,

    pub force: Push,
    pub torque: Push,
    pub force_add: Vec3,
    pub torque_add: Vec3,
    /// The sum of the forces above within `force_limit`, as stage 6 leaves it for the dynamics.
    pub applied_force: Vec3,
    /// Per second.
    pub damping: f64,
    pub spin_damping: f64,

    pub speed_limit: Option<f64>,
    pub spin_limit: Option<f64>,
    pub force_limit: Option<f64>,
    /// The lowest and the highest corner.
    pub position_limit: Option<[Vec3; 2]>,

    pub name: Option<String>,
    pub data: Option<ScriptValue>,
    pub links: Vec<Handle>,
}

impl Volume {
    pub fn new(shape: Shape) -> Self {
        Self {
            mass_shape: shape.mass_shape(),
            shape,
            mass: 1.0,
            chosen_dynamic: None,
            has_mass: false,
            position: Vec3::zeros(),
            rotation: Quat::identity(),
            turned: 0.0,
            speed: Vec3::zeros(),
            spin: Vec3::zeros(),
            acc: Acceleration::default(),
            spin_acc: Acceleration::default(),
            force: Push::default(),
            torque: Push::default(),
            force_add: Vec3::zeros(),
            torque_add: Vec3::zeros(),
            applied_force: Vec3::zeros(),
            damping: 0.0,
            spin_damping: 0.0,
            speed_limit: None,
            spin_limit: None,
            force_limit: None,
            position_limit: None,
            name: None,
            data: None,
            links: Vec::new(),
        }
    }

    pub fn is_dynamic(&self) -> bool {
        self.chosen_dynamic.unwrap_or(self.has_mass)
    }

    pub fn mass(&self) -> f64 {
        self.mass
    }

    pub fn set_mass(&mut self, mass: f64) {
        self.mass = mass;
        self.has_mass = true;
    }

    /// The angle about z, counting whole turns.
    pub fn angle(&self) -> f64 {
        unwrap_near(2.0 * libm::atan2(self.rotation.k, self.rotation.w), self.turned)
    }

    pub fn to_world(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    /// About the centre of mass.
    pub fn angular_momentum(&self) -> Vec3 {
        let axes = self.rotation * self.mass_shape.axes;
        axes * axes.inverse_transform_vector(&self.spin).component_mul(&self.mass_shape.moments) * self.mass
    }

    pub fn kinetic_energy(&self) -> f64 {
        0.5 * (self.mass * self.speed.norm_squared() + self.spin.dot(&self.angular_momentum()))
    }

    /// How a message refers to it.
    pub fn label(&self, handle: Handle) -> String {
        self.name.as_ref().map_or_else(|| handle.to_string(), |name| format!("{handle} {name:?}"))
    }
}
