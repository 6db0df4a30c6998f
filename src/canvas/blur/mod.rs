//! The Gaussian blur; the entry is `Picture::blurred`. `weights.rs` has the method, and this file the loops.
//!
//! Every sum is taken as its central input plus weighted differences from that input, which keeps a uniform area exactly
//! uniform. Its terms are added in a fixed order, so the way that rows are shared among threads changes no bit.

#[cfg(test)]
mod tests;
mod weights;

use super::{Picture, Plane, Size};
use crate::base::memory::{Budget, OverBudget};
use crate::base::simd::vectorized;
use rayon::prelude::*;
use weights::{AxisFilter, Window};

/// The columns that are summed together, few enough for the sums to stay in the fastest cache.
const RUN: usize = 1024;
/// The rows that are blurred together, one in each lane. They fill several vectors, whose additions then overlap.
const LANES: usize = 32;

/// One column of a band of rows.
type Column = [f32; LANES];

impl Picture {
    /// Blurs by a Gaussian whose standard deviation is `sigma` pixels. The picture is mirrored at its edges.
    pub fn blurred(&self, sigma: f64, memory: &Budget) -> Result<Self, OverBudget> {
        let Size { width, height } = self.size;
        if sigma == 0.0 {
            return Ok(self.clone());
        }
        // The result, as much again between the passes, and for each row and column its windows and its lanes.
        let overhead = (width + height).saturating_mul(8 + 8 * rayon::current_num_threads());
        memory.check(overhead.saturating_add(self.size.pixels()), 2 * Self::BYTES_PER_PIXEL)?;
        let (across, down) = rayon::join(|| AxisFilter::new(width, sigma), || AxisFilter::new(height, sigma));
        Ok(self.filtered(self.size, |plane| {
            let Plane::Dense(values) = plane else { return plane.clone() };
            // The rows are blurred between the two vertical passes, where there are fewest of them.
            let mut rows = filter_columns(values, width, &down.first);
            filter_rows(&mut rows, width, &across);
            match &down.second {
                Some(windows) => filter_columns(&rows, width, windows).into(),
                None => rows.into(),
            }
        }))
    }
}

/// Makes one row for each window, as a weighted sum of the rows of `source`.
fn filter_columns(source: &[f32], width: usize, windows: &[Window]) -> Vec<f32> {
    let mut target = vec![0.0; width * windows.len()];
    target.par_chunks_mut(width).zip(windows).for_each(|(row, window)| {
        row.par_chunks_mut(RUN).enumerate().for_each(|(run, sums)| {
            vectorized(
                #[inline(always)]
                || sum_rows(&source[run * RUN..], width, window, sums),
            );
        });
    });
    target
}

/// `sums` must start at zero. Four rows are added at a time, which saves most of its loads and stores.
#[inline(always)]
fn sum_rows(source: &[f32], width: usize, window: &Window, sums: &mut [f32]) {
    let count = sums.len();
    let row = |y: usize| &source[y * width..][..count];
    let (center, (fours, rest)) = (row(window.center), window.weights.as_chunks::<4>());
    for (four, [p, q, r, s]) in fours.iter().enumerate() {
        let y = window.start + 4 * four;
        let (a, b, c, d) = (row(y), row(y + 1), row(y + 2), row(y + 3));
        for x in 0..count {
            let base = center[x];
            sums[x] += (p * (a[x] - base) + q * (b[x] - base)) + (r * (c[x] - base) + s * (d[x] - base));
        }
    }
    for (weight, y) in rest.iter().zip(window.start + 4 * fours.len()..) {
        for ((sum, value), base) in sums.iter_mut().zip(row(y)).zip(center) {
            *sum += weight * (value - base);
        }
    }
    for (sum, base) in sums.iter_mut().zip(center) {
        *sum += base;
    }
}

/// Blurs each row in place. A band of rows is first transposed, so that the sums along it are vectorised too.
fn filter_rows(values: &mut [f32], width: usize, filter: &AxisFilter) {
    let buffers = || (vec![[0.0; LANES]; width], vec![[0.0; LANES]; filter.first.len()]);
    values.par_chunks_mut(LANES * width).for_each_init(buffers, |(columns, filtered), band| {
        for (x, column) in columns.iter_mut().enumerate() {
            column.iter_mut().zip(band[x..].iter().step_by(width)).for_each(|(lane, value)| *lane = *value);
        }
        sum_columns(columns, &filter.first, filtered);
        let result = match &filter.second {
            Some(windows) => {
                sum_columns(filtered, windows, columns);
                columns
            }
            None => filtered,
        };
        for (x, column) in result.iter().enumerate() {
            column.iter().zip(band[x..].iter_mut().step_by(width)).for_each(|(lane, value)| *value = *lane);
        }
    });
}

fn sum_columns(source: &[Column], windows: &[Window], target: &mut [Column]) {
    vectorized(
        #[inline(always)]
        || {
            for (out, window) in target.iter_mut().zip(windows) {
                let (center, mut sums) = (source[window.center], [0.0; LANES]);
                for (column, weight) in source[window.start..].iter().zip(&window.weights) {
                    for lane in 0..LANES {
                        sums[lane] += weight * (column[lane] - center[lane]);
                    }
                }
                for lane in 0..LANES {
                    out[lane] = center[lane] + sums[lane];
                }
            }
        },
    );
}
