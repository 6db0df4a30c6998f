//! The words that ask what is where: `near`, `overlaps`, `cast` and `raycast`.

use super::super::convert::from_handle;
use super::super::{Outcome, fail};
use super::call::Options;
use super::collisions::map;
use super::{Call, Word, word};
use crate::collision::{self, RayHit};
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{Handle, ObjectKind, World};
use rhai::Dynamic;

pub const WORDS: &[Word] = &[
    word(
        &["near(point, radius, #{ layers, except })"],
        2..=3,
        near,
        "Returns the volumes whose shape comes within this distance of a point, nearest first. Like all queries, it answers \
         at once for the world as it stands, scenery and sensors included. `layers` lists the only layers to look in, and \
         `except` the volumes to leave out.",
        "let b = ball(1); assert(near([1.5, 0, 0], 0.6) == [b]);",
    ),
    word(
        &["overlaps(volume, #{ layers, except })"],
        1..=2,
        overlaps,
        "Returns the volumes that this one overlaps, in the order of their ids. Those that only touch it do not count.",
        "let b = ball(1); assert(overlaps(cube(1)) == [b]);",
    ),
    word(
        &["cast(volume, shift, #{ layers, except })"],
        2..=3,
        cast,
        "Returns the first solid volume that this one would meet if it moved by `shift` without turning, as `raycast` does; \
         `dist` is how far it would get. It moves nothing. It passes through what the volume itself would pass through, \
         and along what it only touches.",
        "ground(); assert_near(cast(ball(1, #{ position: [0, 3, 0] }), [0, -5, 0]).dist, 2, 1e-4);",
    ),
    word(
        &["raycast(from, direction, #{ layers, except, limit })"],
        2..=3,
        raycast,
        "Follows a straight ray from a point, and returns the first solid volume that it hits, as #{ vol, point, \
         normal, dist }, or () if it hits none within the distance `limit`. The ray passes through sensors and particles. \
         If it starts inside a convex volume, it does not hit that volume.",
        "ground(); assert(raycast([0, 3, 0], [0, -1, 0]).dist == 3);",
    ),
];

const LAYERS: BasicType<Vec<String>> = BasicType::new(
    "the names of layers, in an array",
    |value, world| value.items().iter().map(|name| TEXT.parse(name, world)).collect(),
    |names| Value::List(names.into_iter().map(Value::Text).collect()),
);

/// A volume that has been removed may stay in this list, since it is left out anyway.
const EXCEPTIONS: BasicType<Vec<Handle>> = BasicType::new(
    "volumes, in an array",
    |value, _| {
        let volume = |item: &Value| if let Value::Handle(handle) = item { Some(*handle) } else { None };
        value.items().iter().map(|item| volume(item).filter(|handle| handle.kind == ObjectKind::Volume)).collect()
    },
    |volumes| Value::List(volumes.into_iter().map(Value::Handle).collect()),
);

/// Which volumes a query looks at.
struct Filter {
    layers: Option<Vec<String>>,
    except: Vec<Handle>,
}

impl Filter {
    /// Takes the last of a call's options, and brings the shapes up to date for the query.
    fn of(call: &Call, mut options: Options) -> Outcome<Self> {
        let (layers, mut except) =
            (options.take("layers", LAYERS)?, options.take("except", EXCEPTIONS)?.unwrap_or_default());
        options.finish()?;
        except.sort_unstable();
        call.session.sim.borrow_mut().world.flush_vertex_edits();
        Ok(Self { layers, except })
    }

    fn accepts(&self, world: &World, handle: Handle) -> bool {
        let is_own = |layer: &String| layer == world.volumes[handle].surface.layer();
        self.except.binary_search(&handle).is_err()
            && self.layers.as_ref().is_none_or(|layers| layers.iter().any(is_own))
    }
}

fn volume_array(volumes: Vec<Handle>) -> Dynamic {
    Dynamic::from_array(volumes.into_iter().map(from_handle).collect())
}

fn hit_map(hit: Option<RayHit>) -> Dynamic {
    hit.map_or(Dynamic::UNIT, |hit| {
        map([
            ("vol", from_handle(hit.volume)),
            ("point", Dynamic::from(hit.point)),
            ("normal", Dynamic::from(hit.normal)),
            ("dist", hit.distance.into()),
        ])
    })
}

fn near(call: &Call) -> Outcome {
    let (point, radius) = (call.get(0, "point", POSITION)?, call.get(1, "radius", UPPER_LIMIT)?);
    let (filter, world) = (Filter::of(call, call.options(2)?)?, call.session.world());
    Ok(volume_array(collision::near(&world, point, radius, |handle| filter.accepts(&world, handle))))
}

fn overlaps(call: &Call) -> Outcome {
    let subject = call.get(0, "subject", VOLUME)?;
    let (filter, world) = (Filter::of(call, call.options(1)?)?, call.session.world());
    Ok(volume_array(collision::overlaps(&world, subject, |handle| filter.accepts(&world, handle))))
}

fn cast(call: &Call) -> Outcome {
    let (subject, shift) = (call.get(0, "subject", VOLUME)?, call.get(1, "shift", POSITION)?);
    let (filter, world) = (Filter::of(call, call.options(2)?)?, call.session.world());
    if world.volumes[subject].shape.is_plane() {
        return Err(fail(format!("{subject} cannot be cast: a plane has no end")));
    }
    Ok(hit_map(collision::cast(&world, subject, shift, |handle| filter.accepts(&world, handle))))
}

fn raycast(call: &Call) -> Outcome {
    let (from, direction, mut options) =
        (call.get(0, "start", VECTOR)?, call.get(1, "direction", DIRECTION)?, call.options(2)?);
    let limit = options.take("limit", UPPER_LIMIT)?.unwrap_or(f64::INFINITY);
    let (filter, world) = (Filter::of(call, options)?, call.session.world());
    let hit = collision::raycast(&world, from, direction, |handle| filter.accepts(&world, handle));
    Ok(hit_map(hit.filter(|hit| hit.distance <= limit)))
}
