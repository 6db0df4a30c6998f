//! Keeps colours from seeping out of walls, or through them. [`Walls::mend`] corrects the pixels near one.
//!
//! A wall is a pinned pixel whose flow does not lead into a free neighbour. The other pinned pixels are inlets, and give
//! their colour to what leaves them.

use super::super::grid::Grid;
use super::super::{Border, Size};
use super::boundary::Pins;
use super::layout::Layout;

/// A path is followed for at most this many steps, which bounds the cost of a very fast flow.
const MAX_TRACE_STEPS: usize = 256;

#[derive(Debug)]
pub(super) struct Walls {
    layout: Layout,
    /// The number of king's moves from each pixel to the nearest wall, up to 255.
    distances: Vec<u8>,
}

impl Walls {
    /// Returns `None` if there are none.
    pub fn new(size: Size, border: Border, Pins { pin, written }: Pins) -> Option<Self> {
        if pin.values().iter().all(|&pin| pin < 1.0) {
            return None;
        }
        let mut walls = Self { layout: Layout::new(size, 1.0, border), distances: Vec::new() };
        let feeds = |pixel: usize, axis: usize| {
            let (flow, mut next) =
                (written[axis].at(pixel), [pixel % size.width, pixel / size.width].map(|at| at as isize));
            next[axis] += if flow > 0.0 { 1 } else { -1 };
            flow != 0.0 && walls.layout.locate(size, next).is_some_and(|next| pin.at(next) < 1.0)
        };
        let is_wall = |pixel: usize| pin.at(pixel) >= 1.0 && !feeds(pixel, 0) && !feeds(pixel, 1);
        walls.distances = (0..size.pixels()).map(|pixel| if is_wall(pixel) { 0 } else { u8::MAX }).collect();
        // This is the two-pass transform of Rosenfeld and Pfaltz 1966. A second round takes distances across the seams.
        for _ in 0..1 + usize::from(walls.layout.wraps()) {
            (0..size.height).for_each(|y| walls.spread_into_row(y, -1));
            (0..size.height).rev().for_each(|y| walls.spread_into_row(y, 1));
        }
        walls.distances.contains(&0).then_some(walls)
    }

    /// Lowers a row's distances by those of the row on one side of it, and by those along the row on that side.
    fn spread_into_row(&mut self, y: usize, side: isize) {
        let (size, wraps) = (self.layout.pixels, self.layout.wraps());
        let beyond = |row: &[u8]| if wraps { [row[row.len() - 1], row[0]] } else { [u8::MAX; 2] };
        if let Some(start) = self.layout.locate(size, [0, y as isize + side]) {
            let other = &self.distances[start..start + size.width];
            let other = [&beyond(other)[..1], other, &beyond(other)[1..]].concat();
            for (distance, near) in self.distances[size.row(y)].iter_mut().zip(other.windows(3)) {
                *distance = (*distance).min(near[0].min(near[1]).min(near[2]).saturating_add(1));
            }
        }
        let row = &mut self.distances[size.row(y)];
        let [before, after] = beyond(row);
        let spread = |last: u8, distance: &mut u8| {
            *distance = (*distance).min(last.saturating_add(1));
            *distance
        };
        if side < 0 {
            row.iter_mut().fold(before, spread)
        } else {
            row.iter_mut().rfold(after, spread)
        };
    }

    /// Returns the index of a pixel, which wraps round or stops at the edge.
    fn pixel(&self, at: [isize; 2]) -> [isize; 2] {
        [0, 1].map(|axis| match (at[axis], self.layout.pixels.sides()[axis] as isize) {
            (at, count) if (0..count).contains(&at) => at,
            (at, count) if self.layout.wraps() => at.rem_euclid(count),
            (at, count) => at.clamp(0, count - 1),
        })
    }

    fn distance(&self, at: [isize; 2]) -> u8 {
        let [x, y] = self.pixel(at);
        self.distances[y as usize * self.layout.pixels.width + x as usize]
    }

    /// Whether a move to a pixel at most one king's move away ends in a wall, or squeezes between two.
    fn blocks(&self, from: [isize; 2], to: [isize; 2]) -> bool {
        self.distance(to) == 0 || (self.distance([from[0], to[1]]) == 0 && self.distance([to[0], from[1]]) == 0)
    }

    /// Follows an offset from a pixel until it meets a wall. Returns the end, unless that is clear of all walls.
    fn trace(&self, start: [f32; 2], offset: [f32; 2]) -> Option<[f32; 2]> {
        let nearest = |at: [f32; 2]| at.map(|at| (at + 0.5).floor() as i32 as isize);
        let (length, mut travelled, mut at) = (offset[0].abs().max(offset[1].abs()), 0.0, start);
        for _ in 0..MAX_TRACE_STEPS {
            let distance = self.distance(nearest(at));
            if travelled >= length {
                return (distance <= 1).then_some(at);
            }
            travelled = (travelled + f32::from(distance.saturating_sub(1)).max(0.5)).min(length);
            let next = [0, 1].map(|axis| start[axis] + offset[axis] * (travelled / length));
            if distance <= 1 && self.blocks(nearest(at), nearest(next)) {
                break;
            }
            at = next;
        }
        Some(at)
    }

    /// Reads anew those pixels of a row whose departure points are near a wall or beyond one. They blend only the
    /// pixels on their own side of it.
    pub fn mend(&self, y: usize, offsets: [&[f32]; 2], sources: &[&Grid], results: &mut [&mut [f32]]) {
        let distances = &self.distances[self.layout.pixels.row(y)];
        let reach = offsets.map(|row| row.iter().fold(0, |most, offset| most.max(offset.abs().to_bits())));
        let reach = (f32::from_bits(reach[0].max(reach[1])) + 2.0) as u8;
        if distances.iter().min().is_some_and(|&least| least > reach) {
            return;
        }
        for (x, _) in distances.iter().enumerate().filter(|&(_, &distance)| distance > 0 && distance <= reach) {
            let Some(end) = self.trace([x as f32, y as f32], offsets.map(|row| row[x])) else { continue };
            let (corner, home) = (end.map(f32::floor), end.map(|at| (at + 0.5).floor() as i32 as isize));
            let taps = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|step: [isize; 2]| {
                let pixel = [0, 1].map(|axis| corner[axis] as i32 as isize + step[axis]);
                let [across, down] = [0, 1].map(|axis| 1.0 - (end[axis] - corner[axis] - step[axis] as f32).abs());
                (sources[0].index(self.pixel(pixel)), if self.blocks(home, pixel) { 0.0 } else { across * down })
            });
            let total: f32 = taps.iter().map(|(_, weight)| weight).sum();
            for (source, result) in sources.iter().zip(results.iter_mut()) {
                // Summing differences keeps a uniform area exactly uniform.
                let own = source.values[source.index(self.pixel(home))];
                let change: f32 = taps.iter().map(|&(place, weight)| (source.values[place] - own) * weight).sum();
                result[x] = own + change / total;
            }
        }
    }
}
