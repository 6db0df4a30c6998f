//! [`BlockMatrix`]: the factorisation A = L·D·Lᵀ of a sparse symmetric matrix, where L is lower triangular with a unit
//! diagonal and D is diagonal.
//!
//! The unknowns come in small blocks, such as the rows of one joint. The columns of a block are stored as one dense
//! *panel*: the block's own square, and below it a line for each later unknown that it is coupled to. This is a
//! left-looking supernodal method (Ng and Peyton 1993, "Block sparse Cholesky algorithms on advanced uniprocessor
//! computers"). Its kernels are compiled for each width of panel, so that their short loops are unrolled.

use super::elimination::{Neighbors, minimum_degree};
use std::ops::Range;

/// The most unknowns in a block.
pub const MAX_BLOCK: usize = 6;

/// Calls a function whose constant parameter is the width of a panel.
macro_rules! with_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3 => $function::<3>($($argument),*),
            4 => $function::<4>($($argument),*),
            5 => $function::<5>($($argument),*),
            _ => $function::<MAX_BLOCK>($($argument),*),
        }
    };
}

#[derive(Clone, Debug)]
struct Panel {
    /// The unknowns of its block, which are its columns.
    columns: Range<usize>,
    /// Its part of `BlockMatrix::lines`. The first lines are those of its own block.
    lines: Range<usize>,
    /// Its part of the entries, line by line.
    entries: Range<usize>,
}

/// Says that eliminating the panel `source`, from its line `line` on, changes the panel `target`.
#[derive(Clone, Copy, Debug)]
struct Update {
    target: u32,
    source: u32,
    line: u32,
}

/// Where the entries between two blocks are: that of their unknowns i and j is at `start + i·strides[0] +
/// j·strides[1]`.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub start: usize,
    pub strides: [usize; 2],
}

#[derive(Clone, Debug)]
pub struct BlockMatrix {
    /// In the order of elimination.
    panels: Vec<Panel>,
    /// The index of each block's panel.
    panel_of: Vec<u32>,
    /// The unknown that each line of each panel stands for.
    lines: Vec<u32>,
    /// In the order of their targets.
    updates: Vec<Update>,
    /// The entries of A. Within a block's own square, only those on and below the diagonal count.
    pub entries: Vec<f64>,
    /// L, with D on the diagonal. The columns of unknowns that were left out are zero.
    factor: Vec<f64>,
    /// 1/D for each unknown, or zero if it was left out.
    inv_pivots: Vec<f64>,
    /// For each unknown, its line in the panel that is being factorised.
    line_of: Vec<u32>,
}

impl BlockMatrix {
    /// Makes a matrix of zeros. `blocks` divides the unknowns, and `neighbors` lists for each block the others that it
    /// is coupled to.
    pub fn new(blocks: &[Range<usize>], mut neighbors: Vec<Neighbors>) -> Self {
        let order = minimum_degree(&mut neighbors);
        let mut panel_of = vec![0; blocks.len()];
        order.iter().zip(0..).for_each(|(&block, panel)| panel_of[block as usize] = panel);
        let count = blocks.last().map_or(0, |block| block.end);
        let (mut panels, mut lines, mut updates, mut entry_count) =
            (Vec::with_capacity(blocks.len()), Vec::with_capacity(3 * count), Vec::with_capacity(blocks.len()), 0);
        for (&block, source) in order.iter().zip(0..) {
            let (columns, first_line) = (blocks[block as usize].clone(), lines.len());
            let later = &mut neighbors[block as usize];
            later.sort_unstable_by_key(|&other| panel_of[other as usize]);
            lines.extend(columns.clone().map(|unknown| unknown as u32));
            for &other in later.iter() {
                let line = (lines.len() - first_line) as u32;
                updates.push(Update { target: panel_of[other as usize], source, line });
                lines.extend(blocks[other as usize].clone().map(|unknown| unknown as u32));
            }
            let entries = entry_count..entry_count + columns.len() * (lines.len() - first_line);
            entry_count = entries.end;
            panels.push(Panel { columns, lines: first_line..lines.len(), entries });
        }
        updates.sort_by_key(|update| update.target);
        Self {
            panels,
            panel_of,
            lines,
            updates,
            entries: vec![0.0; entry_count],
            factor: vec![0.0; entry_count],
            inv_pivots: vec![0.0; count],
            line_of: vec![0; count],
        }
    }

