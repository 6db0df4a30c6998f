//! [`GatheredForces`]: the forces that are found for many bodies at once, because they come from a script's closure or
//! from the bodies themselves.

use super::sampler::{FieldQuery, FieldSampler, PairBody};
use super::substep::{Substep, coasted};
use crate::base::math::{Pose, Vec3};
use crate::dynamics::island::{IslandSolver, NodeKind};
use crate::dynamics::soft::{Particles, SoftBodyView};
use crate::nbody::{InverseSquare, PointSource, TreeCache};
use crate::world::{Field, Handle, Volume};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct GatheredForces {
    /// For each solver, the force and the torque on each member. The list is empty if no field needs it.
    pub on_members: Vec<Vec<[Vec3; 2]>>,
    /// The force on each vertex of the soft volumes that feel any.
    pub on_vertices: BTreeMap<Handle, Vec<Vec3>>,
}

/// What one substep leaves to the next, for the gravity and for the charges of each field, by its index.
pub type TreeCaches = BTreeMap<usize, [TreeCache; 2]>;

/// A volume that a field acts on, as the solver holds it.
#[derive(Clone, Copy)]
enum Target<'s, 'a> {
    Rigid { index: usize, solver: &'s IslandSolver<'a>, member: usize },
    Soft { particles: &'s Particles<'a>, soft_body: &'s SoftBodyView<'a> },
}

impl Target<'_, '_> {
    fn volume(&self) -> &Volume {
        match *self {
            Self::Rigid { solver, member, .. } => solver.bodies.volume(member).1,
            Self::Soft { soft_body, .. } => soft_body.volume,
        }
    }

    fn point_count(&self) -> usize {
        if let Self::Soft { soft_body, .. } = self { soft_body.range.len() } else { 1 }
    }
}

fn soft_bodies<'s, 'a>(
    solvers: &'s [IslandSolver<'a>],
) -> impl Iterator<Item = (&'s Particles<'a>, &'s SoftBodyView<'a>)> {
    let all = solvers.iter().flat_map(|solver| &solver.soft.islands).map(|island| &island.particles);
    all.flat_map(|particles| particles.soft_bodies.iter().map(move |soft_body| (particles, soft_body)))
}

/// The targets of each field that needs them all at once, by the index of that field.
fn find_targets<'s, 'a>(now: &Substep, solvers: &'s [IslandSolver<'a>]) -> BTreeMap<usize, Vec<Target<'s, 'a>>> {
    let mut targets = BTreeMap::<usize, Vec<Target>>::new();
    let mut add = |handle: Handle, target| {
        let felt = now.set.felt_by(handle).into_iter().filter(|&field| is_gathered(now.fields[field].field));
        felt.for_each(|field| targets.entry(field).or_default().push(target));
    };
    for (index, solver) in solvers.iter().enumerate() {
        for &member in &solver.bodies.members {
            add(solver.bodies.volume(member).0, Target::Rigid { index, solver, member });
        }
    }
    for (particles, soft_body) in soft_bodies(solvers).filter(|(_, soft_body)| soft_body.is_dynamic) {
        add(soft_body.handle, Target::Soft { particles, soft_body });
    }
    targets
}

fn is_gathered(field: &Field) -> bool {
    field.closure.is_some() || field.is_interaction()
}

/// Lists `make(state, mass, charge)` for each rigid target, and for each vertex of a soft one.
fn list_points<T>(now: &Substep, targets: &[Target], make: impl Fn([Vec3; 2], f64, f64) -> T) -> Vec<T> {
    let mut points = Vec::with_capacity(targets.iter().map(Target::point_count).sum());
    for target in targets {
        let volume = target.volume();
        match *target {
            Target::Rigid { solver, member, .. } => {
                points.push(make(now.member_state(solver, member), volume.mass(), volume.total_charge()))
            }
            Target::Soft { particles, soft_body } => points.extend(soft_body.range.clone().map(|index| {
                let charge = volume.vertex_charge(index - soft_body.range.start);
                make(now.vertex_state(particles, soft_body, index), particles.masses[index], charge)
            })),
        }
    }
    points
}

/// The same for a force that needs no velocities, which are slow to predict for very many vertices.
fn list_masses(now: &Substep, targets: &[Target]) -> Vec<PointSource> {
    let mut masses = Vec::with_capacity(targets.iter().map(Target::point_count).sum());
    for target in targets {
        match *target {
            Target::Rigid { solver, member, .. } => masses
                .push(PointSource { position: now.member_state(solver, member)[0], strength: target.volume().mass() }),
            Target::Soft { particles, soft_body } => add_vertices(
                now,
                particles,
                soft_body,
                |vertex| particles.masses[soft_body.range.start + vertex],
                &mut masses,
            ),
        }
    }
    masses
}

fn add_charges(now: &Substep, particles: &Particles, soft_body: &SoftBodyView, sources: &mut Vec<PointSource>) {
    add_vertices(now, particles, soft_body, |vertex| soft_body.volume.vertex_charge(vertex), sources);
}

fn add_vertices(
    now: &Substep,
    particles: &Particles,
    soft_body: &SoftBodyView,
    strength: impl Fn(usize) -> f64,
    sources: &mut Vec<PointSource>,
) {
    let source = |(vertex, position)| PointSource { position, strength: strength(vertex) };
    sources.extend(now.vertex_positions(particles, soft_body).enumerate().map(source));
}

