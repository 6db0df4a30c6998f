//! [`sample_fields`] sets the forces of the fields on all islands for one substep.

use super::field_set::FieldSet;
use super::force::{DragArea, FieldProbe, SampledField, projected_area, total_force};
use super::gathered::{GatheredForces, TreeCaches};
use super::magnetic::{self, HeldCharge};
use super::sampler::FieldSampler;
use super::substep::{Substep, coasted};
use crate::base::math::Vec3;
use crate::dynamics::island::{FrameContext, IslandSolver};
use crate::dynamics::soft::{Particles, vertex_areas};
use crate::world::Switch;
use rayon::prelude::*;
use std::f64::consts::PI;

/// Sets the fields' forces on all members and soft volumes of `solvers`, which must be in the order of their numbers.
/// It must be called before each substep, counted from zero. Returns `None` if a closure failed, or the frame was
/// interrupted.
pub fn sample_fields(
    set: &FieldSet,
    solvers: &mut [IslandSolver],
    context: FrameContext,
    substep: u32,
    sampler: FieldSampler,
    trees: &mut TreeCaches,
) -> Option<()> {
    let now = Substep::new(set, solvers, context, substep);
    let GatheredForces { on_members, mut on_vertices } = GatheredForces::new(&now, solvers, sampler, trees)?;
    let apply = |(solver, gathered): (&mut IslandSolver, &Vec<[Vec3; 2]>)| apply_to_members(&now, solver, gathered);
    let count: usize = solvers.iter().map(|solver| solver.bodies.members.len()).sum();
    if crate::base::parallel::is_worth_splitting(count * (1 + set.everywhere.len()) / 4) {
        solvers.par_iter_mut().zip(&on_members).for_each(apply);
    } else {
        solvers.iter_mut().zip(&on_members).for_each(apply);
    }
    for island in solvers.iter_mut().flat_map(|solver| &mut solver.soft.islands) {
        for number in 0..island.particles.soft_bodies.len() {
            let gathered = on_vertices.remove(&island.particles.soft_bodies[number].handle).unwrap_or_default();
            apply_to_soft_body(&now, &mut island.particles, number, gathered);
        }
    }
    Some(())
}

/// The sum of the magnetic fields. In a plane, only the part across it can turn a charge.
fn magnetic_field(now: &Substep, felt: &[&SampledField]) -> Vec3 {
    let sum: Vec3 = felt.iter().map(|sampled| sampled.field.magnetic).sum();
    if now.world.settings.is_on(Switch::Planar) { Vec3::z() * sum.z } else { sum }
}

fn apply_to_members(now: &Substep, solver: &mut IslandSolver, gathered: &[[Vec3; 2]]) {
    for member in 0..solver.bodies.members.len() {
        let ((handle, volume), body) = (solver.bodies.volume(member), &solver.bodies.list[member]);
        let drag_area = |air: Vec3| {
            let direction = body.rotation.inverse_transform_vector(&air.try_normalize(0.0).unwrap_or(Vec3::y()));
            DragArea::Round(projected_area(&volume.shape, direction))
        };
        let ([given, mut torque], felt) = (gathered.get(member).copied().unwrap_or_default(), now.felt_by(handle));
        let probe = now.probe(solver, member);
        let mut force = total_force(&felt, &probe, handle, given, drag_area, now.step);
        if volume.is_charged() {
            let dipole: Vec3 = volume.rigid_charges().map(|(local, charge)| local * charge).sum();
            let electric: Vec3 = felt.iter().map(|sampled| sampled.field.electric).sum();
            torque += (coasted(body.motion(), 0.5 * now.step).rotation * dipole).cross(&electric);
            // What holds a body also bears its weight.
            let is_held = !volume.links.is_empty() || solver.contacts.has_contacts(member);
            let acc = force / probe.mass + if is_held { Vec3::zeros() } else { probe.acc };
            let turning = magnetic::force(&probe, acc, magnetic_field(now, &felt), now.step);
            force += turning;
            if is_held && turning != Vec3::zeros() {
                solver.held_charges.push(HeldCharge { body: member, start: probe.position, acc: turning / probe.mass });
            }
            solver.bodies.list[member].set_field_torque(torque, handle, now.world);
        }
        solver.bodies.list[member].set_field_force(force, handle, now.world);
    }
}

/// `forces` has the gathered force on each vertex, or is empty.
fn apply_to_soft_body(now: &Substep, particles: &mut Particles, number: usize, mut forces: Vec<Vec3>) {
    let soft_body = &particles.soft_bodies[number];
    let mut felt = now.felt_by(soft_body.handle);
    if felt.is_empty() || !soft_body.is_dynamic {
        return;
    }
    forces.resize(soft_body.range.len(), Vec3::zeros());
    felt.retain(|sampled| sampled.field.has_external_part());
    let (acc, magnetic_field) = (now.world.free_acc(soft_body.handle, Vec3::zeros()), magnetic_field(now, &felt));
    let (lattice, radius) = (&soft_body.vertices.lattice, soft_body.vertices.radius);
    let has_faces = !lattice.triangles.is_empty() && felt.iter().any(|sampled| sampled.field.wind.is_some());
    let areas = if has_faces { vertex_areas(soft_body, &particles.positions) } else { Vec::new() };
    // The wind meets only one side of a closed surface.
    let drag_area = |vertex: usize| match areas.get(vertex) {
        Some(area) => DragArea::Flat(area * if lattice.is_closed { 0.5 } else { 1.0 }),
        None if lattice.is_strand() => DragArea::Round(2.0 * radius * lattice.spacing),
        None => DragArea::Round(PI * soft_body.vertices.radius_of(vertex).powi(2)),
    };
    let add_external = |(vertex, force): (usize, &mut Vec3)| {
        let index = soft_body.range.start + vertex;
        let probe = FieldProbe {
            position: particles.positions.get(index),
            velocity: particles.velocities.get(index),
            acc,
            mass: particles.masses[index],
            charge: soft_body.volume.vertex_charge(vertex),
        };
        *force = total_force(&felt, &probe, soft_body.handle, *force, |_| drag_area(vertex), now.step);
        if probe.charge != 0.0 && magnetic_field != Vec3::zeros() {
            *force += magnetic::force(&probe, acc + *force / probe.mass, magnetic_field, now.step);
        }
    };
    if !felt.is_empty() {
        forces.par_iter_mut().with_min_len(2048).enumerate().for_each(add_external);
    }
    particles.set_accs(number, &forces, now.world.settings.gravity);
}
