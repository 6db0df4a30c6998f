//! The [`Flow`] of the fluid in which an image lies: what it holds, what it means to read or write it, and
//! [`Image::step_flow`], which advances it and carries the colours.
//!
//! Scripts see the flow at each pixel, whereas the solver keeps it on the faces of its own cells. Going back and forth
//! would smooth it, so what a script or a brush changes is collected apart, and added to the faces once a frame.

mod backflow;
mod boundary;
mod carry;
mod departures;
mod forces;
mod layout;
mod multigrid;
mod solver;
mod step_weights;
#[cfg(test)]
mod tests;
mod walls;

use super::grid::{Ghosts, Grid, sum};
use super::premultiplied::Premultiplied;
use super::{Area, Border, Image, Layer, Plane, Size};
use crate::base::interrupt::{Interrupt, Interrupted};
use boundary::Pins;
use carry::{Load, carry};
use departures::Departures;
use layout::Layout;
use solver::{FlowSettings, Solver};
use std::sync::{Arc, OnceLock};
use walls::Walls;

/// Unless a script chooses the size of a cell, the grid has at most this many to a side.
const DEFAULT_CELLS: usize = 512;

const ZEROS: [Plane; 2] = [Plane::ZERO; 2];

#[derive(Clone, Debug)]
pub struct Flow {
    pub settings: FlowSettings,
    /// The side of a cell in pixels, if the script chose it.
    pub cell: Option<f64>,
    is_dynamic: bool,
    /// The flow that the script last wrote at each pixel. Pinned pixels keep it.
    written: [Plane; 2],
    /// The part of the flow that the solver has not yet taken over. Without a solver, it is all of it.
    pending: [Plane; 2],
    pub(super) force: [Plane; 2],
    pub(super) persistent_force: [Plane; 2],
    solver: Option<Arc<Solver>>,
    /// Whether the script has replaced the whole flow since the solver's last frame.
    is_replaced: bool,
    /// Whether the pins, or the flow under them, have changed since the solver's last frame.
    have_pins_changed: bool,
    readings: Readings,
    cache: Cache,
}

/// What scripts read at each pixel, once they have asked for it.
#[derive(Clone, Debug, Default)]
struct Readings {
    /// The flow without `pending`.
    velocity: OnceLock<[Plane; 2]>,
    curl: OnceLock<Plane>,
    pressure: OnceLock<Plane>,
}

/// What is kept between frames only to save time. A snapshot leaves it behind.
#[derive(Debug, Default)]
struct Cache {
    copies: Premultiplied,
    /// The walls, and the border for which they were found.
    walls: Option<(Border, Option<Walls>)>,
    /// The departures of a flow that is not dynamic, and the length of the frame for which they were found.
    steady: Option<(f64, Departures)>,
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Default for Flow {
    fn default() -> Self {
        Self {
            settings: FlowSettings::default(),
            cell: None,
            is_dynamic: false,
            written: ZEROS,
            pending: ZEROS,
            force: ZEROS,
            persistent_force: ZEROS,
            solver: None,
            is_replaced: false,
            have_pins_changed: false,
            readings: Readings::default(),
            cache: Cache::default(),
        }
    }
}

impl Flow {
    pub fn is_dynamic(&self) -> bool {
        self.is_dynamic
    }

    pub(super) fn can_move(&self) -> bool {
        self.is_dynamic || !self.pending.iter().all(Plane::is_zero)
    }

    pub(super) fn note_pins_changed(&mut self) {
        (self.have_pins_changed, self.cache.walls, self.cache.steady) = (true, None, None);
        self.readings = Readings::default();
    }

    /// The solver, unless what it holds has been replaced.
    fn current_solver(&self) -> Option<&Solver> {
        self.solver.as_deref().filter(|_| !self.is_replaced)
    }
}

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
    fn drop_solver(&mut self) {
        if self.flow.solver.is_some() {
            self.flow.pending = [0, 1].map(|axis| self.flow_terms(axis)).map(|[held, pending]| held.plus(pending));
            (self.flow.solver, self.flow.cache.steady, self.flow.readings) = (None, None, Readings::default());
        }
    }

