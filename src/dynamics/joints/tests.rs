//! Checks the Jacobian of every kind of joint against finite differences of its rows, and RATTLE on a pendulum.

use super::joint::{JointConstraint, JointKind};
use super::mechanism::Mechanism;
use super::row::{BodyAnchor, CapGroup, Row, RowTarget, Rows, Softness};
use super::symbolic::SymbolicConstraint;
use crate::base::math::{Vec3, perpendiculars, rotation_from_vector};
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::rigid::Body;
use crate::dynamics::testing::Random;
use crate::symbolic::Program;
use crate::world::{Constraint, Joint, JointType, Motor};
use std::sync::Arc;

/// Two moving bodies with an anchor on each, for each of twenty seeds.
fn cases() -> impl Iterator<Item = ([Body; 2], [BodyAnchor; 2], Random)> {
    (0..20).map(Random::new).map(|mut random| {
        ([random.body(), random.body()], [0, 1].map(|body| BodyAnchor { body, local: random.vector() }), random)
    })
}

fn rigid(anchors: [BodyAnchor; 2], kind: JointKind) -> JointConstraint {
    JointConstraint::new(None, anchors, kind, Row::uncapped(Softness::Rigid))
}

fn rows_after(joint: &JointConstraint, bodies: &[Body; 2], time: f64) -> Rows {
    let (mut bodies, mut rows) = (bodies.clone(), Rows::default());
    bodies.iter_mut().for_each(|body| body.drift(time));
    joint.write_rows(&bodies, time, &mut rows);
    rows
}

/// Asserts that the joint has `count` position rows, and that the value of each changes at the rate that it states.
#[track_caller]
fn assert_rates_match(joint: &JointConstraint, bodies: &[Body; 2], count: usize) {
    const DELTA: f64 = 1e-6;
    let [before, now, after] = [-DELTA, 0.0, DELTA].map(|time| rows_after(joint, bodies, time));
    let rows = (0..now.rows.len()).filter(|&row| matches!(now.rows[row].target, RowTarget::Position { .. }));
    assert_eq!(rows.clone().count(), count);
    for row in rows {
        let (measured, stated) =
            ((after.rows[row].value() - before.rows[row].value()) / (2.0 * DELTA), now.rate(row, bodies));
        assert!((measured - stated).abs() < 1e-7, "row {row} changes at {measured}, but states {stated}");
    }
}

fn mechanical(kind: JointType, bodies: &[Body; 2], random: &mut Random) -> Joint {
    let (axis, suspension) = (random.vector().normalize(), random.vector().normalize());
    Joint { kind, axis, suspension, ..Joint::new([bodies[0].rotation, bodies[1].rotation]) }
}

#[test]
fn distance_rows_match_finite_differences() {
    for (bodies, anchors, _) in cases() {
        assert_rates_match(&rigid(anchors, JointKind::Distance([1.0, 2.0])), &bodies, 1);
    }
}

#[test]
fn point_rows_match_finite_differences() {
    for (bodies, anchors, _) in cases() {
        assert_rates_match(&rigid(anchors, JointKind::Point), &bodies, 3);
    }
}

#[test]
fn rotation_rows_match_finite_differences_at_rest() {
    for (bodies, anchors, _) in cases() {
        let rest = bodies[1].rotation.inverse() * bodies[0].rotation;
        assert_rates_match(&rigid(anchors, JointKind::Rotation(rest)), &bodies, 3);
    }
}

