//! Advances an island through one step of the rigid solver. The entry is [`SoftIsland::step`].
//!
//! An explicit inner step is velocity Verlet: a half kick, the constraints and contacts, a drift, new forces, and a
//! second half kick. An implicit one has a single whole kick before the drift.

use super::super::attachments::Attachments;
use super::super::edge_springs::ForceTerms;
use super::super::elastic::Elastic;
use super::super::fem::{Scene, Solids};
use super::super::implicit;
use super::super::inversion_guard::InversionGuard;
use super::super::particles::{Particles, SoftBodyView};
use super::super::rigid_proxy::{RigidProxy, RigidScene, SoftReaction, may_enter};
use super::super::tuning;
use super::super::vec3_array::Vec3Array;
use super::SoftIsland;
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::Vec3;
use crate::collision::Response;
use crate::dynamics::half_step::HalfStep;
use crate::geometry::Aabb;
use crate::world::World;
use smallvec::SmallVec;

/// How the velocities are integrated in an inner step.
#[derive(Clone, Copy)]
enum Kicks {
    Implicit,
    /// The fractions of a step that are kicked before and after the drift. Where nothing comes between the half kicks
    /// of two steps, they are merged into one.
    Explicit([f64; 2]),
    /// The same, in an island without contacts, joints or limits, where the first kick and the drift share one pass.
    Fused([f64; 2]),
}

impl<'a> SoftIsland<'a> {
    /// A box around all that its vertices can reach in one step of the rigid solver.
    pub fn reach(&self, world: &World, step: f64) -> Aabb {
        let thickness = |soft_body: &SoftBodyView| soft_body.vertices.radius + soft_body.vertices.lattice.spacing;
        let thickness = self.particles.soft_bodies.iter().map(thickness).fold(0.0, f64::max);
        let velocities = self.particles.velocities.aabb();
        let max_speed = velocities.min.abs().sup(&velocities.max.abs()).norm() + world.settings.gravity.norm() * step;
        self.particles.positions.aabb().grown(thickness + tuning::PROXY_TRAVEL_MARGIN * max_speed * step)
    }

    /// Makes fresh proxies of the linked rigid bodies, and of those that may be touched in this step.
    fn update_proxies(&mut self, world: &'a World, rigid: &RigidScene, step: f64, inner_step: f64) {
        let RigidScene { bodies, supports, surroundings, reach } = rigid;
        self.bodies.truncate(self.linked_counts[0]);
        self.proxies.truncate(self.linked_counts[1]);
        self.proxies.iter_mut().for_each(|proxy| proxy.responses.clear());
        let has_dynamic = self.particles.soft_bodies.iter().any(|soft_body| soft_body.is_dynamic);
        for &(handle, original) in &surroundings.near {
            let (volume, body) = (&world.volumes[handle], &bodies[original]);
            if (has_dynamic || body.is_dynamic()) && reach.is_some_and(|reach| may_enter(volume, body, &reach, step)) {
                let known = self.proxies[..self.linked_counts[1]].iter().position(|proxy| proxy.handle == handle);
                if known.is_none() {
                    self.proxies.push(RigidProxy::new(
                        handle,
                        volume,
                        [original, self.bodies.len()],
                        self.particles.is_planar,
                    ));
                    self.bodies.push(body.clone());
                }
                let index = known.unwrap_or(self.proxies.len() - 1);
                self.proxies[index].set_responses(&self.particles, world);
            }
        }
        for proxy in &mut self.proxies {
            let support = supports.get(proxy.original).copied().unwrap_or_default();
            self.bodies[proxy.body] = proxy.copy_body(&bodies[proxy.original], support, [step, inner_step]);
        }
        self.attachments.refresh(
            &self.particles,
            &mut self.bodies,
            world.settings.dt().min(tuning::JOINT_RESPONSE_STEPS * inner_step),
        );
        self.rigid_contacts.invalidate();
        self.triangle_contacts.invalidate();
    }

