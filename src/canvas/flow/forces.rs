//! The [`Forces`] on a flow: that of the script, buoyancy, and [`confine_vorticity`].

use super::super::Plane;
use super::super::grid::{Ghosts, Grid};
use super::super::interpolation::{Filter, resample};
use super::layout::Layout;

/// The rate, in 1/s, at which a `swirl` of 1 feeds an eddy of the size of a cell.
const SWIRL_RATE: f32 = 10.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Forces {
    /// For each axis, the script's force on the pixels and on the faces, unless it is zero.
    scripted: [Option<(Plane, Grid)>; 2],
    /// The brightness times the alpha of each cell.
    pub buoyancy: Option<Grid>,
}

impl Forces {
    pub fn are_zero(&self) -> bool {
        self.scripted.iter().all(Option::is_none) && self.buoyancy.is_none()
    }

    /// Takes the script's force, and adds its change to `acceleration`.
    pub fn set(&mut self, layout: Layout, force: &[Plane; 2], acceleration: &mut [Grid; 2]) {
        for (axis, (scripted, force)) in self.scripted.iter_mut().zip(force).enumerate() {
            if scripted.as_ref().is_some_and(|(plane, _)| plane.is_same(force)) {
                continue;
            }
            let new = (!force.is_zero()).then(|| (force.clone(), layout.to_faces(force, axis)));
            for (faces, sign) in [(&*scripted, -1.0), (&new, 1.0)] {
                if let Some((_, faces)) = faces {
                    acceleration[axis].fill([faces.here()], |a, [force]| a + sign * force);
                }
            }
            *scripted = new;
        }
    }

    /// Carries the buoyancy by a step's `offsets`, and adds `gain` times all forces to `velocity`.
    pub fn apply(&mut self, offsets: &[Grid; 2], velocity: &mut [Grid; 2], rise: f32, gain: f32) {
        for (velocity, scripted) in velocity.iter_mut().zip(&self.scripted) {
            if let Some((_, force)) = scripted {
                velocity.fill([force.here()], |u, [force]| u + gain * force);
            }
        }
        if let Some(buoyancy) = &mut self.buoyancy {
            let mut carried = buoyancy.zeros_like();
            resample(Filter::Linear, &[buoyancy], offsets.each_ref().map(Grid::here), &mut [&mut carried]);
            add_from_centers(&mut velocity[1], 1, &carried, -rise * gain);
            *buoyancy = carried;
        }
    }
}

fn add_from_centers(faces: &mut Grid, axis: usize, centers: &Grid, factor: f32) {
    faces.fill([centers.along(axis, -1), centers.here()], |u, [before, after]| u + 0.5 * factor * (before + after));
}

/// Returns ∂v/∂x − ∂u/∂y at the centres of the cells.
pub(super) fn curl(layout: Layout, [u, v]: &[Grid; 2]) -> Grid {
    let [per_width, per_height] = layout.spacing().map(|spacing| 0.25 / spacing);
    let mut curl = Grid::new(layout.cells, Ghosts::of_colors(layout.border));
    let [a, b, c, d] = [[1, 0], [1, 1], [-1, 0], [-1, 1]].map(|offset| v.at(offset));
    let [e, f, g, h] = [[0, 1], [1, 1], [0, -1], [1, -1]].map(|offset| u.at(offset));
    curl.fill([a, b, c, d, e, f, g, h], |_, [a, b, c, d, e, f, g, h]| {
        ((a + b) - (c + d)) * per_width - ((e + f) - (g + h)) * per_height
    });
    curl
}

/// Adds ε·h·(N × ω) to `out`, where ε is `amount` times `SWIRL_RATE`, h the size of a cell, ω the curl of `velocity`, and
/// N the direction in which |ω| grows (Fedkiw, Stam and Jensen 2001, "Visual simulation of smoke").
pub(super) fn confine_vorticity(layout: Layout, velocity: &[Grid; 2], out: &mut [Grid; 2], amount: f32) {
    if amount == 0.0 {
        return;
    }
    let curl = curl(layout, velocity);
    let mut force = curl.zeros_like();
    for (axis, sign) in [(0, 1.0), (1, -1.0)] {
        let inputs =
            [curl.here(), curl.along(1 - axis, -1), curl.along(1 - axis, 1), curl.along(axis, -1), curl.along(axis, 1)];
        force.fill(inputs, |_, [curl, before, after, behind, ahead]| {
            let (across, along) = (after.abs() - before.abs(), ahead.abs() - behind.abs());
            // The small terms keep rounding errors in an even curl from being given a direction.
            curl * across / ((across * across + along * along).sqrt() + 1e-2 * curl.abs() + 1e-12)
        });
        add_from_centers(&mut out[axis], axis, &force, sign * amount * SWIRL_RATE * layout.spacing()[axis]);
    }
}
