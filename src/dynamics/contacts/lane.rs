//! Copies a manifold into a lane of a batch, and the solver's results back.

use super::super::body::Body;
use super::batch::{Batch, Given};
use super::group::Source;
use crate::collision::{Collisions, Manifold, Pair, Response};
use crate::math::perpendiculars;
use crate::wide::Lanes;
use crate::world::Rule;

/// Empties the lane if the manifold is gone, or holds no point.
pub fn write(batch: &mut Batch, lane: usize, source: Source, collisions: &Collisions, bodies: &[Body], step: f64) {
    let set = |lanes: &mut Lanes, value: f64| lanes.0[lane] = value as f32;
    let (pair, Batch { given, points, .. }) = (&collisions[source.pair as usize], batch);
    let manifold = pair.manifolds.get(source.manifold as usize).filter(|_| pair.is_resting());
    let sides = [&bodies[pair.slots[0]], &bodies[pair.slots[1]]];
    let moves = |body: &Body| body.is_dynamic() || body.is_driven;
    // Scenery may be centred far away, where f32 would lose the contact; its arms are never used.
    let (origin, mut count) = (sides[usize::from(!moves(sides[0]))].position, 0);
    for point in manifold.map_or(&[][..], |manifold| &manifold.points).iter().filter(|point| point.is_held) {
        let Some(lanes) = points.get_mut(count) else { break };
        count += 1;
        if count > given.point_count {
            given.point_count = count;
            (lanes.arm, lanes.presence, lanes.separation, lanes.impulse) = Default::default();
        }
        lanes.arm.set(lane, point.position - origin);
        set(&mut lanes.presence, 1.0);
        set(&mut lanes.separation, point.separation);
        set(&mut lanes.impulse, point.force * step);
    }
    for lanes in &mut points[count..given.point_count] {
        set(&mut lanes.presence, 0.0);
        set(&mut lanes.impulse, 0.0);
    }
    set(&mut given.total, 0.0);
    let (Some(manifold), Response::Solid(rule), 1..) = (manifold, pair.response, count) else {
        return given
            .slide
            .iter_mut()
            .chain(&mut given.roll)
            .chain([&mut given.twist])
            .for_each(|lanes| set(lanes, 0.0));
    };
    for (side, body) in sides.into_iter().enumerate().filter(|(_, body)| moves(body)) {
        set(&mut given.inverse_mass[side], body.inverse_mass.x);
        for (lanes, place) in given.inverse_inertia[side].iter_mut().zip([0, 1, 2, 4, 5, 8]) {
            set(lanes, body.inverse_inertia[place]);
        }
    }
    given.offset.set(lane, sides[1].position - origin);
    given.centre.set(lane, manifold.centre - origin);
    given.normal.set(lane, manifold.normal);
    for (index, tangent) in perpendiculars(manifold.normal).into_iter().enumerate() {
        given.tangents[index].set(lane, tangent);
        set(&mut given.slide[index], manifold.friction.dot(&tangent) * step);
        set(&mut given.roll[index], manifold.torque.dot(&tangent) * step);
    }
    set(&mut given.twist, manifold.torque.dot(&manifold.normal) * step);
    set(&mut given.friction, rule.friction);
    set(&mut given.is_anchored, f64::from(!(sides[0].is_dynamic() && sides[1].is_dynamic())));
    set(&mut given.push_out, (0.025 * pair.size / step).min(3.0 * (2.0 * pair.size).sqrt()));
    if rule.rolling > 0.0 || rule.spin > 0.0 {
        write_rolling(given, lane, pair, rule, collisions, bodies);
    }
}

fn write_rolling(given: &mut Given, lane: usize, pair: &Pair, rule: Rule, collisions: &Collisions, bodies: &[Body]) {
    let moving = pair.slots.into_iter().filter(|&slot| bodies[slot].is_dynamic());
    let wheels = moving.filter_map(|slot| collisions.collider(slot).shape.wheel());
    let (radius, inertia) = wheels.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
    // The torque must slow the spin as well as the travel for the ball to lose rolling × g.
    given.rolling_arm.0[lane] = (rule.rolling * radius * (1.0 + inertia)) as f32;
    given.twist_arm.0[lane] = (rule.spin * radius) as f32;
    given.has_rolling = true;
}

/// Returns the normal impulse since the lane was written.
pub fn read(Batch { given, points, .. }: &Batch, lane: usize, manifold: &mut Manifold, step: f64) -> f64 {
    let rate = 1.0 / step;
    let force = |lanes: &Lanes| f64::from(lanes.0[lane]) * rate;
    for (point, lanes) in manifold.points.iter_mut().filter(|point| point.is_held).zip(&points[..given.point_count]) {
        (point.force, point.separation) = (force(&lanes.impulse), lanes.separation.0[lane].into());
    }
    let (u, v) = (given.tangents[0].get(lane), given.tangents[1].get(lane));
    manifold.friction = u * force(&given.slide[0]) + v * force(&given.slide[1]);
    manifold.torque = manifold.normal * force(&given.twist) + u * force(&given.roll[0]) + v * force(&given.roll[1]);
    given.total.0[lane].into()
}
