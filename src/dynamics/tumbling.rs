//! The free turning of a body whose moments of inertia differ.

use crate::math::{Mat3, Quat, Vec3, rotation_from};

/// The greatest turn, in radians, that one splitting step takes for a body with three different moments.
const MAX_TUMBLE: f64 = 0.1;
/// A body that spins faster than this allows only turns about its angular momentum, which keeps its energy.
const MAX_TUMBLE_STEPS: f64 = 1024.0;

#[derive(Clone, Copy, Debug)]
pub struct Tumbling {
    /// Principal, in kg·m².
    pub moments: Vec3,
    pub axes: Quat,
}

impl Tumbling {
    pub fn inverse_inertia(&self, rotation: Quat) -> Mat3 {
        let axes = (rotation * self.axes).to_rotation_matrix().into_inner();
        axes * Mat3::from_diagonal(&self.moments.map(f64::recip)) * axes.transpose()
    }

    /// The new rotation, and the angular momentum L in the world's axes.
    ///
    /// With principal moments Iₐ, I_m, I_b, of which I_m is the middle one, the energy is
    /// |L|²/2I_m + Lₐ²·(1/Iₐ − 1/I_m)/2 + L_b²·(1/I_b − 1/I_m)/2. Each term alone is a steady turn: about L, or about
    /// a principal axis. Composed symmetrically they keep L exactly and the energy without drift, and are exact for
    /// a body with two equal moments.
    pub fn turn(&self, rotation: Quat, spin: Vec3, duration: f64) -> (Quat, Vec3) {
        let mut frame = rotation * self.axes;
        let momentum = frame * frame.inverse_transform_vector(&spin).component_mul(&self.moments);
        let (least, greatest) = (self.moments.imin(), self.moments.imax());
        let middle = 1.0 / self.moments[3 - least - greatest];
        let steps = (spin.norm() * duration / MAX_TUMBLE).ceil();
        for _ in 0..if steps <= MAX_TUMBLE_STEPS { steps as u32 } else { 0 } {
            for (axis, share) in [(least, 0.5), (greatest, 1.0), (least, 0.5)] {
                let rate = frame.inverse_transform_vector(&momentum)[axis] * (1.0 / self.moments[axis] - middle);
                frame *= rotation_from(Vec3::ith(axis, rate * share * duration / steps));
            }
        }
        (rotation_from(momentum * (middle * duration)) * frame * self.axes.inverse(), momentum)
    }
}
