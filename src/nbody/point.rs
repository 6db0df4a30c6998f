//! [`PointSource`]: a point mass or a point charge.

use crate::base::math::Vec3;

#[derive(Clone, Copy, Debug)]
pub struct PointSource {
    pub position: Vec3,
    /// Its mass or its charge.
    pub strength: f64,
}
