//! Copies a manifold into a lane of a batch ([`write()`]), and the solver's results back ([`read`]).

use super::batch::{BatchInput, ContactBatch, StaticFriction};
use crate::base::math::{Mat3, Vec3, map_pair, perpendiculars, rotation_from_vector};
use crate::base::wide::Lanes;
use crate::collision::{ContactPrediction, Manifold, Pair, PairSet, Response};
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::{MAX_PUSH_OUT_SIZES_PER_STEP, MAX_PUSH_OUT_SPEED};
use crate::world::{ContactMaterial, Friction};

#[derive(Clone, Copy, Default)]
pub struct ManifoldRef {
    pub pair: u32,
    pub manifold: u32,
}

/// Fills a lane, with the manifold's stored forces as the warm start. Empties the lane if the manifold is gone or has
/// no point to solve.
pub fn write(batch: &mut ContactBatch, lane: usize, source: ManifoldRef, pairs: &PairSet, bodies: &[Body], step: f64) {
    let set = |lanes: &mut Lanes, value: f64| lanes.0[lane] = value as f32;
    let (pair, ContactBatch { input, points, bias, static_friction, .. }) = (&pairs[source.pair as usize], &mut *batch);
    if input.has_static_friction {
        set(&mut static_friction.excess, 0.0);
    }
    if input.has_bias {
        bias.normal.iter_mut().chain(&mut bias.slide).for_each(|lanes| set(lanes, 0.0));
    }
    let manifold = pair.manifolds.get(source.manifold as usize).filter(|_| pair.is_resting());
    let sides = map_pair(pairs.bodies_of(source.pair as usize), |body| &bodies[body]);
    let moves = |body: &Body| body.is_dynamic() || body.is_kinematic;
    // A static body may be centred far away, where f32 would lose the contact. Its arms are never used, so the origin
    // is the other body.
    let (origin, mut count) = (sides[usize::from(!moves(sides[0]))].position, 0);
    for point in manifold.map_or(&[][..], |manifold| &manifold.points).iter().filter(|point| point.is_active) {
        let Some(lanes) = points.get_mut(count) else { break };
        count += 1;
        if count > input.point_count {
            input.point_count = count;
            (lanes.arm, lanes.presence, lanes.separation, lanes.impulse) = Default::default();
        }
        lanes.arm.set(lane, point.position - origin);
        set(&mut lanes.presence, 1.0);
        set(&mut lanes.separation, point.separation);
        set(&mut lanes.impulse, point.force * step);
    }
    for lanes in &mut points[count..input.point_count] {
        set(&mut lanes.presence, 0.0);
        set(&mut lanes.impulse, 0.0);
    }
    set(&mut input.total_impulse, 0.0);
    let (Some(manifold), Response::Solid(material), 1..) = (manifold, pair.response, count) else {
        return input
            .slide
            .iter_mut()
            .chain(&mut input.roll)
            .chain([&mut input.twist])
            .for_each(|lanes| set(lanes, 0.0));
    };
    for (side, body) in sides.into_iter().enumerate().filter(|(_, body)| moves(body)) {
        set(&mut input.inv_mass[side], body.inv_mass.x);
        write_inv_inertia(input, lane, side, &body.inv_inertia);
    }
    input.offset.set(lane, sides[1].position - origin);
    input.center.set(lane, manifold.center - origin);
    input.normal.set(lane, manifold.normal);
    for (index, tangent) in perpendiculars(manifold.normal).into_iter().enumerate() {
        input.tangents[index].set(lane, tangent);
        set(&mut input.slide[index], manifold.friction.cast::<f64>().dot(&tangent) * step);
        set(&mut input.roll[index], manifold.torque.cast::<f64>().dot(&tangent) * step);
    }
    set(&mut input.twist, manifold.torque.cast::<f64>().dot(&manifold.normal) * step);
    set(&mut input.friction, material.friction.kinetic);
    set(&mut input.is_against_static, f64::from(!(sides[0].is_dynamic() && sides[1].is_dynamic())));
    set(
        &mut input.max_push_out_speed,
        (MAX_PUSH_OUT_SIZES_PER_STEP * pair.size / step).min(MAX_PUSH_OUT_SPEED * (2.0 * pair.size).sqrt()),
    );
    if material.rolling_friction > 0.0 || material.spinning_friction > 0.0 {
        write_rolling(input, lane, source.pair as usize, material, pairs, bodies);
    }
    if pair.is_turning {
        write_prediction(batch, lane, (source.pair as usize, manifold), pairs, bodies, step);
    }
    if pair.special.is_some() || material.friction.at_rest > material.friction.kinetic {
        write_slip(batch, lane, pair, manifold, material.friction, sides);
    }
}

/// Adds what a conveyor does to the sliding, and the static friction, with how fast the contact slips now.
#[cold]
fn write_slip(
    batch: &mut ContactBatch,
    lane: usize,
    pair: &Pair,
    manifold: &Manifold,
    friction: Friction,
    [a, b]: [&Body; 2],
) {
    let carried = pair.surface_velocity([a.rotation, b.rotation]);
    if carried != Vec3::zeros() {
        batch.enable_bias();
        for (bias, tangent) in batch.bias.slide.iter_mut().zip(&batch.input.tangents) {
            bias.0[lane] += carried.dot(&tangent.get(lane)) as f32;
        }
    }
    if friction.at_rest > friction.kinetic {
        if !std::mem::replace(&mut batch.input.has_static_friction, true) {
            batch.static_friction = StaticFriction::default();
        }
        let relative = b.motion().velocity_at(manifold.center) - a.motion().velocity_at(manifold.center) + carried;
        batch.static_friction.excess.0[lane] = (friction.at_rest - friction.kinetic) as f32;
        batch.static_friction.slip_speed.0[lane] = relative.cross(&manifold.normal).norm() as f32;
    }
}

