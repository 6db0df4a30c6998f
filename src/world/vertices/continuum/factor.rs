//! [`Factor`]: the factorised matrix M + c·K of a continuum, which implicit steps keep for as long as they can.
//!
//! M holds each node's fraction of the mass, and K is the stiffness for a Young's modulus of 1.

use super::elements::{ElementState, Elements};
use super::lanes::{LANES, Stored};
use super::law::Law;
use crate::base::cholesky::{Cholesky, UnitSolutions};
use crate::base::math::{Mat3, Quat, Vec3};
use nalgebra::Quaternion;
use std::sync::OnceLock;

/// The shift of the matrix that finds the slowest vibration, as a fraction of its largest eigenvalue. It keeps the
/// matrix of a free solid positive definite.
const EIGENVALUE_SHIFT: f64 = 1e-9;

const INVERSE_ITERATIONS: usize = 10;

/// All that the matrix depends on, except for c and the shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub mass_fractions: Vec<f64>,
    pub is_fixed: Vec<bool>,
    pub poisson: f64,
}

/// How a node answers an impulse on itself.
#[derive(Debug)]
pub struct NodeResponse {
    pub solutions: UnitSolutions,
    /// The node's own block of the inverse matrix.
    pub mobility: Mat3,
}

#[derive(Debug)]
pub struct Factor {
    pub setup: Setup,
    pub coefficient: f64,
    pub cholesky: Cholesky,
    /// Where the nodes were, relative to their centre of mass, and how the elements were turned.
    pub arms: Vec<Vec3>,
    rotations: Vec<[Stored; 4]>,
    responses: Vec<OnceLock<NodeResponse>>,
}

impl Factor {
    /// `state` must have been evaluated at the `positions`.
    pub fn new(
        elements: &Elements,
        state: &ElementState,
        positions: &[[f64; 3]],
        setup: Setup,
        coefficient: f64,
    ) -> Self {
        let matrices = elements.matrices(&Law::new([coefficient, setup.poisson], elements.hexahedra.is_flat), state);
        let Setup { mass_fractions, is_fixed, .. } = &setup;
        let center: Vec3 = positions.iter().zip(mass_fractions).map(|(&at, &share)| Vec3::from(at) * share).sum();
        let dissection = elements.dissection().clone();
        Self {
            cholesky: Cholesky::new(dissection, mass_fractions, is_fixed, &elements.hexahedra.elements, &matrices),
            arms: positions.iter().map(|&at| Vec3::from(at) - center).collect(),
            responses: positions.iter().map(|_| OnceLock::new()).collect(),
            rotations: state.rotations.clone(),
            setup,
            coefficient,
        }
    }

    /// The mean rotation of the elements since the factorisation. A best fit to the nodes would not do: it takes a shear
    /// for a rotation, and would so turn a stress into a torque.
    pub fn turn_to(&self, state: &ElementState) -> Mat3 {
        let mut sum = Quaternion::new(0.0, 0.0, 0.0, 0.0);
        for (now, then) in state.rotations.iter().zip(&self.rotations) {
            for lane in 0..LANES {
                let [now, then] = [now, then].map(|[x, y, z, w]| Quaternion::new(w[lane], x[lane], y[lane], z[lane]));
                let turn = now * then.conjugate();
                sum += if turn.dot(&sum) < 0.0 { -turn } else { turn };
            }
        }
        Quat::new_normalize(sum).to_rotation_matrix().into_inner()
    }

    pub fn response(&self, node: usize) -> &NodeResponse {
        self.responses[node].get_or_init(|| {
            let solutions = self.cholesky.unit_solutions(node);
            NodeResponse { mobility: Mat3::from_fn(|row, column| solutions.inverse_entry(row, column)), solutions }
        })
    }

    /// Multiplies by L⁻¹ the vector that `value` gives node by node, less its fixed nodes.
    pub fn forward(&self, value: &dyn Fn(usize) -> Vec3) -> Vec<f64> {
        let mut vector = vec![0.0; 3 * self.arms.len()];
        for node in (0..self.arms.len()).filter(|&node| !self.setup.is_fixed[node]) {
            vector[self.cholesky.dissection.place(node)].copy_from_slice(value(node).as_slice());
        }
        self.cholesky.forward(&mut vector);
        vector
    }

