//! Tracks which volumes have changed, so that a frame costs nothing for those that sleep or are static.
//!
//! Any write to a volume makes its slot dirty, and the collision and solver state of dirty slots is rebuilt before the
//! next dynamics. [`World::mark_changed`] goes further: it also wakes the volume and whatever touches it.
//! [`World::clear_changes`] ends both, once a frame.

use super::{Handle, Link, Loads, Store, Volume, World};
use crate::base::math::Vec3;

/// Passes over the handles that are not of living volumes.
fn wake(volumes: &mut Store<Volume>, handles: impl Iterator<Item = Handle>) {
    handles.for_each(|handle| volumes.get_mut(handle).into_iter().for_each(|volume| volume.sleep.wake()));
}

impl World {
    /// Notes that a script changed an object, which wakes the volumes that it concerns.
    pub fn mark_changed(&mut self, handle: Handle) {
        if let Some(field) = self.fields.get(handle) {
            match &field.targets {
                Some(targets) => wake(&mut self.volumes, targets.iter().copied()),
                None => self.volumes.iter_mut().for_each(|(_, volume)| volume.sleep.wake()),
            }
        } else if let Some(fluid) = self.fluids.get(handle) {
            self.references.set(handle, fluid.surface);
            wake(&mut self.volumes, self.references.to(handle));
        } else if let Some(brush) = self.brushes.get(handle) {
            self.references.set(handle, brush.palette.into_iter().chain([brush.image]));
        }
        for volume in self.links.get(handle).into_iter().flat_map(Link::volumes).chain([handle]) {
            self.volumes.get_mut(volume).into_iter().for_each(Volume::mark_changed);
        }
    }

    /// A further call before the next dynamics visits only the volumes that were written to in between.
    pub fn mark_all_changed(&mut self) {
        let written = self.all_changed_version.and_then(|version| self.volumes.write_log().since(version));
        let slots: Vec<usize> = written.map_or_else(|| (0..self.volumes.slot_count()).collect(), Iterator::collect);
        slots.into_iter().for_each(|slot| self.volumes.at_mut(slot).into_iter().for_each(Volume::mark_changed));
        self.all_changed_version = Some(self.volumes.write_log().version());
    }

    /// To be called once collision and the solver have seen all changes. The changed volumes are left without a
    /// measured acceleration, until the solver gives them one.
    pub fn clear_changes(&mut self) {
        self.all_changed_version = None;
        self.volumes.clear_dirty(|slot, volume| {
            self.slots_with_vertices.remove(slot);
            let Some(volume) = volume else { return };
            volume.clear_measured_accs();
            volume.is_changed = false;
            if volume.vertices().is_some() {
                self.slots_with_vertices.insert(slot);
            }
        });
    }

    /// The soft volumes, and the rigid ones whose vertices a script has used, in the order of their slots. A volume
    /// can only have gained vertices since `clear_changes` if it is dirty.
    pub fn volumes_with_vertices(&self) -> impl Iterator<Item = (Handle, &Volume)> {
        let slots = self.slots_with_vertices.union(self.volumes.dirty_set());
        slots.filter_map(|slot| self.volumes.at(slot)).filter(|(_, volume)| volume.vertices().is_some())
    }

    /// The handles of those `volumes_with_vertices` that pass a test, for a walk that changes the world on its way.
    pub fn select_with_vertices(&self, is_wanted: impl Fn(&Volume) -> bool) -> Vec<Handle> {
        self.volumes_with_vertices().filter(|(_, volume)| is_wanted(volume)).map(|(handle, _)| handle).collect()
    }

    /// Like `select_with_vertices`, but may leave out the volumes that were not written to after `version`.
    pub(super) fn select_written_with_vertices(
        &self,
        version: u64,
        is_wanted: impl Fn(&Volume) -> bool,
    ) -> Vec<Handle> {
        let Some(written) = self.volumes.write_log().since(version) else {
            return self.select_with_vertices(is_wanted);
        };
        let mut selected: Vec<Handle> = written
            .filter(|&slot| self.slots_with_vertices.contains(slot) || self.volumes.dirty_set().contains(slot))
            .filter_map(|slot| self.volumes.at(slot))
            .filter(|(_, volume)| volume.vertices().is_some() && is_wanted(volume))
            .map(|(handle, _)| handle)
            .collect();
        selected.sort_by_key(|handle| handle.slot);
        selected.dedup();
        selected
    }

    /// Changes the loads of each volume that has any. A volume becomes dirty only if its loads do change.
    pub fn update_loads(&mut self, change: impl Fn(&mut Loads, &Volume)) {
        for handle in self.components.loads.owners() {
            if self.components.loads.update(handle, |loads| change(loads, &self.volumes[handle])) {
                self.volumes.mark_dirty(handle);
            }
        }
    }

    /// Adds a force at a point in the world for the next dynamics, and wakes the volume.
    pub fn add_force_at(&mut self, handle: Handle, force: Vec3, at: Vec3) {
        let volume = &mut self.volumes[handle];
        self.components.loads.update(handle, |loads| loads.add_force(force, at - volume.position));
        volume.sleep.wake();
    }
}

#[cfg(test)]
mod tests {
    use crate::geometry::ShapeKind;
    use crate::world::{Buoyancy, Field, Fluid, Volume, World};

    #[test]
    fn a_field_or_a_fluid_wakes_only_the_volumes_that_it_acts_on() {
        let mut world = World::default();
        let ball = || Volume::new(ShapeKind::Ball { radius: 1.0 }.into());
        let balls = [(); 3].map(|()| world.add(None, ball()).unwrap().handle);
        let field = world.add(None, Field { targets: Some(vec![balls[0]]), ..Field::default() }).unwrap().handle;
        let everywhere = world.add(None, Field::default()).unwrap().handle;
        let fluid = world.add(None, Fluid::default()).unwrap().handle;
        let buoyancy = Buoyancy { fluid, context: None, waterlines: Vec::new(), displaced_water: Vec::new() };
        world.set_buoyancy(balls[1], Some(buoyancy));
        for (object, woken) in [(field, [true, false, false]), (fluid, [false, true, false]), (everywhere, [true; 3])] {
            world.volumes.iter_mut().for_each(|(_, volume)| volume.sleep.is_asleep = true);
            world.remove(object);
            assert_eq!(balls.map(|ball| !world.volumes[ball].sleep.is_asleep), woken);
        }
    }
}
