//! A volume.

use super::{End, Handle, Look, Settings, Surface, Vertices};
use crate::geometry::{Form, Placed, Shape};
use crate::math::{Mat3, Pose, Quat, Vec3, capped, unwrap_near};
use std::sync::Arc;

/// A value that belongs to the script. The script layer keeps it for as long as any copy of this token lives.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptValue(pub Arc<usize>);

/// A force or torque that returns to its standing value at each reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Push {
    pub now: Vec3,
    standing: Vec3,
}

impl Push {
    pub fn write(&mut self, value: Vec3, in_frame: bool) {
        self.now = value;
        if !in_frame {
            self.standing = value;
        }
    }

    pub fn reset(&mut self) {
        self.now = self.standing;
    }
}

/// An acceleration as it was written, and as it turned out over the last frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Acceleration {
    pub standing: Vec3,
    pub measured: Vec3,
}

/// A range of distances from an end, which is void once that end is removed.
#[derive(Clone, Copy, Debug)]
pub struct Leash {
    pub end: End,
    pub range: [f64; 2],
}

/// A spring back to a rotation, in N·m/rad and N·m·s/rad.
#[derive(Clone, Copy, Debug)]
pub struct Torsion {
    pub stiffness: f64,
    pub damping: f64,
    pub rest: Quat,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rest {
    pub is_asleep: bool,
    /// For how many seconds it has been still, and how fast it moved before that.
    pub still_for: f64,
    pub pace: f64,
}

impl Rest {
    pub fn wake(&mut self) {
        (self.is_asleep, self.still_for) = (false, 0.0);
    }
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub shape: Shape,
    pub surface: Surface,
    pub look: Box<Look>,
    pub vertices: Option<Box<Vertices>>,
    mass: f64,
    /// What the script chose, if it did; else having a mass decides.
    pub chosen_dynamic: Option<bool>,
    has_mass: bool,

    /// Of the centre of mass.
    pub position: Vec3,
    pub rotation: Quat,
    /// The sum of all turning about z, which tells `angle` how many whole turns there were.
    pub turned: f64,
    /// Where a trajectory has moved it from in this frame, while it is scenery.
    pub carried_from: Option<Pose>,
    pub speed: Vec3,
    pub spin: Vec3,
    pub acc: Acceleration,
    pub spin_acc: Acceleration,

    pub force: Push,
    pub torque: Push,
    pub force_add: Vec3,
    pub torque_add: Vec3,
    /// The sum of the forces above within `force_limit`, as stage 6 leaves it for the dynamics.
    pub applied_force: Vec3,
    /// Per second.
    pub damping: f64,
    pub spin_damping: f64,

    pub speed_limit: Option<f64>,
    pub spin_limit: Option<f64>,
    pub force_limit: Option<f64>,
    /// The lowest and the highest corner.
    pub position_limit: Option<[Vec3; 2]>,

    pub dist_limit: Option<Leash>,
    /// With its force in newtons.
    pub tether: Option<(Leash, f64)>,
    pub torsion: Option<Torsion>,
    pub buoyancy: Option<Box<super::Buoyancy>>,

    pub rest: Rest,
    /// Whether anything but the solver has changed it since the solver last saw it.
    pub is_disturbed: bool,
    pub name: Option<String>,
    pub data: Option<ScriptValue>,
    pub links: Vec<Handle>,
}

impl Volume {
    pub fn new(Placed { shape, pose }: Placed) -> Self {
        Self {
            surface: Surface::default(),
            look: Box::default(),
            vertices: None,
            carried_from: None,
            shape,
            mass: 1.0,
            chosen_dynamic: None,
            has_mass: false,
            position: pose.position,
            rotation: pose.rotation,
            turned: 0.0,
            speed: Vec3::zeros(),
            spin: Vec3::zeros(),
            acc: Acceleration::default(),
            spin_acc: Acceleration::default(),
            force: Push::default(),
            torque: Push::default(),
            force_add: Vec3::zeros(),
            torque_add: Vec3::zeros(),
            applied_force: Vec3::zeros(),
            damping: 0.0,
            spin_damping: 0.0,
            speed_limit: None,
            spin_limit: None,
            force_limit: None,
            position_limit: None,
            dist_limit: None,
            tether: None,
            buoyancy: None,
            torsion: None,
            rest: Rest::default(),
            is_disturbed: true,
            name: None,
            data: None,
            links: Vec::new(),
        }
    }