    /// Multiplies by L⁻ᵀ, and gives the result node by node.
    pub fn backward(&self, mut vector: Vec<f64>) -> Vec<Vec3> {
        self.cholesky.backward(&mut vector);
        (0..self.arms.len())
            .map(|node| Vec3::from_column_slice(&vector[self.cholesky.dissection.place(node)]))
            .collect()
    }
}

type Motion = Vec<Vec3>;

fn dot(a: &[Vec3], b: &[Vec3], weights: &[f64]) -> f64 {
    a.iter().zip(b).zip(weights).map(|((a, b), weight)| a.dot(b) * weight).sum()
}

/// Takes from a motion its parts along others, which are orthogonal to each other under these weights.
fn orthogonalise(motion: &mut Motion, others: &[Motion], weights: &[f64]) {
    for other in others {
        let part = dot(motion, other, weights) / dot(other, other, weights);
        motion.iter_mut().zip(other).for_each(|(own, other)| *own -= other * part);
    }
}

/// An orthogonal basis of the rigid motions that leave the fixed nodes still. `points` are of about unit size.
fn free_motions(points: &[Vec3], setup: &Setup, is_flat: bool) -> Vec<Motion> {
    const STILL: f64 = 1e-14;
    let fixed: Vec<f64> = setup.is_fixed.iter().map(|&is_fixed| f64::from(is_fixed)).collect();
    let (mut held, mut free) = (Vec::new(), Vec::new());
    for freedom in (0..6).filter(|freedom| !is_flat || [0, 1, 5].contains(freedom)) {
        let axis = Vec3::ith(freedom % 3, 1.0);
        let mut motion = points.iter().map(|at| if freedom < 3 { axis } else { axis.cross(at) }).collect();
        orthogonalise(&mut motion, &held, &fixed);
        if dot(&motion, &motion, &fixed) > STILL {
            held.push(motion);
        } else {
            orthogonalise(&mut motion, &free, &setup.mass_fractions);
            free.push(motion);
        }
    }
    free
}

/// The least eigenvalue of M⁻¹·K that is not that of a rigid motion, for a continuum at rest at these `points`. It is
/// found by inverse iteration: an eigenvalue λ becomes 1/(1 + c·λ) in (M + c·K)⁻¹·M.
pub fn least_eigenvalue(elements: &Elements, points: &[Vec3], setup: &Setup) -> f64 {
    let (is_flat, masses) = (elements.hexahedra.is_flat, &setup.mass_fractions);
    let largest = elements.max_squared_frequency(&Law::new([1.0, setup.poisson], is_flat), masses);
    let positions: Vec<[f64; 3]> = points.iter().map(|&at| at.into()).collect();
    let (state, coefficient) =
        (elements.state(Quat::identity(), Vec::new(), false), 1.0 / (EIGENVALUE_SHIFT * largest));
    let factor = Factor::new(elements, &state, &positions, setup.clone(), coefficient);
    let size = points.iter().map(Vec3::norm).fold(0.0, f64::max);
    let points: Vec<Vec3> = points.iter().map(|at| at / size).collect();
    // The first guess is smooth, and has no symmetry that could hide a vibration.
    let wave = |at: &Vec3, along: [f64; 3]| libm::cos(at.dot(&Vec3::from(along)) + along[0]);
    let guess = |at: &Vec3| {
        Vec3::new(wave(at, [1.0, 2.1, 1.6]), wave(at, [2.3, 0.7, 1.9]), f64::from(!is_flat) * wave(at, [1.8, 2.4, 0.6]))
    };
    let (mut mode, mut eigenvalue): (Motion, _) = (points.iter().map(guess).collect(), largest);
    let rigid = free_motions(&points, setup, is_flat);
    orthogonalise(&mut mode, &rigid, masses);
    for _ in 0..INVERSE_ITERATIONS {
        let mut next = factor.backward(factor.forward(&|node| mode[node] * masses[node]));
        orthogonalise(&mut next, &rigid, masses);
        let square = dot(&next, &next, masses);
        if !square.is_normal() {
            break;
        }
        eigenvalue = (dot(&next, &mode, masses) / square - 1.0) / coefficient;
        mode = next.iter().map(|part| part / square.sqrt()).collect();
    }
    eigenvalue.max(1e-3 / coefficient)
}
