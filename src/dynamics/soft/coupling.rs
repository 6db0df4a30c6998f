//! Couples the soft islands to the rigid bodies of the island that they are in.
//!
//! Once a frame, the island's solver calls `build_soft_islands`. In each of its steps it calls `step_soft`, then steps
//! the rigid bodies, and then calls `record_supports`.

use super::elastic::ElasticCache;
use super::groups::SoftGroup;
use super::island::SoftIsland;
use super::medium::{MediumIsland, is_moving_medium};
use super::outcome::SoftOutcome;
use super::rigid_proxy::{RigidScene, max_travel};
use super::surroundings::Surroundings;
use super::tuning;
use crate::base::interrupt::Interrupted;
use crate::base::math::{Vec3, rotation_from_vector};
use crate::dynamics::fields::apply_soft_buoyancy;
use crate::dynamics::half_step::HalfStep;
use crate::dynamics::island::{IslandResult, IslandSolver, NodeKind};
use crate::geometry::Aabb;
use crate::world::Switch;
use rayon::prelude::*;

impl<'a> IslandSolver<'a> {
    pub fn build_soft_islands(&mut self, groups: Vec<(SoftGroup, ElasticCache)>) {
        let (world, bodies) = (self.context.world, &mut self.bodies);
        let mut media = Vec::new();
        for (mut group, mut elastic_cache) in groups {
            let leader = group.leader();
            let volumes: Vec<_> = group.volumes.extract_if(.., |it| is_moving_medium(&world.volumes[*it])).collect();
            if !volumes.is_empty() {
                media.push((leader, SoftGroup { volumes, links: Vec::new(), region: group.region }));
            }
            if group.volumes.is_empty() {
                continue;
            }
            let linked = group.links.iter().flat_map(|&link| world.links[link].volumes());
            let skins = group.volumes.iter().filter_map(|&volume| world.volumes[volume].vertices()?.skinning.as_ref());
            let bones = skins.flat_map(|skinning| &skinning.bones).copied().filter(|&bone| world.exists(bone));
            let attached = linked.chain(bones).map(|volume| (volume, bodies.index_of(volume.slot as usize))).collect();
            let surroundings = Surroundings::new(leader, group.region, attached);
            let island = SoftIsland::new(world, &group, &mut bodies.list, &surroundings, &mut elastic_cache);
            self.soft.islands.push(island);
            self.soft.surroundings.push(surroundings);
        }
        for (leader, group) in media {
            let surroundings = Surroundings::new(leader, group.region, Default::default());
            let mut island =
                SoftIsland::new(world, &group, &mut bodies.list, &surroundings, &mut ElasticCache::default());
            self.soft.media.push(MediumIsland::new(&mut island.particles));
            self.soft.islands.push(island);
            self.soft.surroundings.push(surroundings);
        }
        // A body that has been lying still has been held up against all that acts on it.
        let first_guess = |member: usize| {
            let is_still = bodies.volume(member).1.sleep.still_time > 0.0 && !self.pairs.pairs_of(member).is_empty();
            [[if is_still { -bodies.list[member].acc } else { Vec3::zeros() }, Vec3::zeros()]; 2]
        };
        let support = |&member: &usize| {
            self.context.histories.supports.get(bodies.volume(member).0).unwrap_or_else(|| first_guess(member))
        };
        self.soft.supports = bodies.members.iter().filter(|_| !self.soft.islands.is_empty()).map(support).collect();
    }

    /// Makes sure that a soft island's region holds `reach`, and that it knows the rigid bodies there.
    pub(super) fn update_surroundings(&mut self, index: usize, reach: Aabb) {
        let (surroundings, graph) = (&mut self.soft.surroundings[index], self.context.graph);
        if surroundings.region.slack_around(&reach) < 0.0 {
            let shortfall = -surroundings.region.slack_around(&reach);
            surroundings.region = surroundings.region.union(reach.grown(tuning::REGION_GROWTH * shortfall));
        } else if surroundings.growth_count == Some(self.pairs.growth_count()) {
            return;
        }
        // The awake bodies of other islands are left for the end of the frame, when it is known where they went.
        let is_own = |&slot: &usize| {
            graph.nodes[slot].kind != NodeKind::Awake || graph.are_together([slot, surroundings.leader])
        };
        let near = self.pairs.near(&surroundings.region).into_iter().filter(is_own);
        surroundings.near =
            near.map(|slot| (self.context.collisions.collider(slot).handle, self.bodies.index_of(slot))).collect();
        surroundings.growth_count = Some(self.pairs.growth_count());
    }

    /// For each member, the accelerations that its contacts and joints are expected to give it.
    pub(super) fn expected_supports(&self) -> Vec<[Vec3; 2]> {
        // An impact lasts for only one step, so only the support that was present in both of the last two is expected
        // again.
        let persistent = |a: Vec3, b: Vec3| {
            if a.dot(&b) <= 0.0 {
                Vec3::zeros()
            } else if a.norm_squared() < b.norm_squared() {
                a
            } else {
                b
            }
        };
        self.soft
            .supports
            .iter()
            .map(|[last, before]| [0, 1].map(|kind| persistent(last[kind], before[kind])))
            .collect()
    }

