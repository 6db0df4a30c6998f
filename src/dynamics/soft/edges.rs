//! The springs along the edges of a soft volume.
//!
//! An edge of length l, rest length L and direction n pulls with (k·(l − L) + c·l′)·n. Edges are taken in runs in which
//! both ends count up by one, so that a regular lattice is read and written as whole vectors. Each thread sums the
//! forces on a band of vertices, in the same order as one thread would.

use super::swarm::Member;
use super::vectors::{Band, Vectors};
use crate::math::both;
use crate::simd::level;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};
use std::ops::Range;

const RUN: usize = 128;

/// What a sum of forces is to hold.
#[derive(Clone, Copy)]
pub enum Terms {
    /// The elastic forces, and the damping of the speeds.
    All,
    Elastic,
    /// The part of an implicit step's forces that is linear in the speeds: the damping, and how the elastic forces change
    /// in `lag` seconds. An edge that turns is taken to bear at most `load`, or what the stiffness `firm` would give.
    Linear {
        lag: f64,
        load: f64,
        firm: f64,
    },
}

struct Run {
    ends: [usize; 2],
    /// Its first edge, and how many.
    first: usize,
    count: usize,
}

pub struct Edges {
    /// By their lowest vertex, so that one sweep over the vertices serves all while those are in the cache.
    runs: Vec<Run>,
    /// The same for the edges that are in no run of eight or more.
    loose: Vec<Run>,
    pub stiffness: Vec<f64>,
    pub damping: Vec<f64>,
    pub lengths: Vec<f64>,
    is_damped: bool,
    /// Whether all have the same spring, which spares reading it.
    pub is_even: bool,
    vertices: Range<usize>,
}

const ELASTIC: u8 = 0;
const DAMPED: u8 = 1;
const LINEAR: u8 = 2;

type Three<S> = [f64x8<S>; 3];

/// On the first ends of eight edges, from which `apart` and `parting` lead to the second.
#[inline(always)]
fn pull<S: Simd, const KIND: u8>(
    [x, y, z]: Three<S>,
    parting: Three<S>,
    [k, c, rest]: Three<S>,
    [lag, load, firm]: [f64; 3],
) -> Three<S> {
    let length = (x * x + y * y + (z * z + 1e-200)).sqrt();
    let (inverse, stretch) = (f64x8::splat(x.simd, 1.0) / length, length - rest);
    let rate = (x * parting[0] + y * parting[1] + z * parting[2]) * inverse;
    if KIND == LINEAR {
        let turning = (k * stretch).min((stretch * firm).max(load)).max(0.0) * lag * inverse;
        let along = (c + k * lag - turning) * rate * inverse;
        return [x * along + parting[0] * turning, y * along + parting[1] * turning, z * along + parting[2] * turning];
    }
    let along = if KIND == DAMPED { (k * stretch + c * rate) * inverse } else { k * stretch / length };
    [x * along, y * along, z * along]
}

/// Three arrays, each cut to the same part.
#[derive(Clone, Copy)]
struct Slices<'a>([&'a [f64]; 3]);

impl<'a> Slices<'a> {
    #[inline(always)]
    fn of(Vectors([x, y, z]): &'a Vectors, start: usize, count: usize) -> Self {
        Self([&x[start..][..count], &y[start..][..count], &z[start..][..count]])
    }

    #[inline(always)]
    fn load<S: Simd>(self, simd: S, at: usize) -> Three<S> {
        let [x, y, z] = self.0;
        [
            f64x8::from_slice(simd, &x[at..at + 8]),
            f64x8::from_slice(simd, &y[at..at + 8]),
            f64x8::from_slice(simd, &z[at..at + 8]),
        ]
    }
}