    /// Finds the entries between two blocks, which must be the same or coupled.
    pub fn placement(&self, blocks: [usize; 2]) -> Placement {
        let [a, b] = [self.panel_of[blocks[0]] as usize, self.panel_of[blocks[1]] as usize];
        let (earlier, later) = (&self.panels[a.min(b)], &self.panels[a.max(b)]);
        let line = self.lines[earlier.lines.clone()].iter().position(|&line| line as usize == later.columns.start);
        let width = earlier.columns.len();
        Placement {
            start: earlier.entries.start + width * line.expect("the blocks are coupled"),
            strides: if a >= b { [width, 1] } else { [1, width] },
        }
    }

    /// Factorises the matrix with `extras[i]` added to its diagonal, which keeps the pivots positive where rows are
    /// redundant. `None` leaves unknown i out. Unknowns past the end of `extras` must have negative pivots, and are
    /// left out if they have none.
    pub fn factorise(&mut self, extras: &[Option<f64>]) {
        self.factor.copy_from_slice(&self.entries);
        let mut updates = self.updates.iter().peekable();
        for (panel, index) in self.panels.iter().zip(0..) {
            let (done, rest) = self.factor.split_at_mut(panel.entries.start);
            let (target, width) = (&mut rest[..panel.entries.len()], panel.columns.len());
            let own_lines = &self.lines[panel.lines.clone()];
            own_lines.iter().zip(0..).for_each(|(&unknown, line)| self.line_of[unknown as usize] = line);
            while let Some(update) = updates.next_if(|update| update.target == index) {
                let (source, line) = (&self.panels[update.source as usize], update.line as usize);
                let (entries, lines) = (&done[source.entries.clone()], &self.lines[source.lines.clone()]);
                with_width!(source.columns.len(), subtract_update(entries, lines, line, target, width, &self.line_of));
            }
            let (extras, inv_pivots) = (extras.get(panel.columns.clone()), &mut self.inv_pivots[panel.columns.clone()]);
            with_width!(width, factorise_panel(target, extras, inv_pivots));
        }
    }

    /// Replaces b with the x of A·x = b, which is zero for the unknowns that were left out.
    pub fn solve(&self, values: &mut [f64]) {
        let parts = |panel: &Panel| (&self.factor[panel.entries.clone()], &self.lines[panel.lines.clone()]);
        for panel in &self.panels {
            let (entries, lines) = parts(panel);
            with_width!(panel.columns.len(), substitute_forward(entries, lines, &self.inv_pivots, values));
        }
        for panel in self.panels.iter().rev() {
            let (entries, lines) = parts(panel);
            with_width!(panel.columns.len(), substitute_backward(entries, lines, values));
        }
    }
}

#[inline(always)]
fn dot<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
    (1..N).fold(a[0] * b[0], |sum, index| sum + a[index] * b[index])
}

/// Subtracts L·D·Lᵀ of a finished panel from a later one of `width` columns, whose unknowns begin at its line `first`.
#[inline(always)]
fn subtract_update<const N: usize>(
    entries: &[f64],
    lines: &[u32],
    first: usize,
    target: &mut [f64],
    width: usize,
    line_of: &[u32],
) {
    let source = entries.as_chunks::<N>().0;
    let mut scaled = [[0.0; N]; MAX_BLOCK];
    for (scaled, line) in scaled.iter_mut().zip(&source[first..first + width]) {
        (0..N).for_each(|column| scaled[column] = line[column] * source[column][column]);
    }
    for (index, (line, &unknown)) in source[first..].iter().zip(&lines[first..]).enumerate() {
        let entries = &mut target[line_of[unknown as usize] as usize * width..][..width.min(index + 1)];
        entries.iter_mut().zip(&scaled).for_each(|(entry, scaled)| *entry -= dot(line, scaled));
    }
}