    /// Steps the soft islands, and applies their reactions to the rigid bodies. Returns, for each member, the
    /// velocities that it would reach in this step without its contacts and joints.
    pub fn step_soft(&mut self) -> Result<Vec<[Vec3; 2]>, Interrupted> {
        if self.soft.islands.is_empty() {
            return Ok(Vec::new());
        }
        let (world, interrupt, step) = (self.context.world, self.context.interrupt, self.step);
        for (body, accs) in self.soft.media.iter().flat_map(|it| &it.pending).flat_map(|it| &it.reactions) {
            (0..2).for_each(|kind| self.bodies.list[*body].coupling_acc[kind] += accs[kind]);
        }
        let count = self.soft.first_medium();
        let min_batch = 1 + tuning::MIN_TASK_VERTICES * count
            / self.soft.islands[..count].iter().map(|island| island.particles.count()).sum::<usize>().max(1);
        let begin = |island: &mut SoftIsland<'a>| {
            apply_soft_buoyancy(&mut island.particles, world, HalfStep::First, step);
            world.settings.is_on(Switch::Collision).then(|| island.reach(world, step))
        };
        let reaches: Vec<_> = self.soft.islands[..count].par_iter_mut().with_min_len(min_batch).map(begin).collect();
        // The soft bodies move first, so the fat AABB of a rigid one must already hold its coming step.
        for member in 0..self.bodies.members.len() {
            let body = &self.bodies.list[member];
            if self.bodies.motion_bounds[member] + max_travel(body, step) > self.sweeps.aabb_limits[member] {
                self.find_pairs_of(member, &body.motion(), tuning::TRAVEL_MARGIN * step);
            }
        }
        for (index, reach) in reaches.iter().enumerate() {
            reach.iter().for_each(|&reach| self.update_surroundings(index, reach));
        }
        let supports = self.expected_supports();
        let advance = |((island, surroundings), reach): ((&mut SoftIsland<'a>, _), _)| {
            let rigid = RigidScene { bodies: &self.bodies.list, supports: &supports, surroundings, reach };
            let reactions = island.step(world, &rigid, step, interrupt);
            apply_soft_buoyancy(&mut island.particles, world, HalfStep::Second, step);
            reactions
        };
        let islands = self.soft.islands.par_iter_mut().zip(&self.soft.surroundings).zip(reaches);
        let reactions: Vec<_> = islands.with_min_len(min_batch).map(advance).collect();
        for reaction in reactions.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            self.disturb(reaction.body);
            let body = &mut self.bodies.list[reaction.body];
            (0..2).for_each(|kind| body.coupling_acc[kind] += reaction.acc[kind]);
            (body.position, body.rotation) = (
                body.position + reaction.pose_correction[0],
                rotation_from_vector(reaction.pose_correction[1]) * body.rotation,
            );
            self.bodies.motion_bounds[reaction.body] +=
                reaction.pose_correction[0].norm() + reaction.pose_correction[1].norm() * body.angular_extent;
        }
        Ok(self.bodies.members.iter().map(|&member| self.bodies.list[member].free_velocities()).collect())
    }

    /// Records the acceleration that contacts and joints gave each member in the rigid step that has just ended.
    /// `unconstrained` is what [`Self::step_soft`] returned.
    pub fn record_supports(&mut self, unconstrained: Vec<[Vec3; 2]>) {
        for (member, [velocity, angular_velocity]) in unconstrained.into_iter().enumerate() {
            let is_constrained = self.contacts.has_contacts(member)
                || self.linkage.mechanism_of(member).is_some()
                || !self.bodies.volume(member).1.links.is_empty();
            let (body, supports) = (&mut self.bodies.list[member], &mut self.soft.supports[member]);
            let support = [body.velocity - velocity, body.angular_velocity - angular_velocity]
                .map(|delta_velocity| delta_velocity * (f64::from(is_constrained) / self.step));
            (*supports, body.coupling_acc) = ([support, supports[0]], Default::default());
        }
    }

    /// Takes the soft islands apart.
    pub fn finish_soft(&mut self, result: &mut IslandResult) {
        for (member, &supports) in self.soft.supports.iter().enumerate() {
            result.histories.supports.push(self.bodies.volume(member).0, supports);
        }
        let first = self.soft.first_medium();
        let media = self.soft.media.drain(..).zip(&mut self.soft.islands[first..]);
        result.soft.media.extend(media.map(|(medium, island)| medium.finish(&mut island.particles)));
        for (island, Surroundings { leader, region, .. }) in self.soft.islands.drain(..).zip(&self.soft.surroundings) {
            result.links.extend(island.link_reports().map(|report| (*leader, report)));
            result.soft.regions.push((*leader, *region));
            result.soft.outcomes.push(SoftOutcome::new(island, &mut result.soft.elastic_cache));
        }
    }
}
