//! Tests of which items a scene holds, and of their ids and materials.

use super::build::Scene;
use super::item::{ItemId, Shading};
use crate::base::math::{Pose, Vec3};
use crate::canvas::Color;
use crate::geometry::{Aabb, PlacedShape, Shape, ShapeKind};
use crate::world::{Handle, Volume, World};

fn add(world: &mut World, kind: ShapeKind) -> Handle {
    let volume = Volume::new(PlacedShape { shape: Shape::new(kind), pose: Pose::IDENTITY });
    world.add(None, volume).unwrap().handle
}

fn whole_scene(world: &World) -> Scene {
    Scene::new(
        world,
        world.render_settings.annotations(),
        Color::grey(0.0),
        Some(Aabb::of([Vec3::zeros(), Vec3::repeat(1.0)])),
    )
}

fn ids(scene: &Scene) -> Vec<ItemId> {
    scene.items.iter().map(|item| item.id).collect()
}

fn id_of(handle: Handle) -> ItemId {
    ItemId::Volume { handle, part: None }
}

#[test]
fn an_id_outlasts_other_volumes_and_is_not_used_again() {
    let mut world = World::default();
    let [first, second] = [1.0, 2.0].map(|radius| add(&mut world, ShapeKind::Ball { radius }));
    assert_eq!(ids(&whole_scene(&world)), [id_of(first), id_of(second), ItemId::Floor]);
    world.remove(first);
    add(&mut world, ShapeKind::Ball { radius: 1.0 });
    let later = ids(&whole_scene(&world));
    assert!(later.contains(&id_of(second)) && !later.contains(&id_of(first)), "{later:?}");
}

#[test]
fn a_hidden_volume_is_left_out_unless_it_is_asked_for() {
    let mut world = World::default();
    let ball = add(&mut world, ShapeKind::Ball { radius: 1.0 });
    world.volumes[ball].appearance_mut().is_visible = Some(false);
    assert_eq!(ids(&whole_scene(&world)), [ItemId::Floor]);
    assert_eq!(ids(&Scene::of_volumes(&world, &[ball])), [id_of(ball)]);
}

#[test]
fn a_colour_removes_the_built_in_patterns() {
    let mut world = World::default();
    let volumes = [ShapeKind::Ball { radius: 1.0 }, ShapeKind::Plane].map(|kind| add(&mut world, kind));
    let shadings =
        |world: &World| whole_scene(world).items.iter().map(|item| item.material.shading).collect::<Vec<_>>();
    assert_eq!(shadings(&world), [Shading::Banded, Shading::Grid]);
    volumes.into_iter().for_each(|volume| world.volumes[volume].appearance_mut().color = Some(Color::grey(0.5)));
    assert_eq!(shadings(&world), [Shading::Glossy, Shading::Matte]);
}
