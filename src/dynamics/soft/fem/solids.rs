//! [`Solids`]: the elastic solids of an island, and the order of work in their steps.

use super::super::attachments::Attachments;
use super::super::particles::Particles;
use super::contacts::{Contact, Other, Scene};
use super::joints::Joints;
use super::solid::Solid;
use super::stiff::StiffSolid;
use super::{lead, tuning};
use crate::base::math::Vec3;
use crate::dynamics::half_step::HalfStep;
use crate::world::{Continuum, StepMemory, VelocityLead};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Solids {
    soft: Vec<Solid>,
    /// The first of them keeps what is remembered of contacts and of rigid bodies, for all.
    stiff: Vec<StiffSolid>,
    joints: Joints,
    /// The dynamic proxies that the stiff solids have acted on in this step, with their velocities in its middle.
    pushed: BTreeMap<usize, [Vec3; 2]>,
}

impl Solids {
    pub fn new(particles: &mut Particles, attachments: &Attachments, dt: f64) -> Self {
        let mut solids = Self::default();
        for index in 0..particles.soft_bodies.len() {
            let Some(mut solid) = Solid::new(index, particles, &attachments.anchored) else { continue };
            particles.soft_bodies[index].is_stiff = solid.is_stiff(dt);
            if solid.is_stiff(dt) {
                solids.stiff.push(StiffSolid::new(solid, particles));
            } else {
                solid.continuum.memory = StepMemory::default();
                solids.soft.push(solid);
            }
        }
        solids
    }

    pub fn has_soft(&self) -> bool {
        !self.soft.is_empty()
    }

    pub fn has_stiff(&self) -> bool {
        !self.stiff.is_empty()
    }

    pub fn is_stiff_at(&self, vertex: usize) -> bool {
        self.stiff.iter().any(|stiff| stiff.solid.range.contains(&vertex))
    }

    /// The steps per second that they need.
    pub fn step_rate(&self, dt: f64) -> f64 {
        let implicit =
            |it: &StiffSolid| tuning::IMPLICIT_STEPS[usize::from(it.solid.continuum.memory.impact_time > 0.0)] / dt;
        let explicit = self.soft.iter().map(|solid| solid.explicit_rate.max(tuning::IMPLICIT_STEPS[1] / dt));
        explicit.chain(self.stiff.iter().map(implicit)).fold(0.0, f64::max)
    }

    /// Asks for short steps if a stiff solid spins fast or is to be struck within `duration`, until a frame after that.
    pub fn expect_impacts(&mut self, scene: &Scene, duration: f64, dt: f64) {
        for stiff in &mut self.stiff {
            if scene.particles.soft_bodies[stiff.solid.soft_index].volume.angular_velocity.norm() * dt
                > tuning::FAST_SPIN
            {
                stiff.solid.continuum.memory.impact_time = dt;
            }
        }
        for stiff in self.stiff.iter_mut().filter(|it| it.solid.explicit_rate * dt < tuning::MAX_FOLLOWED_IMPACT_STEPS)
        {
            let (particles, mut contacts) = (&*scene.particles, Vec::new());
            scene.find_node_contacts(stiff, duration, &mut contacts);
            let mass = particles.soft_bodies[stiff.solid.soft_index].volume.mass();
            let velocity = particles.mean(&particles.velocities, stiff.solid.range.clone(), mass);
            let min_speed = tuning::MIN_IMPACT_SPEED * stiff.solid.continuum.cell / dt
                + particles.accs.get(stiff.solid.range.start).norm() * dt;
            if contacts.iter().any(|contact| contact.is_impact(scene, velocity, min_speed, duration)) {
                stiff.solid.continuum.memory.impact_time = duration + 0.99 * dt;
            }
        }
    }

    pub fn set_explicit_step(&mut self, particles: &Particles, step: f64) {
        self.soft.iter_mut().for_each(|solid| solid.set_step(particles, step, -step));
    }

