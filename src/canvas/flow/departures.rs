//! [`Departures`] say where the fluid at each point was when the frame began.
//!
//! The steps of a frame are joined into one such map, so the colours are interpolated only once, however many steps
//! there are.

use super::super::grid::{Ghosts, Grid, greatest};
use super::super::interpolation::{Filter, resample};
use super::super::{Border, Plane, Size};
use super::layout::Layout;

/// The greatest change of a steady flow's offset from one pixel to the next, for which one midpoint step is enough.
const MAX_STRAIN: f32 = 0.1;
/// A steady flow's step is halved at most this many times.
const MAX_HALVINGS: u32 = 4;

#[derive(Debug)]
pub(super) struct Departures {
    pub layout: Layout,
    /// The offset in cells from each cell's centre to its departure point.
    pub offsets: [Grid; 2],
}

impl Departures {
    /// Follows a flow that does not change, and is given for each pixel, through `dt` seconds.
    pub fn of_steady_flow(velocity: &[Plane; 2], size: Size, border: Border, dt: f32) -> Self {
        let mut paths = velocity.each_ref().map(|plane| Grid::from_plane(plane, size, Ghosts::of_colors(border)));
        let steepest = |grid: &Grid| {
            greatest(size, [grid.here(), grid.at([1, 0]), grid.at([0, 1])], |[here, right, below]| {
                (right - here).abs() + (below - here).abs()
            })
        };
        let strain = steepest(&paths[0]).max(steepest(&paths[1])) * dt;
        let halvings =
            (0..MAX_HALVINGS).find(|&count| strain <= MAX_STRAIN * (1 << count) as f32).unwrap_or(MAX_HALVINGS);
        let scale = -0.5 * dt / (1 << halvings) as f32;
        paths.iter_mut().for_each(|grid| grid.fill([], |speed, []| scale * speed));
        let mut offsets = read_at(&paths, &paths);
        offsets.iter_mut().for_each(|grid| grid.fill([], |half, []| 2.0 * half));
        let step = Self { layout: Layout::new(size, 1.0, border), offsets };
        (0..halvings).fold(step, |step, _| step.followed_by(&step.offsets))
    }

    /// Returns the departures after a further step, which has the given offsets.
    pub fn followed_by(&self, step: &[Grid; 2]) -> Self {
        let mut offsets = read_at(&self.offsets, step);
        offsets.iter_mut().zip(step).for_each(|(earlier, step)| earlier.fill([step.here()], |a, [b]| a + b));
        Self { layout: self.layout, offsets }
    }
}

fn read_at(sources: &[Grid; 2], offsets: &[Grid; 2]) -> [Grid; 2] {
    let mut results = sources.each_ref().map(Grid::zeros_like);
    resample(Filter::Linear, &sources.each_ref(), offsets.each_ref().map(Grid::here), &mut results.each_mut());
    results
}
