//! Stage 7 for the volumes: [`advance`] brings collision and the solver up to date with the world, takes the substeps,
//! and writes the result back.

use super::{FrameCallbacks, FrameError, Sim};
use crate::base::interrupt::{Interrupt, Interrupted};
use crate::base::math::Vec3;
use crate::collision::{SoftContact, raycast};
use crate::dynamics::{self, FieldSampler, SolverStats};
use crate::world::{Handle, Switch, Volume, World};

/// What stage 7 leaves for stage 9 to report: the pairs that may have begun or ceased to touch, and the broken links.
#[derive(Default)]
pub(super) struct PendingEvents {
    pub pairs: Vec<usize>,
    pub soft_contacts: Vec<SoftContact>,
    pub broken: Vec<Handle>,
    pub stats: SolverStats,
}

pub(super) fn advance<H: FrameCallbacks>(callbacks: &H) -> Result<PendingEvents, H::Error> {
    let mut failure = None;
    let outcome = if dynamics::has_closure_fields(&callbacks.sim().borrow().world) {
        // The closures read the world while the solver works, so the solver gets a copy, which then replaces the
        // original. Whatever the closures wrote is thereby dropped.
        let solver_state = std::mem::take(&mut callbacks.sim().borrow_mut().solver);
        let mut copy = Sim { solver: solver_state, ..callbacks.sim().borrow().clone() };
        let outcome = solve(&mut copy, callbacks.interrupt(), &mut |closure, query| {
            callbacks.sample_field(closure, query).map_err(|error| failure = Some(error)).ok()
        });
        callbacks.sim().replace(copy);
        outcome
    } else {
        solve(&mut callbacks.sim().borrow_mut(), callbacks.interrupt(), &mut |_, _| None)
    };
    end_kinematic_motion(&mut callbacks.sim().borrow_mut().world);
    failure.map_or_else(|| outcome.map_err(|error| callbacks.fail(error)), Err)
}

/// If a field's closure fails, the stage ends early without an error of its own; `advance` holds the closure's error.
fn solve(
    Sim { world, collisions, solver: solver_state }: &mut Sim,
    interrupt: &Interrupt,
    sampler: FieldSampler,
) -> Result<PendingEvents, FrameError> {
    let is_moving = world.settings.is_on(Switch::Dynamic);
    world.prepare_constraints().map_err(FrameError::Unsolvable)?;
    let mut broken = if is_moving { world.break_links(&[]) } else { Vec::new() };
    world.flush_vertex_edits();
    world.prepare_media().map_err(FrameError::Unsolvable)?;
    world.update_link_clusters();
    dynamics::wake_in_fields(world);
    dynamics::wake_soft_volumes(world, collisions);
    collisions.sync(world);
    solver_state.sync(world);
    let has_changes = world.volumes.dirty().any(|(_, volume)| volume.is_changed);
    let has_soft_motion =
        world.volumes_with_vertices().any(|(_, it)| it.is_soft() && it.is_dynamic() && !it.sleep.is_asleep);
    if solver_state.awake().is_empty() && !has_changes && !has_soft_motion {
        world.clear_changes();
        return Ok(PendingEvents { broken, ..PendingEvents::default() });
    }
    // Without `yes dynamic` the solver takes no step, and only finds what touches.
    if !is_moving {
        solver_state
            .awake()
            .iter()
            .for_each(|&slot| world.volumes.get_mut_untracked(slot).into_iter().for_each(Volume::clear_measured_accs));
    }
    collisions.interrupt = Some(interrupt.clone());
    let outcome = dynamics::solve_frame(world, collisions, solver_state, interrupt, sampler);
    collisions.interrupt = None;
    if interrupt.check().is_err() {
        collisions.invalidate(world);
        return Err(Interrupted.into());
    }
    let Some(mut outcome) = outcome else { return Ok(PendingEvents::default()) };
    world.clear_changes();
    if is_moving {
        let overloaded = outcome.commit(world)?;
        broken.extend(world.break_links(&overloaded));
        emit(world);
    }
    Ok(PendingEvents { soft_contacts: outcome.soft_contacts(), pairs: outcome.pairs, broken, stats: outcome.stats })
}

/// A trajectory's motion lasts for one frame.
fn end_kinematic_motion(world: &mut World) {
    world.end_kinematic_motion();
    for handle in world.select_with_vertices(Volume::is_soft) {
        let vertices = world.volumes[handle].vertices_mut();
        vertices.kinematic_vertices.clear();
        // An emitter's clock runs only while it emits.
        if vertices.emitter.is_none() {
            vertices.particles.clock += world.settings.dt();
        }
    }
}

/// Adds the particles that the emitters sent out in this frame.
fn emit(world: &mut World) {
    for handle in world.select_with_vertices(|volume| volume.emitter().is_some() && volume.is_dynamic()) {
        if let Some(into) = world.volumes[handle].tap().map(|tap| tap.into) {
            let born = world.run_tap(handle);
            if !born.is_empty() {
                let states = flown(world, into, born);
                world.volumes[into].add_to_medium(states.into_iter());
            }
        } else {
            let born = world.volumes[handle].age_particles(world.settings.dt(), world.settings.is_on(Switch::Planar));
            let states = flown(world, handle, born);
            world.volumes[handle].add_particles(states);
        }
    }
}

/// The position and velocity of each new particle of a volume. It has flown freely since the moment at which it was
/// due, but stops short of any solid in its way.
fn flown(world: &World, handle: Handle, born: Vec<([Vec3; 2], f64)>) -> Vec<[Vec3; 2]> {
    let (volume, acc) = (&world.volumes[handle], world.free_acc(handle, Vec3::zeros()));
    let collides = volume.surface.collides && world.settings.is_on(Switch::Collision);
    let is_obstacle = |other| world.volumes[other].medium().is_none() && !world.ignore_each_other([handle, other]);
    let fly = |([from, velocity], age): ([Vec3; 2], f64)| {
        let displacement = (velocity + acc * (0.5 * age)) * age;
        let direction = displacement.try_normalize(0.0).filter(|_| collides);
        let hit = direction.and_then(|direction| raycast(world, from, direction, is_obstacle));
        let fraction = hit.map_or(1.0, |hit| (0.9 * hit.distance / displacement.norm()).min(1.0));
        [from + displacement * fraction, velocity + acc * (age * fraction)]
    };
    born.into_iter().map(fly).collect()
}
