//! Tracks where a channel may be moving, so that the sweep can skip the rest. See [`ActiveRegion`].

use super::{Plane, Size};
use std::ops::Range;

/// The active region is rounded out to tiles of this many pixels each way.
pub(super) const TILE: usize = 32;

/// For each row, the columns outside which all pixels are at rest. It has no rows until something is included.
#[derive(Clone, Debug, Default)]
pub(super) struct ActiveRegion(pub Vec<Range<usize>>);

impl ActiveRegion {
    pub fn include(&mut self, size: Size, row: usize, columns: Range<usize>) {
        self.0.resize(size.height, 0..0);
        self.0[row] = hull(self.0[row].clone(), columns);
    }

    pub fn include_pixel(&mut self, size: Size, pixel: usize) {
        let column = pixel % size.width;
        self.include(size, pixel / size.width, column..column + 1);
    }

    pub fn include_all(&mut self, size: Size) {
        self.0 = vec![0..size.width; size.height];
    }

    /// Includes the pixels at which `plane` is not zero.
    pub fn include_where_set(&mut self, size: Size, plane: &Plane) {
        match plane {
            Plane::Flat(0.0) => {}
            Plane::Flat(_) => self.include_all(size),
            Plane::Dense(values) => {
                values.chunks(size.width).enumerate().for_each(|(y, row)| self.include(size, y, occupied(row)));
            }
        }
    }
}

/// Returns the smallest range that contains both.
pub(super) fn hull(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

/// Returns the range from the first value that is not zero to the last, rounded out to whole tiles.
#[inline(always)]
pub(super) fn occupied(values: &[f32]) -> Range<usize> {
    let is_set = |chunk: &[f32]| chunk.iter().fold(false, |any, &value| any | (value != 0.0));
    let Some(first) = values.chunks(TILE).position(is_set) else { return 0..0 };
    let last = values.chunks(TILE).rposition(is_set).unwrap_or(first);
    first * TILE..((last + 1) * TILE).min(values.len())
}
