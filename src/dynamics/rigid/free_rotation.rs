//! The torque-free rotation of a body whose principal moments of inertia differ, by [`Inertia::rotate_freely`].
//!
//! With two equal moments it has a closed form. With three different ones, the energy is split into parts that can each
//! be integrated exactly (McLachlan 1993, "Explicit Lie-Poisson integration and the Euler equations").

use crate::base::math::{Mat3, Quat, Vec3, rotation_from_vector};
use crate::dynamics::tuning::{ISOTROPIC_INERTIA_TOLERANCE, MAX_SPLITTING_ANGLE, MAX_SPLITTING_STEPS};

#[derive(Clone, Copy, Debug)]
pub enum Inertia {
    /// A body with an axis of symmetry, such as a capsule or a square bar.
    Symmetric {
        /// The axis in the body's frame.
        axis: Vec3,
        /// The inverse moment about any perpendicular axis, and the moment along the axis over that moment.
        inv_across: f64,
        ratio: f64,
        /// The inverse moment along the axis, less that across it.
        inv_excess: f64,
    },
    Asymmetric {
        /// The principal moments, in kg·m².
        moments: Vec3,
        /// The rotation from the principal axes to the body's frame.
        axes: Quat,
    },
}

impl Inertia {
    /// Returns `None` if the moments are the same about every axis.
    pub fn new(moments: Vec3, axes: Quat) -> Option<Self> {
        let are_equal =
            |a: usize, b: usize| (moments[a] - moments[b]).abs() <= ISOTROPIC_INERTIA_TOLERANCE * moments.max();
        if are_equal(moments.imin(), moments.imax()) || !moments.sum().is_finite() {
            return None;
        }
        Some(match (0..3).find(|axis| are_equal((axis + 1) % 3, (axis + 2) % 3)) {
            Some(axis) => {
                let (along, inv_across) = (moments[axis], 1.0 / moments[(axis + 1) % 3]);
                let (ratio, inv_excess) = (along * inv_across, 1.0 / along - inv_across);
                Self::Symmetric { axis: axes * Vec3::ith(axis, 1.0), inv_across, ratio, inv_excess }
            }
            None => Self::Asymmetric { moments, axes },
        })
    }

    /// The inverse inertia tensor in the world's axes, for a body with this rotation.
    #[inline]
    pub fn inverse(&self, rotation: Quat) -> Mat3 {
        match *self {
            Self::Symmetric { axis, inv_across, inv_excess, .. } => {
                let axis = rotation * axis;
                Mat3::from_diagonal_element(inv_across) + axis * axis.transpose() * inv_excess
            }
            Self::Asymmetric { moments, axes } => {
                let axes = (rotation * axes).to_rotation_matrix().into_inner();
                axes * Mat3::from_diagonal(&moments.map(f64::recip)) * axes.transpose()
            }
        }
    }

    /// The angular momentum L in the world's axes.
    #[inline]
    pub fn momentum(&self, rotation: Quat, angular_velocity: Vec3) -> Vec3 {
        match *self {
            Self::Symmetric { axis, inv_across, ratio, .. } => {
                let axis = rotation * axis;
                (angular_velocity + axis * (axis.dot(&angular_velocity) * (ratio - 1.0))) * (1.0 / inv_across)
            }
            Self::Asymmetric { moments, axes } => {
                let frame = rotation * axes;
                frame * frame.inverse_transform_vector(&angular_velocity).component_mul(&moments)
            }
        }
    }

