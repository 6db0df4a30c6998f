//! Samples the fields for one substep.
//!
//! Each force is taken where its volume or vertex will be in the middle of the substep, and then acts all through it. That
//! is the leapfrog scheme, so an orbit keeps its energy.

use super::Solver;
use super::soft::{Swarm, vertex_areas};
use crate::geometry::{Form, Shape};
use crate::math::{Quat, Vec3};
use crate::world::{End, Field, Handle, ScriptValue, Switch, Volume, World};
use rayon::prelude::*;
use std::f64::consts::PI;

/// The part of the drag that a sheet feels along itself.
const SKIN_FRICTION: f64 = 0.02;

/// A volume or a vertex as the substep begins.
#[derive(Clone, Copy)]
pub struct Probe {
    place: Vec3,
    speed: Vec3,
    /// From all but the fields.
    acc: Vec3,
    mass: f64,
}

/// Calls a field's closure for each place and speed, at a time. `None` after an error.
pub type Sampler<'s> = &'s mut dyn FnMut(&ScriptValue, &[[Vec3; 2]], f64) -> Option<Vec<Vec3>>;

/// What the wind meets.
enum Sail {
    /// The same area from every side.
    Round(f64),
    /// An area along its normal.
    Flat(Vec3),
}

struct Present<'a> {
    field: &'a Field,
    /// Of a central field or a vortex, in the middle of the substep.
    center: Option<Vec3>,
}

impl Present<'_> {
    /// All but the wind and the closure.
    fn force(&self, probe: &Probe, volume: Handle, step: f64) -> Vec3 {
        let Field { force, axis, strength, center, .. } = *self.field;
        let Some(middle) = self.center.filter(|_| center.is_none_or(|end| end.volume != Some(volume))) else {
            return force;
        };
        let inward = middle - (probe.place + probe.speed * (0.5 * step));
        let way = axis.map_or(inward, |axis| inward.cross(&axis));
        let (distance, law) = (way.norm(), self.field.law());
        let falloff = if law.fract() == 0.0 && law.abs() < 8.0 {
            distance.powi(law as i32 + 1)
        } else {
            libm::pow(distance, law + 1.0)
        };
        if distance > 0.0 { force + way * (probe.mass * strength / falloff) } else { force }
    }
}

/// ½·density·area·speed², for the speed in the middle of the substep with this drag in it; or at its end, where the drag is so
/// strong that it would overshoot. Either way the terminal speed is exact.
fn drag(probe: &Probe, others: Vec3, wind: Vec3, density: f64, sail: Sail, step: f64) -> Vec3 {
    let area = match sail {
        Sail::Round(area) => area,
        Sail::Flat(area) => area.norm(),
    };
    let rate = 0.5 * density * area / probe.mass;
    let lead = step * if rate * (wind - probe.speed).norm() * step < 0.5 { 0.5 } else { 1.0 };
    let free = wind - probe.speed - (probe.acc + others / probe.mass) * lead;
    let slowed =
        |relative: Vec3, rate: f64| relative * (2.0 / (1.0 + (1.0 + 4.0 * rate * lead * relative.norm()).sqrt()));
    let Sail::Flat(normal) = sail else { return slowed(free, rate) * (slowed(free, rate).norm() * rate * probe.mass) };
    let across = normal * (normal.dot(&free) / (area * area + 1e-200));
    let (across, along) = (slowed(across, rate), slowed(free - across, SKIN_FRICTION * rate));
    // A sheet at a slant is pushed by the whole speed of the air, which is what lifts it.
    let speed = (across + along).norm();
    let lift = rate * speed / (1.0 + rate * (speed - across.norm()) * lead);
    (across * lift + along * (SKIN_FRICTION * rate * along.norm())) * probe.mass
}

