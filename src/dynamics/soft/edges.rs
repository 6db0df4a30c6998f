//! The springs along the edges of a soft volume.
//!
//! An edge of length l, rest length L and direction n pulls with (k·(l − L) + c·l′)·n. Edges are taken in runs in which
//! both ends count up by one, so that a regular lattice is read and written as whole vectors.

use super::swarm::{Member, Vectors};
use crate::math::Vec3;
use crate::simd::vectorised;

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

impl Edges {
    /// `rod` is the spring for a strand that has none.
    pub fn new(member: &Member, rod: [f64; 2]) -> Self {
        let (vertices, edges) = (member.vertices, &member.vertices.lattice.edges);
        let mut runs: Vec<Run> = Vec::new();
        for (first, edge) in edges.iter().enumerate() {
            let ends = edge.map(|end| member.range.start + end as usize);
            match runs.last_mut() {
                Some(run) if run.count < RUN && run.ends.map(|end| end + run.count) == ends => run.count += 1,
                _ => runs.push(Run { ends, first, count: 1 }),
            }
        }
        let spring = |(index, &ends): (usize, &[u32; 2])| {
            if vertices.is_torn(index) { (0.0, 0.0) } else { vertices.spring_between(ends).unwrap_or(rod).into() }
        };
        let (stiffness, damping): (Vec<f64>, Vec<f64>) = edges.iter().enumerate().map(spring).unzip();
        let lengths = edges.iter().map(|&ends| vertices.rest_length(ends)).collect();
        Self { runs, stiffness, is_damped: damping.iter().any(|&c| c > 0.0), damping, lengths }
    }

    pub fn add_forces(&self, terms: Terms, places: &Vectors, speeds: &Vectors, forces: &mut Vectors) {
        vectorised(
            #[inline(always)]
            || match terms {
                Terms::All if self.is_damped => self.sum::<DAMPED>([0.0; 3], places, speeds, forces),
                Terms::All | Terms::Elastic => self.sum::<ELASTIC>([0.0; 3], places, speeds, forces),
                Terms::Linear { lag, load, firm } => self.sum::<LINEAR>([lag, load, firm], places, speeds, forces),
            },
        );
    }

    #[inline(always)]
    fn sum<const KIND: u8>(&self, implicit: [f64; 3], places: &Vectors, speeds: &Vectors, forces: &mut Vectors) {
        let mut pulls = [[0.0; RUN]; 3];
        for &Run { ends: [a, b], first, count } in &self.runs {
            if count < 4 {
                for i in 0..count {
                    let parting = if KIND == ELASTIC { Vec3::zeros() } else { speeds.get(b + i) - speeds.get(a + i) };
                    let spring = [self.stiffness[first + i], self.damping[first + i], self.lengths[first + i]];
                    let force = Vec3::from(pull::<KIND>(
                        (places.get(b + i) - places.get(a + i)).into(),
                        parting.into(),
                        spring,
                        implicit,
                    ));
                    forces.add(a + i, force);
                    forces.add(b + i, -force);
                }
                continue;
            }
            #[inline(always)]
            fn run(Vectors([x, y, z]): &Vectors, start: usize, count: usize) -> [&[f64]; 3] {
                [&x[start..][..count], &y[start..][..count], &z[start..][..count]]
            }
            let count = count.min(RUN);
            let (from, to, slow, fast) =
                (run(places, a, count), run(places, b, count), run(speeds, a, count), run(speeds, b, count));
            let (k, c, rest) =
                (&self.stiffness[first..][..count], &self.damping[first..][..count], &self.lengths[first..][..count]);
            for i in 0..count {
                let apart = [to[0][i] - from[0][i], to[1][i] - from[1][i], to[2][i] - from[2][i]];
                let parting = [fast[0][i] - slow[0][i], fast[1][i] - slow[1][i], fast[2][i] - slow[2][i]];
                [pulls[0][i], pulls[1][i], pulls[2][i]] = pull::<KIND>(apart, parting, [k[i], c[i], rest[i]], implicit);
            }
            for (forces, pulls) in forces.0.iter_mut().zip(&pulls) {
                forces[a..][..count].iter_mut().zip(pulls).for_each(|(force, pull)| *force += pull);
                forces[b..][..count].iter_mut().zip(pulls).for_each(|(force, pull)| *force -= pull);
            }
        }
    }
}