#[inline(always)]
fn write_inv_inertia(input: &mut BatchInput, lane: usize, side: usize, inv_inertia: &Mat3) {
    for (lanes, entry) in input.inv_inertia[side].iter_mut().zip([0, 1, 2, 4, 5, 8]) {
        lanes.0[lane] = inv_inertia[entry] as f32;
    }
}

/// Replaces a lane's arms, directions and inertias by those of the middle of the step.
///
/// After the drift the solver needs the rates at the end of the step. If an arm r changes by Δr in the second half,
/// that adds ω × Δr to the velocity of its end.
#[cold]
fn write_prediction(
    batch: &mut ContactBatch,
    lane: usize,
    (pair, manifold): (usize, &Manifold),
    pairs: &PairSet,
    bodies: &[Body],
    step: f64,
) {
    batch.enable_bias();
    let ContactBatch { input, points, bias, .. } = batch;
    let sides = map_pair(pairs.bodies_of(pair), |body| &bodies[body]);
    let motions = map_pair(sides, Body::motion);
    let [ContactPrediction { normal, shift, .. }, end] =
        [0.5 * step, step].map(|time| pairs.predict(pair, manifold, &motions, time));
    let displacements = map_pair(sides, |body| body.velocity * (0.5 * step));
    let first = usize::from(!(sides[0].is_dynamic() || sides[0].is_kinematic));
    let origin = sides[first].position + displacements[first];
    let gain = |point: Vec3| {
        let moved = end.shift.apply(point) - shift.apply(point);
        let [a, b] = map_pair([0, 1], |side| sides[side].angular_velocity.cross(&(moved - displacements[side])));
        b - a
    };
    let active = manifold.points.iter().filter(|point| point.is_active).map(|point| point.position);
    for ((point, lanes), bias) in active.zip(points).zip(&mut bias.normal) {
        let sliding = motions[1].velocity_at(point) - motions[0].velocity_at(point);
        lanes.arm.set(lane, shift.apply(point) - origin);
        bias.0[lane] = (gain(point).dot(&normal) + sliding.dot(&(end.normal - normal))) as f32;
    }
    for (side, body) in sides.into_iter().enumerate().filter(|(_, body)| body.is_dynamic()) {
        let turn = rotation_from_vector(body.angular_velocity * (0.5 * step)).to_rotation_matrix().into_inner();
        write_inv_inertia(input, lane, side, &(turn * body.inv_inertia * turn.transpose()));
    }
    input.offset.set(lane, sides[1].position + displacements[1] - origin);
    input.center.set(lane, shift.apply(manifold.center) - origin);
    input.normal.set(lane, normal);
    for (index, tangent) in perpendiculars(normal).into_iter().enumerate() {
        input.tangents[index].set(lane, tangent);
        input.slide[index].0[lane] = (manifold.friction.cast::<f64>().dot(&tangent) * step) as f32;
        input.roll[index].0[lane] = (manifold.torque.cast::<f64>().dot(&tangent) * step) as f32;
        bias.slide[index].0[lane] = gain(manifold.center).dot(&tangent) as f32;
    }
}

fn write_rolling(
    input: &mut BatchInput,
    lane: usize,
    pair: usize,
    material: ContactMaterial,
    pairs: &PairSet,
    bodies: &[Body],
) {
    let moving =
        pairs.bodies_of(pair).into_iter().zip(pairs.colliders(pair)).filter(|(body, _)| bodies[*body].is_dynamic());
    let wheels = moving.filter_map(|(_, collider)| collider.shape.rolling_properties());
    let (radius, inertia) = wheels.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    // The torque must slow the rotation as well as the translation, for a ball to decelerate by the coefficient times
    // gravity.
    input.rolling_arm.0[lane] = (material.rolling_friction * radius * (1.0 + inertia)) as f32;
    input.twist_arm.0[lane] = (material.spinning_friction * radius) as f32;
    input.has_rolling = true;
}

/// Stores a lane's forces and separations in its manifold. Returns the total normal impulse since the lane was written.
pub fn read(ContactBatch { input, points, .. }: &ContactBatch, lane: usize, manifold: &mut Manifold, step: f64) -> f64 {
    let rate = 1.0 / step;
    let force = |lanes: &Lanes| f64::from(lanes.0[lane]) * rate;
    for (point, lanes) in manifold.points.iter_mut().filter(|point| point.is_active).zip(&points[..input.point_count]) {
        (point.force, point.separation) = (force(&lanes.impulse), lanes.separation.0[lane].into());
    }
    let (u, v) = (input.tangents[0].get(lane), input.tangents[1].get(lane));
    manifold.friction = (u * force(&input.slide[0]) + v * force(&input.slide[1])).cast();
    manifold.torque =
        (manifold.normal * force(&input.twist) + u * force(&input.roll[0]) + v * force(&input.roll[1])).cast();
    input.total_impulse.0[lane].into()
}
