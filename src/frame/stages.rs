//! The fourteen stages of a frame, in their order. [`run_frame`] runs them all, and [`look_ahead`] those that move the
//! world. The numbers are those of the manual.

use super::timings::TimingCategory;
use super::volumes::PendingEvents;
use super::{Callback, Event, FrameCallbacks, FrameError, Sim, buoyancy, trajectories, volumes};
use crate::base::interrupt::Interrupt;
use crate::base::math::Vec3;
use crate::dynamics;
use crate::world::{Switch, VertexOverrides, World};

fn timed<R>(callbacks: &impl FrameCallbacks, category: TimingCategory, work: impl FnOnce() -> R) -> R {
    let start = callbacks.now();
    let result = work();
    callbacks.timings().borrow_mut().add(category, callbacks.now() - start);
    result
}

pub fn run_frame<H: FrameCallbacks>(callbacks: &H) -> Result<(), H::Error> {
    in_frame(callbacks, || {
        call(callbacks, Callback::F1)?; // 1
        step_world(callbacks)?; // 2 to 11
        timed(callbacks, TimingCategory::Display, || {
            callbacks.sim().borrow_mut().world.prepare_display(); // 12
            callbacks.display()
        })?;
        step_sprung_skins(callbacks);
        call(callbacks, Callback::F5)?; // 13
        callbacks.sim().borrow_mut().world.settings.frame += 1; // 14
        Ok(())
    })
}

/// Runs a frame of `simulate`, which is neither displayed nor counted.
pub fn look_ahead<H: FrameCallbacks>(callbacks: &H) -> Result<(), H::Error> {
    in_frame(callbacks, || step_world(callbacks).map(|()| step_sprung_skins(callbacks)))
}

fn step_sprung_skins(callbacks: &impl FrameCallbacks) {
    timed(callbacks, TimingCategory::Volumes, || callbacks.sim().borrow_mut().world.step_sprung_skins());
}

fn step_world<H: FrameCallbacks>(callbacks: &H) -> Result<(), H::Error> {
    let timed_stage =
        |part, stage: fn(&mut World)| timed(callbacks, part, || stage(&mut callbacks.sim().borrow_mut().world));

    timed_stage(TimingCategory::Limits, reset_force); // 2
    timed_stage(TimingCategory::Limits, World::reset_links);
    timed(callbacks, TimingCategory::Limits, || trajectories::drive(callbacks))?; // 3
    call(callbacks, Callback::F2)?; // 4
    timed(callbacks, TimingCategory::Callbacks, || call_local_functions(callbacks))?;
    timed_stage(TimingCategory::Limits, dynamics::apply_tethers); // 5
    timed_stage(TimingCategory::Limits, dynamics::apply_mouse_grab);
    timed_stage(TimingCategory::Limits, dynamics::apply_dynamic_limits); // 6
    timed_stage(TimingCategory::Brushes, move_brushes); // 7
    timed_stage(TimingCategory::Volumes, World::begin_kinematic_motion);
    timed(callbacks, TimingCategory::Volumes, || buoyancy::find_waterlines(callbacks))?;
    let pending = timed(callbacks, TimingCategory::Volumes, || volumes::advance(callbacks))?;
    fallible_stage(callbacks, TimingCategory::Images, move_images)?;
    callbacks.sim().borrow_mut().world.settings.advance_time();
    timed_stage(TimingCategory::Limits, reset_torque_and_added); // 8
    dispatch_events(callbacks, pending)?; // 9
    call(callbacks, Callback::F3)?; // 10
    call(callbacks, Callback::F4)?;
    timed_stage(TimingCategory::Limits, dynamics::apply_geometric_limits); // 11
    timed_stage(TimingCategory::Volumes, World::pose_skins);
    Ok(())
}

/// After an error the frame is abandoned: what it did so far stays, but the forces written in it are dropped.
fn in_frame<H: FrameCallbacks>(callbacks: &H, stages: impl FnOnce() -> Result<(), H::Error>) -> Result<(), H::Error> {
    let was_in_frame = std::mem::replace(&mut callbacks.sim().borrow_mut().world.in_frame, true);
    let outcome = stages();
    let world = &mut callbacks.sim().borrow_mut().world;
    world.in_frame = was_in_frame;
    if outcome.is_err() {
        reset_force(world);
        reset_torque_and_added(world);
    }
    outcome
}

