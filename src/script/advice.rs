//! Hints for a scene that does not do what its author likely meant.

use super::frames::callback_in;
use super::session::Session;
use crate::canvas::{Channels, MAX_SUBSTEPS};
use crate::frame::Callback;
use crate::world::{MOST_PARTICLES, Switch, Volume, World};
use rhai::Position;

pub fn note_movers(session: &Session) {
    let has_had_movers = &session.playback.has_had_movers;
    has_had_movers.set(has_had_movers.get() || session.world().volumes.iter().any(|(_, volume)| volume.is_dynamic()));
}

pub fn advise(session: &Session, position: Position, is_last_frame: bool) {
    note_movers(session);
    let world = session.world();
    let has_callbacks = Callback::ALL.into_iter().any(|callback| callback_in(session, callback).is_some());
    // Callbacks may yet make something dynamic.
    let is_final = (is_last_frame || !has_callbacks) && !session.playback.has_had_movers.get();
    if let Some(reason) = why_still(&world, has_callbacks, is_final) {
        let place = session.locate(position).map(|location| format!("{location}: ")).unwrap_or_default();
        session.warn_once("still", Position::NONE, || format!("{place}{reason}"));
    }
    for (handle, volume) in world.volumes.active().filter(|(_, volume)| volume.is_soft()) {
        for (topic, shortfall) in shortfalls(volume, &world) {
            session.warn_once(topic, position, || format!("{} {shortfall}", volume.label(handle)));
        }
    }
    let dt = world.settings.dt();
    for (_, field) in world.fields.iter().filter(|(_, field)| field.closure.is_some()) {
        if let Some((handle, volume)) =
            world.volumes.iter().find(|(handle, it)| field.acts_on(*handle) && runs_away(it, dt))
        {
            session.warn_once("runaway", position, || {
                let each = if volume.is_soft() { "each vertex of " } else { "" };
                format!("a field's closure is too stiff for the mass of {each}{}, whose speed grows without bound; weaken it, raise `dynamic`, or use `damping`", volume.label(handle))
            });
        }
    }
    for (handle, _) in world
        .images
        .iter()
        .filter(|(_, image)| image.dynamic() != Channels::None && image.substeps_needed(dt) > MAX_SUBSTEPS.into())
    {
        session.warn_once("stiff", position, || {
            format!(
                "{handle} is too stiff for {MAX_SUBSTEPS} substeps a frame, so it swings more slowly than it should"
            )
        });
    }
}

/// Whether it goes a million times its size in a frame, and gained much of that speed in the last one.
fn runs_away(volume: &Volume, dt: f64) -> bool {
    let speed = volume.speed.norm();
    speed * dt > 1e6 * volume.shape.reach && volume.acc.measured.norm() * dt > 0.1 * speed
}

/// What a soft volume was asked to do and cannot, each under a topic.
fn shortfalls(volume: &Volume, world: &World) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_turned =
        || volume.torsion.is_some() || volume.links.iter().take(64).any(|&link| world.links[link].holds_rotation());
    [
        (
            !volume.can_turn() && is_turned(),
            "loose",
            "is loose particles, which have no rotation for a joint or `spring rota` to hold",
        ),
        (
            volume.emitter().is_some() && volume.vertex_count() >= MOST_PARTICLES,
            "full",
            "has all the particles that one volume can, and emits only as they die",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, topic, shortfall)| applies.then_some((topic, shortfall)))
}

/// Why the frames show no motion, if a likely slip is the cause.
fn why_still(world: &World, has_callbacks: bool, is_final: bool) -> Option<&'static str> {
    let volumes_could = world.volumes.iter().any(|(_, volume)| volume.is_dynamic());
    let images_could = world.images.iter().any(|(_, image)| image.can_move());
    let brushes_could = world.brushes.iter().any(|(_, painter)| painter.brush.dynamic);
    Some(match (world.settings.is_on(Switch::Dynamic), world.settings.is_on(Switch::Image)) {
        (false, false) if images_could => "nothing moves: images need `yes dynamic` and `yes image`",
        (false, _) if volumes_could || images_could || brushes_could => "nothing moves without `yes dynamic`",
        (true, false) if images_could => "images do not move without `yes image`",
        _ if volumes_could
            || images_could
            || !is_final
            || !world.trajectories.is_empty()
            || world
                .volumes
                .iter()
                .any(|(_, volume)| volume.vertices.as_ref().is_some_and(|it| it.envelope.is_some()))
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
        _ if !world.images.is_empty() && !has_callbacks => {
            "nothing moves: no image is dynamic; write `dynamic image(id) = 1`"
        }
        _ => return None,
    })
}