#[inline(always)]
fn factorise_panel<const N: usize>(entries: &mut [f64], extras: Option<&[Option<f64>]>, inv_pivots: &mut [f64]) {
    let (own, below) = entries.as_chunks_mut::<N>().0.split_at_mut(N);
    let (mut square, mut inverses) = ([[0.0; N]; N], [0.0; N]);
    square.copy_from_slice(own);
    for column in 0..N {
        let diagonal = square[column][column];
        let pivot = match extras {
            Some(extras) => extras[column].map(|extra| if diagonal > 0.0 { diagonal + extra } else { extra }),
            None => (diagonal < 0.0).then_some(diagonal),
        };
        (square[column][column], inverses[column]) = pivot.map_or((0.0, 0.0), |pivot| (pivot, 1.0 / pivot));
        for line in column + 1..N {
            let scaled = square[line][column];
            square[line][column] = scaled * inverses[column];
            (column + 1..=line).for_each(|other| square[line][other] -= scaled * square[other][column]);
        }
    }
    for line in below {
        let mut scaled = *line;
        for column in 0..N {
            (0..column).for_each(|earlier| scaled[column] -= scaled[earlier] * square[column][earlier]);
            line[column] = scaled[column] * inverses[column];
        }
    }
    own.copy_from_slice(&square);
    inv_pivots.copy_from_slice(&inverses);
}

/// One panel's part of solving L·D·y = b.
#[inline(always)]
fn substitute_forward<const N: usize>(entries: &[f64], lines: &[u32], inv_pivots: &[f64], values: &mut [f64]) {
    let ((own, below), first) = (entries.as_chunks::<N>().0.split_at(N), lines[0] as usize);
    let mut solved = [0.0; N];
    solved.copy_from_slice(&values[first..first + N]);
    for line in 1..N {
        (0..line).for_each(|column| solved[line] -= own[line][column] * solved[column]);
    }
    below.iter().zip(&lines[N..]).for_each(|(line, &unknown)| values[unknown as usize] -= dot(line, &solved));
    let (values, inv_pivots) = (&mut values[first..first + N], &inv_pivots[first..first + N]);
    (0..N).for_each(|line| values[line] = solved[line] * inv_pivots[line]);
}

/// One panel's part of solving Lᵀ·x = y.
#[inline(always)]
fn substitute_backward<const N: usize>(entries: &[f64], lines: &[u32], values: &mut [f64]) {
    let ((own, below), first) = (entries.as_chunks::<N>().0.split_at(N), lines[0] as usize);
    let mut solved = [0.0; N];
    solved.copy_from_slice(&values[first..first + N]);
    for (line, &unknown) in below.iter().zip(&lines[N..]).rev() {
        let value = values[unknown as usize];
        (0..N).for_each(|column| solved[column] -= line[column] * value);
    }
    for line in (1..N).rev() {
        (0..line).for_each(|column| solved[column] -= own[line][column] * solved[line]);
    }
    values[first..first + N].copy_from_slice(&solved);
}

#[cfg(test)]
mod tests {
    use super::{BlockMatrix, MAX_BLOCK, Neighbors};
    use crate::dynamics::testing::Random;
    use nalgebra::{DMatrix, DVector};
    use std::ops::Range;

    fn sparse_copy(dense: &DMatrix<f64>, blocks: &[Range<usize>]) -> BlockMatrix {
        let is_coupled = |a: usize, b: usize| {
            blocks[a].clone().any(|row| blocks[b].clone().any(|column| dense[(row, column)] != 0.0))
        };
        let others = |a: usize| (0..blocks.len()).filter(|&b| a != b && is_coupled(a, b)).map(|b| b as u32).collect();
        let mut matrix = BlockMatrix::new(blocks, (0..blocks.len()).map(others).collect());
        for (a, b) in (0..blocks.len()).flat_map(|a| (a..blocks.len()).map(move |b| (a, b))) {
            let Some(placement) = is_coupled(a, b).then(|| matrix.placement([a, b])) else { continue };
            for (i, row) in blocks[a].clone().enumerate() {
                for (j, column) in blocks[b].clone().enumerate() {
                    matrix.entries[placement.start + i * placement.strides[0] + j * placement.strides[1]] =
                        dense[(row, column)];
                }
            }
        }
        matrix
    }

