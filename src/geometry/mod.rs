//! Shapes and their mass properties.

use crate::math::{Quat, Vec3};
use std::f64::consts::PI;

/// A shape in its volume's own frame, with its centre of mass at the origin.
#[derive(Clone, Debug)]
pub enum Shape {
    Ball { radius: f64 },
    Box { sides: Vec3 },
}

/// How a shape's mass is spread.
#[derive(Clone, Copy, Debug)]
pub struct MassShape {
    /// In m³.
    pub volume: f64,
    /// The principal moments of inertia per kilogram, in m².
    pub moments: Vec3,
    /// From the principal axes to the volume's own frame.
    pub axes: Quat,
}

impl Shape {
    pub fn mass_shape(&self) -> MassShape {
        let (volume, moments) = match *self {
            Self::Ball { radius } => (4.0 / 3.0 * PI * radius.powi(3), Vec3::repeat(0.4 * radius * radius)),
            Self::Box { sides } => {
                let [x, y, z] = sides.component_mul(&sides).into();
                (sides.product(), Vec3::new(y + z, x + z, x + y) / 12.0)
            }
        };
        MassShape { volume, moments, axes: Quat::identity() }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Ball { .. } => "ball",
            Self::Box { .. } => "box",
        }
    }
}
