//! The words that make volumes.

use super::super::{Outcome, fail};
use super::call::Options;
use super::{Call, Word, word};
use crate::geometry::{BadShape, Form, Lattice, Mesh, Part, Placed, load_mesh};
use crate::math::Vec3;
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{Handle, Vertices, Volume};

const SCALE: Plain<Vec3> = Plain::new(
    "a factor above 0, or one for each axis",
    |value, _| {
        finite(value)
            .map(Vec3::repeat)
            .or_else(|| vector(value))
            .filter(|scale| scale.min() >= 1e-9 && scale.max() <= 1e9)
    },
    Value::Vector,
);

pub const WORDS: &[Word] = &[
    word(
        &["ball(radius, options)"],
        1..=2,
        |call| solid(call, ["radius"], |[radius]| Form::Ball { radius }),
        "A solid ball. Like every new volume it is scenery until it is given a mass. The options, a map of any properties and `id`, may be left out.",
        "let b = ball(0.5, #{ mass: 2, position: [0, 3, 0] });",
    ),
    word(
        &["cube(side, options)"],
        1..=2,
        |call| solid(call, ["side"], |[side]| Form::Box { sides: Vec3::repeat(side) }),
        "A solid cube.",
        "cube(1, #{ density: 700 });",
    ),
    word(
        &["box(width, height, depth, options)"],
        1..=4,
        |call| solid(call, ["width", "height", "depth"], |sides| Form::Box { sides: sides.into() }),
        "A solid box, with these sides along x, y and z.",
        "box(2, 0.1, 1);",
    ),
    word(
        &["cylinder(radius, height, options)"],
        2..=3,
        |call| solid(call, ["radius", "height"], |[radius, height]| Form::Cylinder { radius, height }),
        "A solid cylinder with its axis along y.",
        "cylinder(0.3, 1);",
    ),
    word(
        &["capsule(radius, height, options)"],
        2..=3,
        |call| solid(call, ["radius", "height"], |[radius, length]| Form::Capsule { radius, length }),
        "A cylinder of this height with a half ball added at each end, along y.",
        "capsule(0.1, 0.5);",
    ),
    word(
        &["cone(radius, height, options)"],
        2..=3,
        |call| solid(call, ["radius", "height"], |[radius, height]| Form::Cone { radius, height }),
        "A solid cone that points along y. Its centre of mass is a quarter of its height above its base.",
        "cone(0.5, 1);",
    ),
    word(
        &["torus(ring, tube, options)"],
        2..=3,
        torus,
        "A ring about y: the radius of its middle line, and of its tube.",
        "torus(1, 0.2);",
    ),
    word(
        &["hull(points, options)"],
        1..=2,
        |call| shaped(call.options(1)?, Placed::hull(&points(call, 0)?)),
        "The convex solid around some points. Here and below, points are in the world's coordinates, and `position` is the centre of mass.",
        "hull([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]);",
    ),
    word(
        &["mesh(\"file\", options)", "mesh(points, faces, options)"],
        1..=3,
        mesh,
        "A surface from an OBJ, STL or glTF file, or from faces that list the indices of their points. It may be concave or open, also when dynamic. The option `scale` multiplies its points.",
        "mesh([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]], [[0, 3, 2, 1]]);",
    ),
    word(
        &["compound([volumes], options)"],
        1..=2,
        compound,
        "One rigid volume that replaces its parts, and keeps their places, colours, masses and momentum. It is dynamic if any part was, and takes its friction and the like from the first.",
        "compound([ball(0.2, #{ mass: 5, position: [-1, 0, 0] }), box(2, 0.1, 0.1)]);",
    ),
    word(
        &["ground(options)"],
        0..=1,
        |call| call.options(0)?.create(Volume::new(Placed::plane(Vec3::y(), 0.0))),
        "Scenery that is solid below y = 0.",
        "ground(#{ friction: 1 });",
    ),
    word(
        &["plane(normal, d, options)"],
        2..=5,
        plane,
        "Scenery that is solid where normal · x + d < 0.",
        "plane([-1, 0, 0], 5);",
    ),
    word(
        &["disc(radius, options)"],
        1..=2,
        |call| solid(call, ["radius"], |[radius]| Form::Disc { radius }),
        "A flat disc in the plane z = 0, for `yes planar`. Flat shapes count as 1 m thick.",
        "disc(0.5);",
    ),
    word(
        &["rect(width, height, options)"],
        2..=3,
        |call| solid(call, ["width", "height"], |[width, height]| Form::Rect { width, height }),
        "A flat rectangle.",
        "rect(2, 1);",
    ),
    word(
        &["polygon(points, options)"],
        1..=2,
        |call| shaped(call.options(1)?, Placed::polygon(&points(call, 0)?)),
        "A flat polygon, convex or not, with its corners in order.",
        "polygon([[0, 0], [2, 0], [1, 1]]);",
    ),
    word(
        &["edge(p, q, options)"],
        2..=3,
        |call| {
            shaped(call.options(2)?, Placed::chain(&[call.get(0, "start", PLACE)?, call.get(1, "end", PLACE)?], false))
        },
        "A flat wall of no thickness, solid from both sides.",
        "edge([-5, 0], [5, 0]);",
    ),
    word(
        &["chain(points, options)"],
        1..=2,
        chain,
        "A line of edges; with `closed: true`, a loop.",
        "chain([[-5, 2], [0, 0], [5, 2]]);",
    ),
];

