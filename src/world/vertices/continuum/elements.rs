//! [`Elements`]: the forces, the energy and the stiffness of corotated hexahedra, eight at a time.
//!
//! The amplitudes dₘ of an element's modes are sums and differences of its corners. They give the mean deformation
//! gradient F = Σ dₘ·bₘᵀ, which is split into a rotation R and a stretch S. The strain is S − I, and an hourglass
//! mode's part of it is Rᵀ·dₘ less what S does to that mode at rest. The forces are the exact gradient of the energy,
//! so they conserve linear and angular momentum.

use super::lanes::{LANES, Matrix, Stored, Vector, load};
use super::law::{Law, Strain};
use crate::base::cholesky::{Dissection, ElementMatrix};
use crate::base::math::{Mat3, Quat, Vec3};
use crate::base::simd::{dispatch, level};
use crate::geometry::{FLAT_DEPTH, Hexahedra, MeanGradients, corner_sign};
use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use std::sync::{Arc, OnceLock};

/// The indices of the hourglass modes, in the order in which a [`Strain`] has them.
const HOURGLASS_MODES: [usize; 4] = [6, 5, 3, 7];

/// The [`Strain`] of a batch, as it is kept in memory.
pub type StoredStrain = [[Stored; 3]; 6];

/// What is constant about eight elements. Spare lanes repeat the last element, with no volume.
#[derive(Debug, Default)]
struct Batch {
    corners: [[u32; LANES]; 8],
    gradients: [[Stored; 3]; 8],
    rest_hourglass: [[Stored; 3]; 4],
    inverse_sides: [Stored; 3],
    volumes: Stored,
}

#[derive(Debug)]
pub struct Elements {
    pub hexahedra: Hexahedra,
    batches: Vec<Batch>,
    /// An eighth of the volume of the elements around each node.
    pub node_volumes: Vec<f64>,
    /// For each node, the factors of Lamé's λ and of 2μ in a bound on its stiffness.
    node_stiffness: Vec<[f64; 2]>,
    dissection: OnceLock<Arc<Dissection>>,
}

/// What changes about the elements, for each batch.
#[derive(Clone)]
pub struct ElementState {
    /// These are unit quaternions, with the real part last.
    pub(super) rotations: Vec<[Stored; 4]>,
    /// The strains of the last evaluation, and those of the step before.
    strains: [Vec<StoredStrain>; 2],
    /// This is empty while the material cannot yield and never has.
    pub plastic_strains: Vec<StoredStrain>,
    /// What a flat element has for the amplitude of its mode ζ.
    depth: Vec3,
}

/// The effects that an evaluation adds to elasticity.
#[derive(Clone, Copy, Default)]
pub struct Inelastic {
    /// The viscous stress is that of this many times the change of the strain since the step before.
    pub viscosity: f64,
    pub yield_strain: Option<f64>,
}

impl ElementState {
    /// Makes the last evaluation that of the step before.
    pub fn end_step(&mut self) {
        self.strains.swap(0, 1);
    }
}

/// Turns the positions of the corners into the amplitudes of the modes, by the Walsh–Hadamard transform.
#[inline(always)]
fn to_modes<S: Simd>(values: &mut [Vector<S>; 8]) {
    for (bit, lows) in [(1, [0, 2, 4, 6]), (2, [0, 1, 4, 5]), (4, [0, 1, 2, 3])] {
        for low in lows {
            (values[low], values[low + bit]) = (values[low] + values[low + bit], values[low + bit] - values[low]);
        }
    }
}

/// The transpose of [`to_modes`], which turns forces on the modes into forces on the corners.
#[inline(always)]
fn to_corners<S: Simd>(values: &mut [Vector<S>; 8]) {
    for (bit, lows) in [(1, [0, 2, 4, 6]), (2, [0, 1, 4, 5]), (4, [0, 1, 2, 3])] {
        for low in lows {
            (values[low], values[low + bit]) = (values[low] - values[low + bit], values[low] + values[low + bit]);
        }
    }
}

