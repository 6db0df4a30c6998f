//! [`Tape`], a graph compiled to a list of steps, each of which works on a whole block of inputs. Each thread takes an
//! [`Evaluator`], sets its inputs, and calls [`Evaluator::evaluate`].

use super::graph::{Graph, Node, Op, Opaque};
use super::lanewise;
use super::ops::{Binary, Unary};
use crate::base::simd::{dispatch, level};
use fearless_simd::Simd;
use std::sync::Arc;

/// The number of lanes in a block. It is large enough to hide the cost of decoding a step, and small enough for the
/// registers to stay in the cache.
pub const TAPE_LANES: usize = 256;
/// Lanes are computed in multiples of this.
const MIN_LANES: usize = 8;

#[derive(Clone)]
#[repr(align(64))]
struct Register([f64; TAPE_LANES]);

#[derive(Clone, Copy)]
struct TapeStep {
    /// The operation, whose operands here are indices of registers and not of nodes.
    op: Op,
    register: usize,
    /// One bit for each input that the step depends on.
    inputs: u32,
    /// Whether it is an output, or is read by a step that depends on further inputs. If neither, a value that is the
    /// same in all lanes need not be copied to all of them.
    is_shared: bool,
    /// Whether it depends on no input but parameters; see `Graph::parameter`.
    is_exact: bool,
}

#[derive(Clone)]
pub struct Tape {
    steps: Vec<TapeStep>,
    opaques: Vec<Opaque>,
    /// The node that calls each of the `opaques`, in rising order.
    opaque_nodes: Vec<Node>,
    /// The step of each input, or `None` if the outputs do not depend on it.
    inputs: Vec<Option<TapeStep>>,
    outputs: Vec<usize>,
    /// The initial value of each register, which is how constants are loaded.
    initial: Vec<f64>,
}

/// One thread's working memory for a tape. It recomputes only the steps whose inputs changed, so that in a sweep
/// over a picture `cos(x)` is computed once per column.
pub struct Evaluator<'a> {
    tape: &'a Tape,
    registers: Vec<Register>,
    /// One bit for each input that was set since the last evaluation.
    changed: u32,
    /// One bit for each input that differs from lane to lane. A step that depends on none of them computes only
    /// `MIN_LANES`.
    varying: u32,
}

impl Tape {
    /// Compiles the nodes that `outputs` depend on, and allocates registers to them.
    pub fn new(graph: &Graph, outputs: &[Node]) -> Self {
        let mut ops = graph.ops.clone();
        let mut inputs_of: Vec<u32> = Vec::new();
        for op in &mut ops {
            let own = if let Op::Input(input) = op { 1 << *input } else { 0 };
            inputs_of.push(op.operands_mut().into_iter().fold(own, |inputs, node| inputs | inputs_of[node.0]));
        }
        let all_inputs = outputs.iter().fold(0, |inputs, node| inputs | inputs_of[node.0]);
        let (mut last_use, mut is_shared) = (vec![None; ops.len()], vec![false; ops.len()]);
        outputs.iter().for_each(|node| (last_use[node.0], is_shared[node.0]) = (Some(usize::MAX), true));
        for (index, op) in ops.iter_mut().enumerate().rev() {
            for node in if last_use[index].is_some() { op.operands_mut() } else { Vec::new() } {
                last_use[node.0].get_or_insert(index);
                is_shared[node.0] |= inputs_of[node.0] != inputs_of[index];
            }
        }
        let mut tape = Self {
            steps: vec![],
            opaques: graph.opaques.clone(),
            opaque_nodes: (0..ops.len()).filter(|&index| matches!(ops[index], Op::Opaque(..))).map(Node).collect(),
            inputs: vec![],
            outputs: vec![],
            initial: vec![],
        };
        // A step that depends on every input is recomputed each time, so its register can be reused after its last use.
        // The others keep their registers, which cache their values.
        let (mut register_of, mut free) = (vec![0; ops.len()], Vec::new());
        for (index, mut op) in ops.into_iter().enumerate().filter(|(index, _)| last_use[*index].is_some()) {
            let operands: Vec<Node> = op.operands_mut().into_iter().map(|node| *node).collect();
            let is_temporary = |node: usize| {
                inputs_of[node] == all_inputs && !matches!(graph.ops[node], Op::Input(_) | Op::Constant(_))
            };
            let reused = if is_temporary(index) { free.pop() } else { None };
            let register = reused.unwrap_or_else(|| {
                tape.initial.push(graph.value_of(Node(index)).unwrap_or_default());
                tape.initial.len() - 1
            });
            register_of[index] = register;
            for node in operands.into_iter().filter(|node| last_use[node.0] == Some(index)) {
                if is_temporary(node.0) && !free.contains(&register_of[node.0]) {
                    free.push(register_of[node.0]);
                }
            }
            op.operands_mut().into_iter().for_each(|node| node.0 = register_of[node.0]);
            let is_exact = graph.is_uniform(Node(index));
            let step = TapeStep { op, register, inputs: inputs_of[index], is_shared: is_shared[index], is_exact };
            match op {
                Op::Constant(_) => {}
                Op::Input(input) => {
                    tape.inputs.resize(tape.inputs.len().max(input + 1), None);
                    tape.inputs[input] = Some(step);
                }
                _ => tape.steps.push(step),
            }
        }
        tape.outputs = outputs.iter().map(|node| register_of[node.0]).collect();
        tape
    }

