//! [`SoftGroups`] finds which soft bodies can affect each other in a frame, and so form a soft island.

use super::contact::{response_between, soft_pair_response};
use super::elastic::ElasticCache;
use super::medium::is_moving_medium;
use super::sleep::allows_sleep;
use super::tuning;
use crate::collision::{Collisions, HashGrid, Response};
use crate::dynamics::union_find::UnionFind;
use crate::geometry::Aabb;
use crate::world::{Handle, Switch, World};
use std::collections::BTreeMap;

/// What a soft island is built from.
#[derive(Clone)]
pub struct SoftGroup {
    pub volumes: Vec<Handle>,
    pub links: Vec<Handle>,
    /// A box around all that its vertices are expected to reach in the frame.
    pub region: Aabb,
}

impl SoftGroup {
    /// The slot of its first volume.
    pub fn leader(&self) -> usize {
        self.volumes[0].slot as usize
    }

    /// The slots of the rigid volumes that may enter its region.
    pub fn near(&self, world: &World, collisions: &Collisions) -> impl Iterator<Item = usize> + use<> {
        let collides = self.volumes.iter().any(|&volume| world.volumes[volume].surface.collides);
        collides.then(|| collisions.near(&self.region)).into_iter().flatten()
    }

    /// The slots of the rigid volumes that are near it, or linked to it.
    pub fn neighbors(&self, world: &World, collisions: &Collisions) -> impl Iterator<Item = usize> {
        let linked = self.links.iter().flat_map(|&link| world.links[link].volumes());
        let rigid = linked.filter(|&volume| !world.volumes[volume].is_soft());
        rigid.map(|volume| volume.slot as usize).chain(self.near(world, collisions))
    }

    /// Whether it has dynamic volumes, all of which sleep, and the others are as they were.
    fn is_asleep(&self, world: &World) -> bool {
        let is_idle = |&handle: &Handle| match &world.volumes[handle] {
            volume if volume.is_dynamic() => volume.sleep.is_asleep,
            volume => !volume.is_changed && allows_sleep(handle, world),
        };
        self.volumes.iter().all(is_idle) && self.volumes.iter().any(|&volume| world.volumes[volume].is_dynamic())
    }
}

pub struct SoftGroups {
    /// Those that are awake, by their leaders.
    pub groups: BTreeMap<usize, SoftGroup>,
    pub sleeping: Vec<SoftGroup>,
    elastic_cache: ElasticCache,
}

fn swept_aabb(handle: Handle, world: &World) -> Aabb {
    let (volume, dt) = (&world.volumes[handle], world.settings.dt());
    let kinematic_travel =
        world.components.kinematic_starts.get(handle).map_or(0.0, |from| (from.position - volume.position).norm());
    let speed = if volume.sleep.is_asleep { 0.0 } else { volume.max_vertex_speed() };
    let max_speed = speed + world.settings.gravity.norm() * dt;
    let spacing = volume.medium().map_or(volume.lattice().spacing, |medium| 2.0 * medium.cell());
    volume.aabb().grown(tuning::TRAVEL_MARGIN * max_speed * dt + kinematic_travel + spacing)
}

/// Whether both are liquids or sand, and meet each other.
fn share_grid([a, b]: [Handle; 2], world: &World) -> bool {
    [a, b].iter().all(|&it| is_moving_medium(&world.volumes[it])) && response_between(a, b, world) != Response::None
}

impl SoftGroups {
    /// Two soft bodies share a group if they are linked to each other or to the same dynamic body, or if they may
    /// collide in this frame.
    pub fn new(world: &World, elastic_cache: ElasticCache) -> Self {
        let soft = world.select_with_vertices(|volume| volume.is_soft() && volume.vertex_count() > 0);
        let mut groups = BTreeMap::<usize, SoftGroup>::new();
        if soft.is_empty() || !world.settings.is_on(Switch::Dynamic) {
            return Self { groups, sleeping: Vec::new(), elastic_cache };
        }
        let mut sets = UnionFind::new(world.volumes.slot_count());
        let links: Vec<_> = world
            .links
            .iter()
            .filter(|(_, link)| link.is_enabled(&world.settings) && link.is_on_soft_volume(world))
            .collect();
        for (_, link) in &links {
            let connected =
                link.volumes().filter(|&volume| world.volumes[volume].is_soft() || world.volumes[volume].is_dynamic());
            connected.map(|volume| volume.slot as usize).reduce(|first, next| (sets.union([first, next]), first).1);
        }
        let aabbs: Vec<_> = soft.iter().map(|&handle| swept_aabb(handle, world)).collect();
        if soft.len() > 1 {
            let grid = HashGrid::new(aabbs.clone(), 0.0);
            for (&own, aabb) in soft.iter().zip(&aabbs) {
                grid.overlapping(aabb, |other| {
                    let pair = [own, soft[other]];
                    if soft_pair_response(pair, world).is_some() || share_grid(pair, world) {
                        sets.union(pair.map(|it| it.slot as usize));
                    }
                });
            }
        }
        for (&volume, region) in soft.iter().zip(aabbs) {
            let empty = || SoftGroup { volumes: Vec::new(), links: Vec::new(), region };
            let group = groups.entry(sets.find(volume.slot as usize)).or_insert_with(empty);
            group.volumes.push(volume);
            group.region = group.region.union(region);
        }
        for (handle, link) in links {
            let own = link.volumes().find(|&volume| world.volumes[volume].is_soft());
            own.and_then(|own| groups.get_mut(&sets.find(own.slot as usize)))
                .into_iter()
                .for_each(|group| group.links.push(handle));
        }
        let (sleeping, awake): (Vec<_>, Vec<_>) = groups.into_values().partition(|group| group.is_asleep(world));
        Self { groups: awake.into_iter().map(|group| (group.leader(), group)).collect(), sleeping, elastic_cache }
    }

    /// The group that the volume in `slot` leads, if any, with the cached springs of its volumes.
    pub fn take_led_by(&mut self, slot: usize) -> Option<(SoftGroup, ElasticCache)> {
        let group = self.groups.get(&slot)?;
        Some((group.clone(), self.elastic_cache.split_off(&group.volumes)))
    }
}
