//! A graph flattened to a list of steps, for one set of inputs at a time.

use super::graph::{Graph, Node, Op};
use super::ops::{Binary, Unary};
use std::collections::HashMap;

/// Operands are the results of earlier steps, counted from the first of the inputs.
#[derive(Clone, Copy, Debug)]
enum Step {
    Constant(f64),
    Add(u32, u32),
    Sub(u32, u32),
    Mul(u32, u32),
    Unary(Unary, u32),
    Binary(Binary, u32, u32),
}

/// `I` says what an input stands for. The graph must have no choices and no opaque functions.
#[derive(Clone, Debug)]
pub struct Routine<I> {
    inputs: Vec<I>,
    steps: Vec<Step>,
    outputs: Vec<u32>,
}

pub struct Results<'a> {
    registers: &'a [f64],
    outputs: &'a [u32],
}

impl<I: Copy> Routine<I> {
    pub fn new(graph: &Graph, outputs: &[Node], meanings: &[I]) -> Self {
        let mut nodes = graph.ancestry(outputs);
        nodes.sort_by_key(|node| !matches!(graph.ops[node.0], Op::Input(_)));
        let at: HashMap<Node, u32> = nodes.iter().copied().zip(0..).collect();
        let (mut inputs, mut steps) = (Vec::new(), Vec::new());
        for node in nodes {
            match graph.ops[node.0] {
                Op::Input(index) => inputs.push(meanings[index]),
                Op::Unary(op, x) => steps.push(Step::Unary(op, at[&x])),
                Op::Binary(Binary::Add, a, b) => steps.push(Step::Add(at[&a], at[&b])),
                Op::Binary(Binary::Sub, a, b) => steps.push(Step::Sub(at[&a], at[&b])),
                Op::Binary(Binary::Mul, a, b) => steps.push(Step::Mul(at[&a], at[&b])),
                Op::Binary(op, a, b) => steps.push(Step::Binary(op, at[&a], at[&b])),
                _ => steps.push(Step::Constant(graph.value_of(node).unwrap_or(f64::NAN))),
            }
        }
        Self { inputs, steps, outputs: outputs.iter().map(|node| at[node]).collect() }
    }

    pub fn inputs(&self) -> &[I] {
        &self.inputs
    }

    /// Allocates nothing once `registers` have grown to its size.
    #[inline]
    pub fn run<'a>(&'a self, registers: &'a mut Vec<f64>, read: impl Fn(I) -> f64) -> Results<'a> {
        let first = self.inputs.len();
        registers.resize(registers.len().max(first + self.steps.len()), 0.0);
        registers.iter_mut().zip(&self.inputs).for_each(|(register, &input)| *register = read(input));
        for (index, step) in self.steps.iter().enumerate() {
            let at = |register: u32| registers[register as usize];
            registers[first + index] = match *step {
                Step::Constant(value) => value,
                Step::Add(a, b) => at(a) + at(b),
                Step::Sub(a, b) => at(a) - at(b),
                Step::Mul(a, b) => at(a) * at(b),
                Step::Unary(op, x) => op.apply(at(x)),
                Step::Binary(op, a, b) => op.apply(at(a), at(b)),
            };
        }
        Results { registers, outputs: &self.outputs }
    }
}

impl Results<'_> {
    #[inline(always)]
    pub fn get(&self, output: usize) -> f64 {
        self.registers[self.outputs[output] as usize]
    }
}
