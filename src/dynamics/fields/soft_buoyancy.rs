//! The lift and drag of a fluid on soft volumes: [`apply_soft_buoyancy`] for those that enclose a space, and
//! [`VertexBuoyancy`] for sheets, ropes and particles.

use crate::base::math::Vec3;
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::soft::{Particles, SoftBodyView};
use crate::world::{BuoyancyElement, FloatingVolume, World};

/// Applies half a step of lift and drag to the soft volumes that enclose a space, as if they were rigid.
pub fn apply_soft_buoyancy(particles: &mut Particles, world: &World, half: HalfStep, step: f64) {
    for number in 0..particles.soft_bodies.len() {
        let (soft_body, duration) = (&particles.soft_bodies[number], 0.5 * step);
        let Some(floating) =
            world.floating(soft_body.handle).filter(|_| soft_body.is_dynamic && !soft_body.volume.is_thin())
        else {
            continue;
        };
        let (range, mass) = (soft_body.range.clone(), soft_body.volume.mass());
        let [center, velocity] =
            [&particles.positions, &particles.velocities].map(|all| particles.mean(all, range.clone(), mass));
        let lift = floating.vertex_lift(|own| particles.positions.get(range.start + own), center);
        if lift.immersion.volume <= 0.0 {
            continue;
        }
        let inv_inertia = particles.inverse_inertia(range.clone(), center);
        let angular_velocity = inv_inertia * particles.angular_momentum(range.clone(), center);
        let (drag_fractions, kicks) = (
            floating.drag_rates(&lift).map(|rate| (duration * rate).min(1.0)),
            [lift.force / mass, inv_inertia * lift.torque],
        );
        let gain = |kind: usize, relative_velocity: Vec3| {
            (kicks[kind] * duration - relative_velocity * drag_fractions[kind])
                / if half == HalfStep::First { 1.0 } else { 1.0 + drag_fractions[kind] }
        };
        let (linear, angular) = (gain(0, velocity - floating.fluid.flow), gain(1, angular_velocity));
        for index in range {
            let gain = particles.project_planar(linear + angular.cross(&(particles.positions.get(index) - center)));
            particles.velocities.add(index, gain);
        }
    }
}

/// A sheet, a rope or particles in a fluid. Each vertex feels its own lift and drag, in each inner step.
pub struct VertexBuoyancy<'a> {
    soft_body: usize,
    floating: FloatingVolume<'a>,
    element: BuoyancyElement,
    drag_coefficient: f64,
    /// The steps per second that it needs.
    pub step_rate: f64,
    /// The fluid that each vertex displaces, in m³. It is empty until the first kick.
    displaced: Vec<f64>,
}

impl<'a> VertexBuoyancy<'a> {
    pub fn all_in(particles: &Particles<'a>, world: &'a World) -> Vec<Self> {
        let of_soft_body = |(index, soft_body): (usize, &SoftBodyView<'a>)| {
            let floating =
                world.floating(soft_body.handle).filter(|_| soft_body.is_dynamic && soft_body.volume.is_thin())?;
            Some(Self {
                soft_body: index,
                element: soft_body.volume.buoyancy_element(),
                drag_coefficient: floating.drag_coefficients()[0],
                step_rate: floating.step_rate(),
                floating,
                displaced: Vec::new(),
            })
        };
        particles.soft_bodies.iter().enumerate().filter_map(of_soft_body).collect()
    }

    /// Applies lift and drag for `duration`. As for a rigid body, drag is explicit in the first half, which must come
    /// before all other kicks, and implicit in the second, which must come after them.
    pub fn kick(&mut self, particles: &mut Particles, half: HalfStep, duration: f64) {
        let Some(line) = self.floating.waterline(0) else { return };
        let SoftBodyView { range, .. } = &particles.soft_bodies[self.soft_body];
        if half == HalfStep::Second || self.displaced.is_empty() {
            self.displaced.clear();
            self.displaced.extend(
                range.clone().map(|index| self.element.displaced(-line.height_of(particles.positions.get(index)))),
            );
        }
        let (up, flow) = (
            particles.project_planar(self.floating.lift_per_volume(&line)),
            particles.project_planar(self.floating.fluid.flow),
        );
        for (index, displaced) in range.clone().zip(&self.displaced).filter(|(_, displaced)| **displaced > 0.0) {
            let exposure = displaced * particles.inv_masses[index] * duration;
            let (drag_fraction, relative_velocity) =
                (self.drag_coefficient * exposure, particles.velocities.get(index) - flow);
            let gain = match half {
                HalfStep::First => up * exposure / drag_fraction.max(1.0) - relative_velocity * drag_fraction.min(1.0),
                HalfStep::Second => (up * exposure - relative_velocity * drag_fraction) / (1.0 + drag_fraction),
            };
            particles.velocities.add(index, gain);
        }
    }
}
