//! Soft volumes that can act on each other in a frame, and so take their inner steps together.

mod pace;

use super::super::body::Body;
use super::super::buoyancy::Wader;
use super::super::springs::Half;
use super::cells::Cells;
use super::edges::Terms;
use super::elastic::{Elastic, Spares};
use super::facets::Facets;
use super::guests::{Brush, Guest, Push, Rigid, may_enter};
use super::solids::Solids;
use super::swarm::Swarm;
use super::ties::Ties;
use super::vectors::Vectors;
use super::{implicit, mutual_rule};
use crate::collision::Response;
use crate::interrupt::{Interrupt, Interrupted};
use crate::math::Vec3;
use crate::world::{Handle, Switch, World};
use pace::rod;
use smallvec::SmallVec;
use std::collections::BTreeMap;

#[derive(Clone, Copy)]
enum Kicks {
    Implicit,
    /// The parts of a step before and after the drift. Where nothing comes between two half kicks, they are one.
    Explicit([f64; 2]),
}

pub struct Island<'a> {
    pub swarm: Swarm<'a>,
    pub elastics: Vec<Elastic>,
    pub ties: Ties,
    /// The world, then beads and linked guests, and then the guests that are near in this step.
    bodies: Vec<Body>,
    guests: Vec<Guest<'a>>,
    linked: [usize; 2],
    waders: Vec<Wader<'a>>,
    cells: Vec<Cells>,
    solids: Solids,
    facets: Facets,
    /// The mass and the weight of all that hangs together.
    mass: f64,
    load: f64,
    /// In an implicit step: see [`implicit::kick`].
    pub supports: Vectors,
    /// For a member and another volume.
    pub brushes: BTreeMap<[Handle; 2], Brush>,
    are_forces_current: bool,
}

impl<'a> Island<'a> {
    /// Links may move the rigid `bodies` to where they hold.
    pub fn new(
        world: &'a World,
        volumes: &[Handle],
        links: &[Handle],
        rigid: &mut [Body],
        spares: &mut Spares,
    ) -> Self {
        let members = volumes
            .iter()
            .filter_map(|&handle| Some((handle, &world.volumes[handle], world.volumes[handle].vertices.as_deref()?)));
        let (mut swarm, mut bodies, mut guests) =
            (Swarm::new(members, &world.settings), vec![Body::new(None, &world.settings)], Vec::<Guest>::new());
        let is_planar = swarm.is_planar;
        let ties = Ties::new(links, world, &mut swarm, &mut bodies, |handle, bodies| {
            guests.iter().find(|guest| guest.handle == handle).map(|guest| guest.body).unwrap_or_else(|| {
                bodies.push(rigid[handle.slot as usize].clone());
                guests.push_mut(Guest::new(handle, &world.volumes[handle], bodies.len() - 1, is_planar)).body
            })
        });
        for guest in &guests {
            let (original, copy) = (&mut rigid[guest.handle.slot as usize], &bodies[guest.body]);
            (original.position, original.rotation) = (copy.position, copy.rotation);
        }
        let hanging = swarm
            .members
            .iter()
            .map(|member| member.volume)
            .chain(guests.iter().map(|guest| guest.volume))
            .filter(|volume| volume.is_dynamic());
        let (dt, length) =
            (world.settings.dt(), swarm.members.iter().map(|member| member.volume.shape.reach).fold(0.0, f64::max));
        // Without gravity it still has to bear being swung about.
        let pull = world.settings.gravity.norm().max(1e-3 * length / (dt * dt));
        let pushes = |volume: &crate::world::Volume| {
            volume.applied_force.norm() + volume.particulars().iter().map(|own| own.applied_force().norm()).sum::<f64>()
        };
        let (mass, load) = hanging.fold((0.0, 0.0), |(mass, load), volume| {
            (mass + volume.mass(), load + 3.0 * (volume.mass() * pull + pushes(volume)))
        });
        let most = Self::most_steps(&swarm) / dt;
        let elastics = swarm
            .members
            .iter()
            .map(|member| {
                spares.take(member).unwrap_or_else(|| Elastic::new(member, &swarm, rod(member, &swarm, load, most)))
            })
            .collect();

        let mut supports =
            Vectors::zeros(if swarm.members.iter().all(|member| member.vertices.lattice.edges.is_empty()) {
                0
            } else {
                swarm.count()
            });
        for member in &swarm.members {
            member
                .range
                .clone()
                .zip(&member.vertices.softness.supports)
                .for_each(|(index, &force)| supports.set(index, force));
        }
        let mut facets = Facets::default();
        facets.rules = swarm
            .members
            .iter()
            .map(|own| swarm.members.iter().map(|other| mutual_rule([own.handle, other.handle], world)).collect())
            .collect();
        let linked = [bodies.len(), guests.len()];
        Self {
            cells: Cells::all_in(&swarm),
            waders: Wader::all_in(&swarm, world),
            swarm,
            elastics,
            ties,
            bodies,
            guests,
            linked,
            solids: Solids::default(),
            facets,
            mass,
            load,
            supports,
            brushes: BTreeMap::new(),
            are_forces_current: false,
        }
    }