fn call<H: FrameCallbacks>(callbacks: &H, callback: Callback) -> Result<(), H::Error> {
    timed(callbacks, TimingCategory::Callbacks, || callbacks.call(callback))
}

/// Calls them in the order of the volumes' ids. A volume that gets its function meanwhile waits for the next frame.
fn call_local_functions<H: FrameCallbacks>(callbacks: &H) -> Result<(), H::Error> {
    let mut owners = callbacks.sim().borrow().world.components.local_functions.owners();
    owners.sort_by_key(|owner| owner.id);
    owners.into_iter().try_for_each(|owner| {
        let function = callbacks.sim().borrow().world.components.local_functions.get(owner).cloned();
        function.map_or(Ok(()), |function| callbacks.call_local(&function, owner))
    })
}

/// Runs a stage that can fail, or be interrupted.
fn fallible_stage<H: FrameCallbacks, R>(
    callbacks: &H,
    part: TimingCategory,
    stage: fn(&mut Sim, &Interrupt) -> Result<R, FrameError>,
) -> Result<R, H::Error> {
    let outcome = timed(callbacks, part, || stage(&mut callbacks.sim().borrow_mut(), callbacks.interrupt()));
    outcome.map_err(|error| callbacks.fail(error))
}

/// An event is dropped if an earlier callback removed what it is about.
fn dispatch_events<H: FrameCallbacks>(
    callbacks: &H,
    PendingEvents { pairs, soft_contacts, broken, stats }: PendingEvents,
) -> Result<(), H::Error> {
    callbacks.timings().borrow_mut().solver += stats;
    let [begun, ended] = timed(callbacks, TimingCategory::Collisions, || {
        let Sim { world, collisions, .. } = &mut *callbacks.sim().borrow_mut();
        collisions.end_frame(&pairs, &soft_contacts, world)
    });
    let events = begun
        .into_iter()
        .map(Event::Contact)
        .chain(ended.into_iter().map(Event::Separate))
        .chain(broken.into_iter().map(Event::Break));
    timed(callbacks, TimingCategory::Callbacks, || {
        events.into_iter().try_for_each(|event| {
            let is_current = match event {
                Event::Contact(contact) | Event::Separate(contact) => contact.exists(&callbacks.sim().borrow().world),
                Event::Break(link) => callbacks.sim().borrow().world.exists(link),
            };
            let result = if is_current { callbacks.notify(event) } else { Ok(()) };
            let world = &mut callbacks.sim().borrow_mut().world;
            if let Event::Break(link) = event
                && world
                    .links
                    .get(link)
                    .is_some_and(|link| link.settings.is_removed_on_break && !link.settings.is_active)
            {
                world.remove(link);
            }
            result
        })
    })
}

fn reset_force(world: &mut World) {
    world.update_loads(|loads, _| loads.force.reset());
    update_vertex_overrides(world, |overrides| overrides.force.reset());
    world.images.iter_mut().for_each(|(_, image)| image.reset_force());
}

fn reset_torque_and_added(world: &mut World) {
    world.update_loads(|loads, _| {
        loads.torque.reset();
        (loads.force_add, loads.torque_add) = (Vec3::zeros(), Vec3::zeros());
    });
    update_vertex_overrides(world, |overrides| overrides.force_add = Vec3::zeros());
}

fn update_vertex_overrides(world: &mut World, change: fn(&mut VertexOverrides)) {
    for handle in world.select_with_vertices(|_| true) {
        world.volumes[handle].vertex_overrides_mut().iter_mut().for_each(change);
    }
}

fn move_brushes(world: &mut World) {
    if world.settings.is_on(Switch::Brush) {
        world.move_brushes();
    }
}

fn move_images(Sim { world, .. }: &mut Sim, interrupt: &Interrupt) -> Result<(), FrameError> {
    let World { settings, images, .. } = world;
    if settings.is_on(Switch::Dynamic) && settings.is_on(Switch::Image) {
        images.iter_mut().try_for_each(|(_, image)| image.step(settings.dt(), settings.substeps, interrupt))?;
    }
    Ok(())
}
