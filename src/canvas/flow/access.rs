//! What it means to read and to write an image's flow, its curl and its pressure.

use super::super::grid::{Ghosts, Grid, sum};
use super::super::{Area, Border, Image, Plane, Size};
use super::forces;
use super::solver::Solver;
use super::state::{Flow, Readings};
use std::sync::OnceLock;

/// Unless a script chooses the size of a cell, the grid has at most this many to a side.
const DEFAULT_CELLS: usize = 512;

impl Image {
    /// The side of the flow's cells, in pixels.
    pub fn cell(&self) -> f64 {
        self.flow.cell.unwrap_or(self.size().width.max(self.size().height).div_ceil(DEFAULT_CELLS) as f64)
    }

    pub fn set_dynamic_flow(&mut self, is_dynamic: bool) {
        if !is_dynamic {
            self.drop_solver();
        }
        self.flow.is_dynamic = is_dynamic;
    }

    /// Keeps the flow as it is, at the pixels.
    pub(super) fn drop_solver(&mut self) {
        if self.flow.solver.is_some() {
            self.flow.pending = [0, 1].map(|axis| self.flow_terms(axis)).map(|[held, pending]| held.plus(pending));
            (self.flow.solver, self.flow.cache.steady, self.flow.readings) = (None, None, Readings::default());
        }
    }

    /// Returns the two planes whose sum is one component of the flow.
    pub fn flow_terms(&self, axis: usize) -> [&Plane; 2] {
        let Flow { written, pending, readings, .. } = &self.flow;
        let component = |axis: usize| {
            let held = self.flow.current_solver().map_or(Plane::ZERO, |Solver { layout, velocity, .. }| {
                let (faces, mut centers) = (&velocity[axis], Grid::new(layout.cells, layout.velocity_ghosts()));
                centers.fill([faces.here(), faces.along(axis, 1)], |_, [before, after]| 0.5 * (before + after));
                layout.to_pixels(&centers)
            });
            if self.pin().is_zero() {
                return held;
            }
            let inputs = [&held, self.pin(), &written[axis], &pending[axis]];
            Plane::zip(inputs, |[held, pin, written, pending]| if pin >= 1.0 { written - pending } else { held })
        };
        [&readings.velocity.get_or_init(|| [0, 1].map(component))[axis], &pending[axis]]
    }

    pub fn write_flow(&mut self, area: Area, values: [&Plane; 2]) {
        let size = self.size();
        let touches_pins = match area {
            Area::Whole => {
                (self.flow.pending, self.flow.is_replaced) = (values.map(Plane::clone), true);
                self.flow.readings = Readings::default();
                !self.pin().is_zero()
            }
            Area::Pixel(pixel) => {
                for (axis, value) in values.into_iter().enumerate() {
                    let held = self.flow_terms(axis)[0].at(pixel.0);
                    self.flow.pending[axis].set(size, pixel.0, value.at(0) - held);
                }
                self.pin().at(pixel.0) > 0.0
            }
        };
        let differs = |(written, new): (&Plane, &Plane)| !written.has(area, new);
        if touches_pins && self.flow.written.iter().zip(values).any(differs) {
            self.flow.note_pins_changed();
        }
        self.flow.written.iter_mut().zip(values).for_each(|(written, new)| written.write(size, area, new));
        (self.flow.cache.steady, self.flow.readings.curl) = (None, OnceLock::new());
    }

    /// Brings the flow at some pixels the given fraction of the way to a velocity.
    pub fn push_flow(&mut self, pushes: &[(usize, f32, [f32; 2])]) {
        let size = self.size();
        for axis in 0..2 {
            let held = self.flow_terms(axis)[0].clone();
            let pending = self.flow.pending[axis].pixels_mut(size);
            for &(pixel, fraction, velocity) in pushes {
                pending[pixel] += fraction * (velocity[axis] - held.at(pixel) - pending[pixel]);
            }
        }
        self.flow.readings.curl = OnceLock::new();
    }

    /// Returns ∂v/∂x − ∂u/∂y, which is positive where the fluid turns clockwise on the screen.
    pub fn curl(&self) -> &Plane {
        self.flow.readings.curl.get_or_init(|| {
            let of_solver =
                |Solver { layout, velocity, .. }: &Solver| layout.to_pixels(&forces::curl(*layout, velocity));
            let held = self.flow.current_solver().map_or(Plane::ZERO, of_solver);
            held.plus(&curl_of_pixels(&self.flow.pending, self.size(), self.border))
        })
    }

    /// Returns the pressure of the last frame. Unless the border is open, its mean is zero.
    pub fn pressure(&self) -> &Plane {
        self.flow.readings.pressure.get_or_init(|| {
            self.flow.current_solver().map_or(Plane::ZERO, |Solver { layout, pressure, .. }| {
                let total =
                    if layout.border == Border::Free { 0.0 } else { sum(layout.cells, [pressure.here()], |[p]| p) };
                layout.to_pixels(pressure).plus(&Plane::Flat((-total / layout.cells.pixels() as f64) as f32))
            })
        })
    }
}

/// Takes central differences, and one-sided ones at an edge.
fn curl_of_pixels(flow: &[Plane; 2], size: Size, border: Border) -> Plane {
    if !flow.iter().any(Plane::is_dense) {
        return Plane::ZERO;
    }
    let [u, v] = flow.each_ref().map(|plane| Grid::from_plane(plane, size, Ghosts::of_colors(border)));
    let slope = |grid: &Grid, axis: usize, at: [usize; 2]| {
        let [before, after] = [-1, 1].map(|side| grid.along(axis, side).row(at[1], size.width)[at[0]]);
        let is_at_edge = border != Border::Wrap && (at[axis] == 0 || at[axis] + 1 == size.sides()[axis]);
        (after - before) * if is_at_edge { 1.0 } else { 0.5 }
    };
    let pixels = (0..size.height).flat_map(|y| (0..size.width).map(move |x| [x, y]));
    pixels.map(|at| slope(&v, 0, at) - slope(&u, 1, at)).collect::<Vec<_>>().into()
}
