//! [`StartMotions`]: how each volume moves as a frame begins, for those who need no whole `Body`.

use super::body::{Body, free_axes};
use crate::base::math::{Pose, Vec3};
use crate::collision::{Motion, MotionSource};
use crate::world::{Switch, World};

/// Its bodies are numbered by slot.
pub struct StartMotions<'a>(pub &'a World);

impl MotionSource for StartMotions<'_> {
    #[inline]
    fn motion(&self, slot: usize) -> Motion {
        let world = self.0;
        match world.volumes.at(slot) {
            Some((handle, volume)) if volume.is_dynamic() && !volume.is_soft() => {
                let [linear, angular] = free_axes(world.settings.is_on(Switch::Planar));
                let acc = if volume.sleep.is_asleep { Vec3::zeros() } else { world.free_acc(handle, Vec3::zeros()) };
                Motion {
                    pose: Pose { position: volume.position.component_mul(&linear), rotation: volume.rotation },
                    velocity: volume.velocity.component_mul(&linear),
                    angular_velocity: volume.angular_velocity.component_mul(&angular),
                    acc: acc.component_mul(&linear),
                }
            }
            _ => Body::new(world, slot).motion(),
        }
    }

    fn pose(&self, slot: usize) -> Pose {
        self.motion(slot).pose
    }

    fn inv_mass(&self, slot: usize) -> f64 {
        Body::new(self.0, slot).inv_mass.x
    }
}
