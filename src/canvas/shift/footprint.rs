//! Averages a picture over the [`Footprint`] of a pixel that covers many of its own. The entry is [`Mipmaps::average`].
//!
//! Bilinear probes are spread along the two sides of the footprint, so that a squeeze in one direction leaves the other
//! sharp (McCormack, Perry, Farkas and Jouppi 1999, "Feline"). A large footprint reads a smaller copy of the picture.

use super::super::Size;
use super::super::grid::{Ghosts, Grid};
use crate::base::simd::vectorized;
use std::sync::OnceLock;

/// A picture that is squeezed by the factor s is blurred with the variance `BLUR_PER_SQUEEZE`·(s² − 1), in its own
/// pixels². That leaves little of the detail that is too fine to show.
pub(super) const BLUR_PER_SQUEEZE: f32 = 0.3;
/// The most probes for one pixel.
const MAX_PROBES: f32 = 25.0;

/// The parallelogram of the source that a pixel shows.
pub(super) struct Footprint {
    pub center: [f32; 2],
    /// The steps in the source for one pixel to the right, and for one pixel down.
    pub axes: [[f32; 2]; 2],
}

pub(super) struct Mipmaps<'a> {
    full: &'a [Grid],
    /// Each level has half the size of the one before, and is made when it is first needed.
    smaller: Vec<OnceLock<Vec<Grid>>>,
}

impl<'a> Mipmaps<'a> {
    pub fn new(full: &'a [Grid]) -> Self {
        let Size { width, height } = full[0].size;
        Self { full, smaller: (0..width.max(height).next_power_of_two().ilog2()).map(|_| OnceLock::new()).collect() }
    }

    fn level(&self, level: usize) -> &[Grid] {
        match level.checked_sub(1) {
            Some(larger) => self.smaller[larger].get_or_init(|| self.level(larger).iter().map(halved).collect()),
            None => self.full,
        }
    }

    /// Sets entry `x` of each result to the mean of its grid, with weights that fall off as a tent.
    pub fn average(&self, &Footprint { center, axes }: &Footprint, results: &mut [&mut [f32]], x: usize) {
        let lengths = axes.map(|[x, y]| (x * x + y * y).sqrt().max(1.0));
        // A tent of radius r has the variance r²/6.
        let radii = lengths.map(|length| (6.0 * BLUR_PER_SQUEEZE * (length * length - 1.0)).sqrt().max(1.0));
        let probes_each_way = |spacing: f32| radii.map(|radius| (radius / spacing).ceil() - 1.0);
        let (mut level, mut spacing) = (0, 1.0);
        while probes_each_way(spacing).iter().map(|count| 2.0 * count + 1.0).product::<f32>() > MAX_PROBES {
            (level, spacing) = (level + 1, 2.0 * spacing);
        }
        let level = level.min(self.smaller.len());
        let (grids, [across, down]) = (self.level(level), probes_each_way(spacing).map(|count| count as i32));
        let steps = [0, 1].map(|side| axes[side].map(|step| step * spacing / lengths[side]));
        let (sides, scale) = (self.full[0].size.sides().map(|side| side as f32), 1.0 / (1 << level) as f32);
        let wraps = self.full[0].ghosts[0] == Ghosts::Wrap;
        let mut total = 0.0;
        results.iter_mut().for_each(|result| result[x] = 0.0);
        for (i, j) in (-down..=down).flat_map(|j| (-across..=across).map(move |i| (i as f32, j as f32))) {
            let weight = (1.0 - i.abs() * spacing / radii[0]) * (1.0 - j.abs() * spacing / radii[1]);
            let place = |axis: usize| {
                let at = center[axis] + 0.5 + i * steps[0][axis] + j * steps[1][axis];
                let at = if wraps { at.rem_euclid(sides[axis]) } else { at.clamp(0.0, sides[axis]) };
                // Counting from the first ghost makes the number positive, so that a cast rounds it down.
                let at = at * scale + 0.5;
                (at as i32 as isize - 1, at - at as i32 as f32)
            };
            let ((column, s), (row, t)) = (place(0), place(1));
            let (corner, stride) = (grids[0].index([column, row]), grids[0].stride);
            for (grid, result) in grids.iter().zip(results.iter_mut()) {
                let block = &grid.values[corner..][..stride + 2];
                let blend = |start: usize| block[start] + (block[start + 1] - block[start]) * s;
                let (top, bottom) = (blend(0), blend(stride));
                result[x] += weight * (top + (bottom - top) * t);
            }
            total += weight;
        }
        results.iter_mut().for_each(|result| result[x] /= total);
    }
}

/// This runs on one thread, since the others may be waiting for its result.
fn halved(grid: &Grid) -> Grid {
    let size = Size { width: grid.size.width.div_ceil(2), height: grid.size.height.div_ceil(2) };
    let mut half = Grid::new(size, grid.ghosts);
    for y in 0..size.height {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|y| grid.here().row(y, 2 * size.width).as_chunks::<2>().0);
        let start = half.index([0, y as isize]);
        vectorized(
            #[inline(always)]
            || {
                for (out, ([a, b], [c, d])) in half.values[start..].iter_mut().zip(upper.iter().zip(lower)) {
                    *out = 0.25 * ((a + b) + (c + d));
                }
            },
        );
    }
    half.renew_ghosts();
    half
}
