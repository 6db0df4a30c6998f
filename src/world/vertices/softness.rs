//! `Softness`: the material of a soft volume, with its edge springs, bending springs and enclosed gas, and the measures
//! of bending. `dynamics` works out the forces.

use super::continuum::{Continuum, Material};
use crate::base::math::Vec3;
use std::sync::Arc;

/// An enclosed gas at constant temperature, so that pressure × volume stays the same (Boyle's law).
#[derive(Clone, Copy, Debug)]
pub struct Gas {
    /// The pressure in Pa when the gas was filled in.
    pub pressure: f64,
    /// The enclosed volume in m³ at that time.
    pub volume: f64,
}

impl Gas {
    /// The pressure when the gas has this volume. It stops rising at a twentyfold compression, so that it stays finite
    /// even if the surface turns inside out.
    pub fn pressure_in(&self, volume: f64) -> f64 {
        self.pressure * self.volume / volume.max(0.05 * self.volume)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Softness {
    /// The stiffness and the damping of each edge.
    pub spring: Option<[f64; 2]>,
    /// The stiffness and the damping against bending, between neighbouring triangles or segments.
    pub bending: [f64; 2],
    pub gas: Option<Gas>,
    /// An edge tears when it is stretched by this fraction of its rest length.
    pub tear_strain: Option<f64>,
    /// The position of each vertex at rest, or empty if the volume has never been soft.
    pub rest_positions: Arc<Vec<Vec3>>,
    /// Whether each edge is torn, or empty while none is.
    pub torn: Vec<bool>,
    /// The force with which contacts and links have recently supported each vertex. The implicit integrator uses it to
    /// predict them.
    pub support_forces: Vec<Vec3>,
    pub material: Material,
    /// The finite elements of an elastic solid, which has no springs.
    pub continuum: Option<Box<Continuum>>,
}

/// The signed angle between the normals of two triangles that share the edge `from`–`to`, with the corners ordered as
/// in [`crate::geometry::Hinge`]. It grows as the outer corners `first` and `second` move along those normals.
pub fn dihedral_angle([first, second, from, to]: [Vec3; 4]) -> f64 {
    let (a, b) = ((first - from).cross(&(first - to)), (second - to).cross(&(second - from)));
    libm::atan2(b.cross(&a).dot(&(to - from)), a.dot(&b) * (to - from).norm())
}

/// The change in the unit tangent at the middle of three points. Its length is 2·sin(θ/2), where θ is the angle of the
/// bend.
pub fn bend_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (c - b).try_normalize(0.0).unwrap_or_default() - (b - a).try_normalize(0.0).unwrap_or_default()
}
