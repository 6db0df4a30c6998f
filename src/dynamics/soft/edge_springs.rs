//! The forces of the springs along the edges of a soft body, which [`EdgeSprings::add_forces`] sums.
//!
//! An edge with stiffness k, damping c, length l, rest length L and direction n pulls with (k·(l − L) + c·l′)·n. Edges
//! are grouped into runs in which the indices of both ends count up by one, so that a regular lattice is read and
//! written as whole SIMD vectors. Each thread sums the forces on a band of vertices, in the same order as a single
//! thread would.

use super::particles::{Particles, SoftBodyView};
use super::tuning;
use super::vec3_array::{Vec3Array, VertexBand};
use crate::base::math::map_pair;
use crate::base::simd::{dispatch, level};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::ops::Range;

/// Which terms a sum of forces includes.
#[derive(Clone, Copy)]
pub enum ForceTerms {
    /// The elastic forces and the damping.
    All,
    Elastic,
    /// The terms of an implicit step that are linear in the velocities: the damping, and the change of the elastic
    /// forces over `step` seconds. A stretched edge also resists turning, in proportion to its tension. For that term
    /// the tension is capped at `max_tension` or at what `max_stiffness` would give, whichever is greater.
    Linear {
        step: f64,
        max_tension: f64,
        max_stiffness: f64,
    },
}

/// Consecutive edges, of which the i-th joins the vertices `ends[0] + i` and `ends[1] + i`.
struct EdgeRun {
    ends: [usize; 2],
    /// The index of its first edge.
    first: usize,
    count: usize,
}

/// The springs of one soft body. The arrays of numbers have an entry for each edge.
pub struct EdgeSprings {
    /// The runs are sorted by their lowest vertex, so that each vertex is used by all its runs while it is in the
    /// cache.
    runs: Vec<EdgeRun>,
    /// The edges that are in no run of eight or more, as runs of one in the same order.
    loose: Vec<EdgeRun>,
    pub stiffness: Vec<f64>,
    pub damping: Vec<f64>,
    pub rest_lengths: Vec<f64>,
    is_damped: bool,
    /// Whether all edges have the same stiffness and damping, which saves reading them from memory.
    pub is_uniform: bool,
    vertices: Range<usize>,
}

// The kinds of force kernel. They are integers because a const generic parameter cannot be an enum.
const ELASTIC: u8 = 0;
const DAMPED: u8 = 1;
const LINEAR: u8 = 2;

type Vec3Lanes<S> = [f64x8<S>; 3];

/// Returns the forces on the first ends of eight edges. The first two arguments are the position and the velocity of
/// each second end relative to the first.
#[inline(always)]
fn spring_force<S: Simd, const KIND: u8>(
    [x, y, z]: Vec3Lanes<S>,
    relative_velocity: Vec3Lanes<S>,
    [k, c, rest]: Vec3Lanes<S>,
    [step, max_tension, max_stiffness]: [f64; 3],
) -> Vec3Lanes<S> {
    let length = (x * x + y * y + (z * z + tuning::ZERO_GUARD)).sqrt();
    let (inv_length, stretch) = (f64x8::splat(x.simd, 1.0) / length, length - rest);
    let rate = (x * relative_velocity[0] + y * relative_velocity[1] + z * relative_velocity[2]) * inv_length;
    if KIND == LINEAR {
        let geometric_stiffness =
            (k * stretch).min((stretch * max_stiffness).max(max_tension)).max(0.0) * step * inv_length;
        let along = (c + k * step - geometric_stiffness) * rate * inv_length;
        return [
            x * along + relative_velocity[0] * geometric_stiffness,
            y * along + relative_velocity[1] * geometric_stiffness,
            z * along + relative_velocity[2] * geometric_stiffness,
        ];
    }
    let along = if KIND == DAMPED { (k * stretch + c * rate) * inv_length } else { k * stretch / length };
    [x * along, y * along, z * along]
}

/// The same range of three arrays.
#[derive(Clone, Copy)]
struct Slices<'a>([&'a [f64]; 3]);

impl<'a> Slices<'a> {
    #[inline(always)]
    fn of(Vec3Array([x, y, z]): &'a Vec3Array, start: usize, count: usize) -> Self {
        Self([&x[start..][..count], &y[start..][..count], &z[start..][..count]])
    }

    #[inline(always)]
    fn load<S: Simd>(self, simd: S, at: usize) -> Vec3Lanes<S> {
        let [x, y, z] = self.0;
        [
            f64x8::from_slice(simd, &x[at..at + 8]),
            f64x8::from_slice(simd, &y[at..at + 8]),
            f64x8::from_slice(simd, &z[at..at + 8]),
        ]
    }
}

