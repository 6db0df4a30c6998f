//! [`Vec3Array`] holds a vector for each vertex as a structure of arrays, which suits SIMD. [`VertexBand`] and
//! [`StateSpan`] are the parts of such arrays that one thread may change.

use super::tuning;
use crate::base::math::Vec3;
use crate::base::simd::vectorized;
use crate::geometry::Aabb;
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Vec3Array(pub [Vec<f64>; 3]);

/// The part of some arrays that one thread may change.
pub struct VertexBand<'a, const N: usize = 3> {
    pub range: Range<usize>,
    pub axes: [&'a mut [f64]; N],
}

impl<'a, const N: usize> VertexBand<'a, N> {
    /// Divides a range of the arrays among the threads. The result of `work` must not depend on where the range is cut.
    pub fn for_each(arrays: [&'a mut Vec<f64>; N], range: Range<usize>, work: impl Fn(VertexBand<N>) + Sync) {
        let parts = rayon::current_num_threads().min(range.len() / tuning::MIN_BAND_VERTICES);
        Self { axes: arrays.map(|array| &mut array[range.clone()]), range }.split_among(parts, &work);
    }

    fn split_among(mut self, parts: usize, work: &(impl Fn(VertexBand<N>) + Sync)) {
        if parts < 2 {
            return work(self);
        }
        let (Range { start, end }, first_parts) = (self.range, parts / 2);
        let cut = (end - start) * first_parts / parts;
        let axes = self.axes.each_mut().map(|axis| axis.split_off_mut(..cut).unwrap_or_default());
        let (first, second) =
            (Self { range: start..start + cut, axes }, Self { range: start + cut..end, axes: self.axes });
        rayon::join(|| first.split_among(first_parts, work), || second.split_among(parts - first_parts, work));
    }
}

impl Vec3Array {
    pub fn zeros(count: usize) -> Self {
        Self([(); 3].map(|()| vec![0.0; count]))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Vec3 {
        Vec3::new(self.0[0][index], self.0[1][index], self.0[2][index])
    }

    #[inline(always)]
    pub fn iter(&self, range: Range<usize>) -> impl Iterator<Item = Vec3> {
        let [xs, ys, zs] = self.0.each_ref().map(|axis| &axis[range.clone()]);
        xs.iter().zip(ys).zip(zs).map(|((&x, &y), &z)| Vec3::new(x, y, z))
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, vector: Vec3) {
        (self.0[0][index], self.0[1][index], self.0[2][index]) = (vector.x, vector.y, vector.z);
    }

    #[inline(always)]
    pub fn add(&mut self, index: usize, vector: Vec3) {
        self.set(index, self.get(index) + vector);
    }

    pub fn in_bands(&mut self, range: Range<usize>, work: impl Fn(VertexBand) + Sync) {
        VertexBand::for_each(self.0.each_mut(), range, work);
    }

    pub fn clear(&mut self) {
        self.in_bands(0..self.0[0].len(), |band| band.axes.into_iter().for_each(|axis| axis.fill(0.0)));
    }

    /// Adds `other` times `factor`.
    pub fn add_scaled(&mut self, other: &Self, factor: f64) {
        self.in_bands(0..self.0[0].len().min(other.0[0].len()), |VertexBand { range, axes }| {
            vectorized(
                #[inline(always)]
                || {
                    for (own, other) in axes.into_iter().zip(&other.0) {
                        own.iter_mut().zip(&other[range.clone()]).for_each(|(own, other)| *own += other * factor);
                    }
                },
            );
        });
    }

    pub fn aabb(&self) -> Aabb {
        let ends = self.0.each_ref().map(|axis| {
            let (mut ends, (chunks, rest)) = ([[f64::INFINITY; 8], [f64::NEG_INFINITY; 8]], axis.as_chunks::<8>());
            let mut widen = |lane: usize, x: f64| {
                ends[0][lane] = if x < ends[0][lane] { x } else { ends[0][lane] };
                ends[1][lane] = if x > ends[1][lane] { x } else { ends[1][lane] };
            };
            chunks.iter().for_each(|chunk| (0..8).for_each(|lane| widen(lane, chunk[lane])));
            rest.iter().for_each(|&x| widen(0, x));
            [ends[0].into_iter().fold(f64::INFINITY, f64::min), ends[1].into_iter().fold(f64::NEG_INFINITY, f64::max)]
        });
        Aabb { min: ends.map(|axis| axis[0]).into(), max: ends.map(|axis| axis[1]).into() }
    }
}

/// A range of positions and velocities that one thread may change. It takes the same indices as the whole arrays.
pub struct StateSpan<'a> {
    first: usize,
    positions: [&'a mut [f64]; 3],
    velocities: [&'a mut [f64]; 3],
}

/// Cuts a range into pieces of at most `size`.
pub fn split_range(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// Borrows a span for each range. The ranges must be in ascending order and must not overlap.
pub fn split_spans<'a>(
    positions: &'a mut Vec3Array,
    velocities: &'a mut Vec3Array,
    ranges: impl Iterator<Item = Range<usize>>,
) -> Vec<StateSpan<'a>> {
    let (mut remainders, mut passed) = ([positions, velocities].map(|all| all.0.each_mut().map(Vec::as_mut_slice)), 0);
    let cut = |range: Range<usize>| {
        let skipped = range.start - std::mem::replace(&mut passed, range.end);
        let [positions, velocities] = remainders.each_mut().map(|axes| {
            axes.each_mut().map(|rest| {
                let part;
                (part, *rest) = std::mem::take(rest)[skipped..].split_at_mut(range.len());
                part
            })
        });
        StateSpan { first: range.start, positions, velocities }
    };
    ranges.map(cut).collect()
}

impl StateSpan<'_> {
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.positions[0].len()
    }

    /// Returns the position and the velocity of a vertex.
    #[inline(always)]
    pub fn state(&self, index: usize) -> [Vec3; 2] {
        let (Self { positions, velocities, .. }, at) = (self, index - self.first);
        [
            Vec3::new(positions[0][at], positions[1][at], positions[2][at]),
            Vec3::new(velocities[0][at], velocities[1][at], velocities[2][at]),
        ]
    }

    #[inline(always)]
    pub fn set_position(&mut self, index: usize, position: Vec3) {
        let at = index - self.first;
        (self.positions[0][at], self.positions[1][at], self.positions[2][at]) = (position.x, position.y, position.z);
    }

    #[inline(always)]
    pub fn set_velocity(&mut self, index: usize, velocity: Vec3) {
        let at = index - self.first;
        (self.velocities[0][at], self.velocities[1][at], self.velocities[2][at]) = (velocity.x, velocity.y, velocity.z);
    }
}
