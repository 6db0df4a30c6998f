//! [`EnergyAccount`] keeps elastic impacts on linked bodies from gaining or losing energy over time.
//!
//! Between impacts, velocity Verlet keeps the energy within a small bound. An impact in the middle of a step breaks
//! that symmetry, and leaves an error of the order of the step squared, mostly of one sign. So a set of linked bodies
//! that ought to keep its energy has that error measured in each frame, and its next elastic impact makes up for it. An
//! impact's impulses keep both momenta, which scaling the velocities would not.

use crate::dynamics::joints::SpringLink;
use crate::dynamics::rigid::Body;
use crate::dynamics::tuning::MAX_FRAME_ENERGY_ERROR;

#[derive(Default)]
pub struct EnergyAccount {
    pub bodies: Vec<usize>,
    /// The indices of the explicit springs on them.
    pub springs: Vec<usize>,
    /// The energy that they have gained by error and not yet given back, in joules.
    pub error: f64,
    start_energy: f64,
    /// The work of outside forces and of impacts in this frame, and the sum of the sizes of its parts.
    work: f64,
    turnover: f64,
}

impl EnergyAccount {
    pub fn kinetic_energy(&self, bodies: &[Body]) -> f64 {
        self.bodies.iter().map(|&body| bodies[body].kinetic_energy()).sum()
    }

    fn energy(&self, bodies: &[Body], springs: &[SpringLink]) -> f64 {
        self.kinetic_energy(bodies) + self.springs.iter().map(|&spring| springs[spring].energy(bodies)).sum::<f64>()
    }

    pub fn begin_frame(&mut self, bodies: &[Body], springs: &[SpringLink]) {
        self.start_energy = self.energy(bodies, springs);
    }

    pub fn add_work(&mut self, work: f64) {
        (self.work, self.turnover) = (self.work + work, self.turnover + work.abs());
    }

    /// Adds the work of the outside forces over the drift that has just ended.
    pub fn add_drift(&mut self, bodies: &[Body]) {
        let work = |&body: &usize| bodies[body].acc.dot(&bodies[body].translation) / bodies[body].inv_mass.x;
        self.add_work(self.bodies.iter().map(work).sum());
    }

    /// The energy that they have gained in this frame beyond the work done on them, or `None` if that is too much to be
    /// an error of the steps.
    pub fn gain(&self, bodies: &[Body], springs: &[SpringLink]) -> Option<f64> {
        let energy = self.energy(bodies, springs);
        let gain = energy - self.start_energy - self.work;
        (gain.abs() <= MAX_FRAME_ENERGY_ERROR * (energy + self.start_energy + self.turnover)).then_some(gain)
    }
}
