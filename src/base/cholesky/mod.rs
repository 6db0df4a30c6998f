//! [`Cholesky`]: the factorisation L·Lᵀ of a sparse, positive definite matrix with three unknowns at each node of a grid.
//!
//! The method is multifrontal (Duff and Reid 1983), in the order that a [`Dissection`] gives. Vectors are in that order
//! too: [`Dissection::place`] says where a node's three numbers are.

mod dissection;

pub use dissection::Dissection;

use crate::base::simd::vectorized;
use std::ops::Range;
use std::sync::Arc;

/// The matrix of one element, by the corner and axis of its column and then of its row.
pub type ElementMatrix = [[f64; 24]; 24];

#[derive(Debug)]
pub struct Cholesky {
    pub dissection: Arc<Dissection>,
    /// The columns of L for each supernode, each from its diagonal down. The diagonal holds its inverse. Reading them
    /// from memory is most of the time of a solution, so they are kept in single precision.
    panels: Vec<Vec<f32>>,
}

/// L⁻¹ times the three unit vectors of a node. Only the supernodes from the node's own to the root have entries.
#[derive(Debug)]
pub struct UnitSolutions {
    spans: Vec<Range<usize>>,
    columns: [Vec<f64>; 3],
}

/// A dot product that is summed in eight lanes on every processor.
#[inline(always)]
pub fn lane_dot<T: Copy + Into<f64>>(a: &[T], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let (mut sums, mut rest) = ([0.0; 8], 0.0);
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane].into() * b[lane];
        }
    }
    for (&a, b) in a_rest.iter().zip(b_rest) {
        rest += a.into() * b;
    }
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) + rest
}

#[inline(always)]
pub fn add_multiple(sum: &mut [f64], term: &[f64], factor: f64) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum += term * factor;
    }
}

/// Subtracts from three columns what three earlier columns of L contribute to them. All start at the same row.
#[inline(never)]
fn update_columns([x, y, z]: [&mut [f64]; 3], earlier: &[f64], size: usize) {
    vectorized(
        #[inline(always)]
        || {
            let count = x.len();
            let (y, z) = (&mut y[..count], &mut z[..count]);
            for three in earlier.chunks_exact(3 * size) {
                let (a, b, c) = (&three[size - count..], &three[2 * size - count..], &three[3 * size - count..]);
                let (a, b, c) = (&a[..count], &b[..count], &c[..count]);
                let (p, q, r) = ([a[0], b[0], c[0]], [a[1], b[1], c[1]], [a[2], b[2], c[2]]);
                for row in 0..count {
                    x[row] -= a[row] * p[0] + b[row] * p[1] + c[row] * p[2];
                    y[row] -= a[row] * q[0] + b[row] * q[1] + c[row] * q[2];
                    z[row] -= a[row] * r[0] + b[row] * r[1] + c[row] * r[2];
                }
            }
        },
    );
}

/// Factorises the first `own` columns of a dense matrix, and leaves the Schur complement in the others. Only its lower
/// triangle counts. No pivot is let fall below its entry of `floors`, which bounds it in exact arithmetic.
fn eliminate(front: &mut [f64], size: usize, floors: &[f64]) {
    let own = 3 * floors.len();
    for first in (0..size).step_by(3) {
        let (earlier, rest) = front.split_at_mut(first * size);
        let (x, rest) = rest.split_at_mut(size);
        let (y, z) = rest.split_at_mut(size);
        let mut columns = [&mut x[first..], &mut y[first..], &mut z[first..size]];
        update_columns(columns.each_mut().map(|column| &mut **column), &earlier[..first.min(own) * size], size);
        for axis in 0..if first < own { 3 } else { 0 } {
            let (done, later) = columns.split_at_mut(axis + 1);
            let column = &mut *done[axis];
            column[axis] = column[axis].max(floors[first / 3]);
            let scale = 1.0 / column[axis].sqrt();
            column.iter_mut().for_each(|entry| *entry *= scale);
            later.iter_mut().zip(axis + 1..).for_each(|(other, at)| add_multiple(other, column, -column[at]));
        }
    }
}