/// The area of a shape's outline, seen along a unit vector in its own axes.
fn outline_area(shape: &Shape, direction: Vec3) -> f64 {
    match &shape.form {
        Form::Ball { radius } => PI * radius * radius,
        Form::Compound(parts) => parts
            .iter()
            .map(|part| outline_area(&part.shape, part.pose.rotation.inverse_transform_vector(&direction)))
            .sum(),
        form => {
            let surface = shape.tessellation();
            let corners =
                surface.triangles.iter().map(|triangle| triangle.map(|corner| surface.corners[corner as usize].point));
            let both_sides = surface.is_solid || matches!(form, Form::Hull(_)) || shape.lattice().is_closed;
            corners.map(|[a, b, c]| (b - a).cross(&(c - a)).dot(&direction).abs()).sum::<f64>()
                * if both_sides { 0.25 } else { 0.5 }
        }
    }
}

/// Those that a volume or a vertex feels, with `closures` as the sum of theirs.
fn total(
    fields: &[&Present],
    probe: &Probe,
    volume: Handle,
    closures: Vec3,
    sail: impl Fn(Vec3) -> Sail,
    step: f64,
) -> Vec3 {
    let steady = fields.iter().map(|present| present.force(probe, volume, step)).sum::<Vec3>() + closures;
    let winds = fields.iter().filter_map(|present| Some((present.field.wind?, present.field.density)));
    winds.fold(steady, |sum, (wind, density)| sum + drag(probe, sum, wind, density, sail(wind - probe.speed), step))
}

fn acting(world: &World) -> impl Iterator<Item = &Field> {
    world.fields.iter().map(|entry| entry.1).filter(|_| world.settings.is_on(Switch::Field))
}

pub fn has_closure_fields(world: &World) -> bool {
    acting(world).any(|field| field.closure.is_some())
}

/// A field that changes by itself lets nothing sleep that it acts on.
pub fn wake_in_fields(world: &mut World) {
    let restless: Vec<Field> = acting(world).filter(|field| field.is_restless()).cloned().collect();
    if restless.is_empty() {
        return;
    }
    for (handle, volume) in world.volumes.iter_mut() {
        if restless.iter().any(|field| field.acts_on(handle)) {
            volume.rest.wake();
        }
    }
}