#[inline(always)]
fn difference<S: Simd>(from: Three<S>, to: Three<S>) -> Three<S> {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

impl Run {
    fn lowest(&self) -> usize {
        self.ends[0].min(self.ends[1])
    }

    fn reaches(&self, vertex: usize) -> bool {
        self.ends[0].max(self.ends[1]) + self.count > vertex
    }
}

impl Edges {
    /// `rod` is the spring for a strand that has none.
    pub fn new(member: &Member, rod: [f64; 2]) -> Self {
        let (vertices, edges) = (member.vertices, &member.vertices.lattice.edges);
        let mut runs: Vec<Run> = Vec::new();
        for (first, edge) in edges.iter().enumerate() {
            let ends = both(*edge, |end| member.range.start + end as usize);
            match runs.last_mut() {
                Some(run) if run.count < RUN && both(run.ends, |end| end + run.count) == ends => run.count += 1,
                _ => runs.push(Run { ends, first, count: 1 }),
            }
        }
        let singles = |Run { ends, first, count }| {
            (0..count).map(move |i| Run { ends: both(ends, |end| end + i), first: first + i, count: 1 })
        };
        let mut loose: Vec<Run> = runs.extract_if(.., |run| run.count < 8).flat_map(singles).collect();
        [&mut runs, &mut loose].into_iter().for_each(|runs| runs.sort_by_key(Run::lowest));

        let spring = |(index, &ends): (usize, &[u32; 2])| {
            if vertices.is_torn(index) { (0.0, 0.0) } else { vertices.spring_between(ends).unwrap_or(rod).into() }
        };
        let (stiffness, damping): (Vec<f64>, Vec<f64>) = edges.iter().enumerate().map(spring).unzip();
        let lengths = edges.iter().map(|&ends| vertices.rest_length(ends)).collect();
        let is_even = [&stiffness, &damping].iter().all(|values| values.iter().all(|&value| value == values[0]));
        let is_damped = damping.iter().any(|&c| c > 0.0);
        Self { runs, loose, stiffness, damping, lengths, is_damped, is_even, vertices: member.range.clone() }
    }

    pub fn add_forces(&self, terms: Terms, places: &Vectors, speeds: &Vectors, forces: &mut Vectors) {
        forces.in_bands(self.vertices.clone(), |mut band| {
            let (state, band) = ([places, speeds], &mut band);
            dispatch!(level(), simd => match terms {
                Terms::All if self.is_damped => self.sum::<_, DAMPED>(simd, [0.0; 3], state, band),
                Terms::All | Terms::Elastic => self.sum::<_, ELASTIC>(simd, [0.0; 3], state, band),
                Terms::Linear { lag, load, firm } => self.sum::<_, LINEAR>(simd, [lag, load, firm], state, band),
            });
        });
    }

    #[inline(always)]
    fn sum<S: Simd, const KIND: u8>(
        &self,
        simd: S,
        implicit: [f64; 3],
        [places, speeds]: [&Vectors; 2],
        band: &mut Band,
    ) {
        let (mut pulls, Range { start, end }) = ([[0.0; RUN]; 3], band.range.clone());
        for &Run { ends: [a, b], first, count } in
            self.runs.iter().filter(|run| run.lowest() < end && run.reaches(start))
        {
            let (count, spring) = (count.clamp(8, RUN), if self.is_even { 0 } else { first });
            let (from, to) = (Slices::of(places, a, count), Slices::of(places, b, count));
            let (slow, fast) = (Slices::of(speeds, a, count), Slices::of(speeds, b, count));
            let springs = Slices([
                &self.stiffness[spring..][..count],
                &self.damping[spring..][..count],
                &self.lengths[first..][..count],
            ]);
            for eight in 0..count.div_ceil(8) {
                // The last eight may overlap those before.
                let at = (8 * eight).min(count - 8);
                let apart = difference(from.load(simd, at), to.load(simd, at));
                let parting =
                    if KIND == ELASTIC { apart } else { difference(slow.load(simd, at), fast.load(simd, at)) };
                let found = pull::<S, KIND>(apart, parting, springs.load(simd, at), implicit);
                for axis in 0..3 {
                    found[axis].store_slice(&mut pulls[axis][at..at + 8]);
                }
            }
            // Where the vertices of one end lie in the band, and how many of them come before it.
            let within = |first: usize| {
                (
                    first.clamp(start, end) - start..(first + count).clamp(start, end) - start,
                    start.saturating_sub(first).min(count),
                )
            };
            let ((of_a, skip_a), (of_b, skip_b)) = (within(a), within(b));
            for (forces, pulls) in band.axes.iter_mut().zip(&pulls) {
                forces[of_a.clone()].iter_mut().zip(&pulls[skip_a..]).for_each(|(force, pull)| *force += pull);
                forces[of_b.clone()].iter_mut().zip(&pulls[skip_b..]).for_each(|(force, pull)| *force -= pull);
            }
        }
        for edges in
            self.loose.chunks(8).filter(|edges| edges[0].lowest() < end && edges.iter().any(|edge| edge.reaches(start)))
        {
            self.add_loose::<S, KIND>(simd, edges, implicit, [places, speeds], band);
        }
    }

    #[inline(always)]
    fn add_loose<S: Simd, const KIND: u8>(
        &self,
        simd: S,
        edges: &[Run],
        implicit: [f64; 3],
        [places, speeds]: [&Vectors; 2],
        band: &mut Band,
    ) {
        let [mut apart, mut parting, mut springs] = [[[0.0; 8]; 3]; 3];
        for (lane, &Run { ends: [a, b], first, .. }) in edges.iter().enumerate().take(8) {
            for axis in 0..3 {
                apart[axis][lane] = places.0[axis][b] - places.0[axis][a];
                parting[axis][lane] = if KIND == ELASTIC { 0.0 } else { speeds.0[axis][b] - speeds.0[axis][a] };
            }
            (springs[0][lane], springs[1][lane], springs[2][lane]) =
                (self.stiffness[first], self.damping[first], self.lengths[first]);
        }
        let [apart, parting, springs] = [&apart, &parting, &springs].map(
            #[inline(always)]
            |[x, y, z]| Slices([x, y, z]),
        );
        let found = pull::<S, KIND>(apart.load(simd, 0), parting.load(simd, 0), springs.load(simd, 0), implicit);
        for (forces, pulls) in band.axes.iter_mut().zip(found) {
            for (Run { ends: [a, b], .. }, pull) in edges.iter().zip(pulls.to_array()) {
                forces.get_mut(a.wrapping_sub(band.range.start)).into_iter().for_each(|force| *force += pull);
                forces.get_mut(b.wrapping_sub(band.range.start)).into_iter().for_each(|force| *force -= pull);
            }
        }
    }
}
