//! The implicit [`kick`], for springs that are too stiff for explicit steps.
//!
//! It is one linearised step of backward Euler, solved by conjugate gradients with the masses as the preconditioner and
//! with pinned vertices filtered out (Baraff and Witkin 1998, "Large Steps in Cloth Simulation").
//!
//! The new velocities v obey M·(v − v̂) = h·(f + L·v). M is the mass matrix, h the step, f the elastic forces, L·v the
//! damping plus the change of f over the step, and v̂ the velocities that the other forces alone would give. At rest
//! this is the true balance of forces, however early the iteration stops.

use super::edge_springs::ForceTerms;
use super::elastic::Elastic;
use super::particles::Particles;
use super::tuning;
use super::vec3_array::Vec3Array;
use crate::base::math::Vec3;

fn dot(a: &Vec3Array, b: &Vec3Array) -> f64 {
    (0..3).map(|axis| crate::base::math::dot(&a.0[axis], &b.0[axis])).sum()
}

/// Updates the velocities for a whole step. Pinned vertices must already have theirs.
///
/// `supports` are the forces that contacts and links are expected to add afterwards. The springs are solved as if those
/// acted, and they are then taken out of the result. `load` is the greatest tension to expect.
pub fn kick(particles: &mut Particles, elastics: &[Elastic], supports: &Vec3Array, load: f64, step: f64) {
    let (count, before) = (particles.count(), particles.velocities.clone());
    particles.forces.clone_from(supports);
    particles.kick(step);
    let min_mass = particles.masses.iter().copied().fold(f64::INFINITY, f64::min);
    let linear = ForceTerms::Linear {
        step,
        max_tension: load,
        max_stiffness: tuning::MAX_GEOMETRIC_STIFFNESS * min_mass / (step * step),
    };
    let add_forces = |terms: ForceTerms, velocities: &Vec3Array, forces: &mut Vec3Array| {
        let moving = elastics.iter().zip(&particles.soft_bodies).filter(|(_, soft_body)| soft_body.is_dynamic);
        moving.for_each(|(elastic, soft_body)| {
            elastic.add_forces(soft_body, terms, &particles.positions, velocities, forces)
        });
    };

    // The first guess gets the right momentum. Every iteration then keeps it, since each correction is a sum of
    // internal forces.
    let mut velocities = before;
    for soft_body in particles
        .soft_bodies
        .iter()
        .filter(|soft_body| soft_body.range.clone().all(|index| particles.contact_inv_masses[index] > 0.0))
    {
        let delta_momentum: Vec3 = soft_body
            .range
            .clone()
            .map(|index| (particles.velocities.get(index) - velocities.get(index)) * particles.masses[index])
            .sum();
        let mass: f64 = particles.masses[soft_body.range.clone()].iter().sum();
        soft_body.range.clone().for_each(|index| velocities.add(index, delta_momentum / mass));
    }
    let mut forces = Vec3Array::zeros(count);
    add_forces(ForceTerms::Elastic, &velocities, &mut forces);
    let elastic = forces.clone();
    add_forces(linear, &velocities, &mut forces);
    let (mut residual, mut preconditioned) = (Vec3Array::zeros(count), Vec3Array::zeros(count));
    (0..count).for_each(|index| {
        residual.set(
            index,
            forces.get(index) * step
                + (particles.velocities.get(index) - velocities.get(index)) * particles.masses[index],
        )
    });
    let precondition = |residual: &Vec3Array, preconditioned: &mut Vec3Array| {
        (0..count).for_each(|index| {
            preconditioned
                .set(index, particles.project_planar(residual.get(index)) * particles.contact_inv_masses[index])
        });
        dot(residual, preconditioned)
    };
    let initial_norm = precondition(&residual, &mut preconditioned);
    let (mut direction, mut residual_norm) = (preconditioned.clone(), initial_norm);
    for _ in 0..(3 * count).clamp(tuning::MIN_CG_ITERATIONS, tuning::MAX_CG_ITERATIONS) {
        if residual_norm <= tuning::CG_TOLERANCE * initial_norm {
            break;
        }
        forces.clear();
        add_forces(linear, &direction, &mut forces);
        (0..count).for_each(|index| {
            forces.set(index, direction.get(index) * particles.masses[index] - forces.get(index) * step)
        });
        let Some(alpha) =
            Some(residual_norm / dot(&direction, &forces)).filter(|alpha| alpha.is_normal() && *alpha > 0.0)
        else {
            break;
        };
        velocities.add_scaled(&direction, alpha);
        residual.add_scaled(&forces, -alpha);
        let previous_norm = std::mem::replace(&mut residual_norm, precondition(&residual, &mut preconditioned));
        preconditioned.add_scaled(&direction, residual_norm / previous_norm);
        std::mem::swap(&mut direction, &mut preconditioned);
    }

    // A pinned vertex is given the impulse of its springs, so that its pin can measure the force when it resets the
    // velocity.
    let mut spring_forces = elastic;
    add_forces(linear, &velocities, &mut spring_forces);
    for index in 0..count {
        let velocity = if particles.contact_inv_masses[index] > 0.0 {
            velocities.get(index)
        } else {
            particles.velocities.get(index) + spring_forces.get(index) * (step * particles.inv_masses[index])
        };
        particles.velocities.set(
            index,
            velocity - particles.project_planar(supports.get(index)) * (step * particles.inv_masses[index]),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::super::test_support::{Fixture, random_array, sheet};
    use super::*;
    use crate::geometry::Lattice;

    const STEP: f64 = 0.1;
    const LOAD: f64 = 1e3;

    fn kick_alone(particles: &mut Particles) -> Elastic {
        let elastic = Elastic::new(&particles.soft_bodies[0], particles, [0.0; 2]);
        let supports = Vec3Array::zeros(particles.count());
        kick(particles, std::slice::from_ref(&elastic), &supports, LOAD, STEP);
        elastic
    }

    #[test]
    fn one_spring_follows_the_closed_form() {
        let (stiffness, damping, stretch, reduced_mass) = (1e4, 3.0, 0.01, 0.5);
        let fixture = Fixture::new(Lattice::strand(vec![Vec3::zeros(), Vec3::x()], false), [stiffness, damping]);
        let mut particles = fixture.particles();
        particles.positions.add(1, Vec3::x() * stretch);
        kick_alone(&mut particles);
        let expected = -STEP * stiffness * stretch / (reduced_mass + STEP * (damping + STEP * stiffness));
        assert!((particles.velocities.get(1) - particles.velocities.get(0) - Vec3::x() * expected).norm() < 1e-12);
    }

    #[test]
    fn the_result_solves_backward_euler_and_keeps_the_momentum() {
        let mut fixture = Fixture::new(sheet([4, 4]), [500.0, 1.0]);
        fixture.deform(0.05, 1);
        let mut particles = fixture.particles();
        let before = random_array(particles.count(), 2);
        particles.velocities = before.clone();
        let elastic = kick_alone(&mut particles);
        let Particles { soft_bodies, positions, velocities, masses, .. } = &particles;
        let mut forces = Vec3Array::zeros(particles.count());
        for terms in [ForceTerms::Elastic, ForceTerms::Linear { step: STEP, max_tension: LOAD, max_stiffness: 1e6 }] {
            elastic.add_forces(&soft_bodies[0], terms, positions, velocities, &mut forces);
        }
        let impulse = |index: usize| (velocities.get(index) - before.get(index)) * masses[index];
        for index in 0..particles.count() {
            assert!((impulse(index) - forces.get(index) * STEP).norm() < 1e-3, "vertex {index}");
        }
        assert!((0..particles.count()).map(impulse).sum::<Vec3>().norm() < 1e-9);
    }
}
