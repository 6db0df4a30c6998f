//! When soft volumes may sleep, and what wakes them before a frame is solved.
//!
//! `island/sleep.rs` puts a soft group to sleep, with the rigid bodies that it touches. `Rounds::wake_soft_groups` wakes
//! it for a body that comes near, and [`wake_soft_volumes`] for a change to what it touches.

use super::tuning::{MEDIUM_SLEEP_SPEED, MIN_STIRRED_REYNOLDS_NUMBER};
use crate::collision::Collisions;
use crate::world::{Handle, MediumKind, Volume, World};

/// The length by which the stillness of a soft volume's vertices is judged, as a rigid body's is by its size.
pub fn stillness_length(volume: &Volume) -> f64 {
    let lattice = volume.lattice();
    match volume.medium() {
        Some(medium) => medium.cell(),
        None if lattice.edges.is_empty() => 2.0 * volume.vertex_radius(),
        None => lattice.spacing,
    }
}

/// The speed below which a liquid or sand counts as still, however fine its grain. The solver stirs resting water by a few
/// thousandths of the speed of its shortest waves. A viscous liquid may truly creep at less, and gets no such allowance.
pub fn medium_stillness_speed(volume: &Volume, world: &World) -> f64 {
    let Some(medium) = volume.medium() else { return 0.0 };
    let cell = medium.cell();
    let wave_speed = (world.settings.gravity.norm() * cell).sqrt();
    let viscosity = if let MediumKind::Liquid { viscosity } = medium.kind { viscosity } else { 0.0 };
    let reynolds = volume.vertex_mass(0) / medium.particle_volume() * wave_speed * cell / viscosity;
    if reynolds > MIN_STIRRED_REYNOLDS_NUMBER { MEDIUM_SLEEP_SPEED * wave_speed } else { 0.0 }
}

/// Whether a soft volume lets its group sleep. It does not while something other than forces moves or replaces its
/// vertices, or while the solver must place them as the sources of a field.
pub fn allows_sleep(handle: Handle, world: &World) -> bool {
    let volume = &world.volumes[handle];
    let is_driven = volume.vertices().is_some_and(|vertices| {
        vertices.emitter.is_some() || vertices.skinning.is_some() || !vertices.kinematic_vertices.is_empty()
    });
    let is_source = volume.is_charged() && world.fields.iter().any(|(_, field)| field.coulomb != 0.0);
    !(is_driven || is_source || world.components.kinematic_starts.get(handle).is_some())
}

/// Wakes the soft volumes that may no longer sleep, and whatever sleeps in a soft contact with a volume that was changed
/// or removed.
pub fn wake_soft_volumes(world: &mut World, collisions: &Collisions) {
    let mut woken = world.select_with_vertices(|volume| volume.is_soft() && volume.sleep.is_asleep);
    woken.retain(|&handle| !allows_sleep(handle, world));
    for [own, other] in collisions.soft_contact_pairs().flat_map(|[a, b]| [[a, b], [b, a]]) {
        let is_asleep = world.volumes.get(own).is_some_and(|volume| volume.sleep.is_asleep);
        woken.extend((is_asleep && world.volumes.get(other).is_none_or(|volume| volume.is_changed)).then_some(own));
    }
    woken.into_iter().for_each(|handle| world.volumes[handle].sleep.wake());
}
