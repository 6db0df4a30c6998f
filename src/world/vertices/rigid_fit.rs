//! Treats a set of point masses as one rigid body: `best_fit_rotation` gives its rotation, and `inverse_inertia` its
//! response to angular momentum.

use crate::base::math::{Mat3, Quat, Vec3, rotation_between, rotation_from_vector};
use nalgebra::{Rotation3, SVD};

/// The inverse inertia tensor of point masses m at offsets r from their centre, given `second_moment` = Σ m·r·rᵀ.
///
/// A straight strand has no inertia about its own axis, so the tensor is regularised slightly to keep it invertible.
pub fn inverse_inertia(second_moment: &Mat3) -> Mat3 {
    let inertia = Mat3::from_diagonal_element(second_moment.trace() * (1.0 + 1e-9)) - second_moment;
    (inertia / second_moment.trace())
        .try_inverse()
        .filter(|_| second_moment.trace() > 0.0)
        .map_or(Mat3::zeros(), |inverse| inverse / second_moment.trace())
}

/// The rotation R that maximises the trace of Rᵀ·`covariance`, and so best fits a set of points to their rest shape.
/// `covariance` is Σ m·p·qᵀ, where m is a point's mass, p its current offset from the centre of mass, and q its offset
/// at rest.
///
/// Newton's method starts from the given `rotation`, and so keeps the twist of a straight strand, which the points do
/// not determine. If that start is too far off, a polar decomposition by SVD is used instead.
pub fn best_fit_rotation(covariance: &Mat3, mut rotation: Quat) -> Quat {
    let Some(covariance) = Some(covariance / covariance.norm()).filter(|covariance| covariance.sum().is_finite())
    else {
        return rotation;
    };
    for _ in 0..12 {
        let rotated = covariance * rotation.to_rotation_matrix().transpose();
        let torque = Vec3::new(rotated.m32 - rotated.m23, rotated.m13 - rotated.m31, rotated.m21 - rotated.m12);
        let stiffness = Mat3::from_diagonal_element(rotated.trace() + 1e-9) - 0.5 * (rotated + rotated.transpose());
        // Damp the step, because far from the solution a straight strand has negative stiffness about its own axis.
        let damped = stiffness + Mat3::from_diagonal_element(torque.norm_squared());
        let Some(step) = damped.cholesky().map(|it| it.solve(&torque)).filter(|step| step.norm() < 1.0) else { break };
        if torque.norm() <= 1e-12 {
            rotation.renormalize_fast();
            return rotation;
        }
        rotation = rotation_from_vector(step) * rotation;
    }
    let Some(SVD { u: Some(mut u), v_t: Some(v_t), singular_values }) = covariance.try_svd(true, true, 1e-14, 200)
    else {
        return rotation;
    };
    if singular_values[1] < 1e-6 {
        return rotation_between(rotation * v_t.row(0).transpose(), u.column(0).into()) * rotation;
    }
    if (u * v_t).determinant() < 0.0 {
        u.column_mut(2).neg_mut();
    }
    Quat::from_rotation_matrix(&Rotation3::from_matrix_unchecked(u * v_t))
}
