//! A [`Store`] holds the objects of one kind, gives out their handles, and notes which of them were written to.

use super::slot_set::SlotSet;
use super::write_log::WriteLog;
use super::{Handle, ObjectKind, WorldError};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

/// The greatest number of objects of each kind.
const MAX_OBJECTS: usize = 1 << 21;

/// The ids and the handles of a store, without its objects.
#[derive(Clone, Debug)]
pub struct IdTable {
    kind: ObjectKind,
    by_id: BTreeMap<i64, Handle>,
    serials: Vec<Option<u64>>,
    pub(super) last_id: i64,
    pub(super) last_serial: u64,
}

impl IdTable {
    pub fn contains(&self, handle: Handle) -> bool {
        handle.kind == self.kind && self.serials.get(handle.slot as usize) == Some(&Some(handle.serial))
    }

    pub fn find(&self, id: i64) -> Result<Handle, WorldError> {
        self.by_id.get(&id).copied().ok_or_else(|| {
            let known = match (self.handles().next(), self.handles().next_back()) {
                (Some(first), Some(last)) if first != last => format!("the ids run from {} to {}", first.id, last.id),
                (Some(only), _) => format!("the only id is {}", only.id),
                _ => "there are none".into(),
            };
            WorldError::NoSuchId { kind: self.kind, id, known }
        })
    }

    /// The handles in the order of their ids.
    pub fn handles(&self) -> impl DoubleEndedIterator<Item = Handle> {
        self.by_id.values().copied()
    }
}

/// Objects of one kind. Lookup takes constant time, and the slots of removed objects are used again.
///
/// A slot that is borrowed mutably becomes dirty, and stays so until `clear_dirty`.
#[derive(Clone, Debug)]
pub struct Store<T> {
    pub ids: IdTable,
    slots: Vec<Option<(Handle, T)>>,
    free: Vec<u32>,
    dirty: SlotSet,
    /// Has all writes, also those that make no slot dirty.
    writes: WriteLog,
}

impl<T> Store<T> {
    pub(super) fn new(kind: ObjectKind) -> Self {
        let ids = IdTable { kind, by_id: BTreeMap::new(), serials: Vec::new(), last_id: 0, last_serial: 0 };
        Self { ids, slots: Vec::new(), free: Vec::new(), dirty: SlotSet::default(), writes: WriteLog::default() }
    }

    #[inline]
    fn mark(&mut self, slot: usize) {
        self.dirty.insert(slot);
        self.writes.push(slot, self.slots.len());
    }

    pub(super) fn insert(&mut self, id: Option<i64>, object: T) -> Result<Handle, WorldError> {
        let ids = &mut self.ids;
        let id = id.unwrap_or(ids.last_id + 1);
        if let Some(taken) = ids.by_id.get(&id) {
            return Err(WorldError::IdTaken(*taken));
        }
        if ids.by_id.len() >= MAX_OBJECTS {
            let kind = ids.kind.word();
            return Err(WorldError::Invalid(format!(
                "there can be at most {MAX_OBJECTS} of `{kind}` at a time; `remove` the old ones"
            )));
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            ids.serials.push(None);
            self.slots.len() as u32 - 1
        });
        ids.last_id = ids.last_id.max(id);
        ids.last_serial += 1;
        let handle = Handle { kind: ids.kind, id, slot, serial: ids.last_serial };
        ids.by_id.insert(id, handle);
        ids.serials[slot as usize] = Some(handle.serial);
        self.slots[slot as usize] = Some((handle, object));
        self.mark(slot as usize);
        Ok(handle)
    }

    pub(super) fn take(&mut self, handle: Handle) -> Option<T> {
        self.get(handle)?;
        self.ids.by_id.remove(&handle.id);
        self.ids.serials[handle.slot as usize] = None;
        self.free.push(handle.slot);
        self.mark(handle.slot as usize);
        self.slots[handle.slot as usize].take().map(|(_, object)| object)
    }

    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.slots.get(handle.slot as usize)?.as_ref().filter(|entry| entry.0 == handle).map(|entry| &entry.1)
    }

    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.get(handle)?;
        self.at_mut(handle.slot as usize)
    }

    pub fn at(&self, slot: usize) -> Option<(Handle, &T)> {
        self.slots.get(slot)?.as_ref().map(|(handle, object)| (*handle, object))
    }

    pub fn at_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.at(slot)?;
        self.mark(slot);
        self.slots[slot].as_mut().map(|(_, object)| object)
    }

    /// Leaves the slot clean. The solver writes its results through this, since its own state has them already.
    pub fn get_mut_untracked(&mut self, slot: usize) -> Option<&mut T> {
        self.writes.push(slot, self.slots.len());
        self.slots.get_mut(slot)?.as_mut().map(|(_, object)| object)
    }

    pub fn is_empty(&self) -> bool {
        self.ids.by_id.is_empty()
    }

    /// One more than the greatest slot.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Walks the objects in the order of their slots, which depends on nothing but the script.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.slots.iter().flatten().map(|(handle, object)| (*handle, object))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Handle, &mut T)> {
        (0..self.slots.len()).for_each(|slot| self.mark(slot));
        self.slots.iter_mut().flatten().map(|(handle, object)| (*handle, object))
    }

    /// For a change to one of the object's components.
    pub fn mark_dirty(&mut self, handle: Handle) {
        self.mark(handle.slot as usize);
    }

    /// The dirty slots in ascending order, including those whose objects were removed.
    pub fn dirty_slots(&self) -> impl Iterator<Item = usize> {
        self.dirty.iter()
    }

    pub(super) fn dirty_set(&self) -> &SlotSet {
        &self.dirty
    }

    pub fn dirty(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.dirty_slots().filter_map(|slot| self.at(slot))
    }

    /// Visits each dirty slot, with its object unless that was removed, and leaves all slots clean.
    pub(super) fn clear_dirty(&mut self, mut visit: impl FnMut(usize, Option<&mut T>)) {
        for slot in self.dirty.iter() {
            visit(slot, self.slots[slot].as_mut().map(|(_, object)| object));
        }
        self.dirty.clear();
    }

    pub(super) fn write_log(&self) -> &WriteLog {
        &self.writes
    }

    /// A number that differs after any change, or `None` while a slot is dirty.
    pub fn version_if_clean(&self) -> Option<u64> {
        self.dirty_slots().next().is_none().then_some(self.writes.version())
    }
}

/// Indexing is for handles that the world keeps alive itself, or that were just checked. Any other goes through `get`.
impl<T> Index<Handle> for Store<T> {
    type Output = T;

    fn index(&self, handle: Handle) -> &T {
        self.get(handle).expect("the handle was checked")
    }
}

impl<T> IndexMut<Handle> for Store<T> {
    fn index_mut(&mut self, handle: Handle) -> &mut T {
        self.get_mut(handle).expect("the handle was checked")
    }
}
