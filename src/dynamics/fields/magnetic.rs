//! The magnetic force on a charge, as a force that is constant through a substep.

use super::force::FieldProbe;
use crate::base::math::Vec3;

/// Below this angle a series takes the place of a quotient of two small numbers.
const SERIES_ANGLE: f64 = 1e-2;
/// A held body's velocity is extrapolated only while it would turn by less than this angle in a substep.
const MAX_EXTRAPOLATED_ANGLE: f64 = 0.25;

/// The mean of q·v × B over a substep h, for a free charge whose other forces give it the constant acceleration a.
///
/// Its velocity obeys v' = a + v × Ω with Ω = q·B/m. With the angle θ = |Ω|·h and the axis n of Ω, the exact solution
/// changes v by a·h + (sin θ · v × n + (1 − cos θ) · (v × n) × n) + h/θ · ((1 − cos θ) · a × n + (θ − sin θ) · (a × n) × n).
/// So the field only turns a velocity, and the drift in crossed fields is exact, however strong they are.
pub fn force_on_free(probe: &FieldProbe, acc: Vec3, field: Vec3, step: f64) -> Vec3 {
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

/// The same for a body that links or contacts hold, and that had the acceleration `measured` in the last frame. The
/// force on a free one has a part against the velocity, which would brake a body that is kept from turning.
pub fn force_on_held(probe: &FieldProbe, acc: Vec3, measured: Vec3, field: Vec3, step: f64) -> Vec3 {
    if (field * (probe.charge / probe.mass * step)).norm() < MAX_EXTRAPOLATED_ANGLE {
        (probe.velocity + measured * (0.5 * step)).cross(&field) * probe.charge
    } else {
        force_on_free(probe, acc, field, step)
    }
}
