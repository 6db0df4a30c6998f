//! Limits the speed at which fluid enters through an open edge. The entry is [`limit_backflow`].
//!
//! What lies beyond an open edge is taken to move as the edge does. An eddy that sucks fluid in would thus draw on an
//! endless store of energy, and could grow without bound (Dong, Karniadakis and Chryssostomidis 2014, "A robust and
//! accurate outflow boundary condition for incompressible flow simulations on severely-truncated unbounded domains"). So
//! the fluid outside keeps between the mean flow and the flow that was written at the edge. Wind enters undisturbed.

use super::super::Plane;
use super::super::grid::{Grid, sum};
use super::layout::{Layout, moved, on_axis};

/// Blends each edge point with the fluid outside, by the fraction of its cell that enters in `dt` seconds.
pub(super) fn limit_backflow(layout: Layout, velocity: &mut [Grid; 2], written: &[Plane; 2], dt: f32) {
    let means =
        velocity.each_ref().map(|grid| (sum(grid.size, [grid.here()], |[u]| u) / grid.size.pixels() as f64) as f32);
    let (spacing, cells) = (layout.spacing(), layout.cells.sides().map(|side| side as isize));
    let mut changes = Vec::new();
    for (axis, inward) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
        let (edge_face, edge_cell) = if inward > 0 { (0, 0) } else { (cells[axis], cells[axis] - 1) };
        let inflow = |face: [isize; 2]| velocity[axis].values[velocity[axis].index(face)] * inward as f32;
        for line in 0..=cells[1 - axis] {
            let normal = on_axis(axis, edge_face, line);
            let between = 0.5 * (inflow(moved(normal, 1 - axis, -1)) + inflow(normal));
            let points = [(axis, normal, inflow(normal)), (1 - axis, on_axis(axis, edge_cell, line), between)];
            for (component, face, inflow) in points.into_iter().filter(|&(.., inflow)| inflow > 0.0) {
                let at = [0, 1]
                    .map(|k| f64::from((face[k] as f32 + if k == component { 0.0 } else { 0.5 }) * spacing[k] - 0.5));
                let (written, place) = (written[component].sample(layout.pixels, at), velocity[component].index(face));
                let inside = velocity[component].values[place];
                let outside = inside.clamp(written.min(means[component]), written.max(means[component]));
                changes.push((component, place, inside + (outside - inside) * (inflow * dt / spacing[axis]).min(1.0)));
            }
        }
    }
    changes.into_iter().for_each(|(component, place, value)| velocity[component].values[place] = value);
    velocity.iter_mut().for_each(Grid::renew_ghosts);
}
