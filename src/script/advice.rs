//! Warns about a scene that does not do what its author probably meant. The loops in `play.rs` call `advise`,
//! and `Runtime` calls `advise_on_fluids` at the end of each source.

use super::frames::callback_in;
use super::session::Session;
use crate::canvas::MAX_SUBSTEPS;
use crate::frame::Callback;
use crate::world::{Fluid, Handle, MAX_PARTICLES, Switch, Volume, World};
use rhai::Position;

/// Remembers that a dynamic volume existed, so that a scene which has removed them all is not told that nothing moves.
pub fn note_dynamic_volumes(session: &Session) {
    let has_had_dynamic_volumes = &session.playback.has_had_dynamic_volumes;
    has_had_dynamic_volumes
        .set(has_had_dynamic_volumes.get() || session.world().volumes.iter().any(|(_, volume)| volume.is_dynamic()));
}

pub fn advise(session: &Session, position: Position, is_last_frame: bool) {
    note_dynamic_volumes(session);
    session.give_held_warnings();
    advise_on_fluids(session, position);
    let world = session.world();
    let has_callbacks = Callback::ALL.into_iter().any(|callback| callback_in(session, callback).is_some());
    // A callback may still make something dynamic, so a scene that has one is judged only at its last frame.
    let is_final = (is_last_frame || !has_callbacks) && !session.playback.has_had_dynamic_volumes.get();
    if let Some(reason) = why_nothing_moves(&world, has_callbacks, is_final) {
        let place = session.locate(position).map(|location| format!("{location}: ")).unwrap_or_default();
        session.warn_once("still", Position::NONE, || format!("{place}{reason}"));
    }
    for (handle, volume) in world.volumes_with_vertices().filter(|(_, volume)| volume.is_soft()) {
        for (topic, limitation) in soft_limitations(handle, volume, &world) {
            session.warn_once(topic, position, || format!("{} {limitation}", world.label(handle)));
        }
    }
    let dt = world.settings.dt();
    let closure_fields =
        || world.fields.iter().map(|(_, field)| field).filter(|field| field.closures().next().is_some());
    if closure_fields().next().is_some() {
        let mut diverging = world.volumes.iter().filter(|(_, volume)| is_diverging(volume, dt));
        if let Some((handle, volume)) = diverging.find(|&(handle, _)| closure_fields().any(|it| it.acts_on(handle))) {
            session.warn_once("runaway", position, || {
                let each = if volume.is_soft() { "each vertex of " } else { "" };
                format!("a field's closure is too stiff for the mass of {each}{}, whose speed grows without bound; weaken it, raise `dynamic`, or use `damping`", world.label(handle))
            });
        }
    }
    if is_last_frame {
        advise_on_flows(session, &world, position);
    }
    for (handle, _) in world.images.iter().filter(|(_, image)| image.is_too_stiff(dt)) {
        session.warn_once("stiff", position, || {
            format!(
                "{handle} is too stiff for {MAX_SUBSTEPS} substeps a frame, so it swings more slowly than it should"
            )
        });
    }
}

/// Warns of settings that do nothing without `dynamic flow`.
fn advise_on_flows(session: &Session, world: &World, position: Position) {
    for (handle, _) in world.images.iter().filter(|(_, image)| image.flow.has_idle_settings()) {
        session.warn_once("flow", position, || {
            format!("the `rise`, `swirl`, `viscosity` or `force flow` of {handle} does nothing without `dynamic flow`")
        });
    }
    for (handle, _) in
        world.brushes.iter().filter(|(_, it)| it.tip.push > 0.0 && !world.images[it.image].can_be_pushed())
    {
        session.warn_once("push", position, || {
            format!("the `push` of {handle} does nothing unless its image has `dynamic flow` or `dynamic shift`")
        });
    }
}

