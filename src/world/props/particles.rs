//! The properties that only particles have, which `declare` adds to the table. `extend` then lets `age` and `radius`
//! apply to single particles, and lets an emitter's `color` and `radius` change over a particle's life.

use super::appearance::TRAIL;
use super::builder::Declarations;
use super::types::*;
use super::vertex::vertex_of;
use super::{Getter, Prop, PropTarget, Setter, Value, VertexAccessors};
use crate::canvas::Color;
use crate::world::{ObjectKind, ParticleBlend, ParticleTrails, Vertices, Volume, World, WorldError};

const BLEND: Choice<ParticleBlend> = Choice(&[("over", ParticleBlend::Over), ("add", ParticleBlend::Add)]);

const RADIUS: BasicType<f64> = BasicType::new(
    "a length from 0 to 1e15 metres",
    |value, _| finite(value).filter(|x| (0.0..=1e15).contains(x)),
    Value::Number,
);

const LIFE_RADII: BasicType<Vec<f64>> = BasicType::new(
    "a length, or an array of lengths from 0 to 1e15 metres, at least one of them 1e-12 or more",
    |value, world| {
        let radii: Vec<f64> = value.items().iter().map(|item| RADIUS.parse(item, world)).collect::<Option<_>>()?;
        radii.iter().any(|&radius| radius >= 1e-12).then_some(radii)
    },
    Value::list,
);

const LIFE_COLORS: BasicType<Vec<Color>> = BasicType::new(
    "a colour, or an array of colours",
    |value, world| value.items().iter().map(|item| COLOR.parse(item, world)).collect(),
    |colors| Value::List(colors.into_iter().map(Value::Color).collect()),
);

pub(super) fn declare(props: &mut Vec<Prop>) {
    let table = &mut Declarations::<Volume>::new(props);
    let oldest = |v: &Volume, _: &World| v.particles().map(|it| (0..it.count()).map(|i| it.age(i)).fold(0.0, f64::max));
    table
        .add_in_world("age", NOT_NEGATIVE, oldest)
        .set(|v, age| (0..v.vertex_count()).for_each(|index| v.vertices_mut().set_age(index, age)))
        .doc(
            "s",
            "0 at birth",
            "How long a particle has existed. An emitter's particle disappears when this reaches its `life`. For a \
             whole set, it reads the age of the oldest particle and writes that of all.",
            "print(age vertex(0) vol(particles([[0, 1, 0]])));",
        );
    table
        .add_in_world("blend", BLEND, |v, _| Some(v.particles()?.particles.blend))
        .set(|v, blend| v.vertices_mut().particles.blend = blend)
        .doc(
            "",
            "\"over\"",
            "How particles are drawn. With \"over\" they cover what is behind them. With \"add\" each adds its colour \
             times its alpha to the light there, as sparks and stars do, and casts no shadow.",
            "emitter().blend = \"add\";",
        );
    let set_trails = |v: &mut Volume, frames: usize| {
        let trails = &mut v.vertices_mut().particles.trails;
        if frames == 0 {
            *trails = None;
        } else {
            trails.get_or_insert_with(ParticleTrails::default).frames = frames;
        }
    };
    table
        .add_in_world("trail each", TRAIL, |v, _| {
            Some(v.particles()?.particles.trails.as_ref().map_or(0, |t| t.frames))
        })
        .set(set_trails)
        .doc(
            "frames",
            "0",
            "Draws the path that each particle has taken over this many frames.",
            "trail each vol(emitter()) = 20;",
        );
}

