//! A [`Grid`] holds one number per point, inside a margin of ghost points, so that stencils need no case for the edges.
//!
//! [`Grid::fill`] computes a grid from shifted [`View`]s of others, and [`sum`] and [`greatest`] reduce such views. All
//! run in SIMD lanes and on all threads, with results that depend on neither.

use super::{Border, Plane, Size};
use crate::base::simd::vectorized;
use rayon::prelude::*;
use std::ops::Range;

/// Rows are computed in chunks of this many points, so they are padded to a multiple of it.
pub(super) const CHUNK: usize = 16;
/// The depth of the ghost points. The widest filter reaches three points beyond a position that may itself be one out.
const MARGIN: usize = 4;
/// The rows in one parallel task. It is fixed, so that sums do not depend on the number of threads.
const BAND: usize = 16;
/// A pass over fewer points would end before another thread could start.
const MIN_PARALLEL_POINTS: usize = 1 << 15;

/// What the ghost points along one axis hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ghosts {
    /// The points of the opposite side.
    Wrap,
    /// The point at the edge, so that the gradient there is zero.
    Extend,
    /// The mirror image with the other sign, so that the value is zero half a point beyond the edge.
    Negate,
}

impl Ghosts {
    /// The ghosts for colours, which have no condition of their own at an edge.
    pub fn of_colors(border: Border) -> [Self; 2] {
        [if border == Border::Wrap { Self::Wrap } else { Self::Extend }; 2]
    }

    /// Returns the point that a ghost copies and the factor on it, for the ghosts `depth` before and after `count` points.
    #[inline(always)]
    fn sources(self, depth: usize, count: usize) -> ([usize; 2], f32) {
        let mirrored = (depth - 1).min(count - 1);
        match self {
            Self::Wrap if depth <= count => ([count - depth, depth - 1], 1.0),
            Self::Wrap => ([count - 1 - (depth - 1) % count, (depth - 1) % count], 1.0),
            Self::Extend => ([0, count - 1], 1.0),
            Self::Negate => ([mirrored, count - 1 - mirrored], -1.0),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub size: Size,
    pub ghosts: [Ghosts; 2],
    pub stride: usize,
    pub values: Vec<f32>,
}

/// A grid as seen from a fixed offset, such as that of the neighbour to the right.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    values: &'a [f32],
    stride: usize,
    /// The row of the grid that stands for each row of the view, if equal rows are stored only once.
    rows: Option<&'a [u32]>,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn row(self, y: usize, count: usize) -> &'a [f32] {
        &self.values[self.rows.map_or(y, |rows| rows[y] as usize) * self.stride..][..count]
    }

    pub fn with_rows(self, rows: &'a [u32]) -> Self {
        Self { rows: Some(rows), ..self }
    }
}

impl Grid {
    pub fn new(size: Size, ghosts: [Ghosts; 2]) -> Self {
        let stride = CHUNK + (size.width + MARGIN).next_multiple_of(CHUNK);
        Self { size, ghosts, stride, values: vec![0.0; (size.height + 2 * MARGIN) * stride + 2 * CHUNK] }
    }

    pub fn from_plane(plane: &Plane, size: Size, ghosts: [Ghosts; 2]) -> Self {
        let (mut grid, reader) = (Self::new(size, ghosts), plane.reader(size.width));
        grid.fill_rows(&|y, out| out[..size.width].copy_from_slice(reader.run(size.row(y))));
        grid
    }

    pub fn zeros_like(&self) -> Self {
        Self::new(self.size, self.ghosts)
    }

    pub fn padded_width(&self) -> usize {
        self.size.width.next_multiple_of(CHUNK)
    }

    /// Returns the place in `values` of a point, which may be a ghost.
    #[inline(always)]
    pub fn index(&self, [x, y]: [isize; 2]) -> usize {
        (y + MARGIN as isize) as usize * self.stride + (x + CHUNK as isize) as usize
    }

    /// Returns the view that shows, at each point, the point that lies `offset` from it.
    pub fn at(&self, offset: [isize; 2]) -> View<'_> {
        View { values: &self.values[self.index(offset)..], stride: self.stride, rows: None }
    }

