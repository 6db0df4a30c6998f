//! The part that a mechanism takes in an impact on one of its bodies.

use super::Mechanism;
use crate::dynamics::joints::row::{CapGroup, RowTarget, Rows, Softness};
use crate::dynamics::joints::system::RowBounds;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::OVERLOAD_FRACTION;
use std::ops::Range;

impl Mechanism {
    /// Adds its rows to those of an impact, which must not change their rates. Returns the index of the first.
    pub fn write_impact_rows(
        &self,
        bodies: &[Body],
        step: f64,
        rows: &mut Rows,
        bounds: &mut Vec<RowBounds>,
        groups: &mut Vec<Range<usize>>,
    ) -> usize {
        let (first, mut own) = (bounds.len(), Rows::for_joints(self.joints.len()));
        self.joints.iter().for_each(|joint| joint.write_rows(bodies, 0.0, &mut own));
        for (index, row) in own.rows.iter().enumerate() {
            let (rate, last_impulse) = (own.rate(index, bodies), self.system.impulses[index]);
            let (holds_low, holds_high) = match row.target {
                RowTarget::VelocityRange([low, high]) if low != high => {
                    (rate <= low || last_impulse > 0.0, rate >= high || last_impulse < 0.0)
                }
                RowTarget::VelocityRange(_) => (true, true),
                _ if row.softness != Softness::Rigid => (false, false),
                RowTarget::Position { value, low, high } if low != high => {
                    (last_impulse > 0.0 || value <= low, last_impulse < 0.0 || value >= high)
                }
                RowTarget::Position { .. } | RowTarget::Velocity(_) => (true, true),
            };
            let (low, high) =
                (if holds_low { rate } else { f64::NEG_INFINITY }, if holds_high { rate } else { f64::INFINITY });
            bounds.push(RowBounds { low, high, compliance: 0.0, cap: row.cap * step });
            rows.push(*row, own.terms[own.term_range(index)].iter().copied());
        }
        groups.extend(self.system.groups().iter().map(|group| first + group.start..first + group.end));
        first
    }

    /// Adds the impulses that its rows took in an impact to each joint's total, and notes any overload.
    pub fn record_impact(&mut self, impulses: &[f64], step: f64) {
        let rows = &self.system.rows;
        self.known_curvatures = 0;
        for (joint, span) in self.joints.iter_mut().zip(&self.spans) {
            joint
                .symbolic_mut()
                .into_iter()
                .for_each(|symbolic| symbolic.add_impulses(rows, span.start, impulses, None));
            let (mut force, mut torque) = (0.0, 0.0);
            for row in span.clone() {
                joint.impulse += rows.terms[rows.term_range(row).start].linear * impulses[row];
                match rows.rows[row].group {
                    CapGroup::Force => force += impulses[row].powi(2),
                    CapGroup::Torque => torque += impulses[row].powi(2),
                    CapGroup::Motor => {}
                }
            }
            joint.is_overloaded |= f64::max(force, torque).sqrt() > OVERLOAD_FRACTION * joint.template.cap * step;
        }
    }
}
