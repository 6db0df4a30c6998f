//! `Link`: a spring, rod, attachment, joint or symbolic constraint between volumes. This folder holds the links' data
//! and measures them; `dynamics` solves them.

mod anchor;
mod anchor_pose;
mod constraint;
mod constraint_eval;
mod measure;
mod update;

pub use anchor::Anchor;
pub use constraint::{Constraint, ConstraintResult};

use crate::base::math::{Quat, Vec3, unwrap_near};
use crate::canvas::Color;
use crate::world::{Handle, Settings, Switch};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// The stiffness in N/m.
    pub stiffness: f64,
    /// The damping in N·s/m.
    pub damping: f64,
    /// The rest length in metres.
    pub length: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointType {
    Ball,
    Hinge,
    Slider,
    Weld,
    Wheel,
}

#[derive(Clone, Copy, Debug)]
pub struct Motor {
    /// The target speed about or along the joint's axis, in rad/s or m/s.
    pub speed: f64,
    /// The maximum force or torque that the motor can apply.
    pub max_force: f64,
}

/// A joint between two volumes, which scripts call `anc`. `axis` and `suspension` are unit vectors in the frame of the
/// second volume.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub kind: JointType,
    pub axis: Vec3,
    pub suspension: Vec3,
    /// The rotation of the first volume in the frame of the second, at the time when they were joined.
    pub reference_rotation: Quat,
    /// The minimum and maximum of `Link::joint_coordinate`.
    pub limit: Option<[f64; 2]>,
    /// The range of a ball joint's `angle`, and that of a wheel's travel along its suspension.
    pub twist_limit: Option<[f64; 2]>,
    pub suspension_limit: Option<[f64; 2]>,
    pub motor: Option<Motor>,
    /// The last known angle, including whole turns. `angle` uses it to count on past ±π.
    pub unwrapped_angle: f64,
}

impl Joint {
    /// Makes a ball joint between volumes that have these rotations.
    pub fn new([a, b]: [Quat; 2]) -> Self {
        let (axis, suspension) = (b.inverse_transform_vector(&Vec3::z()), b.inverse_transform_vector(&Vec3::y()));
        Self {
            kind: JointType::Ball,
            axis,
            suspension,
            reference_rotation: b.inverse() * a,
            limit: None,
            twist_limit: None,
            suspension_limit: None,
            motor: None,
            unwrapped_angle: 0.0,
        }
    }

    /// The joint's axis in world coordinates, as fixed in the first volume and as fixed in the second.
    pub fn axes(&self, [a, b]: [Quat; 2]) -> [Vec3; 2] {
        [a * self.reference_rotation.inverse_transform_vector(&self.axis), b * self.axis]
    }

    /// The angle by which the first volume has turned about the axis relative to the second, including whole turns.
    pub fn angle(&self, [a, b]: [Quat; 2]) -> f64 {
        let relative = b.inverse() * a * self.reference_rotation.inverse();
        unwrap_near(2.0 * libm::atan2(relative.imag().dot(&self.axis), relative.w), self.unwrapped_angle)
    }

    /// The angle between the two axes.
    pub fn swing_angle(&self, rotations: [Quat; 2]) -> f64 {
        let [a, b] = self.axes(rotations);
        libm::atan2(a.cross(&b).norm(), a.dot(&b))
    }
}

#[derive(Clone, Debug)]
pub enum LinkKind {
    Spring(Spring),
    /// A distance constraint, with its minimum and maximum length. If they differ, it acts as a rope.
    Rod([f64; 2]),
    /// Keeps two anchors at the same point.
    Attach,
    Joint(Joint),
    Constraint(Box<Constraint>),
}

impl LinkKind {
    /// The script's word for this kind of link.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Spring(_) => "spring",
            Self::Rod(_) => "rod",
            Self::Attach => "attach",
            Self::Joint(_) => "anc",
            Self::Constraint(_) => "constraint",
        }
    }
}

/// How firmly a link holds, and when it breaks. Scripts can set these on every kind of link except a spring.
#[derive(Clone, Copy, Debug)]
pub struct JointSettings {
    pub is_active: bool,
    pub is_stiff: bool,
    /// The natural frequency in hertz, for a link that is not stiff.
    pub frequency: f64,
    /// The damping ratio that goes with `frequency`; 1 is critical damping.
    pub damping: f64,
    pub max_force: f64,
    pub max_error: f64,
    pub breaks_under_force: bool,
    pub breaks_under_error: bool,
    pub is_removed_on_break: bool,
    /// Whether its volumes pass through each other.
    pub ignores_collisions: bool,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// A symbolic constraint ignores these, and has its own list of bodies.
    pub anchors: [Anchor; 2],
    pub kind: LinkKind,
    pub settings: JointSettings,
    /// The magnitude of the mean reaction force over the last frame, in newtons.
    pub force: f64,
    /// The rate in m/s at which a trajectory lengthens a rod during this frame. The rod's stored length is the one at
    /// the end of the frame.
    pub length_rate: f64,
    pub color: Option<Color>,
    pub is_visible: bool,
}

impl Link {
    pub fn new(anchors: [Anchor; 2], kind: LinkKind) -> Self {
        let settings = JointSettings {
            is_active: true,
            is_stiff: true,
            frequency: 10.0,
            damping: 1.0,
            max_force: f64::INFINITY,
            max_error: f64::INFINITY,
            breaks_under_force: false,
            breaks_under_error: false,
            is_removed_on_break: true,
            ignores_collisions: matches!(kind, LinkKind::Attach | LinkKind::Joint(_)),
        };
        Self { anchors, kind, settings, force: 0.0, length_rate: 0.0, color: None, is_visible: true }
    }

    pub fn color(&self) -> Color {
        self.color.unwrap_or(Color::hex(0x5b_6472))
    }

    /// The link's two anchors, or for a symbolic constraint the anchors of its bound bodies.
    pub fn all_anchors(&self) -> SmallVec<[Anchor; 2]> {
        match &self.kind {
            LinkKind::Constraint(constraint) => constraint.bodies.iter().flatten().copied().collect(),
            _ => self.anchors.into(),
        }
    }

    /// Symbolic constraints are never drawn, since an equation has no shape.
    pub fn is_drawn(&self, settings: &Settings) -> bool {
        self.is_visible && self.is_enabled(settings) && !matches!(self.kind, LinkKind::Constraint(_))
    }

    pub fn volumes(&self) -> impl Iterator<Item = Handle> + use<> {
        self.all_anchors().into_iter().filter_map(|anchor| anchor.volume)
    }

    /// Whether the link is active, and the world's switch for its kind is on.
    pub fn is_enabled(&self, settings: &Settings) -> bool {
        self.settings.is_active
            && match self.kind {
                LinkKind::Attach => settings.is_on(Switch::Attach),
                LinkKind::Joint(_) => settings.is_on(Switch::Anc),
                LinkKind::Spring(_) | LinkKind::Rod(_) | LinkKind::Constraint(_) => true,
            }
    }

    pub fn disables_collisions(&self, settings: &Settings) -> bool {
        self.settings.ignores_collisions && self.is_enabled(settings)
    }

    /// Whether the link constrains or drives the relative rotation of its volumes.
    pub fn holds_rotation(&self) -> bool {
        let LinkKind::Joint(joint) = &self.kind else { return false };
        joint.kind != JointType::Ball || joint.limit.is_some() || joint.motor.is_some()
    }
}
