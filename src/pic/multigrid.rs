//! [`Poisson`]: a Poisson equation on any set of cells, solved by conjugate gradients.
//!
//! The preconditioner is one V-cycle of multigrid. Each coarser level joins cubes of 2 × 2 × 2 cells, and smooths by
//! red-black Gauss–Seidel (Braess 1995, "Towards algebraic multigrid for elliptic problems of second order").

use super::tiles::CellMap;
use super::tuning::{COARSE_CORRECTION_FACTOR, MAX_ITERATIONS, REGULARIZATION};

/// A level with no more cells than this is the last.
const MAX_COARSEST_CELLS: usize = 8;
const MAX_LEVELS: usize = 10;
const COARSEST_SWEEPS: usize = 4;

/// One equation: `diagonal`·x − Σ weight·x(neighbour) = b. A missing neighbour has the weight 0.
#[derive(Clone, Copy, Default)]
pub struct Row {
    pub neighbors: [u32; 6],
    pub weights: [f32; 6],
    pub diagonal: f32,
}

impl Row {
    #[inline(always)]
    fn around(&self, x: &[f32]) -> f32 {
        let term = |side: usize| self.weights[side] * x[self.neighbors[side] as usize];
        (term(0) + term(1)) + (term(2) + term(3)) + (term(4) + term(5))
    }
}

/// Red cells have no red neighbours, and black ones no black.
#[inline]
pub fn is_red([x, y, z]: [i32; 3]) -> bool {
    (x ^ y ^ z) & 1 == 0
}

struct Level {
    rows: Vec<Row>,
    inv_diagonals: Vec<f32>,
    /// The red cells come first.
    red_count: usize,
    /// For each cell, the one that it is part of in the next level.
    parents: Vec<u32>,
}

impl Level {
    fn new(rows: Vec<Row>, cells: &[[i32; 3]]) -> Self {
        let inv_diagonals = rows.iter().map(|row| 1.0 / row.diagonal).collect();
        Self { rows, inv_diagonals, red_count: cells.partition_point(|&cell| is_red(cell)), parents: Vec::new() }
    }

    /// Sets the parents, and returns the rows and the cells of the next level.
    fn coarsen(&mut self, cells: &[[i32; 3]]) -> (Vec<Row>, Vec<[i32; 3]>) {
        let (mut numbers, mut by_color) = (CellMap::<u32>::default(), [Vec::new(), Vec::new()]);
        numbers.reserve(cells.len() / 4);
        let number_in_color = |&[x, y, z]: &[i32; 3]| {
            let parent = [x >> 1, y >> 1, z >> 1];
            let is_black = !is_red(parent);
            let list = &mut by_color[usize::from(is_black)];
            (is_black, *numbers.entry(parent).or_insert_with(|| (list.push(parent), list.len() as u32 - 1).1))
        };
        let found: Vec<(bool, u32)> = cells.iter().map(number_in_color).collect();
        let red_count = by_color[0].len() as u32;
        self.parents = found.into_iter().map(|(is_black, number)| number + u32::from(is_black) * red_count).collect();
        let coarse_cells = by_color.concat();
        let mut coarse = vec![Row::default(); coarse_cells.len()];
        for (row, &parent) in self.rows.iter().zip(&self.parents) {
            let sum = &mut coarse[parent as usize];
            // The part of the diagonal that no neighbour balances is summed by itself, so that rounding cannot lose it.
            let mut excess = row.diagonal;
            for side in 0..6 {
                let (other, weight) = (self.parents[row.neighbors[side] as usize], row.weights[side]);
                let is_outer = other != parent && weight > 0.0;
                excess -= weight;
                sum.weights[side] += if is_outer { weight } else { 0.0 };
                sum.neighbors[side] = if is_outer { other } else { sum.neighbors[side] };
            }
            sum.diagonal += excess.max(0.5 * REGULARIZATION * row.diagonal);
        }
        coarse.iter_mut().for_each(|row| row.diagonal += row.weights.iter().sum::<f32>());
        (coarse, coarse_cells)
    }

    #[inline]
    fn relax(&self, cells: std::ops::Range<usize>, b: &[f32], x: &mut [f32]) {
        for cell in cells {
            x[cell] = (b[cell] + self.rows[cell].around(x)) * self.inv_diagonals[cell];
        }
    }
}

