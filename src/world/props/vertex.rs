//! The properties of single vertices, and those that make a volume soft.

use super::builder::Declarations;
use super::types::*;
use super::volume::{CORNERS, LEASH};
use super::{Getter, Part, Place, Prop, Setter, Value};
use crate::canvas::Color;
use crate::geometry::{Form, Lattice};
use crate::world::{Gas, Handle, Kind, Particular, Refusal, Switch, Vertices, Volume, World};
use std::f64::consts::PI;
use std::sync::Arc;

/// How a property is read and written for one vertex.
pub(super) struct OfVertex {
    pub get: Getter,
    pub get_written: Option<Getter>,
    pub set: Setter,
}

const DIVISIONS: Plain<u32> = Plain::new(
    "a whole number from 1 to 64",
    |value, _| value.whole()?.try_into().ok().filter(|n| (1..=64).contains(n)),
    |n| Value::Int(n.into()),
);
const SPREAD: Plain<f64> =
    Plain::new("an angle from 0 to π", |value, _| finite(value).filter(|x| (0.0..=PI).contains(x)), Value::Number);
const LIFE: Plain<f64> = Plain::new("a number above 0", |value, _| value.number().filter(|&x| x > 0.0), Value::Number);

fn vertex_of(world: &World, place: Place) -> Result<(&Volume, usize), Refusal> {
    let volume = world.get::<Volume>(place.object)?;
    match (place.part, volume.vertex_count()) {
        (Part::Vertex(index), count) if (0..count as i64).contains(&index) => Ok((volume, index as usize)),
        (_, 0) => Err(Refusal::Unfit(format!("{} has no vertices", world.describe(place.object)))),
        (part, count) => Err(Refusal::Unfit(format!(
            "{} has no {part}: its vertices run from 0 to {}",
            world.describe(place.object),
            count - 1
        ))),
    }
}

fn getter<T: Type>(value_type: T, get: impl Fn(&Volume, usize, Handle) -> T::Of + Send + Sync + 'static) -> Getter {
    Box::new(move |world, place| {
        vertex_of(world, place).map(|(volume, index)| value_type.show(get(volume, index, place.object)))
    })
}

/// What a setter may need to know of the world.
#[derive(Clone, Copy)]
struct Moment {
    in_frame: bool,
    is_planar: bool,
}

/// Lets a property of volumes be one of vertices too.
fn extend<'a, T: Type>(
    props: &'a mut [Prop],
    words: &str,
    value_type: T,
    get: impl Fn(&Volume, usize, Handle) -> T::Of + Send + Sync + 'static,
    set: impl Fn(&mut Volume, usize, T::Of, Moment) + Copy + Send + Sync + 'static,
) -> Option<&'a mut OfVertex> {
    let set: Setter = Box::new(move |prop, world, place, value| {
        let (volume, index) = vertex_of(world, place)?;
        if volume.emitter().is_some() && ["mass", "spring"].contains(&prop.words) {
            return Err(Refusal::Unfit(format!("the particles of an emitter have no `{}` of their own", prop.words)));
        }
        let parsed = value_type.accept(value, world, || prop.phrase(place))?;
        Ok(Box::new(move |world: &mut World| {
            let moment = Moment { in_frame: world.in_frame, is_planar: world.settings.is_on(Switch::Planar) };
            if let Some(volume) = world.volumes.get_mut(place.object).filter(|volume| index < volume.vertex_count()) {
                set(volume, index, parsed, moment);
                volume.disturb();
            }
        }))
    });
    let prop = props.iter_mut().find(|prop| prop.kind == Kind::Volume && prop.words == words)?;
    Some(prop.of_vertex.insert(OfVertex { get: getter(value_type, get), get_written: None, set }))
}

fn particular(volume: &Volume, index: usize) -> Particular {
    volume.particulars().get(index).cloned().unwrap_or_default()
}

fn completed((stiffness, damping): (f64, Option<f64>), old: Option<[f64; 2]>) -> [f64; 2] {
    [stiffness, damping.or(old.map(|old| old[1])).unwrap_or(0.0)]
}

fn shown([stiffness, damping]: [f64; 2]) -> (f64, Option<f64>) {
    (stiffness, Some(damping))
}

