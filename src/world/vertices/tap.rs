//! `Tap`: an emitter that adds to a liquid or sand. It sends out layer after layer of a lattice.

use super::Medium;
use crate::base::math::{Vec3, perpendiculars};
use crate::world::Handle;
use std::f64::consts::PI;

#[derive(Clone, Debug)]
pub struct Tap {
    pub into: Handle,
    pub is_open: bool,
    /// The fraction of the way to the next layer.
    phase: f64,
    /// The velocity with which the tap itself moved in the last frame.
    last_motion: Vec3,
}

/// Where a tap is, and what leaves it.
pub struct Nozzle {
    pub position: Vec3,
    /// The velocity with which the tap itself moved in this frame.
    pub motion: Vec3,
    /// The velocity of the jet relative to the tap.
    pub velocity: Vec3,
    pub radius: f64,
}

/// The cross-section of a bore, in square grains, or in grains if it is flat.
pub fn particles_across(medium: &Medium, radius: f64) -> f64 {
    let radius = radius / medium.grain;
    if medium.is_flat { 2.0 * radius } else { PI * radius * radius }
}

/// The roundest set of so many points of a square lattice of unit spacing, with its centre at the origin.
fn disc_of_points(count: usize) -> Vec<Vec3> {
    let reach = (count as f64 / PI).sqrt() as i32 + 2;
    let nearest_to = |center: f64| {
        let row = |y: i32| (-reach..=reach).map(move |x| Vec3::new(f64::from(x) - center, f64::from(y) - center, 0.0));
        let mut points: Vec<Vec3> = (-reach..=reach).flat_map(row).collect();
        points.sort_by_key(|point| point.norm_squared().to_bits());
        let mean = points[..count].iter().sum::<Vec3>() / count as f64;
        points[..count].iter().map(|point| point - mean).collect::<Vec<_>>()
    };
    let [on_point, on_cell] = [0.0, 0.5].map(nearest_to);
    let spread = |points: &[Vec3]| points.iter().map(Vec3::norm_squared).sum::<f64>();
    if spread(&on_point) <= spread(&on_cell) { on_point } else { on_cell }
}

impl Tap {
    pub fn new(into: Handle) -> Self {
        Self { into, is_open: true, phase: 0.5, last_motion: Vec3::zeros() }
    }

    /// Advances by `dt`, and returns the position and velocity at birth, and the age, of at most `room` new particles.
    ///
    /// A layer has a whole number of particles. Its spacing and the distance to the next layer make up for the rounding,
    /// so that both the density and the flow rate are exact.
    pub(super) fn flow(&mut self, nozzle: &Nozzle, medium: &Medium, dt: f64, room: usize) -> Vec<([Vec3; 2], f64)> {
        // The jet shares the tap's motion, but a jump to another place, which lasts for one frame, is no motion.
        let before = std::mem::replace(&mut self.last_motion, nozzle.motion);
        let motion = if nozzle.motion.norm() > 2.0 * before.norm() { before } else { nozzle.motion };
        let flatten = |vector: Vec3| if medium.is_flat { vector.xy().push(0.0) } else { vector };
        let (velocity, across) = (flatten(nozzle.velocity), particles_across(medium, nozzle.radius));
        let count = across.round().max(1.0);
        let layer_rate = velocity.norm() * across / (count * medium.grain);
        if !(self.is_open && layer_rate.is_normal() && count <= room as f64) {
            return Vec::new();
        }
        let due = self.phase + layer_rate * dt;
        self.phase = due.fract();
        if due < 1.0 {
            return Vec::new();
        }
        let direction = velocity.normalize();
        let offsets: Vec<Vec3> = if medium.is_flat {
            let step = direction.cross(&Vec3::z()) * (medium.grain * across / count);
            (0..count as usize).map(|index| step * (index as f64 - 0.5 * (count - 1.0))).collect()
        } else {
            let [u, v] = perpendiculars(direction).map(|axis| axis * medium.grain * (across / count).sqrt());
            disc_of_points(count as usize).iter().map(|point| u * point.x + v * point.y).collect()
        };
        let mut born = Vec::new();
        for layer in (0..(due as usize).min(room / offsets.len())).rev() {
            let age = ((layer as f64 + self.phase) / layer_rate).min(dt);
            let (center, velocity) = (flatten(nozzle.position - motion * age), velocity + flatten(motion));
            born.extend(offsets.iter().map(|offset| ([center + offset, velocity], age)));
        }
        born
    }
}
