//! What becomes of a pair at its time of impact, by `IslandSolver::handle_toi`.
//!
//! A solid pair is in one of two modes. A *swept* pair is kept apart by CCD alone, and a *resting* one by the contact
//! solver. Each time of impact is classified as one [`Encounter`], which gives the pair's next mode:
//!
//! | Encounter | What happens | Next mode |
//! |---|---|---|
//! | nothing approaches | the sweep resumes a little later | the same |
//! | a bounce | an impact with restitution | swept |
//! | a landing | an impact without it | resting |
//! | a crush | the bodies halt for the rest of the step | the same |
//!
//! Between steps, `contact_mode.rs` in `collision` moves a pair from one mode to the other without an impact.

use super::impact::{self, ImpactContact};
use crate::base::math::Vec3;
use crate::collision::{ContactMode, RawManifold, Response, bounce_threshold};
use crate::dynamics::island::IslandSolver;
use crate::dynamics::tuning::{
    MAX_BOUNCES, MAX_ELASTIC_BOUNCES, MAX_IMPACT_NEIGHBORS, MAX_INELASTIC_IMPACTS, MIN_APPROACH_SIZES_PER_STEP,
    MIN_THRESHOLD_APPROACH_FRACTION, TOI_RETRY_SIZE_FRACTION, TOI_RETRY_STEP_FRACTION,
};
use crate::world::ContactMaterial;

#[derive(Clone, Copy, PartialEq)]
enum Encounter {
    /// The sweep hit a hidden internal edge, or an angular velocity has changed since.
    NoApproach,
    Bounce,
    Landing,
    /// No impulse resolves it. Halting the bodies at least prevents tunnelling.
    Crush,
}

