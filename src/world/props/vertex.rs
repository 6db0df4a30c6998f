//! The properties of soft volumes and emitters, which `declare` adds to the table. `extend_to_vertices` then lets some
//! properties of volumes apply to single vertices too.

use super::builder::Declarations;
use super::types::*;
use super::volume::{CORNERS, DISTANCE_LIMIT};
use super::{Getter, ObjectPart, Prop, PropTarget, Setter, Value, VertexAccessors};
use crate::base::math::Vec3;
use crate::canvas::Color;
use crate::geometry::{Lattice, ShapeKind};
use crate::world::{Gas, Handle, ObjectKind, Switch, VertexOverrides, Vertices, Volume, VolumeKind, World, WorldError};
use std::f64::consts::PI;
use std::sync::Arc;

const DIVISIONS: BasicType<u32> = BasicType::new(
    "a whole number from 1 to 64",
    |value, _| value.integer()?.try_into().ok().filter(|n| (1..=64).contains(n)),
    |n| Value::Int(n.into()),
);
const SPREAD: BasicType<f64> =
    BasicType::new("an angle from 0 to π", |value, _| finite(value).filter(|x| (0.0..=PI).contains(x)), Value::Number);
const LIFE: BasicType<f64> =
    BasicType::new("a number above 0", |value, _| value.number().filter(|&x| x > 0.0), Value::Number);

pub(super) fn vertex_of(world: &World, target: PropTarget) -> Result<(&Volume, usize), WorldError> {
    let volume = world.get::<Volume>(target.object)?;
    match (target.part, volume.vertex_count()) {
        (ObjectPart::Vertex(index), count) if (0..count as i64).contains(&index) => Ok((volume, index as usize)),
        (_, 0) => Err(WorldError::Invalid(format!("{} has no vertices", world.describe(target.object)))),
        (part, count) => Err(WorldError::Invalid(format!(
            "{} has no {part}: its vertices run from 0 to {}",
            world.describe(target.object),
            count - 1
        ))),
    }
}

/// The position of the vertex that `target` names.
pub fn vertex_position(world: &World, target: PropTarget) -> Result<Vec3, WorldError> {
    vertex_of(world, target).map(|(volume, index)| volume.vertex_position(index))
}

fn getter<T: ValueType>(
    value_type: T,
    get: impl Fn(&Volume, usize, Handle) -> T::Of + Send + Sync + 'static,
) -> Getter {
    Box::new(move |world, target| {
        vertex_of(world, target).map(|(volume, index)| value_type.to_value(get(volume, index, target.object)))
    })
}

/// The state of the world that a vertex's setter may need, since it is given only the volume.
#[derive(Clone, Copy)]
struct WriteContext {
    in_frame: bool,
    is_planar: bool,
}

/// Gives the volume property with these `words` a getter and a setter for single vertices.
fn extend<'a, T: ValueType>(
    props: &'a mut [Prop],
    words: &str,
    value_type: T,
    get: impl Fn(&Volume, usize, Handle) -> T::Of + Send + Sync + 'static,
    set: impl Fn(&mut Volume, usize, T::Of, WriteContext) + Copy + Send + Sync + 'static,
) -> Option<&'a mut VertexAccessors> {
    let set: Setter = Box::new(move |prop, world, target, value| {
        let (volume, index) = vertex_of(world, target)?;
        if volume.emitter().is_some() && prop.per_vertex.as_ref().is_some_and(|it| it.is_shared_by_emitted) {
            return Err(WorldError::Invalid(format!(
                "the particles of an emitter have no `{}` of their own",
                prop.words
            )));
        }
        let parsed = value_type.accept(value, world, || prop.phrase(target))?;
        Ok(Box::new(move |world: &mut World| {
            let context = WriteContext { in_frame: world.in_frame, is_planar: world.settings.is_on(Switch::Planar) };
            if let Some(volume) = world.volumes.get_mut(target.object).filter(|volume| index < volume.vertex_count()) {
                set(volume, index, parsed, context);
                volume.mark_changed();
            }
        }))
    });
    let prop = props.iter_mut().find(|prop| prop.kind == ObjectKind::Volume && prop.words == words)?;
    Some(prop.per_vertex.insert(VertexAccessors {
        get: getter(value_type, get),
        get_written: None,
        set,
        is_shared_by_emitted: false,
    }))
}

