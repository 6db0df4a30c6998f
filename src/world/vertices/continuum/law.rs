//! The material law of an element, in the frame that turns with it: linear elasticity, with von Mises's criterion.
//!
//! An element has a mean strain and four hourglass modes, ηζ, ξζ, ξη and ξηζ. The first three bend or twist it. They
//! get the energy that pure bending and torsion have in a box, without the false shear that makes a plain trilinear
//! element lock (Belytschko and Bindeman 1993, "Assumed strain stabilization of the eight node hexahedral element").

use super::lanes::Vector;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

/// A strain, or the stress that does work on it: the normal parts, the shears yz, xz and xy, and the amplitudes of the
/// hourglass modes. The shear strains are angles, and so twice the entries of the tensor.
pub type Strain<S> = [Vector<S>; 6];

#[derive(Clone, Copy, Debug)]
pub struct Law {
    pub young: f64,
    /// Lamé's parameters.
    pub lambda: f64,
    pub mu: f64,
    /// The modulus of a plate in bending, and the coupling between its two directions.
    plate: [f64; 2],
    /// A flat shape is in plane stress: it strains along z by this times the sum of its other normal strains.
    thinning: Option<f64>,
}

impl Law {
    pub fn new([young, poisson]: [f64; 2], is_flat: bool) -> Self {
        let mu = 0.5 * young / (1.0 + poisson);
        Self {
            young,
            lambda: 2.0 * mu * poisson / (1.0 - 2.0 * poisson),
            mu,
            plate: if is_flat { [young, 0.0] } else { [young / (1.0 - poisson * poisson), poisson] },
            thinning: is_flat.then_some(-poisson / (1.0 - poisson)),
        }
    }

    /// The factor of the change of volume in the stress, which plane stress lowers.
    pub fn effective_lambda(&self) -> f64 {
        self.lambda * (1.0 + self.thinning.unwrap_or(0.0))
    }

    /// `inverse_sides` turns the amplitude of an hourglass mode into a strain along each axis.
    #[inline(always)]
    pub fn stress<S: Simd>(&self, strain: &Strain<S>, Vector(inverse_sides): Vector<S>) -> Strain<S> {
        let (mut stress, [x, y, mut z]) = (*strain, strain[0].0);
        if let Some(thinning) = self.thinning {
            z = (x + y) * thinning;
        }
        let (pressure, twice_mu) = ((x + y + z) * self.lambda, 2.0 * self.mu);
        stress[0] = Vector([x * twice_mu + pressure, y * twice_mu + pressure, z * twice_mu + pressure]);
        stress[1] = strain[1] * f64x8::splat(x.simd, self.mu);
        let mut twists = [x; 3];
        // The mean of the square of a natural coordinate is a third.
        for (k, i, j) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            let (first, second) = (strain[2 + j].0[i] * inverse_sides[i], strain[2 + i].0[j] * inverse_sides[j]);
            stress[2 + j].0[i] = (first + second * self.plate[1]) * (inverse_sides[i] * (self.plate[0] / 3.0));
            stress[2 + i].0[j] = (second + first * self.plate[1]) * (inverse_sides[j] * (self.plate[0] / 3.0));
            twists[k] =
                (strain[2 + i].0[i] * inverse_sides[j] + strain[2 + j].0[j] * inverse_sides[i]) * (self.mu / 3.0);
            stress[5].0[k] = strain[5].0[k] * inverse_sides[k] * inverse_sides[k] * (self.young / 9.0);
        }
        for (k, i, j) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            stress[2 + k].0[k] = twists[j] * inverse_sides[i] + twists[i] * inverse_sides[j];
        }
        stress
    }

    /// The part of an elastic strain that flows, so that the root mean square of von Mises's stress over the element
    /// is no more than that of a bar at `yield_strain`. The flow keeps the volume.
    #[inline(always)]
    pub fn flow<S: Simd>(&self, strain: &Strain<S>, inverse_sides: Vector<S>, yield_strain: f64) -> Strain<S> {
        let (stress, mut flow) = (self.stress(strain, inverse_sides), *strain);
        let [x, y, z] = stress[0].0;
        let (mean, simd) = ((x + y + z) * (1.0 / 3.0), x.simd);
        let deviator = Vector([x - mean, y - mean, z - mean]);
        let mut square = deviator.dot(deviator) * 1.5 + stress[1].dot(stress[1]) * 3.0;
        for mode in 2..6 {
            square += stress[mode].dot(strain[mode]) * self.young;
        }
        let (equivalent, limit) = (square.abs().sqrt() + f64::MIN_POSITIVE, self.young * yield_strain);
        let excess = equivalent.simd_gt(limit).select((equivalent - limit) / equivalent, f64x8::splat(simd, 0.0));
        flow[0] = deviator * f64x8::splat(simd, 0.5 / self.mu);
        for part in &mut flow {
            *part = *part * excess;
        }
        flow
    }
}
