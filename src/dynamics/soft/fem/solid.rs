//! [`Solid`]: one elastic solid during a frame, and its forces.
//!
//! Its damping is in proportion to its stiffness (Kelvin and Voigt): the stress is that of the strain plus η times the
//! rate of strain. A vibration of angular frequency ω then has the damping ratio η·ω/2.

use super::super::particles::Particles;
use super::tuning;
use crate::base::math::Vec3;
use crate::world::{Continuum, ElementState, Inelastic, Law, Material, Setup, least_eigenvalue};
use std::ops::Range;
use std::sync::Arc;

pub struct Solid {
    pub soft_index: usize,
    pub range: Range<usize>,
    pub continuum: Continuum,
    pub material: Material,
    pub law: Law,
    pub setup: Setup,
    pub state: ElementState,
    /// The time η, in seconds.
    pub retardation: f64,
    /// The steps per second that explicit steps would need.
    pub explicit_rate: f64,
    /// The length of its steps, which is zero before the first.
    pub step: f64,
    /// The positions, the forces and the energy of the last evaluation.
    pub positions: Vec<[f64; 3]>,
    pub forces: Vec<[f64; 3]>,
    pub energy: f64,
}

impl Solid {
    /// Returns `None` unless this soft body is a dynamic elastic solid. `anchored` has the vertices that joints hold to
    /// scenery.
    pub fn new(soft_index: usize, particles: &Particles, anchored: &[usize]) -> Option<Self> {
        let soft_body = Some(&particles.soft_bodies[soft_index]).filter(|soft_body| soft_body.is_dynamic)?;
        let (volume, range, material) = (soft_body.volume, soft_body.range.clone(), soft_body.volume.material());
        let (mut continuum, elasticity @ [young, poisson]) = (volume.continuum()?.clone(), material.elasticity?);
        let law = Law::new(elasticity, continuum.elements.hexahedra.is_flat);
        let setup = Setup {
            mass_fractions: (0..range.len()).map(|node| soft_body.vertices.mass_fraction(node)).collect(),
            is_fixed: particles.contact_inv_masses[range.clone()].iter().map(|&inverse| inverse == 0.0).collect(),
            poisson,
        };
        let mut retardation = 0.0;
        if material.damping_ratio > 0.0 {
            let mut held = setup.clone();
            anchored.iter().filter(|it| range.contains(it)).for_each(|it| held.is_fixed[it - range.start] = true);
            let slowest = continuum.slowest.take().filter(|known| known.0 == held).unwrap_or_else(|| {
                let eigenvalue = least_eigenvalue(&continuum.elements, &soft_body.vertices.lattice.points, &held);
                Arc::new((held, eigenvalue))
            });
            retardation = 2.0 * material.damping_ratio / (slowest.1 * young / volume.mass()).sqrt();
            continuum.slowest = Some(slowest);
        }
        let square = continuum.elements.max_squared_frequency(&law, &particles.masses[range.clone()]);
        let half_decay = 0.5 * retardation * square;
        let plastic_strains = std::mem::take(&mut continuum.plastic_strains);
        Some(Self {
            state: continuum.elements.state(volume.rotation, plastic_strains, material.yield_strain.is_some()),
            explicit_rate: (half_decay + libm::hypot(half_decay, square.sqrt())) / (2.0 * tuning::STABILITY_FRACTION),
            positions: vec![[0.0; 3]; range.len()],
            forces: vec![[0.0; 3]; range.len()],
            energy: 0.0,
            step: 0.0,
            soft_index,
            range,
            continuum,
            material,
            law,
            setup,
            retardation,
        })
    }

    /// Whether explicit steps would take too long in a frame of this length.
    pub fn is_stiff(&self, dt: f64) -> bool {
        let ([fewest, most], count) = (tuning::EXPLICIT_STEPS, self.continuum.elements.hexahedra.elements.len());
        let (steps, entries) = (self.explicit_rate * dt, || self.continuum.elements.dissection().entry_count());
        steps > (tuning::EXPLICIT_WORK / count as f64).clamp(fewest, most)
            && steps > tuning::STEPS_PER_FACTOR_ENTRY * entries() as f64 / count as f64
    }

    /// Finds the forces where the present velocities take the nodes in `duration` seconds.
    pub fn evaluate(&mut self, particles: &Particles, duration: f64, may_yield: bool) {
        // Positions are taken from the first node, so that a stiff solid far from the origin loses no digits.
        let origin = particles.positions.get(self.range.start);
        for (position, index) in self.positions.iter_mut().zip(self.range.clone()) {
            *position = (particles.positions.get(index) - origin + particles.velocities.get(index) * duration).into();
        }
        self.forces.fill([0.0; 3]);
        let yield_strain = self.material.yield_strain.filter(|_| may_yield);
        let inelastic = Inelastic { viscosity: self.retardation / self.step, yield_strain };
        self.energy = self.continuum.elements.add_forces(
            &self.law,
            inelastic,
            &mut self.state,
            &self.positions,
            &mut self.forces,
        );
    }

    /// Sets the length of the steps. Damping compares each evaluation with the one before, so the first step of a frame
    /// needs one at `earlier` seconds from now.
    pub fn set_step(&mut self, particles: &Particles, step: f64, earlier: f64) {
        if std::mem::replace(&mut self.step, step) == 0.0 && self.retardation > 0.0 {
            self.evaluate(particles, earlier, false);
            self.state.end_step();
        }
    }

    pub fn force(&self, node: usize) -> Vec3 {
        self.forces[node].into()
    }

    pub fn into_continuum(self) -> Continuum {
        Continuum { plastic_strains: self.state.plastic_strains, ..self.continuum }
    }
}
