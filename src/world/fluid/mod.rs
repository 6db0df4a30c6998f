//! Fluids and buoyancy. A `Fluid` is a body of water below a surface. `World::floating` pairs a volume with its fluid
//! in a `FloatingVolume`, which gives the lift (by Archimedes' principle) and the drag.
//!
//! A primitive is a simple shape: the volume's own, or one part of a compound. A waterline is the plane that stands for
//! the fluid's surface near one primitive.

mod floating;

pub use floating::{FloatingVolume, Lift};

use crate::base::math::Vec3;
use crate::canvas::Color;
use crate::geometry::{Immersion, Waterline};
use crate::world::{Handle, ScriptValue};

#[derive(Clone, Debug)]
pub enum FluidBoundary {
    Plane(Waterline),
    /// A script's closure, which is called in each frame for the waterline of each primitive.
    Callback(ScriptValue),
}

#[derive(Clone, Debug)]
pub struct Fluid {
    pub boundary: FluidBoundary,
    /// The density in kg/m³.
    pub density: f64,
    /// The linear and the angular rate of drag, in 1/s, for a volume that displaces its own mass.
    pub drag: [f64; 2],
    /// The velocity of the fluid, toward which drag pulls.
    pub flow: Vec3,
    pub context: Option<ScriptValue>,
    /// An image whose displacement gives the height of the waves, in place of a flat boundary. It is centred on the y
    /// axis and is `size` long in x and z. A displacement of 1 lifts the surface by `height`.
    pub surface: Option<Handle>,
    pub size: [f64; 2],
    pub height: f64,
    pub color: Option<Color>,
    pub is_visible: bool,
}

impl Default for Fluid {
    fn default() -> Self {
        Self {
            boundary: FluidBoundary::Plane(Waterline { normal: Vec3::y(), offset: 0.0 }),
            density: 1000.0,
            drag: [1.0; 2],
            flow: Vec3::zeros(),
            context: None,
            surface: None,
            size: [10.0; 2],
            height: 1.0,
            color: None,
            is_visible: true,
        }
    }
}

impl Fluid {
    /// The height at which the boundary crosses the y axis, or 0 if it is vertical or a callback.
    pub fn level(&self) -> f64 {
        match self.boundary {
            FluidBoundary::Plane(waterline) if waterline.normal.y != 0.0 => {
                -waterline.offset / waterline.normal.y + 0.0
            }
            _ => 0.0,
        }
    }

    pub fn color(&self) -> Color {
        self.color.unwrap_or(Color::hex(0x2b_86c8).faded(0.6))
    }

    /// The waterline that all primitives share, or `None` if an image or a callback gives each its own.
    pub fn plane(&self) -> Option<Waterline> {
        if let (FluidBoundary::Plane(waterline), None) = (&self.boundary, self.surface) {
            Some(*waterline)
        } else {
            None
        }
    }
}

/// The water that one primitive displaces. It is kept so that the next frame can give the fluid's image just the
/// change.
#[derive(Clone, Copy, Debug)]
pub struct DisplacedWater {
    pub center: Vec3,
    pub immersion: Immersion,
}

/// The buoyancy state of a volume that has been put in a fluid.
#[derive(Clone, Debug)]
pub struct Buoyancy {
    pub fluid: Handle,
    pub context: Option<ScriptValue>,
    /// The waterline of each primitive in this frame, where the fluid has no single plane. `None` means no lift.
    pub waterlines: Vec<Option<Waterline>>,
    pub displaced_water: Vec<DisplacedWater>,
}