    /// Moves the targets of each skin to where its bones will be in the middle of the step.
    fn update_skin_targets(&mut self, rigid: &RigidScene, step: f64) {
        for (elastic, soft_body) in
            self.elastics.iter_mut().zip(&self.particles.soft_bodies).filter(|(_, soft_body)| soft_body.is_dynamic)
        {
            let Some(skinning) = &soft_body.vertices.skinning else { continue };
            let poses: Vec<_> = skinning
                .bones
                .iter()
                .map(|bone| Some(rigid.bodies[*rigid.surroundings.attached.get(bone)?].motion().after(0.5 * step).pose))
                .collect();
            for (local_index, (target, index)) in
                elastic.skin_targets.iter_mut().zip(soft_body.range.clone()).enumerate()
            {
                *target = skinning.target(local_index, &poses).unwrap_or(self.particles.positions.get(index));
            }
            self.are_forces_current = false;
        }
    }

    fn update_forces(&mut self) {
        if !self.elastics.iter().all(Elastic::is_inert) || !self.are_forces_current || self.solids.has_soft() {
            self.particles.forces.clear();
        }
        self.add_forces();
    }

    fn with_solids(&mut self, work: impl FnOnce(&mut Solids, Scene, &mut Attachments)) {
        let Self { particles, proxies, bodies, triangle_contacts: triangles, .. } = self;
        work(&mut self.solids, Scene { particles, proxies, bodies, triangles }, &mut self.attachments);
    }

    fn add_forces(&mut self) {
        self.solids.add_forces(&mut self.particles);
        let Particles { soft_bodies, positions, velocities, forces, .. } = &mut self.particles;
        for (elastic, soft_body) in self
            .elastics
            .iter()
            .zip(soft_bodies.iter())
            .filter(|(elastic, soft_body)| soft_body.is_dynamic && !elastic.is_inert())
        {
            elastic.add_forces(soft_body, ForceTerms::All, positions, velocities, forces);
        }
        self.inversion_guards.iter().for_each(|guard| guard.add_forces(&mut self.particles));
        self.are_forces_current = true;
    }

    /// Advances by one step of the rigid solver, whose bodies are given as they are at its start. Returns what the
    /// island did to those bodies.
    pub fn step(
        &mut self,
        world: &'a World,
        rigid: &RigidScene,
        step: f64,
        interrupt: &Interrupt,
    ) -> Result<Vec<SoftReaction>, Interrupted> {
        if self.solids.has_stiff() {
            self.update_proxies(world, rigid, step, step);
            self.with_solids(|solids, scene, _| solids.expect_impacts(&scene, step, world.settings.dt()));
        }
        let (rate, is_implicit) = self.step_rate(world.settings.dt());
        let rates =
            [rate, if is_implicit { rate } else { Self::max_explicit_steps(&self.particles) / world.settings.dt() }];
        let rate = InversionGuard::begin_step(&mut self.inversion_guards, &self.particles, (world, rigid), step, rates);
        let count = (rate * step - tuning::STEP_COUNT_TOLERANCE).ceil().max(1.0);
        self.update_proxies(world, rigid, step, step / count);
        self.update_skin_targets(rigid, step);
        self.solids.set_explicit_step(&self.particles, step / count);
        if !self.are_forces_current && !is_implicit {
            self.update_forces();
        }
        let can_merge_kicks =
            !(is_implicit || self.has_rigid_contacts() || self.attachments.has_joints() || self.particles.has_limits())
                && self.buoyancies.is_empty()
                && !self.solids.has_stiff();
        let can_fuse = can_merge_kicks
            && self.inversion_guards.is_empty()
            && self.particles.is_uniform()
            && !self.triangle_contacts.has_soft_pairs();
        for left in (1..=count as u32).rev() {
            interrupt.check()?;
            let (horizon, is_first) = (f64::from(left) * step / count, left == count as u32);
            let merged = [if is_first { 0.5 } else { 1.0 }, if left == 1 { 0.5 } else { 0.0 }];
            let kicks = match () {
                _ if is_implicit => Kicks::Implicit,
                _ if can_fuse => Kicks::Fused(merged),
                _ => Kicks::Explicit(if can_merge_kicks { merged } else { [0.5; 2] }),
            };
            self.inner_step(step / count, horizon, kicks);
        }
        for (elastic, soft_body) in
            self.elastics.iter_mut().zip(&mut self.particles.soft_bodies).filter(|(_, soft_body)| soft_body.is_dynamic)
        {
            self.are_forces_current &= !elastic.tear(soft_body, &self.particles.positions);
        }
        let soft_bodies = &self.particles.soft_bodies;
        let with_proxies = self.proxies.iter().flat_map(|proxy| {
            soft_bodies
                .iter()
                .zip(&proxy.contacts)
                .take(proxy.responses.len())
                .map(|(soft_body, contact)| ([soft_body.handle, proxy.handle], *contact))
        });
        let mutual = std::mem::take(&mut self.triangle_contacts.contacts)
            .into_iter()
            .map(|(pair, contact)| (pair.map(|soft_body| soft_bodies[soft_body].handle), contact));
        for (pair, contact) in with_proxies.chain(mutual).filter(|(_, contact)| contact.is_touching) {
            self.contacts.entry(pair).or_default().record(contact.point, contact.normal, contact.impulse);
        }
        Ok(self.proxies.iter().filter_map(|proxy| proxy.reaction(&self.bodies, step)).collect())
    }

