//! [`Routine`], a graph compiled to straight-line code. [`Routine::run`] evaluates it for one set of inputs.

use super::graph::{Graph, Node, Op};
use super::ops::{Binary, Unary};
use std::collections::HashMap;

/// Operands are indices of registers. The first registers hold the inputs, and each instruction writes the next one.
#[derive(Clone, Copy, Debug)]
enum Instruction {
    Constant(f64),
    Add(u32, u32),
    Sub(u32, u32),
    Mul(u32, u32),
    Unary(Unary, u32),
    Binary(Binary, u32, u32),
}

/// `I` is the label that says what an input stands for. The graph must have no `select` and no opaque functions.
#[derive(Clone, Debug)]
pub struct Routine<I> {
    inputs: Vec<I>,
    instructions: Vec<Instruction>,
    outputs: Vec<u32>,
}

pub struct RoutineOutputs<'a> {
    registers: &'a [f64],
    outputs: &'a [u32],
}

impl<I: Copy> Routine<I> {
    pub fn new(graph: &Graph, outputs: &[Node], input_labels: &[I]) -> Self {
        let mut nodes = graph.reachable_from(outputs);
        nodes.sort_by_key(|node| !matches!(graph.ops[node.0], Op::Input(_)));
        let at: HashMap<Node, u32> = nodes.iter().copied().zip(0..).collect();
        let (mut inputs, mut instructions) = (Vec::new(), Vec::new());
        for node in nodes {
            match graph.ops[node.0] {
                Op::Input(index) => inputs.push(input_labels[index]),
                Op::Unary(op, x) => instructions.push(Instruction::Unary(op, at[&x])),
                Op::Binary(Binary::Add, a, b) => instructions.push(Instruction::Add(at[&a], at[&b])),
                Op::Binary(Binary::Sub, a, b) => instructions.push(Instruction::Sub(at[&a], at[&b])),
                Op::Binary(Binary::Mul, a, b) => instructions.push(Instruction::Mul(at[&a], at[&b])),
                Op::Binary(op, a, b) => instructions.push(Instruction::Binary(op, at[&a], at[&b])),
                _ => instructions.push(Instruction::Constant(graph.value_of(node).unwrap_or(f64::NAN))),
            }
        }
        Self { inputs, instructions, outputs: outputs.iter().map(|node| at[node]).collect() }
    }

    pub fn inputs(&self) -> &[I] {
        &self.inputs
    }

    /// Evaluates the outputs, with `read` supplying each input. It allocates nothing once `registers` has grown large
    /// enough.
    #[inline]
    pub fn run<'a>(&'a self, registers: &'a mut Vec<f64>, read: impl Fn(I) -> f64) -> RoutineOutputs<'a> {
        let first = self.inputs.len();
        registers.resize(registers.len().max(first + self.instructions.len()), 0.0);
        registers.iter_mut().zip(&self.inputs).for_each(|(register, &input)| *register = read(input));
        for (index, instruction) in self.instructions.iter().enumerate() {
            let at = |register: u32| registers[register as usize];
            registers[first + index] = match *instruction {
                Instruction::Constant(value) => value,
                Instruction::Add(a, b) => at(a) + at(b),
                Instruction::Sub(a, b) => at(a) - at(b),
                Instruction::Mul(a, b) => at(a) * at(b),
                Instruction::Unary(op, x) => op.apply(at(x)),
                Instruction::Binary(op, a, b) => op.apply(at(a), at(b)),
            };
        }
        RoutineOutputs { registers, outputs: &self.outputs }
    }
}

impl RoutineOutputs<'_> {
    #[inline(always)]
    pub fn get(&self, output: usize) -> f64 {
        self.registers[self.outputs[output] as usize]
    }
}
