//! Turns an image's pins and border into the [`Boundary`] conditions of its flow.
//!
//! A face keeps a given velocity if the line between the centres of its two cells meets a pinned pixel. So a wall that is
//! thinner than a cell still holds. Viscosity feels a wall at its true distance (Gibou, Fedkiw, Cheng and Kang 2002, "A
//! second-order-accurate symmetric discretization of the Poisson equation on irregular domains").

use super::super::grid::Grid;
use super::super::wave::PIN_RATE;
use super::super::{Border, Plane, Size};
use super::layout::{Layout, Point, moved, on_axis};
use super::multigrid::Couplings;
use rayon::prelude::*;

/// A wall counts as at least this many cells away, which bounds the friction on it.
const MIN_WALL_DISTANCE: f32 = 0.1;

fn points(size: Size) -> impl Iterator<Item = Point> {
    (0..size.height as isize).flat_map(move |y| (0..size.width as isize).map(move |x| [x, y]))
}

/// The pins that are partly set, which slow the flow toward what was written there.
#[derive(Clone, Debug)]
pub(super) struct Drag {
    /// In 1/s.
    pub rate: Grid,
    pub target: Grid,
}

/// The viscous equation for one component of the velocity.
#[derive(Clone, Debug)]
pub(super) struct Diffusion {
    /// The mass is the part of a cell that a face stands for, and the rest is minus the Laplacian times that.
    pub couplings: Couplings,
    /// What moving walls add to the Laplacian, by the place in a grid of faces.
    wall_terms: Vec<(usize, f32)>,
    /// The places of the faces on an open edge, which stand for half a cell.
    edge_places: Vec<usize>,
}

impl Diffusion {
    /// Turns a velocity into the right-hand side of the equation, for the given ν·dt.
    pub fn make_right_side(&self, velocity: &mut Grid, amount: f32) {
        self.edge_places.iter().for_each(|&place| velocity.values[place] *= 0.5);
        self.wall_terms.iter().for_each(|&(place, term)| velocity.values[place] += amount * term);
    }
}

#[derive(Clone, Debug)]
pub(super) struct Boundary {
    layout: Layout,
    /// For each axis, the given velocity of each face that has one.
    given: [Vec<Option<f32>>; 2],
    /// The same, as a list of places in a grid of faces.
    given_places: [Vec<(usize, f32)>; 2],
    pub drag: Option<[Drag; 2]>,
    /// Whether a wall or a pin would set still fluid in motion.
    pub drives_flow: bool,
    lines: Lines,
}

/// An image's pins, and the flow that was written under them.
#[derive(Clone, Copy)]
pub(super) struct Pins<'a> {
    pub pin: &'a Plane,
    pub written: &'a [Plane; 2],
}

/// The columns and the rows of cells, as they lie over the pixels.
#[derive(Clone, Debug)]
struct Lines {
    /// For each axis, the pixels that hold the centres of the cells, from the ghost before the first on.
    centers: [Vec<isize>; 2],
    /// For each axis, whether any pixel is pinned between the centres on either side of each line.
    have_pins: [Vec<bool>; 2],
}

impl Lines {
    fn new(layout: Layout, pin: &Plane) -> Self {
        let (size, reader) = (layout.pixels, pin.reader(layout.pixels.width));
        let (mut in_columns, mut in_rows) = (vec![false; size.width], vec![false; size.height]);
        for (y, in_row) in in_rows.iter_mut().enumerate() {
            for (in_column, &pin) in in_columns.iter_mut().zip(reader.run(size.row(y))) {
                (*in_column, *in_row) = (*in_column | (pin >= 1.0), *in_row | (pin >= 1.0));
            }
        }
        let centers = [0, 1].map(|axis| -> Vec<isize> {
            let (pixels, cells) = (size.sides()[axis] as i64, layout.cells.sides()[axis] as i64);
            (-1..=cells + 1).map(|cell| ((2 * cell + 1) * pixels).div_euclid(2 * cells) as isize).collect()
        });
        let have_pins = [(&centers[0], in_columns), (&centers[1], in_rows)].map(|(centers, is_pinned)| {
            let is_pinned = |at: isize| is_pinned[at.rem_euclid(is_pinned.len() as isize) as usize];
            centers.windows(3).map(|around| (around[0]..=around[2]).any(is_pinned)).collect()
        });
        Self { centers, have_pins }
    }

