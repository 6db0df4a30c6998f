//! The stages of a frame that act on the world directly, outside the solver: [`apply_tethers`], [`apply_mouse_grab`],
//! [`apply_dynamic_limits`] and [`apply_geometric_limits`].

use crate::base::math::{Vec3, clamp_length};
use crate::dynamics::tuning::{MOUSE_GRAB_ANGULAR_RETENTION, MOUSE_GRAB_VELOCITY_FRACTION};
use crate::world::{Anchor, DistanceLimit, Handle, MouseGrab, Switch, Tether, Volume, World};

/// How far a volume is outside the range of a distance limit.
struct RangeError {
    /// The unit vector from the limit's anchor toward the volume.
    direction: Vec3,
    /// The distance in metres: positive beyond the maximum, and negative below the minimum.
    by: f64,
}

fn range_error(world: &World, handle: Handle, limit: &DistanceLimit) -> Option<RangeError> {
    let offset = world.volumes[handle].position - limit.anchor.position(world);
    let by = offset.norm() - offset.norm().clamp(limit.range[0], limit.range[1]);
    (by != 0.0).then(|| RangeError { direction: offset.try_normalize(0.0).unwrap_or(Vec3::y()), by })
}

/// Stage 5: a tether pulls its volume back into range with a constant force, and pulls its anchor the other way.
pub fn apply_tethers(world: &mut World) {
    if !world.settings.is_on(Switch::Anc) {
        return;
    }
    let tethers: Vec<_> = world.components.tethers.iter().map(|(handle, tether)| (handle, *tether)).collect();
    for (handle, Tether { limit, force: strength }) in tethers {
        let Some(RangeError { direction, by }) =
            limit.anchor.exists(world).then(|| range_error(world, handle, &limit)).flatten()
        else {
            continue;
        };
        let (force, at) = (direction * -strength.copysign(by), limit.anchor.position(world));
        world.add_force_at(handle, force, world.volumes[handle].position);
        limit.anchor.volume.into_iter().for_each(|other| world.add_force_at(other, -force, at));
    }
}

/// Stage 5: pulls the grabbed point toward the pointer, by an impulse that closes a part of the distance within the
/// frame.
pub fn apply_mouse_grab(world: &mut World) {
    let Some(grab @ MouseGrab { anchor: anchor @ Anchor { volume: Some(held), .. }, .. }) = world.mouse_grab else {
        return;
    };
    if !world.settings.is_on(Switch::Dynamic)
        || !world.volumes.get(held).is_some_and(|volume| volume.is_dynamic() && !volume.is_soft())
    {
        return;
    }
    let (at, dt, is_planar) = (anchor.position(world), world.settings.dt(), world.settings.is_on(Switch::Planar));
    // Without this damping, a body that hangs from the pointer would swing for ever.
    world.volumes[held].angular_velocity *= MOUSE_GRAB_ANGULAR_RETENTION;
    let missing = grab.velocity_at(at, dt) - velocity_of(anchor, world) - world.settings.gravity * (0.5 * dt);
    world.volumes[held].change_velocity_at(at, missing * MOUSE_GRAB_VELOCITY_FRACTION, is_planar);
}

/// Stage 6: sums the forces on each volume, and caps that sum and its speeds.
pub fn apply_dynamic_limits(world: &mut World) {
    let is_planar = world.settings.is_on(Switch::Planar);
    let has_vertex_forces =
        |volume: &Volume| volume.is_dynamic() && !volume.is_soft() && !volume.vertex_overrides().is_empty();
    for handle in world.select_with_vertices(has_vertex_forces) {
        world.components.loads.update(handle, |loads| world.volumes[handle].gather_vertex_forces(loads, is_planar));
    }
    world.update_loads(|loads, volume| {
        if volume.is_dynamic() {
            loads.sum_forces();
        }
    });
    for (handle, limits) in world.components.speed_limits.iter() {
        let volume = &mut world.volumes[handle];
        if volume.is_dynamic() {
            // An emitter's own velocity is the one that it launches its particles with, so it is not limited.
            volume.velocity = clamp_length(volume.velocity, limits.linear.filter(|_| volume.emitter().is_none()));
            volume.angular_velocity = clamp_length(volume.angular_velocity, limits.angular);
        }
    }
}

fn velocity_of(anchor: Anchor, world: &World) -> Vec3 {
    let moving = anchor.volume.map(|volume| &world.volumes[volume]).filter(|volume| volume.is_dynamic());
    let rigidly = |volume: &Volume| volume.velocity + volume.angular_velocity.cross(&(volume.rotation * anchor.point));
    moving.map_or(Vec3::zeros(), |volume| {
        anchor.vertex.map_or(rigidly(volume), |vertex| volume.vertex_velocity(vertex as usize))
    })
}

/// Stage 11: puts each volume back within its limits, and removes the velocity that led it out.
pub fn apply_geometric_limits(world: &mut World) {
    world.limit_vertices();
    let mut limits: Vec<_> = world.components.distance_limits.iter().map(|(handle, limit)| (handle, *limit)).collect();
    limits.sort_by_key(|(handle, _)| handle.id);
    for (handle, limit) in limits {
        let Some(RangeError { direction, by }) =
            limit.anchor.exists(world).then(|| range_error(world, handle, &limit)).flatten()
        else {
            continue;
        };
        let outward = (world.volumes[handle].velocity - velocity_of(limit.anchor, world)).dot(&direction);
        let volume = &mut world.volumes[handle];
        volume.position -= direction * by;
        if volume.is_dynamic() && outward * by > 0.0 {
            volume.velocity -= direction * outward;
        }
        volume.mark_changed();
    }
    for (handle, [low, high]) in world.components.position_limits.iter() {
        let volume = &mut world.volumes[handle];
        for axis in 0..3 {
            let (position, velocity) = (volume.position[axis], volume.velocity[axis]);
            if position < low[axis] || position > high[axis] {
                volume.position[axis] = position.clamp(low[axis], high[axis]);
                volume.mark_changed();
            }
            if volume.is_dynamic()
                && ((position <= low[axis] && velocity < 0.0) || (position >= high[axis] && velocity > 0.0))
            {
                volume.velocity[axis] = 0.0;
            }
        }
    }
}
