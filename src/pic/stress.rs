//! [`Stresses`]: the shear stresses of viscosity, and of the friction in sand.
//!
//! They are those that leave the least kinetic energy, as far as the material allows (Narain, Golas and Lin 2010,
//! "Free-flowing granular materials with two-way solid coupling"). Sand allows a stress up to its friction times the
//! pressure, which is the criterion of Drucker and Prager. A liquid allows its viscosity times the rate of shear at the end
//! of the step. They are found by projected gradient descent with Nesterov's momentum.

use super::bodies::Bodies;
use super::faces::GridState;
use super::grid::{Grid, MIN_TASK_NODES};
use super::traction::{SAMPLES_PER_FACE, Tractions, kept_part};
use super::tuning::{COHESION_HEAD, ITERATIONS_PER_NORM, MIN_DIFFUSION, STRESS_ITERATIONS};
use rayon::prelude::*;

/// The normal stresses xx, yy and zz at a node's centre, and then the shear stresses on its lower edges along x, y and z.
/// Each is multiplied by the volume that it acts in.
pub type Stress = [f32; 6];

/// What is known of a node's centre, or of one of its edges.
#[derive(Clone, Copy, Default)]
struct Sample {
    /// The stress that one iteration adds for each unit of the rate of strain, or 0 if there is no matter here.
    gain: f32,
    volume: f32,
    inv_volume: f32,
    viscous_share: f32,
    friction: f32,
}

pub struct Stresses<'a> {
    grid: &'a Grid,
    axes: usize,
    /// The centre of each node, and then its three edges.
    samples: Vec<[Sample; 4]>,
    is_active: Vec<bool>,
    inv_inertias: Vec<[f32; 3]>,
    pub values: Vec<Stress>,
    iterations: usize,
}

/// The two axes across an edge.
#[inline(always)]
fn across(edge: usize) -> (usize, usize) {
    ((edge + 1) % 3, (edge + 2) % 3)
}

/// The four nodes around a node's lower edge.
#[inline(always)]
fn around_edge(grid: &Grid, node: usize, edge: usize) -> [usize; 4] {
    let (a, b) = across(edge);
    [node, grid.below(node, a), grid.below(node, b), grid.below(grid.below(node, a), b)]
}

fn sample_of(
    GridState { faces, deposits, .. }: GridState,
    used: &[(usize, usize)],
    nodes: &[usize],
    kick_time: f32,
) -> Sample {
    let (mut inv_inertia, mut least, mut volume) = (0.0, f32::INFINITY, 0.0);
    for face in used.iter().map(|&(node, axis)| &faces.list[node][axis]) {
        if face.mass == 0.0 || face.is_loose_sand() {
            return Sample::default();
        }
        let own = face.inertia() / face.density();
        (least, volume) = (least.min(own), volume + own / used.len() as f32);
        inv_inertia += if face.is_sealed { 0.0 } else { 1.0 / face.inertia() };
    }
    let (mut fill, mut viscosity, mut friction) = (0.0, 0.0, 0.0);
    for matter in nodes.iter().map(|&node| deposits[node].matter()) {
        (fill, viscosity, friction) =
            (fill + matter.fill, viscosity + matter.fill * matter.viscosity, friction + matter.fill * matter.friction);
    }
    if fill == 0.0 || inv_inertia == 0.0 || least < 1e-4 {
        return Sample::default();
    }
    // The rate of strain at a centre counts twice, and each axis has a third of its faces.
    let faces_per_rate = if nodes.len() == 1 { 4.0 / used.len() as f32 } else { 1.0 };
    let (gain, volume) = (1.0 / (SAMPLES_PER_FACE * inv_inertia * faces_per_rate), volume.min(8.0 * least));
    let stiffness = volume * kick_time * viscosity / fill;
    Sample {
        gain,
        volume,
        inv_volume: 1.0 / volume,
        viscous_share: stiffness / (stiffness + gain),
        friction: friction / fill,
    }
}

