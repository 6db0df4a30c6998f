//! The lift and the drag on a volume in a fluid. `World::floating` gives the `FloatingVolume` that computes them.

use super::Fluid;
use crate::base::math::{Pose, Vec3};
use crate::geometry::{Immersion, Waterline};
use crate::world::{Handle, Volume, World};

/// A volume together with the fluid that it floats in, valid for one frame.
#[derive(Clone, Copy)]
pub struct FloatingVolume<'a> {
    pub fluid: &'a Fluid,
    volume: &'a Volume,
    waterlines: &'a [Option<Waterline>],
    gravity: Vec3,
    dt: f64,
}

/// The buoyant force on a volume, and its torque about the centre that the caller gave.
#[derive(Clone, Copy, Default)]
pub struct Lift {
    pub immersion: Immersion,
    pub force: Vec3,
    pub torque: Vec3,
}

impl Volume {
    /// The submerged part of a soft or thin volume, given the world `position` of each vertex.
    ///
    /// Flat triangles enclose less than the round shape that they stand for, so the result is scaled to the shape's
    /// true volume.
    pub fn vertex_immersion(&self, position: impl Fn(usize) -> Vec3, waterline: &Waterline) -> Immersion {
        if self.is_thin() {
            return self.thin_immersion(position, waterline);
        }
        let lattice = self.lattice();
        let torn = self.vertices().map_or(&[][..], |it| &it.softness.torn);
        let clip = |position: &dyn Fn(usize) -> Vec3, torn: &[bool]| {
            let whole = lattice.triangles.iter().enumerate().filter(|(index, _)| lattice.is_intact(*index, torn));
            let triangles = whole.map(|(_, corners)| corners.map(|corner| position(corner as usize)));
            if lattice.is_closed {
                Immersion::of_surface(triangles, position(0), waterline)
            } else {
                Immersion::of_area(triangles, waterline)
            }
        };
        let ((submerged, whole), rest_volume) =
            (clip(&position, torn), clip(&|index| lattice.points[index], &[]).1.abs());
        submerged.scaled(if rest_volume > 0.0 { whole.signum() * self.shape.mass.volume / rest_volume } else { 0.0 })
    }
}

impl FloatingVolume<'_> {
    pub fn waterline(&self, primitive: usize) -> Option<Waterline> {
        self.fluid.plane().or_else(|| *self.waterlines.get(primitive)?)
    }

    /// The buoyant force on each displaced m³. Waves lift along their normal, which carries floating volumes down their
    /// slopes.
    pub fn lift_per_volume(&self, waterline: &Waterline) -> Vec3 {
        self.fluid.density
            * if self.fluid.surface.is_some() {
                waterline.normal * (-self.gravity.y / waterline.normal.y)
            } else {
                -self.gravity
            }
    }

    fn lift_of(&self, immersion: Immersion, waterline: &Waterline, center: Vec3) -> Lift {
        let up = self.lift_per_volume(waterline);
        Lift {
            immersion,
            force: up * immersion.volume,
            torque: (immersion.moment - center * immersion.volume).cross(&up),
        }
    }

    /// The lift on the volume if it were rigid and at `pose`.
    pub fn rigid_lift(&self, pose: Pose) -> Lift {
        if self.volume.is_thin() {
            return self.vertex_lift(|index| pose.apply(self.volume.vertex_local(index)), pose.position);
        }
        let parts = self.volume.shape.primitives(pose).enumerate();
        let lifts = parts.filter_map(|(index, (shape, own))| {
            self.waterline(index)
                .map(|waterline| self.lift_of(shape.immersion(own, &waterline), &waterline, pose.position))
        });
        lifts.fold(Lift::default(), |sum, part| Lift {
            immersion: sum.immersion + part.immersion,
            force: sum.force + part.force,
            torque: sum.torque + part.torque,
        })
    }

    /// The lift on the volume if its vertices were at these positions, with the torque about `center`.
    pub fn vertex_lift(&self, position: impl Fn(usize) -> Vec3, center: Vec3) -> Lift {
        self.waterline(0).map_or_else(Lift::default, |waterline| {
            self.lift_of(self.volume.vertex_immersion(position, &waterline), &waterline, center)
        })
    }

    /// The lift on the volume in its current state.
    pub fn lift(&self) -> Lift {
        match self.volume.is_soft() {
            true => self.vertex_lift(|index| self.volume.vertex_position(index), self.volume.position),
            false => self.rigid_lift(self.volume.pose()),
        }
    }

    /// The mass of fluid that the volume can displace, divided by its own mass.
    fn density_ratio(&self) -> f64 {
        self.fluid.density * self.volume.max_displaced_volume() / self.volume.mass()
    }

    /// An estimate of the highest angular frequency at which the volume bobs up and down (heaves), in rad/s.
    ///
    /// That is √(ρ·g·A / m), for the fluid's density ρ, gravity g, the largest area A that the surface can cut from the
    /// volume, and the volume's mass m.
    fn heave_frequency(&self) -> f64 {
        let half_thickness = match self.volume.is_thin() {
            true => self.volume.vertex_radius(),
            false => self.volume.shape.mass.half_thickness().max(1e-3 * self.volume.shape.bounding_radius),
        };
        (self.gravity.norm() * self.density_ratio() / half_thickness).sqrt()
    }

    /// The linear and the angular drag coefficient, in kg/s for each displaced m³.
    ///
    /// A volume is coupled to an image's waves only once in a frame of length dt. That lag makes a heave of angular
    /// frequency ω grow at a rate of about 0.002·ω³·dt². So on an image the drag is kept at several times that rate or
    /// more.
    pub fn drag_coefficients(&self) -> [f64; 2] {
        let min_drag = self
            .fluid
            .surface
            .map_or(0.0, |_| self.heave_frequency() * (0.03 * (self.heave_frequency() * self.dt).powi(2)).min(0.1));
        self.fluid.drag.map(|drag| drag.max(min_drag) * self.fluid.density)
    }

    /// The rates, in 1/s, at which drag makes the velocity and the angular velocity decay.
    pub fn drag_rates(&self, lift: &Lift) -> [f64; 2] {
        self.drag_coefficients().map(|coefficient| coefficient * lift.immersion.volume.max(0.0) / self.volume.mass())
    }

    /// The steps per second that keep buoyancy stable: four for each radian of heave, and one for each time constant of
    /// the drag.
    pub fn step_rate(&self) -> f64 {
        (4.0 * self.heave_frequency()).max(self.density_ratio() * self.fluid.drag[0].max(self.fluid.drag[1]))
    }
}

impl World {
    /// Returns `None` if the volume is in no fluid, or if its fluid has been removed.
    pub fn floating(&self, handle: Handle) -> Option<FloatingVolume<'_>> {
        let (volume, buoyancy) = (self.volumes.get(handle)?, self.components.buoyancy.get(handle)?);
        Some(FloatingVolume {
            fluid: self.fluids.get(buoyancy.fluid)?,
            volume,
            waterlines: &buoyancy.waterlines,
            gravity: self.settings.gravity,
            dt: self.settings.dt(),
        })
    }
}
