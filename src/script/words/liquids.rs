//! The words that make liquids and sand, add to them, and read their level.

use super::super::{Outcome, fail};
use super::call::Options;
use super::{Call, Word, word};
use crate::base::math::Vec3;
use crate::geometry::Packing;
use crate::world::props::types::*;
use crate::world::props::{ShortNumber, Value};
use crate::world::{Handle, MAX_PARTICLES, MediumKind, Switch, Volume, particles_across};
use rhai::Dynamic;

/// About so many particles fill a solid unless the script gives a `grain`.
const DEFAULT_COUNT: f64 = 30_000.0;
/// The grain of one that starts empty, in metres.
const DEFAULT_GRAIN: f64 = 0.01;
/// A lower bound on the memory that a particle takes, including the solver's share.
const BYTES_PER_PARTICLE: usize = 200;

const MEDIUM: BasicType<Handle> = BasicType::new(
    "a liquid or sand",
    |value, world| VOLUME.parse(value, world).filter(|&handle| world.volumes[handle].medium().is_some()),
    Value::Handle,
);

pub const WORDS: &[Word] = &[
    word(
        &["liquid(solid, #{ grain, density, viscosity })", "liquid(#{ grain, density, viscosity })"],
        0..=2,
        |call| create(call, MediumKind::WATER),
        "Replaces a solid, or a flat shape under `yes planar`, by water or another liquid at rest in its place. The liquid is a volume \
         whose vertices are particles, `grain` metres apart. In its first frame it gives up the places that other \
         volumes fill. Without a solid it is empty, until `pour` or an `emitter` adds to it.",
        "liquid(box(0.4, 0.2, 0.2), #{ grain: 0.04 });",
    ),
    word(
        &["sand(solid, #{ grain, density, repose })", "sand(#{ grain, density, repose })"],
        0..=2,
        |call| create(call, MediumKind::DRY_SAND),
        "Makes sand as `liquid` makes a liquid. It stands at slopes up to `repose`, and its density is 1600 kg/m³.",
        "sand(cylinder(0.1, 0.2), #{ grain: 0.02, repose: 0.6 });",
    ),
    word(
        &["pour(liquid, solid)"],
        2..=2,
        pour,
        "Replaces a solid by more of a liquid or of sand, at rest, and returns the liquid. The places that it or other \
         volumes fill already are left out.",
        "let water = liquid(#{ grain: 0.04 }); pour(water, ball(0.1));",
    ),
];

fn packing_of(call: &Call, solid: Handle, is_flat: bool) -> Outcome<Packing> {
    call.session.world_mut().flush_vertex_edits();
    let world = call.session.world();
    let volume = &world.volumes[solid];
    let reason = if volume.is_soft() {
        "it is not a rigid solid"
    } else if volume.shape.is_plane() {
        "a plane has no end"
    } else if volume.shape.is_flat() && !is_flat {
        "it is flat, and the liquid is not"
    } else if let Some(packing) = Packing::new(&volume.shape, volume.pose(), is_flat) {
        return Ok(packing);
    } else if volume.shape.has_mesh() {
        "its surface is not closed"
    } else {
        "it has no inside"
    };
    Err(fail(format!("`{}` cannot fill {}: {reason}", call.word.name(), world.describe(solid))))
}

/// Rounds up to two significant digits.
fn round_up(value: f64) -> f64 {
    let unit = libm::pow(10.0, libm::log10(value).floor() - 1.0);
    (value / unit).ceil() * unit
}

/// The points that fill a solid, for a volume that has `present` particles already.
fn fill(call: &Call, packing: &Packing, grain: f64, present: usize) -> Outcome<Vec<Vec3>> {
    let (count, name) = (packing.count(grain, MAX_PARTICLES), call.word.name());
    if count + present as f64 > MAX_PARTICLES as f64 {
        let total_at =
            |coarser: f64| packing.count(coarser, MAX_PARTICLES) + present as f64 * (grain / coarser).powi(2);
        let mut enough = round_up(packing.spacing_for(MAX_PARTICLES as f64).max(grain));
        // The count falls at most as the cube of the grain, so these steps do not overshoot by much.
        while let Some(excess) = Some(total_at(enough) / MAX_PARTICLES as f64).filter(|&ratio| ratio > 1.0) {
            enough = round_up(enough * libm::cbrt(excess).max(1.05));
        }
        let total = count + present as f64;
        let total = if total < 1e15 { format!("{total:.0}") } else { format!("{total:.1e}") };
        return Err(fail(format!(
            "with a `grain` of {}, `{name}` would make {total} particles, and a volume has at most {MAX_PARTICLES}; a \
             `grain` of {} would do",
            ShortNumber(grain),
            ShortNumber(enough),
        )));
    }
    if count == 0.0 {
        return Err(fail(format!(
            "with a `grain` of {}, no particle of `{name}` falls inside the solid; a `grain` of {} would do",
            ShortNumber(grain),
            ShortNumber(round_up(packing.spacing_for(DEFAULT_COUNT))),
        )));
    }
    call.session.memory.check(count as usize, BYTES_PER_PARTICLE).map_err(fail)?;
    Ok(packing.points(grain))
}

