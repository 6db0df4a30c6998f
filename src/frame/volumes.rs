//! Stage 7 for the volumes.

use super::{Aftermath, Fault, Host, Sim};
use crate::collision::raycast;
use crate::dynamics::{self, Outcome, Sampler, Solver};
use crate::interrupt::{Interrupt, Interrupted};
use crate::math::Vec3;
use crate::world::{Handle, Switch, Volume, World};

pub(super) fn advance<H: Host>(host: &H) -> Result<Aftermath, H::Error> {
    let mut failure = None;
    let outcome = if dynamics::has_closure_fields(&host.sim().borrow().world) {
        // The closures read the world while the solver works, so that has a copy. Whatever they did to theirs is dropped.
        let memory = std::mem::take(&mut host.sim().borrow_mut().solver);
        let mut copy = Sim { solver: memory, ..host.sim().borrow().clone() };
        let outcome = solve(&mut copy, host.interrupt(), &mut |closure, states, time| {
            host.sample(closure, states, time).map_err(|error| failure = Some(error)).ok()
        });
        host.sim().replace(copy);
        outcome
    } else {
        solve(&mut host.sim().borrow_mut(), host.interrupt(), &mut |_, _, _| None)
    };
    host.sim().borrow_mut().world.volumes.active_mut().for_each(|(_, volume)| {
        volume.carried_from = None;
        volume.vertices.iter_mut().for_each(|vertices| vertices.steered.clear());
    });
    failure.map_or_else(|| outcome.map_err(|fault| host.fail(fault)), Err)
}

/// A closure that fails ends the stage early, and its caller knows why.
fn solve(
    Sim { world, collisions, solver: memory }: &mut Sim,
    interrupt: &Interrupt,
    sampler: Sampler,
) -> Result<Aftermath, Fault> {
    let is_moving = world.settings.is_on(Switch::Dynamic);
    world.prepare_constraints().map_err(Fault::Unsolvable)?;
    let mut broken = if is_moving { world.break_links(&[]) } else { Vec::new() };
    world.refresh_shapes();
    world.seat_links();
    dynamics::wake_in_fields(world);
    collisions.synchronise(world);
    memory.catch_up(world);
    let is_busy = |volume: &Volume| volume.is_disturbed || (volume.is_dynamic() && volume.is_soft());
    if memory.awake().is_empty() && !world.volumes.active().any(|(_, volume)| is_busy(volume)) {
        settle(world);
        return Ok(Aftermath { broken, ..Aftermath::default() });
    }
    // Without `yes dynamic` it takes no step, and only finds what touches.
    if !is_moving {
        memory.awake().iter().for_each(|&slot| world.volumes.carry_on(slot).into_iter().for_each(forget_accs));
    }
    collisions.interrupt = Some(interrupt.clone());
    let outcome = take_steps(Solver::begin(world, collisions, memory), world, interrupt, sampler);
    collisions.interrupt = None;
    if interrupt.check().is_err() {
        collisions.distrust(world);
        return Err(Interrupted.into());
    }
    let Some(mut outcome) = outcome else { return Ok(Aftermath::default()) };
    settle(world);
    if is_moving {
        let overloaded = outcome.commit(world)?;
        broken.extend(world.break_links(&overloaded));
        emit(world);
    }
    let aftermath = Aftermath { brushings: outcome.brushings(), pairs: std::mem::take(&mut outcome.pairs), broken };
    if is_moving {
        memory.keep(outcome);
    }
    Ok(aftermath)
}

fn take_steps(mut solver: Solver, world: &World, interrupt: &Interrupt, sampler: Sampler) -> Option<Outcome> {
    for _ in 0..if world.settings.is_on(Switch::Dynamic) { world.settings.substeps } else { 0 } {
        solver.sample_fields(sampler)?;
        solver.advance(interrupt).ok()?;
    }
    interrupt.check().ok().map(|()| solver.finish())
}

fn forget_accs(volume: &mut Volume) {
    (volume.acc.measured, volume.spin_acc.measured) = Default::default();
}

/// Leaves each volume undisturbed and without acceleration, until the solver says otherwise.
fn settle(world: &mut World) {
    world.volumes.let_lie(|volume| {
        forget_accs(volume);
        volume.is_disturbed = false;
        volume.is_idle()
    });
}

/// A new particle has flown freely for the part of the frame since it was due, but not past a solid.
fn emit(world: &mut World) {
    let emitters: Vec<Handle> = world
        .volumes
        .active()
        .filter(|(_, volume)| volume.emitter().is_some() && volume.is_dynamic())
        .map(|entry| entry.0)
        .collect();
    for handle in emitters {
        let born = world.volumes[handle].age_particles(world.settings.dt(), world.settings.is_on(Switch::Planar));
        let volume = &world.volumes[handle];
        let (acc, collides) = (
            volume.acc_with(Vec3::zeros(), &world.settings),
            volume.surface.collides && world.settings.is_on(Switch::Collision),
        );
        let flown = |([from, speed], age): ([Vec3; 2], f64)| {
            let way = (speed + acc * (0.5 * age)) * age;
            let hit = way.try_normalize(0.0).filter(|_| collides).and_then(|direction| raycast(world, from, direction));
            let part = hit.map_or(1.0, |hit| (0.9 * hit.distance / way.norm()).min(1.0));
            [from + way * part, speed + acc * (age * part)]
        };
        let states = born.into_iter().map(flown).collect();
        world.volumes[handle].add_particles(states);
    }
}
