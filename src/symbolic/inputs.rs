//! What a compiled constraint reads. [`ProgramInput`] names one number, and [`LabeledGraph`] ties such names to the
//! inputs of an expression graph.

use super::diagnostic::{CompileResult, error_at};
use crate::base::math::{Quat, Vec3};
use crate::expr::{Graph, Node};
use std::collections::HashMap;
use std::ops::Range;

const MAX_NODES: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProgramInput {
    Time,
    /// One component of a variable. The slots of all variables are numbered in one sequence.
    Slot(usize),
    Body(usize, BodyQuantity),
}

/// One number of a body's state. A vector's component has the index of its axis, and an entry of the rotation matrix
/// has its row and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BodyQuantity {
    Position(usize),
    Velocity(usize),
    AngularVelocity(usize),
    Angle,
    Orientation([usize; 2]),
}

impl BodyQuantity {
    /// The velocities by which the entries of one body's Jacobian block are multiplied.
    pub const VELOCITIES: [Self; 6] = [
        Self::Velocity(0),
        Self::Velocity(1),
        Self::Velocity(2),
        Self::AngularVelocity(0),
        Self::AngularVelocity(1),
        Self::AngularVelocity(2),
    ];

    /// Reads this quantity from the state of a point on a body. `approximate_angle` is the body's angle about z to
    /// within half a turn, which tells how many whole turns it has made.
    #[inline(always)]
    pub fn of(
        self,
        [position, velocity, angular_velocity]: [&Vec3; 3],
        rotation: &Quat,
        approximate_angle: f64,
    ) -> f64 {
        match self {
            Self::Position(axis) => position[axis],
            Self::Velocity(axis) => velocity[axis],
            Self::AngularVelocity(axis) => angular_velocity[axis],
            Self::Angle => crate::base::math::unwrap_near(2.0 * libm::atan2(rotation.k, rotation.w), approximate_angle),
            Self::Orientation([row, column]) => (rotation * Vec3::ith(column, 1.0))[row],
        }
    }
}

/// An expression graph, with a label for each of its inputs.
#[derive(Clone, Default)]
pub struct LabeledGraph {
    pub graph: Graph,
    pub input_labels: Vec<ProgramInput>,
    indices: HashMap<ProgramInput, usize>,
}

impl LabeledGraph {
    pub fn index_of(&mut self, input: ProgramInput) -> usize {
        *self.indices.entry(input).or_insert_with(|| {
            self.input_labels.push(input);
            self.input_labels.len() - 1
        })
    }

    pub fn input(&mut self, input: ProgramInput) -> Node {
        let index = self.index_of(input);
        self.graph.input(index)
    }

    pub fn axes(&mut self, count: usize, body: usize, state: impl Fn(usize) -> BodyQuantity) -> Vec<Node> {
        (0..count).map(|axis| self.input(ProgramInput::Body(body, state(axis)))).collect()
    }

    pub fn check_size(&self, span: &Range<usize>) -> CompileResult<()> {
        if self.graph.node_count() > MAX_NODES {
            return error_at(
                span,
                format!("this takes more than {MAX_NODES} operations; split it into several constraints"),
            );
        }
        Ok(())
    }
}
