//! Fluids, and what floats in them.

use super::{Handle, ScriptValue, Volume, World};
use crate::canvas::Color;
use crate::geometry::{Immersion, Waterline};
use crate::math::{Pose, Vec3};

#[derive(Clone, Debug)]
pub enum Bound {
    Plane(Waterline),
    /// Asked in each frame, for each primitive.
    Callback(ScriptValue),
}

#[derive(Clone, Debug)]
pub struct Fluid {
    pub bound: Bound,
    /// In kg/m³.
    pub density: f64,
    /// Linear and angular, per second, for a volume that displaces its own mass.
    pub drag: [f64; 2],
    pub flow: Vec3,
    pub context: Option<ScriptValue>,
    /// An image that takes the place of the bound. It lies centred on the y axis, `size` long in x and z, and a
    /// displacement of 1 in it lifts the surface by `height`.
    pub surface: Option<Handle>,
    pub size: [f64; 2],
    pub height: f64,
    pub color: Option<Color>,
    pub is_visible: bool,
}

impl Default for Fluid {
    fn default() -> Self {
        Self {
            bound: Bound::Plane(Waterline { normal: Vec3::y(), offset: 0.0 }),
            density: 1000.0,
            drag: [1.0; 2],
            flow: Vec3::zeros(),
            context: None,
            surface: None,
            size: [10.0; 2],
            height: 1.0,
            color: None,
            is_visible: true,
        }
    }
}

impl Fluid {
    /// Where its plane crosses the y axis.
    pub fn level(&self) -> f64 {
        match self.bound {
            Bound::Plane(line) if line.normal.y != 0.0 => -line.offset / line.normal.y + 0.0,
            _ => 0.0,
        }
    }

    pub fn color(&self) -> Color {
        self.color.unwrap_or(Color::hex(0x2b_86c8).faded(0.6))
    }

    /// Its one plane, unless an image or a callback gives each primitive its own.
    pub fn plane(&self) -> Option<Waterline> {
        if let (Bound::Plane(line), None) = (&self.bound, self.surface) { Some(*line) } else { None }
    }
}

/// What a primitive has displaced of an image's water.
#[derive(Clone, Copy, Debug)]
pub struct Imprint {
    pub centre: Vec3,
    pub immersion: Immersion,
}

#[derive(Clone, Debug)]
pub struct Buoyancy {
    pub fluid: Handle,
    pub context: Option<ScriptValue>,
    /// For each primitive, in this frame.
    pub lines: Vec<Option<Waterline>>,
    pub imprints: Vec<Imprint>,
}

/// A volume's part in a fluid, for one frame.
#[derive(Clone, Copy)]
pub struct Afloat<'a> {
    pub fluid: &'a Fluid,
    volume: &'a Volume,
    lines: &'a [Option<Waterline>],
    gravity: Vec3,
    dt: f64,
}

/// The torque is about the centre that was asked for.
#[derive(Clone, Copy, Default)]
pub struct Lift {
    pub immersion: Immersion,
    pub force: Vec3,
    pub torque: Vec3,
}

impl Volume {
    /// Of a soft or thin volume whose vertices are at these places. Facets cut the corners of a round shape, and are
    /// scaled to make up for that.
    pub fn vertex_immersion(&self, place: impl Fn(usize) -> Vec3, line: &Waterline) -> Immersion {
        if self.is_thin() {
            return self.thin_immersion(place, line);
        }
        let lattice = self.lattice();
        let torn = self.vertices.as_ref().map_or(&[][..], |it| &it.softness.torn);
        let clip = |place: &dyn Fn(usize) -> Vec3, torn: &[bool]| {
            let whole = lattice.triangles.iter().enumerate().filter(|(index, _)| lattice.is_whole(*index, torn));
            let triangles = whole.map(|(_, corners)| corners.map(|corner| place(corner as usize)));
            if lattice.is_closed {
                Immersion::of_surface(triangles, place(0), line)
            } else {
                Immersion::of_area(triangles, line)
            }
        };
        let ((under, whole), as_made) = (clip(&place, torn), clip(&|index| lattice.points[index], &[]).1.abs());
        under.scaled(if as_made > 0.0 { whole.signum() * self.shape.mass.volume / as_made } else { 0.0 })
    }
}