    pub fn linked_guests(&self) -> impl Iterator<Item = usize> {
        self.guests[..self.linked[1]].iter().map(|guest| guest.handle.slot as usize)
    }

    /// Copies the linked guests anew, and those that are near.
    fn invite(&mut self, world: &'a World, rigid: &Rigid, step: f64, inner_step: f64) {
        let Rigid { bodies, supports, .. } = rigid;
        self.bodies.truncate(self.linked[0]);
        self.guests.truncate(self.linked[1]);
        self.guests.iter_mut().for_each(|guest| guest.responses.clear());
        if world.settings.is_on(Switch::Collision) {
            let (places, speeds) = (self.swarm.places.extent(), self.swarm.speeds.extent());
            let thickness = self
                .swarm
                .members
                .iter()
                .map(|member| member.vertices.radius + member.vertices.lattice.spacing)
                .fold(0.0, f64::max);
            let room = places.grown(
                thickness
                    + 2.0
                        * (speeds.low.abs().sup(&speeds.high.abs()).norm() + world.settings.gravity.norm() * step)
                        * step,
            );
            let has_movers = self.swarm.members.iter().any(|member| member.is_dynamic);
            for (handle, volume) in rigid.near(&room).into_iter().filter_map(|slot| world.volumes.at(slot)) {
                let body = &bodies[handle.slot as usize];
                if (has_movers || body.is_dynamic()) && may_enter(volume, body, &room, step) {
                    let known = self.guests[..self.linked[1]].iter().position(|guest| guest.handle == handle);
                    if known.is_none() {
                        self.guests.push(Guest::new(handle, volume, self.bodies.len(), self.swarm.is_planar));
                        self.bodies.push(body.clone());
                    }
                    let index = known.unwrap_or(self.guests.len() - 1);
                    self.guests[index].meet(&self.swarm, world);
                }
            }
        }
        for guest in &mut self.guests {
            let slot = guest.handle.slot as usize;
            self.bodies[guest.body] = guest.copy(&bodies[slot], supports[slot], [step, inner_step]);
        }
        self.ties.refresh(&self.swarm, &mut self.bodies, world.settings.dt().min(8.0 * inner_step));
        self.solids.forget();
        self.facets.forget();
    }

    fn aim_skins(&mut self, world: &World, rigid: &[Body], step: f64) {
        for (elastic, member) in
            self.elastics.iter_mut().zip(&self.swarm.members).filter(|(_, member)| member.is_dynamic)
        {
            let Some(envelope) = &member.vertices.envelope else { continue };
            let poses: Vec<_> = envelope
                .bones
                .iter()
                .map(|&bone| world.exists(bone).then(|| rigid[bone.slot as usize].motion().after(0.5 * step).pose))
                .collect();
            for (own, (goal, index)) in elastic.goals.iter_mut().zip(member.range.clone()).enumerate() {
                *goal = envelope.goal(own, &poses).unwrap_or(self.swarm.places.get(index));
            }
            self.are_forces_current = false;
        }
    }

