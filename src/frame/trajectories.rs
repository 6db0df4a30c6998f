//! Stage 3: each trajectory writes its property's value for the end of the frame.

use super::{Fault, Host};
use crate::math::{Pose, Vec3, capped, turn_of};
use crate::world::props::{Part, TABLE};
use crate::world::{Handle, Kind, Law, LinkKind, Settings, Switch, Trajectory, Volume, World};
use std::collections::BTreeMap;

/// The volume that a trajectory moves or turns as a whole.
fn moved_by(trajectory: &Trajectory) -> Option<Handle> {
    let is_pose = ["position", "rota", "angle"].contains(&TABLE.props[trajectory.prop].words);
    Some(trajectory.place.object)
        .filter(|object| is_pose && object.kind == Kind::Volume && trajectory.place.part == Part::Whole)
}

/// The vertex of a moving soft volume whose position a trajectory drives.
fn vertex_moved_by(world: &World, handle: Handle) -> Option<(Handle, usize)> {
    let Trajectory { place, prop, .. } = world.trajectories.get(handle)?;
    let (Part::Vertex(index), volume) = (place.part, world.volumes.get(place.object)?) else { return None };
    let is_moving = volume.is_soft() && volume.is_dynamic() && world.settings.is_on(Switch::Dynamic);
    let index = usize::try_from(index).ok().filter(|&index| index < volume.vertex_count())?;
    (is_moving && TABLE.props[*prop].words == "position").then_some((place.object, index))
}

pub(super) fn drive<H: Host>(host: &H) -> Result<(), H::Error> {
    let due: Vec<(Handle, Law, [f64; 2])> = {
        let world = &host.sim().borrow().world;
        let running = world
            .trajectories
            .roster
            .handles()
            .map(|handle| (handle, &world.trajectories[handle]))
            .filter(|(_, it)| !it.is_over());
        running
            .filter(|_| world.settings.is_on(Switch::Traj))
            .map(|(handle, it)| (handle, it.law.clone(), it.parts(world.settings.dt())))
            .collect()
    };
    let mut paced = Vec::new();
    for (handle, law, [from, to]) in due {
        let pace = |part: f64| {
            if let Law::Closure(closure) = &law {
                host.pace(closure, part)
            } else {
                Ok(law.apply(part).unwrap_or(part))
            }
        };
        paced.push((handle, [pace(from)?, pace(to)?]));
    }
    let outcome = write(&mut host.sim().borrow_mut().world, &paced);
    outcome.map_err(|refusal| host.fail(Fault::Refused(refusal)))
}

/// A volume that trajectories move or turn. The pairs are for its position and its rotation.
struct Moved {
    is_driven: [bool; 2],
    /// Whether its path begins or starts over, which puts it there whatever is in the way.
    jumps: [bool; 2],
    /// Where the last frame left it.
    pose: Pose,
    turned: f64,
}

impl Moved {
    /// Gives a dynamic volume, which is at the end of this frame's path, the speed that takes it there instead. What is in
    /// its way can then stop it, and it catches up no faster than it can be collided.
    fn steer(&self, volume: &mut Volume, (start, turned): (Pose, f64), settings: &Settings) {
        let dt = settings.dt();
        let speed = |way: Vec3, behind: Vec3, least: f64| (way + capped(behind, Some(way.norm() + least))) / dt;
        if self.is_driven[0] {
            let from = if self.jumps[0] { start.position } else { self.pose.position };
            let speed = speed(volume.position - start.position, start.position - from, 0.25 * volume.shape.size);
            (volume.speed, volume.position) = (speed - settings.gravity * (0.5 * dt), from);
        }
        if self.is_driven[1] {
            let (from, turned) =
                if self.jumps[1] { (start.rotation, turned) } else { (self.pose.rotation, self.turned) };
            let spin = speed(
                turn_of(volume.rotation * start.rotation.inverse()),
                turn_of(start.rotation * from.inverse()),
                0.1,
            );
            (volume.spin, volume.rotation, volume.turned) = (spin, from, turned);
        }
    }
}

/// The rod whose length or limit a trajectory drives, with the bound that holds its load.
fn rod_wound_by(world: &World, handle: Handle) -> Option<(Handle, f64)> {
    let Trajectory { place, prop, .. } = world.trajectories.get(handle)?;
    let is_length = place.object.kind == Kind::Link && ["length", "limit"].contains(&TABLE.props[*prop].words);
    let LinkKind::Rod([least, most]) = world.links.get(place.object).filter(|_| is_length)?.kind else { return None };
    Some((place.object, if most.is_finite() { most } else { least }))
}

/// A volume or a rod is first put where its path has it as the frame begins, so that it can be moved from there.
fn write(world: &mut World, paced: &[(Handle, [f64; 2])]) -> Result<(), crate::world::Refusal> {
    let mut moved = BTreeMap::<Handle, Moved>::new();
    for &(handle, [from, _]) in paced {
        let Some((volume, it)) = world.trajectories.get(handle).and_then(|it| Some((moved_by(it)?, it))) else {
            continue;
        };
        let (kind, own) = (usize::from(TABLE.props[it.prop].words != "position"), &world.volumes[volume]);
        let fresh = Moved { is_driven: [false; 2], jumps: [false; 2], pose: own.pose(), turned: own.turned };
        let entry = moved.entry(volume).or_insert(fresh);
        entry.is_driven[kind] = true;
        entry.jumps[kind] |= it.reached.is_none_or(|reached| (reached - from).abs() > 1e-6);
        world.write_trajectory(handle, from)?;
    }
    let starts: Vec<(Pose, f64)> =
        moved.keys().map(|&volume| (world.volumes[volume].pose(), world.volumes[volume].turned)).collect();
    let dt = world.settings.dt();
    for &(handle, [from, to]) in paced {
        let start = vertex_moved_by(world, handle)
            .map(|(volume, index)| (volume, index, world.volumes[volume].vertex_position(index)));
        if rod_wound_by(world, handle).is_some() {
            world.write_trajectory(handle, from)?;
        }
        let before = rod_wound_by(world, handle);
        world.write_trajectory(handle, to)?;
        if let Some(((rod, before), (_, after))) = before.zip(rod_wound_by(world, handle)) {
            world.links[rod].paying_out = (after - before) / dt;
        }
        // The solver takes a vertex there, so that its neighbours follow.
        if let Some((volume, index, start)) = start {
            let speed = (world.volumes[volume].vertex_position(index) - start) / dt;
            world.volumes[volume].set_vertex_position(index, start);
            world.volumes[volume].vertices_mut().steered.push((index, speed));
        }
        world
            .trajectories
            .get_mut(handle)
            .into_iter()
            .for_each(|it| (it.elapsed, it.reached) = (it.elapsed + dt, Some(to)));
    }
    let World { volumes, settings, .. } = world;
    for ((handle, moved), start) in moved.into_iter().zip(starts).filter(|_| settings.is_on(Switch::Dynamic)) {
        match &mut volumes[handle] {
            volume if volume.is_dynamic() && volume.emitter().is_none() => moved.steer(volume, start, settings),
            volume => volume.carried_from = Some(start.0),
        }
    }
    Ok(())
}
