//! [`Factor`]: the factorised matrix M + c·K of a continuum, which implicit steps keep for as long as they can.
//!
//! M holds each node's fraction of the mass, and K is the stiffness for a Young's modulus of 1.

use super::elements::{ElementState, Elements};
use super::law::Law;
use crate::base::cholesky::{Cholesky, UnitSolutions};
use crate::base::math::{Mat3, Quat, Vec3};
use std::sync::OnceLock;

/// The shift of the matrix that finds the slowest vibration, as a fraction of its largest eigenvalue. A smaller one
/// would let rounding errors revive the rigid motions.
const EIGENVALUE_SHIFT: f64 = 1e-9;

const INVERSE_ITERATIONS: usize = 6;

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
    /// Where the nodes were, relative to their centre of mass, and how the volume was turned.
    pub arms: Vec<Vec3>,
    pub rotation: Quat,
    responses: Vec<OnceLock<NodeResponse>>,
}

impl Factor {
    /// `state` must have been evaluated at the `positions`.
    pub fn new(
        elements: &Elements,
        state: &ElementState,
        (positions, rotation): (&[[f64; 3]], Quat),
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
            rotation,
            setup,
            coefficient,
        }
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

/// The least eigenvalue of M⁻¹·K that is not that of a rigid motion, for a continuum at rest at these `points`.
///
/// With A = (M + c·K)⁻¹·M, it iterates A·(I − A). For an eigenvalue λ that multiplies by c·λ/(1 + c·λ)², which is zero
/// for whatever rigid motions the fixed nodes allow, and otherwise largest for the least λ.
pub fn least_eigenvalue(elements: &Elements, points: &[Vec3], setup: &Setup) -> f64 {
    let is_flat = elements.hexahedra.is_flat;
    let largest = elements.max_squared_frequency(&Law::new([1.0, setup.poisson], is_flat), &setup.mass_fractions);
    let (positions, masses): (Vec<[f64; 3]>, _) = (points.iter().map(|&at| at.into()).collect(), &setup.mass_fractions);
    let (state, coefficient) =
        (elements.state(Quat::identity(), Vec::new(), false), 1.0 / (EIGENVALUE_SHIFT * largest));
    let factor = Factor::new(elements, &state, (&positions, Quat::identity()), setup.clone(), coefficient);
    let solve = |vector: &[Vec3]| factor.backward(factor.forward(&|node| vector[node] * masses[node]));
    let dot = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).zip(masses).map(|((a, b), mass)| a.dot(b) * mass).sum::<f64>();
    // The first guess is smooth, and has no symmetry that could hide a vibration.
    let size = points.iter().map(Vec3::norm).fold(0.0, f64::max);
    let wave = |at: &Vec3, along: [f64; 3]| libm::cos(at.dot(&Vec3::from(along)) / size + along[0]);
    let guess = |at: &Vec3| {
        Vec3::new(wave(at, [1.0, 2.1, 1.6]), wave(at, [2.3, 0.7, 1.9]), f64::from(!is_flat) * wave(at, [1.8, 2.4, 0.6]))
    };
    let (mut mode, mut eigenvalue): (Vec<Vec3>, _) = (points.iter().map(guess).collect(), largest);
    for _ in 0..INVERSE_ITERATIONS {
        let deformation: Vec<Vec3> = mode.iter().zip(solve(&mode)).map(|(whole, rigid)| whole - rigid).collect();
        mode = solve(&deformation);
        let square = dot(&mode, &mode);
        if !square.is_normal() {
            break;
        }
        eigenvalue = (dot(&mode, &deformation) / square - 1.0) / coefficient;
        mode.iter_mut().for_each(|part| *part /= square.sqrt());
    }
    eigenvalue.max(1.0 / coefficient)
}
