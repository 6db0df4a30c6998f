//! The rows of the ball, hinge, slider, weld and wheel joints, which scripts make with `anc`. They are written by
//! `JointConstraint::write_mechanical_rows`.
//!
//! The symbols are those of `joint.rs`, and d = p_a − p_b. The joint's axis is u as body b carries it, and u′ as body a
//! does. The unit vectors t₁ and t₂ are perpendicular to u, and fixed in b.
//!
//! | Type | Translation | Rotation | Coordinate of the limit |
//! |---|---|---|---|
//! | ball | point rows | free | the swing θ between u′ and u |
//! | hinge | point rows | tilt rows | the angle φ about u |
//! | weld | point rows | rotation rows | φ |
//! | slider | line rows along t₁, t₂ | rotation rows | the travel u·d |
//! | wheel | line rows across the suspension, and a soft one along it | tilt rows | φ |
//!
//! The point rows and the rotation rows are derived in `joint.rs`. The others follow.
//!
//! A line row along a direction t that is fixed in b is C = t·d. Since t rotates with ω_b, its rate is t·(v_a + ω_a ×
//! r_a − v_b) − (r_b + d) × t·ω_b: body b has an arm that reaches all the way to p_a.
//!
//! A tilt row is C = u′·t, for t = t₁ and t₂. The two vectors rotate with ω_a and ω_b, so its rate is (u′ × t)·(ω_a −
//! ω_b).
//!
//! The swing θ has the rate n·(ω_a − ω_b), where n is the unit vector along u × u′. The angle φ has the rate u·(ω_a −
//! ω_b) while the axes agree, and otherwise (u + u′)·(ω_a − ω_b)/(1 + u·u′), which a ball joint's twist limit needs.
//! A motor sets the rate of the travel or of φ, also in a ball joint.

use super::frames::JointFrames;
use super::joint::{JointConstraint, JointKind};
use super::row::{CapGroup, JacobianTerm, Row, RowSink, RowTarget, Softness};
use crate::base::math::{Vec3, map_pair, perpendiculars};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{HINGE_LARGE_TILT_COSINE, MIN_HINGE_TILT_SINE, MIN_SWING_SINE, MIN_TWIST_DIVISOR};
use crate::world::{Joint, JointType};
use std::ops::Range;

impl JointConstraint {
    /// Which of its `rows` are those of the limit and of the motor, if it has both on the same coordinate.
    pub(super) fn limited_motor_rows(&self, rows: Range<usize>) -> Option<[usize; 2]> {
        let JointKind::Mechanical(Joint { kind, limit, twist_limit, motor: Some(_), .. }, ..) = self.kind else {
            return None;
        };
        match kind {
            JointType::Ball => twist_limit.map(|_| [rows.end - 2, rows.end - 1]),
            JointType::Slider => limit.map(|_| [rows.start + 2, rows.end - 1]),
            JointType::Hinge | JointType::Weld | JointType::Wheel => limit.map(|_| [rows.end - 2, rows.end - 1]),
        }
        .filter(|_| self.template.softness == Softness::Rigid)
    }

