//! Links between volumes.

use super::{Constraint, End, Handle, Settings, Switch, World};
use crate::canvas::Color;
use crate::math::{Pose, Quat, Vec3, turn_of, unwrap_near};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// In N/m.
    pub stiffness: f64,
    /// In N·s/m.
    pub damping: f64,
    pub length: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AncKind {
    Ball,
    Hinge,
    Slider,
    Weld,
    Wheel,
}

#[derive(Clone, Copy, Debug)]
pub struct Motor {
    pub speed: f64,
    /// The greatest force or torque.
    pub strength: f64,
}

/// A joint between a first volume and a second. Directions are unit vectors in the second's frame.
#[derive(Clone, Copy, Debug)]
pub struct Anc {
    pub kind: AncKind,
    pub axis: Vec3,
    pub suspension: Vec3,
    /// The first's rotation in the second's frame when they were joined.
    pub reference: Quat,
    pub limit: Option<[f64; 2]>,
    pub motor: Option<Motor>,
    /// The angle when it was last looked at, which tells how many whole turns there were.
    pub turned: f64,
}

impl Anc {
    /// A ball joint, for volumes with these rotations.
    pub fn new([a, b]: [Quat; 2]) -> Self {
        let (axis, suspension) = (b.inverse_transform_vector(&Vec3::z()), b.inverse_transform_vector(&Vec3::y()));
        Self {
            kind: AncKind::Ball,
            axis,
            suspension,
            reference: b.inverse() * a,
            limit: None,
            motor: None,
            turned: 0.0,
        }
    }

    /// The axis in the world, as each of the two carries it.
    pub fn axes(&self, [a, b]: [Quat; 2]) -> [Vec3; 2] {
        [a * self.reference.inverse_transform_vector(&self.axis), b * self.axis]
    }

    /// How far the first has turned about the axis.
    pub fn angle(&self, [a, b]: [Quat; 2]) -> f64 {
        let turn = b.inverse() * a * self.reference.inverse();
        unwrap_near(2.0 * libm::atan2(turn.imag().dot(&self.axis), turn.w), self.turned)
    }

    /// The angle between the two axes.
    pub fn swing(&self, rotations: [Quat; 2]) -> f64 {
        let [a, b] = self.axes(rotations);
        libm::atan2(a.cross(&b).norm(), a.dot(&b))
    }
}

#[derive(Clone, Debug)]
pub enum LinkKind {
    Spring(Spring),
    /// The least and the greatest length.
    Rod([f64; 2]),
    Attach,
    Anc(Anc),
    Constraint(Box<Constraint>),
}

impl LinkKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Spring(_) => "spring",
            Self::Rod(_) => "rod",
            Self::Attach => "attach",
            Self::Anc(_) => "anc",
            Self::Constraint(_) => "constraint",
        }
    }
}

/// How firmly a link other than a spring holds.
#[derive(Clone, Copy, Debug)]
pub struct Grip {
    pub is_active: bool,
    pub is_stiff: bool,
    /// In hertz, with the damping ratio, for when it is not stiff.
    pub frequency: f64,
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
    /// A constraint has bodies in their place.
    pub ends: [End; 2],
    pub kind: LinkKind,
    pub grip: Grip,
    /// The length of the mean reaction over the last frame, in newtons.
    pub force: f64,
    /// In m/s: how fast a trajectory lengthens a rod in this frame, toward the length that it has been given.
    pub paying_out: f64,
    pub color: Option<Color>,
    pub is_visible: bool,
}

fn beyond(value: f64, [low, high]: [f64; 2]) -> f64 {
    (low - value).max(value - high).max(0.0)
}

impl Link {
    pub fn new(ends: [End; 2], kind: LinkKind) -> Self {
        let grip = Grip {
            is_active: true,
            is_stiff: true,
            frequency: 10.0,
            damping: 1.0,
            max_force: f64::INFINITY,
            max_error: f64::INFINITY,
            breaks_under_force: false,
            breaks_under_error: false,
            is_removed_on_break: true,
            ignores_collisions: matches!(kind, LinkKind::Attach | LinkKind::Anc(_)),
        };
        Self { ends, kind, grip, force: 0.0, paying_out: 0.0, color: None, is_visible: true }
    }

    pub fn color(&self) -> Color {
        self.color.unwrap_or(Color::hex(0x5b_6472))
    }

    /// Its two ends, or the bodies of a constraint that are bound.
    pub fn all_ends(&self) -> SmallVec<[End; 2]> {
        match &self.kind {
            LinkKind::Constraint(constraint) => constraint.bodies.iter().flatten().copied().collect(),
            _ => self.ends.into(),
        }
    }

    /// An equation has no shape to draw.
    pub fn is_drawn(&self, settings: &Settings) -> bool {
        self.is_visible && self.acts(settings) && !matches!(self.kind, LinkKind::Constraint(_))
    }

    pub fn volumes(&self) -> impl Iterator<Item = Handle> + use<> {
        self.all_ends().into_iter().filter_map(|end| end.volume)
    }

