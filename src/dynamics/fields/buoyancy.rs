//! [`BodyBuoyancy`]: the lift and drag of a fluid on a rigid body.
//!
//! Lift is a kick at both ends of each step, like the force of a spring, so a floating body keeps its energy. Drag
//! follows the trapezoid rule: it is explicit in the first half of the step, and implicit in the second, after contacts
//! and joints. So terminal speeds and forces at rest are both exact.

use crate::base::math::Vec3;
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::rigid::Body;
use crate::world::{FloatingVolume, Lift};

pub struct BodyBuoyancy<'a> {
    pub body: usize,
    floating: FloatingVolume<'a>,
    lift: Option<Lift>,
    /// The fractions of the linear and angular velocity that drag removes in half a step.
    drag_fractions: [f64; 2],
    /// The explicit part of that drag, as changes to the two velocities.
    drag_changes: [Vec3; 2],
}

impl<'a> BodyBuoyancy<'a> {
    pub fn new(body: usize, floating: FloatingVolume<'a>) -> Self {
        Self { body, floating, lift: None, drag_fractions: [0.0; 2], drag_changes: Default::default() }
    }

    /// Computes the lift and the explicit drag. It must be called before the half kick.
    pub fn compute_forces(&mut self, body: &Body, half: HalfStep, step: f64) {
        self.lift.take_if(|_| half == HalfStep::Second);
        let lift = self.lift.get_or_insert_with(|| self.floating.rigid_lift(body.pose()));
        self.drag_fractions = self.floating.drag_rates(lift).map(|rate| (0.5 * step * rate).min(1.0));
        let flow =
            self.floating.fluid.flow.zip_map(&body.inv_mass, |flow, inverse| if inverse > 0.0 { flow } else { 0.0 });
        let own = if half == HalfStep::First { [body.velocity, body.angular_velocity] } else { Default::default() };
        self.drag_changes = [(flow - own[0]) * self.drag_fractions[0], -own[1] * self.drag_fractions[1]];
    }

    pub fn apply_forces(&self, body: &mut Body, step: f64) {
        let Lift { force, torque, .. } = self.lift.unwrap_or_default();
        body.velocity += force.component_mul(&body.inv_mass) * (0.5 * step) + self.drag_changes[0];
        body.angular_velocity += body.inv_inertia * torque * (body.half_decay[1].gain) + self.drag_changes[1];
    }

    /// Completes the drag of the second half of a step. It must be called after contacts and joints.
    pub fn apply_implicit_drag(&self, body: &mut Body) {
        body.velocity /= 1.0 + self.drag_fractions[0];
        body.angular_velocity /= 1.0 + self.drag_fractions[1];
    }
}
