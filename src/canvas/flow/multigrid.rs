//! Solves the linear systems of pressure and viscosity. [`Multigrid::new`] takes the [`Couplings`], and
//! [`Multigrid::solve`] a right-hand side.
//!
//! The method is conjugate gradients, preconditioned by one V-cycle (McAdams, Sifakis and Teran 2010, "A parallel
//! multigrid Poisson solver for fluids simulation on large grids"). A coarse point stands for 2 × 2 fine ones and sums
//! their couplings, so walls of any shape need no special care.

use super::super::Size;
use super::super::grid::{Ghosts, Grid, View};
use crate::base::simd::vectorized;

/// The weights of two Jacobi sweeps that together damp the upper three quarters of the spectrum best. They are the
/// inverse roots of the Chebyshev polynomial for that range.
const SWEEP_WEIGHTS: [f32; 2] = [0.5617, 1.3895];
/// The solver stops here at the latest. Only a maze of thin walls takes more than about ten.
const MAX_ITERATIONS: usize = 200;
/// Plain Jacobi sweeps are cheaper if each leaves at most this fraction of the error.
const MAX_JACOBI_RATE: f32 = 0.5;
/// Plain Jacobi sweeps go on until at most this fraction of the error is left.
const JACOBI_TOLERANCE: f32 = 2e-3;

/// The matrix A, with (A·x)ᵢ = (massᵢ + sinksᵢ)·xᵢ + Σ linkᵢⱼ·(xᵢ − xⱼ) over the four neighbours j. A point without any
/// coupling is not an unknown.
#[derive(Clone, Debug)]
pub(super) struct Couplings {
    pub size: Size,
    pub wraps: bool,
    pub mass: Vec<f32>,
    /// For each axis, the link to the point before. The first point's link leads to the last.
    pub links: [Vec<f32>; 2],
    /// For each axis, the links to values that are given.
    pub sinks: [Vec<f32>; 2],
}

impl Couplings {
    pub fn new(size: Size, wraps: bool) -> Self {
        let zeros = || vec![0.0; size.pixels()];
        Self { size, wraps, mass: zeros(), links: [zeros(), zeros()], sinks: [zeros(), zeros()] }
    }

    fn coarsened(&self) -> Self {
        let size = Size { width: self.size.width.div_ceil(2), height: self.size.height.div_ceil(2) };
        let mut coarse = Self::new(size, self.wraps);
        // Points that are twice as far apart are linked half as strongly.
        let scales = self.size.sides().map(|side| if side > 1 { 0.5 } else { 1.0 });
        let add_pairs = |coarse: &mut [f32], fine: &[f32], scale: f32| {
            coarse.iter_mut().zip(fine.chunks(2)).for_each(|(sum, pair)| *sum += scale * pair.iter().sum::<f32>());
        };
        for y in 0..self.size.height {
            let (from, to) = (self.size.row(y), size.row(y / 2));
            add_pairs(&mut coarse.mass[to.clone()], &self.mass[from.clone()], 1.0);
            for (axis, scale) in scales.into_iter().enumerate() {
                add_pairs(&mut coarse.sinks[axis][to.clone()], &self.sinks[axis][from.clone()], scale);
            }
            if size.width > 1 {
                let firsts = self.links[0][from.clone()].iter().step_by(2);
                coarse.links[0][to.clone()].iter_mut().zip(firsts).for_each(|(sum, link)| *sum += 0.5 * link);
            }
            if size.height > 1 && y % 2 == 0 {
                add_pairs(&mut coarse.links[1][to], &self.links[1][from], 0.5);
            }
        }
        coarse
    }
}

/// The matrix of one level. Equal rows in a run are stored once, so that away from walls it stays in the cache.
#[derive(Clone, Debug)]
struct Matrix {
    /// The stored row that stands for each row.
    rows: Vec<u32>,
    left: Grid,
    up: Grid,
    down: Grid,
    /// The mass and the sinks.
    own: Grid,
    inverse_diagonal: Grid,
}

