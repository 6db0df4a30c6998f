//! Handles, and the stores that give them out.

use super::Refusal;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Index, IndexMut};

/// Of each kind.
const MOST_OBJECTS: usize = 1 << 21;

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
///
/// A slot that is written to becomes active, and stays so until it is let lie. The stages of a frame pass over the others.
#[derive(Clone, Debug)]
pub struct Store<T> {
    pub roster: Roster,
    slots: Vec<Option<(Handle, T)>>,
    free: Vec<u32>,
    active: Activity,
}

#[derive(Clone, Debug, Default)]
struct Activity {
    /// A bit for each slot.
    words: Vec<u64>,
    writes: u64,
}

impl Activity {
    fn note(&mut self, slot: usize) {
        if let Some(word) = self.words.get_mut(slot / 64) {
            *word |= 1 << (slot % 64);
        }
        self.writes += 1;
    }

    fn slots(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(index, &word)| {
            let rests = std::iter::successors((word != 0).then_some(word), |rest| {
                Some(rest & (rest - 1)).filter(|&rest| rest != 0)
            });
            rests.map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }
}

impl<T> Store<T> {
    pub(super) fn new(kind: Kind) -> Self {
        let roster = Roster { kind, by_id: BTreeMap::new(), serials: Vec::new(), last_id: 0, last_serial: 0 };
        Self { roster, slots: Vec::new(), free: Vec::new(), active: Activity::default() }
    }

    pub(super) fn insert(&mut self, id: Option<i64>, object: T) -> Result<Handle, Refusal> {
        let roster = &mut self.roster;
        let id = id.unwrap_or(roster.last_id + 1);
        if let Some(taken) = roster.by_id.get(&id) {
            return Err(Refusal::IdTaken(*taken));
        }
        if roster.by_id.len() >= MOST_OBJECTS {
            let kind = roster.kind.word();
            return Err(Refusal::Unfit(format!(
                "there can be at most {MOST_OBJECTS} of `{kind}` at a time; `remove` the old ones"
            )));
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            roster.serials.push(None);
            self.slots.len() as u32 - 1
        });
        self.active.words.resize(self.slots.len().div_ceil(64), 0);
        self.active.note(slot as usize);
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
        self.active.note(handle.slot as usize);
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
        let (_, object) = self.slots.get_mut(slot)?.as_mut()?;
        self.active.note(slot);
        Some(object)
    }

    /// For a change that the stages need not hear of.
    pub fn carry_on(&mut self, slot: usize) -> Option<&mut T> {
        self.active.writes += 1;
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
        (0..self.slots.len()).for_each(|slot| self.active.note(slot));
        self.slots.iter_mut().flatten().map(|(handle, object)| (*handle, object))
    }

    /// In ascending order, with those of objects that were removed.
    pub fn active_slots(&self) -> impl Iterator<Item = usize> {
        self.active.slots()
    }

    pub fn active(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.active.slots().filter_map(|slot| self.at(slot))
    }

    pub fn active_mut(&mut self) -> impl Iterator<Item = (Handle, &mut T)> {
        let (mut rest, mut passed) = (self.slots.iter_mut(), 0);
        let entries =
            self.active.slots().filter_map(move |slot| rest.nth(slot - std::mem::replace(&mut passed, slot + 1)));
        entries.flatten().map(|(handle, object)| (*handle, object))
    }

    /// Lets lie the active objects for which `is_idle` holds.
    pub fn let_lie(&mut self, mut is_idle: impl FnMut(&mut T) -> bool) {
        for slot in self.active.slots().collect::<Vec<_>>() {
            if self.slots[slot].as_mut().is_none_or(|(_, object)| is_idle(object)) {
                self.active.words[slot / 64] &= !(1 << (slot % 64));
            }
        }
    }

    /// While no object is active, a number that differs after any change.
    pub fn still_state(&self) -> Option<u64> {
        self.active.slots().next().is_none().then_some(self.active.writes)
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