    /// Returns the rotation after `duration`, and the angular momentum L, which stays the same.
    ///
    /// Let the principal moments be I₁ ≤ I₂ ≤ I₃, and L₁ and L₃ the components of L along the first and third axes. The
    /// energy is |L|²/2I₂ + L₁²·(1/I₁ − 1/I₂)/2 + L₃²·(1/I₃ − 1/I₂)/2. Each term alone gives a steady rotation, about L
    /// or about a principal axis. Composed symmetrically, these keep L exactly and the energy without drift. A
    /// symmetric body has only two of the terms, and they commute.
    #[inline]
    pub fn rotate_freely(&self, rotation: Quat, angular_velocity: Vec3, duration: f64) -> (Quat, Vec3) {
        match *self {
            Self::Symmetric { axis, inv_across, ratio, .. } => {
                let in_world = rotation * axis;
                let spin = in_world.dot(&angular_velocity) * (1.0 - ratio);
                let precession = angular_velocity - in_world * spin;
                let turned = rotation_from_vector(precession * duration) * rotation;
                (turned * rotation_from_vector(axis * (spin * duration)), precession * (1.0 / inv_across))
            }
            Self::Asymmetric { moments, axes } => {
                let (mut frame, momentum) = (rotation * axes, self.momentum(rotation, angular_velocity));
                let (min_axis, max_axis) = (moments.imin(), moments.imax());
                let inv_middle = 1.0 / moments[3 - min_axis - max_axis];
                let steps = (angular_velocity.norm() * duration / MAX_SPLITTING_ANGLE).ceil();
                let [min_rate, max_rate] =
                    [min_axis, max_axis].map(|axis| (1.0 / moments[axis] - inv_middle) * duration / steps);
                for _ in 0..if steps <= MAX_SPLITTING_STEPS { steps as u32 } else { 0 } {
                    for (axis, rate) in [(min_axis, 0.5 * min_rate), (max_axis, max_rate), (min_axis, 0.5 * min_rate)] {
                        frame *= rotation_from_vector(Vec3::ith(
                            axis,
                            frame.inverse_transform_vector(&momentum)[axis] * rate,
                        ));
                    }
                }
                (rotation_from_vector(momentum * (inv_middle * duration)) * frame * axes.inverse(), momentum)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Inertia;
    use crate::base::math::{Vec3, rotation_from_vector};
    use crate::dynamics::testing::Random;

    #[test]
    fn it_keeps_angular_momentum_and_energy() {
        // The longer steps are split into several, and the longest would need too many.
        for (seed, step, third) in
            [(1, 1.0 / 240.0, 1.5), (2, 1.0 / 60.0, 1.5), (3, 0.1, 1.5), (4, 1e4, 1.5), (5, 1.0, 2.0)]
        {
            let mut random = Random::new(seed);
            let inertia = Inertia::new(Vec3::new(2.0, 3.0, third), random.rotation()).unwrap();
            let (mut rotation, momentum) = (random.rotation(), random.vector().normalize() * 10.0);
            let mut angular_velocity = inertia.inverse(rotation) * momentum;
            let energy = 0.5 * angular_velocity.dot(&momentum);
            for _ in 0..500 {
                let now;
                (rotation, now) = inertia.rotate_freely(rotation, angular_velocity, step);
                rotation.renormalize();
                angular_velocity = inertia.inverse(rotation) * now;
                assert!((now - momentum).norm() < 1e-9, "with steps of {step} s the momentum is {now}");
                let ratio = 0.5 * angular_velocity.dot(&now) / energy;
                assert!((ratio - 1.0).abs() < 1e-4, "with steps of {step} s the energy grew by the factor {ratio}");
            }
        }
    }

    #[test]
    fn it_follows_eulers_equations() {
        let (mut random, step) = (Random::new(5), 1e-6);
        for case in 0..20 {
            let mut moments = random.vector().add_scalar(2.0);
            // Three cases of four are symmetric.
            moments[case % 3] = moments[(case + usize::from(case % 4 > 0)) % 3];
            let inertia = Inertia::new(moments, random.rotation()).unwrap();
            let (start, angular_velocity) = (random.rotation(), random.vector());
            let (rotation, momentum) = inertia.rotate_freely(start, angular_velocity, step);
            let expected = rotation_from_vector(angular_velocity * step) * start;
            assert!((rotation.coords - expected.coords).norm() < 1e-4 * step);
            // Without torque, I·ω′ = L × ω.
            let angular_acc = (inertia.inverse(rotation) * momentum - angular_velocity) / step;
            assert!((angular_acc - inertia.inverse(start) * momentum.cross(&angular_velocity)).norm() < 1e-4);
        }
    }
}
