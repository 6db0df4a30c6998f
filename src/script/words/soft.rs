//! The words that make sheets, ropes, particles, emitters, fields and trajectories.

use super::super::{Outcome, fail, kernel};
use super::objects::by_id;
use super::volumes::points;
use super::{Call, Word, access, word};
use crate::base::math::Vec3;
use crate::geometry::{Lattice, Mesh, PlacedShape};
use crate::world::props::types::*;
use crate::world::props::{ObjectPart, PROP_TABLE, PropTarget, Value, picture_of};
use crate::world::{Anchor, Field, MAX_PARTICLES, ObjectKind, Trajectory, Vertices, Volume, VolumeKind};
use rhai::FnPtr;
use std::sync::Arc;

const MAX_VERTICES: usize = MAX_PARTICLES;
/// A lower bound on the memory that a vertex takes, including the solver's copy of it.
const BYTES_PER_VERTEX: usize = 200;

const VERTEX_COUNT: BasicType<u32> = BasicType::new(
    "a whole number of vertices, from 2 to 4194304",
    |value, _| value.integer()?.try_into().ok().filter(|&count| (2..=MAX_VERTICES).contains(&(count as usize))),
    |count| Value::Int(count.into()),
);
const LAUNCH_VELOCITY: BasicType<Vec3> = BasicType::new(
    "a vector, or one finite number for a speed upward",
    |value, _| finite(value).map(|speed| Vec3::y() * speed).or_else(|| vector(value)),
    Value::Vector,
);

pub const WORDS: &[Word] = &[
    word(
        &["grid(nx, nz, width, depth, options)"],
        4..=5,
        grid,
        "Makes a horizontal sheet of nx by nz vertices. The vertex at step i along x and step j along z has the number \
         j × nx + i. Edges join the vertices along the rows, the columns and both diagonals. With the option `spring`, \
         the sheet is cloth.",
        "grid(9, 9, 1, 1, #{ mass: 0.2, spring: [100, 0.02] });",
    ),
    word(
        &["rope(p, q, n, options)"],
        3..=4,
        rope,
        "Makes a rope of n vertices from p to q. Neighbouring vertices are joined by rods, or by springs if the rope \
         has the property `spring`.",
        "attach(vertex(rope([0, 2, 0], [1, 2, 0], 21, #{ mass: 0.1 }), 0));",
    ),
    word(
        &["particles(points, options)", "particles(image, options)"],
        1..=2,
        particles,
        "Makes a volume of particles, which are vertices that are not joined to each other. There is one at each of \
         the points, or one for each pixel of an image or a picture, numbered row by row and in that pixel's colour. \
         Particles from pixels form an upright rectangle that is centred on the origin and is `width` metres wide, 1 \
         by default.",
        "particles([[0, 1, 0], [0, 2, 0]], #{ mass: 0.1, radius: 0.05 });",
    ),
    word(
        &["emitter(#{ rate, life, speed, spread })", "emitter(#{ into, radius, speed })"],
        0..=1,
        emitter,
        "Makes a dynamic volume that sends out particles from its `position` at its `speed`; a single number for \
         `speed` means straight up. It emits `rate` particles a second, and each lasts for `life` seconds. Its \
         vertices are the particles that are alive, in order of birth. Its mass is the total mass of rate × life particles. \
         With `into`, it is a tap of that `radius`, which adds to a liquid or sand instead.",
        "emitter(#{ rate: 200, life: 1.5, speed: 4, spread: 0.2 });",
    ),
    word(
        &["vertex(volume, i)"],
        2..=2,
        vertex,
        "Returns vertex i of a volume, for use as the end of a link. The properties of the vertex can be read and \
         written through it too.",
        "print(vertex(cube(1), 0).position);",
    ),
    word(
        &[
            "field(#{ force, center, axis, strength, law, wind, density, on })",
            "field(#{ mutual, coulomb, electric, magnetic, softening, tolerance })",
            "field(#{ pair: |a, b| force, range })",
            "field(|p, v, t| force, options)",
            "field(id)",
        ],
        1..=2,
        field,
        "Makes a force field. It pushes every dynamic volume and vertex, or only those that the option `on` names. A \
         closure is given the position p, the speed v and the time t, and returns the force. It sees the world as it \
         was before the volumes moved in this frame, and cannot change it. With an id, returns the handle of that \
         field.",
        "field(#{ center: [0, 0, 0], strength: 10, law: 2 });",
    ),
    word(
        &["traj(object, \"property\", [keys], #{ duration, times, law, smooth, repeat })", "traj(id)"],
        1..=4,
        traj,
        "Animates any writable property of an object or a vertex, starting now: the property passes through the keys, \
         which are its values, one after another. Numbers, vectors, colours and pictures are blended between keys; any \
         other value jumps when its key is reached. Scenery that is moved by a trajectory pushes and carries other \
         volumes. With an id, returns the handle of that trajectory.",
        "traj(cube(1), \"position\", [[0, 0, 0], [2, 1, 0]], #{ duration: 2, law: \"ease\" });",
    ),
];

