//! [`Substep`]: the fields, and the bodies that they act on, as they will be in the middle of one substep.

use super::field_set::FieldSet;
use super::force::{FieldProbe, SampledField};
use crate::base::math::{Pose, Vec3};
use crate::collision::{Motion, MotionSource};
use crate::dynamics::island::{FrameContext, IslandSolver, NodeKind};
use crate::dynamics::rigid::StartMotions;
use crate::dynamics::soft::{Particles, SoftBodyView};
use crate::world::{Anchor, Field, Handle, World};
use smallvec::SmallVec;

pub struct Substep<'a> {
    pub context: FrameContext<'a>,
    pub world: &'a World,
    pub set: &'a FieldSet<'a>,
    pub fields: Vec<SampledField<'a>>,
    /// The time from the start of the frame to its start, and its length.
    elapsed: f64,
    pub step: f64,
}

/// Where a motion leads without its acceleration.
pub fn coasted(motion: Motion, duration: f64) -> Pose {
    Motion { acc: Vec3::zeros(), ..motion }.after(duration).pose
}

impl<'a> Substep<'a> {
    /// Substeps are numbered from zero. The solvers must be in the order of their numbers.
    pub fn new(set: &'a FieldSet<'a>, solvers: &[IslandSolver], context: FrameContext<'a>, number: u32) -> Self {
        let world = context.world;
        let step = world.settings.dt() / f64::from(world.settings.substeps);
        let mut substep = Self { context, world, set, fields: Vec::new(), elapsed: f64::from(number) * step, step };
        let center = |field: &Field| {
            field.center.map_or(field.axis.map(|_| Vec3::zeros()), |anchor| substep.anchor_position(anchor, solvers))
        };
        substep.fields = set.fields.iter().map(|field| SampledField { field, center: center(field) }).collect();
        substep
    }

    /// The world's time in its middle.
    pub fn time(&self) -> f64 {
        self.world.settings.time() + self.elapsed + 0.5 * self.step
    }

    pub fn felt_by(&self, volume: Handle) -> SmallVec<[&SampledField<'_>; 8]> {
        self.set.felt_by(volume).into_iter().map(|index| &self.fields[index]).collect()
    }

    /// The pose of a volume that no solver moves.
    pub fn scenery_pose(&self, volume: Handle) -> Pose {
        coasted(StartMotions(self.world).motion(volume.slot as usize), self.elapsed + 0.5 * self.step)
    }

    #[inline(always)]
    pub fn vertex_position(&self, particles: &Particles, index: usize) -> Vec3 {
        particles.positions.get(index) + particles.velocities.get(index) * (0.5 * self.step)
    }

    /// The same for all vertices of a soft body, which is faster than one by one.
    #[inline(always)]
    pub fn vertex_positions(&self, particles: &Particles, soft_body: &SoftBodyView) -> impl Iterator<Item = Vec3> {
        let [positions, velocities] =
            [&particles.positions, &particles.velocities].map(|all| all.iter(soft_body.range.clone()));
        positions.zip(velocities).map(|(position, velocity)| position + velocity * (0.5 * self.step))
    }

    /// Returns `None` if the anchor's volume is gone.
    fn anchor_position(&self, anchor: Anchor, solvers: &[IslandSolver]) -> Option<Vec3> {
        let Some(handle) = anchor.volume else { return Some(anchor.point) };
        let (volume, node) = (self.world.volumes.get(handle)?, &self.context.graph.nodes[handle.slot as usize]);
        let solver = solvers.binary_search_by_key(&node.plan, |solver| solver.number).ok().map(|index| &solvers[index]);
        let in_particles = |particles: &Particles| {
            let soft_body =
                &particles.soft_bodies[particles.index_of(handle).filter(|_| volume.emitter().is_none())?];
            let first = soft_body.range.start;
            let range = anchor
                .vertex
                .map_or(soft_body.range.clone(), |vertex| first + vertex as usize..first + vertex as usize + 1);
            let weighted = range.clone().map(|index| self.vertex_position(particles, index) * particles.masses[index]);
            Some(weighted.sum::<Vec3>() / particles.masses[range].iter().sum::<f64>() + volume.rotation * anchor.point)
        };
        let rigid = || {
            let pose = match solver.filter(|_| node.kind == NodeKind::Awake) {
                Some(solver) => coasted(solver.bodies.list[node.index as usize].motion(), 0.5 * self.step),
                None => self.scenery_pose(handle),
            };
            pose.apply(anchor.local_point(self.world))
        };
        let soft = solver.filter(|_| node.kind == NodeKind::Soft).map_or(&[][..], |solver| &solver.soft.islands);
        Some(soft.iter().find_map(|island| in_particles(&island.particles)).unwrap_or_else(rigid))
    }

    pub fn probe(&self, solver: &IslandSolver, member: usize) -> FieldProbe {
        let ((handle, volume), body) = (solver.bodies.volume(member), &solver.bodies.list[member]);
        let acc = self.world.free_acc(handle, Vec3::zeros());
        let (mass, charge) = (volume.mass(), volume.total_charge());
        FieldProbe { position: body.position, velocity: body.velocity, acc, mass, charge }
    }

    /// The position and the velocity of a rigid body. The velocity is predicted from its last acceleration.
    pub fn member_state(&self, solver: &IslandSolver, member: usize) -> [Vec3; 2] {
        let (body, lead) = (&solver.bodies.list[member], 0.5 * self.step);
        let last = if self.elapsed == 0.0 { solver.bodies.volume(member).1.acc.measured } else { body.acc };
        [body.position + body.velocity * lead, body.velocity + last * lead]
    }

    /// The same for a vertex. The acceleration of one on springs changes too fast to predict from.
    pub fn vertex_state(&self, particles: &Particles, soft_body: &SoftBodyView, index: usize) -> [Vec3; 2] {
        let last = match (soft_body.vertices.lattice.edges.is_empty(), self.elapsed == 0.0) {
            (true, true) => soft_body.volume.vertex_acc(index - soft_body.range.start),
            (true, false) => particles.accs.get(index),
            (false, _) => Vec3::zeros(),
        };
        [self.vertex_position(particles, index), particles.velocities.get(index) + last * (0.5 * self.step)]
    }
}
