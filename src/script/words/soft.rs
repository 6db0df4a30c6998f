//! The words that make sheets, strands, particles, fields and trajectories.

use super::super::{Outcome, fail, kernel};
use super::objects::by_id;
use super::volumes::points;
use super::{Call, Word, access, word};
use crate::geometry::{Lattice, Mesh, Placed};
use crate::math::Vec3;
use crate::world::props::types::*;
use crate::world::props::{Part, Place, TABLE, Value, picture_of};
use crate::world::{End, Field, Kind, MOST_PARTICLES, Trajectory, Vertices, Volume};
use rhai::FnPtr;
use std::sync::Arc;

const MOST_VERTICES: usize = MOST_PARTICLES;
/// At least, with the solver's copy.
const BYTES_PER_VERTEX: usize = 200;

const VERTEX_COUNT: Plain<u32> = Plain::new(
    "a whole number of vertices, from 2 to 4194304",
    |value, _| value.whole()?.try_into().ok().filter(|&count| (2..=MOST_VERTICES).contains(&(count as usize))),
    |count| Value::Int(count.into()),
);
const LAUNCH: Plain<Vec3> = Plain::new(
    "a vector, or one finite number for a speed upward",
    |value, _| finite(value).map(|speed| Vec3::y() * speed).or_else(|| vector(value)),
    Value::Vector,
);

pub const WORDS: &[Word] = &[
    word(
        &["grid(nx, nz, width, depth, options)"],
        4..=5,
        grid,
        "A level sheet of nx by nz vertices. Vertex j × nx + i steps along x with i, and along z with j. Its edges are the rows, the columns and both diagonals. With `spring` it is cloth.",
        "grid(9, 9, 1, 1, #{ mass: 0.2, spring: [100, 0.02] });",
    ),
    word(
        &["rope(p, q, n, options)"],
        3..=4,
        rope,
        "A strand of n vertices from p to q, joined by rods, or by springs once it has `spring`.",
        "attach(vertex(rope([0, 2, 0], [1, 2, 0], 21, #{ mass: 0.1 }), 0));",
    ),
    word(
        &["particles(points, options)", "particles(image, options)"],
        1..=2,
        particles,
        "Loose vertices: at some points, or one for each pixel of an image or a picture, row by row and in its colour. Those stand upright about the origin, `width` metres wide (1).",
        "particles([[0, 1, 0], [0, 2, 0]], #{ mass: 0.1, radius: 0.05 });",
    ),
    word(
        &["emitter(#{ rate, life, speed, spread })"],
        0..=1,
        emitter,
        "A dynamic volume that sends out particles from its `position` at its `speed`, where one number means upward. Its vertices are those that live, the oldest first, and rate × life of them have its mass.",
        "emitter(#{ rate: 200, life: 1.5, speed: 4, spread: 0.2 });",
    ),
    word(
        &["vertex(volume, i)"],
        2..=2,
        vertex,
        "A vertex as the end of a link. It has the properties of a vertex too.",
        "print(vertex(cube(1), 0).position);",
    ),
    word(
        &[
            "field(#{ force, center, axis, strength, law, wind, density, on })",
            "field(|p, v, t| force, options)",
            "field(id)",
        ],
        1..=2,
        field,
        "A field that pushes every dynamic volume and vertex, or those `on` which it is told to. A closure is given the place, the speed and the time; it sees the world as the dynamics began, and cannot change it.",
        "field(#{ center: [0, 0, 0], strength: 10, law: 2 });",
    ),
    word(
        &["traj(object, \"property\", [keys], #{ duration, times, law, smooth, repeat })", "traj(id)"],
        1..=4,
        traj,
        "Drives any writable property of an object or a vertex through its keys, from now on. Numbers, vectors, colours and pictures are blended; anything else changes at its key. Scenery that it moves pushes and carries other volumes.",
        "traj(cube(1), \"position\", [[0, 0, 0], [2, 1, 0]], #{ duration: 2, law: \"ease\" });",
    ),
];

fn check_count(call: &Call, count: usize) -> Outcome<()> {
    if (1..=MOST_VERTICES).contains(&count) {
        return call.session.config.memory.admit(count, BYTES_PER_VERTEX).map_err(fail);
    }
    Err(fail(format!("`{}` would have {count} vertices; a volume has from 1 to {MOST_VERTICES}", call.word.name())))
}

