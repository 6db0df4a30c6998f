//! [`Mechanism::assemble`] closes the joints that a script has left open.

use super::Mechanism;
use crate::dynamics::joints::row::{RowTarget, Rows};
use crate::dynamics::joints::system::RowBounds;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{
    ASSEMBLY_DAMPING_DECREASE, ASSEMBLY_DAMPING_INCREASE, ASSEMBLY_STALL_RATIO, ASSEMBLY_TOLERANCE_FRACTION,
    JOINT_TOLERANCE, MAX_ASSEMBLY_ANGLE, MAX_ASSEMBLY_DAMPING, MAX_ASSEMBLY_STEPS, MIN_ASSEMBLY_DAMPING,
};

impl Mechanism {
    /// Moves the bodies to where their rigid joints hold, if a script put them elsewhere, and keeps their velocities.
    /// If a step had to remove the same error, it would fling them.
    pub fn assemble(&mut self, bodies: &mut [Body]) {
        let error_norm = |rows: &Rows| {
            rows.rows.iter().filter(|row| row.is_hard()).map(|row| row.error() * row.error()).sum::<f64>().sqrt()
        };
        if self.system.rows.rows.iter().all(|row| !row.is_hard() || row.error().abs() < JOINT_TOLERANCE) {
            return;
        }
        let velocities: Vec<_> = self
            .bodies()
            .chain(self.kinematic.iter().copied())
            .map(|body| (body, bodies[body].velocity, bodies[body].angular_velocity))
            .collect();
        // This is Levenberg–Marquardt: a step that raises the error is undone, and the rows give way more in the next.
        let (mut best, mut compliance_scale) = (error_norm(&self.system.rows), MIN_ASSEMBLY_DAMPING);
        for _ in 0..MAX_ASSEMBLY_STEPS {
            velocities
                .iter()
                .for_each(|&(body, ..)| (bodies[body].velocity, bodies[body].angular_velocity) = Default::default());
            let before: Vec<Body> = self.bodies().map(|body| bodies[body].clone()).collect();
            for index in 0..self.system.bounds.len() {
                let row = &self.system.rows.rows[index];
                let (low, high) = match row.target {
                    RowTarget::Position { value, low, high } if row.is_hard() => {
                        (low - value + row.explicit_rate, high - value + row.explicit_rate)
                    }
                    RowTarget::Position { .. } | RowTarget::Velocity(_) | RowTarget::VelocityRange(_) => {
                        (f64::NEG_INFINITY, f64::INFINITY)
                    }
                };
                self.system.bounds[index] = RowBounds {
                    low,
                    high,
                    compliance: compliance_scale * self.system.matrix.masses[index].linear_inv_mass(),
                    cap: f64::INFINITY,
                };
            }
            self.system.impulses.fill(0.0);
            self.system.solve(bodies);
            let share = (MAX_ASSEMBLY_ANGLE
                / self.bodies().map(|body| bodies[body].angular_velocity.norm()).fold(0.0, f64::max))
            .min(1.0);
            self.bodies().for_each(|body| bodies[body].drift(share));
            self.refresh(bodies);
            let now = error_norm(&self.system.rows);
            let is_done = now < ASSEMBLY_TOLERANCE_FRACTION * JOINT_TOLERANCE
                || (now < best && now > ASSEMBLY_STALL_RATIO * best)
                || compliance_scale > MAX_ASSEMBLY_DAMPING;
            if now < best {
                (best, compliance_scale) =
                    (now, (ASSEMBLY_DAMPING_DECREASE * compliance_scale).max(MIN_ASSEMBLY_DAMPING));
            } else {
                compliance_scale *= ASSEMBLY_DAMPING_INCREASE;
                self.bodies().zip(before).for_each(|(body, saved)| bodies[body] = saved);
                self.refresh(bodies);
            }
            if is_done {
                break;
            }
        }
        velocities.into_iter().for_each(|(body, velocity, angular_velocity)| {
            (bodies[body].velocity, bodies[body].angular_velocity) = (velocity, angular_velocity)
        });
        self.system.impulses.fill(0.0);
    }
}
