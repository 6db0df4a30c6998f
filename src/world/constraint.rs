//! A symbolic constraint as a link: its program, and what the program's names are bound to.

use super::{End, Handle, LinkKind, World};
use crate::math::{Quat, Vec3};
use crate::symbolic::{Input, Program};
use crate::world::props::Short;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Constraint {
    pub program: Arc<Program>,
    pub bodies: Vec<Option<End>>,
    /// The components of the variables as the script set them.
    pub values: Vec<f64>,
    pub last: Tally,
}

/// What a frame made of a constraint.
#[derive(Clone, Debug)]
pub struct Tally {
    /// By component; and by body, linear and about the point that it is bound to.
    pub impulses: Vec<f64>,
    pub shares: Vec<[Vec3; 2]>,
    /// How far the clock and the variables had moved on when the frame ended.
    pub time: f64,
    pub values: Vec<f64>,
}

impl Tally {
    pub fn new(program: &Program, time: f64, values: Vec<f64>) -> Self {
        Self {
            impulses: vec![0.0; program.components],
            shares: vec![Default::default(); program.bodies.len()],
            time,
            values,
        }
    }
}

impl Constraint {
    pub fn new(program: Arc<Program>) -> Self {
        let (bodies, values) = (vec![None; program.bodies.len()], program.defaults.clone());
        Self { last: Tally::new(&program, f64::NEG_INFINITY, values.clone()), program, bodies, values }
    }

    pub fn set_values(&mut self, first: usize, values: &[f64]) {
        for list in [&mut self.values, &mut self.last.values] {
            list[first..][..values.len()].copy_from_slice(values);
        }
    }

    /// An unbound body counts as the world.
    fn read(&self, input: Input, world: &World) -> f64 {
        match input {
            Input::Time => world.settings.time().max(self.last.time),
            Input::Slot(slot) => self.last.values[slot],
            Input::Body(body, state) => {
                let (end, still) = (self.bodies[body].unwrap_or(End::WORLD), Vec3::zeros());
                let (position, volume) = (end.position(world), end.volume.map(|volume| &world.volumes[volume]));
                let Some(volume) = volume else { return state.of([&position, &still, &still], &Quat::identity(), 0.0) };
                let speed = match end.vertex {
                    _ if !volume.is_dynamic() => still,
                    Some(vertex) => volume.vertex_speed(vertex as usize),
                    None => volume.speed + volume.spin.cross(&(position - volume.position)),
                };
                let patch = end.patch(world, false);
                let is_point =
                    end.vertex.is_some() || !volume.can_turn() || patch.is_some_and(|it| it.vertices.len() == 1);
                if volume.is_soft() && is_point {
                    return state.of([&position, &speed, &still], &Quat::identity(), 0.0);
                }
                state.of(
                    [&position, &speed, if volume.is_dynamic() { &volume.spin } else { &still }],
                    &end.seat(world, false).rotation,
                    volume.turned,
                )
            }
        }
    }

    /// The length of what its rows are beyond their bounds.
    pub fn error(&self, world: &World) -> f64 {
        let mut registers = Vec::new();
        let results = self.program.motion.run(&mut registers, |input| self.read(input, world));
        let beyond = |first: usize| {
            (results.get(first + 1) - results.get(first)).max(results.get(first) - results.get(first + 2)).max(0.0)
        };
        (0..self.program.rows.len()).map(|row| beyond(row * self.program.stride()).powi(2)).sum::<f64>().sqrt()
    }

    /// Says why it cannot be solved as things are.
    fn check(&self, world: &World, registers: &mut Vec<f64>) -> Result<(), String> {
        let program = &self.program;
        if let Some((name, _)) = program.bodies.iter().zip(&self.bodies).find(|(_, end)| end.is_none()) {
            return Err(format!("its body `{name}` is not bound; give it a volume, a vertex or WORLD"));
        }
        let results = program.checks.run(registers, |input| self.read(input, world));
        for (index, label) in program.limits.iter().enumerate() {
            let [value, low, high] = [0, 1, 2].map(|part| results.get(3 * index + part));
            if !(low <= value && value <= high) {
                return Err(format!(
                    "{label} is {}, outside its limit from {} to {}",
                    Short(value),
                    Short(low),
                    Short(high)
                ));
            }
        }
        let results = program.motion.run(registers, |input| self.read(input, world));
        for (index, row) in program.rows.iter().enumerate() {
            let ([value, low, high], number) =
                ([0, 1, 2].map(|part| results.get(index * program.stride() + part)), row.component + 1);
            if !value.is_finite() {
                return Err(format!(
                    "its row {number} is {value} here; does it divide by zero, or take a root or logarithm of a negative number?"
                ));
            }
            if !(low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY) {
                return Err(format!(
                    "no number lies within the limit of its row {number}, from {} to {}",
                    Short(low),
                    Short(high)
                ));
            }
        }
        Ok(())
    }
}

impl World {
    pub fn constraint(&self, link: Handle) -> Option<&Constraint> {
        if let LinkKind::Constraint(constraint) = &self.links.get(link)?.kind { Some(constraint) } else { None }
    }

    /// Changes a constraint, and keeps the volumes' lists of their links in step.
    pub fn edit_constraint(&mut self, link: Handle, edit: impl FnOnce(&mut Constraint)) {
        self.disturb(link);
        let before: Vec<Handle> = self.links[link].volumes().collect();
        if let LinkKind::Constraint(constraint) = &mut self.links[link].kind {
            edit(constraint);
        }
        if !self.links[link].volumes().eq(before.iter().copied()) {
            before.into_iter().for_each(|volume| self.volumes[volume].links.retain(|other| *other != link));
            self.enter_link(link);
            self.disturb(link);
        }
    }

    /// Before each frame's dynamics: takes the variables back to what the script set, checks the active constraints,
    /// and wakes the volumes of those that move by themselves.
    pub fn prepare_constraints(&mut self) -> Result<(), String> {
        let mut active = Vec::new();
        for (handle, link) in self.links.iter_mut().filter(|(_, link)| link.grip.is_active) {
            if let LinkKind::Constraint(constraint) = &mut link.kind {
                constraint.last.values.clone_from(&constraint.values);
                active.push((handle, constraint.program.is_restless()));
            }
        }
        let mut registers = Vec::new();
        for (handle, is_restless) in active {
            let checked = self.constraint(handle).map_or(Ok(()), |constraint| constraint.check(self, &mut registers));
            checked.map_err(|cause| format!("{}: {cause}", self.describe(handle)))?;
            if is_restless {
                self.links[handle].volumes().for_each(|volume| self.volumes[volume].rest.wake());
            }
        }
        Ok(())
    }
}
