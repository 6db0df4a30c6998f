//! [`Step`]: the order of work within one step.

use super::advection::Advection;
use super::bodies::Bodies;
use super::collide::{Collider, Impacts};
use super::faces::{Faces, GridState};
use super::flow::Flow;
use super::grid::{Grid, PatchNode, patch_places};
use super::history::{Forces, History};
use super::pressure::PressureSystem;
use super::scene::{Contact, Particle, Setup, Solids, solids_near};
use super::seepage::add_seepage;
use super::tiles::{TILE_SIDE, Tile, Tiles};
use super::transfer::{FaceSample, deposit_by_tile, merge_deposits};
use super::tuning::MIN_BULK_PARTICLES;
use super::walls::Walls;
use crate::base::math::{Vec3, greater};
use rayon::prelude::*;

/// A step whose velocities are known, but whose particles have not moved yet.
pub struct Step {
    tiles: Tiles,
    patches: Vec<Vec<PatchNode>>,
    samples: Vec<[FaceSample; 3]>,
    pub length: f64,
}

/// What moving the particles of one tile has shown.
struct TileResult {
    impacts: Vec<(u32, Impacts)>,
    speed: f64,
}

impl Step {
    /// The particles must have had the outside forces for `history.kick_time(length)`. Returns what they do to each
    /// solid in that time.
    pub fn begin(
        particles: &[Particle],
        solids: &dyn Solids,
        setup: &Setup,
        length: f64,
        history: &mut History,
    ) -> (Self, Vec<Contact>) {
        let (tiles, kick_time) = (Tiles::new(particles, setup), history.kick_time(length) as f32);
        let places: Vec<_> =
            tiles.list.par_iter().with_min_len(16).map(|tile| patch_places(tile, setup.axes())).collect();
        // Building the grid takes one thread, and the others meanwhile sum each tile by itself.
        let ((grid, walls, pressures), tile_sums) = rayon::join(
            || {
                let grid = Grid::new(&tiles, &places);
                let walls = Walls::new(particles, &tiles, &grid, solids, setup);
                let pressures = history.pressures.impulses(&grid, kick_time).into_flattened();
                (grid, walls, pressures)
            },
            || deposit_by_tile(particles, &tiles, &places, setup),
        );
        let deposits = merge_deposits(&grid, tile_sums);
        let faces = Faces::new(&grid, &deposits, &walls, solids, setup);
        let state = GridState { grid: &grid, deposits: &deposits, walls: &walls, faces: &faces };
        let (system, mut bodies) =
            rayon::join(|| PressureSystem::new(&grid, &faces, |_| true), || Bodies::new(state, solids.list(), setup));
        let gravity_kick = setup.gravity.norm() as f32 * kick_time;
        add_seepage(&mut bodies, state, &pressures, gravity_kick, setup);
        let mut flow = Flow { state, bodies, pressures, gravity_kick };
        let (velocities, potentials) = rayon::join(
            || flow.solve(&system, solids, setup, kick_time, history),
            || system.shift_potentials(&faces, &deposits, &walls),
        );
        let (samples, pressures) = rayon::join(
            || flow.projected(&velocities, Some(&potentials), setup),
            || Forces::new(&grid, flow.pressures.iter().map(|&pressure| [pressure]).enumerate(), kick_time),
        );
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
        let longest = |list: &[Vec3]| list.iter().map(Vec3::norm_squared).fold(0.0, greater).sqrt();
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
