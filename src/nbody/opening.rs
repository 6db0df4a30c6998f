//! [`Opening`]: decides which cells are far enough from a leaf to stand for their points.
//!
//! A cell is opened if its error may be more than a small part of the leaf's own field, as in Springel 2005, "The
//! cosmological simulation code GADGET-2". That holds the tolerance even where large forces nearly cancel. The constants
//! are found by trial on the layouts in `tests.rs`. All lengths and fields are in the tree's scaled units.

use super::cell::fifth_root;
use super::tree::{Node, Tree};
use super::vectors::{LANES, Vectors, dot, load, plus, splat};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

/// The estimate of a cell's error, relative to the field, may be this times tolerance^(3/2).
const ERROR_BOUND_FACTOR: f64 = 65.0;
/// It holds as it is up to this many points, and must be this much tighter if strengths are of both signs.
const TRIED_POINTS: f64 = 20_000.0;
const CANCELLING_SHARE: f64 = 0.45;
/// Beyond this tolerance the law fails, and there is little time left to save.
const MAX_TOLERANCE: f64 = 0.015;
/// This many of a cell's radii are added to the distance at which it is opened. A potential needs more, since it
/// is as large as ever beside a heavy body, whose field hides all errors of force.
const RADIUS_MARGIN: f32 = 0.7;
const POTENTIAL_RADIUS_MARGIN: f32 = 1.4;
/// A cell is never opened beyond this many outer radii, divided by the cube root of the tolerance. Where the field vanishes, as
/// in a crystal, the sum would else take in every pair.
const MAX_DISTANCE_RADII: f64 = 5.5;
/// A cell touches a leaf if their gap is below this part of the sum of its far distance and the leaf's radius.
const TOUCHING_SHARE: f32 = 0.12;
/// Softening smooths a cell's field as distance does, so this part of its square counts as a squared distance.
const SMOOTHING_SHARE: f32 = 0.5;
/// The weights of the terms that a local expansion leaves out of a dipole's field and of a quadrupole's. The second is
/// less where strengths are of both signs, since most of the quadrupole then cancels.
const DIPOLE_WEIGHT: f32 = 200.0;
const QUADRUPOLE_WEIGHT: f32 = 150.0;
const CANCELLING_QUADRUPOLE_WEIGHT: f32 = 5.0;
/// The estimate of the error that monopoles leave in a local expansion, relative to the field, may be this times the
/// tolerance.
const MONOPOLE_BOUND_FACTOR: f64 = 2.2;
/// A local expansion converges only for cells outside the leaf. They must be this many times as far as its farthest point.
const MIN_EXPANSION_RADII: f32 = 1.5;
/// Within this distance its terms would overflow.
const MIN_EXPANSION_DISTANCE: f32 = 1e-6;
/// This is added to each squared distance, so that a point's force on itself is zero and not NaN.
const MIN_SQUARE: f32 = 1e-24;

#[derive(Clone, Copy)]
pub struct Opening {
    softening_square: f32,
    smoothed_square: f32,
    /// The estimates of errors that are allowed, as fractions of the field.
    allowed_fraction: f64,
    allowed_monopole_fraction: f32,
    radius_margin: f32,
    max_distance_radii: f32,
}

/// The rule for one leaf.
#[derive(Clone, Copy)]
pub struct LeafOpening {
    common: Opening,
    allowed: f32,
    /// `allowed` to the power −1/5.
    reach: f32,
    /// The root mean square of its points' distances from its middle, and the greatest of them.
    radius: f32,
    outer_radius: f32,
    /// The bound on a cell's density divided by the cube of its distance.
    allowed_density: f32,
    /// The inverse of the least distance of a cell in its local expansion.
    max_inverse: f32,
}

/// How the children of a node lie to a leaf.
pub struct Separation<S: Simd> {
    /// Whether each one's multipole will do for all of the leaf.
    pub is_far: mask32x16<S>,
    /// It will also do if no point of the leaf is within this squared distance of its centre.
    pub far_squares: f32x16<S>,
}

impl Opening {
    pub fn new(tolerance: f64, softening: f64, &Tree { scale, point_count, .. }: &Tree) -> Self {
        let (tolerance, square) = (tolerance.min(MAX_TOLERANCE), (softening * scale.length).powi(2) as f32);
        // In a deep tree, and where charges cancel, more cells are near the bound, and their errors add up.
        let depth_share = (TRIED_POINTS / point_count as f64).min(1.0).sqrt().sqrt();
        let share = depth_share * if scale.has_both_signs { CANCELLING_SHARE } else { 1.0 };
        Self {
            softening_square: square.max(MIN_SQUARE),
            smoothed_square: SMOOTHING_SHARE * square,
            allowed_fraction: ERROR_BOUND_FACTOR * tolerance * tolerance.sqrt() * share,
            allowed_monopole_fraction: (MONOPOLE_BOUND_FACTOR * tolerance) as f32,
            radius_margin: RADIUS_MARGIN,
            max_distance_radii: (MAX_DISTANCE_RADII / libm::cbrt(tolerance)) as f32,
        }
    }

    /// A point has a potential in its own cell, so that cell must be opened however small it is.
    pub fn for_potential(self) -> Self {
        Self { smoothed_square: 0.0, radius_margin: POTENTIAL_RADIUS_MARGIN, ..self }
    }

