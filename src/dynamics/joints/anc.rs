//! The rows of the five kinds of `anc`.
//!
//! The joint has a point on each body, and an axis u that is fixed in the second, with t₁ and t₂ across it.
//!
//! | Kind | Place | Rotation | Free |
//! |---|---|---|---|
//! | ball | the points coincide | | all turning |
//! | hinge | the points coincide | the first body's own u stays across t₁ and t₂ | turning about u |
//! | weld | the points coincide | stays as it was | |
//! | slider | their offset has no part along t₁, t₂ | stays as it was | sliding along u |
//! | wheel | their offset lies along the suspension, on a spring | as a hinge | turning about u |

use super::row::{Demand, Group, Row, Rows, Softness, Term};
use super::{Body, Joint};
use crate::math::{Vec3, perpendiculars};
use crate::world::{Anc, AncKind};

impl Joint {
    pub(super) fn write_anc(&self, anc: &Anc, suspension: Softness, bodies: &[Body], rows: &mut Rows) {
        let [a, b] = self.ends.map(|end| end.locate(bodies));
        let rotations = self.ends.map(|end| bodies[end.body].rotation);
        let (apart, [own_axis, axis]) = (a.position - b.position, anc.axes(rotations));
        // A direction that turns with the second body gives that body an arm all the way to the first one's point.
        let along = |direction: Vec3| {
            [a.along(direction), Term { body: b.body, linear: -direction, angular: direction.cross(&(b.arm + apart)) }]
        };
        let across = |local: Vec3| perpendiculars(local).map(|direction| rotations[1] * direction);
        let mut hold_line = |local: Vec3| {
            across(local).into_iter().for_each(|direction| {
                rows.push(self.template.at_zero(apart.dot(&direction), Group::Force), along(direction))
            });
        };

        match anc.kind {
            AncKind::Ball | AncKind::Hinge | AncKind::Weld => self.hold_point(bodies, rows),
            AncKind::Slider => hold_line(anc.axis),
            AncKind::Wheel => {
                hold_line(anc.suspension);
                let up = rotations[1] * anc.suspension;
                rows.push(
                    Row { softness: suspension, ..self.template.at_zero(apart.dot(&up), Group::Force) },
                    along(up),
                );
            }
        }
        let (travel, terms, group) = match anc.kind {
            AncKind::Slider => (apart.dot(&axis), along(axis), Group::Force),
            AncKind::Ball => (
                anc.swing(rotations),
                self.about(axis.cross(&own_axis).try_normalize(1e-12).unwrap_or(across(anc.axis)[0])),
                Group::Torque,
            ),
            _ => (anc.angle(rotations), self.about(axis), Group::Torque),
        };
        let limit = anc.limit.map(|[low, high]| {
            let low = if anc.kind == AncKind::Ball && low <= 0.0 { f64::NEG_INFINITY } else { low };
            Row { demand: Demand::Position { value: travel, low, high }, group, ..self.template }
        });
        // Rows that share a cap stand together.
        limit.into_iter().filter(|row| row.group == Group::Force).for_each(|row| rows.push(row, terms));
        match anc.kind {
            AncKind::Ball => {}
            AncKind::Weld | AncKind::Slider => self.hold_rotation(anc.reference, bodies, rows),
            AncKind::Hinge | AncKind::Wheel => {
                for direction in across(anc.axis) {
                    // The sine of the tilt would vanish again upside down, so far from home the angle itself serves.
                    let (value, about) = if own_axis.dot(&axis) > 0.5 {
                        (own_axis.dot(&direction), own_axis)
                    } else {
                        let lean =
                            (own_axis - axis * own_axis.dot(&axis)).try_normalize(1e-9).unwrap_or(across(anc.axis)[0]);
                        (anc.swing(rotations) * lean.dot(&direction), axis)
                    };
                    rows.push(self.template.at_zero(value, Group::Torque), self.about(about.cross(&direction)));
                }
            }
        }
        limit.into_iter().filter(|row| row.group == Group::Torque).for_each(|row| rows.push(row, terms));
        if let Some(motor) = anc.motor {
            let row = Row {
                demand: Demand::Speed(motor.speed),
                group: Group::Motor,
                cap: motor.strength,
                ..Row::free(Softness::Rigid)
            };
            rows.push(row, if anc.kind == AncKind::Ball { self.about(axis) } else { terms });
        }
    }
}