    fn may_be_near_pins(&self, [x, y]: Point) -> bool {
        self.have_pins[0][x as usize] && self.have_pins[1][y as usize]
    }
}

impl Pins<'_> {
    /// Returns a component of a pixel's flow, if the pixel is pinned.
    #[inline]
    fn flow_at(self, layout: Layout, pixel: Point, axis: usize) -> Option<f32> {
        let pixel = layout.locate(layout.pixels, pixel).filter(|&pixel| self.pin.at(pixel) >= 1.0)?;
        Some(self.written[axis].at(pixel))
    }

    /// Returns the flow of each face whose line meets a pinned pixel. It is the mean of the pinned pixels over the face's
    /// whole width, so that an inlet gives the right amount even if it is narrower than a cell.
    fn on_faces(self, layout: Layout, lines: &Lines, axis: usize) -> Vec<Option<f32>> {
        let (faces, centers) = (layout.faces(axis), &lines.centers);
        let mut given = vec![None; faces.pixels()];
        given.par_chunks_mut(faces.width).enumerate().for_each(|(y, row)| {
            for (x, given) in
                row.iter_mut().enumerate().filter(|&(x, _)| lines.may_be_near_pins([x as isize, y as isize]))
            {
                let (along, across) = if axis == 0 { (x, y) } else { (y, x) };
                let line = centers[axis][along]..centers[axis][along + 1] + 1;
                let flows_in =
                    |row: isize| line.clone().filter_map(move |at| self.flow_at(layout, on_axis(axis, at, row), axis));
                if flows_in(centers[1 - axis][across + 1]).next().is_some() {
                    let [low, high] = [across, across + 1].map(|edge| edge as f32 * layout.spacing()[1 - axis]);
                    let (mut weights, mut total) = (0.0, 0.0);
                    for row in low as isize..high.ceil() as isize {
                        let weight = high.min((row + 1) as f32) - low.max(row as f32);
                        flows_in(row).for_each(|flow| (weights, total) = (weights + weight, total + weight * flow));
                    }
                    *given = Some(total / weights);
                }
            }
        });
        given
    }

    /// Lets each group of pinned pixels that is so small that it slipped between the lines take up one cell.
    fn add_specks(self, layout: Layout, given: &mut [Vec<Option<f32>>; 2]) {
        let Plane::Dense(pins) = self.pin else { return };
        let faces_of = |cell: Point| {
            let faces = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter();
            faces.filter_map(move |(axis, side)| {
                Some((axis, layout.locate(layout.faces(axis), moved(cell, axis, side))?))
            })
        };
        let mut is_checked = vec![false; layout.cells.pixels()];
        for pixel in (0..pins.len()).filter(|&pixel| pins[pixel] >= 1.0) {
            let at = [pixel % layout.pixels.width, pixel / layout.pixels.width];
            let [x, y] = [0, 1].map(|axis| {
                (at[axis] as u64 * layout.cells.sides()[axis] as u64 / layout.pixels.sides()[axis] as u64) as usize
            });
            if std::mem::replace(&mut is_checked[y * layout.cells.width + x], true) {
                continue;
            }
            let cell = [x as isize, y as isize];
            let around = points(Size { width: 3, height: 3 }).map(|[x, y]| [cell[0] + x - 1, cell[1] + y - 1]);
            if around.flat_map(faces_of).all(|(axis, face)| given[axis][face].is_none()) {
                faces_of(cell).for_each(|(axis, face)| given[axis][face] = Some(self.written[axis].at(pixel)));
            }
        }
    }

    fn drag(self, layout: Layout) -> Option<[Drag; 2]> {
        let is_partial = |pin: f32| pin > 0.0 && pin < 1.0;
        self.pin.values().iter().any(|&pin| is_partial(pin)).then(|| {
            let rate = |pin: f32| if is_partial(pin) { -PIN_RATE as f32 * libm::log1pf(-pin) } else { 0.0 };
            let rate = Plane::zip([self.pin], |[pin]| rate(pin));
            [0, 1].map(|axis| Drag {
                rate: layout.to_faces(&rate, axis),
                target: layout.to_faces(&self.written[axis], axis),
            })
        })
    }
}