impl Solver<'_> {
    /// The place of an end in the middle of the substep.
    fn foreseen(&self, end: End, step: f64) -> Option<Vec3> {
        let Some(handle) = end.volume else { return Some(end.point) };
        let volume = self.world.volumes.get(handle)?;
        let in_swarm = |swarm: &Swarm| {
            let range = swarm
                .members
                .iter()
                .find(|member| member.handle == handle && volume.emitter().is_none())?
                .range
                .clone();
            let range = end
                .vertex
                .map_or(range.clone(), |vertex| range.start + vertex as usize..range.start + vertex as usize + 1);
            let weighted = range
                .clone()
                .map(|index| (swarm.places.get(index) + swarm.speeds.get(index) * (0.5 * step)) * swarm.masses[index]);
            Some(weighted.sum::<Vec3>() / swarm.masses[range].iter().sum::<f64>() + volume.rotation * end.point)
        };
        let body = &self.bodies[handle.slot as usize];
        let rigid = || {
            crate::collision::Motion { acc: Vec3::zeros(), ..body.motion() }
                .after(0.5 * step)
                .pose
                .apply(end.local(self.world))
        };
        Some(self.islands.iter().find_map(|island| in_swarm(&island.swarm)).unwrap_or_else(rigid))
    }

    /// To be called before each substep. `None` if a closure failed.
    pub fn sample_fields(&mut self, sampler: Sampler) -> Option<()> {
        let (world, step) = (self.world, self.dt / f64::from(self.world.settings.substeps));
        let center =
            |field: &Field| field.center.map_or(field.axis.map(|_| Vec3::zeros()), |end| self.foreseen(end, step));
        let fields: Vec<Present> = acting(world).map(|field| Present { field, center: center(field) }).collect();
        if fields.is_empty() {
            return Some(());
        }
        let time = self.time + 0.5 * step;
        let felt_by =
            |volume: Handle| fields.iter().filter(|present| present.field.acts_on(volume)).collect::<Vec<_>>();
        // The acceleration that takes a speed to the middle is that of the last substep, or else of the last frame.
        let is_first = self.time == world.settings.time();
        let middle =
            |probe: &Probe, last: Vec3| [probe.place + probe.speed * (0.5 * step), probe.speed + last * (0.5 * step)];

        let awake: Vec<_> = self.awake.iter().filter_map(|&slot| world.volumes.at(slot)).collect();
        let probe = |handle: Handle| {
            let (volume, body) = (&world.volumes[handle], &self.bodies[handle.slot as usize]);
            Probe {
                place: body.position,
                speed: body.speed,
                acc: volume.acc_with(Vec3::zeros(), &world.settings),
                mass: volume.mass(),
            }
        };
        let mut forces = vec![Vec3::zeros(); awake.len()];
        for (field, closure) in
            fields.iter().filter_map(|present| Some((present.field, present.field.closure.as_ref()?)))
        {
            let chosen: Vec<usize> = (0..awake.len()).filter(|&index| field.acts_on(awake[index].0)).collect();
            let last = |(handle, volume): (Handle, &Volume)| {
                if is_first { volume.acc.measured } else { self.bodies[handle.slot as usize].acc }
            };
            let states: Vec<_> =
                chosen.iter().map(|&index| middle(&probe(awake[index].0), last(awake[index]))).collect();
            chosen.into_iter().zip(sampler(closure, &states, time)?).for_each(|(index, force)| forces[index] += force);
        }
        for ((handle, volume), force) in awake.iter().zip(&mut forces) {
            let rotation: Quat = self.bodies[handle.slot as usize].rotation;
            let sail = |air: Vec3| {
                Sail::Round(outline_area(
                    &volume.shape,
                    rotation.inverse_transform_vector(&air.try_normalize(0.0).unwrap_or(Vec3::y())),
                ))
            };
            *force = total(&felt_by(*handle), &probe(*handle), *handle, *force, sail, step);
        }
        awake.iter().zip(forces).for_each(|((handle, volume), force)| {
            self.bodies[handle.slot as usize].feel(force, volume, &world.settings)
        });

        for swarm in self.islands.iter_mut().map(|island| &mut island.swarm) {
            for number in 0..swarm.members.len() {
                let (member, felt) = (&swarm.members[number], felt_by(swarm.members[number].handle));
                if felt.is_empty() || !member.is_dynamic {
                    continue;
                }
                let acc = member.volume.acc_with(Vec3::zeros(), &world.settings);
                let probe = |index: usize| Probe {
                    place: swarm.places.get(index),
                    speed: swarm.speeds.get(index),
                    acc,
                    mass: swarm.masses[index],
                };
                let mut forces = vec![Vec3::zeros(); member.range.len()];
                for closure in felt.iter().filter_map(|present| present.field.closure.as_ref()) {
                    let last = |index: usize| match (member.vertices.lattice.edges.is_empty(), is_first) {
                        (true, true) => member.volume.vertex_acc(index - member.range.start),
                        (true, false) => swarm.accs.get(index),
                        (false, _) => Vec3::zeros(),
                    };
                    let states: Vec<_> = member.range.clone().map(|index| middle(&probe(index), last(index))).collect();
                    forces.iter_mut().zip(sampler(closure, &states, time)?).for_each(|(sum, force)| *sum += force);
                }
                let (lattice, radius) = (&member.vertices.lattice, member.vertices.radius);
                let has_faces =
                    !lattice.triangles.is_empty() && felt.iter().any(|present| present.field.wind.is_some());
                let areas = if has_faces { vertex_areas(member, &swarm.places) } else { Vec::new() };
                // The wind meets only one side of a closed surface.
                let sail = |own: usize| match areas.get(own) {
                    Some(area) => Sail::Flat(area * if lattice.is_closed { 0.5 } else { 1.0 }),
                    None => Sail::Round(if lattice.is_strand() {
                        2.0 * radius * lattice.spacing
                    } else {
                        PI * radius * radius
                    }),
                };
                forces.par_iter_mut().with_min_len(2048).enumerate().for_each(|(own, force)| {
                    *force = total(&felt, &probe(member.range.start + own), member.handle, *force, |_| sail(own), step);
                });
                swarm.set_accs(number, &forces, world.settings.gravity);
            }
        }
        Some(())
    }
}
