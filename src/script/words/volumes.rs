//! The words that make volumes from primitive shapes, points, mesh files or other volumes.

use super::super::mesh_file::MeshFile;
use super::super::{Outcome, fail};
use super::call::Options;
use super::{Call, Word, word};
use crate::base::math::Vec3;
use crate::geometry::{Lattice, Mesh, Part, PlacedShape, ShapeError, ShapeKind};
use crate::world::props::Value;
use crate::world::props::types::*;
use crate::world::{Buoyancy, Handle, Vertices, Volume, VolumeKind};

const SCALE: BasicType<Vec3> = BasicType::new(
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
        |call| create_primitive(call, ["radius"], |[radius]| ShapeKind::Ball { radius }),
        "Makes a solid ball. Like every new volume, it is scenery until it is given a mass: other volumes collide with \
         it, but nothing pushes it away. The options, which may be left out, are a map of any properties and an `id`.",
        "let b = ball(0.5, #{ mass: 2, position: [0, 3, 0] });",
    ),
    word(
        &["cube(side, options)"],
        1..=2,
        |call| create_primitive(call, ["side"], |[side]| ShapeKind::Box { sides: Vec3::repeat(side) }),
        "Makes a solid cube.",
        "cube(1, #{ density: 700 });",
    ),
    word(
        &["box(width, height, depth, options)"],
        1..=4,
        |call| create_primitive(call, ["width", "height", "depth"], |sides| ShapeKind::Box { sides: sides.into() }),
        "Makes a solid box, with these side lengths along x, y and z.",
        "box(2, 0.1, 1);",
    ),
    word(
        &["cylinder(radius, height, options)"],
        2..=3,
        |call| create_primitive(call, ["radius", "height"], |[radius, height]| ShapeKind::Cylinder { radius, height }),
        "Makes a solid cylinder with its axis along y.",
        "cylinder(0.3, 1);",
    ),
    word(
        &["capsule(radius, height, options)"],
        2..=3,
        |call| create_primitive(call, ["radius", "height"], |[radius, length]| ShapeKind::Capsule { radius, length }),
        "Makes a capsule along y: a cylinder of this height, with half a ball added at each end.",
        "capsule(0.1, 0.5);",
    ),
    word(
        &["cone(radius, height, options)"],
        2..=3,
        |call| create_primitive(call, ["radius", "height"], |[radius, height]| ShapeKind::Cone { radius, height }),
        "Makes a solid cone that points along y. Its centre of mass is a quarter of its height above its base.",
        "cone(0.5, 1);",
    ),
    word(
        &["torus(ring, tube, options)"],
        2..=3,
        torus,
        "Makes a ring around the y axis. `ring` is the distance from the axis to the middle of the tube, and `tube` is \
         the radius of the tube.",
        "torus(1, 0.2);",
    ),
    word(
        &["hull(points, options)"],
        1..=2,
        |call| create_with_shape(call.options(1)?, PlacedShape::hull(&points(call, 0)?)),
        "Makes the convex hull of the points: the smallest solid without dents that contains them all. As for every \
         shape that is made from points, they are in world coordinates, and the volume's `position` is its centre of \
         mass.",
        "hull([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]);",
    ),
    word(
        &["mesh(\"file\", options)", "mesh(points, faces, options)"],
        1..=3,
        mesh,
        "Makes a volume from a surface, which is read from an OBJ, STL or glTF file, or given as points and faces. \
         Each face is an array of indices into the points. The surface may be concave or open, even if the volume is \
         dynamic. The option `scale` multiplies the coordinates of its points. With `materials: true`, it has the \
         colours, textures and materials that the file gives it.",
        "mesh([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]], [[0, 3, 2, 1]]);",
    ),
    word(
        &["compound([volumes], options)"],
        1..=2,
        compound,
        "Fuses volumes into one rigid volume, which replaces them and keeps their positions, colours, masses and \
         momentum. It is dynamic if any of the parts was. It takes its friction and similar properties from the first \
         part.",
        "compound([ball(0.2, #{ mass: 5, position: [-1, 0, 0] }), box(2, 0.1, 0.1)]);",
    ),
    word(
        &["ground(options)"],
        0..=1,
        |call| call.options(0)?.create(Volume::new(PlacedShape::plane(Vec3::y(), 0.0))),
        "Makes an endless floor: scenery that is solid everywhere below y = 0.",
        "ground(#{ friction: 1 });",
    ),
    word(
        &["plane(normal, d, options)"],
        2..=5,
        plane,
        "Makes an endless flat wall or floor: scenery that is solid at every point x where normal · x + d < 0. The \
         normal points out of the solid side.",
        "plane([-1, 0, 0], 5);",
    ),
    word(
        &["disc(radius, options)"],
        1..=2,
        |call| create_primitive(call, ["radius"], |[radius]| ShapeKind::Disc { radius }),
        "Makes a flat disc in the plane z = 0, for two-dimensional scenes with `yes planar`. All flat shapes count as \
         1 m thick.",
        "disc(0.5);",
    ),
    word(
        &["rect(width, height, options)"],
        2..=3,
        |call| create_primitive(call, ["width", "height"], |[width, height]| ShapeKind::Rect { width, height }),
        "Makes a flat rectangle.",
        "rect(2, 1);",
    ),
    word(
        &["polygon(points, options)"],
        1..=2,
        |call| create_with_shape(call.options(1)?, PlacedShape::polygon(&points(call, 0)?)),
        "Makes a flat polygon from its corners, which are listed in order around the outline. It need not be convex.",
        "polygon([[0, 0], [2, 0], [1, 1]]);",
    ),
    word(
        &["edge(p, q, options)"],
        2..=3,
        |call| {
            create_with_shape(
                call.options(2)?,
                PlacedShape::chain(&[call.get(0, "start", POSITION)?, call.get(1, "end", POSITION)?], false),
            )
        },
        "Makes a wall from p to q for a flat scene. It has no thickness, and is solid from both sides.",
        "edge([-5, 0], [5, 0]);",
    ),
    word(
        &["chain(points, options)"],
        1..=2,
        chain,
        "Makes a line of edges, which are thin walls, through the points. With `closed: true`, the last point is \
         joined to the first.",
        "chain([[-5, 2], [0, 0], [5, 2]]);",
    ),
];