pub(super) fn extend(props: &mut [Prop]) {
    for prop in props.iter_mut().filter(|prop| prop.kind == ObjectKind::Volume) {
        match prop.words {
            "age" => extend_to_particles(prop, NOT_NEGATIVE, Vertices::age, Vertices::set_age),
            "radius" => {
                extend_to_particles(prop, Optional(RADIUS), |it, i| Some(it.radius_of(i)), Vertices::set_radius_of);
                extend_over_life(prop, LIFE_RADII, |it| &it.particles.life_radii, set_life_radii);
                prop.flags.is_series = Some(|value| value.items().len() > 1);
            }
            "color" => {
                extend_over_life(prop, LIFE_COLORS, |it| &it.particles.life_colors, set_life_colors);
                prop.flags.is_series = Some(|value| value.items().len() > 1 && unbounded_color(value).is_none());
            }
            _ => {}
        }
    }
}

fn set_life_radii(volume: &mut Volume, radii: Vec<f64>) {
    volume.set_radius(radii.iter().copied().fold(0.0, f64::max));
    volume.vertices_mut().particles.life_radii = radii;
}

fn set_life_colors(volume: &mut Volume, colors: Vec<Color>) {
    // Where one colour must stand for all, as in a mesh file, it is the first of the most opaque.
    volume.appearance_mut().color = colors.iter().rev().copied().max_by(|a, b| a.opacity().total_cmp(&b.opacity()));
    let vertices = volume.vertices_mut();
    (vertices.colors, vertices.particles.life_colors) = (Vec::new(), colors);
}

fn particle_of<'a>(world: &'a World, target: PropTarget, words: &str) -> Result<(&'a Vertices, usize), WorldError> {
    let (volume, index) = vertex_of(world, target)?;
    let refusal = || {
        let volume = world.describe(target.object);
        WorldError::Invalid(format!("the vertices of {volume} have no `{words}` of their own; only particles do"))
    };
    Ok((volume.particles().ok_or_else(refusal)?, index))
}

fn extend_to_particles<T: ValueType>(
    prop: &mut Prop,
    value_type: T,
    get: fn(&Vertices, usize) -> T::Of,
    set: fn(&mut Vertices, usize, T::Of),
) {
    let words = prop.words;
    let get: Getter = Box::new(move |world, target| {
        particle_of(world, target, words).map(|(vertices, index)| value_type.to_value(get(vertices, index)))
    });
    let set: Setter = Box::new(move |prop, world, target, value| {
        let (_, index) = particle_of(world, target, words)?;
        let (parsed, handle) = (value_type.accept(value, world, || prop.phrase(target))?, target.object);
        Ok(Box::new(move |world: &mut World| {
            if let Some(volume) = world.volumes.get_mut(handle).filter(|volume| index < volume.vertex_count()) {
                set(volume.vertices_mut(), index, parsed);
                volume.mark_changed();
            }
        }))
    });
    prop.per_vertex = Some(VertexAccessors { get, get_written: None, set, is_shared_by_emitted: false });
}

/// Lets an emitter take a series of values for a property, and read it back. Any other value is left to the property.
fn extend_over_life<Key: Clone + 'static>(
    prop: &mut Prop,
    series_type: BasicType<Vec<Key>>,
    get: fn(&Vertices) -> &Vec<Key>,
    set: fn(&mut Volume, Vec<Key>),
) {
    let Some(set_one) = prop.set.take() else { return };
    let get_one = std::mem::replace(&mut prop.get, Box::new(|_, _| Ok(Value::None)));
    prop.get = Box::new(move |world, target| {
        match world.get::<Volume>(target.object)?.vertices().map(get).filter(|keys| !keys.is_empty()) {
            Some(keys) => Ok(series_type.to_value(keys.clone())),
            None => get_one(world, target),
        }
    });
    prop.set = Some(Box::new(move |prop, world, target, value| {
        if world.get::<Volume>(target.object)?.emitter().is_none() || !prop.is_series(value) {
            return set_one(prop, world, target, value);
        }
        let keys = series_type.accept(value, world, || prop.phrase(target))?;
        Ok(Box::new(move |world: &mut World| {
            if let Some(volume) = world.volumes.get_mut(target.object) {
                set(volume, keys);
                world.mark_changed(target.object);
            }
        }))
    }));
}
