//! Shows at each pixel p the colour at p − shift(p). The entry is [`Image::shifted`].
//!
//! Where the picture is squeezed, a pixel covers more than one of the source, and would sparkle if it read only a
//! point. It is therefore blurred by as much as the squeeze needs (Heckbert 1989, "Fundamentals of texture mapping and
//! image warping"). A mild squeeze only changes the weights of the filter, and `footprint.rs` takes the others.

use super::super::active_region::{hull, occupied};
use super::super::grid::{CHUNK, Ghosts, Grid, in_bands};
use super::super::interpolation::{Filter, MAX_BLUR, MIN_OFFSET, OffsetRow, interpolate};
use super::super::plane::PlaneReader;
use super::super::premultiplied::{Premultiplied, Source};
use super::super::wave::Interval;
use super::super::{ALPHA, Border, Image, Picture, Plane, Size};
use super::footprint::{BLUR_PER_SQUEEZE, Footprint, Mipmaps};
use crate::base::simd::vectorized;
use rayon::prelude::*;
use std::ops::Range;

impl Image {
    /// Returns a picture of the image's size as the shifts show it. Each of its channels is the sum of two planes.
    pub fn shifted(&self, channels: [[&Plane; 2]; 4]) -> Picture {
        let size = self.size();
        let varying: Vec<usize> =
            (0..4).filter(|&index| channels[index].iter().any(|plane| plane.is_dense())).collect();
        let warp = (!self.shift.is_zero() && !varying.is_empty()).then(|| Warp::new(self));
        let Some(warp) = warp.filter(|warp| warp.columns.iter().any(|columns| !columns.is_empty())) else {
            return Picture::rgba(size, channels.map(|[a, b]| a.plus(b)));
        };
        let sources: Vec<Source> =
            varying.iter().map(|&index| Source { terms: channels[index], is_color: index != ALPHA }).collect();
        let mut planes = warp.apply(&sources, channels[ALPHA]).into_iter();
        let mut plane = |index: usize| varying.contains(&index).then(|| planes.next()).flatten();
        Picture::rgba(
            size,
            [0, 1, 2, 3].map(|index| plane(index).unwrap_or_else(|| channels[index][0].plus(channels[index][1]))),
        )
    }
}

struct Warp<'a> {
    size: Size,
    border: Border,
    shifts: [PlaneReader<'a>; 2],
    /// For each row, the columns outside which no pixel is shifted, or has a shifted neighbour.
    columns: Vec<Range<usize>>,
    /// The greatest shift along either axis.
    reach: f32,
}