/// Warns of each fluid that was given a `size` or a `height`, as if it were a tank, and no `surface` for them to apply
/// to. `position` is for those that did not get them from their constructor.
pub fn advise_on_fluids(session: &Session, position: Position) {
    let (world, mut sized, plain) = (session.world(), session.sized_fluids.borrow_mut(), Fluid::default());
    for (handle, fluid) in world.fluids.iter() {
        let is_sized = fluid.size != plain.size || fluid.height != plain.height;
        let Some(position) = sized.get(&handle).copied().unwrap_or(is_sized.then_some(position)) else { continue };
        sized.insert(handle, None);
        if fluid.surface.is_none() {
            session.warn_once("fluid size", position, || {
                format!(
                    "`size` and `height` do nothing without a `surface`, and {handle} has no edge; for waves, add \
                     `surface: image(64, 64, #{{ dynamic: 1 }})`, and to raise the water, set its `level`"
                )
            });
        }
    }
}

/// Tells whether a volume moves a million times its own size in one frame, and gained much of that speed in the last
/// frame.
fn is_diverging(volume: &Volume, dt: f64) -> bool {
    let speed = volume.velocity.norm();
    speed * dt > 1e6 * volume.shape.bounding_radius && volume.acc.measured.norm() * dt > 0.1 * speed
}

/// Lists what a soft volume was asked to do and cannot. Each item is a topic for `warn_once` and the end of a sentence.
fn soft_limitations(
    handle: Handle,
    volume: &Volume,
    world: &World,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_turned = || {
        world.components.torsion_springs.get(handle).is_some()
            || volume.links.iter().take(64).any(|&link| world.links[link].holds_rotation())
    };
    [
        (
            !volume.has_orientation() && is_turned(),
            "loose",
            "is loose particles, which have no rotation for a joint or `spring rota` to hold",
        ),
        (
            volume.emitter().is_some() && volume.vertex_count() >= MAX_PARTICLES,
            "full",
            "has all the particles that one volume can, and emits only as they die",
        ),
        (
            volume.medium().is_some() && volume.vertex_count() > MAX_PARTICLES - MAX_PARTICLES / 100,
            "full",
            "has nearly all the particles that one volume can, and its taps stop there; give it a larger `grain`",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, topic, limitation)| applies.then_some((topic, limitation)))
}

/// Explains why nothing moves, if a common mistake is the cause.
fn why_nothing_moves(world: &World, has_callbacks: bool, is_final: bool) -> Option<&'static str> {
    let volumes_could = world.volumes.iter().any(|(_, volume)| volume.is_dynamic());
    let images_could = world.images.iter().any(|(_, image)| image.can_move());
    let brushes_could = world.brushes.iter().any(|(_, brush)| brush.tip.dynamic);
    Some(match (world.settings.is_on(Switch::Dynamic), world.settings.is_on(Switch::Image)) {
        (false, false) if images_could => "nothing moves: images need `yes dynamic` and `yes image`",
        (false, _) if volumes_could || images_could || brushes_could => "nothing moves without `yes dynamic`",
        (true, false) if images_could => "images do not move without `yes image`",
        _ if volumes_could
            || images_could
            || !is_final
            || !world.trajectories.is_empty()
            || world.volumes.iter().any(|(_, volume)| volume.vertices().is_some_and(|it| it.skinning.is_some()))
            || !world.brushes.is_empty() =>
        {
            return None;
        }
        (true, _) if !world.volumes.is_empty() => {
            "nothing moves: no volume is dynamic; give one a mass, or write `dynamic vol(id) = 1`"
        }
        _ if !world.volumes.is_empty() => {
            "nothing moves: no volume is dynamic, and `yes dynamic` is missing; give one a mass"
        }
        _ if world.images.iter().any(|(_, image)| image.flow.has_idle_settings()) => return None,
        _ if !world.images.is_empty() && !has_callbacks => {
            "nothing moves: no image is dynamic; write `dynamic image(id) = 1`"
        }
        _ => return None,
    })
}
