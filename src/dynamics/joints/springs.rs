//! Spring links. A soft one is an explicit force ([`SpringLink`]), which keeps its energy. [`split_stiff`] picks out
//! those that are too stiff for the step; they become implicit rows, which are always stable.

use super::row::BodyAnchor;
use crate::base::math::Vec3;
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::MAX_EXPLICIT_SPRING_RATE;
use crate::world::{Handle, LinkKind, Spring, World};

pub struct SpringLink {
    pub link: Handle,
    pub anchors: [BodyAnchor; 2],
    pub spring: Spring,
    /// The impulse on the first anchor, summed over the frame.
    pub impulse: Vec3,
    /// The relative velocity of the anchors at the start of the step.
    start_velocity: Vec3,
    force: Vec3,
}

impl SpringLink {
    /// The lower of its two bodies, which in an island is a member.
    pub fn first_body(&self) -> usize {
        self.anchors[0].body.min(self.anchors[1].body)
    }

    /// The elastic energy that it holds.
    pub fn energy(&self, bodies: &[Body]) -> f64 {
        let [a, b] = self.anchors.map(|anchor| anchor.locate(bodies).position);
        0.5 * self.spring.stiffness * ((a - b).norm() - self.spring.length).powi(2)
    }

    pub fn new(link: Handle, anchors: [BodyAnchor; 2], spring: Spring) -> Self {
        Self { link, anchors, spring, impulse: Vec3::zeros(), start_velocity: Vec3::zeros(), force: Vec3::zeros() }
    }

    /// Computes the force for one half of a step. All springs must do so before any of them is applied.
    pub fn compute_force(&mut self, bodies: &[Body], half: HalfStep) {
        let [a, b] = self.anchors.map(|anchor| anchor.locate(bodies));
        let mut velocity = a.velocity - b.velocity;
        // The second half needs the velocity at the end of the step; extrapolating it keeps the damping second order.
        match half {
            HalfStep::First => self.start_velocity = velocity,
            HalfStep::Second => velocity = 2.0 * velocity - self.start_velocity,
        }
        let (offset, Spring { stiffness, damping, length }) = (a.position - b.position, self.spring);
        self.force = if length == 0.0 {
            -stiffness * offset - damping * velocity
        } else {
            let direction = offset.try_normalize(0.0).unwrap_or(Vec3::y());
            direction * (-stiffness * (offset.norm() - length) - damping * velocity.dot(&direction))
        };
    }

    pub fn apply_force(&mut self, bodies: &mut [Body], duration: f64) {
        self.impulse += self.force * duration;
        for (anchor, sign) in self.anchors.iter().zip([duration, -duration]) {
            let body = &mut bodies[anchor.body];
            body.apply_impulse(self.force * sign, body.rotation * anchor.local);
        }
    }
}

/// Splits springs into those that a step of `step` seconds can follow explicitly, and those that are too stiff.
///
/// With stiffness k, damping c, effective mass m and step h, a spring is stiff when k·h²/m > 1 or c·h/m > 1. The
/// springs on one body add up, so each is judged by the totals at its anchors, which bound the fastest mode that it
/// takes part in.
pub fn split_stiff(springs: Vec<SpringLink>, bodies: &[Body], step: f64) -> (Vec<SpringLink>, Vec<SpringLink>) {
    let mut rates = vec![[0.0; 2]; if springs.is_empty() { 0 } else { bodies.len() }];
    for SpringLink { anchors, spring, .. } in &springs {
        for anchor in anchors {
            let inv_effective_mass = anchor.max_inv_effective_mass(bodies);
            rates[anchor.body][0] += spring.stiffness * inv_effective_mass * step * step;
            rates[anchor.body][1] += spring.damping * inv_effective_mass * step;
        }
    }
    springs.into_iter().partition(|link| {
        (0..2).all(|kind| {
            link.anchors.iter().map(|anchor| rates[anchor.body][kind]).sum::<f64>() <= MAX_EXPLICIT_SPRING_RATE
        })
    })
}

/// Whether each link of a dynamic volume is a spring that [`split_stiff`] is sure to leave explicit, if the same holds
/// for the volume at its other end.
pub fn has_only_explicit_springs(handle: Handle, world: &World) -> bool {
    let (volume, step) = (&world.volumes[handle], world.settings.dt() / f64::from(world.settings.substeps));
    let mut rates = [0.0; 2];
    for link in volume.links.iter().map(|&link| &world.links[link]).filter(|link| link.is_enabled(&world.settings)) {
        let LinkKind::Spring(spring) = link.kind else { return false };
        for anchor in link.anchors.iter().filter(|anchor| anchor.volume == Some(handle)) {
            // This is at least `BodyAnchor::max_inv_effective_mass`.
            let inv_mass = (1.0 + 2.0 * anchor.local_point(world).norm_squared() / volume.shape.mass.moments.min())
                / volume.mass();
            rates = [rates[0] + spring.stiffness * inv_mass * step * step, rates[1] + spring.damping * inv_mass * step];
        }
    }
    rates.iter().all(|&rate| rate < 0.5 * MAX_EXPLICIT_SPRING_RATE)
}