    /// Returns the two planes whose sum is one component of the flow.
    pub(super) fn flow_terms(&self, axis: usize) -> [&Plane; 2] {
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

    pub(super) fn write_flow(&mut self, area: Area, values: [&Plane; 2]) {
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
    pub(super) fn push_flow(&mut self, pushes: &[(usize, f32, [f32; 2])]) {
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

    pub(super) fn step_flow(&mut self, dt: f64, min_steps: u32, interrupt: &Interrupt) -> Result<(), Interrupted> {
        let solved = if self.flow.is_dynamic { self.solve_flow(dt, min_steps, interrupt)? } else { None };
        let (size, border, dynamic, pin) = (self.size(), self.border, self.dynamic(), self.pin().clone());
        let Flow { is_dynamic, written, pending, cache: Cache { copies, walls, steady }, .. } = &mut self.flow;
        let departures = match &solved {
            Some(departures) => departures,
            None if *is_dynamic || pending.iter().all(Plane::is_zero) => return Ok(()),
            None => {
                steady.take_if(|(made_for, departures)| *made_for != dt || departures.layout.border != border);
                let slowed = |flow: &Plane| {
                    Plane::zip([flow, &pin], |[flow, pin]| if pin < 1.0 { flow * (1.0 - pin) } else { flow })
                };
                let find = || Departures::of_steady_flow(&pending.each_ref().map(slowed), size, border, dt as f32);
                &steady.get_or_insert_with(|| (dt, find())).1
            }
        };
        walls.take_if(|(made_for, _)| *made_for != border);
        let (_, walls) = walls.get_or_insert_with(|| (border, Walls::new(size, border, Pins { pin: &pin, written })));
        carry(Load { channels: &mut self.channels, dynamic, pin: &pin, walls: walls.as_ref() }, departures, copies);
        Ok(())
    }

    fn solve_flow(
        &mut self,
        dt: f64,
        min_steps: u32,
        interrupt: &Interrupt,
    ) -> Result<Option<Departures>, Interrupted> {
        let layout = Layout::new(self.size(), self.cell(), self.border);
        if self.flow.solver.as_ref().is_some_and(|solver| solver.layout != layout) {
            self.drop_solver();
        }
        let (pin, buoyancy) = (self.pin().clone(), (self.flow.settings.rise != 0.0).then(|| self.visible_brightness()));
        let Flow { settings, written, pending, force, solver, is_replaced, have_pins_changed, readings, .. } =
            &mut self.flow;
        let pins = Pins { pin: &pin, written };
        let has_stale_pins = std::mem::take(have_pins_changed) && solver.is_some();
        let solver = Arc::make_mut(solver.get_or_insert_with(|| Arc::new(Solver::new(layout, pins))));
        if has_stale_pins {
            solver.set_pins(pins);
        }
        if std::mem::take(is_replaced) {
            solver.clear();
        }
        *readings = Readings::default();
        solver.add_velocity(&std::mem::replace(pending, ZEROS));
        solver.set_force(force);
        solver.set_buoyancy(buoyancy.as_ref());
        solver.advance(dt, min_steps, *settings, pins, interrupt)
    }

    /// Returns the brightness times the alpha of each pixel.
    fn visible_brightness(&self) -> Plane {
        let [[r, dr], [g, dg], [b, db], [a, da]] = [0, 1, 2, 3].map(|channel| self.terms(Layer::Color, channel));
        Plane::zip([r, dr, g, dg, b, db, a, da], |[r, dr, g, dg, b, db, a, da]| {
            ((r + dr) + (g + dg) + (b + db)) * (1.0 / 3.0) * (a + da).clamp(0.0, 1.0)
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