impl Boundary {
    pub fn new(layout: Layout, pins: Pins) -> Self {
        let lines = Lines::new(layout, pins.pin);
        let mut given = [0, 1].map(|axis| pins.on_faces(layout, &lines, axis));
        if layout.cells != layout.pixels {
            pins.add_specks(layout, &mut given);
        }
        let given_places = [0, 1].map(|axis| {
            let (grid, last) = (layout.face_grid(axis), layout.cells.sides()[axis] as isize);
            let places = points(grid.size).zip(&mut given[axis]).filter_map(|(face, given)| {
                if layout.border == Border::Fixed && (face[axis] == 0 || face[axis] == last) {
                    given.get_or_insert(0.0);
                }
                given.map(|value| (grid.index(face), value))
            });
            places.collect()
        });
        let is_moving =
            |flow: &Plane| !flow.is_zero() && !Plane::zip([pins.pin, flow], |[pin, flow]| pin * flow).is_zero();
        let drives_flow = pins.written.iter().any(is_moving);
        Self { layout, given, given_places, drag: pins.drag(layout), drives_flow, lines }
    }

    /// Writes the given velocities into one component.
    pub fn impose(&self, axis: usize, velocity: &mut Grid) {
        self.write_given(axis, velocity, 1.0);
    }

    /// Writes zero on the faces whose velocity is given.
    pub fn clear(&self, axis: usize, grid: &mut Grid) {
        self.write_given(axis, grid, 0.0);
    }

    fn write_given(&self, axis: usize, grid: &mut Grid, factor: f32) {
        if !self.given_places[axis].is_empty() {
            self.given_places[axis].iter().for_each(|&(place, value)| grid.values[place] = factor * value);
            grid.renew_ghosts();
        }
    }

    fn given_at(&self, axis: usize, face: Point) -> Option<f32> {
        self.given[axis][self.layout.locate(self.layout.faces(axis), face)?]
    }

    /// Returns minus the Laplacian of the pressure, whose gradient is zero at walls, and which is zero at open edges.
    pub fn pressure_couplings(&self) -> Couplings {
        let (layout, cells) = (self.layout, self.layout.cells);
        let mut couplings = Couplings::new(cells, layout.wraps());
        for (axis, spacing) in layout.spacing().into_iter().enumerate() {
            let (link, count) = (1.0 / (spacing * spacing), cells.sides()[axis] as isize);
            let open_faces = points(layout.faces(axis)).zip(&self.given[axis]).filter(|(_, given)| given.is_none());
            for (face, _) in open_faces {
                match [layout.locate(cells, moved(face, axis, -1)), layout.locate(cells, face)] {
                    [Some(_), Some(after)] if count > 1 => couplings.links[axis][after] = link,
                    [Some(inside), None] | [None, Some(inside)] => couplings.sinks[axis][inside] += 2.0 * link,
                    _ => {}
                }
            }
        }
        couplings
    }

    /// Returns the divergence that the flow must have. It is zero unless inlets feed a region that has no way out. That
    /// region then swallows the surplus evenly, since the pressure would have no solution otherwise.
    pub fn forced_divergence(&self, Couplings { size, links, sinks, .. }: &Couplings) -> Option<Grid> {
        if !self.drives_flow {
            return None;
        }
        let (layout, spacing) = (self.layout, self.layout.spacing());
        let (mut divergence, mut is_reached) = (Grid::new(*size, layout.pressure_ghosts()), vec![false; size.pixels()]);
        let mut is_any_forced = false;
        for (index, seed) in points(*size).enumerate() {
            if std::mem::replace(&mut is_reached[index], true) {
                continue;
            }
            let (mut region, mut done, mut outflow, mut is_open) = (vec![(index, seed)], 0, 0.0, false);
            while let Some(&(index, cell)) = region.get(done) {
                done += 1;
                for (axis, side) in [(0, -1), (0, 1), (1, -1), (1, 1)] {
                    is_open |= sinks[axis][index] > 0.0;
                    let given = self.given_at(axis, moved(cell, axis, side.max(0))).unwrap_or(0.0);
                    outflow += f64::from(given * side as f32 / spacing[axis]);
                    if let Some(other) = layout.locate(*size, moved(cell, axis, side))
                        && links[axis][if side < 0 { index } else { other }] > 0.0
                        && !std::mem::replace(&mut is_reached[other], true)
                    {
                        region.push((other, [other % size.width, other / size.width].map(|at| at as isize)));
                    }
                }
            }
            if !is_open && outflow != 0.0 {
                is_any_forced = true;
                for &(_, cell) in &region {
                    let place = divergence.index(cell);
                    divergence.values[place] = (outflow / region.len() as f64) as f32;
                }
            }
        }
        is_any_forced.then_some(divergence)
    }

