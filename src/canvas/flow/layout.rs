//! The [`Layout`] of a flow's staggered grid over an image, and the transfers between its cells and the pixels.
//!
//! The pressure lies at the centres of the cells. The x component of the velocity lies on the left face of each cell,
//! and the y component on its top face (Harlow and Welch 1965, the marker-and-cell method).

use super::super::grid::{Ghosts, Grid, in_bands};
use super::super::resize::resize;
use super::super::{Border, Plane, Size};
use crate::base::simd::vectorized;

/// A column and a row, which may lie beyond the edge.
pub(super) type Point = [isize; 2];

/// Returns the point that has the coordinate `along` on an axis, and `across` on the other.
pub(super) fn on_axis(axis: usize, along: isize, across: isize) -> Point {
    if axis == 0 { [along, across] } else { [across, along] }
}

pub(super) fn moved(mut point: Point, axis: usize, steps: isize) -> Point {
    point[axis] += steps;
    point
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Layout {
    pub pixels: Size,
    pub cells: Size,
    pub border: Border,
}

impl Layout {
    /// Covers the image with whole cells, which are at most `cell` pixels to a side.
    pub fn new(pixels: Size, cell: f64, border: Border) -> Self {
        let [width, height] = pixels.sides().map(|side| (side as f64 / cell).ceil() as usize);
        Self { pixels, cells: Size { width, height }, border }
    }

    /// The width and the height of a cell, in pixels.
    pub fn spacing(self) -> [f32; 2] {
        [self.pixels.width as f32 / self.cells.width as f32, self.pixels.height as f32 / self.cells.height as f32]
    }

    pub fn wraps(self) -> bool {
        self.border == Border::Wrap
    }

    /// Returns the index of a point among `size`, which wraps round or is `None` beyond the edge.
    #[inline(always)]
    pub fn locate(self, size: Size, [x, y]: [isize; 2]) -> Option<usize> {
        let within = |at: isize, count: usize| {
            if (at as usize) < count {
                Some(at as usize)
            } else {
                self.wraps().then(|| at.rem_euclid(count as isize) as usize)
            }
        };
        Some(within(y, size.height)? * size.width + within(x, size.width)?)
    }

    /// The number of faces across an axis. Unless the image wraps, there is one more than there are cells.
    pub fn faces(self, axis: usize) -> Size {
        let extra = |along: usize| usize::from(along == axis && !self.wraps());
        Size { width: self.cells.width + extra(0), height: self.cells.height + extra(1) }
    }

    /// Makes a grid for one component of a velocity.
    pub fn face_grid(self, axis: usize) -> Grid {
        let mut ghosts = self.velocity_ghosts();
        if !self.wraps() {
            ghosts[axis] = Ghosts::Extend;
        }
        Grid::new(self.faces(axis), ghosts)
    }

    /// The ghosts of a velocity at the cells' centres.
    pub fn velocity_ghosts(self) -> [Ghosts; 2] {
        if self.border == Border::Fixed { [Ghosts::Negate; 2] } else { Ghosts::of_colors(self.border) }
    }

    pub fn pressure_ghosts(self) -> [Ghosts; 2] {
        if self.border == Border::Free { [Ghosts::Negate; 2] } else { Ghosts::of_colors(self.border) }
    }

    pub fn center_velocity_grids(self) -> [Grid; 2] {
        [(); 2].map(|()| Grid::new(self.cells, self.velocity_ghosts()))
    }

    /// Averages a plane of pixels over each cell.
    pub fn to_cells(self, plane: &Plane) -> Grid {
        Grid::from_plane(&resize(plane, self.pixels, self.cells), self.cells, Ghosts::of_colors(self.border))
    }

    /// Averages a plane of pixels around each face across an axis.
    pub fn to_faces(self, plane: &Plane, axis: usize) -> Grid {
        let (cells, mut faces) = (self.to_cells(plane), self.face_grid(axis));
        faces.fill([cells.along(axis, -1), cells.here()], |_, [before, after]| 0.5 * (before + after));
        faces
    }

    /// Interpolates a grid of cells at each pixel.
    pub fn to_pixels(self, cells: &Grid) -> Plane {
        let (enlarged, size) = (Enlarged::new(self, cells), self.pixels);
        let mut values = vec![0.0; size.pixels()];
        in_bands(size, size.width, vec![&mut values], &|rows, bands| {
            vectorized(
                #[inline(always)]
                || rows.zip(bands[0].chunks_mut(size.width)).for_each(|(y, out)| enlarged.row(y, 1.0, out)),
            );
        });
        values.into()
    }
}

/// Gives the rows of pixels of a grid of cells, by linear interpolation.
pub(super) struct Enlarged<'a> {
    layout: Layout,
    cells: &'a Grid,
    /// The rows of cells at the width of the image, unless they have that width already.
    widened: Option<Grid>,
}

impl<'a> Enlarged<'a> {
    pub fn new(layout: Layout, cells: &'a Grid) -> Self {
        let widened = (layout.cells.width != layout.pixels.width).then(|| {
            let columns: Vec<_> = (0..layout.pixels.width).map(|x| place_among_cells(layout, 0, x)).collect();
            let mut widened = Grid::new(Size { width: layout.pixels.width, ..layout.cells }, cells.ghosts);
            widened.fill_rows(&|y, out| {
                let row = cells.at([-1, 0]).row(y, layout.cells.width + 2);
                for (out, &(left, t)) in out.iter_mut().zip(&columns) {
                    *out = row[left] + (row[left + 1] - row[left]) * t;
                }
            });
            widened
        });
        Self { layout, cells, widened }
    }

    /// Writes a row of pixels, times `factor`.
    #[inline(always)]
    pub fn row(&self, y: usize, factor: f32, out: &mut [f32]) {
        let (rows, (above, t)) =
            (self.widened.as_ref().unwrap_or(self.cells).at([0, -1]), place_among_cells(self.layout, 1, y));
        let pairs = rows.row(above, out.len()).iter().zip(rows.row(above + 1, out.len()));
        out.iter_mut().zip(pairs).for_each(|(out, (above, below))| *out = (above + (below - above) * t) * factor);
    }
}

/// Returns the last cell whose centre is not past a pixel, counting from the first ghost, and how far past it that is.
#[inline(always)]
fn place_among_cells(layout: Layout, axis: usize, pixel: usize) -> (usize, f32) {
    let at = (pixel as f64 + 0.5) * layout.cells.sides()[axis] as f64 / layout.pixels.sides()[axis] as f64 + 0.5;
    (at as usize, (at - (at as usize) as f64) as f32)
}
