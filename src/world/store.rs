//! Handles, and the stores that give them out.

use super::Refusal;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Volume,
    Link,
    Image,
    Brush,
    Field,
    Fluid,
    Trajectory,
    Light,
    View,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Volume,
        Self::Link,
        Self::Image,
        Self::Brush,
        Self::Field,
        Self::Fluid,
        Self::Trajectory,
        Self::Light,
        Self::View,
    ];

    /// The word that names this kind in a phrase.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Volume => "vol",
            Self::Link => "link",
            Self::Image => "image",
            Self::Brush => "brush",
            Self::Field => "field",
            Self::Fluid => "fluid",
            Self::Trajectory => "traj",
            Self::Light => "light",
            Self::View => "view",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle {
    pub kind: Kind,
    /// The number that scripts see.
    pub id: i64,
    /// The index in the store, which a later object may take over.
    pub slot: u32,
    /// Never repeats, not even after `reset`, so an old handle cannot come to mean a new object.
    serial: u64,
}

impl Handle {
    /// Greater for an object that was made later.
    pub(super) fn serial(self) -> u64 {
        self.serial
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}({})", self.kind.word(), self.id)
    }
}

/// The ids of a store, apart from what they stand for.
#[derive(Clone, Debug)]
pub struct Roster {
    kind: Kind,
    by_id: BTreeMap<i64, Handle>,
    serials: Vec<Option<u64>>,
    pub(super) last_id: i64,
    pub(super) last_serial: u64,
}

impl Roster {
    pub fn contains(&self, handle: Handle) -> bool {
        handle.kind == self.kind && self.serials.get(handle.slot as usize) == Some(&Some(handle.serial))
    }

    pub fn find(&self, id: i64) -> Result<Handle, Refusal> {
        self.by_id.get(&id).copied().ok_or_else(|| {
            let known = match (self.handles().next(), self.handles().next_back()) {
                (Some(first), Some(last)) if first != last => format!("the ids run from {} to {}", first.id, last.id),
                (Some(only), _) => format!("the only id is {}", only.id),
                _ => "there are none".into(),
            };
            Refusal::NoSuchId { kind: self.kind, id, known }
        })
    }

    /// In the order of their ids.
    pub fn handles(&self) -> impl DoubleEndedIterator<Item = Handle> {
        self.by_id.values().copied()
    }
}

/// Objects of one kind. Lookup takes constant time, and the slots of removed objects are used again.
#[derive(Clone, Debug)]
pub struct Store<T> {
    pub roster: Roster,
    slots: Vec<Option<(Handle, T)>>,
    free: Vec<u32>,
}

impl<T> Store<T> {
    pub(super) fn new(kind: Kind) -> Self {
        let roster = Roster { kind, by_id: BTreeMap::new(), serials: Vec::new(), last_id: 0, last_serial: 0 };
        Self { roster, slots: Vec::new(), free: Vec::new() }
    }

    pub(super) fn insert(&mut self, id: Option<i64>, object: T) -> Result<Handle, Refusal> {
        let roster = &mut self.roster;
        let id = id.unwrap_or(roster.last_id + 1);
        if let Some(taken) = roster.by_id.get(&id) {
            return Err(Refusal::IdTaken(*taken));
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            roster.serials.push(None);
            self.slots.len() as u32 - 1
        });
        roster.last_id = roster.last_id.max(id);
        roster.last_serial += 1;
        let handle = Handle { kind: roster.kind, id, slot, serial: roster.last_serial };
        roster.by_id.insert(id, handle);
        roster.serials[slot as usize] = Some(handle.serial);
        self.slots[slot as usize] = Some((handle, object));
        Ok(handle)
    }

    pub(super) fn take(&mut self, handle: Handle) -> Option<T> {
        self.get(handle)?;
        self.roster.by_id.remove(&handle.id);
        self.roster.serials[handle.slot as usize] = None;
        self.free.push(handle.slot);
        self.slots[handle.slot as usize].take().map(|(_, object)| object)
    }

    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.slots.get(handle.slot as usize)?.as_ref().filter(|entry| entry.0 == handle).map(|entry| &entry.1)
    }

    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.slots.get_mut(handle.slot as usize)?.as_mut().filter(|entry| entry.0 == handle).map(|entry| &mut entry.1)
    }

    pub fn at(&self, slot: usize) -> Option<(Handle, &T)> {
        self.slots.get(slot)?.as_ref().map(|(handle, object)| (*handle, object))
    }

    pub fn at_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.slots.get_mut(slot)?.as_mut().map(|(_, object)| object)
    }

    pub fn is_empty(&self) -> bool {
        self.roster.by_id.is_empty()
    }

    /// One more than the greatest slot.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// In the order of their slots, which depends on nothing but the script.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.slots.iter().flatten().map(|(handle, object)| (*handle, object))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Handle, &mut T)> {
        self.slots.iter_mut().flatten().map(|(handle, object)| (*handle, object))
    }
}

/// For handles that the world keeps alive itself, or that were just checked. Any other goes through `get`.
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