pub(super) fn extend_to_vertices(props: &mut [Prop]) {
    macro_rules! plain {
        ($words:literal, $type:expr, $field:ident) => {
            extend(
                props,
                $words,
                $type,
                |v, i, _| particular(v, i).$field,
                |v, i, value, _| v.vertices_mut().particular_mut(i).$field = value,
            )
        };
    }
    extend(props, "position", PLACE, |v, i, _| v.vertex_position(i), |v, i, at, _| v.set_vertex_position(i, at));
    extend(
        props,
        "speed",
        VECTOR,
        |v, i, _| v.vertex_speed(i),
        |v, i, speed, now| v.set_vertex_speed(i, speed, now.is_planar),
    );
    extend(props, "mass", POSITIVE, |v, i, _| v.vertex_mass(i), |v, i, mass, _| v.set_vertex_mass(i, mass));
    let set_acc = |v: &mut Volume, i, acc, _| {
        let vertices = v.vertices_mut();
        vertices.accs.resize(vertices.count(), Default::default());
        (vertices.accs[i], vertices.particular_mut(i).standing_acc) = (acc, acc);
    };
    if let Some(acc) = extend(props, "acc", VECTOR, |v, i, _| v.vertex_acc(i), set_acc) {
        acc.get_written = Some(getter(VECTOR, |v, i, _| particular(v, i).standing_acc));
    }
    extend(
        props,
        "force",
        VECTOR,
        |v, i, _| particular(v, i).force.now,
        |v, i, force, now| v.vertices_mut().particular_mut(i).force.write(force, now.in_frame),
    );
    plain!("force add", VECTOR, force_add);
    plain!("limit speed", Optional(CAP), speed_limit);
    plain!("limit force", Optional(CAP), force_limit);
    plain!("limit position", Optional(CORNERS), position_limit);
    plain!("limit dist", Optional(LEASH), dist_limit);
    let set_spring = |v: &mut Volume, i, spring: Option<_>, _| {
        let spring = spring.map(|spring| completed(spring, v.vertices_mut().spring_at(i)));
        if v.vertices_mut().softness.spring.is_none() {
            v.set_spring(spring);
        }
        v.vertices_mut().particular_mut(i).spring = spring;
    };
    extend(props, "spring", Optional(SPRING), |v, i, _| v.vertices.as_ref()?.spring_at(i).map(shown), set_spring);
    let color = |v: &Volume, i: usize, handle| {
        let own = v.vertices.as_ref().and_then(|vertices| *vertices.colors.get(i)?);
        Some(own.map_or(v.color(handle), |levels| Color::rgba(levels.map(f64::from))))
    };
    extend(props, "color", Optional(COLOR), color, |v, i, color, _| {
        v.vertices_mut().set_color(i, color.map(|color| color.to_array().map(|level| level as f32)))
    });
}

fn needs(is_met: impl Fn(&Volume) -> bool, reason: &'static str, world: &World, handle: Handle) -> Result<(), String> {
    if is_met(&world.volumes[handle]) { Ok(()) } else { Err(reason.into()) }
}

