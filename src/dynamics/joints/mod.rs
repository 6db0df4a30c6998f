//! Joints: conditions on the bodies, written as rows and solved directly.

mod anc;
mod ldl;
mod mechanism;
mod order;
mod row;
mod symbolic;
mod system;

pub use mechanism::Mechanism;
pub use order::connected_groups;
pub use row::{Anchor, Demand, Group, Row, Rows, Softness, Term};
pub use system::{Goal, System};

use super::body::Body;
use super::springs::SpringLink;
use crate::math::{Quat, Vec3, turn_of};
use crate::world::{Anc, AncKind, Handle, Link, LinkKind, Settings, Spring, Tally, Torsion};
use symbolic::Symbolic;

/// In radians per step: how far a joint's fastest shiver may advance and stay stable, how far an arm may swing and stay
/// exact, and how far a jointed body may turn for Newton's method to converge.
const SHIVER_PHASE: f64 = 1.0;
const SWING_PHASE: f64 = 0.08;
const SPIN_PHASE: f64 = 0.5;

const AXES: [Vec3; 3] = [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)];

enum Law {
    /// The distance between the ends stays in this range.
    Distance([f64; 2]),
    /// The ends stay together.
    Point,
    /// The first body stays in this rotation.
    Rotation(Quat),
    /// With the softness of a wheel's suspension.
    Anc(Anc, Softness),
    Symbolic(Box<Symbolic>),
}

pub struct Joint {
    /// `None` for a volume's own `spring rota`.
    pub link: Option<Handle>,
    ends: [Anchor; 2],
    law: Law,
    /// What its rows have in common.
    template: Row,
    /// On the first end, summed over the frame.
    pub impulse: Vec3,
    /// Whether it needed more than its `max_force` at any moment.
    pub is_overloaded: bool,
    /// Its force in the last two half steps.
    recent_forces: [f64; 2],
    /// How fast a rod grows, and for how many seconds more.
    paying_out: f64,
    time_left: f64,
}

impl From<SpringLink> for Joint {
    fn from(SpringLink { link, ends, spring, .. }: SpringLink) -> Self {
        let softness = Softness::Spring { stiffness: spring.stiffness, damping: spring.damping, is_stiff: true };
        Self::new(Some(link), ends, Law::between([spring.length; 2]), Row::free(softness))
    }
}

impl Law {
    /// A distance of nothing has no direction, and is three conditions.
    fn between([least, most]: [f64; 2]) -> Self {
        if most == 0.0 {
            Self::Point
        } else {
            Self::Distance([if least > 0.0 { least } else { f64::NEG_INFINITY }, most])
        }
    }
}

impl Joint {
    fn new(link: Option<Handle>, ends: [Anchor; 2], law: Law, template: Row) -> Self {
        Self {
            link,
            ends,
            law,
            template,
            impulse: Vec3::zeros(),
            is_overloaded: false,
            recent_forces: [0.0; 2],
            paying_out: 0.0,
            time_left: 0.0,
        }
    }

    /// There is an anchor for each of the link's ends, and at least one.
    pub fn of_link(handle: Handle, link: &Link, anchors: &[Anchor], settings: &Settings) -> Self {
        let ends = [anchors[0], anchors[anchors.len() - 1]];
        let tuned = Softness::Tuned { frequency: link.grip.frequency, ratio: link.grip.damping };
        let law = match link.kind {
            LinkKind::Spring(Spring { stiffness, damping, length }) => {
                return Self::new(
                    Some(handle),
                    ends,
                    Law::between([length; 2]),
                    Row::free(Softness::Spring { stiffness, damping, is_stiff: false }),
                );
            }
            LinkKind::Rod(range) => Law::between(range),
            LinkKind::Attach => Law::Point,
            LinkKind::Anc(anc) => Law::Anc(anc, tuned),
            LinkKind::Constraint(ref constraint) => {
                Law::Symbolic(Box::new(Symbolic::new(constraint, anchors, [settings.time(), settings.dt()])))
            }
        };
        let template = Row {
            cap: link.grip.max_force,
            max_error: link.grip.max_error,
            ..Row::free(if link.grip.is_stiff { Softness::Rigid } else { tuned })
        };
        Self {
            recent_forces: [link.force; 2],
            paying_out: link.paying_out,
            time_left: settings.dt(),
            ..Self::new(Some(handle), ends, law, template)
        }
    }

    /// Makes its `frequency` refer to a mass so many times that of its bodies.
    pub fn tuned_for(mut self, heft: f64) -> Self {
        let suspension = if let Law::Anc(_, suspension) = &mut self.law { Some(suspension) } else { None };
        for softness in suspension.into_iter().chain([&mut self.template.softness]) {
            if let Softness::Tuned { frequency, ratio } = softness {
                (*frequency, *ratio) = (*frequency * heft.sqrt(), *ratio * heft.sqrt());
            }
        }
        self
    }

