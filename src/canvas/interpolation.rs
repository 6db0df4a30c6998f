//! Reads grids between their points, at a smoothly varying offset from each point. The entries are [`resample`] for
//! whole grids, and [`interpolate`] for one row.
//!
//! A gather would fetch each lane's taps one by one. But neighbouring points mostly have the same whole part in their
//! offsets, and then their taps lie side by side. So a vector is computed with plain loads, once for each whole offset
//! that occurs in it, and each lane keeps the result for its own.

#![allow(
    clippy::needless_range_loop,
    reason = "a debug build does not inline iterators here, and runs many times slower"
)]

use super::grid::{Ghosts, Grid, View};
use crate::base::simd::{dispatch, level};
use crate::base::wide::Bound;
use fearless_simd::prelude::*;

/// A smaller offset, in points, counts as none. Its weights could be subnormal numbers, which are very slow.
pub(super) const MIN_OFFSET: f32 = 1e-6;

/// The greatest variance, in points², that [`Filter::BlurredCubic`] can add. It removes the finest detail completely.
pub(super) const MAX_BLUR: f32 = 0.5;

/// A Lagrange polynomial in each direction.
#[derive(Clone, Copy)]
pub(super) enum Filter<'a> {
    Linear,
    Cubic,
    /// A cubic that also blurs each point, by the given variances along x and y.
    BlurredCubic([&'a [f32]; 2]),
    /// A quintic that is kept within the range of the four nearest points, so that it cannot ring.
    ClampedQuintic,
}

/// The points of a row from column `left` on, each with an offset in x and in y.
pub(super) struct OffsetRow<'a> {
    pub y: usize,
    pub left: usize,
    pub count: usize,
    /// Like the results, these are padded to whole chunks.
    pub offsets: [&'a [f32]; 2],
}

/// Sets each point of each output to its source's value at the offset from that point.
pub(super) fn resample(filter: Filter, sources: &[&Grid], offsets: [View; 2], outputs: &mut [&mut Grid]) {
    let (count, padded) = (outputs[0].size.width, outputs[0].padded_width());
    Grid::fill_together(outputs, &|y, rows| {
        let offsets = offsets.map(|view| view.row(y, padded));
        interpolate(filter, sources, &OffsetRow { y, left: 0, count, offsets }, rows);
    });
}

/// Reads sources of one size and one kind of ghosts. A position beyond an edge wraps round, or else stops there.
pub(super) fn interpolate(filter: Filter, sources: &[&Grid], row: &OffsetRow, results: &mut [&mut [f32]]) {
    dispatch!(level(), simd => match filter {
        Filter::Linear => interpolate_with::<_, 2, false>(simd, sources, row, None, results),
        Filter::Cubic => interpolate_with::<_, 4, false>(simd, sources, row, None, results),
        Filter::BlurredCubic(blur) => interpolate_with::<_, 4, false>(simd, sources, row, Some(blur), results),
        Filter::ClampedQuintic => interpolate_with::<_, 6, true>(simd, sources, row, None, results),
    });
}

#[inline(always)]
fn interpolate_with<S: Simd, const TAPS: usize, const CLAMPS: bool>(
    simd: S,
    sources: &[&Grid],
    row: &OffsetRow,
    blur: Option<[&[f32]; 2]>,
    results: &mut [&mut [f32]],
) {
    let (lanes, grid) = (S::f32s::LEN, sources[0]);
    let lane_numbers = S::f32s::from_fn(simd, |lane| lane as f32);
    let first_tap = grid.index([1 - TAPS as isize / 2; 2]) as i32;
    for x in (0..row.count).step_by(lanes) {
        let columns = lane_numbers + (row.left + x) as f32;
        let rows = S::f32s::splat(simd, row.y as f32);
        let (column, across) = split(simd, columns, load(simd, row.offsets[0], x), grid.size.width, grid.ghosts[0]);
        let (line, down) = split(simd, rows, load(simd, row.offsets[1], x), grid.size.height, grid.ghosts[1]);
        let mut weights = [lagrange::<S, TAPS>(simd, across), lagrange::<S, TAPS>(simd, down)];
        if let Some([along_x, along_y]) = blur {
            add_blur::<S>(&mut weights[0], across, load(simd, along_x, x));
            add_blur::<S>(&mut weights[1], down, load(simd, along_y, x));
        }
        let starts =
            line.to_int::<S::i32s>() * grid.stride as i32 + (column - lane_numbers).to_int::<S::i32s>() + first_tap;
        let mut waiting = (1u64 << lanes.min(row.count - x)) - 1;
        while waiting != 0 {
            let start = starts[waiting.trailing_zeros() as usize];
            let is_served = starts.simd_eq(start);
            waiting &= !is_served.to_bitmask();
            for (source, result) in sources.iter().zip(results.iter_mut()) {
                let value = weigh::<S, TAPS, CLAMPS>(simd, &source.values[start as usize..], grid.stride, &weights);
                is_served.select(value, load(simd, result, x)).store_slice(&mut result[x..x + lanes]);
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], start: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[start..start + S::f32s::LEN])
}

/// Returns the whole and the fractional part of `point + offset`, along an axis of `count` points.
#[inline(always)]
fn split<S: Simd>(simd: S, point: S::f32s, offset: S::f32s, count: usize, ghosts: Ghosts) -> (S::f32s, S::f32s) {
    let (zero, count) = (S::f32s::splat(simd, 0.0), count as f32);
    // The comparisons also drop NaN and infinities, so that every position is on the grid.
    let offset = (offset.abs().simd_ge(MIN_OFFSET) & offset.abs().simd_le(f32::MAX)).select(offset, zero);
    if ghosts == Ghosts::Wrap {
        let whole = point + offset.floor();
        let wrapped = whole - (whole * (1.0 / count)).floor() * count;
        return (wrapped.at_least(-1.0).at_most(count), offset - offset.floor());
    }
    let reach = if ghosts == Ghosts::Negate { 0.5 } else { 0.0 };
    let offset = offset.at_least(-point - reach).at_most(-point + (count - 1.0 + reach));
    (point + offset.floor(), offset - offset.floor())
}

/// Returns the weights of the points around a position that lies the fraction `t` of the way between the middle two.
#[inline(always)]
fn lagrange<S: Simd, const TAPS: usize>(simd: S, t: S::f32s) -> [S::f32s; TAPS] {
    let node = |tap: usize| tap as f32 + 1.0 - (TAPS / 2) as f32;
    let one = S::f32s::splat(simd, 1.0);
    let (mut weights, mut before, mut after) = ([one; TAPS], one, one);
    for tap in 0..TAPS {
        weights[tap] *= before;
        before *= t - node(tap);
        weights[TAPS - 1 - tap] *= after;
        after *= t - node(TAPS - 1 - tap);
    }
    for tap in 0..TAPS {
        weights[tap] *= const { inverse_denominators::<TAPS>() }[tap];
    }
    weights
}

const fn inverse_denominators<const TAPS: usize>() -> [f32; TAPS] {
    let (mut products, mut pair) = ([1.0; TAPS], 0);
    while pair < TAPS * TAPS {
        let (tap, other) = (pair / TAPS, pair % TAPS);
        if tap != other {
            products[tap] /= tap as f32 - other as f32;
        }
        pair += 1;
    }
    products
}

/// A blur of a small variance σ² adds σ²/2 times the second derivative, here that of the cubic.
#[inline(always)]
fn add_blur<S: Simd>(weights: &mut [S::f32s], t: S::f32s, variance: S::f32s) {
    let curvatures = [-t + 1.0, t * 3.0 - 2.0, t * -3.0 + 1.0, t];
    for tap in 0..curvatures.len() {
        weights[tap] += curvatures[tap] * variance * 0.5;
    }
}

/// Sums a square of taps, of which the first is at the start of `values`.
#[inline(always)]
fn weigh<S: Simd, const TAPS: usize, const CLAMPS: bool>(
    simd: S,
    values: &[f32],
    stride: usize,
    [across, down]: &[[S::f32s; TAPS]; 2],
) -> S::f32s {
    let middle = TAPS / 2 - 1;
    let mut total = S::f32s::splat(simd, 0.0);
    let (mut low, mut high) = (total, total);
    for line in 0..TAPS {
        let weight = down[line];
        let run = &values[line * stride..][..S::f32s::LEN + TAPS - 1];
        let mut sum = load(simd, run, 0) * across[0];
        for tap in 1..TAPS {
            sum += load(simd, run, tap) * across[tap];
        }
        total = if line == 0 { sum * weight } else { total + sum * weight };
        if CLAMPS && (line == middle || line == middle + 1) {
            let (left, right) = (load(simd, run, middle), load(simd, run, middle + 1));
            let (least, most) = (left.at_most(right), left.at_least(right));
            (low, high) = if line == middle { (least, most) } else { (low.at_most(least), high.at_least(most)) };
        }
    }
    if CLAMPS { total.at_least(low).at_most(high) } else { total }
}
