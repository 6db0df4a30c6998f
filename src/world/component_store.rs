//! [`ComponentStore`] holds one kind of data for those volumes that have it, as in an entity-component system.

use super::Handle;
use super::slot_set::SlotSet;

/// Lookup takes constant time, and a walk visits only the volumes that have the component, in the order of their slots.
#[derive(Clone, Debug)]
pub struct ComponentStore<T> {
    slots: Vec<Option<(Handle, T)>>,
    occupied: SlotSet,
}

impl<T> Default for ComponentStore<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), occupied: SlotSet::default() }
    }
}

impl<T> ComponentStore<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub fn get(&self, volume: Handle) -> Option<&T> {
        let (owner, component) = self.slots.get(volume.slot as usize)?.as_ref()?;
        (*owner == volume).then_some(component)
    }

    pub fn get_mut(&mut self, volume: Handle) -> Option<&mut T> {
        let (owner, component) = self.slots.get_mut(volume.slot as usize)?.as_mut()?;
        (*owner == volume).then_some(component)
    }

    /// Gives the volume this component, or takes its component away. The volume must exist.
    pub fn set(&mut self, volume: Handle, component: Option<T>) {
        let slot = volume.slot as usize;
        match component {
            Some(component) => {
                self.slots.resize_with(self.slots.len().max(slot + 1), || None);
                self.slots[slot] = Some((volume, component));
                self.occupied.insert(slot);
            }
            None => {
                self.slots.get_mut(slot).and_then(Option::take);
                self.occupied.remove(slot);
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.occupied.iter().filter_map(|slot| self.slots[slot].as_ref().map(|(owner, component)| (*owner, component)))
    }

    /// The volumes that have the component, for a walk that changes the world on its way.
    pub fn owners(&self) -> Vec<Handle> {
        self.iter().map(|(owner, _)| owner).collect()
    }
}

/// For a component whose default value means the same as having none.
impl<T: Copy + Default + PartialEq> ComponentStore<T> {
    #[inline]
    pub fn get_or_default(&self, volume: Handle) -> T {
        self.get(volume).copied().unwrap_or_default()
    }

    /// Changes the component, and keeps it only while it is not the default. Returns whether it changed.
    pub fn update(&mut self, volume: Handle, change: impl FnOnce(&mut T)) -> bool {
        let Some(component) = self.get_mut(volume) else {
            let mut new = T::default();
            change(&mut new);
            let is_changed = new != T::default();
            self.set(volume, is_changed.then_some(new));
            return is_changed;
        };
        let before = *component;
        change(component);
        let is_changed = *component != before;
        if *component == T::default() {
            self.set(volume, None);
        }
        is_changed
    }
}