    pub fn of_torsion(torsion: &Torsion, body: usize, world: usize) -> Self {
        let softness = Softness::Spring { stiffness: torsion.stiffness, damping: torsion.damping, is_stiff: false };
        Self::new(
            None,
            [body, world].map(|body| Anchor { body, local: Vec3::zeros() }),
            Law::Rotation(torsion.rest),
            Row::free(softness),
        )
    }

    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        let (ends, others) = match &self.law {
            Law::Symbolic(symbolic) => (&[][..], &symbolic.bodies[..]),
            _ => (&self.ends[..], &[][..]),
        };
        ends.iter().map(|end| end.body).chain(others.iter().copied())
    }

    fn symbolic_mut(&mut self) -> Option<&mut Symbolic> {
        if let Law::Symbolic(symbolic) = &mut self.law { Some(symbolic) } else { None }
    }

    pub fn tally(&self) -> Option<Tally> {
        if let Law::Symbolic(symbolic) = &self.law { Some(symbolic.report()) } else { None }
    }

    /// The angle that a hinge has turned through, whole turns included.
    pub fn turned(&self) -> Option<f64> {
        if let Law::Anc(anc, _) = &self.law { Some(anc.turned) } else { None }
    }

    /// Must be called after each move, before a hinge has turned by half a turn.
    fn count_turns(&mut self, bodies: &[Body]) {
        if let Law::Anc(anc, _) = &mut self.law {
            anc.turned = anc.angle(self.ends.map(|end| bodies[end.body].rotation));
        }
    }

    /// The bodies are as they will be `lead` seconds into the step.
    fn write_rows(&self, bodies: &[Body], lead: f64, rows: &mut Rows) {
        match &self.law {
            Law::Symbolic(symbolic) => symbolic.write_rows(&self.template, bodies, lead, rows),
            &Law::Distance([low, high]) => {
                let [a, b] = self.ends.map(|end| end.locate(bodies));
                let apart = a.position - b.position;
                let direction = apart.try_normalize(0.0).unwrap_or(Vec3::y());
                let value = apart.norm() + self.paying_out * (self.time_left - lead);
                rows.push(
                    Row { demand: Demand::Position { value, low, high }, drift: -self.paying_out, ..self.template },
                    [a.along(direction), b.along(-direction)],
                );
            }
            Law::Point => self.hold_point(bodies, rows),
            Law::Rotation(rest) => self.hold_rotation(*rest, bodies, rows),
            Law::Anc(anc, suspension) => self.write_anc(anc, *suspension, bodies, rows),
        }
    }

    fn hold_point(&self, bodies: &[Body], rows: &mut Rows) {
        let [a, b] = self.ends.map(|end| end.locate(bodies));
        for axis in AXES {
            rows.push(
                self.template.at_zero((a.position - b.position).dot(&axis), Group::Force),
                [a.along(axis), b.along(-axis)],
            );
        }
    }

    /// `rest` is the first body's rotation in the second's frame.
    fn hold_rotation(&self, rest: Quat, bodies: &[Body], rows: &mut Rows) {
        let [a, b] = self.ends.map(|end| bodies[end.body].rotation);
        let error = turn_of(a * (b * rest).inverse());
        AXES.into_iter()
            .for_each(|axis| rows.push(self.template.at_zero(error.dot(&axis), Group::Torque), self.about(axis)));
    }

    /// The terms of a row that measures the first body's turning about `axis`, against the second's.
    fn about(&self, axis: Vec3) -> [Term; 2] {
        [(0, axis), (1, -axis)].map(|(end, angular)| Term { body: self.ends[end].body, linear: Vec3::zeros(), angular })
    }

    /// The steps per second that it needs.
    ///
    /// A force F at the end of an arm of length r pulls the arm straight like a spring of stiffness F/r. The solver
    /// meets that stiffness explicitly, so a light link under a heavy load needs short steps.
    fn pace(&self, bodies: &[Body]) -> f64 {
        if let Law::Symbolic(symbolic) = &self.law {
            return symbolic.pace;
        }
        // A blow lasts for one half step only, and is no reason to slow down.
        let force = self.recent_forces[0].min(self.recent_forces[1]);
        let [a, b] = self.ends.map(|end| end.locate(bodies));
        let pull = self.bodies().map(|body| bodies[body].acc.norm()).fold(0.0, f64::max);
        let (mut stiffness, mut swing, mut spin) = (0.0, 0.0f64, 0.0f64);
        for (end, arm) in
            self.ends.iter().zip([a.arm.norm(), b.arm.norm()]).filter(|(end, _)| bodies[end.body].is_dynamic())
        {
            let body = &bodies[end.body];
            let turning = end.greatest_mobility(bodies) - body.inverse_mass.x;
            spin = spin.max(body.spin.norm());
            // An arm that is short against the body's own size hardly bends its path.
            if turning > 0.01 * body.inverse_mass.x {
                let share = turning / (turning + body.inverse_mass.x);
                stiffness += force * turning / arm;
                swing = swing
                    .max((pull * share / arm).sqrt())
                    .max(share * body.spin.cross(&(body.rotation * end.local)).norm() / arm);
            }
        }
        if let Law::Anc(Anc { motor: Some(motor), kind, .. }, _) = self.law
            && kind != AncKind::Slider
            && motor.strength.is_infinite()
        {
            spin = spin.max(motor.speed.abs());
        }
        if let Law::Distance([least, most]) = self.law {
            let apart = a.position - b.position;
            let length = if most.is_finite() { apart.norm().max(most) } else { apart.norm() };
            // A slack rope must not be crossed in one step.
            spin = if least < most { spin.max(2.0 * (a.speed - b.speed).norm() / length) } else { spin };
            stiffness += force * self.ends.iter().map(|end| bodies[end.body].inverse_mass.x).sum::<f64>() / length;
            swing = swing.max((pull / length).sqrt()).max((a.speed - b.speed).cross(&apart).norm() / (length * length));
        }
        ((2.0 * stiffness).sqrt() / SHIVER_PHASE).max(swing / SWING_PHASE).max(spin / SPIN_PHASE)
    }
}
