//! [`Flow`]: the order in which the forces on the grid are found within one step.

use super::bodies::Bodies;
use super::faces::{GridState, face_center};
use super::history::{Forces, History};
use super::pressure::{PressureSystem, pressure_kick};
use super::scene::{Material, Setup, Solids};
use super::stress::Stresses;
use super::traction::Tractions;
use super::transfer::FaceSample;
use super::tuning::{MAX_SAND_TENSION_HEAD, MAX_SHIFT, MAX_SUCTION_HEAD, WALL_OPENINGS};

pub struct Flow<'a> {
    pub state: GridState<'a>,
    pub bodies: Bodies,
    pub pressures: Vec<f32>,
    /// What gravity adds to a velocity in the step.
    pub gravity_kick: f32,
}

impl Flow<'_> {
    /// Finds the pressure for faces with these velocities. Sand bears no tension, and a liquid none against a solid.
    fn project(&mut self, system: &PressureSystem, velocities: &[[f32; 3]]) {
        let Self { state: GridState { grid, deposits, walls, faces }, gravity_kick, .. } = *self;
        system.project(faces, velocities, &mut self.bodies, &mut self.pressures, gravity_kick);
        let is_separated = grid.map(|node| {
            let tension = -self.pressures[node];
            (tension > MAX_SUCTION_HEAD * gravity_kick && WALL_OPENINGS.contains(&walls.openings[node]))
                || (tension > MAX_SAND_TENSION_HEAD * gravity_kick && deposits[node].matter().sand_share > 0.5)
        });
        if is_separated.contains(&true) {
            let system = PressureSystem::new(grid, faces, |node| !is_separated[node]);
            system.project(faces, velocities, &mut self.bodies, &mut self.pressures, gravity_kick);
        }
    }

    /// Adds the pressure's part to velocities, and returns them with the shifts that `potentials` give, if any.
    pub fn projected(
        &self,
        velocities: &[[f32; 3]],
        potentials: Option<&[f32]>,
        setup: &Setup,
    ) -> Vec<[FaceSample; 3]> {
        let GridState { grid, faces, .. } = self.state;
        let mut values = grid.map(|node| {
            let of_face = |axis: usize| {
                let kick = pressure_kick(grid, faces, &self.pressures, node, axis);
                let shift = potentials.map_or(0.0, |potentials| pressure_kick(grid, faces, potentials, node, axis));
                [kick, velocities[node][axis] + kick, shift]
            };
            [of_face(0), of_face(1), of_face(2)]
        });
        faces.extrapolate(grid, &mut values);
        let changes: Vec<_> = self.bodies.0.iter().map(|body| body.velocity_change()).collect();
        let sample = |node: usize, axis: usize| {
            let (face, [kick, beside, shift]) = (&faces.list[node][axis], values[node][axis]);
            let velocity = match face.solid.map(|solid| solid as usize) {
                Some(solid) if face.is_sealed => {
                    let push = self.bodies.0[solid].unit_push(axis, face_center(grid, node, axis, setup), setup);
                    face.solid_velocity + push.dot(&changes[solid]) as f32
                }
                _ if face.is_loose_sand() => beside,
                // A liquid above the surface keeps its own momentum, so that it can leave as spray.
                _ => velocities[node][axis] + kick,
            };
            let depth = 0.5 * (faces.depths[node] + faces.depths[grid.below(node, axis)]);
            FaceSample { velocity, shift: shift.clamp(-MAX_SHIFT, MAX_SHIFT), depth, density: face.density() }
        };
        grid.map(|node| [sample(node, 0), sample(node, 1), sample(node, 2)])
    }

    /// Finds the pressure and the stresses. Returns the velocities with all but the pressure's part.
    pub fn solve(
        &mut self,
        system: &PressureSystem,
        solids: &dyn Solids,
        setup: &Setup,
        kick_time: f32,
        history: &mut History,
    ) -> Vec<[f32; 3]> {
        let Self { state: GridState { grid, faces, .. }, gravity_kick, .. } = *self;
        let free = grid.map(|node| faces.list[node].map(|face| face.velocity));
        let diffusion_of = |it: &Material| match it.friction {
            0.0 => (it.viscosity / (it.density * setup.cell * setup.cell)) as f32 * kick_time,
            _ => f32::INFINITY,
        };
        let diffusion = setup.materials.iter().map(diffusion_of).fold(0.0, f32::max);
        let mut tractions = Tractions::new(self.state, &self.bodies, solids, kick_time, setup);
        let Some(mut stresses) = Stresses::new(self.state, setup.axes(), kick_time, diffusion) else {
            let mut velocities = free;
            if !tractions.is_empty() {
                tractions.relax((grid, &velocities, &self.pressures), &mut self.bodies, gravity_kick, 0.0);
                tractions.apply(grid, &mut velocities);
            }
            self.project(system, &velocities);
            return velocities;
        };
        stresses.warm_start(history.stresses.impulses(grid, kick_time));
        tractions.warm_start(&history.tractions.impulses(grid, kick_time), &mut self.bodies);
        self.project(system, &stresses.applied_to(&free, &tractions));
        let projected = self.projected(&free, None, setup);
        let projected: Vec<[f32; 3]> = projected.into_iter().map(|node| node.map(|face| face.velocity)).collect();
        stresses.solve(&projected, &self.pressures, &mut tractions, &mut self.bodies, gravity_kick);
        let velocities = stresses.applied_to(&free, &tractions);
        self.project(system, &velocities);
        history.stresses = Forces::new(grid, stresses.values.into_iter().enumerate(), kick_time);
        history.tractions = Forces::new(grid, tractions.impulses(), kick_time);
        velocities
    }
}