    /// The leaf's points have these offsets from its middle, and about this field.
    #[inline(always)]
    pub fn for_leaf<S: Simd>(self, targets: Vectors<S>, field: f32) -> LeafOpening {
        let (allowed, squares) = (self.allowed_fraction * f64::from(field), dot(targets, targets));
        let cubed_radius = ((squares * squares * squares).reduce_sum() / LANES as f32).sqrt();
        let outer_radius = squares.reduce_max().sqrt();
        LeafOpening {
            common: self,
            allowed: allowed as f32,
            reach: (1.0 / fifth_root(allowed)).min(1e30) as f32,
            radius: (squares.reduce_sum() / LANES as f32).sqrt(),
            outer_radius,
            allowed_density: self.allowed_monopole_fraction * field / cubed_radius,
            max_inverse: 1.0 / (MIN_EXPANSION_RADII * outer_radius).max(MIN_EXPANSION_DISTANCE),
        }
    }
}

impl LeafOpening {
    pub fn softening_square(&self) -> f32 {
        self.common.softening_square
    }

    /// The distance from each child's centre beyond which its multipole will do.
    ///
    /// The first term that the series leaves out is of the order of the third moment / d⁵, at a distance d. A part of the
    /// radius is added, to allow for the later terms.
    #[inline(always)]
    fn far_distances<S: Simd>(&self, simd: S, node: &Node) -> f32x16<S> {
        let distances = f32x16::load_array_ref(simd, &node.error_roots) * self.reach
            + f32x16::load_array_ref(simd, &node.radii) * self.common.radius_margin;
        distances.min(f32x16::load_array_ref(simd, &node.outer_radii) * self.common.max_distance_radii)
    }

    /// The gap to a cell within which a target may be much nearer to some of its points than to its centre, as in a binary
    /// star. The cell's moments say nothing of that.
    #[inline(always)]
    fn touching_gaps<S: Simd>(&self, far_distances: f32x16<S>) -> f32x16<S> {
        (far_distances + self.radius) * TOUCHING_SHARE
    }

    /// The true squared distance that counts as `distances`, once softening is allowed for.
    #[inline(always)]
    fn squares<S: Simd>(&self, distances: f32x16<S>) -> f32x16<S> {
        distances * distances - self.common.smoothed_square
    }

    /// Compares the boxes of the children, whose centres are given, with the leaf's, which has half these sides.
    #[inline(always)]
    pub fn separate_boxes<S: Simd>(&self, node: &Node, centers: Vectors<S>, half: [f32; 3]) -> Separation<S> {
        let simd = centers[0].simd;
        let (distances, half) = (self.far_distances(simd, node), splat(simd, half));
        let box_gaps = squared_gaps(plus(centers, load(simd, &node.middles)), plus(half, load(simd, &node.halves)));
        let is_clear = box_gaps.simd_ge(self.squares(self.touching_gaps(distances)));
        let far_squares = is_clear.select(self.squares(distances), f32x16::splat(simd, f32::INFINITY));
        let is_far = is_clear & squared_gaps(centers, half).simd_ge(far_squares);
        Separation { is_far, far_squares: is_far.select(f32x16::splat(simd, 0.0), far_squares) }
    }

    /// The same with spheres, which takes half the work. They fit leaves well enough, but not larger cells.
    #[inline(always)]
    pub fn separate_spheres<S: Simd>(&self, node: &Node, centers: Vectors<S>) -> Separation<S> {
        let simd = centers[0].simd;
        let distances = self.far_distances(simd, node);
        let distances = distances.max(f32x16::load_array_ref(simd, &node.outer_radii) + self.touching_gaps(distances));
        let is_far = dot(centers, centers).simd_ge(self.squares(distances + self.outer_radius));
        Separation { is_far, far_squares: self.squares(distances) }
    }

    /// Tells for each child, at a distance d = 1/`inverse`, whether the local expansion will do.
    ///
    /// It leaves out terms of the order of (M·r³ + D·r² + Q·r)/d⁵, for a child's moments M, D and Q and the leaf's radius
    /// r. The errors of monopoles side by side add up, so M stands for all that lie in the same direction: the child's
    /// density times d².
    #[inline(always)]
    pub fn may_expand<S: Simd, const DIPOLES: bool>(&self, node: &Node, inverse: f32x16<S>) -> mask32x16<S> {
        let (simd, inverse_square) = (inverse.simd, inverse * inverse);
        let quadrupoles = f32x16::load_array_ref(simd, &node.quadrupole_bounds);
        let terms = if DIPOLES {
            let [x, y, z] = load(simd, &node.dipoles);
            (quadrupoles * CANCELLING_QUADRUPOLE_WEIGHT + (x.abs() + y.abs() + z.abs()) * (DIPOLE_WEIGHT * self.radius))
                * self.radius
        } else {
            quadrupoles * (QUADRUPOLE_WEIGHT * self.radius)
        };
        let inverse_cube = inverse_square * inverse;
        (terms * inverse_square * inverse_cube).simd_lt(self.allowed)
            & (f32x16::load_array_ref(simd, &node.densities) * inverse_cube).simd_lt(self.allowed_density)
            & inverse.simd_lt(self.max_inverse)
    }
}

/// The squared distances from points to boxes about the origin, of which `halves` are half the sides.
#[inline(always)]
fn squared_gaps<S: Simd>([x, y, z]: Vectors<S>, halves: Vectors<S>) -> f32x16<S> {
    let gaps = [(x.abs() - halves[0]).max(0.0), (y.abs() - halves[1]).max(0.0), (z.abs() - halves[2]).max(0.0)];
    dot(gaps, gaps)
}