#[inline(always)]
fn difference<S: Simd>(from: Vec3Lanes<S>, to: Vec3Lanes<S>) -> Vec3Lanes<S> {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

impl EdgeRun {
    fn lowest(&self) -> usize {
        self.ends[0].min(self.ends[1])
    }

    fn reaches(&self, vertex: usize) -> bool {
        self.ends[0].max(self.ends[1]) + self.count > vertex
    }
}

impl EdgeSprings {
    /// `rod_spring` is the stiffness and the damping for edges that have no spring of their own, as in a rope.
    pub fn new(soft_body: &SoftBodyView, rod_spring: [f64; 2]) -> Self {
        let (vertices, edges) = (soft_body.vertices, &soft_body.vertices.lattice.edges);
        let mut runs: Vec<EdgeRun> = Vec::new();
        for (first, edge) in edges.iter().enumerate() {
            let ends = map_pair(*edge, |end| soft_body.range.start + end as usize);
            match runs.last_mut() {
                Some(run)
                    if run.count < tuning::MAX_RUN_LENGTH && map_pair(run.ends, |end| end + run.count) == ends =>
                {
                    run.count += 1
                }
                _ => runs.push(EdgeRun { ends, first, count: 1 }),
            }
        }
        let singles = |EdgeRun { ends, first, count }| {
            (0..count).map(move |i| EdgeRun { ends: map_pair(ends, |end| end + i), first: first + i, count: 1 })
        };
        let mut loose: Vec<EdgeRun> = runs.extract_if(.., |run| run.count < 8).flat_map(singles).collect();
        [&mut runs, &mut loose].into_iter().for_each(|runs| runs.sort_by_key(EdgeRun::lowest));

        let spring = |(index, &ends): (usize, &[u32; 2])| {
            if vertices.is_torn(index) {
                (0.0, 0.0)
            } else {
                vertices.spring_between(ends).unwrap_or(rod_spring).into()
            }
        };
        let (stiffness, damping): (Vec<f64>, Vec<f64>) = edges.iter().enumerate().map(spring).unzip();
        let rest_lengths = edges.iter().map(|&ends| vertices.rest_length(ends)).collect();
        let is_uniform = [&stiffness, &damping].iter().all(|values| values.iter().all(|&value| value == values[0]));
        let is_damped = damping.iter().any(|&c| c > 0.0);
        Self { runs, loose, stiffness, damping, rest_lengths, is_damped, is_uniform, vertices: soft_body.range.clone() }
    }

    pub fn add_forces(&self, terms: ForceTerms, positions: &Vec3Array, velocities: &Vec3Array, forces: &mut Vec3Array) {
        forces.in_bands(self.vertices.clone(), |mut band| {
            let (state, band) = ([positions, velocities], &mut band);
            dispatch!(level(), simd => match terms {
                ForceTerms::All if self.is_damped => self.accumulate::<_, DAMPED>(simd, [0.0; 3], state, band),
                ForceTerms::All | ForceTerms::Elastic => self.accumulate::<_, ELASTIC>(simd, [0.0; 3], state, band),
                ForceTerms::Linear { step, max_tension, max_stiffness } => {
                    self.accumulate::<_, LINEAR>(simd, [step, max_tension, max_stiffness], state, band)
                }
            });
        });
    }

    /// Adds the forces on the vertices of one band.
    #[inline(always)]
    fn accumulate<S: Simd, const KIND: u8>(
        &self,
        simd: S,
        implicit: [f64; 3],
        [positions, velocities]: [&Vec3Array; 2],
        band: &mut VertexBand,
    ) {
        let (mut edge_forces, Range { start, end }) = ([[0.0; tuning::MAX_RUN_LENGTH]; 3], band.range.clone());
        for &EdgeRun { ends: [a, b], first, count } in
            self.runs.iter().filter(|run| run.lowest() < end && run.reaches(start))
        {
            let (count, spring) = (count.clamp(8, tuning::MAX_RUN_LENGTH), if self.is_uniform { 0 } else { first });
            let (from, to) = (Slices::of(positions, a, count), Slices::of(positions, b, count));
            let (velocities_a, velocities_b) = (Slices::of(velocities, a, count), Slices::of(velocities, b, count));
            let springs = Slices([
                &self.stiffness[spring..][..count],
                &self.damping[spring..][..count],
                &self.rest_lengths[first..][..count],
            ]);
            for block in 0..count.div_ceil(8) {
                // The last block may overlap the one before it.
                let at = (8 * block).min(count - 8);
                let delta = difference(from.load(simd, at), to.load(simd, at));
                let relative_velocity = if KIND == ELASTIC {
                    delta
                } else {
                    difference(velocities_a.load(simd, at), velocities_b.load(simd, at))
                };
                let lane_forces = spring_force::<S, KIND>(delta, relative_velocity, springs.load(simd, at), implicit);
                for axis in 0..3 {
                    lane_forces[axis].store_slice(&mut edge_forces[axis][at..at + 8]);
                }
            }
            // This gives the part of the band that one end of the run covers, and how many of its vertices lie before
            // the band.
            let within = |first: usize| {
                (
                    first.clamp(start, end) - start..(first + count).clamp(start, end) - start,
                    start.saturating_sub(first).min(count),
                )
            };
            let ((of_a, skip_a), (of_b, skip_b)) = (within(a), within(b));
            for (forces, edge_forces) in band.axes.iter_mut().zip(&edge_forces) {
                forces[of_a.clone()]
                    .iter_mut()
                    .zip(&edge_forces[skip_a..])
                    .for_each(|(force, edge_force)| *force += edge_force);
                forces[of_b.clone()]
                    .iter_mut()
                    .zip(&edge_forces[skip_b..])
                    .for_each(|(force, edge_force)| *force -= edge_force);
            }
        }
        for edges in
            self.loose.chunks(8).filter(|edges| edges[0].lowest() < end && edges.iter().any(|edge| edge.reaches(start)))
        {
            self.add_loose::<S, KIND>(simd, edges, implicit, [positions, velocities], band);
        }
    }

    /// Adds the forces of up to eight unrelated edges, by gathering them into lanes.
    #[inline(always)]
    fn add_loose<S: Simd, const KIND: u8>(
        &self,
        simd: S,
        edges: &[EdgeRun],
        implicit: [f64; 3],
        [positions, velocities]: [&Vec3Array; 2],
        band: &mut VertexBand,
    ) {
        let [mut delta, mut relative_velocity, mut springs] = [[[0.0; 8]; 3]; 3];
        for (lane, &EdgeRun { ends: [a, b], first, .. }) in edges.iter().enumerate().take(8) {
            for axis in 0..3 {
                delta[axis][lane] = positions.0[axis][b] - positions.0[axis][a];
                relative_velocity[axis][lane] =
                    if KIND == ELASTIC { 0.0 } else { velocities.0[axis][b] - velocities.0[axis][a] };
            }
            (springs[0][lane], springs[1][lane], springs[2][lane]) =
                (self.stiffness[first], self.damping[first], self.rest_lengths[first]);
        }
        let [delta, relative_velocity, springs] = [&delta, &relative_velocity, &springs].map(
            #[inline(always)]
            |[x, y, z]| Slices([x, y, z]),
        );
        let lane_forces = spring_force::<S, KIND>(
            delta.load(simd, 0),
            relative_velocity.load(simd, 0),
            springs.load(simd, 0),
            implicit,
        );
        for (forces, edge_forces) in band.axes.iter_mut().zip(lane_forces) {
            for (EdgeRun { ends: [a, b], .. }, edge_force) in edges.iter().zip(edge_forces.to_array()) {
                forces.get_mut(a.wrapping_sub(band.range.start)).into_iter().for_each(|force| *force += edge_force);
                forces.get_mut(b.wrapping_sub(band.range.start)).into_iter().for_each(|force| *force -= edge_force);
            }
        }
    }
}

/// Returns the stiffness and the damping of the springs that stand for the inextensible rods of a rope. They are stiff
/// enough for the tension `load` and, if possible, soft enough for `max_step_rate` explicit steps per second.
pub fn rod_spring(soft_body: &SoftBodyView, particles: &Particles, load: f64, max_step_rate: f64) -> [f64; 2] {
    if !soft_body.vertices.lattice.is_strand() {
        return [0.0; 2];
    }
    let mass = particles.masses[soft_body.range.clone()].iter().copied().fold(f64::INFINITY, f64::min);
    let [wanted, min_stiffness] = [tuning::TARGET_ROD_STRAIN, tuning::MAX_ROD_STRAIN]
        .map(|strain| load / (strain * soft_body.vertices.lattice.spacing));
    let stiffness =
        wanted.min(tuning::MAX_EXPLICIT_ROD_STIFFNESS * mass * max_step_rate * max_step_rate).max(min_stiffness);
    [stiffness, tuning::ROD_DAMPING * (stiffness * mass).sqrt()]
}