    /// Adds the forces of the soft solids, at the present positions.
    pub fn add_forces(&mut self, particles: &mut Particles) {
        for solid in &mut self.soft {
            solid.evaluate(particles, 0.0, true);
            solid.state.end_step();
            solid.range.clone().enumerate().for_each(|(node, index)| particles.forces.add(index, solid.force(node)));
        }
    }

    /// Gives the soft solids a whole kick of their forces, in an island whose springs take implicit steps.
    pub fn kick_soft(&mut self, particles: &mut Particles, step: f64) {
        particles.forces.clear();
        self.add_forces(particles);
        for index in self.soft.iter().flat_map(|solid| solid.range.clone()) {
            let force = particles.project_planar(particles.forces.get(index));
            particles.velocities.add(index, force * (step * particles.inv_masses[index]));
        }
    }

    fn memory(&mut self) -> &mut StepMemory {
        &mut self.stiff[0].solid.continuum.memory
    }

    /// This and the next two methods are for an island that has stiff solids. It comes before the first half kick.
    pub fn begin_step(&mut self, scene: Scene, step: f64) {
        for stiff in &mut self.stiff {
            stiff.begin_step(scene.particles, step);
            stiff.solid.continuum.memory.impact_time -= step;
        }
        for proxy in &*scene.proxies {
            let Some([linear, angular]) = self.memory().rigid_leads.get(&proxy.handle) else { continue };
            let body = &mut scene.bodies[proxy.body];
            if body.is_dynamic() {
                body.velocity = lead::withdraw(linear, 0, body.velocity, step);
                body.angular_velocity = lead::withdraw(angular, 0, body.angular_velocity, step);
            }
        }
    }

    /// Sweeps over the contacts and the links until the velocities settle. `is_first` says whether the links are yet to
    /// have their first sweep in this half of the step.
    fn relax(
        &mut self,
        scene: &mut Scene,
        attachments: &mut Attachments,
        contacts: &mut [Contact],
        when: (HalfStep, f64),
        is_first: bool,
    ) {
        let tolerance = self.stiff.iter().map(StiffSolid::speed_tolerance).fold(f64::INFINITY, f64::min);
        contacts.iter_mut().for_each(|contact| contact.update_mobility(scene, &self.stiff));
        let contact_sweeps =
            (tuning::CONTACT_WORK / (contacts.len() + 1)).clamp(tuning::MIN_SWEEPS, tuning::MAX_SWEEPS);
        let mut last_square = 0.0;
        for sweep in 0..tuning::MAX_SWEEPS {
            let mut change = 0.0f64;
            if sweep < contact_sweeps {
                // Gauss–Seidel alone would not carry a heavy load. This makes conjugate gradients of it (Silcowitz-Hansen,
                // Niebe and Erleben 2010, "A nonsmooth nonlinear conjugate gradient method for interactive contact force
                // problems").
                let square: f64 = contacts.iter().map(|contact| contact.last_change.norm_squared()).sum();
                let fraction = if sweep > 1 && square < last_square { square / last_square } else { 0.0 };
                last_square = square;
                contacts.iter_mut().for_each(|contact| contact.extrapolate(scene, &mut self.stiff, fraction));
                change = contacts.iter_mut().map(|contact| contact.relax(scene, &mut self.stiff)).fold(0.0, f64::max);
            }
            if attachments.has_joints() {
                let momentum = if sweep < tuning::FIRST_HEAVY_SWEEP { 0.0 } else { tuning::JOINT_MOMENTUM };
                let momentum = (sweep > 0 || !is_first).then_some(momentum);
                change = change.max(self.joints.sweep(attachments, scene, &mut self.stiff, when, momentum));
            }
            if change <= tolerance {
                break;
            }
        }
    }