#[test]
fn mechanical_rows_limits_and_motors_match_finite_differences() {
    use JointType::{Ball, Hinge, Slider, Weld, Wheel};
    for (kind, count) in [(Ball, 4), (Hinge, 6), (Slider, 6), (Weld, 7), (Wheel, 6)] {
        for (mut bodies, anchors, mut random) in cases() {
            let motor = Some(Motor { speed: 1.0, max_force: 1.0 });
            let joint = Joint { limit: Some([0.1, 0.5]), motor, ..mechanical(kind, &bodies, &mut random) };
            // The first body rotates as far as the joint leaves it free to.
            let axis = bodies[1].rotation * joint.axis;
            let free_rotation = match kind {
                Ball => random.vector(),
                Hinge | Wheel => axis * random.between(-3.0, 3.0),
                Slider | Weld => Vec3::zeros(),
            };
            bodies[0].rotation = rotation_from_vector(free_rotation) * bodies[0].rotation;
            let joint = rigid(anchors, JointKind::mechanical(joint, Softness::Rigid));
            assert_rates_match(&joint, &bodies, count);

            let rows = rows_after(&joint, &bodies, 0.0);
            let limit = rows.rows.iter().position(|row| matches!(row.target, RowTarget::Position { high: 0.5, .. }));
            let expected = match kind {
                Slider => rows.rate(limit.unwrap(), &bodies),
                Ball | Hinge | Weld | Wheel => axis.dot(&(bodies[0].angular_velocity - bodies[1].angular_velocity)),
            };
            assert_eq!(rows.rows[count].group, CapGroup::Motor);
            assert!((rows.rate(count, &bodies) - expected).abs() < 1e-12, "the motor of a {kind:?}");
        }
    }
}

#[test]
fn a_tilted_hinge_matches_finite_differences() {
    for (mut bodies, anchors, mut random) in cases() {
        let joint = mechanical(JointType::Hinge, &bodies, &mut random);
        let tilt = perpendiculars(bodies[1].rotation * joint.axis)[0] * random.between(-1.0, 1.0);
        bodies[0].rotation = rotation_from_vector(tilt) * bodies[0].rotation;
        assert_rates_match(&rigid(anchors, JointKind::mechanical(joint, Softness::Rigid)), &bodies, 5);
    }
}

#[test]
fn symbolic_rows_match_finite_differences() {
    let text = "space 3  body a, b  constraint {
        (|a.position - b.position| - sin(time))
        ((relative a.rotation a.position) cross (relative b.rotation b.position))
    }";
    let constraint = Constraint::new(Arc::new(Program::compile(text).unwrap()));
    for (bodies, anchors, _) in cases() {
        let symbolic = SymbolicConstraint::new(&constraint, &anchors, [0.3, 1.0 / 60.0]);
        assert_rates_match(&rigid(anchors, JointKind::Symbolic(Box::new(symbolic))), &bodies, 4);
    }
}

#[test]
fn a_pendulum_keeps_its_length_and_energy() {
    let (step, gravity) = (1.0 / 240.0, 9.81);
    let mut bodies = [Body::point_mass(1.0, false), Body::point_mass(f64::INFINITY, false)];
    (bodies[0].position, bodies[0].acc) = (Vec3::x(), Vec3::y() * -gravity);
    bodies[0].set_step(step);
    let rod = rigid([0, 1].map(|body| BodyAnchor { body, local: Vec3::zeros() }), JointKind::Distance([1.0; 2]));
    let (mut mechanism, mut lowest) = (Mechanism::new(vec![rod], &bodies, 4.0 * step), 0.0f64);
    for _ in 0..1200 {
        for half in [HalfStep::First, HalfStep::Second] {
            if half == HalfStep::Second {
                bodies[0].drift(step);
            }
            bodies[0].half_kick();
            mechanism.begin_half_step(&bodies, half, step);
            mechanism.solve(&mut bodies, half, step);
            mechanism.end_half_step(half, step);
        }
        let (length, energy) = (bodies[0].position.norm(), bodies[0].kinetic_energy() + gravity * bodies[0].position.y);
        assert!((length - 1.0).abs() < 1e-6, "the length is {length}");
        assert!(energy.abs() < 1e-3 * gravity, "the energy is {energy}");
        lowest = lowest.min(bodies[0].position.y);
    }
    assert!(lowest < -0.999, "it swung down only to {lowest}");
}
