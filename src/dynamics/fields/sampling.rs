//! [`sample_fields`] sets the forces of the fields on all islands for one substep.

use super::field_set::FieldSet;
use super::force::{DragArea, FieldProbe, SampledField, projected_area, total_force};
use crate::base::math::Vec3;
use crate::collision::{Motion, MotionSource};
use crate::dynamics::island::{FrameContext, IslandSolver, NodeKind};
use crate::dynamics::rigid::StartMotions;
use crate::dynamics::soft::{Particles, vertex_areas};
use crate::world::{Anchor, Field, Handle, ScriptValue, World};
use rayon::prelude::*;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::f64::consts::PI;

/// Calls a field's closure for each pair of position and velocity, at the given time. Returns the forces, or `None`
/// after an error.
pub type FieldSampler<'s> = &'s mut dyn FnMut(&ScriptValue, &[[Vec3; 2]], f64) -> Option<Vec<Vec3>>;

/// The fields as they are in the middle of one substep.
struct Substep<'a> {
    world: &'a World,
    set: &'a FieldSet<'a>,
    fields: Vec<SampledField<'a>>,
    /// The world's time in its middle, and its length.
    time: f64,
    step: f64,
    is_first: bool,
}

/// The predicted position of an anchor half a substep from the start of the present one, or `None` if its volume is
/// gone. That substep begins `elapsed` seconds into the frame.
fn midstep_position(
    anchor: Anchor,
    context: FrameContext,
    solvers: &[IslandSolver],
    [elapsed, step]: [f64; 2],
) -> Option<Vec3> {
    let Some(handle) = anchor.volume else { return Some(anchor.point) };
    let (world, node) = (context.world, &context.graph.nodes[handle.slot as usize]);
    let volume = world.volumes.get(handle)?;
    let solver = solvers.binary_search_by_key(&node.plan, |solver| solver.number).ok().map(|index| &solvers[index]);
    let in_particles = |particles: &Particles| {
        let soft_body =
            particles.soft_bodies.iter().find(|soft_body| soft_body.handle == handle && volume.emitter().is_none())?;
        let first = soft_body.range.start;
        let range = anchor
            .vertex
            .map_or(soft_body.range.clone(), |vertex| first + vertex as usize..first + vertex as usize + 1);
        let weighted = range.clone().map(|index| {
            (particles.positions.get(index) + particles.velocities.get(index) * (0.5 * step)) * particles.masses[index]
        });
        Some(weighted.sum::<Vec3>() / particles.masses[range].iter().sum::<f64>() + volume.rotation * anchor.point)
    };
    let rigid = || {
        let (motion, lead) = match solver.filter(|_| node.kind == NodeKind::Awake) {
            Some(solver) => (solver.bodies.list[node.index as usize].motion(), 0.5 * step),
            None => (StartMotions(world).motion(handle.slot as usize), elapsed + 0.5 * step),
        };
        Motion { acc: Vec3::zeros(), ..motion }.after(lead).pose.apply(anchor.local_point(world))
    };
    let soft = solver.filter(|_| node.kind == NodeKind::Soft).map_or(&[][..], |solver| &solver.soft.islands);
    Some(soft.iter().find_map(|island| in_particles(&island.particles)).unwrap_or_else(rigid))
}

/// Sets the fields' forces on all members and soft volumes of `solvers`, which must be in the order of their numbers.
/// It must be called before each substep, counted from zero. Returns `None` if a closure failed.
pub fn sample_fields(
    set: &FieldSet,
    solvers: &mut [IslandSolver],
    context: FrameContext,
    substep: u32,
    sampler: FieldSampler,
) -> Option<()> {
    let world = context.world;
    let step = world.settings.dt() / f64::from(world.settings.substeps);
    let elapsed = f64::from(substep) * step;
    let center = |field: &Field| {
        field.center.map_or(field.axis.map(|_| Vec3::zeros()), |anchor| {
            midstep_position(anchor, context, solvers, [elapsed, step])
        })
    };
    let fields = set.fields.iter().map(|field| SampledField { field, center: center(field) }).collect();
    let now = Substep {
        world,
        set,
        fields,
        time: world.settings.time() + elapsed + 0.5 * step,
        step,
        is_first: substep == 0,
    };

    let from_closures = now.call_closures(solvers, sampler)?;
    let apply = |(solver, from_closures): (&mut IslandSolver, &Vec<Vec3>)| now.apply_to_members(solver, from_closures);
    let count: usize = solvers.iter().map(|solver| solver.bodies.members.len()).sum();
    if crate::base::parallel::is_worth_splitting(count * (1 + set.everywhere.len()) / 4) {
        solvers.par_iter_mut().zip(&from_closures).for_each(apply);
    } else {
        solvers.iter_mut().zip(&from_closures).for_each(apply);
    }
    for island in solvers.iter_mut().flat_map(|solver| &mut solver.soft.islands) {
        (0..island.particles.soft_bodies.len())
            .try_for_each(|number| now.apply_to_soft_body(&mut island.particles, number, sampler))?;
    }
    Some(())
}