    /// Returns the viscous equation for the component along `axis`.
    pub fn diffusion(&self, axis: usize, pins: Pins) -> Diffusion {
        let (layout, grid) = (self.layout, self.layout.face_grid(axis));
        let links = layout.spacing().map(|spacing| 1.0 / (spacing * spacing));
        let (mut couplings, mut wall_terms, mut edge_places) =
            (Couplings::new(grid.size, layout.wraps()), Vec::new(), Vec::new());
        for (index, face) in points(grid.size).enumerate().filter(|&(index, _)| self.given[axis][index].is_none()) {
            let is_on_edge = !layout.wraps() && (face[axis] == 0 || face[axis] == layout.cells.sides()[axis] as isize);
            let share = if is_on_edge { 0.5 } else { 1.0 };
            couplings.mass[index] = share;
            edge_places.extend(is_on_edge.then(|| grid.index(face)));
            for (direction, side) in [(0, -1), (0, 1), (1, -1), (1, 1)] {
                let link = links[direction] * if direction == axis { 1.0 } else { share };
                let neighbour = layout.locate(grid.size, moved(face, direction, side));
                let wall = (direction != axis).then(|| self.wall_beside(axis, face, side, pins)).flatten();
                match wall.or_else(|| Some((1.0, self.given[axis][neighbour?]?))) {
                    Some((distance, speed)) => {
                        couplings.sinks[direction][index] += link / distance;
                        wall_terms.extend((speed != 0.0).then(|| (grid.index(face), speed * link / distance)));
                    }
                    None if side < 0 && neighbour.is_some_and(|other| other != index) => {
                        couplings.links[direction][index] = link;
                    }
                    None => {}
                }
            }
        }
        Diffusion { couplings, wall_terms, edge_places }
    }

    /// Looks for a wall that runs along `axis`, between a face and its neighbour on one side. Returns the distance in
    /// cells, and the wall's speed.
    fn wall_beside(&self, axis: usize, face: Point, side: isize, pins: Pins) -> Option<(f32, f32)> {
        let (layout, across, line) = (self.layout, 1 - axis, face[1 - axis]);
        let is_at_edge = !(0..layout.cells.sides()[across] as isize).contains(&(line + side));
        let border = (is_at_edge && layout.border == Border::Fixed).then_some((0.5, 0.0));
        if !self.lines.may_be_near_pins(face) {
            return border;
        }
        let centers = &self.lines.centers[across];
        let (pixels, cells) = (layout.pixels.sides()[axis] as i64, layout.cells.sides()[axis] as i64);
        // A face that lies between two pixels is blocked only by both.
        let columns = [-1, 0].map(|before| (face[axis] as i64 * pixels + before).div_euclid(cells));
        let columns = columns.map(|at| if layout.wraps() { at } else { at.clamp(0, pixels - 1) } as isize);
        let (start, end, spacing) =
            (centers[(line + 1) as usize], centers[(line + 1 + side) as usize], layout.spacing()[across]);
        let wall = (1..=(end - start).abs()).map(|steps| start + steps * side).find_map(|row| {
            let flow = |column: isize| pins.flow_at(layout, on_axis(axis, column, row), axis);
            let speed = 0.5 * (flow(columns[0])? + flow(columns[1])?);
            let surface = (row + isize::from(side < 0)) as f32 / spacing;
            Some(((surface - (line as f32 + 0.5)).abs().max(MIN_WALL_DISTANCE), speed))
        });
        wall.or(border)
    }
}
