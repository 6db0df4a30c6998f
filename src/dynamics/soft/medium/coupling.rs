//! Fits the steps of the media among those of their island. Before each of its own steps, the solver calls
//! `begin_medium_steps`, and after each `finish_medium_steps`.

use super::super::contact::response_between;
use super::super::rigid_proxy::may_enter;
use super::island::PendingStep;
use super::mobility::{free_inv_mass, split};
use super::obstacles::{Obstacles, RigidState};
use crate::collision::Response;
use crate::dynamics::island::IslandSolver;
use crate::geometry::Aabb;
use crate::pic::{Contact, Step};
use crate::world::{Handle, Switch};

/// However fast a medium is, it takes no more steps than this in a frame.
const MAX_STEPS_PER_FRAME: f64 = 64.0;

impl<'a> IslandSolver<'a> {
    /// The friction of a volume against the media of an island, or `None` if they pass through it.
    fn friction_against(&self, island: usize, other: Handle) -> Option<f64> {
        let friction = |own: Handle| match response_between(own, other, self.context.world) {
            Response::Solid(material) => Some(material.friction.kinetic),
            Response::Penalty(_) => Some(0.0),
            Response::None | Response::Sensor(_) => None,
        };
        self.soft.islands[island].particles.soft_bodies.iter().filter_map(|it| friction(it.handle)).reduce(f64::max)
    }

