//! A vector for each vertex, as one array for each component.

use crate::geometry::Extent;
use crate::math::Vec3;
use crate::simd::vectorised;
use std::ops::Range;

/// A thread takes at least so many vertices.
const LEAST_BAND: usize = 2048;

#[derive(Clone, Default)]
pub struct Vectors(pub [Vec<f64>; 3]);

/// The part of some arrays that one thread may change.
pub struct Band<'a, const N: usize = 3> {
    pub range: Range<usize>,
    pub axes: [&'a mut [f64]; N],
}

impl<'a, const N: usize> Band<'a, N> {
    /// Shares out a range of the arrays among the threads. `work` must give the same however that is cut.
    pub fn for_each(arrays: [&'a mut Vec<f64>; N], range: Range<usize>, work: impl Fn(Band<N>) + Sync) {
        let parts = rayon::current_num_threads().min(range.len() / LEAST_BAND);
        Self { axes: arrays.map(|array| &mut array[range.clone()]), range }.share(parts, &work);
    }

    fn share(mut self, parts: usize, work: &(impl Fn(Band<N>) + Sync)) {
        if parts < 2 {
            return work(self);
        }
        let (Range { start, end }, first_parts) = (self.range, parts / 2);
        let cut = (end - start) * first_parts / parts;
        let axes = self.axes.each_mut().map(|axis| axis.split_off_mut(..cut).unwrap_or_default());
        let (first, second) =
            (Self { range: start..start + cut, axes }, Self { range: start + cut..end, axes: self.axes });
        rayon::join(|| first.share(first_parts, work), || second.share(parts - first_parts, work));
    }
}

impl Vectors {
    pub fn zeros(count: usize) -> Self {
        Self([(); 3].map(|()| vec![0.0; count]))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Vec3 {
        Vec3::new(self.0[0][index], self.0[1][index], self.0[2][index])
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, vector: Vec3) {
        (self.0[0][index], self.0[1][index], self.0[2][index]) = (vector.x, vector.y, vector.z);
    }

    #[inline(always)]
    pub fn add(&mut self, index: usize, vector: Vec3) {
        self.set(index, self.get(index) + vector);
    }

    pub fn in_bands(&mut self, range: Range<usize>, work: impl Fn(Band) + Sync) {
        Band::for_each(self.0.each_mut(), range, work);
    }

    pub fn clear(&mut self) {
        self.in_bands(0..self.0[0].len(), |band| band.axes.into_iter().for_each(|axis| axis.fill(0.0)));
    }

    /// self += other·factor
    pub fn add_scaled(&mut self, other: &Self, factor: f64) {
        self.in_bands(0..self.0[0].len().min(other.0[0].len()), |Band { range, axes }| {
            vectorised(
                #[inline(always)]
                || {
                    for (own, other) in axes.into_iter().zip(&other.0) {
                        own.iter_mut().zip(&other[range.clone()]).for_each(|(own, other)| *own += other * factor);
                    }
                },
            );
        });
    }

    pub fn extent(&self) -> Extent {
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
        Extent { low: ends.map(|axis| axis[0]).into(), high: ends.map(|axis| axis[1]).into() }
    }
}

/// A run of places and speeds that one thread may change. It is indexed like the whole.
pub struct Span<'a> {
    first: usize,
    places: [&'a mut [f64]; 3],
    speeds: [&'a mut [f64]; 3],
}

pub fn parts(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(size).map(move |start| start..range.end.min(start + size))
}

/// The ranges are in order, and apart.
pub fn spans<'a>(
    places: &'a mut Vectors,
    speeds: &'a mut Vectors,
    ranges: impl Iterator<Item = Range<usize>>,
) -> Vec<Span<'a>> {
    let (mut rests, mut passed) = ([places, speeds].map(|all| all.0.each_mut().map(Vec::as_mut_slice)), 0);
    let cut = |range: Range<usize>| {
        let skipped = range.start - std::mem::replace(&mut passed, range.end);
        let [places, speeds] = rests.each_mut().map(|axes| {
            axes.each_mut().map(|rest| {
                let part;
                (part, *rest) = std::mem::take(rest)[skipped..].split_at_mut(range.len());
                part
            })
        });
        Span { first: range.start, places, speeds }
    };
    ranges.map(cut).collect()
}

impl Span<'_> {
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.places[0].len()
    }

    #[inline(always)]
    pub fn state(&self, index: usize) -> [Vec3; 2] {
        let (Self { places, speeds, .. }, at) = (self, index - self.first);
        [Vec3::new(places[0][at], places[1][at], places[2][at]), Vec3::new(speeds[0][at], speeds[1][at], speeds[2][at])]
    }

    #[inline(always)]
    pub fn set_place(&mut self, index: usize, place: Vec3) {
        let at = index - self.first;
        (self.places[0][at], self.places[1][at], self.places[2][at]) = (place.x, place.y, place.z);
    }

    #[inline(always)]
    pub fn set_speed(&mut self, index: usize, speed: Vec3) {
        let at = index - self.first;
        (self.speeds[0][at], self.speeds[1][at], self.speeds[2][at]) = (speed.x, speed.y, speed.z);
    }
}