impl Batch {
    #[inline(always)]
    fn deformation<S: Simd>(&self, simd: S, modes: &[Vector<S>; 8]) -> Matrix<S> {
        let mut sum = Matrix([Vector::splat(simd, Vec3::zeros()); 3]);
        for (mode, gradient) in modes.iter().zip(&self.gradients).skip(1) {
            sum = sum.plus_product(*mode, Vector::load(simd, gradient));
        }
        sum
    }

    /// The strain, but with the identity left in its normal parts.
    #[inline(always)]
    fn strain<S: Simd>(&self, simd: S, modes: &[Vector<S>; 8], [rotation, stretch]: [Matrix<S>; 2]) -> Strain<S> {
        let [Vector(x), Vector(y), Vector(z)] = stretch.0;
        let mut strain = [Vector([x[0], y[1], z[2]]); 6];
        strain[1] = Vector([y[2] + z[1], x[2] + z[0], x[1] + y[0]]);
        for index in 0..4 {
            strain[2 + index] = rotation.transposed_times(modes[HOURGLASS_MODES[index]])
                - stretch.times(Vector::load(simd, &self.rest_hourglass[index]));
        }
        strain
    }

    /// The gradient of the energy at each corner. `spin` adds an antisymmetric part to the stress.
    #[inline(always)]
    fn gradient<S: Simd>(&self, simd: S, stress: &Strain<S>, spin: Vector<S>, rotation: Matrix<S>) -> [Vector<S>; 8] {
        let (Matrix(mut columns), volume) = (tensor(stress, spin), load(simd, &self.volumes));
        let mut modes = [Vector::splat(simd, Vec3::zeros()); 8];
        for column in &mut columns {
            *column = rotation.times(*column * volume);
        }
        let mut in_world = Matrix(columns);
        for index in 0..4 {
            let force = rotation.times(stress[2 + index] * volume);
            in_world = in_world.plus_product(modes[0] - force, Vector::load(simd, &self.rest_hourglass[index]));
            modes[HOURGLASS_MODES[index]] = force;
        }
        for (mode, gradient) in modes.iter_mut().zip(&self.gradients).skip(1) {
            *mode = *mode + in_world.times(Vector::load(simd, gradient));
        }
        to_corners(&mut modes);
        modes
    }
}

/// The mean stress as a matrix, plus the matrix of the cross product with `spin`.
#[inline(always)]
fn tensor<S: Simd>(stress: &Strain<S>, Vector([u, v, w]): Vector<S>) -> Matrix<S> {
    let ([xx, yy, zz], [yz, xz, xy]) = (stress[0].0, stress[1].0);
    Matrix([Vector([xx, xy + w, xz - v]), Vector([xy - w, yy, yz + u]), Vector([xz + v, yz - u, zz])])
}

impl Elements {
    pub fn new(hexahedra: Hexahedra, points: &[Vec3]) -> Self {
        let count = hexahedra.elements.len();
        let mut batches: Vec<Batch> = (0..count.div_ceil(LANES)).map(|_| Batch::default()).collect();
        let (mut node_volumes, mut node_stiffness) = (vec![0.0; points.len()], vec![[0.0; 2]; points.len()]);
        for index in 0..batches.len() * LANES {
            let (batch, lane, element) = (&mut batches[index / LANES], index % LANES, index.min(count - 1));
            let corners = hexahedra.corners(element, points);
            let MeanGradients { volume, gradients } = MeanGradients::of(&corners);
            let mode = |of: &[Vec3; 8], mode: usize| (0..8).map(|at| of[at] * corner_sign(mode, at)).sum::<Vec3>();
            let store = |to: &mut [Stored; 3], vector: Vec3| (0..3).for_each(|axis| to[axis][lane] = vector[axis]);
            (0..8).for_each(|at| store(&mut batch.gradients[at], mode(&gradients, at) / 8.0));
            (0..4).for_each(|at| store(&mut batch.rest_hourglass[at], mode(&corners, HOURGLASS_MODES[at])));
            store(&mut batch.inverse_sides, [1, 2, 4].map(|at| 1.0 / mode(&corners, at).norm()).into());
            batch.volumes[lane] = if index < count { volume } else { 0.0 };
            // The largest eigenvalue of the element's matrix is at most V·(λ·tr G + 2μ·‖G‖), for G = Σ b·bᵀ.
            let mask = Vec3::new(1.0, 1.0, f64::from(!hexahedra.is_flat));
            let square: Mat3 = gradients.iter().map(|it| it.component_mul(&mask)).map(|it| it * it.transpose()).sum();
            for (corner, &node) in hexahedra.elements[element].iter().enumerate() {
                batch.corners[corner][lane] = node;
                node_volumes[node as usize] += batch.volumes[lane] / 8.0;
                node_stiffness[node as usize][0] += batch.volumes[lane] * square.trace();
                node_stiffness[node as usize][1] += batch.volumes[lane] * square.abs().row_sum().max();
            }
        }
        Self { hexahedra, batches, node_volumes, node_stiffness, dissection: OnceLock::new() }
    }