    pub fn here(&self) -> View<'_> {
        self.at([0, 0])
    }

    /// Returns the view of the neighbours that lie `steps` points along an axis.
    pub fn along(&self, axis: usize, steps: isize) -> View<'_> {
        self.at(if axis == 0 { [steps, 0] } else { [0, steps] })
    }

    pub fn clear(&mut self) {
        self.values.fill(0.0);
    }

    /// Sets each point to a function of its old value and of the inputs there.
    pub fn fill<const N: usize>(&mut self, inputs: [View; N], value: impl Fn(f32, [f32; N]) -> f32 + Sync) {
        self.fill_rows(&|y, out| {
            vectorized(
                #[inline(always)]
                || {
                    let (out, _) = out.as_chunks_mut::<CHUNK>();
                    let rows = chunked_rows(&inputs, y, out.len());
                    for (chunk, out) in out.iter_mut().enumerate() {
                        update_lanes(out, &rows, chunk, &value);
                    }
                },
            );
        });
    }

    /// Calls `write` for each row, which is padded to whole chunks, and then renews the ghosts.
    pub fn fill_rows(&mut self, write: &(dyn Fn(usize, &mut [f32]) + Sync)) {
        let (size, stride, padded, ghosts) = (self.size, self.stride, self.padded_width(), self.ghosts[0]);
        in_bands(size, stride, vec![self.rows_mut()], &|rows, bands| {
            for (y, row) in rows.zip(bands[0].chunks_exact_mut(stride)) {
                write(y, &mut row[CHUNK..][..padded]);
                renew_row_ghosts(row, size.width, ghosts);
            }
        });
        self.renew_ghost_rows();
    }

    /// Returns all rows but the ghost rows, each with its own ghosts and padding.
    fn rows_mut(&mut self) -> &mut [f32] {
        &mut self.values[MARGIN * self.stride..][..self.size.height * self.stride]
    }

    /// The same as [`Self::fill_rows`], for several grids of one size.
    pub fn fill_together(grids: &mut [&mut Self], write: &(dyn Fn(usize, &mut [&mut [f32]]) + Sync)) {
        let (size, stride, padded) = (grids[0].size, grids[0].stride, grids[0].padded_width());
        in_bands(size, stride, grids.iter_mut().map(|grid| grid.rows_mut()).collect(), &|rows, bands| {
            let mut bands: Vec<_> = bands.iter_mut().map(|band| band.chunks_exact_mut(stride)).collect();
            let mut outs = Vec::new();
            for y in rows {
                outs.clear();
                outs.extend(bands.iter_mut().filter_map(Iterator::next).map(|row| &mut row[CHUNK..][..padded]));
                write(y, &mut outs);
            }
        });
        grids.iter_mut().for_each(|grid| grid.renew_ghosts());
    }

    /// Renews the ghosts after single points were written. It runs on one thread.
    pub fn renew_ghosts(&mut self) {
        let (width, stride, ghosts) = (self.size.width, self.stride, self.ghosts[0]);
        self.rows_mut().chunks_exact_mut(stride).for_each(|row| renew_row_ghosts(row, width, ghosts));
        self.renew_ghost_rows();
    }

    fn renew_ghost_rows(&mut self) {
        let (height, stride) = (self.size.height, self.stride);
        for depth in 1..=MARGIN {
            let (sources, factor) = self.ghosts[1].sources(depth, height);
            for (source, ghost) in sources.into_iter().zip([MARGIN - depth, MARGIN + height - 1 + depth]) {
                let from = (MARGIN + source) * stride;
                self.values.copy_within(from..from + stride, ghost * stride);
                if factor != 1.0 {
                    self.values[ghost * stride..][..stride].iter_mut().for_each(|value| *value *= factor);
                }
            }
        }
    }

    pub fn dot(&self, other: &Self) -> f64 {
        sum(self.size, [self.here(), other.here()], |[a, b]| a * b)
    }
}

// The two functions below use plain loops, because the compiler does not reliably inline the methods of arrays.

#[inline(always)]
fn chunked_rows<'a, const N: usize>(inputs: &[View<'a>; N], y: usize, chunks: usize) -> [&'a [[f32; CHUNK]]; N] {
    let mut rows: [&[[f32; CHUNK]]; N] = [&[]; N];
    for input in 0..N {
        rows[input] = &inputs[input].row(y, chunks * CHUNK).as_chunks().0[..chunks];
    }
    rows
}