    /// Solves the stiff solids, their contacts and all links for the velocities of the coming drift. The first
    /// `linked_count` proxies are those that links end on.
    pub fn kick(&mut self, mut scene: Scene, attachments: &mut Attachments, linked_count: usize, step: f64) {
        let (scene, half, mut contacts) = (&mut scene, HalfStep::First, Vec::new());
        attachments.prescribe_velocities(scene.particles, scene.bodies, half, step);
        for stiff in &mut self.stiff {
            stiff.begin_kick(scene.particles);
            scene.find_node_contacts(stiff, step, &mut contacts);
        }
        scene.find_facet_contacts(step, &mut contacts);
        contacts.iter_mut().for_each(|contact| contact.aim(scene, step));
        let known = std::mem::take(&mut self.memory().contact_forces);
        for contact in &mut contacts {
            let force = known.get(&contact.key).copied().unwrap_or_default();
            contact.warm_start(scene, &mut self.stiff, force * step);
        }
        attachments.gather(scene.particles, scene.bodies);
        self.joints = Joints::new(attachments, scene, &self.stiff);
        self.joints.begin(attachments, scene, &mut self.stiff, half, step);
        for round in 0..tuning::MAX_ROUNDS {
            self.relax(scene, attachments, &mut contacts, (half, step), round == 0);
            let unsettled =
                self.stiff.iter_mut().map(|it| usize::from(!it.end_round(scene.particles, round))).sum::<usize>();
            if unsettled == 0 {
                break;
            }
            self.joints.measure_again(&self.stiff);
        }
        self.joints.end(attachments, scene, &mut self.stiff, half, step);
        self.stiff.iter_mut().for_each(|stiff| stiff.end_kick(scene.particles));
        attachments.prescribe_velocities(scene.particles, scene.bodies, half, step);

        contacts.retain(|contact| contact.impulse != Vec3::zeros());
        contacts.iter().for_each(|contact| contact.record(scene));
        self.memory().contact_forces = contacts.iter().map(|contact| (contact.key, contact.impulse / step)).collect();
        let touched =
            contacts.iter().filter_map(|it| if let Other::Proxy(index) = it.other { Some(index) } else { None });
        let pushed = (0..linked_count).chain(touched).map(|index| (index, &scene.bodies[scene.proxies[index].body]));
        let dynamic = pushed.filter(|(_, body)| body.is_dynamic());
        self.pushed = dynamic.map(|(index, body)| (index, [body.velocity, body.angular_velocity])).collect();
    }

    /// Solves the links after the closing half kick, and leaves the velocities that a script should read.
    pub fn end_step(&mut self, mut scene: Scene, attachments: &mut Attachments, step: f64) {
        let (scene, half) = (&mut scene, HalfStep::Second);
        attachments.prescribe_velocities(scene.particles, scene.bodies, half, step);
        self.stiff.iter_mut().for_each(|stiff| stiff.report_velocities(scene.particles));
        if attachments.has_joints() {
            attachments.gather(scene.particles, scene.bodies);
            self.joints.begin(attachments, scene, &mut self.stiff, half, step);
            self.relax(scene, attachments, &mut [], (half, step), true);
            self.joints.end(attachments, scene, &mut self.stiff, half, step);
        }
        self.stiff.iter_mut().for_each(|stiff| stiff.end_step(scene.particles));
        let mut known = std::mem::take(&mut self.memory().rigid_leads);
        for (index, middle) in std::mem::take(&mut self.pushed) {
            let (handle, body) = (scene.proxies[index].handle, &mut scene.bodies[scene.proxies[index].body]);
            let first = |velocity| VelocityLead { velocities: vec![velocity], step, ..VelocityLead::default() };
            let mut leads = known.remove(&handle).unwrap_or_else(|| middle.map(first));
            for (kind, velocity) in [&mut body.velocity, &mut body.angular_velocity].into_iter().enumerate() {
                let reported = lead::report(&mut leads[kind], vec![middle[kind]], &|_| 1.0, step)[0];
                leads[kind].offsets = vec![(reported - std::mem::replace(velocity, reported)) / step];
            }
            self.memory().rigid_leads.insert(handle, leads);
        }
    }

    /// What each solid keeps for the next frame, with the index of its soft body.
    pub fn into_continua(self) -> impl Iterator<Item = (usize, Continuum)> {
        let all = self.soft.into_iter().chain(self.stiff.into_iter().map(|stiff| stiff.solid));
        all.map(|solid| (solid.soft_index, solid.into_continuum()))
    }
}
