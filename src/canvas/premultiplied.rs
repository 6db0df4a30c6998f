//! Copies the planes of an image into grids from which they can be interpolated. See [`Premultiplied`].

use super::grid::{Ghosts, Grid};
use super::wave::Interval;
use super::{Plane, Size};
use crate::base::locked::Locked;
use crate::base::simd::vectorized;
use std::ops::Range;

/// The weight of an invisible pixel. It is not zero, so that the colours of a wholly transparent area are kept too.
const MIN_WEIGHT: f32 = 1e-6;

/// One quantity of an image, as the sum of two planes.
pub(super) struct Source<'a> {
    pub terms: [&'a Plane; 2],
    /// Whether it is red, green or blue, which count only as far as their pixel is visible.
    pub is_color: bool,
}

/// Grids in which colours are multiplied by alpha, so that those of invisible pixels do not bleed into visible ones.
#[derive(Debug, Default)]
pub(super) struct Premultiplied {
    /// One for each source, and then that of the weights if alpha varies.
    pub grids: Vec<Grid>,
    /// For each source, whether it was weighted, and the range of its values.
    sources: Vec<(bool, Interval)>,
}

impl Premultiplied {
    /// Copies `rows` of the sources, into the grids of the last call if those fit.
    pub fn load(
        &mut self,
        sources: &[Source],
        alpha: [&Plane; 2],
        size: Size,
        ghosts: [Ghosts; 2],
        rows: Range<usize>,
    ) {
        let has_weights = alpha.iter().any(|plane| plane.is_dense()) && sources.iter().any(|source| source.is_color);
        self.grids.retain(|grid| grid.size == size && grid.ghosts == ghosts);
        self.grids.resize_with(sources.len() + usize::from(has_weights), || Grid::new(size, ghosts));
        let (grids, weights) = self.grids.split_at_mut(sources.len());
        if let [weights] = weights {
            copy(alpha, rows.clone(), weights, None, |alpha| if alpha > MIN_WEIGHT { alpha } else { MIN_WEIGHT });
        }
        let load = |(source, grid): (&Source, &mut Grid)| {
            let weights = weights.first().filter(|_| source.is_color);
            (weights.is_some(), copy(source.terms, rows.clone(), grid, weights, |level| level))
        };
        self.sources = sources.iter().zip(grids).map(load).collect();
    }

    /// Turns rows that were interpolated from the grids back into values of the sources, within their ranges.
    #[inline(always)]
    pub fn restore(&self, results: &mut [&mut [f32]]) {
        let (results, weights) = results.split_at_mut(self.sources.len());
        for (result, &(is_weighted, range)) in results.iter_mut().zip(&self.sources) {
            match weights.first().filter(|_| is_weighted) {
                Some(weights) => result.iter_mut().zip(weights.iter()).for_each(|(value, &weight)| {
                    *value = range.clamp(*value / if weight > MIN_WEIGHT { weight } else { MIN_WEIGHT });
                }),
                None => result.iter_mut().for_each(|value| *value = range.clamp(*value)),
            }
        }
    }
}

/// Returns the range of the values that were copied, before their weights.
fn copy(
    terms: [&Plane; 2],
    rows: Range<usize>,
    grid: &mut Grid,
    weights: Option<&Grid>,
    adjust: impl Fn(f32) -> f32 + Sync,
) -> Interval {
    let size = grid.size;
    let (readers, range) = (terms.map(|plane| plane.reader(size.width)), Locked::new(Interval::EMPTY));
    grid.fill_rows(&|y, out| {
        if !rows.contains(&y) {
            return;
        }
        let ([first, second], out) = (readers.each_ref().map(|it| it.run(size.row(y))), &mut out[..size.width]);
        let of_row = vectorized(
            #[inline(always)]
            || {
                out.iter_mut().zip(first.iter().zip(second)).for_each(|(out, (a, b))| *out = adjust(a + b));
                let of_row = Interval::around(out);
                if let Some(weights) = weights {
                    out.iter_mut().zip(weights.here().row(y, size.width)).for_each(|(out, weight)| *out *= weight);
                }
                of_row
            },
        );
        let mut range = range.lock();
        *range = range.hull(of_row);
    });
    *range.lock()
}