impl Matrix {
    /// `scale` is a factor on all couplings but the mass.
    fn new(Couplings { size, mass, links, sinks, .. }: &Couplings, scale: f32) -> Self {
        let below = |y: usize| size.row((y + 1) % size.height);
        // A comparison without an early exit is vectorised.
        let are_equal = |a: &[f32], b: &[f32]| a.iter().zip(b).fold(true, |all, (a, b)| all & (a == b));
        let repeats = |y: usize| {
            let mut planes = [mass].into_iter().chain(links).chain(sinks);
            planes.all(|plane| are_equal(&plane[size.row(y)], &plane[size.row(y - 1)]))
                && are_equal(&links[1][size.row(y)], &links[1][below(y)])
        };
        let mut stored = Vec::new();
        let mut store = |y: usize| {
            if y == 0 || !repeats(y) {
                stored.push(y);
            }
            stored.len() as u32 - 1
        };
        let rows = (0..size.height).map(&mut store).collect();
        let grid = |value: &(dyn Fn(usize, usize) -> f32 + Sync)| {
            let mut grid = Grid::new(Size { height: stored.len(), ..*size }, [Ghosts::Wrap; 2]);
            grid.fill_rows(&|row, out| {
                let points = size.row(stored[row]).zip(below(stored[row]));
                out.iter_mut().zip(points).for_each(|(out, (point, below))| *out = value(point, below));
            });
            grid
        };
        let left = grid(&|point, _| scale * links[0][point]);
        let up = grid(&|point, _| scale * links[1][point]);
        let down = grid(&|_, below| scale * links[1][below]);
        let own = grid(&|point, _| mass[point] + scale * (sinks[0][point] + sinks[1][point]));
        let mut inverse_diagonal = own.zeros_like();
        inverse_diagonal.fill(
            [own.here(), left.here(), left.at([1, 0]), up.here(), down.here()],
            |_, [a, b, c, d, e]| {
                let diagonal = a + (b + c) + (d + e);
                if diagonal > 0.0 { 1.0 / diagonal } else { 0.0 }
            },
        );
        Self { rows, left, up, down, own, inverse_diagonal }
    }

    fn inverse_diagonal(&self) -> View<'_> {
        self.inverse_diagonal.here().with_rows(&self.rows)
    }

    /// Sets each point of `out` to `combine(x, A·x, b, 1 / diagonal)`.
    fn apply(&self, out: &mut Grid, x: &Grid, b: &Grid, combine: impl Fn(f32, f32, f32, f32) -> f32 + Sync) {
        let [own, left, right, up, down] =
            [self.own.here(), self.left.here(), self.left.at([1, 0]), self.up.here(), self.down.here()]
                .map(|view| view.with_rows(&self.rows));
        let [x, x_left, x_right, x_up, x_down] = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]].map(|offset| x.at(offset));
        out.fill(
            [own, left, right, up, down, x, x_left, x_right, x_up, x_down, b.here(), self.inverse_diagonal()],
            #[inline(always)]
            |_, [own, left, right, up, down, x, x_left, x_right, x_up, x_down, b, inverse]| {
                // Taking differences first keeps a large uniform part of x from costing precision.
                let links = (left * (x - x_left) + right * (x - x_right)) + (up * (x - x_up) + down * (x - x_down));
                combine(x, own * x + links, b, inverse)
            },
        );
    }

    fn sweep(&self, out: &mut Grid, x: &Grid, b: &Grid, weight: f32) {
        self.apply(out, x, b, |x, product, b, inverse| x + weight * inverse * (b - product));
    }

    fn residual(&self, out: &mut Grid, x: &Grid, b: &Grid) {
        self.apply(out, x, b, |_, product, b, inverse| if inverse > 0.0 { b - product } else { 0.0 });
    }
}

#[derive(Clone, Debug)]
struct Level {
    matrix: Matrix,
    residual: Grid,
    correction: Grid,
    spare: Grid,
}

#[derive(Clone, Debug)]
pub(super) struct Multigrid {
    levels: Vec<Level>,
    direction: Grid,
    /// The number of Jacobi sweeps that solve the system, if the mass dominates it.
    jacobi_sweeps: Option<u32>,
}

impl Multigrid {
    /// `scale` is a factor on all couplings but the mass.
    pub fn new(couplings: &Couplings, scale: f32) -> Self {
        let ghosts = [if couplings.wraps { Ghosts::Wrap } else { Ghosts::Extend }; 2];
        let greatest = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
        let (mut mass, links) = (greatest(&couplings.mass), couplings.links.each_ref().map(|links| greatest(links)));
        let links = 2.0 * scale * (links[0] + links[1]);
        let rate = links / (mass + links);
        let (mut levels, mut coarse) = (Vec::new(), None);
        loop {
            let couplings: &Couplings = coarse.as_ref().unwrap_or(couplings);
            let [residual, correction, spare] = [(); 3].map(|()| Grid::new(couplings.size, ghosts));
            levels.push(Level { matrix: Matrix::new(couplings, scale), residual, correction, spare });
            if couplings.size.pixels() == 1 || links / (mass + links) <= MAX_JACOBI_RATE {
                break;
            }
            (coarse, mass) = (Some(couplings.coarsened()), 4.0 * mass);
        }
        let jacobi_sweeps =
            (rate <= MAX_JACOBI_RATE).then(|| (libm::logf(JACOBI_TOLERANCE) / libm::logf(rate)).ceil().max(1.0) as u32);
        Self { levels, direction: Grid::new(couplings.size, ghosts), jacobi_sweeps }
    }