    pub fn dissection(&self) -> &Arc<Dissection> {
        self.dissection.get_or_init(|| Arc::new(Dissection::new(&self.hexahedra.coordinates, &self.hexahedra.elements)))
    }

    /// A bound on the square of the highest angular frequency, for nodes of these masses.
    pub fn max_squared_frequency(&self, law: &Law, masses: &[f64]) -> f64 {
        let stiffness = self.node_stiffness.iter().map(|[a, b]| law.effective_lambda().max(0.0) * a + 2.0 * law.mu * b);
        stiffness.zip(masses).map(|(stiffness, mass)| stiffness / mass).fold(0.0, f64::max)
    }

    /// The state from which the elements of a volume with this `rotation` are first evaluated.
    pub fn state(&self, rotation: Quat, mut plastic_strains: Vec<StoredStrain>, can_yield: bool) -> ElementState {
        let count = self.batches.len();
        if can_yield {
            plastic_strains.resize(count, StoredStrain::default());
        }
        ElementState {
            rotations: vec![<[f64; 4]>::from(rotation.coords).map(|part| [part; LANES]); count],
            strains: [(); 2].map(|()| vec![StoredStrain::default(); count]),
            plastic_strains,
            depth: rotation * Vec3::z() * if self.hexahedra.is_flat { 4.0 * FLAT_DEPTH } else { 0.0 },
        }
    }

    /// Adds the forces on nodes at these positions, and returns the elastic energy.
    pub fn add_forces(
        &self,
        law: &Law,
        inelastic: Inelastic,
        state: &mut ElementState,
        positions: &[[f64; 3]],
        forces: &mut [[f64; 3]],
    ) -> f64 {
        dispatch!(level(), simd => self.add_forces_in_lanes(simd, law, inelastic, state, positions, forces))
    }