impl<'a> Stresses<'a> {
    /// `diffusion` is the greatest of the materials' kinematic viscosities, in cells² a step, or infinite with sand.
    pub fn new(
        state @ GridState { grid, faces, .. }: GridState<'a>,
        axes: usize,
        kick_time: f32,
        diffusion: f32,
    ) -> Option<Self> {
        if diffusion < MIN_DIFFUSION {
            return None;
        }
        let samples = grid.map(|node| {
            let sides = [0, 1, 2].map(|axis| [(node, axis), (grid.above(node, axis), axis)]);
            let at_edge = |edge: usize| {
                let (a, b) = across(edge);
                let used = [(node, a), (grid.below(node, b), a), (node, b), (grid.below(node, a), b)];
                sample_of(state, &used, &around_edge(grid, node, edge), kick_time)
            };
            [sample_of(state, sides[..axes].as_flattened(), &[node], kick_time), at_edge(0), at_edge(1), at_edge(2)]
        });
        let inv_inertias =
            grid.map(|node| faces.list[node].map(|face| if face.yields() { 1.0 / face.inertia() } else { 0.0 }));
        let iterations = ((2.0 + 16.0 * diffusion.sqrt()) as usize).min(STRESS_ITERATIONS);
        let is_active = samples.iter().map(|samples| samples.iter().any(|sample| sample.gain > 0.0)).collect();
        Some(Self { grid, axes, samples, is_active, inv_inertias, values: vec![[0.0; 6]; grid.count()], iterations })
    }

    pub fn warm_start(&mut self, values: Vec<Stress>) {
        let is_active = |node: usize, kind: usize| self.samples[node][kind.saturating_sub(2)].gain > 0.0;
        self.values =
            self.grid.map(|node| std::array::from_fn(|kind| values[node][kind] * f32::from(is_active(node, kind))));
    }

    /// What the stresses add to the velocities of a node's faces.
    #[inline]
    fn kick(&self, node: usize) -> [f32; 3] {
        let (grid, values) = (self.grid, &self.values);
        let along = |axis: usize| {
            let (a, b) = across(axis);
            let shear = |edge: usize, over: usize| values[grid.above(node, over)][3 + edge] - values[node][3 + edge];
            let normal = values[node][axis] - values[grid.below(node, axis)][axis];
            (normal + shear(a, b) + shear(b, a)) * self.inv_inertias[node][axis]
        };
        [along(0), along(1), along(2)]
    }

    #[inline]
    fn trial(&self, node: usize, velocities: &[[f32; 3]]) -> Stress {
        let (grid, samples, own, mut trial) = (self.grid, &self.samples[node], velocities[node], self.values[node]);
        let stretch = |axis: usize| velocities[grid.above(node, axis)][axis] - own[axis];
        let stretches = [stretch(0), stretch(1), stretch(2)];
        let mean = stretches[..self.axes].iter().sum::<f32>() / self.axes as f32;
        (0..self.axes).for_each(|axis| trial[axis] += 2.0 * samples[0].gain * (stretches[axis] - mean));
        for edge in 0..3 {
            let (a, b) = across(edge);
            let rate = own[a] - velocities[grid.below(node, b)][a] + own[b] - velocities[grid.below(node, a)][b];
            trial[3 + edge] += samples[1 + edge].gain * rate;
        }
        trial
    }

    /// For a node's centre, the squares of the stress that the normal stresses make, and that each shear stress does.
    #[inline]
    fn squares(&self, node: usize, trials: &[Stress]) -> [f32; 4] {
        let (grid, [x, y, z, ..]) = (self.grid, trials[node]);
        let shear = |edge: usize| {
            let (a, b) = across(edge);
            let nodes = [node, grid.above(node, a), grid.above(node, b), grid.above(grid.above(node, a), b)];
            let (sum, volume) = nodes.iter().fold((0.0, 1e-6), |(sum, volume), &other| {
                (sum + trials[other][3 + edge], volume + self.samples[other][1 + edge].volume)
            });
            (sum / volume).powi(2)
        };
        [0.5 * (x * x + y * y + z * z) * self.samples[node][0].inv_volume.powi(2), shear(0), shear(1), shear(2)]
    }

    /// The stress that friction allows at a node's centre and edges.
    fn limits(&self, node: usize, pressures: &[f32], cohesion: f32) -> [f32; 4] {
        let mean = |edge: usize| {
            around_edge(self.grid, node, edge).map(|other| pressures[other].max(0.0)).iter().sum::<f32>() / 4.0
        };
        let pressures = [pressures[node].max(0.0), mean(0), mean(1), mean(2)];
        std::array::from_fn(|kind| self.samples[node][kind].friction * (pressures[kind] + cohesion))
    }

