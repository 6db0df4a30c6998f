//! The springs along the edges of a soft volume.
//!
//! An edge of length l, rest length L and direction n pulls with (k·(l − L) + c·l′)·n. Edges are taken in runs in which
//! both ends count up by one, so that a regular lattice is read and written as whole vectors. Each thread sums the
//! forces on a band of vertices, in the same order as one thread would.

use super::swarm::Member;
use super::vectors::{Band, Vectors};
use crate::math::Vec3;
use crate::simd::vectorised;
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
    runs: Vec<Run>,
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

/// On the first end, from which `apart` and `parting` lead to the second.
#[inline(always)]
fn pull<const KIND: u8>(
    apart: [f64; 3],
    parting: [f64; 3],
    [k, c, rest]: [f64; 3],
    [lag, load, firm]: [f64; 3],
) -> [f64; 3] {
    let length = (apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + 1e-200).sqrt();
    let (inverse, stretch) = (1.0 / length, length - rest);
    let rate = (apart[0] * parting[0] + apart[1] * parting[1] + apart[2] * parting[2]) * inverse;
    if KIND == LINEAR {
        let turning = lag * (k * stretch).min(load.max(firm * stretch)).max(0.0) * inverse;
        let along = (c + lag * k - turning) * rate * inverse;
        return [
            apart[0] * along + parting[0] * turning,
            apart[1] * along + parting[1] * turning,
            apart[2] * along + parting[2] * turning,
        ];
    }
    let along = if KIND == DAMPED { k * stretch + c * rate } else { k * stretch } * inverse;
    [apart[0] * along, apart[1] * along, apart[2] * along]
}

