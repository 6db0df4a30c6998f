//! [`FieldSet`]: the active fields of a frame, and which of them each volume feels.

use crate::world::{Field, Handle, Switch, Volume, World};
use smallvec::SmallVec;

fn active_fields(world: &World) -> impl Iterator<Item = &Field> {
    world.fields.iter().map(|entry| entry.1).filter(|_| world.settings.is_on(Switch::Field))
}

pub fn has_closure_fields(world: &World) -> bool {
    active_fields(world).any(|field| field.closures().next().is_some())
}

/// Wakes every volume on which a field acts that varies with time.
pub fn wake_in_fields(world: &mut World) {
    let varying = || active_fields(world).filter(|field| field.is_time_varying(true));
    let is_woken = |field: &Field, handle: Handle| {
        world
            .volumes
            .get(handle)
            .is_some_and(|volume| volume.is_dynamic() && field.is_time_varying(volume.is_charged()))
    };
    let mut woken = Vec::new();
    // One field on all volumes will do: the one that wakes the most.
    if let Some(field) = varying().filter(|it| it.targets.is_none()).max_by_key(|it| it.is_time_varying(false)) {
        woken.extend(world.volumes.iter().map(|(handle, _)| handle).filter(|&handle| is_woken(field, handle)));
    }
    for field in varying() {
        woken.extend(field.targets.iter().flatten().filter(|&&handle| is_woken(field, handle)));
    }
    woken.into_iter().for_each(|handle| world.volumes[handle].sleep.wake());
}

pub struct FieldSet<'a> {
    pub fields: Vec<&'a Field>,
    /// The indices of the fields that act on all volumes.
    pub everywhere: Vec<usize>,
    /// Each target of each other field, with the index of that field, in ascending order.
    by_target: Vec<(Handle, usize)>,
    /// The rigid volumes that do not move but have a charge, if any field needs them.
    pub charged_scenery: Vec<(Handle, &'a Volume)>,
}

impl<'a> FieldSet<'a> {
    pub fn new(world: &'a World) -> Self {
        let mut set = Self {
            fields: active_fields(world).collect(),
            everywhere: Vec::new(),
            by_target: Vec::new(),
            charged_scenery: Vec::new(),
        };
        for (index, field) in set.fields.iter().enumerate() {
            match &field.targets {
                Some(targets) => set.by_target.extend(targets.iter().map(|&target| (target, index))),
                None => set.everywhere.push(index),
            }
        }
        set.by_target.sort();
        if set.fields.iter().any(|field| field.coulomb != 0.0) {
            let is_source = |volume: &Volume| volume.is_charged() && !volume.is_free() && !volume.is_soft();
            set.charged_scenery = world.volumes.iter().filter(|(_, volume)| is_source(volume)).collect();
        }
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

    /// The sets of volumes that must be solved in the same round, because a field makes one depend on another. `None`
    /// stands for all volumes.
    pub fn ties(&self, world: &World) -> Vec<Option<Vec<Handle>>> {
        let tie = |field: &&Field| {
            // Within a substep a field's centre is predicted, so it matters only from the second substep on.
            let is_moving = |center: &Handle| world.volumes.get(*center).is_some_and(Volume::is_dynamic);
            let center =
                field.center.and_then(|it| it.volume).filter(|it| is_moving(it) && world.settings.substeps > 1);
            let listed = |targets: &Vec<Handle>| {
                targets.iter().copied().chain(center).filter(|&volume| world.exists(volume)).collect()
            };
            // Any soft volume may be a source of charge, which only its own island knows the place of.
            let targets = field.targets.as_ref().filter(|_| field.coulomb == 0.0);
            (center.is_some() || field.is_interaction()).then(|| targets.map(listed))
        };
        self.fields.iter().filter_map(tie).collect()
    }
}
