//! The stages of a frame that bound forces, speeds and places.

use crate::math::{Vec3, capped};
use crate::world::{End, Handle, Leash, Switch, Volume, World};

/// How a volume stands to a leash that it has outrun.
struct Excess {
    /// From the leash's end toward the volume.
    direction: Vec3,
    /// Positive beyond the greatest distance, negative within the least.
    by: f64,
}

fn excess(world: &World, handle: Handle, leash: &Leash) -> Option<Excess> {
    let apart = world.volumes[handle].position - leash.end.position(world);
    let by = apart.norm() - apart.norm().clamp(leash.range[0], leash.range[1]);
    (by != 0.0).then(|| Excess { direction: apart.try_normalize(0.0).unwrap_or(Vec3::y()), by })
}

/// Stage 5: a tether pulls its volume back into range with its own force, and its end the other way.
pub fn apply_tethers(world: &mut World) {
    let is_on = world.settings.is_on(Switch::Anc);
    let tethers: Vec<_> = world
        .volumes
        .active()
        .filter(|_| is_on)
        .filter_map(|(handle, volume)| Some((handle, volume.tether?)))
        .collect();
    for (handle, (leash, strength)) in tethers {
        let Some(Excess { direction, by }) = leash.end.exists(world).then(|| excess(world, handle, &leash)).flatten()
        else {
            continue;
        };
        let (force, at) = (direction * -strength.copysign(by), leash.end.position(world));
        let volume = &mut world.volumes[handle];
        volume.add_force_at(force, volume.position);
        leash.end.volume.into_iter().for_each(|other| world.volumes[other].add_force_at(-force, at));
    }
}

/// Stage 5: the mouse pulls the point that it holds, by a blow that closes a part of the gap within the frame.
pub fn apply_hand(world: &mut World) {
    /// The part of the gap, and the part of the missing speed that the blow gives: close to critical damping.
    const CLOSING: f64 = 0.25;
    const FIRMNESS: f64 = 0.7;
    let Some((end @ End { volume: Some(held), .. }, goal)) = world.hand else { return };
    if !world.settings.is_on(Switch::Dynamic)
        || !world.volumes.get(held).is_some_and(|volume| volume.is_dynamic() && !volume.is_soft())
    {
        return;
    }
    let (at, dt, is_planar) = (end.position(world), world.settings.dt(), world.settings.is_on(Switch::Planar));
    // Without this, what hangs from the hand would swing for ever.
    world.volumes[held].spin *= 0.9;
    let missing = (goal - at) * (CLOSING / dt) - speed_of(end, world) - world.settings.gravity * (0.5 * dt);
    world.volumes[held].change_speed_at(at, missing * FIRMNESS, is_planar);
}

/// Stage 6: sums the forces on each volume, and caps that sum and its speeds.
pub fn apply_dynamic_limits(world: &mut World) {
    let is_planar = world.settings.is_on(Switch::Planar);
    for (_, volume) in world.volumes.active_mut().filter(|(_, volume)| volume.is_dynamic()) {
        volume.gather_vertex_forces(is_planar);
        volume.applied_force = capped(volume.force.now + volume.force_add, volume.force_limit);
        // An emitter's own speed is that of its launch.
        volume.speed = capped(volume.speed, volume.speed_limit.filter(|_| volume.emitter().is_none()));
        volume.spin = capped(volume.spin, volume.spin_limit);
    }
}

fn speed_of(end: End, world: &World) -> Vec3 {
    let moving = end.volume.map(|volume| &world.volumes[volume]).filter(|volume| volume.is_dynamic());
    let rigidly = |volume: &Volume| volume.speed + volume.spin.cross(&(volume.rotation * end.point));
    moving.map_or(Vec3::zeros(), |volume| {
        end.vertex.map_or(rigidly(volume), |vertex| volume.vertex_speed(vertex as usize))
    })
}

/// Stage 11: puts each volume back within its limits, and takes away the speed that led it out.
pub fn apply_geometric_limits(world: &mut World) {
    world.limit_vertices();
    let mut leashes: Vec<_> =
        world.volumes.active().filter_map(|(handle, volume)| Some((handle, volume.dist_limit?))).collect();
    leashes.sort_by_key(|(handle, _)| handle.id);
    for (handle, leash) in leashes {
        let Some(Excess { direction, by }) = leash.end.exists(world).then(|| excess(world, handle, &leash)).flatten()
        else {
            continue;
        };
        let outward = (world.volumes[handle].speed - speed_of(leash.end, world)).dot(&direction);
        let volume = &mut world.volumes[handle];
        volume.position -= direction * by;
        if volume.is_dynamic() && outward * by > 0.0 {
            volume.speed -= direction * outward;
        }
        volume.disturb();
    }
    for (_, volume) in world.volumes.active_mut() {
        let Some([low, high]) = volume.position_limit else { continue };
        for axis in 0..3 {
            let (place, speed) = (volume.position[axis], volume.speed[axis]);
            if place < low[axis] || place > high[axis] {
                volume.position[axis] = place.clamp(low[axis], high[axis]);
                volume.disturb();
            }
            if volume.is_dynamic() && ((place <= low[axis] && speed < 0.0) || (place >= high[axis] && speed > 0.0)) {
                volume.speed[axis] = 0.0;
            }
        }
    }
}