    /// Appends the rows of a joint, in the order forces, torques, motor.
    #[inline(always)]
    pub(super) fn write_mechanical_rows(
        &self,
        joint: &Joint,
        frames: &JointFrames,
        suspension: Softness,
        bodies: &[Body],
        rows: &mut impl RowSink,
    ) {
        let (anchors, rotations) = (self.locate(bodies), self.rotations(bodies));
        let ([a, b], second_frame) = (&anchors, rotations[1].to_rotation_matrix());
        let (offset, own_axis, axis) =
            (a.position - b.position, rotations[0] * frames.own_axis, second_frame * joint.axis);
        let across = map_pair(frames.across, |direction| second_frame * direction);
        // The Jacobian of a line row.
        let along = |direction: Vec3| {
            [
                a.along(direction),
                JacobianTerm { body: b.body, linear: -direction, angular: direction.cross(&(b.arm + offset)) },
            ]
        };
        let line_row = |direction: Vec3| self.template.at_zero(offset.dot(&direction), CapGroup::Force);
        let limit_row = |value: f64, [low, high]: [f64; 2], group: CapGroup| Row {
            target: RowTarget::Position { value, low, high },
            group,
            ..self.template
        };

        // The rows that restrict translation. Rows that share a cap must be adjacent, so a limit is written next to the
        // others of its group.
        match joint.kind {
            JointType::Ball | JointType::Hinge | JointType::Weld => self.write_point_rows(&anchors, rows),
            JointType::Slider => {
                across.into_iter().for_each(|direction| rows.write(line_row(direction), along(direction)));
                if let Some(range) = joint.limit {
                    rows.write(limit_row(offset.dot(&axis), range, CapGroup::Force), along(axis));
                }
            }
            JointType::Wheel => {
                for direction in map_pair(perpendiculars(joint.suspension), |direction| second_frame * direction) {
                    rows.write(line_row(direction), along(direction));
                }
                let up = second_frame * joint.suspension;
                rows.write(Row { softness: suspension, ..line_row(up) }, along(up));
                if let Some(range) = joint.suspension_limit {
                    rows.write(limit_row(offset.dot(&up), range, CapGroup::Force), along(up));
                }
            }
        }
        // The rows that restrict rotation.
        match joint.kind {
            JointType::Ball => {}
            JointType::Weld | JointType::Slider => self.write_rotation_rows(joint.reference_rotation, bodies, rows),
            JointType::Hinge | JointType::Wheel => {
                // The sine of the tilt would vanish again upside down, so a large tilt is measured by its angle.
                let (tilt, about) = if own_axis.dot(&axis) > HINGE_LARGE_TILT_COSINE {
                    (own_axis, own_axis)
                } else {
                    let lean = (own_axis - axis * own_axis.dot(&axis)).try_normalize(MIN_HINGE_TILT_SINE);
                    (lean.unwrap_or(across[0]) * joint.swing_angle(rotations), axis)
                };
                for direction in across {
                    let row = self.template.at_zero(tilt.dot(&direction), CapGroup::Torque);
                    rows.write(row, self.angular_terms(about.cross(&direction)));
                }
            }
        }
        match (joint.kind, joint.limit) {
            (JointType::Slider, _) | (_, None) => {}
            // The swing θ grows with rotation about u × u′. It is never negative, so a lower limit of zero is no limit.
            (JointType::Ball, Some([low, high])) => {
                let normal = axis.cross(&own_axis);
                let (sine, low) = (normal.norm(), if low > 0.0 { low } else { f64::NEG_INFINITY });
                let row = limit_row(libm::atan2(sine, axis.dot(&own_axis)), [low, high], CapGroup::Torque);
                rows.write(row, self.angular_terms(if sine > MIN_SWING_SINE { normal / sine } else { across[0] }));
            }
            (JointType::Hinge | JointType::Weld | JointType::Wheel, Some(range)) => {
                rows.write(limit_row(joint.angle(rotations), range, CapGroup::Torque), self.angular_terms(axis));
            }
        }
        if let (JointType::Ball, Some(range)) = (joint.kind, joint.twist_limit) {
            let about = (axis + own_axis) / (1.0 + axis.dot(&own_axis)).max(MIN_TWIST_DIVISOR);
            rows.write(limit_row(joint.angle(rotations), range, CapGroup::Torque), self.angular_terms(about));
        }
        if let Some(motor) = joint.motor {
            let row = Row {
                target: RowTarget::Velocity(motor.speed),
                group: CapGroup::Motor,
                cap: motor.max_force,
                ..Row::uncapped(Softness::Rigid)
            };
            let terms = match joint.kind {
                JointType::Slider => along(axis),
                JointType::Ball | JointType::Hinge | JointType::Weld | JointType::Wheel => self.angular_terms(axis),
            };
            rows.write(row, terms);
        }
    }
}