impl Substep<'_> {
    fn felt_by(&self, volume: Handle) -> SmallVec<[&SampledField<'_>; 8]> {
        self.set.felt_by(volume).into_iter().map(|index| &self.fields[index]).collect()
    }

    /// The position and the velocity in the middle of the substep. `last` is the acceleration in the last substep, or
    /// else in the last frame.
    fn middle(&self, probe: &FieldProbe, last: Vec3) -> [Vec3; 2] {
        [probe.position + probe.velocity * (0.5 * self.step), probe.velocity + last * (0.5 * self.step)]
    }

    fn probe(&self, solver: &IslandSolver, member: usize) -> FieldProbe {
        let ((handle, volume), body) = (solver.bodies.volume(member), &solver.bodies.list[member]);
        let acc = self.world.free_acc(handle, Vec3::zeros());
        FieldProbe { position: body.position, velocity: body.velocity, acc, mass: volume.mass() }
    }

    /// Calls each closure once, for the members of all solvers. Returns the sum of the forces on each member, in a list
    /// for each solver that is empty if there are no closures.
    fn call_closures(&self, solvers: &[IslandSolver], sampler: FieldSampler) -> Option<Vec<Vec<Vec3>>> {
        let mut forces = vec![Vec::new(); solvers.len()];
        if self.fields.iter().all(|sampled| sampled.field.closure.is_none()) {
            return Some(forces);
        }
        let mut targets = BTreeMap::<usize, Vec<[usize; 2]>>::new();
        for (index, solver) in solvers.iter().enumerate() {
            forces[index].resize(solver.bodies.members.len(), Vec3::zeros());
            for &member in &solver.bodies.members {
                let felt = self.set.felt_by(solver.bodies.volume(member).0).into_iter();
                felt.filter(|&field| self.fields[field].field.closure.is_some())
                    .for_each(|field| targets.entry(field).or_default().push([index, member]));
            }
        }
        for (field, targets) in targets {
            let state = |&[index, member]: &[usize; 2]| {
                let bodies = &solvers[index].bodies;
                let last = if self.is_first { bodies.volume(member).1.acc.measured } else { bodies.list[member].acc };
                self.middle(&self.probe(&solvers[index], member), last)
            };
            let states: Vec<_> = targets.iter().map(state).collect();
            let found = sampler(self.fields[field].field.closure.as_ref()?, &states, self.time)?;
            targets.into_iter().zip(found).for_each(|([index, member], force)| forces[index][member] += force);
        }
        Some(forces)
    }

    fn apply_to_members(&self, solver: &mut IslandSolver, from_closures: &[Vec3]) {
        for member in 0..solver.bodies.members.len() {
            let ((handle, volume), rotation) = (solver.bodies.volume(member), solver.bodies.list[member].rotation);
            let drag_area = |air: Vec3| {
                let direction = rotation.inverse_transform_vector(&air.try_normalize(0.0).unwrap_or(Vec3::y()));
                DragArea::Round(projected_area(&volume.shape, direction))
            };
            let given = from_closures.get(member).copied().unwrap_or_default();
            let force =
                total_force(&self.felt_by(handle), &self.probe(solver, member), handle, given, drag_area, self.step);
            solver.bodies.list[member].set_field_force(force, handle, self.world);
        }
    }

    fn apply_to_soft_body(&self, particles: &mut Particles, number: usize, sampler: FieldSampler) -> Option<()> {
        let Self { world, time, step, is_first, .. } = *self;
        let (soft_body, felt) = (&particles.soft_bodies[number], self.felt_by(particles.soft_bodies[number].handle));
        if felt.is_empty() || !soft_body.is_dynamic {
            return Some(());
        }
        let acc = world.free_acc(soft_body.handle, Vec3::zeros());
        let probe = |index: usize| FieldProbe {
            position: particles.positions.get(index),
            velocity: particles.velocities.get(index),
            acc,
            mass: particles.masses[index],
        };
        let mut forces = vec![Vec3::zeros(); soft_body.range.len()];
        for closure in felt.iter().filter_map(|sampled| sampled.field.closure.as_ref()) {
            let last = |index: usize| match (soft_body.vertices.lattice.edges.is_empty(), is_first) {
                (true, true) => soft_body.volume.vertex_acc(index - soft_body.range.start),
                (true, false) => particles.accs.get(index),
                (false, _) => Vec3::zeros(),
            };
            let states: Vec<_> = soft_body.range.clone().map(|index| self.middle(&probe(index), last(index))).collect();
            forces.iter_mut().zip(sampler(closure, &states, time)?).for_each(|(sum, force)| *sum += force);
        }
        let (lattice, radius) = (&soft_body.vertices.lattice, soft_body.vertices.radius);
        let has_faces = !lattice.triangles.is_empty() && felt.iter().any(|sampled| sampled.field.wind.is_some());
        let areas = if has_faces { vertex_areas(soft_body, &particles.positions) } else { Vec::new() };
        // The wind meets only one side of a closed surface.
        let drag_area = |vertex: usize| match areas.get(vertex) {
            Some(area) => DragArea::Flat(area * if lattice.is_closed { 0.5 } else { 1.0 }),
            None => {
                DragArea::Round(if lattice.is_strand() { 2.0 * radius * lattice.spacing } else { PI * radius * radius })
            }
        };
        forces.par_iter_mut().with_min_len(2048).enumerate().for_each(|(vertex, force)| {
            *force = total_force(
                &felt,
                &probe(soft_body.range.start + vertex),
                soft_body.handle,
                *force,
                |_| drag_area(vertex),
                step,
            );
        });
        particles.set_accs(number, &forces, world.settings.gravity);
        Some(())
    }
}
