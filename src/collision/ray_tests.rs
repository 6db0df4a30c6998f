//! Holds the rays that go through a bounding volume hierarchy to the results of a scan.

use super::ray::{RayHit, pick, raycast};
use crate::base::math::{Pose, Vec3};
use crate::geometry::testing::{Random, at};
use crate::geometry::{Decomposition, Lattice, PlacedShape, Shape, ShapeKind};
use crate::world::{Handle, Switch, Volume, World};

fn add(world: &mut World, shape: Shape, pose: Pose) -> Handle {
    world.add(None, Volume::new(PlacedShape { shape, pose })).unwrap().handle
}

fn below(random: &mut Random, count: usize) -> usize {
    random.between(0.0, count as f64) as usize
}

fn add_any(world: &mut World, random: &mut Random) {
    let pose = random.pose(5.0);
    let points = (0..4).map(|_| pose.position + random.vector(-1.0, 1.0)).collect();
    let rigid = |kind| Volume::new(PlacedShape { shape: Shape::new(kind), pose });
    let volume = match below(random, 14) {
        0 => rigid(ShapeKind::Torus { ring: 0.8, tube: 0.2 }),
        1 => rigid(ShapeKind::Rect { width: 2.0, height: 0.5 }),
        2 => rigid(ShapeKind::Disc { radius: 0.7 }),
        3 => Volume::of_vertices(points, Lattice::particles),
        4 => Volume::of_vertices(points, |points| Lattice::strand(points, false)),
        5 => {
            let mut jelly = rigid(ShapeKind::Box { sides: Vec3::repeat(1.0) });
            jelly.set_spring(Some([1.0, 0.0]));
            jelly
        }
        6 => Volume::new(PlacedShape::plane(random.direction(), 12.0)),
        _ => Volume::new(PlacedShape { shape: random.convex_shapes().swap_remove(below(random, 6)), pose }),
    };
    world.add(None, volume).unwrap();
}

fn change_any(world: &mut World, random: &mut Random) {
    let handles: Vec<Handle> = world.volumes.ids.handles().collect();
    let handle = handles[below(random, handles.len())];
    match below(random, 7) {
        0 => world.remove(handle),
        1 => add_any(world, random),
        // A twin ties with its original in every hit.
        2 => _ = world.add(None, world.volumes[handle].clone()).unwrap(),
        3 => world.volumes[handle].surface.is_sensor ^= true,
        4 => world.volumes.get_mut_untracked(handle.slot as usize).unwrap().position += random.vector(-2.0, 2.0),
        5 => world.clear_changes(),
        _ => world.volumes[handle].rotation = random.pose(0.0).rotation,
    }
}

#[test]
fn the_hierarchy_finds_what_a_scan_finds_while_volumes_come_move_and_go() {
    let parts = |hit: Option<RayHit>| hit.map(|hit| (hit.volume, hit.distance, hit.point, hit.normal));
    for seed in 0..4 {
        let (mut world, mut random, mut hits) = (World::default(), Random::new(seed), 0);
        (0..80).for_each(|_| add_any(&mut world, &mut random));
        for round in 0..400 {
            world.settings.set_switch(Switch::Planar, round / 100 == 2);
            change_any(&mut world, &mut random);
            let from = random.vector(-6.0, 6.0);
            let direction = if round % 4 == 0 { Vec3::ith(round % 3, -1.0) } else { random.direction() };
            let cast = |world: &World| {
                [
                    raycast(world, from, direction, |_| true),
                    pick(world, from, direction, Decomposition::Exact, |_| true),
                ]
                .map(parts)
            };
            // A clone has no hierarchy, so it scans.
            let found = cast(&world);
            assert_eq!(found, cast(&world.clone()), "seed {seed}, round {round}");
            assert!(round < 80 || (world.solid_index.has_tree() && world.pick_index.has_tree()));
            hits += usize::from(found[0].is_some());
        }
        assert!(hits > 200, "only {hits} rays hit");
    }
}

fn row_of_cubes(count: u32) -> (World, Vec<Handle>) {
    let (mut world, cube) = (World::default(), Shape::new(ShapeKind::Box { sides: Vec3::repeat(1.0) }));
    let cubes = (0..count).map(|index| add(&mut world, cube.clone(), at(index.into(), 0.0, 0.0))).collect();
    (world, cubes)
}

#[test]
fn of_volumes_that_tie_the_one_in_the_lowest_slot_is_hit() {
    let (mut world, cubes) = row_of_cubes(100);
    add(&mut world, Shape::new(ShapeKind::Plane), at(0.0, 0.5, 0.0));
    for (index, &cube) in cubes.iter().enumerate() {
        let seam = Vec3::new(index as f64 + 0.5, 2.0, 0.0);
        assert_eq!(
            raycast(&world, seam, -Vec3::y(), |_| true).map(|hit| (hit.volume, hit.distance)),
            Some((cube, 1.5))
        );
    }
    assert!(world.solid_index.has_tree());
}

#[test]
fn one_ray_a_frame_among_moving_volumes_builds_no_hierarchy_and_drops_an_old_one() {
    let (mut world, cubes) = row_of_cubes(100);
    let cast = |world: &World| assert!(raycast(world, Vec3::y() * 2.0, -Vec3::y(), |_| true).is_some());
    (0..50).for_each(|_| cast(&world));
    assert!(world.solid_index.has_tree());
    for frame in 0..100 {
        cubes.iter().for_each(|cube| world.volumes.get_mut_untracked(cube.slot as usize).unwrap().position.y -= 0.1);
        cast(&world);
        assert!(frame == 0 || !world.solid_index.has_tree());
    }
}