#[inline(always)]
fn update_lanes<const N: usize>(
    out: &mut [f32; CHUNK],
    rows: &[&[[f32; CHUNK]]; N],
    chunk: usize,
    value: &impl Fn(f32, [f32; N]) -> f32,
) {
    let (mut lanes, mut new) = ([[0.0; CHUNK]; N], *out);
    for input in 0..N {
        lanes[input] = rows[input][chunk];
    }
    for (lane, new) in new.iter_mut().enumerate() {
        let mut values = [0.0; N];
        for input in 0..N {
            values[input] = lanes[input][lane];
        }
        *new = value(*new, values);
    }
    *out = new;
}

#[inline(always)]
fn renew_row_ghosts(row: &mut [f32], width: usize, ghosts: Ghosts) {
    // The padding is computed along with the row, and must not be left to grow.
    row[CHUNK + width..CHUNK + width.next_multiple_of(CHUNK)].fill(0.0);
    for depth in 1..=MARGIN {
        let ([before, after], factor) = ghosts.sources(depth, width);
        row[CHUNK - depth] = factor * row[CHUNK + before];
        row[CHUNK + width - 1 + depth] = factor * row[CHUNK + after];
    }
}

/// The work on some rows, which is given those rows of each output.
type BandWork<'a> = &'a (dyn Fn(Range<usize>, &mut [&mut [f32]]) + Sync);

/// Cuts the outputs, whose rows are `stride` apart, into bands, and shares those among the threads.
pub(super) fn in_bands(size: Size, stride: usize, mut outputs: Vec<&mut [f32]>, work: BandWork) {
    if !is_worth_splitting(size) {
        return work(0..size.height, &mut outputs);
    }
    let mut bands: Vec<Vec<&mut [f32]>> = (0..size.height.div_ceil(BAND)).map(|_| Vec::new()).collect();
    for output in outputs {
        bands.iter_mut().zip(output.chunks_mut(BAND * stride)).for_each(|(band, rows)| band.push(rows));
    }
    bands.par_iter_mut().enumerate().for_each(|(band, outputs)| work(band_rows(band, size), outputs));
}

fn is_worth_splitting(size: Size) -> bool {
    size.pixels() >= MIN_PARALLEL_POINTS && rayon::current_num_threads() > 1
}

fn band_rows(band: usize, size: Size) -> Range<usize> {
    band * BAND..size.height.min((band + 1) * BAND)
}

/// Returns the sum of a term over all points.
pub(super) fn sum<const N: usize>(size: Size, inputs: [View; N], term: impl Fn([f32; N]) -> f32 + Sync) -> f64 {
    fold_lanes(size, inputs, |total, values| total + term(values)).into_iter().flatten().map(f64::from).sum()
}

/// Returns the greatest value of a term that is never negative.
pub(super) fn greatest<const N: usize>(size: Size, inputs: [View; N], term: impl Fn([f32; N]) -> f32 + Sync) -> f32 {
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    fold_lanes(size, inputs, |most, values| greater(term(values), most)).into_iter().flatten().fold(0.0, greater)
}

/// Folds each lane of each band, starting from zero.
fn fold_lanes<const N: usize>(
    size: Size,
    inputs: [View; N],
    fold: impl Fn(f32, [f32; N]) -> f32 + Sync,
) -> Vec<[f32; CHUNK]> {
    let (whole_chunks, rest) = (size.width / CHUNK, size.width % CHUNK);
    map_bands(size, &|rows| {
        vectorized(
            #[inline(always)]
            || {
                let mut totals = [0.0; CHUNK];
                for y in rows {
                    let rows = chunked_rows(&inputs, y, whole_chunks + usize::from(rest > 0));
                    for chunk in 0..whole_chunks {
                        update_lanes(&mut totals, &rows, chunk, &fold);
                    }
                    if rest > 0 {
                        let mut with_padding = totals;
                        update_lanes(&mut with_padding, &rows, whole_chunks, &fold);
                        for (lane, total) in totals.iter_mut().enumerate() {
                            *total = if lane < rest { with_padding[lane] } else { *total };
                        }
                    }
                }
                totals
            },
        )
    })
}

fn map_bands(size: Size, work: &(dyn Fn(Range<usize>) -> [f32; CHUNK] + Sync)) -> Vec<[f32; CHUNK]> {
    let (bands, work) = (0..size.height.div_ceil(BAND), |band| work(band_rows(band, size)));
    if is_worth_splitting(size) { bands.into_par_iter().map(work).collect() } else { bands.map(work).collect() }
}
