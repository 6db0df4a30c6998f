//! A round part that rolls or slides off its volume's centre of mass, as in a loaded ball.
//!
//! The arm to its point of contact turns with it. A point that was found at the start of a step would lag, and feed the
//! rocking. So such a pair is looked at in every step, and its points are put where they will be in the middle of it.

use super::pair::Pair;
use super::{Collider, Motion};
use crate::geometry::{Form, Shape};
use crate::math::{Pose, Vec3};

/// The middle of the round part that has `point` on its surface, where its normal is `outward`.
fn hub(shape: &Shape, pose: Pose, point: Vec3, outward: Vec3, slop: f64) -> Option<Vec3> {
    shape.primitives(pose).find_map(|(part, pose)| {
        let axis = match part.form {
            Form::Compound(_) => return hub(part, pose, point, outward, slop),
            Form::Ball { .. } => Vec3::zeros(),
            Form::Disc { .. } => Vec3::z(),
            _ => Vec3::y(),
        };
        let hub = point - outward * part.wheel()?.0;
        let own = pose.to_local(hub);
        ((own - axis * own.dot(&axis)).norm() < slop).then_some(hub)
    })
}

impl Pair {
    /// After its manifolds have been brought up to date.
    pub(super) fn lead_points(&mut self, sides: [&Collider; 2], motions: &[Motion; 2], step: f64) {
        let slop = 0.05 * self.size;
        for manifold in &mut self.manifolds {
            for point in manifold.points.iter_mut().filter(|point| point.separation < slop) {
                let found = point.position;
                for (side, sign) in [(0, 1.0), (1, -1.0)].into_iter().filter(|(side, _)| sides[*side].may_wobble) {
                    let Motion { pose, spin, .. } = motions[side];
                    if let Some(hub) = hub(&sides[side].shape, pose, found, manifold.normal * sign, slop) {
                        point.position += spin.cross(&(hub - pose.position)) * (0.5 * step);
                        self.wobbles = true;
                    }
                }
            }
        }
    }
}
