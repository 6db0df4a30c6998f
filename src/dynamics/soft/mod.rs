//! Soft volumes and particles. Within each step of the rigid solver they take as many inner steps as their springs need.

mod beads;
mod cells;
mod edges;
mod elastic;
mod facets;
mod firm;
mod guests;
mod holds;
mod implicit;
mod island;
mod solids;
mod swarm;
mod ties;
mod vectors;

pub use elastic::{Spares, vertex_areas};
pub use island::Island;
pub use swarm::{Member, Swarm};

use super::Solver;
use super::buoyancy::lift_swarm;
use super::sleep::Islands;
use super::springs::Half;
use crate::collision::{Brushing, Grid, Response};
use crate::interrupt::{Interrupt, Interrupted};
use crate::math::{Vec3, rotation_from};
use crate::world::{Handle, Switch, World};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;
use vectors::Vectors;

/// For each rigid body, the accelerations that its own contacts and joints gave it in the last two steps.
#[derive(Clone, Default)]
pub struct Supports(Vec<[[Vec3; 2]; 2]>);

/// How two soft volumes meet, or one itself. Particles pass through other particles, unless either meet their own.
fn mutual_rule([a, b]: [Handle; 2], world: &World) -> Option<Response> {
    let (first, second) = world.volumes[a].vertices.as_deref().zip(world.volumes[b].vertices.as_deref())?;
    let is_wanted = if a == b || (first.lattice.edges.is_empty() && second.lattice.edges.is_empty()) {
        first.collides_with_itself || second.collides_with_itself
    } else {
        true
    };
    let surface = &world.volumes[a].surface;
    let response =
        if a == b { Response::Solid(world.materials.rule(surface, surface)) } else { guests::response(a, b, world) };
    let can_meet = world.settings.is_on(Switch::Collision)
        && surface.collides
        && (world.volumes[a].is_dynamic() || world.volumes[b].is_dynamic());
    (is_wanted && can_meet && response != Response::None && !(a == b && surface.is_sensor)).then_some(response)
}

/// What a frame made of one island.
pub struct Moved {
    places: Vectors,
    speeds: Vectors,
    supports: Vectors,
    members: Vec<(Handle, Range<usize>, Vec<bool>)>,
    pub brushings: Vec<Brushing>,
}

impl<'a> Solver<'a> {
    /// Groups the soft volumes by their links, by the dynamic volumes that those end on, and by whether they can meet.
    pub(super) fn gather_soft(&mut self, mut spares: Spares) {
        let world = self.world;
        let soft: Vec<Handle> = world
            .volumes
            .active()
            .filter(|(_, volume)| volume.is_soft() && volume.vertex_count() > 0)
            .map(|entry| entry.0)
            .collect();
        if soft.is_empty() || !world.settings.is_on(Switch::Dynamic) {
            return;
        }
        let mut groups = Islands::new(self.bodies.len());
        let links: Vec<_> =
            world.links.iter().filter(|(_, link)| link.acts(&world.settings) && link.ends_on_soft(world)).collect();
        for (_, link) in &links {
            let binding =
                link.volumes().filter(|&volume| world.volumes[volume].is_soft() || world.volumes[volume].is_dynamic());
            binding.map(|volume| volume.slot as usize).reduce(|first, next| (groups.join([first, next]), first).1);
        }
        if soft.len() > 1 {
            let room = |&handle: &Handle| {
                let volume = &world.volumes[handle];
                let fastest =
                    (0..volume.vertex_count()).map(|index| volume.vertex_speed(index).norm()).fold(0.0, f64::max);
                let carried = volume.carried_from.map_or(0.0, |from| (from.position - volume.position).norm());
                volume.extent().grown(
                    1.5 * (fastest + world.settings.gravity.norm() * self.dt) * self.dt
                        + carried
                        + volume.lattice().spacing,
                )
            };
            let rooms: Vec<_> = soft.iter().map(room).collect();
            let grid = Grid::new(rooms.clone(), 0.0);
            for (&own, room) in soft.iter().zip(&rooms) {
                grid.overlapping(room, |other| {
                    mutual_rule([own, soft[other]], world)
                        .into_iter()
                        .for_each(|_| groups.join([own, soft[other]].map(|it| it.slot as usize)))
                });
            }
        }
        let mut islands = BTreeMap::<usize, [Vec<Handle>; 2]>::new();
        soft.iter().for_each(|&volume| islands.entry(groups.root(volume.slot as usize)).or_default()[0].push(volume));
        for (handle, link) in links {
            let own = link.volumes().find(|&volume| world.volumes[volume].is_soft());
            own.and_then(|own| islands.get_mut(&groups.root(own.slot as usize)))
                .into_iter()
                .for_each(|island| island[1].push(handle));
        }
        for [volumes, links] in islands.into_values() {
            let island = Island::new(world, &volumes, &links, &mut self.bodies, &mut spares);
            island.linked_guests().for_each(|slot| self.wake(slot));
            self.islands.push(island);
        }
        self.supports.0.resize(self.bodies.len(), Default::default());
    }

