//! Evaluates a symbolic constraint's program against the world, to measure its error and to check that it can be
//! solved. Each frame calls `World::prepare_constraints` before the solver runs.

use super::{Anchor, Constraint, LinkKind};
use crate::base::math::{Quat, Vec3};
use crate::symbolic::ProgramInput;
use crate::world::props::ShortNumber;
use crate::world::{Handle, World};

impl Constraint {
    /// The current value of one input of the program. An unbound body counts as the world.
    fn read(&self, input: ProgramInput, world: &World) -> f64 {
        match input {
            ProgramInput::Time => world.settings.time().max(self.last_result.time),
            ProgramInput::Slot(slot) => self.last_result.values[slot],
            ProgramInput::Body(body, state) => {
                let (anchor, zero) = (self.bodies[body].unwrap_or(Anchor::WORLD), Vec3::zeros());
                let (position, volume) = (anchor.position(world), anchor.volume.map(|volume| &world.volumes[volume]));
                let Some(volume) = volume else { return state.of([&position, &zero, &zero], &Quat::identity(), 0.0) };
                let velocity = match anchor.vertex {
                    _ if !volume.is_dynamic() => zero,
                    Some(vertex) => volume.vertex_velocity(vertex as usize),
                    None => volume.velocity + volume.angular_velocity.cross(&(position - volume.position)),
                };
                let cluster = anchor.cluster(world, false);
                let is_point = anchor.vertex.is_some()
                    || !volume.has_orientation()
                    || cluster.is_some_and(|it| it.vertices.len() == 1);
                if volume.is_soft() && is_point {
                    return state.of([&position, &velocity, &zero], &Quat::identity(), 0.0);
                }
                state.of(
                    [&position, &velocity, if volume.is_dynamic() { &volume.angular_velocity } else { &zero }],
                    &anchor.pose(world, false).rotation,
                    volume.unwrapped_angle,
                )
            }
        }
    }

    /// The Euclidean norm of the amounts by which the rows are outside their bounds.
    pub fn error(&self, world: &World) -> f64 {
        let mut registers = Vec::new();
        let results = self.program.row_routine.run(&mut registers, |input| self.read(input, world));
        let violation = |first: usize| {
            (results.get(first + 1) - results.get(first)).max(results.get(first) - results.get(first + 2)).max(0.0)
        };
        (0..self.program.rows.len()).map(|row| violation(row * self.program.stride()).powi(2)).sum::<f64>().sqrt()
    }

    /// Fails with the reason if the constraint cannot be solved in the current state of the world.
    fn check(&self, world: &World, registers: &mut Vec<f64>) -> Result<(), String> {
        let program = &self.program;
        if let Some((name, _)) = program.bodies.iter().zip(&self.bodies).find(|(_, anchor)| anchor.is_none()) {
            return Err(format!("its body `{name}` is not bound; give it a volume, a vertex or WORLD"));
        }
        let results = program.limit_routine.run(registers, |input| self.read(input, world));
        for (index, label) in program.limits.iter().enumerate() {
            let [value, low, high] = [0, 1, 2].map(|part| results.get(3 * index + part));
            if !(low <= value && value <= high) {
                return Err(format!(
                    "{label} is {}, outside its limit from {} to {}",
                    ShortNumber(value),
                    ShortNumber(low),
                    ShortNumber(high)
                ));
            }
        }
        let results = program.row_routine.run(registers, |input| self.read(input, world));
        for (index, row) in program.rows.iter().enumerate() {
            let ([value, low, high], number) =
                ([0, 1, 2].map(|part| results.get(index * program.stride() + part)), row.component + 1);
            if !value.is_finite() {
                return Err(format!(
                    "its row {number} is {value} here; does it divide by zero, or take a root or logarithm of a \
                     negative number?"
                ));
            }
            if !(low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY) {
                return Err(format!(
                    "no number lies within the limit of its row {number}, from {} to {}",
                    ShortNumber(low),
                    ShortNumber(high)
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

    /// Changes a constraint, and updates the volumes' lists of links if it is now bound to other volumes.
    pub fn edit_constraint(&mut self, link: Handle, edit: impl FnOnce(&mut Constraint)) {
        self.mark_changed(link);
        let before: Vec<Handle> = self.links[link].volumes().collect();
        if let LinkKind::Constraint(constraint) = &mut self.links[link].kind {
            edit(constraint);
        }
        if !self.links[link].volumes().eq(before.iter().copied()) {
            before.into_iter().for_each(|volume| self.volumes[volume].links.remove(link));
            self.register_link(link);
            self.mark_changed(link);
        }
    }

    /// Prepares the active constraints for a frame: resets their variables to the script's values, checks that they can
    /// be solved, and wakes the volumes of those that depend on time.
    pub fn prepare_constraints(&mut self) -> Result<(), String> {
        let mut active = Vec::new();
        for (handle, link) in self.links.iter_mut().filter(|(_, link)| link.settings.is_active) {
            if let LinkKind::Constraint(constraint) = &mut link.kind {
                constraint.last_result.values.clone_from(&constraint.values);
                active.push((handle, constraint.program.is_time_dependent()));
            }
        }
        let mut registers = Vec::new();
        for (handle, is_time_varying) in active {
            let checked = self.constraint(handle).map_or(Ok(()), |constraint| constraint.check(self, &mut registers));
            checked.map_err(|cause| format!("{}: {cause}", self.describe(handle)))?;
            if is_time_varying {
                self.links[handle].volumes().for_each(|volume| self.volumes[volume].sleep.wake());
            }
        }
        Ok(())
    }
}