    /// One volume in the place of `parts`, of which there is at least one.
    pub fn merged(placed: Placed, parts: &[&Self]) -> Self {
        let mut whole = Self::new(placed);
        whole.surface = parts[0].surface.clone();
        whole.mass = parts.iter().map(|part| part.mass).sum();
        whole.has_mass = parts.iter().any(|part| part.is_dynamic());
        for part in parts {
            whole.strike(part.speed * part.mass, Some(part.position), false);
            whole.spin += whole.spin_from(part.angular_momentum(), false);
        }
        whole
    }

    pub fn disturb(&mut self) {
        self.is_disturbed = true;
        self.rest.wake();
    }

    /// Whether no stage of a frame but the dynamics has anything to do for it, until something changes it.
    pub fn is_idle(&self) -> bool {
        let is_bound = || self.tether.is_some() || self.dist_limit.is_some() || self.position_limit.is_some();
        (self.speed_limit.is_none() && self.spin_limit.is_none())
            && !(self.is_disturbed || is_bound() || self.torsion.is_some() || self.buoyancy.is_some())
            && (self.vertices.is_none() && self.carried_from.is_none() && self.look.trail_length == 0)
            && [self.force.now, self.torque.now] == [self.force.standing, self.torque.standing]
            && [self.force_add, self.torque_add] == [Vec3::zeros(); 2]
            && (!self.is_dynamic() || self.applied_force == capped(self.force.standing, self.force_limit))
    }

    fn spin_from(&self, momentum: Vec3, is_planar: bool) -> Vec3 {
        let (axes, moments) = (self.rotation * self.shape.mass.axes, self.shape.mass.moments * self.mass);
        if is_planar {
            return Vec3::z() * (momentum.z / (self.shape.mass.tensor(self.rotation).m33 * self.mass));
        }
        axes * axes.inverse_transform_vector(&momentum).component_div(&moments)
    }

    /// At a point in the world, or else at its centre.
    pub fn strike(&mut self, impulse: Vec3, at: Option<Vec3>, is_planar: bool) {
        if let Some(vertex) =
            at.filter(|_| self.is_soft()).and_then(|at| self.nearest_vertex(self.vertex_frame().to_local(at)))
        {
            return self.set_vertex_speed(
                vertex,
                self.vertex_speed(vertex) + impulse / self.vertex_mass(vertex),
                is_planar,
            );
        }
        self.speed += impulse / self.mass;
        self.spin += self.spin_from((at.unwrap_or(self.position) - self.position).cross(&impulse), is_planar);
        self.disturb();
    }

    /// Strikes it so that its point at `at` gains this speed.
    pub fn change_speed_at(&mut self, at: Vec3, gain: Vec3, is_planar: bool) {
        let arm = at - self.position;
        let response = |blow: Vec3| blow / self.mass + self.spin_from(arm.cross(&blow), is_planar).cross(&arm);
        if let Some(inertia) = Mat3::from_columns(&[Vec3::x(), Vec3::y(), Vec3::z()].map(response)).try_inverse() {
            self.strike(inertia * gain, Some(at), is_planar);
        }
    }

    /// The shift and the turn with which a push along a unit `direction` moves its point `at` by 1 in that direction.
    pub fn yield_at(&self, at: Vec3, direction: Vec3, is_planar: bool) -> [Vec3; 2] {
        let turn = self.spin_from((at - self.position).cross(&direction), is_planar);
        let mobility = 1.0 / self.mass + turn.cross(&(at - self.position)).dot(&direction);
        [direction / (self.mass * mobility), turn / mobility]
    }

