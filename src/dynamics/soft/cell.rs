//! A [`Cell`] of a jelly: its size, and the force with which it resists being squeezed.
//!
//! Let J be its size as a fraction of that at rest. It pushes each corner with p(J)·∇J, where the energy p has two
//! terms. The first is linear, and about as stiff as the jelly's springs. It leaves a dent no state of rest. The second is
//! cubic, starts lower, and grows with the load that the jelly may have to bear. Both are zero in ordinary wobbling.

use super::tuning;
use crate::base::math::Vec3;

/// A tetrahedron, or in a flat jelly a triangle whose last corner is repeated.
#[derive(Clone, Copy)]
pub struct Cell {
    pub corners: [u32; 4],
    /// The [`signed_size`] at rest, with the padding.
    pub rest_size: f64,
    /// What is added to the size of a sliver, which the slightest bending would otherwise turn over. It then resists
    /// only once a corner has moved as far as it must in a well-shaped cell.
    pub padding: f64,
}

impl Cell {
    /// `thickness` is its least height over its shortest edge.
    pub fn new(corners: [u32; 4], thickness: f64, rest_positions: &[Vec3], is_flat: bool) -> Self {
        let size = signed_size(corners.map(|corner| rest_positions[corner as usize]), is_flat).0;
        let rest_size = size * (tuning::MIN_CELL_THICKNESS / thickness).max(1.0);
        Self { corners, rest_size, padding: rest_size - size }
    }
}

/// Returns twice the signed area or six times the signed volume, with its gradient at each corner.
#[inline(always)]
pub fn signed_size([a, b, c, d]: [Vec3; 4], is_flat: bool) -> (f64, [Vec3; 4]) {
    let (u, v, w) = (b - a, c - a, if is_flat { Vec3::z() } else { d - a });
    let (at_b, at_c, at_d) = (v.cross(&w), w.cross(&u), if is_flat { Vec3::zeros() } else { u.cross(&v) });
    (u.dot(&at_b), [-(at_b + at_c + at_d), at_b, at_c, at_d])
}

/// The sum of the squares of a gradient over all corners.
#[inline(always)]
pub fn squared_norm(gradients: &[Vec3; 4]) -> f64 {
    gradients.iter().map(Vec3::norm_squared).sum()
}

/// Returns p and −dp/dJ at the size `ratio`. `spring` and `load` are the scales of the two terms, in joules.
#[inline(always)]
pub fn resistance(ratio: f64, [spring, load]: [f64; 2]) -> [f64; 2] {
    let squeeze = tuning::RESISTING_CELL_RATIO - ratio;
    if squeeze <= 0.0 {
        return [0.0; 2];
    }
    let depth = (tuning::BEARING_CELL_RATIO - ratio).max(0.0) / tuning::BEARING_CELL_RANGE;
    let steep = load * depth * depth;
    [spring * squeeze + steep * depth, spring + 3.0 * steep / tuning::BEARING_CELL_RANGE]
}

#[cfg(test)]
mod tests {
    use super::super::test_support::random_vectors;
    use super::*;

    /// The size is linear in each corner, so a finite difference of any length is exact.
    #[test]
    fn the_gradients_of_a_cell_match_finite_differences() {
        let mut random = random_vectors(1);
        for is_flat in [false, true] {
            let corners = [(); 4].map(|()| random());
            let (size, gradients) = signed_size(corners, is_flat);
            for (corner, gradient) in gradients.iter().enumerate() {
                let (mut moved, displacement) = (corners, random());
                moved[corner] += displacement;
                assert!((signed_size(moved, is_flat).0 - size - gradient.dot(&displacement)).abs() < 1e-12);
            }
        }
    }
}
