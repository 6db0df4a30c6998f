//! [`IslandSolver::finish`] ends a plan's frame.

use super::result::{BodyResult, IslandResult};
use super::solver::{IslandSolver, Linkage};
use crate::collision::ReturnedPairs;
use crate::dynamics::joints::{LinkReport, SpringLink};
use crate::world::{SleepState, Switch};

impl IslandSolver<'_> {
    /// Stores the contact impulses for the next warm start, and decides which bodies sleep.
    pub fn finish(mut self) -> (IslandResult, ReturnedPairs) {
        let solved_pairs = self.contacts.solved_pairs();
        self.store_contact_impulses(&solved_pairs);
        self.fast_pairs.iter().for_each(|&pair| self.pairs.set_cached_separation(pair, None));
        let result_of = |&member: &usize| {
            let body = &self.bodies.list[member];
            BodyResult {
                slot: self.bodies.slots[member],
                pose: body.pose(),
                angle: body.angle,
                velocity: body.velocity,
                angular_velocity: body.angular_velocity,
                sleep: SleepState::default(),
                travel: self.bodies.motion_bounds[member]
                    - self.context.collisions.motion_bound(self.bodies.slots[member]),
            }
        };
        let mut result = IslandResult {
            bodies: crate::base::parallel::map(&self.bodies.members, result_of),
            ..IslandResult::default()
        };
        self.report_links(&mut result);
        self.close_accounts(&mut result.histories);
        self.finish_soft(&mut result);
        if self.context.world.settings.is_on(Switch::Sleep) {
            self.fall_asleep(&mut result);
        }
        let Self { pairs, pair_flags, contacts, disturbed, stats, context, .. } = self;
        context.contact_solvers.put_back(contacts);
        let returned = pairs.finish(|pair| pair_flags[pair].is_close || pair_flags[pair].is_fast);
        (IslandResult { disturbed, stats, ..result }, returned)
    }

    fn report_links(&mut self, result: &mut IslandResult) {
        let (Linkage { springs, mechanisms, step_rates, .. }, bodies) = (&mut self.linkage, &self.bodies);
        let report = |spring: &SpringLink| {
            (bodies.slots[spring.first_body()], LinkReport::of_impulse(spring.link, spring.impulse))
        };
        result.links.extend(springs.iter().map(report));
        for (mechanism, history) in mechanisms.iter().zip(step_rates) {
            let Some(first) = mechanism.bodies().next() else { continue };
            result.links.extend(mechanism.reports(&bodies.list).map(|report| (bodies.slots[first], report)));
            self.stats.newton_rounds += mechanism.work.newton_rounds;
            self.stats.projections += mechanism.work.projections;
            history.end_frame(mechanism.bodies().any(|body| self.contacts.has_contacts(body)));
            result.histories.step_rates.push(bodies.volume(first).0, *history);
        }
    }
}
