//! [`Filter`]: an edge-avoiding à-trous wavelet filter (Dammertz and others 2010), which is guided by an estimate of the
//! noise as in Schied and others 2017, "Spatiotemporal variance-guided filtering".
//!
//! It smooths a quotient, such as light over albedo, by filtering the two parts with the same weights. A texture is in
//! both parts, so it cancels and can be put back unblurred. It looks at one frame only, and equal pixels give equal
//! results, so what stands still does not flicker.

use crate::base::simd::vectorized;
use crate::canvas::Size;
use rayon::prelude::*;

/// The weights of the cubic B-spline.
const KERNEL: [f32; 5] = [1.0, 4.0, 6.0, 4.0, 1.0];

pub type Layer = Vec<f32>;

/// Something in which two pixels must be alike if they are to be mixed.
pub struct Guide {
    pub values: Layer,
    /// At each pixel, the difference that is tolerated for each pixel of distance.
    pub slopes: Option<Layer>,
    pub tolerance: f32,
}

pub struct Filter<'a> {
    pub size: Size,
    pub guides: &'a [Guide],
    /// Quotients are mixed if they differ by about this many standard deviations, or less.
    pub deviations: f32,
    pub passes: u32,
}

/// The mean of each pixel's 5 × 5 neighbourhood, by the kernel's weights.
pub fn smoothed(size: Size, layer: &[f32]) -> Layer {
    let along = |from: &[f32], stride: usize, count: usize| -> Layer {
        let mean = |at: usize| {
            let place = at / stride % count;
            let tap = |tap: usize| {
                KERNEL[tap] * from[at - place * stride + (place + tap).saturating_sub(2).min(count - 1) * stride]
            };
            (tap(0) + tap(1) + tap(2) + tap(3) + tap(4)) / 16.0
        };
        (0..from.len()).into_par_iter().with_min_len(4096).map(mean).collect()
    };
    along(&along(layer, 1, size.width), size.width, size.height)
}

impl Filter<'_> {
    /// Filters all layers alike. `key` gives the quotient at a pixel from them, and `variance` is that of its noise.
    pub fn apply(
        &self,
        mut layers: Vec<Layer>,
        key: impl Fn(&[Layer], usize) -> f32 + Sync,
        variance: Layer,
    ) -> Vec<Layer> {
        let (width, pixels) = (self.size.width, self.size.pixels());
        layers.push(variance);
        let mut filtered = vec![vec![0.0; pixels]; layers.len()];
        for pass in 0..self.passes {
            let keys: Layer = (0..pixels).into_par_iter().with_min_len(4096).map(|at| key(&layers, at)).collect();
            let mut rows: Vec<Vec<&mut [f32]>> = (0..self.size.height).map(|_| Vec::new()).collect();
            for layer in &mut filtered {
                rows.iter_mut().zip(layer.chunks_mut(width)).for_each(|(outputs, row)| outputs.push(row));
            }
            rows.par_iter_mut().enumerate().for_each(|(y, outputs)| {
                vectorized(
                    #[inline(always)]
                    || self.filter_row(&layers, &keys, y, 1 << pass, outputs),
                )
            });
            std::mem::swap(&mut layers, &mut filtered);
        }
        layers.pop();
        layers
    }

    /// The last layer is the variance.
    #[inline(always)]
    fn filter_row(&self, layers: &[Layer], keys: &[f32], y: usize, step: usize, outputs: &mut [&mut [f32]]) {
        let (Size { width, height }, last) = (self.size, layers.len() - 1);
        let (variance, spread) = (&layers[last], self.deviations * self.deviations);
        let (mut totals, mut weights) = (vec![0.0f32; width], vec![0.0f32; width]);
        outputs.iter_mut().for_each(|row| row.fill(0.0));
        for tap in 0..25 {
            let (column, row) = (tap % 5, tap / 5);
            let Some(other_y) = (y + row * step).checked_sub(2 * step).filter(|&at| at < height) else { continue };
            let shift = column.abs_diff(2) * step;
            let Some(count) = width.checked_sub(shift) else { continue };
            let (x, other_x) = if column < 2 { (shift, 0) } else { (0, shift) };
            let (own, other) =
                (y * width + x..y * width + x + count, other_y * width + other_x..other_y * width + other_x + count);
            let (weights, reach) = (&mut weights[..count], (shift + row.abs_diff(2) * step) as f32);

            let (key, other_key) = (&keys[own.clone()], &keys[other.clone()]);
            let (noise, other_noise) = (&variance[own.clone()], &variance[other.clone()]);
            for at in 0..count {
                let difference = key[at] - other_key[at];
                weights[at] = difference * difference / (spread * (noise[at] + other_noise[at]) + 1e-12);
            }
            for Guide { values, slopes, tolerance } in self.guides {
                let (value, other_value) = (&values[own.clone()], &values[other.clone()]);
                if let Some(slopes) = slopes {
                    let slope = &slopes[own.clone()];
                    for at in 0..count {
                        let difference = (value[at] - other_value[at]) / (slope[at] * reach + tolerance);
                        weights[at] += difference * difference;
                    }
                } else {
                    let scale = 1.0 / (tolerance * tolerance);
                    (0..count).for_each(|at| {
                        weights[at] += (value[at] - other_value[at]) * (value[at] - other_value[at]) * scale
                    });
                }
            }
            // This is close to exp(−d) for the sum d of the squared differences, and reaches zero.
            for (weight, total) in weights.iter_mut().zip(&mut totals[x..x + count]) {
                let rest = if *weight < 4.0 { 1.0 - 0.25 * *weight } else { 0.0 };
                *weight = KERNEL[column] * KERNEL[row] * (rest * rest) * (rest * rest);
                *total += *weight;
            }
            for (index, (layer, output)) in layers.iter().zip(outputs.iter_mut()).enumerate() {
                let terms = output[x..x + count].iter_mut().zip(&layer[other.clone()]).zip(weights.iter());
                if index == last {
                    terms.for_each(|((sum, value), weight)| *sum += value * weight * weight);
                } else {
                    terms.for_each(|((sum, value), weight)| *sum += value * weight);
                }
            }
        }
        for (index, output) in outputs.iter_mut().enumerate() {
            for (sum, total) in output.iter_mut().zip(&totals) {
                *sum /= if index == last { total * total } else { *total };
            }
        }
    }
}
