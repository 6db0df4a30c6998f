//! The tree against the exact sum, and the grid against a search of every pair.

use super::*;
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use std::f64::consts::TAU;

type Layout = fn(usize, [f64; 3]) -> (Vec3, f64);

fn direction(up: f64, turn: f64) -> Vec3 {
    let (z, (sin, cos)) = (2.0 * up - 1.0, libm::sincos(TAU * turn));
    Vec3::new(cos, sin, 0.0) * (1.0 - z * z).sqrt() + Vec3::z() * z
}

fn plummer([inside, up, turn]: [f64; 3]) -> Vec3 {
    direction(up, turn) / (libm::pow(0.99 * inside, -2.0 / 3.0) - 1.0).sqrt()
}

fn draw(rng: &mut Pcg64Mcg) -> [f64; 3] {
    [(); 3].map(|()| (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64)
}

/// Random numbers that the points of a group share.
fn shared(group: usize) -> [f64; 3] {
    draw(&mut Pcg64Mcg::seed_from_u64(group as u64))
}

/// Each gives a position and a strength for an index and three random numbers.
const LAYOUTS: [(&str, Layout); 13] = [
    ("sphere", |_, random| (plummer(random), 1.0)),
    ("cube", |_, random| (random.into(), 1.0)),
    ("disc", |_, [a, b, c]| (direction(0.5, b) * -libm::log(1.0 - a) + Vec3::z() * 0.01 * c, 1.0)),
    ("square", |_, [x, y, _]| (Vec3::new(x, y, 0.0), 1.0)),
    ("line", |_, [x, ..]| (Vec3::new(x, 0.0, 0.0), 1.0)),
    ("shell", |_, [a, b, _]| (direction(a, b), 1.0)),
    ("clumps", |index, random| (plummer(random) * 0.01 + direction(0.3, (index % 7) as f64 / 9.0), 1.0)),
    ("sun", |index, random| if index == 0 { (Vec3::zeros(), 1e4) } else { (plummer(random), random[1]) }),
    ("plasma", |index, random| (random.into(), if index % 2 == 0 { 1.0 } else { -1.0 })),
    ("binaries", |index, random| (plummer(shared(index / 2)) + Vec3::from(random) * 0.004, 1.0)),
    ("moons", |index, random| {
        let planet = direction(0.5, shared(index / 4)[0]) * (1.0 + shared(index / 4)[1]);
        if index == 0 { (Vec3::zeros(), 1e7) } else { (planet + Vec3::from(random) * 1e-3, random[0]) }
    }),
    ("far galaxy", |_, random| (plummer(random) * 1e19 + Vec3::repeat(1e26), 2e30)),
    ("stray", |index, random| (plummer(random) * if index == 0 { 1e3 } else { 1e-9 }, 1.6e-19)),
];

fn scatter(layout: Layout, count: usize) -> Vec<PointSource> {
    let mut rng = Pcg64Mcg::seed_from_u64(count as u64);
    let point = |index| {
        let (position, strength) = layout(index, draw(&mut rng));
        PointSource { position, strength }
    };
    (0..count).map(point).collect()
}

fn forces(sources: &[PointSource], softening: f64, tolerance: f64) -> Vec<Vec3> {
    let law = InverseSquare { constant: 1.0, softening, tolerance };
    law.forces(sources.to_vec(), sources.len(), &mut TreeCache::default(), &Interrupt::default()).unwrap()
}

fn relative_error(found: &[Vec3], exact: &[Vec3]) -> f64 {
    let squares = found.iter().zip(exact).map(|(a, b)| ((a - b) / b.norm()).norm_squared());
    (squares.sum::<f64>() / exact.len() as f64).sqrt()
}

#[test]
fn the_tree_keeps_its_tolerance_and_the_momentum() {
    for (name, layout) in LAYOUTS {
        let sources = scatter(layout, 3000);
        for softening in [0.0, 0.03 * (sources[7].position - sources[14].position).norm()] {
            let exact = forces(&sources, softening, 0.0);
            for tolerance in [0.05, 0.005, 0.002] {
                let found = forces(&sources, softening, tolerance);
                let error = relative_error(&found, &exact);
                assert!(error > 0.0 && error < tolerance, "{name}, softening {softening}: {error} at {tolerance}");
                let (net, total) = (found.iter().sum::<Vec3>(), found.iter().map(Vec3::norm).sum::<f64>());
                assert!(net.norm() < 1e-13 * total, "{name}");
            }
        }
    }
}

/// Filling the leaves joins a few points of one clump to another, and planets to a softened sun.
#[test]
fn the_tree_keeps_its_tolerance_where_a_cell_holds_points_far_from_its_centre() {
    for (name, softening, tolerance) in [("clumps", 0.0, 5e-4), ("moons", 0.08, 0.015)] {
        let (_, layout) = LAYOUTS.into_iter().find(|layout| layout.0 == name).unwrap();
        for count in (1500..2400).step_by(50) {
            let sources = scatter(layout, count);
            let error = relative_error(&forces(&sources, softening, tolerance), &forces(&sources, softening, 0.0));
            assert!(error < tolerance, "{count} in {name}: {error}");
        }
    }
}

#[test]
fn a_partition_has_each_point_once_in_leaves_that_are_nearly_full() {
    let lattice: Layout =
        |index, _| (Vec3::new((index % 16) as f64, (index / 16 % 16) as f64, (index / 256) as f64), 1.0);
    for (name, layout) in LAYOUTS.into_iter().chain([("lattice", lattice), ("heap", |_, _| (Vec3::zeros(), 1.0))]) {
        let partition = partition::Partition::new(&scatter(layout, 5000));
        let mut indices: Vec<u32> = partition.leaf_points().flatten().copied().collect();
        indices.sort_unstable();
        assert!(indices.into_iter().eq(0..5000), "{name}");
        assert!(partition.leaf_points().all(|leaf| (1..=16).contains(&leaf.len())), "{name}");
        assert!(partition.leaves.len() < 5000 / 14, "{name}: {}", partition.leaves.len());
    }
}

#[test]
fn a_partition_is_kept_only_while_its_leaves_stay_much_the_same() {
    let start = scatter(LAYOUTS[1].1, 3000);
    let is_kept = |moved: &dyn Fn(usize, Vec3) -> Vec3| {
        let mut cache = TreeCache::default();
        cache.tree(&start, 0.0);
        let first = cache.partition().order.clone();
        let source = |(index, it): (usize, &PointSource)| PointSource { position: moved(index, it.position), ..*it };
        cache.tree(&Vec::from_iter(start.iter().enumerate().map(source)), 0.0);
        cache.partition().order == first
    };
    assert!(is_kept(&|index, at| at + Vec3::from(shared(index)) * 0.01 + Vec3::x() * 50.0));
    assert!(!is_kept(&|index, at| at + Vec3::from(shared(index)) * 0.2));
    // Here every leaf shrinks, and yet they all overlap.
    assert!(!is_kept(&|index, _| Vec3::from(shared(index)) * 0.05));
}

#[test]
fn a_kept_partition_keeps_the_tolerance_however_far_the_points_have_moved() {
    let (start, law) = (scatter(LAYOUTS[0].1, 3000), InverseSquare { constant: 1.0, softening: 0.0, tolerance: 0.005 });
    let mut cache = TreeCache::default();
    for distance in [0.0, 0.01, 0.03, 3.0] {
        let moved = |(index, source): (usize, &PointSource)| PointSource {
            position: source.position + Vec3::from(shared(index)) * distance,
            ..*source
        };
        let sources: Vec<PointSource> = start.iter().enumerate().map(moved).collect();
        let found = law.forces(sources.clone(), sources.len(), &mut cache, &Interrupt::default()).unwrap();
        assert!(relative_error(&found, &forces(&sources, 0.0, 0.0)) < law.tolerance, "{distance}");
    }
}

#[test]
fn the_tree_finds_the_energy_with_and_without_fixed_sources() {
    for (name, layout) in LAYOUTS.into_iter().filter(|(name, _)| *name != "line") {
        for targets in [2000, 1200] {
            let energy = |tolerance| {
                InverseSquare { constant: 2.0, softening: 0.0, tolerance }.energy(scatter(layout, 2000), targets)
            };
            let allowed = if name == "plasma" { 0.005 } else { 5e-4 };
            assert!((energy(0.005) / energy(0.0) - 1.0).abs() < allowed, "{name}: {} {}", energy(0.005), energy(0.0));
        }
    }
}

#[test]
fn softened_points_in_one_place_have_an_energy() {
    let heap: Layout = |_, _| (Vec3::zeros(), 1.0);
    for layout in [heap, |index, random| (plummer(shared(index % 300)), random[0])] {
        let energy =
            |tolerance| InverseSquare { constant: 1.0, softening: 0.01, tolerance }.energy(scatter(layout, 2000), 2000);
        assert!((energy(0.005) / energy(0.0) - 1.0).abs() < 5e-4, "{} {}", energy(0.005), energy(0.0));
    }
}

#[test]
fn points_in_one_place_or_at_every_scale_give_finite_forces() {
    let together = scatter(|index, _| (Vec3::x() * (index % 2) as f64, 1.0), 4000);
    assert!(forces(&together, 0.0, 0.005).iter().all(|force| (force.x.abs() - 2000.0).abs() < 0.01));
    let spread = scatter(|index, _| (Vec3::x() * libm::pow(1.02, index as f64), 1.0), 2000);
    assert!(forces(&spread, 0.0, 0.005).iter().all(|force| force.x.is_finite()));
}

#[test]
fn the_grid_finds_just_the_points_in_range() {
    for (name, layout) in LAYOUTS {
        let points: Vec<Vec3> = scatter(layout, 300).into_iter().map(|source| source.position).collect();
        for range in [0.02, 0.3, f64::INFINITY].map(|part| part * (points[7] - points[14]).norm()) {
            let (grid, mut search) = (NeighborGrid::new(points.iter().copied(), range), NeighborSearch::default());
            let at = |place: usize| points[grid.order[place] as usize];
            for place in 0..points.len() {
                let is_near =
                    |&other: &u32| other as usize != place && (at(other as usize) - at(place)).norm() <= range;
                let expected: Vec<u32> = (0..300).filter(is_near).collect();
                assert_eq!(grid.neighbors(place, &mut search), expected, "{name}");
            }
        }
    }
}