    fn has_rigid_contacts(&self) -> bool {
        self.proxies.iter().flat_map(|proxy| &proxy.responses).any(|response| *response != Response::None)
    }

    /// Takes one inner step. `horizon` is the time that remains of the rigid solver's step.
    fn inner_step(&mut self, step: f64, horizon: f64, kicks: Kicks) {
        let has_rigid_contacts = self.has_rigid_contacts();
        if self.solids.has_stiff() {
            self.with_solids(|solids, scene, _| solids.begin_step(scene, step));
        }
        match kicks {
            Kicks::Fused([before, _]) => self.kick_and_drift(before * step, step),
            Kicks::Explicit([before, _]) => {
                self.apply_buoyancy(HalfStep::First, before * step);
                self.particles.kick(before * step);
                self.constrain(step, horizon);
                self.particles.positions.add_scaled(&self.particles.velocities, step);
            }
            Kicks::Implicit => {
                self.kick_implicitly(step);
                let unconstrained = self.particles.velocities.clone();
                self.constrain(step, horizon);
                self.update_supports(&unconstrained, step);
                self.particles.positions.add_scaled(&self.particles.velocities, step);
            }
        }
        self.proxies.iter_mut().for_each(|proxy| proxy.drift(&mut self.bodies, step));
        if let Kicks::Explicit([_, after]) | Kicks::Fused([_, after]) = kicks {
            // The fused pass has already cleared the forces.
            if matches!(kicks, Kicks::Fused(_)) {
                self.add_forces()
            } else {
                self.update_forces()
            }
            if after > 0.0 {
                self.particles.kick(after * step);
                self.apply_buoyancy(HalfStep::Second, after * step);
            }
        }
        self.after_kick(HalfStep::Second, step);
        if matches!(kicks, Kicks::Explicit([_, after]) if after > 0.0) {
            self.triangle_contacts.after_kick(&mut self.particles, &mut self.proxies, &mut self.bodies, step);
        }
        if has_rigid_contacts {
            self.rigid_contacts.after_kick(&mut self.particles, &mut self.proxies, &mut self.bodies);
        }
    }

