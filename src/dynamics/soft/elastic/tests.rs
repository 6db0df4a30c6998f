//! Checks the forces against finite differences of the energy that `Vertices::stored_energy` reports.

use super::super::test_support::{Fixture, random_array, sheet};
use super::*;
use crate::geometry::Lattice;

const EPSILON: f64 = 1e-6;

fn forces_of(particles: &Particles, terms: ForceTerms) -> Vec3Array {
    let (soft_body, mut forces) = (&particles.soft_bodies[0], Vec3Array::zeros(particles.count()));
    let elastic = Elastic::new(soft_body, particles, [0.0; 2]);
    elastic.add_forces(soft_body, terms, &particles.positions, &particles.velocities, &mut forces);
    forces
}

fn assert_forces_are_minus_the_energy_gradient(mut fixture: Fixture) {
    fixture.deform(0.05, 1);
    let forces = forces_of(&fixture.particles(), ForceTerms::Elastic);
    let volume = fixture.volume();
    assert!(forces.aabb().radius() > 0.1, "the deformation must cause forces");
    for index in 0..volume.vertex_count() {
        let energy_after = |displacement: Vec3| {
            let mut moved = volume.clone();
            moved.set_vertex_position(index, volume.vertex_position(index) + displacement);
            moved.vertices_mut().stored_energy()
        };
        let gradient = Vec3::from_fn(|axis, _| {
            (energy_after(Vec3::ith(axis, EPSILON)) - energy_after(Vec3::ith(axis, -EPSILON))) / (2.0 * EPSILON)
        });
        assert!((forces.get(index) + gradient).norm() < 1e-6, "vertex {index}: {} {gradient}", forces.get(index));
    }
}

/// The sheet is wide enough to have both vectorised runs and loose edges.
#[test]
fn edge_forces_match_their_energy() {
    assert_forces_are_minus_the_energy_gradient(Fixture::new(sheet([12, 2]), [30.0, 1.0]));
}

#[test]
fn dihedral_forces_match_their_energy() {
    let mut fixture = Fixture::new(sheet([3, 3]), [0.0; 2]);
    fixture.volume().vertices_mut().softness.bending = [5.0, 1.0];
    assert_forces_are_minus_the_energy_gradient(fixture);
}

#[test]
fn bend_forces_of_straight_and_curved_strands_match_their_energy() {
    for curvature in [0.0, 0.2] {
        let points = (0..6).map(f64::from).map(|x| Vec3::new(x, curvature * x * x, 0.0)).collect();
        let mut fixture = Fixture::new(Lattice::strand(points, false), [0.0; 2]);
        fixture.volume().vertices_mut().softness.bending = [20.0, 1.0];
        assert_forces_are_minus_the_energy_gradient(fixture);
    }
}

#[test]
fn gas_forces_match_their_energy() {
    let points = vec![Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::z()];
    let faces = vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
    let mut fixture = Fixture::new(Lattice::new(points, Vec::new(), faces, Vec::new()), [0.0; 2]);
    fixture.volume().vertices_mut().softness.gas = Some(Gas { pressure: 10.0, volume: 1.0 / 6.0 });
    assert_forces_are_minus_the_energy_gradient(fixture);
}

#[test]
fn damping_removes_energy_and_keeps_both_momenta() {
    let mut fixture = Fixture::new(sheet([12, 2]), [0.0, 2.0]);
    fixture.volume().vertices_mut().softness.bending = [0.0, 1.0];
    fixture.deform(0.05, 2);
    let mut particles = fixture.particles();
    particles.velocities = random_array(particles.count(), 3);
    let forces = forces_of(&particles, ForceTerms::All);
    let all = || 0..particles.count();
    assert!(all().map(|at| forces.get(at).dot(&particles.velocities.get(at))).sum::<f64>() < 0.0);
    assert!(all().map(|at| forces.get(at)).sum::<Vec3>().norm() < 1e-10);
    assert!(all().map(|at| particles.positions.get(at).cross(&forces.get(at))).sum::<Vec3>().norm() < 1e-10);
}

/// The linear terms are exact only for stretched edges, so the whole sheet is enlarged.
#[test]
fn linear_terms_are_the_change_of_the_edge_forces_over_a_step() {
    let (fixture, step) = (Fixture::new(sheet([12, 2]), [30.0, 0.0]), 0.1);
    let mut particles = fixture.particles();
    particles.positions.0.iter_mut().flatten().for_each(|coordinate| *coordinate *= 1.2);
    particles.velocities = random_array(particles.count(), 4);
    let linear = forces_of(&particles, ForceTerms::Linear { step, max_tension: 1e9, max_stiffness: 1e9 });
    let [ahead, behind] = [EPSILON, -2.0 * EPSILON].map(|time| {
        particles.positions.add_scaled(&particles.velocities, time);
        forces_of(&particles, ForceTerms::Elastic)
    });
    for index in 0..particles.count() {
        let expected = (ahead.get(index) - behind.get(index)) * (step / (2.0 * EPSILON));
        assert!((linear.get(index) - expected).norm() < 1e-6, "vertex {index}");
    }
}