fn solid<const N: usize>(call: &Call, names: [&str; N], form: impl Fn([f64; N]) -> Form) -> Outcome {
    let given = match call.rest(0) {
        Value::Vector(sides) => Value::list(sides.iter().copied()),
        other => other,
    };
    if given.items().len() != N {
        return Err(call.misuse());
    }
    let mut lengths = [0.0; N];
    for ((length, value), name) in lengths.iter_mut().zip(given.items()).zip(names) {
        *length = call.accept(value, name, LENGTH)?;
    }
    call.options(call.count())?.create(Volume::new(form(lengths).into()))
}

fn shaped(options: Options, shape: Result<Placed, BadShape>) -> Outcome {
    options.create(Volume::new(shape.map_err(fail)?))
}

fn items(call: &Call, index: usize) -> Outcome<Vec<Value>> {
    if let Value::List(items) = call.value(index) { Ok(items) } else { Err(call.misuse()) }
}

pub fn points(call: &Call, index: usize) -> Outcome<Vec<Vec3>> {
    items(call, index)?
        .iter()
        .enumerate()
        .map(|(number, point)| call.accept(point, &format!("point {number}"), PLACE))
        .collect()
}

fn torus(call: &Call) -> Outcome {
    let (ring, tube) = (call.get(0, "ring's radius", LENGTH)?, call.get(1, "tube's radius", LENGTH)?);
    if tube > ring {
        return Err(fail(format!(
            "the tube of `torus` ({tube}) cannot be thicker than its ring ({ring}); the ring's radius comes first"
        )));
    }
    call.options(2)?.create(Volume::new(Form::Torus { ring, tube }.into()))
}

fn plane(call: &Call) -> Outcome {
    let last = call.count().checked_sub(1).ok_or_else(|| call.misuse())?;
    let normal =
        if last == 1 { call.value(0) } else { Value::List((0..last).map(|index| call.value(index)).collect()) };
    call.accept(&normal, "normal", DIRECTION)?;
    call.options(last + 1)?
        .create(Volume::new(Placed::plane(call.accept(&normal, "normal", PLACE)?, call.get(last, "offset d", NUMBER)?)))
}

fn chain(call: &Call) -> Outcome {
    let mut options = call.options(1)?;
    let is_closed = options.take("closed", BOOL)?.unwrap_or(false);
    shaped(options, Placed::chain(&points(call, 0)?, is_closed))
}