    fn kick_implicitly(&mut self, step: f64) {
        self.apply_buoyancy(HalfStep::Second, step);
        self.solids.kick_soft(&mut self.particles, step);
        self.attachments.prescribe_velocities(&mut self.particles, &self.bodies, HalfStep::First, step);
        let gases = self.elastics.iter().filter_map(|elastic| elastic.gas);
        let gas = gases.map(|gas| tuning::GAS_LOAD_FACTOR * gas.pressure * libm::cbrt(gas.volume).powi(2)).sum::<f64>();
        implicit::kick(&mut self.particles, &self.elastics, &self.supports, self.load + gas, step);
        self.are_forces_current = false;
    }

    /// Corrects the velocities, so that the coming drift respects the attachments and the contacts.
    fn constrain(&mut self, step: f64, horizon: f64) {
        self.inversion_guards.iter_mut().for_each(|guard| guard.before_drift(&mut self.particles, step));
        self.after_kick(HalfStep::First, step);
        let has_rigid_contacts = self.has_rigid_contacts();
        let Self { particles, proxies, bodies, .. } = self;
        let has_dynamic_proxy = proxies.iter().any(|proxy| bodies[proxy.body].is_dynamic());
        let may_be_moved = has_rigid_contacts && (has_dynamic_proxy || self.triangle_contacts.has_soft_pairs());
        self.rigid_contacts.begin_step(particles, may_be_moved);
        self.triangle_contacts.before_drift(particles, proxies, bodies, step);
        if has_rigid_contacts {
            self.rigid_contacts.before_drift(particles, proxies, bodies, step, horizon);
        }
    }

    /// Moves all vertices in one pass, and then corrects those with prescribed velocities.
    fn kick_and_drift(&mut self, kick: f64, step: f64) {
        let with_position = |vertex| (vertex, self.particles.positions.get(vertex));
        let prescribed: SmallVec<[_; 8]> = self.attachments.prescribed_vertices().map(with_position).collect();
        self.particles.kick_and_drift(kick, step);
        prescribed.iter().for_each(|&(vertex, position)| self.particles.positions.set(vertex, position));
        self.after_kick(HalfStep::First, step);
        for (vertex, position) in prescribed {
            self.particles.positions.set(vertex, position + self.particles.velocities.get(vertex) * step);
        }
    }

    fn apply_buoyancy(&mut self, half: HalfStep, duration: f64) {
        self.buoyancies.iter_mut().for_each(|buoyancy| buoyancy.kick(&mut self.particles, half, duration));
    }

    /// Applies the speed limits, gives the proxies their half kick, and solves the attachments.
    fn after_kick(&mut self, half: HalfStep, step: f64) {
        self.particles.apply_speed_limits();
        self.proxies.iter_mut().for_each(|proxy| proxy.half_kick(&mut self.bodies));
        let linked_count = self.linked_counts[1];
        self.with_solids(|solids, scene, attachments| match half {
            _ if !solids.has_stiff() => attachments.solve(scene.particles, scene.bodies, half, step),
            HalfStep::First => solids.kick(scene, attachments, linked_count, step),
            HalfStep::Second => solids.end_step(scene, attachments, step),
        });
    }

    /// Moves each support force a little toward the force that was needed in this step. In a step of length h, a vertex
    /// of mass m holds the island's whole mass M like a spring of stiffness m/h², so a rate above m/M would oscillate.
    fn update_supports(&mut self, unconstrained: &Vec3Array, step: f64) {
        for index in 0..self.particles.count() {
            let (mass, old) = (self.particles.masses[index], self.supports.get(index));
            let needed = (self.particles.velocities.get(index) - unconstrained.get(index)) * (mass / step);
            let is_constrained = !self.solids.is_stiff_at(index)
                && self.particles.contact_inv_masses[index] > 0.0
                && needed != Vec3::zeros();
            self.supports.set(
                index,
                if is_constrained {
                    old.lerp(&needed, tuning::SUPPORT_LEARNING_RATE * mass / self.mass)
                } else {
                    Vec3::zeros()
                },
            );
        }
    }
}
