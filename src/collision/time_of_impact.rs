//! The time of impact (TOI) of a moving pair, for continuous collision detection (CCD). The entry is
//! `PairQuery::time_of_impact`; the solver in `dynamics` orders and resolves the impacts.
//!
//! Each two pieces are swept by conservative advancement, with a closing speed that includes a bound on what rotation
//! adds. If that converges too slowly, the rest of the path is sampled.

use super::manifold::RawManifold;
use super::motion::Motion;
use super::pair::{ContactMode, Response};
use super::pair_query::PairQuery;
use super::posed_piece::PosedPiece;
use super::sweep::{Approach, sweep};
use super::tuning;
use crate::base::math::Vec3;
use crate::geometry::Core;
use std::ops::ControlFlow;

/// The angular speed, in rad/s, that changes which space a piece fills. A wheel's rotation about its axle does not
/// count.
fn effective_angular_speed(posed: &PosedPiece, motion: &Motion) -> f64 {
    let (axis, arm) = (posed.frame.rotation * Vec3::y(), posed.frame.position - motion.pose.position);
    let is_round = matches!(posed.piece.core, Core::Cylinder { .. } | Core::Cone { .. } | Core::Segment { .. });
    if is_round && arm.cross(&axis).norm() <= tuning::AXIS_SINE * arm.norm() {
        motion.angular_velocity.cross(&axis).norm()
    } else {
        motion.angular_velocity.norm()
    }
}

impl PairQuery<'_> {
    /// The time within `duration` at which a solid pair first touches while approaching, or any other pair first
    /// touches. `motions` are in the order of the pair's slots.
    pub fn time_of_impact(&self, motions: &[Motion; 2], duration: f64) -> Option<f64> {
        match self.pair.has_surfaces.then(|| self.surfaces()) {
            None => self.first_piece_impact(motions, duration),
            Some(None) => self.with_convex_parts().first_piece_impact(motions, duration),
            Some(Some(surfaces)) => self.surface_time_of_impact(surfaces, motions, duration),
        }
    }

    /// The slowest approach that counts as an impact.
    pub(super) fn min_impact_speed(&self, start: &[Motion; 2], duration: f64) -> f64 {
        let pair = self.pair;
        match pair.mode {
            ContactMode::Resting { restitution_threshold, .. } => restitution_threshold,
            ContactMode::Swept => {
                tuning::MIN_IMPACT_SPEED_FRACTION
                    * (pair.max_point_speed(start) + pair.size / duration.max(tuning::MIN_TOI_DURATION))
            }
        }
    }

    fn first_piece_impact(&self, motions: &[Motion; 2], duration: f64) -> Option<f64> {
        let travel = self.pair.max_travel(motions, duration);
        let mut first = None;
        self.near_pieces(&[motions[0].pose, motions[1].pose], travel + self.pair.slop(), |indices| {
            first = self.pieces_time_of_impact(indices, motions, first.unwrap_or(duration)).or(first);
        });
        first
    }

    fn pieces_time_of_impact(&self, indices: [usize; 2], start: &[Motion; 2], duration: f64) -> Option<f64> {
        let pair = self.pair;
        let pieces = self.posed(indices, &[start[0].pose, start[1].pose]);
        let rotation_speed: f64 =
            (0..2).map(|side| effective_angular_speed(&pieces[side], &start[side]) * pair.angular_extents[side]).sum();
        let restitution_threshold = self.min_impact_speed(start, duration);
        let mut cache = self.last_search();
        let touch = sweep(duration, |time, steps| {
            let motions = if time == 0.0 { *start } else { [start[0].after(time), start[1].after(time)] };
            let ([a, b], pieces) = (&motions, self.posed(indices, &[motions[0].pose, motions[1].pose]));
            let closest = self.distance(&pieces, pair.max_travel(&motions, duration - time) + pair.slop(), &mut cache);
            let mut clearance = closest.distance;
            if closest.distance < tuning::TOI_TOLERANCE * pair.size
                || (steps >= tuning::MAX_CONSERVATIVE_STEPS && closest.distance < pair.slop())
            {
                if !pair.admits(&[a.pose, b.pose], closest.normal, closest.distance) {
                    return ControlFlow::Break(false);
                }
                if !matches!(pair.response, Response::Solid(_)) {
                    return ControlFlow::Break(true);
                }
                let points = RawManifold::new(
                    &pieces[0],
                    &pieces[1],
                    &closest,
                    closest.distance.max(0.0) + tuning::TOI_CONTACT_MARGIN * pair.slop(),
                    pair.size,
                )
                .points;
                if points.iter().any(|point| {
                    (a.velocity_at(point.position) - b.velocity_at(point.position)).dot(&closest.normal)
                        > restitution_threshold
                }) {
                    return ControlFlow::Break(!self.is_internal_edge(&pieces, closest.normal));
                }
                // They touch without approaching, so look again when they could have sunk in a little.
                clearance = tuning::TOI_SINK_DISTANCE * pair.slop();
            }
            // Even a sample must not let the centres pass each other.
            let sample = (duration / tuning::FALLBACK_SAMPLES)
                .min(tuning::MAX_SAMPLE_TRAVEL * pair.size / (a.velocity - b.velocity).dot(&closest.normal).max(0.0));
            let sample = if closest.distance < 0.0 {
                sample
                    .min(tuning::MAX_SAMPLE_TRAVEL * pair.size / rotation_speed)
                    .max(sample / tuning::MAX_SAMPLE_REFINEMENT)
            } else {
                sample
            };
            ControlFlow::Continue(Approach {
                distance: clearance,
                speed: (a.velocity - b.velocity).dot(&closest.normal) + rotation_speed,
                acc: (a.acc - b.acc).dot(&closest.normal),
                min_advance: if steps >= tuning::MAX_CONSERVATIVE_STEPS { sample } else { 0.0 },
            })
        });
        touch.and_then(|(time, counts)| counts.then_some(time))
    }
}