    #[inline(always)]
    fn add_forces_in_lanes<S: Simd>(
        &self,
        simd: S,
        law: &Law,
        Inelastic { viscosity, yield_strain }: Inelastic,
        state: &mut ElementState,
        positions: &[[f64; 3]],
        forces: &mut [[f64; 3]],
    ) -> f64 {
        let (zero, mut energy) = (Vector::splat(simd, Vec3::zeros()), f64x8::splat(simd, 0.0));
        for (index, batch) in self.batches.iter().enumerate() {
            let mut modes = [zero; 8];
            for (mode, nodes) in modes.iter_mut().zip(&batch.corners) {
                let mut gathered = [[0.0; LANES]; 3];
                for (lane, &node) in nodes.iter().enumerate() {
                    [gathered[0][lane], gathered[1][lane], gathered[2][lane]] = positions[node as usize];
                }
                *mode = Vector::load(simd, &gathered);
            }
            to_modes(&mut modes);
            modes[4] = modes[4] + Vector::splat(simd, state.depth);
            let frame @ [rotation, stretch] = batch.deformation(simd, &modes).polar(simd, &mut state.rotations[index]);
            let mut strain = batch.strain(simd, &modes, frame);
            strain[0] = strain[0] - Vector::splat(simd, Vec3::repeat(1.0));
            let (mut elastic, inverse_sides) = (strain, Vector::load(simd, &batch.inverse_sides));
            if let Some(plastic) = state.plastic_strains.get_mut(index) {
                for part in 0..6 {
                    elastic[part] = strain[part] - Vector::load(simd, &plastic[part]);
                }
                if let Some(yield_strain) = yield_strain {
                    let flow = law.flow(&elastic, inverse_sides, yield_strain);
                    for part in 0..6 {
                        elastic[part] = elastic[part] - flow[part];
                        plastic[part] = (Vector::load(simd, &plastic[part]) + flow[part]).store();
                    }
                }
            }
            if viscosity > 0.0 {
                for part in 0..6 {
                    let change = strain[part] - Vector::load(simd, &state.strains[1][index][part]);
                    elastic[part] = elastic[part] + change * f64x8::splat(simd, viscosity);
                    state.strains[0][index][part] = strain[part].store();
                }
            }
            let stress = law.stress(&elastic, inverse_sides);
            // The stress also does work as R turns. That work is what cancels the torque that would be left without it.
            let (mean, mut torque) = (tensor(&stress, zero), zero);
            for axis in 0..3 {
                torque = torque + mean.0[axis].cross(stretch.0[axis]);
            }
            let mut work = stress[0].dot(elastic[0]) + stress[1].dot(elastic[1]);
            for part in 2..6 {
                torque = torque + stress[part].cross(strain[part]);
                work += stress[part].dot(elastic[part]);
            }
            energy += work * load(simd, &batch.volumes);
            let gradient = batch.gradient(simd, &stress, stretch.turn_for(torque), rotation);
            for (gradient, nodes) in gradient.iter().zip(&batch.corners) {
                let [x, y, z] = gradient.store();
                for (lane, &node) in nodes.iter().enumerate() {
                    let force = &mut forces[node as usize];
                    *force = [force[0] - x[lane], force[1] - y[lane], force[2] - z[lane]];
                }
            }
        }
        0.5 * energy.as_slice().iter().sum::<f64>()
    }

    /// The stiffness matrix of each element, turned as the element was in the last evaluation.
    pub fn matrices(&self, law: &Law, state: &ElementState) -> Vec<ElementMatrix> {
        let mut matrices = vec![[[0.0; 24]; 24]; self.batches.len() * LANES];
        for ((batch, rotation), matrices) in self.batches.iter().zip(&state.rotations).zip(matrices.chunks_mut(LANES)) {
            for column in 0..24 {
                let rows = dispatch!(level(), simd => unit_response(simd, batch, law, rotation, column));
                for (lane, matrix) in matrices.iter_mut().enumerate() {
                    matrix[column].iter_mut().zip(rows.as_flattened()).for_each(|(entry, row)| *entry = row[lane]);
                }
            }
        }
        matrices
    }
}

/// One column of the stiffness matrices of a batch.
#[inline(always)]
fn unit_response<S: Simd>(
    simd: S,
    batch: &Batch,
    law: &Law,
    [x, y, z, w]: &[Stored; 4],
    column: usize,
) -> [[Stored; 3]; 8] {
    let rotation = Matrix::of_quaternion([load(simd, x), load(simd, y), load(simd, z), load(simd, w)]);
    let zero = Vector::splat(simd, Vec3::zeros());
    let mut modes = [zero; 8];
    modes[column / 3] = Vector::splat(simd, Vec3::ith(column % 3, 1.0));
    to_modes(&mut modes);
    let strain = batch.strain(simd, &modes, [rotation, batch.deformation(simd, &modes).in_frame(rotation)]);
    let stress = law.stress(&strain, Vector::load(simd, &batch.inverse_sides));
    let mut rows = [[[0.0; LANES]; 3]; 8];
    for (row, gradient) in rows.iter_mut().zip(&batch.gradient(simd, &stress, zero, rotation)) {
        *row = gradient.store();
    }
    rows
}