impl GatheredForces {
    /// Returns `None` if a closure failed, or the frame was interrupted.
    pub fn new(now: &Substep, solvers: &[IslandSolver], sampler: FieldSampler, trees: &mut TreeCaches) -> Option<Self> {
        let mut gathered = Self { on_members: vec![Vec::new(); solvers.len()], ..Self::default() };
        if !now.fields.iter().any(|sampled| is_gathered(sampled.field)) {
            return Some(gathered);
        }
        for (field, targets) in find_targets(now, solvers) {
            let ([mass_tree, charge_tree], field) = (trees.entry(field).or_default(), now.fields[field].field);
            if let Some(closure) = &field.closure {
                let states = list_points(now, &targets, |state, _, _| state);
                gathered.add(&targets, sampler(closure, FieldQuery::Points { states: &states, time: now.time() })?);
            }
            if let Some(closure) = &field.pair {
                let body =
                    |[position, velocity]: [Vec3; 2], mass, charge| PairBody { position, velocity, mass, charge };
                let (bodies, range) = (list_points(now, &targets, body), field.range.unwrap_or(f64::INFINITY));
                gathered.add(&targets, sampler(closure, FieldQuery::Pairs { bodies: &bodies, range })?);
            }
            if let Some(law) = field.gravitation() {
                let masses = list_masses(now, &targets);
                let count = masses.len();
                gathered.add(&targets, law.forces(masses, count, mass_tree, now.context.interrupt).ok()?);
            }
            if let Some(law) = field.electrostatics() {
                gathered.add_electrostatic(now, solvers, targets, law, charge_tree)?;
            }
        }
        Some(gathered)
    }

    fn on_member(&mut self, index: usize, solver: &IslandSolver, member: usize) -> &mut [Vec3; 2] {
        self.on_members[index].resize(solver.bodies.members.len(), [Vec3::zeros(); 2]);
        &mut self.on_members[index][member]
    }

    fn add_to_vertices(&mut self, soft_body: &SoftBodyView, forces: impl Iterator<Item = Vec3>) {
        let sums = self.on_vertices.entry(soft_body.handle).or_default();
        sums.resize(soft_body.range.len(), Vec3::zeros());
        sums.iter_mut().zip(forces).for_each(|(sum, force)| *sum += force);
    }

    /// The forces are in the order of `list_points`.
    fn add(&mut self, targets: &[Target], forces: Vec<Vec3>) {
        if let [Target::Soft { soft_body, .. }] = targets
            && !self.on_vertices.contains_key(&soft_body.handle)
        {
            self.on_vertices.insert(soft_body.handle, forces);
            return;
        }
        let mut forces = forces.into_iter();
        for &target in targets {
            match target {
                Target::Rigid { index, solver, member } => {
                    self.on_member(index, solver, member)[0] += forces.next().unwrap_or_default()
                }
                Target::Soft { soft_body, .. } => self.add_to_vertices(soft_body, &mut forces),
            }
        }
    }

    /// Unlike its mass, a rigid volume's charge may lie at several points, and scenery's charge counts too.
    fn add_electrostatic(
        &mut self,
        now: &Substep,
        solvers: &[IslandSolver],
        mut targets: Vec<Target>,
        law: InverseSquare,
        tree: &mut TreeCache,
    ) -> Option<()> {
        targets.retain(|target| target.volume().is_charged());
        let pose_of =
            |solver: &IslandSolver, member: usize| coasted(solver.bodies.list[member].motion(), 0.5 * now.step);
        let mut sources = Vec::new();
        let add_rigid = |sources: &mut Vec<_>, volume: &Volume, pose: Pose| {
            sources
                .extend(volume.rigid_charges().map(|(at, strength)| PointSource { position: pose.apply(at), strength }))
        };
        for target in &targets {
            match *target {
                Target::Rigid { solver, member, .. } => {
                    add_rigid(&mut sources, target.volume(), pose_of(solver, member))
                }
                Target::Soft { particles, soft_body } => add_charges(now, particles, soft_body, &mut sources),
            }
        }
        let count = sources.len();
        for &(handle, volume) in &now.set.charged_scenery {
            debug_assert!(now.context.graph.nodes[handle.slot as usize].kind == NodeKind::Fixed);
            add_rigid(&mut sources, volume, now.scenery_pose(handle));
        }
        soft_bodies(solvers)
            .filter(|(_, soft_body)| !soft_body.is_dynamic && soft_body.volume.is_charged())
            .for_each(|(particles, soft_body)| add_charges(now, particles, soft_body, &mut sources));

        let mut forces = law.forces(sources, count, tree, now.context.interrupt).ok()?.into_iter();
        for target in &targets {
            match *target {
                Target::Rigid { index, solver, member } => {
                    let (rotation, sums) = (pose_of(solver, member).rotation, self.on_member(index, solver, member));
                    for ((local, _), force) in target.volume().rigid_charges().zip(&mut forces) {
                        *sums = [sums[0] + force, sums[1] + (rotation * local).cross(&force)];
                    }
                }
                Target::Soft { soft_body, .. } => self.add_to_vertices(soft_body, &mut forces),
            }
        }
        Some(())
    }
}
