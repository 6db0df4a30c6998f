//! [`ItemMotion`]: how an item moved while the shutter was open, for motion blur.

use crate::base::math::{Pose, Vec3, rotation_from_vector};
use crate::world::{Handle, Switch, World};

/// The way back from where the item is, when the shutter closes, to where it was when the shutter opened.
#[derive(Clone, Debug, Default)]
pub struct ItemMotion {
    /// The item turns by this rotation vector about the `pivot`, and then moves by the `shift`.
    pub turn: Vec3,
    pub pivot: Vec3,
    pub shift: Vec3,
    /// Either empty, or how far each corner or point moves besides, in the item's own axes.
    pub vertex_shifts: Vec<Vec3>,
}

impl ItemMotion {
    /// Returns `None` if the volume was still. `shutter` is the part of the last frame for which the shutter was open.
    pub(super) fn of(world: &World, handle: Handle, shutter: f64) -> Option<Self> {
        let (volume, open) = (&world.volumes[handle], shutter * world.settings.dt());
        if open == 0.0 || !world.settings.is_on(Switch::Dynamic) {
            return None;
        }
        // With the frame's mean acceleration, a ball that has just bounced is not smeared back through the floor.
        let back = |velocity: Vec3, acc: Vec3| (acc * (0.5 * open) - velocity) * open;
        let mut motion = Self { pivot: volume.position, ..Self::default() };
        if !volume.is_dynamic() {
            [motion.shift, motion.turn] = world.components.kinematic_velocities.get(handle)?.map(|it| it * -open);
        } else if let Some(surface) = world.surface_of(handle) {
            let particles = surface.particle_of_corner.iter().map(|&index| index as usize);
            motion.vertex_shifts =
                particles.map(|it| back(volume.vertex_velocity(it), volume.vertex_acc(it))).collect();
        } else if let Some(states) = volume.point_masses() {
            let to_local = volume.vertex_frame().rotation.inverse();
            let shifts: Vec<Vec3> = states
                .enumerate()
                .map(|(index, (.., velocity))| to_local * back(velocity, volume.vertex_acc(index)))
                .collect();
            motion.vertex_shifts = if volume.lattice().triangles.is_empty() {
                shifts
            } else {
                volume.lattice().render_surface().vertices.iter().map(|&vertex| shifts[vertex as usize]).collect()
            };
        } else {
            motion.shift = back(volume.velocity, volume.acc.measured);
            motion.turn = back(volume.angular_velocity, volume.angular_acc.measured);
        }
        let moves = motion.vertex_shifts.iter().chain([&motion.shift, &motion.turn]).any(|it| *it != Vec3::zeros());
        moves.then_some(motion)
    }

    /// The item's pose at a `part` of the way back, from 0 to 1.
    pub fn pose_at(&self, pose: &Pose, part: f64) -> Pose {
        let turn = rotation_from_vector(self.turn * part);
        Pose {
            position: self.pivot + turn * (pose.position - self.pivot) + self.shift * part,
            rotation: turn * pose.rotation,
        }
    }
}
