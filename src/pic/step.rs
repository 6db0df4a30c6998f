//! [`Step`]: the order of work within one step.

use super::advection::Advection;
use super::bodies::Bodies;
use super::collide::{Collider, Impacts};
use super::faces::{Faces, face_center};
use super::grid::{Grid, PatchNode};
use super::history::{Forces, History};
use super::pressure::{PressureSystem, pressure_kick};
use super::scene::{Contact, Material, Particle, Setup, Solids, solids_near};
use super::seepage::add_seepage;
use super::stress::Stresses;
use super::tiles::{TILE_SIDE, Tile, Tiles};
use super::traction::Tractions;
use super::transfer::{Deposit, FaceSample, deposit};
use super::tuning::{MAX_SHIFT, MAX_SUCTION_HEAD, MIN_BULK_PARTICLES};
use super::walls::Walls;
use crate::base::math::Vec3;
use rayon::prelude::*;

/// A step whose velocities are known, but whose particles have not moved yet.
pub struct Step {
    tiles: Tiles,
    patches: Vec<Vec<PatchNode>>,
    samples: Vec<[FaceSample; 3]>,
    pub length: f64,
}

/// The velocities of the grid while the forces are found.
struct Flow<'a> {
    grid: &'a Grid,
    deposits: &'a [Deposit],
    walls: &'a Walls,
    faces: &'a Faces,
    bodies: Bodies,
    pressures: Vec<f32>,
    /// What gravity adds to a velocity in the step.
    speed_scale: f32,
}

impl Flow<'_> {
    /// Finds the pressure for faces with these velocities. Sand bears no tension, and a liquid none against a solid.
    fn project(&mut self, system: &PressureSystem, velocities: &[[f32; 3]]) {
        let Self { grid, deposits, walls, faces, speed_scale, .. } = *self;
        system.project(faces, velocities, &mut self.bodies, &mut self.pressures, speed_scale);
        let is_torn = grid.map(|node| {
            self.pressures[node] < -MAX_SUCTION_HEAD * speed_scale
                && (walls.openings[node] < 0.75 || deposits[node].matter().sand_share > 0.5)
        });
        if is_torn.contains(&true) {
            let system = PressureSystem::new(grid, faces, |node| !is_torn[node]);
            system.project(faces, velocities, &mut self.bodies, &mut self.pressures, speed_scale);
        }
    }

    /// Adds the pressure's part to velocities, and returns them with the shifts that `potentials` give.
    fn pressed(&self, velocities: &[[f32; 3]], potentials: &[f32], setup: &Setup) -> Vec<[[f32; 2]; 3]> {
        let Self { grid, faces, .. } = *self;
        let mut values = grid.map(|node| {
            [0, 1, 2]
                .map(|axis| [&self.pressures, potentials].map(|field| pressure_kick(grid, faces, field, node, axis)))
        });
        faces.extrapolate(grid, &mut values);
        let changes: Vec<_> = self.bodies.0.iter().map(|body| body.velocity_change()).collect();
        grid.update(&mut values, |node, values| {
            for (axis, (face, [velocity, _])) in faces.list[node].iter().zip(values).enumerate() {
                *velocity += velocities[node][axis];
                if let Some(solid) = face.solid.filter(|_| face.is_sealed).map(|solid| solid as usize) {
                    let push = self.bodies.0[solid].unit_push(axis, face_center(grid, node, axis, setup), setup);
                    *velocity = face.solid_velocity + push.dot(&changes[solid]) as f32;
                }
            }
        });
        values
    }

    /// Finds the pressure and the stresses. Returns the velocities with all but the pressure's part.
    fn solve(
        &mut self,
        system: &PressureSystem,
        solids: &dyn Solids,
        setup: &Setup,
        kick: f32,
        history: &mut History,
    ) -> Vec<[f32; 3]> {
        let Self { grid, deposits, walls, faces, speed_scale, .. } = *self;
        let free = grid.map(|node| faces.list[node].map(|face| face.velocity));
        let diffusion_of = |it: &Material| match it.friction {
            0.0 => (it.viscosity / (it.density * setup.cell * setup.cell)) as f32 * kick,
            _ => f32::INFINITY,
        };
        let diffusion = setup.materials.iter().map(diffusion_of).fold(0.0, f32::max);
        let mut tractions = Tractions::new((grid, deposits, walls, faces), &self.bodies, solids, kick, setup);
        let Some(mut stresses) = Stresses::new(grid, (faces, deposits), setup.axes(), kick, diffusion) else {
            let mut velocities = free;
            if !tractions.is_empty() {
                tractions.relax((grid, &velocities, &self.pressures), &mut self.bodies, speed_scale, 0.0);
                tractions.apply(grid, &mut velocities);
            }
            self.project(system, &velocities);
            return velocities;
        };
        stresses.warm_start(history.stresses.impulses(grid, kick));
        tractions.warm_start(&history.tractions.impulses(grid, kick), &mut self.bodies);
        let stressed = |stresses: &Stresses, tractions: &Tractions| {
            let mut velocities = grid.map(|node| {
                let kick = stresses.kick(node);
                [0, 1, 2].map(|axis| free[node][axis] + kick[axis])
            });
            tractions.apply(grid, &mut velocities);
            velocities
        };
        self.project(system, &stressed(&stresses, &tractions));
        let pressed = self.pressed(&free, &self.pressures, setup);
        let pressed: Vec<[f32; 3]> = pressed.into_iter().map(|node| node.map(|[velocity, _]| velocity)).collect();
        stresses.solve(&pressed, &self.pressures, &mut tractions, &mut self.bodies, speed_scale);
        let velocities = stressed(&stresses, &tractions);
        self.project(system, &velocities);
        history.stresses = Forces::new(grid, stresses.values.into_iter().enumerate(), kick);
        history.tractions = Forces::new(grid, tractions.impulses(), kick);
        velocities
    }
}

