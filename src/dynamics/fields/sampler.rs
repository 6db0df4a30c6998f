//! [`FieldSampler`]: how the solver calls the closures of fields.

use crate::base::math::Vec3;
use crate::world::ScriptValue;

/// A volume or a vertex as a pair closure sees it.
#[derive(Clone, Copy, Debug)]
pub struct PairBody {
    pub position: Vec3,
    pub velocity: Vec3,
    pub mass: f64,
    pub charge: f64,
}

/// What a field's closure is asked. The answer is one force for each item.
#[derive(Clone, Copy)]
pub enum FieldQuery<'a> {
    /// The force for each pair of a position and a velocity, at a time.
    Points { states: &'a [[Vec3; 2]], time: f64 },
    /// The sum of the forces on each body from the others within a range.
    Pairs { bodies: &'a [PairBody], range: f64 },
}

/// Returns `None` after an error.
pub type FieldSampler<'s> = &'s mut dyn FnMut(&ScriptValue, FieldQuery) -> Option<Vec<Vec3>>;