/// The buffers for one row.
struct RowBuffers<'a> {
    offsets: [&'a mut [f32]; 2],
    blur: [&'a mut [f32]; 2],
    /// The offsets' derivatives along x, and then along y.
    slopes: [[&'a mut [f32]; 2]; 2],
}

impl<'a> Warp<'a> {
    fn new(image: &'a Image) -> Self {
        let (size, channels) = (image.size(), &image.shift.channels);
        let shifts = channels.each_ref().map(|channel| channel.displacement.reader(size.width));
        let measure = |y: usize| {
            let (mut columns, mut range) = (0..0, Interval::EMPTY);
            for (channel, shifts) in channels.iter().zip(&shifts) {
                let active = channel.active_region.0.get(y).cloned().unwrap_or_default();
                let row = &shifts.run(size.row(y))[active.clone()];
                let (set, of_row) = vectorized(
                    #[inline(always)]
                    || (occupied(row), Interval::around(row)),
                );
                (columns, range) =
                    (hull(columns, active.start + set.start..active.start + set.end), range.hull(of_row));
            }
            (columns, range.high.max(-range.low))
        };
        let (columns, reaches): (Vec<_>, Vec<_>) =
            (0..size.height).into_par_iter().with_min_len(64).map(measure).unzip();
        let widen = |y: usize| {
            let near = columns[y.saturating_sub(1)..size.height.min(y + 2)].iter().cloned().fold(0..0, hull);
            if near.is_empty() { near } else { near.start.saturating_sub(1)..size.width.min(near.end + 1) }
        };
        let columns = (0..size.height).map(widen).collect();
        Self { size, border: image.border, shifts, columns, reach: reaches.into_iter().fold(0.0, f32::max) }
    }

    /// Returns the rows that a shifted pixel can read, with the widest footprint that such shifts can have.
    fn source_rows(&self) -> Range<usize> {
        let (is_shifted, margin) = (|columns: &Range<usize>| !columns.is_empty(), (8.0 * self.reach + 16.0) as usize);
        let first = self.columns.iter().position(is_shifted).unwrap_or(0).saturating_sub(margin);
        let end = self.columns.iter().rposition(is_shifted).unwrap_or(0).saturating_add(margin);
        let crosses_seam = self.border == Border::Wrap && (first == 0 || end >= self.size.height);
        if crosses_seam { 0..self.size.height } else { first..end }
    }

    fn apply(&self, sources: &[Source], alpha: [&Plane; 2]) -> Vec<Plane> {
        let (size, mut copies) = (self.size, Premultiplied::default());
        copies.load(sources, alpha, size, Ghosts::of_colors(self.border), self.source_rows());
        let grids: Vec<&Grid> = copies.grids.iter().collect();
        let (mipmaps, padded) = (Mipmaps::new(&copies.grids), size.width.next_multiple_of(CHUNK));
        let readers: Vec<_> = sources.iter().map(|source| source.terms.map(|plane| plane.reader(size.width))).collect();
        let mut planes: Vec<Vec<f32>> = sources.iter().map(|_| vec![0.0; size.pixels()]).collect();
        in_bands(size, size.width, planes.iter_mut().map(Vec::as_mut_slice).collect(), &|rows, bands| {
            let mut buffer = vec![0.0; (8 + grids.len()) * padded];
            let mut buffers: Vec<&mut [f32]> = buffer.chunks_mut(padded).collect();
            let Some(([a, b, c, d, e, f, g, h], results)) = buffers.split_first_chunk_mut() else { return };
            let mut row = RowBuffers { offsets: [a, b], blur: [c, d], slopes: [[e, f], [g, h]] };
            for y in rows.clone() {
                let columns = self.columns[y].clone();
                if !columns.is_empty() {
                    self.read_row(y, &mut row, &grids, &mipmaps, results);
                }
                vectorized(
                    #[inline(always)]
                    || {
                        if !columns.is_empty() {
                            copies.restore(results);
                        }
                        // The old values come from main memory, so they are read only if some of them stay.
                        let is_all_changed =
                            columns.len() == size.width && row.changes(size.width).fold(true, |a, b| a & b);
                        for ((band, [first, second]), result) in bands.iter_mut().zip(&readers).zip(results.iter()) {
                            let out = &mut band[size.row(y - rows.start)];
                            if is_all_changed {
                                out.copy_from_slice(&result[..size.width]);
                                continue;
                            }
                            let terms = first.run(size.row(y)).iter().zip(second.run(size.row(y)));
                            out.iter_mut().zip(terms).for_each(|(out, (a, b))| *out = a + b);
                            let news = result.iter().zip(row.changes(columns.len()));
                            for (out, (&new, is_changed)) in out[columns.clone()].iter_mut().zip(news) {
                                *out = if is_changed { new } else { *out };
                            }
                        }
                    },
                );
            }
        });
        planes.into_iter().map(Plane::from).collect()
    }

    /// Sets the start of each result to the shifted columns of a row.
    fn read_row(&self, y: usize, row: &mut RowBuffers, grids: &[&Grid], mipmaps: &Mipmaps, results: &mut [&mut [f32]]) {
        let (left, count) = (self.columns[y].start, self.columns[y].len());
        let is_any_wide = vectorized(
            #[inline(always)]
            || {
                self.find_offsets(y, row);
                row.find_blur(count)
            },
        );
        let (offsets, blur) = (row.offsets.each_ref().map(|it| &**it), row.blur.each_ref().map(|it| &**it));
        interpolate(Filter::BlurredCubic(blur), grids, &OffsetRow { y, left, count, offsets }, results);
        for x in (0..if is_any_wide { count } else { 0 }).filter(|&x| blur[0][x] > MAX_BLUR || blur[1][x] > MAX_BLUR) {
            let [[xx, yx], [xy, yy]] = row.slopes.each_ref().map(|slopes| slopes.each_ref().map(|slopes| slopes[x]));
            let center = [(left + x) as f32 + offsets[0][x], y as f32 + offsets[1][x]];
            mipmaps.average(&Footprint { center, axes: [[1.0 + xx, yx], [xy, 1.0 + yy]] }, results, x);
        }
    }

    /// Finds the offsets of a row's shifted columns, and their central differences.
    #[inline(always)]
    fn find_offsets(&self, y: usize, RowBuffers { offsets, slopes: [along_x, along_y], .. }: &mut RowBuffers) {
        let (size, Range { start, end }) = (self.size, self.columns[y].clone());
        let neighbours = |at: usize, count: usize| match self.border {
            Border::Wrap => ([(at + count - 1) % count, (at + 1) % count], 0.5),
            _ => ([at.saturating_sub(1), (at + 1).min(count - 1)], if at == 0 || at + 1 == count { 1.0 } else { 0.5 }),
        };
        let ([above, below], scale) = neighbours(y, size.height);
        for (axis, shifts) in self.shifts.iter().enumerate() {
            let [above, middle, below] = [above, y, below].map(|y| shifts.run(size.row(y)));
            offsets[axis].iter_mut().zip(&middle[start..end]).for_each(|(offset, shift)| *offset = -shift);
            let vertical = above[start..end].iter().zip(&below[start..end]);
            along_y[axis].iter_mut().zip(vertical).for_each(|(slope, (above, below))| *slope = scale * (above - below));
            let horizontal = middle[start..end].iter().zip(middle[start..end].iter().skip(2));
            along_x[axis][1..]
                .iter_mut()
                .zip(horizontal)
                .for_each(|(slope, (left, right))| *slope = 0.5 * (left - right));
            for x in [start, end - 1] {
                let ([left, right], scale) = neighbours(x, size.width);
                along_x[axis][x - start] = scale * (middle[left] - middle[right]);
            }
        }
    }
}

impl RowBuffers<'_> {
    /// Returns whether each pixel is shifted or squeezed. The others stay the same to the bit.
    #[inline(always)]
    fn changes(&self, count: usize) -> impl Iterator<Item = bool> {
        let offsets = self.offsets[0][..count].iter().zip(self.offsets[1].iter());
        let blur = self.blur[0].iter().zip(self.blur[1].iter());
        offsets.zip(blur).map(|((x, y), (a, b))| (x.abs() >= MIN_OFFSET) | (y.abs() >= MIN_OFFSET) | (a + b > 0.0))
    }

    /// Finds the variance that each pixel needs along each axis of the source. Returns whether any needs more than the
    /// filter can give.
    #[inline(always)]
    fn find_blur(&mut self, count: usize) -> bool {
        let mut is_any_wide = false;
        for (axis, blur) in self.blur.iter_mut().enumerate() {
            let slopes = self.slopes[axis][axis].iter().zip(self.slopes[1 - axis][axis].iter());
            for (blur, (along, across)) in blur[..count].iter_mut().zip(slopes) {
                let variance = BLUR_PER_SQUEEZE * ((1.0 + along) * (1.0 + along) + across * across - 1.0);
                *blur = if variance > 1e-6 { variance } else { 0.0 };
                is_any_wide |= variance > MAX_BLUR;
            }
        }
        is_any_wide
    }
}