fn check_count(call: &Call, count: usize) -> Outcome<()> {
    if (1..=MAX_VERTICES).contains(&count) {
        return call.session.memory.check(count, BYTES_PER_VERTEX).map_err(fail);
    }
    Err(fail(format!("`{}` would have {count} vertices; a volume has from 1 to {MAX_VERTICES}", call.word.name())))
}

fn grid(call: &Call) -> Outcome {
    let counts = [call.get(0, "nx", VERTEX_COUNT)?, call.get(1, "nz", VERTEX_COUNT)?];
    let (width, depth) = (call.get(2, "width", LENGTH)?, call.get(3, "depth", LENGTH)?);
    check_count(call, counts[0] as usize * counts[1] as usize)?;
    let lattice = Lattice::sheet(counts, |u, v| Vec3::new((u - 0.5) * width, 0.0, (v - 0.5) * depth));
    let mesh = Mesh { points: lattice.points.clone(), triangles: lattice.triangles.clone(), uvs: lattice.uvs.clone() };
    let mut volume = Volume::new(PlacedShape::from(crate::geometry::ShapeKind::Mesh(mesh)));
    volume.kind = VolumeKind::Rigid(Some(Box::new(Vertices::new(Arc::new(lattice)))));
    call.options(4)?.create(volume)
}

fn rope(call: &Call) -> Outcome {
    let [from, to] =
        [call.get(0, "start", ANCHOR)?, call.get(1, "end", ANCHOR)?].map(|end| end.position(&call.session.world()));
    let count = call.get(2, "number of vertices", VERTEX_COUNT)?;
    call.accept(&Value::Number((to - from).norm()), "length", LENGTH)?;
    let points = (0..count).map(|index| from.lerp(&to, f64::from(index) / f64::from(count - 1))).collect();
    call.options(3)?.create(Volume::of_vertices(points, |points| Lattice::strand(points, false)))
}

fn particles(call: &Call) -> Outcome {
    let mut options = call.options(1)?;
    let picture = match call.value(0) {
        source @ (Value::Handle(_) | Value::Picture(_)) => {
            let size = match &source {
                Value::Picture(picture) => picture.size,
                _ => call.get(0, "source", IMAGE).map(|image| call.session.world().images[image].size())?,
            };
            picture_of(&source, &call.session.world(), size).ok_or_else(|| call.usage_error())?
        }
        _ => {
            let points = points(call, 0)?;
            check_count(call, points.len())?;
            return options.create(Volume::of_vertices(points, Lattice::particles));
        }
    };
    let (size, planes) = (picture.size, picture.planes());
    check_count(call, size.pixels())?;
    let pitch = options.take("width", LENGTH)?.unwrap_or(1.0) / size.width as f64;
    let position_of = |pixel: usize| {
        Vec3::new(
            (pixel % size.width) as f64 - 0.5 * (size.width - 1) as f64,
            0.5 * (size.height - 1) as f64 - (pixel / size.width) as f64,
            0.0,
        ) * pitch
    };
    let mut volume = Volume::of_vertices((0..size.pixels()).map(position_of).collect(), Lattice::particles);
    let vertices = volume.vertices_mut();
    // A radius just over √2 / 2 of the spacing makes the dots cover the picture without gaps.
    vertices.radius = 0.71 * pitch;
    vertices.colors = (0..size.pixels()).map(|pixel| Some(planes.each_ref().map(|plane| plane.at(pixel)))).collect();
    options.create(volume)
}