fn mesh(call: &Call) -> Outcome {
    let mut options = call.options(call.count())?;
    let scale = options.take("scale", SCALE)?.unwrap_or(Vec3::repeat(1.0));
    let placed = match (call.value(0), call.count()) {
        (Value::Text(name), 1) => {
            let path = call.find_file(&name)?;
            let load = || {
                load_mesh(&path, call.session.config.memory)
                    .map(|mesh| Placed::mesh(mesh.scaled(scale)))
                    .map_err(|error| fail(format!("cannot read {}: {error}", path.display())))
            };
            call.session.meshes.borrow_mut().get_or_load(&path, scale, load)?
        }
        (_, 2) => {
            let face = |(number, face): (usize, &Value)| {
                face.items()
                    .iter()
                    .map(|index| {
                        call.accept(index, &format!("index in face {number}"), COUNT).map(|index| index as usize)
                    })
                    .collect::<Outcome<Vec<_>>>()
            };
            let faces = items(call, 1)?.iter().enumerate().map(face).collect::<Outcome<Vec<_>>>()?;
            let points: Vec<Vec3> = points(call, 0)?.iter().map(|point| point.component_mul(&scale)).collect();
            let mut volume = Volume::new(Placed::mesh(Mesh::new(&points, &faces).map_err(fail)?));
            let lattice = Lattice::of_faces(points.iter().map(|point| point - volume.position).collect(), &faces);
            volume.vertices = Some(Box::new(Vertices::new(std::sync::Arc::new(lattice))));
            return options.create(volume);
        }
        _ => return Err(call.misuse()),
    };
    options.create(Volume::new(placed))
}

/// The shapes of the files that were read, so that many copies share the work of cutting one up.
#[derive(Default)]
pub struct MeshCache(Vec<(MeshKey, Placed)>);

#[derive(PartialEq)]
struct MeshKey {
    path: std::path::PathBuf,
    modified: Option<std::time::SystemTime>,
    scale: Vec3,
}

impl MeshCache {
    const CAPACITY: usize = 16;

    fn get_or_load(
        &mut self,
        path: &std::path::Path,
        scale: Vec3,
        load: impl FnOnce() -> Outcome<Placed>,
    ) -> Outcome<Placed> {
        let key = MeshKey { path: path.into(), modified: path.metadata().and_then(|file| file.modified()).ok(), scale };
        if let Some((_, placed)) = self.0.iter().find(|(known, _)| *known == key) {
            return Ok(placed.clone());
        }
        let placed = load()?;
        self.0.truncate(Self::CAPACITY - 1);
        self.0.insert(0, (key, placed.clone()));
        Ok(placed)
    }
}

fn compound(call: &Call) -> Outcome {
    let handles: Vec<Handle> =
        items(call, 0)?.iter().map(|part| call.accept(part, "part", VOLUME)).collect::<Outcome<_>>()?;
    call.session.world_mut().refresh_shapes();
    let whole = {
        let world = call.session.world();
        let mut seen = std::collections::BTreeSet::new();
        for &part in &handles {
            let reason = match &world.volumes[part] {
                volume if volume.shape.is_plane() => "a plane has no end",
                volume if volume.is_soft() => "it is soft",
                volume if volume.position.amax() > 1e18 => "it is more than 1e18 metres from the origin",
                _ if !seen.insert(part) => "it is listed twice",
                _ => continue,
            };
            return Err(fail(format!("{part} cannot be a part of this compound: {reason}")));
        }
        let volumes: Vec<&Volume> = handles.iter().map(|&part| &world.volumes[part]).collect();
        let parts = volumes
            .iter()
            .map(|volume| Part { shape: volume.shape.clone(), pose: volume.pose(), mass: volume.mass() })
            .collect();
        if volumes.is_empty() {
            return Err(fail("a compound needs at least one part"));
        }
        let mut whole = Volume::merged(Placed::compound(parts), &volumes);
        whole.buoyancy = volumes.iter().find_map(|part| part.buoyancy.clone());
        whole.buoyancy.iter_mut().for_each(|buoyancy| buoyancy.imprints.clear());
        whole.look.parts = handles.iter().map(|&part| world.volumes[part].look_as_part(part)).collect();
        whole
    };
    let created = call.options(1)?.create(whole)?;
    handles.into_iter().for_each(|part| call.session.world_mut().remove(part));
    Ok(created)
}