impl IslandSolver<'_> {
    /// The manifolds at which a pair touches at `time`, as contacts without friction or restitution.
    fn contacts_at(&self, index: usize, time: f64) -> impl Iterator<Item = ImpactContact> + use<> {
        let (bodies, slop) = (self.pairs.bodies_of(index), self.pairs[index].slop());
        let (manifolds, _) = self
            .pairs
            .query(index, &self.bodies.list)
            .find_manifolds(&self.motions(index, time).map(|motion| motion.pose), slop);
        manifolds.into_iter().map(move |manifold| ImpactContact {
            pair: index,
            bodies,
            manifold,
            approach_speed: 0.0,
            restitution_threshold: 0.0,
            restitution: 0.0,
            friction: 0.0,
            surface_velocity: Vec3::zeros(),
            impulse: 0.0,
        })
    }

    /// The contacts of a solid pair at `time`, with their friction. A contact gets restitution only if its rebound
    /// would be fast enough and it does not overlap deeply.
    fn impact_contacts(&self, index: usize, time: f64, may_bounce: bool) -> Vec<ImpactContact> {
        let (pair, [a, b]) = (&self.pairs[index], self.motions(index, time));
        let Response::Solid(material) = pair.response else { return Vec::new() };
        let with_restitution = |contact: ImpactContact| {
            let RawManifold { normal, points, .. } = &contact.manifold;
            let approach = points
                .iter()
                .map(|point| (a.velocity_at(point.position) - b.velocity_at(point.position)).dot(normal))
                .fold(0.0, f64::max);
            let restitution_threshold = bounce_threshold((a.acc - b.acc).dot(normal), self.step);
            let bounces = may_bounce
                && material.restitution * approach >= restitution_threshold
                && !pair.is_deep_penetration(contact.manifold.min_separation());
            ImpactContact {
                approach_speed: approach,
                restitution_threshold,
                friction: material.friction.kinetic,
                surface_velocity: pair.surface_velocity([a.pose.rotation, b.pose.rotation]),
                restitution: if bounces { material.restitution } else { 0.0 },
                ..contact
            }
        };
        self.contacts_at(index, time).map(with_restitution).collect()
    }

    /// Handles a pair at its time of impact. A pair that is not solid only records the touch.
    pub(super) fn handle_toi(&mut self, index: usize, time: f64) {
        let (own, step) = (self.pairs.bodies_of(index), self.step);
        let Response::Solid(material) = self.pairs[index].response else {
            let (contact, now) = (self.contacts_at(index, time).next(), self.time() + time);
            return contact.into_iter().for_each(|contact| {
                self.pairs.get_mut(index).record_touch(now, contact.center(), contact.manifold.normal, 0.0)
            });
        };
        if own.iter().any(|&body| self.bodies.list[body].is_asleep) {
            return own.into_iter().for_each(|body| self.disturb(body));
        }
        for body in own {
            let body = &mut self.bodies.list[body];
            if body.is_moving() {
                body.advance_to(time, step);
            }
        }
        let struck: Vec<usize> = own.into_iter().filter(|&body| self.bodies.is_member(body)).collect();
        let is_jammed = self.is_jammed(&struck, material);
        let mut contacts = self.impact_contacts(index, time, !is_jammed);
        let encounter = self.classify(index, &contacts, &struck);
        self.pairs.get_mut(index).mode = match encounter {
            Encounter::NoApproach => return self.retry_later(index, time),
            Encounter::Crush => {
                self.stats.halts += 1;
                return struck.into_iter().for_each(|body| self.bodies.list[body].halt(time, step));
            }
            Encounter::Bounce => ContactMode::Swept,
            Encounter::Landing => {
                struck.iter().for_each(|&body| self.bodies.list[body].inelastic_impact_count += 1);
                self.resting_mode(index, &contacts, material.restitution > 0.0 && !is_jammed)
            }
        };
        let struck = self.add_neighbors(index, time, encounter == Encounter::Bounce, is_jammed, &mut contacts, struck);
        match struck.iter().find(|&&body| !self.bodies.is_member(body)) {
            Some(&sleeper) => self.disturb(sleeper),
            None => self.resolve_impact(contacts, struck, time),
        }
    }

    /// Whether the `struck` bodies have had so many impacts that they must be in an inelastic collapse.
    fn is_jammed(&self, struck: &[usize], material: ContactMaterial) -> bool {
        let is_elastic =
            material.restitution >= 1.0 && struck.iter().all(|&body| self.linkage.mechanism_of(body).is_none());
        let limit = if is_elastic { MAX_ELASTIC_BOUNCES } else { MAX_BOUNCES };
        let mut bodies = struck.iter().map(|&body| &self.bodies.list[body]);
        bodies.any(|body| body.impact_count > limit || body.inelastic_impact_count > MAX_BOUNCES)
    }

    fn classify(&self, index: usize, contacts: &[ImpactContact], struck: &[usize]) -> Encounter {
        let min_approach = MIN_APPROACH_SIZES_PER_STEP * self.pairs[index].size / self.step;
        if contacts.iter().all(|contact| contact.approach_speed <= min_approach) {
            Encounter::NoApproach
        } else if contacts.iter().any(|contact| contact.restitution > 0.0) {
            Encounter::Bounce
        } else if struck.iter().any(|&body| self.bodies.list[body].inelastic_impact_count > MAX_INELASTIC_IMPACTS) {
            Encounter::Crush
        } else {
            Encounter::Landing
        }
    }

    fn retry_later(&mut self, index: usize, time: f64) {
        let [a, b] = self.pairs.bodies_of(index).map(|body| self.bodies.list[body].velocity);
        let delay = (TOI_RETRY_STEP_FRACTION * self.step)
            .min(TOI_RETRY_SIZE_FRACTION * self.pairs[index].size / (a - b).norm());
        self.stats.false_impacts += 1;
        if time + delay > time && time + delay < self.step {
            self.schedule_toi(index, time + delay);
        }
    }

    /// The mode of a pair that has landed on these contacts.
    fn resting_mode(&self, index: usize, contacts: &[ImpactContact], may_bounce: bool) -> ContactMode {
        let pair = &self.pairs[index];
        let deepest = contacts.iter().map(|contact| contact.manifold.min_separation()).fold(0.0, f64::min);
        let of_contact = |contact: &ImpactContact| {
            contact.restitution_threshold.max(MIN_THRESHOLD_APPROACH_FRACTION * contact.approach_speed)
        };
        let restitution_threshold = if may_bounce && !pair.is_deep_penetration(deepest) {
            contacts.iter().map(of_contact).fold(0.0, f64::max)
        } else {
            pair.inelastic_threshold(deepest, self.step)
        };
        ContactMode::Resting { restitution_threshold, is_watched: true }
    }

    /// Adds the neighbouring contacts that must be solved with an impact, and returns all the dynamic bodies that take
    /// part.
    ///
    /// These are the static bodies that are hit at the same moment, as in a flat landing across two floor tiles, and
    /// the supports that the struck bodies rest on without restitution. Other dynamic bodies count only where the
    /// result would otherwise be wrong: in a bounce, or in an inelastic collapse.
    fn add_neighbors(
        &self,
        struck_pair: usize,
        time: f64,
        bounces: bool,
        is_jammed: bool,
        contacts: &mut Vec<ImpactContact>,
        mut struck: Vec<usize>,
    ) -> Vec<usize> {
        let (mut seen, mut next) = (vec![struck_pair], 0);
        while let Some(&body) = struck.get(next) {
            next += 1;
            for &index in self.pairs.pairs_of(body) {
                let (pair, other) = (&self.pairs[index], self.pairs.other(index, body));
                let (Response::Solid(material), is_static) = (pair.response, !self.bodies.list[other].is_dynamic())
                else {
                    continue;
                };
                let is_support =
                    is_jammed || (pair.is_resting() && material.restitution == 0.0 && (bounces || is_static));
                if !(is_support || (is_static && !pair.is_resting()))
                    || seen.len() > MAX_IMPACT_NEIGHBORS
                    || seen.contains(&index)
                {
                    continue;
                }
                let known = contacts.len();
                if is_support {
                    contacts.extend(self.contacts_at(index, time));
                } else {
                    contacts.extend(
                        self.impact_contacts(index, time, true)
                            .into_iter()
                            .filter(|contact| contact.approach_speed > contact.restitution_threshold.max(0.0)),
                    );
                }
                if contacts.len() > known {
                    seen.push(index);
                    struck.extend((!is_static && !struck.contains(&other)).then_some(other));
                }
            }
        }
        struck
    }

    /// Solves an impact together with the mechanisms of the struck bodies, and sweeps all that it changed again.
    fn resolve_impact(&mut self, mut contacts: Vec<ImpactContact>, mut struck: Vec<usize>, time: f64) {
        let (direct, step, now) = (struck.len(), self.step, self.time() + time);
        let (linkage, bodies) = (&mut self.linkage, &mut self.bodies.list);
        let linked = distinct(struck.iter().filter_map(|&body| linkage.mechanism_of(body)));
        for body in linked.iter().flat_map(|&mechanism| linkage.mechanisms[mechanism].bodies()) {
            struck.extend((!struck[..direct].contains(&body)).then_some(body));
        }
        struck.iter().for_each(|&body| bodies[body].begin_impact(time, step));

        let accounts = distinct(struck.iter().filter_map(|&body| linkage.account_of(body)));
        let energies: Vec<f64> =
            accounts.iter().map(|&account| linkage.accounts[account].kinetic_energy(bodies)).collect();
        let excess: f64 = accounts.iter().map(|&account| linkage.accounts[account].error).sum();
        let (mut rest, mut next) = (linkage.mechanisms.iter_mut(), 0);
        let mut mechanisms: Vec<_> =
            linked.iter().filter_map(|&index| rest.nth(index - std::mem::replace(&mut next, index + 1))).collect();
        let repaid = impact::resolve(&mut contacts, &mut mechanisms, bodies, excess, step);
        for (&account, before) in accounts.iter().zip(energies) {
            let account = &mut linkage.accounts[account];
            account.add_work(account.kinetic_energy(bodies) - before);
            account.error *= 1.0 - repaid;
        }
        struck.iter().for_each(|&body| bodies[body].end_impact(step));
        self.stats.impacts += 1;

        for contact in contacts.iter().filter(|contact| contact.impulse > 0.0) {
            self.pairs.get_mut(contact.pair).record_touch(
                now,
                contact.center(),
                contact.manifold.normal,
                contact.impulse,
            );
        }
        for &body in &struck {
            self.extend_motion_bound(body, time);
            self.activate_pairs_of(body);
        }
        for pair in distinct(struck.iter().flat_map(|&body| self.pairs.pairs_of(body)).copied()) {
            self.mark_fast(pair, true);
            self.schedule_toi(pair, time);
        }
    }
}

/// The numbers in ascending order, without repeats.
fn distinct(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut numbers: Vec<usize> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