pub struct Poisson(Vec<Level>);

/// Sums in eight lanes, in an order that is the same on every machine.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0f64; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..8).for_each(|lane| sums[lane] += f64::from(a[lane]) * f64::from(b[lane]));
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>()
}

/// Leaves in `x` an estimate of the solution for `b`. `scratch` has room for both on each coarser level.
fn v_cycle(levels: &[Level], b: &[f32], x: &mut [f32], scratch: &mut [[Vec<f32>; 2]]) {
    let (level, (red, black)) = (&levels[0], (0..levels[0].red_count, levels[0].red_count..b.len()));
    red.clone().for_each(|cell| x[cell] = b[cell] * level.inv_diagonals[cell]);
    level.relax(black.clone(), b, x);
    let Some(([coarse_b, coarse_x], deeper)) = scratch.split_first_mut() else {
        for _ in 0..COARSEST_SWEEPS {
            level.relax(red.clone(), b, x);
            level.relax(black.clone(), b, x);
        }
        return level.relax(red, b, x);
    };
    // Only the red cells have a residual now, and only they keep a correction through the next sweep.
    coarse_b.fill(0.0);
    red.clone().for_each(|cell| coarse_b[level.parents[cell] as usize] += level.rows[cell].around(x));
    v_cycle(&levels[1..], coarse_b, coarse_x, deeper);
    red.clone().for_each(|cell| x[cell] += COARSE_CORRECTION_FACTOR * coarse_x[level.parents[cell] as usize]);
    level.relax(black, b, x);
    level.relax(red, b, x);
}

impl Poisson {
    /// The red cells must come first.
    pub fn new(mut rows: Vec<Row>, cells: &[[i32; 3]]) -> Self {
        rows.iter_mut().for_each(|row| row.diagonal *= 1.0 + REGULARIZATION);
        let (mut levels, mut cells) = (vec![Level::new(rows, cells)], cells.to_vec());
        while cells.len() > MAX_COARSEST_CELLS && levels.len() < MAX_LEVELS {
            let last = levels.len() - 1;
            (rows, cells) = levels[last].coarsen(&cells);
            levels.push(Level::new(rows, &cells));
        }
        Self(levels)
    }

    /// `add_product` adds the product of a further positive semidefinite matrix with its first argument to its second.
    /// The error in the matrix's own norm, for each cell, is brought below the first `tolerance`, or below the second
    /// times what it was.
    pub fn solve(&self, b: Vec<f32>, tolerance: [f32; 2], add_product: &dyn Fn(&[f32], &mut [f32])) -> Vec<f32> {
        let (rows, mut residual) = (&self.0[0].rows, b);
        let [mut x, mut direction, mut work] = [(); 3].map(|()| vec![0.0f32; rows.len()]);
        let mut scratch: Vec<_> = self.0[1..].iter().map(|it| [(); 2].map(|()| vec![0.0; it.rows.len()])).collect();
        let (mut allowed, mut last_square) = (f64::from(tolerance[0]).powi(2) * rows.len() as f64, f64::INFINITY);
        for iteration in 0..MAX_ITERATIONS {
            v_cycle(&self.0, &residual, &mut work, &mut scratch);
            let square = dot(&residual, &work);
            if iteration == 0 {
                allowed = allowed.max(f64::from(tolerance[1]).powi(2) * square);
            }
            if square <= allowed || !square.is_finite() {
                break;
            }
            let kept = (square / std::mem::replace(&mut last_square, square)) as f32;
            direction.iter_mut().zip(&work).for_each(|(direction, new)| *direction = new + kept * *direction);
            for ((product, row), own) in work.iter_mut().zip(rows).zip(&direction) {
                *product = row.diagonal * own - row.around(&direction);
            }
            add_product(&direction, &mut work);
            let curvature = dot(&direction, &work);
            if curvature <= 0.0 {
                break;
            }
            let length = (square / curvature) as f32;
            x.iter_mut().zip(&direction).for_each(|(x, direction)| *x += length * direction);
            residual.iter_mut().zip(&work).for_each(|(residual, product)| *residual -= length * product);
        }
        x
    }
}
