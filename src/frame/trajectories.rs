//! Stage 3: in [`drive`], each trajectory (a keyframe animation) writes its property's value for the end of the frame.
//!
//! Where the property is a motion, the solver is told of it: a static volume becomes kinematic for the frame, a dynamic
//! one is given a velocity, and a rod is given the rate at which its length changes.

use super::{FrameCallbacks, FrameError};
use crate::base::math::{Pose, Vec3, clamp_length, to_rotation_vector};
use crate::world::props::{Drive, ObjectPart, PROP_TABLE};
use crate::world::{Easing, Handle, LinkKind, Settings, Switch, Trajectory, Volume, World};
use std::collections::BTreeMap;

fn drive_of(prop: usize) -> Option<Drive> {
    PROP_TABLE.props[prop].flags.drive
}

/// The volume that a trajectory moves or turns as a whole.
fn moved_by(trajectory: &Trajectory) -> Option<Handle> {
    let is_pose = matches!(drive_of(trajectory.prop), Some(Drive::Position | Drive::Rotation));
    Some(trajectory.target.object).filter(|_| is_pose && trajectory.target.part == ObjectPart::Whole)
}

/// The vertex of a moving soft volume whose position a trajectory drives.
fn vertex_moved_by(world: &World, handle: Handle) -> Option<(Handle, usize)> {
    let Trajectory { target, prop, .. } = world.trajectories.get(handle)?;
    let (ObjectPart::Vertex(index), volume) = (target.part, world.volumes.get(target.object)?) else { return None };
    let is_moving = volume.is_soft() && volume.is_dynamic() && world.settings.is_on(Switch::Dynamic);
    let index = usize::try_from(index).ok().filter(|&index| index < volume.vertex_count())?;
    (is_moving && drive_of(*prop) == Some(Drive::Position)).then_some((target.object, index))
}

pub(super) fn drive<H: FrameCallbacks>(callbacks: &H) -> Result<(), H::Error> {
    let due: Vec<(Handle, Easing, [f64; 2])> = {
        let world = &callbacks.sim().borrow().world;
        let running = world
            .trajectories
            .ids
            .handles()
            .map(|handle| (handle, &world.trajectories[handle]))
            .filter(|(_, it)| !it.is_finished());
        running
            .filter(|_| world.settings.is_on(Switch::Traj))
            .map(|(handle, it)| (handle, it.easing.clone(), it.progress(world.settings.dt())))
            .collect()
    };
    let mut eased = Vec::new();
    for (handle, easing, [from, to]) in due {
        let ease = |progress: f64| {
            if let Easing::Closure(closure) = &easing {
                callbacks.ease(closure, progress)
            } else {
                Ok(easing.apply(progress).unwrap_or(progress))
            }
        };
        eased.push((handle, [ease(from)?, ease(to)?]));
    }
    let outcome = write(&mut callbacks.sim().borrow_mut().world, &eased);
    outcome.map_err(|error| callbacks.fail(FrameError::Trajectory(error)))
}

/// A volume that trajectories move or turn. Each pair of flags is for its position and for its rotation.
struct DrivenPose {
    is_driven: [bool; 2],
    /// Whether its path begins or starts over, which teleports it there whatever is in the way.
    jumps: [bool; 2],
    /// Where the last frame left it.
    pose: Pose,
    unwrapped_angle: f64,
}

