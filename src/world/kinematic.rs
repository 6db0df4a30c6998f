//! Scenery that a trajectory or `move_to` moves. It is *kinematic* for one frame at a time: the solver sweeps it from the
//! pose in `kinematic_starts` to its own.

use super::{Handle, MoveTarget, Switch, World};
use crate::base::math::{Vec3, rotation_from_vector, to_rotation_vector};

impl World {
    /// Puts each volume where `move_to` sent it, for the solver to sweep it there.
    pub fn begin_kinematic_motion(&mut self) {
        for handle in self.components.move_targets.owners() {
            let Some(&MoveTarget { position, rotation_vector }) = self.components.move_targets.get(handle) else {
                continue;
            };
            self.components.move_targets.set(handle, None);
            let (volume, starts) = (&mut self.volumes[handle], &mut self.components.kinematic_starts);
            if volume.is_dynamic() {
                continue;
            }
            if self.settings.is_on(Switch::Dynamic) && starts.get(handle).is_none() {
                starts.set(handle, Some(volume.pose()));
            }
            volume.position = position;
            if let Some(vector) = rotation_vector {
                (volume.rotation, volume.unwrapped_angle) = (rotation_from_vector(vector), vector.z);
            }
            self.mark_changed(handle);
        }
    }

    /// Notes how fast each volume was moved. The volumes become dirty, so that the solver makes them static again.
    pub fn end_kinematic_motion(&mut self) {
        for handle in self.components.kinematic_velocities.owners() {
            self.components.kinematic_velocities.set(handle, None);
        }
        for handle in self.components.kinematic_starts.owners() {
            self.components.kinematic_velocities.set(handle, Some(self.velocities(handle)));
            self.components.kinematic_starts.set(handle, None);
            self.volumes.mark_dirty(handle);
        }
    }

    /// The linear and the angular velocity that a script reads. For scenery that is being moved, they are those of the move.
    pub fn velocities(&self, handle: Handle) -> [Vec3; 2] {
        let (volume, dt) = (&self.volumes[handle], self.settings.dt());
        let of_move = || match self.components.kinematic_starts.get(handle) {
            Some(from) => Some([
                (volume.position - from.position) / dt,
                to_rotation_vector(volume.rotation * from.rotation.inverse()) / dt,
            ]),
            None => self.components.kinematic_velocities.get(handle).copied(),
        };
        (!volume.is_dynamic()).then(of_move).flatten().unwrap_or([volume.velocity, volume.angular_velocity])
    }
}