/// What the edges of one run read.
struct Inputs<'a> {
    from: [&'a [f64]; 3],
    to: [&'a [f64]; 3],
    slow: [&'a [f64]; 3],
    fast: [&'a [f64]; 3],
    springs: [&'a [f64]; 3],
    implicit: [f64; 3],
}

impl Inputs<'_> {
    #[inline(always)]
    fn pull<const KIND: u8>(&self, i: usize) -> [f64; 3] {
        let Self { from, to, slow, fast, springs: [k, c, rest], implicit } = self;
        let apart = [to[0][i] - from[0][i], to[1][i] - from[1][i], to[2][i] - from[2][i]];
        let parting = [fast[0][i] - slow[0][i], fast[1][i] - slow[1][i], fast[2][i] - slow[2][i]];
        pull::<KIND>(apart, parting, [k[i], c[i], rest[i]], *implicit)
    }

    /// The forces on the two ends are separate parameters, from which the compiler knows that they do not overlap.
    #[inline(always)]
    fn add_to<const KIND: u8>(
        &self,
        ax: &mut [f64],
        ay: &mut [f64],
        az: &mut [f64],
        bx: &mut [f64],
        by: &mut [f64],
        bz: &mut [f64],
    ) {
        let count = self.from[0].len();
        let (ax, ay, az) = (&mut ax[..count], &mut ay[..count], &mut az[..count]);
        let (bx, by, bz) = (&mut bx[..count], &mut by[..count], &mut bz[..count]);
        for i in 0..count {
            let [x, y, z] = self.pull::<KIND>(i);
            (ax[i], ay[i], az[i]) = (ax[i] + x, ay[i] + y, az[i] + z);
            (bx[i], by[i], bz[i]) = (bx[i] - x, by[i] - y, bz[i] - z);
        }
    }
}

impl Edges {
    /// `rod` is the spring for a strand that has none.
    pub fn new(member: &Member, rod: [f64; 2]) -> Self {
        let (vertices, edges) = (member.vertices, &member.vertices.lattice.edges);
        let mut runs: Vec<Run> = Vec::new();
        for (first, edge) in edges.iter().enumerate() {
            let ends = edge.map(|end| member.range.start + end as usize);
            // A run whose two ends share no vertex is the quickest to sum.
            let longest =
                Some(ends[0].abs_diff(ends[1])).filter(|&apart| apart >= 16).map_or(RUN, |apart| apart.min(RUN));
            match runs.last_mut() {
                Some(run) if run.count < longest && run.ends.map(|end| end + run.count) == ends => run.count += 1,
                _ => runs.push(Run { ends, first, count: 1 }),
            }
        }
        let spring = |(index, &ends): (usize, &[u32; 2])| {
            if vertices.is_torn(index) { (0.0, 0.0) } else { vertices.spring_between(ends).unwrap_or(rod).into() }
        };
        let (stiffness, damping): (Vec<f64>, Vec<f64>) = edges.iter().enumerate().map(spring).unzip();
        let lengths = edges.iter().map(|&ends| vertices.rest_length(ends)).collect();
        // One sweep over the vertices then serves all edges, while those are in the cache.
        runs.sort_by_key(|run| run.ends[0].min(run.ends[1]));
        let is_even = [&stiffness, &damping].iter().all(|values| values.iter().all(|&value| value == values[0]));
        let is_damped = damping.iter().any(|&c| c > 0.0);
        Self { runs, stiffness, damping, lengths, is_damped, is_even, vertices: member.range.clone() }
    }

    pub fn add_forces(&self, terms: Terms, places: &Vectors, speeds: &Vectors, forces: &mut Vectors) {
        forces.in_bands(self.vertices.clone(), |band| {
            vectorised(
                #[inline(always)]
                || match terms {
                    Terms::All if self.is_damped => self.sum::<DAMPED>([0.0; 3], places, speeds, band),
                    Terms::All | Terms::Elastic => self.sum::<ELASTIC>([0.0; 3], places, speeds, band),
                    Terms::Linear { lag, load, firm } => self.sum::<LINEAR>([lag, load, firm], places, speeds, band),
                },
            );
        });
    }

    #[inline(always)]
    fn sum<const KIND: u8>(&self, implicit: [f64; 3], places: &Vectors, speeds: &Vectors, mut band: Band) {
        #[inline(always)]
        fn run(Vectors([x, y, z]): &Vectors, start: usize, count: usize) -> [&[f64]; 3] {
            [&x[start..][..count], &y[start..][..count], &z[start..][..count]]
        }
        let (mut pulls, Range { start, end }) = ([[0.0; RUN]; 3], band.range);
        for &Run { ends: [a, b], first, count } in self.runs.iter().take_while(|run| run.ends[0].min(run.ends[1]) < end)
        {
            if a.max(b) + count <= start {
                continue;
            }
            if count < 4 {
                for i in 0..count {
                    let parting = if KIND == ELASTIC { Vec3::zeros() } else { speeds.get(b + i) - speeds.get(a + i) };
                    let spring = [self.stiffness[first + i], self.damping[first + i], self.lengths[first + i]];
                    let force =
                        pull::<KIND>((places.get(b + i) - places.get(a + i)).into(), parting.into(), spring, implicit);
                    for (forces, force) in band.axes.iter_mut().zip(force) {
                        forces.get_mut((a + i).wrapping_sub(start)).into_iter().for_each(|sum| *sum += force);
                        forces.get_mut((b + i).wrapping_sub(start)).into_iter().for_each(|sum| *sum -= force);
                    }
                }
                continue;
            }
            let (count, spring) = (count.min(RUN), if self.is_even { 0 } else { first });
            let (from, to, slow, fast) =
                (run(places, a, count), run(places, b, count), run(speeds, a, count), run(speeds, b, count));
            let (k, c, rest) =
                (&self.stiffness[spring..][..count], &self.damping[spring..][..count], &self.lengths[first..][..count]);
            let [x, y, z] = &mut band.axes;
            let ranges =
                crate::math::both([a, b], |first| first.wrapping_sub(start)..(first + count).wrapping_sub(start));
            let inputs = Inputs { from, to, slow, fast, springs: [k, c, rest], implicit };
            if let (Ok([ax, bx]), Ok([ay, by]), Ok([az, bz])) =
                (x.get_disjoint_mut(ranges.clone()), y.get_disjoint_mut(ranges.clone()), z.get_disjoint_mut(ranges))
            {
                inputs.add_to::<KIND>(ax, ay, az, bx, by, bz);
                continue;
            }
            for i in 0..count {
                [pulls[0][i], pulls[1][i], pulls[2][i]] = inputs.pull::<KIND>(i);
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
    }
}