    /// Steps the islands, and lends the rigid bodies what they did to them. Returns each awake body's slot and speeds before that.
    pub(super) fn step_soft(&mut self, interrupt: &Interrupt) -> Result<Vec<(usize, [Vec3; 2])>, Interrupted> {
        if self.islands.is_empty() {
            return Ok(Vec::new());
        }
        // A blow lasts for one step, and is not to be counted on in the next.
        let lasting = |a: Vec3, b: Vec3| {
            if a.dot(&b) <= 0.0 {
                Vec3::zeros()
            } else if a.norm_squared() < b.norm_squared() {
                a
            } else {
                b
            }
        };
        let supports: Vec<[Vec3; 2]> =
            self.supports.0.iter().map(|[last, before]| [0, 1].map(|kind| lasting(last[kind], before[kind]))).collect();
        let (world, step) = (self.world, self.step);
        let rigid = guests::Rigid::new(world, &self.bodies, supports, self.islands.len(), step);
        let advance = |island: &mut Island<'a>| {
            lift_swarm(&mut island.swarm, world, Half::First, step);
            let pushes = island.step(world, &rigid, step, interrupt);
            lift_swarm(&mut island.swarm, world, Half::Second, step);
            pushes
        };
        let least =
            1 + 64 * self.islands.len() / self.islands.iter().map(|island| island.swarm.count()).sum::<usize>().max(1);
        let pushes: Vec<_> = self.islands.par_iter_mut().with_min_len(least).map(advance).collect();
        for push in pushes.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            self.wake(push.slot);
            let body = &mut self.bodies[push.slot];
            (0..2).for_each(|kind| body.lent[kind] += push.acc[kind]);
            (body.position, body.rotation) =
                (body.position + push.lead[0], rotation_from(push.lead[1]) * body.rotation);
            self.odometers[push.slot] += push.lead[0].norm() + push.lead[1].norm() * body.swing;
        }
        Ok(self.awake.iter().map(|&slot| (slot, self.bodies[slot].unheld_speeds())).collect())
    }

    /// After the rigid step: notes how far each body's speeds came from those that it would have had by itself.
    pub(super) fn note_supports(&mut self, unheld: Vec<(usize, [Vec3; 2])>) {
        for (slot, [speed, spin]) in unheld {
            let body = &mut self.bodies[slot];
            let is_held = self.contacts.holds(slot)
                || self.mechanism_of[slot].is_some()
                || self.world.volumes.at(slot).is_some_and(|(_, volume)| !volume.links.is_empty());
            let support = [body.speed - speed, body.spin - spin].map(|gain| gain * (f64::from(is_held) / self.step));
            (self.supports.0[slot], body.lent) = ([support, self.supports.0[slot][0]], Default::default());
        }
    }
}

impl Moved {
    pub fn new(island: Island, spares: &mut Spares) -> Self {
        let Island { swarm: Swarm { members, places, speeds, .. }, elastics, supports, brushes, .. } = island;
        members.iter().zip(elastics).for_each(|(member, elastic)| spares.keep(member, elastic));
        let members = members
            .into_iter()
            .filter(|member| member.is_dynamic)
            .map(|member| (member.handle, member.range, member.torn))
            .collect();
        let brushing = |(volumes, brush): ([Handle; 2], guests::Brush)| Brushing {
            volumes,
            point: brush.point,
            normal: -brush.normal,
            impulse: brush.impulse,
        };
        Self { places, speeds, supports, members, brushings: brushes.into_iter().map(brushing).collect() }
    }

    /// The first volume whose motion is not finite.
    pub fn blown_up(&self) -> Option<Handle> {
        let is_finite = |range: &Range<usize>| {
            self.places
                .0
                .iter()
                .chain(&self.speeds.0)
                .all(|axis| axis[range.clone()].iter().fold(true, |all, x| all & (x.abs() < 1e150)))
        };
        self.members.iter().find(|(_, range, _)| !is_finite(range)).map(|member| member.0)
    }

    pub fn commit(&self, world: &mut World) {
        let dt = world.settings.dt();
        for (handle, range, torn) in &self.members {
            let volume = &mut world.volumes[*handle];
            let (carrier, before) = (volume.carrier(), [volume.speed, volume.spin]);
            let vertices = volume.vertices_mut();
            let mut accs = std::mem::take(&mut vertices.accs);
            let (gain, rate) = (|own| self.speeds.get(range.start + own) - vertices.speed(&carrier, own), 1.0 / dt);
            (0..range.len()).into_par_iter().with_min_len(8192).map(|own| gain(own) * rate).collect_into_vec(&mut accs);
            vertices.accs = accs;
            let softness = &mut vertices.softness;
            softness.gas.take_if(|_| !torn.is_empty());
            softness.torn.clone_from(torn);
            softness.supports = range
                .clone()
                .take(if vertices.lattice.edges.is_empty() { 0 } else { self.supports.0[0].len() })
                .map(|index| self.supports.get(index))
                .collect();
            volume.move_vertices(|own| [self.places.get(range.start + own), self.speeds.get(range.start + own)]);
            (volume.acc.measured, volume.spin_acc.measured) =
                ((volume.speed - before[0]) / dt, (volume.spin - before[1]) / dt);
            volume.spin *= libm::exp(-volume.spin_damping * dt);
        }
    }
}