fn create(call: &Call, kind: MediumKind) -> Outcome {
    let mut options = call.options(call.positional_count().min(1))?;
    let (grain, is_planar) = (options.take("grain", LENGTH)?, call.session.world().settings.is_on(Switch::Planar));
    if call.positional_count() == 0 {
        return options.create(Volume::of_medium(kind, grain.unwrap_or(DEFAULT_GRAIN), is_planar, &[]));
    }
    let solid = call.get(0, "solid", VOLUME)?;
    let is_flat = is_planar || call.session.world().volumes[solid].shape.is_flat();
    let packing = packing_of(call, solid, is_flat)?;
    let grain = grain.unwrap_or_else(|| packing.spacing_for(DEFAULT_COUNT));
    let mut volume = Volume::of_medium(kind, grain, is_flat, &fill(call, &packing, grain, 0)?);
    let (old, new) = (call.session.world().volumes[solid].appearance.clone(), volume.appearance_mut());
    (new.color, new.pbr) = (old.color, old.pbr.or(new.pbr));
    let created = options.create(volume)?;
    call.session.world_mut().remove(solid);
    Ok(created)
}

fn pour(call: &Call) -> Outcome {
    let (target, solid) = (call.get(0, "liquid", MEDIUM)?, call.get(1, "solid", VOLUME)?);
    let (grain, is_flat, present) = {
        let world = call.session.world();
        let volume = &world.volumes[target];
        let (grain, was_flat) = volume.medium().map_or((DEFAULT_GRAIN, false), |medium| (medium.grain, medium.is_flat));
        let would_be_flat = world.settings.is_on(Switch::Planar) || world.volumes[solid].shape.is_flat();
        (grain, if volume.is_empty_medium() { would_be_flat } else { was_flat }, volume.vertex_count())
    };
    let points = fill(call, &packing_of(call, solid, is_flat)?, grain, present)?;
    let mut world = call.session.world_mut();
    world.remove(solid);
    world.volumes[target].set_flat_if_empty(is_flat);
    world.pour(target, points);
    drop(world);
    call.return_value(Value::Handle(target))
}

/// Computes `level(liquid, x, z)`.
pub fn level(call: &Call) -> Outcome {
    let (medium, x) = (call.get(0, "liquid", MEDIUM)?, call.get(1, "x", NUMBER)?);
    let z = call.get_optional(2, "z", NUMBER)?;
    call.session.world_mut().flush_vertex_edits();
    let world = call.session.world();
    let is_flat = world.settings.is_on(Switch::Planar) || world.volumes[medium].medium().is_some_and(|it| it.is_flat);
    if call.arguments.len() > 3 || (z.is_none() && !is_flat) {
        return Err(call.usage_error());
    }
    let height = world.surface_of(medium).and_then(|surface| surface.height_at(x, z.unwrap_or(0.0)));
    Ok(height.map_or(Dynamic::UNIT, Dynamic::from))
}

/// Makes a tap of a new emitter, if the options say what it runs `into`.
pub fn take_tap_options(call: &Call, options: &mut Options, emitter: &mut Volume) -> Outcome<()> {
    let Some(into) = options.take("into", MEDIUM)? else { return Ok(()) };
    let radius = options.take("radius", LENGTH)?;
    let world = call.session.world();
    let Some(medium) = world.volumes[into].medium() else { return Ok(()) };
    let radius = radius.unwrap_or(2.0 * medium.grain);
    let across = particles_across(medium, radius);
    let count = across * (emitter.velocity.norm() * world.settings.dt() / medium.grain).max(1.0);
    if count > MAX_PARTICLES as f64 {
        return Err(fail(format!(
            "this tap would add {} particles at once, and a volume has at most {MAX_PARTICLES}; give it a smaller \
             `radius` or `speed`, or the {} a larger `grain`",
            ShortNumber(count.round()),
            medium.kind.name(),
        )));
    }
    emitter.make_tap(into, radius);
    Ok(())
}