    fn update_forces(&mut self) {
        if !self.elastics.iter().all(Elastic::is_slack) || !self.are_forces_current {
            self.swarm.forces.clear();
        }
        self.add_forces();
    }

    fn add_forces(&mut self) {
        let Swarm { members, places, speeds, forces, .. } = &mut self.swarm;
        for (elastic, member) in self
            .elastics
            .iter()
            .zip(members.iter())
            .filter(|(elastic, member)| member.is_dynamic && !elastic.is_slack())
        {
            elastic.add_forces(member, Terms::All, places, speeds, forces);
        }
        self.are_forces_current = true;
    }

    /// Moves on by one step of the rigid solver, whose bodies are as that step begins. Returns what that does to them.
    pub fn step(
        &mut self,
        world: &'a World,
        rigid: &Rigid,
        step: f64,
        interrupt: &Interrupt,
    ) -> Result<Vec<Push>, Interrupted> {
        let (rate, is_implicit) = self.pace(world.settings.dt());
        let count = (rate * step - 1e-6).ceil().max(1.0);
        self.invite(world, rigid, step, step / count);
        self.aim_skins(world, rigid.bodies, step);
        if !self.are_forces_current && !is_implicit {
            self.update_forces();
        }
        let is_unhindered = !(is_implicit || self.meets_solids() || self.ties.has_joints() || self.swarm.has_limits())
            && self.waders.is_empty();
        let is_free = is_unhindered
            && self.cells.is_empty()
            && self.swarm.is_even()
            && self.facets.rules.iter().flatten().all(Option::is_none);
        for left in (1..=count as u32).rev() {
            interrupt.check()?;
            let (horizon, is_first) = (f64::from(left) * step / count, left == count as u32);
            let kicks = match (is_implicit, is_unhindered) {
                (true, _) => Kicks::Implicit,
                (_, false) => Kicks::Explicit([0.5; 2]),
                (_, true) => Kicks::Explicit([if is_first { 0.5 } else { 1.0 }, if left == 1 { 0.5 } else { 0.0 }]),
            };
            match kicks {
                Kicks::Explicit(kicks) if is_free => self.free_step(step / count, kicks),
                _ => self.inner_step(step / count, horizon, kicks),
            }
        }
        for (elastic, member) in
            self.elastics.iter_mut().zip(&mut self.swarm.members).filter(|(_, member)| member.is_dynamic)
        {
            self.are_forces_current &= !elastic.tear(member, &self.swarm.places);
        }
        let members = &self.swarm.members;
        let with_guests = self.guests.iter().flat_map(|guest| {
            members
                .iter()
                .zip(&guest.brushes)
                .take(guest.responses.len())
                .map(|(member, brush)| ([member.handle, guest.handle], *brush))
        });
        let mutual = std::mem::take(&mut self.facets.brushes)
            .into_iter()
            .map(|(pair, brush)| (pair.map(|member| members[member].handle), brush));
        for (pair, brush) in with_guests.chain(mutual).filter(|(_, brush)| brush.is_touching) {
            self.brushes.entry(pair).or_default().note(brush.point, brush.normal, brush.impulse);
        }
        Ok(self.guests.iter().filter_map(|guest| guest.push(&self.bodies, step)).collect())
    }

    fn meets_solids(&self) -> bool {
        self.guests.iter().flat_map(|guest| &guest.responses).any(|response| *response != Response::None)
    }