/// What moving the particles of one tile has shown.
struct TileResult {
    impacts: Vec<(u32, Impacts)>,
    speed: f64,
}

impl Step {
    /// The particles must have had the outside forces for `history.kick_before(length)`. Returns what they do to each
    /// solid in that time.
    pub fn begin(
        particles: &[Particle],
        solids: &dyn Solids,
        setup: &Setup,
        length: f64,
        history: &mut History,
    ) -> (Self, Vec<Contact>) {
        let (tiles, kick) = (Tiles::new(particles, setup), history.kick_before(length) as f32);
        let grid = Grid::new(&tiles, setup.axes());
        let (deposits, (walls, pressures)) = rayon::join(
            || deposit(particles, &tiles, &grid, setup),
            || {
                (
                    Walls::new(particles, &tiles, &grid, solids, setup),
                    history.pressures.impulses(&grid, kick).into_flattened(),
                )
            },
        );
        let faces = Faces::new(&grid, &deposits, &walls, solids, setup);
        let (system, mut bodies) = rayon::join(
            || PressureSystem::new(&grid, &faces, |_| true),
            || Bodies::new(&grid, &faces, solids.list(), setup),
        );
        let speed_scale = setup.gravity.norm() as f32 * kick;
        add_seepage(&mut bodies, (&grid, &deposits, &walls, &faces), &pressures, speed_scale, setup);
        let mut flow =
            Flow { grid: &grid, deposits: &deposits, walls: &walls, faces: &faces, bodies, pressures, speed_scale };
        let (velocities, potentials) = rayon::join(
            || flow.solve(&system, solids, setup, kick, history),
            || system.shift_potentials(&faces, &deposits, &walls),
        );
        let (values, pressures) = rayon::join(
            || flow.pressed(&velocities, &potentials, setup),
            || Forces::new(&grid, flow.pressures.iter().map(|&pressure| [pressure]).enumerate(), kick),
        );
        let samples = grid.map(|node| {
            [0, 1, 2].map(|axis| {
                let (face, [velocity, shift]) = (&faces.list[node][axis], values[node][axis]);
                let depth = 0.5 * (faces.depths[node] + faces.depths[grid.below(node, axis)]);
                FaceSample { velocity, shift: shift.clamp(-MAX_SHIFT, MAX_SHIFT), depth, density: face.density() }
            })
        });
        let contacts = flow.bodies.contacts(setup);
        (history.pressures, history.step) = (pressures, length);
        drop(system);
        (Self { tiles, patches: grid.patches, samples, length }, contacts)
    }