impl Cholesky {
    /// Factorises the sum of a positive diagonal, with one entry for each node, and of the elements' matrices. A fixed
    /// node is cut off from all others.
    pub fn new(
        dissection: Arc<Dissection>,
        diagonal: &[f64],
        is_fixed: &[bool],
        elements: &[[u32; 8]],
        matrices: &[ElementMatrix],
    ) -> Self {
        let (mut panels, mut complements) = (Vec::new(), Vec::<Vec<f64>>::new());
        let (mut local, mut front) = (vec![0; diagonal.len()], Vec::new());
        for supernode in &dissection.supernodes {
            let (own, size) = (3 * supernode.own.len(), 3 * (supernode.own.len() + supernode.boundary.len()));
            let ranks = supernode.own.clone().chain(supernode.boundary.iter().copied());
            ranks.enumerate().for_each(|(index, rank)| local[rank] = 3 * index);
            front.clear();
            front.resize(size * size, 0.0);
            let floors: Vec<f64> = dissection.order[supernode.own.clone()].iter().map(|&node| diagonal[node]).collect();
            (0..own).for_each(|index| front[index * size + index] = floors[index / 3]);
            for &element in &supernode.elements {
                let free = || {
                    let corners = elements[element].iter().enumerate().filter(|(_, node)| !is_fixed[**node as usize]);
                    corners.map(|(corner, &node)| (3 * corner, local[dissection.ranks[node as usize]]))
                };
                for (from_column, column) in free() {
                    for (from_row, row) in free().filter(|(_, row)| *row >= column) {
                        for axis in 0..3 {
                            let entries = &matrices[element][from_column + axis][from_row..][..3];
                            add_multiple(&mut front[(column + axis) * size + row..][..3], entries, 1.0);
                        }
                    }
                }
            }
            for &child in supernode.children.iter().rev() {
                let (complement, boundary) =
                    (complements.pop().unwrap_or_default(), &dissection.supernodes[child].boundary);
                let places: Vec<usize> = boundary.iter().flat_map(|&rank| local[rank]..local[rank] + 3).collect();
                let mut entries = complement.iter();
                for (index, &column) in places.iter().enumerate() {
                    places[index..].iter().zip(&mut entries).for_each(|(row, it)| front[column * size + row] += it);
                }
            }
            eliminate(&mut front, size, &floors);
            (0..own).for_each(|index| front[index * size + index] = 1.0 / front[index * size + index]);
            let packed = |columns: Range<usize>| {
                columns.map(|column| &front[column * size + column..(column + 1) * size]).collect::<Vec<_>>().concat()
            };
            panels.push(packed(0..own).iter().map(|&entry| entry as f32).collect());
            complements.push(packed(own..size));
        }
        Self { dissection, panels }
    }

    #[inline(never)]
    fn forward_through(&self, index: usize, vector: &mut [f64], local: &mut Vec<f64>) {
        let supernode = &self.dissection.supernodes[index];
        let own = 3 * supernode.own.start..3 * supernode.own.end;
        if vector[own.clone()].iter().all(|&entry| entry == 0.0) {
            return;
        }
        local.clear();
        local.extend_from_slice(&vector[own.clone()]);
        local.resize(own.len() + 3 * supernode.boundary.len(), 0.0);
        vectorized(
            #[inline(always)]
            || {
                let mut panel = &self.panels[index][..];
                for first in (0..own.len()).step_by(3) {
                    let count = local.len() - first;
                    let (a, b, c) =
                        (&panel[..count], &panel[count..][..count - 1], &panel[2 * count - 1..][..count - 2]);
                    let x = local[first] * f64::from(a[0]);
                    let y = (local[first + 1] - x * f64::from(a[1])) * f64::from(b[0]);
                    let z = (local[first + 2] - x * f64::from(a[2]) - y * f64::from(b[1])) * f64::from(c[0]);
                    local[first..first + 3].copy_from_slice(&[x, y, z]);
                    for (((entry, a), b), c) in local[first + 3..].iter_mut().zip(&a[3..]).zip(&b[2..]).zip(&c[1..]) {
                        *entry -= f64::from(*a) * x + f64::from(*b) * y + f64::from(*c) * z;
                    }
                    panel = &panel[3 * count - 3..];
                }
            },
        );
        vector[own.clone()].copy_from_slice(&local[..own.len()]);
        for (&rank, three) in supernode.boundary.iter().zip(local[own.len()..].as_chunks::<3>().0) {
            add_multiple(&mut vector[3 * rank..][..3], three, 1.0);
        }
    }

