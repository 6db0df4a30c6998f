//! [`FieldSet`]: the active fields of a frame, and which of them each volume feels.

use crate::world::{Field, Handle, Switch, World};
use smallvec::SmallVec;

fn active_fields(world: &World) -> impl Iterator<Item = &Field> {
    world.fields.iter().map(|entry| entry.1).filter(|_| world.settings.is_on(Switch::Field))
}

pub fn has_closure_fields(world: &World) -> bool {
    active_fields(world).any(|field| field.closure.is_some())
}

/// Wakes every volume on which a field acts that varies with time.
pub fn wake_in_fields(world: &mut World) {
    let varying = || active_fields(world).filter(|field| field.is_time_varying());
    let targets: Vec<Handle> = if varying().any(|field| field.targets.is_none()) {
        world.volumes.iter().map(|(handle, _)| handle).collect()
    } else {
        varying().flat_map(|field| field.targets.iter().flatten()).copied().collect()
    };
    for handle in targets {
        if world.volumes.get(handle).is_some_and(|volume| volume.is_dynamic()) {
            world.volumes[handle].sleep.wake();
        }
    }
}

pub struct FieldSet<'a> {
    pub fields: Vec<&'a Field>,
    /// The indices of the fields that act on all volumes.
    pub everywhere: Vec<usize>,
    /// Each target of each other field, with the index of that field, in ascending order.
    by_target: Vec<(Handle, usize)>,
}

impl<'a> FieldSet<'a> {
    pub fn new(world: &'a World) -> Self {
        let mut set = Self { fields: active_fields(world).collect(), everywhere: Vec::new(), by_target: Vec::new() };
        for (index, field) in set.fields.iter().enumerate() {
            match &field.targets {
                Some(targets) => set.by_target.extend(targets.iter().map(|&target| (target, index))),
                None => set.everywhere.push(index),
            }
        }
        set.by_target.sort();
        set
    }

    /// The indices of the fields that act on a volume, in ascending order.
    pub fn felt_by(&self, volume: Handle) -> SmallVec<[usize; 8]> {
        let own = self.by_target[self.by_target.partition_point(|entry| entry.0 < volume)..].iter();
        let mut felt = SmallVec::from_slice(&self.everywhere);
        felt.extend(own.take_while(|entry| entry.0 == volume).map(|entry| entry.1));
        if !self.everywhere.is_empty() && felt.len() > self.everywhere.len() {
            felt.sort_unstable();
        }
        felt
    }

    /// The dynamic volume of each field whose centre follows one, with the field's targets if it has a list of them.
    pub fn moving_centers(&self, world: &World) -> impl Iterator<Item = (Handle, Option<&[Handle]>)> {
        let all = self.fields.iter().filter_map(|field| Some((field.center?.volume?, field.targets.as_deref())));
        all.filter(|&(center, _)| world.volumes.get(center).is_some_and(|volume| volume.is_dynamic()))
    }
}
