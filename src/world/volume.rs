//! [`Volume`]: what every body has, whether it is rigid or soft, and static, kinematic or dynamic.
//!
//! Its [`VolumeKind`] says what matter it is made of. What only some volumes have is in `components.rs`, and the
//! methods that concern single vertices are in `vertices/`.

use super::link_list::LinkList;
use super::{Appearance, Loads, Settings, Surface, Vertices};
use crate::base::math::{Mat3, Pose, Quat, Vec3, unwrap_near};
use crate::geometry::{PlacedShape, Shape, ShapeKind};
use std::sync::{Arc, LazyLock};

static DEFAULT_APPEARANCE: LazyLock<Arc<Appearance>> = LazyLock::new(Arc::default);

/// What a volume is made of, which decides the solver that moves it.
#[derive(Clone, Debug)]
pub enum VolumeKind {
    /// A rigid body. It has no record of its vertices until a script uses one.
    Rigid(Option<Box<Vertices>>),
    /// Vertices that move relative to each other: cloth, rope, jelly, a skin or particles.
    Soft(Box<Vertices>),
}

impl VolumeKind {
    pub fn vertices_mut(&mut self) -> Option<&mut Vertices> {
        match self {
            Self::Rigid(vertices) => vertices.as_deref_mut(),
            Self::Soft(vertices) => Some(vertices),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Acceleration {
    /// What the script wrote, which acts in every frame on top of all forces.
    pub persistent: Vec3,
    /// The change of velocity over the last frame, divided by the frame's length.
    pub measured: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SleepState {
    pub is_asleep: bool,
    /// For how many seconds the volume has been still.
    pub still_time: f64,
    /// How fast its fastest point moved before that, in m/s.
    pub recent_speed: f64,
}

impl SleepState {
    pub fn wake(&mut self) {
        (self.is_asleep, self.still_time) = (false, 0.0);
    }
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub kind: VolumeKind,
    pub shape: Shape,
    pub surface: Surface,
    /// All volumes with the default appearance share one.
    pub appearance: Arc<Appearance>,
    mass: f64,
    has_mass: bool,
    /// The script's own choice of `dynamic`. Without one, a volume is dynamic once it is given a mass.
    pub dynamic_override: Option<bool>,
    /// In coulombs, without the charges of single vertices; see `charge.rs`.
    pub(super) charge: f64,
    /// Where in its own frame the parts of that charge lie, for a compound. Otherwise it lies at the centre.
    pub(super) charged_parts: Option<Arc<Vec<(Vec3, f64)>>>,

    /// The position of the centre of mass.
    pub position: Vec3,
    pub rotation: Quat,
    /// The sum of all rotation about z, from which `angle` learns how many whole turns there were.
    pub unwrapped_angle: f64,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub acc: Acceleration,
    pub angular_acc: Acceleration,
    /// The two velocities decay exponentially at these rates, in 1/s.
    pub damping: f64,
    pub angular_damping: f64,

    pub sleep: SleepState,
    /// Whether anything but the solver has changed the volume since the solver last saw it.
    pub is_changed: bool,
    /// The links that are attached to it.
    pub links: LinkList,
}

impl Volume {
    pub fn new(PlacedShape { shape, pose }: PlacedShape) -> Self {
        Self {
            surface: Surface::default(),
            appearance: DEFAULT_APPEARANCE.clone(),
            kind: VolumeKind::Rigid(None),
            shape,
            mass: 1.0,
            dynamic_override: None,
            has_mass: false,
            charge: 0.0,
            charged_parts: None,
            position: pose.position,
            rotation: pose.rotation,
            unwrapped_angle: 0.0,
            velocity: Vec3::zeros(),
            angular_velocity: Vec3::zeros(),
            acc: Acceleration::default(),
            angular_acc: Acceleration::default(),
            damping: 0.0,
            angular_damping: 0.0,
            sleep: SleepState::default(),
            is_changed: true,
            links: LinkList::default(),
        }
    }

    /// The charges of a rigid volume that are not zero, each with its place in the volume's own frame.
    pub fn rigid_charges(&self) -> impl Iterator<Item = (Vec3, f64)> {
        let at_center = self.charged_parts.is_none().then_some((Vec3::zeros(), self.charge));
        let of_parts = self.charged_parts.iter().flat_map(|parts| parts.iter().copied());
        let at_vertices = self.vertices().into_iter().flat_map(|vertices| {
            vertices.extra_charges.iter().enumerate().map(|(index, &charge)| (vertices.local(index), charge))
        });
        at_center.into_iter().chain(of_parts).chain(at_vertices).filter(|&(_, charge)| charge != 0.0)
    }

    /// Makes one volume with the mass and the momenta of `parts`, of which there must be at least one.
    pub fn merged(placed: PlacedShape, parts: &[&Self]) -> Self {
        let mut whole = Self::new(placed);
        whole.surface = parts[0].surface.clone();
        whole.mass = parts.iter().map(|part| part.mass).sum();
        let charges =
            parts.iter().flat_map(|part| part.rigid_charges().map(|(at, charge)| (part.pose().apply(at), charge)));
        let charges: Vec<_> = charges.map(|(at, charge)| (whole.pose().to_local(at), charge)).collect();
        whole.charge = charges.iter().fold(0.0, |sum, (_, charge)| sum + charge);
        whole.charged_parts = (!charges.is_empty()).then(|| Arc::new(charges));
        whole.has_mass = parts.iter().any(|part| part.is_dynamic());
        for part in parts {
            whole.apply_impulse(part.velocity * part.mass, Some(part.position), false);
            whole.angular_velocity += whole.angular_velocity_from(part.angular_momentum(), false);
        }
        whole
    }

    pub fn appearance_mut(&mut self) -> &mut Appearance {
        Arc::make_mut(&mut self.appearance)
    }

    pub fn mark_changed(&mut self) {
        self.is_changed = true;
        self.sleep.wake();
    }

    /// Whether forces can move it.
    pub fn is_free(&self) -> bool {
        self.is_dynamic() && self.mass.is_finite()
    }

    /// Whether its vertices move relative to each other.
    #[inline]
    pub fn is_soft(&self) -> bool {
        matches!(self.kind, VolumeKind::Soft(_))
    }

    #[inline]
    pub fn vertices(&self) -> Option<&Vertices> {
        match &self.kind {
            VolumeKind::Rigid(vertices) => vertices.as_deref(),
            VolumeKind::Soft(vertices) => Some(vertices),
        }
    }

    pub fn soft_vertices(&self) -> Option<&Vertices> {
        if let VolumeKind::Soft(vertices) = &self.kind { Some(vertices) } else { None }
    }

    pub fn clear_measured_accs(&mut self) {
        (self.acc.measured, self.angular_acc.measured) = Default::default();
    }

    /// Solves L = I·ω for the angular velocity ω, where L is the angular `momentum` and I the inertia tensor.
    fn angular_velocity_from(&self, momentum: Vec3, is_planar: bool) -> Vec3 {
        let (axes, moments) = (self.rotation * self.shape.mass.axes, self.shape.mass.moments * self.mass);
        if is_planar {
            return Vec3::z() * (momentum.z / (self.shape.mass.tensor(self.rotation).m33 * self.mass));
        }
        axes * axes.inverse_transform_vector(&momentum).component_div(&moments)
    }

    /// Applies an impulse at a point in the world, or else at the centre. On a soft volume the nearest vertex takes it.
    pub fn apply_impulse(&mut self, impulse: Vec3, at: Option<Vec3>, is_planar: bool) {
        if let Some(vertex) =
            at.filter(|_| self.is_soft()).and_then(|at| self.nearest_vertex(self.vertex_frame().to_local(at)))
        {
            return self.set_vertex_velocity(
                vertex,
                self.vertex_velocity(vertex) + impulse / self.vertex_mass(vertex),
                is_planar,
            );
        }
        self.velocity += impulse / self.mass;
        self.angular_velocity +=
            self.angular_velocity_from((at.unwrap_or(self.position) - self.position).cross(&impulse), is_planar);
        self.mark_changed();
    }

    /// Applies the impulse that changes the velocity of its point `at` by `delta_velocity`.
    pub fn change_velocity_at(&mut self, at: Vec3, delta_velocity: Vec3, is_planar: bool) {
        let arm = at - self.position;
        let response = |impulse: Vec3| {
            impulse / self.mass + self.angular_velocity_from(arm.cross(&impulse), is_planar).cross(&arm)
        };
        if let Some(inertia) = Mat3::from_columns(&[Vec3::x(), Vec3::y(), Vec3::z()].map(response)).try_inverse() {
            self.apply_impulse(inertia * delta_velocity, Some(at), is_planar);
        }
    }

    /// The translation and the rotation with which a push along a unit `direction` moves its point `at` by one unit
    /// in that direction.
    pub fn unit_response_at(&self, at: Vec3, direction: Vec3, is_planar: bool) -> [Vec3; 2] {
        let angular = self.angular_velocity_from((at - self.position).cross(&direction), is_planar);
        let inv_effective_mass = 1.0 / self.mass + angular.cross(&(at - self.position)).dot(&direction);
        [direction / (self.mass * inv_effective_mass), angular / inv_effective_mass]
    }

    /// Its acceleration in free flight, under its own `loads` and the force of the fields.
    pub fn free_acc(&self, loads: &Loads, field_force: Vec3, settings: &Settings) -> Vec3 {
        settings.gravity + self.acc.persistent + loads.force_with(field_force) / self.mass
    }

    /// Resizes a rigid ball or disc. For any other volume, this sets the radius of its vertices.
    pub fn set_radius(&mut self, radius: f64) {
        let (plain, offset) = self.shape.base_shape();
        let form = match plain.kind {
            ShapeKind::Ball { .. } if !self.is_soft() => ShapeKind::Ball { radius },
            ShapeKind::Disc { .. } if !self.is_soft() => ShapeKind::Disc { radius },
            _ => {
                let vertices = self.vertices_mut();
                vertices.particles.clear_radii();
                return vertices.radius = radius;
            }
        };
        let (factor, count) = (radius / plain.bounding_radius, self.vertices().map_or(0, |vertices| vertices.count()));
        self.shape = Shape::new(form);
        if offset != Vec3::zeros() {
            self.shape = self.shape.with_mass_properties(-offset * factor, self.shape.mass);
        }
        if count > 0 {
            self.vertices_mut().scale(factor);
        }
    }

    /// The mass, the position and the velocity of each vertex, if it is soft.
    pub fn point_masses(&self) -> Option<impl Iterator<Item = (f64, Vec3, Vec3)>> {
        let (vertices, transform) = (self.soft_vertices()?, self.vertex_transform());
        Some((0..vertices.count()).map(move |index| {
            (
                self.mass * vertices.mass_fraction(index),
                vertices.position(&transform, index),
                vertices.velocity(&transform, index),
            )
        }))
    }

    pub fn momentum(&self) -> Vec3 {
        self.emitter()
            .and(self.point_masses())
            .map_or(self.velocity * self.mass, |masses| masses.map(|(mass, _, velocity)| velocity * mass).sum())
    }

    pub fn is_dynamic(&self) -> bool {
        self.dynamic_override.unwrap_or(self.has_mass)
    }

    /// Whether the script gave it a mass or a density.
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
        unwrap_near(2.0 * libm::atan2(self.rotation.k, self.rotation.w), self.unwrapped_angle)
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.position, rotation: self.rotation }
    }

    /// The angular momentum about the centre of mass.
    pub fn angular_momentum(&self) -> Vec3 {
        if let Some(masses) = self.point_masses() {
            return masses.map(|(mass, at, velocity)| (at - self.position).cross(&velocity) * mass).sum();
        }
        let axes = self.rotation * self.shape.mass.axes;
        axes * axes.inverse_transform_vector(&self.angular_velocity).component_mul(&self.shape.mass.moments) * self.mass
    }

    /// The moments of inertia about its own axes.
    pub fn moments(&self) -> Vec3 {
        let Some(masses) = self.point_masses() else {
            return self.shape.mass.tensor(Quat::identity()).diagonal() * self.mass;
        };
        let of_point = |(mass, at, _): (f64, Vec3, Vec3)| {
            let arm = self.pose().to_local(at);
            arm.map(|along| mass * (arm.norm_squared() - along * along))
        };
        masses.map(of_point).sum()
    }

    /// A rigid volume of this shape that has a `fraction` of its mass, and is otherwise like it but at rest.
    pub fn fragment(&self, placed: PlacedShape, fraction: f64) -> Self {
        let Self { has_mass, dynamic_override, acc, angular_acc, damping, angular_damping, .. } = *self;
        let (mass, surface) = (self.mass * fraction, self.surface.clone());
        Self {
            mass,
            surface,
            has_mass,
            charge: self.charge * fraction,
            dynamic_override,
            acc,
            angular_acc,
            damping,
            angular_damping,
            ..Self::new(placed)
        }
    }

    pub fn kinetic_energy(&self) -> f64 {
        if let Some(masses) = self.point_masses() {
            return masses.fold(0.0, |sum, (mass, _, velocity)| sum + 0.5 * mass * velocity.norm_squared());
        }
        0.5 * (self.mass * self.velocity.norm_squared() + self.angular_velocity.dot(&self.angular_momentum()))
    }
}
