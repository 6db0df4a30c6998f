//! [`PressureSystem`]: the pressure that keeps the volume of each cell, and the shifts that restore its density.
//!
//! The solids that can move are solved for together with the matter, so a body floats stably however light it is. Errors
//! of the transfers would still pack the particles or spread them in time. They are corrected by moving the particles
//! without changing their velocities (Kugelstadt, Longva, Thuerey and Bender 2019, "Implicit density projection for
//! volume conserving liquids").

use super::bodies::{Bodies, Body};
use super::faces::{Face, Faces};
use super::grid::Grid;
use super::multigrid::{Poisson, Row, is_red};
use super::scene::Vector6;
use super::transfer::Deposit;
use super::tuning::{DENSITY_CORRECTION_RATE, DENSITY_SLACK, PRESSURE_TOLERANCE, SHIFT_TOLERANCE};
use super::walls::Walls;
use rayon::prelude::*;

const NO_ROW: u32 = u32::MAX;

pub struct PressureSystem<'a> {
    grid: &'a Grid,
    /// The node of each row, and the row of each node.
    nodes: Vec<usize>,
    rows: Vec<u32>,
    poisson: Poisson,
}

/// What a pressure adds to the velocity of a node's lower face.
#[inline(always)]
pub fn pressure_kick(grid: &Grid, faces: &Faces, pressures: &[f32], node: usize, axis: usize) -> f32 {
    (pressures[grid.below(node, axis)] - pressures[node]) * faces.list[node][axis].inv_density
}

fn gathered(body: &Body, value: impl Fn(usize) -> f32) -> Vector6 {
    body.couplings.iter().map(|(node, coupling)| coupling * f64::from(value(*node as usize))).sum()
}

impl<'a> PressureSystem<'a> {
    /// Its unknowns are the nodes under the surface that `may_press`. All others have no pressure.
    pub fn new(grid: &'a Grid, faces: &Faces, may_press: impl Fn(usize) -> bool + Sync) -> Self {
        let is_unknown = grid.map(|node| {
            let is_open = |axis: usize| faces.around(grid, node, axis).iter().any(|face| face.inv_density > 0.0);
            faces.depths[node] > 0.0 && (0..3).any(is_open) && may_press(node)
        });
        let (mut nodes, black): (Vec<usize>, Vec<usize>) =
            (0..grid.count()).filter(|&node| is_unknown[node]).partition(|&node| is_red(grid.cells[node]));
        nodes.extend(black);
        let mut rows = vec![NO_ROW; grid.count()];
        nodes.iter().zip(0..).for_each(|(&node, row)| rows[node] = row);
        let row_of = |&node: &usize| {
            let mut row = Row::default();
            for (axis, side) in (0..6).map(|at| (at / 2, at % 2)) {
                let face = faces.around(grid, node, axis)[side];
                let (weight, other) =
                    (face.opening * face.inv_density, rows[grid.neighbors[node][axis][side] as usize]);
                row.diagonal += weight;
                if other != NO_ROW {
                    (row.neighbors[2 * axis + side], row.weights[2 * axis + side]) = (other, weight);
                }
            }
            row
        };
        let cells: Vec<[i32; 3]> = nodes.iter().map(|&node| grid.cells[node]).collect();
        let poisson = Poisson::new(nodes.par_iter().with_min_len(512).map(row_of).collect(), &cells);
        Self { grid, nodes, rows, poisson }
    }

    fn by_row(&self, value: impl Fn(usize) -> f32 + Sync) -> Vec<f32> {
        self.nodes.par_iter().with_min_len(512).map(|&node| value(node)).collect()
    }

    /// Takes the pressure from the nodes that can have none, and gives the bodies what is left.
    fn restrict(&self, pressures: &mut [f32], bodies: &mut Bodies) {
        pressures.iter_mut().zip(&self.rows).filter(|(_, row)| **row == NO_ROW).for_each(|it| *it.0 = 0.0);
        bodies.0.iter_mut().for_each(|body| body.pressure_impulse = gathered(body, |node| pressures[node]));
    }

    /// Improves `pressures`, for faces with these `velocities`. `gravity_kick` is what gravity adds to a velocity in the step.
    pub fn project(
        &self,
        faces: &Faces,
        velocities: &[[f32; 3]],
        bodies: &mut Bodies,
        pressures: &mut [f32],
        gravity_kick: f32,
    ) {
        let grid = self.grid;
        self.restrict(pressures, bodies);
        let flux = |face: &Face, owner: usize, axis: usize| {
            let velocity = velocities[owner][axis] + pressure_kick(grid, faces, pressures, owner, axis);
            face.opening * velocity + face.solid_share() * face.solid_velocity
        };
        let mut inflows = self.by_row(|node| {
            let mut inflow = 0.0;
            for axis in 0..3 {
                let [low, high] = faces.around(grid, node, axis);
                inflow += flux(low, node, axis) - flux(high, grid.above(node, axis), axis);
            }
            inflow
        });
        let add_outflows = |body: &Body, velocity: Vector6, sums: &mut [f32]| {
            for (node, coupling) in &body.couplings {
                if let Some(sum) = sums.get_mut(self.rows[*node as usize] as usize) {
                    *sum += coupling.dot(&velocity) as f32;
                }
            }
        };
        let movable: Vec<&Body> = bodies.0.iter().filter(|body| body.inv_mass.is_some()).collect();
        movable.iter().for_each(|body| add_outflows(body, -body.velocity_change(), &mut inflows));
        let add_product = |x: &[f32], sums: &mut [f32]| {
            for body in &movable {
                let impulse = gathered(body, |node| x.get(self.rows[node] as usize).copied().unwrap_or(0.0));
                add_outflows(body, body.response(&impulse), sums);
            }
        };
        let tolerance = [PRESSURE_TOLERANCE[0] * gravity_kick, PRESSURE_TOLERANCE[1]];
        let changes = self.poisson.solve(inflows, tolerance, &add_product);
        self.nodes.iter().zip(changes).for_each(|(&node, change)| pressures[node] += change);
        self.restrict(pressures, bodies);
    }

    /// For each node, a potential from which [`pressure_kick`] gives the shifts.
    pub fn shift_potentials(&self, faces: &Faces, deposits: &[Deposit], walls: &Walls) -> Vec<f32> {
        let excesses = self.by_row(|node| {
            let (opening, is_dry) = (walls.openings[node], |&other: &u32| faces.depths[other as usize] <= 0.0);
            let (excess, slack) = (deposits[node].fill() - opening, DENSITY_SLACK[usize::from(opening < 1.0)]);
            // A node at the surface is only partly full as it is.
            let is_inner = (0..3).all(|axis| {
                let sides = self.grid.neighbors[node][axis].iter().zip(faces.around(self.grid, node, axis));
                sides.into_iter().all(|(other, face)| face.opening == 0.0 || !is_dry(other))
            });
            let error = (excess - slack).clamp(0.0, 1.0) + if is_inner { (excess + slack).min(0.0) } else { 0.0 };
            DENSITY_CORRECTION_RATE * error
        });
        let mut potentials = vec![0.0; self.grid.count()];
        let solved = self.poisson.solve(excesses, SHIFT_TOLERANCE, &|_, _| {});
        self.nodes.iter().zip(solved).for_each(|(&node, potential)| potentials[node] = potential);
        potentials
    }
}