fn emitter(call: &Call) -> Outcome {
    let mut options = call.options(0)?;
    let mut volume = Volume::new_emitter(call.session.random.borrow_mut().next_u64());
    volume.velocity = options.take("speed", LAUNCH_VELOCITY)?.unwrap_or(volume.velocity);
    super::liquids::take_tap_options(call, &mut options, &mut volume)?;
    options.create(volume)
}

fn vertex(call: &Call) -> Outcome {
    let (volume, index) =
        (call.accept_without_flush(&call.value(0), "volume", VOLUME)?, call.get(1, "index", INTEGER)?);
    let world = call.session.world();
    crate::world::props::vertex_position(&world, PropTarget { object: volume, part: ObjectPart::Vertex(index) })
        .map_err(fail)?;
    if world.volumes[volume].emitter().is_some() {
        return Err(fail(format!(
            "the particles of {volume} come and go, so none can be an end; write `position vertex(i) vol(id)`"
        )));
    }
    call.return_value(Value::Anchor(Anchor { vertex: Some(index as u32), ..Anchor::on(volume, Vec3::zeros()) }))
}

fn field(call: &Call) -> Outcome {
    let create = |options_at: usize, closure| {
        let options = call.options(options_at)?;
        if options.has("range") && !options.has("pair") {
            return Err(fail("the `range` of a field limits only its `pair`; the other forces reach everywhere"));
        }
        // Until its option `on` is applied the field acts on nothing, or making it would wake every volume.
        let targets = options.has("on").then(Vec::new);
        options.create(Field { closure, targets, ..Field::default() })
    };
    let closure = call.arguments[0].read_lock::<FnPtr>();
    match closure.map(|closure| call.session.modules.borrow().lasting_pointer(call.context, &closure)) {
        Some(closure)
            if kernel::find_script_fn(call.session, closure.fn_name(), closure.curry().len() + 3).is_none() =>
        {
            Err(fail("the closure of a `field` takes three parameters: |p, v, t|"))
        }
        Some(closure) => {
            let closure = Some(call.session.retained.borrow_mut().retain(closure.into()));
            create(1, closure)
        }
        None if call.positional_count() == 1 && call.arguments.len() == 1 => by_id(call, ObjectKind::Field),
        None => create(0, None),
    }
}

fn traj(call: &Call) -> Outcome {
    let target = match (call.value(0), call.positional_count()) {
        (_, 1) if call.arguments.len() == 1 => return by_id(call, ObjectKind::Trajectory),
        (Value::Handle(handle), 3) => PropTarget::from(call.session.world().check(handle).map_err(fail)?),
        (Value::Anchor(Anchor { volume: Some(object), vertex: Some(index), .. }), 3) => {
            PropTarget { object, part: ObjectPart::Vertex(index.into()) }
        }
        (Value::Int(_), 3) => call.get(0, "object", VOLUME)?.into(),
        _ => return Err(call.usage_error()),
    };
    let prop = access::find_property(target.object, &call.get(1, "property", TEXT)?.trim().replace(' ', "_"))?;
    let index = PROP_TABLE.props.iter().position(|entry| std::ptr::eq(entry, prop)).unwrap_or_default();
    let keys = match call.value(2) {
        Value::List(keys) if keys.len() > 1 => keys,
        other => {
            return Err(fail(format!("the keys of `traj` cannot be {other}: expected an array of two or more values")));
        }
    };
    let trajectory = Trajectory::new(&call.session.world(), target, index, keys).map_err(fail)?;
    call.options(3)?.create(trajectory)
}
