//! [`JointConstraint`]: one link as the solver sees it, with the rows of the simple kinds.
//!
//! A row is a function C of the positions, and its Jacobian gives the rate C′ from the velocities. In the derivations,
//! the bodies a and b have velocities v and angular velocities ω. The arm r runs from a body's centre of mass to its
//! anchor p, so that p′ = v + ω × r.

use super::frames::JointFrames;
use super::row::{BodyAnchor, CapGroup, JacobianTerm, Row, RowSink, RowTarget, Rows, Softness, WorldAnchor};
use super::springs::SpringLink;
use super::symbolic::SymbolicConstraint;
use crate::base::math::{Quat, Vec3, map_pair, to_rotation_vector};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::MAX_UNCOUNTED_ANGLE;
use crate::world::{ConstraintResult, Handle, Joint, Link, LinkKind, Settings, Spring, TorsionSpring};

const AXES: [Vec3; 3] = [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)];

#[expect(clippy::large_enum_variant, reason = "the large variant is the usual one, and is read in every step")]
pub(super) enum JointKind {
    /// The distance between the anchors stays in this range: a rod, a rope or a stiff spring.
    Distance([f64; 2]),
    /// The anchors coincide.
    Point,
    /// The first body keeps this rotation in the second's frame.
    Rotation(Quat),
    /// A ball, hinge, slider, weld or wheel joint, with the softness of a wheel's suspension.
    Mechanical(Joint, JointFrames, Softness),
    Symbolic(Box<SymbolicConstraint>),
}

pub struct JointConstraint {
    /// The link that it stands for, or `None` for a volume's own torsion spring (`spring rota`).
    pub link: Option<Handle>,
    pub(super) anchors: [BodyAnchor; 2],
    pub(super) kind: JointKind,
    /// The softness and caps that its rows have in common.
    pub(super) template: Row,
    /// The impulse on the first anchor, summed over the frame.
    pub impulse: Vec3,
    /// Whether it needed more than its `max_force` at any moment.
    pub is_overloaded: bool,
    /// Its force in the last two half steps.
    pub(super) recent_forces: [f64; 2],
    /// The speed at which a trajectory lengthens a rod, in m/s.
    length_rate: f64,
    /// The time until the end of the frame, when that rod reaches its given length.
    pub(super) time_left: f64,
    /// A bound on the angle that it has turned through since its whole turns were last counted.
    uncounted_angle: f64,
}

impl From<SpringLink> for JointConstraint {
    fn from(SpringLink { link, anchors, spring, .. }: SpringLink) -> Self {
        let softness = Softness::Spring { stiffness: spring.stiffness, damping: spring.damping, is_stiff: true };
        Self::new(Some(link), anchors, JointKind::between([spring.length; 2]), Row::uncapped(softness))
    }
}

impl JointKind {
    pub(super) fn mechanical(joint: Joint, suspension: Softness) -> Self {
        Self::Mechanical(joint, JointFrames::of(&joint), suspension)
    }

    /// The kind for a range of distances. A distance of zero has no direction, so it needs the three rows of a point.
    fn between([min, max]: [f64; 2]) -> Self {
        if max == 0.0 { Self::Point } else { Self::Distance([if min > 0.0 { min } else { f64::NEG_INFINITY }, max]) }
    }
}

impl JointConstraint {
    pub(super) fn new(link: Option<Handle>, anchors: [BodyAnchor; 2], kind: JointKind, template: Row) -> Self {
        Self {
            link,
            anchors,
            kind,
            template,
            impulse: Vec3::zeros(),
            is_overloaded: false,
            recent_forces: [0.0; 2],
            length_rate: 0.0,
            time_left: 0.0,
            uncounted_angle: 0.0,
        }
    }

