//! The stages of a frame that bound forces, speeds and places.

use crate::math::capped;
use crate::world::World;

/// Stage 6: sums the forces on each volume, and caps that sum and its speeds.
pub fn apply_dynamic_limits(world: &mut World) {
    for (_, volume) in world.volumes.iter_mut().filter(|(_, volume)| volume.is_dynamic()) {
        volume.applied_force = capped(volume.force.now + volume.force_add, volume.force_limit);
        volume.speed = capped(volume.speed, volume.speed_limit);
        volume.spin = capped(volume.spin, volume.spin_limit);
    }
}

/// Stage 11: puts each volume back within its limits, and takes away the speed that led it out.
pub fn apply_geometric_limits(world: &mut World) {
    for (_, volume) in world.volumes.iter_mut() {
        let Some([low, high]) = volume.position_limit else { continue };
        for axis in 0..3 {
            let (place, speed) = (volume.position[axis], volume.speed[axis]);
            volume.position[axis] = place.clamp(low[axis], high[axis]);
            if volume.is_dynamic() && ((place <= low[axis] && speed < 0.0) || (place >= high[axis] && speed > 0.0)) {
                volume.speed[axis] = 0.0;
            }
        }
    }
}