    pub fn acts(&self, settings: &Settings) -> bool {
        self.grip.is_active
            && match self.kind {
                LinkKind::Attach => settings.is_on(Switch::Attach),
                LinkKind::Anc(_) => settings.is_on(Switch::Anc),
                LinkKind::Spring(_) | LinkKind::Rod(_) | LinkKind::Constraint(_) => true,
            }
    }

    pub fn ends_on_soft(&self, world: &World) -> bool {
        self.volumes().any(|volume| world.volumes[volume].is_soft())
    }

    pub fn hides_collisions(&self, settings: &Settings) -> bool {
        self.grip.ignores_collisions && self.acts(settings)
    }

    pub fn holds_rotation(&self) -> bool {
        matches!(self.kind, LinkKind::Anc(anc) if anc.kind != AncKind::Ball || anc.limit.is_some() || anc.motor.is_some())
    }

    pub fn seat(&self, side: usize, world: &World) -> Pose {
        self.ends[side].seat(world, self.holds_rotation())
    }

    /// From the second end to the first.
    pub fn apart(&self, world: &World) -> Vec3 {
        self.seat(0, world).position - self.seat(1, world).position
    }

    pub fn rotations(&self, world: &World) -> [Quat; 2] {
        [0, 1].map(|side| self.seat(side, world).rotation)
    }

    /// The free coordinate of an `anc`.
    pub fn travel(&self, world: &World) -> Option<f64> {
        let (LinkKind::Anc(anc), rotations) = (&self.kind, self.rotations(world)) else { return None };
        Some(match anc.kind {
            AncKind::Ball => anc.swing(rotations),
            AncKind::Slider => self.apart(world).dot(&anc.axes(rotations)[1]),
            AncKind::Hinge | AncKind::Wheel | AncKind::Weld => anc.angle(rotations),
        })
    }

    /// How far it is from what it asks for: the length of all its errors, in metres and radians.
    pub fn error(&self, world: &World) -> f64 {
        let (apart, rotations @ [a, b]) = (self.apart(world), self.rotations(world));
        let anc = match self.kind {
            LinkKind::Spring(spring) => return (apart.norm() - spring.length).abs(),
            LinkKind::Rod(range) => return beyond(apart.norm(), range),
            LinkKind::Attach => return apart.norm(),
            LinkKind::Constraint(ref constraint) => return constraint.error(world),
            LinkKind::Anc(anc) => anc,
        };
        let twist = turn_of(a * (b * anc.reference).inverse()).norm();
        let (place, turn) = match anc.kind {
            AncKind::Ball => (apart.norm(), 0.0),
            AncKind::Hinge => (apart.norm(), anc.swing(rotations)),
            AncKind::Weld => (apart.norm(), twist),
            AncKind::Slider => (apart.cross(&(b * anc.axis)).norm(), twist),
            AncKind::Wheel => (apart.cross(&(b * anc.suspension)).norm(), anc.swing(rotations)),
        };
        // A rope has no twist that could be told.
        let is_rope =
            |volume: Handle| world.volumes[volume].is_soft() && world.volumes[volume].lattice().triangles.is_empty();
        if self.volumes().any(is_rope) {
            return place;
        }
        Vec3::new(place, turn, anc.limit.zip(self.travel(world)).map_or(0.0, |(limit, travel)| beyond(travel, limit)))
            .norm()
    }
}

impl World {
    /// Moves an `anc` to a point of the world, and leaves it as twisted as it is.
    pub fn move_joint(&mut self, handle: Handle, at: Vec3) {
        let link = &self.links[handle];
        let (before, frames) = (link.rotations(self), link.ends.map(|end| end.frame(self)));
        let ends = self.links[handle].ends.iter_mut().zip(frames);
        ends.for_each(|(end, frame)| (end.point, end.vertex) = (frame.to_local(at), None));
        let after = self.links[handle].rotations(self);
        if let (LinkKind::Anc(anc), true) = (&mut self.links[handle].kind, before != after) {
            let [a, b] = [0, 1].map(|side| after[side].inverse() * before[side]);
            (anc.reference, anc.axis, anc.suspension) =
                (b * anc.reference * a.inverse(), b * anc.axis, b * anc.suspension);
        }
    }

    /// Forgets what held for the last frame only.
    pub fn begin_links(&mut self) {
        for (_, link) in self.links.iter_mut() {
            (link.paying_out, link.force) = (0.0, if link.acts(&self.settings) { link.force } else { 0.0 });
        }
    }

    /// Makes inactive the links that cannot take the error they have, and the `overloaded` ones that cannot take that.
    pub fn break_links(&mut self, overloaded: &[Handle]) -> Vec<Handle> {
        let is_strained = |link: &Link| {
            link.grip.breaks_under_error && link.acts(&self.settings) && link.error(self) > link.grip.max_error
        };
        let strained = self.links.iter().filter(|(_, link)| is_strained(link)).map(|(handle, _)| handle);
        let mut broken: Vec<_> = overloaded
            .iter()
            .copied()
            .filter(|&link| self.links[link].grip.breaks_under_force)
            .chain(strained)
            .collect();
        broken.sort();
        broken.dedup();
        for &link in &broken {
            self.links[link].grip.is_active = false;
            self.disturb(link);
        }
        broken
    }
}