    /// Multiplies a vector by L⁻¹.
    pub fn forward(&self, vector: &mut [f64]) {
        let mut local = Vec::new();
        (0..self.panels.len()).for_each(|index| self.forward_through(index, vector, &mut local));
    }

    /// Multiplies a vector by L⁻ᵀ.
    pub fn backward(&self, vector: &mut [f64]) {
        let mut local = Vec::new();
        for (supernode, panel) in self.dissection.supernodes.iter().zip(&self.panels).rev() {
            let own = 3 * supernode.own.start..3 * supernode.own.end;
            local.clear();
            local.extend_from_slice(&vector[own.clone()]);
            supernode.boundary.iter().for_each(|&rank| local.extend_from_slice(&vector[3 * rank..][..3]));
            vectorized(
                #[inline(always)]
                || {
                    let mut panel = &panel[..];
                    for index in (0..own.len()).rev() {
                        let column;
                        (panel, column) = panel.split_at(panel.len() - (local.len() - index));
                        local[index] =
                            (local[index] - lane_dot(&column[1..], &local[index + 1..])) * f64::from(column[0]);
                    }
                },
            );
            vector[own.clone()].copy_from_slice(&local[..own.len()]);
        }
    }

    pub fn unit_solutions(&self, node: usize) -> UnitSolutions {
        let (supernodes, rank) = (&self.dissection.supernodes, self.dissection.ranks[node]);
        let first = supernodes.partition_point(|supernode| supernode.own.end <= rank);
        let path = || std::iter::successors(Some(first), |&index| supernodes[index].parent);
        let spans: Vec<_> =
            path().map(|index| 3 * supernodes[index].own.start..3 * supernodes[index].own.end).collect();
        let (mut vector, mut local) = (vec![0.0; 3 * self.dissection.ranks.len()], Vec::new());
        let columns = [0, 1, 2].map(|axis| {
            vector[3 * rank + axis] = 1.0;
            path().for_each(|index| self.forward_through(index, &mut vector, &mut local));
            spans.iter().cloned().flatten().map(|place| std::mem::take(&mut vector[place])).collect()
        });
        UnitSolutions { spans, columns }
    }
}

impl UnitSolutions {
    /// The node's three entries of L⁻ᵀ times a vector.
    pub fn dot(&self, vector: &[f64]) -> [f64; 3] {
        vectorized(
            #[inline(always)]
            || {
                let (mut sums, mut first) = ([0.0; 3], 0);
                for span in &self.spans {
                    for (sum, column) in sums.iter_mut().zip(&self.columns) {
                        *sum += lane_dot(&vector[span.clone()], &column[first..]);
                    }
                    first += span.len();
                }
                sums
            },
        )
    }

    /// Adds L⁻¹ times a vector that has only these three entries at the node.
    pub fn add_to(&self, vector: &mut [f64], [x, y, z]: [f64; 3]) {
        vectorized(
            #[inline(always)]
            || {
                let ([a, b, c], mut first) = (&self.columns, 0);
                for span in &self.spans {
                    let entries = vector[span.clone()].iter_mut();
                    for (((entry, a), b), c) in entries.zip(&a[first..]).zip(&b[first..]).zip(&c[first..]) {
                        *entry += a * x + b * y + c * z;
                    }
                    first += span.len();
                }
            },
        );
    }

    /// An entry of the node's own block of the inverse matrix.
    pub fn inverse_entry(&self, row: usize, column: usize) -> f64 {
        lane_dot(&self.columns[row], &self.columns[column])
    }
}