    /// Moves the particles, which must not have changed since the step began. Returns what single ones did to each
    /// solid by hitting it.
    pub fn finish(
        self,
        particles: &mut [Particle],
        solids: &dyn Solids,
        setup: &Setup,
        history: &mut History,
    ) -> Vec<Contact> {
        let mut unsorted: Vec<Option<&mut Particle>> = particles.iter_mut().map(Some).collect();
        let mut sorted: Vec<&mut Particle> = Vec::with_capacity(unsorted.len());
        sorted.extend(self.tiles.order.iter().filter_map(|&index| unsorted[index as usize].take()));
        drop(unsorted);
        let mut rest = &mut sorted[..];
        let by_tile: Vec<_> =
            self.tiles.list.iter().filter_map(|tile| rest.split_off_mut(..tile.particles().len())).collect();
        let work = by_tile.into_par_iter().zip(&self.tiles.list).zip(&self.patches);
        let results: Vec<TileResult> =
            work.map(|((particles, tile), patch)| self.move_tile(particles, tile, patch, solids, setup)).collect();
        history.speed = results.iter().map(|result| result.speed).fold(0.0, f64::max);
        let mut totals = vec![Impacts::default(); solids.list().len()];
        for (solid, own) in results.into_iter().flat_map(|result| result.impacts) {
            let total = &mut totals[solid as usize];
            total.contact = Contact {
                impulse: total.contact.impulse + own.contact.impulse,
                touch: total.contact.touch.or(own.contact.touch),
            };
            total.mass_ratio += own.mass_ratio;
        }
        // Each particle took the solid for immovable. A light one would have given way, and must not be flung off.
        totals
            .into_iter()
            .map(|it| Contact { impulse: it.contact.impulse / (1.0 + it.mass_ratio), ..it.contact })
            .collect()
    }

    fn move_tile(
        &self,
        particles: &mut [&mut Particle],
        tile: &Tile,
        patch: &[PatchNode],
        solids: &dyn Solids,
        setup: &Setup,
    ) -> TileResult {
        let displacements = Advection::new(setup, self.length).displacements(particles, tile, patch, &self.samples);
        let longest =
            |list: &[Vec3]| list.iter().map(Vec3::norm_squared).fold(0.0, |a, b| if b > a { b } else { a }).sqrt();
        // A particle lies up to half a diagonal from its cell's centre, and has a radius.
        let cell_reach = (0.5 * (setup.axes() as f64).sqrt() + 0.25) * setup.cell;
        let [low, high] = [1, 2].map(|by| setup.center_of(tile.corner.map(|at| at + by)));
        let near = solids_near(solids, 0.5 * (low + high), TILE_SIDE as f64 * cell_reach + longest(&displacements));
        let mut collider = Collider::new(solids, near, setup, self.length);
        let (mut speed, mut bulk_velocity, first) = (0.0f64, None, tile.particles().start);
        for (cell, range) in tile.cells() {
            let range = range.start - first..range.end - first;
            let center = setup.center_of([0, 1, 2].map(|axis| tile.corner[axis] + cell[axis] as i32));
            let piece = collider.look_around(center, cell_reach + longest(&displacements[range.clone()]));
            if range.len() >= MIN_BULK_PARTICLES {
                let own = Vec3::from(particles[range.start].velocity.map(f64::from));
                let past_solid = piece.map_or(0.0, |piece| (own - solids.velocity_at(piece, center)).norm());
                speed = speed.max(past_solid).max(0.5 * (own - *bulk_velocity.get_or_insert(own)).norm());
            }
            for (particle, displacement) in particles[range.clone()].iter_mut().zip(&displacements[range]) {
                let target = particle.position + displacement;
                if piece.is_some() { collider.move_particle(particle, target) } else { particle.position = target }
            }
        }
        TileResult { impacts: collider.impacts, speed }
    }
}