#[cfg(test)]
mod tests {
    use super::super::distance::distance_between;
    use super::super::testing::{Rig, still};
    use super::*;
    use crate::base::math::Pose;
    use crate::geometry::testing::{Random, assert_near, at};
    use crate::geometry::{Shape, ShapeKind};

    /// The time of impact within one second, by way of the broad phase.
    fn impact(shapes: [&Shape; 2], motions: [Motion; 2]) -> Option<f64> {
        let mut rig = Rig::default();
        rig.add_static(shapes[0], motions[0].pose);
        rig.add_dynamic(shapes[1], motions[1]);
        rig.motions.0 = motions.to_vec();
        rig.find_pairs(1.0);
        let (index, pair) = rig.collisions.pairs().next()?;
        rig.collisions.query(index, &rig.motions).time_of_impact(&pair.slots.map(|slot| motions[slot]), 1.0)
    }

    fn distance_at(shapes: [&Shape; 2], motions: [Motion; 2], time: f64) -> f64 {
        let [a, b] = [0, 1]
            .map(|side| PosedPiece::new(&shapes[side].default_pieces(false).list[0], &motions[side].after(time).pose));
        distance_between(&a, &b, 1.0, f64::MAX).distance
    }

    fn ball(radius: f64) -> Shape {
        Shape::new(ShapeKind::Ball { radius })
    }

    #[test]
    fn a_thrown_ball_meets_a_plane_at_the_exact_time() {
        let thrown = Motion { velocity: Vec3::new(3.0, 2.0, 0.0), acc: Vec3::y() * -10.0, ..still(at(0.0, 2.1, 0.0)) };
        // The height is 1.6 + 2t − 5t².
        let time = impact([&Shape::new(ShapeKind::Plane), &ball(0.5)], [still(Pose::IDENTITY), thrown]);
        assert_near(time.unwrap(), 0.8, 1e-12);
    }

    #[test]
    fn two_balls_converge_on_the_closed_form_from_below() {
        let mut random = Random::new(1);
        for _ in 0..50 {
            let offset = random.between(0.0, 1.5);
            let moving = Motion { velocity: Vec3::x() * 10.0, ..still(at(-5.0, offset, 0.0)) };
            let found = impact([&ball(0.7), &ball(0.3)], [still(Pose::IDENTITY), moving]);
            assert_eq!(found.is_some(), offset < 1.0);
            if let Some(found) = found {
                let exact = (5.0 - (1.0 - offset * offset).sqrt()) / 10.0;
                assert!((exact - 1e-5..exact + 1e-12).contains(&found), "{found} against {exact}");
            }
        }
    }

    #[test]
    fn a_bullet_does_not_tunnel_through_a_thin_wall() {
        let wall = Shape::new(ShapeKind::Box { sides: Vec3::new(0.002, 1.0, 1.0) });
        let bullet = Motion { velocity: Vec3::x() * 1e4, ..still(at(-10.0, 0.1, 0.2)) };
        assert_near(impact([&wall, &ball(0.004)], [still(Pose::IDENTITY), bullet]).unwrap(), 9.995e-4, 1e-12);
    }

    #[test]
    fn a_rotating_rod_meets_a_plane_with_its_tip() {
        let rod = Shape::new(ShapeKind::Capsule { radius: 0.1, length: 2.0 });
        let lying = Pose { rotation: crate::base::math::rotation_between(Vec3::y(), Vec3::x()), ..at(0.0, 0.6, 0.0) };
        let rotating = Motion { angular_velocity: Vec3::z(), ..still(lying) };
        // The lower end of the rod's axis is at a height of 0.6 − sin t.
        let time = impact([&Shape::new(ShapeKind::Plane), &rod], [still(Pose::IDENTITY), rotating]);
        assert_near(time.unwrap(), std::f64::consts::FRAC_PI_6, 1e-5);
    }

    #[test]
    fn touching_shapes_that_part_have_no_impact() {
        let leaving = Motion { velocity: Vec3::new(5.0, 1.0, 0.0), ..still(at(0.0, 0.5, 0.0)) };
        assert_eq!(impact([&Shape::new(ShapeKind::Plane), &ball(0.5)], [still(Pose::IDENTITY), leaving]), None);
    }

    #[test]
    fn tumbling_shapes_stop_at_their_first_touch() {
        let (mut random, mut impacts) = (Random::new(2), 0);
        for a in random.convex_shapes() {
            for b in random.convex_shapes() {
                let start = random.direction() * 3.0;
                let motions = [
                    Motion { angular_velocity: random.vector(-1.0, 1.0), ..still(random.pose(0.0)) },
                    Motion {
                        pose: random.pose_at(start),
                        velocity: -2.0 * start + random.vector(-2.5, 2.5),
                        angular_velocity: random.vector(-1.0, 1.0),
                        acc: random.vector(-2.0, 2.0),
                    },
                ];
                let (found, slop) = (impact([&a, &b], motions), tuning::SLOP * a.size.min(b.size));
                for sample in 0..40 {
                    let time = found.unwrap_or(1.0) * f64::from(sample) / 40.0;
                    assert!(distance_at([&a, &b], motions, time) > -slop, "{} passed into {}", b.name(), a.name());
                }
                if let Some(time) = found {
                    impacts += 1;
                    assert_near(distance_at([&a, &b], motions, time), 0.0, slop);
                }
            }
        }
        assert!((15..36).contains(&impacts), "{impacts} of the cases have an impact");
    }
}