    /// `horizon` is the time that is left of the rigid solver's step.
    fn inner_step(&mut self, step: f64, horizon: f64, kicks: Kicks) {
        let meets_solids = self.meets_solids();
        let unheld = if let Kicks::Explicit([before, _]) = kicks {
            self.wade(Half::First, before * step);
            self.swarm.kick(before * step);
            None
        } else {
            self.wade(Half::Second, step);
            self.ties.hold_pins(&mut self.swarm, &self.bodies, Half::First, step);
            let gas = self
                .elastics
                .iter()
                .filter_map(|elastic| elastic.gas)
                .map(|gas| 4.0 * gas.pressure * libm::cbrt(gas.volume).powi(2))
                .sum::<f64>();
            implicit::kick(&mut self.swarm, &self.elastics, &self.supports, self.load + gas, step);
            self.are_forces_current = false;
            Some(self.swarm.speeds.clone())
        };
        self.cells.iter_mut().for_each(|cells| cells.before_drift(&mut self.swarm, step));
        self.after_kick(Half::First, step);
        let Self { swarm, guests, bodies, .. } = self;
        self.facets.before_drift(swarm, guests, bodies, step);
        if meets_solids {
            self.solids.before_drift(swarm, guests, bodies, step, horizon);
        }
        unheld.into_iter().for_each(|unheld| self.learn_supports(&unheld, step));
        let Self { swarm, guests, bodies, .. } = self;
        swarm.places.add_scaled(&swarm.speeds, step);
        guests.iter_mut().for_each(|guest| guest.drift(bodies, step));
        if let Kicks::Explicit([_, after]) = kicks {
            self.update_forces();
            if after > 0.0 {
                self.swarm.kick(after * step);
                self.wade(Half::Second, after * step);
            }
        }
        self.after_kick(Half::Second, step);
        if meets_solids {
            self.solids.after_kick(&mut self.swarm, &mut self.guests, &mut self.bodies);
        }
    }

    /// The same where only pins stand in the way of the vertices. Those take the common pass too, and are then put right.
    fn free_step(&mut self, step: f64, [before, after]: [f64; 2]) {
        let held: SmallVec<[_; 8]> = self.ties.held().map(|vertex| (vertex, self.swarm.places.get(vertex))).collect();
        self.swarm.leap(before * step, step);
        held.iter().for_each(|&(vertex, place)| self.swarm.places.set(vertex, place));
        self.after_kick(Half::First, step);
        let Self { swarm, guests, bodies, .. } = self;
        held.iter().for_each(|&(vertex, place)| swarm.places.set(vertex, place + swarm.speeds.get(vertex) * step));
        guests.iter_mut().for_each(|guest| guest.drift(bodies, step));
        self.add_forces();
        if after > 0.0 {
            self.swarm.kick(after * step);
        }
        self.after_kick(Half::Second, step);
    }

    fn wade(&mut self, half: Half, duration: f64) {
        self.waders.iter_mut().for_each(|wader| wader.kick(&mut self.swarm, half, duration));
    }

    fn after_kick(&mut self, half: Half, step: f64) {
        self.swarm.obey_limits();
        self.guests.iter_mut().for_each(|guest| guest.half_kick(&mut self.bodies));
        self.ties.solve(&mut self.swarm, &mut self.bodies, half, step);
    }

    /// Moves each support a little toward what was needed in this step. A vertex holds all the mass like a spring of its
    /// own mass / h², and learning any faster than their ratio would make that swing up.
    fn learn_supports(&mut self, unheld: &Vectors, step: f64) {
        for index in 0..self.swarm.count() {
            let (mass, old) = (self.swarm.masses[index], self.supports.get(index));
            let needed = (self.swarm.speeds.get(index) - unheld.get(index)) * (mass / step);
            let is_held = self.swarm.mobilities[index] > 0.0 && needed != Vec3::zeros();
            self.supports.set(index, if is_held { old.lerp(&needed, 0.3 * mass / self.mass) } else { Vec3::zeros() });
        }
    }
}