    /// Its acceleration in free flight, where fields push it with `force`.
    pub fn acc_with(&self, force: Vec3, settings: &Settings) -> Vec3 {
        let pushed = if force == Vec3::zeros() {
            self.applied_force
        } else {
            capped(self.force.now + self.force_add + force, self.force_limit)
        };
        settings.gravity + self.acc.standing + pushed / self.mass
    }

    /// Of a rigid ball or disc, and else of its vertices.
    pub fn set_radius(&mut self, radius: f64) {
        let (plain, place) = self.shape.unweighted();
        let form = match plain.form {
            Form::Ball { .. } if !self.is_soft() => Form::Ball { radius },
            Form::Disc { .. } if !self.is_soft() => Form::Disc { radius },
            _ => return self.vertices_mut().radius = radius,
        };
        let (factor, count) = (radius / plain.reach, self.vertices.as_ref().map_or(0, |vertices| vertices.count()));
        self.shape = Shape::new(form);
        if place != Vec3::zeros() {
            self.shape = self.shape.weighted(-place * factor, self.shape.mass);
        }
        if count > 0 {
            self.vertices_mut().scale(factor);
        }
    }

    /// The mass, the position and the speed of each vertex, if it is soft.
    pub fn soft_masses(&self) -> Option<impl Iterator<Item = (f64, Vec3, Vec3)>> {
        let (vertices, carrier) = (self.vertices.as_deref().filter(|_| self.is_soft())?, self.carrier());
        Some((0..vertices.count()).map(move |index| {
            (self.mass * vertices.share(index), vertices.position(&carrier, index), vertices.speed(&carrier, index))
        }))
    }

    pub fn momentum(&self) -> Vec3 {
        self.emitter()
            .and(self.soft_masses())
            .map_or(self.speed * self.mass, |masses| masses.map(|(mass, _, speed)| speed * mass).sum())
    }

    /// Adds to `force add` and `force rota add`.
    pub fn add_force_at(&mut self, force: Vec3, at: Vec3) {
        self.force_add += force;
        self.torque_add += (at - self.position).cross(&force);
        self.rest.wake();
    }

    pub fn is_dynamic(&self) -> bool {
        self.chosen_dynamic.unwrap_or(self.has_mass)
    }

    /// Whether the script gave it one.
    pub fn has_mass(&self) -> bool {
        self.has_mass
    }

    pub fn mass(&self) -> f64 {
        self.mass
    }

    pub fn set_mass(&mut self, mass: f64) {
        self.mass = mass;
        self.has_mass = true;
    }

    /// The angle about z, counting whole turns.
    pub fn angle(&self) -> f64 {
        unwrap_near(2.0 * libm::atan2(self.rotation.k, self.rotation.w), self.turned)
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation }
    }

    /// About the centre of mass.
    pub fn angular_momentum(&self) -> Vec3 {
        if let Some(masses) = self.soft_masses() {
            return masses.map(|(mass, at, speed)| (at - self.position).cross(&speed) * mass).sum();
        }
        let axes = self.rotation * self.shape.mass.axes;
        axes * axes.inverse_transform_vector(&self.spin).component_mul(&self.shape.mass.moments) * self.mass
    }

    pub fn kinetic_energy(&self) -> f64 {
        if let Some(masses) = self.soft_masses() {
            return masses.fold(0.0, |sum, (mass, _, speed)| sum + 0.5 * mass * speed.norm_squared());
        }
        0.5 * (self.mass * self.speed.norm_squared() + self.spin.dot(&self.angular_momentum()))
    }

    /// How a message refers to it.
    pub fn label(&self, handle: Handle) -> String {
        self.name.as_ref().map_or_else(|| handle.to_string(), |name| format!("{handle} {name:?}"))
    }
}
