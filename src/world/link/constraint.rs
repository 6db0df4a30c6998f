//! `Constraint` is a link that a script defines by equations: a compiled `symbolic` program, and the bodies and values
//! to which its names are bound.

use super::Anchor;
use crate::base::math::Vec3;
use crate::symbolic::Program;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Constraint {
    pub program: Arc<Program>,
    /// The anchor of each body that the program names, or `None` until the script binds it.
    pub bodies: Vec<Option<Anchor>>,
    /// The values that the script gave to the program's variables, one number for each component.
    pub values: Vec<f64>,
    pub last_result: ConstraintResult,
}

/// What the solver reported for a constraint at the end of the last frame.
#[derive(Clone, Debug)]
pub struct ConstraintResult {
    /// The total impulse on each component of the constraint.
    pub impulses: Vec<f64>,
    /// For each body, the linear impulse, and the angular impulse about its anchor.
    pub body_impulses: Vec<[Vec3; 2]>,
    /// The time that the solver had reached.
    pub time: f64,
    /// The variables at that time. Those that have a rate of change have moved on from the script's values.
    pub values: Vec<f64>,
}

impl ConstraintResult {
    pub fn new(program: &Program, time: f64, values: Vec<f64>) -> Self {
        Self {
            impulses: vec![0.0; program.components],
            body_impulses: vec![Default::default(); program.bodies.len()],
            time,
            values,
        }
    }
}

impl Constraint {
    pub fn new(program: Arc<Program>) -> Self {
        let (bodies, values) = (vec![None; program.bodies.len()], program.defaults.clone());
        Self {
            last_result: ConstraintResult::new(&program, f64::NEG_INFINITY, values.clone()),
            program,
            bodies,
            values,
        }
    }

    pub fn set_values(&mut self, first: usize, values: &[f64]) {
        for list in [&mut self.values, &mut self.last_result.values] {
            list[first..][..values.len()].copy_from_slice(values);
        }
    }
}
