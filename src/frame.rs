//! The frame: fourteen stages, always in the same order.

use crate::dynamics::{self, BlowUp, Solver};
use crate::interrupt::{Interrupt, Interrupted};
use crate::math::Vec3;
use crate::world::{Switch, World};
use std::cell::RefCell;
use std::time::{Duration, Instant};

/// All that a frame changes. A copy of it is a snapshot.
#[derive(Clone, Debug, Default)]
pub struct Sim {
    pub world: World,
}

impl Sim {
    pub fn new(world: World) -> Self {
        Self { world }
    }
}

const _: () = is_send::<Sim>();
const fn is_send<T: Send>() {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callback {
    F1,
    F2,
    F3,
    F4,
    F5,
}

impl Callback {
    pub const ALL: [Self; 5] = [Self::F1, Self::F2, Self::F3, Self::F4, Self::F5];

    pub fn name(self) -> &'static str {
        ["F1", "F2", "F3", "F4", "F5"][self as usize]
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    BlowUp(#[from] BlowUp),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

/// Whoever runs the frames. Callbacks reach into the same `Sim`, so it is never borrowed across one.
pub trait Host {
    type Error;

    fn sim(&self) -> &RefCell<Sim>;
    fn interrupt(&self) -> &Interrupt;
    fn timings(&self) -> &RefCell<Timings>;
    fn call(&self, callback: Callback) -> Result<(), Self::Error>;
    fn display(&self) -> Result<(), Self::Error>;
    fn fail(&self, fault: Fault) -> Self::Error;
}

/// The parts of a frame that `--stats` tells apart.
#[derive(Clone, Copy)]
pub enum Part {
    Callbacks,
    Limits,
    Brushes,
    Volumes,
    Images,
    Display,
}

#[derive(Default)]
pub struct Timings([Duration; Timings::NAMES.len()]);

impl Timings {
    const NAMES: [&str; 6] =
        ["callbacks", "forces and limits", "brushes", "volume dynamics", "image dynamics", "display"];

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        Self::NAMES.into_iter().zip(self.0)
    }
}

fn timed<R>(host: &impl Host, part: Part, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = work();
    host.timings().borrow_mut().0[part as usize] += start.elapsed();
    result
}

/// After an error the frame is abandoned: what it did so far stays, but its passing forces are dropped.
pub fn run_frame<H: Host>(host: &H) -> Result<(), H::Error> {
    let was_in_frame = std::mem::replace(&mut host.sim().borrow_mut().world.in_frame, true);
    let outcome = stages(host);
    let world = &mut host.sim().borrow_mut().world;
    world.in_frame = was_in_frame;
    if outcome.is_err() {
        reset_force(world);
        reset_torque_and_added(world);
    }
    outcome
}

fn stages<H: Host>(host: &H) -> Result<(), H::Error> {
    let call = |callback| timed(host, Part::Callbacks, || host.call(callback));
    let native = |part, stage: fn(&mut World)| timed(host, part, || stage(&mut host.sim().borrow_mut().world));
    let long = |part, stage: fn(&mut Sim, &Interrupt) -> Result<(), Fault>| {
        let outcome = timed(host, part, || stage(&mut host.sim().borrow_mut(), host.interrupt()));
        outcome.map_err(|fault| host.fail(fault))
    };

    call(Callback::F1)?; // 1
    native(Part::Limits, reset_force); // 2
    // 3 belongs to trajectories.
    call(Callback::F2)?; // 4
    // 5 belongs to tethers.
    native(Part::Limits, dynamics::apply_dynamic_limits); // 6
    native(Part::Brushes, move_brushes); // 7
    long(Part::Volumes, move_volumes)?;
    long(Part::Images, move_images)?;
    host.sim().borrow_mut().world.settings.advance_time();
    native(Part::Limits, reset_torque_and_added); // 8
    // 9 belongs to collisions.
    call(Callback::F3)?; // 10
    call(Callback::F4)?;
    native(Part::Limits, dynamics::apply_geometric_limits); // 11
    timed(host, Part::Display, || host.display())?; // 12
    call(Callback::F5)?; // 13
    host.sim().borrow_mut().world.settings.frame += 1; // 14
    Ok(())
}

fn reset_force(world: &mut World) {
    world.volumes.iter_mut().for_each(|(_, volume)| volume.force.reset());
    world.images.iter_mut().for_each(|(_, image)| image.reset_force());
}

fn reset_torque_and_added(world: &mut World) {
    for (_, volume) in world.volumes.iter_mut() {
        volume.torque.reset();
        (volume.force_add, volume.torque_add) = (Vec3::zeros(), Vec3::zeros());
    }
}

fn move_brushes(world: &mut World) {
    if world.settings.is_on(Switch::Brush) {
        world.move_brushes();
    }
}

fn move_volumes(Sim { world }: &mut Sim, interrupt: &Interrupt) -> Result<(), Fault> {
    // A volume that the solver leaves alone has not accelerated.
    let is_moving = world.settings.is_on(Switch::Dynamic);
    for (_, volume) in world.volumes.iter_mut().filter(|(_, volume)| !(is_moving && volume.is_dynamic())) {
        (volume.acc.measured, volume.spin_acc.measured) = (Vec3::zeros(), Vec3::zeros());
    }
    if !is_moving || world.volumes.is_empty() {
        return Ok(());
    }
    let mut solver = Solver::begin(world);
    for _ in 0..world.settings.substeps {
        interrupt.check()?;
        solver.advance();
    }
    Ok(solver.commit(world)?)
}

fn move_images(Sim { world, .. }: &mut Sim, interrupt: &Interrupt) -> Result<(), Fault> {
    let World { settings, images, .. } = world;
    if settings.is_on(Switch::Dynamic) && settings.is_on(Switch::Image) {
        images.iter_mut().try_for_each(|(_, image)| image.step(settings.dt(), settings.substeps, interrupt))?;
    }
    Ok(())
}