fn grid(call: &Call) -> Outcome {
    let counts = [call.get(0, "nx", VERTEX_COUNT)?, call.get(1, "nz", VERTEX_COUNT)?];
    let (width, depth) = (call.get(2, "width", LENGTH)?, call.get(3, "depth", LENGTH)?);
    check_count(call, counts[0] as usize * counts[1] as usize)?;
    let lattice = Lattice::sheet(counts, |u, v| Vec3::new((u - 0.5) * width, 0.0, (v - 0.5) * depth));
    let mesh = Mesh { points: lattice.points.clone(), triangles: lattice.triangles.clone(), uvs: lattice.uvs.clone() };
    let mut volume = Volume::new(Placed::from(crate::geometry::Form::Mesh(mesh)));
    volume.vertices = Some(Box::new(Vertices::new(Arc::new(lattice))));
    call.options(4)?.create(volume)
}

fn rope(call: &Call) -> Outcome {
    let [from, to] =
        [call.get(0, "start", END)?, call.get(1, "end", END)?].map(|end| end.position(&call.session.world()));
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
            picture_of(&source, &call.session.world(), size).ok_or_else(|| call.misuse())?
        }
        _ => {
            let points = points(call, 0)?;
            check_count(call, points.len())?;
            return options.create(Volume::of_vertices(points, Lattice::loose));
        }
    };
    let (size, planes) = (picture.size, picture.planes());
    check_count(call, size.pixels())?;
    let pitch = options.take("width", LENGTH)?.unwrap_or(1.0) / size.width as f64;
    let place = |pixel: usize| {
        Vec3::new(
            (pixel % size.width) as f64 - 0.5 * (size.width - 1) as f64,
            0.5 * (size.height - 1) as f64 - (pixel / size.width) as f64,
            0.0,
        ) * pitch
    };
    let mut volume = Volume::of_vertices((0..size.pixels()).map(place).collect(), Lattice::loose);
    let vertices = volume.vertices_mut();
    // Round dots of this size just leave no gaps.
    vertices.radius = 0.71 * pitch;
    vertices.colors = (0..size.pixels()).map(|pixel| Some(planes.each_ref().map(|plane| plane.at(pixel)))).collect();
    options.create(volume)
}

fn emitter(call: &Call) -> Outcome {
    let mut options = call.options(0)?;
    let mut volume = Volume::new_emitter(call.session.chance.borrow_mut().bits());
    volume.speed = options.take("speed", LAUNCH)?.unwrap_or(volume.speed);
    options.create(volume)
}

fn vertex(call: &Call) -> Outcome {
    let (volume, index) = (call.get(0, "volume", VOLUME)?, call.get(1, "index", WHOLE)?);
    let world = call.session.world();
    access::named(volume, "position")?
        .read(&world, Place { object: volume, part: Part::Vertex(index) })
        .map_err(fail)?;
    if world.volumes[volume].emitter().is_some() {
        return Err(fail(format!(
            "the particles of {volume} come and go, so none can be an end; write `position vertex(i) vol(id)`"
        )));
    }
    call.give(Value::End(End { vertex: Some(index as u32), ..End::on(volume, Vec3::zeros()) }))
}

fn field(call: &Call) -> Outcome {
    let closure = call.arguments[0].read_lock::<FnPtr>().map(|closure| closure.clone());
    match closure {
        Some(closure) if kernel::definition(call.session, closure.fn_name(), closure.curry().len() + 3).is_none() => {
            Err(fail("the closure of a `field` takes three parameters: |p, v, t|"))
        }
        Some(closure) => {
            let closure = Some(call.session.kept.borrow_mut().keep(closure.into()));
            call.options(1)?.create(Field { closure, ..Field::default() })
        }
        None if call.count() == 1 && call.arguments.len() == 1 => by_id(call, Kind::Field),
        None => call.options(0)?.create(Field::default()),
    }
}

fn traj(call: &Call) -> Outcome {
    let place = match (call.value(0), call.count()) {
        (_, 1) if call.arguments.len() == 1 => return by_id(call, Kind::Trajectory),
        (Value::Handle(handle), 3) => Place::from(call.session.world().check(handle).map_err(fail)?),
        (Value::End(End { volume: Some(object), vertex: Some(index), .. }), 3) => {
            Place { object, part: Part::Vertex(index.into()) }
        }
        (Value::Int(_), 3) => call.get(0, "object", VOLUME)?.into(),
        _ => return Err(call.misuse()),
    };
    let prop = access::named(place.object, &call.get(1, "property", TEXT)?.trim().replace(' ', "_"))?;
    let index = TABLE.props.iter().position(|entry| std::ptr::eq(entry, prop)).unwrap_or_default();
    let keys = match call.value(2) {
        Value::List(keys) if keys.len() > 1 => keys,
        other => {
            return Err(fail(format!("the keys of `traj` cannot be {other}: expected an array of two or more values")));
        }
    };
    let trajectory = Trajectory::new(&call.session.world(), place, index, keys).map_err(fail)?;
    call.options(3)?.create(trajectory)
}