    /// Builds the constraint of a link. `anchors` has an entry for each of the link's anchors, and must not be empty.
    pub fn of_link(handle: Handle, link: &Link, anchors: &[BodyAnchor], settings: &Settings) -> Self {
        let outer = [anchors[0], anchors[anchors.len() - 1]];
        let tuned = Softness::Tuned { frequency: link.settings.frequency, ratio: link.settings.damping };
        let kind = match link.kind {
            LinkKind::Spring(Spring { stiffness, damping, length }) => {
                return Self::new(
                    Some(handle),
                    outer,
                    JointKind::between([length; 2]),
                    Row::uncapped(Softness::Spring { stiffness, damping, is_stiff: false }),
                );
            }
            LinkKind::Rod(range) => JointKind::between(range),
            LinkKind::Attach => JointKind::Point,
            LinkKind::Joint(joint) => JointKind::mechanical(joint, tuned),
            LinkKind::Constraint(ref constraint) => JointKind::Symbolic(Box::new(SymbolicConstraint::new(
                constraint,
                anchors,
                [settings.time(), settings.dt()],
            ))),
        };
        let template = Row {
            cap: link.settings.max_force,
            max_error: link.settings.max_error,
            ..Row::uncapped(if link.settings.is_stiff { Softness::Rigid } else { tuned })
        };
        Self {
            recent_forces: [link.force; 2],
            length_rate: link.length_rate,
            time_left: settings.dt(),
            ..Self::new(Some(handle), outer, kind, template)
        }
    }

    /// Makes its frequency and damping ratio refer to a mass that is `mass_ratio` times that of its bodies.
    pub fn tuned_for(mut self, mass_ratio: f64) -> Self {
        let suspension =
            if let JointKind::Mechanical(.., suspension) = &mut self.kind { Some(suspension) } else { None };
        for softness in suspension.into_iter().chain([&mut self.template.softness]) {
            if let Softness::Tuned { frequency, ratio } = softness {
                (*frequency, *ratio) = (*frequency * mass_ratio.sqrt(), *ratio * mass_ratio.sqrt());
            }
        }
        self
    }

    pub fn of_torsion(torsion: &TorsionSpring, body: usize, world: usize) -> Self {
        let softness = Softness::Spring { stiffness: torsion.stiffness, damping: torsion.damping, is_stiff: false };
        Self::new(
            None,
            [body, world].map(|body| BodyAnchor { body, local: Vec3::zeros() }),
            JointKind::Rotation(torsion.rest_rotation),
            Row::uncapped(softness),
        )
    }

    pub fn bodies(&self) -> impl Iterator<Item = usize> {
        let (anchors, others) = match &self.kind {
            JointKind::Symbolic(symbolic) => (&[][..], &symbolic.bodies[..]),
            JointKind::Distance(_) | JointKind::Point | JointKind::Rotation(_) | JointKind::Mechanical(..) => {
                (&self.anchors[..], &[][..])
            }
        };
        anchors.iter().map(|anchor| anchor.body).chain(others.iter().copied())
    }

    pub(super) fn symbolic_mut(&mut self) -> Option<&mut SymbolicConstraint> {
        if let JointKind::Symbolic(symbolic) = &mut self.kind { Some(symbolic) } else { None }
    }

    pub fn symbolic_result(&self) -> Option<ConstraintResult> {
        if let JointKind::Symbolic(symbolic) = &self.kind { Some(symbolic.report()) } else { None }
    }

    #[inline(always)]
    pub(super) fn rotations(&self, bodies: &[Body]) -> [Quat; 2] {
        map_pair(self.anchors, |anchor| bodies[anchor.body].rotation)
    }

    /// The angle that a hinge has turned through, whole turns included.
    pub fn angle(&self, bodies: &[Body]) -> Option<f64> {
        if let JointKind::Mechanical(joint, ..) = &self.kind { Some(joint.angle(self.rotations(bodies))) } else { None }
    }

    /// Counts its whole turns, if the bodies may have turned far. It must be called after each move, with the time that
    /// the move took, or else with infinity.
    pub(super) fn count_turns(&mut self, bodies: &[Body], duration: f64) {
        let [a, b] = map_pair(self.anchors, |anchor| &bodies[anchor.body]);
        if let JointKind::Mechanical(joint, ..) = &mut self.kind {
            self.uncounted_angle += (a.angular_velocity - b.angular_velocity).abs().sum() * duration;
            if self.uncounted_angle > MAX_UNCOUNTED_ANGLE || duration.is_infinite() {
                (joint.unwrapped_angle, self.uncounted_angle) = (joint.angle([a.rotation, b.rotation]), 0.0);
            }
        }
    }

    /// Whether it neither does work nor absorbs any, as long as it meets no limit.
    pub(super) fn is_conservative(&self) -> bool {
        self.template.is_hard()
            && match &self.kind {
                JointKind::Distance(_) => self.length_rate == 0.0,
                JointKind::Point | JointKind::Rotation(_) => true,
                JointKind::Mechanical(joint, frames, _) => joint.motor.is_none() && !frames.has_suspension,
                JointKind::Symbolic(symbolic) => !symbolic.is_driven,
            }
    }

