//! [`History`]: what one step leaves for the next, which starts its solves from it and takes its length from it.

use super::grid::Grid;
use super::scene::Setup;
use super::tuning::{MAX_CALM_SPEED, MAX_CELLS_PER_STEP, MAX_LIQUID_STEP, MAX_SAND_STEP};

/// Impulses by cell, each divided by the time over which it acted.
#[derive(Clone, Debug, Default)]
pub struct Forces<const N: usize>(Vec<([i32; 3], [f32; N])>);

impl<const N: usize> Forces<N> {
    pub fn new(grid: &Grid, impulses: impl Iterator<Item = (usize, [f32; N])>, kick_time: f32) -> Self {
        let acting = impulses.filter(|(_, impulse)| *impulse != [0.0; N]);
        Self(acting.map(|(node, impulse)| (grid.cells[node], impulse.map(|it| it / kick_time))).collect())
    }

    /// The impulses that they give the nodes of another grid.
    pub fn impulses(&self, grid: &Grid, kick_time: f32) -> Vec<[f32; N]> {
        let mut impulses = vec![[0.0; N]; grid.count()];
        self.0.iter().for_each(|(cell, force)| impulses[grid.node_at(*cell)] = force.map(|it| it * kick_time));
        impulses[0] = [0.0; N];
        impulses
    }
}

#[derive(Clone, Debug, Default)]
pub struct History {
    pub(super) pressures: Forces<1>,
    pub(super) stresses: Forces<6>,
    pub(super) tractions: Forces<3>,
    /// The length of the last step, or 0 before the first.
    pub(super) step: f64,
    /// The greatest speed at which matter passed a solid or other matter in it.
    pub(super) speed: f64,
}

impl History {
    /// The longest step that is accurate.
    pub fn max_step(&self, setup: &Setup) -> f64 {
        let has_sand = setup.materials.iter().any(|material| material.friction > 0.0);
        let for_weight =
            (setup.cell / setup.gravity.norm()).sqrt() * if has_sand { MAX_SAND_STEP } else { MAX_LIQUID_STEP };
        for_weight.min(MAX_CELLS_PER_STEP * setup.cell / self.speed)
    }

    /// Whether the matter moves far more slowly than its shortest waves.
    pub fn is_calm(&self, setup: &Setup) -> bool {
        self.speed <= MAX_CALM_SPEED * (setup.gravity.norm() * setup.cell).sqrt()
    }

    /// For how long forces act before a step of this length. Velocities are those of the middle of a step, as in the
    /// leapfrog method.
    pub fn kick_time(&self, step: f64) -> f64 {
        0.5 * (self.step.min(2.0 * step) + step)
    }
}
