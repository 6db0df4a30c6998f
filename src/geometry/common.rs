//! What all of geometry shares: `ShapeError`, `Uv`, the depth of flat shapes, and conversions to parry's vectors.

use crate::base::math::Vec3;
use parry3d_f64::math::Vector;

/// Flat shapes count as this thick, in metres.
pub const FLAT_DEPTH: f64 = 1.0;

/// Texture coordinates: (0, 0) is the top left corner of a texture, and (1, 1) the bottom right.
pub type Uv = [f64; 2];

/// Says why some points or faces make no shape, in words for the script's author.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ShapeError(pub(super) String);

pub fn to_parry(vector: Vec3) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}

pub fn from_parry(vector: Vector) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}
