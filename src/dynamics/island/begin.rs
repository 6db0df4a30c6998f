//! [`IslandSolver::begin`] builds the solver of a plan, and chooses its step.

use super::body_table::BodyTable;
use super::context::FrameContext;
use super::graph::Progress;
use super::plan::IslandPlan;
use super::solver::{IslandSolver, Linkage};
use super::step_rate;
use crate::base::math::Pose;
use crate::collision::PairSet;
use crate::dynamics::ccd::Sweeps;
use crate::dynamics::fields::BodyBuoyancy;
use crate::dynamics::joints::{self, BodyAnchor, JointConstraint, Mechanism, SpringLink};
use crate::dynamics::rigid::Body;
use crate::dynamics::soft::SoftCoupling;
use crate::dynamics::stats::SolverStats;
use crate::dynamics::tuning::MAX_JOINT_STEPS;
use crate::world::{Anchor, LinkKind, Switch};
use smallvec::SmallVec;

impl<'a> IslandSolver<'a> {
    pub fn begin(context: FrameContext<'a>, plan: IslandPlan) -> Self {
        let FrameContext { world, collisions, .. } = context;
        let IslandPlan { number, members, pairs, mut dormant, soft, mut step_rate, sole_island, .. } = plan;
        let mut bodies = BodyTable::new(context, number, members.clone());
        let mut pairs = PairSet::new(collisions, world, members, pairs, |slot| bodies.index_of(slot));
        if context.graph.is_single_island() {
            pairs.forgo_rollback();
        }
        for pair in &mut dormant {
            for end in &mut pair.bodies {
                let slot = *end as usize;
                *end = if context.graph.nodes[slot].progress == Progress::Absent {
                    pair.contact_bound -= collisions.motion_bound(slot);
                    bodies.world()
                } else {
                    bodies.index_of(slot)
                } as u32;
            }
        }
        // The fat AABB of a body that nothing pulls on holds its whole flight, until something touches it.
        let are_free = sole_island.is_none() && world.fields.is_empty();
        let aabb_limit = |&body: &usize| {
            let (handle, volume) = bodies.volume(body);
            let is_pulled = !volume.links.is_empty() || world.components.buoyancy.get(handle).is_some();
            if are_free && !is_pulled && !volume.sleep.is_asleep && bodies.list[body].flies_as_predicted() {
                return f64::INFINITY;
            }
            collisions.aabb_exit_bound(bodies.slots[body])
        };
        let mut solver = Self {
            context,
            number,
            sole_island,
            has_limits: bodies.list.iter().any(Body::is_limited),
            linkage: Linkage::default(),
            buoyant_bodies: Vec::new(),
            soft: SoftCoupling::default(),
            soft_groups: soft.iter().map(|(group, _)| group.clone()).collect(),
            pair_flags: vec![Default::default(); pairs.count()],
            pairs,
            fast_pairs: Vec::new(),
            contacts: context.contact_solvers.take(bodies.members.len()),
            sweeps: Sweeps::new(dormant, bodies.members.iter().map(aabb_limit)),
            bodies,
            held_charges: Vec::new(),
            disturbed: Vec::new(),
            step: world.settings.dt() / f64::from(world.settings.substeps),
            steps_per_substep: 1,
            stats: SolverStats::default(),
        };
        let start_poses: Vec<Pose> =
            solver.bodies.list.iter().take(sole_island.map_or(0, |_| solver.bodies.world())).map(Body::pose).collect();
        solver.build_soft_islands(soft);
        if sole_island.is_some() || !world.links.is_empty() {
            solver.gather_links();
            solver.open_accounts();
        }
        solver.gather_buoyant_bodies();
        if sole_island.is_some() {
            let rate = solver.assemble().max(solver.soft_buoyancy_rate()).min(MAX_JOINT_STEPS / solver.dt());
            // Soft and rigid volumes exchange forces once a step, so an island with both needs the step rate of
            // contacts.
            let is_mixed = !solver.soft.islands.is_empty() && !solver.bodies.members.is_empty();
            let load = solver.follow_assembly(&start_poses).or(is_mixed.then_some(0.0));
            step_rate = step_rate.max(rate).max(step_rate::for_contact(load, solver.dt()));
        }
        solver.contacts.begin(&solver.bodies.list, &solver.bodies.members, solver.step);
        solver.refine_step(step_rate::steps_per_substep(step_rate, &world.settings));
        solver.update_all_pairs();
        solver
    }