fn overrides_of(volume: &Volume, index: usize) -> VertexOverrides {
    volume.vertex_overrides().get(index).cloned().unwrap_or_default()
}

fn spring_or_old_damping((stiffness, damping): (f64, Option<f64>), old: Option<[f64; 2]>) -> [f64; 2] {
    [stiffness, damping.or(old.map(|old| old[1])).unwrap_or(0.0)]
}

fn spring_to_pair([stiffness, damping]: [f64; 2]) -> (f64, Option<f64>) {
    (stiffness, Some(damping))
}

pub(super) fn extend_to_vertices(props: &mut [Prop]) {
    macro_rules! plain {
        ($words:literal, $type:expr, $field:ident) => {
            extend(
                props,
                $words,
                $type,
                |v, i, _| overrides_of(v, i).$field,
                |v, i, value, _| v.vertices_mut().override_mut(i).$field = value,
            )
        };
    }
    extend(props, "position", POSITION, |v, i, _| v.vertex_position(i), |v, i, at, _| v.set_vertex_position(i, at));
    extend(
        props,
        "speed",
        VECTOR,
        |v, i, _| v.vertex_velocity(i),
        |v, i, velocity, context| v.set_vertex_velocity(i, velocity, context.is_planar),
    );
    let mass = extend(props, "mass", POSITIVE, |v, i, _| v.vertex_mass(i), |v, i, mass, _| v.set_vertex_mass(i, mass));
    mass.into_iter().for_each(|mass| mass.is_shared_by_emitted = true);
    extend(props, "charge", NUMBER, |v, i, _| v.vertex_charge(i), |v, i, charge, _| v.set_vertex_charge(i, charge));
    let set_acc = |v: &mut Volume, i, acc, _| {
        let vertices = v.vertices_mut();
        vertices.accs.resize(vertices.count(), Default::default());
        (vertices.accs[i], vertices.override_mut(i).persistent_acc) = (acc, acc);
    };
    if let Some(acc) = extend(props, "acc", VECTOR, |v, i, _| v.vertex_acc(i), set_acc) {
        acc.get_written = Some(getter(VECTOR, |v, i, _| overrides_of(v, i).persistent_acc));
    }
    extend(
        props,
        "force",
        VECTOR,
        |v, i, _| overrides_of(v, i).force.current,
        |v, i, force, context| v.vertices_mut().override_mut(i).force.write(force, context.in_frame),
    );
    plain!("force add", VECTOR, force_add);
    plain!("limit speed", Optional(UPPER_LIMIT), speed_limit);
    plain!("limit force", Optional(UPPER_LIMIT), force_limit);
    plain!("limit position", Optional(CORNERS), position_limit);
    plain!("limit dist", Optional(DISTANCE_LIMIT), distance_limit);
    let set_spring = |v: &mut Volume, i, spring: Option<_>, _| {
        let spring = spring.map(|spring| spring_or_old_damping(spring, v.vertices_mut().spring_at(i)));
        if v.vertices_mut().softness.spring.is_none() {
            v.set_spring(spring);
        }
        v.vertices_mut().override_mut(i).spring = spring;
    };
    let spring =
        extend(props, "spring", Optional(SPRING), |v, i, _| v.vertices()?.spring_at(i).map(spring_to_pair), set_spring);
    spring.into_iter().for_each(|spring| spring.is_shared_by_emitted = true);
    let color = |v: &Volume, i: usize, handle| {
        let own = v.vertices().and_then(|vertices| vertices.color_of(i));
        Some(own.map_or(v.color(handle), |levels| Color::rgba(levels.map(f64::from))))
    };
    extend(props, "color", Optional(COLOR), color, |v, i, color, _| {
        v.vertices_mut().set_color(i, color.map(|color| color.to_array().map(|level| level as f32)))
    });
}

fn require(
    is_met: impl Fn(&Volume) -> bool,
    reason: &'static str,
    world: &World,
    handle: Handle,
) -> Result<(), String> {
    if is_met(&world.volumes[handle]) { Ok(()) } else { Err(reason.into()) }
}

