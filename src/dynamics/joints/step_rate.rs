//! How many steps a second a mechanism needs, by [`step_rate`]: enough for its fastest vibration, its swing as a
//! pendulum, and the rotation of its bodies.

use super::frequencies::Frequencies;
use super::joint::{JointConstraint, JointKind};
use crate::base::math::map_pair;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{
    FULLY_COUNTED_JOINTS, MAX_LONE_SWING_PHASE, MAX_ROTATION_PHASE, MAX_SWING_PHASE, MAX_VIBRATION_PHASE,
    MIN_ARM_INV_MASS_FRACTION, SLACK_ROPE_RATE_FACTOR,
};
use crate::world::{Joint, JointType};

/// The error that a step makes in the energy is a sum over the joints. So among many joints a single one may swing
/// farther in a step than a lone pendulum may, and the swing is judged mainly by its mean square.
pub(super) fn step_rate(joints: &[JointConstraint], bodies: &[Body]) -> f64 {
    let (mut highest, mut total_swing) = (Frequencies::default(), 0.0);
    for own in joints.iter().map(|joint| joint.frequencies(bodies)) {
        total_swing += own.swing;
        highest = Frequencies {
            vibration: highest.vibration.max(own.vibration),
            swing: highest.swing.max(own.swing),
            rotation: highest.rotation.max(own.rotation),
        };
    }
    let swing = highest.swing.min(FULLY_COUNTED_JOINTS * total_swing / joints.len() as f64);
    (highest.vibration / MAX_VIBRATION_PHASE.powi(2))
        .max(swing / MAX_SWING_PHASE.powi(2))
        .max(highest.swing / MAX_LONE_SWING_PHASE.powi(2))
        .max(highest.rotation / MAX_ROTATION_PHASE.powi(2))
        .sqrt()
}

impl JointConstraint {
    /// A force F at the end of an arm of length r pulls the arm straight like a spring of stiffness F/r. The solver
    /// treats this geometric stiffness explicitly, so a light link under a heavy load needs short steps.
    fn frequencies(&self, bodies: &[Body]) -> Frequencies {
        if let JointKind::Symbolic(symbolic) = &self.kind {
            return symbolic.frequencies;
        }
        // An impact lasts for only one half step, and is no reason to shorten the step.
        let force = self.recent_forces[0].min(self.recent_forces[1]);
        let sides = map_pair(self.anchors, |anchor| &bodies[anchor.body]);
        let max_acc = sides[0].acc.norm_squared().max(sides[1].acc.norm_squared()).sqrt();
        let mut own = Frequencies::default();
        for (anchor, body) in self.anchors.iter().zip(sides).filter(|(_, body)| body.is_dynamic()) {
            let arm = body.rotation * anchor.local;
            let angular_inv_mass = body.max_angular_inv_mass(arm);
            own.rotation = own.rotation.max(body.angular_velocity.norm_squared());
            // An arm that is short against the body's own size hardly bends its path.
            if angular_inv_mass > MIN_ARM_INV_MASS_FRACTION * body.inv_mass.x {
                let (share, inv_arm) = (angular_inv_mass / (angular_inv_mass + body.inv_mass.x), 1.0 / arm.norm());
                own.vibration += 2.0 * force * angular_inv_mass * inv_arm;
                let turning = body.angular_velocity.cross(&arm).norm_squared() * share * inv_arm;
                own.swing = own.swing.max(max_acc.max(turning) * share * inv_arm);
            }
        }
        if let JointKind::Mechanical(Joint { motor: Some(motor), kind: joint_type, .. }, ..) = self.kind
            && match joint_type {
                JointType::Ball | JointType::Hinge | JointType::Weld | JointType::Wheel => true,
                JointType::Slider => false,
            }
            && motor.max_force.is_infinite()
        {
            own.rotation = own.rotation.max(motor.speed * motor.speed);
        }
        if let JointKind::Distance([min, max]) = self.kind {
            let [a, b] = self.locate(bodies);
            let (offset, velocity) = (a.position - b.position, a.velocity - b.velocity);
            let inv_length = 1.0 / if max.is_finite() { offset.norm().max(max) } else { offset.norm() };
            // A slack rope must not be crossed in one step.
            if min < max {
                own.rotation =
                    own.rotation.max((SLACK_ROPE_RATE_FACTOR * inv_length).powi(2) * velocity.norm_squared());
            }
            own.vibration += 2.0 * force * (sides[0].inv_mass.x + sides[1].inv_mass.x) * inv_length;
            own.swing =
                (own.swing.max(max_acc * inv_length)).max(velocity.cross(&offset).norm_squared() * inv_length.powi(4));
        }
        own
    }
}
