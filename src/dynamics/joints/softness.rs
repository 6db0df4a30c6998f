//! [`row_bounds`] turns a rigid or soft row into the bounds on its rate for one half of a step.

use super::row::{Row, RowTarget, Softness};
use super::system::{RowBounds, RowMass};
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::tuning::{JOINT_TOLERANCE, MIN_IMPLICIT_FRACTION, MIN_RELATIVE_COMPLIANCE, RIGID_ROW_PHASE};
use std::f64::consts::TAU;

/// The bounds of a row for one half of a step. `last_impulse` is the row's impulse in the half before, and `dt` is the
/// length of the frame.
///
/// A soft row with error C, stiffness k and damping d has the force F = −k·C − d·C′. It acts for half of the step h,
/// with the impulse P = F·h/2, so C′ + (k/d)·C + 2P/(d·h) = 0. That is a target rate of −(k/d)·C with a compliance of
/// 2/(d·h). Adding k·h to d makes the spring implicit, and as much of it is added as stability needs.
#[inline(always)]
pub fn row_bounds(row: &Row, mass: &RowMass, half: HalfStep, last_impulse: f64, step: f64, dt: f64) -> RowBounds {
    let (cap, inv_effective_mass) = (row.cap * 0.5 * step, mass.inv_effective);
    let rigid = (mass.linear_inv_mass() * (2.0 * (dt / (RIGID_ROW_PHASE * step)).powi(2)))
        .max(MIN_RELATIVE_COMPLIANCE * inv_effective_mass);
    let (value, low, high) = match row.target {
        RowTarget::Velocity(velocity) => return RowBounds { low: velocity, high: velocity, compliance: rigid, cap },
        RowTarget::VelocityRange([low, high]) => return RowBounds { low, high, compliance: rigid, cap },
        // Most rows are hard equalities, for which all that follows comes to this.
        RowTarget::Position { low, high, .. } if low == high && row.is_hard() => {
            let rate = if half == HalfStep::First { 0.0 } else { rigid * last_impulse };
            return RowBounds { low: rate, high: rate, compliance: rigid, cap };
        }
        RowTarget::Position { value, low, high } => (value, low, high),
    };
    let error = |bound: f64| (bound - value).clamp(-row.max_error, row.max_error);
    let window = |rate: f64, at_low: bool, at_high: bool| {
        let is_equality = low == high;
        (
            if at_low || is_equality { rate * error(low) } else { f64::NEG_INFINITY },
            if at_high || is_equality { rate * error(high) } else { f64::INFINITY },
        )
    };
    let (stiffness, damping) = match (row.softness, half) {
        (Softness::Rigid, HalfStep::First) => {
            // A row with a cap pulls back as hard as the cap allows. The error of any other is removed by Newton's
            // method.
            let value = if row.is_hard() { value - row.error() } else { value };
            return RowBounds { low: (low - value) / step, high: (high - value) / step, compliance: rigid, cap };
        }
        (Softness::Rigid, HalfStep::Second) => {
            // The row gave way to its load in the first half, and must not creep further. A limit, however, must not
            // spring back.
            let max_rate = if low == high { f64::INFINITY } else { JOINT_TOLERANCE / dt };
            let yield_rate = (rigid * last_impulse).clamp(-max_rate, max_rate);
            let (low, high) = window(0.0, last_impulse > 0.0 || value <= low, last_impulse < 0.0 || value >= high);
            return RowBounds { low: low + yield_rate, high: high + yield_rate, compliance: rigid, cap };
        }
        (Softness::Spring { stiffness, damping, is_stiff }, _) => {
            let implicit = if is_stiff {
                1.0
            } else {
                (stiffness * inv_effective_mass * step * step).powi(2).clamp(MIN_IMPLICIT_FRACTION, 1.0)
            };
            (stiffness, damping + implicit * stiffness * step)
        }
        (Softness::Tuned { frequency, ratio }, _) => {
            let rate = TAU * frequency;
            let implicit = (rate * step).powi(2).clamp(MIN_IMPLICIT_FRACTION, 1.0);
            (
                rate * rate / inv_effective_mass,
                (2.0 * ratio * rate + implicit * rate * rate * step) / inv_effective_mass,
            )
        }
    };
    if damping == 0.0 || !damping.is_finite() {
        return RowBounds { low: f64::NEG_INFINITY, high: f64::INFINITY, compliance: rigid, cap };
    }
    let (low, high) = window(stiffness / damping, value <= low, value >= high);
    RowBounds { low, high, compliance: (2.0 / (damping * step)).max(MIN_RELATIVE_COMPLIANCE * inv_effective_mass), cap }
}