    /// `start` has the obstacles at the start of the step, if this is its end.
    fn obstacles(&mut self, medium: usize, reach: Aabb, length: f64, start: Option<&Obstacles<'a>>) -> Obstacles<'a> {
        let (world, island) = (self.context.world, self.soft.first_medium() + medium);
        let mut obstacles =
            Obstacles::new(reach, self.soft.media[medium].setup.cell, world.settings.is_on(Switch::Planar));
        if !world.settings.is_on(Switch::Collision) {
            return obstacles;
        }
        self.update_surroundings(island, reach);
        let near = self.soft.surroundings[island].near.iter();
        let near: Vec<(Handle, usize, f64)> = near
            .filter(|&&(handle, body)| may_enter(&world.volumes[handle], &self.bodies.list[body], &reach, length))
            .filter_map(|&(handle, body)| Some((handle, body, self.friction_against(island, handle)?)))
            .collect();
        let bodies: Vec<usize> = near.iter().map(|it| it.1).collect();
        let present = |&index: &usize| {
            let body = &self.bodies.list[index];
            let inv_mass = self.bodies.is_member(index).then(|| free_inv_mass(body));
            RigidState { pose: body.pose(), velocities: [body.velocity, body.angular_velocity], inv_mass }
        };
        let states =
            if start.is_some() { bodies.iter().map(present).collect() } else { self.predict_states(&bodies, length) };
        for ((handle, body, friction), mut state) in near.into_iter().zip(states) {
            state.velocities[0] += state.pose.rotation * world.components.surface_velocities.get_or_default(handle);
            obstacles.add_rigid((handle, &world.volumes[handle], body), state, friction, start);
        }
        for particles in self.soft.islands[..self.soft.first_medium()].iter().map(|island| &island.particles) {
            for soft_body in particles.soft_bodies.iter().filter(|it| !it.vertices.are_particles()) {
                if let Some(friction) = self.friction_against(island, soft_body.handle) {
                    obstacles.add_soft(particles, soft_body, friction, start);
                }
            }
        }
        obstacles
    }

    /// Notes the contacts for the events and for sleep, and wakes the bodies that they are with.
    fn record_medium_contacts(&mut self, medium: usize, obstacles: &Obstacles, contacts: &[Contact]) {
        for (&(other, body), contact) in obstacles.volumes.iter().zip(contacts) {
            let Some([point, normal]) = contact.touch else { continue };
            body.into_iter().for_each(|body| self.disturb(body));
            let index = self.soft.first_medium() + medium;
            let island = &mut self.soft.islands[index];
            let share = contact.impulse.xyz().norm() / island.particles.soft_bodies.len() as f64;
            for soft_body in &island.particles.soft_bodies {
                island.contacts.entry([soft_body.handle, other]).or_default().record(point, normal, share);
            }
        }
    }

    /// The length of this substep and the next, if the media may take both in one step. They may while they are alone
    /// among the scenery, since nothing then needs them in between. Calm ones may not, or they would never come to rest.
    fn double_substep(&self, steps_left: u32) -> Option<f64> {
        let (world, double) = (self.context.world, 2.0 * self.dt() / f64::from(self.context.world.settings.substeps));
        let is_alone = self.bodies.movers.is_empty() && self.soft.first_medium() == 0 && world.fields.is_empty();
        let starts_substep = f64::from(steps_left) * self.step > 0.5 * (double - self.step);
        let ends_in_frame = self.bodies.elapsed + double < self.dt() + 0.5 * self.step;
        let is_any_calm = self.soft.media.iter().any(|medium| medium.history.is_calm(&medium.setup));
        (is_alone && !is_any_calm && starts_substep && ends_in_frame).then_some(double)
    }

    /// Begins a step of each medium, unless they are within one. `steps_left` is the number of the island's own steps
    /// that remain in the substep. It grows if the media need shorter ones.
    pub fn begin_medium_steps(&mut self, steps_left: &mut u32) {
        if self.soft.media.first().is_none_or(|medium| medium.pending.is_some()) {
            return;
        }
        let (world, first) = (self.context.world, self.soft.first_medium());
        let mut longest = f64::INFINITY;
        for (medium, island) in self.soft.media.iter_mut().zip(&self.soft.islands[first..]) {
            medium.update_gravity(&island.particles, world);
            longest = longest.min(medium.history.max_step(&medium.setup));
        }
        let count =
            (f64::from(*steps_left) * self.step / longest.max(self.dt() / MAX_STEPS_PER_FRAME)).ceil().max(1.0) as u32;
        if count > *steps_left {
            *steps_left *= self.refine_step(count.div_ceil(*steps_left));
        }
        let length = self.double_substep(*steps_left).filter(|&double| double <= longest);
        let length = length.unwrap_or(f64::from((*steps_left / count).max(1)) * self.step);
        self.soft.medium_step_end = self.bodies.elapsed + length;
        for index in 0..self.soft.media.len() {
            let reach = self.soft.media[index].kick(&self.soft.islands[first + index].particles, world, length);
            let obstacles = self.obstacles(index, reach, length, None);
            let medium = &mut self.soft.media[index];
            let kick_time = medium.history.kick_time(length);
            let (step, contacts) =
                Step::begin(&medium.particles, &obstacles, &medium.setup, length, &mut medium.history);
            self.record_medium_contacts(index, &obstacles, &contacts);
            let reaction = |(&(_, body), contact): (&(Handle, Option<usize>), &Contact)| {
                let body = body.filter(|&body| self.bodies.is_member(body))?;
                Some((body, split(free_inv_mass(&self.bodies.list[body]) * contact.impulse / kick_time)))
            };
            let reactions = obstacles.volumes.iter().zip(&contacts).filter_map(reaction).collect();
            self.soft.media[index].pending = Some(PendingStep { step, reach, obstacles, reactions });
        }
    }

    /// Moves the particles of the media, if the island has reached the end of their step.
    pub fn finish_medium_steps(&mut self) {
        if self.bodies.elapsed + 0.5 * self.step < self.soft.medium_step_end {
            return;
        }
        for index in 0..self.soft.media.len() {
            let Some(PendingStep { step, reach, obstacles: start, .. }) = self.soft.media[index].pending.take() else {
                continue;
            };
            let obstacles = self.obstacles(index, reach, step.length, Some(&start));
            let medium = &mut self.soft.media[index];
            let contacts = step.finish(&mut medium.particles, &obstacles, &medium.setup, &mut medium.history);
            self.record_medium_contacts(index, &obstacles, &contacts);
            for (&(_, body), contact) in obstacles.volumes.iter().zip(&contacts) {
                if let Some(index) = body.filter(|&body| self.bodies.is_member(body)) {
                    let body = &mut self.bodies.list[index];
                    let [linear, angular] = split(free_inv_mass(body) * contact.impulse);
                    (body.velocity, body.angular_velocity) = (body.velocity + linear, body.angular_velocity + angular);
                }
            }
        }
    }

    /// Shows the fields where the particles of the media are now.
    pub fn store_media(&mut self) {
        let first = self.soft.first_medium();
        let pairs = self.soft.media.iter().zip(&mut self.soft.islands[first..]);
        pairs.for_each(|(medium, island)| medium.store(&mut island.particles));
    }
}