/// Creates a volume whose shape is given by `N` lengths. `names` names them in errors.
fn create_primitive<const N: usize>(call: &Call, names: [&str; N], form: impl Fn([f64; N]) -> ShapeKind) -> Outcome {
    let given = match call.rest(0) {
        Value::Vector(sides) => Value::list(sides.iter().copied()),
        other => other,
    };
    if given.items().len() != N {
        return Err(call.usage_error());
    }
    let mut lengths = [0.0; N];
    for ((length, value), name) in lengths.iter_mut().zip(given.items()).zip(names) {
        *length = call.accept(value, name, LENGTH)?;
    }
    call.options(call.positional_count())?.create(Volume::new(form(lengths).into()))
}

fn create_with_shape(options: Options, shape: Result<PlacedShape, ShapeError>) -> Outcome {
    options.create(Volume::new(shape.map_err(fail)?))
}

fn items(call: &Call, index: usize) -> Outcome<Vec<Value>> {
    if let Value::List(items) = call.value(index) { Ok(items) } else { Err(call.usage_error()) }
}

/// Returns an argument that is an array of points.
pub fn points(call: &Call, index: usize) -> Outcome<Vec<Vec3>> {
    items(call, index)?
        .iter()
        .enumerate()
        .map(|(number, point)| call.accept(point, &format!("point {number}"), POSITION))
        .collect()
}

fn torus(call: &Call) -> Outcome {
    let (ring, tube) = (call.get(0, "ring's radius", LENGTH)?, call.get(1, "tube's radius", LENGTH)?);
    if tube > ring {
        return Err(fail(format!(
            "the tube of `torus` ({tube}) cannot be thicker than its ring ({ring}); the ring's radius comes first"
        )));
    }
    call.options(2)?.create(Volume::new(ShapeKind::Torus { ring, tube }.into()))
}

