//! The kick of a step that is too long for the springs: backward Euler, solved by conjugate gradients.
//!
//! With masses M, step h, elastic forces f and their linear part L, the new speeds v obey M·(v − v̂) = h·(f + L·v), where v̂
//! are the speeds that the other forces alone would give. At rest that is the true balance of forces, however far the
//! iteration got.

use super::edges::Terms;
use super::elastic::Elastic;
use super::swarm::Swarm;
use super::vectors::Vectors;
use crate::math::Vec3;

const TOLERANCE: f64 = 1e-10;

fn dot(a: &Vectors, b: &Vectors) -> f64 {
    (0..3).map(|axis| crate::math::dot(&a.0[axis], &b.0[axis])).sum()
}

/// `supports` are the forces that contacts and links are expected to add; the springs count on them, and they are left out
/// of the result. `load` is the greatest tension to expect. Pinned vertices must have their speeds already.
pub fn kick(swarm: &mut Swarm, elastics: &[Elastic], supports: &Vectors, load: f64, step: f64) {
    let (count, before) = (swarm.count(), swarm.speeds.clone());
    swarm.forces.clone_from(supports);
    swarm.kick(step);
    let lightest = swarm.masses.iter().copied().fold(f64::INFINITY, f64::min);
    let linear = Terms::Linear { lag: step, load, firm: 1e4 * lightest / (step * step) };
    let add_forces = |terms: Terms, speeds: &Vectors, forces: &mut Vectors| {
        let moving = elastics.iter().zip(&swarm.members).filter(|(_, member)| member.is_dynamic);
        moving.for_each(|(elastic, member)| elastic.add_forces(member, terms, &swarm.places, speeds, forces));
    };

    // A start with the right momentum keeps it at every iteration, since each correction is a sum of inner forces.
    let mut speeds = before;
    for member in swarm.members.iter().filter(|member| member.range.clone().all(|index| swarm.mobilities[index] > 0.0))
    {
        let gain: Vec3 =
            member.range.clone().map(|index| (swarm.speeds.get(index) - speeds.get(index)) * swarm.masses[index]).sum();
        let mass: f64 = swarm.masses[member.range.clone()].iter().sum();
        member.range.clone().for_each(|index| speeds.add(index, gain / mass));
    }
    let mut forces = Vectors::zeros(count);
    add_forces(Terms::Elastic, &speeds, &mut forces);
    let elastic = forces.clone();
    add_forces(linear, &speeds, &mut forces);
    let (mut residual, mut scaled) = (Vectors::zeros(count), Vectors::zeros(count));
    (0..count).for_each(|index| {
        residual
            .set(index, forces.get(index) * step + (swarm.speeds.get(index) - speeds.get(index)) * swarm.masses[index])
    });
    let scale = |residual: &Vectors, scaled: &mut Vectors| {
        (0..count).for_each(|index| scaled.set(index, swarm.allowed(residual.get(index)) * swarm.mobilities[index]));
        dot(residual, scaled)
    };
    let first = scale(&residual, &mut scaled);
    let (mut direction, mut size) = (scaled.clone(), first);
    for _ in 0..(3 * count).clamp(16, 200) {
        if size <= TOLERANCE * first {
            break;
        }
        forces.clear();
        add_forces(linear, &direction, &mut forces);
        (0..count)
            .for_each(|index| forces.set(index, direction.get(index) * swarm.masses[index] - forces.get(index) * step));
        let Some(distance) =
            Some(size / dot(&direction, &forces)).filter(|distance| distance.is_normal() && *distance > 0.0)
        else {
            break;
        };
        speeds.add_scaled(&direction, distance);
        residual.add_scaled(&forces, -distance);
        let last = std::mem::replace(&mut size, scale(&residual, &mut scaled));
        scaled.add_scaled(&direction, size / last);
        std::mem::swap(&mut direction, &mut scaled);
    }

    // A pinned vertex takes the pull of its springs, which its pin then measures.
    let mut pulls = elastic;
    add_forces(linear, &speeds, &mut pulls);
    for index in 0..count {
        let free = if swarm.mobilities[index] > 0.0 {
            speeds.get(index)
        } else {
            swarm.speeds.get(index) + pulls.get(index) * (step * swarm.inverse_masses[index])
        };
        swarm.speeds.set(index, free - swarm.allowed(supports.get(index)) * (step * swarm.inverse_masses[index]));
    }
}