fn has_vertices<T>(world: &World, handle: Handle, _: &T) -> Result<(), String> {
    needs(|v| !v.shape.is_plane() && v.emitter().is_none(), "it has no lasting vertices", world, handle)
}

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    let softness =
        |world: &mut World, handle: Handle, edit: &dyn Fn(&mut Vertices)| edit(world.volumes[handle].vertices_mut());
    table.add("vertices", COUNT, |v| v.vertex_count() as u64).doc(
        "",
        "",
        "The number of its vertices.",
        "print(vertices vol(b));",
    );
    table
        .add("edges", COUNT, |v| {
            (v.lattice().edges.len()
                - v.vertices.as_ref().map_or(0, |it| it.softness.torn.iter().filter(|&&torn| torn).count()))
                as u64
        })
        .doc("", "", "The number of edges between its vertices that are not torn.", "print(edges vol(b));");
    let may_divide = |world: &World, handle: Handle, _: &Option<u32>| {
        let is_end = |link: &Handle| {
            world.links[*link].all_ends().iter().any(|end| end.volume == Some(handle) && end.vertex.is_some())
        };
        needs(
            |v| !v.is_soft() && !v.shape.is_plane() && !v.links.iter().any(is_end),
            "it must be rigid, and no link may end on a vertex; set `divisions` first",
            world,
            handle,
        )
    };
    let divide = |world: &mut World, handle: Handle, divisions| {
        world.volumes[handle].even_out();
        world.refresh_shapes();
        let volume = &mut world.volumes[handle];
        let mut vertices = Vertices::new(Arc::new(Lattice::of(&volume.shape.form, divisions)));
        vertices.divisions = divisions;
        volume.vertices = Some(Box::new(vertices));
    };
    table
        .add("divisions", Optional(DIVISIONS), |v| v.vertices.as_ref()?.divisions)
        .set_checked(may_divide, divide)
        .doc(
            "",
            "none",
            "Gives a solid new vertices, inner ones too, about so many cells across. With `spring` it is then a jelly.",
            "divisions vol(b) = 4;",
        );
    let set_spring = |world: &mut World, handle: Handle, spring: Option<_>| {
        let volume = &mut world.volumes[handle];
        let old = volume.vertices_mut().softness.spring;
        volume.particulars_mut().iter_mut().for_each(|own| own.spring = None);
        volume.set_spring(spring.map(|spring| completed(spring, old)));
    };
    table.add("spring", Optional(SPRING), |v| v.vertices.as_ref()?.softness.spring.map(shown)).set_checked(has_vertices, set_spring).doc(
        "N/m, N·s/m",
        "none: it is rigid",
        "Makes it soft: each edge is a spring, at rest as the volume stands when it first gets one. After () it is rigid in its present shape.",
        "spring vol(b) = 200, 0.1;",
    );
    table
        .add("spring ang", SPRING, |v| shown(v.vertices.as_ref().map_or([0.0; 2], |it| it.softness.bending)))
        .set_checked(has_vertices, move |world, handle, spring| {
            softness(world, handle, &|it| it.softness.bending = completed(spring, Some(it.softness.bending)))
        })
        .doc(
            "N·m/rad, N·m·s/rad",
            "0, 0",
            "How a soft volume resists bending between neighbouring faces or segments.",
            "spring ang vol(b) = 0.01, 0;",
        );
    let is_airtight = |world: &World, handle: Handle, pressure: &f64| {
        let holds = |v: &Volume| {
            v.lattice().is_closed
                && v.vertices.as_ref().is_none_or(|it| it.softness.torn.is_empty() && it.enclosed() > 0.0)
        };
        needs(|v| *pressure == 0.0 || holds(v), "its surface is not closed", world, handle)
    };
    table
        .add("pressure", NOT_NEGATIVE, |v| {
            v.vertices.as_ref().and_then(|it| Some(it.softness.gas?.pressure_in(it.enclosed()))).unwrap_or(0.0)
        })
        .set_checked(is_airtight, move |world, handle, pressure| {
            softness(world, handle, &|it| {
                it.softness.gas = (pressure > 0.0).then(|| Gas { pressure, volume: it.enclosed() })
            })
        })
        .doc(
            "Pa",
            "0",
            "Inside a closed soft volume at its present size. Pressure × size then stays the same, until it tears.",
            "pressure vol(b) = 500;",
        );
    table
        .add("tear", Optional(NOT_NEGATIVE), |v| v.vertices.as_ref()?.softness.tear)
        .set_checked(has_vertices, move |world, handle, strain| {
            softness(world, handle, &|it| it.softness.tear = strain)
        })
        .doc(
            "",
            "never",
            "The strain at which an edge breaks: 0.5 is at one and a half times its length.",
            "tear vol(b) = 0.5;",
        );
    let are_bones = |world: &World, handle: Handle, bones: &Option<Vec<Handle>>| {
        has_vertices(world, handle, &())?;
        let is_unfit = |bone: &Handle| *bone == handle || world.volumes[*bone].shape.is_plane();
        bones
            .iter()
            .flatten()
            .find(|bone| is_unfit(bone))
            .map_or(Ok(()), |bone| Err(format!("it cannot follow {}", world.describe(*bone))))
    };
    table
        .add_in_world("envelope", Optional(VOLUMES), |v, world| {
            Some(v.vertices.as_ref().and_then(|it| it.envelope.as_ref()).map(|it| it.bones.iter().copied().filter(|&bone| world.exists(bone)).collect()))
        })
        .set_checked(are_bones, |world, handle, bones| world.set_envelope(handle, bones.unwrap_or_default()))
        .doc(
            "",
            "none",
            "Its vertices follow the nearest of these volumes as a skin, from where all are now. With a `spring` they lag on it.",
            "envelope vol(b) = [cube(0.2)];",
        );
    table
        .add("collision self", FLAG, |v| v.vertices.as_ref().is_some_and(|it| it.collides_with_itself))
        .set_in_world(move |world, handle, on| softness(world, handle, &|it| it.collides_with_itself = on))
        .doc(
            "",
            "0",
            "1 makes a soft volume collide with itself, or particles with each other.",
            "collision self vol(b) = 1;",
        );
    let radius = |v: &Volume, _: &World| match v.shape.unweighted().0.form {
        Form::Ball { radius } | Form::Disc { radius } if !v.is_soft() => Some(radius),
        _ => v.vertices.as_ref().map(|vertices| vertices.radius),
    };
    table.add_in_world("radius", LENGTH, radius).set(Volume::set_radius).doc(
        "m",
        "as it was made",
        "The radius of a rigid ball or disc; changing it keeps the mass. For a soft volume or particles, the radius of each vertex.",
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
        "How many particles an emitter sends out.",
        "emitter().rate = 500;",
    );
    of_emitter!("life", LIFE, life).doc("s", "2", "How long an emitter's particles last.", "emitter().life = 0.5;");
    of_emitter!("spread", SPREAD, spread).doc(
        "rad",
        "0",
        "How far from its `speed` an emitter's particles may head.",
        "emitter().spread = 0.2;",
    );
}
