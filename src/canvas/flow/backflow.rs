//! Limits the speed at which fluid enters through an open edge. The entry is [`limit_backflow`].
//!
//! What lies beyond an open edge is taken to move as the edge does. An eddy that sucks fluid in would thus draw on an
//! endless store of energy, and could grow without bound (Dong, Karniadakis and Chryssostomidis 2014, "A robust and
//! accurate outflow boundary condition for incompressible flow simulations on severely-truncated unbounded domains"). So as
//! far as more energy would enter than leaves, the fluid outside keeps between the mean flow and the flow that was written
//! at the edge. Wind, and the flow through a pipe, enter undisturbed.

use super::super::Plane;
use super::super::grid::{Grid, sum};
use super::layout::{Layout, moved, on_axis};

/// One component of the velocity at a point through which fluid enters.
struct Entry {
    component: usize,
    place: usize,
    /// The speed of entry, in cells a second.
    inflow: f32,
    /// The nearest value that the fluid outside may always have.
    allowed: f32,
}

/// Blends each point of entry with the fluid outside, by the fraction of its cell that enters in `dt` seconds.
pub(super) fn limit_backflow(layout: Layout, velocity: &mut [Grid; 2], written: &[Plane; 2], dt: f32) {
    let mean = |grid: &Grid| (sum(grid.size, [grid.here()], |[u]| u) / grid.size.pixels() as f64) as f32;
    let (means, spacing) = (velocity.each_ref().map(mean), layout.spacing());
    let cells = layout.cells.sides().map(|side| side as isize);
    // These are the energy that enters less that which leaves, and the part of it that the limits could keep out.
    let (mut entries, mut influx, mut avoidable) = (Vec::new(), 0.0, 0.0);
    for (axis, inward) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)] {
        let (edge_face, edge_cell) = if inward > 0.0 { (0, 0) } else { (cells[axis], cells[axis] - 1) };
        let inflow = |face| velocity[axis].values[velocity[axis].index(face)] * inward / spacing[axis];
        let normal = (0..cells[1 - axis]).map(|line| on_axis(axis, edge_face, line)).map(|at| (axis, at, inflow(at)));
        let tangential = (0..=cells[1 - axis]).map(|line| {
            let beside = on_axis(axis, edge_face, line);
            (1 - axis, on_axis(axis, edge_cell, line), 0.5 * (inflow(moved(beside, 1 - axis, -1)) + inflow(beside)))
        });
        for (component, face, inflow) in normal.chain(tangential) {
            let place = velocity[component].index(face);
            let (inside, energy) = (velocity[component].values[place], |u: f32| f64::from(inflow) * f64::from(u * u));
            influx += energy(inside);
            if inflow > 0.0 {
                let in_cells = |k: usize| face[k] as f32 + if k == component { 0.0 } else { 0.5 };
                let at = [0, 1].map(|k| f64::from(in_cells(k) * spacing[k] - 0.5));
                let written = written[component].sample(layout.pixels, at);
                let allowed = inside.max(written.min(means[component])).min(written.max(means[component]));
                if allowed.abs() < inside.abs() {
                    avoidable += energy(inside) - energy(allowed);
                    entries.push(Entry { component, place, inflow, allowed });
                }
            }
        }
    }
    if influx > 0.0 && avoidable > 0.0 {
        let strength = (influx / avoidable).min(1.0) as f32;
        for Entry { component, place, inflow, allowed } in entries {
            let inside = &mut velocity[component].values[place];
            *inside += (allowed - *inside) * strength * (inflow * dt).min(1.0);
        }
        velocity.iter_mut().for_each(Grid::renew_ghosts);
    }
}