    /// Gives a node from `Graph::opaque` another function.
    pub fn set_opaque(&mut self, node: Node, function: Opaque) {
        if let Ok(index) = self.opaque_nodes.binary_search(&node) {
            self.opaques[index] = function;
        }
    }

    /// Frees the function of such a node. It gives NaN until it is set again.
    pub fn drop_opaque(&mut self, node: Node) {
        self.set_opaque(node, Arc::new(|_, out| out.fill(f64::NAN)));
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        let registers = self.initial.iter().map(|&value| Register([value; TAPE_LANES])).collect();
        Evaluator { tape: self, registers, changed: u32::MAX, varying: 0 }
    }
}

impl Evaluator<'_> {
    #[inline(always)]
    pub fn set_lanes(&mut self, input: usize, value_in: impl Fn(usize) -> f64) {
        if let Some(lanes) = self.lanes_mut(input) {
            lanes.iter_mut().enumerate().for_each(|(lane, value)| *value = value_in(lane));
        }
    }

    /// The lanes of an input for the caller to fill, unless the outputs do not depend on it.
    #[inline(always)]
    pub fn lanes_mut(&mut self, input: usize) -> Option<&mut [f64; TAPE_LANES]> {
        self.changed |= 1 << input;
        self.varying |= 1 << input;
        self.tape.inputs.get(input)?.as_ref().map(|step| &mut self.registers[step.register].0)
    }

    #[inline(always)]
    pub fn set_uniform(&mut self, input: usize, value: f64) {
        if let Some(Some(step)) = self.tape.inputs.get(input) {
            self.registers[step.register].0[..if step.is_shared { TAPE_LANES } else { MIN_LANES }].fill(value);
        }
        self.changed |= 1 << input;
        self.varying &= !(1 << input);
    }

    /// Computes the first `count` lanes, which must not grow unless all varying inputs were set.
    pub fn evaluate(&mut self, count: usize) {
        dispatch!(level(), simd => for step in self.tape.steps.iter().filter(|step| step.inputs & self.changed != 0) {
            let (before, rest) = self.registers.split_at_mut(step.register);
            let Some((Register(out), after)) = rest.split_first_mut() else { continue };
            let is_uniform = step.inputs & self.varying == 0;
            let lanes = if is_uniform { MIN_LANES } else { count.next_multiple_of(MIN_LANES) };
            apply(simd, step, [before, after], &self.tape.opaques, &mut out[..lanes]);
            if is_uniform && step.is_shared {
                let value = out[0];
                out.fill(value);
            }
        });
        self.changed = 0;
    }

    #[inline(always)]
    pub fn output(&self, index: usize) -> &[f64; TAPE_LANES] {
        &self.registers[self.tape.outputs[index]].0
    }
}

/// These two are kept out of line, since `apply` is compiled once for each kind of processor.
#[inline(never)]
fn exact_unary(op: Unary, x: f64) -> f64 {
    op.apply(x)
}

#[inline(never)]
fn exact_binary(op: Binary, a: f64, b: f64) -> f64 {
    op.apply(a, b)
}

/// Runs one step. `out` is the register that it writes, and `before` and `after` are the registers on either side of
/// it.
#[inline(always)]
fn apply<S: Simd>(simd: S, step: &TapeStep, [before, after]: [&[Register]; 2], opaques: &[Opaque], out: &mut [f64]) {
    let read = |Node(register)| &before.get(register).unwrap_or_else(|| &after[register - before.len() - 1]).0[..];
    match step.op {
        Op::Constant(_) | Op::Input(_) => {}
        Op::Unary(op, x) if step.is_exact => out.fill(exact_unary(op, read(x)[0])),
        Op::Binary(op, a, b) if step.is_exact => out.fill(exact_binary(op, read(a)[0], read(b)[0])),
        Op::Unary(op, x) => lanewise::unary(simd, op, read(x), out),
        Op::Binary(op, a, b) => lanewise::binary(simd, op, [read(a), read(b)], out),
        Op::Select(condition, yes, no) => {
            for ((out, condition), (&yes, &no)) in
                out.iter_mut().zip(read(condition)).zip(read(yes).iter().zip(read(no)))
            {
                *out = if *condition != 0.0 { yes } else { no };
            }
        }
        Op::Opaque(function, arguments) => opaques[function](arguments.map(read), out),
    }
}