    /// Blocks of random sizes, and a Jacobian of full rank in which each reaches two others at random.
    fn random_jacobian(count: usize, random: &mut Random) -> (Vec<Range<usize>>, DMatrix<f64>) {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for _ in 0..count {
            let start = blocks.last().map_or(0, |block| block.end);
            blocks.push(start..start + random.between(1.0, MAX_BLOCK as f64 + 1.0) as usize);
        }
        let size = blocks[count - 1].end;
        let mut jacobian = DMatrix::identity(size, size) * 4.0;
        for block in blocks.iter().flat_map(|block| [block; 2]) {
            let column = random.between(0.0, size as f64) as usize;
            block.clone().for_each(|row| jacobian[(row, column)] += random.between(-1.0, 1.0));
        }
        (blocks, jacobian)
    }

    #[test]
    fn it_agrees_with_a_dense_solve_of_the_unknowns_that_are_not_left_out() {
        let mut random = Random::new(1);
        for count in 1..30 {
            let (blocks, jacobian) = random_jacobian(count, &mut random);
            let (dense, size) = (&jacobian * jacobian.transpose(), jacobian.nrows());
            let extras: Vec<_> =
                (0..size).map(|_| Some(random.between(-0.02, 0.1)).filter(|&extra| extra >= 0.0)).collect();
            let kept: Vec<usize> = (0..size).filter(|&row| extras[row].is_some()).collect();
            let mut x = DVector::from_fn(size, |_, _| random.between(-1.0, 1.0));
            let diagonal = DVector::from_iterator(kept.len(), extras.iter().flatten().copied());
            let reduced = dense.select_rows(&kept).select_columns(&kept) + DMatrix::from_diagonal(&diagonal);
            let expected = reduced.cholesky().unwrap().solve(&x.select_rows(&kept));

            let mut matrix = sparse_copy(&dense, &blocks);
            matrix.factorise(&extras);
            matrix.solve(x.as_mut_slice());
            assert!((x.select_rows(&kept) - expected).iter().all(|miss| miss.abs() < 1e-12), "{count} blocks");
            assert!((0..size).all(|row| extras[row].is_some() || x[row] == 0.0));
        }
    }

    #[test]
    fn redundant_rows_share_their_load() {
        let mut random = Random::new(2);
        let (mut blocks, independent) = random_jacobian(3, &mut random);
        let size = independent.nrows();
        blocks.push(size..size + 1);
        for repeated in 0..size {
            let velocity = DVector::from_fn(size, |_, _| random.between(-1.0, 1.0));
            let mut expected =
                (&independent * independent.transpose()).cholesky().unwrap().solve(&(&independent * &velocity));
            expected[repeated] *= 0.5;

            let jacobian = independent.select_rows(&(0..size).chain([repeated]).collect::<Vec<_>>());
            let mut matrix = sparse_copy(&(&jacobian * jacobian.transpose()), &blocks);
            let mut x = &jacobian * velocity;
            matrix.factorise(&vec![Some(1e-8); size + 1]);
            matrix.solve(x.as_mut_slice());
            assert!((x - expected.push(expected[repeated])).amax() < 1e-5, "row {repeated} is repeated");
        }
    }

    #[test]
    fn a_tree_has_no_fill() {
        let count = 500;
        let mut neighbors = vec![Neighbors::new(); count];
        for child in 1..count {
            neighbors[child].push((child / 7) as u32);
            neighbors[child / 7].push(child as u32);
        }
        let blocks: Vec<_> = (0..count).map(|block| block..block + 1).collect();
        assert_eq!(BlockMatrix::new(&blocks, neighbors).entries.len(), 2 * count - 1);
    }
}
