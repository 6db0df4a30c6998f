//! The magnetic force on a charge, as a force that is constant through a substep.

use super::force::FieldProbe;
use crate::base::math::Vec3;
use crate::dynamics::rigid::Body;

/// Below this angle a series takes the place of a quotient of two small numbers.
const SERIES_ANGLE: f64 = 1e-2;

/// The mean of q·v × B over a substep h, for a free charge whose other forces give it the constant acceleration a.
///
/// Its velocity obeys v' = a + v × Ω with Ω = q·B/m. With the angle θ = |Ω|·h and the axis n of Ω, the exact solution
/// changes v by a·h + (sin θ · v × n + (1 − cos θ) · (v × n) × n) + h/θ · ((1 − cos θ) · a × n + (θ − sin θ) · (a × n) × n).
/// So the field only turns a velocity, and the drift in crossed fields is exact, however strong they are.
pub fn force(probe: &FieldProbe, acc: Vec3, field: Vec3, step: f64) -> Vec3 {
    let turn = field * (probe.charge / probe.mass * step);
    let square = turn.norm_squared();
    // These are sin θ/θ, (1 − cos θ)/θ² and (θ − sin θ)/θ³.
    let [first, second, third] = if square < SERIES_ANGLE * SERIES_ANGLE {
        [[1.0, 6.0, 20.0], [2.0, 12.0, 30.0], [6.0, 20.0, 42.0]]
            .map(|[a, b, c]| (1.0 - square / b * (1.0 - square / c)) / a)
    } else {
        let angle = square.sqrt();
        let (sin, cos) = libm::sincos(0.5 * angle);
        let whole_sin = 2.0 * sin * cos;
        [whole_sin / angle, 2.0 * sin * sin / square, (angle - whole_sin) / (angle * square)]
    };
    let (across, pushed) = (probe.velocity.cross(&turn), (acc * step).cross(&turn));
    (across * first + pushed * second + (across * second + pushed * third).cross(&turn)) * (probe.mass / step)
}

/// A charged body that links or contacts hold. They keep it from the path for which its magnetic force was worked out, so
/// that force does a little work, which is taken back after the substep.
pub struct HeldCharge {
    pub body: usize,
    pub start: Vec3,
    /// The magnetic force, divided by the mass.
    pub acc: Vec3,
}

impl HeldCharge {
    pub fn cancel_work(&self, body: &mut Body) {
        let (square, work) = (body.velocity.norm_squared(), self.acc.dot(&(body.position - self.start)));
        if square > 0.0 {
            body.velocity *= ((square - 2.0 * work).max(0.0) / square).sqrt();
        }
    }
}