    /// Turns the links of the members into explicit springs and mechanisms.
    fn gather_links(&mut self) {
        let (world, bodies) = (self.context.world, &mut self.bodies);
        let (mut springs, mut joints) = (Vec::new(), Vec::new());
        for member in 0..bodies.members.len() {
            let (handle, volume) = bodies.volume(member);
            for (own, link) in volume.links.iter().map(|&link| (link, &world.links[link])) {
                if !link.is_enabled(&world.settings) || link.is_on_soft_volume(world) {
                    continue;
                }
                let ends = link.all_anchors();
                let mut body_of = |end: &Anchor| match end.volume {
                    Some(volume) => bodies.index_of(volume.slot as usize),
                    None => bodies.world(),
                };
                let mut anchors: SmallVec<[_; 2]> =
                    ends.iter().map(|end| BodyAnchor { body: body_of(end), local: end.point }).collect();
                // The last of a link's members takes it, so a chain keeps the order in which it was built.
                if anchors.iter().any(|anchor| anchor.body > member && bodies.is_member(anchor.body)) {
                    continue;
                }
                anchors.iter_mut().zip(&ends).for_each(|(anchor, end)| anchor.local = end.local_point(world));
                self.linkage.edges.extend(anchors.iter().map(|anchor| [member, anchor.body]));
                match link.kind {
                    LinkKind::Spring(spring) => springs.push(SpringLink::new(own, [anchors[0], anchors[1]], spring)),
                    LinkKind::Rod(_) | LinkKind::Attach | LinkKind::Joint(_) | LinkKind::Constraint(_) => {
                        joints.push(JointConstraint::of_link(own, link, &anchors, &world.settings))
                    }
                }
            }
            let torsion = world.components.torsion_springs.get(handle);
            joints.extend(torsion.map(|torsion| JointConstraint::of_torsion(torsion, member, bodies.world())));
        }
        let (linkage, stiff);
        linkage = &mut self.linkage;
        (linkage.springs, stiff) = joints::split_stiff(springs, &bodies.list, self.step);
        joints.extend(stiff.into_iter().map(JointConstraint::from));
        linkage.mechanism_of = vec![None; if joints.is_empty() { 0 } else { bodies.members.len() }];
        for joints in joints::connected_groups(joints, &bodies.list) {
            let mechanism = Mechanism::new(joints, &bodies.list, world.settings.dt());
            mechanism.bodies().for_each(|body| linkage.mechanism_of[body] = Some(linkage.mechanisms.len() as u32));
            let history = mechanism
                .bodies()
                .next()
                .and_then(|first| self.context.histories.step_rates.get(bodies.volume(first).0));
            linkage.step_rates.push(history.unwrap_or_default());
            linkage.mechanisms.push(mechanism);
        }
    }

    /// Closes the joints, and returns the steps per second that they need.
    fn assemble(&mut self) -> f64 {
        let Linkage { mechanisms, step_rates, .. } = &mut self.linkage;
        if self.context.world.settings.is_on(Switch::Dynamic) {
            for (mechanism, history) in mechanisms.iter_mut().zip(step_rates.iter_mut()) {
                mechanism.assemble(&mut self.bodies.list);
                history.record(mechanism.update_step_rate(&self.bodies.list));
            }
        }
        step_rates.iter().map(|history| history.rate()).fold(0.0, f64::max)
    }

    fn gather_buoyant_bodies(&mut self) {
        let world = self.context.world;
        if !world.components.buoyancy.is_empty() {
            let buoyant = |&body: &usize| Some(BodyBuoyancy::new(body, world.floating(self.bodies.volume(body).0)?));
            self.buoyant_bodies = self.bodies.members.iter().filter_map(buoyant).collect();
        }
    }

    /// The steps per second that the soft volumes need which float as a whole.
    fn soft_buoyancy_rate(&self) -> f64 {
        let soft_bodies = self.soft.islands.iter().flat_map(|island| &island.particles.soft_bodies);
        let solids = soft_bodies.filter(|soft_body| soft_body.volume.is_dynamic() && !soft_body.volume.is_thin());
        let floating = solids.filter_map(|soft_body| self.context.world.floating(soft_body.handle));
        floating.map(|floating| floating.step_rate()).fold(0.0, f64::max)
    }

    /// Finds the pairs of the members that assembly has moved from their `start_poses`. Returns the greatest load on
    /// those that are solid.
    fn follow_assembly(&mut self, start_poses: &[Pose]) -> Option<f64> {
        let mut load = None;
        for (member, start) in start_poses.iter().enumerate() {
            let body = &self.bodies.list[member];
            if (body.position, body.rotation.coords) == (start.position, start.rotation.coords) {
                continue;
            }
            let angle = crate::base::math::to_rotation_vector(body.rotation * start.rotation.inverse()).norm();
            self.bodies.motion_bounds[member] += (body.position - start.position).norm() + angle * body.angular_extent;
            let (motion, known) = (body.motion(), self.pairs.count());
            self.activate_pairs_of(member);
            self.find_pairs_of(member, &motion, self.dt());
            let sizes = (known..self.pairs.count())
                .map(|pair| self.pairs.entry(pair).solid_size)
                .filter(|size| size.is_finite());
            load = sizes.map(|size| motion.acc.norm() / size).chain(load).reduce(f64::max);
        }
        load
    }
}