    /// Appends its rows. The bodies are given as they will be `lead` seconds into the step.
    pub(super) fn write_rows(&self, bodies: &[Body], lead: f64, rows: &mut Rows) {
        match &self.kind {
            JointKind::Symbolic(symbolic) => symbolic.write_rows(&self.template, bodies, lead, rows),
            _ => self.write_built_in_rows(bodies, lead, rows),
        }
    }

    /// Appends its rows, unless it is symbolic.
    pub(super) fn write_built_in_rows(&self, bodies: &[Body], lead: f64, rows: &mut impl RowSink) {
        match &self.kind {
            JointKind::Symbolic(_) => {}
            // With d = p_a − p_b and n = d/|d|, the row is C = |d|, so C′ = n·(v_a + ω_a × r_a − v_b − ω_b × r_b).
            // A rod that grows is measured against its final length, so the growth still to come is added to C.
            &JointKind::Distance([low, high]) => {
                let [a, b] = self.locate(bodies);
                let offset = a.position - b.position;
                let length = offset.norm();
                let direction = if length > 0.0 { offset / length } else { Vec3::y() };
                let value = length + self.length_rate * (self.time_left - lead);
                rows.write(
                    Row {
                        target: RowTarget::Position { value, low, high },
                        explicit_rate: -self.length_rate,
                        ..self.template
                    },
                    [a.along(direction), b.along(-direction)],
                );
            }
            JointKind::Point => self.write_point_rows(&self.locate(bodies), rows),
            JointKind::Rotation(rest) => self.write_rotation_rows(*rest, bodies, rows),
            JointKind::Mechanical(joint, frames, suspension) => {
                self.write_mechanical_rows(joint, frames, *suspension, bodies, rows)
            }
        }
    }

    #[inline(always)]
    pub(super) fn locate(&self, bodies: &[Body]) -> [WorldAnchor; 2] {
        [self.anchors[0].locate(bodies), self.anchors[1].locate(bodies)]
    }

    /// Writes three rows that make the anchors coincide.
    ///
    /// For each axis e of the world, C = e·(p_a − p_b), so C′ = e·v_a + (r_a × e)·ω_a − e·v_b − (r_b × e)·ω_b.
    #[inline(always)]
    pub(super) fn write_point_rows(&self, [a, b]: &[WorldAnchor; 2], rows: &mut impl RowSink) {
        let offset = a.position - b.position;
        // The columns of the cross product's matrix for r are r × e.
        let (first, second) = (a.arm.cross_matrix(), b.arm.cross_matrix());
        for (index, axis) in AXES.into_iter().enumerate() {
            let terms = [
                JacobianTerm { body: a.body, linear: axis, angular: first.column(index).into() },
                JacobianTerm { body: b.body, linear: -axis, angular: -second.column(index) },
            ];
            rows.write(self.template.at_zero(offset[index], CapGroup::Force), terms);
        }
    }

    /// Writes three rows that hold the first body at the rotation `rest` in the second's frame.
    ///
    /// With the bodies' rotations q, let θ be the rotation vector of q_a·(q_b·rest)⁻¹. For each axis e of the world, C
    /// = e·θ and C′ = e·(ω_a − ω_b). That rate is exact at θ = 0, and has an error of first order in θ elsewhere.
    #[inline(always)]
    pub(super) fn write_rotation_rows(&self, rest: Quat, bodies: &[Body], rows: &mut impl RowSink) {
        let [a, b] = self.rotations(bodies);
        let error = to_rotation_vector(a * (b * rest).inverse());
        for (index, axis) in AXES.into_iter().enumerate() {
            rows.write(self.template.at_zero(error[index], CapGroup::Torque), self.angular_terms(axis));
        }
    }

    /// The Jacobian of the rate axis·(ω_a − ω_b).
    #[inline(always)]
    pub(super) fn angular_terms(&self, axis: Vec3) -> [JacobianTerm; 2] {
        let term =
            |side: usize, angular| JacobianTerm { body: self.anchors[side].body, linear: Vec3::zeros(), angular };
        [term(0, axis), term(1, -axis)]
    }
}
