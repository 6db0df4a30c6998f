//! The frame: fourteen stages, always in the same order.

mod trajectories;
mod volumes;
mod waters;

use crate::collision::{Brushing, Collisions, Contact};
use crate::dynamics::{self, BlowUp};
use crate::interrupt::{Interrupt, Interrupted};
use crate::math::{Pose, Vec3};
use crate::world::props::Value;
use crate::world::{Handle, Refusal, ScriptValue, Switch, World};
use std::cell::RefCell;
use std::time::{Duration, Instant};

/// All that a frame changes. A copy of it is a snapshot.
#[derive(Clone, Default)]
pub struct Sim {
    pub world: World,
    pub collisions: Collisions,
    solver: dynamics::Memory,
}

impl Sim {
    pub fn new(world: World) -> Self {
        Self { world, ..Self::default() }
    }

    pub fn restore(&mut self, snapshot: &Self) {
        let later = std::mem::replace(self, snapshot.clone()).world;
        self.world.keep_counters_of(&later);
        self.world.in_frame = later.in_frame;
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

/// What a script hears of at stage 9.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Contact(Contact),
    Separate(Contact),
    Break(Handle),
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::Contact(_) => "on_contact",
            Self::Separate(_) => "on_separate",
            Self::Break(_) => "on_break",
        }
    }
}

/// What stage 7 leaves for stage 9.
#[derive(Default)]
struct Aftermath {
    pairs: Vec<usize>,
    brushings: Vec<Brushing>,
    broken: Vec<Handle>,
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    BlowUp(#[from] BlowUp),
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
    #[error("a trajectory failed: {0}")]
    Refused(Refusal),
    #[error("{0}")]
    Unsolvable(String),
}

/// Whoever runs the frames. Callbacks reach into the same `Sim`, so it is never borrowed across one.
pub trait Host {
    type Error;

