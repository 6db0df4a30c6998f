//! [`InverseSquare`]: the law of a force between points.

/// An attraction of `constant` · s₁ · s₂ / (r² + `softening`²) between two sources of strengths s₁ and s₂ at a distance
/// r. Its direction is softened likewise, so that it is the gradient of Plummer's potential.
#[derive(Clone, Copy, Debug)]
pub struct InverseSquare {
    pub constant: f64,
    pub softening: f64,
    /// The root mean square of the relative errors in the forces that is allowed.
    pub tolerance: f64,
}