fn plane(call: &Call) -> Outcome {
    let last = call.positional_count().checked_sub(1).ok_or_else(|| call.usage_error())?;
    let normal =
        if last == 1 { call.value(0) } else { Value::List((0..last).map(|index| call.value(index)).collect()) };
    call.accept(&normal, "normal", DIRECTION)?;
    call.options(last + 1)?.create(Volume::new(PlacedShape::plane(
        call.accept(&normal, "normal", POSITION)?,
        call.get(last, "offset d", NUMBER)?,
    )))
}

fn chain(call: &Call) -> Outcome {
    let mut options = call.options(1)?;
    let is_closed = options.take("closed", BOOL)?.unwrap_or(false);
    create_with_shape(options, PlacedShape::chain(&points(call, 0)?, is_closed))
}

fn mesh(call: &Call) -> Outcome {
    let mut options = call.options(call.positional_count())?;
    let scale = options.take("scale", SCALE)?.unwrap_or(Vec3::repeat(1.0));
    match (call.value(0), call.positional_count()) {
        (Value::Text(name), 1) => {
            let has_materials = options.take("materials", BOOL)?.unwrap_or(false);
            options.create(read_mesh(call, &name, scale, has_materials)?)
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
            let mut volume = Volume::new(PlacedShape::mesh(Mesh::new(&points, &faces).map_err(fail)?));
            let lattice = Lattice::of_faces(points.iter().map(|point| point - volume.position).collect(), &faces);
            volume.kind = VolumeKind::Rigid(Some(Box::new(Vertices::new(std::sync::Arc::new(lattice)))));
            options.create(volume)
        }
        _ => Err(call.usage_error()),
    }
}

fn read_mesh(call: &Call, name: &str, scale: Vec3, has_materials: bool) -> Outcome<Volume> {
    let (path, session, files) = (call.find_file(name)?, call.session, &*call.session.host.files);
    let load = || {
        MeshFile::load(files, &path, scale, has_materials, &session.memory)
            .map_err(|error| fail(format!("cannot read {}: {error}", path.display())))
    };
    session.meshes.borrow_mut().retain(|known| known.is_current(files));
    let file = session.meshes.borrow_mut().get_or_load(files, &path, (scale, has_materials), load)?;
    if let Some(watch) = &session.config.watch {
        file.named_files.iter().for_each(|(path, _)| watch.note_read(path));
    }
    if !file.problems.is_empty() || (has_materials && file.materials.is_none()) {
        session.warn_once("mesh materials", call.context.call_position(), || match &file.problems[..] {
            [] => format!("{} has no materials and no vertex colours", path.display()),
            problems => format!("{} is drawn without {}", path.display(), problems.join(", ")),
        });
    }
    let mut volume = Volume::new(file.placed);
    if file.materials.is_some() {
        volume.appearance_mut().file_materials = file.materials;
    }
    Ok(volume)
}

fn compound(call: &Call) -> Outcome {
    let handles: Vec<Handle> =
        items(call, 0)?.iter().map(|part| call.accept(part, "part", VOLUME)).collect::<Outcome<_>>()?;
    call.session.world_mut().flush_vertex_edits();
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
        let mut whole = Volume::merged(PlacedShape::compound(parts), &volumes);

        whole.appearance_mut().parts =
            handles.iter().map(|&part| world.volumes[part].appearance_as_part(part)).collect();
        whole
    };
    let created = call.options(1)?.create_with(whole, |world, whole| {
        let inherited = handles.iter().find_map(|&part| world.components.buoyancy.get(part).cloned());
        world.set_buoyancy(whole, inherited.map(|it| Buoyancy { displaced_water: Vec::new(), ..it }));
    })?;
    handles.into_iter().for_each(|part| call.session.world_mut().remove(part));
    Ok(created)
}
