//! Stage 3: each trajectory writes its property's value for the end of the frame.

use super::{Fault, Host};
use crate::math::{Pose, turn_of};
use crate::world::props::{Part, TABLE};
use crate::world::{Handle, Kind, Law, Switch, Trajectory, World};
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

/// A volume is first put where its path has it as the frame begins, so that it can be moved from there.
fn write(world: &mut World, paced: &[(Handle, [f64; 2])]) -> Result<(), crate::world::Refusal> {
    // For each volume, whether its position and its rotation are driven.
    let mut moved = BTreeMap::<Handle, [bool; 2]>::new();
    for &(handle, [from, _]) in paced {
        let Some((volume, prop)) = world.trajectories.get(handle).and_then(|it| Some((moved_by(it)?, it.prop))) else {
            continue;
        };
        world.write_trajectory(handle, from)?;
        moved.entry(volume).or_default()[usize::from(TABLE.props[prop].words != "position")] = true;
    }
    let starts: Vec<(Pose, f64)> =
        moved.keys().map(|&volume| (world.volumes[volume].pose(), world.volumes[volume].turned)).collect();
    let dt = world.settings.dt();
    for &(handle, [_, to]) in paced {
        let start = vertex_moved_by(world, handle)
            .map(|(volume, index)| (volume, index, world.volumes[volume].vertex_position(index)));
        world.write_trajectory(handle, to)?;
        // The solver takes a vertex there, so that its neighbours follow.
        if let Some((volume, index, start)) = start {
            let speed = (world.volumes[volume].vertex_position(index) - start) / dt;
            world.volumes[volume].set_vertex_position(index, start);
            world.volumes[volume].vertices_mut().steered.push((index, speed));
        }
        world.trajectories.get_mut(handle).into_iter().for_each(|it| it.elapsed += dt);
    }
    let (is_moving, gravity) = (world.settings.is_on(Switch::Dynamic), world.settings.gravity);
    for ((handle, [travels, turns]), (start, turned)) in moved.into_iter().zip(starts).filter(|_| is_moving) {
        let volume = &mut world.volumes[handle];
        if !volume.is_dynamic() || volume.emitter().is_some() {
            volume.carried_from = Some(start);
            continue;
        }
        // A dynamic volume is given the speed that takes it there, so that what is in its way can stop it.
        if travels {
            (volume.speed, volume.position) =
                ((volume.position - start.position) / dt - gravity * (0.5 * dt), start.position);
        }
        if turns {
            (volume.spin, volume.rotation, volume.turned) =
                (turn_of(volume.rotation * start.rotation.inverse()) / dt, start.rotation, turned);
        }
    }
    Ok(())
}