fn has_vertices<T>(world: &World, handle: Handle, _: &T) -> Result<(), String> {
    require(
        |v| v.continuum().is_none(),
        "an elastic solid has no springs; write () to its `elasticity` first",
        world,
        handle,
    )?;
    require(|v| !v.shape.is_plane() && v.emitter().is_none(), "it has no lasting vertices", world, handle)
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    let softness =
        |world: &mut World, handle: Handle, edit: &dyn Fn(&mut Vertices)| edit(world.volumes[handle].vertices_mut());
    table.add("vertices", COUNT, |v| v.vertex_count() as u64).doc(
        "",
        "",
        "The number of vertices that the volume has.",
        "print(vertices vol(b));",
    );
    table
        .add("edges", COUNT, |v| {
            (v.lattice().edges.len()
                - v.vertices().map_or(0, |it| it.softness.torn.iter().filter(|&&torn| torn).count())) as u64
        })
        .doc("", "", "The number of edges between its vertices that are not torn.", "print(edges vol(b));");
    let may_divide = |world: &World, handle: Handle, _: &Option<u32>| {
        let has_vertex_anchor = |link: &Handle| {
            world.links[*link]
                .all_anchors()
                .iter()
                .any(|anchor| anchor.volume == Some(handle) && anchor.vertex.is_some())
        };
        require(
            |v| !v.is_soft() && !v.shape.is_plane() && !v.links.iter().any(has_vertex_anchor),
            "it must be rigid, and no link may end on a vertex; set `divisions` first",
            world,
            handle,
        )
    };
    let divide = |world: &mut World, handle: Handle, divisions| {
        world.volumes[handle].equalize_masses();
        world.flush_vertex_edits();
        let volume = &mut world.volumes[handle];
        let mut vertices = Vertices::new(Arc::new(Lattice::of(&volume.shape.kind, divisions)));
        vertices.divisions = divisions;
        volume.kind = VolumeKind::Rigid(Some(Box::new(vertices)));
    };
    table.add("divisions", Optional(DIVISIONS), |v| v.vertices()?.divisions).set_checked(may_divide, divide).doc(
        "",
        "none",
        "Replaces the vertices of a solid by a grid that also fills its inside, about this many cells across. With \
             a `spring` the volume is then a jelly.",
        "divisions vol(b) = 4;",
    );
    let set_spring = |world: &mut World, handle: Handle, spring: Option<_>| {
        let volume = &mut world.volumes[handle];
        let old = volume.vertices_mut().softness.spring;
        volume.vertex_overrides_mut().iter_mut().for_each(|own| own.spring = None);
        volume.set_spring(spring.map(|spring| spring_or_old_damping(spring, old)));
    };
    table
        .add("spring", Optional(SPRING), |v| v.vertices()?.softness.spring.map(spring_to_pair))
        .set_checked(has_vertices, set_spring)
        .doc(
            "N/m, N·s/m",
            "none: it is rigid",
            "Makes the volume soft: each edge between two vertices becomes a spring with this stiffness and damping. \
             The shape that the volume has when it first gets a spring is its shape at rest. Writing () makes it rigid \
             again, in its present shape.",
            "spring vol(b) = 200, 0.1;",
        );
    table
        .add("spring ang", SPRING, |v| spring_to_pair(v.vertices().map_or([0.0; 2], |it| it.softness.bending)))
        .set_checked(has_vertices, move |world, handle, spring| {
            softness(world, handle, &|it| {
                it.softness.bending = spring_or_old_damping(spring, Some(it.softness.bending))
            })
        })
        .doc(
            "N·m/rad, N·m·s/rad",
            "0, 0",
            "The stiffness and damping with which a soft volume resists bending between neighbouring faces, or between \
             the segments of a rope.",
            "spring ang vol(b) = 0.01, 0;",
        );
    let is_airtight = |world: &World, handle: Handle, pressure: &f64| {
        let holds = |v: &Volume| {
            v.lattice().is_closed
                && v.vertices().is_none_or(|it| it.softness.torn.is_empty() && it.enclosed_volume() > 0.0)
        };
        require(|v| *pressure == 0.0 || holds(v), "its surface is not closed", world, handle)
    };
    table
        .add("pressure", NOT_NEGATIVE, |v| {
            v.vertices().and_then(|it| Some(it.softness.gas?.pressure_in(it.enclosed_volume()))).unwrap_or(0.0)
        })
        .set_checked(is_airtight, move |world, handle, pressure| {
            softness(world, handle, &|it| {
                it.softness.gas = (pressure > 0.0).then(|| Gas { pressure, volume: it.enclosed_volume() })
            })
        })
        .doc(
            "Pa",
            "0",
            "The pressure of the gas inside a closed soft volume, at its present size. As the volume is squeezed or \
             stretched, pressure × enclosed space stays the same. The gas escapes when the volume tears.",
            "pressure vol(b) = 500;",
        );
    table
        .add("tear", Optional(NOT_NEGATIVE), |v| v.vertices()?.softness.tear_strain)
        .set_checked(has_vertices, move |world, handle, strain| {
            softness(world, handle, &|it| it.softness.tear_strain = strain)
        })
        .doc(
            "",
            "never",
            "An edge breaks when it is stretched by this fraction of its length at rest. With 0.5 it breaks at one and \
             a half times that length.",
            "tear vol(b) = 0.5;",
        );
    let are_bones = |world: &World, handle: Handle, bones: &Option<Vec<Handle>>| {
        has_vertices(world, handle, &())?;
        let is_invalid = |bone: &Handle| *bone == handle || world.volumes[*bone].shape.is_plane();
        bones
            .iter()
            .flatten()
            .find(|bone| is_invalid(bone))
            .map_or(Ok(()), |bone| Err(format!("it cannot follow {}", world.describe(*bone))))
    };
    table
        .add_in_world("envelope", Optional(VOLUMES), |v, world| {
            Some(
                v.vertices()
                    .and_then(|it| it.skinning.as_ref())
                    .map(|it| it.bones.iter().copied().filter(|&bone| world.exists(bone)).collect()),
            )
        })
        .set_checked(are_bones, |world, handle, bones| world.set_skinning(handle, bones.unwrap_or_default()))
        .doc(
            "",
            "none",
            "Makes the volume a skin over these volumes, which act as its bones. Each vertex follows the nearest of \
             them, and keeps the place that it has relative to them when this is written. If the skin has a `spring`, \
             its vertices lag behind on that spring.",
            "envelope vol(b) = [cube(0.2)];",
        );
    table
        .add("collision self", FLAG, |v| v.vertices().is_some_and(|it| it.collides_with_itself))
        .set_in_world(move |world, handle, on| softness(world, handle, &|it| it.collides_with_itself = on))
        .doc(
            "",
            "0",
            "1 makes a soft volume collide with itself, or particles with each other.",
            "collision self vol(b) = 1;",
        );
    let radius = |v: &Volume, _: &World| match v.shape.base_shape().0.kind {
        ShapeKind::Ball { radius } | ShapeKind::Disc { radius } if !v.is_soft() => Some(radius),
        _ => v.vertices().map(|vertices| vertices.radius),
    };
    table.add_in_world("radius", LENGTH, radius).set(Volume::set_radius).doc(
        "m",
        "as it was made",
        "The radius of a rigid ball or disc; changing it does not change the mass. For a soft volume or particles, it \
         is the radius of each vertex, and a single particle can have its own. An emitter also takes an array of radii, \
         which each particle runs through in its life.",
        "radius vol(b) *= 2;",
    );

    macro_rules! of_emitter {
        ($words:literal, $type:expr, $field:ident) => {
            table
                .add_in_world($words, $type, |v, _| Some(v.emitter()?.$field))
                .set(|v, value| v.vertices_mut().emitter.iter_mut().for_each(|emitter| emitter.$field = value))
        };
    }
    of_emitter!("rate", NOT_NEGATIVE, rate).doc(
        "1/s",
        "100",
        "How many particles an emitter sends out each second. 0 closes a tap, and any other rate opens it and sets \
         its bore.",
        "emitter().rate = 500;",
    );
    of_emitter!("life", LIFE, life).doc(
        "s",
        "2",
        "How long each of an emitter's particles lasts before it disappears.",
        "emitter().life = 0.5;",
    );
    of_emitter!("spread", SPREAD, spread).doc(
        "rad",
        "0",
        "The greatest angle between an emitter's `speed` and the direction in which a particle leaves.",
        "emitter().spread = 0.2;",
    );
}
