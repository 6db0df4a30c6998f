//! The order of work within a step: soft volumes, half kick, drift, half kick. It is entered by
//! [`IslandSolver::advance`].

use super::half_step::HalfStep;
use super::island::{IslandSolver, Linkage};
use super::joints::Mechanism;
use super::tuning::{COUPLED_ROUNDS, MAX_JOINT_STEPS, MAX_STEPS, REFINE_STEP_OVERRUN, SETTLED_COUPLING_FRACTION};
use crate::base::interrupt::Interrupted;
use crate::base::parallel;
use smallvec::SmallVec;

impl IslandSolver<'_> {
    /// Makes the step `factor` times shorter, as far as [`MAX_STEPS`] allows. Returns the factor that it used.
    pub(super) fn refine_step(&mut self, factor: u32) -> u32 {
        let factor = factor.min(MAX_STEPS / (self.steps_per_substep * self.context.world.settings.substeps)).max(1);
        self.steps_per_substep *= factor;
        self.step /= f64::from(factor);
        let (bodies, step) = (&mut self.bodies, self.step);
        parallel::map_selected(&mut bodies.list, &bodies.members, |_, body| body.set_step(step));
        // The masses of damped bodies depend on the step.
        for mechanism in &mut self.linkage.mechanisms {
            if bodies.elapsed > 0.0 || mechanism.bodies().any(|body| !bodies.list[body].is_conservative()) {
                mechanism.refresh(&bodies.list);
            }
        }
        self.contacts.set_step(step);
        factor
    }

    /// Advances by one of the substeps that the script set with `dynamic`, in as many steps as that needs.
    pub fn advance(&mut self) -> Result<(), Interrupted> {
        let (mut steps_left, dt) = (self.steps_per_substep, self.dt());
        let is_moving = !(self.bodies.movers.is_empty() && self.soft.islands.is_empty());
        // An island that has disturbed a sleeping body will be solved again, so only its companions need go on.
        while steps_left > 0 && is_moving && (self.disturbed.is_empty() || self.sole_island.is_none()) {
            self.context.interrupt.check()?;
            self.begin_medium_steps(&mut steps_left);
            self.bodies.step = self.step;
            let free_velocities = self.step_soft()?;
            self.half_step(HalfStep::First);
            self.drift();
            self.linkage.accounts.iter_mut().for_each(|account| account.add_drift(&self.bodies.list));
            self.half_step(HalfStep::Second);
            self.record_supports(free_velocities);
            self.bodies.elapsed += self.step;
            self.finish_medium_steps();
            self.stats.body_steps += self.bodies.members.len() as u64;
            self.stats.mechanism_steps += self.linkage.mechanisms.len() as u64;
            steps_left -= 1;

            let (Linkage { mechanisms, step_rates, .. }, mut rate) = (&mut self.linkage, 0.0f64);
            for (mechanism, history) in mechanisms.iter_mut().zip(step_rates) {
                let own = mechanism.update_step_rate(&self.bodies.list);
                history.record(own);
                rate = rate.max(own.min(MAX_JOINT_STEPS / dt));
            }
            let time_left = dt - self.bodies.elapsed;
            if time_left > 0.5 * self.step {
                if rate * self.step > REFINE_STEP_OVERRUN {
                    steps_left *= self.refine_step((rate * self.step).ceil() as u32);
                }
                self.update_fast_pairs(time_left);
            }
        }
        if !self.context.world.fields.is_empty() {
            self.store_media();
        }
        self.held_charges.drain(..).for_each(|held| held.cancel_work(&mut self.bodies.list[held.body]));
        Ok(())
    }

    /// Applies half a step of all forces, and then lets joints and resting contacts correct the velocities.
    fn half_step(&mut self, half: HalfStep) {
        let Self { bodies, linkage: Linkage { springs, mechanisms, .. }, buoyant_bodies, contacts, .. } = self;
        let (members, bodies, step) = (&bodies.members, &mut bodies.list, self.step);
        buoyant_bodies.iter_mut().for_each(|buoyant| buoyant.compute_forces(&bodies[buoyant.body], half, step));
        springs.iter_mut().for_each(|spring| spring.compute_force(bodies, half));
        let has_contacts = !contacts.is_empty();
        if half == HalfStep::First && has_contacts {
            contacts.warm_start();
        }
        // The kick and the warm start share one pass over the bodies, unless other forces or limits must come between.
        let is_single_pass = buoyant_bodies.is_empty() && springs.is_empty() && !self.has_limits;
        parallel::map_selected(bodies, members, |member, body| {
            body.half_kick();
            if is_single_pass && has_contacts {
                contacts.apply_half_warm_start(member, body);
            }
        });
        if !is_single_pass {
            buoyant_bodies.iter().for_each(|buoyant| buoyant.apply_forces(&mut bodies[buoyant.body], step));
            springs.iter_mut().for_each(|spring| spring.apply_force(bodies, 0.5 * step));
            parallel::map_selected(bodies, members, |member, body| {
                body.clamp_velocities();
                contacts.apply_half_warm_start(member, body);
            });
        }

        let mut coupled = SmallVec::<[_; 2]>::new();
        for mechanism in mechanisms.iter_mut() {
            mechanism.begin_half_step(bodies, half, step);
            if has_contacts && mechanism.bodies().any(|body| contacts.has_contacts(body)) {
                mechanism.solve_velocities(bodies);
                coupled.push(mechanism);
            } else {
                mechanism.solve(bodies, half, step);
            }
        }
        let rounds = if coupled.is_empty() { usize::from(has_contacts) } else { COUPLED_ROUNDS };
        for round in 1..=rounds {
            match half {
                HalfStep::First => contacts.solve_biased(bodies, members),
                HalfStep::Second => contacts.relax(bodies, members, round == 1, coupled.is_empty()),
            }
            let is_settled = |mechanism: &&mut Mechanism| {
                let limit = |body: usize| SETTLED_COUPLING_FRACTION * bodies[body].acc.norm() * step;
                mechanism.bodies().all(|body| contacts.last_change(body, &bodies[body]) <= limit(body))
            };
            if round == rounds || coupled.iter().all(is_settled) {
                break;
            }
            coupled.iter_mut().for_each(|mechanism| mechanism.solve_velocities(bodies));
        }
        if half == HalfStep::Second && !coupled.is_empty() {
            contacts.accumulate_impulses();
        }
        coupled.iter_mut().for_each(|mechanism| mechanism.solve(bodies, half, step));
        drop(coupled);
        mechanisms.iter_mut().for_each(|mechanism| mechanism.end_half_step(half, step));
        if half == HalfStep::Second {
            buoyant_bodies.iter().for_each(|buoyant| buoyant.apply_implicit_drag(&mut bodies[buoyant.body]));
        }
        if self.has_limits {
            members.iter().for_each(|&member| bodies[member].clamp_velocities());
        }
    }
}