    pub fn is_mass_dominant(&self) -> bool {
        self.jacobi_sweeps.is_some()
    }

    /// Solves A·x = b, starting from the given x. It stops after a correction e for which e·A·e is at most `tolerance`²
    /// times the sum of `scale` and of all corrections. What is then left is several times smaller still.
    pub fn solve(&mut self, x: &mut Grid, b: &Grid, tolerance: f64, scale: f64) {
        let Level { matrix, residual, spare, .. } = &mut self.levels[0];
        if let Some(sweeps) = self.jacobi_sweeps {
            for _ in 0..sweeps {
                matrix.sweep(spare, x, b, 1.0);
                std::mem::swap(&mut x.values, &mut spare.values);
            }
            return;
        }
        matrix.residual(residual, x, b);
        let (mut last_alignment, mut total) = (f64::INFINITY, scale);
        for iteration in 0..MAX_ITERATIONS {
            v_cycle(&mut self.levels);
            let Level { matrix, residual, correction, spare: product } = &mut self.levels[0];
            let alignment = residual.dot(correction);
            if iteration == 0 {
                std::mem::swap(&mut self.direction, correction);
            } else {
                let keep = (alignment / last_alignment) as f32;
                self.direction.fill([correction.here()], |old, [new]| new + keep * old);
            }
            matrix.apply(product, &self.direction, &self.direction, |_, product, _, _| product);
            let length = alignment / self.direction.dot(product);
            if !(length > 0.0 && length.is_finite()) {
                return;
            }
            let add = |grid: &mut Grid, other: &Grid, factor: f32| grid.fill([other.here()], |a, [b]| a + factor * b);
            add(x, &self.direction, length as f32);
            total += length * alignment;
            if length * alignment <= tolerance * tolerance * total {
                return;
            }
            add(residual, product, -length as f32);
            last_alignment = alignment;
        }
    }
}

/// Sets the first level's correction to an approximate solution for its residual.
fn v_cycle(levels: &mut [Level]) {
    let Some((Level { matrix, residual, correction, spare }, coarser)) = levels.split_first_mut() else { return };
    let [first, second] = SWEEP_WEIGHTS;
    spare.fill([residual.here(), matrix.inverse_diagonal()], |_, [b, inverse]| first * inverse * b);
    matrix.sweep(correction, spare, residual, second);
    if let Some(coarse) = coarser.first_mut() {
        matrix.residual(spare, correction, residual);
        restrict(spare, &mut coarse.residual);
        v_cycle(coarser);
        prolong(&coarser[0].correction, correction);
    }
    matrix.sweep(spare, correction, residual, second);
    matrix.sweep(correction, spare, residual, first);
}

fn restrict(fine: &Grid, coarse: &mut Grid) {
    let Size { width, height } = fine.size;
    coarse.fill_rows(&|y, out| {
        let share = if 2 * y + 1 < height { 1.0 } else { 0.0 };
        let [(upper, upper_rest), (lower, lower_rest)] =
            [2 * y, 2 * y + 1].map(|y| fine.here().row(y, width).as_chunks::<2>());
        vectorized(
            #[inline(always)]
            || {
                for (out, ([a, b], [c, d])) in out.iter_mut().zip(upper.iter().zip(lower)) {
                    *out = (a + b) + share * (c + d);
                }
            },
        );
        if let ([a], [c]) = (upper_rest, lower_rest) {
            out[width / 2] = a + share * c;
        }
    });
}

fn prolong(coarse: &Grid, fine: &mut Grid) {
    fine.fill_rows(&|y, out| {
        let row = coarse.here().row(y / 2, out.len() / 2);
        vectorized(
            #[inline(always)]
            || {
                for ([a, b], correction) in out.as_chunks_mut().0.iter_mut().zip(row) {
                    (*a, *b) = (*a + correction, *b + correction);
                }
            },
        );
    });
}
