//! Spring links. Gentle ones are explicit forces, which keep energy; stiff ones become implicit rows, which cannot blow up.

use super::body::Body;
use super::joints::Anchor;
use crate::math::Vec3;
use crate::world::{Handle, Spring};

pub struct SpringLink {
    pub link: Handle,
    pub ends: [Anchor; 2],
    pub spring: Spring,
    /// On the first end, summed over the frame.
    pub impulse: Vec3,
    /// How fast the ends were parting as the step began.
    opening_speed: Vec3,
    force: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    First,
    Second,
}

impl SpringLink {
    pub fn is_awake(&self, bodies: &[Body]) -> bool {
        self.ends.iter().any(|end| bodies[end.body].is_moving())
    }

    pub fn new(link: Handle, ends: [Anchor; 2], spring: Spring) -> Self {
        Self { link, ends, spring, impulse: Vec3::zeros(), opening_speed: Vec3::zeros(), force: Vec3::zeros() }
    }

    /// Works out the force for one half of a step. All springs must do so before any of them pushes.
    pub fn measure(&mut self, bodies: &[Body], half: Half) {
        let [a, b] = self.ends.map(|end| end.locate(bodies));
        let mut speed = a.speed - b.speed;
        // The closing half needs the speed at the end of the step; extrapolating it keeps the damping second order.
        match half {
            Half::First => self.opening_speed = speed,
            Half::Second => speed = 2.0 * speed - self.opening_speed,
        }
        let (apart, Spring { stiffness, damping, length }) = (a.position - b.position, self.spring);
        self.force = if length == 0.0 {
            -stiffness * apart - damping * speed
        } else {
            let along = apart.try_normalize(0.0).unwrap_or(Vec3::y());
            along * (-stiffness * (apart.norm() - length) - damping * speed.dot(&along))
        };
    }

    pub fn push(&mut self, bodies: &mut [Body], duration: f64) {
        self.impulse += self.force * duration;
        for (end, sign) in self.ends.iter().zip([duration, -duration]) {
            let body = &mut bodies[end.body];
            body.push(self.force * sign, body.rotation * end.local);
        }
    }
}

/// Splits springs into those that a step of `step` seconds can follow explicitly, and the stiff rest.
///
/// A spring is stiff when ω·h > 1 or c·h/m > 1. The springs on one body add up, so each is judged by the totals at its
/// ends, which bound the fastest mode that it takes part in.
pub fn split_stiff(springs: Vec<SpringLink>, bodies: &[Body], step: f64) -> (Vec<SpringLink>, Vec<SpringLink>) {
    let mut rates = vec![[0.0; 2]; if springs.is_empty() { 0 } else { bodies.len() }];
    for SpringLink { ends, spring, .. } in &springs {
        for end in ends {
            let mobility = end.greatest_mobility(bodies);
            rates[end.body][0] += spring.stiffness * mobility * step * step;
            rates[end.body][1] += spring.damping * mobility * step;
        }
    }
    springs
        .into_iter()
        .partition(|link| (0..2).all(|kind| link.ends.iter().map(|end| rates[end.body][kind]).sum::<f64>() <= 1.0))
}