impl DrivenPose {
    /// Takes a dynamic volume back from the end of this frame's path, and gives it the velocity that carries it there.
    /// Obstacles can then stop it. A volume that lags behind catches up slowly enough for collisions to be found.
    fn steer(&self, volume: &mut Volume, (start, unwrapped_angle): (Pose, f64), settings: &Settings) {
        let dt = settings.dt();
        let velocity_for =
            |step: Vec3, lag: Vec3, slack: f64| (step + clamp_length(lag, Some(step.norm() + slack))) / dt;
        if self.is_driven[0] {
            let from = if self.jumps[0] { start.position } else { self.pose.position };
            let velocity =
                velocity_for(volume.position - start.position, start.position - from, 0.25 * volume.shape.size);
            (volume.velocity, volume.position) = (velocity - settings.gravity * (0.5 * dt), from);
        }
        if self.is_driven[1] {
            let (from, unwrapped_angle) = if self.jumps[1] {
                (start.rotation, unwrapped_angle)
            } else {
                (self.pose.rotation, self.unwrapped_angle)
            };
            let angular_velocity = velocity_for(
                to_rotation_vector(volume.rotation * start.rotation.inverse()),
                to_rotation_vector(start.rotation * from.inverse()),
                0.1,
            );
            (volume.angular_velocity, volume.rotation, volume.unwrapped_angle) =
                (angular_velocity, from, unwrapped_angle);
        }
    }
}

/// The rod whose length or limit a trajectory drives, with the bound that holds its load.
fn rod_driven_by(world: &World, handle: Handle) -> Option<(Handle, f64)> {
    let Trajectory { target, prop, .. } = world.trajectories.get(handle)?;
    let is_length = drive_of(*prop) == Some(Drive::RodLength);
    let LinkKind::Rod([min, max]) = world.links.get(target.object).filter(|_| is_length)?.kind else { return None };
    Some((target.object, if max.is_finite() { max } else { min }))
}

/// A volume or a rod is first put where its path has it as the frame begins, so that it can be moved from there.
fn write(world: &mut World, eased: &[(Handle, [f64; 2])]) -> Result<(), crate::world::WorldError> {
    let mut driven = BTreeMap::<Handle, DrivenPose>::new();
    for &(handle, [from, _]) in eased {
        let Some((volume, it)) = world.trajectories.get(handle).and_then(|it| Some((moved_by(it)?, it))) else {
            continue;
        };
        let (kind, own) = (usize::from(drive_of(it.prop) == Some(Drive::Rotation)), &world.volumes[volume]);
        let fresh = DrivenPose {
            is_driven: [false; 2],
            jumps: [false; 2],
            pose: own.pose(),
            unwrapped_angle: own.unwrapped_angle,
        };
        let entry = driven.entry(volume).or_insert(fresh);
        entry.is_driven[kind] = true;
        entry.jumps[kind] |= it.last_progress.is_none_or(|last_progress| (last_progress - from).abs() > 1e-6);
        world.write_trajectory(handle, from)?;
    }
    let starts: Vec<(Pose, f64)> =
        driven.keys().map(|&volume| (world.volumes[volume].pose(), world.volumes[volume].unwrapped_angle)).collect();
    let dt = world.settings.dt();
    for &(handle, [from, to]) in eased {
        let start = vertex_moved_by(world, handle)
            .map(|(volume, index)| (volume, index, world.volumes[volume].vertex_position(index)));
        if rod_driven_by(world, handle).is_some() {
            world.write_trajectory(handle, from)?;
        }
        let before = rod_driven_by(world, handle);
        world.write_trajectory(handle, to)?;
        if let Some(((rod, before), (_, after))) = before.zip(rod_driven_by(world, handle)) {
            world.links[rod].length_rate = (after - before) / dt;
        }
        // The solver takes a vertex there, so that its neighbours follow.
        if let Some((volume, index, start)) = start {
            let velocity = (world.volumes[volume].vertex_position(index) - start) / dt;
            world.volumes[volume].set_vertex_position(index, start);
            world.volumes[volume].vertices_mut().kinematic_vertices.push((index, velocity));
        }
        world
            .trajectories
            .get_mut(handle)
            .into_iter()
            .for_each(|it| (it.elapsed, it.last_progress) = (it.elapsed + dt, Some(to)));
    }
    let World { volumes, components, settings, .. } = world;
    for ((handle, driven), start) in driven.into_iter().zip(starts).filter(|_| settings.is_on(Switch::Dynamic)) {
        match &mut volumes[handle] {
            volume if volume.is_dynamic() && volume.emitter().is_none() => driven.steer(volume, start, settings),
            _ => components.kinematic_starts.set(handle, Some(start.0)),
        }
    }
    Ok(())
}
