//! [`Space`]: the tracer's coordinates. They have the world's axes, but start at the camera's target and count in its
//! distance from the eye, so that `f32` is enough for a scene of any size and place.

use super::super::camera::Camera;
use super::float3::Float3;
use crate::base::math::Vec3;

pub struct Space {
    pub origin: Vec3,
    /// In metres.
    pub unit: f64,
}

impl Space {
    pub fn of(camera: &Camera) -> Self {
        Self { origin: camera.target(), unit: camera.unit }
    }

    pub fn point(&self, point: Vec3) -> Float3 {
        self.vector(point - self.origin)
    }

    pub fn vector(&self, vector: Vec3) -> Float3 {
        (vector / self.unit).into()
    }

    pub fn length(&self, metres: f64) -> f32 {
        (metres / self.unit) as f32
    }
}