    /// For each node's centre and edges, the square of the part of the trial stress that is kept elsewhere.
    fn other_squares(&self, velocities: &[[f32; 3]]) -> Vec<[f32; 4]> {
        let trials = self.grid.map(|node| if self.is_active[node] { self.trial(node, velocities) } else { [0.0; 6] });
        let squares = self.grid.map(|node| self.squares(node, &trials));
        self.grid.map(|node| {
            let others = |node: usize, kind: usize| squares[node].iter().sum::<f32>() - squares[node][kind];
            let at_edge = |edge: usize| {
                around_edge(self.grid, node, edge).map(|it| others(it, 1 + edge)).iter().sum::<f32>() / 4.0
            };
            if self.is_active[node] { [others(node, 0), at_edge(0), at_edge(1), at_edge(2)] } else { [0.0; 4] }
        })
    }

    /// As much of a node's trial stresses as the material allows.
    #[inline]
    fn allowed(&self, node: usize, [x, y, z, a, b, c]: Stress, others: [f32; 4], limits: [f32; 4]) -> Stress {
        let (squares, mut parts) = ([0.5 * (x * x + y * y + z * z), a * a, b * b, c * c], [0.0; 4]);
        for (kind, Sample { inv_volume, viscous_share, .. }) in self.samples[node].iter().enumerate() {
            let length = (squares[kind] * inv_volume * inv_volume + others[kind]).sqrt();
            parts[kind] = kept_part(length, limits[kind], *viscous_share);
        }
        [x * parts[0], y * parts[0], z * parts[0], a * parts[1], b * parts[2], c * parts[3]]
    }

    /// These velocities, with what the stresses and the tractions add to them.
    pub fn applied_to(&self, free: &[[f32; 3]], tractions: &Tractions) -> Vec<[f32; 3]> {
        let mut velocities = self.grid.map(|node| {
            let ([x, y, z], [u, v, w]) =
                (free[node], if self.inv_inertias[node] == [0.0; 3] { [0.0; 3] } else { self.kick(node) });
            [x + u, y + v, z + w]
        });
        tractions.apply(self.grid, &mut velocities);
        velocities
    }

    /// Improves the stresses and the tractions. `free` are the velocities without either.
    pub fn solve(
        &mut self,
        free: &[[f32; 3]],
        pressures: &[f32],
        tractions: &mut Tractions,
        bodies: &mut Bodies,
        gravity_kick: f32,
    ) {
        let (grid, mut others) = (self.grid, vec![[0.0; 4]; self.grid.count()]);
        let limits = grid.map(|node| self.limits(node, pressures, COHESION_HEAD * gravity_kick));
        let has_friction = limits.iter().any(|limits| *limits != [0.0; 4]);
        // For each node, the last stresses that were allowed, and those of the next iteration.
        let mut last = self.values.clone();
        let mut next = self.values.clone();
        for iteration in 0..self.iterations {
            let momentum =
                if iteration + 1 < self.iterations { iteration as f32 / (iteration as f32 + 3.0) } else { 0.0 };
            let velocities = self.applied_to(free, tractions);
            let relax_stresses = || {
                if has_friction && iteration % ITERATIONS_PER_NORM == 0 {
                    others = self.other_squares(&velocities);
                }
                let nodes = next.par_iter_mut().zip(&mut last).enumerate().with_min_len(MIN_TASK_NODES);
                nodes.filter(|(node, _)| self.is_active[*node]).for_each(|(node, (next, last))| {
                    let kept = self.allowed(node, self.trial(node, &velocities), others[node], limits[node]);
                    (0..6).for_each(|kind| next[kind] = kept[kind] + (kept[kind] - last[kind]) * momentum);
                    *last = kept;
                });
            };
            rayon::join(relax_stresses, || {
                tractions.relax((grid, &velocities, pressures), bodies, gravity_kick, momentum)
            });
            std::mem::swap(&mut self.values, &mut next);
        }
    }
}