impl Afloat<'_> {
    pub fn line(&self, primitive: usize) -> Option<Waterline> {
        self.fluid.plane().or_else(|| *self.lines.get(primitive)?)
    }

    /// The force on a displaced m³. Waves lift along their normal, which is what carries things down their slopes.
    pub fn upthrust(&self, line: &Waterline) -> Vec3 {
        self.fluid.density
            * if self.fluid.surface.is_some() { line.normal * (-self.gravity.y / line.normal.y) } else { -self.gravity }
    }

    fn lift_of(&self, immersion: Immersion, line: &Waterline, centre: Vec3) -> Lift {
        let up = self.upthrust(line);
        Lift {
            immersion,
            force: up * immersion.volume,
            torque: (immersion.moment - centre * immersion.volume).cross(&up),
        }
    }

    pub fn rigid_lift(&self, pose: Pose) -> Lift {
        if self.volume.is_thin() {
            return self.vertex_lift(|index| pose.apply(self.volume.vertex_local(index)), pose.position);
        }
        let parts = self.volume.shape.primitives(pose).enumerate();
        let lifts = parts.filter_map(|(index, (shape, own))| {
            self.line(index).map(|line| self.lift_of(shape.immersion(own, &line), &line, pose.position))
        });
        lifts.fold(Lift::default(), |sum, part| Lift {
            immersion: sum.immersion + part.immersion,
            force: sum.force + part.force,
            torque: sum.torque + part.torque,
        })
    }

    pub fn vertex_lift(&self, place: impl Fn(usize) -> Vec3, centre: Vec3) -> Lift {
        self.line(0)
            .map_or_else(Lift::default, |line| self.lift_of(self.volume.vertex_immersion(place, &line), &line, centre))
    }

    /// As the volume is now.
    pub fn lift(&self) -> Lift {
        match self.volume.is_soft() {
            true => self.vertex_lift(|index| self.volume.vertex_position(index), self.volume.position),
            false => self.rigid_lift(self.volume.pose()),
        }
    }

    /// How many times its own mass it can displace.
    fn lightness(&self) -> f64 {
        self.fluid.density * self.volume.displacement() / self.volume.mass()
    }

    /// About the rate of its fastest heave, √(ρ·g·area / mass), in radians a second.
    fn heave(&self) -> f64 {
        let half_thickness = match self.volume.is_thin() {
            true => self.volume.vertex_radius(),
            false => self.volume.shape.mass.half_thickness().max(1e-3 * self.volume.shape.reach),
        };
        (self.gravity.norm() * self.lightness() / half_thickness).sqrt()
    }

    /// Linear and angular, in kg/s for each displaced m³.
    ///
    /// An image meets it only once a frame, which would feed a heave of the rate ω by about 0.002·ω³·dt² a second. So
    /// there the drag is never less than several times that.
    pub fn viscosity(&self) -> [f64; 2] {
        let least =
            self.fluid.surface.map_or(0.0, |_| self.heave() * (0.03 * (self.heave() * self.dt).powi(2)).min(0.1));
        self.fluid.drag.map(|drag| drag.max(least) * self.fluid.density)
    }

    /// The rates at which its speed and its spin decay.
    pub fn drag(&self, lift: &Lift) -> [f64; 2] {
        self.viscosity().map(|viscosity| viscosity * lift.immersion.volume.max(0.0) / self.volume.mass())
    }

    /// The steps per second that it needs: a few for each radian of its heave, and one for its drag.
    pub fn pace(&self) -> f64 {
        (4.0 * self.heave()).max(self.lightness() * self.fluid.drag[0].max(self.fluid.drag[1]))
    }
}

impl World {
    pub fn afloat<'a>(&'a self, volume: &'a Volume) -> Option<Afloat<'a>> {
        let buoyancy = volume.buoyancy.as_deref()?;
        Some(Afloat {
            fluid: self.fluids.get(buoyancy.fluid)?,
            volume,
            lines: &buoyancy.lines,
            gravity: self.settings.gravity,
            dt: self.settings.dt(),
        })
    }
}
