//! The geometry of one trilinear hexahedron.
//!
//! Its natural coordinates ξ, η and ζ run from −1 to 1. A position within it is a sum over eight *modes*: 1, ξ, η, ξη,
//! ζ, ξζ, ηζ and ξηζ. The bits of a mode's index say which coordinates it has.

use crate::base::math::{Mat3, Vec3};

/// The value of a mode at a corner.
#[inline]
pub fn corner_sign(mode: usize, corner: usize) -> f64 {
    if (mode & !corner).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
}

pub(super) fn corners(nodes: &[u32; 8], points: &[Vec3], depth: f64) -> [Vec3; 8] {
    std::array::from_fn(|at| points[nodes[at] as usize] + Vec3::z() * (0.5 * depth * corner_sign(4, at)))
}

/// The weight of each corner at a point with these natural coordinates, and the gradient of that weight in them.
pub(super) fn shape_functions(at: Vec3) -> [(f64, Vec3); 8] {
    std::array::from_fn(|corner| {
        let signs = Vec3::from([1, 2, 4].map(|mode| corner_sign(mode, corner)));
        let own = signs.component_mul(&at).add_scalar(1.0);
        (own.product() / 8.0, signs.component_mul(&Vec3::new(own.y * own.z, own.x * own.z, own.x * own.y)) / 8.0)
    })
}

/// The derivative of the position with respect to the natural coordinates.
pub(super) fn jacobian(corners: &[Vec3; 8], functions: &[(f64, Vec3); 8]) -> Mat3 {
    corners.iter().zip(functions).map(|(corner, (_, slope))| (corner - corners[0]) * slope.transpose()).sum()
}

pub(super) fn cofactors(matrix: &Mat3) -> Mat3 {
    Mat3::from_columns(&[1, 2, 0].map(|next| matrix.column(next).cross(&matrix.column((next + 1) % 3))))
}

/// An element's volume, and the mean over it of the gradient of each corner's weight (Flanagan and Belytschko 1981, "A
/// uniform strain hexahedron and quadrilateral with orthogonal hourglass control").
pub struct MeanGradients {
    pub volume: f64,
    pub gradients: [Vec3; 8],
}

impl MeanGradients {
    pub fn of(corners: &[Vec3; 8]) -> Self {
        let (mut volume, mut gradients) = (0.0, [Vec3::zeros(); 8]);
        // Gauss's rule with two points along each axis is exact here.
        for point in 0..8 {
            let functions = shape_functions(Vec3::from([1, 2, 4].map(|mode| corner_sign(mode, point))) / 3f64.sqrt());
            let jacobian = jacobian(corners, &functions);
            let cofactors = cofactors(&jacobian);
            volume += jacobian.determinant();
            gradients.iter_mut().zip(functions).for_each(|(sum, (_, slope))| *sum += cofactors * slope);
        }
        Self { volume, gradients: gradients.map(|sum| sum / volume) }
    }
}