    fn sim(&self) -> &RefCell<Sim>;
    fn interrupt(&self) -> &Interrupt;
    fn timings(&self) -> &RefCell<Timings>;
    fn call(&self, callback: Callback) -> Result<(), Self::Error>;
    fn tell(&self, event: Event) -> Result<(), Self::Error>;
    /// A trajectory's law for a part of its time.
    fn pace(&self, closure: &ScriptValue, part: f64) -> Result<f64, Self::Error>;
    /// A field's force for each place and speed.
    fn sample(&self, closure: &ScriptValue, states: &[[Vec3; 2]], time: f64) -> Result<Vec<Vec3>, Self::Error>;
    /// What a fluid's plane callback answers for a primitive of a volume.
    fn waterline(
        &self,
        closure: &ScriptValue,
        part: usize,
        placed: (Handle, Pose),
        context: Option<&ScriptValue>,
    ) -> Result<Value, Self::Error>;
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
    Collisions,
    Display,
}

#[derive(Default)]
pub struct Timings([Duration; Timings::NAMES.len()]);

impl Timings {
    const NAMES: [&str; 7] =
        ["callbacks", "forces and limits", "brushes", "volume dynamics", "image dynamics", "contact events", "display"];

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

pub fn run_frame<H: Host>(host: &H) -> Result<(), H::Error> {
    in_frame(host, || {
        call(host, Callback::F1)?; // 1
        move_on(host)?; // 2 to 11
        timed(host, Part::Display, || {
            host.sim().borrow_mut().world.prepare_display(); // 12
            host.display()
        })?;
        swing_skins(host);
        call(host, Callback::F5)?; // 13
        host.sim().borrow_mut().world.settings.frame += 1; // 14
        Ok(())
    })
}

/// A frame of `simulate`.
pub fn look_ahead<H: Host>(host: &H) -> Result<(), H::Error> {
    in_frame(host, || move_on(host).map(|()| swing_skins(host)))
}

fn swing_skins(host: &impl Host) {
    timed(host, Part::Volumes, || host.sim().borrow_mut().world.swing_skins());
}

fn move_on<H: Host>(host: &H) -> Result<(), H::Error> {
    let native = |part, stage: fn(&mut World)| timed(host, part, || stage(&mut host.sim().borrow_mut().world));

    native(Part::Limits, reset_force); // 2
    native(Part::Limits, World::begin_links);
    timed(host, Part::Limits, || trajectories::drive(host))?; // 3
    call(host, Callback::F2)?; // 4
    native(Part::Limits, dynamics::apply_tethers); // 5
    native(Part::Limits, dynamics::apply_hand);
    native(Part::Limits, dynamics::apply_dynamic_limits); // 6
    native(Part::Brushes, move_brushes); // 7
    timed(host, Part::Volumes, || waters::find_lines(host))?;
    let aftermath = timed(host, Part::Volumes, || volumes::advance(host))?;
    long(host, Part::Images, move_images)?;
    host.sim().borrow_mut().world.settings.advance_time();
    native(Part::Limits, reset_torque_and_added); // 8
    detect_and_tell(host, aftermath)?; // 9
    call(host, Callback::F3)?; // 10
    call(host, Callback::F4)?;
    native(Part::Limits, dynamics::apply_geometric_limits); // 11
    native(Part::Volumes, World::place_skins);
    Ok(())
}

/// After an error the frame is abandoned: what it did so far stays, but its passing forces are dropped.
fn in_frame<H: Host>(host: &H, stages: impl FnOnce() -> Result<(), H::Error>) -> Result<(), H::Error> {
    let was_in_frame = std::mem::replace(&mut host.sim().borrow_mut().world.in_frame, true);
    let outcome = stages();
    let world = &mut host.sim().borrow_mut().world;
    world.in_frame = was_in_frame;
    if outcome.is_err() {
        reset_force(world);
        reset_torque_and_added(world);
    }
    outcome
}

fn call<H: Host>(host: &H, callback: Callback) -> Result<(), H::Error> {
    timed(host, Part::Callbacks, || host.call(callback))
}

/// A stage that can fail, or be interrupted.
fn long<H: Host, R>(host: &H, part: Part, stage: fn(&mut Sim, &Interrupt) -> Result<R, Fault>) -> Result<R, H::Error> {
    let outcome = timed(host, part, || stage(&mut host.sim().borrow_mut(), host.interrupt()));
    outcome.map_err(|fault| host.fail(fault))
}

/// An event is dropped if an earlier callback removed what it is about.
fn detect_and_tell<H: Host>(host: &H, Aftermath { pairs, brushings, broken }: Aftermath) -> Result<(), H::Error> {
    let [begun, ended] = timed(host, Part::Collisions, || {
        let Sim { world, collisions, .. } = &mut *host.sim().borrow_mut();
        collisions.conclude(&pairs, &brushings, world)
    });
    let events = begun
        .into_iter()
        .map(Event::Contact)
        .chain(ended.into_iter().map(Event::Separate))
        .chain(broken.into_iter().map(Event::Break));
    timed(host, Part::Callbacks, || {
        events.into_iter().try_for_each(|event| {
            let is_current = match event {
                Event::Contact(contact) | Event::Separate(contact) => contact.exists(&host.sim().borrow().world),
                Event::Break(link) => host.sim().borrow().world.exists(link),
            };
            let told = if is_current { host.tell(event) } else { Ok(()) };
            let world = &mut host.sim().borrow_mut().world;
            if let Event::Break(link) = event
                && world.links.get(link).is_some_and(|link| link.grip.is_removed_on_break && !link.grip.is_active)
            {
                world.remove(link);
            }
            told
        })
    })
}

fn reset_force(world: &mut World) {
    for (_, volume) in world.volumes.active_mut() {
        volume.force.reset();
        volume.particulars_mut().iter_mut().for_each(|own| own.force.reset());
    }
    world.images.iter_mut().for_each(|(_, image)| image.reset_force());
}

fn reset_torque_and_added(world: &mut World) {
    for (_, volume) in world.volumes.active_mut() {
        volume.torque.reset();
        volume.particulars_mut().iter_mut().for_each(|own| own.force_add = Vec3::zeros());
        (volume.force_add, volume.torque_add) = (Vec3::zeros(), Vec3::zeros());
    }
}

fn move_brushes(world: &mut World) {
    if world.settings.is_on(Switch::Brush) {
        world.move_brushes();
    }
}

fn move_images(Sim { world, .. }: &mut Sim, interrupt: &Interrupt) -> Result<(), Fault> {
    let World { settings, images, .. } = world;
    if settings.is_on(Switch::Dynamic) && settings.is_on(Switch::Image) {
        images.iter_mut().try_for_each(|(_, image)| image.step(settings.dt(), settings.substeps, interrupt))?;
    }
    Ok(())
}
